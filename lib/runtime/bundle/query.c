/* Records, lists and hash tables of the index, whose pages are checked as they are first used. */
#include "runtime/bundle/bundle.h"

#include <inttypes.h>
#include <xxhash.h>

#define RECORD_SIZE(name, tag, record_size, required) record_size,
static const uint8_t record_sizes[] = { KEB_EACH_SECTION(RECORD_SIZE) };
#undef RECORD_SIZE

void kei_query_fail(kei_query *query, ke_status status, const char *cause)
{
    if (query->status == KE_OK)
        query->status = kei_fail(query->err, status, "%s", cause);
}

bool kei_query_expect(kei_query *query, bool sound)
{
    if (!sound)
        kei_query_fail(query, KE_ERR_CORRUPT, "the index contradicts itself");
    return sound && query->status == KE_OK;
}

ke_status kei_query_finish(const kei_query *query)
{
    if (query->status != KE_OK)
        kei_error_prefix(query->err, "%s", query->bundle->path);
    return query->status;
}

static ke_status load_page(const ke_bundle *bundle, uint64_t page, ke_error *err)
{
    const uint64_t start = page * KEB_PAGE_SIZE;
    const size_t size = (size_t)KEI_MIN(bundle->index_size - start, (uint64_t)KEB_PAGE_SIZE);
    const uint64_t checksums = bundle->index_offset + bundle->index_size;
    uint8_t checksum[8];
    ke_status status = kei_bundle_fetch(bundle, checksums + page * sizeof checksum, checksum,
                                        sizeof checksum, err);
    if (status == KE_OK && bundle->index_copy)
        status = kei_bundle_fetch(bundle, bundle->index_offset + start, bundle->index_copy + start,
                                  size, err);
    if (status != KE_OK)
        return status;
    if (XXH3_64bits(bundle->index + start, size) + page + bundle->salt != kei_load_u64(checksum))
        return kei_fail(err, KE_ERR_CORRUPT, "the index is damaged in its page at offset %" PRIu64,
                        bundle->index_offset + start);
    kei_bit_set(bundle->checked_pages, page);
    return KE_OK;
}

ke_status kei_bundle_check_page(const ke_bundle *bundle, uint64_t page, ke_error *err)
{
    if (!bundle->index_copy)
        return load_page(bundle, page, err);
    /* Another thread may be reading a page that is loaded, so it must not be loaded again. */
    kei_mutex_lock(&bundle->state->lock);
    const ke_status status =
        kei_bit_is_set(bundle->checked_pages, page) ? KE_OK : load_page(bundle, page, err);
    kei_mutex_unlock(&bundle->state->lock);
    return status;
}

/* `size` checked bytes of a section, or NULL. */
static const uint8_t *section_bytes(kei_query *query, keb_section_kind section, uint64_t offset,
                                    uint64_t size)
{
    const ke_bundle *bundle = query->bundle;
    if (!kei_query_expect(query, kei_range_fits(offset, size, bundle->sections[section].size)))
        return NULL;
    const uint64_t start = bundle->sections[section].offset + offset;
    for (uint64_t page = start / KEB_PAGE_SIZE; page * KEB_PAGE_SIZE < start + size; page++) {
        if (!kei_bit_is_set(bundle->checked_pages, page))
            query->status = kei_bundle_check_page(bundle, page, query->err);
        if (query->status != KE_OK)
            return NULL;
    }
    return bundle->index + start;
}

uint64_t kei_record_count(const ke_bundle *bundle, keb_section_kind section)
{
    return bundle->sections[section].size / record_sizes[section];
}

const void *kei_query_record(kei_query *query, keb_section_kind section, uint64_t index)
{
    static const uint8_t zeros[32] = { 0 };
    const size_t size = record_sizes[section];
    const uint8_t *record = section_bytes(query, section, index * size, size);
    return record ? record : zeros;
}

ke_bytes kei_query_item(kei_query *query, keb_section_kind list, uint64_t index)
{
    if (query->bundle->sections[list].size == 0)
        return (ke_bytes){ 0 };
    const uint64_t start = kei_load_u32(kei_query_record(query, list, index));
    const uint64_t size = kei_load_u32(kei_query_record(query, list, index + 1)) - start;
    const uint8_t *data = section_bytes(query, list, start, size);
    return (ke_bytes){ data, data ? (size_t)size : 0 };
}

const char *kei_query_string(kei_query *query, keb_section_kind list, uint64_t index)
{
    const ke_bytes item = kei_query_item(query, list, index);
    if (item.size < 2 || !kei_query_expect(query, item.data[item.size - 1] == '\0'))
        return NULL;
    return (const char *)item.data;
}

const char *kei_query_text(kei_query *query, uint64_t index)
{
    const char *text = kei_query_string(query, KEB_TEXTS, index);
    return text ? text : "";
}

uint32_t kei_query_table(kei_query *query, keb_section_kind table, const void *key)
{
    const keb_section_kind records = keb_records_of(table);
    const size_t key_size = table == KEB_ID_TABLE     ? KEB_ID_KEY_SIZE
                            : table == KEB_UUID_TABLE ? KEB_UUID_KEY_SIZE
                                                      : KEB_VARIANT_KEY_SIZE;
    const uint64_t hash = XXH3_64bits(key, key_size);
    const uint32_t row_mask = keb_row_mask(query->bundle->row_count);
    const uint32_t slot_count = (uint32_t)kei_record_count(query->bundle, table);

    uint32_t at = keb_home_slot(hash, slot_count);
    for (uint32_t tries = 0; tries < slot_count; tries++) {
        const uint32_t slot = kei_load_u32(kei_query_record(query, table, at));
        if (slot == 0)
            break;
        const uint32_t row = (slot & row_mask) - 1;
        if (((slot ^ (uint32_t)hash) & ~row_mask) == 0 &&
            kei_query_expect(query, row < query->bundle->row_count) &&
            memcmp(kei_query_record(query, records, row), key, key_size) == 0)
            return row;
        at = at + 1 < slot_count ? at + 1 : 0;
    }
    return KEI_NO_ENTRY;
}
