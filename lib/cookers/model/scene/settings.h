/* The model cooker's settings. */
#ifndef KE_COOKERS_MODEL_SCENE_SETTINGS_H
#define KE_COOKERS_MODEL_SCENE_SETTINGS_H

#include <ke/cooker.h>

#define KEI_LOD_LIMIT 16

typedef enum kei_missing_normals {
    KEI_NORMALS_AUTO,
    KEI_NORMALS_FLAT,
    KEI_NORMALS_SMOOTH,
    KEI_NORMALS_NONE
} kei_missing_normals;

typedef enum kei_tangent_policy {
    KEI_TANGENTS_AUTO,
    KEI_TANGENTS_ALWAYS,
    KEI_TANGENTS_NEVER
} kei_tangent_policy;

typedef enum kei_up_axis {
    KEI_UP_AUTO,
    KEI_UP_Y,
    KEI_UP_Z
} kei_up_axis;

typedef struct kei_model_settings {
    float scale;
    kei_up_axis up;
    kei_missing_normals missing_normals;
    bool overrides_groups; /* of a mesh: that was not `auto` */
    kei_tangent_policy tangents;
    bool quantize;
    unsigned position_bits;
    float position_error;
    unsigned uv_bits;
    unsigned normal_bits;
    unsigned weight_bits;
    float overdraw;
    unsigned lods;
    float lod_ratio;
    float lod_error;
    unsigned collision; /* 0 for none, and else one more than a ke_collision_kind */
    unsigned collision_vertices;
    float collision_error;
    bool meshlets;
    unsigned meshlet_vertices;
    unsigned meshlet_triangles;
} kei_model_settings;

#define KEI_MODEL_SETTING_COUNT 41
extern const ke_setting kei_model_setting_table[KEI_MODEL_SETTING_COUNT];

kei_model_settings kei_model_settings_of(ke_job *job);

/* Those of one product. */
kei_model_settings kei_model_settings_for(ke_job *job, const char *label);

#endif
