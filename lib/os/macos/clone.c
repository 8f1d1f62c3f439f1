/* APFS clones only to a new name. So the clone is made beside `to`, and then takes its place. */
#include "os/file.h"

#include "os/posix/native.h"
#include "os/system.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/clonefile.h>
#include <sys/stat.h>

static void name_beside(kei_path *out, const char *path)
{
    uint64_t unique;
    kei_random(&unique, sizeof unique);
    char name[sizeof KEI_TEMP_FILE_PREFIX + 16];
    snprintf(name, sizeof name, KEI_TEMP_FILE_PREFIX "%016" PRIx64, unique);
    kei_path_join(out, kei_path_parent(out, path), name);
}

/* A clone starts with the mode and the times of its source. */
static bool take_place(const char *clone, const char *path, int target, mode_t mode)
{
    kei_handle opened = NULL;
    if (chmod(clone, mode) == 0)
        opened = kei_handle_of(open(clone, O_RDWR | O_CLOEXEC));
    const bool taken =
        opened && futimens(kei_descriptor(opened), NULL) == 0 && rename(clone, path) == 0;
    /* Between two open descriptors, dup2 cannot fail. */
    if (taken && dup2(kei_descriptor(opened), target) == target)
        fcntl(target, F_SETFD, FD_CLOEXEC);
    kei_handle_close(&opened);
    return taken;
}

bool kei_file_clone(const kei_file *to, const kei_file *from)
{
    const int source = kei_descriptor(from->handle);
    const int target = kei_descriptor(to->handle);
    struct stat original;
    struct stat replaced;
    kei_path path;
    /* A clone would also have its source's flags, such as locked or hidden. */
    if (fstat(source, &original) != 0 || original.st_flags != 0 || fstat(target, &replaced) != 0 ||
        replaced.st_nlink != 1 || fcntl(target, F_GETPATH, path.text) != 0)
        return false;
    kei_path clone;
    name_beside(&clone, path.text);
    if (fclonefileat(source, AT_FDCWD, clone.text, CLONE_NOOWNERCOPY) != 0)
        return false;
    if (take_place(clone.text, path.text, target, replaced.st_mode & 0777))
        return true;
    unlink(clone.text);
    return false;
}
