/* What the parts of the FBX reader share, once the file is a graph of objects. */
#ifndef KE_COOKERS_MODEL_FBX_IMPORTER_H
#define KE_COOKERS_MODEL_FBX_IMPORTER_H

#include "cookers/model/fbx/algebra.h"
#include "cookers/model/fbx/file/objects.h"
#include "cookers/model/reading/polygons.h"

#define KEI_FBX_DEPTH_LIMIT 1024 /* of the tree of nodes */

/* What animates a property in the take that is being baked; see layers.h. */
typedef struct kei_fbx_driver kei_fbx_driver;

/* How a node takes its parent's scale, in FBX's numbering. */
typedef enum kei_fbx_inherit {
    KEI_FBX_INHERIT_ALONG_OWN_AXES,
    KEI_FBX_INHERIT_WHOLE,      /* as in a product of matrices */
    KEI_FBX_INHERIT_COMPENSATED /* not its parent's own: Maya's "segment scale compensate" */
} kei_fbx_inherit;

typedef struct kei_fbx_node {
    kei_fbx_object *object; /* whose `index` is this node's, here and in the model */
    const struct kei_fbx_node *parent;
    uint32_t helper; /* a node of the model above it that makes a shear, or KE_NO_INDEX */
    double metres;   /* in a unit of its space, at rest */

    /* These two are by ke_track_path. The rotation is Euler angles. */
    kei_dvec values[3];
    kei_fbx_driver *drivers[3];

    kei_euler_order order;
    kei_dquat pre_rotation;
    kei_dquat post_rotation; /* as it is applied, which is the inverse of what the file says */
    kei_dvec rotation_offset;
    kei_dvec rotation_pivot;
    kei_dvec scaling_offset;
    kei_dvec scaling_pivot;
    kei_dquat aim; /* turns the axis of a camera or a light to -Z */
    kei_fbx_inherit inherit;
    const struct kei_fbx_node *scale_source; /* whose whole scale multiplies its own; or NULL */
    bool divides;                            /* a child is divided by its scale */
    bool sheared;                            /* at some time, so that it needs the helper */
} kei_fbx_node;

/* One slider of a blend shape. It has a morph target for its full shape and each in-between. */
typedef struct kei_fbx_morph {
    uint32_t first_target;
    uint32_t target_count;
    const double *peaks; /* the percentage at which each target is whole; rising */
    uint32_t slider;
} kei_fbx_morph;

typedef struct kei_fbx_slider {
    double percent;
    kei_fbx_driver *driver;
} kei_fbx_slider;

/* What is kept about each of the model's meshes. */
typedef struct kei_fbx_mesh {
    uint32_t skin;
    kei_fbx_morph *morphs;
    uint32_t morph_count;
} kei_fbx_mesh;

typedef struct kei_fbx_importer {
    kei_model_source *model;
    kei_arena *arena; /* the file's */
    const kei_fbx_file *file;
    kei_fbx_graph *graph;
    bool from_blender;
    bool from_principled; /* Blender since 2.80, which keeps that shader's values in Phong's */
    double metres;        /* in the file's unit, with model.scale */

    kei_fbx_node *nodes; /* parents first */
    kei_fbx_mesh *meshes;
    kei_fbx_slider *sliders; /* by the `index` of a BlendShapeChannel */
    uint32_t node_count;
    uint32_t slider_count;
    uint32_t default_material;
    kei_table known; /* see kei_fbx_key_of */
} kei_fbx_importer;

/* A key in `known`, which holds what has been made or said already, of several kinds. */
uint64_t kei_fbx_key_of(const char *kind, const void *data, size_t size);

/* Warns once for each `format`, since a file tends to have many of a kind. */
void kei_fbx_warn_once(kei_fbx_importer *importer, const char *format, ...) KE_PRINTF(2, 3);

/* A property of three numbers; one number stands for all three. */
kei_dvec kei_fbx_vector(const kei_fbx_importer *importer, const kei_fbx_object *object,
                        const char *name, double initial);

/* nodes.c: makes the tree, without its transforms. */
void kei_fbx_read_nodes(kei_fbx_importer *importer);

/* transforms.c --------------------------------------------------------------------------------- */

/* A transform relative to the parent, as `helper` times `own`. */
typedef struct kei_fbx_pose {
    kei_dtransform own;
    kei_dtransform helper;
    bool shears; /* for a node that is not yet `sheared`: `own` is only near */
} kei_fbx_pose;

/* For a node whose parent's is read. */
void kei_fbx_read_transform(kei_fbx_importer *importer, kei_fbx_node *node);

/* With the node's present drivers; without any, its rest. */
kei_fbx_pose kei_fbx_pose_at(const kei_fbx_node *node, double time);

/* Whether the scales above a node are such that its way of inheriting them makes no difference. */
bool kei_fbx_inherits_plainly(const kei_fbx_node *node, double time);

/* Gives the model's nodes their rest, and helpers to those that are `sheared`. */
void kei_fbx_finish_nodes(kei_fbx_importer *importer);

/* Meshes --------------------------------------------------------------------------------------- */

/* One geometry on its way to a mesh. */
typedef struct kei_fbx_geometry {
    kei_fbx_importer *importer;
    kei_arena *scratch;
    const kei_fbx_node *node;
    const kei_fbx_object *object;
    const char *name;
    kei_polygon_mesh polygons;
    uint32_t corner_count;
} kei_fbx_geometry;

/* meshes.c. For the analysis it reads only their materials. */
void kei_fbx_read_meshes(kei_fbx_importer *importer);

/* attributes.c: normals or smoothing, tangents, UVs and colours. */
void kei_fbx_read_attributes(kei_fbx_geometry *geometry);

/* The UV set of that name, or else 0. */
uint32_t kei_fbx_uv_set(const kei_fbx_geometry *geometry, ke_bytes name);

/* face_materials.c */
void kei_fbx_read_face_materials(kei_fbx_geometry *geometry);

/* skins.c: adds joints and weights, and gives the model's new skin or KE_NO_INDEX. */
uint32_t kei_fbx_read_skin(kei_fbx_geometry *geometry);

/* morphs.c */
void kei_fbx_read_morphs(kei_fbx_geometry *geometry, kei_source_mesh *mesh, kei_fbx_mesh *out);
void kei_fbx_morph_weights(const kei_fbx_importer *importer, const kei_fbx_mesh *mesh, double time,
                           float *weights);

/* The slider that a link drives, or NULL. Older files, and Blender's where a slider does not move,
 * drive a property of the geometry that has its name. */
kei_fbx_slider *kei_fbx_find_slider(const kei_fbx_importer *importer, const kei_fbx_link *link);

/* Materials ------------------------------------------------------------------------------------ */

/* materials.c: the model's material, made at its first use. A NULL `object` is a plain grey. */
uint32_t kei_fbx_material(const kei_fbx_geometry *user, kei_fbx_object *object);

/* textures.c. With `glossy`, what the material calls roughness is its opposite. */
void kei_fbx_read_textures(const kei_fbx_geometry *user, const kei_fbx_object *object, bool glossy,
                           kei_source_material *material);

/* images.c: notes the embedded images, before any is asked for. */
void kei_fbx_index_images(kei_fbx_importer *importer);

/* The path that a texture names, or "". */
const char *kei_fbx_texture_path(const kei_fbx_importer *importer, const kei_fbx_object *texture);
bool kei_fbx_has_image(const kei_fbx_importer *importer, const kei_fbx_object *texture);

/* The model's image, made at its first use. */
uint32_t kei_fbx_image(kei_fbx_importer *importer, kei_fbx_object *texture);

/* The rest ------------------------------------------------------------------------------------- */

/* cameras.c, lights.c: each adds one to the model, and gives its index. */
uint32_t kei_fbx_read_camera(kei_fbx_importer *importer, const kei_fbx_node *node,
                             const kei_fbx_object *object);
uint32_t kei_fbx_read_light(kei_fbx_importer *importer, const kei_fbx_node *node,
                            const kei_fbx_object *object);

/* extras.c: an object's custom properties as JSON, or "". */
const char *kei_fbx_extras(kei_fbx_importer *importer, const kei_fbx_object *object);

/* takes.c: also finishes the nodes, since any take may shear one. */
void kei_fbx_read_takes(kei_fbx_importer *importer);

#endif
