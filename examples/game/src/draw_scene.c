/* Poses and draws a scene's models. Loading the scene loaded all that it refers to, down to the
 * textures, so each step from an id to its asset is a lookup. */
#include "draw.h"

#include "asset_ids.h"
#include "gpu.h"

#include <math.h>

enum {
    NODE_LIMIT = 64,
    JOINT_LIMIT = 32 /* as in model.vert */
};

static float number(ke_value components, const char *key, double fallback)
{
    return (float)ke_value_number(ke_value_get(components, key), fallback);
}

static ke_matrix placement_of(ke_value components)
{
    const float half_turn = number(components, "degrees", 0) * 3.14159265f / 360;
    const float scale = number(components, "scale", 1);
    return ke_matrix_of(&(ke_transform){
        .translation = { number(components, "x", 0), 0, number(components, "z", 0) },
        .rotation = { 0, sinf(half_turn), 0, cosf(half_turn) },
        .scale = { scale, scale, scale },
    });
}

/* Looks slightly down on the scene, which rocks on the water. The far plane is at infinity. */
static ke_matrix camera_of(const window *screen)
{
    const float zoom = 3.4f;
    const ke_matrix lens = { {
        [0] = zoom / screen->aspect,
        [5] = zoom,
        [10] = -1,
        [11] = -1,
        [14] = -1,
    } };
    const ke_matrix view = ke_matrix_of(&(ke_transform){
        .translation = { 0, -0.74f, -6.9f },
        .rotation = { 0.07f, 0.05f * sinf(0.4f * screen->seconds), 0.004f * sinf(screen->seconds),
                      1 },
        .scale = { 1, 1, 1 },
    });
    return ke_matrix_multiply(&lens, &view);
}

static void pose_model(ke_assets *assets, float seconds, const ke_model *model, ke_value components,
                       ke_matrix *world)
{
    /* Without the component this is the fallback, which moves nothing. */
    const ke_id id = ke_value_id(ke_value_get(components, "animation"));
    const ke_animation *clip = ke_animation_get(assets, ke_animation_lookup(assets, id));
    seconds += number(components, "head_start", 0);

    ke_transform pose[NODE_LIMIT];
    ke_model_rest_pose(model, pose, NULL);
    if (clip->duration > 0)
        ke_animation_sample(clip, model, NULL, fmodf(seconds, clip->duration), pose, NULL);
    ke_model_world_matrices(model, pose, world);
}

static bool set_joints(ke_assets *assets, GLuint program, ke_id id, const ke_matrix *world,
                       size_t node_count)
{
    const ke_skeleton *skeleton = ke_skeleton_get(assets, ke_skeleton_lookup(assets, id));
    if (skeleton->joint_count == 0 || skeleton->joint_count > JOINT_LIMIT)
        return false;
    ke_matrix joints[JOINT_LIMIT];
    ke_skeleton_joint_matrices(skeleton, world, node_count, joints);
    glUniformMatrix4fv(glGetUniformLocation(program, "joints"), (GLsizei)skeleton->joint_count,
                       GL_FALSE, joints->m);
    return true;
}

static void draw_mesh(ke_assets *assets, GLuint program, ke_id id)
{
    const ke_mesh_handle handle = ke_mesh_lookup(assets, id);
    const ke_mesh *mesh = ke_mesh_get(assets, handle);
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        const ke_material *material =
            ke_material_get(assets, ke_material_lookup(assets, mesh->primitives[i].material));
        const ke_material_texture *paint = ke_material_find_texture(material, KE_SLOT_BASE_COLOR);
        gpu_bind_texture(assets, ke_texture_lookup(assets, paint ? paint->texture : 0));
        glDepthMask(material->factors->alpha_mode != KE_ALPHA_BLEND);
        gpu_draw_primitive(assets, handle, i, program);
    }
    glDepthMask(GL_TRUE);
}

static void draw_model(ke_assets *assets, float seconds, GLuint program, const ke_model *model,
                       ke_value components)
{
    ke_matrix world[NODE_LIMIT];
    pose_model(assets, seconds, model, components, world);
    const ke_matrix placement = placement_of(components);

    for (uint32_t i = 0; i < model->node_count; i++) {
        const ke_model_node *node = &model->nodes[i];
        if (node->mesh == KE_NO_INDEX)
            continue;
        const bool skinned = node->skeleton != KE_NO_INDEX &&
                             set_joints(assets, program, model->skeletons[node->skeleton].id, world,
                                        model->node_count);
        const ke_matrix matrix = skinned ? placement : ke_matrix_multiply(&placement, &world[i]);
        glUniform1i(glGetUniformLocation(program, "skinned"), skinned);
        glUniformMatrix4fv(glGetUniformLocation(program, "placement"), 1, GL_FALSE, matrix.m);
        draw_mesh(assets, program, model->meshes[node->mesh].id);
    }
}

void draw_scene(ke_assets *assets, const window *screen, const ke_data *scene)
{
    const GLuint program = gpu_use_shader(assets, asset_shader_lookup(assets, ASSET_SHADER_MODEL));
    if (!program)
        return;
    const ke_matrix camera = camera_of(screen);
    glUniformMatrix4fv(glGetUniformLocation(program, "camera"), 1, GL_FALSE, camera.m);
    glEnable(GL_DEPTH_TEST);
    glClear(GL_DEPTH_BUFFER_BIT);

    ke_entity entity;
    for (size_t i = 0; ke_data_entity_at(scene, i, &entity); i++) {
        const ke_id id = ke_value_id(ke_value_get(entity.components, "model"));
        const ke_model *model = ke_model_get(assets, ke_model_lookup(assets, id));
        if (id != 0 && model->node_count <= NODE_LIMIT)
            draw_model(assets, screen->seconds, program, model, entity.components);
    }
}
