/* How a primitive looks, and how much of that a level of detail keeps. Lengths are in its unit box.
 */
#ifndef KE_COOKERS_MODEL_MESH_LOOK_H
#define KE_COOKERS_MODEL_MESH_LOOK_H

#include "cookers/model/mesh/primitive.h"
#include "cookers/model/surface/surface.h"

/* What shading sees of a point. The last two are its paint. An attribute that is absent is 0. */
typedef struct kei_look {
    kei_vec3 normal;
    float uv[2];
    float color[4];
} kei_look;

typedef struct kei_look_vertex {
    kei_vertex_origin origin;
    uint32_t place; /* among the points of the full surface */
    kei_look look;
} kei_look_vertex;

/* The full detail, and the vertices that its levels add to it. */
typedef struct kei_full_detail {
    kei_arena arena;
    kei_unit_box box;
    kei_surface surface;
    const uint32_t *indices; /* of vertices */
    const float *normals;    /* these three are the source's, or NULL */
    const float *uvs;
    const float *colors;
    uint32_t color_width;
    kei_look_vertex *vertices;
    uint32_t vertex_count;
    uint32_t vertex_limit;
} kei_full_detail;

/* For a primitive that is welded. Free its arena. */
kei_full_detail kei_full_detail_of(const kei_primitive *primitive);

/* Adds a vertex, for which there must be room, and gives its number. */
uint32_t kei_add_look_vertex(kei_full_detail *full, kei_vertex_origin origin, uint32_t place);

/* At a point within the triangle of those three vertices. */
kei_look kei_look_within(const kei_full_detail *full, const uint32_t *triangle,
                         const float weights[3]);

/* Each gives a difference as the distance that would be about as plain to see. */
float kei_shading_gap(const kei_look *a, const kei_look *b);
float kei_paint_gap(const kei_look *a, const kei_look *b);

/* How far a level's shading, UVs and colours have moved, or `least` if that is more. It gives up,
 * with some value above `limit`, once it knows that much. */
float kei_look_error(kei_full_detail *full, const uint32_t *indices, size_t count, float least,
                     float limit);

/* corners.c: vertices that the simplifier sees as one point. */
typedef struct kei_points {
    uint32_t count;
    uint32_t *of_vertex; /* for each vertex of the full detail */
    uint32_t *first;     /* vertex of each point, from 1 */
    uint32_t *next;      /* vertex of the same point, from 1 */
    bool share_paint;    /* all the vertices of a point do */
} kei_points;

/* Gives each corner of triangles of points the vertex that best keeps the look. It adds a vertex
 * where the point's own are worse than that by more than `tolerance`. */
void kei_choose_vertices(kei_full_detail *full, kei_points *points, const uint32_t *triangles,
                         size_t count, float tolerance, uint32_t *out);

/* Takes back the vertices that were added since the full detail had `vertex_count`. */
void kei_drop_added_vertices(kei_full_detail *full, kei_points *points, uint32_t vertex_count);

#endif
