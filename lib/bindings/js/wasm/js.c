#include "js.h"

#include <ke/atlas.h>
#include <ke/model.h>
#include <ke/strings.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

ke_error kei_js_error;

static ke_status read_file(void *file, uint64_t offset, void *dst, size_t size, ke_error *err)
{
    (void)err;
    return js_read(file, (double)offset, dst, size) ? KE_OK : KE_ERR_BUSY;
}

ke_io kei_js_io(void *file, double size)
{
    return (ke_io){ sizeof(ke_io), .user = file, .size = (uint64_t)size, .read = read_file };
}

void kei_js_text(const char *key, const char *text)
{
    if (text)
        js_string(key, text, strlen(text));
    else
        js_null(key);
}

void kei_js_index(const char *key, uint32_t index)
{
    if (index == KE_NO_INDEX)
        js_null(key);
    else
        js_number(key, index);
}

void kei_js_name(const char *key, const char *const *names, size_t count, uint32_t value)
{
    kei_js_text(key, value < count ? names[value] : NULL);
}

void kei_js_numbers(const char *key, const float *numbers, size_t count)
{
    js_list(key);
    for (size_t i = 0; i < count; i++)
        js_number(NULL, numbers[i]);
    js_end();
}

void kei_js_hex(const char *key, const uint8_t *bytes, size_t size)
{
    char text[2 * sizeof(ke_hash)] = { 0 };
    for (size_t i = 0; i < 2 * size && i < sizeof text; i++)
        text[i] = "0123456789abcdef"[i % 2 ? bytes[i / 2] & 15 : bytes[i / 2] >> 4];
    js_string(key, text, 2 * size);
}

ke_status kei_js_fail(ke_status status, const char *message)
{
    snprintf(kei_js_error.message, sizeof kei_js_error.message, "%s", message);
    return kei_js_error.status = status;
}

EXPORT(ke_status, describeError, void)
{
    kei_js_text(NULL, kei_js_error.message);
    return KE_OK;
}

/* Aligned as the views ask. */
EXPORT(void *, allocate, size_t size)
{
    return size < SIZE_MAX / 2 ? aligned_alloc(16, (size / 16 + 1) * 16) : NULL;
}

EXPORT(void, release, void *block)
{
    free(block);
}

EXPORT(ke_id, idOf, const char *name)
{
    return ke_id_of(name);
}

EXPORT(uint64_t, checksumOf, const void *bytes, size_t size)
{
    return XXH3_64bits(bytes, size);
}

EXPORT(ke_status, describeHash, const void *bytes, size_t size)
{
    XXH128_canonical_t hash;
    XXH128_canonicalFromHash(&hash, XXH3_128bits(bytes, size));
    kei_js_hex(NULL, hash.digest, sizeof hash.digest);
    return KE_OK;
}

/* Of room for any view that JavaScript keeps. */
EXPORT(size_t, viewSize, void)
{
    return sizeof(union {
        ke_animation animation;
        ke_atlas atlas;
        ke_model model;
        ke_skeleton skeleton;
        ke_strings strings;
    });
}
