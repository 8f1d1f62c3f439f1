/* The files of a level: reading them, their members, and the assets that they name. */
#include "cookers/tilemap/build/builder.h"

#include "cookers/common/tiled/tiled.h"
#include "image/reader.h"

#include <inttypes.h>
#include <math.h>

/* Messages ------------------------------------------------------------------------------------ */

static ke_place place_of(kei_level_file *file, const kei_json *at)
{
    return at ? kei_json_file_place(&file->json, at->offset)
              : (ke_place){ .file = file->json.name };
}

void kei_level_error(kei_level_file *file, const kei_json *at, const char *format, ...)
{
    if (file->out->failed)
        return;
    file->out->failed = true;
    va_list arguments;
    va_start(arguments, format);
    const char *message = kei_arena_vformat(file->out->arena, format, arguments);
    va_end(arguments);
    const ke_place place = place_of(file, at);
    ke_job_error(file->out->job, &place, "%s", message);
}

void kei_level_warning(kei_level_file *file, const kei_json *at, const char *format, ...)
{
    if (file->out->failed)
        return;
    va_list arguments;
    va_start(arguments, format);
    const char *message = kei_arena_vformat(file->out->arena, format, arguments);
    va_end(arguments);
    const ke_place place = place_of(file, at);
    ke_job_warning(file->out->job, &place, "%s", message);
}

/* Files and assets ---------------------------------------------------------------------------- */

static uint64_t key_of_name(kei_map_key_kind kind, uint64_t scope, const char *name)
{
    return kei_tilemap_key(kind, scope, name, name ? strlen(name) : 0);
}

kei_level_file *kei_level_open(kei_tilemap_builder *out, const char *name)
{
    if (out->failed)
        return NULL;
    const uint32_t known = kei_table_add(&out->known, key_of_name(KEI_KEY_FILE, 0, name),
                                         (uint32_t)KEI_LENGTH(&out->files, void *));
    if (known != KEI_ABSENT)
        return KEI_ITEMS(&out->files, void *)[known];
    kei_level_file *file = KEI_NEW(out->arena, kei_level_file, 1);
    *file = (kei_level_file){ .out = out, .json = { .job = out->job, .name = name }, .from = name };
    kei_buffer_append(&out->files, &file, sizeof(void *));
    if (out->files.failed)
        ke_job_out_of_memory(out->job);
    out->failed = kei_json_file_open(&file->json) != KE_OK ||
                  kei_level_parse(&file->json, &file->root) != KE_OK;
    return out->failed ? NULL : file;
}

kei_level_file *kei_level_open_path(kei_level_file *file, const kei_json *path)
{
    ke_job *job = file->out->job;
    const kei_reference reference = kei_path_reference(job, file->from, path, KEI_PATH_PART);
    const bool is_open =
        reference.name && kei_table_get(&file->out->known,
                                        key_of_name(KEI_KEY_FILE, 0, reference.name)) != KEI_ABSENT;
    if (is_open || (reference.name && ke_job_exists(job, reference.name)))
        return kei_level_open(file->out, reference.name);
    kei_level_error(file, path, "%s", kei_reference_fault(job, &reference));
    return NULL;
}

kei_reference kei_level_depend(kei_level_file *file, kei_reference reference)
{
    kei_tilemap_builder *out = file->out;
    const uint64_t use = key_of_name(KEI_KEY_ASSET, reference.load * 2 + reference.optional,
                                     kei_reference_label(out->job, &reference));
    const uint64_t key =
        key_of_name(KEI_KEY_ASSET, use, reference.name ? reference.name : reference.text);
    const uint32_t known = kei_table_add(&out->known, key, (uint32_t)out->assets.count);
    if (known != KEI_ABSENT)
        return out->assets.items[known];

    reference.place = kei_json_file_place(&file->json, reference.offset);
    ke_product_desc found = { 0 };
    if (kei_references_resolve(out->job, &(kei_references){ &reference, 1 }, &found) != KE_OK)
        out->failed = true;
    kei_references_add(out->job, &out->assets, &reference);
    if (found.dependency_count > 0) {
        out->dependencies = kei_arena_grow(out->arena, out->dependencies, out->dependency_count,
                                           sizeof *out->dependencies);
        out->dependencies[out->dependency_count++] = found.dependencies[0];
    }
    return reference;
}

ke_id kei_level_link(kei_level_file *file, const kei_json *path)
{
    ke_job *job = file->out->job;
    const kei_reference reference = kei_path_reference(job, file->from, path, KEI_PATH_LEVEL);
    ke_target target;
    if (!kei_reference_find(job, &reference, &target) || strcmp(target.cooker, "tilemap") != 0)
        return 0;
    return kei_level_depend(file, reference).id;
}

/* An editor keeps the size that an image had when it last looked. */
static void measure_image(ke_job *job, const char *name, ke_tilemap_image *image)
{
    ke_bytes bytes;
    kei_image_header header;
    if (!ke_job_read(job, name, &bytes) || kei_image_probe(bytes, &header, NULL) != KE_OK)
        return;
    const bool turned = header.orientation >= 5;
    image->width = turned ? header.height : header.width;
    image->height = turned ? header.width : header.height;
}

uint32_t kei_level_image(kei_level_file *file, kei_reference reference, uint32_t stated_width,
                         uint32_t stated_height)
{
    kei_tilemap_builder *out = file->out;
    out->failed |= file->json.failed;
    ke_tilemap_image image = { kei_level_depend(file, reference).id, stated_width, stated_height };
    if (out->failed)
        return KE_NO_INDEX;
    const uint32_t known =
        kei_table_add(&out->known, kei_tilemap_key(KEI_KEY_IMAGE, image.texture, NULL, 0),
                      kei_tilemap_count(out, KEI_TILEMAP_IMAGES));
    if (known != KEI_ABSENT)
        return known;
    measure_image(out->job, reference.name, &image);
    if (image.width == 0 || image.height == 0)
        kei_level_error(file, &(kei_json){ .offset = reference.offset },
                        "the size of \"%s\" cannot be read, and is not stated", reference.name);
    return kei_tilemap_add(out, KEI_TILEMAP_IMAGES, &image);
}

/* Members ------------------------------------------------------------------------------------- */

static bool is_unset(const kei_json *value)
{
    return !value || value->kind == KEI_JSON_NULL ||
           (value->kind == KEI_JSON_STRING && !*value->text);
}

static void refuse(kei_level_file *file, const kei_json *value, const char *expected)
{
    const char *what =
        value->key ? kei_arena_format(file->out->arena, "\"%s\"", value->key) : "an item";
    kei_level_error(file, value, "%s must be %s, not %.40s", what, expected,
                    value->text ? value->text : kei_json_kind_text(value->kind));
}

const char *kei_level_text(const kei_json *object, const char *key)
{
    const kei_json *value = kei_json_member(object, key);
    return is_unset(value) || !value->text ? "" : value->text;
}

const kei_json *kei_level_array(kei_level_file *file, const kei_json *object, const char *key)
{
    const kei_json *value = kei_json_member(object, key);
    if (is_unset(value))
        return NULL;
    if (value->kind != KEI_JSON_ARRAY)
        refuse(file, value, "an array");
    return value->kind == KEI_JSON_ARRAY ? value : NULL;
}

bool kei_level_flag(kei_level_file *file, const kei_json *object, const char *key, bool fallback)
{
    const kei_json *value = kei_json_member(object, key);
    if (is_unset(value))
        return fallback;
    const int index = value->text ? kei_word_index("false true 0 1", value->text) : -1;
    if (index < 0 && value->kind != KEI_JSON_TRUE)
        refuse(file, value, "true or false");
    return index % 2 != 0;
}

float kei_level_number_of(kei_level_file *file, const kei_json *value, float fallback)
{
    double number;
    if (is_unset(value))
        return fallback;
    if (value->text && kei_parse_number(value->text, &number) &&
        fabs(number) <= KEI_TILEMAP_NUMBER_LIMIT)
        return (float)number;
    refuse(file, value, "a number within a billion of zero");
    return fallback;
}

float kei_level_number(kei_level_file *file, const kei_json *object, const char *key,
                       float fallback)
{
    return kei_level_number_of(file, kei_json_member(object, key), fallback);
}

int64_t kei_level_whole(kei_level_file *file, const kei_json *object, const char *key,
                        int64_t least, int64_t most)
{
    const kei_json *value = kei_json_member(object, key);
    double number;
    if (is_unset(value) && least > 0)
        kei_level_error(file, object, "there is no \"%s\"", key);
    if (is_unset(value))
        return KEI_MAX(least, 0);
    if (value->text && kei_parse_number(value->text, &number) && number >= (double)least &&
        number <= (double)most && number == floor(number))
        return (int64_t)number;
    refuse(file, value,
           kei_arena_format(file->out->arena, "a whole number from %" PRId64 " to %" PRId64, least,
                            most));
    return KEI_MAX(least, 0);
}

uint32_t kei_level_size(kei_level_file *file, const kei_json *object, const char *key)
{
    return (uint32_t)kei_level_whole(file, object, key, 0, KEI_GRID_LIMIT);
}

uint32_t kei_level_color(kei_level_file *file, const kei_json *object, const char *key,
                         uint32_t fallback)
{
    const kei_json *value = kei_json_member(object, key);
    uint32_t color = fallback;
    if (!is_unset(value) && !(value->text && kei_tiled_color(value->text, &color)))
        refuse(file, value, "a colour such as #ff8000");
    return color;
}

uint32_t kei_level_choice(kei_level_file *file, const kei_json *object, const char *key,
                          const char *words)
{
    const kei_json *value = kei_json_member(object, key);
    if (is_unset(value))
        return 0;
    const int index = value->text ? kei_word_index(words, value->text) : -1;
    if (index < 0)
        refuse(file, value, kei_arena_format(file->out->arena, "one of %s", words));
    return (uint32_t)KEI_MAX(index, 0);
}
