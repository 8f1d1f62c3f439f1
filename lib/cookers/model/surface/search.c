/* The nearest points of triangles, four at a time, and the search for the nearest of all. */
#include "cookers/model/surface/tree.h"

#include "runtime/bytes.h"

enum {
    WALK_LIMIT = 12
};

/* Lanes --------------------------------------------------------------------------------------- */

typedef struct vectors {
    kei_f32x4 x, y, z;
} vectors;

static inline vectors gather(kei_vec3 a, kei_vec3 b, kei_vec3 c, kei_vec3 d)
{
    return (vectors){ { a.x, b.x, c.x, d.x }, { a.y, b.y, c.y, d.y }, { a.z, b.z, c.z, d.z } };
}

static inline vectors repeat(kei_vec3 v)
{
    return gather(v, v, v, v);
}

static inline vectors subtract(vectors a, vectors b)
{
    return (vectors){ a.x - b.x, a.y - b.y, a.z - b.z };
}

static inline vectors scale(vectors v, kei_f32x4 factor)
{
    return (vectors){ v.x * factor, v.y * factor, v.z * factor };
}

static inline kei_f32x4 dot(vectors a, vectors b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline vectors cross(vectors a, vectors b)
{
    return (vectors){ a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x };
}

/* Triangles ----------------------------------------------------------------------------------- */

typedef struct hits {
    kei_f32x4 second; /* the weights of those corners */
    kei_f32x4 third;
    kei_f32x4 distance;
} hits;

/* Gives the square of the distance to an edge, and how far along it the nearest point lies. */
static inline kei_f32x4 near_edge(vectors edge, vectors arm, kei_f32x4 *share)
{
    *share = kei_saturate(dot(arm, edge) / dot(edge, edge)); /* NaN becomes 0 */
    const vectors gap = subtract(arm, scale(edge, *share));
    return dot(gap, gap);
}

/* By the regions of Ericson, "Real-Time Collision Detection", 5.1.5. The areas come from cross
 * products, which keep their digits in a sliver. */
KEI_SPECIALISED hits find_nearest(const vectors corners[3], const vectors *point)
{
    const kei_f32x4 zero = { 0 };
    const vectors ab = subtract(corners[1], corners[0]);
    const vectors ac = subtract(corners[2], corners[0]);
    const vectors ap = subtract(*point, corners[0]);
    kei_f32x4 on_ab;
    kei_f32x4 on_ac;
    kei_f32x4 on_bc;
    const kei_f32x4 to_ab = near_edge(ab, ap, &on_ab);
    const kei_f32x4 to_ac = near_edge(ac, ap, &on_ac);
    const kei_f32x4 to_bc = near_edge(subtract(ac, ab), subtract(ap, ab), &on_bc);
    const kei_i32x4 is_ab = to_ab <= to_ac;
    const kei_i32x4 is_bc = (to_bc < to_ab) & (to_bc < to_ac);

    const vectors normal = cross(ab, ac);
    const vectors turned = cross(ap, normal);
    const kei_f32x4 whole = dot(normal, normal);
    const kei_f32x4 area_b = -dot(turned, ac);
    const kei_f32x4 area_c = dot(turned, ab);
    const kei_i32x4 inside = (whole - area_b - area_c > 0) & (area_b > 0) & (area_c > 0);

    const kei_f32x4 second =
        kei_pick(inside, area_b / whole, kei_pick(is_bc, 1 - on_bc, kei_pick(is_ab, on_ab, zero)));
    const kei_f32x4 third =
        kei_pick(inside, area_c / whole, kei_pick(is_bc, on_bc, kei_pick(is_ab, zero, on_ac)));
    const vectors gap = subtract(subtract(ap, scale(ab, second)), scale(ac, third));
    return (hits){ second, third, kei_sqrt(dot(gap, gap)) };
}

static inline kei_hit hit_in(const hits *all, size_t lane, uint32_t triangle)
{
    const float second = all->second[lane];
    const float third = all->third[lane];
    return (kei_hit){ triangle, { 1 - second - third, second, third }, all->distance[lane] };
}

static hits near_triangle(const kei_surface *surface, uint32_t triangle, vectors points)
{
    kei_vec3 at[3];
    kei_surface_corners(surface, triangle, at);
    return find_nearest((vectors[]){ repeat(at[0]), repeat(at[1]), repeat(at[2]) }, &points);
}

kei_hit kei_nearest_on_triangle(const kei_surface *surface, uint32_t triangle, kei_vec3 point)
{
    const hits found = near_triangle(surface, triangle, repeat(point));
    return hit_in(&found, 0, triangle);
}

float kei_farthest_from_triangle(const kei_surface *surface, uint32_t triangle,
                                 const kei_vec3 *points, size_t count, kei_vec3 *which)
{
    float farthest = 0;
    size_t place = 0;
    for (size_t first = 0; first < count; first += KEI_LANES) {
        const kei_vec3 *at = points + first;
        const size_t last = count - first - 1;
        const hits found = near_triangle(
            surface, triangle,
            gather(at[0], at[KEI_MIN(1, last)], at[KEI_MIN(2, last)], at[KEI_MIN(3, last)]));
        for (size_t lane = 0; lane < KEI_LANES; lane++) {
            place = found.distance[lane] > farthest ? first + lane : place;
            farthest = KEI_MAX(farthest, found.distance[lane]);
        }
    }
    if (count > 0)
        *which = points[place];
    return farthest;
}

/* Searching ----------------------------------------------------------------------------------- */

typedef struct seeker {
    vectors point;
    const kei_surface *surface;
    const kei_search *search;
    kei_hit best;
} seeker;

static inline kei_vec3 corner_of(const kei_surface *surface, uint32_t triangle, size_t corner)
{
    return surface->points[surface->indices[3 * (size_t)triangle + corner]];
}

/* From one to KEI_LANES of them. */
static void try_triangles(seeker *s, const uint32_t *triangles, size_t count)
{
    vectors corners[3];
    for (size_t c = 0; c < 3; c++)
        corners[c] = gather(corner_of(s->surface, triangles[0], c),
                            corner_of(s->surface, triangles[KEI_MIN(1, count - 1)], c),
                            corner_of(s->surface, triangles[KEI_MIN(2, count - 1)], c),
                            corner_of(s->surface, triangles[count - 1], c));
    const hits found = find_nearest(corners, &s->point);
    if (!kei_any((kei_u32x4)(found.distance < s->best.distance)))
        return;
    for (size_t lane = 0; lane < count && s->best.distance > s->search->enough; lane++) {
        kei_hit hit = hit_in(&found, lane, triangles[lane]);
        if (s->search->weigh && hit.distance < s->best.distance)
            hit.distance = s->search->weigh(s->search->context, &hit, s->best.distance);
        if (hit.distance < s->best.distance)
            s->best = hit;
    }
}

/* Goes from the guess to ever nearer neighbours, which often spares the tree or most of it. */
static void walk_from_guess(seeker *s)
{
    uint32_t triangles[KEI_LANES] = { s->search->guess };
    size_t count = 1;
    uint32_t from = KE_NO_INDEX;
    for (int step = 0; step < WALK_LIMIT; step++, count = 0) {
        const uint32_t at = s->best.triangle;
        for (size_t edge = 0; edge < 3; edge++) {
            triangles[count] = s->surface->neighbours[3 * (size_t)at + edge];
            count += triangles[count] != KE_NO_INDEX && triangles[count] != from;
        }
        if (count > 0)
            try_triangles(s, triangles, count);
        if (s->best.triangle == at || s->best.distance <= s->search->enough)
            return;
        from = at;
    }
}

static inline kei_f32x4 gap_outside(kei_f32x4 at, kei_f32x4 min, kei_f32x4 max)
{
    return kei_pick(at < min, min - at, kei_pick(at > max, at - max, (kei_f32x4){ 0 }));
}

static inline void put_in_order(uint32_t *first, uint32_t *second)
{
    const uint32_t lower = KEI_MIN(*first, *second);
    *second = KEI_MAX(*first, *second);
    *first = lower;
}

typedef struct pending {
    kei_surface_child child;
    float square; /* of its box's distance */
} pending;

/* Puts the children that are within reach on a stack, the nearest last. Gives how many. */
static size_t push_children(const seeker *s, const kei_surface_node *node, pending *stack)
{
    const vectors gap = { gap_outside(s->point.x, node->min[0], node->max[0]),
                          gap_outside(s->point.y, node->min[1], node->max[1]),
                          gap_outside(s->point.z, node->min[2], node->max[2]) };
    const kei_f32x4 squares = dot(gap, gap);
    /* Positive floats sort as their bits do, and the lowest two can say which lane each was. */
    const kei_u32x4 tagged = ((kei_u32x4)squares & ~3u) | (kei_u32x4){ 0, 1, 2, 3 };
    uint32_t keys[KEI_LANES] = { tagged[0], tagged[1], tagged[2], tagged[3] };
    put_in_order(&keys[0], &keys[1]);
    put_in_order(&keys[2], &keys[3]);
    put_in_order(&keys[0], &keys[2]);
    put_in_order(&keys[1], &keys[3]);
    put_in_order(&keys[1], &keys[2]);
    size_t count = 0;
    for (size_t i = KEI_LANES; i-- > 0;) {
        stack[count] = (pending){ node->children[keys[i] & 3], squares[keys[i] & 3] };
        count += stack[count].square < s->best.distance * s->best.distance;
    }
    return count;
}

kei_hit kei_surface_nearest(kei_surface *surface, const kei_search *search)
{
    const float reach = search->reach > 0 ? search->reach : INFINITY;
    seeker s = { repeat(search->point), surface, search, { search->guess, { 1, 0, 0 }, reach } };
    walk_from_guess(&s);
    pending stack[KEI_LANES * KEI_SURFACE_DEPTH_LIMIT];
    stack[0] = (pending){ 0 };
    for (size_t depth = 1; depth > 0 && s.best.distance > search->enough; surface->work++) {
        const pending next = stack[--depth];
        if (next.square >= s.best.distance * s.best.distance)
            continue;
        if (next.child.count > 0)
            try_triangles(&s, surface->order + next.child.first, next.child.count);
        else
            depth += push_children(&s, &surface->nodes[next.child.first], stack + depth);
    }
    return s.best;
}
