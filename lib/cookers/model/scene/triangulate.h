/* The triangulator of every format's faces. */
#ifndef KE_COOKERS_MODEL_SCENE_TRIANGULATE_H
#define KE_COOKERS_MODEL_SCENE_TRIANGULATE_H

#include "base/arena.h"
#include "cookers/model/scene/geometry.h"

#define KEI_FACE_CORNER_LIMIT 100000

/* One closed outline. It may be concave, bent or degenerate, and may reach its holes by seams. */
typedef struct kei_polygon {
    const float *positions; /* three for each point */
    const uint32_t *points; /* of its corners, in order */
    uint32_t corner_count;
} kei_polygon;

/* A unit vector, or zero where the face has no area. */
kei_vec3 kei_polygon_normal(kei_polygon face);

/* Keeps its working memory from one face to the next. Set `arena`, whose allocations must not
 * fail, and zero the rest. */
typedef struct kei_triangulator {
    kei_arena *arena;
    void *memory;
    size_t capacity;
} kei_triangulator;

/* Writes corner_count - 2 triangles, wound as the face is, as corner numbers from 0. The face has
 * from 3 to KEI_FACE_CORNER_LIMIT corners. They cover it exactly unless it crosses itself. False
 * where it is so tangled that the search was given up, and the rest was filled with a fan. */
bool kei_triangulate(kei_triangulator *triangulator, kei_polygon face, uint32_t *triangles);

#endif
