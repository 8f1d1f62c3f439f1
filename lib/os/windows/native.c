#include "os/windows/native.h"

#include "os/system.h"
#include "runtime/bytes.h"
#include "runtime/error.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#define DELETE_PENDING 0xc0000056

enum {
    HOLDER_TRIES = 11, /* each waits twice as long as the last: two seconds in all */
};

bool kei_was_missing(void)
{
    const DWORD code = GetLastError();
    return code == ERROR_FILE_NOT_FOUND || code == ERROR_PATH_NOT_FOUND ||
           code == ERROR_INVALID_NAME || code == ERROR_DELETE_PENDING;
}

/* The commonest causes read as on other systems. */
static const char *plain_cause(DWORD code)
{
    switch (code) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_DELETE_PENDING:
        return strerror(ENOENT);
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS:
        return strerror(EEXIST);
    case ERROR_ACCESS_DENIED:
        return strerror(EACCES);
    case ERROR_DIRECTORY:
        return strerror(ENOTDIR);
    case ERROR_DISK_FULL:
        return strerror(ENOSPC);
    case ERROR_SHARING_VIOLATION:
        return "another program holds it open";
    case ERROR_INVALID_NAME:
        return "Windows does not allow that name";
    case ERROR_FILENAME_EXCED_RANGE:
        return "the path is too long";
    default:
        return NULL;
    }
}

ke_status kei_fail_last_error(ke_error *err, const char *path, const char *action)
{
    const DWORD code = GetLastError();
    ke_status status = KE_ERR_IO;
    if (kei_was_missing() && code != ERROR_INVALID_NAME)
        status = KE_ERR_NOT_FOUND;
    else if (code == ERROR_FILE_EXISTS || code == ERROR_ALREADY_EXISTS)
        status = KE_ERR_BUSY;
    if (plain_cause(code))
        return kei_fail(err, status, "%.700s: cannot %s: %s", path, action, plain_cause(code));

    wchar_t wide[200] = L"";
    char text[3 * KEI_COUNT(wide)] = "";
    FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS |
                       FORMAT_MESSAGE_MAX_WIDTH_MASK,
                   NULL, code, 0, wide, KEI_COUNT(wide), NULL);
    WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, sizeof text, NULL, NULL);
    return kei_fail(err, status, "%.700s: cannot %s: %s(error %lu)", path, action, text, code);
}

bool kei_wait_for_holder(unsigned *tries)
{
    const DWORD code = GetLastError();
    if (*tries >= HOLDER_TRIES || (code != ERROR_SHARING_VIOLATION && code != ERROR_ACCESS_DENIED))
        return false;
    Sleep(1u << (*tries)++);
    return true;
}

/* A file that was removed keeps its name while another program has it open. Only the kernel's own
 * status tells that from a lack of rights. To link ntdll would bring in its C functions too. */
static void tell_removal_from_denial(void)
{
    const FARPROC found = GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "RtlGetLastNtStatus");
    DWORD(WINAPI * last_status)(void);
    memcpy((void *)&last_status, (const void *)&found, sizeof found);
    SetLastError(last_status() == DELETE_PENDING ? ERROR_DELETE_PENDING : ERROR_ACCESS_DENIED);
}

HANDLE kei_open_native(const char *path, DWORD access, DWORD flags)
{
    kei_wide wide;
    if (!kei_widen_path(&wide, path))
        return NULL;
    HANDLE handle;
    unsigned tries = 0;
    do {
        handle = CreateFileW(wide.text, access, KEI_SHARE_ALL, NULL, OPEN_EXISTING,
                             flags | FILE_FLAG_BACKUP_SEMANTICS, NULL);
    } while (handle == INVALID_HANDLE_VALUE && GetLastError() == ERROR_SHARING_VIOLATION &&
             kei_wait_for_holder(&tries));
    if (handle == INVALID_HANDLE_VALUE && GetLastError() == ERROR_ACCESS_DENIED)
        tell_removal_from_denial();
    return handle == INVALID_HANDLE_VALUE ? NULL : handle;
}

ke_status kei_file_adopt(kei_file *file, HANDLE handle, const char *path, const char *action,
                         ke_error *err)
{
    const bool is_open = handle && handle != INVALID_HANDLE_VALUE;
    *file = is_open ? (kei_file){ handle, path } : (kei_file){ 0 };
    return is_open ? KE_OK : kei_fail_last_error(err, path, action);
}

void kei_close_native(HANDLE handle)
{
    const DWORD code = GetLastError();
    if (handle)
        CloseHandle(handle);
    SetLastError(code);
}

/* Junctions count as links. Other reparse points, such as OneDrive's files, are what they seem. */
kei_file_kind kei_kind_of(DWORD attributes, DWORD reparse_tag)
{
    if (attributes & FILE_ATTRIBUTE_REPARSE_POINT && IsReparseTagNameSurrogate(reparse_tag))
        return KEI_FILE_LINK;
    return attributes & FILE_ATTRIBUTE_DIRECTORY ? KEI_FILE_FOLDER : KEI_FILE_REGULAR;
}

const char *kei_temporary_path(kei_path *out, const char *prefix)
{
    kei_wide folder = { L"" };
    GetTempPathW(KEI_COUNT(folder.text), folder.text);
    kei_narrow_path(out, folder.text, -1);
    uint64_t unique;
    kei_random(&unique, sizeof unique);
    char name[64];
    snprintf(name, sizeof name, "%s%016" PRIx64, prefix, unique);
    return kei_path_join(out, out->text, name);
}

HANDLE kei_create_fleeting(const char *path)
{
    kei_wide wide;
    if (!kei_widen_path(&wide, path))
        return NULL;
    HANDLE handle =
        CreateFileW(wide.text, GENERIC_READ | GENERIC_WRITE, KEI_SHARE_ALL, NULL, CREATE_NEW,
                    FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE, NULL);
    return handle == INVALID_HANDLE_VALUE ? NULL : handle;
}
