/* A mesh in another space. */
#include "cookers/model/scene/geometry.h"
#include "cookers/model/scene/limits.h"
#include "cookers/model/scene/scene.h"

/* The cofactors, which still turn normals where an axis has no length. They are brought to about
 * unit size, which keeps the length of a morph target's differences. */
static ke_matrix matrix_for_normals(const ke_matrix *matrix)
{
    const float shrink = 1 / fmaxf(kei_matrix_stretch(matrix), FLT_MIN);
    kei_vec3 axes[3];
    for (size_t c = 0; c < 3; c++)
        axes[c] = kei_vec3_scale(kei_vec3_at(matrix->m + 4 * c), shrink);
    kei_vec3 columns[3];
    float square = FLT_MIN;
    for (size_t c = 0; c < 3; c++) {
        columns[c] = kei_vec3_cross(axes[(c + 1) % 3], axes[(c + 2) % 3]);
        square += kei_vec3_dot(columns[c], columns[c]);
    }
    const float factor = (ke_matrix_mirrors(matrix) ? -1.0f : 1.0f) * sqrtf(3 / square);
    ke_matrix out = KEI_IDENTITY;
    for (size_t c = 0; c < 3; c++)
        kei_vec3_store(out.m + 4 * c, kei_vec3_scale(columns[c], factor));
    return out;
}

static ke_matrix matrix_for(const kei_source_stream *stream, ke_matrix matrix)
{
    if (stream->semantic == KE_VERTEX_NORMAL)
        return matrix_for_normals(&matrix);
    if (stream->semantic != KE_VERTEX_POSITION || stream->target != KE_NO_INDEX)
        kei_vec3_store(matrix.m + 12, (kei_vec3){ 0 });
    return matrix;
}

static void move_stream(kei_model_source *model, const char *mesh, kei_source_stream *stream,
                        size_t count, const ke_matrix *matrix)
{
    const size_t width = stream->components;
    if (!kei_model_spend(model, count, width * sizeof(float)))
        return;
    const ke_matrix used = matrix_for(stream, *matrix);
    const float handedness = ke_matrix_mirrors(matrix) ? -1 : 1;
    float *values = kei_arena_copy(model->arena, stream->values, count * width * sizeof(float));
    for (float *at = values; at < values + count * width; at += width) {
        kei_vec3_store(at, kei_matrix_apply(&used, kei_vec3_at(at)));
        if (width == 4)
            at[3] *= handedness;
    }
    kei_model_mend_values(model, mesh, stream->semantic, values, count * width);
    stream->values = values;
}

static void reverse_triangles(kei_arena *arena, kei_source_primitive *primitive)
{
    uint32_t *indices = KEI_NEW(arena, uint32_t, primitive->index_count);
    for (size_t i = 0; i < primitive->index_count; i++)
        indices[i] = primitive->indices[i - i % 3 + (3 - i % 3) % 3];
    primitive->indices = indices;
}

kei_source_mesh kei_model_move_mesh(kei_model_source *model, const kei_source_mesh *mesh,
                                    const ke_matrix *matrix)
{
    kei_source_mesh moved = *mesh;
    moved.primitives = KEI_NEW(model->arena, kei_source_primitive, mesh->primitive_count);
    for (uint32_t p = 0; p < mesh->primitive_count; p++) {
        kei_source_primitive *primitive = &moved.primitives[p];
        *primitive = mesh->primitives[p];
        primitive->streams = NULL;
        primitive->stream_count = 0;
        for (uint32_t s = 0; s < mesh->primitives[p].stream_count; s++) {
            kei_source_stream stream = mesh->primitives[p].streams[s];
            if (stream.semantic <= KE_VERTEX_TANGENT)
                move_stream(model, mesh->item.name, &stream, primitive->vertex_count, matrix);
            kei_add_source_stream(model->arena, primitive, stream);
        }
        if (ke_matrix_mirrors(matrix) && primitive->topology == KE_TOPOLOGY_TRIANGLES)
            reverse_triangles(model->arena, primitive);
    }
    return moved;
}
