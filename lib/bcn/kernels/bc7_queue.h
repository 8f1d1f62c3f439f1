/* Spreads the blocks of a BC7 queue over the lanes. */
#ifndef KE_BCN_KERNELS_BC7_QUEUE_H
#define KE_BCN_KERNELS_BC7_QUEUE_H

#include "bcn/kernels/vector.h"

typedef struct queued_blocks {
    const uint8_t *tiles[LANES];
    uint32_t blocks[LANES];
    uint32_t variants[LANES];
} queued_blocks;

static inline void take_from_queue(const kei_bc7_batch *batch, const kei_bc7_queue *queue,
                                   size_t first, queued_blocks *out)
{
    for (size_t lane = 0; lane < LANES; lane++) {
        const size_t item = item_in_lane(first, lane, queue->count);
        out->blocks[lane] = queue->blocks[item];
        out->variants[lane] = queue->plans[item] & KEI_PLAN_VARIANT_MASK;
        out->tiles[lane] = batch->tiles[queue->blocks[item]].bytes;
    }
}

#endif
