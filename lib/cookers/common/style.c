#include "cookers/common/style.h"

#include "base/hash.h"
#include "base/table.h"
#include "blocks/pixels/vector.h"
#include "runtime/bytes.h"

#include <stdlib.h>

enum {
    /* Steps between neighbours, in the channel that differs most. */
    FINE_STEP = 3,
    HARD_STEP = 12,

    HANDFUL = 4,
    SMALL_PALETTE = 16, /* whose shades may lie between each other by design */
    GREY_PALETTE = 32,  /* any grey photograph has no more than 256 */
    PALETTE = 256,

    TINY_TILE_PATCHES = 4, /* 32 pixels square */
    TILE_PATCHES = 16,
    LARGE_TILE_PATCHES = 36,

    MOTIF_SIDE = 4,

    SIDE = KEI_PATCH_SIDE,
    HASH_BITS = 13,
};

/* A bit for each hash. Collisions make a full palette's count about 2% too low. */
typedef struct colour_set {
    uint64_t bits[(1 << HASH_BITS) / 64];
    uint32_t count;
} colour_set;

/* Of pairs of neighbours, across and down, that are not both hidden. */
typedef struct edges {
    uint32_t pairs;
    uint32_t changes;
    uint32_t coarse; /* more than fine */
    uint32_t hard;
    uint32_t bends; /* pixels that are well off the slope between their neighbours */
    uint32_t colours;
} edges;

typedef struct counts {
    edges sum;
    colour_set colours;
    uint32_t patches; /* that have any change */
    uint32_t drawn_patches;
    uint32_t soft_patches;
    bool has_hidden;
} counts;

/* A patch with zero for each hidden pixel, and its last column and row repeated to the end. */
typedef struct square {
    uint32_t at[SIDE + 1][SIDE + 4];
} square;

/* Patches -------------------------------------------------------------------------------------- */

static void fill_square(const kei_patch *patch, square *out)
{
    for (uint32_t y = 0; y <= SIDE; y++) {
        const uint8_t *row = patch->pixels[KEI_MIN(y, patch->height - 1)][0];
        for (uint32_t x = 0; x < SIDE; x += 4) {
            kei_u32x4 colours = (kei_u32x4)kei_load_u8x16(row + 4 * x);
            colours &= (kei_u32x4)(colours >> 24 != 0);
            memcpy(&out->at[y][x], &colours, sizeof colours);
        }
        for (uint32_t x = patch->width; x < SIDE + 4; x++)
            out->at[y][x] = out->at[y][patch->width - 1];
    }
}

static kei_u32x4 four_at(const square *s, uint32_t x, uint32_t y)
{
    return (kei_u32x4)kei_load_u8x16((const uint8_t *)&s->at[y][x]);
}

static uint32_t sum_of(kei_i32x4 lanes)
{
    return (uint32_t)(lanes[0] + lanes[1] + lanes[2] + lanes[3]);
}

/* Compares each pixel with the one `across` and `down` from it. A true lane is -1. */
static void count_edges(const kei_patch *patch, const square *s, uint32_t across, uint32_t down,
                        edges *e)
{
    kei_i32x4 pairs = { 0 };
    kei_i32x4 changes = { 0 };
    kei_i32x4 coarse = { 0 };
    kei_i32x4 hard = { 0 };
    for (uint32_t x = 0; x < patch->width; x += 4) {
        const kei_i32x4 inside = (kei_u32x4){ 0, 1, 2, 3 } + x + across < patch->width;
        for (uint32_t y = 0; y + down < patch->height; y++) {
            const kei_u32x4 a = four_at(s, x, y);
            const kei_u32x4 b = four_at(s, x + across, y + down);
            const kei_u8x16 least = kei_min_u8((kei_u8x16)a, (kei_u8x16)b);
            const kei_u8x16 step = ((kei_u8x16)a - least) | ((kei_u8x16)b - least);
            pairs -= inside & ((a | b) != 0);
            changes -= inside & (a != b);
            coarse -= inside & ((kei_u32x4)(step > FINE_STEP) != 0);
            hard -= inside & ((kei_u32x4)(step >= HARD_STEP) != 0);
        }
    }
    e->pairs += sum_of(pairs);
    e->changes += sum_of(changes);
    e->coarse += sum_of(coarse);
    e->hard += sum_of(hard);
}

/* In green, along the diagonals. */
static uint32_t count_bends(const kei_patch *patch, const square *s)
{
    kei_i32x4 bends = { 0 };
    for (uint32_t x = 0; x < patch->width; x += 4) {
        const kei_i32x4 inside = (kei_u32x4){ 2, 3, 4, 5 } + x < patch->width;
        for (uint32_t y = 0; y + 2 < patch->height; y++) {
            const kei_u32x4 ends =
                (four_at(s, x, y) >> 8 & 0xff) + (four_at(s, x + 2, y + 2) >> 8 & 0xff);
            const kei_u32x4 bend = ends - 2 * (four_at(s, x + 1, y + 1) >> 8 & 0xff);
            bends -= inside & (bend + HARD_STEP / 2 > HARD_STEP);
        }
    }
    return sum_of(bends);
}

static void add_colour(colour_set *set, uint32_t colour)
{
    const uint32_t hash = (colour ^ colour >> 15) * 0x9e3779b9u >> (32 - HASH_BITS);
    const uint64_t bit = UINT64_C(1) << hash % 64;
    set->count += !(set->bits[hash / 64] & bit);
    set->bits[hash / 64] |= bit;
}

static uint32_t count_colours(const kei_patch *patch, const square *s, counts *all)
{
    colour_set colours = { 0 };
    bool alphas[256] = { false };
    unsigned alpha_count = 0;
    uint32_t last = 0;
    for (uint32_t y = 0; y < patch->height; y++) {
        for (uint32_t x = 0; x < patch->width; x++) {
            const uint32_t colour = s->at[y][x];
            all->has_hidden |= colour == 0;
            if (colour == last || colour == 0)
                continue;
            last = colour;
            add_colour(&colours, colour);
            if (all->colours.count <= PALETTE)
                add_colour(&all->colours, colour);
            alpha_count += !alphas[colour >> 24];
            alphas[colour >> 24] = true;
        }
    }
    all->soft_patches += alpha_count >= HANDFUL;
    return colours.count;
}

static bool has_fills(const edges *e)
{
    return 2 * e->changes <= e->pairs;
}

/* Artists fill areas with one colour, or use a few again and again. Greys repeat by chance. */
static bool is_drawn_patch(const edges *e, bool grey)
{
    const bool repeats = (grey ? 16 : 6) * e->colours <= e->changes;
    return e->changes > 0 && 3 * e->hard >= e->changes && (has_fills(e) || repeats);
}

static void count_patch(const kei_patch *patch, bool grey, counts *all)
{
    square s;
    edges e = { 0 };
    fill_square(patch, &s);
    count_edges(patch, &s, 1, 0, &e);
    count_edges(patch, &s, 0, 1, &e);
    e.colours = count_colours(patch, &s, all);

    all->patches += e.changes > 0;
    all->drawn_patches += is_drawn_patch(&e, grey);
    all->sum.pairs += e.pairs;
    all->sum.changes += e.changes;
    all->sum.coarse += e.coarse;
    all->sum.hard += e.hard;
    all->sum.bends += count_bends(patch, &s);
    all->sum.colours += e.colours;
}

/* Anti-aliasing -------------------------------------------------------------------------------- */

/* Whether a colour lies on the line between those beside it, as anti-aliasing leaves it. The
 * shades that an artist picks seldom do. */
static bool is_mix(uint32_t before, uint32_t colour, uint32_t after)
{
    if (colour == before || colour == after || before == after)
        return false;
    int spans[4];
    int parts[4];
    int widest = 0;
    for (int c = 0; c < 4; c++) {
        const int start = (int)(before >> 8 * c & 0xff);
        spans[c] = (int)(after >> 8 * c & 0xff) - start;
        parts[c] = (int)(colour >> 8 * c & 0xff) - start;
        widest = abs(spans[c]) > abs(spans[widest]) ? c : widest;
    }
    const int span = spans[widest];
    const int part = parts[widest];
    bool is_between = part * span > 0 && abs(part) < abs(span);
    for (int c = 0; c < 4 && is_between; c++)
        is_between = abs(parts[c] * span - spans[c] * part) <= abs(span);
    return is_between;
}

static uint32_t count_mixes(const kei_sample *sample)
{
    uint32_t mixes = 0;
    for (const kei_patch *patch = sample->patches; patch < sample->patches + sample->count;
         patch++) {
        square s;
        if (patch->width > 0)
            fill_square(patch, &s);
        for (uint32_t y = 0; y < patch->height; y++) {
            for (uint32_t x = 0; x < patch->width; x++) {
                mixes += x >= 2 && is_mix(s.at[y][x - 2], s.at[y][x - 1], s.at[y][x]);
                mixes += y >= 2 && is_mix(s.at[y - 2][x], s.at[y - 1][x], s.at[y][x]);
            }
        }
    }
    return mixes;
}

/* Grain ---------------------------------------------------------------------------------------- */

/* Adds the squares of MOTIF_SIDE that are not of one colour. Gives their number. */
static size_t add_motifs(const kei_patch *patch, kei_table *distinct)
{
    size_t count = 0;
    for (uint32_t y = 0; y + MOTIF_SIDE <= patch->height; y++) {
        for (uint32_t x = 0; x + MOTIF_SIDE <= patch->width; x++) {
            uint32_t motif[MOTIF_SIDE * MOTIF_SIDE];
            for (uint32_t row = 0; row < MOTIF_SIDE; row++)
                memcpy(&motif[row * MOTIF_SIDE], patch->pixels[y + row][x], 4 * MOTIF_SIDE);
            if (memcmp(motif, motif + 1, sizeof motif - sizeof *motif) == 0)
                continue;
            kei_table_add(distinct, kei_hash_key(kei_hash_of(motif, sizeof motif)), 0);
            count++;
        }
    }
    return count;
}

/* A photograph with strong contrast has few colours and hard edges too, once it is reduced to a
 * palette. But an artist fills areas or repeats motifs, and grain does neither. */
static bool is_grain(const kei_sample *sample, const counts *all)
{
    if (sample->count <= LARGE_TILE_PATCHES || all->has_hidden || all->colours.count > PALETTE ||
        all->colours.count <= 2 * HANDFUL || has_fills(&all->sum))
        return false;
    kei_table distinct = { 0 };
    size_t motifs = 0;
    for (size_t i = 0; i < sample->count; i++)
        motifs += add_motifs(&sample->patches[i], &distinct);
    const bool seldom_repeats = motifs > 0 && 20 * distinct.count >= 19 * motifs;
    kei_table_free(&distinct);
    return seldom_repeats;
}

/* Images --------------------------------------------------------------------------------------- */

static bool is_gradient(const edges *e)
{
    return 2 * e->coarse < e->changes;
}

static bool is_drawn(const kei_sample *sample, const counts *all, bool grey)
{
    const uint32_t colours = all->colours.count;
    /* Blocks hold a single colour exactly. */
    if (colours <= 1 && all->sum.changes == 0)
        return false;
    if (colours <= GREY_PALETTE || (colours <= PALETTE && !grey && !is_gradient(&all->sum)))
        return true;
    /* In a small tile every pixel counts, however many shades it has. */
    if (sample->count <= TILE_PATCHES &&
        (colours <= PALETTE || 4 * all->sum.hard >= all->sum.changes))
        return true;
    return all->drawn_patches > 0 && 4 * all->drawn_patches >= all->patches;
}

static bool is_pixel_art(const kei_sample *sample, const counts *all, bool many_alphas)
{
    const edges *e = &all->sum;
    const bool has_palette = all->colours.count <= PALETTE;
    const bool repeats = 5 * e->colours <= e->changes;
    /* A busy sheet of sprites may have a few that glow. */
    const bool is_sheet =
        repeats && 3 * e->changes >= e->pairs && 3 * all->soft_patches <= all->patches;
    if (e->changes == 0 || is_gradient(e) || (many_alphas && !is_sheet))
        return false;
    if (all->colours.count <= SMALL_PALETTE)
        return true;
    if (has_palette && sample->count <= TINY_TILE_PATCHES)
        return 5 * count_mixes(sample) <= 2 * e->changes;
    const bool has_runs = 10 * e->changes < 9 * e->pairs;
    return (repeats || (has_palette && has_runs)) && 2 * e->hard > e->changes &&
           4 * count_mixes(sample) <= e->changes;
}

/* A program that reduces a photograph uses up its palette, and leaves no area of one colour. */
static bool is_dithered(const counts *all)
{
    const edges *e = &all->sum;
    const bool fills_palette =
        all->colours.count <= PALETTE && 4 * all->colours.count > 3 * PALETTE;
    return fills_palette && 3 * e->changes >= 2 * e->pairs && 2 * e->hard < e->changes;
}

kei_style kei_style_of(const kei_sample *sample, bool grey, bool many_alphas)
{
    counts all = { 0 };
    for (size_t i = 0; i < sample->count; i++) {
        if (sample->patches[i].width > 0)
            count_patch(&sample->patches[i], grey, &all);
    }
    const bool drawn = is_drawn(sample, &all, grey);
    return (kei_style){
        .drawn = drawn,
        .pixel_art = drawn && is_pixel_art(sample, &all, many_alphas) && !is_grain(sample, &all),
        .dithered = is_dithered(&all),
        .plain = all.colours.count <= HANDFUL,
        .smooth = all.sum.changes > 0 && 20 * all.sum.bends <= all.sum.changes,
    };
}
