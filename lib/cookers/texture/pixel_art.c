#include "cookers/texture/pixel_art.h"

#include "runtime/bytes.h"

#include <stdlib.h>

enum {
    PIXEL_ART_AREA = 1 << 20,
    PIXEL_ART_COLOURS = 256,
    PIXEL_ART_ALPHAS = 6,
    HARD_EDGE = 12,     /* the least step in some channel */
    SMALL_PALETTE = 16, /* whose shades may lie between each other by design */
    COLOUR_SLOT_BITS = 10,
};

typedef struct colour_set {
    uint32_t slots[1 << COLOUR_SLOT_BITS]; /* zero is free, and also every hidden pixel */
    unsigned count;
    bool alphas[256];
    unsigned alpha_count;
} colour_set;

/* The changes of colour within rows. */
typedef struct edge_counts {
    size_t all;
    size_t hard;
    size_t smoothed; /* those just after a pixel that is a mix of its neighbours */
    unsigned colours;
} edge_counts;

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

/* Whether a pixel lies on the line between the colours beside it, as anti-aliasing leaves it. The
 * shades that an artist picks seldom do. */
static bool is_mix(const uint8_t *pixel)
{
    const uint8_t *left = pixel - 4;
    const uint8_t *right = pixel + 4;
    int widest = 0;
    for (int c = 1; c < 4; c++)
        widest = abs(right[c] - left[c]) > abs(right[widest] - left[widest]) ? c : widest;
    const int span = right[widest] - left[widest];
    const int part = pixel[widest] - left[widest];
    bool is_between = part * span > 0 && abs(part) < abs(span);
    for (int c = 0; c < 4; c++)
        is_between &= abs((pixel[c] - left[c]) * span - (right[c] - left[c]) * part) <= abs(span);
    return is_between;
}

/* False where the image is too large or too colourful. */
static bool count_edges(const kei_image *rows, uint32_t height, edge_counts *edges)
{
    if (rows->type != KEI_RGBA8 || (size_t)rows->width * height > PIXEL_ART_AREA)
        return false;
    colour_set set = { 0 };
    uint32_t last = 0;
    for (size_t i = 0; i < (size_t)rows->width * rows->height; i++) {
        const uint32_t colour = rows->pixels[4 * i + 3] ? kei_load_u32(rows->pixels + 4 * i) : 0;
        if (colour == last)
            continue;
        if (!add_colour(&set, colour))
            return false;
        const uint32_t x = (uint32_t)i % rows->width;
        edges->all += x > 0;
        edges->hard += x > 0 && is_hard_edge(colour, last);
        edges->smoothed += x > 1 && is_mix(rows->pixels + 4 * (i - 1));
        last = colour;
    }
    edges->colours = set.count;
    return true;
}

bool kei_may_be_pixel_art(const kei_image *rows, uint32_t height)
{
    return count_edges(rows, height, &(edge_counts){ 0 });
}

bool kei_is_pixel_art(const kei_image *image)
{
    const size_t neighbours = (size_t)(image->width - 1) * image->height;
    edge_counts edges = { 0 };
    if (!count_edges(image, image->height, &edges))
        return false;
    const bool is_anti_aliased = edges.colours > SMALL_PALETTE && 4 * edges.smoothed > edges.all;
    return !is_anti_aliased && 10 * edges.all < 9 * neighbours && 2 * edges.hard > edges.all;
}
