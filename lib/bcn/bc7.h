/* What the BC7 encoder's driver and its kernels share.
 *
 * A plan is a method and a variant that might suit a block, with an estimate of the error. Kernels
 * keep a shortlist of the most promising plans for each block. The driver then sorts the blocks
 * into queues by method, so that all the lanes of a vector do the same work. */
#ifndef KE_BCN_BC7_H
#define KE_BCN_BC7_H

#include "bcn/tile.h"

#include <stdbool.h>
#include <stddef.h>

/* The eight modes by their numbers, and some special uses of them. */
typedef enum kei_bc7_method {
    KEI_BC7_MODE_0,
    KEI_BC7_MODE_1,
    KEI_BC7_MODE_2,
    KEI_BC7_MODE_3,
    KEI_BC7_MODE_4,
    KEI_BC7_MODE_5,
    KEI_BC7_MODE_6,
    KEI_BC7_MODE_7,
    KEI_BC7_MODE_4_SWAPPED, /* colour has the finer indices */
    KEI_BC7_MODE_6_OPAQUE,  /* alpha is exactly 255 */
    KEI_BC7_MODE_6_CLEAR,   /* alpha is exactly 0 */
    KEI_BC7_METHODS
} kei_bc7_method;

typedef enum kei_bc7_alpha {
    KEI_BC7_OPAQUE,
    KEI_BC7_CLEAR,
    KEI_BC7_TRANSLUCENT,
    KEI_BC7_ALPHA_KINDS
} kei_bc7_alpha;

/* A plan is the estimate's float with its lowest bits replaced, so plans sort as integers. */
enum {
    KEI_PLAN_VARIANT_MASK = 0x3f,
    KEI_PLAN_METHOD_SHIFT = 6,
    KEI_PLAN_MASK = 0x3ff,
    KEI_PLAN_NONE = 0x7f000000,
    KEI_MOST_PLANS = 16,
};

/* How hard to work on one pair of endpoints. */
typedef struct kei_line_effort {
    int starts;   /* first guesses, each of which is refined */
    int rounds;   /* of choosing indices for the endpoints and endpoints for the indices */
    int nudges;   /* passes that try each endpoint's neighbours */
    bool measure; /* whether the error is wanted; any count above 1, or any nudge, needs it */
} kei_line_effort;

typedef struct kei_bc7_effort {
    int plans;         /* the length of the shortlists */
    float split_above; /* the estimate from which partitions are worth searching */
    int partitions;    /* how many of the 64 are searched */
    bool three_subsets;
    float retry_below; /* a further plan is tried if it promises less than this times the error */
    kei_line_effort trial;
    kei_line_effort polish; /* spent on the winning plan, if it has any starts */
} kei_bc7_effort;

typedef struct kei_bc7_queue {
    size_t count;
    uint16_t blocks[KEI_BCN_BATCH];
    uint16_t plans[KEI_BCN_BATCH]; /* method and variant */
} kei_bc7_queue;

typedef struct kei_bc7_batch {
    const kei_bc7_effort *effort;
    const kei_bcn_tile *tiles;
    uint8_t *blocks;
    uint32_t shortlists[KEI_MOST_PLANS][KEI_BCN_BATCH];
    float errors[KEI_BCN_BATCH];     /* of the blocks written so far */
    uint16_t winners[KEI_BCN_BATCH]; /* the method and variant that made them */
} kei_bc7_batch;

#endif
