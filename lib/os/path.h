/* Paths on the disk, and the errors that name them. A path is UTF-8 and has forward slashes on
 * every system: on Windows it is "C:/art" or "//server/share/art". */
#ifndef KE_OS_PATH_H
#define KE_OS_PATH_H

#include <ke/core.h>

#define KEI_PATH_LIMIT 4096 /* bytes, with the ending zero */

/* It holds one byte more than the system takes, so every call refuses a path that was cut short. */
typedef struct kei_path {
    char text[KEI_PATH_LIMIT + 1];
} kei_path;

/* The length of the "/", "C:/" or "//server/share" at its start; 0 where it is relative. */
size_t kei_path_root_length(const char *path);

static inline bool kei_path_is_absolute(const char *path)
{
    return kei_path_root_length(path) > 0;
}

/* Respells a path that a user gave in the system's own way. */
void kei_path_normalise(char *path);

/* Writes "folder/name", or as much of it as fits, and gives it. `folder` may be `out`'s own. */
const char *kei_path_join(kei_path *out, const char *folder, const char *name);

/* The folder that holds `path`; "." where it names none. */
const char *kei_path_parent(kei_path *out, const char *path);

/* The absolute path of something that exists, with no link in it. */
ke_status kei_path_resolve(kei_path *out, const char *path, ke_error *err);

/* What a symbolic link holds. False where `path` is none. */
bool kei_path_read_link(kei_path *out, const char *path);

/* Puts the working folder before a relative path, and follows no link. */
const char *kei_path_absolute(kei_path *out, const char *path);

/* Whether `path` is `folder` or lies below it. Both must be resolved. */
bool kei_path_is_within(const char *path, const char *folder);

/* For a kei_table. */
uint64_t kei_path_key(const char *path);

/* Where the user's cache of that name belongs. False where there is no home folder. */
bool kei_path_of_user_cache(kei_path *out, const char *name);

/* Errors of os/ read "<path>: cannot <action>: <cause>". This fails as `cause` did, but names the
 * path and the action that the user knows of. */
ke_status kei_fail_as(ke_error *err, const ke_error *cause, const char *path, const char *action);

/* An error's message without the "<path>: " at its start. */
const char *kei_error_cause(const ke_error *err, const char *path);

#endif
