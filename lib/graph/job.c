/* A job's settings and its key. */
#include "graph/job.h"

#include "base/hash.h"
#include "base/name.h"
#include "base/text.h"

enum {
    CHILD_DEPTH_LIMIT = 8
};

static void apply_rules(kei_job *job)
{
    kei_rules_apply(job->thread->graph->config, &job->subject, job->cooker, job->values);
    job->key.cooker = kei_hash_key(job->cooker->fingerprint);
    job->key.settings = 0;
    for (size_t i = 0; i < job->cooker->desc.setting_count; i++) {
        const char *key = job->cooker->desc.settings[i].key;
        job->key.settings = XXH3_64bits_withSeed(key, strlen(key), job->key.settings);
        job->key.settings =
            XXH3_64bits_withSeed(job->values[i], strlen(job->values[i]), job->key.settings);
    }
}

void kei_job_start(kei_job *job, kei_thread_context *thread, kei_task *task, kei_phase phase)
{
    *job = (kei_job){
        .thread = thread,
        .task = task,
        .cooker = task->cooker,
        .phase = phase,
        .label = kei_task_label(task),
        .extension = kei_path_extension(task->file->name),
        .subject = kei_task_subject(thread->graph, task),
    };
    /* What other sources say of this one follows from the analyses, so cannot shape them. */
    if (phase == KEI_PHASE_ANALYSE)
        job->subject.given = NULL;
    apply_rules(job);
}

void kei_job_set_source(kei_job *job, const kei_blob *source)
{
    job->source = *source;
    job->key.source = source->hash;
}

static const kei_cooker *cooker_of_child(const kei_registry *registry, const kei_child *child)
{
    if (*child->cooker)
        return kei_registry_find(registry, child->cooker);
    const kei_cooker *cooker = kei_registry_for_extension(registry, child->extension);
    return cooker ? cooker : kei_registry_find(registry, "raw");
}

ke_status kei_job_start_child(kei_job *job, const kei_job *parent, const kei_child *child,
                              ke_error *err)
{
    kei_arena *arena = &parent->thread->arena;
    const kei_registry *registry = parent->thread->graph->config->registry;
    *job = (kei_job){
        .thread = parent->thread,
        .task = parent->task,
        .cooker = cooker_of_child(registry, child),
        .phase = KEI_PHASE_COOK,
        .label = kei_label_join(arena, parent->label, child->label),
        .extension = child->extension,
        .subject = parent->subject,
        .parent = parent,
        .depth = parent->depth + 1,
        .unreadable = parent->unreadable,
    };
    if (!job->cooker)
        return kei_fail(err, KE_ERR_ASSET, "there is no cooker \"%s\" to go on with",
                        child->cooker);
    if (job->depth > CHILD_DEPTH_LIMIT)
        return kei_fail(err, KE_ERR_ASSET, "cookers hand it on more than %d times",
                        CHILD_DEPTH_LIMIT);
    if (!job->label)
        return kei_fail_memory(err);

    /* A child that takes its parent's place is still the image that a model uses, say. */
    const kei_assignments *inherited = *child->label ? NULL : parent->subject.given;
    ke_status status = KE_OK;
    for (size_t i = 0; status == KE_OK && inherited && i < inherited->count; i++)
        status = kei_assignments_add(arena, inherited->items[i], &job->given, err);
    if (status != KE_OK ||
        kei_assign_lines(registry, arena, child->settings, &job->given, err) != KE_OK ||
        kei_assign_lines(registry, arena, child->fixed_settings, &job->fixed, err) != KE_OK)
        return kei_fail(err, KE_ERR_ASSET, "%s", err->message);
    job->subject.given = &job->given;
    job->subject.fixed = &job->fixed;
    job->subject.product = kei_name_labelled(arena, kei_task_base_name(job->task), job->label);
    apply_rules(job);
    kei_job_set_source(job, &child->blob);
    return KE_OK;
}

ke_status kei_job_check_size(const kei_job *job, const char *extension, uint64_t size,
                             ke_error *err)
{
    const ke_cooker *cooker = &job->cooker->desc;
    const uint64_t limit = cooker->size_limit ? cooker->size_limit(extension) : 0;
    if (limit == 0 || size < limit)
        return KE_OK;
    const bool in_gib = limit >= UINT64_C(1) << 30;
    return kei_fail(err, KE_ERR_ASSET,
                    "the file must be under the limit of %.4g %s; ship it with type=raw",
                    (double)limit / (in_gib ? 0x1p30 : 0x1p20), in_gib ? "GiB" : "MiB");
}

const char *kei_job_passthrough_extension(const kei_job *job)
{
    return kei_is_plain_word(job->extension, KEI_EXTENSION_LIMIT) ? job->extension : "bin";
}

static const char *initial_of(const ke_setting *setting)
{
    return setting->initial ? setting->initial : "";
}

ke_bytes kei_job_changed_settings(const kei_job *job)
{
    kei_buffer list = { 0 };
    for (size_t i = 0; i < job->cooker->desc.setting_count; i++) {
        const ke_setting *setting = &job->cooker->desc.settings[i];
        if (strcmp(job->values[i], initial_of(setting)) == 0)
            continue;
        kei_buffer_terminated(&list, setting->key);
        kei_buffer_terminated(&list, job->values[i]);
    }
    const uint8_t *copy =
        list.size > 0 ? kei_arena_copy(&job->thread->arena, list.data, list.size) : NULL;
    const ke_bytes settings = { copy, copy ? list.size : 0 };
    kei_buffer_free(&list);
    return settings;
}

static const char *value_in(ke_bytes settings, const ke_setting *setting)
{
    while (settings.size > 0) {
        const char *key = kei_next_string(&settings);
        const char *value = kei_next_string(&settings);
        if (!*key)
            break;
        if (strcmp(key, setting->key) == 0)
            return value;
    }
    return initial_of(setting);
}

const char *kei_job_describe_settings(const kei_job *job, const kei_step *before)
{
    kei_buffer text = { 0 };
    for (size_t i = 0; i < job->cooker->desc.setting_count; i++) {
        const ke_setting *setting = &job->cooker->desc.settings[i];
        const char *old = value_in(before->settings, setting);
        if (strcmp(old, job->values[i]) == 0)
            continue;
        kei_buffer_format(&text, "%s%s changed from ", text.size > 0 ? "; " : "", setting->key);
        kei_setting_show(setting, old, &text);
        kei_buffer_text(&text, " to ");
        kei_setting_show(setting, job->values[i], &text);
    }
    const char *reason = kei_arena_string(&job->thread->arena, kei_buffer_string(&text));
    kei_buffer_free(&text);
    return reason && *reason ? reason : "its settings changed";
}

kei_step *kei_job_add_step(const kei_job *job, const kei_record *record)
{
    kei_step *step = KEI_NEW(&job->thread->arena, kei_step, 1);
    if (!step) {
        kei_abort_for_memory(job->thread->graph->diagnostics);
        return NULL;
    }
    *step = (kei_step){
        .next = job->task->steps[job->phase],
        .key = job->key,
        .settings = kei_job_changed_settings(job),
        .label = job->label,
        .record = record,
        .type = job->cooker->desc.name,
        .extension = kei_job_passthrough_extension(job),
        .size = job->source.size,
    };
    return job->task->steps[job->phase] = step;
}
