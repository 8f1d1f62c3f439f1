#include "cookers/texture/survey.h"

#include "cookers/texture/bands.h"
#include "cookers/texture/half.h"
#include "cookers/texture/vector.h"
#include "runtime/bytes.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    SEEN_HIDDEN = 1,
    SEEN_SOFT = 2,
    SEEN_COLOUR = 4,
};

enum {
    NORMAL_SAMPLES = 2048,
    PIXEL_ART_AREA = 1 << 20,
    PIXEL_ART_COLOURS = 256,
    PIXEL_ART_ALPHAS = 6,
    HARD_EDGE = 12, /* the least step in some channel */
    COLOUR_SLOT_BITS = 10,
};

typedef struct scan {
    const kei_image *image;
    atomic_uint seen;
} scan;

typedef struct colour_set {
    uint32_t slots[1 << COLOUR_SLOT_BITS]; /* zero is free, and also every hidden pixel */
    unsigned count;
    bool alphas[256];
    unsigned alpha_count;
} colour_set;

/* Every pixel: alpha, and whether there is colour ---------------------------------------------- */

static unsigned see_pixel(unsigned r, unsigned g, unsigned b, unsigned alpha, unsigned opaque)
{
    const unsigned colour = r != g || g != b ? SEEN_COLOUR : 0;
    return colour | (alpha == 0 ? SEEN_HIDDEN : alpha < opaque ? SEEN_SOFT : 0);
}

static unsigned see_bytes(const uint8_t *pixels, size_t count)
{
    kei_u8x16 zero = { 0 };
    kei_u8x16 partial = { 0 };
    kei_u8x16 unlike_next = { 0 };
    size_t i = 0;
    for (; i + 4 < count; i += 4) {
        kei_u8x16 bytes;
        kei_u8x16 next;
        memcpy(&bytes, pixels + 4 * i, sizeof bytes);
        memcpy(&next, pixels + 4 * i + 1, sizeof next);
        zero |= (kei_u8x16)(bytes == 0);
        partial |= (bytes + 1) & 0xfe;
        unlike_next |= bytes ^ next;
    }

    unsigned seen = 0;
    for (int at = 0; at < 16; at += 4) {
        seen |= zero[at + 3] ? SEEN_HIDDEN : 0;
        seen |= partial[at + 3] ? SEEN_SOFT : 0;
        seen |= unlike_next[at] | unlike_next[at + 1] ? SEEN_COLOUR : 0;
    }
    for (const uint8_t *p = pixels + 4 * i; i < count; i++, p += 4)
        seen |= see_pixel(p[0], p[1], p[2], p[3], UINT8_MAX);
    return seen;
}

static unsigned see_rows(const kei_image *image, uint32_t first, uint32_t end)
{
    const uint8_t *pixels = kei_image_row(image, first);
    const size_t count = (size_t)image->width * (end - first);
    if (image->type == KEI_RGBA8)
        return see_bytes(pixels, count);

    const unsigned opaque = image->type == KEI_RGBA16 ? UINT16_MAX : KEI_HALF_ONE;
    unsigned seen = 0;
    for (size_t i = 0; i < count; i++) {
        uint16_t p[4];
        memcpy(p, pixels + 8 * i, sizeof p);
        seen |= see_pixel(p[0], p[1], p[2], p[3], opaque);
    }
    return seen;
}

static bool scan_band(void *context, uint32_t first, uint32_t end)
{
    scan *s = context;
    s->seen |= see_rows(s->image, first, end);
    return true;
}

bool kei_rows_have_hidden(const kei_image *image, uint32_t first, uint32_t end)
{
    return see_rows(image, first, end) & SEEN_HIDDEN;
}

/* A sample of pixels: normals ------------------------------------------------------------------ */

static double channel_of(const kei_image *image, size_t pixel, size_t channel)
{
    if (image->type == KEI_RGBA8)
        return image->pixels[4 * pixel + channel] / 255.0;
    uint16_t sample;
    memcpy(&sample, image->pixels + 8 * pixel + 2 * channel, sizeof sample);
    return image->type == KEI_RGBA16 ? sample / 65535.0 : kei_float_from_half(sample);
}

static kei_normality judge_normals(const kei_image *image)
{
    const uint64_t total = (uint64_t)image->width * image->height;
    double sum[3] = { 0 };
    double unit = 0;
    double seen = 0;
    for (uint32_t i = 0; i < KEI_MIN(total, (uint64_t)NORMAL_SAMPLES); i++) {
        /* Steps of the golden ratio fall in with no pattern in the image. */
        const size_t pixel =
            total <= NORMAL_SAMPLES ? i : (uint32_t)(i * 0x9e3779b9u) * total >> 32;
        if (channel_of(image, pixel, 3) == 0)
            continue;
        double square = 0;
        for (size_t c = 0; c < 3; c++) {
            const double component = 2 * channel_of(image, pixel, c) - 1;
            sum[c] += component;
            square += component * component;
        }
        unit += square > 0.75 && square < 1.25;
        seen++;
    }

    const double lean = KEI_MAX(fabs(sum[0]), fabs(sum[1]));
    if (sum[2] > 0.6 * seen && lean < 0.1 * seen && unit > 0.85 * seen)
        return KEI_SURE_NORMALS;
    if (sum[2] > 0.4 * seen && lean < 0.3 * seen)
        return KEI_MAYBE_NORMALS;
    if (sum[2] < -0.98 * seen && lean < 0.15 * seen)
        return KEI_TWO_CHANNELS;
    return unit > 0.95 * seen && lean < 0.3 * seen ? KEI_OBJECT_NORMALS : KEI_NOT_NORMALS;
}

/* Pixel art: few colours, runs of one colour, and hard edges between them ---------------------- */

/* False once there are too many. */
static bool add_colour(colour_set *set, uint32_t colour)
{
    size_t slot = (uint32_t)(colour * 0x9e3779b9u) >> (32 - COLOUR_SLOT_BITS);
    while (set->slots[slot] != 0 && set->slots[slot] != colour)
        slot = (slot + 1) % KEI_COUNT(set->slots);
    if (set->slots[slot] != colour) {
        set->slots[slot] = colour;
        set->count++;
        set->alpha_count += !set->alphas[colour >> 24];
        set->alphas[colour >> 24] = true;
    }
    return set->count <= PIXEL_ART_COLOURS && set->alpha_count <= PIXEL_ART_ALPHAS;
}

static bool is_hard_edge(uint32_t a, uint32_t b)
{
    for (int shift = 0; shift < 32; shift += 8)
        if (abs((int)(a >> shift & 0xff) - (int)(b >> shift & 0xff)) >= HARD_EDGE)
            return true;
    return false;
}

static bool is_pixel_art(const kei_image *image)
{
    const size_t area = (size_t)image->width * image->height;
    if (image->type != KEI_RGBA8 || area > PIXEL_ART_AREA)
        return false;

    colour_set set = { 0 };
    size_t edges = 0;
    size_t hard_edges = 0;
    uint32_t last = 0;
    for (size_t i = 0; i < area; i++) {
        const uint32_t colour = image->pixels[4 * i + 3] ? kei_load_u32(image->pixels + 4 * i) : 0;
        if (colour == last)
            continue;
        if (!add_colour(&set, colour))
            return false;
        if (i % image->width != 0) {
            edges++;
            hard_edges += is_hard_edge(colour, last);
        }
        last = colour;
    }
    const bool has_runs = 10 * edges < 9 * (area - image->height);
    return edges > 0 && has_runs && 2 * hard_edges > edges;
}

kei_survey kei_survey_image(ke_job *job, const kei_image *image)
{
    scan s = { image, 0 };
    kei_for_bands(job, image, scan_band, &s);
    const unsigned seen = s.seen;
    return (kei_survey){
        .has_hidden = seen & SEEN_HIDDEN,
        .has_soft = seen & SEEN_SOFT,
        .grey = !(seen & SEEN_COLOUR),
        .pixel_art = is_pixel_art(image),
        .normality = seen & SEEN_COLOUR ? judge_normals(image) : KEI_NOT_NORMALS,
    };
}
