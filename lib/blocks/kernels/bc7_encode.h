/* Fits and packs BC7 blocks whose method and variant have been chosen. */
#ifndef KE_BLOCKS_KERNELS_BC7_ENCODE_H
#define KE_BLOCKS_KERNELS_BC7_ENCODE_H

#include "blocks/bc7.h"
#include "blocks/kernels/bit_writer.h"
#include "blocks/kernels/indices.h"
#include "blocks/kernels/line.h"
#include "blocks/kernels/planning.h"

static inline void put_pair(bit_writer *out, vuint first, vuint last, int bits)
{
    put(out, first | last << bits, 2 * bits);
}

static inline void put_header(bit_writer *out, int mode, vuint variant)
{
    put(out, splat_uint(1u << mode), mode + 1);
    put(out, variant, kei_bc7_modes[mode].variant_bits);
}

/* `squeezed` counts the anchors, besides pixel 0, whose top bits are gone already. */
static inline void put_indices(bit_writer *out, packed_indices indices, int bits, int squeezed)
{
    put(out, indices.upper & ((1u << (bits - 1)) - 1), bits - 1);
    put(out, indices.upper >> bits, 7 * bits);
    put(out, indices.lower, 8 * bits - squeezed);
}

/* What a method stores. The second line is that of a channel with its own indices. */
typedef struct recipe {
    int number;
    const kei_bc7_mode *mode;
    int swapped;  /* 1 if the first line has the second set of indices */
    int channels; /* that the first line is fitted to */
    float alpha;  /* of its endpoints, where alpha is not fitted */
    int index_bits[2];
    line_format lines[2];
    const kei_line_effort *effort;
} recipe;

static line_format bc7_line_format(int bits, kei_parity parity, int index_bits)
{
    const channel_format channel = channel_format_of(bits, parity != KEI_PARITY_NONE);
    return (line_format){
        .channel = { channel, channel, channel, channel },
        .parity = parity,
        .steps = (float)((1 << index_bits) - 1),
        .weight_unit = 64,
        .rounding = 0.5f,
    };
}

static recipe recipe_for(kei_bc7_method method, const kei_line_effort *effort)
{
    const bool has_flat_alpha = method == KEI_BC7_MODE_6_OPAQUE || method == KEI_BC7_MODE_6_CLEAR;
    recipe out = { .swapped = method == KEI_BC7_MODE_4_SWAPPED, .effort = effort };
    out.number = has_flat_alpha ? 6 : (int)method;
    if (out.swapped)
        out.number = 4;
    out.mode = &kei_bc7_modes[out.number];
    out.channels = method == KEI_BC7_MODE_6 || method == KEI_BC7_MODE_7 ? 4 : 3;
    out.alpha = method == KEI_BC7_MODE_6_CLEAR ? 0 : 255;
    out.index_bits[out.swapped] = out.mode->index_bits;
    out.index_bits[!out.swapped] = out.mode->second_index_bits;

    out.lines[0] = bc7_line_format(out.mode->colour_bits, out.mode->parity, out.index_bits[0]);
    out.lines[1] = bc7_line_format(out.mode->alpha_bits, out.mode->parity, out.index_bits[1]);
    if (has_flat_alpha)
        out.lines[0].parity = method == KEI_BC7_MODE_6_OPAQUE ? KEI_PARITY_ODD : KEI_PARITY_EVEN;
    return out;
}

/* A line as the block stores it. */
typedef struct stored_line {
    vuint code[2][4];
    packed_indices indices;
} stored_line;

/* Turns the line round where the anchor's index would have its top bit set. */
SPECIALISED void store_line(const line *fit, vuint members, vuint anchor, int index_bits,
                            int channels, stored_line *out)
{
    out->indices = pack_indices(fit->index, index_bits);
    const vuint turn = orient_indices(&out->indices, members, anchor, index_bits);
    for (int c = 0; c < channels; c++) {
        for (int end = 0; end < 2; end++)
            out->code[end][c] =
                to_uint(pick(turn, fit->codes.at[1 - end][c], fit->codes.at[end][c]));
    }
}

SPECIALISED void pack_subsets(int number, vuint variant, const stored_line *lines,
                              const lane_partitions *split, bit_writer *out)
{
    const kei_bc7_mode *mode = &kei_bc7_modes[number];
    const int parity_bits = mode->parity != KEI_PARITY_NONE;

    put_header(out, number, variant);

    for (int c = 0; c < (mode->alpha_bits ? 4 : 3); c++) {
        for (int s = 0; s < mode->subsets; s++) {
            const vuint first = lines[s].code[0][c] >> parity_bits;
            const vuint last = lines[s].code[1][c] >> parity_bits;
            put_pair(out, first, last, mode->colour_bits);
        }
    }
    packed_indices indices = { 0 };
    for (int s = 0; s < mode->subsets; s++) {
        if (mode->parity != KEI_PARITY_NONE)
            put(out, lines[s].code[0][0] & 1, 1);
        if (mode->parity == KEI_PARITY_EACH)
            put(out, lines[s].code[1][0] & 1, 1);
        merge_indices(&indices, lines[s].indices);
    }
    if (mode->subsets == 3)
        squeeze_anchor(&indices, umax(split->anchor[1], split->anchor[2]), mode->index_bits);
    if (mode->subsets > 1)
        squeeze_anchor(&indices, umin(split->anchor[1], split->anchor[mode->subsets - 1]),
                       mode->index_bits);
    put_indices(out, indices, mode->index_bits, mode->subsets - 1);
}

/* The modes in which one index serves all of a pixel's channels. Returns the error. */
static inline vfloat encode_subsets(const recipe *how, const pixels *block, vuint partition,
                                    bit_writer *out)
{
    lane_partitions split;
    stored_line lines[3];
    vfloat error = { 0 };

    look_up_partitions(partition, how->mode->subsets, &split);
    for (int s = 0; s < how->mode->subsets; s++) {
        line fit;
        if (how->channels == 4) {
            fit_rgba(block, split.members[s], &how->lines[0], how->effort, &fit);
        } else {
            fit_rgb(block, split.members[s], &how->lines[0], how->effort, &fit);
            fit.codes.at[0][3] = fit.codes.at[1][3] = splat(how->alpha);
        }
        store_line(&fit, split.members[s], split.anchor[s], how->index_bits[0], 4, &lines[s]);
        error += fit.error;
    }
    pack_subsets(how->number, partition, lines, &split, out);
    return error;
}

/* Takes the channel that the rotation names out of the block, and puts alpha in its place. */
static inline void rotate(pixels *block, vuint rotation, pixels *apart)
{
    for (int i = 0; i < 16; i++) {
        const vfloat alpha = block->at[i][3];
        vfloat taken = alpha;
        for (int c = 0; c < 3; c++) {
            const vuint trades = equal(rotation, splat_uint((uint32_t)c + 1));
            taken = pick(trades, block->at[i][c], taken);
            block->at[i][c] = pick(trades, alpha, block->at[i][c]);
        }
        apart->at[i][0] = taken;
    }
}

/* Modes 4 and 5, in which one channel has indices of its own. Returns the error. */
static inline vfloat encode_two_planes(const recipe *how, pixels *block, vuint rotation,
                                       bit_writer *out)
{
    const kei_bc7_mode *mode = how->mode;
    const vuint everyone = splat_uint(0xffff);
    pixels apart;
    line fits[2];
    stored_line lines[2];

    rotate(block, rotation, &apart);
    fit_rgb(block, everyone, &how->lines[0], how->effort, &fits[0]);
    fit_channel(&apart, &how->lines[1], how->effort, &fits[1]);
    store_line(&fits[0], everyone, splat_uint(0), how->index_bits[0], 3, &lines[0]);
    store_line(&fits[1], everyone, splat_uint(0), how->index_bits[1], 1, &lines[1]);

    put_header(out, how->number, rotation | (uint32_t)how->swapped << 2);
    for (int c = 0; c < 3; c++)
        put_pair(out, lines[0].code[0][c], lines[0].code[1][c], mode->colour_bits);
    put_pair(out, lines[1].code[0][0], lines[1].code[1][0], mode->alpha_bits);
    put_indices(out, lines[how->swapped].indices, mode->index_bits, 0);
    put_indices(out, lines[!how->swapped].indices, mode->second_index_bits, 0);
    return fits[0].error + fits[1].error;
}

static void encode_bc7(kei_block_batch *batch, const kei_block_queue *queue, unsigned method,
                       const kei_line_effort *effort)
{
    const recipe how = recipe_for(method, effort);
    const bool has_two_planes = how.mode->second_index_bits > 0;

    for (size_t first = 0; first < queue->count; first += LANES) {
        const uint32_t *entries = &queue->entries[first];
        const vuint variant = load_lanes(entries) & KEI_PLAN_VARIANT_MASK;
        pixels block;
        if (has_two_planes || how.channels == 4)
            load_entries(batch, entries, 4, &block);
        else
            load_entries(batch, entries, 3, &block);

        vuint words[4];
        bit_writer writer = { .word = words };
        const vfloat error = has_two_planes ? encode_two_planes(&how, &block, variant, &writer)
                                            : encode_subsets(&how, &block, variant, &writer);
        keep_better_blocks(batch, entries, words, error);
    }
}

#endif
