/* BC4, which is also each half of BC5 and the alpha half of BC3. */
#ifndef KE_BCN_KERNELS_BC4_H
#define KE_BCN_KERNELS_BC4_H

#include "bcn/kernels/indices.h"

/* Evenly spaced levels: eight, or six with 0 and 255 besides. */
typedef struct ramp {
    vfloat low;
    vfloat high;
    vfloat error;
} ramp;

typedef struct ramp_scale {
    vfloat per_value;
    vfloat origin;
    vfloat step;
    vfloat base;
} ramp_scale;

/* The decoder rounds levels down, so a value is matched to them as if it were a little higher. */
static inline ramp_scale scale_of(vfloat low, vfloat high, float steps)
{
    const vfloat per_value = steps / (high - low);
    return (ramp_scale){ per_value, ((steps - 1) / (2 * steps) - low) * per_value,
                         (high - low) * (1 / steps), low + 0.01f };
}

static inline vfloat nearest_level(vfloat value, const ramp_scale *scale, float steps)
{
    return vround(clamp_to(value * scale->per_value + scale->origin, steps));
}

static inline vfloat level_error(vfloat value, vfloat level, const ramp_scale *scale)
{
    return square(vfloor(level * scale->step + scale->base) - value);
}

SPECIALISED void try_ramp(const vfloat values[16], vfloat low, vfloat high, int steps, ramp *best)
{
    low = clamp_to(low, 254);
    high = vmin(vmax(high, low + 1.0f), splat(255));
    const ramp_scale scale = scale_of(low, high, (float)steps);
    vfloat total = { 0 };

    for (int i = 0; i < 16; i++) {
        vfloat error =
            level_error(values[i], nearest_level(values[i], &scale, (float)steps), &scale);
        if (steps == 5)
            error = vmin(error, square(vmin(values[i], 255.0f - values[i])));
        total += error;
    }
    const vuint is_better = less(total, best->error);
    best->low = pick(is_better, low, best->low);
    best->high = pick(is_better, high, best->high);
    best->error = vmin(total, best->error);
}

static void encode_bc4(const kei_bcn_run *run, int channel)
{
    for (size_t first = 0; first < run->count; first += LANES) {
        const uint8_t *tiles[LANES];
        vuint words[16];
        vfloat values[16];
        tiles_of_run(run, first, 1, tiles);
        load_words(tiles, words);
        vfloat low = splat(255);
        vfloat high = splat(0);
        for (int i = 0; i < 16; i++) {
            values[i] = channel_of(words[i], channel);
            low = vmin(low, values[i]);
            high = vmax(high, values[i]);
        }
        ramp best = { .error = splat(HUGE_ERROR) };
        try_ramp(values, low, high, 7, &best);

        const ramp_scale scale = scale_of(best.low, best.high, 7);
        vfloat index[16];
        for (int i = 0; i < 16; i++) {
            const vfloat level = nearest_level(values[i], &scale, 7);
            index[i] =
                pick(less(level, splat(1)), splat(1), only(less(level, splat(7)), 8.0f - level));
        }
        const packed_indices packed = pack_indices(index, 3);
        store_halves(run, first, to_uint(best.high) | to_uint(best.low) << 8 | packed.upper << 16,
                     packed.upper >> 16 | packed.lower << 8);
    }
}

#endif
