/* Triangles that can be searched, and how far two sets of them lie apart. */
#ifndef KE_COOKERS_MODEL_SURFACE_SURFACE_H
#define KE_COOKERS_MODEL_SURFACE_SURFACE_H

#include "base/arena.h"
#include "cookers/model/scene/geometry.h"

/* Surfaces are measured in a box of size 1, so that no unit or offset costs precision. */
typedef struct kei_unit_box {
    kei_vec3 centre;
    float size;
} kei_unit_box;

kei_unit_box kei_unit_box_of(const ke_bounds *bounds);

static inline kei_vec3 kei_into_unit_box(const kei_unit_box *box, const float *position)
{
    const kei_vec3 offset = kei_vec3_subtract(kei_vec3_at(position), box->centre);
    return kei_vec3_scale(offset, 1 / box->size);
}

typedef struct kei_surface {
    const kei_vec3 *points; /* in the unit box */
    const uint32_t *indices;
    uint32_t point_count;
    uint32_t triangle_count; /* never 0 */
    uint32_t *neighbours;    /* across the edge after each corner, or KE_NO_INDEX */
    struct kei_surface_node *nodes;
    uint32_t *order; /* of the triangles in the nodes */
    uint64_t work;   /* steps of all searches so far */
} kei_surface;

/* Triangles are neighbours where they share indices. The arrays must outlive it. */
kei_surface kei_surface_of(kei_arena *arena, const kei_vec3 *points, uint32_t point_count,
                           const uint32_t *indices, size_t index_count);

static inline void kei_surface_corners(const kei_surface *surface, uint32_t triangle,
                                       kei_vec3 out[3])
{
    for (size_t i = 0; i < 3; i++)
        out[i] = surface->points[surface->indices[3 * (size_t)triangle + i]];
}

static inline kei_vec3 kei_triangle_point(const kei_vec3 at[3], const float weights[3])
{
    const kei_vec3 second = kei_vec3_scale(kei_vec3_subtract(at[1], at[0]), weights[1]);
    const kei_vec3 third = kei_vec3_scale(kei_vec3_subtract(at[2], at[0]), weights[2]);
    return kei_vec3_add(at[0], kei_vec3_add(second, third));
}

/* Its length is twice the area. */
static inline kei_vec3 kei_triangle_normal(const kei_vec3 at[3])
{
    return kei_vec3_cross(kei_vec3_subtract(at[1], at[0]), kei_vec3_subtract(at[2], at[0]));
}

typedef struct kei_hit {
    uint32_t triangle;
    float weights[3]; /* of its corners */
    float distance;
} kei_hit;

kei_hit kei_nearest_on_triangle(const kei_surface *surface, uint32_t triangle, kei_vec3 point);

/* Gives its distance, or 0 where there are no points. */
float kei_farthest_from_triangle(const kei_surface *surface, uint32_t triangle,
                                 const kei_vec3 *points, size_t count, kei_vec3 *which);

typedef struct kei_search {
    kei_vec3 point;
    uint32_t guess; /* a triangle that is likely to be near */
    float enough;   /* any hit within this will do */
    float reach;    /* 0, or the distance to give where no hit is nearer */
    /* Optional. Replaces a hit's distance with one that is no less. From `ceiling` up, any will do.
     */
    float (*weigh)(const void *context, const kei_hit *hit, float ceiling);
    const void *context;
} kei_search;

kei_hit kei_surface_nearest(kei_surface *surface, const kei_search *search);

/* Long thin triangles can make each search visit most of them. This tells when to give up. */
static inline bool kei_surface_is_overworked(const kei_surface *surface, size_t searches)
{
    return surface->work > 4096 * ((uint64_t)searches + 1024);
}

/* distance.c: a bound on how far any point of one lies from the other, which is seldom a
 * fifth too high; or `least`, if that is one. It gives up, with some value above `limit`, once it
 * knows that much. */
float kei_surface_distance(kei_arena *arena, kei_surface *a, kei_surface *b, float least,
                           float limit);

#endif
