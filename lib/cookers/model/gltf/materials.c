/* Images, samplers, textures and materials. */
#include "cookers/model/gltf/reader.h"

#include "base/text.h"
#include "cookers/model/scene/images.h"

typedef struct material_reader {
    kei_gltf *gltf;
    kei_gltf_list images;
    kei_gltf_list samplers;
    kei_gltf_list textures;
    bool *image_read;
    bool *image_replaced; /* by its fallback */
} material_reader;

static void read_image(kei_gltf *gltf, const kei_json *json, kei_source_image *image)
{
    const kei_json *uri = kei_gltf_get(gltf, json, "uri", KEI_JSON_STRING);
    if (uri && !kei_gltf_data_uri(gltf, uri, &image->bytes)) {
        const char *path = kei_gltf_uri_path(gltf, uri->text);
        const char *verbatim = ke_job_beside(gltf->model->job, NULL, uri->text);
        const bool unescaped =
            strcmp(path, uri->text) != 0 && verbatim && ke_job_exists(gltf->model->job, verbatim);
        image->file = unescaped ? verbatim : kei_model_find_image(gltf->model, NULL, path);
    } else if (!gltf->model->analysing) {
        if (!uri && kei_gltf_require(gltf, json, "an image with no \"uri\"", "bufferView"))
            image->bytes = kei_gltf_view(gltf, json);
    }
}

/* The image that one of a texture's extensions has in another format, or KE_NO_INDEX. */
static uint32_t alternative(material_reader *reader, const kei_json *texture, const char *extension)
{
    kei_gltf *gltf = reader->gltf;
    const uint32_t index = kei_gltf_index(gltf, kei_gltf_extension(gltf, texture, extension),
                                          "source", reader->images.count);
    if (index != KE_NO_INDEX)
        reader->image_replaced[index] = true;
    return index;
}

/* The texture cooker would refuse it, so it is kept from being cooked by itself. */
static void absorb_basis_image(kei_gltf *gltf, const kei_json *image)
{
    const char *uri = kei_gltf_text(gltf, image, "uri");
    if (!gltf->model->analysing || !*uri || kei_starts_with(uri, "data:"))
        return;
    const char *name = ke_job_beside(gltf->model->job, NULL, kei_gltf_uri_path(gltf, uri));
    if (name)
        ke_job_absorb(gltf->model->job, name);
}

/* An image is read only once a material uses it: the others are often fallbacks, or not there. */
static uint32_t image_of(material_reader *reader, const kei_json *texture)
{
    kei_gltf *gltf = reader->gltf;
    const uint32_t plain = kei_gltf_index(gltf, texture, "source", reader->images.count);
    const uint32_t webp = alternative(reader, texture, "EXT_texture_webp");
    const uint32_t basis = alternative(reader, texture, "KHR_texture_basisu");
    const uint32_t index = plain != KE_NO_INDEX ? plain : webp;
    if (basis != KE_NO_INDEX)
        absorb_basis_image(gltf, reader->images.items[basis]);
    if (index == KE_NO_INDEX && basis != KE_NO_INDEX) {
        kei_gltf_error(
            gltf, texture,
            "a texture has only a Basis Universal image (KHR_texture_basisu); export the "
            "model with PNG, JPEG or WebP images, which the cook compresses for each platform");
    } else if (index == KE_NO_INDEX) {
        kei_gltf_warning(gltf, texture, "a texture has no image that can be read, and is left out");
    } else if (!reader->image_read[index]) {
        reader->image_read[index] = true;
        read_image(gltf, reader->images.items[index], &gltf->model->images[index]);
    }
    return index;
}

static void read_constant(kei_gltf *gltf, const kei_json *sampler, const char *key,
                          const char *allowed, uint16_t *out)
{
    const uint32_t value = kei_gltf_integer(gltf, sampler, key, *out);
    if (kei_word_index(allowed, kei_arena_format(gltf->arena, "%u", value)) >= 0)
        *out = (uint16_t)value;
    else
        kei_gltf_warning(gltf, sampler, "\"%s\" cannot be %u, so it is %u", key, value, *out);
}

static void read_sampler(material_reader *reader, const kei_json *texture, ke_material_texture *out)
{
    kei_gltf *gltf = reader->gltf;
    const uint32_t index = kei_gltf_index(gltf, texture, "sampler", reader->samplers.count);
    if (index == KE_NO_INDEX)
        return;
    const kei_json *sampler = reader->samplers.items[index];
    read_constant(gltf, sampler, "wrapS", "10497 33071 33648", &out->wrap_u);
    read_constant(gltf, sampler, "wrapT", "10497 33071 33648", &out->wrap_v);
    read_constant(gltf, sampler, "magFilter", "9728 9729", &out->mag_filter);
    read_constant(gltf, sampler, "minFilter", "9728 9729 9984 9985 9986 9987", &out->min_filter);
}

static void read_uvs(kei_gltf *gltf, const kei_json *use, ke_material_texture *out)
{
    const kei_json *transform = kei_gltf_extension(gltf, use, "KHR_texture_transform");
    out->uv_set = kei_gltf_integer(gltf, use, "texCoord", 0);
    out->uv_set = kei_gltf_integer(gltf, transform, "texCoord", out->uv_set);
    if (out->uv_set >= KEI_SET_LIMIT)
        kei_gltf_error(gltf, use, "\"texCoord\" is out of range: %u", out->uv_set);
    kei_gltf_floats(gltf, transform, "offset", &out->uv_transform[4], 2);
    kei_gltf_floats(gltf, transform, "rotation", &out->uv_rotation, 1);
    kei_gltf_floats(gltf, transform, "scale", out->uv_scale, 2);
}

static void read_texture(material_reader *reader, const kei_json *group, ke_material_slot slot,
                         kei_source_material *material)
{
    kei_gltf *gltf = reader->gltf;
    const kei_json *use = kei_gltf_get(gltf, group, kei_gltf_slots[slot].key, KEI_JSON_OBJECT);
    if (!use || !kei_gltf_require(gltf, use, kei_gltf_slots[slot].key, "index"))
        return;
    const uint32_t index =
        kei_gltf_index_of(gltf, kei_json_member(use, "index"), "texture", reader->textures.count);
    const kei_json *texture = index == KE_NO_INDEX ? NULL : reader->textures.items[index];
    const uint32_t image = image_of(reader, texture);
    if (image == KE_NO_INDEX)
        return;
    ke_material_texture *out = kei_material_add_texture(gltf->arena, material, slot, image);
    read_sampler(reader, texture, out);
    read_uvs(gltf, use, out);
    if (kei_gltf_slots[slot].strength)
        kei_gltf_floats(gltf, use, kei_gltf_slots[slot].strength, &out->strength, 1);
}

static void read_group(material_reader *reader, const kei_json *json, uint32_t group,
                       kei_source_material *material)
{
    for (const kei_gltf_factor *factor = kei_gltf_factors; factor->key; factor++) {
        float *values = kei_factor_values(&material->factors, factor);
        if (factor->group == group)
            kei_gltf_floats(reader->gltf, json, factor->key, values, factor->count);
    }
    for (ke_material_slot slot = 0; slot < KEI_SLOT_COUNT; slot++) {
        if (kei_gltf_slots[slot].key && kei_gltf_slots[slot].group == group)
            read_texture(reader, json, slot, material);
    }
}

static kei_source_material read_material(material_reader *reader, const kei_json *json)
{
    kei_gltf *gltf = reader->gltf;
    kei_source_material material = {
        .item.name = kei_gltf_text(gltf, json, "name"),
        .extras = kei_gltf_extras(gltf, json),
        .factors = kei_gltf_default_factors(),
    };
    material.factors.alpha_mode = kei_gltf_choice(gltf, json, "alphaMode", KEI_GLTF_ALPHA_MODES);
    if (kei_gltf_flag(gltf, json, "doubleSided"))
        material.factors.features |= KE_MATERIAL_DOUBLE_SIDED;
    read_group(reader, kei_gltf_get(gltf, json, "pbrMetallicRoughness", KEI_JSON_OBJECT),
               KEI_GLTF_IN_PBR, &material);
    read_group(reader, json, KEI_GLTF_IN_MATERIAL, &material);
    for (const kei_gltf_group *group = kei_gltf_extension_groups; group->extension; group++) {
        const kei_json *extension = kei_gltf_extension(gltf, json, group->extension);
        if (extension) {
            material.factors.features |= group->group;
            read_group(reader, extension, group->group, &material);
        }
    }
    return material;
}

void kei_gltf_read_materials(kei_gltf *gltf)
{
    kei_model_source *model = gltf->model;
    material_reader reader = {
        .gltf = gltf,
        .images = kei_gltf_objects(gltf, gltf->root, "images"),
        .samplers = kei_gltf_objects(gltf, gltf->root, "samplers"),
        .textures = kei_gltf_objects(gltf, gltf->root, "textures"),
    };
    reader.image_read = KEI_NEW(gltf->arena, bool, reader.images.count);
    reader.image_replaced = KEI_NEW(gltf->arena, bool, reader.images.count);
    for (uint32_t i = 0; i < reader.images.count; i++) {
        const char *name = kei_gltf_text(gltf, reader.images.items[i], "name");
        kei_model_append_image(model, (kei_source_image){ .item.name = name });
    }

    const kei_gltf_list materials = kei_gltf_objects(gltf, gltf->root, "materials");
    model->materials = KEI_NEW(gltf->arena, kei_source_material, materials.count);
    model->material_count = materials.count;
    for (uint32_t i = 0; i < materials.count; i++)
        model->materials[i] = read_material(&reader, materials.items[i]);

    for (uint32_t i = 0; i < model->image_count; i++) {
        const char *uri = kei_gltf_text(gltf, reader.images.items[i], "uri");
        const bool accounted = reader.image_read[i] || reader.image_replaced[i];
        if (!accounted && (!*uri || kei_starts_with(uri, "data:")))
            kei_gltf_warning(gltf, reader.images.items[i],
                             "no material uses the embedded image %u, so it is left out", i);
    }
}
