#include "stats/difference.h"

#include "base/hash.h"
#include "inspect/matching.h"
#include "runtime/error.h"

const char *kei_change_kind_text(kei_asset_change_kind kind)
{
    static const char *const texts[] = { "added", "removed", "changed", "renamed", "moved" };
    return texts[kind];
}

typedef struct comparison {
    const kei_inventory *before;
    const kei_inventory *after;
    kei_difference *out;
    bool *paired_before;
    bool *paired_after;
} comparison;

static void record(comparison *c, kei_asset_change_kind kind, const kei_item *before,
                   const kei_item *after)
{
    const char *name = (kind == KEI_ASSET_REMOVED ? before : after)->asset.name;
    c->out->changes[c->out->count++] = (kei_asset_change){ kind, name, before, after };
    c->out->counts[kind]++;
}

static void mark_paired(comparison *c, const kei_item *before, const kei_item *after)
{
    c->paired_before[before - c->before->items] = true;
    c->paired_after[after - c->after->items] = true;
}

/* A single bundle may have been given any file name, so only builds of several have moves. */
static bool has_moved(const comparison *c, const kei_item *before, const kei_item *after)
{
    if (c->before->bundle_count == 0 || c->after->bundle_count == 0)
        return false;
    const char *from = kei_item_bundle_name(c->before, before);
    const char *to = kei_item_bundle_name(c->after, after);
    if (!from || !to)
        return from != to;
    return c->before->bundle_count + c->after->bundle_count > 2 && strcmp(from, to) != 0;
}

static void pair_by_id(comparison *c)
{
    for (size_t i = 0; i < c->after->item_count; i++) {
        const kei_item *after = &c->after->items[i];
        const kei_item *before = kei_inventory_item(c->before, after->asset.id);
        if (!before)
            continue;
        mark_paired(c, before, after);
        if (kei_assets_mismatch(&before->asset, &after->asset))
            record(c, KEI_ASSET_CHANGED, before, after);
        else if (has_moved(c, before, after))
            record(c, KEI_ASSET_MOVED, before, after);
        else
            c->out->unchanged++;
    }
}

/* Each gives 0 for an asset that has nothing of the kind to be recognised by. */

static uint64_t identity_key(const kei_asset *asset)
{
    const ke_uuid none = { 0 };
    if (memcmp(&asset->uuid, &none, sizeof none) == 0)
        return 0;
    const ke_hash source = kei_hash_of(&asset->uuid, sizeof asset->uuid);
    return kei_hash_key(kei_hash_chain(source, &asset->sub_id, sizeof asset->sub_id));
}

static uint64_t content_key(const kei_asset *asset)
{
    return asset->size > 0 ? kei_hash_key(asset->hash) : 0;
}

static bool pair_renamed(comparison *c, uint64_t (*key_of)(const kei_asset *))
{
    kei_table gone = { 0 };
    for (uint32_t i = 0; i < c->before->item_count; i++) {
        const uint64_t key = c->paired_before[i] ? 0 : key_of(&c->before->items[i].asset);
        if (key)
            kei_table_add(&gone, key, i);
    }
    for (size_t i = 0; i < c->after->item_count; i++) {
        const kei_item *after = &c->after->items[i];
        const uint64_t key = c->paired_after[i] ? 0 : key_of(&after->asset);
        const uint32_t index = key ? kei_table_get(&gone, key) : KEI_ABSENT;
        if (index != KEI_ABSENT && !c->paired_before[index]) {
            mark_paired(c, &c->before->items[index], after);
            record(c, KEI_ASSET_RENAMED, &c->before->items[index], after);
        }
    }
    const bool failed = gone.failed;
    kei_table_free(&gone);
    return !failed;
}

static uint64_t weight_of(const kei_asset_change *change)
{
    const uint64_t before = change->before ? change->before->asset.size : 0;
    const uint64_t after = change->after ? change->after->asset.size : 0;
    return after > before ? after - before : before - after;
}

static int compare_changes(const void *first, const void *second)
{
    const kei_asset_change *a = first;
    const kei_asset_change *b = second;
    if (weight_of(a) != weight_of(b))
        return weight_of(a) > weight_of(b) ? -1 : 1;
    return strcmp(a->name, b->name);
}

ke_status kei_compare(const kei_inventory *before, kei_inventory *after, kei_difference *out,
                      ke_error *err)
{
    kei_arena *arena = &after->arena;
    *out = (kei_difference){
        .changes = KEI_NEW(arena, kei_asset_change, before->item_count + after->item_count),
    };
    comparison c = {
        .before = before,
        .after = after,
        .out = out,
        .paired_before = KEI_NEW(arena, bool, before->item_count),
        .paired_after = KEI_NEW(arena, bool, after->item_count),
    };
    if (arena->failed)
        return kei_fail_memory(err);

    pair_by_id(&c);
    if (!pair_renamed(&c, identity_key) || !pair_renamed(&c, content_key))
        return kei_fail_memory(err);
    for (size_t i = 0; i < before->item_count; i++) {
        if (!c.paired_before[i])
            record(&c, KEI_ASSET_REMOVED, &before->items[i], NULL);
    }
    for (size_t i = 0; i < after->item_count; i++) {
        if (!c.paired_after[i])
            record(&c, KEI_ASSET_ADDED, NULL, &after->items[i]);
    }
    kei_sort(out->changes, out->count, sizeof *out->changes, compare_changes);
    return KE_OK;
}
