/* Judges partitions without fitting them, from sums that are tabled for each row of the block. */
#ifndef KE_BCN_KERNELS_PARTITIONS_H
#define KE_BCN_KERNELS_PARTITIONS_H

#include "bcn/bptc.h"
#include "bcn/kernels/scatter.h"

/* The sums of the channels, and then of their products in pairs. */
enum {
    MOST_MOMENTS = 4 + 10
};

typedef struct moment_table {
    vfloat of_row[4][16][MOST_MOMENTS]; /* for each choice of the row's four pixels */
    vfloat of_block[MOST_MOMENTS];
} moment_table;

static inline int moment_count(int channels)
{
    return channels + channels * (channels + 1) / 2;
}

SPECIALISED void sum_moments(const moment_table *table, uint32_t members, int channels, vfloat *out)
{
    for (int m = 0; m < moment_count(channels); m++) {
        out[m] = (table->of_row[0][members & 15][m] + table->of_row[1][members >> 4 & 15][m]) +
                 (table->of_row[2][members >> 8 & 15][m] + table->of_row[3][members >> 12][m]);
    }
}

SPECIALISED void table_moments(const pixels *block, int channels, moment_table *table)
{
    for (int row = 0; row < 4; row++) {
        vfloat(*choices)[MOST_MOMENTS] = table->of_row[row];
        for (int m = 0; m < moment_count(channels); m++)
            choices[0][m] = splat(0);

        for (int column = 0; column < 4; column++) {
            const vfloat *pixel = block->at[4 * row + column];
            vfloat own[MOST_MOMENTS];
            int count = channels;
            for (int a = 0; a < channels; a++) {
                own[a] = pixel[a];
                for (int b = a; b < channels; b++)
                    own[count++] = pixel[a] * pixel[b];
            }
            for (int others = 0; others < 1 << column; others++) {
                for (int m = 0; m < count; m++)
                    choices[others + (1 << column)][m] = choices[others][m] + own[m];
            }
        }
    }
    sum_moments(table, 0xffff, channels, table->of_block);
}

SPECIALISED spread spread_of_moments(const vfloat *moments, int count, int channels)
{
    const float share = 1.0f / (float)count;
    const vfloat *product = moments + channels;
    scatter spreading;

    for (int a = 0; a < channels; a++) {
        const vfloat mean = moments[a] * share;
        for (int b = a; b < channels; b++)
            spreading.at[a][b] = *product++ - mean * moments[b];
    }
    return spread_of(&spreading, channels, -1);
}

/* What is left when each subset has a line of its own. */
SPECIALISED spread spread_of_partition(const moment_table *table, const kei_partition *partition,
                                       int subsets, int channels)
{
    vfloat rest[MOST_MOMENTS];
    int rest_count = 16;
    spread parts[3];

    for (int m = 0; m < moment_count(channels); m++)
        rest[m] = table->of_block[m];
    for (int s = 1; s < subsets; s++) {
        vfloat moments[MOST_MOMENTS];
        const int count = __builtin_popcount(partition->members[s]);
        sum_moments(table, partition->members[s], channels, moments);
        parts[s] = spread_of_moments(moments, count, channels);
        rest_count -= count;
        for (int m = 0; m < moment_count(channels); m++)
            rest[m] -= moments[m];
    }
    spread total = spread_of_moments(rest, rest_count, channels);
    for (int s = 1; s < subsets; s++) {
        total.along += parts[s].along;
        total.across += parts[s].across;
    }
    return total;
}

#endif
