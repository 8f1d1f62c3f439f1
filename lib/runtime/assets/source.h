/* What lies behind a mount: a bundle, a ZIP file or the live link. */
#ifndef KE_RUNTIME_ASSETS_SOURCE_H
#define KE_RUNTIME_ASSETS_SOURCE_H

#include <ke/assets.h>

/* One version of one asset. The manager keeps a copy, and may read by it after the source has moved
 * on to another version. */
typedef struct kei_asset_item {
    ke_entry entry; /* the manager looks at `id`, `size` and `flags`; the rest is the source's */
    ke_hash hash;   /* an asset is reloaded when this differs */
    uint64_t place; /* the source's own */
    uint32_t dependency_count;
    char extension[28];
} kei_asset_item;

/* Its pointers need last only while the manager stays locked. */
typedef struct kei_found {
    kei_asset_item item;
    const char *name; /* may be NULL */
    const char *type;
    ke_bytes meta;
} kei_found;

/* Besides the usual ones, `find` has two answers. */
#define KEI_NOT_COOKED_YET KE_ERR_BUSY /* loads wait, until kei_assets_refresh */
#define KEI_REMOVED KE_ERR_STALE       /* not found, and earlier mounts are not asked */

/* Only `find`, `read` and `close` are required. `err` is never NULL. */
typedef struct kei_source {
    /* These are called with the manager locked: they must be quick, and not call into it. A source
     * that changes guards itself with kei_assets_lock. */

    /* The variant of `id` for exactly `locale`, or the plain asset for NULL. KE_ERR_NOT_FOUND need
     * not fill `err`. Any status but those three fails the load, with `err` as the cause. */
    ke_status (*find)(void *self, ke_id id, const char *locale, kei_found *out, ke_error *err);
    /* The id to load for a UUID, which for a variant is that of its plain asset. */
    ke_status (*find_uuid)(void *self, const ke_uuid *uuid, uint32_t sub_id, ke_id *out,
                           ke_error *err);
    /* Describes the next asset from `*cursor`, which starts at 0, and moves that on. `base_id` is
     * set for a locale variant. KE_ERR_NOT_FOUND at the end. */
    ke_status (*next)(void *self, size_t *cursor, kei_found *out, ke_id *base_id, ke_error *err);
    /* Follows `find` without the lock having been let go. */
    ke_status (*dependency)(void *self, const kei_asset_item *item, size_t index,
                            ke_dependency *out, ke_error *err);
    ke_status (*locale_chain)(void *self, const char *locale, ke_locale_chain *out, ke_error *err);
    /* A load waits for an asset that is not cooked yet: it has just begun, or a refresh has found
     * it so still. `name` is NULL unless the game gave one. */
    void (*want)(void *self, ke_id id, const char *name);

    /* The rest are called with the manager unlocked. */

    /* All of a range, from any number of threads. */
    ke_status (*read)(void *self, const kei_asset_item *item, uint64_t offset, void *dst,
                      size_t size, ke_error *err);
    /* For an item with KE_ENTRY_IN_PLACE; as ke_bundle_view. */
    ke_status (*view)(void *self, const kei_asset_item *item, ke_bytes *out, ke_error *err);
    /* On the main thread: with 0 at the start of each update, and with a few milliseconds that it
     * may sleep while a blocking load waits for something that is not cooked yet. */
    void (*poll)(void *self, uint32_t milliseconds);
    /* Once nothing reads from it any more. */
    void (*close)(void *self);
} kei_source;

enum {
    KEI_MOUNT_ON_TOP = 1 << 0 /* it wins even over later mounts */
};

/* Gives 0 on failure, after closing `self`. `source` must outlive the mount. */
ke_mount kei_assets_mount_source(ke_assets *assets, const kei_source *source, void *self,
                                 uint32_t flags, ke_error *err);

const ke_allocator *kei_assets_allocator(const ke_assets *assets);

/* Not recursive. */
void kei_assets_lock(ke_assets *assets);
void kei_assets_unlock(ke_assets *assets);

/* With the manager unlocked, from any thread: looks for `id` again, or for every asset if it is 0.
 * What has another hash reloads, what waited or was missing loads, and what has gone gets
 * KE_EVENT_REMOVED. For a variant, give the id of its plain asset. Changed locales need 0. */
void kei_assets_refresh(ke_assets *assets, ke_id id);

/* With the manager unlocked, from any thread: queues an event for `update`, with copies of `name`
 * and `error`, which may be NULL. It gets the handle and type of `id` if the manager has that. */
ke_status kei_assets_post(ke_assets *assets, ke_event_kind kind, ke_id id, const char *name,
                          const ke_error *error);

#endif
