/* What rules say of a material: its textures, its factors, or another to use in its place. */
#include "base/text.h"
#include "cookers/model/prepare/prepare.h"
#include "cookers/model/scene/images.h"
#include "cookers/model/scene/material_schema.h"

#include <math.h>

/* The choices of model.double_sided. */
enum {
    SIDES_AUTO,
    SIDES_BOTH,
    SIDES_FRONT
};

bool kei_model_may_have_material_rules(ke_job *job)
{
    return *ke_job_text(job, "model.material") || *ke_job_text(job, "model.textures") ||
           *ke_job_text(job, "model.factors") || ke_job_choice(job, "model.alpha_mode") != 0 ||
           ke_job_flag(job, "model.pack_maps") || ke_job_flag(job, "model.widen_roughness") ||
           ke_job_has_label_rules(job, "material");
}

/* Gives the NAME of "NAME=VALUE". */
static const char *split_pair(kei_model_source *model, const char *pair, const char **value)
{
    const size_t length = strcspn(pair, " =");
    *value = pair + length + strspn(pair + length, " =");
    if (!strchr(pair, '='))
        kei_model_error(model, NULL, "a rule for its materials has \"%s\", which is not NAME=VALUE",
                        pair);
    return kei_arena_copy(model->arena, pair, length);
}

static void use_group(ke_material_factors *factors, uint32_t group)
{
    factors->features |= group == KEI_GLTF_IN_PBR ? 0 : group;
}

static const kei_gltf_factor *find_factor(const char *name)
{
    const kei_gltf_factor *factor = kei_gltf_factors;
    while (factor->key && strcmp(factor->name, name) != 0)
        factor++;
    return factor->key ? factor : NULL;
}

static void set_factor(kei_model_source *model, kei_source_material *material, const char *pair)
{
    const char *text;
    const char *name = split_pair(model, pair, &text);
    const kei_gltf_factor *factor = find_factor(name);
    if (!factor) {
        kei_model_error(model, NULL,
                        "model.factors has \"%s\", which is not a field of ke_material_factors, "
                        "such as base_color, metallic, roughness, emissive or alpha_cutoff",
                        name);
        return;
    }
    float *values = kei_factor_values(&material->factors, factor);
    uint32_t count = 0;
    for (; *text && count < factor->count; text += strspn(text, " ")) {
        const size_t length = strcspn(text, " ");
        double number;
        if (!kei_parse_number(kei_arena_copy(model->arena, text, length), &number) ||
            !isfinite((float)number))
            break;
        values[count++] = (float)number;
        text += length;
    }
    /* A colour may leave its alpha as it is. */
    if (*text || count < KEI_MIN(factor->count, 3))
        kei_model_error(model, NULL, "model.factors has \"%s\", but %s takes %u %s", pair, name,
                        factor->count, factor->count == 1 ? "number" : "numbers, with spaces");
    use_group(&material->factors, factor->group);
}

/* A texture is multiplied by its factor, which in an empty slot has stood in for it. */
static void reset_factor(ke_material_factors *factors, ke_material_slot slot, const char *name)
{
    const kei_gltf_factor *factor = find_factor(name);
    for (uint32_t i = 0; factor && i < KEI_MIN(factor->count, 3); i++)
        kei_factor_values(factors, factor)[i] = 1;
    if (slot == KE_SLOT_METALLIC_ROUGHNESS)
        factors->metallic = factors->roughness = 1;
}

static uint32_t add_image(kei_model_source *model, const char *path)
{
    const char *file = ke_job_locate(model->job, NULL, path);
    if (!file || !ke_job_exists(model->job, file))
        kei_model_error(model, NULL,
                        "model.textures has \"%s\", which is missing; a path starts at the source "
                        "folder, or with ./ at the model's",
                        path);
    const kei_source_image image = { .item.name = "", .file = file };
    return kei_model_append_image(model, image);
}

/* A slot that had a texture keeps its sampler and its UVs. */
static void set_texture(kei_model_source *model, kei_source_material *material, const char *pair)
{
    const char *path;
    const char *name = split_pair(model, pair, &path);
    const int slot = kei_word_index(KEI_SLOT_NAMES, name);
    if (slot < 0) {
        kei_model_error(model, NULL, "model.textures has \"%s\", but the slots are: %s", name,
                        KEI_SLOT_NAMES);
        return;
    }
    kei_source_texture *old = NULL;
    for (uint32_t i = 0; i < material->texture_count; i++) {
        if (material->textures[i].record.slot == (uint32_t)slot)
            old = &material->textures[i];
    }
    if (old && *path) {
        old->image = add_image(model, path);
    } else if (old) {
        *old = material->textures[--material->texture_count];
    } else if (*path) {
        kei_material_add_texture(model->arena, material, slot, add_image(model, path));
        reset_factor(&material->factors, slot, name);
        use_group(&material->factors, kei_gltf_slots[slot].group);
    }
}

/* A rule for every model's `stone` also matches the one that they are to share. */
static bool replace(kei_model_source *model, kei_source_material *material)
{
    const char *path = ke_job_text(model->job, "model.material");
    const char *name = *path ? ke_job_locate(model->job, NULL, path) : material->item.product;
    if (name && strcmp(name, material->item.product) == 0)
        return false;
    ke_target target = { .name = name };
    if (!name || !strstr(name, "#material/") ||
        (!model->quiet && !ke_job_resolve(model->job, &(ke_reference){ .name = name }, &target)))
        kei_model_error(model, NULL, "model.material is \"%s\", which is no model's #material/...",
                        path);
    material->item.product = target.name;
    material->texture_count = 0;
    material->replaced = true;
    return true;
}

static void change(kei_model_source *model, kei_source_material *material)
{
    const ke_texts textures = ke_job_list(model->job, "model.textures");
    for (size_t i = 0; i < textures.count; i++)
        set_texture(model, material, textures.items[i]);
    const ke_texts factors = ke_job_list(model->job, "model.factors");
    for (size_t i = 0; i < factors.count; i++)
        set_factor(model, material, factors.items[i]);
    const unsigned alpha_mode = ke_job_choice(model->job, "model.alpha_mode");
    if (alpha_mode > 0)
        material->factors.alpha_mode = alpha_mode - 1;
    const unsigned sides = ke_job_choice(model->job, "model.double_sided");
    if (sides == SIDES_BOTH)
        material->factors.features |= KE_MATERIAL_DOUBLE_SIDED;
    if (sides == SIDES_FRONT)
        material->factors.features &= ~(uint32_t)KE_MATERIAL_DOUBLE_SIDED;
}

void kei_model_apply_material_rules(kei_model_source *model)
{

    for (uint32_t i = 0; i < model->material_count && !model->failed; i++) {
        ke_job_select(model->job, model->materials[i].item.label);
        if (!replace(model, &model->materials[i]))
            change(model, &model->materials[i]);
    }
    ke_job_select(model->job, NULL);
    if (model->failed)
        return;
    kei_model_pack_maps(model);
    kei_model_plan_images(model);
}
