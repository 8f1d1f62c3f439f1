/* Fits and packs ASTC blocks whose method and variant have been chosen. */
#ifndef KE_BLOCKS_KERNELS_ASTC_ENCODE_H
#define KE_BLOCKS_KERNELS_ASTC_ENCODE_H

#include "blocks/kernels/astc_line.h"
#include "blocks/kernels/planning.h"

/* The lowest 11 bits of a block with a grid of 4x4 weights. */
static inline uint32_t block_mode_of(const astc_recipe *how)
{
    const uint32_t range = how->method->weights % 6 + 2;
    const uint32_t is_fine = how->method->weights / 6;
    return (uint32_t)(how->planes - 1) << 10 | is_fine << 9 | 2 << 5 | (range & 1) << 4 |
           range >> 1;
}

static inline vuint reverse_bits(vuint bits)
{
    bits = bits << 16 | bits >> 16;
    bits = (bits & 0x00ff00ff) << 8 | (bits >> 8 & 0x00ff00ff);
    bits = (bits & 0x0f0f0f0f) << 4 | (bits >> 4 & 0x0f0f0f0f);
    bits = (bits & 0x33333333) << 2 | (bits >> 2 & 0x33333333);
    return (bits & 0x55555555) << 1 | (bits >> 1 & 0x55555555);
}

/* The head and the endpoints, from the lowest bit up. */
static inline void pack_astc_colours(const astc_recipe *how, const astc_line *lines, int subsets,
                                     vuint seed, bit_writer out)
{
    const kei_astc_method *method = how->method;
    put(&out, splat_uint(block_mode_of(how) | (uint32_t)(subsets - 1) << 11), 13);
    if (subsets == 2)
        put(&out, seed, 12); /* two zeros after it say that the subsets have the same mode */
    put(&out, splat_uint(method->colours), 4);

    vfloat ranks[16];
    int count = 0;
    for (int s = 0; s < subsets; s++) {
        for (unsigned pair = 0; pair <= method->colours / 4; pair++) {
            const unsigned c = method->colours == KEI_ASTC_GREY_ALPHA ? 3 * pair : pair;
            ranks[count++] = lines[s].ranks.at[0][c];
            ranks[count++] = lines[s].ranks.at[1][c];
        }
    }
    put_sequence(&out, method->endpoints, ranks, count);
    *out.word = out.pending;
}

/* The weights, and then the channel of a second plane, from the highest bit down. */
static inline void pack_astc_weights(const astc_recipe *how, const astc_line *fit, vuint apart,
                                     vuint words[4])
{
    vfloat ranks[32];
    for (int plane = 0; plane < how->planes; plane++) {
        for (int i = 0; i < 16; i++)
            ranks[i * how->planes + plane] = vround(fit->index[plane][i]);
    }
    vuint mirrored[3] = { 0 };
    bit_writer out = { .word = mirrored };
    put_sequence(&out, how->method->weights, ranks, 16 * how->planes);
    if (how->planes == 2)
        put(&out, apart >> 1 | (apart & 1) << 1, 2);
    *out.word = out.pending;
    for (int i = 0; i < 3; i++)
        words[3 - i] |= reverse_bits(mirrored[i]);
}

/* Each lane's kei_astc_partition, with the seed in the upper half. */
static inline vuint look_up_astc_partitions(vuint places)
{
    uint32_t found[LANES];
    for (size_t lane = 0; lane < LANES; lane++) {
        const kei_astc_partition *partition = &kei_astc_partitions[lane_of(&places, lane)];
        found[lane] = partition->members | (uint32_t)partition->seed << 16;
    }
    return load_lanes(found);
}

/* Returns the error. */
static inline vfloat encode_astc_blocks(const astc_recipe *how, const pixels *block, vuint variant,
                                        vuint words[4])
{
    const int subsets = how->method->layout == KEI_ASTC_TWO_SUBSETS ? 2 : 1;
    const vuint partition = subsets == 2 ? look_up_astc_partitions(variant) : splat_uint(0);
    astc_line lines[2];
    for (int s = 0; s < subsets; s++) {
        const vuint members = (s == 0 ? ~partition : partition) & 0xffff;
        if (kei_astc_has_alpha(how->method))
            fit_astc_rgba(how, block, members, variant, &lines[s]);
        else
            fit_astc_rgb(how, block, members, variant, &lines[s]);
    }
    if (subsets == 2) {
        for (int i = 0; i < 16; i++)
            lines[0].index[0][i] += lines[1].index[0][i];
        lines[0].error += lines[1].error;
    }
    pack_astc_colours(how, lines, subsets, partition >> 16, (bit_writer){ .word = words });
    pack_astc_weights(how, &lines[0], variant, words);
    return lines[0].error;
}

static void encode_astc(kei_block_batch *batch, const kei_block_queue *queue, unsigned number,
                        const kei_line_effort *effort)
{
    const kei_astc_method *method = &kei_astc_methods[number];
    const astc_recipe how = {
        .method = method,
        .effort = effort,
        .planes = method->layout == KEI_ASTC_TWO_PLANES ? 2 : 1,
        .weights = level_scale_of(method->weights),
        .endpoints = level_scale_of(method->endpoints),
    };
    for (size_t first = 0; first < queue->count; first += LANES) {
        const uint32_t *entries = &queue->entries[first];
        pixels block;
        load_entries(batch, entries, 4, &block);

        vuint words[4] = { 0 };
        const vuint variant = load_lanes(entries) & KEI_PLAN_VARIANT_MASK;
        const vfloat error = encode_astc_blocks(&how, &block, variant, words);
        keep_better_blocks(batch, entries, words, error);
    }
}

#endif
