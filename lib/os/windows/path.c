#include "os/path.h"

#include "base/text.h"
#include "os/windows/native.h"
#include "runtime/bytes.h"

#include <stdlib.h>
#include <winioctl.h>

static bool is_slash(char letter)
{
    return letter == '/' || letter == '\\';
}

static bool has_drive(const char *path)
{
    return (path[0] | 0x20) >= 'a' && (path[0] | 0x20) <= 'z' && path[1] == ':';
}

size_t kei_path_root_length(const char *path)
{
    if (has_drive(path))
        return is_slash(path[2]) ? strlen("C:/") : 0;
    if (!is_slash(path[0]) || !is_slash(path[1]))
        return is_slash(path[0]);
    const char *share = path + 2 + strcspn(path + 2, "/\\");
    share += *share != '\0';
    return (size_t)(share - path) + strcspn(share, "/\\");
}

static void drop(char *text, size_t count)
{
    memmove(text, text + count, strlen(text + count) + 1);
}

void kei_path_normalise(char *path)
{
    for (char *slash = path; (slash = strchr(slash, '\\'));)
        *slash = '/';
    if (kei_starts_with(path, "//?/UNC/"))
        drop(path + 2, strlen("?/UNC/"));
    else if (kei_starts_with(path, "//?/") && has_drive(path + 4))
        drop(path, strlen("//?/"));
    if (has_drive(path) && path[2] == '/')
        path[0] &= ~0x20;
}

/* As on other systems, two names lead to the files that take our own output. */
static HANDLE open_to_resolve(const char *path)
{
    const bool is_output = strcmp(path, "/dev/stdout") == 0;
    if (!is_output && strcmp(path, "/dev/stderr") != 0)
        return kei_open_native(path, FILE_READ_ATTRIBUTES, 0);
    HANDLE stream = GetStdHandle(is_output ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE);
    HANDLE copy = NULL;
    SetLastError(ERROR_FILE_NOT_FOUND);
    if (GetFileType(stream) == FILE_TYPE_DISK)
        DuplicateHandle(GetCurrentProcess(), stream, GetCurrentProcess(), &copy, 0, FALSE,
                        DUPLICATE_SAME_ACCESS);
    return copy;
}

ke_status kei_path_resolve(kei_path *out, const char *path, ke_error *err)
{
    HANDLE handle = open_to_resolve(path);
    if (!handle)
        return kei_fail_last_error(err, path, "find it");
    kei_wide real;
    const DWORD length = GetFinalPathNameByHandleW(handle, real.text, KEI_COUNT(real.text), 0);
    kei_close_native(handle);
    if (length >= KEI_COUNT(real.text))
        SetLastError(ERROR_FILENAME_EXCED_RANGE);
    else if (length > 0 && kei_narrow_path(out, real.text, -1))
        return KE_OK;
    return kei_fail_last_error(err, path, "find it");
}

/* REPARSE_DATA_BUFFER, which only the headers for drivers declare. */
typedef struct reparse_data {
    ULONG tag;
    USHORT size;
    USHORT reserved;
    USHORT target_offset;
    USHORT target_size;
    USHORT shown_offset;
    USHORT shown_size;
    wchar_t names[MAXIMUM_REPARSE_DATA_BUFFER_SIZE / sizeof(wchar_t)];
} reparse_data;

bool kei_path_read_link(kei_path *out, const char *path)
{
    HANDLE handle = kei_open_native(path, FILE_READ_ATTRIBUTES, FILE_FLAG_OPEN_REPARSE_POINT);
    reparse_data data;
    DWORD size;
    const bool has_data = handle && DeviceIoControl(handle, FSCTL_GET_REPARSE_POINT, NULL, 0, &data,
                                                    sizeof data, &size, NULL);
    kei_close_native(handle);
    out->text[0] = '\0';
    if (!has_data || (data.tag != IO_REPARSE_TAG_SYMLINK && data.tag != IO_REPARSE_TAG_MOUNT_POINT))
        return false;
    const size_t flags_size = data.tag == IO_REPARSE_TAG_SYMLINK ? sizeof(ULONG) : 0;
    if (flags_size + data.target_offset + data.target_size > data.size)
        return false;
    wchar_t *target = data.names + (flags_size + data.target_offset) / sizeof(wchar_t);
    if (wcsncmp(target, L"\\??\\", 4) == 0)
        target[1] = L'\\';
    return kei_narrow_path(out, target, data.target_size / (int)sizeof(wchar_t));
}

/* "/art" starts at the working drive, and "D:art" at that drive's own working folder. */
const char *kei_path_absolute(kei_path *out, const char *path)
{
    kei_path given;
    kei_path_join(&given, path, "");
    kei_path_normalise(given.text);
    const size_t root = kei_path_root_length(given.text);
    if (root > 1)
        return kei_path_join(out, given.text, "");
    const wchar_t drive[] = { (wchar_t)given.text[0], L':', L'\0' };
    const bool on_drive = has_drive(given.text);
    const wchar_t *start = root == 1 ? L"\\" : L".";
    kei_wide base = { L"" };
    GetFullPathNameW(on_drive ? drive : start, KEI_COUNT(base.text), base.text, NULL);
    kei_narrow_path(out, base.text, -1);
    return kei_path_join(out, out->text, given.text + (on_drive ? 2 : root));
}

bool kei_path_of_user_cache(kei_path *out, const char *name)
{
    const char *local = getenv("LOCALAPPDATA");
    if (!local || !*local)
        return false;
    kei_path_join(out, local, name);
    kei_path_normalise(out->text);
    return true;
}
