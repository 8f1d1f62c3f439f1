/* A model in memory, as every reader leaves it: metres, Y up, floats, and lists of triangles, lines
 * or points. All of it lives in the job's arena. An index may be KE_NO_INDEX. */
#ifndef KE_COOKERS_MODEL_SCENE_SCENE_H
#define KE_COOKERS_MODEL_SCENE_SCENE_H

#include <ke/cooker.h>
#include <ke/model.h>

#include "base/arena.h"
#include "formats/model.h"
#include "runtime/bytes.h"

/* What becomes a product of its own. Readers set only `name`, which is never NULL. */
typedef struct kei_model_item {
    const char *name;
    const char *label;
    const char *product; /* its full name */
} kei_model_item;

#define KEI_SET_LIMIT 256 /* of one semantic */

/* Primitives may share `values`, so they are replaced and never changed. */
typedef struct kei_source_stream {
    ke_vertex_semantic semantic;
    uint32_t set;
    uint32_t target;
    uint32_t components;
    const char *name; /* of a custom one */
    const float *values;
    bool is_from_groups; /* normals that the file lacks, made from its smoothing groups */
} kei_source_stream;

typedef struct kei_source_primitive {
    ke_topology topology;
    uint32_t material;
    uint32_t vertex_count;
    uint32_t index_count; /* never 0 */
    const uint32_t *indices;
    kei_source_stream *streams; /* the position first; grown by kei_add_source_stream */
    uint32_t stream_count;
    uint32_t variant_count;
    const ke_variant_material *variants; /* with only `variant` and `material` set */
} kei_source_primitive;

typedef struct kei_source_mesh {
    kei_model_item item;
    kei_source_primitive *primitives;
    uint32_t primitive_count;
    uint32_t target_count;
    const char **target_names;
    const float *weights;
    float metres_per_unit; /* where it is drawn largest; set by kei_model_arrange */
    ke_bounds bounds;      /* this and the next are set when it is cooked */
    uint32_t joint_count;
    uint32_t level_count;
    struct kei_source_level *levels; /* the coarser ones that the artist made, finest first */
} kei_source_mesh;

typedef struct kei_source_level {
    kei_source_mesh mesh; /* in the finest one's space, with its joints and its morph targets */
    uint32_t number;      /* in its name */
    uint32_t origin;      /* the mesh that it was, until those are dropped */
} kei_source_level;

typedef struct kei_source_collision {
    kei_model_item item;
    kei_source_mesh mesh; /* in its node's space */
    ke_collision_kind kind;
    bool modelled; /* only for collision, so it is kept as it is, and may have several parts */
    uint32_t drawn_mesh; /* or else the one whose settings it follows */
} kei_source_collision;

/* In order of precedence for an image's plain name. */
typedef enum kei_image_use {
    KEI_USE_COLOR,
    KEI_USE_NORMAL,
    KEI_USE_DATA,
    KEI_USE_MASK,
    KEI_USE_COUNT
} kei_image_use;

/* With neither `file` nor `bytes` it is missing, and has been warned of. */
typedef struct kei_source_image {
    kei_model_item item;
    const char *file; /* a canonical name */
    ke_bytes bytes;
    const char *settings[KEI_USE_COUNT]; /* for the texture cooker; NULL where not used so */
    const char *products[KEI_USE_COUNT];
    bool is_recipe;      /* `bytes` are a .ketexture file */
    bool is_packed_away; /* a recipe names it, so its file ships only if it has a use too */
} kei_source_image;

typedef struct kei_source_texture {
    ke_material_texture record;
    uint32_t image;
} kei_source_texture;

#define KEI_SLOT_COUNT (KE_SLOT_GLOSSINESS + 1)

typedef struct kei_source_material {
    kei_model_item item;
    const char *extras;
    ke_material_factors factors;
    kei_source_texture *textures;
    uint32_t texture_count;
    bool replaced; /* by a rule: `item.product` is another's, of which nothing is known */
} kei_source_material;

typedef struct kei_source_skin {
    kei_model_item item;
    uint32_t *joints;
    ke_matrix *inverse_binds;
    uint32_t joint_count;
} kei_source_skin;

typedef struct kei_source_track {
    uint32_t node;
    ke_track_path path;
    ke_interpolation interpolation;
    uint32_t components;
    uint32_t key_count; /* never 0 */
    const float *times; /* from 0 up, and never falling */
    const float *values;
} kei_source_track;

/* As ke_property_track. The path of its keys is KE_TRACK_WEIGHTS, which has any width. */
typedef struct kei_source_property {
    ke_property_kind kind;
    uint32_t index;
    uint32_t slot;
    uint32_t offset;
    kei_source_track keys;
} kei_source_property;

/* A reader that bakes curves keeps each track within this of them, which is as near as floats
 * allow: in metres, radians or parts of a scale. It is allowed that share of each tolerance. */
#define KEI_BAKING_ERROR 4e-6f
#define KEI_BAKING_SHARE 0.25f

typedef struct kei_source_animation {
    kei_model_item item;
    kei_source_track *tracks;
    uint32_t track_count;
    kei_source_property *properties;
    uint32_t property_count;
    bool baked; /* its tracks are a reader's splines */

    /* Set by kei_model_name_clips. */
    const char *source_label; /* before it was renamed or split */
    const char *range;        /* of a part of a split one; else NULL */
    bool loops;
} kei_source_animation;

typedef struct kei_source_node {
    const char *name;
    const char *extras;
    ke_transform rest;
    uint32_t parent;
    uint32_t mesh;
    uint32_t skin;
    uint32_t camera;
    uint32_t light;
    uint32_t collision;
    bool has_modelled_collision; /* in another node, which is named after it */
    uint32_t flags;              /* KE_NODE_ ones */
    const float *weights;        /* NULL: its mesh's */
} kei_source_node;

typedef struct kei_source_camera {
    const char *name;
    ke_model_camera record;
} kei_source_camera;

typedef struct kei_source_light {
    const char *name;
    ke_model_light record;
} kei_source_light;

/* One of glTF's "scenes". */
typedef struct kei_source_stage {
    const char *name;
    uint32_t *roots;
    uint32_t root_count;
} kei_source_stage;

typedef struct kei_model_source {
    ke_job *job;
    kei_arena *arena;
    bool analysing; /* only materials and images are read, and the cook gives the messages */
    bool quiet;     /* the same for the messages, though all is read */
    bool faceted;   /* its format means flat faces where it gives no normals */
    bool failed;
    uint64_t allowance; /* see limits.h */

    /* From the source's space to ours. Readers leave what the file says of itself here. */
    ke_transform correction;

    kei_source_node *nodes; /* grown by kei_model_add_node */
    kei_source_mesh *meshes;
    kei_source_material *materials;
    kei_source_image *images; /* grown by kei_model_append_image */
    kei_source_skin *skins;
    kei_source_animation *animations;
    kei_source_camera *cameras;
    kei_source_light *lights;
    kei_source_stage *stages;
    kei_source_collision *collisions;
    const char **variants;
    uint32_t node_count;
    uint32_t mesh_count;
    uint32_t material_count;
    uint32_t image_count;
    uint32_t skin_count;
    uint32_t animation_count;
    uint32_t camera_count;
    uint32_t light_count;
    uint32_t stage_count;
    uint32_t collision_count;
    uint32_t variant_count;
    uint32_t default_stage;

    /* Of each node at rest; set by kei_model_arrange. */
    ke_matrix *world;
    kei_node_space *spaces;
} kei_model_source;

/* Only the first error is reported, since the others tend to follow from it. `at` may be NULL. */
void kei_model_error(kei_model_source *model, const ke_place *at, const char *format, ...)
    KE_PRINTF(3, 4);
void kei_model_warning(kei_model_source *model, const ke_place *at, const char *format, ...)
    KE_PRINTF(3, 4);

/* An unnamed node with no transform, that refers to nothing. Earlier nodes may move. */
kei_source_node *kei_model_add_node(kei_model_source *model);

/* Each gives the index of what it adds, to an array that has grown only through it. */
uint32_t kei_model_append_image(kei_model_source *model, kei_source_image image);
uint32_t kei_model_append_animation(kei_model_source *model, kei_source_animation clip);
uint32_t kei_clip_append_track(kei_arena *arena, kei_source_animation *clip,
                               kei_source_track track);

/* From the space of a node's mesh to the model's, at rest. After kei_model_arrange. */
ke_matrix kei_model_drawing_matrix(const kei_model_source *model, uint32_t node);

/* Around the vertices that it uses, without its levels. */
ke_bounds kei_mesh_box(const kei_source_mesh *mesh);

/* move_mesh.c: a copy with its own lists of primitives and streams, and its positions, normals and
 * tangents where `matrix` puts them. */
kei_source_mesh kei_model_move_mesh(kei_model_source *model, const kei_source_mesh *mesh,
                                    const ke_matrix *matrix);

/* A texture with the default sampler and no transform. */
ke_material_texture *kei_material_add_texture(kei_arena *arena, kei_source_material *material,
                                              ke_material_slot slot, uint32_t image);

/* NULL where the slot is empty. */
const kei_source_texture *kei_material_texture(const kei_source_material *material,
                                               ke_material_slot slot);

/* One more than the highest set that a texture reads. `material` may be NULL. */
uint32_t kei_material_uv_set_count(const kei_source_material *material);

void kei_add_source_stream(kei_arena *arena, kei_source_primitive *primitive,
                           kei_source_stream stream);

/* NULL where there is none. */
const kei_source_stream *kei_find_source_stream(const kei_source_primitive *primitive,
                                                ke_vertex_semantic semantic, uint32_t set,
                                                uint32_t target);

/* The floats in `values`. */
size_t kei_track_value_count(const kei_source_track *track);

/* The keys of its tracks, and then those of its properties. */
uint32_t kei_clip_curve_count(const kei_source_animation *clip);
const kei_source_track *kei_clip_curve(const kei_source_animation *clip, uint32_t index);

/* The time of its last key. */
float kei_clip_duration(const kei_source_animation *clip);

/* The place of the first value that is infinite or not a number, or `count`. */
size_t kei_first_non_finite(const float *values, size_t count);

/* A vertex with no place is an error. Other values that are infinite or not a number are replaced,
 * with a warning. */
void kei_model_mend_values(kei_model_source *model, const char *mesh, ke_vertex_semantic semantic,
                           float *values, size_t count);

#endif
