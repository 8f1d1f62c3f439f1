/* Phong and vendor materials, as near as glTF's model comes to them. */
#include "base/text.h"
#include "cookers/model/gltf/schema.h"
#include "cookers/model/images.h"
#include "cookers/model/import/importer.h"

#include <assimp/material.h>
#include <assimp/scene.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

/* The first kind that a material has fills the slot. */
static const struct {
    enum aiTextureType kind;
    ke_material_slot slot;
} slot_sources[] = {
    { aiTextureType_BASE_COLOR, KE_SLOT_BASE_COLOR },
    { aiTextureType_DIFFUSE, KE_SLOT_BASE_COLOR },
    { aiTextureType_NORMALS, KE_SLOT_NORMAL },
    { aiTextureType_NORMAL_CAMERA, KE_SLOT_NORMAL },
    { aiTextureType_HEIGHT, KE_SLOT_HEIGHT },
    { aiTextureType_DISPLACEMENT, KE_SLOT_HEIGHT },
    { aiTextureType_AMBIENT_OCCLUSION, KE_SLOT_OCCLUSION },
    { aiTextureType_LIGHTMAP, KE_SLOT_OCCLUSION },
    { aiTextureType_EMISSION_COLOR, KE_SLOT_EMISSIVE },
    { aiTextureType_EMISSIVE, KE_SLOT_EMISSIVE },
    { aiTextureType_SPECULAR, KE_SLOT_SPECULAR_COLOR },
    { aiTextureType_OPACITY, KE_SLOT_OPACITY },
    { aiTextureType_METALNESS, KE_SLOT_METALLIC },
    { aiTextureType_DIFFUSE_ROUGHNESS, KE_SLOT_ROUGHNESS },
    { aiTextureType_SHININESS, KE_SLOT_GLOSSINESS },
};

typedef struct material_reader {
    kei_assimp_reader *importer;
    kei_assimp_map *origins; /* of each image */
    const struct aiMaterial *source;
    kei_source_material *out;
    uint32_t images[KEI_SLOT_COUNT];
} material_reader;

static const char *last_part(const char *path)
{
    const char *name = kei_path_file_name(path);
    const char *backslash = strrchr(name, '\\');
    return backslash ? backslash + 1 : name;
}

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
        if (!namesake && strcasecmp(last_part(stored), last_part(path)) == 0)
            namesake = scene->mTextures[i];
    }
    return namesake;
}

static uint32_t image_at(material_reader *reader, const kei_assimp_map *map)
{
    const char *path = map->path;
    kei_assimp_reader *importer = reader->importer;
    kei_model_source *model = importer->model;
    for (uint32_t i = 0; i < model->image_count; i++) {
        if (reader->origins[i].from == map->from && strcmp(reader->origins[i].path, path) == 0)
            return i;
    }
    kei_source_image *image = &model->images[model->image_count];
    reader->origins[model->image_count] = *map;
    image->item.name = "";
    const struct aiTexture *embedded = find_embedded(importer, path);
    if (embedded && embedded->mHeight == 0 && embedded->mWidth > 0) {
        image->item.name = last_part(kei_assimp_string(importer, &embedded->mFilename));
        image->bytes = (ke_bytes){ kei_arena_copy(model->arena, embedded->pcData, embedded->mWidth),
                                   embedded->mWidth };
    } else {
        image->file = kei_model_find_image(model, map->from, path);
    }
    return model->image_count++;
}

/* MTL has only "bump", which exporters use for normal maps and for height maps alike. */
static bool is_named_as_normal_map(const char *path)
{
    static const char *const marks[] = { "normal", "nrm", "_n.", "-n.", "_nm.", "_ddn" };
    /* These are also parts of other words, such as "enormous" and "_north". */
    static const char *const endings[] = { "norm", "normmap", "_nor" };
    const char *name = last_part(path);
    for (size_t i = 0; i < KEI_COUNT(marks); i++) {
        if (strcasestr(name, marks[i]))
            return true;
    }
    for (size_t i = 0; i < KEI_COUNT(endings); i++) {
        for (const char *at = name; (at = strcasestr(at, endings[i])) != NULL; at++) {
            const char next = kei_ascii_lower(at[strlen(endings[i])]);
            if (next < 'a' || next > 'z')
                return true;
        }
    }
    return false;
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
        found < count || kei_first_unreal(values, count) < count)
        return false;
    memcpy(out, values, count * sizeof *out);
    return true;
}

/* `stored` is what assimp gives as the path. */
static kei_assimp_map map_of(material_reader *reader, enum aiTextureType kind, const char *stored)
{
    const kei_assimp_input *input = reader->importer->input;
    const unsigned long index = strtoul(stored, NULL, 10);
    if (index < input->map_count)
        return input->maps[index];
    float transform[5] = { 0, 0, 1, 1, 0 }; /* an offset, a scale and an angle */
    read_floats(reader->source, AI_MATKEY_UVTRANSFORM(kind, 0), transform, 5);
    if (transform[4] != 0)
        kei_model_warning(reader->importer->model, NULL,
                          "the rotation of a texture of material \"%s\" is left out",
                          reader->out->item.name);
    return (kei_assimp_map){ .path = stored,
                             .offset = { transform[0], transform[1] },
                             .scale = { transform[2], transform[3] },
                             .strength = 1 };
}

static void read_mapping(const struct aiMaterial *source, enum aiTextureType kind,
                         const kei_assimp_map *map, ke_material_texture *out)
{
    out->uv_set = (unsigned)integer_of(source, AI_MATKEY_UVWSRC(kind, 0)) % 8;
    out->wrap_u = wrap_of(integer_of(source, AI_MATKEY_MAPPINGMODE_U(kind, 0)));
    out->wrap_v = wrap_of(integer_of(source, AI_MATKEY_MAPPINGMODE_V(kind, 0)));
    if (map->clamps)
        out->wrap_u = out->wrap_v = KEI_GL_CLAMP_TO_EDGE;
    out->strength = map->strength;
    out->uv_scale[0] = map->scale[0];
    out->uv_scale[1] = map->scale[1];
    out->uv_transform[4] = map->offset[0];
    out->uv_transform[5] = 1 - map->scale[1] - map->offset[1];
}

static void read_texture(material_reader *reader, enum aiTextureType kind, ke_material_slot slot)
{
    struct aiString stored;
    if (aiGetMaterialString(reader->source, AI_MATKEY_TEXTURE(kind, 0), &stored) !=
        aiReturn_SUCCESS)
        return;
    const kei_assimp_map map = map_of(reader, kind, kei_assimp_string(reader->importer, &stored));
    const char *path = map.path;
    if (kind == aiTextureType_HEIGHT && is_named_as_normal_map(path))
        slot = KE_SLOT_NORMAL;
    if (!*path || reader->images[slot] != KE_NO_INDEX)
        return;
    kei_model_source *model = reader->importer->model;
    const uint32_t image = reader->images[slot] = image_at(reader, &map);
    if (aiGetMaterialTextureCount(reader->source, kind) > 1)
        kei_model_warning(model, NULL, "the layers above \"%s\" are left out", path);
    /* That means the colour's own alpha. */
    if (slot == KE_SLOT_OPACITY && image == reader->images[KE_SLOT_BASE_COLOR])
        return;
    read_mapping(reader->source, kind, &map,
                 kei_material_add_texture(model->arena, reader->out, slot, image));
}

static bool is_textured(const material_reader *reader, ke_material_slot slot)
{
    const uint32_t index = reader->images[slot];
    const kei_source_image *images = reader->importer->model->images;
    return index != KE_NO_INDEX && (images[index].file || images[index].bytes.data);
}

/* In these formats a texture takes the place of its factor, where in glTF it multiplies it. */
static void settle(const material_reader *reader, ke_material_slot slot, float *values,
                   size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] = is_textured(reader, slot) ? 1 : fminf(fmaxf(values[i], 0), 1);
}

static void read_factors(material_reader *reader)
{
    const struct aiMaterial *source = reader->source;
    ke_material_factors *out = &reader->out->factors;
    float shininess = 0;
    out->metallic = 0;
    read_floats(source, AI_MATKEY_COLOR_DIFFUSE, out->base_color, 3);
    read_floats(source, AI_MATKEY_BASE_COLOR, out->base_color, 3);
    read_floats(source, AI_MATKEY_OPACITY, &out->base_color[3], 1);
    read_floats(source, AI_MATKEY_COLOR_EMISSIVE, out->emissive, 3);
    read_floats(source, AI_MATKEY_METALLIC_FACTOR, &out->metallic, 1);
    read_floats(source, AI_MATKEY_SHININESS, &shininess, 1);
    if (!read_floats(source, AI_MATKEY_ROUGHNESS_FACTOR, &out->roughness, 1) || out->roughness <= 0)
        out->roughness = sqrtf(sqrtf(2 / (fmaxf(shininess, 0) + 2)));

    const float brightest = fmaxf(out->emissive[0], fmaxf(out->emissive[1], out->emissive[2]));
    if (brightest > 1) {
        out->features |= KE_MATERIAL_EMISSIVE_STRENGTH;
        out->emissive_strength = brightest;
        for (int c = 0; c < 3; c++)
            out->emissive[c] /= brightest;
    }
    settle(reader, KE_SLOT_BASE_COLOR, out->base_color, 3);
    settle(reader, KE_SLOT_OPACITY, &out->base_color[3], 1);
    settle(reader, KE_SLOT_EMISSIVE, out->emissive, 3);
    settle(reader, KE_SLOT_METALLIC, &out->metallic, 1);
    settle(reader, KE_SLOT_ROUGHNESS, &out->roughness, 1);
    if (out->base_color[3] < 1 || is_textured(reader, KE_SLOT_OPACITY))
        out->alpha_mode = KE_ALPHA_BLEND;
    if (is_textured(reader, KE_SLOT_SPECULAR_COLOR))
        out->features |= KE_MATERIAL_SPECULAR;
    if (integer_of(source, AI_MATKEY_TWOSIDED))
        out->features |= KE_MATERIAL_DOUBLE_SIDED;
}

static void read_material(material_reader *reader)
{
    struct aiString name = { 0 };
    aiGetMaterialString(reader->source, AI_MATKEY_NAME, &name);
    *reader->out = (kei_source_material){
        .item.name = kei_assimp_string(reader->importer, &name),
        .extras = "",
        .factors = kei_gltf_default_factors(),
    };
    memset(reader->images, 0xff, sizeof reader->images);
    for (size_t i = 0; i < KEI_COUNT(slot_sources); i++)
        read_texture(reader, slot_sources[i].kind, slot_sources[i].slot);
    read_factors(reader);
}

void kei_assimp_materials(kei_assimp_reader *importer)
{
    kei_model_source *model = importer->model;
    const struct aiScene *scene = importer->scene;
    const size_t most_images = scene->mNumMaterials * KEI_COUNT(slot_sources);
    material_reader reader = { importer,
                               .origins = KEI_NEW(model->arena, kei_assimp_map, most_images) };
    model->images = KEI_NEW(model->arena, kei_source_image, most_images);
    model->materials = KEI_NEW(model->arena, kei_source_material, scene->mNumMaterials);
    importer->kept_materials = KEI_NEW(model->arena, uint32_t, scene->mNumMaterials);
    memset(importer->kept_materials, 0xff, scene->mNumMaterials * sizeof(uint32_t));
    for (unsigned i = 0; i < scene->mNumMeshes; i++) {
        const unsigned index = scene->mMeshes[i]->mMaterialIndex;
        if (index >= scene->mNumMaterials || importer->kept_materials[index] != KE_NO_INDEX)
            continue;
        importer->kept_materials[index] = model->material_count;
        reader.source = scene->mMaterials[index];
        reader.out = &model->materials[model->material_count++];
        read_material(&reader);
    }
}
