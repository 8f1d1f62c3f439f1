/* The locales of a bundle, and the variants of its assets. */
#include "runtime/bundle/bundle.h"
#include "runtime/locale_chain.h"

#include <inttypes.h>

static kei_known_locale find_locale_record(void *user, uint64_t key)
{
    kei_query *query = user;
    const uint64_t count = kei_record_count(query->bundle, KEB_LOCALES);
    for (uint64_t i = 0; i < count && query->status == KE_OK; i++) {
        const keb_locale *record = kei_query_record(query, KEB_LOCALES, i);
        if (kei_load_u64(record->key) != key)
            continue;
        const char *tag = kei_query_text(query, kei_load_u32(record->tag));
        const char *fallback = kei_query_text(query, kei_load_u32(record->fallback));
        return (kei_known_locale){ tag, fallback };
    }
    return (kei_known_locale){ 0 };
}

ke_status ke_bundle_locale_chain(const ke_bundle *bundle, const char *locale, ke_locale_chain *out,
                                 ke_error *err)
{
    kei_query query = { bundle, err, KE_OK };
    const kei_locale_list list = {
        .find = find_locale_record,
        .user = &query,
        .default_tag = kei_query_text(&query, KEB_TEXT_DEFAULT_LOCALE),
    };
    kei_locale_chain(&list, locale, out);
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
