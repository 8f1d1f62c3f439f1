/* The error of a level's look. A point of the level is off by the distance to the nearest point of
 * the full detail that looks the same. So a lost stripe costs half its width, a texture costs what
 * it slides, and a face that is lit like no part of the original costs by the angle. */
#include "cookers/model/mesh/look.h"

enum {
    FEWEST_SAMPLES = 256,
    MOST_SAMPLES = 4096,
    /* One sample in this many may be wrong by more than the error, if its triangle is thinner. */
    STRAY_RARITY = 50,
};

/* Normals may differ by 3 degrees, and at 20 they cost a tenth of the size. */
#define FREE_TILT 0.05f
#define TILT_COST 0.34f
#define FREE_TINT 0.02f
#define TINT_COST 0.5f
/* A palette's faces have almost no extent in UV, and still a small step keeps their colour. */
#define LEAST_UV_DENSITY 0.5f
#define LEAST_REACH 0.01f
#define REACH_GROWTH 2

static const kei_source_stream *stream_of(const kei_primitive *primitive,
                                          ke_vertex_semantic semantic)
{
    static const kei_source_stream none;
    const kei_source_stream *stream =
        kei_find_source_stream(&primitive->source, semantic, 0, KE_NO_INDEX);
    return stream ? stream : &none;
}

/* A level may at most double the vertices, and may not be what makes the indices wide. */
static uint32_t vertex_limit(uint32_t count)
{
    const uint64_t most = count <= UINT16_MAX ? UINT16_MAX : UINT32_MAX - 1;
    return (uint32_t)KEI_MIN(2 * (uint64_t)count, most);
}

kei_full_detail kei_full_detail_of(const kei_primitive *primitive)
{
    kei_full_detail full = {
        .arena = kei_arena_like(&primitive->arena),
        .box = kei_unit_box_of(&primitive->bounds),
        .normals = stream_of(primitive, KE_VERTEX_NORMAL)->values,
        .uvs = stream_of(primitive, KE_VERTEX_UV)->values,
        .colors = stream_of(primitive, KE_VERTEX_COLOR)->values,
        .color_width = stream_of(primitive, KE_VERTEX_COLOR)->components,

        .vertex_limit = vertex_limit(primitive->vertex_count),
    };
    const kei_column positions = { primitive->positions, 3 * sizeof(float), true };
    uint32_t place_count;
    const uint32_t *places =
        kei_classify_vertices(&full.arena, &positions, 1, primitive->vertex_count, &place_count);
    kei_vec3 *points = KEI_NEW(&full.arena, kei_vec3, place_count);
    full.vertices = KEI_NEW(&full.arena, kei_look_vertex, full.vertex_limit);
    for (size_t i = 0; i < primitive->vertex_count; i++) {
        kei_add_look_vertex(&full, primitive->origins[i], places[i]);
        points[places[i]] = kei_into_unit_box(&full.box, primitive->positions + 3 * i);
    }
    const size_t count = primitive->source.index_count;
    uint32_t *indices = KEI_NEW(&full.arena, uint32_t, count);
    uint32_t *corners = KEI_NEW(&full.arena, uint32_t, count);
    for (size_t i = 0; i < count; i++) {
        indices[i] = primitive->welds[primitive->source.indices[i]];
        corners[i] = places[indices[i]];
    }
    full.indices = indices;
    full.surface = kei_surface_of(&full.arena, points, place_count, corners, count);
    return full;
}

uint32_t kei_add_look_vertex(kei_full_detail *full, kei_vertex_origin origin, uint32_t place)
{
    const size_t shading = origin.of[KEI_ASPECT_SHADING];
    const size_t paint = origin.of[KEI_ASPECT_PAINT];
    kei_look look = { 0 };
    if (full->normals)
        look.normal = kei_vec3_unit(kei_vec3_at(full->normals + 3 * shading));
    for (size_t c = 0; full->uvs && c < 2; c++)
        look.uv[c] = full->uvs[2 * paint + c];
    for (size_t c = 0; c < full->color_width; c++)
        look.color[c] = full->colors[full->color_width * paint + c];
    full->vertices[full->vertex_count] = (kei_look_vertex){ origin, place, look };
    return full->vertex_count++;
}

static inline kei_vec3 normal_within(const kei_full_detail *full, const uint32_t *triangle,
                                     const float weights[3])
{
    kei_vec3 sum = { 0 };
    for (int i = 0; i < 3; i++)
        sum =
            kei_vec3_add(sum, kei_vec3_scale(full->vertices[triangle[i]].look.normal, weights[i]));
    return kei_vec3_scale(sum, 1 / sqrtf(kei_vec3_dot(sum, sum) + FLT_MIN));
}

static inline kei_look paint_within(const kei_full_detail *full, const uint32_t *triangle,
                                    const float weights[3])
{
    const kei_look *a = &full->vertices[triangle[0]].look;
    const kei_look *b = &full->vertices[triangle[1]].look;
    const kei_look *c = &full->vertices[triangle[2]].look;
    kei_look look = { 0 };
    for (int i = 0; i < 2; i++)
        look.uv[i] = weights[0] * a->uv[i] + weights[1] * b->uv[i] + weights[2] * c->uv[i];
    for (int i = 0; i < 4; i++)
        look.color[i] =
            weights[0] * a->color[i] + weights[1] * b->color[i] + weights[2] * c->color[i];
    return look;
}

kei_look kei_look_within(const kei_full_detail *full, const uint32_t *triangle,
                         const float weights[3])
{
    kei_look look = paint_within(full, triangle, weights);
    look.normal = normal_within(full, triangle, weights);
    return look;
}

static inline float tilt_gap(kei_vec3 a, kei_vec3 b)
{
    const kei_vec3 chord = kei_vec3_subtract(a, b);
    return KEI_MAX(sqrtf(kei_vec3_dot(chord, chord)) - FREE_TILT, 0.0f) * TILT_COST;
}

float kei_shading_gap(const kei_look *a, const kei_look *b)
{
    return tilt_gap(a->normal, b->normal);
}

static float square_uv_step(const float *a, const float *b)
{
    return (a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]);
}

static inline float paint_gap(const kei_look *a, const kei_look *b, float uv_density)
{
    float tint = FREE_TINT;
    for (int c = 0; c < 4; c++)
        tint = KEI_MAX(tint, fabsf(a->color[c] - b->color[c]));
    const float slide = sqrtf(square_uv_step(a->uv, b->uv)) / uv_density;
    return KEI_MAX(slide, (tint - FREE_TINT) * TINT_COST);
}

float kei_paint_gap(const kei_look *a, const kei_look *b)
{
    return paint_gap(a, b, LEAST_UV_DENSITY);
}

/* Measuring ----------------------------------------------------------------------------------- */

/* UVs in a unit of length. */
static float uv_density(const kei_full_detail *full, uint32_t triangle)
{
    kei_vec3 at[3];
    kei_surface_corners(&full->surface, triangle, at);
    const float *uvs[3];
    for (size_t i = 0; i < 3; i++)
        uvs[i] = full->vertices[full->indices[3 * (size_t)triangle + i]].look.uv;
    float in_uv = 0;
    float in_space = FLT_MIN;
    for (int i = 0; i < 3; i++) {
        const kei_vec3 edge = kei_vec3_subtract(at[i], at[(i + 1) % 3]);
        in_space += kei_vec3_dot(edge, edge);
        in_uv += square_uv_step(uvs[i], uvs[(i + 1) % 3]);
    }
    return KEI_MAX(sqrtf(in_uv / in_space), LEAST_UV_DENSITY);
}

typedef struct sample {
    const kei_full_detail *full;
    kei_look look;
} sample;

static float weigh_look(const void *context, const kei_hit *hit, float ceiling)
{
    const sample *self = context;
    const kei_full_detail *full = self->full;
    const uint32_t *triangle = full->indices + 3 * (size_t)hit->triangle;
    const float tilt = tilt_gap(self->look.normal, normal_within(full, triangle, hit->weights));
    const float gap = KEI_MAX(hit->distance, tilt);
    if (gap >= ceiling)
        return gap;
    const kei_look there = paint_within(full, triangle, hit->weights);
    if (kei_paint_gap(&self->look, &there) <= gap) /* even at the least density */
        return gap;
    return KEI_MAX(gap, paint_gap(&self->look, &there, uv_density(full, hit->triangle)));
}

static float corners_and_area(const kei_full_detail *full, const uint32_t *triangle, kei_vec3 at[3])
{
    for (int i = 0; i < 3; i++)
        at[i] = full->surface.points[full->vertices[triangle[i]].place];
    const kei_vec3 normal = kei_triangle_normal(at);
    return sqrtf(kei_vec3_dot(normal, normal)) / 2;
}

/* Roberts' R2 sequence, folded into a triangle. */
static void spread_weights(uint32_t number, float weights[3])
{
    const float u = (float)((number * 3242174889u) >> 8) * 0x1p-24f;
    const float v = (float)((number * 2447445414u) >> 8) * 0x1p-24f;
    weights[1] = u + v > 1 ? 1 - u : u;
    weights[2] = u + v > 1 ? 1 - v : v;
    weights[0] = 1 - weights[1] - weights[2];
}

/* The radius of the circle inside it: a wrong triangle is no plainer than a stripe of that error.
 */
static float half_width(const kei_vec3 at[3], float area)
{
    float perimeter = 0;
    for (int i = 0; i < 3; i++)
        perimeter += kei_vec3_length(kei_vec3_subtract(at[i], at[(i + 1) % 3]));
    return 2 * area / perimeter;
}

/* The highest errors so far, falling. All but the last of a full list are strays. */
typedef struct tally {
    float highest[MOST_SAMPLES / STRAY_RARITY + 1];
    size_t size;
    float error;
} tally;

static void add_to_tally(tally *t, float error, float width)
{
    t->error = KEI_MAX(t->error, KEI_MIN(error, width));
    for (size_t i = 0; error > t->error && i < t->size; i++) {
        const float lower = KEI_MIN(t->highest[i], error);
        t->highest[i] = KEI_MAX(t->highest[i], error);
        error = lower;
    }
    t->error = KEI_MAX(t->error, t->highest[t->size - 1]);
}

/* The error, or `reach` if that is less. */
static float error_within(kei_full_detail *full, const uint32_t *indices, size_t count, float least,
                          float reach)
{
    kei_vec3 at[3];
    double whole_area = 0;
    for (size_t i = 0; i < count; i += 3)
        whole_area += corners_and_area(full, indices + i, at);
    const size_t samples =
        KEI_MIN(KEI_MAX(count / 3, (size_t)FEWEST_SAMPLES), (size_t)MOST_SAMPLES);
    tally t = { .size = samples / STRAY_RARITY + 1, .error = least };
    sample current = { .full = full };
    kei_search search = { .reach = reach, .weigh = weigh_look, .context = &current };
    double covered = 0;
    uint32_t taken = 0;
    for (size_t i = 0; i < count && t.error < reach; i += 3) {
        const float area = corners_and_area(full, indices + i, at);
        covered += area;
        while ((taken + 0.5) * whole_area < covered * (double)samples) {
            float weights[3];
            spread_weights(++taken, weights);
            current.look = kei_look_within(full, indices + i, weights);
            search.point = kei_triangle_point(at, weights);
            search.enough = t.error;
            const kei_hit hit = kei_surface_nearest(&full->surface, &search);
            search.guess = hit.triangle;
            add_to_tally(&t, hit.distance, half_width(at, area));
        }
    }
    return t.error;
}

/* A stray looks like nothing near it, so its search costs all the triangles in reach. That is
 * therefore kept just above the error. */
float kei_look_error(kei_full_detail *full, const uint32_t *indices, size_t count, float least,
                     float limit)
{
    float error = least;
    for (float reach = least; error >= reach && error <= limit;) {
        reach = KEI_MIN(KEI_MAX(REACH_GROWTH * error, LEAST_REACH), nextafterf(limit, INFINITY));
        error = error_within(full, indices, count, error, reach);
    }
    return error;
}
