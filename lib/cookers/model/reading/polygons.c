/* Sorts faces into primitives, triangulates them, and makes one vertex of the corners that agree.
 */
#include "cookers/model/reading/polygons.h"

#include "base/table.h"
#include "cookers/model/scene/limits.h"

enum {
    /* A huge fan would make the search quadratic. The cook's weld merges what is missed here. */
    WELD_TRIES = 16,
};

/* The faces of one primitive. */
typedef struct batch {
    uint32_t material;
    ke_topology topology;
    uint32_t first_face;
    uint32_t last_face;
    uint32_t corner_count;
    uint64_t index_count;
} batch;

typedef struct builder {
    kei_model_source *model;
    kei_source_mesh *mesh;
    kei_arena scratch;
    kei_polygon_mesh polygons; /* with no attribute per face, and the positions first */
    batch *batches;
    uint32_t batch_count;
    uint32_t *next_faces; /* in the same batch */
    uint32_t largest_face;
    uint32_t *face_vertices;
    kei_triangulator triangulator;
    bool tangled;
} builder;

typedef struct vertex {
    uint32_t corner; /* the first that it stands for */
    uint32_t older;  /* the one before it in its bucket, from 1 */
} vertex;

/* A hash table by the low bits of a point's number, so that neighbours share cache lines. */
typedef struct welder {
    const kei_polygon_mesh *polygons;
    const kei_polygon_attribute **varying; /* those that may differ at one point */
    uint32_t varying_count;
    uint32_t *buckets; /* the newest vertex of each, from 1 */
    uint32_t mask;
    vertex *vertices;
    uint32_t vertex_count;
} welder;

void kei_polygons_add_attribute(kei_arena *arena, kei_polygon_mesh *polygons,
                                kei_polygon_attribute attribute)
{
    polygons->attributes =
        kei_arena_grow(arena, polygons->attributes, polygons->attribute_count, sizeof attribute);
    polygons->attributes[polygons->attribute_count++] = attribute;
}

static void check_faces(builder *b)
{
    const kei_polygon_mesh *polygons = &b->polygons;
    for (uint32_t f = 0; f < polygons->face_count; f++)
        b->largest_face = KEI_MAX(b->largest_face, kei_polygons_face(polygons, f).corner_count);
    kei_model_check_face_size(b->model, b->mesh->item.name, b->largest_face);
    uint32_t highest = 0;
    for (uint32_t c = 0; c < polygons->face_starts[polygons->face_count]; c++)
        highest = KEI_MAX(highest, polygons->corner_points[c]);
    if (highest >= polygons->point_count)
        kei_model_error(b->model, NULL,
                        "vertex index %u of mesh \"%s\" is out of range: it has %u vertices",
                        highest, b->mesh->item.name, polygons->point_count);
}

static void spread_over_corners(builder *b, kei_polygon_attribute *attribute)
{
    const uint32_t *starts = b->polygons.face_starts;
    uint32_t *indices = KEI_NEW(&b->scratch, uint32_t, starts[b->polygons.face_count]);
    for (uint32_t f = 0; f < b->polygons.face_count; f++) {
        for (uint32_t c = starts[f]; c < starts[f + 1]; c++)
            indices[c] = attribute->indices ? attribute->indices[f] : f;
    }
    attribute->domain = KEI_PER_CORNER;
    attribute->indices = indices;
}

static void take_attributes(builder *b, const kei_polygon_mesh *given)
{
    const kei_polygon_attribute positions = {
        .stream = { KE_VERTEX_POSITION, 0, KE_NO_INDEX, 3, .values = given->positions },
        .value_count = given->point_count,
    };
    b->polygons.attributes = NULL;
    b->polygons.attribute_count = 0;
    kei_polygons_add_attribute(&b->scratch, &b->polygons, positions);
    for (uint32_t i = 0; i < given->attribute_count; i++) {
        kei_polygon_attribute attribute = given->attributes[i];
        if (attribute.domain == KEI_PER_FACE)
            spread_over_corners(b, &attribute);
        kei_polygons_add_attribute(&b->scratch, &b->polygons, attribute);
    }
}

static batch *batch_for(builder *b, kei_table *known, batch wanted)
{
    const uint64_t key = ((uint64_t)wanted.material << 2 | wanted.topology) * 0x9e3779b97f4a7c15u;
    const uint32_t found = kei_table_add(known, key ^ key >> 32, b->batch_count);
    if (found != KEI_ABSENT)
        return &b->batches[found];
    b->batches = kei_arena_grow(&b->scratch, b->batches, b->batch_count, sizeof wanted);
    b->batches[b->batch_count] = wanted;
    return &b->batches[b->batch_count++];
}

static void sort_faces(builder *b)
{
    const kei_polygon_mesh *polygons = &b->polygons;
    b->next_faces = KEI_NEW(&b->scratch, uint32_t, polygons->face_count);
    kei_table known = { 0 };
    batch *current = NULL;
    for (uint32_t f = 0; f < polygons->face_count; f++) {
        const uint32_t size = kei_polygons_face(polygons, f).corner_count;
        if (size == 0)
            continue;
        const ke_topology topology = (ke_topology)KEI_MIN(size, 3u);
        const uint32_t material =
            polygons->face_materials ? polygons->face_materials[f] : polygons->material;
        if (!current || current->material != material || current->topology != topology)
            current = batch_for(b, &known, (batch){ material, topology, f, .last_face = f });
        b->next_faces[current->last_face] = f;
        b->next_faces[f] = KE_NO_INDEX;
        current->last_face = f;
        current->corner_count += size;
        current->index_count += size < 3 ? size : 3 * (size - 2);
    }
    kei_table_free(&known);
}

static bool corners_agree(const welder *w, uint32_t a, uint32_t b)
{
    if (w->polygons->corner_points[a] != w->polygons->corner_points[b])
        return false;
    for (uint32_t i = 0; i < w->varying_count; i++) {
        const kei_polygon_attribute *attribute = w->varying[i];
        if (attribute->indices && attribute->indices[a] == attribute->indices[b])
            continue;
        const float *first = kei_polygons_value(w->polygons, attribute, a);
        const float *second = kei_polygons_value(w->polygons, attribute, b);
        const size_t size = attribute->stream.components * sizeof(float);
        if (first && second ? memcmp(first, second, size) != 0 : first != second)
            return false;
    }
    return true;
}

static uint32_t vertex_of(welder *w, uint32_t corner)
{
    uint32_t *bucket = &w->buckets[w->polygons->corner_points[corner] & w->mask];
    uint32_t candidate = *bucket;
    for (int tries = 0; candidate && tries < WELD_TRIES; tries++) {
        if (corners_agree(w, w->vertices[candidate - 1].corner, corner))
            return candidate - 1;
        candidate = w->vertices[candidate - 1].older;
    }
    w->vertices[w->vertex_count] = (vertex){ corner, *bucket };
    *bucket = ++w->vertex_count;
    return w->vertex_count - 1;
}

static welder start_welder(kei_arena *arena, const kei_polygon_mesh *polygons, uint32_t corners)
{
    welder w = { .polygons = polygons };
    w.varying = KEI_NEW(arena, const kei_polygon_attribute *, polygons->attribute_count);
    for (uint32_t i = 0; i < polygons->attribute_count; i++) {
        if (polygons->attributes[i].domain == KEI_PER_CORNER)
            w.varying[w.varying_count++] = &polygons->attributes[i];
    }
    while (w.mask < KEI_MIN(corners, polygons->point_count))
        w.mask = 2 * w.mask + 1;
    w.buckets = KEI_NEW(arena, uint32_t, (size_t)w.mask + 1);
    w.vertices = KEI_NEW(arena, vertex, corners);
    return w;
}

static const uint32_t *make_indices(builder *b, const batch *faces, welder *w)
{
    uint32_t *indices = KEI_NEW(b->model->arena, uint32_t, faces->index_count);
    uint32_t *out = indices;
    for (uint32_t f = faces->first_face; f != KE_NO_INDEX; f = b->next_faces[f]) {
        const kei_polygon face = kei_polygons_face(&b->polygons, f);
        uint32_t *vertices = face.corner_count > 3 ? b->face_vertices : out;
        for (uint32_t i = 0; i < face.corner_count; i++)
            vertices[i] = vertex_of(w, b->polygons.face_starts[f] + i);
        if (face.corner_count <= 3) {
            out += face.corner_count;
            continue;
        }
        b->tangled |= !kei_triangulate(&b->triangulator, face, out);
        for (uint32_t i = 0; i < 3 * (face.corner_count - 2); i++, out++)
            *out = vertices[*out];
    }
    return indices;
}

/* False where no vertex has a value. */
static bool gather(const welder *w, const kei_polygon_attribute *attribute, float *out)
{
    const kei_source_stream *stream = &attribute->stream;
    const bool at_rest = stream->target == KE_NO_INDEX;
    const bool is_normal = at_rest && stream->semantic == KE_VERTEX_NORMAL;
    const float fallback = at_rest && stream->semantic == KE_VERTEX_COLOR ? 1 : 0;
    bool any = false;
    for (uint32_t v = 0; v < w->vertex_count; v++) {
        const float *value = kei_polygons_value(w->polygons, attribute, w->vertices[v].corner);
        if (is_normal && !kei_normal_is_usable(value))
            value = NULL;
        any |= value != NULL;
        for (uint32_t c = 0; c < stream->components; c++)
            *out++ = value ? value[c] : fallback;
    }
    return any;
}

static void add_stream(builder *b, kei_source_primitive *primitive, const welder *w,
                       const kei_polygon_attribute *attribute)
{
    kei_source_stream stream = attribute->stream;
    const size_t count = (size_t)w->vertex_count * stream.components;
    if (!kei_model_spend(b->model, count, sizeof(float)))
        return;
    float *values = KEI_NEW(b->model->arena, float, count);
    if (!gather(w, attribute, values) && stream.target == KE_NO_INDEX)
        return;
    kei_model_mend_values(b->model, b->mesh->item.name, stream.semantic, values, count);
    stream.values = values;
    kei_add_source_stream(b->model->arena, primitive, stream);
}

static void add_primitive(builder *b, const batch *faces)
{
    if (faces->index_count > UINT32_MAX) {
        kei_model_error(b->model, NULL, "mesh \"%s\" has more triangles than the limit of %u",
                        b->mesh->item.name, UINT32_MAX / 3);
        return;
    }
    kei_arena scratch = kei_arena_like(&b->scratch);
    welder w = start_welder(&scratch, &b->polygons, faces->corner_count);
    kei_source_primitive primitive = { faces->topology, faces->material,
                                       .index_count = (uint32_t)faces->index_count };
    primitive.indices = make_indices(b, faces, &w);
    primitive.vertex_count = w.vertex_count;
    for (uint32_t i = 0; i < b->polygons.attribute_count; i++)
        add_stream(b, &primitive, &w, &b->polygons.attributes[i]);
    kei_arena_free(&scratch);
    kei_source_mesh *mesh = b->mesh;
    mesh->primitives =
        kei_arena_grow(b->model->arena, mesh->primitives, mesh->primitive_count, sizeof primitive);
    mesh->primitives[mesh->primitive_count++] = primitive;
}

void kei_polygons_to_primitives(kei_model_source *model, const kei_polygon_mesh *polygons,
                                kei_source_mesh *mesh)
{
    if (polygons->face_count == 0 || polygons->face_starts[polygons->face_count] == 0)
        return;
    builder b = { model, mesh, kei_arena_like(model->arena), .polygons = *polygons };
    check_faces(&b);
    if (model->failed)
        return;
    take_attributes(&b, polygons);
    kei_polygons_smooth(model, &b.scratch, &b.polygons);
    sort_faces(&b);
    b.triangulator.arena = &b.scratch;
    b.face_vertices = KEI_NEW(&b.scratch, uint32_t, b.largest_face);
    for (uint32_t i = 0; i < b.batch_count && !model->failed; i++)
        add_primitive(&b, &b.batches[i]);
    if (b.tangled)
        kei_model_warn_of_tangled_face(model, mesh->item.name);
    kei_arena_free(&b.scratch);
}
