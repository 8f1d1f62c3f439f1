/* A surface's tree. A node has a child for each lane of a vector, and a leaf a triangle for each.
 */
#ifndef KE_COOKERS_MODEL_SURFACE_TREE_H
#define KE_COOKERS_MODEL_SURFACE_TREE_H

#include "blocks/pixels/vector.h"
#include "cookers/model/surface/surface.h"

enum {
    KEI_LANES = 4,
    /* Below this depth nodes are cut by count, so the tree is never deeper than the next. */
    KEI_EVEN_DEPTH = 24,
    KEI_SURFACE_DEPTH_LIMIT = 48,
};

typedef struct kei_surface_child {
    uint32_t first; /* a node, or for a leaf a place in `order` */
    uint32_t count; /* 0 unless it is a leaf */
} kei_surface_child;

/* A lane without a child has an empty box, which is infinitely far from any point. */
typedef struct kei_surface_node {
    kei_f32x4 min[3];
    kei_f32x4 max[3];
    kei_surface_child children[KEI_LANES];
} kei_surface_node;

#endif
