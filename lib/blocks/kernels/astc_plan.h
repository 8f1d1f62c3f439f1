/* Predicts the error of our ASTC methods from a block's statistics, and shortlists the best. */
#ifndef KE_BLOCKS_KERNELS_ASTC_PLAN_H
#define KE_BLOCKS_KERNELS_ASTC_PLAN_H

#include "blocks/astc.h"
#include "blocks/kernels/partitions.h"
#include "blocks/kernels/planning.h"

/* Makes a plan that is never drawn, and that no handicap can wrap round. */
#define BARRED_ESTIMATE 0x1.8p127f

static inline void offer_astc(candidates *list, int number, int variant, spread lines)
{
    const kei_astc_method *method = &kei_astc_methods[number];
    add_candidate(list, lines.across + lines.along * method->along + method->rounding,
                  (uint32_t)(number << KEI_PLAN_METHOD_SHIFT | variant));
}

/* What the plans with one subset need to know. */
typedef struct astc_survey {
    pixels block;
    spread whole;
    spread without[4]; /* each channel */
    vfloat variance[3];
    vuint has_hue;
} astc_survey;

SPECIALISED void survey_blocks(const kei_block_batch *batch, const uint32_t entries[LANES],
                               int channels, astc_survey *out)
{
    moments sums = { 0 };
    vfloat hue = { 0 };
    load_entries(batch, entries, channels, &out->block);
    for (int i = 0; i < 16; i++) {
        const vfloat *pixel = out->block.at[i];
        add_pixel(&sums, pixel, channels);
        hue += square(pixel[0] - pixel[1]) + square(pixel[2] - pixel[1]);
    }
    out->has_hue = less(splat(0), hue);

    scatter spreading;
    scatter_of(&sums, splat(1.0f / 16), channels, &spreading);
    out->whole = spread_of(&spreading, channels, -1);
    for (int c = 0; c < channels; c++)
        out->without[c] = spread_of(&spreading, channels, c);
    for (int c = 0; c < 3; c++)
        out->variance[c] = spreading.at[c][c];
}

static inline void offer_astc_whole(candidates *list, const astc_survey *survey, int number)
{
    const kei_astc_method *method = &kei_astc_methods[number];
    const bool is_grey = method->colours < KEI_ASTC_RGB;
    const vfloat barred = is_grey ? only(survey->has_hue, splat(BARRED_ESTIMATE)) : splat(0);
    if (method->layout == KEI_ASTC_ONE_LINE)
        offer_astc(list, number, 0, plus_error(survey->whole, barred));
    if (method->layout != KEI_ASTC_TWO_PLANES)
        return;

    for (int c = 0; c < 3 && !is_grey; c++)
        offer_astc(list, number, c,
                   plus_error(survey->without[c], survey->variance[c] * method->apart));
    if (kei_astc_has_alpha(method)) {
        const float steps = (float)kei_astc_top_rank(&kei_astc_ranges[method->weights]);
        const vfloat error = error_of_levels(&survey->block, 3, steps) * 0.75f;
        offer_astc(list, number, 3, plus_error(survey->without[3], error + barred));
    }
}

static void plan_astc_whole(kei_block_batch *batch, const kei_block_queue *queue,
                            kei_alpha_kind alpha)
{
    const bool has_alpha = alpha != KEI_BLOCK_OPAQUE;
    for (size_t first = 0; first < queue->count; first += LANES) {
        const uint32_t *entries = &queue->entries[first];
        astc_survey survey;
        if (has_alpha)
            survey_blocks(batch, entries, 4, &survey);
        else
            survey_blocks(batch, entries, 3, &survey);

        candidates list;
        list.count = 0;
        for (int number = 0; number < KEI_MOST_METHODS; number++) {
            if (kei_astc_has_alpha(&kei_astc_methods[number]) == has_alpha)
                offer_astc_whole(&list, &survey, number);
        }
        store_shortlists(batch, entries, &list);
    }
}

SPECIALISED void offer_astc_splits(candidates *list, const kei_block_batch *batch,
                                   const uint32_t entries[LANES],
                                   const kei_partition_search *search, int channels)
{
    pixels block;
    block_moments sums;
    load_entries(batch, entries, channels, &block);
    take_moments(&block, channels, &sums);

    moving_subset moving = { 0 };
    for (int place = search->first; place < search->end; place++) {
        /* Either subset will do, so the one that is nearer to the last is taken. */
        const uint32_t members = kei_astc_partitions[place].members;
        const bool is_far = __builtin_popcount(members ^ moving.members) > 8;
        const spread lines =
            spread_in_two(&sums, is_far ? members ^ 0xffff : members, channels, &moving);
        if (channels == 4) {
            offer_astc(list, KEI_ASTC_RGBA_SPLIT, place, lines);
        } else {
            offer_astc(list, KEI_ASTC_RGB_SPLIT, place, lines);
            offer_astc(list, KEI_ASTC_RGB_SPLIT + 1, place, lines);
        }
    }
}

static void plan_astc_split(kei_block_batch *batch, const kei_block_queue *queue,
                            kei_alpha_kind alpha, const kei_partition_search *search)
{
    for (size_t first = 0; first < queue->count; first += LANES) {
        const uint32_t *entries = &queue->entries[first];
        candidates list;
        load_shortlists(batch, entries, &list);
        if (alpha == KEI_BLOCK_OPAQUE)
            offer_astc_splits(&list, batch, entries, search, 3);
        else
            offer_astc_splits(&list, batch, entries, search, 4);
        store_shortlists(batch, entries, &list);
    }
}

#endif
