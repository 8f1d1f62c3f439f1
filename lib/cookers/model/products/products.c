/* The products that are only written down: materials, skeletons and the node tree. */
#include "cookers/model/products/products.h"
#include "cookers/model/products/writer.h"
#include "cookers/model/scene/geometry.h"
#include "cookers/model/scene/images.h"

/* KHR_texture_transform: scale, then turn anticlockwise as the image is seen, then move. */
static void compose_uv_transform(ke_material_texture *texture)
{
    double sine;
    double cosine;
    kei_sine_cosine_degrees(remainder(texture->uv_rotation, 2 * KEI_PI) * 180 / KEI_PI, &sine,
                            &cosine);
    texture->uv_transform[0] = (float)cosine * texture->uv_scale[0];
    texture->uv_transform[1] = 0 - (float)sine * texture->uv_scale[0];
    texture->uv_transform[2] = (float)sine * texture->uv_scale[1];
    texture->uv_transform[3] = (float)cosine * texture->uv_scale[1];
}

void kei_model_emit_materials(kei_model_source *model)
{
    for (uint32_t i = 0; i < model->material_count; i++) {
        const kei_source_material *material = &model->materials[i];
        if (material->replaced)
            continue;
        kei_model_writer writer = { model, "material", KEI_MATERIAL_MAGIC,
                                    .section_count = KEI_MATERIAL_SECTIONS };
        ke_material_factors factors = material->factors;
        factors.name = kei_writer_text(&writer, material->item.name);
        factors.extras = kei_writer_text(&writer, material->extras);
        KEI_PUSH(&writer.sections[KEI_MATERIAL_FACTORS], factors);
        for (uint32_t t = 0; t < material->texture_count; t++) {
            const char *product = kei_model_texture_product(model, &material->textures[t]);
            if (!product)
                continue;
            ke_material_texture texture = material->textures[t].record;
            texture.texture = kei_writer_depend(&writer, product);
            compose_uv_transform(&texture);
            KEI_PUSH(&writer.sections[KEI_MATERIAL_TEXTURES], texture);
        }
        kei_writer_emit(&writer, material->item.label, json_null());
    }
}

/* `joint_of` is KE_NO_INDEX for every node, before and after. */
static void emit_skeleton(kei_model_source *model, const kei_source_skin *skin, uint32_t *joint_of)
{
    kei_model_writer writer = { model, "skeleton", KEI_SKELETON_MAGIC,
                                .section_count = KEI_SKELETON_SECTIONS };
    for (uint32_t j = 0; j < skin->joint_count; j++)
        joint_of[skin->joints[j]] = j;
    for (uint32_t j = 0; j < skin->joint_count; j++) {
        const kei_source_node *node = &model->nodes[skin->joints[j]];
        uint32_t above = node->parent;
        while (above != KE_NO_INDEX && joint_of[above] == KE_NO_INDEX)
            above = model->nodes[above].parent;
        ke_skeleton_joint joint = {
            .inverse_bind = skin->inverse_binds[j],
            .name = kei_writer_text(&writer, node->name),
            .node = skin->joints[j],
            .parent = above == KE_NO_INDEX ? KE_NO_INDEX : joint_of[above],
        };
        for (int i = 3; i < 16; i += 4)
            joint.inverse_bind.m[i] = KEI_IDENTITY.m[i];
        KEI_PUSH(&writer.sections[KEI_SKELETON_JOINTS], joint);
    }
    for (uint32_t j = 0; j < skin->joint_count; j++)
        joint_of[skin->joints[j]] = KE_NO_INDEX;
    kei_writer_emit(&writer, skin->item.label,
                    json_pack("{s:o}", "joints", json_integer(skin->joint_count)));
}

void kei_model_emit_skeletons(kei_model_source *model)
{
    for (uint32_t i = 0; i < model->node_count; i++) {
        const kei_source_node *node = &model->nodes[i];
        if (node->skin == KE_NO_INDEX)
            continue;
        const kei_source_mesh *mesh = &model->meshes[node->mesh];
        if (mesh->joint_count > model->skins[node->skin].joint_count)
            kei_model_error(model, NULL,
                            "joint index %u of mesh \"%s\" is out of range: its skin has %u joints",
                            mesh->joint_count - 1, mesh->item.name,
                            model->skins[node->skin].joint_count);
    }
    uint32_t *joint_of = KEI_NEW(model->arena, uint32_t, model->node_count);
    memset(joint_of, 0xff, model->node_count * sizeof *joint_of);
    for (uint32_t i = 0; i < model->skin_count; i++)
        emit_skeleton(model, &model->skins[i], joint_of);
}

/* A skinned vertex is a blend of where its joints would put it, so it lies within their boxes. */
static void add_node_bounds(const kei_model_source *model, uint32_t index, ke_bounds *bounds)
{
    const kei_source_node *node = &model->nodes[index];
    const ke_bounds *box = &model->meshes[node->mesh].bounds;
    if (node->skin == KE_NO_INDEX) {
        kei_bounds_add_box(bounds, box, &model->world[index]);
        return;
    }
    const kei_source_skin *skin = &model->skins[node->skin];
    for (uint32_t j = 0; j < model->meshes[node->mesh].joint_count && j < skin->joint_count; j++) {
        const ke_matrix matrix =
            ke_matrix_multiply(&model->world[skin->joints[j]], &skin->inverse_binds[j]);
        kei_bounds_add_box(bounds, box, &matrix);
    }
}

static void write_stages(kei_model_writer *writer)
{
    const kei_model_source *model = writer->model;
    kei_buffer *listed = &writer->sections[KEI_MODEL_SCENE_NODES];
    kei_model_summary summary = { KEI_EMPTY_BOUNDS, model->default_stage };
    bool *inside = KEI_NEW(model->arena, bool, model->node_count);
    for (uint32_t s = 0; s < model->stage_count; s++) {
        ke_model_scene scene = { .name = kei_writer_text(writer, model->stages[s].name),
                                 .first_node = (uint32_t)KEI_LENGTH(listed, uint32_t) };
        memset(inside, 0, model->node_count);
        for (uint32_t r = 0; r < model->stages[s].root_count; r++)
            inside[model->stages[s].roots[r]] = true;
        for (uint32_t i = 0; i < model->node_count; i++) {
            if (model->nodes[i].parent != KE_NO_INDEX)
                inside[i] = inside[model->nodes[i].parent];
            if (!inside[i])
                continue;
            kei_buffer_u32(listed, i);
            scene.node_count++;
            if (s == model->default_stage && model->nodes[i].mesh != KE_NO_INDEX)
                add_node_bounds(model, i, &summary.bounds);
        }
        KEI_PUSH(&writer->sections[KEI_MODEL_SCENES], scene);
    }
    ke_bounds *bounds = &summary.bounds;
    if (bounds->min[0] > bounds->max[0])
        *bounds = (ke_bounds){ 0 };
    bounds->radius =
        kei_vec3_length(kei_vec3_subtract(kei_vec3_at(bounds->max), kei_bounds_centre(bounds)));
    if (!isfinite(bounds->radius))
        kei_model_error(writer->model, NULL, "its transforms take a mesh past the largest float");
    KEI_PUSH(&writer->sections[KEI_MODEL_SUMMARY], summary);
}

static void write_node(kei_model_writer *writer, uint32_t index)
{
    const kei_source_node *source = &writer->model->nodes[index];
    kei_buffer *weights = &writer->sections[KEI_MODEL_WEIGHTS];
    ke_model_node node = {
        .rest = source->rest,
        .parent = source->parent,
        .mesh = source->mesh,
        .skeleton = source->skin,
        .camera = source->camera,
        .light = source->light,
        .first_weight = (uint32_t)KEI_LENGTH(weights, float),
        .flags = source->flags,
        .unit = writer->model->spaces[index].unit,
    };
    node.name = kei_writer_text(writer, source->name);
    node.extras = kei_writer_text(writer, source->extras);
    if (source->mesh != KE_NO_INDEX) {
        const kei_source_mesh *mesh = &writer->model->meshes[source->mesh];
        node.weight_count = mesh->target_count;
        kei_buffer_append(weights, source->weights ? source->weights : mesh->weights,
                          node.weight_count * sizeof(float));
    }
    KEI_PUSH(&writer->sections[KEI_MODEL_NODES], node);
}

static void write_part(kei_model_writer *writer, uint32_t section, const kei_model_item *item)
{
    const ke_model_part part = { .id = kei_writer_depend(writer, item->product),
                                 .name = kei_writer_text(writer, item->name) };
    KEI_PUSH(&writer->sections[section], part);
}

static void write_colliders(kei_model_writer *writer)
{
    const kei_model_source *model = writer->model;
    for (uint32_t i = 0; i < model->node_count; i++) {
        if (model->nodes[i].collision == KE_NO_INDEX)
            continue;
        const char *product = model->collisions[model->nodes[i].collision].item.product;
        const ke_model_collider collider = { kei_writer_depend(writer, product), .node = i };
        KEI_PUSH(&writer->sections[KEI_MODEL_COLLIDERS], collider);
    }
}

static void write_variants(kei_model_writer *writer)
{
    const kei_model_source *model = writer->model;
    kei_buffer *rows = &writer->sections[KEI_MODEL_VARIANT_MATERIALS];
    for (uint32_t i = 0; i < model->variant_count; i++)
        kei_buffer_u32(&writer->sections[KEI_MODEL_VARIANTS],
                       kei_writer_text(writer, model->variants[i]));
    for (uint32_t m = 0; m < model->mesh_count; m++) {
        for (uint32_t p = 0; p < model->meshes[m].primitive_count; p++) {
            const kei_source_primitive *primitive = &model->meshes[m].primitives[p];
            for (uint32_t i = 0; i < primitive->variant_count; i++) {
                const ke_variant_material *given = &primitive->variants[i];
                const ke_variant_material row = { given->variant, m, p, given->material };
                KEI_PUSH(rows, row);
            }
        }
    }
    kei_sort(rows->data, KEI_LENGTH(rows, ke_variant_material), sizeof(ke_variant_material),
             kei_compare_variant_materials);
}

void kei_model_emit_tree(kei_model_source *model)
{
    kei_model_writer writer = { model, "model", KEI_MODEL_MAGIC,
                                .section_count = KEI_MODEL_SECTIONS };
    write_stages(&writer);
    for (uint32_t i = 0; i < model->node_count; i++)
        write_node(&writer, i);
    for (uint32_t i = 0; i < model->mesh_count; i++)
        write_part(&writer, KEI_MODEL_MESHES, &model->meshes[i].item);
    for (uint32_t i = 0; i < model->material_count; i++)
        write_part(&writer, KEI_MODEL_MATERIALS, &model->materials[i].item);
    for (uint32_t i = 0; i < model->skin_count; i++)
        write_part(&writer, KEI_MODEL_SKELETONS, &model->skins[i].item);
    for (uint32_t i = 0; i < model->animation_count; i++)
        write_part(&writer, KEI_MODEL_ANIMATIONS, &model->animations[i].item);
    for (uint32_t i = 0; i < model->camera_count; i++) {
        ke_model_camera camera = model->cameras[i].record;
        camera.name = kei_writer_text(&writer, model->cameras[i].name);
        KEI_PUSH(&writer.sections[KEI_MODEL_CAMERAS], camera);
    }
    for (uint32_t i = 0; i < model->light_count; i++) {
        ke_model_light light = model->lights[i].record;
        light.name = kei_writer_text(&writer, model->lights[i].name);
        KEI_PUSH(&writer.sections[KEI_MODEL_LIGHTS], light);
    }
    write_colliders(&writer);
    write_variants(&writer);
    kei_writer_emit(&writer, NULL, json_pack("{s:o}", "nodes", json_integer(model->node_count)));
}
