/* The game's copy of what a watch has said: each asset's latest description, and the locales. */
#ifndef KE_RUNTIME_LINK_LISTING_H
#define KE_RUNTIME_LINK_LISTING_H

#include <ke/bundle.h>

#include "runtime/link/message.h"

/* An asset, under its id; or a pointer to one, under a key made of its UUID or its locale. */
typedef struct kei_listed {
    uint64_t key;
    ke_id target;
    ke_bytes asset;      /* the body of its KEL_ASSET, or nothing */
    ke_bytes failure;    /* likewise, of its KEL_FAILED */
    uint32_t connection; /* on which `asset` came */
    bool removed;
} kei_listed;

/* Set `allocator`, and zero the rest. */
typedef struct kei_listing {
    const ke_allocator *allocator;
    kei_listed *slots;
    size_t capacity;
    size_t count;
    ke_bytes locales; /* the body of KEL_LOCALES */
    uint32_t connection;
} kei_listing;

void kei_listing_free(kei_listing *listing);

/* Takes in a message. `changed` becomes the id that a game would load the asset by, if an asset
 * came or went. Fails where the message is malformed, or without memory. */
ke_status kei_listing_apply(kei_listing *listing, const kei_link_message *message, ke_id *changed);

/* A new connection starts with no failures, and must confirm each asset. */
void kei_listing_begin_connection(kei_listing *listing);
void kei_listing_remove_unconfirmed(kei_listing *listing);

/* Each gives NULL where there is none. What they give lasts until the listing changes. */
const kei_listed *kei_listing_find(const kei_listing *listing, ke_id id);
const kei_listed *kei_listing_find_variant(const kei_listing *listing, ke_id id,
                                           const char *locale);

/* The id to load, or 0. */
ke_id kei_listing_find_uuid(const kei_listing *listing, const ke_uuid *uuid, uint32_t sub_id);

/* As ke_bundle_locale_chain. */
void kei_listing_locale_chain(const kei_listing *listing, const char *locale, ke_locale_chain *out);

#endif
