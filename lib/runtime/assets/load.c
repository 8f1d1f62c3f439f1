/* How loads start: finding the asset, linking it to its dependencies, and queueing it.
 *
 * A request links its whole graph at once, from the mounts' indexes, so that all of it can be read
 * in parallel and a progress bar knows its total from the start. */
#include "runtime/assets/manager.h"

kei_load *kei_load_make(ke_assets *assets, const kei_load_recipe *recipe, const char *name,
                        ke_bytes meta)
{
    const size_t view_size = recipe->built_in_view ? kei_built_in_view_size(recipe->type) : 0;
    const size_t name_size = strlen(name) + 1;
    const size_t size = sizeof(kei_load) + view_size + name_size + meta.size;
    kei_load *load = kei_allocate_zeroed(&assets->allocator, size);
    if (!load)
        return NULL;
    char *tail = (char *)(load + 1);
    load->view_space = tail;
    load->loading.assets = assets;
    load->loading.name = memcpy(tail + view_size, name, name_size);
    if (meta.size > 0)
        load->meta =
            (ke_bytes){ memcpy(tail + view_size + name_size, meta.data, meta.size), meta.size };
    load->allocated_size = size;
    load->recipe = *recipe;
    if (recipe->built_in_view && recipe->type == KE_TYPE_TEXTURE)
        load->transcoder = assets->transcoder;
    load->edges_end = &load->edges;
    load->outcome.load = load;
    load->dependency_changed.load = load;
    load->removed.load = load;
    load->unloaded.load = load;
    return load;
}

static kei_node *list_of_stage(ke_assets *assets, const kei_load *load)
{
    switch (load->stage) {
    case KEI_LINKING:
        return &assets->linking;
    case KEI_COOKING:
        return &assets->cooking;
    case KEI_QUEUED:
        return kei_list_for(assets->queued, load->slot->priority);
    case KEI_DECODED:
        return kei_list_for(assets->decoded, load->slot->priority);
    default:
        return NULL;
    }
}

void kei_load_advance(ke_assets *assets, kei_load *load, kei_stage stage)
{
    assets->queued_count -= load->stage == KEI_QUEUED;
    assets->queued_count += stage == KEI_QUEUED;
    if (stage == KEI_DECODED && load->stage != KEI_DECODED)
        load->first_unready = load->edges;
    load->stage = stage;
    if (load->slot) {
        kei_node *list = list_of_stage(assets, load);
        if (list)
            kei_list_append(list, &load->node);
        else
            kei_node_unlist(&load->node);
    }
    /* A waiting thread may be the only one that can take the next step. */
    if (stage == KEI_COOKING || stage == KEI_QUEUED || stage == KEI_DECODED)
        kei_condition_broadcast(&assets->progress);
}

/* Gives the slot a new pending load, in no list yet. */
static kei_load *attach_load(ke_assets *assets, kei_slot *slot, const kei_load_recipe *recipe,
                             const kei_found *found)
{
    char digits[KEI_ID_TEXT_SIZE];
    const char *name = found->name ? found->name : slot->name;
    if (!name && kei_slot_load(slot))
        name = kei_slot_load(slot)->loading.name;
    name = kei_name_or_id(name, slot->id, digits);
    kei_load *load = kei_load_make(assets, recipe, name, found->meta);
    if (!load)
        return NULL;
    load->slot = slot;
    load->loading.handle = slot->handle;
    load->loading.id = slot->id;
    load->texture_size = slot->texture_size;
    load->origin.item = found->item;
    kei_load_retire(assets, &slot->pending);
    kei_load_retire(assets, &slot->failed);
    kei_node_unlist(&slot->due_node);
    slot->pending = load;
    if (slot->type == KE_TYPE_ANY)
        slot->type = recipe->type;
    kei_slot_sync(assets, slot);
    return load;
}

static ke_status begin_resource(ke_assets *assets, kei_slot *slot)
{
    const kei_load_recipe recipe = { .type = slot->type, .steps = slot->resource_steps };
    kei_load *load = attach_load(assets, slot, &recipe, &(kei_found){ 0 });
    if (!load)
        return KE_ERR_MEMORY;
    kei_load_advance(assets, load, recipe.steps.decode ? KEI_QUEUED : KEI_DECODED);
    return KE_OK;
}

static ke_status begin_from_mounts(ke_assets *assets, kei_slot *slot)
{
    ke_error cause;
    kei_found found;
    kei_mount *mount;
    const ke_status status = kei_mounts_find(assets, slot->id, &found, &mount, &cause);
    kei_load_recipe recipe = { .type = slot->type };
    ke_type actual_type = slot->type;
    if (status == KE_OK) {
        const kei_load_recipe offered = kei_load_recipe_for(assets, &found);
        actual_type = offered.type;
        if (slot->type == KE_TYPE_ANY || slot->type == offered.type)
            recipe = offered;
    }
    kei_load *load = attach_load(assets, slot, &recipe, &found);
    if (!load)
        return KE_ERR_MEMORY;
    load->origin.status = status;
    load->origin.mount = mount ? mount->id : 0;
    slot->mistyped = actual_type != recipe.type && !slot->current;

    if (status == KEI_NOT_COOKED_YET) {
        kei_load_advance(assets, load, KEI_COOKING);
        kei_mount_want(mount, slot->id, slot->name);
    } else if (status != KE_OK || !mount) {
        if (status == KE_ERR_NOT_FOUND)
            kei_mounts_explain_absence(assets, slot->type, &cause);
        kei_load_fail(assets, load, &cause, NULL);
    } else if (actual_type != recipe.type) {
        kei_error_set(&cause, KE_ERR_TYPE, "it was asked for as %s, but loads as %s",
                      kei_type_name(recipe.type), kei_type_name(actual_type));
        kei_load_fail(assets, load, &cause, NULL);
    } else {
        load->mount = mount;
        mount->references++;
        kei_load_advance(assets, load, KEI_LINKING);
    }
    return KE_OK;
}

/* Starts one load, and leaves its dependencies to link_begun. */
static ke_status begin_load(ke_assets *assets, kei_slot *slot, ke_priority priority)
{
    if (slot->id == 0 && !slot->is_resource)
        return KE_OK; /* a request that found no id has nothing to try again */
    slot->priority = slot->pending ? KEI_MAX(slot->priority, priority) : priority;
    return slot->is_resource ? begin_resource(assets, slot) : begin_from_mounts(assets, slot);
}

static kei_slot *add_edge(ke_assets *assets, kei_load *load, ke_type type, ke_id id, bool preload)
{
    kei_edge *edge = kei_allocate(&assets->allocator, sizeof *edge);
    kei_slot *target = edge ? kei_slot_obtain(assets, type, id) : NULL;
    if (!target) {
        kei_release(&assets->allocator, edge, sizeof *edge);
        return NULL;
    }
    *edge = (kei_edge){ .owner = load, .target = target, .preload = preload };
    *load->edges_end = edge;
    load->edges_end = &edge->next;
    kei_list_append(&target->dependants, &edge->incoming);

    /* Nobody waits for a queued dependency, so it is never immediate. */
    const ke_priority own = load->slot->priority;
    const ke_priority priority = preload ? own : KEI_MIN(own, KE_PRIORITY_HIGH);
    if (target->current || target->pending) {
        kei_load_raise(assets, target, priority);
        return target;
    }
    return begin_load(assets, target, priority) == KE_OK ? target : NULL;
}

static ke_status link_dependencies(ke_assets *assets, kei_load *load, ke_error *err)
{
    const kei_mount *mount = load->mount;
    for (size_t i = 0; i < load->origin.item.dependency_count; i++) {
        ke_dependency needed;
        const ke_status status =
            mount->source->dependency(mount->self, &load->origin.item, i, &needed, err);
        if (status != KE_OK)
            return status;
        if (needed.id != 0 && needed.load != KE_LOAD_NONE &&
            !add_edge(assets, load, KE_TYPE_ANY, needed.id, needed.load == KE_LOAD_PRELOAD))
            return kei_fail_memory(err);
    }
    return KE_OK;
}

static void link_begun(ke_assets *assets)
{
    for (kei_node *node; (node = kei_list_take(&assets->linking));) {
        kei_load *load = KEI_ITEM_OF(node, kei_load, node);
        ke_error cause;
        if (link_dependencies(assets, load, &cause) == KE_OK)
            kei_load_advance(assets, load, KEI_QUEUED);
        else
            kei_load_fail(assets, load, &cause, NULL);
    }
}

ke_status kei_load_start(ke_assets *assets, kei_slot *slot, ke_priority priority)
{
    const ke_status status = begin_load(assets, slot, priority);
    link_begun(assets);
    return status;
}

ke_status kei_load_start_failed(ke_assets *assets, kei_slot *slot, const ke_error *cause)
{
    const kei_load_recipe recipe = { .type = slot->type };
    kei_load *load = attach_load(assets, slot, &recipe, &(kei_found){ 0 });
    if (!load)
        return KE_ERR_MEMORY;
    kei_load_fail(assets, load, cause, NULL);
    return KE_OK;
}

void kei_load_start_due(ke_assets *assets)
{
    for (kei_node *node; (node = kei_list_take(&assets->due));) {
        kei_slot *slot = KEI_ITEM_OF(node, kei_slot, due_node);
        if (begin_load(assets, slot, KE_PRIORITY_NORMAL) != KE_OK) {
            kei_list_append(&assets->due, node);
            break;
        }
    }
    link_begun(assets);
}

kei_slot *kei_load_need(ke_assets *assets, kei_load *load, ke_type type, ke_id id, bool preload)
{
    kei_slot *target = add_edge(assets, load, type, id, preload);
    link_begun(assets);
    return target;
}

/* Gives whether it had a load of a lower priority. */
static bool raise_one(ke_assets *assets, kei_slot *slot, ke_priority priority)
{
    kei_load *load = slot->pending;
    if (!load || slot->priority >= priority)
        return false;
    slot->priority = priority;
    if (kei_node_is_listed(&load->node))
        kei_load_advance(assets, load, load->stage);
    return true;
}

void kei_load_raise(ke_assets *assets, kei_slot *slot, ke_priority priority)
{
    if (!raise_one(assets, slot, priority))
        return;
    slot->walk.next = NULL;
    for (kei_slot *last = slot; slot; slot = slot->walk.next) {
        for (const kei_edge *edge = slot->pending->edges; edge; edge = edge->next) {
            if (edge->preload && raise_one(assets, edge->target, priority)) {
                last->walk.next = edge->target;
                last = edge->target;
                last->walk.next = NULL;
            }
        }
    }
}
