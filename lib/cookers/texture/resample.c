/* A vector holds the four channels of one pixel, so every kernel, size and type takes one path:
 * filter each source row across, keep the last few in a ring, and filter those down. */
#include "cookers/texture/resample.h"

#include "cookers/texture/bands.h"
#include "cookers/texture/halve.h"
#include "runtime/bytes.h"

#include <math.h>

enum {
    PIECE = 256 /* pixels that are worked on at once, within the nearest cache */
};

/* Along one axis, output i is made of `count` inputs from starts[i], which may lie past an edge. */
typedef struct taps {
    size_t count;
    int32_t *starts;
    float *weights;
} taps;

typedef struct task {
    const kei_resampling *how;
    const kei_image *from;
    const kei_image *to;
    taps across;
    taps down;
} task;

typedef struct conversion {
    const kei_transfer *load;
    const kei_image *from;
    const kei_transfer *store;
    const kei_image *to;
} conversion;

/* Weights -------------------------------------------------------------------------------------- */

/* `distance` is between the centres of two pixels, in source pixels, of which `scale` make one. */
static double weight_at(kei_kernel kernel, double distance, double scale)
{
    if (kernel == KEI_KERNEL_BOX)
        return KEI_MAX(0, KEI_MIN(distance + 0.5, scale / 2) - KEI_MAX(distance - 0.5, -scale / 2));
    const double x = fabs(distance) / KEI_MAX(scale, 1);
    if (kernel == KEI_KERNEL_TENT)
        return KEI_MAX(0, 1 - x);
    if (x < 1)
        return (1.5 * x - 2.5) * x * x + 1;
    return x < 2 ? ((-0.5 * x + 2.5) * x - 4) * x + 2 : 0;
}

static bool make_taps(kei_arena *arena, kei_kernel kernel, uint32_t from, uint32_t to, taps *out)
{
    const double scale = (double)from / to;
    const double reach = kernel == KEI_KERNEL_BOX    ? (scale + 1) / 2
                         : kernel == KEI_KERNEL_TENT ? KEI_MAX(scale, 1)
                                                     : 2 * KEI_MAX(scale, 1);
    out->count = (size_t)ceil(2 * reach);
    out->starts = KEI_NEW(arena, int32_t, to);
    out->weights = KEI_NEW(arena, float, (out->count * to));
    if (!out->starts || !out->weights)
        return false;

    for (uint32_t i = 0; i < to; i++) {
        const double centre = (i + 0.5) * scale - 0.5;
        const double start = floor(centre - reach) + 1;
        double sum = 0;
        for (size_t k = 0; k < out->count; k++)
            sum += weight_at(kernel, start + (double)k - centre, scale);
        for (size_t k = 0; k < out->count; k++)
            out->weights[i * out->count + k] =
                (float)(weight_at(kernel, start + (double)k - centre, scale) / sum);
        out->starts[i] = (int32_t)start;
    }
    return true;
}

/* Any size ------------------------------------------------------------------------------------- */

/* `line` has room for a source row, and for as many pixels on each side as there are taps. */
static void filter_across(const task *t, int32_t y, kei_f32x4 *line, kei_f32x4 *out)
{
    const taps *across = &t->across;
    const int32_t width = (int32_t)t->from->width;
    const uint8_t *row = kei_image_row(t->from, kei_wrapped(y, t->from->height, t->how->wrap_v));
    line += across->count;
    kei_load_pixels(t->how->transfer, t->from->type, row, t->from->width, line);
    for (int32_t i = 0; i < (int32_t)across->count; i++) {
        line[-1 - i] = line[kei_wrapped(-1 - i, t->from->width, t->how->wrap_u)];
        line[width + i] = line[kei_wrapped(width + i, t->from->width, t->how->wrap_u)];
    }

    const float *weights = across->weights;
    for (uint32_t x = 0; x < t->to->width; x++, weights += across->count) {
        const kei_f32x4 *inputs = line + across->starts[x];
        kei_f32x4 sum = { 0 };
        for (size_t k = 0; k < across->count; k++)
            sum += inputs[k] * weights[k];
        out[x] = sum;
    }
}

static bool resample_band(void *context, uint32_t first, uint32_t end)
{
    const task *t = context;
    const size_t width = t->to->width;
    const size_t count = t->down.count;
    kei_arena scratch = { 0 };
    kei_f32x4 *line = KEI_NEW(&scratch, kei_f32x4, t->from->width + 2 * t->across.count);
    kei_f32x4 *ring = KEI_NEW(&scratch, kei_f32x4, count * width);
    kei_f32x4 *sums = KEI_NEW(&scratch, kei_f32x4, width);
    const bool has_memory = line && ring && sums;

    const int32_t origin = t->down.starts[first];
    int32_t unfiltered = origin;
    for (uint32_t y = first; y < end && has_memory; y++) {
        memset(sums, 0, width * sizeof *sums);
        for (size_t k = 0; k < count; k++) {
            const int32_t source_y = t->down.starts[y] + (int32_t)k;
            const float weight = t->down.weights[y * count + k];
            kei_f32x4 *row = ring + (size_t)(source_y - origin) % count * width;
            if (source_y >= unfiltered) {
                filter_across(t, source_y, line, row);
                unfiltered = source_y + 1;
            }
            for (size_t x = 0; x < width; x++)
                sums[x] += row[x] * weight;
        }
        kei_store_pixels(t->how->transfer, sums, width, t->to->type, kei_image_row(t->to, y));
    }
    kei_arena_free(&scratch);
    return has_memory;
}

static bool halve_band(void *context, uint32_t first, uint32_t end)
{
    const task *t = context;
    for (size_t y = first; y < end; y++)
        kei_halve_row(t->how->transfer, kei_image_row(t->from, 2 * y),
                      kei_image_row(t->from, 2 * y + 1), t->to->width, kei_image_row(t->to, y));
    return true;
}

bool kei_resample(ke_job *job, const kei_resampling *how, const kei_image *from,
                  const kei_image *to)
{
    task t = { .how = how, .from = from, .to = to };
    if (how->kernel == KEI_KERNEL_BOX && from->type == KEI_RGBA8 && from->width == 2 * to->width &&
        from->height == 2 * to->height)
        return kei_for_bands(job, to, halve_band, &t);

    const bool would_ring = how->kernel == KEI_KERNEL_SHARP && from->type == KEI_RGBA16F;
    const kei_kernel kernel = would_ring ? KEI_KERNEL_TENT : how->kernel;
    kei_arena arena = { 0 };
    const bool done = make_taps(&arena, kernel, from->width, to->width, &t.across) &&
                      make_taps(&arena, kernel, from->height, to->height, &t.down) &&
                      kei_for_bands(job, to, resample_band, &t);
    kei_arena_free(&arena);
    return done;
}

/* The same size -------------------------------------------------------------------------------- */

static bool convert_band(void *context, uint32_t first, uint32_t end)
{
    const conversion *c = context;
    kei_f32x4 values[PIECE];
    for (size_t y = first; y < end; y++) {
        for (size_t x = 0; x < c->from->width; x += PIECE) {
            const size_t count = KEI_MIN(c->from->width - x, (size_t)PIECE);
            kei_load_pixels(c->load, c->from->type, kei_image_pixel(c->from, x, y), count, values);
            kei_store_pixels(c->store, values, count, c->to->type, kei_image_pixel(c->to, x, y));
        }
    }
    return true;
}

bool kei_convert(ke_job *job, const kei_transfer *load, const kei_image *from,
                 const kei_transfer *store, const kei_image *to)
{
    conversion c = { load, from, store, to };
    return kei_for_bands(job, to, convert_band, &c);
}
