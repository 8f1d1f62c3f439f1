/* A mesh as authoring tools keep it, and the way from there to primitives. A reader points it at
 * its own arrays, which are only read, and are not needed afterwards. Several meshes may share
 * their points and values: the work is in proportion to the corners. */
#ifndef KE_COOKERS_MODEL_READING_POLYGONS_H
#define KE_COOKERS_MODEL_READING_POLYGONS_H

#include "cookers/model/scene/scene.h"
#include "cookers/model/scene/triangulate.h"

typedef enum kei_attribute_domain {
    KEI_PER_POINT,
    KEI_PER_CORNER,
    KEI_PER_FACE,
} kei_attribute_domain;

/* Values are as the scene has them: V runs down, colours are linear, and a morph target's are
 * differences. Any index from `value_count` up, such as KE_NO_INDEX, means no value: white for a
 * colour, a made one for a normal, and else zeros. */
typedef struct kei_polygon_attribute {
    kei_source_stream stream;
    uint32_t value_count;
    kei_attribute_domain domain;
    const uint32_t *indices; /* for each point, corner or face; NULL where that is its own number */
} kei_polygon_attribute;

typedef struct kei_polygon_mesh {
    const float *positions; /* three for each point */
    uint32_t point_count;

    /* Face f has the corners from face_starts[f] up to face_starts[f + 1]; the first is 0. A face
     * of two corners is a line, and of one a point. */
    uint32_t face_count;
    const uint32_t *face_starts;
    const uint32_t *corner_points;

    const uint32_t
        *face_materials; /* the model's, or KE_NO_INDEX; NULL where all have `material` */
    uint32_t material;

    /* With either of these, corners that have no normal get one that is smooth across the faces of
     * a group, or across the edges that are not hard. Group 0 is flat. */
    const uint32_t *face_groups;
    bool groups_are_masks;     /* faces are smoothed together where they share a bit */
    const uint8_t *hard_edges; /* from each corner to the next; one side's mark is enough */

    kei_polygon_attribute *attributes; /* all but the positions; grown by the next function */
    uint32_t attribute_count;
} kei_polygon_mesh;

void kei_polygons_add_attribute(kei_arena *arena, kei_polygon_mesh *polygons,
                                kei_polygon_attribute attribute);

/* Adds to `mesh`, whose name is set, a primitive for each material and topology, in the order of
 * their first faces. Its `primitives` must have grown only here. A reader need not check for
 * points out of range, values that are not finite, or faces past the limit. */
void kei_polygons_to_primitives(kei_model_source *model, const kei_polygon_mesh *polygons,
                                kei_source_mesh *mesh);

/* smoothing.c: gives a mesh whose attributes are per point or per corner the normals that it
 * lacks, at rest and under its morph targets. */
void kei_polygons_smooth(kei_model_source *model, kei_arena *arena, kei_polygon_mesh *polygons);

static inline kei_polygon kei_polygons_face(const kei_polygon_mesh *polygons, uint32_t face)
{
    const uint32_t first = polygons->face_starts[face];
    return (kei_polygon){ polygons->positions, polygons->corner_points + first,
                          polygons->face_starts[face + 1] - first };
}

/* The value at a corner, or NULL. Not for an attribute per face. */
static inline const float *kei_polygons_value(const kei_polygon_mesh *polygons,
                                              const kei_polygon_attribute *attribute,
                                              uint32_t corner)
{
    uint32_t index = attribute->domain == KEI_PER_POINT ? polygons->corner_points[corner] : corner;
    if (attribute->indices)
        index = attribute->indices[index];
    if (index >= attribute->value_count)
        return NULL;
    return attribute->stream.values + (size_t)index * attribute->stream.components;
}

#endif
