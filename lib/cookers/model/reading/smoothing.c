/* Normals from smoothing groups or hard edges. The corners at a point that are smoothed together
 * form a fan, whose normal is that of its faces, each weighted by its angle there. */
#include "cookers/model/reading/polygons.h"
#include "cookers/model/scene/disjoint_sets.h"
#include "cookers/model/scene/limits.h"
#include "cookers/model/scene/settings.h"

/* The first corner at a point that had some key: a group, a normal, or the far end of a soft edge.
 */
typedef struct claim {
    uint32_t corner;
    uint32_t key;
    uint32_t older; /* in its bucket, from 1 */
} claim;

typedef struct fan_finder {
    const kei_polygon_mesh *polygons;
    const kei_polygon_attribute *normals; /* if not NULL, a fan is the corners that share one */
    kei_arena scratch;
    uint32_t *parents; /* of the corners, as disjoint sets */
    uint32_t *buckets; /* the newest claim of each, from 1 */
    uint32_t mask;
    claim *claims;
    uint32_t claim_count;
} fan_finder;

static void join_by_key(fan_finder *finder, uint32_t corner, uint32_t key)
{
    const uint32_t *points = finder->polygons->corner_points;
    const uint32_t mixed = (uint32_t)(key * 0x9e3779b97f4a7c15u >> 32);
    uint32_t *bucket = &finder->buckets[(points[corner] + mixed) & finder->mask];
    for (uint32_t at = *bucket; at; at = finder->claims[at - 1].older) {
        const claim *other = &finder->claims[at - 1];
        if (other->key == key && points[other->corner] == points[corner]) {
            kei_sets_join(finder->parents, corner, other->corner);
            return;
        }
    }
    finder->claims =
        kei_arena_grow(&finder->scratch, finder->claims, finder->claim_count, sizeof(claim));
    finder->claims[finder->claim_count] = (claim){ corner, key, *bucket };
    *bucket = ++finder->claim_count;
}

/* Ten bits for each axis. */
static uint32_t direction_key(const float *normal)
{
    const kei_vec3 unit = kei_vec3_unit(kei_vec3_at(normal));
    float axes[3];
    kei_vec3_store(axes, unit);
    uint32_t key = 0;
    for (int c = 0; c < 3; c++)
        key = key << 10 | (uint32_t)(axes[c] * 511 + 512.5f);
    return key;
}

static void join_face(fan_finder *finder, uint32_t face)
{
    const kei_polygon_mesh *polygons = finder->polygons;
    const uint32_t first = polygons->face_starts[face];
    const uint32_t end = polygons->face_starts[face + 1];
    const uint32_t group = polygons->face_groups ? polygons->face_groups[face] : 0;
    for (uint32_t corner = first; corner < end && end - first >= 3; corner++) {
        const uint32_t next = corner + 1 < end ? corner + 1 : first;
        if (finder->normals) {
            const float *normal = kei_polygons_value(polygons, finder->normals, corner);
            if (kei_normal_is_usable(normal))
                join_by_key(finder, corner, direction_key(normal));
        } else if (polygons->hard_edges) {
            if (polygons->hard_edges[corner])
                continue;
            join_by_key(finder, corner, polygons->corner_points[next]);
            join_by_key(finder, next, polygons->corner_points[corner]);
        } else if (polygons->groups_are_masks) {
            for (uint32_t bits = group; bits; bits &= bits - 1)
                join_by_key(finder, corner, bits & -bits);
        } else if (group) {
            join_by_key(finder, corner, group);
        }
    }
}

/* Gives the number of each corner's fan. */
static uint32_t *find_fans(kei_arena *arena, const kei_polygon_mesh *polygons,
                           const kei_polygon_attribute *normals, uint32_t *fan_count)
{
    const uint32_t corner_count = polygons->face_starts[polygons->face_count];
    uint32_t *fans = kei_sets_new(arena, corner_count);
    fan_finder finder = { polygons, normals, kei_arena_like(arena), .parents = fans };
    while (finder.mask < corner_count / 2)
        finder.mask = 2 * finder.mask + 1;
    finder.buckets = KEI_NEW(&finder.scratch, uint32_t, (size_t)finder.mask + 1);
    for (uint32_t f = 0; f < polygons->face_count; f++)
        join_face(&finder, f);
    kei_arena_free(&finder.scratch);
    *fan_count = kei_sets_number(fans, corner_count);
    return fans;
}

typedef struct smoother {
    const kei_polygon_mesh *polygons;
    const uint32_t *fans;
    uint32_t fan_count;
    float *outline;     /* the positions of one face's corners */
    uint32_t *in_order; /* 0, 1, 2 and so on */
} smoother;

static void add_face_normal(const smoother *s, uint32_t f, const kei_polygon_attribute *moves,
                            float *normals)
{
    const uint32_t first = s->polygons->face_starts[f];
    const kei_polygon face = kei_polygons_face(s->polygons, f);
    const size_t count = face.corner_count;
    if (count < 3)
        return;
    for (uint32_t i = 0; i < count; i++) {
        const float *move = moves ? kei_polygons_value(s->polygons, moves, first + i) : NULL;
        const kei_vec3 at = kei_vec3_at(face.positions + 3 * (size_t)face.points[i]);
        kei_vec3_store(s->outline + 3 * (size_t)i, move ? kei_vec3_add(at, kei_vec3_at(move)) : at);
    }
    const kei_vec3 normal =
        kei_polygon_normal((kei_polygon){ s->outline, s->in_order, face.corner_count });
    kei_vec3 back = kei_vec3_unit(
        kei_vec3_subtract(kei_vec3_at(s->outline + 3 * (count - 1)), kei_vec3_at(s->outline)));
    for (size_t i = 0; i < count; i++) {
        const float *next = s->outline + (i + 1 < count ? 3 * (i + 1) : 0);
        const kei_vec3 forth =
            kei_vec3_unit(kei_vec3_subtract(kei_vec3_at(next), kei_vec3_at(s->outline + 3 * i)));
        /* A corner with no angle may be all that its fan has. */
        const float weight = fmaxf(kei_angle_between(back, forth), FLT_EPSILON);
        float *sum = normals + 3 * (size_t)s->fans[first + i];
        kei_vec3_store(sum, kei_vec3_add(kei_vec3_at(sum), kei_vec3_scale(normal, weight)));
        back = kei_vec3_scale(forth, -1);
    }
}

/* At rest where `moves` is NULL. */
static float *fan_normals(kei_arena *arena, const smoother *s, const kei_polygon_attribute *moves)
{
    float *normals = KEI_NEW(arena, float, 3 * (size_t)s->fan_count);
    for (uint32_t f = 0; f < s->polygons->face_count; f++)
        add_face_normal(s, f, moves, normals);
    for (size_t i = 0; i < s->fan_count; i++)
        kei_vec3_store(normals + 3 * i, kei_vec3_unit(kei_vec3_at(normals + 3 * i)));
    return normals;
}

static smoother start_smoother(kei_arena *arena, const kei_polygon_mesh *polygons,
                               const kei_polygon_attribute *normals)
{
    uint32_t largest = 0;
    for (uint32_t f = 0; f < polygons->face_count; f++)
        largest = KEI_MAX(largest, kei_polygons_face(polygons, f).corner_count);
    smoother s = { polygons, .outline = KEI_NEW(arena, float, 3 * (size_t)largest),
                   .in_order = KEI_NEW(arena, uint32_t, largest) };
    for (uint32_t i = 0; i < largest; i++)
        s.in_order[i] = i;
    s.fans = find_fans(arena, polygons, normals, &s.fan_count);
    return s;
}

static kei_polygon_attribute *normals_of(const kei_polygon_mesh *polygons, uint32_t target)
{
    for (uint32_t i = 0; i < polygons->attribute_count; i++) {
        const kei_source_stream *stream = &polygons->attributes[i].stream;
        if (stream->semantic == KE_VERTEX_NORMAL && stream->target == target)
            return &polygons->attributes[i];
    }
    return NULL;
}

static bool is_complete(const kei_polygon_mesh *polygons, const kei_polygon_attribute *normals)
{
    for (uint32_t c = 0; c < polygons->face_starts[polygons->face_count]; c++) {
        if (!kei_normal_is_usable(kei_polygons_value(polygons, normals, c)))
            return false;
    }
    return true;
}

static kei_polygon_attribute fill_gaps(kei_arena *arena, const kei_polygon_mesh *polygons,
                                       const kei_polygon_attribute *given,
                                       kei_polygon_attribute made)
{
    const uint32_t corner_count = polygons->face_starts[polygons->face_count];
    float *values = KEI_NEW(arena, float, 3 * (size_t)corner_count);
    for (uint32_t c = 0; c < corner_count; c++) {
        const float *own = kei_polygons_value(polygons, given, c);
        memcpy(values + 3 * (size_t)c,
               kei_normal_is_usable(own) ? own : kei_polygons_value(polygons, &made, c),
               sizeof(float[3]));
    }
    made.stream.values = values;
    made.value_count = corner_count;
    made.indices = NULL;
    return made;
}

static kei_polygon_attribute rest_normals(kei_arena *arena, const smoother *s)
{
    return (kei_polygon_attribute){
        .stream = { KE_VERTEX_NORMAL, 0, KE_NO_INDEX, 3, .values = fan_normals(arena, s, NULL) },
        .value_count = s->fan_count,
        .domain = KEI_PER_CORNER,
        .indices = s->fans,
    };
}

static bool moves_without_normals(const kei_polygon_mesh *polygons, uint32_t attribute)
{
    const kei_source_stream *stream = &polygons->attributes[attribute].stream;
    return stream->semantic == KE_VERTEX_POSITION && stream->target != KE_NO_INDEX &&
           !normals_of(polygons, stream->target);
}

static void add_morph_normals(kei_model_source *model, kei_arena *arena, kei_polygon_mesh *polygons,
                              const smoother *s, kei_polygon_attribute at_rest)
{
    const uint32_t given = polygons->attribute_count;
    for (uint32_t i = 0; i < given; i++) {
        if (!moves_without_normals(polygons, i))
            continue;
        if (!kei_model_spend(model, s->fan_count, sizeof(float[3])))
            return;
        const kei_polygon_attribute moves = polygons->attributes[i];
        float *changes = fan_normals(arena, s, &moves);
        for (size_t c = 0; c < 3 * (size_t)s->fan_count; c++)
            changes[c] -= at_rest.stream.values[c];
        kei_polygon_attribute added = at_rest;
        added.stream.target = moves.stream.target;
        added.stream.values = changes;
        kei_polygons_add_attribute(arena, polygons, added);
    }
}

/* The file's own normals turn with the faces that share them, so that no vertex is split. */
static void morph_given_normals(kei_model_source *model, kei_arena *arena,
                                kei_polygon_mesh *polygons, const kei_polygon_attribute *given)
{
    bool wanted = false;
    for (uint32_t i = 0; i < polygons->attribute_count && !wanted; i++)
        wanted = moves_without_normals(polygons, i);
    if (!wanted)
        return;
    const smoother s = start_smoother(arena, polygons, given);
    add_morph_normals(model, arena, polygons, &s, rest_normals(arena, &s));
}

void kei_polygons_smooth(kei_model_source *model, kei_arena *arena, kei_polygon_mesh *polygons)
{
    const kei_missing_normals missing = ke_job_choice(model->job, "model.missing_normals");
    const bool grouped =
        (polygons->face_groups || polygons->hard_edges) && missing == KEI_NORMALS_AUTO;
    kei_polygon_attribute *given = normals_of(polygons, KE_NO_INDEX);
    if (grouped && !(given && is_complete(polygons, given))) {
        const smoother s = start_smoother(arena, polygons, NULL);
        kei_polygon_attribute made = rest_normals(arena, &s);
        made.stream.is_from_groups = !given;
        if (given) {
            *given = fill_gaps(arena, polygons, given, made);
        } else {
            kei_polygons_add_attribute(arena, polygons, made);
            add_morph_normals(model, arena, polygons, &s, made);
        }
    }
    if (given && missing != KEI_NORMALS_NONE)
        morph_given_normals(model, arena, polygons, given);
}
