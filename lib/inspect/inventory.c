/* Gathers an inventory from manifests and bundles. */
#include "inspect/inventory.h"

#include "cooked/manifest_reader.h"
#include "inspect/entry.h"
#include "inspect/matching.h"
#include "inspect/measure.h"
#include "os/file.h"
#include "pack/contents.h"
#include "pack/strip.h"
#include "runtime/bundle/bundle.h"
#include "runtime/error.h"
#include "state/timings.h"

typedef struct loader {
    kei_inventory *inventory;
    kei_cooked manifest;
    bool from_manifest; /* it lists the items; otherwise it only adds to what bundles say */
    size_t outdated;    /* entries that differ from the manifest's */
    ke_error *err;
} loader;

void kei_inventory_note(kei_inventory *inventory, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const char *note = kei_arena_vformat(&inventory->arena, format, values);
    va_end(values);
    const char **notes =
        kei_arena_grow(&inventory->arena, inventory->notes, inventory->note_count, sizeof *notes);
    if (!note || !notes)
        return;
    inventory->notes = notes;
    inventory->notes[inventory->note_count++] = note;
}

/* There must be room. */
static kei_item *add_item(kei_inventory *inventory, const kei_asset *asset)
{
    kei_table_set(&inventory->by_id, asset->id, (uint32_t)inventory->item_count);
    kei_item *item = &inventory->items[inventory->item_count++];
    *item = (kei_item){ .asset = *asset, .bundle = KEI_ABSENT };
    return item;
}

static ke_status add_entry(loader *g, const kei_located *located)
{
    kei_inventory *inventory = g->inventory;
    const uint32_t index = kei_table_get(&inventory->by_id, located->entry.id);
    kei_item *item = index == KEI_ABSENT ? NULL : &inventory->items[index];
    if (g->from_manifest)
        g->outdated += !item || !kei_asset_ships_as(&item->asset, located->info.hash);
    if (!item && g->from_manifest)
        return KE_OK;
    if (!item) {
        kei_asset asset;
        const ke_status status = kei_located_asset(&inventory->arena, located, &asset, g->err);
        if (status != KE_OK)
            return status;
        item = add_item(inventory, &asset);
    }
    if (item->bundle == KEI_ABSENT)
        item->bundle = (uint32_t)inventory->bundle_count;
    item->root |= (located->entry.flags & KE_ENTRY_ROOT) != 0;
    inventory->has_roots |= item->root;
    return KE_OK;
}

static ke_status read_needs(loader *g, const kei_open_bundle *opened, kei_bundle_stats *stats)
{
    kei_arena *arena = &g->inventory->arena;
    for (; stats->need_count < opened->info.need_count; stats->need_count++) {
        ke_bundle_need need;
        const ke_status status =
            ke_bundle_need_at(opened->bundle, stats->need_count, &need, g->err);
        if (status != KE_OK)
            return status;
        stats->needs = kei_arena_grow(arena, stats->needs, stats->need_count, sizeof(char *));
        if (!stats->needs)
            return kei_fail_memory(g->err);
        stats->needs[stats->need_count] = kei_arena_string(arena, need.name);
    }
    return KE_OK;
}

/* Adds one file's bytes to its bundle and to its assets. What a patch removed is padding. */
static ke_status add_layer(loader *g, const kei_open_bundle *layer, kei_bundle_stats *stats,
                           kei_arena *scratch)
{
    kei_inventory *inventory = g->inventory;
    const size_t count = ke_bundle_count(layer->bundle);
    uint64_t *shipped = KEI_NEW(scratch, uint64_t, count);
    if (!shipped)
        return kei_fail_memory(g->err);
    kei_bundle_usage usage = { 0 };
    uint64_t removed = 0;
    ke_status status = kei_bundle_measure(layer->bundle, &usage, shipped, g->err);
    for (size_t i = 0; status == KE_OK && i < count; i++) {
        kei_located located;
        status = kei_locate_index(layer->bundle, i, &located, g->err);
        if (status == KE_OK && !layer->is_patched)
            status = add_entry(g, &located);
        if (status != KE_OK)
            break;
        const uint32_t index = kei_table_get(&inventory->by_id, located.entry.id);
        if (index != KEI_ABSENT)
            inventory->items[index].shipped_size += shipped[i];
        else if (layer->is_patched)
            removed += shipped[i];
    }
    stats->size += layer->info.file_size;
    stats->data_size += usage.data - removed;
    stats->index_size += usage.index;
    stats->padding_size += usage.padding + removed;
    return status;
}

static ke_status add_bundle(loader *g, const kei_open_bundle *opened, kei_arena *scratch)
{
    kei_inventory *inventory = g->inventory;
    kei_bundle_stats *stats = &inventory->bundles[inventory->bundle_count];
    *stats = (kei_bundle_stats){
        .name = kei_arena_string(&inventory->arena, opened->info.name),
        .path = kei_arena_string(&inventory->arena, kei_bottom_layer(opened)->path),
    };
    ke_status status = KE_OK;
    for (const kei_open_bundle *layer = opened; status == KE_OK && layer; layer = layer->base)
        status = add_layer(g, layer, stats, scratch);
    inventory->bundle_count++;
    if (opened->base)
        kei_inventory_note(inventory, "%s is counted with its patches, up to %s", stats->path,
                           opened->path);
    if (!inventory->profile && *opened->info.profile)
        inventory->profile = kei_arena_string(&inventory->arena, opened->info.profile);
    inventory->has_unmounted_patch |= kei_is_unmounted_patch(opened);
    if (kei_is_unmounted_patch(opened))
        kei_inventory_note(inventory,
                           "this is a patch: only the assets that it adds or changes are counted");
    return status == KE_OK ? read_needs(g, opened, stats) : status;
}

static ke_status add_bundles(loader *g, kei_bundle_set *bundle_set)
{
    kei_inventory *inventory = g->inventory;
    ke_status status = KE_OK;
    for (size_t i = 0; status == KE_OK && i < bundle_set->count; i++) {
        const kei_open_bundle *opened = bundle_set->bundles[i];
        if (kei_is_top_layer(opened))
            status = add_bundle(g, opened, &bundle_set->arena);
        else if (opened->is_stray)
            kei_inventory_note(inventory, "%s: " KEI_STRAY_PATCH, opened->path);
    }
    return status;
}

/* A bundle does not keep sources, GPU sizes or the cookers' `info`. */
static void fill_from_manifest(loader *g)
{
    kei_inventory *inventory = g->inventory;
    size_t filled = 0;
    for (size_t i = 0; i < g->manifest.asset_count; i++) {
        const kei_asset *listed = &g->manifest.assets[i];
        const uint32_t index = kei_table_get(&inventory->by_id, listed->id);
        kei_asset *asset = index == KEI_ABSENT ? NULL : &inventory->items[index].asset;
        if (!asset || kei_assets_mismatch(asset, listed))
            continue;
        asset->source = listed->source;
        asset->gpu_size = listed->gpu_size;
        asset->info = listed->info;
        asset->dependencies = listed->dependencies;
        filled++;
    }
    inventory->fully_described = filled == inventory->item_count;
    if (!inventory->fully_described)
        kei_inventory_note(inventory,
                           "source and GPU sizes are missing for %zu of %zu assets: they come from "
                           "a manifest of the same build, beside the bundle",
                           inventory->item_count - filled, inventory->item_count);
}

static void compare_with_bundles(loader *g)
{
    kei_inventory *inventory = g->inventory;
    for (size_t i = 0; inventory->bundle_count > 0 && i < inventory->item_count; i++) {
        kei_item *item = &inventory->items[i];
        item->unused = item->bundle == KEI_ABSENT && inventory->has_roots;
        g->outdated += item->bundle == KEI_ABSENT && !inventory->has_roots;
    }
    if (g->outdated > 0)
        kei_inventory_note(inventory,
                           "the bundles are older than the manifest, and differ from it in %zu of "
                           "the assets: run `ke-assets bundle` for true shipped sizes",
                           g->outdated);
}

/* A locale variant's plain id is in the catalog, which an archived manifest may lack. */
static void add_plain_names(kei_inventory *inventory)
{
    ke_bundle *catalog = ke_bundle_open(inventory->cooked_folder, NULL, NULL);
    for (size_t i = 0; catalog && i < inventory->item_count; i++) {
        kei_asset *asset = &inventory->items[i].asset;
        kei_located located;
        if (asset->locale && kei_locate_id(catalog, asset->id, &located, NULL) == KE_OK)
            asset->base_id = located.info.base_id;
    }
    ke_bundle_close(catalog);
}

/* Only the assets that match the manifest have a source. */
static void add_timings(kei_inventory *inventory)
{
    kei_timings timings = { 0 };
    kei_timings_load(&timings, inventory->cooked_folder);
    for (size_t i = 0; i < inventory->item_count; i++) {
        kei_item *item = &inventory->items[i];
        if (!item->asset.source)
            continue;
        item->asset.source_size = kei_timings_source_size(&timings, item->asset.id);
        item->cook_time = (int64_t)kei_timings_of(&timings, item->asset.id);
    }
    kei_timings_free(&timings);
}

static ke_status gather(loader *g, kei_bundle_set *bundle_set)
{
    kei_inventory *inventory = g->inventory;
    size_t room = g->from_manifest ? g->manifest.asset_count : 0;
    for (size_t i = 0; !g->from_manifest && i < bundle_set->count; i++)
        room += ke_bundle_count(bundle_set->bundles[i]->bundle);
    inventory->items = KEI_NEW(&inventory->arena, kei_item, room);
    inventory->bundles = KEI_NEW(&inventory->arena, kei_bundle_stats, bundle_set->count);
    if (inventory->arena.failed || !kei_table_reserve(&inventory->by_id, room))
        return kei_fail_memory(g->err);

    for (size_t i = 0; g->from_manifest && i < g->manifest.asset_count; i++)
        add_item(inventory, &g->manifest.assets[i]);
    const ke_status status = add_bundles(g, bundle_set);
    if (status != KE_OK)
        return status;
    if (g->from_manifest) {
        add_plain_names(inventory);
        compare_with_bundles(g);
    } else {
        fill_from_manifest(g);
    }
    if (inventory->cooked_folder)
        add_timings(inventory);
    return KE_OK;
}

static ke_status open_folder(loader *g, const char *path, kei_bundle_set *bundle_set)
{
    kei_folder_contents contents;
    ke_status status = kei_folder_review(&bundle_set->arena, path, &contents, g->err);
    if (status != KE_OK)
        return status;
    if (kei_wants_signature(bundle_set->keys) && contents.bundle_count + contents.patch_count == 0)
        return kei_fail(g->err, KE_ERR_MISMATCH, "%s: it has no bundle, so nothing is signed",
                        path);
    g->from_manifest = contents.cooked;
    if (contents.cooked)
        status = kei_manifest_read(&g->inventory->arena, path, &g->manifest, g->err);
    return status == KE_OK ? kei_bundle_set_add_folder(bundle_set, &contents, g->err) : status;
}

/* The manifest is optional here, and a file of that name may be another program's. */
static ke_status open_bundle(loader *g, const char *path, kei_bundle_set *bundle_set)
{
    const ke_status status = kei_bundle_set_add(bundle_set, path, g->err);
    kei_path folder;
    kei_path_parent(&folder, path);
    if (status == KE_OK &&
        kei_manifest_read(&g->inventory->arena, folder.text, &g->manifest, NULL) != KE_OK)
        g->manifest = (kei_cooked){ 0 };
    return status;
}

static ke_status load(kei_inventory *out, const char *path, const ke_keys *keys, bool with_stripped,
                      ke_error *err)
{
    *out = (kei_inventory){ .keys = keys };
    out->path = kei_arena_string(&out->arena, path);
    loader g = { .inventory = out, .err = err };
    kei_bundle_set bundle_set = { .keys = keys };
    kei_path folder;
    path = kei_build_path(&folder, path);
    ke_status status = kei_file_stat(path, NULL) == KEI_FILE_FOLDER
                           ? open_folder(&g, path, &bundle_set)
                           : open_bundle(&g, path, &bundle_set);
    if (status == KE_OK && with_stripped)
        status = kei_strip_products(&g.manifest, &out->arena, err);
    else if (status == KE_OK)
        kei_match_stripping(&g.manifest, &bundle_set, &out->arena);
    out->cooked_folder = g.manifest.folder;
    out->has_manifest = g.from_manifest;
    out->fully_described = g.from_manifest;
    out->profile = g.from_manifest ? g.manifest.profile : NULL;
    if (status == KE_OK)
        status = gather(&g, &bundle_set);
    kei_bundle_set_free(&bundle_set);
    return status == KE_OK ? kei_inventory_relate(out, err) : status;
}

ke_status kei_inventory_load(kei_inventory *out, const char *path, const ke_keys *keys,
                             ke_error *err)
{
    return load(out, path, keys, false, err);
}

ke_status kei_inventory_load_with_stripped(kei_inventory *out, const char *folder, ke_error *err)
{
    return load(out, folder, NULL, true, err);
}

ke_status kei_inventory_of(kei_inventory *out, kei_open_bundle *opened, ke_error *err)
{
    *out = (kei_inventory){ 0 };
    out->path = kei_arena_string(&out->arena, opened->path);
    loader g = { .inventory = out, .err = err };
    kei_bundle_set single = { .bundles = &opened, .count = 1 };
    const ke_status status = gather(&g, &single);
    kei_arena_free(&single.arena);
    return status == KE_OK ? kei_inventory_relate(out, err) : status;
}

void kei_inventory_free(kei_inventory *inventory)
{
    kei_table_free(&inventory->by_id);
    kei_table_free(&inventory->first_variants);
    kei_arena_free(&inventory->arena);
}
