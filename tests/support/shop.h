/* A mount whose assets a test makes up and changes as it goes, with a loader that keeps count and a
 * log of events. It needs only the runtime, so tests that use it also run on other systems.
 *
 * An asset's name is a word, and its bytes are text. Its needs are names with spaces between them:
 * "b" is preloaded, "+b" queued and "-b" not loaded. */
#ifndef KE_TESTS_SHOP_H
#define KE_TESTS_SHOP_H

#include "runtime/assets/source.h"
#include "runtime/platform.h"

enum {
    SHOP_WARE_LIMIT = 64,
    SHOP_TEXT_SIZE = 64,
    SHOP_TYPE = KE_TYPE_USER,
};

KE_DECLARE_HANDLE(ware, SHOP_TYPE, ke_bytes)

typedef struct shop_ware {
    char name[16];
    char text[SHOP_TEXT_SIZE];
    char needs[SHOP_TEXT_SIZE];
    ke_id id;
    ke_status answer; /* of `find` */
} shop_ware;

/* The loader fails to decode the text "undecodable", and to create "uncreatable". For "uses X" it
 * asks for X. Its resource is a copy of the text. */
typedef struct shop {
    ke_assets *assets;
    ke_mount mount;
    shop_ware wares[SHOP_WARE_LIMIT];
    size_t ware_count;

    char events[1024];  /* "ready:a failed:b" */
    char created[1024]; /* the names, in order */
    char destroyed[1024];
    char wanted[1024];
    ke_error last_error;
    uintptr_t main_thread;

    atomic_int decodes;
    atomic_int decoding;
    atomic_int most_decoding;
    atomic_int resources;
    atomic_int misplaced_calls; /* that should have been on the main thread */
    atomic_bool holds_decodes;  /* they spin while this is set */
    atomic_long live_bytes;
    atomic_long allocations_left; /* the one that finds 0 here fails */
    void (*on_poll)(struct shop *self, uint32_t milliseconds);
} shop;

/* `desc` needs no size, allocator or event callback. False where an allocation failed. */
bool shop_open(shop *self, ke_assets_desc desc, long allocations_left);

/* Gives the leaked handles, or -1 where memory or a resource leaked or a call was misplaced. */
int shop_close(shop *self);

/* Mounts the same wares once more. */
ke_mount shop_mount(shop *self);

/* Each adds or changes an asset, and tells the manager. */
void shop_stock(shop *self, const char *name, const char *text, const char *needs);
void shop_answer(shop *self, const char *name, ke_status answer);

ke_handle shop_load(shop *self, const char *name, ke_priority priority);
ke_asset_state shop_state(shop *self, const char *name);

/* The resource behind a handle: the asset's text, or "fallback". */
const char *shop_text(const shop *self, ke_handle handle);

/* Updates with no time limit, and gives the events of that update alone. */
const char *shop_update(shop *self);

#endif
