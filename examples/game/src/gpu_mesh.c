#include "gpu.h"

#include <stdlib.h>

typedef struct gpu_mesh {
    uint8_t *decoded; /* the vertices and then the indices, until they are uploaded */
    GLuint buffer;
    GLsizei array_count;
    GLuint arrays[]; /* one for each primitive */
} gpu_mesh;

static const void *buffer_offset(uintptr_t offset)
{
    return (const void *)offset; /* NOLINT(performance-no-int-to-ptr): as OpenGL wants it */
}

static void destroy(void *user, ke_loading *asset)
{
    (void)user;
    gpu_mesh *gpu = asset->resource;
    glDeleteVertexArrays(gpu->array_count, gpu->arrays);
    glDeleteBuffers(1, &gpu->buffer);
    free(gpu->decoded);
    free(gpu);
}

/* Runs on a worker, so that the main thread has only the upload to do. */
static ke_status decode(void *user, ke_loading *asset, ke_error *err)
{
    (void)user;
    const ke_mesh *mesh = asset->view;
    gpu_mesh *gpu = calloc(1, sizeof *gpu + mesh->primitive_count * sizeof *gpu->arrays);
    uint8_t *bytes = malloc((size_t)mesh->vertex_size + mesh->index_size);
    const ke_status status = gpu && bytes
                                 ? ke_mesh_decode_vertices(mesh, bytes, mesh->vertex_size, err)
                                 : gpu_fail(err, KE_ERR_MEMORY, "out of memory");
    if (status != KE_OK ||
        ke_mesh_decode_indices(mesh, bytes + mesh->vertex_size, mesh->index_size, err) != KE_OK) {
        free(bytes);
        free(gpu);
        return err->status;
    }
    gpu->decoded = bytes;
    asset->resource = gpu;
    return KE_OK;
}

/* Each attribute's location is its semantic. */
static void set_attributes(const ke_mesh *mesh, const ke_mesh_primitive *primitive)
{
    static const struct {
        GLenum type;
        GLboolean normalized;
    } formats[] = {
        [KE_VERTEX_FLOAT32] = { GL_FLOAT, GL_FALSE },
        [KE_VERTEX_UNORM8] = { GL_UNSIGNED_BYTE, GL_TRUE },
        [KE_VERTEX_SNORM8] = { GL_BYTE, GL_TRUE },
        [KE_VERTEX_UINT8] = { GL_UNSIGNED_BYTE, GL_FALSE },
        [KE_VERTEX_UNORM16] = { GL_UNSIGNED_SHORT, GL_TRUE },
        [KE_VERTEX_SNORM16] = { GL_SHORT, GL_TRUE },
        [KE_VERTEX_UINT16] = { GL_UNSIGNED_SHORT, GL_FALSE },
    };
    for (ke_vertex_semantic semantic = 0; semantic < KE_VERTEX_CUSTOM; semantic++) {
        const ke_mesh_attribute *stream = ke_mesh_find_attribute(mesh, primitive, semantic, 0);
        if (!stream)
            continue;
        glEnableVertexAttribArray(semantic);
        glVertexAttribPointer(semantic, stream->components, formats[stream->type].type,
                              formats[stream->type].normalized, (GLsizei)stream->stride,
                              buffer_offset(stream->offset));
    }
}

static ke_status create(void *user, ke_loading *asset, ke_error *err)
{
    (void)user;
    (void)err;
    const ke_mesh *mesh = asset->view;
    gpu_mesh *gpu = asset->resource;
    glGenBuffers(1, &gpu->buffer);
    glBindBuffer(GL_ARRAY_BUFFER, gpu->buffer);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)mesh->vertex_size + mesh->index_size, gpu->decoded,
                 GL_STATIC_DRAW);
    free(gpu->decoded);
    gpu->decoded = NULL;

    gpu->array_count = (GLsizei)mesh->primitive_count;
    glGenVertexArrays(gpu->array_count, gpu->arrays);
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        glBindVertexArray(gpu->arrays[i]);
        glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, gpu->buffer);
        set_attributes(mesh, &mesh->primitives[i]);
    }
    return KE_OK;
}

ke_status gpu_add_mesh_loader(ke_assets *assets, ke_error *err)
{
    const ke_loader loader = {
        .struct_size = sizeof loader,
        .type = KE_TYPE_MESH,
        .decode = decode,
        .create = create,
        .destroy = destroy,
    };
    return ke_assets_add_loader(assets, &loader, err);
}

void gpu_draw_primitive(ke_assets *assets, ke_mesh_handle handle, uint32_t index, GLuint program)
{
    const ke_mesh *mesh = ke_mesh_get(assets, handle);
    const gpu_mesh *gpu = ke_mesh_get_resource(assets, handle);
    const ke_mesh_primitive *primitive = &mesh->primitives[index];
    const ke_mesh_attribute *position = &mesh->attributes[primitive->first_attribute];
    const ke_mesh_attribute *uv = ke_mesh_find_attribute(mesh, primitive, KE_VERTEX_UV, 0);
    glUniform3fv(glGetUniformLocation(program, "position_scale"), 1, position->scale);
    glUniform3fv(glGetUniformLocation(program, "position_bias"), 1, position->bias);
    if (uv) {
        glUniform2fv(glGetUniformLocation(program, "uv_scale"), 1, uv->scale);
        glUniform2fv(glGetUniformLocation(program, "uv_bias"), 1, uv->bias);
    }

    const ke_mesh_lod *lod = &mesh->lods[primitive->first_lod];
    glBindVertexArray(gpu->arrays[index]);
    glDrawElements(GL_TRIANGLES, (GLsizei)lod->index_count,
                   primitive->index_stride == 2 ? GL_UNSIGNED_SHORT : GL_UNSIGNED_INT,
                   buffer_offset((uintptr_t)mesh->vertex_size + lod->offset));
}
