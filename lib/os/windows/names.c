/* The part of file.h that renames, links and removes.
 *
 * NTFS can do these as POSIX does, while others have the file open. Elsewhere, and for a mapped
 * file, a name stays taken until its file is closed, so the file is first moved aside. */
#include "os/file.h"

#include "os/system.h"
#include "os/windows/native.h"
#include "runtime/error.h"

#include <inttypes.h>
#include <stdio.h>

/* These are newer than some toolchains' headers. */
enum {
    DISPOSITION_INFO_EX = 21,
    DISPOSITION_DELETE = 0x1,
    DISPOSITION_POSIX = 0x2,
    DISPOSITION_IGNORE_READ_ONLY = 0x10,
    RENAME_INFO_EX = 22,
    RENAME_REPLACE = 0x1,
    RENAME_POSIX = 0x2,
    RENAME_IGNORE_READ_ONLY = 0x40,
};

enum {
    RENAME_ROUNDS = 5, /* of waiting for a holder, since a scanner takes its time over a bundle */
    TRIES_IN_ONE_STEP = 5,
};

/* FILE_RENAME_INFO, with room for the name. */
typedef struct rename_info {
    DWORD flags;
    HANDLE root;
    DWORD name_size;
    kei_wide name;
} rename_info;

static bool set_info(HANDLE handle, int kind, void *info, size_t size)
{
    return SetFileInformationByHandle(handle, (FILE_INFO_BY_HANDLE_CLASS)kind, info, (DWORD)size);
}

static HANDLE open_name(const char *path)
{
    return kei_open_native(path, DELETE, FILE_FLAG_OPEN_REPARSE_POINT);
}

/* Perforce leaves files read-only. The older calls will not replace or remove those. */
static void make_writable(const char *path)
{
    kei_wide wide;
    const DWORD attributes =
        kei_widen_path(&wide, path) ? GetFileAttributesW(wide.text) : INVALID_FILE_ATTRIBUTES;
    if (attributes != INVALID_FILE_ATTRIBUTES && attributes & FILE_ATTRIBUTE_READONLY)
        SetFileAttributesW(wide.text, attributes & ~FILE_ATTRIBUTE_READONLY);
}

static bool rename_once(HANDLE handle, const char *to)
{
    rename_info info = {
        RENAME_REPLACE | RENAME_POSIX | RENAME_IGNORE_READ_ONLY, NULL, 0, { L"" }
    };
    if (!kei_widen_new_path(&info.name, to))
        return false;
    info.name_size = (DWORD)(wcslen(info.name.text) * sizeof(wchar_t));
    if (set_info(handle, RENAME_INFO_EX, &info, sizeof info))
        return true;
    make_writable(to);
    info.flags = RENAME_REPLACE;
    return set_info(handle, FileRenameInfo, &info, sizeof info);
}

static const char *path_aside(kei_path *out, const char *path)
{
    uint64_t unique;
    kei_random(&unique, sizeof unique);
    char name[sizeof KEI_TEMP_FILE_PREFIX + 16];
    snprintf(name, sizeof name, KEI_TEMP_FILE_PREFIX "%016" PRIx64, unique);
    return kei_path_join(out, kei_path_parent(out, path), name);
}

static bool unlink_now(HANDLE handle)
{
    DWORD flags = DISPOSITION_DELETE | DISPOSITION_POSIX | DISPOSITION_IGNORE_READ_ONLY;
    return set_info(handle, DISPOSITION_INFO_EX, &flags, sizeof flags);
}

static bool remove_on_last_close(HANDLE handle, const char *path)
{
    make_writable(path);
    FILE_DISPOSITION_INFO info = { TRUE };
    return set_info(handle, FileDispositionInfo, &info, sizeof info);
}

/* A mapped file cannot be removed, but as a temporary file it will be swept up later. */
static bool remove_aside(HANDLE handle, const char *path)
{
    kei_path aside;
    if (kei_file_stat(path, NULL) == KEI_FILE_FOLDER ||
        !rename_once(handle, path_aside(&aside, path)))
        return remove_on_last_close(handle, path);
    remove_on_last_close(handle, aside.text);
    return true;
}

bool kei_remove_native(const char *path)
{
    HANDLE handle = open_name(path);
    const bool removed = handle && (unlink_now(handle) || remove_aside(handle, path));
    kei_close_native(handle);
    return removed;
}

/* In two steps, between which the name is missing. */
static bool replace_open_file(HANDLE handle, const char *to)
{
    kei_path aside;
    HANDLE old = open_name(to);
    bool replaced = old && rename_once(old, path_aside(&aside, to));
    if (replaced) {
        replaced = rename_once(handle, to);
        const DWORD code = GetLastError();
        if (replaced)
            remove_on_last_close(old, aside.text);
        else
            rename_once(old, to);
        SetLastError(code);
    }
    kei_close_native(old);
    return replaced;
}

static bool rename_patiently(HANDLE handle, bool is_folder, const char *to)
{
    for (unsigned tries = 0; !rename_once(handle, to);) {
        const DWORD code = GetLastError();
        const kei_file_kind kind = kei_file_stat_link(to, NULL);
        if (kind == KEI_FILE_FOLDER) {
            SetLastError(ERROR_ALREADY_EXISTS);
            return is_folder && kei_remove_native(to) && rename_once(handle, to);
        }
        if (kind == KEI_FILE_REGULAR && !is_folder && tries == TRIES_IN_ONE_STEP)
            return replace_open_file(handle, to);
        SetLastError(code);
        if (!kei_wait_for_holder(&tries))
            return false;
    }
    return true;
}

ke_status kei_file_rename(const char *from, const char *to, ke_error *err)
{
    const bool is_folder = kei_file_stat_link(from, NULL) == KEI_FILE_FOLDER;
    for (int round = 1;; round++) {
        HANDLE handle = open_name(from);
        const bool renamed = handle && rename_patiently(handle, is_folder, to);
        kei_close_native(handle);
        if (renamed)
            return KE_OK;
        /* A folder gives the second while any file below it is open. */
        const bool is_held = GetLastError() == ERROR_SHARING_VIOLATION ||
                             (is_folder && GetLastError() == ERROR_ACCESS_DENIED);
        if (!is_held || round == RENAME_ROUNDS)
            return kei_fail_last_error(err, to, "replace it");
    }
}

ke_status kei_file_link(const char *from, const char *to, ke_error *err)
{
    kei_wide existing;
    kei_wide added;
    if (kei_widen_path(&existing, from) && kei_widen_new_path(&added, to) &&
        CreateHardLinkW(added.text, existing.text, NULL))
        return KE_OK;
    const DWORD code = GetLastError();
    if (code == ERROR_INVALID_FUNCTION || code == ERROR_NOT_SUPPORTED ||
        code == ERROR_TOO_MANY_LINKS || code == ERROR_ACCESS_DENIED)
        return kei_fail(err, KE_ERR_UNSUPPORTED, "%.700s: cannot make a hard link to it", from);
    return kei_fail_last_error(err, to, "create it");
}

/* Most accounts may not make one. */
ke_status kei_file_link_symbolically(const char *target, const char *link, ke_error *err)
{
    (void)target;
    return kei_fail(err, KE_ERR_UNSUPPORTED, "%.700s: cannot make a symbolic link", link);
}

ke_status kei_file_remove(const char *path, ke_error *err)
{
    if (kei_file_stat_link(path, NULL) == KEI_FILE_FOLDER)
        return kei_fail(err, KE_ERR_IO, "%.700s: cannot remove it: Is a directory", path);
    return kei_remove_native(path) || kei_was_missing()
               ? KE_OK
               : kei_fail_last_error(err, path, "remove it");
}
