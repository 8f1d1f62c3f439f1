/* A union-find forest, in which no item is numbered below its parent. */
#ifndef KE_COOKERS_MODEL_SCENE_DISJOINT_SETS_H
#define KE_COOKERS_MODEL_SCENE_DISJOINT_SETS_H

#include "base/arena.h"
#include "runtime/bytes.h"

/* Gives the parents of `count` items that are each alone. */
static inline uint32_t *kei_sets_new(kei_arena *arena, uint32_t count)
{
    uint32_t *parents = KEI_NEW(arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        parents[i] = i;
    return parents;
}

static inline uint32_t kei_sets_root(uint32_t *parents, uint32_t item)
{
    while (parents[item] != item) {
        parents[item] = parents[parents[item]];
        item = parents[item];
    }
    return item;
}

static inline void kei_sets_join(uint32_t *parents, uint32_t first, uint32_t second)
{
    const uint32_t a = kei_sets_root(parents, first);
    const uint32_t b = kei_sets_root(parents, second);
    parents[KEI_MAX(a, b)] = KEI_MIN(a, b);
}

/* Replaces each item's parent with the number of its set, and gives how many there are. */
static inline uint32_t kei_sets_number(uint32_t *parents, uint32_t count)
{
    uint32_t sets = 0;
    for (uint32_t i = 0; i < count; i++)
        parents[i] = parents[i] == i ? sets++ : parents[parents[i]];
    return sets;
}

#endif
