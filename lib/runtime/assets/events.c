/* Events wait in a list until `update` delivers them on the main thread. */
#include "runtime/assets/manager.h"

/* An event that belongs to no load. */
typedef struct posted_event {
    kei_event queued; /* first */
    ke_id id;
    bool has_error;
    ke_error error;
    char name[];
} posted_event;

static size_t posted_size(const char *name)
{
    return sizeof(posted_event) + strlen(name) + 1;
}

static void free_if_posted(ke_assets *assets, kei_event *event)
{
    if (!event->load)
        kei_release(&assets->allocator, event, posted_size(((posted_event *)event)->name));
}

static kei_event *take_event(kei_node *list)
{
    kei_node *node = kei_list_take(list);
    return node ? KEI_ITEM_OF(node, kei_event, node) : NULL;
}

void kei_event_queue(ke_assets *assets, kei_event *event, ke_event_kind kind)
{
    event->kind = kind;
    if (!kei_node_is_listed(&event->node))
        kei_list_append(&assets->events, &event->node);
}

ke_status kei_assets_post(ke_assets *assets, ke_event_kind kind, ke_id id, const char *name,
                          const ke_error *error)
{
    char digits[KEI_ID_TEXT_SIZE];
    name = kei_name_or_id(name, id, digits);
    posted_event *posted = kei_allocate_zeroed(&assets->allocator, posted_size(name));
    if (!posted)
        return KE_ERR_MEMORY;
    posted->id = id;
    posted->has_error = error != NULL;
    if (error)
        posted->error = *error;
    memcpy(posted->name, name, strlen(name) + 1);
    kei_assets_lock(assets);
    kei_event_queue(assets, &posted->queued, kind);
    kei_assets_unlock(assets);
    return KE_OK;
}

static void call_game(ke_assets *assets, const ke_event *event)
{
    if (!assets->desc.on_event)
        return;
    kei_assets_unlock(assets);
    assets->desc.on_event(assets->desc.user, event);
    kei_assets_lock(assets);
}

static void deliver_posted(ke_assets *assets, const posted_event *posted)
{
    const kei_slot *slot = kei_slot_find(assets, KE_TYPE_ANY, posted->id);
    const ke_event event = {
        .kind = posted->queued.kind,
        .type = slot ? slot->type : KE_TYPE_ANY,
        .handle = slot ? slot->handle : (ke_handle){ 0 },
        .id = posted->id,
        .name = posted->name,
        .error = posted->has_error ? &posted->error : NULL,
    };
    call_game(assets, &event);
}

static void deliver_of_load(ke_assets *assets, kei_load *load, ke_event_kind kind)
{
    ke_error cause;
    const bool failed = kind == KE_EVENT_FAILED;
    if (failed)
        kei_load_cause(load, &cause);
    const ke_event event = {
        .kind = kind,
        .type = load->recipe.type,
        .handle = load->loading.handle,
        .id = load->loading.id,
        .name = load->loading.name,
        .error = failed ? &cause : NULL,
    };
    call_game(assets, &event);
    /* From here on, only its cause is of use. */
    if (failed)
        kei_load_empty(assets, load);
}

void kei_events_deliver(ke_assets *assets)
{
    /* Those that the callbacks give rise to wait for the next update, so that this one ends. */
    kei_node events;
    kei_list_init_from(&events, &assets->events);
    for (kei_event *event; (event = take_event(&events));) {
        if (event->load)
            deliver_of_load(assets, event->load, event->kind);
        else
            deliver_posted(assets, (const posted_event *)event);
        free_if_posted(assets, event);
    }
}

size_t kei_events_report_leaks(ke_assets *assets)
{
    size_t count = 0;
    uint32_t index = 0;
    for (const kei_slot *slot; (slot = kei_slot_next(assets, &index));) {
        if (slot->holds == 0)
            continue;
        char digits[KEI_ID_TEXT_SIZE];
        const kei_load *load = kei_slot_load(slot);
        const ke_event event = {
            .kind = KE_EVENT_LEAKED,
            .type = slot->type,
            .handle = slot->handle,
            .id = slot->id,
            .name = kei_name_or_id(load ? load->loading.name : slot->name, slot->id, digits),
        };
        call_game(assets, &event);
        count++;
    }
    return count;
}

void kei_events_discard(ke_assets *assets)
{
    for (kei_event *event; (event = take_event(&assets->events));)
        free_if_posted(assets, event);
}
