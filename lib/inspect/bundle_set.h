/* Bundles that are open together: patches over their bases, beside the bundles that they need. */
#ifndef KE_INSPECT_BUNDLE_SET_H
#define KE_INSPECT_BUNDLE_SET_H

#include <ke/bundle.h>

#include "base/arena.h"
#include "pack/contents.h"

typedef struct kei_open_bundle {
    const char *path;
    ke_bundle *bundle;
    ke_bundle_info info;
    const struct kei_open_bundle *base; /* of a patch that is mounted */
    bool is_patched;                    /* a patch is mounted over it */
    bool mapped;                        /* else it keeps its file open */
    bool is_implicit;                   /* not asked for: opened only because another needs it */
    bool is_earlier;                    /* implicit, and there for others to patch or to need */
    bool is_superseded;                 /* earlier, and a later one has its name */
    bool is_needed;                     /* by kei_bundle_set_need */
    bool is_stray;                      /* a folder's patch that is for no bundle beside it */
} kei_open_bundle;

/* A zeroed set is ready to use. */
typedef struct kei_bundle_set {
    const ke_keys *keys; /* optional */
    kei_arena arena;
    kei_open_bundle **bundles;
    size_t count;
} kei_bundle_set;

/* Opens a bundle, a cooked folder, or a patch without its base. */
ke_status kei_bundle_set_add(kei_bundle_set *bundle_set, const char *path, ke_error *err);

/* Opens a folder's bundles into an empty set, with its patches mounted as a game would have them.
 * The patches of a cooked folder lead to its bundles, so they are left out. */
ke_status kei_bundle_set_add_folder(kei_bundle_set *bundle_set, const kei_folder_contents *contents,
                                    ke_error *err);

/* Mounts a patch over the bundle or patch in the set that it was made from. KE_ERR_MISMATCH
 * where the set holds only others. With no bundle there at all, it stays alone. */
ke_status kei_bundle_set_mount(kei_bundle_set *bundle_set, kei_open_bundle *patch, ke_error *err);

/* Mounts each patch whose base is there. They may be in any order, and one over another. */
void kei_bundle_set_mount_patches(kei_bundle_set *bundle_set);

/* Makes all that the set holds an earlier release, which the bundles added next may patch or need.
 */
void kei_bundle_set_make_earlier(kei_bundle_set *bundle_set);

/* The bundle that is `user`'s `index`th need: one in the set, or else one in a folder nearby,
 * which is added to the set as implicit. It may be of another build. */
ke_status kei_bundle_set_need(kei_bundle_set *bundle_set, const kei_open_bundle *user, size_t index,
                              const kei_open_bundle **out, ke_error *err);

/* Whether it was made for any build of its base. A DLC that needs nothing does not show. */
bool kei_is_dlc(const kei_open_bundle *opened);

/* Whether a DLC may take its assets from this one: it is given, current, and no DLC itself. */
bool kei_is_base_for_dlc(const kei_open_bundle *opened);

bool kei_bundle_set_has_base_for_dlc(const kei_bundle_set *bundle_set);

/* Frees what reading it has left in memory. No other thread may be using it. */
void kei_open_bundle_release_chunks(const kei_open_bundle *opened);

void kei_bundle_set_free(kei_bundle_set *bundle_set);

static inline bool kei_is_unmounted_patch(const kei_open_bundle *opened)
{
    return opened->info.kind == KE_BUNDLE_KIND_PATCH && !opened->base;
}

/* Whether nothing in the set takes its place. */
static inline bool kei_is_current(const kei_open_bundle *opened)
{
    return !opened->is_patched && !opened->is_superseded && !kei_is_unmounted_patch(opened);
}

/* Whether it is one of those that a game would read its assets from. */
static inline bool kei_is_top_layer(const kei_open_bundle *opened)
{
    return !opened->is_patched && !opened->is_implicit && !opened->is_stray;
}

static inline const kei_open_bundle *kei_bottom_layer(const kei_open_bundle *opened)
{
    while (opened->base)
        opened = opened->base;
    return opened;
}

#define KEI_STRAY_PATCH "this patch is left out, since the build that it is for is not beside it"

#endif
