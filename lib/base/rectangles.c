/* MaxRects with the bottom-left rule (Jylänki, "A Thousand Ways to Pack the Bin", 2010): keep every
 * largest free rectangle, and put each item, tallest first, as near the top as it fits. The last
 * page is tried at several widths, and the one that gives the least area wins. */
#include "base/rectangles.h"

#include "base/buffer.h"
#include "runtime/bytes.h"
#include "runtime/error.h"

enum {
    HOLE_LIMIT = 512, /* past this the smallest is forgotten, which keeps a trial linear */
    PIECE_LIMIT = 4 * HOLE_LIMIT,
    MOST_TRIALS = 48,
    FEWEST_TRIALS = 3,
    PLACEMENT_BUDGET = 60000, /* over all trials of a page */
};

typedef struct box {
    uint32_t left;
    uint32_t top;
    uint32_t right;
    uint32_t bottom;
} box;

/* Sizes include the gap. So does the page's, which is why none is left along its edge. */
typedef struct item {
    kei_rectangle *rectangle;
    uint32_t width;
    uint32_t height;
    uint32_t narrowest; /* of this item and all after it */
    bool placed;
} item;

typedef struct packer {
    kei_page_rules rules;
    item *items; /* that are on no finished page, tallest first */
    size_t count;
    size_t hole_count;
    size_t piece_count;
    box holes[HOLE_LIMIT];
    box pieces[PIECE_LIMIT];
} packer;

static uint64_t area_of(box b)
{
    return (uint64_t)(b.right - b.left) * (b.bottom - b.top);
}

static bool contains(box outer, box inner)
{
    return outer.left <= inner.left && outer.top <= inner.top && outer.right >= inner.right &&
           outer.bottom >= inner.bottom;
}

static bool overlap(box a, box b)
{
    return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

static bool any_contains(const box *boxes, size_t count, box inner)
{
    for (size_t i = 0; i < count; i++) {
        if (contains(boxes[i], inner))
            return true;
    }
    return false;
}

/* Keeps what is left of `hole` on each side of `taken`, where some item could still fit. */
static void split_hole(packer *p, box hole, box taken, uint32_t narrowest)
{
    const uint32_t shortest = p->items[p->count - 1].height;
    const box sides[] = {
        { hole.left, hole.top, taken.left, hole.bottom },
        { taken.right, hole.top, hole.right, hole.bottom },
        { hole.left, hole.top, hole.right, taken.top },
        { hole.left, taken.bottom, hole.right, hole.bottom },
    };
    for (size_t i = 0; i < KEI_COUNT(sides); i++) {
        if (sides[i].left + narrowest <= sides[i].right &&
            sides[i].top + shortest <= sides[i].bottom)
            p->pieces[p->piece_count++] = sides[i];
    }
}

static void add_hole(packer *p, box hole)
{
    if (p->hole_count < HOLE_LIMIT) {
        p->holes[p->hole_count++] = hole;
        return;
    }
    box *smallest = p->holes;
    for (size_t i = 1; i < HOLE_LIMIT; i++) {
        if (area_of(p->holes[i]) < area_of(*smallest))
            smallest = &p->holes[i];
    }
    if (area_of(hole) > area_of(*smallest))
        *smallest = hole;
}

static void take(packer *p, box taken, uint32_t narrowest)
{
    size_t kept = 0;
    p->piece_count = 0;
    for (size_t i = 0; i < p->hole_count; i++) {
        if (overlap(p->holes[i], taken))
            split_hole(p, p->holes[i], taken, narrowest);
        else
            p->holes[kept++] = p->holes[i];
    }
    p->hole_count = kept;
    for (size_t i = 0; i < p->piece_count; i++) {
        const box piece = p->pieces[i];
        if (!any_contains(p->pieces + i + 1, p->piece_count - i - 1, piece) &&
            !any_contains(p->holes, p->hole_count, piece))
            add_hole(p, piece);
    }
}

static const box *best_hole(const packer *p, const item *wanted)
{
    const box *best = NULL;
    for (const box *hole = p->holes; hole < p->holes + p->hole_count; hole++) {
        if (hole->right - hole->left < wanted->width || hole->bottom - hole->top < wanted->height)
            continue;
        if (!best || hole->top < best->top || (hole->top == best->top && hole->left < best->left))
            best = hole;
    }
    return best;
}

static uint32_t round_side(const kei_page_rules *rules, uint32_t side)
{
    if (!rules->power_of_two)
        return (side + rules->multiple - 1) / rules->multiple * rules->multiple;
    uint32_t power = 1;
    while (power < side)
        power *= 2;
    return power;
}

/* Places all that fit in a page of this width, and gives whether that was all. */
static bool fill_page(packer *p, uint32_t width, kei_page *used)
{
    const uint32_t gap = p->rules.gap;
    bool all = true;
    *used = (kei_page){ 0 };
    p->holes[0] = (box){ 0, 0, width + gap, p->rules.max_side + gap };
    p->hole_count = 1;
    for (item *it = p->items; it < p->items + p->count; it++) {
        const box *hole = best_hole(p, it);
        it->placed = hole != NULL;
        all &= it->placed;
        if (!hole)
            continue;
        const box taken = { hole->left, hole->top, hole->left + it->width, hole->top + it->height };
        it->rectangle->x = taken.left;
        it->rectangle->y = taken.top;
        used->width = KEI_MAX(used->width, taken.right - gap);
        used->height = KEI_MAX(used->height, taken.bottom - gap);
        take(p, taken, it->narrowest);
    }
    used->width = round_side(&p->rules, used->width);
    used->height = round_side(&p->rules, used->height);
    return all;
}

/* Area, and a little more for a long page, so that the squarer of two like pages wins. */
static uint64_t cost_of(kei_page page)
{
    const uint64_t longer = KEI_MAX(page.width, page.height);
    return (uint64_t)page.width * page.height * 64 + longer * longer;
}

/* The widths worth trying: from about half to twice the side of a square of the items' area. */
static void choose_widths(const packer *p, uint32_t *first, uint32_t *last)
{
    uint64_t area = 0;
    uint32_t widest = 0;
    for (size_t i = 0; i < p->count; i++) {
        area += (uint64_t)p->items[i].width * p->items[i].height;
        widest = KEI_MAX(widest, p->items[i].rectangle->width);
    }
    uint32_t side = 1;
    while ((uint64_t)side * side < area)
        side++;
    *first = KEI_MIN(KEI_MAX(widest, side / 2), p->rules.max_side);
    *last = KEI_MIN(KEI_MAX(widest, side) * 2, p->rules.max_side);
}

/* Given that all items fit in `page`, the largest, packs them into the smallest. */
static kei_page shrink_page(packer *p, kei_page page)
{
    const size_t trials =
        KEI_MAX(KEI_MIN(PLACEMENT_BUDGET / p->count, (size_t)MOST_TRIALS), (size_t)FEWEST_TRIALS);
    uint32_t first;
    uint32_t last;
    choose_widths(p, &first, &last);
    uint32_t best = p->rules.max_side;
    uint32_t tried = 0;
    for (size_t i = 0; i < trials; i++) {
        const uint32_t width =
            round_side(&p->rules, first + (uint32_t)((last - first) * i / trials));
        kei_page used;
        if (width != tried && fill_page(p, width, &used) && cost_of(used) < cost_of(page)) {
            best = width;
            page = used;
        }
        tried = width;
    }
    fill_page(p, best, &page);
    return page;
}

static kei_page pack_page(packer *p, uint32_t number)
{
    uint32_t narrowest = UINT32_MAX;
    for (size_t i = p->count; i-- > 0;) {
        narrowest = KEI_MIN(narrowest, p->items[i].width);
        p->items[i].narrowest = narrowest;
    }
    kei_page page;
    if (fill_page(p, p->rules.max_side, &page))
        page = shrink_page(p, page);

    size_t left = 0;
    for (size_t i = 0; i < p->count; i++) {
        if (p->items[i].placed)
            p->items[i].rectangle->page = number;
        else
            p->items[left++] = p->items[i];
    }
    p->count = left;
    return page;
}

static int compare_items(const void *first, const void *second)
{
    const item *a = first;
    const item *b = second;
    if (a->height != b->height)
        return a->height > b->height ? -1 : 1;
    if (a->width != b->width)
        return a->width > b->width ? -1 : 1;
    return (a->rectangle > b->rectangle) - (a->rectangle < b->rectangle);
}

uint32_t kei_page_side_limit(const kei_page_rules *rules)
{
    const uint32_t side = KEI_MIN(rules->max_side, (uint32_t)KEI_PAGE_SIDE_LIMIT);
    if (rules->power_of_two)
        return round_side(rules, side + 1) / 2;
    return side - side % KEI_MAX(rules->multiple, 1U);
}

ke_status kei_rectangles_pack(kei_arena *arena, kei_rectangle *rectangles, size_t count,
                              const kei_page_rules *rules, kei_pages *out, ke_error *err)
{
    packer *p = KEI_NEW(arena, packer, 1);
    item *items = KEI_NEW(arena, item, count);
    *out = (kei_pages){ .items = KEI_NEW(arena, kei_page, count) };
    if (!p || !items || !out->items)
        return kei_fail_memory(err);
    const uint32_t side = kei_page_side_limit(rules);
    const uint32_t gap = KEI_MIN(rules->gap, side);
    p->rules = (kei_page_rules){ side, gap, KEI_MAX(rules->multiple, 1U), rules->power_of_two };
    p->items = items;

    for (size_t i = 0; i < count; i++) {
        kei_rectangle *r = &rectangles[i];
        *r = (kei_rectangle){ .width = r->width, .height = r->height };
        if (r->width == 0 || r->height == 0)
            continue;
        if (r->width > side || r->height > side)
            return kei_fail(err, KE_ERR_LIMIT, "%ux%u pixels do not fit in a page of %ux%u",
                            r->width, r->height, side, side);
        items[p->count++] =
            (item){ .rectangle = r, .width = r->width + gap, .height = r->height + gap };
    }
    kei_sort(items, p->count, sizeof *items, compare_items);
    for (; p->count > 0; out->count++)
        out->items[out->count] = pack_page(p, out->count);
    return KE_OK;
}
