/* From decoded to loaded: a load is created once all that it preloads is ready. The loads of a
 * cycle cannot wait for each other, so they are created and published together. */
#include "runtime/assets/manager.h"

enum {
    CAUSE_TAIL = 700 /* of a long chain of failures, the end has the cause */
};

static void fail_by_dependency(ke_assets *assets, kei_load *load, const kei_slot *culprit)
{
    ke_error cause;
    if (culprit->failed)
        kei_load_cause(culprit->failed, &cause);
    else
        kei_error_set(&cause, KE_ERR_CANCELLED, "an asset that was unloaded meanwhile");
    const size_t length = strlen(cause.message);
    const bool cut = length > CAUSE_TAIL;
    kei_error_set(&cause, cause.status, "needs %s%s", cut ? "..." : "",
                  cause.message + (cut ? length - CAUSE_TAIL : 0));
    kei_load_fail(assets, load, &cause, culprit);
}

typedef struct group_search {
    uint64_t mark;
    uint32_t count;
    kei_load *stack;
} group_search;

static kei_load *enter_load(group_search *search, kei_load *load, kei_load *from)
{
    load->search.mark = search->mark;
    load->search.order = ++search->count;
    load->search.low = load->search.order;
    load->search.from = from;
    load->search.edge = load->first_unready;
    load->search.next = search->stack;
    search->stack = load;
    return load;
}

/* The next edge that `load` still waits on, or NULL. */
static const kei_edge *next_unready_edge(kei_load *load)
{
    for (kei_edge *edge; (edge = load->search.edge);) {
        load->search.edge = edge->next;
        if (edge->preload && (edge->target->pending || !edge->target->current))
            return edge;
        if (edge == load->first_unready)
            load->first_unready = edge->next;
    }
    return NULL;
}

/* Tarjan's search for strongly connected components, stopped at the first: loads that wait for
 * nothing but each other. Without a cycle that is one load. NULL where the search meets a load that
 * is not decoded yet or a failure, either of which brings `root` back to its list in time. */
static kei_load *find_group(ke_assets *assets, kei_load *root)
{
    group_search search = { .mark = ++assets->last_mark };
    kei_load *load = enter_load(&search, root, NULL);
    for (;;) {
        const kei_edge *edge = next_unready_edge(load);
        if (!edge) {
            kei_load *from = load->search.from;
            if (!from || load->search.low == load->search.order)
                break;
            from->search.low = KEI_MIN(from->search.low, load->search.low);
            load = from;
            continue;
        }
        kei_load *needed = edge->target->pending;
        if (!needed) {
            fail_by_dependency(assets, load, edge->target);
            return NULL;
        }
        kei_load_raise(assets, edge->target, root->slot->priority);
        if (needed->stage != KEI_DECODED)
            return NULL;
        if (needed->search.mark == search.mark)
            load->search.low = KEI_MIN(load->search.low, needed->search.order);
        else
            load = enter_load(&search, needed, load);
    }
    load->search.next = NULL;
    return search.stack;
}

static bool has_create_step(const kei_load *group)
{
    while (group && !group->recipe.steps.create)
        group = group->search.next;
    return group != NULL;
}

static bool needs_main_thread(const kei_load *group)
{
    for (const kei_load *load = group; load; load = load->search.next) {
        if (load->slot->current)
            return true;
    }
    return has_create_step(group);
}

/* Gives the load that failed, or NULL. */
static kei_load *create_each(kei_load *group, ke_error *err)
{
    while (group && kei_load_create(group, err) == KE_OK)
        group = group->search.next;
    return group;
}

static void create_group(ke_assets *assets, kei_load *group)
{
    for (kei_load *load = group; load; load = load->search.next)
        kei_load_advance(assets, load, KEI_CREATING);
    ke_error cause;
    kei_load *failed;
    if (has_create_step(group)) {
        assets->creating_depth++;
        kei_assets_unlock(assets);
        failed = create_each(group, &cause);
        kei_assets_lock(assets);
        assets->creating_depth--;
    } else {
        failed = create_each(group, &cause);
    }
    if (!failed) {
        kei_load_publish(assets, group);
        return;
    }
    /* The rest of a cycle finds the failure as any dependant would. */
    for (kei_load *load = group; load; load = load->search.next)
        kei_load_advance(assets, load, KEI_DECODED);
    if (failed->slot)
        kei_load_fail(assets, failed, &cause, NULL);
}

bool kei_finish_next(ke_assets *assets, ke_priority priority)
{
    kei_node *list = kei_list_for(assets->decoded, priority);
    kei_node for_main_thread;
    kei_list_init(&for_main_thread);
    kei_load *group = NULL;
    bool stepped = false;
    for (kei_node *node; !stepped && (node = kei_list_take(list));) {
        kei_load *root = KEI_ITEM_OF(node, kei_load, node);
        group = find_group(assets, root);
        stepped = !group || kei_on_main_thread(assets) || !needs_main_thread(group);
        if (!stepped)
            kei_list_append(&for_main_thread, node);
    }
    kei_list_prepend_all(list, &for_main_thread);
    if (stepped && group)
        create_group(assets, group);
    return stepped;
}
