/* All that is known of one build, gathered from a bundle or from a cooked folder and its bundles.
 * Summaries, comparisons and the page are all made from it. */
#ifndef KE_INSPECT_INVENTORY_H
#define KE_INSPECT_INVENTORY_H

#include "base/arena.h"
#include "base/buffer.h"
#include "base/table.h"
#include "cooked/cooked.h"
#include "inspect/bundle_set.h"

/* Items and bundles refer to each other by index, with KEI_ABSENT for none. */

typedef struct kei_item_use {
    uint32_t user;
    ke_load_mode load;
} kei_item_use;

typedef struct kei_item {
    /* Where names were stripped, the name is the id's digits. A source's size is given once, to
     * the first of its products. */
    kei_asset asset;
    uint64_t shipped_size; /* its share of the bundles' bytes */
    int64_t cook_time;     /* nanoseconds; 0 where unknown */
    uint32_t bundle;
    bool root;
    bool unused; /* the bundles have roots, and none of them reaches it */

    /* These follow from the rest, in kei_inventory_relate. */
    uint32_t folder_length; /* of its name, up to and with the last slash before any label */
    uint32_t label_offset;  /* of the label's '#' in its name; else the name's length */
    uint32_t via;           /* the one before it on the shortest chain that brings it in */
    uint32_t duplicate_of;  /* the first item with the same bytes, where there are several */
    uint32_t next_variant;  /* of the same plain name */
    uint32_t use_count;
    kei_item_use *uses;
} kei_item;

typedef struct kei_bundle_stats {
    const char *name;
    const char *path;
    const char **needs;
    size_t need_count;
    uint64_t size; /* of the file and its patches: the sum of the next three */
    uint64_t data_size;
    uint64_t index_size;
    uint64_t padding_size;
} kei_bundle_stats;

typedef struct kei_inventory {
    kei_arena arena;
    const char *path;
    const ke_keys *keys;       /* that opened its bundles, or NULL */
    const char *cooked_folder; /* where a manifest was found; else NULL */
    const char *profile;       /* or NULL */
    kei_item *items;           /* sorted by name */
    size_t item_count;
    kei_bundle_stats *bundles; /* sorted by name */
    size_t bundle_count;
    const char **notes; /* what a reader should know about the figures */
    size_t note_count;
    bool has_manifest;    /* the items are a manifest's, and so all of the build */
    bool fully_described; /* a manifest gave the source and GPU sizes of every item */
    bool has_roots;
    bool has_unmounted_patch;
    kei_table by_id;
    kei_table first_variants; /* by the id of their plain name */
} kei_inventory;

/* `path` is a bundle, a cooked folder or its manifest, or a folder of bundles. Free `out` also
 * after a failure. */
ke_status kei_inventory_load(kei_inventory *out, const char *path, const ke_keys *keys,
                             ke_error *err);

/* Likewise of a cooked folder, to be compared with bundles that may have no names. */
ke_status kei_inventory_load_with_stripped(kei_inventory *out, const char *folder, ke_error *err);

/* Likewise of one bundle that is open, or of a patch as it is mounted. */
ke_status kei_inventory_of(kei_inventory *out, kei_open_bundle *opened, ke_error *err);

void kei_inventory_free(kei_inventory *inventory);

void kei_inventory_note(kei_inventory *inventory, const char *format, ...) KE_PRINTF(2, 3);

/* Sorts the items, and works out how they relate. The last step of kei_inventory_load. */
ke_status kei_inventory_relate(kei_inventory *inventory, ke_error *err);

/* NULL where there is none. */
const kei_item *kei_inventory_item(const kei_inventory *inventory, ke_id id);

/* Steps through what satisfies a dependency on `id`: that asset, and its locale variants. Start
 * with a NULL `previous`; NULL follows the last. */
const kei_item *kei_inventory_target(const kei_inventory *inventory, ke_id id,
                                     const kei_item *previous);

/* The item that a user means by a name, an id's digits or a UUID. A miss suggests the nearest name.
 */
ke_status kei_inventory_find(const kei_inventory *inventory, const char *text, const kei_item **out,
                             ke_error *err);

/* Appends `const kei_item *`s: the chain from a root, or else from an asset that nothing uses,
 * down to `item` itself. */
void kei_inventory_chain(const kei_inventory *inventory, const kei_item *item, kei_buffer *chain);

/* A bundle knows its dependencies only by id. */
static inline const char *kei_dependency_name(const kei_inventory *inventory,
                                              const kei_dependency *dependency)
{
    const kei_item *item = kei_inventory_item(inventory, dependency->id);
    return item ? item->asset.name : dependency->name;
}

static inline const char *kei_item_bundle_name(const kei_inventory *inventory, const kei_item *item)
{
    return item->bundle == KEI_ABSENT ? NULL : inventory->bundles[item->bundle].name;
}

#endif
