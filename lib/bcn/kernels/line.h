/* Fits a pair of endpoints, and indices between them, to some of the pixels of each block. */
#ifndef KE_BCN_KERNELS_LINE_H
#define KE_BCN_KERNELS_LINE_H

#include "bcn/bptc.h"
#include "bcn/kernels/scatter.h"

typedef struct line_format {
    int bits[4]; /* of an endpoint's channels, with the parity bit */
    kei_parity parity;
    float steps;       /* the highest index */
    float weight_unit; /* the decoder's weights are whole multiples of one over this */
    float rounding;    /* what the decoder adds before it drops the fraction */
} line_format;

typedef struct endpoints {
    vfloat code[2][4];  /* as stored */
    vfloat value[2][4]; /* as decoded */
} endpoints;

typedef struct line {
    endpoints ends;
    vfloat index[16]; /* zero for a pixel that is no member */
    vfloat error;     /* the sum of squares, or zero if not measured */
} line;

/* The endpoints that are best for given indices. Moving them by d0 and d1 adds an error of
 * stiffness[0] * d0^2 + stiffness[1] * (d1 + coupling * d0)^2. */
typedef struct ideal_line {
    vfloat value[2][4];
    vfloat stiffness[2];
    vfloat coupling;
} ideal_line;

/* Least squares: a regression of each channel on the index. */
SPECIALISED void solve(const cloud *points, const vfloat index[16], float steps, int channels,
                       ideal_line *out)
{
    vfloat sum = { 0 };
    vfloat squares = { 0 };
    vfloat products[4] = { 0 };

    for (int i = 0; i < 16; i++) {
        sum += index[i];
        squares += square(index[i]);
        for (int c = 0; c < channels; c++)
            products[c] += index[i] * points->offset[i][c];
    }
    const vfloat mean = sum / points->count;
    const vfloat variance = squares - sum * mean;
    const vuint has_slope = less(splat(0.25f), variance);
    const vfloat per_variance = only(has_slope, 1.0f / vmax(variance, splat(TINY)));
    for (int c = 0; c < channels; c++) {
        const vfloat slope = products[c] * per_variance;
        out->value[0][c] = points->mean[c] - slope * mean;
        out->value[1][c] = out->value[0][c] + slope * steps;
    }

    /* One colour is best met between two endpoints, where the palette is finer than they are. */
    const float third = (float)(((int)steps + 1) / 3);
    const vfloat used_sum = pick(has_slope, sum, points->count * third);
    const vfloat used_squares = pick(has_slope, squares, used_sum * third);
    const vfloat mixed = used_sum * steps - used_squares;
    out->coupling = mixed / used_squares;
    out->stiffness[0] = (points->count * steps - used_sum) * steps - mixed - mixed * out->coupling;
    out->stiffness[1] = used_squares;
}

/* The decoder widens a code to eight bits by repeating its top bits. */
static inline vfloat widen(vfloat code, int bits)
{
    static const float factor[9] = { [4] = 17, 8.25f, 4.0625f, 2.015625f, 1 };
    return vfloor(code * factor[bits]);
}

/* The nearest code whose lowest bit, if the format has parity bits, is `parity`. */
static inline vfloat nearest_code(vfloat value, int bits, bool has_parity, float parity)
{
    const int top = (1 << bits) - 1;
    const vfloat scaled = value * ((float)top / (has_parity ? 510.0f : 255.0f)) - parity * 0.5f;
    const vfloat upper_bits = clamp_to(vround(scaled), (float)(top >> has_parity));
    return upper_bits * (has_parity ? 2.0f : 1.0f) + parity;
}

/* Rounds the endpoints, the second so that it makes up for the first. Bit e of `parities` is that
 * of endpoint e. Returns the error that rounding adds, times the square of the steps. */
SPECIALISED vfloat snap(const ideal_line *ideal, const line_format *format, int parities,
                        int channels, endpoints *out)
{
    const bool has_parity = format->parity != KEI_PARITY_NONE;
    vfloat misses[2] = { 0 };

    for (int c = 0; c < channels; c++) {
        vfloat miss = { 0 };
        for (int end = 0; end < 2; end++) {
            const vfloat target = ideal->value[end][c] - miss * ideal->coupling;
            const float parity = (float)(parities >> end & 1);
            out->code[end][c] = nearest_code(target, format->bits[c], has_parity, parity);
            out->value[end][c] = widen(out->code[end][c], format->bits[c]);
            miss = out->value[end][c] - target;
            misses[end] += square(miss);
        }
    }
    return dot(misses, ideal->stiffness, 2);
}

/* Whether a format allows this pair of parity bits. */
static inline bool allows(const line_format *format, int parities)
{
    static const uint8_t allowed[] = {
        [KEI_PARITY_NONE] = 1, [KEI_PARITY_SHARED] = 9, [KEI_PARITY_EACH] = 15,
        [KEI_PARITY_ODD] = 8,  [KEI_PARITY_EVEN] = 1,
    };
    return allowed[format->parity] >> parities & 1;
}

SPECIALISED void take_endpoints(vuint mask, const endpoints *from, int channels, endpoints *to)
{
    for (int end = 0; end < 2; end++) {
        for (int c = 0; c < channels; c++) {
            to->code[end][c] = pick(mask, from->code[end][c], to->code[end][c]);
            to->value[end][c] = pick(mask, from->value[end][c], to->value[end][c]);
        }
    }
}

SPECIALISED void snap_with_best_parity(const ideal_line *ideal, const line_format *format,
                                       int channels, endpoints *out)
{
    const int first = format->parity == KEI_PARITY_ODD ? 3 : 0;
    vfloat least = snap(ideal, format, first, channels, out);

    for (int parities = first + 1; parities < 4; parities++) {
        if (!allows(format, parities))
            continue;
        endpoints other;
        const vfloat cost = snap(ideal, format, parities, channels, &other);
        take_endpoints(less(cost, least), &other, channels, out);
        least = vmin(least, cost);
    }
}

/* Gives each pixel the index nearest to its projection on the line between two colours. */
SPECIALISED void choose_indices(const cloud *points, const endpoints *ends, float steps,
                                int channels, vfloat index[16])
{
    vfloat direction[4];
    vfloat to_mean[4];
    for (int c = 0; c < channels; c++) {
        direction[c] = ends->value[1][c] - ends->value[0][c];
        to_mean[c] = points->mean[c] - ends->value[0][c];
    }
    const vfloat scale = steps / (dot(direction, direction, channels) + TINY);
    for (int c = 0; c < channels; c++)
        direction[c] *= scale;

    const vfloat centre = dot(to_mean, direction, channels);
    for (int i = 0; i < 16; i++) {
        const vfloat position = centre + dot(points->offset[i], direction, channels);
        index[i] = only(points->member[i], vround(clamp_to(position, steps)));
    }
}

static inline vfloat weight_of(vfloat index, const line_format *format)
{
    return vround(index * (format->weight_unit / format->steps)) * (1 / format->weight_unit);
}

/* What the decoder gives for one channel, less what the pixel has. */
static inline vfloat miss_of(vfloat pixel, vfloat first, vfloat last, vfloat weight, float rounding)
{
    return vfloor((last - first) * weight + (first + rounding)) - pixel;
}

SPECIALISED void measure(const pixels *from, const cloud *points, const line_format *format,
                         int channels, line *fit)
{
    const endpoints *ends = &fit->ends;
    vfloat error = { 0 };

    for (int i = 0; i < 16; i++) {
        const vfloat weight = weight_of(fit->index[i], format);
        vfloat miss[4];
        for (int c = 0; c < channels; c++)
            miss[c] = miss_of(from->at[i][c], ends->value[0][c], ends->value[1][c], weight,
                              format->rounding);
        error += only(points->member[i], dot(miss, miss, channels));
    }
    fit->error = error;
}

/* Each pixel's place along the principal axis, from 0 at the lowest to 1 at the highest. */
SPECIALISED void place_on_axis(const cloud *points, int channels, vfloat place[16])
{
    vfloat axis[4] = { splat(1) };
    if (channels > 1) {
        scatter spreading;
        scatter_of(points, channels, &spreading);
        principal_axis(&spreading, channels, axis);
    }

    vfloat low = { 0 };
    vfloat high = { 0 };
    for (int i = 0; i < 16; i++) {
        place[i] = dot(points->offset[i], axis, channels);
        low = vmin(low, place[i]);
        high = vmax(high, place[i]);
    }
    const vfloat scale = 1.0f / (high - low + TINY);
    for (int i = 0; i < 16; i++)
        place[i] = (place[i] - low) * scale;
}

/* The first guess spreads the pixels over the whole palette. Later ones leave some of the palette
 * unused, or let the outermost pixels lie beyond it; these are the margins, in steps. */
static inline void guess_indices(const cloud *points, const vfloat place[16], float steps,
                                 int start, vfloat index[16])
{
    static const float margins[][2] = {
        { 0, 0 },       { -0.4f, -0.4f }, { 0.4f, -0.4f }, { -0.4f, 0.4f },
        { 0.4f, 0.4f }, { 1, 0 },         { 0, 1 },        { 1, 1 },
    };
    const float low = margins[start][0];
    const float range = steps - low - margins[start][1];
    for (int i = 0; i < 16; i++)
        index[i] = only(points->member[i], vround(place[i] * range + low));
}

SPECIALISED void keep_better(const line *trial, int channels, line *best)
{
    const vuint is_better = less(trial->error, best->error);
    take_endpoints(is_better, &trial->ends, channels, &best->ends);
    for (int i = 0; i < 16; i++)
        best->index[i] = pick(is_better, trial->index[i], best->index[i]);
    best->error = vmin(trial->error, best->error);
}

/* Moves one channel of both endpoints to whichever neighbouring codes decode best. */
static void nudge_channel(const pixels *from, const cloud *points, const line_format *format, int c,
                          line *fit)
{
    const int stride = format->parity == KEI_PARITY_NONE ? 1 : 2;
    const float top = (float)((1 << format->bits[c]) - 1);
    const vfloat centre[2] = { fit->ends.code[0][c], fit->ends.code[1][c] };
    vfloat least = splat(HUGE_ERROR);
    vfloat weight[16];

    for (int i = 0; i < 16; i++)
        weight[i] = weight_of(fit->index[i], format);
    for (int move = 0; move < 9; move++) {
        static const int by[3] = { 0, -1, 1 };
        const vfloat code[2] = { centre[0] + (float)(by[move % 3] * stride),
                                 centre[1] + (float)(by[move / 3] * stride) };
        const vfloat value[2] = { widen(code[0], format->bits[c]),
                                  widen(code[1], format->bits[c]) };
        vfloat error = { 0 };
        for (int i = 0; i < 16; i++) {
            const vfloat miss =
                miss_of(from->at[i][c], value[0], value[1], weight[i], format->rounding);
            error += only(points->member[i], square(miss));
        }
        const vuint is_invalid =
            less(vmin(code[0], code[1]), splat(0)) | less(splat(top), vmax(code[0], code[1]));
        const vuint is_better = less(error, least) & ~is_invalid;
        least = pick(is_better, error, least);
        for (int end = 0; end < 2; end++) {
            fit->ends.code[end][c] = pick(is_better, code[end], fit->ends.code[end][c]);
            fit->ends.value[end][c] = pick(is_better, value[end], fit->ends.value[end][c]);
        }
    }
}

SPECIALISED void fit_line(const pixels *from, vuint members, const line_format *format,
                          const kei_line_effort *effort, int channels, line *best)
{
    const float steps = format->steps;
    cloud points;
    vfloat place[16];
    gather_cloud(from, members, channels, &points);
    place_on_axis(&points, channels, place);

    line spare;
    line *trial = best; /* the first has no rival, and so needs no copy */
    best->error = splat(0);
    for (int start = 0; start < effort->starts; start++) {
        guess_indices(&points, place, steps, start, trial->index);
        const vfloat *index = trial->index;
        for (int round = 0; round < effort->rounds; round++) {
            ideal_line ideal;
            solve(&points, index, steps, channels, &ideal);
            snap_with_best_parity(&ideal, format, channels, &trial->ends);
            choose_indices(&points, &trial->ends, steps, channels, trial->index);
            index = trial->index;
            if (!effort->measure)
                continue;
            measure(from, &points, format, channels, trial);
            if (trial != best)
                keep_better(trial, channels, best);
            trial = &spare;
        }
    }
    for (int nudge = 0; nudge < effort->nudges; nudge++) {
        spare = *best;
        for (int c = 0; c < channels; c++)
            nudge_channel(from, &points, format, c, &spare);
        choose_indices(&points, &spare.ends, steps, channels, spare.index);
        measure(from, &points, format, channels, &spare);
        keep_better(&spare, channels, best);
    }
}

static void fit_channel(const pixels *from, vuint members, const line_format *format,
                        const kei_line_effort *effort, line *out)
{
    fit_line(from, members, format, effort, 1, out);
}

static void fit_rgb(const pixels *from, vuint members, const line_format *format,
                    const kei_line_effort *effort, line *out)
{
    fit_line(from, members, format, effort, 3, out);
}

static void fit_rgba(const pixels *from, vuint members, const line_format *format,
                     const kei_line_effort *effort, line *out)
{
    fit_line(from, members, format, effort, 4, out);
}

#endif
