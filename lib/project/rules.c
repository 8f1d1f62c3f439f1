#include "project/rules.h"

#include "base/text.h"

#include <string.h>

typedef struct sheet {
    const ke_setting *table;
    size_t count;
    const char **values;
} sheet;

static void apply(const sheet *to, const kei_assignments *assignments)
{
    for (size_t a = 0; assignments && a < assignments->count; a++) {
        for (size_t i = 0; i < to->count; i++) {
            if (strcmp(to->table[i].key, assignments->items[a].key) == 0)
                to->values[i] = assignments->items[a].value;
        }
    }
}

kei_subject kei_subject_of_file(const kei_config *config, size_t root, const char *name)
{
    return (kei_subject){
        .root = &config->roots[root],
        .source = name,
        .locale = kei_locale_of_name(&config->locales, name),
    };
}

static bool matches_name(const kei_glob *glob, const kei_root *root, const char *name)
{
    return name && kei_starts_with(name, root->prefix) &&
           kei_glob_matches(glob, name + strlen(root->prefix));
}

static bool matches_plain_name(const kei_glob *glob, const kei_subject *subject, const char *name)
{
    if (!subject->locale || !name || !kei_starts_with(name, subject->source))
        return false;
    const char *label = name + strlen(subject->source);
    kei_path plain;
    return matches_name(glob, subject->root,
                        kei_locale_base_path(subject->locale, subject->source, label, &plain));
}

static bool matches(const kei_glob *glob, const kei_subject *subject, const char *name)
{
    return matches_name(glob, subject->root, name) || matches_plain_name(glob, subject, name);
}

/* The last glob that matches the source or the product decides, so that a source which a rule
 * leaves out keeps its further products out too. */
bool kei_rule_matches(const kei_rule *rule, const kei_subject *subject)
{
    for (size_t i = rule->glob_count; i-- > 0;) {
        const kei_glob *glob = &rule->globs[i];
        if (matches(glob, subject, subject->source) || matches(glob, subject, subject->product))
            return !glob->negated;
    }
    return false;
}

void kei_rules_apply(const kei_config *config, const kei_subject *subject, const kei_cooker *cooker,
                     const char **values)
{
    const sheet to = {
        .table = cooker ? cooker->desc.settings : kei_general_settings,
        .count = cooker ? cooker->desc.setting_count : KEI_GENERAL_SETTING_COUNT,
        .values = values,
    };
    if (to.count == 0)
        return;
    memcpy(values, config->defaults[cooker ? cooker->index : KEI_COOKER_LIMIT],
           to.count * sizeof *values);
    apply(&to, &config->profile_settings);
    apply(&to, subject->given);
    for (size_t i = 0; i < subject->root->rule_count; i++) {
        if (kei_rule_matches(&subject->root->rules[i], subject))
            apply(&to, &subject->root->rules[i].settings);
    }
    apply(&to, subject->sidecar);
    apply(&to, subject->declared);
    apply(&to, &config->overrides);
    apply(&to, subject->fixed);
}

const char *kei_rules_project_value(const kei_config *config, kei_general_setting setting)
{
    const kei_root no_rules = { 0 };
    const char *values[KEI_GENERAL_SETTING_COUNT];
    kei_rules_apply(config, &(kei_subject){ .root = &no_rules }, NULL, values);
    return values[setting];
}
