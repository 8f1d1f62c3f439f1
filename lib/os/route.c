#include "os/route.h"

#include <string.h>

enum {
    LINK_LIMIT = 40 /* as the kernel's */
};

/* Moves `at` by the first part of `*rest`, and takes that off. False where it names no entry. */
static bool step(kei_path *at, char **rest)
{
    const char *part = *rest;
    *rest = strchr(part, '/');
    if (*rest)
        *(*rest)++ = '\0';
    if (strcmp(part, "..") == 0)
        kei_path_parent(at, at->text);
    if (!*part || strcmp(part, ".") == 0 || strcmp(part, "..") == 0)
        return false;
    kei_path_join(at, at->text, part);
    return true;
}

/* Moves `at` to the root of an absolute path. Gives the rest, or all of a relative one. */
static char *start_at_root(kei_path *at, char *path)
{
    const size_t length = kei_path_root_length(path);
    if (length > 0) {
        memcpy(at->text, path, length);
        at->text[length] = '\0';
    }
    return path + length;
}

kei_file_kind kei_route_follow(kei_path *out, const char *path, kei_route_visitor *visit,
                               void *context)
{
    kei_path remaining;
    kei_path_join(&remaining, path, "");
    kei_path_join(out, "/", "");
    kei_file_kind kind = KEI_FILE_FOLDER;
    unsigned links = 0;
    for (char *rest = start_at_root(out, remaining.text); rest && kind == KEI_FILE_FOLDER;) {
        if (!step(out, &rest))
            continue;
        kind = kei_file_stat_link(out->text, NULL);
        if (visit)
            visit(context, out->text, kind);
        kei_path target;
        if (kind != KEI_FILE_LINK || ++links > LINK_LIMIT ||
            !kei_path_read_link(&target, out->text))
            continue;
        kei_path_parent(out, out->text);
        kei_path_join(&target, target.text, rest ? rest : "");
        remaining = target;
        rest = start_at_root(out, remaining.text);
        kind = KEI_FILE_FOLDER;
    }
    return kind;
}
