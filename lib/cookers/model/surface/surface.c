/* Builds the tree of boxes over the triangles, and finds their neighbours. */
#include "cookers/model/surface/tree.h"

#include "runtime/bytes.h"

enum {
    MOST_EDGES_TRIED = 64
};

kei_unit_box kei_unit_box_of(const ke_bounds *bounds)
{
    kei_unit_box box = { kei_bounds_centre(bounds), 1e-30f };
    for (int c = 0; c < 3; c++)
        box.size = fmaxf(box.size, bounds->max[c] - bounds->min[c]);
    return box;
}

typedef struct item {
    float centre[3];
    uint32_t triangle;
} item;

typedef struct builder {
    kei_surface *surface;
    item *items;
    uint32_t node_count;
} builder;

typedef struct range {
    uint32_t first;
    uint32_t count;
} range;

static ke_bounds build_leaf(const builder *b, range items)
{
    ke_bounds box = KEI_EMPTY_BOUNDS;
    for (uint32_t i = items.first; i < items.first + items.count; i++) {
        kei_vec3 at[3];
        b->surface->order[i] = b->items[i].triangle;
        kei_surface_corners(b->surface, b->items[i].triangle, at);
        for (int corner = 0; corner < 3; corner++)
            kei_bounds_add(&box, (float[]){ at[corner].x, at[corner].y, at[corner].z });
    }
    return box;
}

/* Cuts the longest side in the middle, and gives how many lie below. A few items tell the box. */
static uint32_t partition(item *items, uint32_t count)
{
    ke_bounds box = KEI_EMPTY_BOUNDS;
    for (size_t i = 0; i < count; i += 1 + count / 16)
        kei_bounds_add(&box, items[i].centre);
    int axis = 0;
    for (int c = 1; c < 3; c++)
        axis = box.max[c] - box.min[c] > box.max[axis] - box.min[axis] ? c : axis;
    const float middle = (box.min[axis] + box.max[axis]) / 2;
    uint32_t below = 0;
    for (uint32_t i = 0; i < count; i++) {
        const item moved = items[i];
        items[i] = items[below];
        items[below] = moved;
        below += moved.centre[axis] < middle;
    }
    return below;
}

/* Cuts the largest part until each lane has one, or all are leaves. Gives how many there are. */
static size_t split(const builder *b, range whole, unsigned depth, range parts[KEI_LANES])
{
    parts[0] = whole;
    size_t count = 1;
    for (; count < KEI_LANES; count++) {
        size_t largest = 0;
        for (size_t i = 1; i < count; i++)
            largest = parts[i].count > parts[largest].count ? i : largest;
        const range cut = parts[largest];
        if (cut.count <= KEI_LANES)
            break;
        uint32_t below = depth < KEI_EVEN_DEPTH ? partition(b->items + cut.first, cut.count) : 0;
        if (below == 0 || below == cut.count)
            below = cut.count / 2;
        memmove(parts + largest + 1, parts + largest, (count - largest) * sizeof *parts);
        parts[largest].count = below;
        parts[largest + 1] = (range){ cut.first + below, cut.count - below };
    }
    return count;
}

/* Adds a node, and gives the box around it. */
static ke_bounds build_node(builder *b, range items, unsigned depth)
{
    kei_surface_node *node = &b->surface->nodes[b->node_count++];
    range parts[KEI_LANES];
    const size_t count = split(b, items, depth, parts);
    ke_bounds whole = KEI_EMPTY_BOUNDS;
    for (size_t lane = 0; lane < KEI_LANES; lane++) {
        ke_bounds box = KEI_EMPTY_BOUNDS;
        if (lane < count && parts[lane].count <= KEI_LANES) {
            node->children[lane] = (kei_surface_child){ parts[lane].first, parts[lane].count };
            box = build_leaf(b, parts[lane]);
        } else if (lane < count) {
            node->children[lane].first = b->node_count;
            box = build_node(b, parts[lane], depth + 1);
        }
        for (int c = 0; c < 3; c++) {
            node->min[c][lane] = box.min[c];
            node->max[c][lane] = box.max[c];
        }
        kei_bounds_join(&whole, &box);
    }
    return whole;
}

static void build_tree(kei_surface *surface, kei_arena *scratch)
{
    builder b = { surface, KEI_NEW(scratch, item, surface->triangle_count), 0 };
    for (uint32_t i = 0; i < surface->triangle_count; i++) {
        kei_vec3 at[3];
        kei_surface_corners(surface, i, at);
        kei_vec3_store(b.items[i].centre, kei_vec3_add(at[0], kei_vec3_add(at[1], at[2])));
        b.items[i].triangle = i;
    }
    build_node(&b, (range){ 0, surface->triangle_count }, 0);
}

static void find_neighbours(kei_surface *surface, kei_arena *scratch)
{
    const uint32_t *indices = surface->indices;
    const uint32_t count = 3 * surface->triangle_count;
    /* Each point has a chain of the edges that leave it and have no partner yet, from 1. */
    uint32_t *newest = KEI_NEW(scratch, uint32_t, surface->point_count);
    struct {
        uint32_t end;
        uint32_t older;
    } *edges = kei_arena_alloc(scratch, count, sizeof *edges);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t end = indices[i % 3 == 2 ? i - 2 : i + 1];
        uint32_t *link = &newest[end];
        for (int tried = 0; *link && edges[*link - 1].end != indices[i] && tried < MOST_EDGES_TRIED;
             tried++)
            link = &edges[*link - 1].older;
        if (*link && edges[*link - 1].end == indices[i]) {
            surface->neighbours[i] = (*link - 1) / 3;
            surface->neighbours[*link - 1] = i / 3;
            *link = edges[*link - 1].older;
        } else {
            surface->neighbours[i] = KE_NO_INDEX;
            edges[i].end = end;
            edges[i].older = newest[indices[i]];
            newest[indices[i]] = i + 1;
        }
    }
}

kei_surface kei_surface_of(kei_arena *arena, const kei_vec3 *points, uint32_t point_count,
                           const uint32_t *indices, size_t index_count)
{
    kei_surface surface = {
        .points = points,
        .indices = indices,
        .point_count = point_count,
        .triangle_count = (uint32_t)(index_count / 3),
        .neighbours = KEI_NEW(arena, uint32_t, index_count),
        /* A node has four children, or else more than four triangles in its leaves. */
        .nodes = KEI_NEW(arena, kei_surface_node, index_count / 3 / 3 + 1),
        .order = KEI_NEW(arena, uint32_t, index_count / 3),
    };
    kei_arena scratch = kei_arena_like(arena);
    build_tree(&surface, &scratch);
    find_neighbours(&surface, &scratch);
    kei_arena_free(&scratch);
    return surface;
}
