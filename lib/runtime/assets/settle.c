/* How loads end: published, failed or retired, and at last freed. */
#include "runtime/assets/manager.h"

/* Drops a load's edges, but for the first to `kept`. */
static void drop_edges(ke_assets *assets, kei_load *load, const kei_slot *kept)
{
    kei_edge *edge = load->edges;
    load->edges = NULL;
    load->first_unready = NULL;
    while (edge) {
        kei_edge *next = edge->next;
        if (edge->target == kept && !load->edges) {
            load->edges = edge;
            edge->next = NULL;
        } else {
            kei_node_unlist(&edge->incoming);
            kei_cache_review(assets, edge->target);
            kei_release(&assets->allocator, edge, sizeof *edge);
        }
        edge = next;
    }
}

static void release_mount(ke_assets *assets, kei_load *load)
{
    if (load->mount)
        kei_mount_release(assets, load->mount);
    load->mount = NULL;
}

/* Has the loads that waited for this slot looked at again. */
static void wake_dependants(ke_assets *assets, kei_slot *slot)
{
    for (kei_node *node = slot->dependants.next; node != &slot->dependants; node = node->next) {
        const kei_edge *edge = KEI_ITEM_OF(node, kei_edge, incoming);
        kei_load *owner = edge->owner;
        if (edge->preload && owner->stage == KEI_DECODED && !kei_node_is_listed(&owner->node))
            kei_load_advance(assets, owner, KEI_DECODED);
    }
    kei_condition_broadcast(&assets->progress);
}

/* Tells those that are loaded, and gives another try to those that this slot had failed. */
static void tell_dependants(ke_assets *assets, kei_slot *slot)
{
    for (kei_node *node = slot->dependants.next; node != &slot->dependants; node = node->next) {
        kei_load *owner = KEI_ITEM_OF(node, kei_edge, incoming)->owner;
        if (owner == owner->slot->failed)
            kei_list_append(&assets->due, &owner->slot->due_node);
        else if (owner->stage == KEI_SETTLED)
            kei_event_queue(assets, &owner->dependency_changed, KE_EVENT_DEPENDENCY_CHANGED);
    }
}

static void settle(ke_assets *assets, kei_load *load)
{
    kei_slot *slot = load->slot;
    kei_load_advance(assets, load, KEI_SETTLED);
    kei_slot_sync(assets, slot);
    wake_dependants(assets, slot);
    if (assets->desc.cache != KE_CACHE_NONE)
        kei_cache_review(assets, slot);
}

static void make_current(ke_assets *assets, kei_load *load)
{
    kei_slot *slot = load->slot;
    kei_event_queue(assets, &load->outcome, slot->current ? KE_EVENT_RELOADED : KE_EVENT_READY);
    kei_load_retire(assets, &slot->current);
    slot->current = load;
    slot->pending = NULL;
    slot->orphaned = false;
    slot->version++;
    if (load->buffer || !load->loading.bytes.data)
        release_mount(assets, load);
    assets->trim_due = true;
}

void kei_load_publish(ke_assets *assets, kei_load *group)
{
    for (kei_load *load = group; load; load = load->search.next) {
        if (load->slot)
            make_current(assets, load);
    }
    /* Before any is settled, so that the members of a cycle are not told of each other. */
    for (kei_load *load = group; load; load = load->search.next) {
        if (load->slot)
            tell_dependants(assets, load->slot);
    }
    for (kei_load *load = group; load; load = load->search.next) {
        if (load->slot)
            settle(assets, load);
        else
            kei_load_advance(assets, load, KEI_SETTLED);
    }
    kei_load_start_due(assets);
}

void kei_load_fail(ke_assets *assets, kei_load *load, const ke_error *cause,
                   const kei_slot *culprit)
{
    load->status = cause->status;
    load->error = kei_allocate(&assets->allocator, sizeof *load->error);
    if (load->error) {
        *load->error = *cause;
        kei_error_prefix(load->error, "%s", load->loading.name);
    }
    load->slot->pending = NULL;
    load->slot->failed = load;
    drop_edges(assets, load, culprit);
    kei_event_queue(assets, &load->outcome, KE_EVENT_FAILED);
    settle(assets, load);
}

ke_status kei_load_cause(const kei_load *load, ke_error *err)
{
    if (!load->error)
        kei_error_set(err, load->status, "%s: %s", load->loading.name,
                      ke_status_text(load->status));
    else if (err)
        *err = *load->error;
    return load->status;
}

void kei_load_retire(ke_assets *assets, kei_load **place)
{
    kei_load *load = *place;
    if (!load)
        return;
    *place = NULL;
    drop_edges(assets, load, NULL);
    if (load->stage != KEI_DECODING && load->stage != KEI_CREATING)
        kei_load_advance(assets, load, KEI_SETTLED);
    load->slot = NULL;
    load->retired_at = assets->updates;
    kei_list_append(&assets->retired, &load->node);
}

void kei_slot_stop(ke_assets *assets, kei_slot *slot)
{
    kei_load_retire(assets, &slot->pending);
    kei_load_retire(assets, &slot->failed);
    kei_node_unlist(&slot->due_node);
    kei_slot_sync(assets, slot);
    wake_dependants(assets, slot);
}

void kei_slot_unload(ke_assets *assets, kei_slot *slot)
{
    if (slot->current)
        kei_event_queue(assets, &slot->current->unloaded, KE_EVENT_UNLOADED);
    kei_load_retire(assets, &slot->current);
    slot->orphaned = false;
    kei_slot_stop(assets, slot);
}

void kei_load_empty(ke_assets *assets, kei_load *load)
{
    const kei_steps *steps = &load->recipe.steps;
    const bool destroy = load->needs_destroy && steps->destroy;
    load->needs_destroy = false;
    if (destroy || load->buffer) {
        kei_assets_unlock(assets);
        if (destroy)
            steps->destroy(steps->user, &load->loading);
        kei_load_free_bytes(load);
        kei_assets_lock(assets);
    }
    release_mount(assets, load);
}

void kei_load_free(ke_assets *assets, kei_load *load)
{
    kei_load_empty(assets, load);
    kei_release(&assets->allocator, load->error, sizeof *load->error);
    kei_release(&assets->allocator, load, load->allocated_size);
}
