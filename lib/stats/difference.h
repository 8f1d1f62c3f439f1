/* What changed between two builds. */
#ifndef KE_STATS_DIFFERENCE_H
#define KE_STATS_DIFFERENCE_H

#include "stats/summary.h"

typedef enum kei_asset_change_kind {
    KEI_ASSET_ADDED,
    KEI_ASSET_REMOVED,
    KEI_ASSET_CHANGED, /* its bytes, type or dependencies */
    KEI_ASSET_RENAMED, /* the same UUID and sub-id under another name, or else the same bytes */
    KEI_ASSET_MOVED,   /* only its bundle */
    KEI_ASSET_CHANGE_KINDS,
} kei_asset_change_kind;

typedef struct kei_asset_change {
    kei_asset_change_kind kind;
    const char *name;       /* the latest */
    const kei_item *before; /* NULL where it was added */
    const kei_item *after;  /* NULL where it was removed */
} kei_asset_change;

typedef struct kei_difference {
    kei_asset_change *changes; /* those that grow or shrink most come first */
    size_t count;
    size_t counts[KEI_ASSET_CHANGE_KINDS];
    size_t unchanged;
} kei_difference;

/* `out` lives in the arena of `after`. */
ke_status kei_compare(const kei_inventory *before, kei_inventory *after, kei_difference *out,
                      ke_error *err);

/* "added", "removed" and so on. */
const char *kei_change_kind_text(kei_asset_change_kind kind);

#endif
