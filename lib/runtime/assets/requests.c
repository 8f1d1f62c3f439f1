/* Asking for assets, and what can be done with a handle. */
#include "runtime/assets/manager.h"

static void count_request(ke_assets *assets, ke_type type, bool hit)
{
    ke_statistics *total = &assets->types[KE_TYPE_ANY].statistics;
    ke_statistics *of_type = &assets->types[type].statistics;
    ++*(hit ? &total->hits : &total->misses);
    if (of_type != total)
        ++*(hit ? &of_type->hits : &of_type->misses);
}

/* A request does not try a failure again, or a game that asks each frame would never rest. */
static ke_status start_unless_known(ke_assets *assets, kei_slot *slot, const ke_request *request,
                                    const ke_error *unresolved)
{
    if (kei_slot_load(slot)) {
        kei_load_raise(assets, slot, request->priority);
        return KE_OK;
    }
    if (request->texture_size > 0)
        slot->texture_size = request->texture_size;
    if (kei_slot_set_name(assets, slot, request->name) != KE_OK)
        return KE_ERR_MEMORY;
    return unresolved ? kei_load_start_failed(assets, slot, unresolved)
                      : kei_load_start(assets, slot, request->priority);
}

static ke_handle request_without_waiting(ke_assets *assets, ke_type type, const ke_request *request,
                                         ke_error *err)
{
    ke_error cause;
    ke_id id = request->name ? ke_id_of(request->name) : request->id;
    const bool unresolved =
        request->uuid && kei_mounts_find_uuid(assets, request->uuid, request->sub_id, &id, &cause);
    if (id == 0 && !unresolved) {
        kei_error_set(err, KE_ERR_ARGUMENT, "id 0 is no asset");
        return (ke_handle){ 0 };
    }
    kei_slot *slot = kei_slot_obtain(assets, type, unresolved ? 0 : id);
    const bool hit = slot && (slot->current || slot->pending);
    if (!slot || start_unless_known(assets, slot, request, unresolved ? &cause : NULL) != KE_OK) {
        if (slot)
            kei_cache_review(assets, slot);
        (void)kei_fail_memory(err);
        return (ke_handle){ 0 };
    }
    slot->holds++;
    count_request(assets, slot->type, hit);
    return slot->handle;
}

static ke_status take_request(ke_request *own, ke_type type, const ke_request *request,
                              ke_error *err)
{
    const ke_status status = kei_desc_copy(own, sizeof *own, request, err);
    if (status != KE_OK)
        return status;
    if ((own->id != 0) + (own->name != NULL) + (own->uuid != NULL) > 1)
        return kei_fail(err, KE_ERR_ARGUMENT, "a request takes only one of id, name and uuid");
    if (type >= KE_TYPE_LIMIT || !kei_priority_is_valid(own->priority) ||
        (own->flags & ~(uint32_t)KE_REQUEST_WAIT))
        return kei_fail(err, KE_ERR_ARGUMENT, "a request has an unknown type, priority or flag");
    return KE_OK;
}

ke_handle ke_assets_request(ke_assets *assets, ke_type type, const ke_request *request,
                            ke_error *err)
{
    ke_request own;
    if (take_request(&own, type, request, err) != KE_OK)
        return (ke_handle){ 0 };
    kei_assets_lock(assets);
    const ke_handle handle = request_without_waiting(assets, type, &own, err);
    if (handle.index != 0 && (own.flags & KE_REQUEST_WAIT))
        kei_wait(assets, handle, true, err);
    kei_assets_unlock(assets);
    return handle;
}

ke_handle ke_assets_load(ke_assets *assets, ke_type type, ke_id id)
{
    const ke_request request = { .struct_size = sizeof request, .id = id };
    return ke_assets_request(assets, type, &request, NULL);
}

ke_handle ke_assets_lookup(ke_assets *assets, ke_type type, ke_id id)
{
    kei_assets_lock(assets);
    const kei_slot *slot = kei_slot_find(assets, type, id);
    const ke_handle handle = slot ? slot->handle : (ke_handle){ 0 };
    kei_assets_unlock(assets);
    return handle;
}

ke_status kei_release_handle(ke_assets *assets, ke_handle handle, bool cancel)
{
    kei_slot *slot = kei_slot_of(assets, handle);
    if (!slot || slot->holds == 0)
        return KE_ERR_STALE;
    if (--slot->holds > 0)
        return KE_OK;
    kei_list_append(&assets->released, &slot->cache_node);
    if (cancel)
        kei_cache_cancel(assets, slot);
    return KE_OK;
}

/* Operations on a handle ---------------------------------------------------------------------- */

typedef ke_status slot_operation(ke_assets *assets, kei_slot *slot, int64_t argument);

static ke_status with_slot(ke_assets *assets, ke_handle handle, slot_operation *operation,
                           int64_t argument)
{
    kei_assets_lock(assets);
    kei_slot *slot = kei_slot_of(assets, handle);
    const ke_status status = slot ? operation(assets, slot, argument) : KE_ERR_STALE;
    kei_assets_unlock(assets);
    return status;
}

static ke_status retain_slot(ke_assets *assets, kei_slot *slot, int64_t unused)
{
    (void)assets;
    (void)unused;
    slot->holds++;
    return KE_OK;
}

static ke_status release_slot(ke_assets *assets, kei_slot *slot, int64_t cancel)
{
    return kei_release_handle(assets, slot->handle, cancel != 0);
}

static ke_status raise_slot(ke_assets *assets, kei_slot *slot, int64_t priority)
{
    if (!kei_priority_is_valid((ke_priority)priority))
        return KE_ERR_ARGUMENT;
    kei_load_raise(assets, slot, (ke_priority)priority);
    return KE_OK;
}

static ke_status load_slot(ke_assets *assets, kei_slot *slot, int64_t again)
{
    if (!again && (slot->current || slot->pending))
        return KE_OK;
    return kei_load_start(assets, slot, KE_PRIORITY_NORMAL);
}

static ke_status unload_slot(ke_assets *assets, kei_slot *slot, int64_t unused)
{
    (void)unused;
    kei_slot_unload(assets, slot);
    kei_cache_review(assets, slot);
    return KE_OK;
}

static ke_status resize_slot(ke_assets *assets, kei_slot *slot, int64_t size)
{
    if (slot->type != KE_TYPE_TEXTURE)
        return KE_ERR_TYPE;
    const uint32_t previous = slot->texture_size;
    slot->texture_size = (uint32_t)size;
    if (size == previous && !slot->failed)
        return KE_OK;
    const bool differs = slot->current && !kei_load_has_texture_size(slot->current, (uint32_t)size);
    if ((slot->pending || differs) && kei_load_start(assets, slot, KE_PRIORITY_NORMAL) != KE_OK) {
        slot->texture_size = previous;
        return KE_ERR_MEMORY;
    }
    return KE_OK;
}

ke_status ke_assets_retain(ke_assets *assets, ke_handle handle)
{
    return with_slot(assets, handle, retain_slot, 0);
}

ke_status ke_assets_release(ke_assets *assets, ke_handle handle)
{
    return with_slot(assets, handle, release_slot, false);
}

ke_status ke_assets_cancel(ke_assets *assets, ke_handle handle)
{
    return with_slot(assets, handle, release_slot, true);
}

ke_status ke_assets_raise(ke_assets *assets, ke_handle handle, ke_priority priority)
{
    return with_slot(assets, handle, raise_slot, priority);
}

ke_status ke_assets_reload(ke_assets *assets, ke_handle handle)
{
    return with_slot(assets, handle, load_slot, true);
}

ke_status ke_assets_restore(ke_assets *assets, ke_handle handle)
{
    return with_slot(assets, handle, load_slot, false);
}

ke_status ke_assets_unload(ke_assets *assets, ke_handle handle)
{
    return with_slot(assets, handle, unload_slot, 0);
}

ke_status ke_assets_set_texture_size(ke_assets *assets, ke_handle handle, uint32_t size)
{
    return with_slot(assets, handle, resize_slot, size);
}

ke_asset_state ke_assets_state(ke_assets *assets, ke_handle handle, ke_error *cause)
{
    kei_assets_lock(assets);
    const kei_slot *slot = kei_slot_of(assets, handle);
    const ke_asset_state state = slot ? kei_slot_state(slot) : KE_ASSET_UNLOADED;
    if (!slot)
        kei_error_set(cause, KE_ERR_STALE, "the handle is stale");
    else if (state == KE_ASSET_FAILED)
        kei_load_cause(slot->failed, cause);
    kei_assets_unlock(assets);
    return state;
}

static ke_asset_info info_of(const kei_slot *slot)
{
    const kei_load *load = kei_slot_load(slot);
    return (ke_asset_info){
        .id = slot->id,
        .name = load ? load->loading.name : "",
        .bytes = slot->current ? slot->current->loading.bytes : (ke_bytes){ 0 },
        .memory = slot->tally.bytes,
        .type = slot->type,
        .state = kei_slot_state(slot),
        .references = slot->holds,
        .version = slot->version,
    };
}

ke_status ke_assets_describe(ke_assets *assets, ke_handle handle, ke_asset_info *out)
{
    kei_assets_lock(assets);
    const kei_slot *slot = kei_slot_of(assets, handle);
    *out = slot ? info_of(slot) : (ke_asset_info){ .name = "" };
    kei_assets_unlock(assets);
    return slot ? KE_OK : KE_ERR_STALE;
}
