/* What OBJ, PLY and STL have in common: meshes that stand still, read a value at a time. */
#ifndef KE_COOKERS_MODEL_READING_STATIC_MESH_H
#define KE_COOKERS_MODEL_READING_STATIC_MESH_H

#include "base/buffer.h"
#include "cookers/model/reading/polygons.h"

/* kei_buffer_append, for the inner loops. */
static inline void kei_append(kei_buffer *buffer, const void *data, size_t size)
{
    if (size > buffer->capacity - buffer->size && !kei_buffer_reserve(buffer, size))
        return;
    memcpy(buffer->data + buffer->size, data, size);
    buffer->size += size;
}

static inline void kei_append_index(kei_buffer *buffer, uint32_t index)
{
    kei_append(buffer, &index, sizeof index);
}

/* A zeroed one is ready to use. Append a face's points, and then end it. */
typedef struct kei_face_list {
    kei_buffer starts;
    kei_buffer points;
} kei_face_list;

static inline void kei_face_list_end_face(kei_face_list *faces)
{
    if (faces->starts.size == 0)
        kei_append_index(&faces->starts, 0);
    kei_append_index(&faces->starts, (uint32_t)KEI_LENGTH(&faces->points, uint32_t));
}

static inline size_t kei_face_list_count(const kei_face_list *faces)
{
    return faces->starts.size > 0 ? KEI_LENGTH(&faces->starts, uint32_t) - 1 : 0;
}

/* Makes each of `count` points a face of its own. */
void kei_face_list_add_points(kei_face_list *faces, size_t count);

void kei_face_list_free(kei_face_list *faces);

/* The items of `size` bytes in a buffer, with an error where memory ran out or they are too many.
 */
uint32_t kei_checked_count(kei_model_source *model, const kei_buffer *buffer, size_t size);

/* With no material and no other attribute yet. */
kei_polygon_mesh kei_polygons_of(kei_model_source *model, const kei_buffer *positions,
                                 const kei_face_list *faces);

/* Adds `values`, unless there are none, as the first set of normals, UVs or RGBA colours. */
void kei_polygons_add_values(kei_model_source *model, kei_polygon_mesh *polygons,
                             ke_vertex_semantic semantic, kei_attribute_domain domain,
                             const kei_buffer *values, const uint32_t *indices);

/* Surveys and scans may lie so far from the origin that floats cannot hold their shape. */
void kei_warn_if_far_away(kei_model_source *model, const kei_buffer *positions);

/* Adds a node below `parent`, with a mesh of the same name if `polygons` has faces. */
void kei_model_add_static_mesh(kei_model_source *model, const char *name, uint32_t parent,
                               const kei_polygon_mesh *polygons);

#endif
