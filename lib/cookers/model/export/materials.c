/* Materials, with their textures decoded to PNG. */
#include "cookers/model/export/exporter.h"

/* KE_NO_INDEX for a texture that decodes to nothing that glTF can hold, such as an HDR one. */
static uint32_t image_of(kei_exporter *exporter, ke_id id)
{
    const uint32_t known = kei_table_get(&exporter->written, id);
    ke_product texture;
    if (known != KEI_ABSENT || !kei_export_load(exporter, id, true, &texture))
        return known;
    const bool png = texture.bytes.size > 4 && memcmp(texture.bytes.data, "\x89PNG", 4) == 0;
    const bool jpeg = texture.bytes.size > 4 && memcmp(texture.bytes.data, "\xff\xd8", 2) == 0;
    if (!png && !jpeg)
        return KE_NO_INDEX;
    const uint32_t view = kei_export_view(exporter, texture.bytes.data, texture.bytes.size, 0);
    kei_buffer *json = kei_export_item(exporter, KEI_EXPORT_IMAGES, "");
    kei_buffer_format(json, "\"bufferView\":%u,\"mimeType\":\"image/%s\"}", view,
                      png ? "png" : "jpeg");
    kei_table_set(&exporter->written, id, exporter->counts[KEI_EXPORT_IMAGES] - 1);
    return exporter->counts[KEI_EXPORT_IMAGES] - 1;
}

static void write_uv_transform(kei_exporter *exporter, kei_buffer *json,
                               const ke_material_texture *texture)
{
    const float *offset = &texture->uv_transform[4];
    if (offset[0] == 0 && offset[1] == 0 && texture->uv_rotation == 0 &&
        texture->uv_scale[0] == 1 && texture->uv_scale[1] == 1)
        return;
    exporter->features |= KEI_EXPORT_UV_TRANSFORM;
    kei_buffer_text(json, ",\"extensions\":{\"KHR_texture_transform\":{");
    kei_export_numbers(json, "offset", offset, 2);
    kei_export_number(json, "rotation", texture->uv_rotation);
    kei_export_numbers(json, "scale", texture->uv_scale, 2);
    kei_buffer_text(json, "}}");
}

static void write_texture(kei_exporter *exporter, kei_buffer *json,
                          const ke_material_texture *texture)
{
    const kei_gltf_slot *slot = &kei_gltf_slots[texture->slot];
    const uint32_t image = image_of(exporter, texture->texture);
    if (image == KE_NO_INDEX)
        return;
    const uint32_t index = exporter->counts[KEI_EXPORT_TEXTURES];
    kei_buffer_format(kei_export_item(exporter, KEI_EXPORT_SAMPLERS, ""),
                      "\"magFilter\":%u,\"minFilter\":%u,\"wrapS\":%u,\"wrapT\":%u}",
                      texture->mag_filter, texture->min_filter, texture->wrap_u, texture->wrap_v);
    kei_buffer_format(kei_export_item(exporter, KEI_EXPORT_TEXTURES, ""),
                      "\"sampler\":%u,\"source\":%u}", index, image);
    kei_export_key(json, slot->key);
    kei_buffer_format(json, "{\"index\":%u", index);
    kei_export_integer(json, "texCoord", texture->uv_set ? texture->uv_set : KE_NO_INDEX);
    if (slot->strength && texture->strength != 1)
        kei_export_number(json, slot->strength, texture->strength);
    write_uv_transform(exporter, json, texture);
    kei_buffer_u8(json, '}');
}

static void write_group(kei_exporter *exporter, kei_buffer *json, const ke_material *material,
                        uint32_t group)
{
    for (const kei_gltf_factor *factor = kei_gltf_factors; factor->key; factor++) {
        const float *values = (const void *)((const char *)material->factors + factor->offset);
        bool stated = false;
        for (uint32_t i = 0; factor->group == group && i < factor->count; i++)
            stated |= values[i] != factor->initial;
        if (stated && factor->count == 1)
            kei_export_number(json, factor->key, values[0]);
        else if (stated)
            kei_export_numbers(json, factor->key, values, factor->count);
    }
    for (ke_material_slot slot = 0; slot < KEI_SLOT_COUNT; slot++) {
        const ke_material_texture *texture = ke_material_find_texture(material, slot);
        if (texture && kei_gltf_slots[slot].key && kei_gltf_slots[slot].group == group)
            write_texture(exporter, json, texture);
    }
}

static void write_nested_group(kei_exporter *exporter, kei_buffer *json,
                               const ke_material *material, uint32_t group, const char *key)
{
    kei_export_key(json, key);
    kei_buffer_u8(json, '{');
    write_group(exporter, json, material, group);
    kei_buffer_u8(json, '}');
}

void kei_export_material(kei_exporter *exporter, ke_bytes bytes)
{
    ke_material material;
    if (!kei_export_check(exporter,
                          ke_material_view(bytes.data, bytes.size, &material, exporter->err)))
        return;
    const ke_material_factors *factors = material.factors;
    kei_buffer *json =
        kei_export_item(exporter, KEI_EXPORT_MATERIALS, material.text + factors->name);
    kei_export_word(json, "alphaMode", KEI_GLTF_ALPHA_MODES, factors->alpha_mode);
    if (factors->features & KE_MATERIAL_DOUBLE_SIDED)
        kei_buffer_text(json, ",\"doubleSided\":true");
    write_nested_group(exporter, json, &material, KEI_GLTF_IN_PBR, "pbrMetallicRoughness");
    write_group(exporter, json, &material, KEI_GLTF_IN_MATERIAL);
    kei_export_extras(exporter, json, material.text + factors->extras);
    if (factors->features & ~(uint32_t)KE_MATERIAL_DOUBLE_SIDED) {
        exporter->features |= factors->features;
        kei_buffer_text(json, ",\"extensions\":{");
        for (const kei_gltf_group *group = kei_gltf_extension_groups; group->extension; group++) {
            if (factors->features & group->group)
                write_nested_group(exporter, json, &material, group->group, group->extension);
        }
        kei_buffer_u8(json, '}');
    }
    kei_buffer_u8(json, '}');
}

uint32_t kei_export_material_by_id(kei_exporter *exporter, ke_id id)
{
    const uint32_t known = id ? kei_table_get(&exporter->written, id) : KE_NO_INDEX;
    ke_product material;
    if (id == 0 || known != KEI_ABSENT || !kei_export_load(exporter, id, false, &material))
        return known;
    const uint32_t index = exporter->counts[KEI_EXPORT_MATERIALS];
    kei_table_set(&exporter->written, id, index);
    kei_export_material(exporter, material.bytes);
    return index;
}
