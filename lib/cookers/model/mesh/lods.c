/* Levels of detail. Each is simplified from the one before, and measured against the full one.
 *
 * The simplifier cannot move a point where more than two vertices meet, and hard edges and palettes
 * put such points all over a low-poly model. So it is given points that each stand for several
 * vertices. At first only hard edges are hidden from it in this way, and then, where it gets stuck,
 * ever more of the seams in UVs and colours. */
#include "cookers/model/mesh/look.h"

#include <meshoptimizer.h>

enum {
    /* With fewer triangles than this, a draw call costs more than they do. */
    FEWEST_TO_SIMPLIFY = 128,
    MOST_POINTS_TRIED = 16,
};

/* The widest kei_paint_gap within a point, in each stage. */
static const float seam_widths[] = { 0, 0.12f, INFINITY };

/* No vertex is added to mend a smaller flaw than this share of the size. */
#define LEAST_TOLERANCE 0.01f

typedef struct simplifier {
    kei_primitive *primitive;
    kei_full_detail full;
    kei_points points;
    kei_vec3 *positions; /* of each point */
    kei_look *looks;     /* likewise, where the library can use them */
    uint32_t *triangles; /* of points, in the last level */
    size_t count;
    float error; /* of the last level, as a share of the size */
} simplifier;

/* Points -------------------------------------------------------------------------------------- */

/* Numbers the source's vertices by all that a level must keep exactly. */
static const uint32_t *classify(const kei_primitive *primitive, kei_arena *arena, bool with_paint,
                                uint32_t *class_count)
{
    kei_column *columns = KEI_NEW(arena, kei_column, primitive->stream_count);
    size_t count = 0;
    for (uint32_t i = 0; i < primitive->stream_count; i++) {
        const kei_aspect aspect = kei_aspect_of(&primitive->streams[i].attribute);
        if (aspect == KEI_ASPECT_SHAPE || (with_paint && aspect == KEI_ASPECT_PAINT))
            columns[count++] = kei_column_of_packed(&primitive->streams[i]);
    }
    return kei_classify_vertices(arena, columns, count, primitive->source.vertex_count,
                                 class_count);
}

static const kei_look *look_of_point(const simplifier *s, uint32_t point)
{
    return &s->full.vertices[s->points.first[point] - 1].look;
}

/* The first point in a chain, numbered from 1, whose paint is near the vertex's; or 0. */
static uint32_t find_point(const simplifier *s, uint32_t point, const uint32_t *older,
                           uint32_t vertex, float seam_width)
{
    if (!point || seam_width == 0 || seam_width == INFINITY)
        return point;
    const kei_look *look = &s->full.vertices[vertex].look;
    for (int tried = 0; point && tried < MOST_POINTS_TRIED; point = older[point - 1], tried++) {
        if (kei_paint_gap(look, look_of_point(s, point - 1)) <= seam_width)
            return point;
    }
    return 0;
}

static void find_points(simplifier *s, float seam_width)
{
    kei_full_detail *full = &s->full;
    kei_arena scratch = kei_arena_like(&full->arena);
    uint32_t class_count;
    const uint32_t *classes = classify(s->primitive, &scratch, seam_width == 0, &class_count);
    uint32_t *newest = KEI_NEW(&scratch, uint32_t, class_count);
    uint32_t *older = KEI_NEW(&scratch, uint32_t, full->vertex_count);
    kei_points *points = &s->points;
    *points = (kei_points){
        .of_vertex = KEI_NEW(&full->arena, uint32_t, full->vertex_count),
        .first = KEI_NEW(&full->arena, uint32_t, full->vertex_count),
        .next = KEI_NEW(&full->arena, uint32_t, full->vertex_limit),
        .share_paint = seam_width == 0,
    };
    s->positions = KEI_NEW(&full->arena, kei_vec3, full->vertex_count);
    for (uint32_t vertex = 0; vertex < full->vertex_count; vertex++) {
        uint32_t *chain = &newest[classes[full->vertices[vertex].origin.of[KEI_ASPECT_SHAPE]]];
        uint32_t point = find_point(s, *chain, older, vertex, seam_width);
        if (!point) {
            older[points->count] = *chain;
            s->positions[points->count] = full->surface.points[full->vertices[vertex].place];
            point = *chain = ++points->count;
        }
        points->of_vertex[vertex] = point - 1;
        points->next[vertex] = points->first[point - 1];
        points->first[point - 1] = vertex + 1;
    }
    kei_arena_free(&scratch);
}

/* Puts the last level in terms of new points. */
static void start_stage(simplifier *s, float seam_width)
{
    const kei_points before = s->points;
    find_points(s, seam_width);
    s->looks = NULL;
    for (size_t i = 0; i < s->count; i++) {
        const uint32_t vertex =
            before.first ? before.first[s->triangles[i]] - 1 : s->full.indices[i];
        s->triangles[i] = s->points.of_vertex[vertex];
    }
}

/* Levels -------------------------------------------------------------------------------------- */

#if MESHOPTIMIZER_VERSION >= 220
static size_t collapse_edges(simplifier *s, uint32_t *out, size_t target, unsigned options,
                             float *estimate)
{
    if (!s->looks) {
        s->looks = KEI_NEW(&s->full.arena, kei_look, s->points.count);
        for (uint32_t i = 0; i < s->points.count; i++)
            s->looks[i] = *look_of_point(s, i);
    }
    /* Where a point stands for several vertices, its look is that of only one of them. */
    const float normal =
        s->full.normals && s->points.count == s->primitive->vertex_count ? 0.3f : 0;
    const float uv = s->full.uvs && s->points.share_paint ? 1 : 0;
    const float color = s->full.colors && s->points.share_paint ? 0.5f : 0;
    const float weights[] = { normal, normal, normal, uv, uv, color, color, color, color };
    return meshopt_simplifyWithAttributes(
        out, s->triangles, s->count, &s->positions->x, s->points.count, sizeof(kei_vec3),
        &s->looks->normal.x, sizeof(kei_look), weights, KEI_COUNT(weights), NULL, target,
        s->primitive->settings->lod_error, options, estimate);
}
#else
static size_t collapse_edges(simplifier *s, uint32_t *out, size_t target, unsigned options,
                             float *estimate)
{
    return meshopt_simplify(out, s->triangles, s->count, &s->positions->x, s->points.count,
                            sizeof(kei_vec3), target, s->primitive->settings->lod_error, options,
                            estimate);
}
#endif

static float measure_shape(simplifier *s, kei_arena *scratch, const uint32_t *vertices,
                           size_t count, float least)
{
    kei_surface *full = &s->full.surface;
    uint32_t *places = KEI_NEW(scratch, uint32_t, count);
    for (size_t i = 0; i < count; i++)
        places[i] = s->full.vertices[vertices[i]].place;
    kei_surface level = kei_surface_of(scratch, full->points, full->point_count, places, count);
    return kei_surface_distance(scratch, full, &level, least, s->primitive->settings->lod_error);
}

static void add_level(simplifier *s, const uint32_t *vertices, size_t count, float error)
{
    kei_primitive *primitive = s->primitive;
    uint32_t *indices = KEI_NEW(&primitive->arena, uint32_t, count);
    meshopt_optimizeVertexCacheStrip(indices, vertices, count, s->full.vertex_count);
    primitive->lods[primitive->lod_count++] =
        (kei_primitive_lod){ indices, (uint32_t)count, .error = error * s->full.box.size };
    s->count = count;
    s->error = error;
}

/* Gives why it made none, or NULL. */
static const char *try_level(simplifier *s, kei_arena *scratch)
{
    const kei_model_settings *settings = s->primitive->settings;
    if (kei_has_huge_fan(scratch, s->triangles, s->count, s->points.count))
        return "thousands of triangles meet at one vertex";
    const size_t target = (size_t)((double)s->count * settings->lod_ratio);
    const unsigned options = s->primitive->shares_borders ? meshopt_SimplifyLockBorder : 0;
    uint32_t *triangles = KEI_NEW(scratch, uint32_t, s->count);
    float estimate;
    const size_t count = collapse_edges(s, triangles, target, options, &estimate);
    /* A level that gets less than half the way is not worth its memory. */
    if (count == 0 || count > (s->count + target) / 2)
        return "too few triangles can go within model.lod_error without moving a border";

    const uint32_t vertex_count = s->full.vertex_count;
    uint32_t *vertices = KEI_NEW(scratch, uint32_t, count);
    const float least = fmaxf(estimate, s->error * 1.01f);
    kei_choose_vertices(&s->full, &s->points, triangles, count, fmaxf(least, LEAST_TOLERANCE),
                        vertices);
    /* The look comes first, since it is quicker to prove that the shape is no worse. */
    const float look = kei_look_error(&s->full, vertices, count, least, settings->lod_error);
    const float error =
        look > settings->lod_error ? look : measure_shape(s, scratch, vertices, count, look);
    if (error > settings->lod_error) {
        kei_drop_added_vertices(&s->full, &s->points, vertex_count);
        return look > settings->lod_error
                   ? "the shading, UVs or colours would change by more than model.lod_error"
                   : "the shape would change by more than model.lod_error";
    }
    memcpy(s->triangles, triangles, count * sizeof *triangles);
    add_level(s, vertices, count, error);
    return NULL;
}

/* Halving the triangles about doubles the error, so past half the limit a try is time lost. */
static bool wants_level(const simplifier *s)
{
    const kei_model_settings *settings = s->primitive->settings;
    return s->primitive->lod_count <= settings->lods && s->count / 3 >= FEWEST_TO_SIMPLIFY &&
           s->error <= settings->lod_error * fmaxf(settings->lod_ratio, 0.5f);
}

/* Gives what stopped it, or NULL where the chain is complete. */
static const char *add_levels(simplifier *s)
{
    const char *obstacle = NULL;
    while (!obstacle && wants_level(s)) {
        kei_arena scratch = kei_arena_like(&s->full.arena);
        obstacle = try_level(s, &scratch);
        kei_arena_free(&scratch);
    }
    return obstacle;
}

static void keep_added_vertices(kei_primitive *primitive, const kei_full_detail *full)
{
    const size_t before = primitive->vertex_count;
    if (full->vertex_count == before)
        return;
    kei_vertex_origin *origins = KEI_NEW(&primitive->arena, kei_vertex_origin, full->vertex_count);
    float *positions = KEI_NEW(&primitive->arena, float, 3 * (size_t)full->vertex_count);
    for (size_t i = 0; i < full->vertex_count; i++) {
        origins[i] = full->vertices[i].origin;
        const size_t original = primitive->welds[origins[i].of[KEI_ASPECT_SHAPE]];
        memcpy(positions + 3 * i, primitive->positions + 3 * original, sizeof(float[3]));
    }
    primitive->origins = origins;
    primitive->positions = positions;
    primitive->vertex_count = full->vertex_count;
}

void kei_primitive_simplify(kei_primitive *primitive)
{
    const size_t count = primitive->source.index_count;
    primitive->lod_count = 1;
    if (primitive->source.topology != KE_TOPOLOGY_TRIANGLES || primitive->settings->lods == 0 ||
        count / 3 < FEWEST_TO_SIMPLIFY)
        return;
    simplifier s = { primitive, kei_full_detail_of(primitive), .count = count };
    s.triangles = KEI_NEW(&s.full.arena, uint32_t, count);
    const char *obstacle = NULL;
    for (size_t stage = 0; stage < KEI_COUNT(seam_widths) && (stage == 0 || obstacle); stage++) {
        const uint32_t points_before = s.points.count;
        start_stage(&s, seam_widths[stage]);
        if (s.points.count != points_before)
            obstacle = add_levels(&s);
    }
    primitive->no_lods_why = primitive->lod_count == 1 ? obstacle : NULL;
    keep_added_vertices(primitive, &s.full);
    kei_arena_free(&s.full.arena);
}
