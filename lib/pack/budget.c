#include "pack/budget.h"

#include "pack/builder.h"

#include <inttypes.h>

enum {
    ASSETS_SHOWN = 5
};

typedef struct weight {
    const char *name;
    uint64_t size;
} weight;

/* Of a chunk that it shares with its neighbours, an entry has its part. */
static uint64_t stored_size(const ke_bundle *bundle, size_t row)
{
    kei_query query = { bundle, NULL, KE_OK };
    const keb_entry *entry = kei_query_record(&query, KEB_ENTRIES, row);
    uint64_t size = 0;
    for (uint64_t at = 0; at < kei_load_u64(entry->size);) {
        const kei_part part = kei_query_part(&query, entry, at);
        if (query.status != KE_OK)
            break;
        size += (uint64_t)part.size * part.chunk.stored_size / part.chunk.size;
        at += part.size;
    }
    return size;
}

static void keep_if_among_largest(weight largest[ASSETS_SHOWN], weight candidate)
{
    for (size_t i = 0; i < ASSETS_SHOWN; i++) {
        const weight held = largest[i];
        if (candidate.size > held.size) {
            largest[i] = candidate;
            candidate = held;
        }
    }
}

static void list_largest(kei_buffer *text, const kei_cooked *cooked,
                         const kei_planned_bundle *planned, const ke_bundle *bundle)
{
    weight largest[ASSETS_SHOWN] = { 0 };
    for (size_t row = 0; row < planned->row_count; row++) {
        const kei_asset *asset = &cooked->assets[planned->rows[row].asset];
        const weight candidate = { asset->name, bundle ? stored_size(bundle, row) : asset->size };
        keep_if_among_largest(largest, candidate);
    }
    if (largest[0].name)
        kei_buffer_format(text, "; its largest assets, in bytes %s:",
                          bundle ? "as shipped" : "before compression");
    for (size_t i = 0; i < ASSETS_SHOWN && largest[i].name; i++)
        kei_buffer_format(text, "%s %s (%" PRIu64 ")", i == 0 ? "" : ",", largest[i].name,
                          largest[i].size);
}

ke_status kei_budget_fail(const kei_cooked *cooked, const kei_packed_file *file, const char *path,
                          const ke_bundle *bundle, ke_error *err)
{
    const uint64_t budget = file->bundle->rule->budget;
    kei_buffer largest = { 0 };
    list_largest(&largest, cooked, file->bundle, bundle);
    const ke_status status =
        kei_fail(err, KE_ERR_ASSET,
                 "%s: it would have %" PRIu64 " bytes, which is %" PRIu64
                 " over its budget of %" PRIu64 "%s",
                 path, file->size, file->size - budget, budget, kei_buffer_string(&largest));
    kei_buffer_free(&largest);
    return status;
}
