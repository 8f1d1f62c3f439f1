/* What the kernels of BC7 and ASTC share: blocks from a queue, their plans, and their results. */
#ifndef KE_BLOCKS_KERNELS_PLANNING_H
#define KE_BLOCKS_KERNELS_PLANNING_H

#include "blocks/kernels/scatter.h"
#include "blocks/kernels/shortlist.h"

_Static_assert(LANES <= KEI_QUEUE_PADDING + 1, "the last vector of a queue must be full");

SPECIALISED void load_entries(const kei_block_batch *batch, const uint32_t entries[LANES],
                              int channels, pixels *out)
{
    const uint8_t *tiles[LANES];
    for (size_t lane = 0; lane < LANES; lane++)
        tiles[lane] = batch->tiles[kei_entry_block(entries[lane])].bytes;
    load_pixels(tiles, channels, out);
}

/* The error of a channel that has its own indices is lost whole, like the spread across a line. */
static inline spread plus_error(spread others, vfloat error)
{
    return (spread){ others.along, others.across + error };
}

static inline void load_shortlists(const kei_block_batch *batch, const uint32_t entries[LANES],
                                   candidates *list)
{
    list->count = (size_t)batch->effort->plans;
    for (size_t rank = 0; rank < list->count; rank++) {
        uint32_t plans[LANES];
        for (size_t lane = 0; lane < LANES; lane++)
            plans[lane] = batch->shortlists[rank][kei_entry_block(entries[lane])];
        list->plans[rank] = load_lanes(plans);
    }
}

/* A method's plans tend to be misjudged alike, so each one drawn counts against the others. */
static inline void store_shortlists(kei_block_batch *batch, const uint32_t entries[LANES],
                                    candidates *list)
{
    for (int rank = 0; rank < batch->effort->plans; rank++) {
        const vuint plan = best_candidate(list);
        for (size_t lane = 0; lane < LANES; lane++)
            batch->shortlists[rank][kei_entry_block(entries[lane])] = lane_of(&plan, lane);
        if (rank + 1 < batch->effort->plans)
            remove_candidate(list, plan, DOUBLED_ESTIMATE);
    }
}

/* The error of one channel on evenly spaced levels between its extremes. */
static inline vfloat error_of_levels(const pixels *block, int channel, float steps)
{
    vfloat low = block->at[0][channel];
    vfloat high = low;
    for (int i = 1; i < 16; i++) {
        low = vmin(low, block->at[i][channel]);
        high = vmax(high, block->at[i][channel]);
    }
    const vfloat scale = steps / (high - low + TINY);
    vfloat error = { 0 };
    for (int i = 0; i < 16; i++) {
        const vfloat position = (block->at[i][channel] - low) * scale;
        error += square(position - vround(position));
    }
    return error / square(scale);
}

/* Writes the blocks whose error is the lowest yet. */
static inline void keep_better_blocks(kei_block_batch *batch, const uint32_t entries[LANES],
                                      const vuint words[4], vfloat error)
{
    uint8_t discarded[16];
    uint8_t *targets[LANES];
    float errors[LANES];
    memcpy(errors, &error, sizeof errors);

    for (size_t lane = 0; lane < LANES; lane++) {
        const size_t block = kei_entry_block(entries[lane]);
        targets[lane] = discarded;
        if (errors[lane] < batch->errors[block]) {
            targets[lane] = batch->blocks + 16 * block;
            batch->errors[block] = errors[lane];
            batch->winners[block] = (uint16_t)entries[lane];
        }
    }
    store_row(targets, words);
}

#endif
