/* Locale variants, and the chain of locales that a lookup falls back along. */
#include "runtime/bundle/bundle.h"

#include <inttypes.h>

/* How much of a tag is left without its last subtag. */
static size_t without_last_subtag(const char *tag, size_t length)
{
    while (length > 0 && tag[length - 1] != '-' && tag[length - 1] != '_')
        length--;
    return length > 0 ? length - 1 : 0;
}

static bool chain_has(const ke_locale_chain *chain, const char *tag)
{
    for (size_t i = 0; i < chain->count; i++) {
        if (chain->tags[i] == tag)
            return true;
    }
    return false;
}

/* Adds a tag if it is one of the project's and new to the chain, and then gives its override. */
static const char *add_tag(kei_query *query, ke_locale_chain *chain, const char *tag, size_t length)
{
    const uint64_t key = keb_locale_key(tag, length);
    const uint64_t count = kei_record_count(query->bundle, KEB_LOCALES);
    for (uint64_t i = 0; i < count && query->status == KE_OK; i++) {
        const keb_locale *locale = kei_query_record(query, KEB_LOCALES, i);
        if (kei_load_u64(locale->key) != key)
            continue;
        const char *spelling = kei_query_text(query, kei_load_u32(locale->tag));
        if (chain_has(chain, spelling))
            return NULL;
        chain->tags[chain->count++] = spelling;
        return kei_query_string(query, KEB_TEXTS, kei_load_u32(locale->fallback));
    }
    return NULL;
}

ke_status ke_bundle_locale_chain(const ke_bundle *bundle, const char *locale, ke_locale_chain *out,
                                 ke_error *err)
{
    kei_query query = { bundle, err, KE_OK };
    const size_t room = KE_LOCALE_CHAIN_LIMIT - 1; /* the last place is the default's */
    *out = (ke_locale_chain){ 0 };
    for (size_t length = locale ? strlen(locale) : 0; length > 0 && out->count < room;
         length = without_last_subtag(locale, length)) {
        const char *override = add_tag(&query, out, locale, length);
        while (override && out->count < room)
            override = add_tag(&query, out, override, strlen(override));
    }
    const char *last_resort = kei_query_text(&query, KEB_TEXT_DEFAULT_LOCALE);
    add_tag(&query, out, last_resort, strlen(last_resort));
    return kei_query_finish(&query);
}

static ke_status find_variant(const ke_bundle *bundle, ke_id id, const char *locale, ke_entry *out,
                              ke_error *err)
{
    keb_variant key;
    kei_store_u64(key.base_id, id);
    kei_store_u64(key.locale_key, keb_locale_key(locale, strlen(locale)));
    return kei_bundle_find_key(bundle, KEB_VARIANT_TABLE, &key, out, err);
}

ke_status ke_bundle_find_variant(const ke_bundle *bundle, ke_id id, const char *locale,
                                 ke_entry *out, ke_error *err)
{
    const ke_status status = find_variant(bundle, id, locale ? locale : "", out, err);
    if (status == KE_ERR_NOT_FOUND)
        kei_error_set(err, status, "%s: asset %016" PRIx64 " has no variant for that locale",
                      bundle->path, id);
    return status;
}

ke_status ke_bundle_find_localized(const ke_bundle *bundle, ke_id id, const char *locale,
                                   ke_entry *out, ke_error *err)
{
    ke_locale_chain chain;
    ke_status status = ke_bundle_locale_chain(bundle, locale, &chain, err);
    if (status != KE_OK)
        return status;
    for (size_t i = 0; i < chain.count; i++) {
        status = find_variant(bundle, id, chain.tags[i], out, err);
        if (status != KE_ERR_NOT_FOUND)
            return status;
    }
    return ke_bundle_find(bundle, id, out, err);
}
