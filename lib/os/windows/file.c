#include "os/file.h"

#include "base/text.h"
#include "os/system.h"
#include "os/windows/native.h"
#include "runtime/bytes.h"
#include "runtime/error.h"

#include <sddl.h>
#include <stdio.h>

#define TICKS_BEFORE_1970 INT64_C(116444736000000000)
#define NANOSECONDS_IN_A_TICK 100
#define TRANSFER_LIMIT ((size_t)1 << 30)
#define AT_THE_END UINT64_MAX

/* Stamps -------------------------------------------------------------------------------------- */

static int64_t nanoseconds(int64_t ticks)
{
    return (int64_t)((uint64_t)(ticks - TICKS_BEFORE_1970) * NANOSECONDS_IN_A_TICK);
}

static uint64_t join_halves(DWORD high, DWORD low)
{
    return (uint64_t)high << 32 | low;
}

int64_t kei_coarse_clock(void)
{
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    return nanoseconds((int64_t)join_halves(now.dwHighDateTime, now.dwLowDateTime));
}

/* FAT keeps no time of change. */
kei_stamp kei_stamp_of(uint64_t size, LARGE_INTEGER written, LARGE_INTEGER changed, uint64_t id)
{
    return (kei_stamp){
        .size = size,
        .modified = nanoseconds(written.QuadPart),
        .changed = nanoseconds(changed.QuadPart ? changed.QuadPart : written.QuadPart),
        .inode = id,
    };
}

static kei_file_kind describe(HANDLE handle, kei_stamp *stamp)
{
    if (stamp)
        *stamp = (kei_stamp){ 0 };
    if (!handle)
        return kei_was_missing() ? KEI_FILE_MISSING : KEI_FILE_UNKNOWN;
    FILE_BASIC_INFO basic;
    BY_HANDLE_FILE_INFORMATION details;
    if (!GetFileInformationByHandleEx(handle, FileBasicInfo, &basic, sizeof basic) ||
        (stamp && !GetFileInformationByHandle(handle, &details)))
        return KEI_FILE_UNKNOWN;
    if (stamp) {
        *stamp = kei_stamp_of(join_halves(details.nFileSizeHigh, details.nFileSizeLow),
                              basic.LastWriteTime, basic.ChangeTime,
                              join_halves(details.nFileIndexHigh, details.nFileIndexLow));
        /* FAT does not stamp a folder when its entries change, and callers know it by its whole
         * seconds. The same goes for exFAT, which counts in hundredths. */
        if (basic.FileAttributes & FILE_ATTRIBUTE_DIRECTORY &&
            stamp->changed % (10 * KEI_MILLISECOND) == 0)
            stamp->changed -= stamp->changed % KEI_SECOND;
    }
    FILE_ATTRIBUTE_TAG_INFO tag = { 0 };
    if (basic.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT)
        GetFileInformationByHandleEx(handle, FileAttributeTagInfo, &tag, sizeof tag);
    return kei_kind_of(basic.FileAttributes, tag.ReparseTag);
}

/* Opening only for attributes conflicts with nobody, and wakes no virus scanner. */
static kei_file_kind describe_path(const char *path, DWORD flags, kei_stamp *stamp)
{
    HANDLE handle = kei_open_native(path, FILE_READ_ATTRIBUTES, flags);
    const kei_file_kind kind = describe(handle, stamp);
    kei_close_native(handle);
    return kind;
}

kei_file_kind kei_file_stat(const char *path, kei_stamp *stamp)
{
    return describe_path(path, 0, stamp);
}

/* A drive that is mounted in a folder has a junction's tag, but real paths go through it. */
kei_file_kind kei_file_stat_link(const char *path, kei_stamp *stamp)
{
    const kei_file_kind kind = describe_path(path, FILE_FLAG_OPEN_REPARSE_POINT, stamp);
    kei_path target;
    const bool is_drive = kind == KEI_FILE_LINK && kei_path_read_link(&target, path) &&
                          kei_starts_with(target.text, "//?/Volume{");
    return is_drive ? kei_file_stat(path, stamp) : kind;
}

kei_file_kind kei_file_stat_in(const kei_file *folder, const char *path, kei_stamp *stamp)
{
    if (folder && strcmp(path, ".") == 0)
        return describe(folder->handle, stamp);
    kei_path joined;
    const bool is_whole = !folder || kei_path_is_absolute(path);
    return kei_file_stat_link(is_whole ? path : kei_path_join(&joined, folder->path, path), stamp);
}

ke_status kei_file_stamp(const kei_file *file, kei_stamp *stamp, ke_error *err)
{
    if (describe(file->handle, stamp) != KEI_FILE_REGULAR)
        return kei_fail_last_error(err, file->path, "examine it");
    return KE_OK;
}

static void touch_and_close(HANDLE handle)
{
    if (!handle || handle == INVALID_HANDLE_VALUE)
        return;
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    SetFileTime(handle, NULL, &now, &now);
    kei_close_native(handle);
}

void kei_file_touch(const char *path)
{
    touch_and_close(kei_open_native(path, FILE_WRITE_ATTRIBUTES, 0));
}

/* A file's `path` is only for messages, and may be its folder's. */
void kei_file_mark_used(const kei_file *file, const kei_stamp *stamp)
{
    const int64_t recent = KEI_SECOND * 10 * 60;
    if (stamp->modified < kei_time_of_day() - recent)
        touch_and_close(ReOpenFile(file->handle, FILE_WRITE_ATTRIBUTES, KEI_SHARE_ALL, 0));
}

/* Opening and closing ------------------------------------------------------------------------- */

ke_status kei_file_open(kei_file *file, const char *path, kei_stamp *stamp, ke_error *err)
{
    const ke_status status =
        kei_file_adopt(file, kei_open_native(path, GENERIC_READ, 0), path, "open it", err);
    if (status != KE_OK || describe(file->handle, stamp) == KEI_FILE_REGULAR)
        return status;
    kei_file_close(file, NULL);
    return kei_fail(err, KE_ERR_IO, "%s: not a regular file", path);
}

ke_status kei_file_open_to_write(kei_file *file, const char *path, ke_error *err)
{
    HANDLE handle =
        kei_open_native(path, GENERIC_WRITE | FILE_READ_ATTRIBUTES, FILE_FLAG_OPEN_REPARSE_POINT);
    return kei_file_adopt(file, handle, path, "open it", err);
}

static ke_status create(kei_file *file, const char *path, SECURITY_ATTRIBUTES *security,
                        ke_error *err)
{
    kei_wide wide;
    HANDLE handle = NULL;
    if (kei_widen_new_path(&wide, path))
        handle = CreateFileW(wide.text, GENERIC_READ | GENERIC_WRITE, KEI_SHARE_ALL, security,
                             CREATE_NEW, FILE_FLAG_OPEN_REPARSE_POINT, NULL);
    /* That is what a folder of the same name gives. */
    if (handle == INVALID_HANDLE_VALUE && GetLastError() == ERROR_ACCESS_DENIED)
        SetLastError(kei_file_stat_link(path, NULL) == KEI_FILE_FOLDER ? ERROR_FILE_EXISTS
                                                                       : ERROR_ACCESS_DENIED);
    return kei_file_adopt(file, handle, path, "create it", err);
}

ke_status kei_file_create(kei_file *file, const char *path, ke_error *err)
{
    return create(file, path, NULL, err);
}

/* It names the account: what an elevated program makes is otherwise the administrators' own. */
static bool describe_privacy(SECURITY_ATTRIBUTES *security)
{
    union {
        TOKEN_USER user;
        char room[sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE];
    } account;
    HANDLE token = NULL;
    DWORD size;
    char *id = NULL;
    const bool is_known = OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token) &&
                          GetTokenInformation(token, TokenUser, &account, sizeof account, &size) &&
                          ConvertSidToStringSidA(account.user.User.Sid, &id);
    kei_close_native(token);
    if (!is_known)
        return false;
    char text[512];
    snprintf(text, sizeof text, "O:%sD:P(A;;FA;;;%s)", id, id);
    LocalFree(id);
    return ConvertStringSecurityDescriptorToSecurityDescriptorA(
        text, SDDL_REVISION_1, &security->lpSecurityDescriptor, NULL);
}

ke_status kei_file_create_secret(kei_file *file, const char *path, ke_error *err)
{
    SECURITY_ATTRIBUTES security = { .nLength = sizeof security };
    if (!describe_privacy(&security))
        return kei_file_adopt(file, NULL, path, "create it", err);
    const ke_status status = create(file, path, &security, err);
    LocalFree(security.lpSecurityDescriptor);
    return status;
}

/* Windows keeps a temporary file in memory for as long as there is room. */
ke_status kei_file_create_in_memory(kei_file *file, ke_error *err)
{
    kei_path path;
    return kei_file_adopt(file, kei_create_fleeting(kei_temporary_path(&path, "ke-assets-")),
                          "(memory)", "make a file", err);
}

ke_status kei_file_close(kei_file *file, ke_error *err)
{
    const kei_file closing = *file;
    file->path = NULL;
    if (closing.path && !CloseHandle(closing.handle))
        return kei_fail_last_error(err, closing.path, "write it");
    return KE_OK;
}

size_t kei_open_file_limit(void)
{
    return (size_t)1 << 24;
}

/* Reading and writing ------------------------------------------------------------------------- */

static OVERLAPPED place_at(uint64_t offset)
{
    return (OVERLAPPED){ .Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32) };
}

ke_status kei_file_read_at(const kei_file *file, uint64_t offset, void *data, size_t size,
                           ke_error *err)
{
    for (size_t done = 0; done < size;) {
        OVERLAPPED place = place_at(offset + done);
        const DWORD wanted = (DWORD)KEI_MIN(size - done, TRANSFER_LIMIT);
        DWORD count = 0;
        if (!ReadFile(file->handle, (char *)data + done, wanted, &count, &place) &&
            GetLastError() != ERROR_HANDLE_EOF)
            return kei_fail_last_error(err, file->path, "read it");
        if (count == 0)
            return kei_fail(err, KE_ERR_CORRUPT, "%s: the file ends early", file->path);
        done += count;
    }
    return KE_OK;
}

ke_status kei_file_write_at(const kei_file *file, uint64_t offset, const void *data, size_t size,
                            ke_error *err)
{
    for (size_t done = 0; done < size;) {
        OVERLAPPED place = place_at(offset == AT_THE_END ? offset : offset + done);
        const DWORD wanted = (DWORD)KEI_MIN(size - done, TRANSFER_LIMIT);
        DWORD count = 0;
        if (!WriteFile(file->handle, (const char *)data + done, wanted, &count, &place))
            return kei_fail_last_error(err, file->path, "write it");
        done += count;
    }
    return KE_OK;
}

/* The file's own position is of no use, since reading or writing at an offset moves it. */
ke_status kei_file_write(const kei_file *file, const void *data, size_t size, ke_error *err)
{
    return kei_file_write_at(file, AT_THE_END, data, size, err);
}

/* Only a handle that may write can flush. A file that is read-only, or that another program lets
 * nobody write, is left to the system's own flush a few seconds later. */
ke_status kei_file_sync(const kei_file *file, ke_error *err)
{
    bool flushed = FlushFileBuffers(file->handle);
    if (!flushed && GetLastError() == ERROR_ACCESS_DENIED) {
        HANDLE writable = ReOpenFile(file->handle, GENERIC_WRITE, KEI_SHARE_ALL, 0);
        if (writable == INVALID_HANDLE_VALUE)
            return KE_OK;
        flushed = FlushFileBuffers(writable);
        kei_close_native(writable);
    }
    return flushed ? KE_OK : kei_fail_last_error(err, file->path, "flush it to the disk");
}

/* Windows has no call for this hint. */
void kei_file_start_writeback(const kei_file *file, uint64_t offset, uint64_t size)
{
    (void)file;
    (void)offset;
    (void)size;
}

/* NTFS cannot. */
bool kei_file_clone(const kei_file *to, const kei_file *from)
{
    (void)to;
    (void)from;
    return false;
}

/* A new file inherits its folder's. */
void kei_file_copy_permissions(const kei_file *to, const char *from)
{
    (void)to;
    (void)from;
}
