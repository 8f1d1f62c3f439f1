/* Batches: references that are taken, watched and released together. */
#include "runtime/assets/manager.h"

struct ke_batch {
    ke_assets *assets;
    size_t count;
    ke_handle handles[]; /* zero for id 0 */
};

static uint64_t batch_size(size_t count)
{
    return sizeof(ke_batch) + (uint64_t)count * sizeof(ke_handle);
}

ke_batch *ke_batch_load(ke_assets *assets, const ke_id *ids, size_t count, ke_priority priority,
                        ke_error *err)
{
    if (!kei_priority_is_valid(priority) || count > INT32_MAX) {
        kei_error_set(err, KE_ERR_ARGUMENT, "a batch has an unknown priority or too many assets");
        return NULL;
    }
    ke_batch *batch = kei_allocate_zeroed(&assets->allocator, batch_size(count));
    if (!batch) {
        (void)kei_fail_memory(err);
        return NULL;
    }
    batch->assets = assets;
    batch->count = count;
    for (size_t i = 0; i < count; i++) {
        if (ids[i] == 0)
            continue;
        const ke_request request = { sizeof request, .id = ids[i], .priority = priority };
        batch->handles[i] = ke_assets_request(assets, KE_TYPE_ANY, &request, err);
        if (batch->handles[i].index == 0) {
            ke_batch_release(batch);
            return NULL;
        }
    }
    return batch;
}

static void push_unmarked(kei_slot **stack, kei_slot *slot, uint64_t mark)
{
    if (!slot || slot->walk.mark == mark)
        return;
    slot->walk.mark = mark;
    slot->walk.next = *stack;
    *stack = slot;
}

ke_progress ke_batch_progress(const ke_batch *batch)
{
    ke_assets *assets = batch->assets;
    ke_progress progress = { 0 };
    kei_assets_lock(assets);
    const uint64_t mark = ++assets->last_mark;
    kei_slot *stack = NULL;
    for (size_t i = 0; i < batch->count; i++)
        push_unmarked(&stack, kei_slot_of(assets, batch->handles[i]), mark);
    for (const kei_slot *slot; (slot = stack);) {
        stack = slot->walk.next;
        const kei_load *load = kei_slot_load(slot);
        const uint64_t size = load ? load->origin.item.entry.size : 0;
        const bool done = kei_slot_state(slot) != KE_ASSET_LOADING;
        progress.count++;
        progress.count_done += done;
        progress.count_failed += done && !slot->current;
        progress.bytes += size;
        progress.bytes_done += done ? size : 0;
        for (const kei_edge *edge = load ? load->edges : NULL; edge; edge = edge->next)
            push_unmarked(&stack, edge->preload ? edge->target : NULL, mark);
    }
    kei_assets_unlock(assets);
    return progress;
}

ke_status ke_batch_wait(const ke_batch *batch, ke_error *err)
{
    ke_assets *assets = batch->assets;
    ke_status first = KE_OK;
    kei_assets_lock(assets);
    for (size_t i = 0; i < batch->count; i++) {
        kei_slot *slot = kei_slot_of(assets, batch->handles[i]);
        if (slot && !slot->current)
            kei_load_raise(assets, slot, KE_PRIORITY_IMMEDIATE);
    }
    for (size_t i = 0; i < batch->count; i++) {
        if (batch->handles[i].index == 0)
            continue;
        const ke_status status = kei_wait(assets, batch->handles[i], true, first ? NULL : err);
        first = first ? first : status;
    }
    kei_assets_unlock(assets);
    return first;
}

void ke_batch_release(ke_batch *batch)
{
    if (!batch)
        return;
    ke_assets *assets = batch->assets;
    kei_assets_lock(assets);
    for (size_t i = 0; i < batch->count; i++)
        kei_release_handle(assets, batch->handles[i], true);
    kei_assets_unlock(assets);
    kei_release(&assets->allocator, batch, batch_size(batch->count));
}
