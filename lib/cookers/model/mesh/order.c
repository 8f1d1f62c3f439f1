/* Welding, the order of triangles and vertices, and meshlets. */
#include "cookers/model/geometry.h"
#include "cookers/model/mesh/piece.h"

#include <meshoptimizer.h>

enum {
    POSITION_STRIDE = 3 * sizeof(float),
    CACHE_SIZE = 16,
};

/* After rounding, so that vertices which have become the same are merged too. */
static uint32_t *find_equal_vertices(kei_piece *piece)
{
    kei_column *columns = KEI_NEW(&piece->arena, kei_column, piece->stream_count);
    for (uint32_t i = 0; i < piece->stream_count; i++)
        columns[i] = kei_column_of_packed(&piece->streams[i]);
    return kei_classify_vertices(&piece->arena, columns, piece->stream_count,
                                 piece->source.vertex_count, &piece->vertex_count);
}

static void remap(uint32_t *out, const uint32_t *indices, size_t count, const uint32_t *places)
{
    for (size_t i = 0; i < count; i++)
        out[i] = places[indices[i]];
}

static void restore_positions(kei_piece *piece)
{
    const kei_packed_stream *stream = &piece->streams[0];
    const kei_position_grid *grid = &piece->grid;
    piece->positions = KEI_NEW(&piece->arena, float, 3 * (size_t)piece->vertex_count);
    piece->bounds = KEI_EMPTY_BOUNDS;
    for (size_t i = 0; i < piece->vertex_count; i++) {
        const uint8_t *packed = stream->data + (size_t)piece->origins[i] * stream->attribute.stride;
        float *position = piece->positions + 3 * i;
        for (size_t c = 0; c < 3; c++)
            position[c] = grid->step > 0
                              ? grid->origin[c] + grid->step * kei_load_u16(packed + 2 * c)
                              : kei_load_f32(packed + 4 * c);
        kei_bounds_add(&piece->bounds, position);
    }
}

void kei_piece_weld(kei_piece *piece)
{
    const kei_source_primitive *source = &piece->source;
    const uint32_t *classes = find_equal_vertices(piece);
    piece->origins = KEI_NEW(&piece->arena, uint32_t, piece->vertex_count);
    for (uint32_t i = 0; i < source->vertex_count; i++)
        piece->origins[classes[i]] = i;
    piece->welded = KEI_NEW(&piece->arena, uint32_t, kei_mesh_padded(source->index_count, 3));
    remap(piece->welded, source->indices, source->index_count, classes);
    restore_positions(piece);
}

static uint32_t cache_misses(const kei_piece *piece, const uint32_t *indices, size_t count)
{
    return meshopt_analyzeVertexCache(indices, count, piece->vertex_count, CACHE_SIZE, 0, 0)
        .vertices_transformed;
}

void kei_piece_order_triangles(kei_piece *piece)
{
    const size_t count = piece->source.index_count;
    kei_piece_lod *lod = &piece->lods[0];
    lod->index_count = (uint32_t)count;
    lod->indices = piece->welded;
    if (piece->source.topology != KE_TOPOLOGY_TRIANGLES)
        return;
    lod->indices = KEI_NEW(&piece->arena, uint32_t, count);
    meshopt_optimizeVertexCacheStrip(lod->indices, piece->welded, count, piece->vertex_count);

    /* Near before far helps only where the depth test can reject the far. */
    const float allowance = piece->settings->overdraw;
    if (allowance == 0 ||
        (piece->material && piece->material->factors.alpha_mode == KE_ALPHA_BLEND))
        return;
    uint32_t *outside_in = KEI_NEW(&piece->arena, uint32_t, count);
    meshopt_optimizeOverdraw(outside_in, lod->indices, count, piece->positions, piece->vertex_count,
                             POSITION_STRIDE, allowance > 1 ? allowance : 0);
    if (allowance > 1 ||
        cache_misses(piece, outside_in, count) <= cache_misses(piece, lod->indices, count))
        lod->indices = outside_in;
}

void kei_piece_order_vertices(kei_piece *piece)
{
    const size_t count = piece->vertex_count;
    uint32_t *places = KEI_NEW(&piece->arena, uint32_t, count);
    /* The library takes only whole triangles. Repeating the first index changes no order. */
    const kei_piece_lod *full = &piece->lods[0];
    const size_t padded = kei_mesh_padded(full->index_count, 3);
    for (size_t i = full->index_count; i < padded; i++)
        full->indices[i] = full->indices[0];
    meshopt_optimizeVertexFetchRemap(places, full->indices, padded, count);
    for (uint32_t i = 0; i < piece->lod_count; i++) {
        kei_piece_lod *lod = &piece->lods[i];
        remap(lod->indices, lod->indices, lod->index_count, places);
    }
    uint32_t *origins = KEI_NEW(&piece->arena, uint32_t, count);
    float *positions = KEI_NEW(&piece->arena, float, 3 * count);
    for (size_t i = 0; i < count; i++) {
        origins[places[i]] = piece->origins[i];
        memcpy(positions + 3 * (size_t)places[i], piece->positions + 3 * i, POSITION_STRIDE);
    }
    piece->origins = origins;
    piece->positions = positions;
}

void kei_piece_make_meshlets(kei_piece *piece)
{
    const float cone_weight = 0.25f;
    const size_t most_vertices = piece->settings->meshlet_vertices;
    const size_t most_triangles = piece->settings->meshlet_triangles;
    const kei_piece_lod *lod = &piece->lods[0];
    if (!piece->settings->meshlets || piece->source.topology != KE_TOPOLOGY_TRIANGLES)
        return;
    const size_t bound =
        meshopt_buildMeshletsBound(lod->index_count, most_vertices, most_triangles);
    struct meshopt_Meshlet *found = KEI_NEW(&piece->lod_arena, struct meshopt_Meshlet, bound);
    uint32_t *vertices = KEI_NEW(&piece->lod_arena, uint32_t, bound * most_vertices);
    uint8_t *corners = KEI_NEW(&piece->lod_arena, uint8_t, bound * most_triangles * 3);
    const size_t count = meshopt_buildMeshlets(
        found, vertices, corners, lod->indices, lod->index_count, piece->positions,
        piece->vertex_count, POSITION_STRIDE, most_vertices, most_triangles, cone_weight);
    for (const struct meshopt_Meshlet *m = found; m < found + count; m++) {
        const struct meshopt_Bounds bounds = meshopt_computeMeshletBounds(
            vertices + m->vertex_offset, corners + m->triangle_offset, m->triangle_count,
            piece->positions, piece->vertex_count, POSITION_STRIDE);
        ke_meshlet meshlet = {
            .first_vertex = (uint32_t)KEI_LENGTH(&piece->meshlet_vertices, uint32_t),
            .first_corner = (uint32_t)piece->meshlet_corners.size,
            .vertex_count = m->vertex_count,
            .triangle_count = m->triangle_count,
            .radius = bounds.radius,
            .cone_cutoff = bounds.cone_cutoff,
        };
        memcpy(meshlet.centre, bounds.center, sizeof meshlet.centre);
        memcpy(meshlet.cone_axis, bounds.cone_axis, sizeof meshlet.cone_axis);
        KEI_PUSH(&piece->meshlets, meshlet);
        kei_buffer_append(&piece->meshlet_vertices, vertices + m->vertex_offset,
                          m->vertex_count * sizeof *vertices);
        kei_buffer_append(&piece->meshlet_corners, corners + m->triangle_offset,
                          3 * m->triangle_count);
        kei_buffer_align(&piece->meshlet_corners, 4);
    }
}
