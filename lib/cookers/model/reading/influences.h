/* From the vertices that each bone lists to the joints and weights of each vertex. */
#ifndef KE_COOKERS_MODEL_READING_INFLUENCES_H
#define KE_COOKERS_MODEL_READING_INFLUENCES_H

#include "cookers/model/scene/scene.h"

#define KEI_INFLUENCE_LIMIT 32 /* of one vertex */

typedef struct kei_influences {
    kei_model_source *model;
    kei_arena *arena;
    const char *mesh; /* its name */
    uint32_t vertex_count;
    uint8_t *counts;                           /* of each vertex */
    float *values[KEI_INFLUENCE_LIMIT / 4][2]; /* the joints and the weights of each set */
    uint32_t set_count;
} kei_influences;

kei_influences kei_influences_of(kei_model_source *model, kei_arena *arena, const char *mesh,
                                 uint32_t vertex_count);

/* Passes over a vertex that is out of range, and a weight that is not above 0. */
void kei_add_influence(kei_influences *influences, uint32_t vertex, uint32_t joint, float weight);

/* Each set is two streams. */
kei_source_stream kei_influence_stream(const kei_influences *influences, uint32_t index);

#endif
