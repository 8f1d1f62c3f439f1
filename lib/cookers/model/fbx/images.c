/* The image of a texture: a file, or the content of a "video" object. */
#include "base/base64.h"
#include "base/text.h"
#include "cookers/model/fbx/importer.h"
#include "cookers/model/reading/materials.h"

static const char *path_of(const kei_fbx_importer *importer, const kei_fbx_object *object)
{
    static const char *const fields[] = { "RelativeFilename", "FileName", "Filename" };
    static const char *const properties[] = { "3dsMax|OSLBitmap2|Filename",
                                              "3dsMax|OSLBitmap3|Filename",
                                              "3dsMax|UberBitmap2|Filename",
                                              "3dsMax|ai_image Parameters/Connections|filename" };
    ke_bytes path = { 0 };
    for (size_t i = 0; object && path.size == 0 && i < KEI_COUNT(fields); i++)
        path = kei_fbx_field(importer->file, object->record, fields[i]).bytes;
    for (size_t i = 0; object && path.size == 0 && i < KEI_COUNT(properties); i++) {
        const kei_fbx_property *property = kei_fbx_find(importer->graph, object, properties[i]);
        path = property ? property->text : path;
    }
    return kei_fbx_string(importer->file, path);
}

const char *kei_fbx_texture_path(const kei_fbx_importer *importer, const kei_fbx_object *texture)
{
    const char *path = path_of(importer, texture);
    return *path ? path : path_of(importer, kei_fbx_attached(texture, KEI_FBX_VIDEO, NULL));
}

static bool has_content(const kei_fbx_importer *importer, const kei_fbx_object *video)
{
    return video && kei_fbx_field(importer->file, video->record, "Content").bytes.size > 0;
}

static uint64_t path_key(const char *path)
{
    return kei_fbx_key_of("path", path, strlen(path));
}

static uint64_t file_name_key(kei_arena *arena, const char *path)
{
    char *name = kei_arena_string(arena, kei_foreign_file_name(path));
    for (char *c = name; *c; c++)
        *c = kei_ascii_lower(*c);
    return kei_fbx_key_of("file name", name, strlen(name));
}

void kei_fbx_index_images(kei_fbx_importer *importer)
{
    for (uint32_t i = 0; i < importer->graph->object_count; i++) {
        const kei_fbx_object *video = importer->graph->objects[i];
        if (video->kind != KEI_FBX_VIDEO || !has_content(importer, video))
            continue;
        const char *path = path_of(importer, video);
        kei_table_add(&importer->known, path_key(path), i);
        kei_table_add(&importer->known, file_name_key(importer->arena, path), i);
    }
}

/* It may be in several pieces, each of which is base64 by itself in an ASCII file. */
static ke_bytes read_content(const kei_fbx_file *file, const kei_fbx_object *video)
{
    const kei_fbx_record *content = kei_fbx_child(video->record, "Content");
    ke_bytes values = content->values;
    uint8_t *data = KEI_NEW(file->model->arena, uint8_t, values.size);
    size_t size = 0;
    for (kei_fbx_value piece; kei_fbx_next_value(file, &values, &piece);) {
        size_t added = piece.bytes.size;
        if (file->binary && added > 0)
            memcpy(data + size, piece.bytes.data, added);
        else if (!kei_base64_decode(piece.bytes.data, piece.bytes.size, data + size, &added))
            kei_fbx_damaged(file, content->name.data, "an embedded image is not base64");
        size += added;
    }
    return (ke_bytes){ data, size };
}

/* Of the videos that name one file, only one holds its content. NULL where none does. */
static kei_fbx_object *find_embedded(kei_fbx_importer *importer, const kei_fbx_object *texture,
                                     const char *path)
{
    kei_fbx_object *own = kei_fbx_attached(texture, KEI_FBX_VIDEO, NULL);
    const bool holds = has_content(importer, own);
    uint32_t number =
        kei_table_get(&importer->known, path_key(holds ? path_of(importer, own) : path));
    if (number == KEI_ABSENT)
        number = kei_table_get(&importer->known, file_name_key(importer->arena, path));
    kei_fbx_object *first = number == KEI_ABSENT ? NULL : importer->graph->objects[number];
    if (!holds || !first || first == own)
        return first;
    /* Blender gives packed images that have no file one path, though they differ. */
    const ke_bytes a = kei_fbx_child(own->record, "Content")->values;
    const ke_bytes b = kei_fbx_child(first->record, "Content")->values;
    return a.size == b.size && memcmp(a.data, b.data, a.size) == 0 ? first : own;
}

uint32_t kei_fbx_image(kei_fbx_importer *importer, kei_fbx_object *texture)
{
    kei_model_source *model = importer->model;
    if (texture->index != KE_NO_INDEX)
        return texture->index;
    const char *path = kei_fbx_texture_path(importer, texture);
    kei_fbx_object *video = find_embedded(importer, texture, path);
    if (!video)
        return texture->index = kei_model_add_image(model, &importer->known, NULL, path);
    if (video->index == KE_NO_INDEX) {
        const kei_source_image image = {
            .item.name = kei_foreign_file_name(path_of(importer, video)),
            .bytes = read_content(importer->file, video),
        };
        video->index = kei_model_append_image(model, image);
    }
    return texture->index = video->index;
}

bool kei_fbx_has_image(const kei_fbx_importer *importer, const kei_fbx_object *texture)
{
    return *kei_fbx_texture_path(importer, texture) ||
           has_content(importer, kei_fbx_attached(texture, KEI_FBX_VIDEO, NULL));
}
