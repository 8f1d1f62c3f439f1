/* Slots by handle and by id, and the cells that `get` reads without a lock. */
#include "runtime/assets/manager.h"

/* A cell's key is its generation, in the high bits as a handle has it, and then its type. */
enum {
    TYPE_BITS = 0xff,
    VACANT = 0xff,
    GENERATION_STEP = 0x100,
    FIRST_CELL_COUNT = 256,
    CELL_LIMIT = 1 << 25,
};

/* A ke_cell from the inside. The first of an array stands for no asset: its key is their number, a
 * power of two, and it keeps the array that this one outgrew, in which a reader may still be. */
typedef struct kei_slot_cell {
    _Atomic(const void *) view; /* NULL unless it is loaded */
    _Atomic(void *) resource;
    atomic_uint key;
    uint32_t next_free;
    union {
        kei_slot *slot;
        struct kei_slot_cell *outgrown;
        uint64_t same_size_everywhere;
    };
} kei_slot_cell;

_Static_assert(sizeof(kei_slot_cell) == sizeof(ke_cell), "layout");
_Static_assert(offsetof(kei_slot_cell, key) == offsetof(ke_cell, key), "layout");
_Static_assert(offsetof(ke_assets, cells) == 0, "layout");

static kei_slot_cell *cells_of(const ke_assets *assets)
{
    return atomic_load_explicit(&assets->cells, memory_order_acquire);
}

static uint32_t cell_count(const kei_slot_cell *cells)
{
    return cells ? atomic_load_explicit(&cells->key, memory_order_relaxed) : 0;
}

/* Without the lock ---------------------------------------------------------------------------- */

static const void *cell_value(const kei_slot_cell *cell, bool resource)
{
    return resource ? atomic_load_explicit(&cell->resource, memory_order_acquire)
                    : atomic_load_explicit(&cell->view, memory_order_acquire);
}

/* The key is read after the value. It changes before a cell is given to another asset, so the
 * value cannot be that one's. */
static const void *value_if_key(const ke_assets *assets, uint32_t index, uint32_t key,
                                uint32_t key_bits, bool resource)
{
    const kei_slot_cell *cells = cells_of(assets);
    if (index >= cell_count(cells))
        return NULL;
    const void *value = cell_value(&cells[index], resource);
    const uint32_t found = atomic_load_explicit(&cells[index].key, memory_order_relaxed);
    return (found & key_bits) == key ? value : NULL;
}

const void *ke_cell_miss(const ke_assets *assets, ke_type type, uint32_t index, uint32_t generation,
                         bool resource)
{
    if (type == KE_TYPE_ANY)
        return value_if_key(assets, index, generation, ~(uint32_t)TYPE_BITS, resource);
    if (type >= KE_TYPE_LIMIT)
        return NULL;
    const void *value = value_if_key(assets, index, generation + type, UINT32_MAX, resource);
    if (value)
        return value;
    const kei_type_state *state = &assets->types[type];
    value = value_if_key(assets, atomic_load(&state->stand_in), type, TYPE_BITS, resource);
    if (value)
        return value;
    return resource ? atomic_load(&state->fallback_resource) : atomic_load(&state->fallback_view);
}

const void *ke_assets_get(const ke_assets *assets, ke_type type, ke_handle handle)
{
    return ke_cell_get(assets, type, handle, false);
}

void *ke_assets_get_resource(const ke_assets *assets, ke_type type, ke_handle handle)
{
    return (void *)ke_cell_get(assets, type, handle, true);
}

/* Growing ------------------------------------------------------------------------------------- */

static kei_slot **bucket_of(const ke_assets *assets, ke_id id)
{
    return &assets->buckets[id & (cell_count(cells_of(assets)) - 1)];
}

static void add_to_bucket(ke_assets *assets, kei_slot *slot)
{
    if (slot->id == 0)
        return;
    kei_slot **bucket = bucket_of(assets, slot->id);
    slot->next_with_hash = *bucket;
    *bucket = slot;
}

/* For when no cell is free. */
static bool grow_table(ke_assets *assets)
{
    kei_slot_cell *old = cells_of(assets);
    const uint32_t old_count = cell_count(old);
    const uint32_t count = old ? old_count * 2 : FIRST_CELL_COUNT;
    if (count > CELL_LIMIT)
        return false;
    kei_slot_cell *cells = kei_allocate_zeroed(&assets->allocator, count * sizeof *cells);
    kei_slot **buckets = kei_allocate_zeroed(&assets->allocator, count * sizeof *buckets);
    if (!cells || !buckets) {
        kei_release(&assets->allocator, cells, count * sizeof *cells);
        kei_release(&assets->allocator, buckets, count * sizeof *buckets);
        return false;
    }
    if (old)
        memcpy(cells, old, old_count * sizeof(kei_slot_cell));
    for (uint32_t i = old_count; i < count; i++) {
        atomic_init(&cells[i].key, GENERATION_STEP | VACANT);
        cells[i].next_free = (i + 1) % count;
    }
    atomic_init(&cells->key, count);
    cells->outgrown = old;
    assets->free_cell = KEI_MAX(old_count, 1);
    atomic_store_explicit(&assets->cells, cells, memory_order_release);

    kei_release(&assets->allocator, assets->buckets, old_count * sizeof *buckets);
    assets->buckets = buckets;
    uint32_t index = 0;
    for (kei_slot *slot; (slot = kei_slot_next(assets, &index));)
        add_to_bucket(assets, slot);
    return true;
}

ke_status kei_slots_init(ke_assets *assets, ke_error *err)
{
    return grow_table(assets) ? KE_OK : kei_fail_memory(err);
}

void kei_slots_free(ke_assets *assets)
{
    kei_slot_cell *cells = cells_of(assets);
    if (cells)
        kei_release(&assets->allocator, assets->buckets, cell_count(cells) * sizeof(kei_slot *));
    while (cells) {
        kei_slot_cell *outgrown = cells->outgrown;
        kei_release(&assets->allocator, cells, cell_count(cells) * sizeof *cells);
        cells = outgrown;
    }
}

/* Slots --------------------------------------------------------------------------------------- */

kei_slot *kei_slot_of(const ke_assets *assets, ke_handle handle)
{
    const kei_slot_cell *cells = cells_of(assets);
    if (handle.index == 0 || handle.index >= cell_count(cells))
        return NULL;
    kei_slot *slot = cells[handle.index].slot;
    return slot && slot->handle.generation == handle.generation ? slot : NULL;
}

kei_slot *kei_slot_next(const ke_assets *assets, uint32_t *index)
{
    const kei_slot_cell *cells = cells_of(assets);
    while (++*index < cell_count(cells)) {
        if (cells[*index].slot)
            return cells[*index].slot;
    }
    return NULL;
}

kei_slot *kei_slot_with_id(const ke_assets *assets, ke_id id, const kei_slot *previous)
{
    kei_slot *slot = previous ? previous->next_with_hash : *bucket_of(assets, id);
    while (slot && slot->id != id)
        slot = slot->next_with_hash;
    return slot;
}

kei_slot *kei_slot_find(const ke_assets *assets, ke_type type, ke_id id)
{
    for (kei_slot *slot = NULL; (slot = kei_slot_with_id(assets, id, slot));) {
        if (type == KE_TYPE_ANY ? !slot->mistyped : slot->type == type || slot->type == KE_TYPE_ANY)
            return slot;
    }
    return NULL;
}

static kei_slot *add_slot(ke_assets *assets, ke_id id)
{
    if (assets->free_cell == 0 && !grow_table(assets))
        return NULL;
    kei_slot *slot = kei_allocate_zeroed(&assets->allocator, sizeof *slot);
    if (!slot)
        return NULL;
    kei_slot_cell *cell = &cells_of(assets)[assets->free_cell];
    slot->handle = (ke_handle){ assets->free_cell, atomic_load(&cell->key) - VACANT };
    slot->id = id;
    slot->texture_size = assets->desc.texture_size;
    kei_list_init(&slot->dependants);
    assets->free_cell = cell->next_free;
    cell->slot = slot;
    add_to_bucket(assets, slot);
    return slot;
}

kei_slot *kei_slot_obtain(ke_assets *assets, ke_type type, ke_id id)
{
    kei_slot *slot = kei_slot_find(assets, type, id);
    if (!slot)
        slot = add_slot(assets, id);
    if (slot && slot->type == KE_TYPE_ANY) {
        slot->type = type;
        kei_slot_sync(assets, slot);
    }
    return slot;
}

ke_status kei_slot_set_name(ke_assets *assets, kei_slot *slot, const char *name)
{
    if (!name || slot->name)
        return KE_OK;
    const size_t size = strlen(name) + 1;
    slot->name = kei_allocate(&assets->allocator, size);
    if (!slot->name)
        return KE_ERR_MEMORY;
    memcpy(slot->name, name, size);
    return KE_OK;
}

void kei_slot_remove(ke_assets *assets, kei_slot *slot)
{
    if (slot->id != 0) {
        kei_slot **place = bucket_of(assets, slot->id);
        while (*place != slot)
            place = &(*place)->next_with_hash;
        *place = slot->next_with_hash;
    }
    kei_slot_cell *cell = &cells_of(assets)[slot->handle.index];
    const uint32_t generation = slot->handle.generation + GENERATION_STEP;
    atomic_store(&cell->key, generation | VACANT);
    cell->slot = NULL;
    /* A cell whose generations have run out is not used again, so no stale handle comes alive. */
    if (generation != 0) {
        cell->next_free = assets->free_cell;
        assets->free_cell = slot->handle.index;
    }
    kei_node_unlist(&slot->cache_node);
    kei_node_unlist(&slot->due_node);
    if (slot->name)
        kei_release(&assets->allocator, slot->name, strlen(slot->name) + 1);
    kei_release(&assets->allocator, slot, sizeof *slot);
}

ke_asset_state kei_slot_state(const kei_slot *slot)
{
    if (slot->current)
        return KE_ASSET_LOADED;
    if (slot->pending)
        return KE_ASSET_LOADING;
    return slot->failed ? KE_ASSET_FAILED : KE_ASSET_UNLOADED;
}

/* `sign` is 1 or -1. */
static void add_tally(ke_statistics *sum, const kei_slot_tally *tally, int sign)
{
    sum->loaded += (uint64_t)sign * tally->loaded;
    sum->loading += (uint64_t)sign * tally->loading;
    sum->failed += (uint64_t)sign * tally->failed;
    sum->bytes += (uint64_t)sign * tally->bytes;
}

static void count_slot(ke_assets *assets, const kei_slot_tally *tally, int sign)
{
    add_tally(&assets->types[KE_TYPE_ANY].statistics, tally, sign);
    if (tally->type != KE_TYPE_ANY)
        add_tally(&assets->types[tally->type].statistics, tally, sign);
}

void kei_slot_sync(ke_assets *assets, kei_slot *slot)
{
    const ke_loading *loaded = slot->current ? &slot->current->loading : NULL;
    kei_slot_cell *cell = &cells_of(assets)[slot->handle.index];
    atomic_store_explicit(&cell->key, slot->handle.generation + slot->type, memory_order_release);
    atomic_store_explicit(&cell->view, loaded ? loaded->view : NULL, memory_order_release);
    atomic_store_explicit(&cell->resource, loaded ? loaded->resource : NULL, memory_order_release);

    count_slot(assets, &slot->tally, -1);
    slot->tally = (kei_slot_tally){
        .type = slot->type,
        .loaded = loaded != NULL,
        .loading = slot->pending != NULL,
        .failed = kei_slot_state(slot) == KE_ASSET_FAILED,
        .bytes = loaded ? loaded->bytes.size + loaded->memory : 0,
    };
    count_slot(assets, &slot->tally, 1);
}
