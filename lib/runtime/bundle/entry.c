/* Finding entries, and what the index tells about each. */
#include "runtime/bundle/bundle.h"

#include <inttypes.h>

size_t ke_bundle_count(const ke_bundle *bundle)
{
    return bundle ? bundle->count : 0;
}

ke_status ke_bundle_entry(const ke_bundle *bundle, size_t index, ke_entry *out, ke_error *err)
{
    if (index >= bundle->count)
        return kei_fail(err, KE_ERR_ARGUMENT, "%s: an index is past the last entry", bundle->path);
    kei_query query = { bundle, err, KE_OK };
    const uint32_t row = kei_query_descend(&query, (uint32_t)index);
    const keb_entry *record = kei_query_record(&query, KEB_ENTRIES, row);
    *out = (ke_entry){
        .id = kei_load_u64(record->id),
        .size = kei_load_u64(record->size),
        .index = (uint32_t)index,
        .flags = kei_load_u32(record->flags) & KEB_ENTRY_PUBLIC_FLAGS,
    };
    if (!kei_bundle_can_view(query.bundle))
        out->flags &= ~(uint32_t)KE_ENTRY_IN_PLACE;
    return kei_query_finish(&query);
}

ke_status kei_bundle_find_key(const ke_bundle *bundle, keb_section_kind table, const void *key,
                              ke_entry *out, ke_error *err)
{
    kei_query query = { bundle, err, KE_OK };
    const uint32_t index = kei_query_search(&query, table, key);
    if (!kei_query_expect(&query, index == KEI_NO_ENTRY || index < bundle->count))
        return kei_query_finish(&query);
    return index == KEI_NO_ENTRY ? KE_ERR_NOT_FOUND : ke_bundle_entry(bundle, index, out, err);
}

ke_status ke_bundle_find(const ke_bundle *bundle, ke_id id, ke_entry *out, ke_error *err)
{
    uint8_t key[KEB_ID_KEY_SIZE];
    kei_store_u64(key, id);
    const ke_status status = kei_bundle_find_key(bundle, KEB_ID_TABLE, key, out, err);
    if (status == KE_ERR_NOT_FOUND)
        kei_error_set(err, status, "%s: no asset has the id %016" PRIx64, bundle->path, id);
    /* The runs of a patch may lead to another entry than the one that was found. */
    if (status == KE_OK && out->id != id)
        return kei_fail(err, KE_ERR_CORRUPT, "%s: the index contradicts itself", bundle->path);
    return status;
}

ke_status ke_bundle_find_uuid(const ke_bundle *bundle, const ke_uuid *uuid, uint32_t sub_id,
                              ke_entry *out, ke_error *err)
{
    keb_uuid key;
    memcpy(key.uuid, uuid->bytes, sizeof key.uuid);
    kei_store_u32(key.sub_id, sub_id);
    const ke_status status = kei_bundle_find_key(bundle, KEB_UUID_TABLE, &key, out, err);
    if (status == KE_ERR_NOT_FOUND)
        kei_error_set(err, status, "%s: no asset has that UUID and sub-id", bundle->path);
    return status;
}

ke_status ke_bundle_describe_entry(const ke_bundle *bundle, const ke_entry *entry,
                                   ke_entry_info *out, ke_error *err)
{
    kei_query query = { bundle, err, KE_OK };
    const uint32_t row = kei_query_row_of(&query, entry);
    const keb_entry *record = kei_query_record(&query, KEB_ENTRIES, row);
    const uint64_t type = kei_load_u32(record->type);

    *out = (ke_entry_info){ 0 };
    out->name = kei_query_string(&query, KEB_NAMES, row);
    out->type = kei_query_text(&query, type);
    out->extension = kei_query_text(&query, type + 1);
    out->meta = kei_query_item(&query, KEB_META, row);
    out->dependency_count =
        (uint32_t)(kei_query_item(&query, KEB_DEPENDENCIES, row).size / sizeof(keb_dependency));
    memcpy(&out->hash, kei_query_record(&query, KEB_HASHES, row), sizeof out->hash);

    if (query.bundle->sections[KEB_UUIDS].size > 0) {
        const keb_uuid *identity = kei_query_record(&query, KEB_UUIDS, row);
        memcpy(&out->uuid, identity->uuid, sizeof out->uuid);
        out->sub_id = kei_load_u32(identity->sub_id);
    }
    if (query.bundle->sections[KEB_VARIANTS].size > 0) {
        const keb_variant *variant = kei_query_record(&query, KEB_VARIANTS, row);
        out->base_id = kei_load_u64(variant->base_id);
        out->locale = kei_query_string(&query, KEB_TEXTS, kei_load_u32(variant->locale));
    }
    return kei_query_finish(&query);
}

ke_status ke_bundle_dependency_at(const ke_bundle *bundle, const ke_entry *entry, size_t index,
                                  ke_dependency *out, ke_error *err)
{
    kei_query query = { bundle, err, KE_OK };
    const uint32_t row = kei_query_row_of(&query, entry);
    const ke_bytes all = kei_query_item(&query, KEB_DEPENDENCIES, row);
    if (index >= all.size / sizeof(keb_dependency)) {
        kei_query_fail(&query, KE_ERR_ARGUMENT, "an index is past the last dependency");
        return kei_query_finish(&query);
    }
    const keb_dependency *record = (const keb_dependency *)all.data + index;
    if (kei_query_expect(&query, record->load <= KE_LOAD_NONE))
        *out = (ke_dependency){ .id = kei_load_u64(record->id), .load = record->load };
    return kei_query_finish(&query);
}
