/* FBX itself knows only Lambert and Phong. Each tool keeps its own shader's values in further
 * properties, and Blender keeps them in Phong's. */
#include "cookers/model/reading/materials.h"

#include "cookers/model/fbx/shaders.h"

static bool is_lambert(const kei_fbx_shader_reader *reader)
{
    const ke_bytes model =
        kei_fbx_field(reader->importer->file, reader->object->record, "ShadingModel").bytes;
    return kei_fbx_is(model, "lambert") || kei_fbx_is(model, "Lambert");
}

/* Blender writes the square of ten times the smoothness. That also suits the exponents of Maya and
 * 3ds Max, as far as it reaches. */
static float phong_roughness(const kei_fbx_shader_reader *reader)
{
    const float shininess = kei_fbx_shader_number(reader, "ShininessExponent",
                                                  kei_fbx_shader_number(reader, "Shininess", 0));
    const float roughness = 1 - sqrtf(fmaxf(shininess, 0)) / 10;
    if (reader->importer->from_principled)
        return roughness;
    if (is_lambert(reader))
        return 1;
    return roughness > 0 ? roughness : kei_roughness_from_shininess(shininess);
}

/* Exporters disagree on the factor of transparency, so the plain opacity that most add wins. */
static void read_phong(const kei_fbx_shader_reader *reader, ke_material_factors *out)
{
    const bool principled = reader->importer->from_principled;
    kei_fbx_shader_color(
        reader, kei_fbx_shader_has(reader, "DiffuseColor") ? "DiffuseColor" : "Diffuse", 0.8f,
        principled ? 1 : kei_fbx_shader_number(reader, "DiffuseFactor", 1), out->base_color);
    kei_fbx_shader_color(reader, "EmissiveColor", 0,
                         kei_fbx_shader_number(reader, "EmissiveFactor", 1), out->emissive);
    const float clear = (principled ? 1 : kei_fbx_shader_mean(reader, "TransparentColor", 0)) *
                        kei_fbx_shader_number(reader, "TransparencyFactor", 0);
    out->base_color[3] = kei_fbx_shader_number(reader, "Opacity", 1 - clear);
    out->roughness = phong_roughness(reader);
    if (!principled)
        return;
    out->metallic = kei_fbx_shader_number(reader, "ReflectionFactor", 0);
    /* That is half of Blender's value, whose own half is glTF's whole. */
    out->specular = fminf(fmaxf(4 * kei_fbx_shader_number(reader, "SpecularFactor", 0.25f), 0), 1);
}

static void read_highlight(const kei_fbx_shader_reader *reader, kei_source_material *material)
{
    if (reader->importer->from_principled || is_lambert(reader) ||
        !kei_fbx_shader_has(reader, "SpecularColor"))
        return;
    float color[3];
    kei_fbx_shader_color(reader, "SpecularColor", 0,
                         kei_fbx_shader_number(reader, "SpecularFactor", 1), color);
    kei_material_set_highlight(material, color);
}

static void read_material(const kei_fbx_geometry *user, const kei_fbx_object *object)
{
    kei_fbx_importer *importer = user->importer;
    kei_source_material *material = kei_model_add_material(importer->model, object->name);
    kei_fbx_shader_reader reader = { importer, object, "" };
    const kei_fbx_shader *names = kei_fbx_find_shader(&reader);
    if (names)
        kei_fbx_read_shader(&reader, names, &material->factors);
    else
        read_phong(&reader, &material->factors);
    const bool glossy = names && kei_fbx_shader_number(&reader, names->glossy, 0) == 1;
    kei_fbx_read_textures(user, object, glossy, material);
    if (!names)
        read_highlight(&reader, material);
    kei_material_finish(importer->model, material);
    kei_fbx_finish_shader(&reader, names, material);
    material->extras = kei_fbx_extras(importer, object);
    if (!names && !kei_fbx_find(importer->graph, object, "DiffuseColor") &&
        object->property_count > 0 && material->texture_count == 0)
        kei_model_warning(importer->model, NULL,
                          "material \"%s\" has a shader that is not known, and comes out grey",
                          object->name);
}

uint32_t kei_fbx_material(const kei_fbx_geometry *user, kei_fbx_object *object)
{
    kei_fbx_importer *importer = user->importer;
    uint32_t *index = object ? &object->index : &importer->default_material;
    if (*index != KE_NO_INDEX)
        return *index;
    *index = importer->model->material_count;
    if (object) {
        read_material(user, object);
    } else {
        kei_source_material *grey = kei_model_add_material(importer->model, KEI_DEFAULT_MATERIAL);
        memcpy(grey->factors.base_color, (float[]){ 0.8f, 0.8f, 0.8f }, sizeof(float[3]));
    }
    return *index;
}
