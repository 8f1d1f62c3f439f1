#include "base/file.h"

#include "base/hash.h"
#include "base/system.h"
#include "base/text.h"
#include "runtime/bytes.h"
#include "runtime/error.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/fs.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

const char *kei_path_join(kei_path *out, const char *folder, const char *name)
{
    const size_t folder_length = strlen(folder);
    const size_t name_length = strlen(name);
    if (folder_length + name_length + 2 > sizeof out->text) {
        memset(out->text, '?', sizeof out->text - 1);
        out->text[sizeof out->text - 1] = '\0';
        return out->text;
    }
    const bool slash = folder_length > 0 && name_length > 0 && folder[folder_length - 1] != '/';
    memmove(out->text, folder, folder_length);
    out->text[folder_length] = '/';
    memcpy(out->text + folder_length + slash, name, name_length + 1);
    return out->text;
}

const char *kei_path_parent(kei_path *out, const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash || slash == path)
        return kei_path_join(out, slash ? "/" : ".", "");
    const size_t length = KEI_MIN((size_t)(slash - path), sizeof out->text - 1);
    memmove(out->text, path, length);
    out->text[length] = '\0';
    return out->text;
}

ke_status kei_path_resolve(kei_path *out, const char *path, ke_error *err)
{
    return realpath(path, out->text) ? KE_OK : kei_fail_errno(err, path, "find it");
}

bool kei_path_is_within(const char *path, const char *folder)
{
    const size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || path[length] == '\0');
}

ke_status kei_fail_errno(ke_error *err, const char *path, const char *action)
{
    const int code = errno;
    ke_status status = KE_ERR_IO;
    if (code == ENOENT)
        status = KE_ERR_NOT_FOUND;
    else if (code == EEXIST)
        status = KE_ERR_BUSY;
    char cause[128];
    return kei_fail(err, status, "%.700s: cannot %s: %s", path, action,
                    strerror_r(code, cause, sizeof cause));
}

const char *kei_error_cause(const ke_error *err, const char *path)
{
    const size_t length = strlen(path);
    const bool named =
        kei_starts_with(err->message, path) && kei_starts_with(err->message + length, ": ");
    return err->message + (named ? length + 2 : 0);
}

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

kei_file_kind kei_file_stat_at(int folder, const char *path, kei_stamp *stamp)
{
    struct stat status;
    return describe(fstatat(folder, path, &status, AT_SYMLINK_NOFOLLOW), &status, stamp);
}

bool kei_stamp_equal(const kei_stamp *a, const kei_stamp *b)
{
    return a->size == b->size && a->modified == b->modified && a->changed == b->changed &&
           a->inode == b->inode;
}

bool kei_file_has_stamp(const char *folder, const char *name, const kei_stamp *expected)
{
    kei_path path;
    kei_stamp found;
    kei_file_stat(kei_path_join(&path, folder, name), &found);
    return kei_stamp_equal(&found, expected);
}

bool kei_stamp_settle(const kei_stamp *stamp)
{
    /* Round times suggest a file system that keeps only those: FAT counts in two seconds, exFAT
     * in hundredths. The others take their times from the kernel's coarse clock. */
    int64_t tick = 0;
    if (stamp->changed % KEI_SECOND == 0)
        tick = 2 * KEI_SECOND;
    else if (stamp->changed % (10 * KEI_MILLISECOND) == 0)
        tick = 10 * KEI_MILLISECOND;

    for (;;) {
        struct timespec now;
        clock_gettime(CLOCK_REALTIME_COARSE, &now);
        const int64_t age = nanoseconds(now) - stamp->changed;
        if (age > tick)
            return true;
        if (tick - age > 25 * KEI_MILLISECOND)
            return false;
        kei_sleep(KEI_MILLISECOND / 2);
    }
}

static ke_status adopt(kei_file *file, int descriptor, const char *path, const char *action,
                       ke_error *err)
{
    *file = (kei_file){ .descriptor = descriptor, .path = descriptor < 0 ? NULL : path };
    return descriptor < 0 ? kei_fail_errno(err, path, action) : KE_OK;
}

ke_status kei_file_open(kei_file *file, const char *path, kei_stamp *stamp, ke_error *err)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    const ke_status status = adopt(file, descriptor, path, "open it", err);
    if (status != KE_OK)
        return status;
    struct stat details;
    if (describe(fstat(descriptor, &details), &details, stamp) == KEI_FILE_REGULAR)
        return KE_OK;
    kei_file_close(file, NULL);
    return kei_fail(err, KE_ERR_IO, "%s: not a regular file", path);
}

ke_status kei_file_create(kei_file *file, const char *path, ke_error *err)
{
    return adopt(file, open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666), path, "create it",
                 err);
}

ke_status kei_file_create_in_memory(kei_file *file, ke_error *err)
{
    return adopt(file, memfd_create("ke-assets", MFD_CLOEXEC), "(memory)", "make a file", err);
}

ke_status kei_file_read_at(const kei_file *file, uint64_t offset, void *data, size_t size,
                           ke_error *err)
{
    for (size_t done = 0; done < size;) {
        const ssize_t count =
            pread(file->descriptor, (char *)data + done, size - done, (off_t)(offset + done));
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
    for (size_t done = 0; done < size;) {
        const ssize_t count =
            offset < 0 ? write(file->descriptor, data + done, size - done)
                       : pwrite(file->descriptor, data + done, size - done, offset + (off_t)done);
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

bool kei_file_clone(const kei_file *to, const kei_file *from)
{
    return ioctl(to->descriptor, FICLONE, from->descriptor) == 0;
}

ke_status kei_file_stamp(const kei_file *file, kei_stamp *stamp, ke_error *err)
{
    struct stat status;
    if (describe(fstat(file->descriptor, &status), &status, stamp) != KEI_FILE_REGULAR)
        return kei_fail_errno(err, file->path, "examine it");
    return KE_OK;
}

ke_status kei_file_sync(const kei_file *file, ke_error *err)
{
    if (fdatasync(file->descriptor) != 0 && errno != EINVAL)
        return kei_fail_errno(err, file->path, "flush it to the disk");
    return KE_OK;
}

void kei_file_start_writeback(const kei_file *file, uint64_t offset, uint64_t size)
{
    sync_file_range(file->descriptor, (off_t)offset, (off_t)size, SYNC_FILE_RANGE_WRITE);
}

void kei_file_touch(const char *path)
{
    utimensat(AT_FDCWD, path, NULL, 0);
}

void kei_file_mark_used(const kei_file *file, const kei_stamp *stamp)
{
    const int64_t recent = 10 * 60;
    if (stamp->modified / KEI_SECOND < time(NULL) - recent)
        futimens(file->descriptor, NULL);
}

ke_status kei_file_close(kei_file *file, ke_error *err)
{
    const kei_file closing = *file;
    file->path = NULL;
    if (closing.path && close(closing.descriptor) != 0 && errno != EINTR)
        return kei_fail_errno(err, closing.path, "write it");
    return KE_OK;
}

ke_status kei_file_load(kei_arena *arena, const char *path, ke_bytes *out, ke_error *err)
{
    kei_file file;
    kei_stamp stamp;
    ke_status status = kei_file_open(&file, path, &stamp, err);
    if (status != KE_OK)
        return status;
    uint8_t *data = kei_arena_alloc(arena, stamp.size + KEI_FILE_PADDING, 1);
    status = data ? kei_file_read_at(&file, 0, data, stamp.size, err) : kei_fail_memory(err);
    kei_file_close(&file, NULL);
    *out = (ke_bytes){ data, stamp.size };
    return status;
}

ke_status kei_file_map_open(const kei_file *file, ke_bytes *out, ke_error *err)
{
    *out = (ke_bytes){ 0 };
    kei_stamp stamp;
    const ke_status status = kei_file_stamp(file, &stamp, err);
    if (status != KE_OK || stamp.size == 0)
        return status;
    const void *data = mmap(NULL, stamp.size, PROT_READ, MAP_PRIVATE, file->descriptor, 0);
    if (data == MAP_FAILED)
        return kei_fail_errno(err, file->path, "map it");
    *out = (ke_bytes){ data, stamp.size };
    return KE_OK;
}

ke_status kei_file_map(const char *path, ke_bytes *out, ke_error *err)
{
    *out = (ke_bytes){ 0 };
    kei_file file;
    ke_status status = kei_file_open(&file, path, NULL, err);
    if (status == KE_OK)
        status = kei_file_map_open(&file, out, err);
    kei_file_close(&file, NULL);
    return status;
}

bool kei_file_map_padded(const kei_file *file, size_t size, ke_bytes *out)
{
    /* The file goes over the start of an anonymous mapping, whose end supplies the zeros. */
    void *data = mmap(NULL, size + KEI_FILE_PADDING, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *out = (ke_bytes){ data == MAP_FAILED ? NULL : data, size + KEI_FILE_PADDING };
    const int flags = MAP_PRIVATE | MAP_FIXED | MAP_POPULATE;
    if (out->data && mmap(data, size, PROT_READ, flags, file->descriptor, 0) != MAP_FAILED)
        return true;
    kei_file_unmap(out);
    return false;
}

void kei_file_release_pages(ke_bytes mapping)
{
    if (mapping.data)
        madvise((void *)mapping.data, mapping.size, MADV_DONTNEED);
}

void kei_file_unmap(ke_bytes *mapping)
{
    if (mapping->data)
        munmap((void *)mapping->data, mapping->size);
    *mapping = (ke_bytes){ 0 };
}

bool kei_file_holds(const char *path, ke_bytes bytes)
{
    kei_file file;
    kei_stamp stamp;
    bool same = kei_file_open(&file, path, &stamp, NULL) == KE_OK && stamp.size == bytes.size;
    uint8_t piece[64 << 10];
    for (size_t at = 0; same && at < bytes.size; at += sizeof piece) {
        const size_t size = KEI_MIN(sizeof piece, bytes.size - at);
        same = kei_file_read_at(&file, at, piece, size, NULL) == KE_OK &&
               memcmp(piece, bytes.data + at, size) == 0;
    }
    kei_file_close(&file, NULL);
    return same;
}

bool kei_files_are_equal(const char *a, const char *b)
{
    ke_bytes mapping;
    const bool same = kei_file_map(a, &mapping, NULL) == KE_OK && kei_file_holds(b, mapping);
    kei_file_unmap(&mapping);
    return same;
}

ke_status kei_file_hash(const kei_file *file, uint64_t size, const kei_file *copy, ke_hash *out,
                        ke_error *err)
{
    kei_hasher hasher;
    kei_hasher_start(&hasher);
    uint8_t piece[128 << 10];
    ke_status status = KE_OK;
    for (uint64_t at = 0; status == KE_OK && at < size; at += sizeof piece) {
        const size_t count = KEI_MIN(sizeof piece, size - at);
        status = kei_file_read_at(file, at, piece, count, err);
        if (status == KE_OK)
            kei_hasher_add(&hasher, piece, count);
        if (status == KE_OK && copy)
            status = kei_file_write(copy, piece, count, err);
    }
    *out = kei_hasher_result(&hasher);
    return status;
}

static ke_status save(const char *path, ke_bytes bytes, bool durably, ke_error *err)
{
    if (kei_file_holds(path, bytes))
        return KE_OK;
    kei_path folder;
    kei_draft draft;
    ke_status status = kei_draft_start(&draft, kei_path_parent(&folder, path), err);
    if (status != KE_OK)
        return status;
    draft.file.path = path;
    struct stat old;
    if (stat(path, &old) == 0)
        fchmod(draft.file.descriptor, old.st_mode & 0777);
    status = kei_file_write(&draft.file, bytes.data, bytes.size, err);
    if (status == KE_OK && durably)
        status = kei_file_sync(&draft.file, err);
    if (status == KE_OK)
        status = kei_draft_publish(&draft, path, err);
    kei_draft_discard(&draft);
    return status;
}

ke_status kei_file_save(const char *path, ke_bytes bytes, ke_error *err)
{
    return save(path, bytes, false, err);
}

ke_status kei_file_save_durably(const char *path, ke_bytes bytes, ke_error *err)
{
    return save(path, bytes, true, err);
}

ke_status kei_file_rename(const char *from, const char *to, ke_error *err)
{
    return rename(from, to) == 0 ? KE_OK : kei_fail_errno(err, to, "replace it");
}

ke_status kei_file_remove(const char *path, ke_error *err)
{
    return unlink(path) == 0 || errno == ENOENT ? KE_OK : kei_fail_errno(err, path, "remove it");
}

ke_status kei_draft_start(kei_draft *draft, const char *folder, ke_error *err)
{
    uint64_t unique;
    kei_random(&unique, sizeof unique);
    char name[sizeof KEI_DRAFT_PREFIX + 16];
    snprintf(name, sizeof name, KEI_DRAFT_PREFIX "%016" PRIx64, unique);
    if (kei_file_create(&draft->file, kei_path_join(&draft->path, folder, name), NULL) == KE_OK)
        return KE_OK;
    draft->path.text[0] = '\0';
    return kei_fail_errno(err, folder, "write there");
}

ke_status kei_draft_publish(kei_draft *draft, const char *path, ke_error *err)
{
    ke_status status = kei_file_close(&draft->file, err);
    if (status == KE_OK)
        status = kei_file_rename(draft->path.text, path, err);
    if (status == KE_OK)
        draft->path.text[0] = '\0';
    kei_draft_discard(draft);
    return status;
}

void kei_draft_discard(kei_draft *draft)
{
    kei_file_close(&draft->file, NULL);
    if (draft->path.text[0])
        unlink(draft->path.text);
    draft->path.text[0] = '\0';
}
