/* How the items of an inventory relate: users, chains from the roots, and equal bytes. */
#include "inspect/inventory.h"

#include "base/hash.h"
#include "base/name.h"
#include "base/text.h"
#include "base/uuid.h"
#include "inspect/naming.h"
#include "runtime/error.h"

static int compare_items(const void *a, const void *b)
{
    return strcmp(((const kei_item *)a)->asset.name, ((const kei_item *)b)->asset.name);
}

/* Both a file's name and a label may hold '#' and '/'. The sub-id tells where the label starts. */
static void split_name(kei_item *item)
{
    const char *name = item->asset.name;
    const char *mark = item->asset.sub_id ? strchr(name, '#') : NULL;
    while (mark && kei_sub_id_of(mark + 1) != item->asset.sub_id)
        mark = strchr(mark + 1, '#');
    item->label_offset = (uint32_t)(mark ? (size_t)(mark - name) : strlen(name));
    const char *slash = memrchr(name, '/', item->label_offset);
    item->folder_length = slash ? (uint32_t)(slash - name) + 1 : 0;
}

static void count_sources_once(kei_inventory *inventory)
{
    kei_table seen = { 0 };
    for (uint32_t i = 0; i < inventory->item_count; i++) {
        kei_asset *asset = &inventory->items[i].asset;
        if (!asset->source || asset->source_size == 0)
            continue;
        if (kei_table_add(&seen, kei_name_id(asset->source), i) != KEI_ABSENT)
            asset->source_size = 0;
    }
    inventory->arena.failed |= seen.failed;
    kei_table_free(&seen);
}

static void find_duplicates(kei_inventory *inventory)
{
    kei_table firsts = { 0 };
    for (uint32_t i = 0; i < inventory->item_count; i++) {
        kei_item *item = &inventory->items[i];
        item->duplicate_of = KEI_ABSENT;
        if (item->asset.size == 0)
            continue;
        const uint32_t first = kei_table_add(&firsts, kei_hash_key(item->asset.hash), i);
        if (first != KEI_ABSENT &&
            kei_hash_equal(inventory->items[first].asset.hash, item->asset.hash)) {
            item->duplicate_of = first;
            inventory->items[first].duplicate_of = first;
        }
    }
    inventory->arena.failed |= firsts.failed;
    kei_table_free(&firsts);
}

static void link_variants(kei_inventory *inventory)
{
    for (uint32_t i = (uint32_t)inventory->item_count; i-- > 0;) {
        kei_item *item = &inventory->items[i];
        if (!item->asset.base_id || item->asset.base_id == item->asset.id)
            continue;
        item->next_variant = kei_table_get(&inventory->first_variants, item->asset.base_id);
        kei_table_set(&inventory->first_variants, item->asset.base_id, i);
    }
    inventory->arena.failed |= inventory->first_variants.failed;
}

static void record_use(kei_inventory *inventory, uint32_t user, const kei_dependency *dependency)
{
    const kei_item *target = NULL;
    while ((target = kei_inventory_target(inventory, dependency->id, target))) {
        kei_item *used = &inventory->items[target - inventory->items];
        kei_item_use *uses =
            kei_arena_grow(&inventory->arena, used->uses, used->use_count, sizeof *uses);
        if (!uses)
            return;
        used->uses = uses;
        used->uses[used->use_count++] = (kei_item_use){ user, dependency->load };
    }
}

static void find_users(kei_inventory *inventory)
{
    for (uint32_t user = 0; user < inventory->item_count; user++) {
        const kei_asset *asset = &inventory->items[user].asset;
        for (uint32_t i = 0; i < asset->dependency_count; i++)
            record_use(inventory, user, &asset->dependencies[i]);
    }
}

/* A breadth-first search, so that each chain is a shortest one. */
typedef struct search {
    kei_inventory *inventory;
    bool *reached;
    uint32_t *queue;
    size_t done;
    size_t queued;
} search;

static void reach(search *s, uint32_t index, uint32_t via)
{
    if (s->reached[index])
        return;
    s->reached[index] = true;
    s->inventory->items[index].via = via;
    s->queue[s->queued++] = index;
}

static void spread_from(search *s, bool (*is_start)(const kei_item *))
{
    const kei_inventory *inventory = s->inventory;
    for (uint32_t i = 0; i < inventory->item_count; i++) {
        if (is_start(&inventory->items[i]))
            reach(s, i, KEI_ABSENT);
    }
    for (; s->done < s->queued; s->done++) {
        const uint32_t index = s->queue[s->done];
        const kei_asset *asset = &inventory->items[index].asset;
        for (uint32_t i = 0; i < asset->dependency_count; i++) {
            const kei_item *target = NULL;
            while ((target = kei_inventory_target(inventory, asset->dependencies[i].id, target)))
                reach(s, (uint32_t)(target - inventory->items), index);
        }
    }
}

static bool is_root(const kei_item *item)
{
    return item->root;
}

static bool has_no_user(const kei_item *item)
{
    return item->use_count == 0;
}

static void find_chains(kei_inventory *inventory)
{
    kei_arena scratch = { 0 };
    search s = {
        .inventory = inventory,
        .reached = KEI_NEW(&scratch, bool, inventory->item_count),
        .queue = KEI_NEW(&scratch, uint32_t, inventory->item_count),
    };
    if (s.reached && s.queue) {
        spread_from(&s, is_root);
        spread_from(&s, has_no_user);
    }
    inventory->arena.failed |= scratch.failed;
    kei_arena_free(&scratch);
}

ke_status kei_inventory_relate(kei_inventory *inventory, ke_error *err)
{
    kei_sort(inventory->items, inventory->item_count, sizeof(kei_item), compare_items);
    for (uint32_t i = 0; i < inventory->item_count; i++) {
        kei_item *item = &inventory->items[i];
        kei_table_set(&inventory->by_id, item->asset.id, i);
        item->via = KEI_ABSENT;
        split_name(item);
    }
    count_sources_once(inventory);
    find_duplicates(inventory);
    link_variants(inventory);
    find_users(inventory);
    find_chains(inventory);
    return inventory->arena.failed || inventory->by_id.failed ? kei_fail_memory(err) : KE_OK;
}

const kei_item *kei_inventory_item(const kei_inventory *inventory, ke_id id)
{
    const uint32_t index = kei_table_get(&inventory->by_id, id);
    return index == KEI_ABSENT ? NULL : &inventory->items[index];
}

const kei_item *kei_inventory_target(const kei_inventory *inventory, ke_id id,
                                     const kei_item *previous)
{
    const kei_item *plain = previous ? NULL : kei_inventory_item(inventory, id);
    if (plain)
        return plain;
    const uint32_t index = previous && previous->asset.id != id
                               ? previous->next_variant
                               : kei_table_get(&inventory->first_variants, id);
    return index == KEI_ABSENT ? NULL : &inventory->items[index];
}

/* The main product of the source with this UUID. */
static uint32_t index_of_uuid(const kei_inventory *inventory, const char *text)
{
    ke_uuid uuid;
    if (!kei_uuid_parse(text, &uuid))
        return KEI_ABSENT;
    for (uint32_t i = 0; i < inventory->item_count; i++) {
        const kei_asset *asset = &inventory->items[i].asset;
        if (asset->sub_id == 0 && memcmp(&asset->uuid, &uuid, sizeof uuid) == 0)
            return i;
    }
    return KEI_ABSENT;
}

ke_status kei_inventory_find(const kei_inventory *inventory, const char *text, const kei_item **out,
                             ke_error *err)
{
    uint32_t index = kei_named_index(&inventory->by_id, text);
    if (index == KEI_ABSENT)
        index = index_of_uuid(inventory, text);
    if (index != KEI_ABSENT) {
        *out = &inventory->items[index];
        return KE_OK;
    }
    kei_name_guess guess = { .nearest.wanted = text };
    for (size_t i = 0; i < inventory->item_count; i++)
        kei_name_guess_offer(&guess, inventory->items[i].asset.name);
    return kei_fail_unknown_asset(err, inventory->path, &guess);
}

void kei_inventory_chain(const kei_inventory *inventory, const kei_item *item, kei_buffer *chain)
{
    size_t length = 1;
    for (const kei_item *step = item; step->via != KEI_ABSENT; length++)
        step = &inventory->items[step->via];
    const kei_item **steps = kei_buffer_extend(chain, length * sizeof *steps);
    if (!steps)
        return;
    steps[--length] = item;
    for (; length > 0; length--)
        steps[length - 1] = &inventory->items[steps[length]->via];
}
