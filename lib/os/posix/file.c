#include "os/file.h"

#include "os/notify.h"
#include "os/posix/native.h"
#include "os/system.h"
#include "runtime/bytes.h"
#include "runtime/error.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* macOS refuses to move 2 GiB or more in one call. */
#define TRANSFER_LIMIT ((size_t)1 << 30)

static int64_t nanoseconds(struct timespec time)
{
    return (int64_t)((uint64_t)time.tv_sec * KEI_SECOND + (uint64_t)time.tv_nsec);
}

static kei_file_kind describe(int result, const struct stat *status, kei_stamp *stamp)
{
    if (stamp)
        *stamp = (kei_stamp){ 0 };
    if (result != 0)
        return errno == ENOENT || errno == ENOTDIR ? KEI_FILE_MISSING : KEI_FILE_UNKNOWN;
    if (stamp) {
        stamp->size = (uint64_t)status->st_size;
        stamp->modified = nanoseconds(status->st_mtim);
        stamp->changed = nanoseconds(status->st_ctim);
        stamp->inode = status->st_ino;
    }
    if (S_ISREG(status->st_mode))
        return KEI_FILE_REGULAR;
    if (S_ISDIR(status->st_mode))
        return KEI_FILE_FOLDER;
    return S_ISLNK(status->st_mode) ? KEI_FILE_LINK : KEI_FILE_SPECIAL;
}

kei_file_kind kei_file_stat(const char *path, kei_stamp *stamp)
{
    struct stat status;
    return describe(stat(path, &status), &status, stamp);
}

kei_file_kind kei_file_stat_link(const char *path, kei_stamp *stamp)
{
    return kei_file_stat_in(NULL, path, stamp);
}

kei_file_kind kei_file_stat_in(const kei_file *folder, const char *path, kei_stamp *stamp)
{
    const int start = folder ? kei_descriptor(folder->handle) : AT_FDCWD;
    struct stat status;
    return describe(fstatat(start, path, &status, AT_SYMLINK_NOFOLLOW), &status, stamp);
}

ke_status kei_file_open(kei_file *file, const char *path, kei_stamp *stamp, ke_error *err)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    const ke_status status = kei_file_adopt(file, descriptor, path, "open it", err);
    if (status != KE_OK)
        return status;
    struct stat details;
    if (describe(fstat(descriptor, &details), &details, stamp) == KEI_FILE_REGULAR)
        return KE_OK;
    kei_file_close(file, NULL);
    return kei_fail(err, KE_ERR_IO, "%s: not a regular file", path);
}

ke_status kei_file_open_to_write(kei_file *file, const char *path, ke_error *err)
{
    return kei_file_adopt(file, open(path, O_WRONLY | O_NOFOLLOW | O_CLOEXEC), path, "open it",
                          err);
}

ke_status kei_file_create(kei_file *file, const char *path, ke_error *err)
{
    return kei_file_adopt(file, open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666), path,
                          "create it", err);
}

ke_status kei_file_create_secret(kei_file *file, const char *path, ke_error *err)
{
    return kei_file_adopt(file, open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600), path,
                          "create it", err);
}

ke_status kei_file_read_at(const kei_file *file, uint64_t offset, void *data, size_t size,
                           ke_error *err)
{
    for (size_t done = 0; done < size;) {
        const ssize_t count = pread(kei_descriptor(file->handle), (char *)data + done,
                                    KEI_MIN(size - done, TRANSFER_LIMIT), (off_t)(offset + done));
        if (count > 0)
            done += (size_t)count;
        else if (count == 0)
            return kei_fail(err, KE_ERR_CORRUPT, "%s: the file ends early", file->path);
        else if (errno != EINTR)
            return kei_fail_errno(err, file->path, "read it");
    }
    return KE_OK;
}

/* A negative offset writes at the file's own position. */
static ke_status write_all(const kei_file *file, off_t offset, const char *data, size_t size,
                           ke_error *err)
{
    const int descriptor = kei_descriptor(file->handle);
    for (size_t done = 0; done < size;) {
        const size_t part = KEI_MIN(size - done, TRANSFER_LIMIT);
        const ssize_t count = offset < 0
                                  ? write(descriptor, data + done, part)
                                  : pwrite(descriptor, data + done, part, offset + (off_t)done);
        if (count >= 0)
            done += (size_t)count;
        else if (errno != EINTR)
            return kei_fail_errno(err, file->path, "write it");
    }
    return KE_OK;
}

ke_status kei_file_write(const kei_file *file, const void *data, size_t size, ke_error *err)
{
    return write_all(file, -1, data, size, err);
}

ke_status kei_file_write_at(const kei_file *file, uint64_t offset, const void *data, size_t size,
                            ke_error *err)
{
    return write_all(file, (off_t)offset, data, size, err);
}

ke_status kei_file_stamp(const kei_file *file, kei_stamp *stamp, ke_error *err)
{
    struct stat status;
    if (describe(fstat(kei_descriptor(file->handle), &status), &status, stamp) != KEI_FILE_REGULAR)
        return kei_fail_errno(err, file->path, "examine it");
    return KE_OK;
}

ke_status kei_file_sync(const kei_file *file, ke_error *err)
{
    if (fdatasync(kei_descriptor(file->handle)) != 0 && errno != EINVAL)
        return kei_fail_errno(err, file->path, "flush it to the disk");
    return KE_OK;
}

void kei_file_copy_permissions(const kei_file *to, const char *from)
{
    struct stat status;
    if (stat(from, &status) == 0)
        fchmod(kei_descriptor(to->handle), status.st_mode & 0777);
}

void kei_file_touch(const char *path)
{
    utimensat(AT_FDCWD, path, NULL, 0);
}

void kei_file_mark_used(const kei_file *file, const kei_stamp *stamp)
{
    const int64_t recent = 10 * 60;
    if (stamp->modified / KEI_SECOND < time(NULL) - recent)
        futimens(kei_descriptor(file->handle), NULL);
}

ke_status kei_file_close(kei_file *file, ke_error *err)
{
    const kei_file closing = *file;
    file->path = NULL;
    if (closing.path && close(kei_descriptor(closing.handle)) != 0 && errno != EINTR)
        return kei_fail_errno(err, closing.path, "write it");
    return KE_OK;
}

ke_status kei_file_rename(const char *from, const char *to, ke_error *err)
{
    return rename(from, to) == 0 ? KE_OK : kei_fail_errno(err, to, "replace it");
}

/* The first and the last differ on macOS. */
static bool is_unsupported(int cause)
{
    /* NOLINTNEXTLINE(misc-redundant-expression) */
    return cause == ENOTSUP || cause == ENOSYS || cause == EOPNOTSUPP;
}

ke_status kei_file_link(const char *from, const char *to, ke_error *err)
{
    if (link(from, to) == 0)
        return KE_OK;
    if (errno == EPERM || is_unsupported(errno) || errno == EMLINK)
        return kei_fail(err, KE_ERR_UNSUPPORTED, "%.700s: cannot make a hard link to it", from);
    return kei_fail_errno(err, to, "create it");
}

bool kei_file_has_hard_links(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && status.st_nlink > 1;
}

ke_status kei_file_link_symbolically(const char *target, const char *link, ke_error *err)
{
    return symlink(target, link) == 0 ? KE_OK : kei_fail_errno(err, link, "make it");
}

ke_status kei_file_remove(const char *path, ke_error *err)
{
    return unlink(path) == 0 || errno == ENOENT ? KE_OK : kei_fail_errno(err, path, "remove it");
}

size_t kei_open_file_limit(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_NOFILE, &limit) == 0 ? (size_t)limit.rlim_cur : 0;
}
