#include "project/profile.h"

#include "base/text.h"

#include <string.h>

#define BUILT_IN_PROFILES "desktop mobile web" /* in the order of kei_platform */

typedef struct profile {
    kei_platform platform;
    kei_assignments settings;
} profile;

static ke_status unknown_profile(const kei_config *config, const kei_json *profiles,
                                 const char *name, const kei_json *at)
{
    const kei_document *document = &config->document;
    const char *known = BUILT_IN_PROFILES;
    KEI_JSON_EACH(entry, profiles) {
        if (known && kei_word_index(known, entry->key) < 0)
            known = kei_arena_format(document->arena, "%s %s", known, entry->key);
    }
    if (!known)
        return kei_fail_memory(document->err);
    const char *nearest = kei_nearest_word(document->arena, known, name);
    if (nearest)
        kei_error_set(document->err, KE_ERR_CONFIG, "unknown profile \"%s\"; did you mean \"%s\"?",
                      name, nearest);
    else
        kei_error_set(document->err, KE_ERR_CONFIG, "unknown profile \"%s\"; there are %s", name,
                      known);
    if (at)
        kei_document_locate(document, at);
    return KE_ERR_CONFIG;
}

/* A profile's name becomes a folder's, so it must be a plain word. */
static ke_status check_entry(const kei_document *document, const kei_json *entry)
{
    const char *name = entry->key;
    size_t length = 0;
    while (name[length] &&
           strchr("abcdefghijklmnopqrstuvwxyz0123456789_-.", kei_ascii_lower(name[length])))
        length++;
    if (length == 0 || name[length] || name[0] == '.')
        return kei_document_fail(document, entry,
                                 "a profile's name is letters, digits, _, - and .");
    const ke_status status = kei_document_expect_object(document, entry, "extends set");
    if (status != KE_OK)
        return status;
    return kei_document_expect(document, kei_json_member(entry, "extends"), KEI_JSON_STRING);
}

/* Gathers settings from the furthest ancestor down. An entry with a built-in name adds to that
 * profile, and any other extends "desktop" unless it says otherwise. */
static ke_status gather(const kei_config *config, const kei_json *profiles, const char *name,
                        const kei_json *named_at, size_t depth, profile *out)
{
    const kei_document *document = &config->document;
    const kei_json *entry = kei_json_member(profiles, name);
    const int built_in = kei_word_index(BUILT_IN_PROFILES, name);
    if (!entry && built_in < 0)
        return unknown_profile(config, profiles, name, named_at);
    if (entry && depth > profiles->count)
        return kei_document_fail(document, entry, "the profile \"%s\" extends itself", name);

    ke_status status = entry ? check_entry(document, entry) : KE_OK;
    if (status != KE_OK)
        return status;
    const kei_json *extends = kei_json_member(entry, "extends");
    if (built_in >= 0 && (!extends || strcmp(extends->text, name) == 0))
        out->platform = (kei_platform)built_in;
    else
        status =
            gather(config, profiles, extends ? extends->text : "desktop", extends, depth + 1, out);
    if (status != KE_OK)
        return status;
    return kei_document_settings(document, config->registry, kei_json_member(entry, "set"),
                                 &out->settings);
}

static const char *default_text(const ke_setting *setting, kei_platform platform)
{
    if (platform == KEI_PLATFORM_MOBILE && setting->mobile)
        return setting->mobile;
    if (platform == KEI_PLATFORM_WEB && setting->web)
        return setting->web;
    return setting->initial ? setting->initial : "";
}

static ke_status fill_defaults(kei_config *config, size_t row, const ke_setting *table,
                               size_t count)
{
    const kei_document *document = &config->document;
    const char **values = config->defaults[row] = KEI_NEW(document->arena, const char *, count);
    ke_status status = values ? KE_OK : kei_fail_memory(document->err);
    for (size_t i = 0; status == KE_OK && i < count; i++)
        status =
            kei_setting_parse(&table[i], document->arena, default_text(&table[i], config->platform),
                              &values[i], document->err);
    return status;
}

ke_status kei_profile_read(kei_config *config)
{
    const kei_json *profiles = kei_json_member(config->document.root, "profiles");
    ke_status status = kei_document_expect_object(&config->document, profiles, NULL);
    KEI_JSON_EACH(entry, profiles) {
        profile unused = { 0 };
        if (status == KE_OK)
            status = gather(config, profiles, entry->key, entry, 0, &unused);
    }
    profile chosen = { 0 };
    if (status == KE_OK)
        status = gather(config, profiles, config->profile, NULL, 0, &chosen);
    config->platform = chosen.platform;
    config->profile_settings = chosen.settings;

    for (size_t i = 0; status == KE_OK && i < config->registry->count; i++) {
        const ke_cooker *cooker = &config->registry->cookers[i].desc;
        status = fill_defaults(config, i, cooker->settings, cooker->setting_count);
    }
    if (status != KE_OK)
        return status;
    return fill_defaults(config, KEI_COOKER_LIMIT, kei_general_settings, KEI_GENERAL_SETTING_COUNT);
}
