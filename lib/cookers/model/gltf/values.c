/* Typed and range-checked values of the JSON document. */
#include "cookers/model/gltf/reader.h"

#include "base/text.h"

#include <float.h>
#include <math.h>

/* A line of a GLB's JSON would tell its user nothing. */
static ke_place place_of(kei_gltf *gltf, const kei_json *value)
{
    if (!value || gltf->is_binary)
        return (ke_place){ 0 };
    gltf->cursor.text = gltf->text;
    kei_text_seek(&gltf->cursor, value->offset);
    return (ke_place){ .line = gltf->cursor.line, .column = gltf->cursor.column };
}

void kei_gltf_error(kei_gltf *gltf, const kei_json *at, const char *format, ...)
{
    if (gltf->model->failed)
        return;
    va_list arguments;
    va_start(arguments, format);
    const ke_place place = place_of(gltf, at);
    kei_model_error(gltf->model, &place, "%s", kei_arena_vformat(gltf->arena, format, arguments));
    va_end(arguments);
}

void kei_gltf_warning(kei_gltf *gltf, const kei_json *at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const ke_place place = place_of(gltf, at);
    kei_model_warning(gltf->model, &place, "%s", kei_arena_vformat(gltf->arena, format, arguments));
    va_end(arguments);
}

static const kei_json *member(const kei_json *object, const char *key)
{
    const kei_json *value = kei_json_member(object, key);
    return value && value->kind != KEI_JSON_NULL ? value : NULL;
}

static bool is_kind(kei_gltf *gltf, const kei_json *value, const char *what, kei_json_kind kind)
{
    if (value->kind != kind)
        kei_gltf_error(gltf, value, "\"%s\" has %s where %s belongs", what,
                       kei_json_kind_text(value->kind), kei_json_kind_text(kind));
    return value->kind == kind;
}

const kei_json *kei_gltf_get(kei_gltf *gltf, const kei_json *object, const char *key,
                             kei_json_kind kind)
{
    const kei_json *value = member(object, key);
    return value && is_kind(gltf, value, key, kind) ? value : NULL;
}

bool kei_gltf_require(kei_gltf *gltf, const kei_json *object, const char *what, const char *keys)
{
    for (size_t length; (length = kei_word_length(&keys)) > 0; keys += length) {
        char key[32] = "";
        memcpy(key, keys, KEI_MIN(length, sizeof key - 1));
        if (!member(object, key))
            kei_gltf_error(gltf, object, "%s has no \"%s\"", what, key);
    }
    return !gltf->model->failed;
}

const kei_json *kei_gltf_extension(kei_gltf *gltf, const kei_json *object, const char *name)
{
    const kei_json *extensions = kei_gltf_get(gltf, object, "extensions", KEI_JSON_OBJECT);
    return kei_gltf_get(gltf, extensions, name, KEI_JSON_OBJECT);
}

kei_gltf_list kei_gltf_objects(kei_gltf *gltf, const kei_json *object, const char *key)
{
    const kei_json *array = kei_gltf_get(gltf, object, key, KEI_JSON_ARRAY);
    kei_gltf_list list = { KEI_NEW(gltf->arena, const kei_json *, array ? array->count : 0), 0 };
    KEI_JSON_EACH(item, array) {
        if (is_kind(gltf, item, key, KEI_JSON_OBJECT))
            list.items[list.count++] = item;
    }
    return list;
}

const char *kei_gltf_text(kei_gltf *gltf, const kei_json *object, const char *key)
{
    const kei_json *value = kei_gltf_get(gltf, object, key, KEI_JSON_STRING);
    return value ? value->text : "";
}

const char *kei_gltf_extras(kei_gltf *gltf, const kei_json *object)
{
    const kei_json *extras = member(object, "extras");
    if (!extras)
        return "";
    kei_buffer json = { 0 };
    kei_buffer_json(&json, extras);
    const char *text = kei_arena_string(gltf->arena, kei_buffer_string(&json));
    if (json.failed)
        kei_gltf_error(gltf, extras, "out of memory");
    kei_buffer_free(&json);
    return text;
}

bool kei_gltf_flag(kei_gltf *gltf, const kei_json *object, const char *key)
{
    const kei_json *value = member(object, key);
    if (value && value->kind != KEI_JSON_TRUE && value->kind != KEI_JSON_FALSE)
        kei_gltf_error(gltf, value, "\"%s\" must be true or false", key);
    return value && value->kind == KEI_JSON_TRUE;
}

static bool read_number(kei_gltf *gltf, const kei_json *value, const char *what, double *out)
{
    if (!is_kind(gltf, value, what, KEI_JSON_NUMBER))
        return false;
    if (kei_parse_number(value->text, out) && fabs(*out) < (double)FLT_MAX * (1 + FLT_EPSILON))
        return true;
    kei_gltf_error(gltf, value, "\"%s\" is out of range: %.40s", what, value->text);
    return false;
}

static uint32_t read_integer(kei_gltf *gltf, const kei_json *value, const char *what,
                             uint32_t initial)
{
    double number;
    if (!value || !read_number(gltf, value, what, &number))
        return initial;
    if (number >= 0 && number < UINT32_MAX && number == floor(number))
        return (uint32_t)number;
    kei_gltf_error(gltf, value, "\"%s\" must be a whole number from 0 to 2^32 - 2, not %.40s", what,
                   value->text);
    return initial;
}

uint32_t kei_gltf_integer(kei_gltf *gltf, const kei_json *object, const char *key, uint32_t initial)
{
    return read_integer(gltf, member(object, key), key, initial);
}

uint32_t kei_gltf_choice(kei_gltf *gltf, const kei_json *object, const char *key,
                         const char *choices)
{
    const kei_json *value = kei_gltf_get(gltf, object, key, KEI_JSON_STRING);
    const int choice = value ? kei_word_index(choices, value->text) : 0;
    if (choice < 0)
        kei_gltf_error(gltf, value, "\"%s\" is \"%.40s\", and must be one of: %s", key, value->text,
                       choices);
    return (uint32_t)KEI_MAX(choice, 0);
}

uint32_t kei_gltf_index_of(kei_gltf *gltf, const kei_json *value, const char *what, uint32_t count)
{
    const uint32_t index = read_integer(gltf, value, what, KE_NO_INDEX);
    if (index == KE_NO_INDEX || index < count)
        return index;
    kei_gltf_error(gltf, value, "%s index %u is out of range: the file has %u", what, index, count);
    return KE_NO_INDEX;
}

uint32_t kei_gltf_index(kei_gltf *gltf, const kei_json *object, const char *key, uint32_t count)
{
    return kei_gltf_index_of(gltf, member(object, key), key, count);
}

static void read_float(kei_gltf *gltf, const kei_json *value, const char *what, float *out)
{
    double number;
    if (read_number(gltf, value, what, &number))
        *out = (float)fmax(-FLT_MAX, fmin(number, FLT_MAX));
}

bool kei_gltf_floats(kei_gltf *gltf, const kei_json *object, const char *key, float *out,
                     uint32_t count)
{
    const kei_json *value = member(object, key);
    if (!value)
        return false;
    if (count == 1 && value->kind != KEI_JSON_ARRAY) {
        read_float(gltf, value, key, out);
    } else if (value->kind == KEI_JSON_ARRAY && value->count == count) {
        KEI_JSON_EACH(item, value) {
            read_float(gltf, item, key, out++);
        }
    } else {
        kei_gltf_error(gltf, value, "\"%s\" must be an array of %u numbers", key, count);
    }
    return true;
}
