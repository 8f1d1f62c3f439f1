/* Maps entries between a patch and its base, through the patch's runs of kept entries. */
#include "runtime/bundle/bundle.h"

typedef struct kept_run {
    uint32_t index;
    uint32_t base_index;
    uint32_t own_before;
    uint32_t count;
} kept_run;

/* The last run in which the field at this offset is at most `value`, or else an empty run. The
 * runs rise in all three of their positions, so one search serves for each. */
static kept_run last_run_up_to(kei_query *query, size_t field, uint32_t value)
{
    kept_run found = { 0 };
    uint64_t low = 0;
    uint64_t high = query->bundle->base ? kei_record_count(query->bundle, KEB_KEPT) : 0;
    while (low < high) {
        const uint64_t middle = low + (high - low) / 2;
        const keb_kept *run = kei_query_record(query, KEB_KEPT, middle);
        if (kei_load_u32((const uint8_t *)run + field) > value) {
            high = middle;
            continue;
        }
        found = (kept_run){ kei_load_u32(run->index), kei_load_u32(run->base_index),
                            kei_load_u32(run->own_before), kei_load_u32(run->count) };
        low = middle + 1;
    }
    return found;
}

uint32_t kei_query_descend(kei_query *query, uint32_t index)
{
    while (query->bundle->base) {
        const kept_run run = last_run_up_to(query, offsetof(keb_kept, index), index);
        if (index - run.index >= run.count)
            return run.own_before + (index - run.index - run.count);
        index = run.base_index + (index - run.index);
        if (!kei_query_expect(query, index < query->bundle->base->count))
            break;
        query->bundle = query->bundle->base;
    }
    return index;
}

uint32_t kei_query_row_of(kei_query *query, const ke_entry *entry)
{
    static const char foreign[] = "the entry is not of this bundle";
    if (!entry || entry->index >= query->bundle->count) {
        kei_query_fail(query, KE_ERR_ARGUMENT, foreign);
        return 0;
    }
    const uint32_t row = kei_query_descend(query, entry->index);
    const keb_entry *record = kei_query_record(query, KEB_ENTRIES, row);
    if (kei_load_u64(record->id) != entry->id || kei_load_u64(record->size) != entry->size)
        kei_query_fail(query, KE_ERR_ARGUMENT, foreign);
    return row;
}

uint32_t kei_query_search(kei_query *query, keb_section_kind table, const void *key)
{
    const ke_bundle *bundle = query->bundle;
    const uint32_t row = kei_query_table(query, table, key);
    if (!bundle->base || query->status != KE_OK)
        return row;
    if (row != KEI_NO_ENTRY) {
        const kept_run run = last_run_up_to(query, offsetof(keb_kept, own_before), row);
        return run.index + run.count + (row - run.own_before);
    }

    query->bundle = bundle->base;
    const uint32_t in_base = kei_query_search(query, table, key);
    if (query->status != KE_OK)
        return KEI_NO_ENTRY;
    query->bundle = bundle;
    const kept_run run = last_run_up_to(query, offsetof(keb_kept, base_index), in_base);
    if (in_base == KEI_NO_ENTRY || in_base - run.base_index >= run.count)
        return KEI_NO_ENTRY;
    return run.index + (in_base - run.base_index);
}
