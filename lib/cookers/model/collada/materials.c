/* Phong's and Lambert's materials, as near as glTF's model comes to them. */
#include "cookers/model/reading/materials.h"
#include "base/name.h"
#include "base/text.h"
#include "cookers/model/collada/importer.h"
#include "cookers/model/scene/material_schema.h"

#include <assimp/material.h>
#include <assimp/scene.h>
#include <stdlib.h>
#include <strings.h>

static const struct {
    enum aiTextureType kind;
    ke_material_slot slot;
} slot_sources[] = {
    { aiTextureType_DIFFUSE, KE_SLOT_BASE_COLOR },
    { aiTextureType_NORMALS, KE_SLOT_NORMAL },
    { aiTextureType_LIGHTMAP, KE_SLOT_OCCLUSION },
    { aiTextureType_EMISSIVE, KE_SLOT_EMISSIVE },
    { aiTextureType_SPECULAR, KE_SLOT_SPECULAR_COLOR },
    { aiTextureType_OPACITY, KE_SLOT_OPACITY },
};

typedef struct material_reader {
    kei_assimp_reader *importer;
    kei_table images;
    const struct aiMaterial *source;
    kei_source_material *out;
} material_reader;

static const struct aiTexture *find_embedded(kei_assimp_reader *importer, const char *path)
{
    const struct aiScene *scene = importer->scene;
    if (path[0] == '*') {
        const unsigned long index = strtoul(path + 1, NULL, 10);
        return index < scene->mNumTextures ? scene->mTextures[index] : NULL;
    }
    const struct aiTexture *namesake = NULL;
    for (unsigned i = 0; i < scene->mNumTextures; i++) {
        const char *stored = kei_assimp_string(importer, &scene->mTextures[i]->mFilename);
        if (strcmp(stored, path) == 0)
            return scene->mTextures[i];
        if (!namesake &&
            strcasecmp(kei_foreign_file_name(stored), kei_foreign_file_name(path)) == 0)
            namesake = scene->mTextures[i];
    }
    return namesake;
}

static uint32_t image_at(material_reader *reader, const char *path)
{
    kei_model_source *model = reader->importer->model;
    const struct aiTexture *embedded = find_embedded(reader->importer, path);
    if (!embedded || embedded->mHeight != 0 || embedded->mWidth == 0)
        return kei_model_add_image(model, &reader->images, NULL, path);
    const uint32_t known = kei_table_add(&reader->images, kei_name_id(path), model->image_count);
    if (known != KEI_ABSENT)
        return known;
    const kei_source_image image = {
        .item.name =
            kei_foreign_file_name(kei_assimp_string(reader->importer, &embedded->mFilename)),
        .bytes = { kei_arena_copy(model->arena, embedded->pcData, embedded->mWidth),
                   embedded->mWidth },
    };
    return kei_model_append_image(model, image);
}

static uint16_t wrap_of(int mode)
{
    return mode == aiTextureMapMode_Wrap     ? KEI_GL_REPEAT
           : mode == aiTextureMapMode_Mirror ? KEI_GL_MIRRORED_REPEAT
                                             : KEI_GL_CLAMP_TO_EDGE;
}

static int integer_of(const struct aiMaterial *source, const char *key, unsigned kind,
                      unsigned index)
{
    int value = 0;
    aiGetMaterialIntegerArray(source, key, kind, index, &value, NULL);
    return value;
}

/* Leaves `out` alone, and is false, where they are absent or not finite. */
static bool read_floats(const struct aiMaterial *source, const char *key, unsigned kind,
                        unsigned index, float *out, unsigned count)
{
    float values[8];
    unsigned found = count;
    if (aiGetMaterialFloatArray(source, key, kind, index, values, &found) != aiReturn_SUCCESS ||
        found < count || kei_first_non_finite(values, count) < count)
        return false;
    memcpy(out, values, count * sizeof *out);
    return true;
}

static void read_mapping(material_reader *reader, enum aiTextureType kind, ke_material_texture *out)
{
    const struct aiMaterial *source = reader->source;
    float transform[5] = { 0, 0, 1, 1, 0 }; /* an offset, a scale and an angle */
    read_floats(source, AI_MATKEY_UVTRANSFORM(kind, 0), transform, 5);
    if (transform[4] != 0)
        kei_model_warning(reader->importer->model, NULL,
                          "the rotation of a texture of material \"%s\" is left out",
                          reader->out->item.name);
    kei_texture_set_tiling(out, transform + 2, transform);
    out->uv_set = (unsigned)integer_of(source, AI_MATKEY_UVWSRC(kind, 0)) % 8;
    out->wrap_u = wrap_of(integer_of(source, AI_MATKEY_MAPPINGMODE_U(kind, 0)));
    out->wrap_v = wrap_of(integer_of(source, AI_MATKEY_MAPPINGMODE_V(kind, 0)));
}

static void read_texture(material_reader *reader, enum aiTextureType kind, ke_material_slot slot)
{
    struct aiString stored;
    if (aiGetMaterialString(reader->source, AI_MATKEY_TEXTURE(kind, 0), &stored) !=
        aiReturn_SUCCESS)
        return;
    const char *path = kei_assimp_string(reader->importer, &stored);
    if (!*path)
        return;
    kei_model_source *model = reader->importer->model;
    const uint32_t image = image_at(reader, path);
    read_mapping(reader, kind, kei_material_add_texture(model->arena, reader->out, slot, image));
}

static void read_factors(material_reader *reader)
{
    const struct aiMaterial *source = reader->source;
    ke_material_factors *out = &reader->out->factors;
    float shininess = 0;
    read_floats(source, AI_MATKEY_COLOR_DIFFUSE, out->base_color, 3);
    read_floats(source, AI_MATKEY_OPACITY, &out->base_color[3], 1);
    /* Exporters that write only a <transparency> mean 0 as none, and not that nothing is seen. */
    if (out->base_color[3] == 0 && !reader->importer->outline->has_transparent)
        out->base_color[3] = 1;
    read_floats(source, AI_MATKEY_COLOR_EMISSIVE, out->emissive, 3);
    read_floats(source, AI_MATKEY_SHININESS, &shininess, 1);
    out->roughness = kei_roughness_from_shininess(shininess);
    const int shading = integer_of(source, AI_MATKEY_SHADING_MODEL);
    float highlight[3];
    if ((shading == aiShadingMode_Phong || shading == aiShadingMode_Blinn) &&
        read_floats(source, AI_MATKEY_COLOR_SPECULAR, highlight, 3))
        kei_material_set_highlight(reader->out, highlight);
    if (integer_of(source, AI_MATKEY_TWOSIDED))
        out->features |= KE_MATERIAL_DOUBLE_SIDED;
}

static void read_material(material_reader *reader)
{
    struct aiString name = { 0 };
    aiGetMaterialString(reader->source, AI_MATKEY_NAME, &name);
    kei_model_source *model = reader->importer->model;
    reader->out = kei_model_add_material(model, kei_assimp_string(reader->importer, &name));
    for (size_t i = 0; i < KEI_COUNT(slot_sources); i++)
        read_texture(reader, slot_sources[i].kind, slot_sources[i].slot);
    read_factors(reader);
    kei_material_finish(model, reader->out);
}

void kei_assimp_materials(kei_assimp_reader *importer)
{
    kei_model_source *model = importer->model;
    const struct aiScene *scene = importer->scene;
    material_reader reader = { .importer = importer };
    importer->kept_materials = KEI_NEW(model->arena, uint32_t, scene->mNumMaterials);
    memset(importer->kept_materials, 0xff, scene->mNumMaterials * sizeof(uint32_t));
    for (unsigned i = 0; i < scene->mNumMeshes; i++) {
        const unsigned index = scene->mMeshes[i]->mMaterialIndex;
        if (index >= scene->mNumMaterials || importer->kept_materials[index] != KE_NO_INDEX)
            continue;
        importer->kept_materials[index] = model->material_count;
        reader.source = scene->mMaterials[index];
        read_material(&reader);
    }
    kei_table_free(&reader.images);
}
