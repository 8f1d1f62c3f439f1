#include "os/folder.h"

#include "os/posix/native.h"

#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool make_one(const char *path)
{
    if (mkdir(path, 0777) == 0)
        return true;
    const int cause = errno;
    const bool exists = cause != ENOENT && kei_file_stat(path, NULL) == KEI_FILE_FOLDER;
    errno = cause == EEXIST ? ENOTDIR : cause;
    return exists;
}

ke_status kei_folder_make(const char *path, ke_error *err)
{
    if (make_one(path))
        return KE_OK;
    if (errno != ENOENT)
        return kei_fail_errno(err, path, "make the folder");
    kei_path copy;
    kei_path_join(&copy, path, "");
    for (char *slash = strchr(copy.text, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (copy.text[0] && !make_one(copy.text))
            return kei_fail_errno(err, path, "make the folder");
        *slash = '/';
    }
    return make_one(path) ? KE_OK : kei_fail_errno(err, path, "make the folder");
}

ke_status kei_folder_open(kei_file *folder, const char *path, ke_error *err)
{
    const int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return kei_file_adopt(folder, descriptor, path, "open the folder", err);
}

kei_file_kind kei_kind_of_entry(unsigned char type)
{
    switch (type) {
    case DT_REG:
        return KEI_FILE_REGULAR;
    case DT_DIR:
        return KEI_FILE_FOLDER;
    case DT_LNK:
        return KEI_FILE_LINK;
    case DT_UNKNOWN:
        return KEI_FILE_UNKNOWN;
    default:
        return KEI_FILE_SPECIAL;
    }
}

ke_status kei_folder_sync_names(const char *path, ke_error *err)
{
    kei_file folder;
    ke_status status = kei_folder_open(&folder, path, err);
    /* Some network and container file systems have nothing to sync, and say so. */
    if (status == KE_OK && fsync(kei_descriptor(folder.handle)) != 0 && errno != EINVAL &&
        errno != ENOSYS)
        status = kei_fail_errno(err, path, "flush it to the disk");
    kei_file_close(&folder, NULL);
    return status;
}

void kei_folder_prune(const char *path)
{
    rmdir(path);
}

const char *kei_temporary_folder(void)
{
    const char *chosen = getenv("TMPDIR");
    return chosen && *chosen ? chosen : "/tmp";
}

ke_status kei_folder_make_temporary(kei_path *out, ke_error *err)
{
    const char *parent = kei_temporary_folder();
    kei_path_join(out, parent, "ke-assets-XXXXXX");
    return mkdtemp(out->text) ? KE_OK : kei_fail_errno(err, parent, "make a temporary folder");
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status;
    (void)kind;
    (void)walk;
    return remove(path);
}

ke_status kei_folder_remove_tree(const char *path, ke_error *err)
{
    if (nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS) == 0 || errno == ENOENT)
        return KE_OK;
    return kei_fail_errno(err, path, "remove the folder");
}
