#include "os/path.h"

#include "base/hash.h"
#include "base/text.h"
#include "runtime/bytes.h"
#include "runtime/error.h"

const char *kei_path_join(kei_path *out, const char *folder, const char *name)
{
    size_t length = strnlen(folder, KEI_PATH_LIMIT);
    memmove(out->text, folder, length);
    if (*name && length > 0 && length < KEI_PATH_LIMIT && out->text[length - 1] != '/')
        out->text[length++] = '/';
    const size_t name_length = strnlen(name, KEI_PATH_LIMIT - length);
    memcpy(out->text + length, name, name_length);
    out->text[length + name_length] = '\0';
    return out->text;
}

const char *kei_path_parent(kei_path *out, const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return kei_path_join(out, ".", "");
    const size_t kept = KEI_MAX((size_t)(slash - path), kei_path_root_length(path));
    const size_t length = KEI_MIN(kept, sizeof out->text - 1);
    memmove(out->text, path, length);
    out->text[length] = '\0';
    return out->text;
}

bool kei_path_is_within(const char *path, const char *folder)
{
    const size_t length = strlen(folder) - kei_ends_with(folder, "/");
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || path[length] == '\0');
}

ke_status kei_fail_as(ke_error *err, const ke_error *cause, const char *path, const char *action)
{
    const char *reason = strrchr(cause->message, ':');
    return kei_fail(err, cause->status, "%.700s: cannot %s%s", path, action, reason ? reason : "");
}

const char *kei_error_cause(const ke_error *err, const char *path)
{
    const size_t length = strlen(path);
    const bool named =
        kei_starts_with(err->message, path) && kei_starts_with(err->message + length, ": ");
    return err->message + (named ? length + 2 : 0);
}

uint64_t kei_path_key(const char *path)
{
    return XXH3_64bits(path, strlen(path));
}
