/* What happens to a model once it is read, in order. Each may set `model->failed`. */
#ifndef KE_COOKERS_MODEL_PREPARE_PREPARE_H
#define KE_COOKERS_MODEL_PREPARE_PREPARE_H

#include "cookers/model/scene/scene.h"

/* Applies the correction, puts parents before their children, and makes sure of a stage. With
 * `bake_scale`, uniform scales move from the nodes into the meshes, which leaves those in metres.
 */
void kei_model_arrange(kei_model_source *model, bool bake_scale);

/* A part of kei_model_arrange, for nodes that are in order. */
void kei_model_bake_scale(kei_model_source *model);

/* Takes the collision meshes and levels of detail that artists have named out of the meshes. */
void kei_model_follow_names(kei_model_source *model);

/* Its parts, which leave their nodes without a mesh. */
void kei_model_take_collision_meshes(kei_model_source *model);
void kei_model_join_levels(kei_model_source *model);

/* Gives every item its label and its product's name. */
void kei_model_label(kei_model_source *model);

/* A part of that, for animations that have new names. */
void kei_model_label_animations(kei_model_source *model);

/* Adds the collision of meshes that are drawn, as their settings or, `by_name`, their nodes ask. */
void kei_model_request_collisions(kei_model_source *model, bool by_name);
void kei_model_label_collisions(kei_model_source *model);

/* Changes or replaces the materials as their settings say. */
void kei_model_apply_material_rules(kei_model_source *model);

/* A part of that: joins separate maps into glTF's one texture, where the settings ask for it. */
void kei_model_pack_maps(kei_model_source *model);

/* False where the rules would change nothing. */
bool kei_model_may_have_material_rules(ke_job *job);

#endif
