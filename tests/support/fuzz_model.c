#include "tests/support/fuzz_model.h"

#include "tests/support/fuzz.h"

#include "base/name.h"
#include "cookers/builtin.h"

#include <ke/model.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Keeps each run short. */
#define SMALL "model.expansion=64\n"

static const char *const settings[] = {
    SMALL,
    SMALL "model.meshlets=true\nmodel.missing_normals=smooth\nmodel.tangents=always\n"
          "model.collision=triangles\n",
    SMALL "model.quantize=false\nmodel.up=z\nmodel.scale=100\nmodel.overdraw=2\n"
          "model.collision=hull\nmodel.collision_vertices=6\n",
    SMALL "model.normal_bits=8\nmodel.weight_bits=8\nmodel.position_error=1e9\n"
          "model.collision=capsule\n",
    SMALL "model.pack_clips=true\nmodel.root_motion=ground,turn\nmodel.strip_prefix=*:\n"
          "model.collision=box\n",
};

static const char *source_name;

static const ke_product *find_product(const cooking_result *cooked, ke_id id)
{
    for (size_t i = 0; i < cooked->record->product_count; i++) {
        char name[1024];
        snprintf(name, sizeof name, "%s#%s", source_name, cooked->products[i].name);
        if (kei_name_id(name) == id)
            return &cooked->products[i];
    }
    return NULL;
}

static ke_bytes part(const cooking_result *cooked, const ke_model_part *which)
{
    const ke_product *product = find_product(cooked, which->id);
    FUZZ_REQUIRE(product);
    return product->bytes;
}

static void require_finite(const float *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        FUZZ_REQUIRE(isfinite(values[i]));
}

static void check_bounds(const ke_bounds *bounds)
{
    require_finite(bounds->min, 3);
    require_finite(bounds->max, 3);
    require_finite(&bounds->radius, 1);
}

static void check_node(const cooking_result *cooked, const ke_model *model,
                       const ke_model_node *node)
{
    require_finite(node->rest.translation, 3);
    require_finite(node->rest.rotation, 4);
    require_finite(node->rest.scale, 3);
    if (node->mesh == KE_NO_INDEX)
        return;
    ke_mesh mesh;
    ke_bytes bytes = part(cooked, &model->meshes[node->mesh]);
    FUZZ_REQUIRE(ke_mesh_view(bytes.data, bytes.size, &mesh, NULL) == KE_OK);
    FUZZ_REQUIRE(node->weight_count == mesh.target_count);
    check_bounds(&mesh.bounds);
    if (node->skeleton == KE_NO_INDEX)
        return;
    ke_skeleton skeleton;
    bytes = part(cooked, &model->skeletons[node->skeleton]);
    FUZZ_REQUIRE(ke_skeleton_view(bytes.data, bytes.size, &skeleton, NULL) == KE_OK);
    for (uint32_t i = 0; i < mesh.primitive_count; i++)
        FUZZ_REQUIRE(mesh.primitives[i].joint_count <= skeleton.joint_count);
    for (uint32_t i = 0; i < skeleton.joint_count; i++)
        FUZZ_REQUIRE(skeleton.joints[i].node < model->node_count);
}

static void check_animation(const ke_model *model, ke_bytes bytes)
{
    ke_animation animation;
    FUZZ_REQUIRE(ke_animation_view(bytes.data, bytes.size, &animation, NULL) == KE_OK);
    for (uint32_t i = 0; animation.tracks && i < animation.track_count; i++) {
        const ke_animation_track *track = &animation.tracks[i];
        const float *times = animation.times + track->first_time;
        FUZZ_REQUIRE(track->node < model->node_count);
        FUZZ_REQUIRE(track->path != KE_TRACK_WEIGHTS ||
                     track->components == model->nodes[track->node].weight_count);
        require_finite(animation.values + track->first_value, track->key_count * track->components);
        for (uint32_t key = 1; key < track->key_count; key++)
            FUZZ_REQUIRE(times[key] > times[key - 1]);
    }
}

static void check_model(const cooking_result *cooked, ke_bytes bytes)
{
    ke_model model;
    FUZZ_REQUIRE(ke_model_view(bytes.data, bytes.size, &model, NULL) == KE_OK);
    check_bounds(&model.bounds);
    for (uint32_t i = 0; i < model.node_count; i++)
        check_node(cooked, &model, &model.nodes[i]);
    for (uint32_t i = 0; i < model.animation_count; i++)
        check_animation(&model, part(cooked, &model.animations[i]));
}

/* Exporting ----------------------------------------------------------------------------------- */

typedef struct exporter {
    ke_decoding decoding;
    const cooking_result *cooked;
} exporter;

static ke_status load(ke_decoding *self, ke_id id, bool is_texture, ke_product *out, ke_error *err)
{
    static const ke_product image = { .bytes = { (const uint8_t *)"\x89PNG\r\n\x1a\n", 8 } };
    const ke_product *found = is_texture ? &image : find_product(((exporter *)self)->cooked, id);
    FUZZ_REQUIRE(found && err);
    *out = *found;
    return KE_OK;
}

static ke_status cook_again(ke_decoding *self, const char *extension, ke_bytes glb, ke_error *err)
{
    FUZZ_REQUIRE(self && err && strcmp(extension, "glb") == 0);
    const cooking_desc desc = {
        .cooker = &kei_model_cooker,
        .files = &(cooking_file){ "again.glb", glb },
        .file_count = 1,
        .settings = "model.lods=0",
    };
    cooking_result result;
    if (!cooking_run(&desc, &result))
        fuzz_fail(__FILE__, __LINE__, result.error);
    cooking_free(&result);
    return KE_OK;
}

static void check_cooked(const cooking_result *cooked)
{
    const ke_product *model = &cooked->products[cooked->record->product_count - 1];
    check_model(cooked, model->bytes);
    exporter self = { { .load = load, .write = cook_again }, cooked };
    ke_error err;
    FUZZ_REQUIRE(kei_model_cooker.decode(model, &self.decoding, &err) == KE_OK);
}

void fuzz_model(const cooking_file *files, size_t count, size_t variant)
{
    source_name = files[0].name;
    cooking_desc desc = {
        .cooker = &kei_model_cooker,
        .files = files,
        .file_count = count,
        .settings = settings[variant % KEI_COUNT(settings)],
        .memory = 64 << 20,
    };
    cooking_result result;
    const bool cooked = cooking_run(&desc, &result);
    FUZZ_REQUIRE(!result.out_of_memory);
    if (cooked) {
        check_cooked(&result);
        fuzz_accept();
    }
    cooking_free(&result);

    desc.analyse = true;
    FUZZ_REQUIRE(!cooked || cooking_run(&desc, &result));
    cooking_free(&result);
}
