/* Puts a material's separate maps into one texture, in glTF's channels. The texture is a
 * .ketexture file that is written here and cooked as a child, so the model reads no map. */
#include "base/base64.h"
#include "base/hash.h"
#include "base/json_build.h"
#include "base/table.h"
#include "base/text.h"
#include "cookers/model/prepare/prepare.h"
#include "image/image.h"

#include <float.h>
#include <math.h>

/* The maps that go into one texture. Each is NULL where there is none. */
typedef struct map_set {
    const kei_source_texture *occlusion;
    const kei_source_texture *roughness;
    const kei_source_texture *metallic;
    const kei_source_texture *normal; /* only where it is to widen the roughness */
} map_set;

static const kei_source_texture *either(const kei_source_texture *a, const kei_source_texture *b)
{
    return a ? a : b;
}

static bool lie_alike(const kei_source_texture *first, const kei_source_texture *second)
{
    if (!first || !second)
        return true;
    const ke_material_texture *a = &first->record;
    const ke_material_texture *b = &second->record;
    return a->uv_set == b->uv_set && a->wrap_u == b->wrap_u && a->wrap_v == b->wrap_v &&
           a->uv_rotation == b->uv_rotation && a->uv_scale[0] == b->uv_scale[0] &&
           a->uv_scale[1] == b->uv_scale[1] && a->uv_transform[4] == b->uv_transform[4] &&
           a->uv_transform[5] == b->uv_transform[5];
}

static bool is_plain_image(const kei_model_source *model, const kei_source_texture *texture)
{
    if (!texture)
        return true;
    const kei_source_image *image = &model->images[texture->image];
    const char *kind =
        image->file ? kei_path_extension(image->file) : kei_image_sniff(image->bytes);
    return !kind || kei_word_index("dds ktx2 ketexture", kind) < 0;
}

static bool can_join(const kei_model_source *model, const kei_source_texture *first,
                     const kei_source_texture *second)
{
    return lie_alike(first, second) && is_plain_image(model, first) &&
           is_plain_image(model, second);
}

/* False where there is nothing to pack. */
static bool choose_maps(kei_model_source *model, const kei_source_material *material, bool widens,
                        map_set *out)
{
    static const char unfit[] = "differ in their UVs or wrapping, or one is no plain image";
    const kei_source_texture *both = kei_material_texture(material, KE_SLOT_METALLIC_ROUGHNESS);
    const kei_source_texture *rough = either(kei_material_texture(material, KE_SLOT_ROUGHNESS),
                                             kei_material_texture(material, KE_SLOT_GLOSSINESS));
    const kei_source_texture *metal = kei_material_texture(material, KE_SLOT_METALLIC);
    *out = (map_set){
        .occlusion = kei_material_texture(material, KE_SLOT_OCCLUSION),
        .roughness = either(rough, both),
        .metallic = either(metal, both),
        .normal = widens ? kei_material_texture(material, KE_SLOT_NORMAL) : NULL,
    };
    if ((rough || metal) && !can_join(model, out->roughness, out->metallic)) {
        kei_model_warning(model, NULL, "%s is not packed: its roughness and metalness maps %s",
                          material->item.label, unfit);
        return false;
    }
    const kei_source_texture *surface = either(out->roughness, out->metallic);
    if (out->normal && !can_join(model, surface, out->normal)) {
        kei_model_warning(model, NULL, "%s is not widened: its roughness and normal maps %s",
                          material->item.label, unfit);
        out->normal = NULL;
    }
    /* glTF lets occlusion be a texture of its own, as a baked one on other UVs must. */
    if (!can_join(model, either(surface, out->normal), out->occlusion))
        out->occlusion = NULL;
    return rough || metal || out->normal ||
           (both && out->occlusion && out->occlusion->image != both->image);
}

static json_t *image_json(kei_model_source *model, const kei_source_texture *texture)
{
    kei_source_image *image = &model->images[texture->image];
    image->is_packed_away = true;
    if (image->file)
        return kei_json_text(image->file);
    kei_buffer uri = { 0 };
    kei_buffer_text(&uri, "data:;base64,");
    kei_base64_encode(&uri, image->bytes);
    json_t *json = uri.failed ? NULL : kei_json_sized_text((const char *)uri.data, uri.size);
    kei_buffer_free(&uri);
    return json;
}

/* `shared_channel` is where glTF's metallic-roughness texture has it. */
static json_t *channel_json(kei_model_source *model, const kei_source_texture *texture,
                            const char *shared_channel)
{
    if (!texture)
        return json_pack("{s:i}", "value", 1);
    const bool is_shared = texture->record.slot == KE_SLOT_METALLIC_ROUGHNESS;
    return json_pack("{s:o, s:s}", "file", image_json(model, texture), "channel",
                     is_shared ? shared_channel : "r");
}

static json_t *clamped_json(float value, float least, float most)
{
    return kei_json_rounded(fminf(fmaxf(value, least), most), FLT_DECIMAL_DIG);
}

/* Inverting and widening do not commute with a factor, so it then moves into the texture. */
static json_t *roughness_json(kei_model_source *model, const map_set *maps,
                              ke_material_factors *factors)
{
    const float steepest = 100;
    const bool is_gloss = maps->roughness && maps->roughness->record.slot == KE_SLOT_GLOSSINESS;
    json_t *json = channel_json(model, maps->roughness, "g");
    if (is_gloss || maps->normal) {
        kei_json_set(&json, "scale",
                     clamped_json(is_gloss ? factors->glossiness : factors->roughness, 0, 1));
        kei_json_set(&json, "invert", json_boolean(is_gloss));
        factors->roughness = 1;
    }
    if (maps->normal) {
        kei_json_set(&json, "roughness_of", image_json(model, maps->normal));
        kei_json_set(&json, "normal_scale",
                     clamped_json(maps->normal->record.strength, -steepest, steepest));
    }
    return json;
}

static ke_bytes write_recipe(kei_model_source *model, const map_set *maps,
                             ke_material_factors *factors)
{
    json_t *json = json_object();
    kei_json_set(&json, "r", channel_json(model, maps->occlusion, "r"));
    kei_json_set(&json, "g", roughness_json(model, maps, factors));
    kei_json_set(&json, "b", channel_json(model, maps->metallic, "b"));
    kei_buffer text = { 0 };
    kei_json_dump(&text, json, JSON_COMPACT);
    if (text.failed)
        ke_job_out_of_memory(model->job);
    const char *kept = kei_arena_copy(model->arena, (const char *)text.data, text.size);
    const ke_bytes recipe = { (const uint8_t *)kept, text.size };
    kei_buffer_free(&text);
    return recipe;
}

/* Materials with the same maps share a texture, under the least of their labels. */
static uint32_t add_recipe(kei_model_source *model, kei_table *known, ke_bytes recipe,
                           const kei_source_material *material)
{
    const char *label =
        kei_arena_format(model->arena, "maps%s", material->item.label + strlen("material"));
    const uint64_t key = XXH3_64bits(recipe.data, recipe.size);
    const uint32_t found = kei_table_add(known, key, model->image_count);
    if (found != KEI_ABSENT) {
        kei_model_item *item = &model->images[found].item;
        item->label = strcmp(label, item->label) < 0 ? label : item->label;
        return found;
    }
    const kei_source_image image = {
        .item = { .name = "", .label = label },
        .bytes = recipe,
        .is_recipe = true,
    };
    return kei_model_append_image(model, image);
}

static bool is_superseded(uint32_t slot)
{
    return slot == KE_SLOT_METALLIC_ROUGHNESS || slot == KE_SLOT_METALLIC ||
           slot == KE_SLOT_ROUGHNESS || slot == KE_SLOT_GLOSSINESS;
}

static void replace_maps(kei_model_source *model, kei_source_material *material,
                         const map_set *maps, uint32_t image)
{
    ke_material_texture packed =
        either(either(maps->roughness, maps->metallic), maps->normal)->record;
    packed.slot = KE_SLOT_METALLIC_ROUGHNESS;
    packed.strength = 1;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < material->texture_count; i++) {
        kei_source_texture texture = material->textures[i];
        if (&material->textures[i] == maps->occlusion)
            texture.image = image;
        if (!is_superseded(texture.record.slot))
            material->textures[kept++] = texture;
    }
    material->texture_count = kept;
    *kei_material_add_texture(model->arena, material, packed.slot, image) = packed;
}

void kei_model_pack_maps(kei_model_source *model)
{
    kei_table known = { 0 };
    for (uint32_t i = 0; i < model->material_count; i++) {
        kei_source_material *material = &model->materials[i];
        ke_job_select(model->job, material->item.label);
        const bool widens = ke_job_flag(model->job, "model.widen_roughness");
        map_set maps;
        if (!(widens || ke_job_flag(model->job, "model.pack_maps")) ||
            !choose_maps(model, material, widens, &maps))
            continue;
        const ke_bytes recipe = write_recipe(model, &maps, &material->factors);
        replace_maps(model, material, &maps, add_recipe(model, &known, recipe, material));
    }
    ke_job_select(model->job, NULL);
    kei_table_free(&known);
}
