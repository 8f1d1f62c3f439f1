/* The live link as a mount. */
#include "runtime/link/link.h"

#include <ke/link.h>

#include "runtime/error.h"
#include "runtime/memory.h"

#define TCP_SCHEME "tcp://"
#define ATTACH_PATIENCE (1000 * KEI_LINK_MILLISECOND)

/* Whether the watch may yet come up with an asset that it has not named. */
static bool expects_more(const kei_link *link)
{
    return link->welcomed && (!link->synced || link->state & KEL_STATE_COOKING);
}

/* Without a watch, the files of a cooked folder are still there to be read. */
static bool is_usable(const kei_link *link, const kei_listed *listed)
{
    if (!listed || !listed->asset.data)
        return false;
    return link->welcomed ? listed->connection == link->listing.connection : !link->over_tcp;
}

static void describe(const kei_listed *listed, kei_found *out)
{
    kei_link_asset asset;
    kei_link_asset_parse(listed->asset, &asset);
    *out = (kei_found){ .name = asset.name, .type = asset.type, .meta = asset.meta };
    kei_asset_item *item = &out->item;
    item->entry.id = listed->key;
    item->entry.size = kei_load_u64(asset.fixed->size);
    item->entry.flags = kei_load_u32(asset.fixed->flags) & ~(uint32_t)KE_ENTRY_IN_PLACE;
    item->dependency_count = kei_load_u32(asset.fixed->dependency_count);
    memcpy(&item->hash, asset.fixed->hash, sizeof item->hash);
    memcpy(item->extension, asset.extension, strlen(asset.extension));
}

static ke_status find(void *self, ke_id id, const char *locale, kei_found *out, ke_error *err)
{
    kei_link *link = self;
    const kei_listed *listed = locale ? kei_listing_find_variant(&link->listing, id, locale)
                                      : kei_listing_find(&link->listing, id);
    if (is_usable(link, listed)) {
        describe(listed, out);
        return KE_OK;
    }
    if (locale)
        return KE_ERR_NOT_FOUND;
    kei_link_failure failure;
    if (link->welcomed && listed && kei_link_failure_parse(listed->failure, &failure)) {
        *err = failure.error;
        return err->status;
    }
    const bool removed = listed && listed->removed;
    if (removed || !expects_more(link))
        return removed ? KEI_REMOVED : KE_ERR_NOT_FOUND;
    link->loads_wait = true;
    return KEI_NOT_COOKED_YET;
}

static ke_status find_uuid(void *self, const ke_uuid *uuid, uint32_t sub_id, ke_id *out,
                           ke_error *err)
{
    (void)err;
    *out = kei_listing_find_uuid(&((const kei_link *)self)->listing, uuid, sub_id);
    return *out != 0 ? KE_OK : KE_ERR_NOT_FOUND;
}

static ke_status next_listed(void *self, size_t *cursor, kei_found *out, ke_id *base_id,
                             ke_error *err)
{
    (void)err;
    const kei_link *link = self;
    while (*cursor < link->listing.capacity) {
        const kei_listed *listed = &link->listing.slots[(*cursor)++];
        kei_link_asset asset;
        if (!is_usable(link, listed) || !kei_link_asset_parse(listed->asset, &asset))
            continue;
        describe(listed, out);
        *base_id = *asset.locale ? kei_load_u64(asset.fixed->base_id) : 0;
        return KE_OK;
    }
    return KE_ERR_NOT_FOUND;
}

static ke_status dependency(void *self, const kei_asset_item *item, size_t index,
                            ke_dependency *out, ke_error *err)
{
    const kei_listed *listed = kei_listing_find(&((const kei_link *)self)->listing, item->entry.id);
    kei_link_asset asset;
    if (!listed || !kei_link_asset_parse(listed->asset, &asset) ||
        index >= kei_load_u32(asset.fixed->dependency_count))
        return kei_fail(err, KE_ERR_ARGUMENT, "there is no such dependency");
    const uint32_t load = kei_load_u32(asset.dependencies[index].load);
    *out = (ke_dependency){
        .id = kei_load_u64(asset.dependencies[index].id),
        .load = (ke_load_mode)KEI_MIN(load, (uint32_t)KE_LOAD_NONE),
    };
    return KE_OK;
}

static ke_status locale_chain(void *self, const char *locale, ke_locale_chain *out, ke_error *err)
{
    (void)err;
    kei_listing_locale_chain(&((const kei_link *)self)->listing, locale, out);
    return KE_OK;
}

/* It only changes the order of cooking, so one that finds no room can be dropped. */
static void want(void *self, ke_id id, const char *name)
{
    kei_channel *channel = &((kei_link *)self)->events;
    uint8_t fixed[sizeof id];
    kei_store_u64(fixed, id);
    if (channel->socket.open &&
        kei_channel_put(channel, KEL_WANT, fixed, sizeof fixed, name ? name : ""))
        kei_channel_flush(channel);
}

static void close_link(void *self)
{
    kei_link *link = self;
    const ke_allocator *allocator = link->listing.allocator;
    kei_channel_close(&link->events);
    kei_channel_close(&link->bytes);
    kei_listing_free(&link->listing);
    kei_mutex_destroy(&link->bytes_lock);
    kei_release(allocator, link, sizeof *link);
}

static const kei_source source = {
    .find = find,
    .find_uuid = find_uuid,
    .next = next_listed,
    .dependency = dependency,
    .locale_chain = locale_chain,
    .want = want,
    .read = kei_link_read,
    .poll = kei_link_poll,
    .close = close_link,
};

static ke_status take_address(kei_link *link, const ke_link *desc, ke_error *err)
{
    const char *token = desc->token ? desc->token : "";
    if (!desc->address || strlen(desc->address) >= sizeof link->address ||
        strlen(token) >= sizeof link->token)
        return kei_fail(err, KE_ERR_ARGUMENT, "the live link's address or token is not usable");
    memcpy(link->address, desc->address, strlen(desc->address) + 1);
    memcpy(link->token, token, strlen(token) + 1);
    link->over_tcp = strncmp(link->address, TCP_SCHEME, strlen(TCP_SCHEME)) == 0;
    if (link->over_tcp)
        return kei_endpoint_of_host(&link->host, link->address + strlen(TCP_SCHEME), err);

    kei_endpoint trial;
    const ke_status status = kei_endpoint_in_folder(&trial, link->address, err);
    kei_endpoint_free(&trial);
    return status == KE_ERR_NOT_FOUND ? KE_OK : status;
}

ke_status kei_link_mount(ke_assets *assets, const ke_link *desc, kei_link **out, ke_error *err)
{
    const ke_allocator *allocator = kei_assets_allocator(assets);
    kei_link *link = kei_allocate_zeroed(allocator, sizeof *link);
    if (!link)
        return kei_fail_memory(err);
    link->assets = assets;
    link->events.allocator = allocator;
    link->bytes.allocator = allocator;
    link->listing.allocator = allocator;
    kei_mutex_init(&link->bytes_lock);
    const ke_status status = take_address(link, desc, err);
    if (status != KE_OK) {
        close_link(link);
        return status;
    }
    ke_error cause;
    if (!kei_assets_mount_source(assets, &source, link, KEI_MOUNT_ON_TOP, &cause))
        return kei_fail(err, cause.status, "%s", cause.message);
    *out = link;
    return KE_OK;
}

ke_status ke_link_attach(ke_assets *assets, const ke_link *desc, ke_error *err)
{
    kei_link *link = NULL;
    const ke_status status = kei_link_mount(assets, desc, &link, err);
    if (!link)
        return status;

    /* So that the first loads do not take an older version from another mount. */
    const uint64_t deadline = kei_os_clock() + ATTACH_PATIENCE;
    kei_link_poll(link, 0);
    while (link->events.socket.open && !link->synced && kei_os_clock() < deadline)
        kei_link_poll(link, 1);
    return KE_OK;
}
