/* Brings assets into line with the mounts, after those or the locale have changed.
 *
 * A game patches a set of bundles one mount at a time, and only the end of that is meant to be
 * whole. So a failure or a removal that a later change overtakes before `update` is not told. */
#include "runtime/assets/manager.h"

static bool same_content(const kei_origin *a, const kei_origin *b)
{
    return a->status == b->status && a->item.entry.size == b->item.entry.size &&
           a->item.dependency_count == b->item.dependency_count &&
           memcmp(&a->item.hash, &b->item.hash, sizeof a->item.hash) == 0;
}

/* Whether the load under way, or the one that failed, would be started just the same now. */
static bool same_attempt(const kei_slot *slot, const kei_origin *origin)
{
    const kei_load *attempt = slot->pending ? slot->pending : slot->failed;
    return attempt && attempt->origin.mount == origin->mount &&
           same_content(&attempt->origin, origin);
}

static bool serves_as_it_is(const kei_slot *slot, const kei_origin *origin)
{
    if (origin->status == KE_ERR_NOT_FOUND || origin->status == KEI_NOT_COOKED_YET)
        return true;
    return same_content(&slot->current->origin, origin) &&
           (slot->type != KE_TYPE_TEXTURE ||
            kei_load_has_texture_size(slot->current, slot->texture_size));
}

static void refresh_slot(ke_assets *assets, kei_slot *slot)
{
    if (slot->is_resource || slot->id == 0 || !kei_slot_load(slot))
        return;
    ke_error ignored;
    kei_found found;
    kei_mount *mount;
    kei_origin origin = { .status = kei_mounts_find(assets, slot->id, &found, &mount, &ignored) };
    origin.mount = mount ? mount->id : 0;
    origin.item = found.item;

    const bool orphaned = slot->current && origin.status == KE_ERR_NOT_FOUND;
    if (orphaned && !slot->orphaned)
        kei_event_queue(assets, &slot->current->removed, KE_EVENT_REMOVED);
    if (!orphaned && slot->current)
        kei_node_unlist(&slot->current->removed.node);
    slot->orphaned = orphaned;
    if (orphaned)
        kei_cache_review(assets, slot);

    if (same_attempt(slot, &origin)) {
        if (origin.status == KEI_NOT_COOKED_YET)
            kei_mount_want(mount, slot->id, slot->name);
        return;
    }
    if (slot->failed)
        kei_node_unlist(&slot->failed->outcome.node);
    if (!slot->current || !serves_as_it_is(slot, &origin))
        kei_list_append(&assets->due, &slot->due_node);
    else if (slot->pending || slot->failed || kei_node_is_listed(&slot->due_node))
        kei_slot_stop(assets, slot);
}

void kei_refresh(ke_assets *assets, ke_id id)
{
    if (assets->closing)
        return;
    if (id == 0) {
        assets->chain_known = false;
        uint32_t index = 0;
        for (kei_slot *slot; (slot = kei_slot_next(assets, &index));)
            refresh_slot(assets, slot);
    } else {
        for (kei_slot *slot = NULL; (slot = kei_slot_with_id(assets, id, slot));)
            refresh_slot(assets, slot);
    }
    kei_load_start_due(assets);
}

void kei_assets_refresh(ke_assets *assets, ke_id id)
{
    kei_assets_lock(assets);
    kei_refresh(assets, id);
    kei_assets_unlock(assets);
}
