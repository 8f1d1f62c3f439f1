/* Unsigned BC6H. It interpolates the bits of half floats, which are close to their logarithm, and
 * the error is measured there too: so it is relative to each pixel's own brightness. */
#ifndef KE_BCN_KERNELS_BC6H_H
#define KE_BCN_KERNELS_BC6H_H

#include "bcn/bc6h.h"
#include "bcn/kernels/indices.h"
#include "bcn/kernels/line.h"
#include "bcn/kernels/partitions.h"
#include "bcn/kernels/shortlist.h"

static const struct {
    int partitions; /* how many of the most promising are fitted */
    int rounds;
} bc6h_efforts[] = {
    [KEI_BCN_FAST] = { 0, 1 },
    [KEI_BCN_DEFAULT] = { 1, 2 },
    [KEI_BCN_BEST] = { 8, 4 },
};

/* The endpoints of every subset, in one of the modes. */
typedef struct hdr_endpoints {
    vuint mode; /* a place in kei_bc6h_modes */
    endpoints of[2];
} hdr_endpoints;

/* The blocks written so far. */
typedef struct hdr_output {
    uint8_t *blocks;
    size_t count;
    vfloat error;
} hdr_output;

/* A half float on the scale of the endpoints, which the decoder multiplies by 31/64. */
static inline vfloat on_endpoint_scale(vuint half)
{
    const vfloat bits = to_float(half);
    const vuint is_positive = less(bits, splat(0x7c01)); /* and no NaN */
    return vfloor((only(is_positive, vmin(bits, splat(0x7bff))) + 0.5f) * (64.0f / 31));
}

static inline void load_hdr_pixels(const uint8_t *const tiles[LANES], pixels *out)
{
    for (size_t i = 0; i < 16; i += 2) {
        vuint words[4];
        load_row(tiles, 8 * i, words);
        for (size_t pixel = 0; pixel < 2; pixel++) {
            out->at[i + pixel][0] = on_endpoint_scale(words[2 * pixel] & 0xffff);
            out->at[i + pixel][1] = on_endpoint_scale(words[2 * pixel] >> 16);
            out->at[i + pixel][2] = on_endpoint_scale(words[2 * pixel + 1] & 0xffff);
        }
    }
}

/* A code stands for the middle of its interval, except that the outermost reach the ends. */
static inline vfloat hdr_value(vfloat code, int bits)
{
    const vfloat middle = vfloor((code + 0.5f) * (float)(1 << (16 - bits)));
    const vuint is_highest = less(splat((float)((1 << bits) - 2)), code);
    return only(less(splat(0), code), pick(is_highest, splat(0xffff), middle));
}

/* Rounds the endpoints for one mode, within reach of its differences. Returns the cost, as snap().
 */
static vfloat snap_hdr(const ideal_line ideal[2], const kei_bc6h_mode *mode, endpoints out[2])
{
    const int bits = mode->endpoint_bits;
    const float per_code = 1.0f / (float)(1 << (16 - bits));
    vfloat cost = { 0 };

    for (int c = 0; c < 3; c++) {
        vfloat lowest = splat(0);
        vfloat highest = splat((float)((1 << bits) - 1));
        for (int s = 0; s < mode->subsets; s++) {
            vfloat miss = { 0 };
            for (int end = 0; end < 2; end++) {
                const vfloat target = ideal[s].value[end][c] - miss * ideal[s].coupling;
                const vfloat code = vfloor(vmin(vmax(target * per_code, lowest), highest));
                out[s].code[end][c] = code;
                out[s].value[end][c] = hdr_value(code, bits);
                miss = out[s].value[end][c] - target;
                cost += square(miss) * ideal[s].stiffness[end];

                if (s == 0 && end == 0 && mode->stored_bits[c] < bits) {
                    const float reach = (float)(1 << (mode->stored_bits[c] - 1));
                    lowest = vmax(lowest, code - reach);
                    highest = vmin(highest, code + (reach - 1));
                }
            }
        }
    }
    return cost;
}

static void snap_to_best_mode(const ideal_line ideal[2], int subsets, hdr_endpoints *out)
{
    vfloat least = splat(HUGE_ERROR);

    *out = (hdr_endpoints){ 0 };
    for (uint32_t m = 0; m < KEI_BC6H_MODES; m++) {
        if (kei_bc6h_modes[m].subsets != subsets)
            continue;
        endpoints snapped[2];
        const vfloat cost = snap_hdr(ideal, &kei_bc6h_modes[m], snapped);
        const vuint is_better = less(cost, least);
        least = vmin(cost, least);
        out->mode = pick_uint(is_better, splat_uint(m), out->mode);
        for (int s = 0; s < subsets; s++)
            take_endpoints(is_better, &snapped[s], 3, &out->of[s]);
    }
}

/* Differences reach further down than up, so a finished line cannot always be turned round to suit
 * its anchor. It is turned at the start instead, and the anchor is held in the first half. */
static void guess_hdr_indices(const cloud *points, vuint anchor, float steps, vfloat index[16])
{
    vfloat place[16];
    vfloat anchor_place = { 0 };
    place_on_axis(points, 3, place);
    for (uint32_t i = 0; i < 16; i++)
        anchor_place += only(equal(anchor, splat_uint(i)), place[i]);

    const vuint turn = less(splat(0.5f), anchor_place);
    for (int i = 0; i < 16; i++)
        place[i] = pick(turn, 1.0f - place[i], place[i]);
    guess_indices(points, place, steps, 0, index);
}

static inline void hold_anchor(vuint anchor, float steps, vfloat index[16])
{
    for (uint32_t i = 0; i < 16; i++)
        index[i] =
            pick(equal(anchor, splat_uint(i)), vmin(index[i], splat((steps - 1) / 2)), index[i]);
}

/* Writes the blocks of the lanes in which the error is the lowest yet. */
static void write_better_hdr(const hdr_endpoints *ends, const uint32_t partitions[LANES],
                             packed_indices indices, vfloat error, hdr_output *out)
{
    uint32_t is_better[LANES];
    uint32_t modes[LANES];
    uint32_t index_words[2][LANES];
    uint32_t codes[12][LANES];

    store_lanes(is_better, less(error, out->error));
    store_lanes(modes, ends->mode);
    store_lanes(index_words[0], indices.upper);
    store_lanes(index_words[1], indices.lower);
    for (int value = 0; value < 12; value++)
        store_lanes(codes[value], to_uint(ends->of[value / 6].code[value / 3 % 2][value % 3]));
    out->error = vmin(error, out->error);

    for (size_t lane = 0; lane < out->count; lane++) {
        if (!is_better[lane])
            continue;
        kei_bc6h_block block = {
            .mode = &kei_bc6h_modes[modes[lane]],
            .partition = partitions[lane],
            .indices = { index_words[0][lane], index_words[1][lane] },
        };
        for (int value = 0; value < 12; value++)
            block.codes[value] = codes[value][lane];
        kei_bc6h_pack(&block, out->blocks + 16 * lane);
    }
}

static void try_hdr_partition(const pixels *block, int subsets, const uint32_t partitions[LANES],
                              int rounds, hdr_output *out)
{
    const int index_bits = subsets == 1 ? 4 : 3;
    const line_format format = { .steps = (float)((1 << index_bits) - 1),
                                 .weight_unit = 64,
                                 .rounding = 0.5f };
    lane_partitions split;
    cloud points[2];
    line fits[2];

    look_up_partitions(partitions, subsets, &split);
    for (int s = 0; s < subsets; s++) {
        gather_cloud(block, split.members[s], 3, &points[s]);
        guess_hdr_indices(&points[s], split.anchor[s], format.steps, fits[s].index);
    }
    for (int round = 0; round < rounds; round++) {
        ideal_line ideal[2];
        hdr_endpoints ends;
        for (int s = 0; s < subsets; s++)
            solve(&points[s], fits[s].index, format.steps, 3, &ideal[s]);
        snap_to_best_mode(ideal, subsets, &ends);

        packed_indices indices = { 0 };
        vfloat error = { 0 };
        for (int s = 0; s < subsets; s++) {
            fits[s].ends = ends.of[s];
            choose_indices(&points[s], &ends.of[s], format.steps, 3, fits[s].index);
            hold_anchor(split.anchor[s], format.steps, fits[s].index);
            measure(block, &points[s], &format, 3, &fits[s]);
            error += fits[s].error;
            merge_indices(&indices, pack_indices(fits[s].index, index_bits));
        }
        if (subsets == 2)
            squeeze_anchor(&indices, split.anchor[1], index_bits);
        write_better_hdr(&ends, partitions, indices, error, out);
    }
}

static void shortlist_hdr_partitions(const pixels *block, shortlist *list)
{
    /* Squares of the values themselves would swamp the small differences that matter. */
    pixels relative;
    for (int i = 0; i < 16; i++) {
        for (int c = 0; c < 3; c++)
            relative.at[i][c] = block->at[i][c] - block->at[5][c];
    }
    moment_table table;
    table_moments(&relative, 3, &table);

    for (uint32_t number = 0; number < 32; number++) {
        const spread lines = spread_of_partition(&table, &kei_partitions_of_two[number], 2, 3);
        add_to_shortlist(list, lines.across + vmax(lines.along, splat(1)) * 0.012f, number);
    }
}

static void encode_bc6h(const kei_bcn_run *run)
{
    const int rounds = bc6h_efforts[run->quality].rounds;

    for (size_t first = 0; first < run->count; first += LANES) {
        const uint8_t *tiles[LANES];
        pixels block;
        tiles_of_run(run, first, 2, tiles);
        load_hdr_pixels(tiles, &block);

        hdr_output out = { run->blocks + 16 * first, KEI_MIN(LANES, run->count - first),
                           splat(HUGE_ERROR) };
        uint32_t partitions[LANES] = { 0 };
        try_hdr_partition(&block, 1, partitions, rounds, &out);

        shortlist list;
        start_shortlist(&list, bc6h_efforts[run->quality].partitions);
        if (list.length > 0)
            shortlist_hdr_partitions(&block, &list);
        for (int rank = 0; rank < list.length; rank++) {
            store_lanes(partitions, list.plans[rank] & KEI_PLAN_MASK);
            try_hdr_partition(&block, 2, partitions, rounds, &out);
        }
    }
}

#endif
