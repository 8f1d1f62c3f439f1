/* What the driver of the BC7 and ASTC encoders shares with their kernels.
 *
 * A plan is a method and a variant that might suit a block, with an estimate of the error. Kernels
 * keep a shortlist of the most promising plans for each block. The driver then sorts the blocks
 * into queues by method, so that all the lanes of a vector do the same work. */
#ifndef KE_BLOCKS_PLANS_H
#define KE_BLOCKS_PLANS_H

#include "blocks/blocks.h"
#include "blocks/tile.h"

#include <stdbool.h>
#include <stddef.h>

typedef enum kei_alpha_kind {
    KEI_BLOCK_OPAQUE,
    KEI_BLOCK_CLEAR,
    KEI_BLOCK_TRANSLUCENT,
    KEI_ALPHA_KINDS
} kei_alpha_kind;

/* A plan is the estimate's float with its lowest bits replaced, so plans sort as integers. */
enum {
    KEI_PLAN_VARIANT_MASK = 0x3f,
    KEI_PLAN_METHOD_SHIFT = 6,
    KEI_MOST_METHODS = 16,
    KEI_PLAN_MASK = 0x3ff,
    KEI_PLAN_NONE = 0x7f000000,
    KEI_MOST_PLANS = 10,
};

/* How hard to work on one pair of endpoints. All zero is a quick fit. */
typedef struct kei_line_effort {
    int starts;       /* first guesses, at most 13 */
    int refits;       /* of the best line so far, to its own indices */
    int nudges;       /* passes over the best line that try its endpoints' neighbours */
    bool thorough;    /* parity bits and indices are tried out, not predicted */
    bool skips_error; /* a quick fit gives its error as 0 */
} kei_line_effort;

/* A search through some partitions, for the blocks that still promise to lose too much. */
typedef struct kei_partition_search {
    float above; /* the estimated error from which it pays */
    int first;   /* places in the format's list of partitions */
    int end;     /* zero for no search */
    bool three_subsets;
} kei_partition_search;

typedef struct kei_effort {
    kei_partition_search searches[2];
    int plans; /* how many are tried */
    kei_line_effort trial;
    kei_line_effort polish; /* spent on the winning plan, if it has any starts */
} kei_effort;

/* An entry is a block's number above a plan's method and variant. The last one is repeated, so that
 * kernels can take whole vectors. */
#define KEI_QUEUE_PADDING 15
typedef struct kei_block_queue {
    size_t count;
    uint32_t entries[KEI_BATCH + KEI_QUEUE_PADDING];
} kei_block_queue;

static inline uint32_t kei_entry(size_t block, uint32_t plan)
{
    return (uint32_t)block << 16 | (plan & KEI_PLAN_MASK);
}

static inline size_t kei_entry_block(uint32_t entry)
{
    return entry >> 16;
}

typedef struct kei_block_batch {
    const kei_effort *effort;
    const kei_tile *tiles;
    uint8_t *blocks;
    uint32_t shortlists[KEI_MOST_PLANS][KEI_BATCH];
    float errors[KEI_BATCH];     /* of the blocks written so far */
    uint16_t winners[KEI_BATCH]; /* the method and variant that made them */
} kei_block_batch;

typedef struct kei_planned_format {
    kei_effort efforts[KEI_QUALITY_BEST + 1];
    void (*write_solid)(const uint8_t colour[4], uint8_t *block);
} kei_planned_format;

typedef struct kei_planned_kernels {
    /* Starts the blocks' shortlists with the plans that have one subset. */
    void (*plan_whole)(kei_block_batch *batch, const kei_block_queue *queue, kei_alpha_kind alpha);
    /* Adds the plans that have more. */
    void (*plan_split)(kei_block_batch *batch, const kei_block_queue *queue, kei_alpha_kind alpha,
                       const kei_partition_search *search);
    /* Carries out the blocks' plans, all of one method, and keeps what lowers a block's error. */
    void (*encode)(kei_block_batch *batch, const kei_block_queue *queue, unsigned method,
                   const kei_line_effort *effort);
} kei_planned_kernels;

#endif
