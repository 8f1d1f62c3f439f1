/* Predicts the error of BC7's modes from a block's statistics, and shortlists the best. */
#ifndef KE_BLOCKS_KERNELS_BC7_PLAN_H
#define KE_BLOCKS_KERNELS_BC7_PLAN_H

#include "blocks/bc7.h"
#include "blocks/kernels/partitions.h"
#include "blocks/kernels/planning.h"

/* A method loses all the spread across its lines, a share of the spread along them to its indices,
 * and a constant amount to its endpoints. */
typedef struct loss {
    float along;
    float apart;        /* the share of the spread of a channel that has its own indices */
    float endpoints[2]; /* in a block of three channels, and of four */
} loss;

static const loss losses[KEI_BC7_METHODS] = {
    [KEI_BC7_MODE_0] = { 0.008f, 0, { 250, 0 } },
    [KEI_BC7_MODE_1] = { 0.011f, 0, { 28, 0 } },
    [KEI_BC7_MODE_2] = { 0.03f, 0, { 150, 0 } },
    [KEI_BC7_MODE_3] = { 0.05f, 0, { 8, 0 } },
    [KEI_BC7_MODE_4] = { 0.06f, 0.014f, { 75, 160 } },
    [KEI_BC7_MODE_4_SWAPPED] = { 0.015f, 0.05f, { 80, 120 } },
    [KEI_BC7_MODE_5] = { 0.07f, 0.045f, { 8, 11 } },
    [KEI_BC7_MODE_6] = { 0.0032f, 0, { 0, 11 } },
    [KEI_BC7_MODE_6_OPAQUE] = { 0.0032f, 0, { 11, 0 } },
    [KEI_BC7_MODE_6_CLEAR] = { 0.0032f, 0, { 11, 0 } },
    [KEI_BC7_MODE_7] = { 0.03f, 0, { 0, 55 } },
};

static inline void offer(candidates *list, kei_bc7_method method, int variant, spread lines,
                         int channels)
{
    const loss *lost = &losses[method];
    const vfloat estimate =
        lines.across + lines.along * lost->along + lost->endpoints[channels - 3];
    add_candidate(list, estimate, (uint32_t)((int)method << KEI_PLAN_METHOD_SHIFT | variant));
}

/* Alpha often has just two levels, and then its spread says nothing of its error. So its levels
 * are tried, less the share that least squares will win back. */
static inline void offer_alpha_apart(candidates *list, const pixels *block, spread colour)
{
    const vfloat coarse = error_of_levels(block, 3, 3) * 0.75f;
    const vfloat fine = error_of_levels(block, 3, 7) * 0.85f;
    offer(list, KEI_BC7_MODE_4, 0, plus_error(colour, fine), 4);
    offer(list, KEI_BC7_MODE_4_SWAPPED, 0, plus_error(colour, coarse), 4);
    offer(list, KEI_BC7_MODE_5, 0, plus_error(colour, coarse), 4);
}

SPECIALISED void offer_whole(candidates *list, const kei_block_batch *batch,
                             const uint32_t entries[LANES], kei_bc7_method mode_6, int channels)
{
    pixels block;
    moments sums = { 0 };
    scatter spreading;
    load_entries(batch, entries, channels, &block);
    for (int i = 0; i < 16; i++)
        add_pixel(&sums, block.at[i], channels);
    scatter_of(&sums, splat(1.0f / 16), channels, &spreading);

    const spread whole = spread_of(&spreading, channels, -1);
    offer(list, mode_6, 0, whole, channels);

    static const kei_bc7_method two_planes[] = { KEI_BC7_MODE_4, KEI_BC7_MODE_4_SWAPPED,
                                                 KEI_BC7_MODE_5 };
    for (int c = 0; c < 3; c++) {
        const spread others = spread_of(&spreading, channels, c);
        for (size_t m = 0; m < KEI_COUNT(two_planes); m++) {
            const vfloat apart = spreading.at[c][c] * losses[two_planes[m]].apart;
            offer(list, two_planes[m], c + 1, plus_error(others, apart), channels);
        }
    }
    if (channels == 3)
        offer(list, KEI_BC7_MODE_5, 0, whole, channels);
    else
        offer_alpha_apart(list, &block, spread_of(&spreading, 4, 3));
}

static void plan_bc7_whole(kei_block_batch *batch, const kei_block_queue *queue,
                           kei_alpha_kind alpha)
{
    const kei_bc7_method flat_alpha =
        alpha == KEI_BLOCK_OPAQUE ? KEI_BC7_MODE_6_OPAQUE : KEI_BC7_MODE_6_CLEAR;

    for (size_t first = 0; first < queue->count; first += LANES) {
        const uint32_t *entries = &queue->entries[first];
        candidates list;
        list.count = 0;
        if (alpha == KEI_BLOCK_TRANSLUCENT)
            offer_whole(&list, batch, entries, KEI_BC7_MODE_6, 4);
        else
            offer_whole(&list, batch, entries, flat_alpha, 3);
        store_shortlists(batch, entries, &list);
    }
}

SPECIALISED void offer_splits(candidates *list, const kei_block_batch *batch,
                              const uint32_t entries[LANES], const kei_partition_search *search,
                              int channels)
{
    pixels block;
    block_moments sums;
    load_entries(batch, entries, channels, &block);
    take_moments(&block, channels, &sums);

    moving_subset second = { 0 };
    for (int rank = search->first; rank < search->end; rank++) {
        const int number = kei_partitions_by_use[rank];
        const spread lines =
            spread_in_two(&sums, kei_partitions_of_two[number].members[1], channels, &second);
        if (channels == 4) {
            offer(list, KEI_BC7_MODE_7, number, lines, channels);
        } else {
            offer(list, KEI_BC7_MODE_1, number, lines, channels);
            offer(list, KEI_BC7_MODE_3, number, lines, channels);
        }
    }
    if (channels == 4 || !search->three_subsets)
        return;

    moving_subset thirds[3] = { 0 };
    for (int number = 0; number < 64; number++) {
        const spread lines = spread_in_three(&sums, number, thirds);
        offer(list, KEI_BC7_MODE_2, number, lines, channels);
        if (number < 16)
            offer(list, KEI_BC7_MODE_0, number, lines, channels);
    }
}

static void plan_bc7_split(kei_block_batch *batch, const kei_block_queue *queue,
                           kei_alpha_kind alpha, const kei_partition_search *search)
{
    for (size_t first = 0; first < queue->count; first += LANES) {
        const uint32_t *entries = &queue->entries[first];
        candidates list;
        load_shortlists(batch, entries, &list);
        if (alpha == KEI_BLOCK_OPAQUE)
            offer_splits(&list, batch, entries, search, 3);
        else
            offer_splits(&list, batch, entries, search, 4);
        store_shortlists(batch, entries, &list);
    }
}

#endif
