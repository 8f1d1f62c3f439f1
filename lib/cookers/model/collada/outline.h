/* What a look at a COLLADA file's tags finds, before assimp reads it. */
#ifndef KE_COOKERS_MODEL_COLLADA_OUTLINE_H
#define KE_COOKERS_MODEL_COLLADA_OUTLINE_H

#include "cookers/model/scene/scene.h"

#define KEI_COLLADA_TAGS                                                                   \
    "node instance_node visual_scene library_nodes library_visual_scenes scene animation " \
    "source sampler channel animation_clip instance_animation"

typedef enum kei_collada_tag {
    KEI_COLLADA_NODE,
    KEI_COLLADA_INSTANCE_NODE,
    KEI_COLLADA_VISUAL_SCENE,
    KEI_COLLADA_LIBRARY_NODES,
    KEI_COLLADA_LIBRARY_VISUAL_SCENES,
    KEI_COLLADA_SCENE,
    KEI_COLLADA_ANIMATION,
    KEI_COLLADA_SOURCE,
    KEI_COLLADA_SAMPLER,
    KEI_COLLADA_CHANNEL,
    KEI_COLLADA_ANIMATION_CLIP,
    KEI_COLLADA_INSTANCE_ANIMATION,
} kei_collada_tag;

/* Those within it follow it, up to `end`. */
typedef struct kei_collada_element {
    kei_collada_tag tag;
    uint32_t parent;
    uint32_t end;
    uint32_t nodes;  /* that it expands to, at most UINT32_MAX; 0 until counted */
    uint32_t target; /* the animation of an <instance_animation>, or KEI_ABSENT */
    uint64_t url;    /* the key of what an instance names; else 0 */
    size_t offset;   /* in the text */
    size_t size;     /* with its tags */
} kei_collada_element;

typedef struct kei_collada_clip {
    uint32_t element;
    const char *name;
    double start;
    double stop; /* 0 where it is not given */
} kei_collada_clip;

typedef struct kei_collada_outline {
    ke_bytes text;    /* for assimp to read */
    size_t head_size; /* up to the end of the root's tag */
    kei_collada_element *elements;
    kei_collada_clip *clips;
    uint32_t count;
    uint32_t clip_count;
    bool has_transparent; /* some material has that element */
} kei_collada_outline;

/* Checks the job's source. */
kei_collada_outline kei_collada_check(kei_model_source *model);

#endif
