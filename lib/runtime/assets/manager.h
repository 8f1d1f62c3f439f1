/* The asset manager's insides.
 *
 * A handle names an asset. Each attempt to bring it into memory is a load, which owns the bytes,
 * the resource and the edges to its dependencies. A reload is one more load, so the old one serves
 * until the new one has succeeded:
 *
 *     linking -> (cooking) -> queued -> decoding -> decoded -> creating -> settled -> retired
 *      load.c                 workers.c, decode.c       finish.c                     manager.c
 *
 * One mutex guards everything but the cells that `get` reads. It is never held across a read or a
 * loader, and the functions here expect it to be held unless they say otherwise. Any thread may
 * retire a load, but only `update` frees one. Graphs are walked through fields in their nodes, so
 * that no walk recurses or can run out of memory. */
#ifndef KE_RUNTIME_ASSETS_MANAGER_H
#define KE_RUNTIME_ASSETS_MANAGER_H

#include "runtime/assets/list.h"
#include "runtime/assets/source.h"
#include "runtime/bytes.h"
#include "runtime/error.h"
#include "runtime/memory.h"
#include "runtime/platform.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    KEI_PRIORITY_COUNT = KE_PRIORITY_IMMEDIATE - KE_PRIORITY_LOW + 1,
    KEI_LOCALE_SIZE = 48,
    KEI_ID_TEXT_SIZE = 2 * sizeof(ke_id) + 1,
    KEI_ASSET_ALIGNMENT = 16,
};

typedef struct kei_slot kei_slot;
typedef struct kei_load kei_load;

typedef struct kei_mount {
    struct kei_mount *below;
    ke_mount id;
    uint32_t flags;
    uint32_t references; /* being mounted, and each load, stream and patch that uses it */
    const kei_source *source;
    void *self;
    const ke_bundle *bundle; /* if the source is one */
    struct kei_mount *base;  /* of a patch */
    bool patched;
    const ke_bundle *clash; /* a mounted bundle that belongs with this one, but does not fit it */
} kei_mount;

/* What the mounts answered for an id. */
typedef struct kei_origin {
    ke_status status;
    ke_mount mount;
    kei_asset_item item;
} kei_origin;

/* The callbacks of a ke_loader. */
typedef struct kei_steps {
    void *user;
    ke_status (*decode)(void *user, ke_loading *asset, ke_error *err);
    ke_status (*create)(void *user, ke_loading *asset, ke_error *err);
    void (*destroy)(void *user, ke_loading *asset);
} kei_steps;

/* How an asset is to be loaded. */
typedef struct kei_load_recipe {
    ke_type type;
    bool built_in_view;
    kei_steps steps;
} kei_load_recipe;

/* The transcoder is a library of its own, which fills these in. Both run without the lock. */
typedef struct kei_transcoder_hooks {
    /* Leaves alone a texture that is not compact. Else it works for about that long, and sets the
     * load's `transcoding` until it has failed or has made the view. */
    ke_status (*run)(kei_load *load, uint32_t microseconds, ke_error *err);
    void (*abandon)(kei_load *load);
    uint32_t gpu;
} kei_transcoder_hooks;

typedef struct kei_edge {
    struct kei_edge *next; /* of the same load */
    kei_node incoming;     /* in the target's `dependants` */
    kei_load *owner;
    kei_slot *target;
    bool preload;
} kei_edge;

/* Waits in the manager's `events`. Most are part of their load, so that none is ever lost. */
typedef struct kei_event {
    kei_node node;
    ke_event_kind kind;
    kei_load *load; /* NULL for one that was posted */
} kei_event;

typedef enum kei_stage {
    KEI_LINKING,
    KEI_COOKING,
    KEI_QUEUED,
    KEI_DECODING,
    KEI_DECODED,
    KEI_CREATING,
    KEI_SETTLED
} kei_stage;

struct kei_load {
    ke_loading loading; /* first, for ke_loading_need */
    kei_slot *slot;     /* NULL once retired */
    kei_node node;      /* in the list of its stage, or in `retired` */
    kei_stage stage;    /* while it is decoding or creating, one thread has it without the lock */
    kei_load_recipe recipe;
    kei_origin origin;
    kei_mount *mount; /* while it is needed */
    ke_bytes meta;
    uint32_t texture_size;
    uint32_t omitted_size; /* of the smallest mip that was left out, or 0 */
    kei_transcoder_hooks transcoder;
    struct kei_transcoding *transcoding; /* between slices, when the load is queued again */

    size_t allocated_size;
    void *view_space; /* for a built-in type's view */
    void *buffer;     /* that `bytes` lie in, unless they are in the mount */
    uint64_t buffer_size;
    bool needs_destroy;
    bool created;
    bool lost_edge; /* ke_loading_need had no memory */

    ke_status status;
    ke_error *error; /* NULL where there was no memory for it */

    kei_edge *edges;
    kei_edge **edges_end;
    kei_edge *first_unready;

    kei_event outcome;
    kei_event dependency_changed;
    kei_event removed;
    kei_event unloaded;
    uint64_t retired_at; /* the count of updates */

    struct {
        uint64_t mark;
        uint32_t order;
        uint32_t low;
        kei_load *from;
        kei_edge *edge;
        kei_load *next;
    } search;
};

/* What a slot has added to the statistics. */
typedef struct kei_slot_tally {
    ke_type type;
    bool loaded;
    bool loading;
    bool failed;
    uint64_t bytes;
} kei_slot_tally;

/* An asset, for as long as its handles are valid. */
struct kei_slot {
    ke_handle handle;
    ke_id id;
    ke_type type; /* KE_TYPE_ANY until a request or a mount tells */
    char *name;   /* that the game gave, or NULL */
    kei_slot *next_with_hash;

    kei_load *current;
    kei_load *pending;
    kei_load *failed; /* the last attempt; it keeps an edge to the dependency that failed it */
    ke_priority priority;
    uint32_t texture_size;
    uint32_t version;
    kei_slot_tally tally;

    bool mistyped; /* it stands for requests of the wrong type, and the asset has another slot */
    bool orphaned; /* loaded, but no mount has it */
    bool is_resource;
    kei_steps resource_steps;

    uint32_t holds; /* the game's references */
    bool is_fallback;
    kei_node dependants;
    kei_node cache_node; /* in `released` or `cached` */
    kei_node due_node;

    struct {
        uint64_t mark;
        kei_slot *from;
        kei_node *edge;
        kei_slot *next;
    } walk;
};

typedef struct kei_type_state {
    _Atomic(const void *) fallback_view;
    _Atomic(void *) fallback_resource;
    atomic_uint stand_in; /* the index of the asset that replaces the fallback, or 0 */
    kei_load *fallback;   /* where a loader has made it */
    uint64_t budget;
    ke_statistics statistics;
} kei_type_state;

struct ke_assets {
    _Atomic(struct kei_slot_cell *) cells; /* first, for ke_cell_get */
    kei_slot **buckets;                    /* as many as cells */
    uint32_t free_cell;

    ke_assets_desc desc;
    ke_allocator allocator;
    struct kei_loader *loaders;
    kei_transcoder_hooks transcoder;
    kei_type_state types[KE_TYPE_LIMIT]; /* KE_TYPE_ANY has the totals */

    kei_mount *mounts; /* the one that wins first */
    kei_mount *dead_mounts;
    ke_mount last_mount;
    char locale[KEI_LOCALE_SIZE];
    char chain[KE_LOCALE_CHAIN_LIMIT][KEI_LOCALE_SIZE];
    size_t chain_length;
    bool chain_known;

    kei_node linking; /* loads */
    kei_node cooking;
    kei_node queued[KEI_PRIORITY_COUNT];
    kei_node decoded[KEI_PRIORITY_COUNT]; /* those that may have become ready to create */
    kei_node retired;
    kei_node due;      /* slots to load again */
    kei_node released; /* slots that may have fallen out of use */
    kei_node cached;   /* slots that the game does not hold, least recently used first */
    kei_node events;
    bool trim_due;
    uint64_t last_mark;
    uint64_t updates;

    kei_mutex lock;
    kei_condition work;     /* for the workers */
    kei_condition progress; /* for ke_assets_wait and ke_assets_destroy */
    kei_thread *workers;
    uint32_t worker_count;
    uint32_t queued_count;
    uint32_t decoding_count;
    uint32_t jobs_waiting;
    uint32_t jobs_running;
    uint32_t creating_depth;
    uintptr_t main_thread;
    bool updating;
    bool closing;
};

/* `name`, or else the id in hex, written to `digits`. */
static inline const char *kei_name_or_id(const char *name, ke_id id, char digits[KEI_ID_TEXT_SIZE])
{
    if (name)
        return name;
    snprintf(digits, KEI_ID_TEXT_SIZE, "%016" PRIx64, id);
    return digits;
}

static inline bool kei_priority_is_valid(ke_priority priority)
{
    return priority >= KE_PRIORITY_LOW && priority <= KE_PRIORITY_IMMEDIATE;
}

static inline kei_node *kei_list_for(kei_node lists[KEI_PRIORITY_COUNT], ke_priority priority)
{
    return &lists[priority - KE_PRIORITY_LOW];
}

static inline bool kei_on_main_thread(const ke_assets *assets)
{
    return assets->main_thread == kei_thread_self();
}

/* slots.c: slots by handle and by id ---------------------------------------------------------- */

ke_status kei_slots_init(ke_assets *assets, ke_error *err);
void kei_slots_free(ke_assets *assets);

/* NULL for a stale handle. */
kei_slot *kei_slot_of(const ke_assets *assets, ke_handle handle);

/* The first slot past `*index`, which starts at 0; NULL at the end. */
kei_slot *kei_slot_next(const ke_assets *assets, uint32_t *index);

/* The next slot with this id after `previous`, which starts as NULL. */
kei_slot *kei_slot_with_id(const ke_assets *assets, ke_id id, const kei_slot *previous);

kei_slot *kei_slot_find(const ke_assets *assets, ke_type type, ke_id id);

/* Finds or adds one; id 0 always adds. NULL without memory. */
kei_slot *kei_slot_obtain(ke_assets *assets, ke_type type, ke_id id);
ke_status kei_slot_set_name(ke_assets *assets, kei_slot *slot, const char *name);

/* It must have no loads and no dependants. */
void kei_slot_remove(ke_assets *assets, kei_slot *slot);

/* After any change to a slot's loads or type: brings its cell and the statistics up to date. */
void kei_slot_sync(ke_assets *assets, kei_slot *slot);

ke_asset_state kei_slot_state(const kei_slot *slot);

/* The load that tells most about it, or NULL. */
static inline kei_load *kei_slot_load(const kei_slot *slot)
{
    return slot->current ? slot->current : slot->pending ? slot->pending : slot->failed;
}

/* mounts.c ------------------------------------------------------------------------------------ */

/* Takes a mount that is filled in down to `bundle`, and puts it in its place. */
ke_mount kei_mount_add(ke_assets *assets, kei_mount *mount);
void kei_mount_release(ke_assets *assets, kei_mount *mount);

/* Tells the mount that answered KEI_NOT_COOKED_YET. */
void kei_mount_want(const kei_mount *mount, ke_id id, const char *name);

/* Asks the mounts, in the current locale. */
ke_status kei_mounts_find(ke_assets *assets, ke_id id, kei_found *found, kei_mount **mount,
                          ke_error *err);
void kei_mounts_explain_absence(const ke_assets *assets, ke_type type, ke_error *err);
ke_status kei_mounts_find_uuid(ke_assets *assets, const ke_uuid *uuid, uint32_t sub_id, ke_id *id,
                               ke_error *err);

/* These let go of the lock for a while. The first gives whether any source can be polled. */
bool kei_mounts_poll(ke_assets *assets, uint32_t milliseconds);
void kei_mounts_close_dead(ke_assets *assets);
void kei_mounts_close_all(ke_assets *assets);

/* refresh.c: as kei_assets_refresh. */
void kei_refresh(ke_assets *assets, ke_id id);

/* load.c -------------------------------------------------------------------------------------- */

/* A load that belongs to no slot, with copies of `name` and `meta`. */
kei_load *kei_load_make(ke_assets *assets, const kei_load_recipe *recipe, const char *name,
                        ke_bytes meta);

/* Starts a slot's load, in place of any that it has under way, and those of its dependencies. It
 * fails only for lack of memory: other failures are the load's. */
ke_status kei_load_start(ke_assets *assets, kei_slot *slot, ke_priority priority);

/* Starts a load that has failed already. */
ke_status kei_load_start_failed(ke_assets *assets, kei_slot *slot, const ke_error *cause);

/* Starts the slots that are `due`, as far as memory allows. */
void kei_load_start_due(ke_assets *assets);

/* Adds an edge, and starts its target if need be. NULL without memory. */
kei_slot *kei_load_need(ke_assets *assets, kei_load *load, ke_type type, ke_id id, bool preload);

void kei_load_raise(ke_assets *assets, kei_slot *slot, ke_priority priority);

/* Moves a load on to a stage, and into that stage's list. */
void kei_load_advance(ke_assets *assets, kei_load *load, kei_stage stage);

/* settle.c: how loads end --------------------------------------------------------------------- */

/* `group` is linked by `search.next`. */
void kei_load_publish(ke_assets *assets, kei_load *group);

/* `culprit` is the dependency that failed it, or NULL. */
void kei_load_fail(ke_assets *assets, kei_load *load, const ke_error *cause,
                   const kei_slot *culprit);

/* Gives a failed load's status, and fills `err`. */
ke_status kei_load_cause(const kei_load *load, ke_error *err);

/* Clears `*place`, which may be NULL already, and leaves the load for `update` to free. */
void kei_load_retire(ke_assets *assets, kei_load **place);

/* Ends the load under way and forgets a failure. Unloading also retires the current load. */
void kei_slot_stop(ke_assets *assets, kei_slot *slot);
void kei_slot_unload(ke_assets *assets, kei_slot *slot);

/* On the main thread, letting go of the lock for a while: frees what a load holds, or all of it. */
void kei_load_empty(ke_assets *assets, kei_load *load);
void kei_load_free(ke_assets *assets, kei_load *load);

/* decode.c: without the lock ------------------------------------------------------------------ */

/* Reads a load's bytes if it has a mount, makes its view, and runs its loader's `decode`. It
 * stops transcoding after about `microseconds`, and must be called again while `transcoding` is
 * set. */
ke_status kei_load_decode(kei_load *load, uint32_t microseconds, ke_error *err);
ke_status kei_load_create(kei_load *load, ke_error *err);

/* Gives the load a new buffer for its `bytes`, and forgets any old one. NULL without memory. */
uint8_t *kei_load_allocate_bytes(kei_load *load, uint64_t size, ke_error *err);
void kei_load_free_bytes(kei_load *load);

/* Whether a loaded texture has just the mips that `size` asks for. */
bool kei_load_has_texture_size(const kei_load *load, uint32_t size);

/* workers.c and finish.c ---------------------------------------------------------------------- */

ke_status kei_assets_start_workers(ke_assets *assets, ke_error *err);
void kei_assets_stop_workers(ke_assets *assets);

/* Each takes one step of this priority, letting go of the lock for it, or gives false. A step of
 * transcoding lasts about `microseconds`, and for 0 is as short as can be. */
bool kei_decode_next(ke_assets *assets, ke_priority priority, uint32_t microseconds);
bool kei_finish_next(ke_assets *assets, ke_priority priority);

/* As ke_assets_wait. With `any_version`, it does not wait for a reload. */
ke_status kei_wait(ke_assets *assets, ke_handle handle, bool any_version, ke_error *err);

/* requests.c ---------------------------------------------------------------------------------- */

ke_status kei_release_handle(ke_assets *assets, ke_handle handle, bool cancel);

/* cache.c ------------------------------------------------------------------------------------- */

/* Has the next update look at a slot that may have lost its last use. */
void kei_cache_review(ke_assets *assets, kei_slot *slot);

/* Removes a slot that is loading for nobody, and so on with its dependencies. */
void kei_cache_cancel(ke_assets *assets, kei_slot *slot);

/* Applies the policy. */
void kei_cache_collect(ke_assets *assets);
void kei_cache_remove_unused(ke_assets *assets);

/* events.c ------------------------------------------------------------------------------------ */

/* Harmless on an event that is queued already. */
void kei_event_queue(ke_assets *assets, kei_event *event, ke_event_kind kind);

/* These let go of the lock for each callback. */
void kei_events_deliver(ke_assets *assets);
size_t kei_events_report_leaks(ke_assets *assets);

void kei_events_discard(ke_assets *assets);

/* loaders.c, built_in.c and fallbacks.c ------------------------------------------------------- */

kei_load_recipe kei_load_recipe_for(const ke_assets *assets, const kei_found *found);
void kei_loaders_free(ke_assets *assets);

/* Brings back the default fallback of a type. */
void kei_drop_stand_in(ke_assets *assets, ke_type type);

/* KE_TYPE_ANY for a name that is no built-in type's. */
ke_type kei_built_in_type(const char *name);
const char *kei_type_name(ke_type type);

/* 0 for a type that is not built in. */
size_t kei_built_in_view_size(ke_type type);
ke_status kei_built_in_view(ke_type type, ke_bytes bytes, void *view, ke_error *err);

/* For sources that list no dependencies, and without the lock: asks for those in the view. */
void kei_built_in_needs(kei_load *load);

/* The default fallback's view, or NULL. */
const void *kei_fallback_view(ke_type type);

/* Whether there is anything in it for a loader to make a resource of. */
bool kei_fallback_has_content(ke_type type);

#endif
