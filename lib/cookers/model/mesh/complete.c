/* Which attributes a primitive gets, and the vertex surgery that making them needs. */
#include "cookers/model/mesh/primitive.h"

/* Makes vertex i a copy of the old vertex `origins[i]`. */
static void gather_vertices(kei_primitive *primitive, const uint32_t *origins, uint32_t count)
{
    kei_source_primitive *source = &primitive->source;
    kei_arena fresh = kei_arena_like(&primitive->arena);
    for (uint32_t s = 0; s < source->stream_count; s++) {
        kei_source_stream *stream = &source->streams[s];
        const size_t width = stream->components;
        float *values = kei_arena_alloc(&fresh, count, width * sizeof(float));
        for (size_t i = 0; i < count; i++)
            memcpy(values + i * width, stream->values + origins[i] * width, width * sizeof(float));
        kei_primitive_discard(primitive, stream->values, source->vertex_count * width);
        stream->values = values;
    }
    source->vertex_count = count;
    kei_arena_free(&primitive->vertex_arena);
    primitive->vertex_arena = fresh;
}

/* Many primitives may each use a little of one large buffer. */
static void drop_unused_vertices(kei_primitive *primitive)
{
    kei_source_primitive *source = &primitive->source;
    kei_arena scratch = kei_arena_like(&primitive->arena);
    uint32_t *numbers = KEI_NEW(&scratch, uint32_t, source->vertex_count); /* from 1 */
    uint32_t *origins = KEI_NEW(&scratch, uint32_t, source->vertex_count);
    uint32_t used = 0;
    for (size_t i = 0; i < source->index_count; i++) {
        const uint32_t vertex = source->indices[i];
        if (numbers[vertex] == 0) {
            origins[used++] = vertex;
            numbers[vertex] = used;
        }
    }
    if (used < source->vertex_count) {
        uint32_t *indices = KEI_NEW(&primitive->arena, uint32_t, source->index_count);
        for (size_t i = 0; i < source->index_count; i++)
            indices[i] = numbers[source->indices[i]] - 1;
        kei_primitive_discard(primitive, source->indices, source->index_count);
        source->indices = indices;
        gather_vertices(primitive, origins, used);
    }
    kei_arena_free(&scratch);
}

void kei_primitive_add_corner_stream(kei_primitive *primitive, kei_source_stream stream)
{
    kei_source_primitive *source = &primitive->source;
    const size_t width = stream.components;
    const size_t size = width * sizeof(float);
    uint32_t *indices = KEI_NEW(&primitive->arena, uint32_t, source->index_count);
    kei_arena scratch = kei_arena_like(&primitive->arena);
    uint32_t *origins = KEI_NEW(&scratch, uint32_t, source->index_count);
    float *values = kei_arena_alloc(&primitive->arena, source->index_count, width * sizeof(float));
    /* Each old vertex has a chain of its copies, newest first, numbered from 1. */
    uint32_t *newest = KEI_NEW(&scratch, uint32_t, source->vertex_count);
    uint32_t *older = KEI_NEW(&scratch, uint32_t, source->index_count);
    uint32_t count = 0;
    for (size_t corner = 0; corner < source->index_count; corner++) {
        const uint32_t vertex = source->indices[corner];
        const float *value = stream.values + corner * width;
        uint32_t copy = newest[vertex];
        /* A huge fan would make this quadratic. The weld merges what is missed here. */
        for (int tries = 0; copy && memcmp(values + (copy - 1) * width, value, size) != 0; tries++)
            copy = tries < 16 ? older[copy - 1] : 0;
        if (!copy) {
            memcpy(values + count * width, value, size);
            origins[count] = vertex;
            older[count] = newest[vertex];
            copy = newest[vertex] = ++count;
        }
        indices[corner] = copy - 1;
    }
    const bool renumbered =
        memcmp(indices, source->indices, source->index_count * sizeof *indices) != 0;
    if (renumbered)
        gather_vertices(primitive, origins, count);
    kei_primitive_discard(primitive, source->indices, source->index_count);
    source->indices = indices;
    stream.values = values;
    kei_add_source_stream(&primitive->arena, source, stream);
    kei_arena_free(&scratch);
}

static bool has(const kei_primitive *primitive, ke_vertex_semantic semantic, uint32_t set)
{
    return kei_find_source_stream(&primitive->source, semantic, set, KE_NO_INDEX) != NULL;
}

static bool keeps(const kei_primitive *primitive, const kei_source_stream *stream)
{
    return stream && !(stream->is_from_groups && primitive->settings->overrides_groups);
}

/* Copies the list, since the source's is not ours. As glTF says, tangents count only beside
 * normals, and a morph target moves only what is there. */
static void take_meaningful_streams(kei_primitive *primitive)
{
    const kei_source_primitive given = primitive->source;
    const bool lit =
        keeps(primitive, kei_find_source_stream(&given, KE_VERTEX_NORMAL, 0, KE_NO_INDEX));
    primitive->source.streams = NULL;
    primitive->source.stream_count = 0;
    for (uint32_t i = 0; i < given.stream_count; i++) {
        const kei_source_stream *stream = &given.streams[i];
        if ((lit || stream->semantic != KE_VERTEX_TANGENT) &&
            keeps(primitive,
                  kei_find_source_stream(&given, stream->semantic, stream->set, KE_NO_INDEX)))
            kei_add_source_stream(&primitive->arena, &primitive->source, *stream);
    }
}

/* Sets must be numbered without gaps, and a shader must find each one that its material names. */
static void fill_sets(kei_primitive *primitive, ke_vertex_semantic semantic, uint32_t components,
                      uint32_t count)
{
    for (uint32_t i = 0; i < primitive->source.stream_count; i++) {
        if (primitive->source.streams[i].semantic == semantic)
            count = KEI_MAX(count, primitive->source.streams[i].set + 1);
    }
    for (uint32_t set = 0; set < count; set++) {
        if (has(primitive, semantic, set))
            continue;
        kei_source_stream zeros = { semantic, set, KE_NO_INDEX, .components = components };
        zeros.values =
            KEI_NEW(&primitive->arena, float, (size_t)primitive->source.vertex_count *components);
        kei_add_source_stream(&primitive->arena, &primitive->source, zeros);
    }
}

/* The UVs that tangents should follow, or KE_NO_INDEX where none are wanted. */
static uint32_t tangent_uv_set(const kei_primitive *primitive, const kei_source_material *material)
{
    static const ke_material_slot slots[] = { KE_SLOT_NORMAL, KE_SLOT_CLEARCOAT_NORMAL,
                                              KE_SLOT_ANISOTROPY };
    if (primitive->settings->tangents == KEI_TANGENTS_NEVER)
        return KE_NO_INDEX;
    for (size_t s = 0; material && s < KEI_COUNT(slots); s++) {
        const kei_source_texture *texture = kei_material_texture(material, slots[s]);
        if (texture)
            return texture->record.uv_set;
    }
    const bool may_need =
        material && (material->replaced || material->factors.features & KE_MATERIAL_ANISOTROPY);
    return may_need || primitive->settings->tangents == KEI_TANGENTS_ALWAYS ? 0 : KE_NO_INDEX;
}

int kei_compare_streams(const void *left, const void *right)
{
    const kei_source_stream *a = left;
    const kei_source_stream *b = right;
    const uint64_t first = (uint64_t)(a->target + 1) << 32 | a->semantic << 16 | a->set;
    const uint64_t second = (uint64_t)(b->target + 1) << 32 | b->semantic << 16 | b->set;
    if (first != second)
        return first < second ? -1 : 1;
    return a->name && b->name ? strcmp(a->name, b->name) : 0;
}

void kei_primitive_complete(kei_primitive *primitive)
{
    const kei_missing_normals normals = primitive->settings->missing_normals;
    const bool surface = primitive->source.topology == KE_TOPOLOGY_TRIANGLES;
    take_meaningful_streams(primitive);
    drop_unused_vertices(primitive);
    kei_primitive_limit_influences(primitive);
    uint32_t uv_set_count = kei_material_uv_set_count(primitive->material);
    uint32_t uv_set = tangent_uv_set(primitive, primitive->material);
    for (uint32_t i = 0; i < primitive->source.variant_count; i++) {
        const kei_source_material *other =
            &primitive->materials[primitive->source.variants[i].material];
        uv_set_count = KEI_MAX(uv_set_count, kei_material_uv_set_count(other));
        uv_set = uv_set == KE_NO_INDEX ? tangent_uv_set(primitive, other) : uv_set;
    }
    fill_sets(primitive, KE_VERTEX_UV, 2, uv_set_count);
    fill_sets(primitive, KE_VERTEX_COLOR, 3, 0);
    if (surface && !has(primitive, KE_VERTEX_NORMAL, 0) && normals != KEI_NORMALS_NONE)
        kei_primitive_make_normals(primitive, normals == KEI_NORMALS_SMOOTH);
    else if (surface && normals != KEI_NORMALS_NONE)
        kei_primitive_repair_normals(primitive, normals == KEI_NORMALS_SMOOTH);
    if (surface && has(primitive, KE_VERTEX_NORMAL, 0) && has(primitive, KE_VERTEX_UV, uv_set) &&
        !has(primitive, KE_VERTEX_TANGENT, 0))
        kei_primitive_make_tangents(primitive, uv_set);
    kei_sort(primitive->source.streams, primitive->source.stream_count, sizeof(kei_source_stream),
             kei_compare_streams);
}
