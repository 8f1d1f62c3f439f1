#include "os/path.h"

#include "os/posix/native.h"
#include "runtime/bytes.h"

#include <stdlib.h>
#include <unistd.h>

size_t kei_path_root_length(const char *path)
{
    return path[0] == '/';
}

void kei_path_normalise(char *path) /* NOLINT(readability-non-const-parameter) */
{
    (void)path;
}

ke_status kei_path_resolve(kei_path *out, const char *path, ke_error *err)
{
    return realpath(path, out->text) ? KE_OK : kei_fail_errno(err, path, "find it");
}

bool kei_path_read_link(kei_path *out, const char *path)
{
    const ssize_t length = readlink(path, out->text, sizeof out->text - 1);
    out->text[KEI_MAX(length, 0)] = '\0';
    return length > 0;
}

const char *kei_path_absolute(kei_path *out, const char *path)
{
    if (path[0] == '/' || !getcwd(out->text, sizeof out->text))
        out->text[0] = '\0';
    return kei_path_join(out, out->text, path);
}

bool kei_path_of_user_cache(kei_path *out, const char *name)
{
    const char *xdg = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (xdg && *xdg == '/')
        kei_path_join(out, xdg, "");
    else if (home && *home)
        kei_path_join(out, home, ".cache");
    else
        return false;
    kei_path_join(out, out->text, name);
    return true;
}
