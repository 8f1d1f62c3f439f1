#include "runtime/zip/zip_index.h"

#include "formats/bundle.h"
#include "runtime/assets/manager.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    ZIP_NAME_LIMIT = 4096,
    KEYS_PER_FILE = 4 /* its path and its asset's name, each also as a locale variant */
};

typedef struct kei_zip_file {
    struct kei_zip_file *earlier;
    uint64_t size;
    uint64_t header;
    const char *type;
    const char *extension;
    const char *name; /* the asset's, if the file is a product */
    size_t allocated_size;
    char path[];
} kei_zip_file;

typedef struct kei_zip_key {
    ke_id id;
    uint64_t locale; /* 0 for a plain asset */
    const kei_zip_file *file;
    bool is_guess; /* by the name without its product's extension */
} kei_zip_key;

static const char *type_of_extension(const char *extension, size_t length)
{
    static const struct {
        char extension[16];
        char type[12];
    } known[] = {
        { "ktx2", "texture" },
        { "dds", "texture" },
        { "kecx", "texture" },
        { "kemodel", "model" },
        { "kemesh", "mesh" },
        { "kematerial", "material" },
        { "wav", "audio" },
        { "keskeleton", "skeleton" },
        { "keanimation", "animation" },
        { "kecollision", "collision" },
        { "ogg", "audio" },
        { "opus", "audio" },
        { "mp3", "audio" },
        { "kefont", "font" },
        { "ttf", "font" },
        { "otf", "font" },
        { "ttc", "font" },
        { "woff", "font" },
        { "woff2", "font" },
        { "kestrings", "strings" },
        { "keirradiance", "irradiance" },
        { "keshader", "shader" },
        { "kesprites", "atlas" },
        { "ketilemap", "tilemap" },
        { "json", "data" },
        { "kedata", "data" },
        { "jsonc", "data" },
        { "ldtk", "data" },
        { "ldtkl", "data" },
        { "tmj", "data" },
        { "tsj", "data" },
        { "tj", "data" },
        { "keprefab", "prefab" },
        { "kescene", "scene" },
    };
    for (size_t i = 0; i < KEI_COUNT(known); i++) {
        if (strlen(known[i].extension) == length && !memcmp(known[i].extension, extension, length))
            return known[i].type;
    }
    return NULL;
}

/* The last dot of the last part of a name's first `length` bytes; else `length`. */
static size_t last_dot(const char *name, size_t length)
{
    for (size_t at = length; at > 0 && name[at - 1] != '/'; at--) {
        if (name[at - 1] == '.')
            return at - 1;
    }
    return length;
}

/* Undoes %XX, and gives the id that follows "%~" where the path has one, or else 0. */
static ke_id unescape_path(char *out, const char *path)
{
    ke_id id = 0;
    while (*path) {
        if (path[0] == '%' && path[1] == '~' && strspn(path + 2, "0123456789abcdef") == 16) {
            id = strtoull(path + 2, NULL, 16);
            path += 18;
        } else if (path[0] == '%' && kei_hex_digit(path[1]) >= 0 && kei_hex_digit(path[2]) >= 0) {
            *out++ = (char)(kei_hex_digit(path[1]) * 16 + kei_hex_digit(path[2]));
            path += 3;
        } else {
            const char c = *path++;
            *out++ = c == '\\' ? '/' : kei_ascii_lower(c);
        }
    }
    *out = '\0';
    return id;
}

static void add_keys(kei_zip_index *index, const kei_zip_file *file, const char *name, ke_id id)
{
    const bool is_guess = name != file->path;
    index->keys[index->key_count++] = (kei_zip_key){ id ? id : ke_id_of(name), 0, file, is_guess };

    /* Whether "title.de.png" is a variant shows only when that locale is asked for. */
    const size_t dot = last_dot(name, strcspn(name, "#"));
    const size_t tag = last_dot(name, dot);
    char plain[ZIP_NAME_LIMIT];
    if (tag < dot && strlen(name) < sizeof plain) {
        snprintf(plain, sizeof plain, "%.*s%s", (int)tag, name, name + dot);
        const uint64_t locale = keb_locale_key(name + tag + 1, dot - tag - 1);
        index->keys[index->key_count++] = (kei_zip_key){ ke_id_of(plain), locale, file, is_guess };
    }
}

static const char *declared_data_type(const char *name)
{
    if (strncmp(name, "scene:", 6) == 0)
        return "scene";
    return strncmp(name, "prefab:", 7) == 0 ? "prefab" : "data";
}

/* "wood.png.ktx2" is the product of "wood.png", but "wood.png.json" is only a file beside it. */
static void classify_file(kei_zip_file *file, char *name)
{
    const size_t length = strlen(file->path);
    const size_t dot = last_dot(file->path, length);
    file->extension = file->path + dot + (dot < length);
    const char *type = type_of_extension(file->extension, strlen(file->extension));
    file->type = type ? type : "raw";
    const size_t inner_dot = last_dot(file->path, dot);
    if (!type || (inner_dot == dot && !strpbrk(file->path, "#:")))
        return;
    if (strcmp(type, "data") == 0) {
        const char *inner = inner_dot < dot
                                ? type_of_extension(file->path + inner_dot + 1, dot - inner_dot - 1)
                                : declared_data_type(file->path);
        if (!inner || !strstr("data prefab scene", inner))
            return;
        file->type = inner;
    }
    file->name = memcpy(name, file->path, dot);
}

static bool reserve_keys(kei_zip_index *index)
{
    if (index->key_capacity - index->key_count >= KEYS_PER_FILE)
        return true;
    const size_t capacity = index->key_capacity * 2 + 64;
    kei_zip_key *keys = kei_allocate(index->allocator, (uint64_t)capacity * sizeof *keys);
    if (!keys)
        return false;
    if (index->keys)
        memcpy(keys, index->keys, index->key_count * sizeof *keys);
    kei_release(index->allocator, index->keys, index->key_capacity * sizeof *keys);
    index->keys = keys;
    index->key_capacity = capacity;
    return true;
}

bool kei_zip_index_add(kei_zip_index *index, const char *path, uint64_t header, uint64_t size)
{
    const size_t path_size = strlen(path) + 1;
    const size_t allocated_size = sizeof(kei_zip_file) + 2 * path_size;
    kei_zip_file *file =
        reserve_keys(index) ? kei_allocate_zeroed(index->allocator, allocated_size) : NULL;
    if (!file)
        return false;
    file->earlier = index->files;
    file->size = size;
    file->header = header;
    file->allocated_size = allocated_size;
    index->files = file;
    const ke_id id = unescape_path(file->path, path);
    classify_file(file, file->path + path_size);
    add_keys(index, file, file->path, id);
    if (file->name && id == 0)
        add_keys(index, file, file->name, 0);
    return true;
}

static int compare_wanted(const kei_zip_key *a, const kei_zip_key *b)
{
    if (a->id != b->id)
        return a->id < b->id ? -1 : 1;
    return a->locale < b->locale ? -1 : a->locale > b->locale;
}

/* Of equal keys the best comes first: a product before its source, then the later file. */
static int compare_keys(const void *left, const void *right)
{
    const kei_zip_key *a = left;
    const kei_zip_key *b = right;
    const int order = compare_wanted(a, b);
    if (order != 0)
        return order;
    if (a->is_guess != b->is_guess)
        return a->is_guess ? -1 : 1;
    return a->file->header > b->file->header ? -1 : a->file->header < b->file->header;
}

void kei_zip_index_finish(kei_zip_index *index)
{
    if (index->keys)
        qsort(index->keys, index->key_count, sizeof *index->keys, compare_keys);
    index->stamp = kei_os_clock();
}

bool kei_zip_index_find(const kei_zip_index *index, ke_id id, const char *locale, kei_found *out)
{
    const kei_zip_key wanted = { .id = id,
                                 .locale = locale ? keb_locale_key(locale, strlen(locale)) : 0 };
    size_t low = 0;
    for (size_t high = index->key_count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (compare_wanted(&index->keys[middle], &wanted) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == index->key_count || compare_wanted(&index->keys[low], &wanted) != 0)
        return false;
    const kei_zip_key *key = &index->keys[low];
    const kei_zip_file *file = key->file;
    out->item.entry = (ke_entry){ .id = id, .size = file->size };
    out->item.place = file->header;
    /* libarchive does not tell a file's checksum, so each mounting counts as new content. */
    kei_store_u64(out->item.hash.bytes, index->stamp);
    kei_store_u64(out->item.hash.bytes + 8, file->header);
    snprintf(out->item.extension, sizeof out->item.extension, "%s", file->extension);
    out->name = key->is_guess ? file->name : file->path;
    out->type = file->type;
    return true;
}

bool kei_zip_index_next(const kei_zip_index *index, size_t *cursor, kei_found *out)
{
    while (*cursor < index->key_count) {
        const kei_zip_key *key = &index->keys[(*cursor)++];
        const bool is_products_path =
            !key->is_guess && key->file->name && key->id == ke_id_of(key->file->path);
        if (key->locale == 0 && !is_products_path)
            return kei_zip_index_find(index, key->id, NULL, out);
    }
    return false;
}

void kei_zip_index_free(kei_zip_index *index)
{
    for (kei_zip_file *file; (file = index->files);) {
        index->files = file->earlier;
        kei_release(index->allocator, file, file->allocated_size);
    }
    kei_release(index->allocator, index->keys, index->key_capacity * sizeof *index->keys);
}
