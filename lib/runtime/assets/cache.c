/* What is unloaded, and when.
 *
 * Counting references would keep cycles alive, so a slot is in use if the game holds it or any of
 * its dependants, however remote. That is asked only of slots that have lost a reference. */
#include "runtime/assets/manager.h"

static bool is_held(const kei_slot *slot)
{
    return slot->holds > 0 || slot->is_fallback;
}

static bool is_worth_caching(const kei_slot *slot)
{
    return (slot->current || slot->pending) && !slot->orphaned && !slot->is_resource;
}

void kei_cache_review(ke_assets *assets, kei_slot *slot)
{
    /* One that is cached keeps its place in the order. */
    if (!is_held(slot) && !(kei_node_is_listed(&slot->cache_node) && is_worth_caching(slot)))
        kei_list_append(&assets->released, &slot->cache_node);
}

static kei_slot *enter_slot(kei_slot *slot, kei_slot *from, uint64_t mark)
{
    slot->walk.mark = mark;
    slot->walk.from = from;
    slot->walk.edge = slot->dependants.next;
    slot->walk.next = NULL;
    return slot;
}

/* NULL if the slot is in use. Else it and all its dependants, those first, by `walk.next`. */
static kei_slot *find_unused(ke_assets *assets, kei_slot *slot)
{
    const uint64_t mark = ++assets->last_mark;
    kei_slot *unused = NULL;
    kei_slot **end = &unused;
    for (slot = enter_slot(slot, NULL, mark); slot;) {
        if (is_held(slot))
            return NULL;
        if (slot->walk.edge == &slot->dependants) {
            *end = slot;
            end = &slot->walk.next;
            slot = slot->walk.from;
            continue;
        }
        kei_slot *dependant = KEI_ITEM_OF(slot->walk.edge, kei_edge, incoming)->owner->slot;
        slot->walk.edge = slot->walk.edge->next;
        if (dependant->walk.mark != mark)
            slot = enter_slot(dependant, slot, mark);
    }
    return unused;
}

static void remove_all(ke_assets *assets, kei_slot *unused)
{
    for (kei_slot *slot = unused; slot; slot = slot->walk.next)
        kei_slot_unload(assets, slot);
    while (unused) {
        kei_slot *next = unused->walk.next;
        kei_slot_remove(assets, unused);
        unused = next;
    }
}

static kei_slot *take_slot(kei_node *list)
{
    kei_node *node = kei_list_take(list);
    return node ? KEI_ITEM_OF(node, kei_slot, cache_node) : NULL;
}

void kei_cache_cancel(ke_assets *assets, kei_slot *slot)
{
    kei_node for_update;
    kei_list_init_from(&for_update, &assets->released);
    for (; slot; slot = take_slot(&assets->released)) {
        if (!is_held(slot))
            kei_list_append(&for_update, &slot->cache_node);
        if (!slot->current)
            remove_all(assets, find_unused(assets, slot));
    }
    kei_list_prepend_all(&assets->released, &for_update);
}

/* Makes a slot the most recently used, and after it all that it keeps loaded. */
static void touch(ke_assets *assets, kei_slot *slot)
{
    const uint64_t mark = ++assets->last_mark;
    for (kei_slot *last = enter_slot(slot, NULL, mark); slot; slot = slot->walk.next) {
        kei_list_append(&assets->cached, &slot->cache_node);
        const kei_load *load = kei_slot_load(slot);
        for (const kei_edge *edge = load ? load->edges : NULL; edge; edge = edge->next) {
            if (edge->target->walk.mark != mark && !is_held(edge->target)) {
                last->walk.next = enter_slot(edge->target, NULL, mark);
                last = edge->target;
            }
        }
    }
    assets->trim_due = true;
}

static bool is_over_budget(const ke_assets *assets, ke_type type)
{
    const kei_type_state *state = &assets->types[type];
    return state->budget > 0 && state->statistics.bytes > state->budget;
}

static bool is_any_over_budget(const ke_assets *assets)
{
    bool over = false;
    for (ke_type type = 0; type < KE_TYPE_LIMIT && !over; type++)
        over = is_over_budget(assets, type);
    return over;
}

/* One that turns out to be in use leaves the list, and comes back when its user is released. */
static void trim_to_budgets(ke_assets *assets)
{
    kei_node spared;
    kei_list_init(&spared);
    bool over = is_any_over_budget(assets);
    for (kei_slot *slot; over && (slot = take_slot(&assets->cached));) {
        if (!is_over_budget(assets, KE_TYPE_ANY) && !is_over_budget(assets, slot->type)) {
            kei_list_append(&spared, &slot->cache_node);
            continue;
        }
        kei_slot *unused = find_unused(assets, slot);
        for (const kei_slot *victim = unused; victim; victim = victim->walk.next) {
            if (victim->current) {
                assets->types[KE_TYPE_ANY].statistics.evictions++;
                assets->types[victim->type].statistics.evictions++;
            }
        }
        remove_all(assets, unused);
        over = !unused || is_any_over_budget(assets);
    }
    kei_list_prepend_all(&assets->cached, &spared);
}

void kei_cache_collect(ke_assets *assets)
{
    const ke_cache_policy policy = assets->desc.cache;
    for (kei_slot *slot; (slot = take_slot(&assets->released));) {
        if (policy == KE_CACHE_NONE ||
            (!is_worth_caching(slot) && kei_list_is_empty(&slot->dependants)))
            remove_all(assets, find_unused(assets, slot));
        else if (policy == KE_CACHE_LRU && !is_held(slot))
            touch(assets, slot);
    }
    if (policy == KE_CACHE_LRU && assets->trim_due)
        trim_to_budgets(assets);
    assets->trim_due = false;
}

void kei_cache_remove_unused(ke_assets *assets)
{
    uint32_t index = 0;
    for (kei_slot *slot; (slot = kei_slot_next(assets, &index));)
        remove_all(assets, find_unused(assets, slot));
}

void ke_assets_unload_unused(ke_assets *assets)
{
    kei_assets_lock(assets);
    kei_cache_remove_unused(assets);
    kei_assets_unlock(assets);
}

void ke_assets_unload_all(ke_assets *assets)
{
    kei_assets_lock(assets);
    uint32_t index = 0;
    for (kei_slot *slot; (slot = kei_slot_next(assets, &index));) {
        if (is_held(slot))
            kei_slot_unload(assets, slot);
    }
    kei_cache_remove_unused(assets);
    kei_assets_unlock(assets);
}

ke_status ke_assets_set_budget(ke_assets *assets, ke_type type, uint64_t bytes)
{
    if (type >= KE_TYPE_LIMIT || assets->desc.cache != KE_CACHE_LRU)
        return KE_ERR_ARGUMENT;
    kei_assets_lock(assets);
    assets->types[type].budget = bytes;
    assets->trim_due = true;
    kei_assets_unlock(assets);
    return KE_OK;
}

ke_statistics ke_assets_statistics(ke_assets *assets, ke_type type)
{
    ke_statistics statistics = { 0 };
    kei_assets_lock(assets);
    if (type < KE_TYPE_LIMIT)
        statistics = assets->types[type].statistics;
    kei_assets_unlock(assets);
    return statistics;
}
