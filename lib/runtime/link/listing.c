#include "runtime/link/listing.h"

#include "formats/bundle.h"
#include "runtime/locale_chain.h"
#include "runtime/memory.h"

#include <xxhash.h>

enum {
    FIRST_CAPACITY = 256
};

/* The table ----------------------------------------------------------------------------------- */

static kei_listed *probe(const kei_listing *listing, uint64_t key)
{
    size_t at = (size_t)key & (listing->capacity - 1);
    while (listing->slots[at].key != 0 && listing->slots[at].key != key)
        at = (at + 1) & (listing->capacity - 1);
    return &listing->slots[at];
}

const kei_listed *kei_listing_find(const kei_listing *listing, ke_id id)
{
    const kei_listed *slot = listing->capacity > 0 ? probe(listing, id) : NULL;
    return slot && slot->key != 0 ? slot : NULL;
}

static bool grow(kei_listing *listing)
{
    kei_listing grown = *listing;
    grown.capacity = KEI_MAX(2 * listing->capacity, (size_t)FIRST_CAPACITY);
    grown.slots =
        kei_allocate_zeroed(grown.allocator, (uint64_t)grown.capacity * sizeof(kei_listed));
    if (!grown.slots)
        return false;
    for (size_t i = 0; i < listing->capacity; i++) {
        if (listing->slots[i].key != 0)
            *probe(&grown, listing->slots[i].key) = listing->slots[i];
    }
    kei_release(listing->allocator, listing->slots, listing->capacity * sizeof(kei_listed));
    *listing = grown;
    return true;
}

static kei_listed *claim(kei_listing *listing, uint64_t key)
{
    if (listing->count >= listing->capacity / 4 * 3 && !grow(listing))
        return NULL;
    kei_listed *slot = probe(listing, key);
    listing->count += slot->key == 0;
    slot->key = key;
    return slot;
}

static void drop(const kei_listing *listing, ke_bytes *kept)
{
    kei_release(listing->allocator, (void *)kept->data, kept->size);
    *kept = (ke_bytes){ 0 };
}

static ke_status keep(const kei_listing *listing, ke_bytes *kept, ke_bytes body)
{
    uint8_t *copy = kei_allocate(listing->allocator, body.size);
    if (!copy)
        return KE_ERR_MEMORY;
    memcpy(copy, body.data, body.size);
    drop(listing, kept);
    *kept = (ke_bytes){ copy, body.size };
    return KE_OK;
}

void kei_listing_free(kei_listing *listing)
{
    for (size_t i = 0; i < listing->capacity; i++) {
        drop(listing, &listing->slots[i].asset);
        drop(listing, &listing->slots[i].failure);
    }
    drop(listing, &listing->locales);
    kei_release(listing->allocator, listing->slots, listing->capacity * sizeof(kei_listed));
}

/* Pointers. They are never removed, so one is checked against its target. --------------------- */

static uint64_t uuid_key(const uint8_t *uuid, uint32_t sub_id)
{
    return XXH3_64bits_withSeed(uuid, sizeof(ke_uuid), sub_id) | 1;
}

static uint64_t variant_key(ke_id base_id, const char *locale)
{
    return XXH3_64bits_withSeed(&base_id, sizeof base_id, keb_locale_key(locale, strlen(locale))) |
           1;
}

static bool point(kei_listing *listing, uint64_t key, ke_id target)
{
    kei_listed *slot = claim(listing, key);
    if (slot)
        slot->target = target;
    return slot != NULL;
}

static const kei_listed *follow(const kei_listing *listing, uint64_t key, kei_link_asset *asset)
{
    const kei_listed *pointer = kei_listing_find(listing, key);
    const kei_listed *listed = pointer ? kei_listing_find(listing, pointer->target) : NULL;
    return listed && kei_link_asset_parse(listed->asset, asset) ? listed : NULL;
}

static ke_id id_to_load(const kei_link_asset *asset)
{
    return kei_load_u64(*asset->locale ? asset->fixed->base_id : asset->fixed->id);
}

const kei_listed *kei_listing_find_variant(const kei_listing *listing, ke_id id, const char *locale)
{
    kei_link_asset asset;
    const kei_listed *listed = follow(listing, variant_key(id, locale), &asset);
    return listed && id_to_load(&asset) == id ? listed : NULL;
}

ke_id kei_listing_find_uuid(const kei_listing *listing, const ke_uuid *uuid, uint32_t sub_id)
{
    kei_link_asset asset;
    const bool found = follow(listing, uuid_key(uuid->bytes, sub_id), &asset) &&
                       memcmp(asset.fixed->uuid, uuid, sizeof *uuid) == 0;
    return found ? id_to_load(&asset) : 0;
}

/* Messages ------------------------------------------------------------------------------------ */

static ke_status add_asset(kei_listing *listing, ke_id id, ke_bytes body, ke_id *changed)
{
    kei_link_asset asset;
    if (!kei_link_asset_parse(body, &asset))
        return KE_ERR_CORRUPT;
    *changed = id_to_load(&asset);
    const bool pointed =
        point(listing, uuid_key(asset.fixed->uuid, kei_load_u32(asset.fixed->sub_id)), id) &&
        (!*asset.locale || point(listing, variant_key(*changed, asset.locale), id));
    kei_listed *slot = pointed ? claim(listing, id) : NULL;
    if (!slot)
        return KE_ERR_MEMORY;
    slot->connection = listing->connection;
    slot->removed = false;
    return keep(listing, &slot->asset, body);
}

static ke_id remove_asset(const kei_listing *listing, kei_listed *slot)
{
    kei_link_asset asset;
    const ke_id loaded = kei_link_asset_parse(slot->asset, &asset) ? id_to_load(&asset) : slot->key;
    drop(listing, &slot->asset);
    slot->removed = true;
    return loaded;
}

ke_status kei_listing_apply(kei_listing *listing, const kei_link_message *message, ke_id *changed)
{
    const ke_bytes body = message->body;
    if (message->kind == KEL_LOCALES)
        return body.size > 0 ? keep(listing, &listing->locales, body) : KE_ERR_CORRUPT;
    const ke_id id = body.size >= sizeof id ? kei_load_u64(body.data) : 0;
    if (id == 0)
        return KE_ERR_CORRUPT;
    if (message->kind == KEL_ASSET)
        return add_asset(listing, id, body, changed);
    kei_listed *slot = claim(listing, id);
    if (!slot)
        return KE_ERR_MEMORY;
    if (message->kind == KEL_FAILED)
        return keep(listing, &slot->failure, body);
    if (message->kind == KEL_MENDED)
        drop(listing, &slot->failure);
    else
        *changed = remove_asset(listing, slot);
    return KE_OK;
}

void kei_listing_begin_connection(kei_listing *listing)
{
    listing->connection++;
    for (size_t i = 0; i < listing->capacity; i++)
        drop(listing, &listing->slots[i].failure);
}

void kei_listing_remove_unconfirmed(kei_listing *listing)
{
    for (size_t i = 0; i < listing->capacity; i++) {
        kei_listed *slot = &listing->slots[i];
        if (slot->asset.data && slot->connection != listing->connection)
            remove_asset(listing, slot);
    }
}

/* Locales ------------------------------------------------------------------------------------- */

static kei_known_locale find_listed_locale(void *pairs, uint64_t key)
{
    kei_reader in = *(const kei_reader *)pairs;
    while (in.left > 0) {
        const char *tag = kei_link_read_text(&in);
        const char *fallback = kei_link_read_text(&in);
        if (keb_locale_key(tag, strlen(tag)) == key)
            return (kei_known_locale){ tag, fallback };
    }
    return (kei_known_locale){ 0 };
}

void kei_listing_locale_chain(const kei_listing *listing, const char *locale, ke_locale_chain *out)
{
    kei_reader in = kei_reader_from(listing->locales);
    const char *default_tag = kei_link_read_text(&in);
    const kei_locale_list list = { find_listed_locale, &in, default_tag };
    kei_locale_chain(&list, locale, out);
}
