/* Relative paths to names. The cooker rewrites any path for which this would not be enough. */
#include <ke/data.h>

#include "runtime/bytes.h"
#include "runtime/error.h"

enum {
    NAME_LIMIT = 4096
};

typedef struct name_builder {
    char *text;
    size_t capacity;
    size_t root; /* the length of "pool:", which no ".." removes */
    size_t length;
} name_builder;

static bool append(name_builder *name, const char *text, size_t length)
{
    if (length >= name->capacity - name->length)
        return false;
    for (size_t i = 0; i < length; i++)
        name->text[name->length++] = kei_ascii_lower(text[i]);
    name->text[name->length] = '\0';
    return true;
}

static bool drop_last_part(name_builder *name)
{
    if (name->length == name->root)
        return false;
    do
        name->length--;
    while (name->length > name->root && name->text[name->length] != '/');
    name->text[name->length] = '\0';
    return true;
}

static ke_status follow(name_builder *name, const char *path)
{
    while (*path) {
        const size_t length = strcspn(path, "/\\");
        if (length == 2 && memcmp(path, "..", 2) == 0) {
            if (!drop_last_part(name))
                return KE_ERR_ARGUMENT;
        } else if (length > 1 || (length == 1 && *path != '.')) {
            if (!append(name, "/", name->length > name->root) || !append(name, path, length))
                return KE_ERR_LIMIT;
        }
        path += length + (path[length] != '\0');
    }
    return KE_OK;
}

static bool is_absolute(const char *path)
{
    const char *start = path[0] != '\0' && path[1] == ':' ? path + 2 : path;
    return *start == '/' || *start == '\\';
}

static ke_status join(name_builder *name, const char *from, const char *path)
{
    const size_t first_part = strcspn(from, ":/\\");
    name->root = from[first_part] == ':' ? first_part + 1 : 0;
    if (!append(name, from, name->root))
        return KE_ERR_LIMIT;
    ke_status status = follow(name, from + name->root);
    if (status != KE_OK)
        return status;
    if (!*path || is_absolute(path) || !drop_last_part(name))
        return KE_ERR_ARGUMENT;
    status = follow(name, path);
    return status == KE_OK && name->length == name->root ? KE_ERR_ARGUMENT : status;
}

ke_status ke_path_name(const char *from, const char *path, char *name, size_t size, ke_error *err)
{
    name_builder builder = { .capacity = size };
    builder.text = name;
    const ke_status status = join(&builder, from, path);
    if (status == KE_ERR_LIMIT)
        return kei_fail(err, status, "%s: no room for the name of \"%s\"", from, path);
    if (status != KE_OK)
        return kei_fail(err, status, "%s: \"%s\" is not a path within the root", from, path);
    return KE_OK;
}

ke_id ke_path_id(const char *from, const char *path)
{
    char name[NAME_LIMIT];
    return ke_path_name(from, path, name, sizeof name, NULL) == KE_OK ? ke_id_of(name) : 0;
}
