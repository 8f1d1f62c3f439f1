/* A hash table from 64-bit keys, which must be well mixed (ids, hashes), to indices.
 * A zeroed table is ready to use. */
#ifndef KE_BASE_TABLE_H
#define KE_BASE_TABLE_H

#include <ke/core.h>

#define KEI_ABSENT UINT32_MAX

typedef struct kei_table {
    struct kei_table_slot *slots;
    size_t capacity;
    size_t count;
    bool failed; /* memory ran out, and some key was not stored */
} kei_table;

bool kei_table_reserve(kei_table *table, size_t count);

/* The key's value, or KEI_ABSENT. */
uint32_t kei_table_get(const kei_table *table, uint64_t key);

/* Stores a new key and gives KEI_ABSENT, or leaves a known one alone and gives its value. */
uint32_t kei_table_add(kei_table *table, uint64_t key, uint32_t value);

/* Stores a key, known or not. */
void kei_table_set(kei_table *table, uint64_t key, uint32_t value);

void kei_table_free(kei_table *table);

#endif
