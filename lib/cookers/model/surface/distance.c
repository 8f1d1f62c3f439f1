/* A bound on the Hausdorff distance. Each triangle of one surface is proved to lie within the bound
 * of the other, and the bound rises whenever a point is found that does not.
 *
 * There are two proofs. The quick one finds a sheet of the other surface that covers the triangle,
 * as seen along its normal, at a low height. The general one cuts it into pieces that are each near
 * a single triangle. The distance to one is convex, so a piece's corners speak for all of it. */
#include "cookers/model/surface/surface.h"

#include "runtime/bytes.h"

enum {
    CUT_LIMIT = 24,
    PIECE_LIMIT = 4096, /* of one triangle */
    WALK_LIMIT = 32,
    SHEET_LIMIT = 256,
};

/* The higher the bound is set above the farthest point so far, the fewer cuts prove it. */
#define HEADROOM 1.15f
/* The share of a triangle that a sheet may miss at its edges. */
#define MARGIN 1e-5f
/* Covers that, and the rounding of floats. */
#define ALLOWANCE 4e-5f

typedef struct measure {
    kei_surface *to;
    float bound;
    uint32_t near;    /* a triangle of `to` */
    kei_vec3 anchor;  /* a point of it */
    uint32_t *visits; /* for each of its triangles, the last sheet that had it */
    uint32_t sheet;
    uint32_t pieces;
} measure;

/* It is convex, so each cut adds at most one corner. */
typedef struct polygon {
    kei_vec3 at[3 + CUT_LIMIT];
    size_t count;
} polygon;

/* The part where dot(normal, point) >= offset. */
static void clip(const polygon *in, kei_vec3 normal, float offset, polygon *out)
{
    out->count = 0;
    for (size_t i = 0; i < in->count; i++) {
        const kei_vec3 a = in->at[i];
        const kei_vec3 b = in->at[i + 1 < in->count ? i + 1 : 0];
        const float side_a = kei_vec3_dot(normal, a) - offset;
        const float side_b = kei_vec3_dot(normal, b) - offset;
        if (side_a >= 0 && out->count < KEI_COUNT(out->at))
            out->at[out->count++] = a;
        if (((side_a > 0 && side_b < 0) || (side_a < 0 && side_b > 0)) &&
            out->count < KEI_COUNT(out->at))
            out->at[out->count++] = kei_vec3_add(
                a, kei_vec3_scale(kei_vec3_subtract(b, a), side_a / (side_a - side_b)));
    }
}

/* The quick proof ----------------------------------------------------------------------------- */

/* A space in which a triangle's corners are (0, 0), (1, 0) and (0, 1), and z is the height. */
typedef struct frame {
    kei_vec3 origin;
    kei_vec3 axes[3];
} frame;

static bool make_frame(const kei_vec3 at[3], frame *out)
{
    const kei_vec3 normal = kei_triangle_normal(at);
    const float square = kei_vec3_dot(normal, normal);
    if (square < 1e-30f)
        return false;
    const kei_vec3 scaled = kei_vec3_scale(normal, 1 / square);
    *out = (frame){ at[0],
                    { kei_vec3_cross(kei_vec3_subtract(at[2], at[0]), scaled),
                      kei_vec3_cross(scaled, kei_vec3_subtract(at[1], at[0])),
                      kei_vec3_scale(scaled, sqrtf(square)) } };
    return true;
}

static float turn(kei_vec3 a, kei_vec3 b, kei_vec3 c)
{
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

/* False where it faces the other way. */
static inline bool project(const measure *m, const frame *space, uint32_t triangle, kei_vec3 at[3])
{
    kei_surface_corners(m->to, triangle, at);
    for (int i = 0; i < 3; i++) {
        const kei_vec3 arm = kei_vec3_subtract(at[i], space->origin);
        at[i] = (kei_vec3){ kei_vec3_dot(arm, space->axes[0]), kei_vec3_dot(arm, space->axes[1]),
                            kei_vec3_dot(arm, space->axes[2]) };
    }
    return turn(at[0], at[1], at[2]) > 0;
}

/* Moves `near` to the triangle that is over the centre. */
static bool walk_to_centre(measure *m, const frame *space)
{
    const kei_vec3 centre = { 0.33f, 0.34f, 0 };
    for (int step = 0; step < WALK_LIMIT; step++) {
        kei_vec3 at[3];
        if (!project(m, space, m->near, at))
            return false;
        size_t edge = 0;
        while (edge < 3 && turn(at[edge], at[(edge + 1) % 3], centre) >= 0)
            edge++;
        if (edge == 3)
            return true;
        const uint32_t next = m->to->neighbours[3 * (size_t)m->near + edge];
        if (next == KE_NO_INDEX)
            return false;
        m->near = next;
    }
    return false;
}

/* A bit for each side of the frame's triangle that it is beyond. */
static unsigned outcode(kei_vec3 point)
{
    return (unsigned)(point.x <= MARGIN) | (unsigned)(point.y <= MARGIN) << 1 |
           (unsigned)(point.x + point.y >= 1 - MARGIN) << 2;
}

static bool passes_a_corner(kei_vec3 a, kei_vec3 b)
{
    const float first = turn(a, b, (kei_vec3){ MARGIN, MARGIN, 0 });
    const float second = turn(a, b, (kei_vec3){ 1 - 2 * MARGIN, MARGIN, 0 });
    const float third = turn(a, b, (kei_vec3){ MARGIN, 1 - 2 * MARGIN, 0 });
    return first > 0 && second > 0 && third > 0;
}

static bool are_low(const kei_vec3 *points, size_t count, float bound)
{
    bool low = true;
    for (size_t i = 0; i < count; i++)
        low &= fabsf(points[i].z) <= bound;
    return low;
}

static bool is_low_within_frame(const kei_vec3 at[3], float bound)
{
    polygon a;
    polygon b;
    a.count = 3;
    memcpy(a.at, at, 3 * sizeof *at);
    clip(&a, (kei_vec3){ 1, 0, 0 }, 0, &b);
    clip(&b, (kei_vec3){ 0, 1, 0 }, 0, &a);
    clip(&a, (kei_vec3){ -1, -1, 0 }, -1, &b);
    return are_low(b.at, b.count, bound);
}

/* A sheet with no fold, which covers one point and has no edge within the triangle, covers all. */
static bool is_under_sheet(measure *m, const kei_vec3 corners[3])
{
    frame space;
    if (!make_frame(corners, &space) || !walk_to_centre(m, &space))
        return false;
    uint32_t sheet[SHEET_LIMIT];
    size_t count = 1;
    sheet[0] = m->near;
    m->visits[m->near] = ++m->sheet;
    for (size_t i = 0; i < count; i++) {
        kei_vec3 at[3];
        if (!project(m, &space, sheet[i], at) ||
            (!are_low(at, 3, m->bound) && !is_low_within_frame(at, m->bound)))
            return false;
        const unsigned codes[3] = { outcode(at[0]), outcode(at[1]), outcode(at[2]) };
        for (size_t edge = 0; edge < 3; edge++) {
            const size_t end = edge == 2 ? 0 : edge + 1;
            const uint32_t next = m->to->neighbours[3 * (size_t)sheet[i] + edge];
            if (codes[edge] & codes[end] || (next != KE_NO_INDEX && m->visits[next] == m->sheet) ||
                passes_a_corner(at[edge], at[end]))
                continue;
            if (next == KE_NO_INDEX || count == SHEET_LIMIT)
                return false;
            m->visits[next] = m->sheet;
            sheet[count++] = next;
        }
    }
    return true;
}

/* The general proof --------------------------------------------------------------------------- */

static uint32_t find_near(measure *m, kei_vec3 point, uint32_t guess, float enough)
{
    const kei_hit hit = kei_surface_nearest(m->to, &(kei_search){ point, guess, .enough = enough });
    m->bound = KEI_MAX(m->bound, hit.distance * HEADROOM);
    return hit.triangle;
}

static bool is_near_one(const measure *m, const polygon *piece)
{
    kei_vec3 corner;
    return kei_farthest_from_triangle(m->to, m->near, piece->at, piece->count, &corner) <= m->bound;
}

/* A plane between the centre and the corner: upright on an edge of `near` where one is, since a
 * cut there follows the other surface's own triangles. Gives its offset. */
static float choose_cut(const measure *m, kei_vec3 centre, kei_vec3 corner, kei_vec3 *normal)
{
    kei_vec3 at[3];
    kei_surface_corners(m->to, m->near, at);
    const kei_vec3 up = kei_triangle_normal(at);
    *normal = kei_vec3_subtract(corner, centre);
    float offset = kei_vec3_dot(*normal, centre);
    float most = m->bound / 2;
    for (int edge = 0; edge < 3; edge++) {
        const kei_vec3 along = kei_vec3_subtract(at[(edge + 1) % 3], at[edge]);
        const kei_vec3 outward = kei_vec3_unit(kei_vec3_cross(along, up));
        const float at_edge = kei_vec3_dot(outward, at[edge]);
        const float beyond = kei_vec3_dot(outward, corner) - at_edge;
        if (beyond > most && kei_vec3_dot(outward, centre) < at_edge) {
            most = beyond;
            *normal = outward;
            offset = at_edge;
        }
    }
    return offset;
}

static void prove(measure *m, const polygon *piece, unsigned cuts)
{
    if (is_near_one(m, piece))
        return;
    kei_vec3 corner = { 0 };
    kei_vec3 centre = { 0 };
    for (size_t i = 0; i < piece->count; i++)
        centre = kei_vec3_add(centre, kei_vec3_scale(piece->at[i], 1 / (float)piece->count));
    m->near = find_near(m, centre, m->near, m->bound / 2);
    const float farthest =
        kei_farthest_from_triangle(m->to, m->near, piece->at, piece->count, &corner);
    if (farthest > m->bound)
        find_near(m, corner, m->near, m->bound / HEADROOM);
    if (farthest <= m->bound || cuts == CUT_LIMIT || ++m->pieces > PIECE_LIMIT) {
        m->bound = KEI_MAX(m->bound, farthest);
        return;
    }
    kei_vec3 normal;
    const float offset = choose_cut(m, centre, corner, &normal);
    polygon part;
    clip(piece, kei_vec3_scale(normal, -1), -offset, &part);
    prove(m, &part, cuts + 1);
    clip(piece, normal, offset, &part);
    prove(m, &part, cuts + 1);
}

/* The whole ----------------------------------------------------------------------------------- */

static bool are_within(const kei_vec3 at[3], kei_vec3 centre, float radius)
{
    bool within = true;
    for (int i = 0; i < 3; i++) {
        const kei_vec3 arm = kei_vec3_subtract(at[i], centre);
        within &= kei_vec3_dot(arm, arm) <= radius * radius;
    }
    return within;
}

/* A triangle that is smaller than the bound needs only one point of the other surface near it. */
static bool is_small_and_near(measure *m, const kei_vec3 at[3])
{
    if (are_within(at, m->anchor, m->bound))
        return true;
    const kei_vec3 centre = kei_triangle_point(at, (float[]){ 0, 0.33f, 0.34f });
    if (!are_within(at, centre, m->bound))
        return false;
    kei_hit hit = kei_nearest_on_triangle(m->to, m->near, centre);
    for (int step = 0; step < 4 && hit.distance > m->bound / 4; step++) {
        const size_t lightest = hit.weights[0] < KEI_MIN(hit.weights[1], hit.weights[2]) ? 0
                                : hit.weights[1] < hit.weights[2]                        ? 1
                                                                                         : 2;
        const uint32_t next = m->to->neighbours[3 * (size_t)hit.triangle + (lightest + 1) % 3];
        if (next == KE_NO_INDEX)
            break;
        hit = kei_nearest_on_triangle(m->to, next, centre);
    }
    kei_vec3 corners[3];
    kei_surface_corners(m->to, hit.triangle, corners);
    m->near = hit.triangle;
    m->anchor = kei_triangle_point(corners, hit.weights);
    return are_within(at, m->anchor, m->bound);
}

static float one_way(kei_arena *scratch, const kei_surface *from, kei_surface *to, float bound,
                     float limit)
{
    measure m = { to, bound, .anchor = to->points[to->indices[0]],
                  .visits = KEI_NEW(scratch, uint32_t, to->triangle_count) };
    to->work = 0;
    /* The tree's order keeps each triangle near the one before. */
    for (uint32_t i = 0; i < from->triangle_count && m.bound <= limit; i++) {
        polygon triangle;
        triangle.count = 3;
        kei_surface_corners(from, from->order[i], triangle.at);
        if (is_small_and_near(&m, triangle.at) || is_under_sheet(&m, triangle.at) ||
            is_near_one(&m, &triangle))
            continue;
        const kei_vec3 centre = kei_triangle_point(triangle.at, (float[]){ 0, 0.33f, 0.34f });
        m.near = find_near(&m, centre, m.near, m.bound / 2);
        m.pieces = 0;
        if (!is_near_one(&m, &triangle) && !is_under_sheet(&m, triangle.at))
            prove(&m, &triangle, 0);
        if (kei_surface_is_overworked(to, (size_t)from->triangle_count + to->triangle_count))
            return INFINITY;
    }
    return m.bound;
}

/* A bound that starts near its end spares most of the proofs their cuts. */
static float first_guess(const kei_surface *from, kei_surface *to, float least)
{
    measure m = { to, .bound = least };
    for (size_t i = 0; i < from->triangle_count; i += 8 + from->triangle_count / 256) {
        const kei_vec3 point = from->points[from->indices[3 * (size_t)from->order[i]]];
        m.near = find_near(&m, point, m.near, m.bound / HEADROOM);
    }
    return m.bound;
}

float kei_surface_distance(kei_arena *arena, kei_surface *a, kei_surface *b, float least,
                           float limit)
{
    kei_arena scratch = kei_arena_like(arena);
    float bound = first_guess(a, b, KEI_MAX(least - ALLOWANCE, ALLOWANCE));
    bound = one_way(&scratch, a, b, bound, limit);
    bound = one_way(&scratch, b, a, bound, limit);
    kei_arena_free(&scratch);
    return bound + ALLOWANCE;
}
