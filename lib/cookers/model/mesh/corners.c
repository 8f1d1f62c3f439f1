/* The vertices of a level of detail. When a bevel is collapsed, the face beside it comes to end at
 * a point that has no vertex with its normal or its colour. So each new triangle looks at the full
 * detail beneath it, and a corner that finds nothing suitable borrows from there. */
#include "cookers/model/mesh/look.h"

enum {
    MOST_CANDIDATES = 32
};

/* The cosine of 12 degrees. */
#define NEARLY_PARALLEL 0.978f
/* A larger gap than this within one triangle is taken for a seam. */
#define SAME_PATCH 0.12f

typedef struct chooser {
    kei_full_detail *full;
    kei_points *points;
    float tolerance;
    kei_vec3 at[3];
    kei_vec3 facing;
    float width;
    uint32_t near; /* a triangle of the full detail */
} chooser;

/* What lies beneath a point of the new triangle. */
typedef struct probe {
    const uint32_t *triangle;
    kei_look look;
} probe;

/* The far side of a thin wall, or the next face round an edge, may be nearer than the right one. */
static float weigh_facing(const void *context, const kei_hit *hit, float ceiling)
{
    (void)ceiling;
    const chooser *c = context;
    kei_vec3 at[3];
    kei_surface_corners(&c->full->surface, hit->triangle, at);
    const kei_vec3 normal = kei_triangle_normal(at);
    const float cosine =
        kei_vec3_dot(c->facing, normal) / sqrtf(kei_vec3_dot(normal, normal) + FLT_MIN);
    return hit->distance + KEI_MAX(1 - cosine, 0.0f) * c->width;
}

static probe probe_at(chooser *c, const float weights[3])
{
    const float enough = KEI_MIN(c->width / 12, c->tolerance / 2);
    const kei_search search = { kei_triangle_point(c->at, weights), c->near, enough,
                                .weigh = weigh_facing, .context = c };
    const kei_hit hit = kei_surface_nearest(&c->full->surface, &search);
    const uint32_t *triangle = c->full->indices + 3 * (size_t)hit.triangle;
    c->near = hit.triangle;
    return (probe){ triangle, kei_look_within(c->full, triangle, hit.weights) };
}

/* The probe that is half-way from the centre to a corner tells the corner's look. */
static kei_look extrapolate(const kei_look *centre, const kei_look *half_way)
{
    kei_look look = { .normal = kei_vec3_unit(
                          kei_vec3_subtract(kei_vec3_scale(half_way->normal, 2), centre->normal)) };
    for (int c = 0; c < 2; c++)
        look.uv[c] = 2 * half_way->uv[c] - centre->uv[c];
    for (int c = 0; c < 4; c++)
        look.color[c] = 2 * half_way->color[c] - centre->color[c];
    return look;
}

/* What a corner could borrow, and how far that would still be from the look that it wants. */
typedef struct loan {
    kei_vertex_origin origin;
    float shading_gap;
    float paint_gap;
} loan;

static void consider_lenders(const chooser *c, const probe *lenders, const kei_look *wanted,
                             bool with_paint, loan *best)
{
    for (int i = 0; i < 3; i++) {
        const kei_vertex_origin origin = c->full->vertices[lenders->triangle[i]].origin;
        const kei_look *look = &c->full->vertices[lenders->triangle[i]].look;
        const float shading_gap = kei_shading_gap(look, wanted);
        if (shading_gap < best->shading_gap) {
            best->shading_gap = shading_gap;
            best->origin.of[KEI_ASPECT_SHADING] = origin.of[KEI_ASPECT_SHADING];
        }
        const float paint_gap = with_paint ? kei_paint_gap(look, wanted) : INFINITY;
        if (paint_gap < best->paint_gap) {
            best->paint_gap = paint_gap;
            best->origin.of[KEI_ASPECT_PAINT] = origin.of[KEI_ASPECT_PAINT];
        }
    }
}

/* The point's vertex that is nearest to the wanted look, as a loan of nothing. */
static uint32_t best_own_vertex(const chooser *c, uint32_t point, const kei_look *wanted, loan *out)
{
    uint32_t best = c->points->first[point] - 1;
    *out = (loan){ c->full->vertices[best].origin, INFINITY, 0 };
    for (uint32_t v = best + 1, tried = 0; v && tried < MOST_CANDIDATES;
         v = c->points->next[v - 1], tried++) {
        const kei_look *look = &c->full->vertices[v - 1].look;
        const float shading_gap = kei_shading_gap(look, wanted);
        const float paint_gap = c->points->share_paint ? 0 : kei_paint_gap(look, wanted);
        if (shading_gap + paint_gap < out->shading_gap + out->paint_gap) {
            best = v - 1;
            *out = (loan){ c->full->vertices[best].origin, shading_gap, paint_gap };
        }
    }
    return best;
}

static uint32_t choose_vertex(chooser *c, uint32_t point, size_t corner, const probe *centre)
{
    loan own;
    uint32_t vertex = best_own_vertex(c, point, &centre->look, &own);
    if (KEI_MAX(own.shading_gap, own.paint_gap) <= c->tolerance)
        return vertex;
    float weights[3] = { 1.0f / 6, 1.0f / 6, 1.0f / 6 };
    weights[corner] = 4.0f / 6;
    c->near = (uint32_t)((centre->triangle - c->full->indices) / 3);
    probe half_way = probe_at(c, weights);
    const bool same_patch = kei_paint_gap(&half_way.look, &centre->look) < SAME_PATCH;
    if (!same_patch) {
        memcpy(half_way.look.uv, centre->look.uv, sizeof centre->look.uv);
        memcpy(half_way.look.color, centre->look.color, sizeof centre->look.color);
    }
    const kei_look wanted = extrapolate(&centre->look, &half_way.look);
    vertex = best_own_vertex(c, point, &wanted, &own);
    kei_full_detail *full = c->full;
    if (KEI_MAX(own.shading_gap, own.paint_gap) <= c->tolerance ||
        full->vertex_count == full->vertex_limit)
        return vertex;
    loan best = own;
    consider_lenders(c, centre, &wanted, true, &best);
    consider_lenders(c, &half_way, &wanted, same_patch, &best);
    if (own.shading_gap - best.shading_gap + own.paint_gap - best.paint_gap <= c->tolerance)
        return vertex;
    const uint32_t added = kei_add_look_vertex(full, best.origin, full->vertices[vertex].place);
    c->points->next[added] = c->points->first[point];
    c->points->first[point] = added + 1;
    return added;
}

/* Most of a smooth, dense mesh leaves no choice, and is too fine or too flat to need a loan. */
static bool is_plain(const chooser *c, const uint32_t *triangle)
{
    const bool shows_normals = c->full->normals && c->width > c->tolerance;
    bool plain = c->points->share_paint;
    for (int i = 0; plain && i < 3; i++) {
        const uint32_t vertex = c->points->first[triangle[i]] - 1;
        plain = !c->points->next[vertex] &&
                (!shows_normals ||
                 kei_vec3_dot(c->full->vertices[vertex].look.normal, c->facing) > NEARLY_PARALLEL);
    }
    return plain;
}

void kei_choose_vertices(kei_full_detail *full, kei_points *points, const uint32_t *triangles,
                         size_t count, float tolerance, uint32_t *out)
{
    chooser c = { full, points, .tolerance = tolerance };
    full->surface.work = 0;
    for (size_t i = 0; i < count; i += 3) {
        for (size_t corner = 0; corner < 3; corner++) {
            out[i + corner] = points->first[triangles[i + corner]] - 1;
            c.at[corner] = full->surface.points[full->vertices[out[i + corner]].place];
        }
        const kei_vec3 normal = kei_triangle_normal(c.at);
        c.facing = kei_vec3_unit(normal);
        c.width = sqrtf(kei_vec3_dot(normal, c.facing));
        if (is_plain(&c, triangles + i) || kei_surface_is_overworked(&full->surface, count))
            continue;
        const probe centre = probe_at(&c, (float[]){ 1.0f / 3, 1.0f / 3, 1.0f / 3 });
        for (size_t corner = 0; corner < 3; corner++)
            out[i + corner] = choose_vertex(&c, triangles[i + corner], corner, &centre);
    }
}

void kei_drop_added_vertices(kei_full_detail *full, kei_points *points, uint32_t vertex_count)
{
    for (uint32_t i = 0; i < points->count; i++) {
        while (points->first[i] > vertex_count)
            points->first[i] = points->next[points->first[i] - 1];
    }
    full->vertex_count = vertex_count;
}
