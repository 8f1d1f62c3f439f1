#include "cookers/texture/survey.h"

#include "cookers/texture/bands.h"
#include "cookers/texture/pixel_art.h"
#include "image/half.h"
#include "image/vector.h"
#include "runtime/bytes.h"

#include <stdlib.h>

enum {
    NORMAL_SAMPLES = 1024,
};

typedef struct scan {
    const kei_image *image;
    uint32_t band_rows;
    kei_tally *tallies; /* one for each band */
} scan;

/* Every pixel: alpha, and whether there is colour ---------------------------------------------- */

static void see_pixel(unsigned r, unsigned g, unsigned b, unsigned alpha, unsigned opaque,
                      kei_tally *tally)
{
    tally->has_colour |= r != g || g != b;
    tally->has_hidden |= alpha == 0;
    tally->has_soft |= alpha > 0 && alpha < opaque;
}

static bool any_lane(kei_u32x4 lanes)
{
    return (lanes[0] | lanes[1] | lanes[2] | lanes[3]) != 0;
}

/* Most images are opaque, and show some colour at once. That much is quick to see. */
static bool is_opaque_colour(const uint8_t *pixels, size_t count)
{
    enum {
        STRIDE = 16
    };
    if (count % STRIDE != 0)
        return false;
    kei_u8x16 all = kei_load_u8x16(pixels);
    for (const uint8_t *p = pixels; p < pixels + 4 * count; p += 4 * STRIDE)
        all &= (kei_load_u8x16(p) & kei_load_u8x16(p + 16)) &
               (kei_load_u8x16(p + 32) & kei_load_u8x16(p + 48));
    if (any_lane(~(kei_u32x4)all & 0xff000000))
        return false;
    for (const uint8_t *p = pixels; p < pixels + 4 * count; p += 4 * STRIDE)
        if (p[0] != p[1] || p[1] != p[2])
            return true;
    return false;
}

static void see_bytes(const uint8_t *pixels, size_t count, kei_tally *tally)
{
    kei_u8x16 zero = { 0 };
    kei_u8x16 partial = { 0 };
    kei_u32x4 unlike_next = { 0 };
    size_t i = 0;
    for (; i + 4 <= count; i += 4) {
        const kei_u8x16 bytes = kei_load_u8x16(pixels + 4 * i);
        zero |= (kei_u8x16)(bytes == 0);
        partial |= bytes + 1;
        unlike_next |= (kei_u32x4)bytes ^ (kei_u32x4)bytes >> 8;
    }
    tally->has_hidden = any_lane((kei_u32x4)zero & 0xff000000);
    tally->has_soft = any_lane((kei_u32x4)partial & 0xfe000000);
    tally->has_colour = any_lane(unlike_next & 0xffff);
    for (const uint8_t *p = pixels + 4 * i; i < count; i++, p += 4)
        see_pixel(p[0], p[1], p[2], p[3], UINT8_MAX, tally);
}

static void see_deep(const kei_image *rows, size_t count, kei_tally *tally)
{
    const unsigned opaque = rows->type == KEI_RGBA16 ? UINT16_MAX : KEI_HALF_ONE;
    for (size_t i = 0; i < count; i++) {
        uint16_t p[4];
        memcpy(p, rows->pixels + 8 * i, sizeof p);
        see_pixel(p[0], p[1], p[2], p[3], opaque, tally);
    }
}

/* A sample of pixels: normals ------------------------------------------------------------------ */

/* From 0 to 255, or for a bright light somewhat more. */
static int32_t channel_of(const kei_image *image, size_t pixel, size_t channel)
{
    if (image->type == KEI_RGBA8)
        return image->pixels[4 * pixel + channel];
    uint16_t sample;
    memcpy(&sample, image->pixels + 8 * pixel + 2 * channel, sizeof sample);
    if (image->type == KEI_RGBA16)
        return sample >> 8;
    const float value = kei_float_from_half(sample);
    return value < 0 ? 0 : (int32_t)(255 * KEI_MIN(value, 4.0f));
}

static void sample_vector(const kei_image *rows, size_t pixel, kei_tally *tally)
{
    if (channel_of(rows, pixel, 3) == 0)
        return;
    int32_t square = 0;
    for (size_t c = 0; c < 3; c++) {
        const int32_t component = 2 * channel_of(rows, pixel, c) - 255;
        tally->sums[c] += component;
        square += component * component;
    }
    tally->unit_vectors += abs(square - 255 * 255) < 255 * 255 / 4;
    tally->samples++;
}

static kei_normality judge_normals(const kei_tally *tally)
{
    const double whole = 255.0 * tally->samples;
    const double lean = KEI_MAX(abs(tally->sums[0]), abs(tally->sums[1])) / whole;
    const double outward = tally->sums[2] / whole;
    const double unit = (double)tally->unit_vectors / tally->samples;
    if (outward > 0.6 && lean < 0.1 && unit > 0.85)
        return KEI_SURE_NORMALS;
    if (outward > 0.4 && lean < 0.3)
        return KEI_MAYBE_NORMALS;
    if (outward < -0.98 && lean < 0.15)
        return KEI_TWO_CHANNELS;
    return unit > 0.95 && lean < 0.3 ? KEI_OBJECT_NORMALS : KEI_NOT_NORMALS;
}

/* Tallies -------------------------------------------------------------------------------------- */

kei_tally kei_tally_rows(const kei_image *rows, uint32_t first, uint32_t height)
{
    const size_t count = (size_t)rows->width * rows->height;
    kei_tally tally = { 0 };
    if (rows->type != KEI_RGBA8)
        see_deep(rows, count, &tally);
    else if (is_opaque_colour(rows->pixels, count))
        tally.has_colour = true;
    else
        see_bytes(rows->pixels, count, &tally);

    const size_t start = (size_t)first * rows->width;
    kei_sample sample = kei_sample_of((size_t)rows->width * height, NORMAL_SAMPLES, start, count);
    for (size_t pixel; kei_next_sample(&sample, &pixel);)
        sample_vector(rows, pixel, &tally);
    return tally;
}

void kei_add_tally(kei_tally *total, const kei_tally *part)
{
    total->has_hidden |= part->has_hidden;
    total->has_soft |= part->has_soft;
    total->has_colour |= part->has_colour;
    total->samples += part->samples;
    total->unit_vectors += part->unit_vectors;
    for (size_t c = 0; c < 3; c++)
        total->sums[c] += part->sums[c];
}

kei_survey kei_survey_of(const kei_tally *tally)
{
    const bool has_vectors = tally->has_colour && tally->samples > 0;
    return (kei_survey){
        .has_hidden = tally->has_hidden,
        .has_soft = tally->has_soft,
        .grey = !tally->has_colour,
        .normality = has_vectors ? judge_normals(tally) : KEI_NOT_NORMALS,
    };
}

/* A whole image -------------------------------------------------------------------------------- */

static bool scan_band(void *context, uint32_t first, uint32_t end)
{
    const scan *s = context;
    const kei_image rows = kei_rows_of(s->image, first, end - first);
    s->tallies[first / s->band_rows] = kei_tally_rows(&rows, first, s->image->height);
    return true;
}

kei_survey kei_survey_image(ke_job *job, const kei_image *image)
{
    const uint32_t rows = kei_band_rows(image->width);
    const uint32_t count = (image->height + rows - 1) / rows;
    scan s = { image, rows, ke_job_alloc(job, count, sizeof(kei_tally)) };
    kei_for_bands(job, image, scan_band, &s);

    kei_tally total = { 0 };
    for (uint32_t i = 0; i < count; i++)
        kei_add_tally(&total, &s.tallies[i]);
    kei_survey survey = kei_survey_of(&total);
    survey.pixel_art = kei_is_pixel_art(image);
    return survey;
}
