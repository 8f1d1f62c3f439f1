#include "graph/label_rules.h"

#include "base/name.h"
#include "base/text.h"

static bool is_for_label(const ke_setting *setting, const char *label)
{
    const size_t length = strcspn(label, "/");
    for (const char *kind = setting->labels; kind && *kind; kind += strspn(kind, " ")) {
        const size_t kind_length = strcspn(kind, " ");
        if (kind_length == length && memcmp(kind, label, length) == 0)
            return true;
        kind += kind_length;
    }
    return false;
}

bool kei_label_takes_any(const kei_cooker *cooker, const char *label,
                         const kei_assignments *settings)
{
    for (size_t i = 0; cooker && i < cooker->desc.setting_count; i++) {
        const ke_setting *setting = &cooker->desc.settings[i];
        for (size_t a = 0; a < settings->count; a++) {
            if (strcmp(setting->key, settings->items[a].key) == 0 && is_for_label(setting, label))
                return true;
        }
    }
    return false;
}

const char *kei_part_name(kei_arena *arena, const kei_task *task, const char *outer,
                          const char *label)
{
    const char *whole = kei_label_join(arena, outer, label);
    return whole ? kei_name_labelled(arena, kei_task_base_name(task), whole) : NULL;
}

void kei_query_settings(const kei_job *job, const char *label, kei_buffer *result)
{
    kei_arena arena = { 0 };
    kei_subject subject = job->subject;
    subject.part = kei_part_name(&arena, job->task, job->label, label);
    const char *values[KEI_SETTING_LIMIT];
    kei_rules_apply(job->thread->graph->config, &subject, job->cooker, values);
    for (size_t i = 0; i < job->cooker->desc.setting_count; i++) {
        const ke_setting *setting = &job->cooker->desc.settings[i];
        if (strcmp(values[i], job->values[i]) == 0 || !is_for_label(setting, label))
            continue;
        kei_buffer_terminated(result, setting->key);
        kei_buffer_terminated(result, values[i]);
    }
    result->failed |= arena.failed;
    kei_arena_free(&arena);
}

void kei_query_label_rules(const kei_job *job, const char *kind, kei_buffer *result)
{
    const kei_root *root = job->subject.root;
    for (const kei_rule *rule = root->rules; rule < root->rules + root->rule_count; rule++) {
        if (kei_rule_names_labels(rule) &&
            kei_label_takes_any(job->cooker, kind, &rule->settings)) {
            kei_buffer_u8(result, 0);
            return;
        }
    }
}
