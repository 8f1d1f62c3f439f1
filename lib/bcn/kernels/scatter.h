/* How a set of pixels spreads in colour space, and how well a line can follow it. */
#ifndef KE_BCN_KERNELS_SCATTER_H
#define KE_BCN_KERNELS_SCATTER_H

#include "bcn/kernels/vector.h"

/* Sums of products of the pixels' offsets from their mean; only at[a][b] with a <= b is kept. */
typedef struct scatter {
    vfloat at[4][4];
} scatter;

/* Some of the pixels of each block, as offsets from their mean. */
typedef struct cloud {
    vuint member[16];
    vfloat offset[16][4]; /* zero for a pixel that is no member, so that sums need no mask */
    vfloat mean[4];
    vfloat count;
} cloud;

/* Squared distances from the mean, summed, and split by the line that fits best. */
typedef struct spread {
    vfloat along;
    vfloat across;
} spread;

/* `members` has a bit for each pixel. An empty cloud counts as one black pixel. */
SPECIALISED void gather_cloud(const pixels *from, vuint members, int channels, cloud *out)
{
    vfloat sum[4] = { 0 };
    vuint count = { 0 };

    for (int i = 0; i < 16; i++) {
        const vuint member = has_bit(members, i);
        out->member[i] = member;
        count -= member;
        for (int c = 0; c < channels; c++)
            sum[c] += only(member, from->at[i][c]);
    }
    out->count = vmax(to_float(count), splat(1));

    vfloat mean[4];
    for (int c = 0; c < channels; c++)
        out->mean[c] = mean[c] = sum[c] / out->count;
    for (int i = 0; i < 16; i++) {
        for (int c = 0; c < channels; c++)
            out->offset[i][c] = only(out->member[i], from->at[i][c] - mean[c]);
    }
}

SPECIALISED void scatter_of(const cloud *points, int channels, scatter *out)
{
    scatter sums = { 0 };
    for (int i = 0; i < 16; i++) {
        for (int a = 0; a < channels; a++) {
            for (int b = a; b < channels; b++)
                sums.at[a][b] += points->offset[i][a] * points->offset[i][b];
        }
    }
    for (int a = 0; a < channels; a++) {
        for (int b = a; b < channels; b++)
            out->at[a][b] = sums.at[a][b];
    }
}

static inline vfloat scatter_entry(const scatter *of, int a, int b)
{
    return a <= b ? of->at[a][b] : of->at[b][a];
}

/* The direction of greatest spread, at no particular length, or zero if there is none. It is the
 * row of the widest channel after one step of power iteration. */
SPECIALISED void principal_axis(const scatter *of, int channels, vfloat axis[4])
{
    vfloat widest = of->at[0][0];
    vfloat row[4];

    for (int c = 0; c < channels; c++)
        row[c] = of->at[0][c];
    for (int a = 1; a < channels; a++) {
        const vuint is_wider = less(widest, of->at[a][a]);
        widest = vmax(widest, of->at[a][a]);
        for (int c = 0; c < channels; c++)
            row[c] = pick(is_wider, scatter_entry(of, a, c), row[c]);
    }
    const vfloat shrink = 1.0f / (square(widest) + TINY);
    for (int a = 0; a < channels; a++) {
        vfloat sum = row[0] * of->at[0][a];
        for (int c = 1; c < channels; c++)
            sum += row[c] * scatter_entry(of, a, c);
        axis[a] = sum * shrink;
    }
}

/* The spread without channel `apart` (-1 for none), with no need for the axis. The trace is the sum
 * of the eigenvalues and the 2x2 minors sum to their products in pairs, so the ratio is close to
 * the sum of all but the largest. */
SPECIALISED spread spread_of(const scatter *of, int channels, int apart)
{
    vfloat trace = splat(TINY);
    vfloat minors = splat(0);

    for (int b = 0; b < channels; b++) {
        if (b == apart)
            continue;
        minors += trace * of->at[b][b];
        trace += of->at[b][b];
        for (int a = 0; a < b; a++) {
            if (a != apart)
                minors -= square(of->at[a][b]);
        }
    }
    const vfloat across = vmax(minors / vmax(trace, splat(1)), splat(0));
    return (spread){ .along = trace - across, .across = across };
}

#endif
