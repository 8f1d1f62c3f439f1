#include "base/table.h"

#include "base/pages.h"

#include <stdlib.h>

/* Open addressing with linear probing, at most half full. */
typedef struct kei_table_slot {
    uint64_t key;
    uint32_t value;
    bool used;
} slot;

static slot *slot_for(const kei_table *table, uint64_t key)
{
    const size_t mask = table->capacity - 1;
    size_t index = key & mask;
    while (table->slots[index].used && table->slots[index].key != key)
        index = (index + 1) & mask;
    return &table->slots[index];
}

bool kei_table_reserve(kei_table *table, size_t count)
{
    if (count <= table->capacity / 2)
        return true;
    kei_table larger = { .capacity = 16, .count = table->count, .failed = table->failed };
    while (larger.capacity / 2 < count)
        larger.capacity *= 2;
    larger.slots = calloc(larger.capacity, sizeof *larger.slots);
    if (!larger.slots) {
        table->failed = true;
        return false;
    }
    kei_pages_prefer_huge(larger.slots, larger.capacity * sizeof *larger.slots);
    for (size_t i = 0; i < table->capacity; i++) {
        if (table->slots[i].used)
            *slot_for(&larger, table->slots[i].key) = table->slots[i];
    }
    free(table->slots);
    *table = larger;
    return true;
}

uint32_t kei_table_get(const kei_table *table, uint64_t key)
{
    if (table->count == 0)
        return KEI_ABSENT;
    const slot *found = slot_for(table, key);
    return found->used ? found->value : KEI_ABSENT;
}

uint32_t kei_table_add(kei_table *table, uint64_t key, uint32_t value)
{
    if (!kei_table_reserve(table, table->count + 1))
        return kei_table_get(table, key);
    slot *found = slot_for(table, key);
    if (found->used)
        return found->value;
    *found = (slot){ .key = key, .value = value, .used = true };
    table->count++;
    return KEI_ABSENT;
}

void kei_table_set(kei_table *table, uint64_t key, uint32_t value)
{
    if (kei_table_add(table, key, value) != KEI_ABSENT)
        slot_for(table, key)->value = value;
}

void kei_table_free(kei_table *table)
{
    free(table->slots);
    *table = (kei_table){ 0 };
}
