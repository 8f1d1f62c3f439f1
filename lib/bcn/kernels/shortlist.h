/* Collects plans, and draws them out from the lowest estimate up, without a branch. */
#ifndef KE_BCN_KERNELS_SHORTLIST_H
#define KE_BCN_KERNELS_SHORTLIST_H

#include "bcn/kernels/vector.h"

/* A shortlist so far, two modes for each partition of two, and modes 0 and 2. */
enum {
    MOST_CANDIDATES = KEI_MOST_PLANS + 2 * 64 + 16 + 64
};

typedef struct candidates {
    vuint plans[MOST_CANDIDATES];
    size_t count;
} candidates;

/* The estimate must be positive, and the label unique and within KEI_PLAN_MASK. */
static inline void add_candidate(candidates *all, vfloat estimate, uint32_t label)
{
    all->plans[all->count++] = (bits_of(estimate) & ~(uint32_t)KEI_PLAN_MASK) | label;
}

/* The best plan that is worse than `previous`, which starts as zero; else KEI_PLAN_NONE. */
static inline vuint next_best(const candidates *all, vuint previous)
{
    /* Subtraction wraps the plans that were drawn already round to the far end. */
    const vuint floor = umin(previous + 1, splat_uint(KEI_PLAN_NONE));
    vuint least = KEI_PLAN_NONE - floor;
    for (size_t i = 0; i < all->count; i++)
        least = umin(least, all->plans[i] - floor);
    return floor + least;
}

#endif
