#include "cookers/model/reading/materials.h"

#include "base/hash.h"
#include "base/name.h"
#include "cookers/model/scene/images.h"
#include "cookers/model/scene/material_schema.h"

#include <math.h>

kei_source_material *kei_model_add_material(kei_model_source *model, const char *name)
{
    model->materials = kei_arena_grow(model->arena, model->materials, model->material_count,
                                      sizeof *model->materials);
    kei_source_material *material = &model->materials[model->material_count++];
    *material = (kei_source_material){
        .item.name = name,
        .extras = "",
        .factors = kei_gltf_default_factors(),
    };
    material->factors.metallic = 0;
    return material;
}

uint32_t kei_model_add_image(kei_model_source *model, kei_table *known, const char *from,
                             const char *path)
{
    const uint64_t key = XXH3_64bits_withSeed(path, strlen(path), kei_name_id(from ? from : ""));
    const uint32_t found = kei_table_add(known, key, model->image_count);
    if (found != KEI_ABSENT)
        return found;
    const kei_source_image image = { .item.name = "",
                                     .file = kei_model_find_image(model, from, path) };
    return kei_model_append_image(model, image);
}

void kei_texture_set_tiling(ke_material_texture *texture, const float scale[2],
                            const float offset[2])
{
    texture->uv_scale[0] = scale[0];
    texture->uv_scale[1] = scale[1];
    texture->uv_transform[4] = offset[0];
    texture->uv_transform[5] = 1 - scale[1] - offset[1];
}

float kei_roughness_from_shininess(float shininess)
{
    return sqrtf(sqrtf(2 / (fmaxf(shininess, 0) + 2)));
}

/* Mid grey is glTF's whole reflection, as it is in Blender. */
void kei_material_set_highlight(kei_source_material *material, const float color[3])
{
    if (kei_material_texture(material, KE_SLOT_SPECULAR_COLOR))
        return;
    const float brightest = fmaxf(fmaxf(color[0], color[1]), fmaxf(color[2], 0));
    material->factors.specular = fminf(2 * brightest, 1);
    for (int c = 0; c < 3 && brightest > 0; c++)
        material->factors.specular_color[c] = color[c] / brightest;
}

static bool is_textured(const kei_model_source *model, const kei_source_material *material,
                        ke_material_slot slot)
{
    const kei_source_texture *texture = kei_material_texture(material, slot);
    return texture &&
           (model->images[texture->image].file || model->images[texture->image].bytes.data);
}

/* Gives the largest. */
static float finish_factor(const kei_model_source *model, const kei_source_material *material,
                           ke_material_slot slot, float *values, size_t count)
{
    float largest = 0;
    for (size_t i = 0; i < count; i++) {
        values[i] = is_textured(model, material, slot) ? 1 : fminf(fmaxf(values[i], 0), 1);
        largest = fmaxf(largest, values[i]);
    }
    return largest;
}

/* An opacity map that is the colour's image means the colour's own alpha. */
static void drop_repeated_opacity(kei_source_material *material)
{
    const kei_source_texture *color = kei_material_texture(material, KE_SLOT_BASE_COLOR);
    const kei_source_texture *opacity = kei_material_texture(material, KE_SLOT_OPACITY);
    if (!color || !opacity || color->image != opacity->image)
        return;
    const size_t at = (size_t)(opacity - material->textures);
    memmove(material->textures + at, opacity + 1,
            (--material->texture_count - at) * sizeof *opacity);
}

void kei_material_finish(const kei_model_source *model, kei_source_material *material)
{
    ke_material_factors *out = &material->factors;
    const float brightest = fmaxf(out->emissive[0], fmaxf(out->emissive[1], out->emissive[2]));
    if (brightest > 1) {
        out->features |= KE_MATERIAL_EMISSIVE_STRENGTH;
        out->emissive_strength = brightest;
        for (int c = 0; c < 3; c++)
            out->emissive[c] /= brightest;
    }
    finish_factor(model, material, KE_SLOT_BASE_COLOR, out->base_color, 3);
    finish_factor(model, material, KE_SLOT_OPACITY, &out->base_color[3], 1);
    finish_factor(model, material, KE_SLOT_EMISSIVE, out->emissive, 3);
    finish_factor(model, material, KE_SLOT_METALLIC, &out->metallic, 1);
    finish_factor(model, material, KE_SLOT_ROUGHNESS, &out->roughness, 1);
    finish_factor(model, material, KE_SLOT_CLEARCOAT_ROUGHNESS, &out->clearcoat_roughness, 1);
    if (finish_factor(model, material, KE_SLOT_CLEARCOAT, &out->clearcoat, 1) > 0)
        out->features |= KE_MATERIAL_CLEARCOAT;
    if (finish_factor(model, material, KE_SLOT_SHEEN_COLOR, out->sheen_color, 3) > 0)
        out->features |= KE_MATERIAL_SHEEN;
    if (finish_factor(model, material, KE_SLOT_TRANSMISSION, &out->transmission, 1) > 0)
        out->features |= KE_MATERIAL_TRANSMISSION;
    if (finish_factor(model, material, KE_SLOT_ANISOTROPY, &out->anisotropy, 1) > 0)
        out->features |= KE_MATERIAL_ANISOTROPY;
    if (finish_factor(model, material, KE_SLOT_IRIDESCENCE, &out->iridescence, 1) > 0)
        out->features |= KE_MATERIAL_IRIDESCENCE;
    finish_factor(model, material, KE_SLOT_SHEEN_ROUGHNESS, &out->sheen_roughness, 1);
    finish_factor(model, material, KE_SLOT_SPECULAR, &out->specular, 1);
    finish_factor(model, material, KE_SLOT_SPECULAR_COLOR, out->specular_color, 3);
    const float *tint = out->specular_color;
    if (out->specular * tint[0] * tint[1] * tint[2] != 1 ||
        is_textured(model, material, KE_SLOT_SPECULAR_COLOR))
        out->features |= KE_MATERIAL_SPECULAR;
    if (out->base_color[3] < 1 || is_textured(model, material, KE_SLOT_OPACITY))
        out->alpha_mode = KE_ALPHA_BLEND;
    drop_repeated_opacity(material);
}
