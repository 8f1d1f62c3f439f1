/* The few plans with the lowest estimates, kept in order without a branch. */
#ifndef KE_BCN_KERNELS_SHORTLIST_H
#define KE_BCN_KERNELS_SHORTLIST_H

#include "bcn/kernels/vector.h"

typedef struct shortlist {
    vuint plans[KEI_MOST_PLANS];
    int length;
} shortlist;

static inline void start_shortlist(shortlist *list, int length)
{
    list->length = length;
    for (int rank = 0; rank < length; rank++)
        list->plans[rank] = splat_uint(KEI_PLAN_NONE);
}

/* The estimate must be positive, and the label within KEI_PLAN_MASK. */
static inline void add_to_shortlist(shortlist *list, vfloat estimate, uint32_t label)
{
    vuint plan = (bits_of(estimate) & ~(uint32_t)KEI_PLAN_MASK) | label;
    for (int rank = 0; rank < list->length; rank++) {
        const vuint held = list->plans[rank];
        list->plans[rank] = umin(held, plan);
        plan = umax(held, plan);
    }
}

#endif
