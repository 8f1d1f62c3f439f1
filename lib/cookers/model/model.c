/* The model cooker: one source becomes a model, and its meshes, materials, skeletons, animations,
 * collision shapes and embedded images. */
#include "base/text.h"
#include "build_config.h"
#include "cookers/model/scene/settings.h"

#ifdef KE_HAVE_MESHOPTIMIZER

#include "base/text.h"
#include "cookers/common/job_arena.h"
#include "cookers/model/animation/animations.h"
#include "cookers/model/animation/clips.h"
#include "cookers/model/collada/reader.h"
#include "cookers/model/collision/collisions.h"
#include "cookers/model/collision/hull.h"
#include "cookers/model/export/exporter.h"
#include "cookers/model/fbx/reader.h"
#include "cookers/model/gltf/draco.h"
#include "cookers/model/gltf/reader.h"
#include "cookers/model/mesh/meshes.h"
#include "cookers/model/obj/reader.h"
#include "cookers/model/ply/reader.h"
#include "cookers/model/prepare/prepare.h"
#include "cookers/model/products/products.h"
#include "cookers/model/scene/geometry.h"
#include "cookers/model/scene/images.h"
#include "cookers/model/scene/limits.h"
#include "cookers/model/stl/reader.h"
#include "runtime/error.h"

#include <meshoptimizer.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef KE_HAVE_ASSIMP
#include <assimp/version.h>
#endif

#define IMPORTED_EXTENSIONS "fbx obj dae ply stl"

static bool is_gltf(ke_job *job)
{
    const ke_bytes source = ke_job_source(job);
    return kei_word_index(IMPORTED_EXTENSIONS, ke_job_extension(job)) < 0 ||
           (source.size >= 4 && kei_load_u32(source.data) == KEI_GLB_MAGIC);
}

static bool is_static(ke_job *job)
{
    return !is_gltf(job) && kei_word_index("obj ply stl", ke_job_extension(job)) >= 0;
}

static bool has_extension(ke_job *job, const char *extension)
{
    return strcmp(ke_job_extension(job), extension) == 0;
}

static void read_source(kei_model_source *model, bool ignore_up)
{
    model->arena = kei_job_arena(model->job);
    model->correction = KEI_NO_TRANSFORM;
    const size_t size = ke_job_source(model->job).size;
    kei_model_add_allowance(model, size);
    if (size == 0) {
        kei_model_error(model, NULL, "the file is empty");
    } else if (is_gltf(model->job)) {
        kei_gltf_read(model);
    } else if (has_extension(model->job, "fbx")) {
        kei_fbx_read(model, ignore_up);
    } else if (has_extension(model->job, "obj")) {
        kei_obj_read(model);
    } else if (has_extension(model->job, "ply")) {
        kei_ply_read(model);
    } else if (has_extension(model->job, "stl")) {
        kei_stl_read(model);
    } else {
        ke_job_depend_on_rare_libraries(model->job);
#ifdef KE_HAVE_ASSIMP
        kei_collada_read(model, ignore_up);
#else
        (void)ignore_up;
        kei_model_error(model, NULL,
                        "this build cannot read COLLADA; install libassimp-dev, and build again");
#endif
    }
    if (!model->failed)
        kei_model_plan_images(model);
}

static void apply_settings(kei_model_source *model, const kei_model_settings *settings)
{
    const float half_root = 0.70710678f;
    if (settings->up == KEI_UP_Z)
        memcpy(model->correction.rotation, (float[]){ -half_root, 0, 0, half_root },
               sizeof(float[4]));
    for (int c = 0; c < 3; c++)
        model->correction.scale[c] *= settings->scale;
    model->faceted = is_gltf(model->job) || has_extension(model->job, "stl");
}

/* Reads all of the source, and takes it as far as the first product. */
static void prepare(kei_model_source *model)
{
    const kei_model_settings settings = kei_model_settings_of(model->job);
    read_source(model, settings.up != KEI_UP_AUTO);
    apply_settings(model, &settings);
    if (!model->failed)
        kei_model_check_limits(model);
    if (!model->failed)
        kei_model_arrange(model, !is_gltf(model->job));
    if (!model->failed)
        kei_model_strip_prefixes(model);
    const bool by_name = ke_job_flag(model->job, "model.names");
    if (!model->failed && by_name)
        kei_model_follow_names(model);
    if (!model->failed)
        kei_model_label(model);
    if (!model->failed)
        kei_model_request_collisions(model, by_name);
    if (!model->failed)
        kei_model_label_collisions(model);
    if (!model->failed && kei_model_name_clips(model))
        kei_model_label_animations(model);
    if (!model->failed)
        kei_model_apply_material_rules(model);
}

/* What is wrong with the source is left for the cook to say. */
static ke_status analyse(ke_job *job)
{
    kei_model_source model = { .job = job, .analysing = true };
    read_source(&model, false);
    /* A material's label may follow from the meshes that use it. */
    if (!model.failed && kei_model_may_have_material_rules(job)) {
        model = (kei_model_source){ .job = job, .quiet = true };
        prepare(&model);
    }
    if (!model.failed)
        kei_model_declare_images(&model);
    return KE_OK;
}

static ke_status cook(ke_job *job)
{
    kei_model_source model = { .job = job };
    prepare(&model);
    if (model.failed)
        return KE_ERR_ASSET;
    kei_model_resolve_images(&model);
    kei_model_emit_animations(&model);
    kei_model_emit_materials(&model);
    kei_model_emit_collisions(&model);
    kei_model_emit_meshes(&model, is_static(job));
    kei_model_emit_skeletons(&model);
    kei_model_emit_tree(&model);
    return model.failed ? KE_ERR_ASSET : KE_OK;
}

static void describe_libraries(void *user, char *text, size_t size)
{
    (void)user;
    snprintf(text, size, "meshoptimizer %d, qhull %s", MESHOPTIMIZER_VERSION,
             kei_hull_library_version());
}

static void describe_rare_libraries(void *user, char *text, size_t size)
{
    (void)user;
    char assimp[48] = "no assimp";
    char draco[48] = "no draco";
#ifdef KE_HAVE_ASSIMP
    snprintf(assimp, sizeof assimp, "assimp %u.%u.%u", aiGetVersionMajor(), aiGetVersionMinor(),
             aiGetVersionPatch());
#endif
#ifdef KE_HAVE_DRACO
    snprintf(draco, sizeof draco, "draco %s", kei_draco_version());
#endif
    snprintf(text, size, "%s, %s", assimp, draco);
}

static ke_status check_mesh(ke_bytes bytes, ke_error *err)
{
    ke_mesh mesh;
    ke_status status = ke_mesh_view(bytes.data, bytes.size, &mesh, err);
    if (status != KE_OK)
        return status;
    const size_t size = (size_t)KEI_MAX(mesh.vertex_size, mesh.index_size) + 1;
    void *buffer = malloc(size);
    status = buffer ? ke_mesh_decode_vertices(&mesh, buffer, size, err) : kei_fail_memory(err);
    if (status == KE_OK)
        status = ke_mesh_decode_indices(&mesh, buffer, size, err);
    free(buffer);
    return status;
}

static ke_status check(const ke_product *product, ke_error *err)
{
    const ke_bytes bytes = product->bytes;
    if (strcmp(product->type, "mesh") == 0)
        return check_mesh(bytes, err);
    if (strcmp(product->type, "material") == 0)
        return ke_material_view(bytes.data, bytes.size, &(ke_material){ 0 }, err);
    if (strcmp(product->type, "skeleton") == 0)
        return ke_skeleton_view(bytes.data, bytes.size, &(ke_skeleton){ 0 }, err);
    if (strcmp(product->type, "animation") == 0)
        return ke_animation_view(bytes.data, bytes.size, &(ke_animation){ 0 }, err);
    if (strcmp(product->type, "collision") == 0)
        return ke_collision_view(bytes.data, bytes.size, &(ke_collision){ 0 }, err);
    return ke_model_view(bytes.data, bytes.size, &(ke_model){ 0 }, err);
}

#else

static ke_status cook(ke_job *job)
{
    return ke_job_error(job, NULL,
                        "this build cannot cook models; install libmeshoptimizer-dev and "
                        "libqhull-dev, and build again");
}

#endif

/* Offsets in JSON have 32 bits, as have the length of a GLB and that of assimp's input. */
static uint64_t size_limit(const char *extension)
{
    return kei_word_index("gltf glb dae", extension) >= 0 ? UINT64_C(1) << 32 : 0;
}

const ke_cooker kei_model_cooker = {
    .struct_size = sizeof(ke_cooker),
    .name = "model",
    .extensions = "gltf glb fbx obj dae ply stl",
    .version = 22,
    .settings = kei_model_setting_table,
    .setting_count = KEI_MODEL_SETTING_COUNT,
    .cook = cook,
    .other_types = "mesh material skeleton animation collision",
    .cost = 40,
    .size_limit = size_limit,
#ifdef KE_HAVE_MESHOPTIMIZER
    .analyse = analyse,
    .describe_libraries = describe_libraries,
    .describe_rare_libraries = describe_rare_libraries,
    .check = check,
    .decode = kei_model_decode,
#endif
};
