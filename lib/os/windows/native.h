/* What the files of windows/ share. They need Windows 10. Nothing outside os/ includes this. */
#ifndef KE_OS_WINDOWS_NATIVE_H
#define KE_OS_WINDOWS_NATIVE_H

#include "base/buffer.h"
#include "os/file.h"

#include <winsock2.h>

#include <windows.h>

/* We never keep another program from reading, writing, renaming or removing a file. */
#define KEI_SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)

/* Text and paths ------------------------------------------------------------------------------ */

typedef struct kei_wide {
    wchar_t text[KEI_PATH_LIMIT + sizeof "\\\\?\\UNC"];
} kei_wide;

/* These three give NULL on failure, and set the last error. */

const wchar_t *kei_widen(kei_wide *out, const char *text);

/* The absolute \\?\ form, which may be long, and in which no name is changed or means a device. */
const wchar_t *kei_widen_path(kei_wide *out, const char *path);

/* The same for something that we are to make. It refuses a name that Windows reserves, such as
 * "aux.png", since other programs could neither open nor remove that file. */
const wchar_t *kei_widen_new_path(kei_wide *out, const char *path);

/* Appends text of any length, with its ending zero. */
void kei_append_wide(kei_buffer *out, const char *text);

/* In memory to free, or NULL. */
char *kei_narrow_copy(const wchar_t *text);

/* With forward slashes and no \\?\. A negative `length` means up to the zero. */
bool kei_narrow_path(kei_path *out, const wchar_t *path, int length);

/* Errors and handles -------------------------------------------------------------------------- */

/* Fails with the last error's cause: "<path>: cannot <action>: <cause>". */
ke_status kei_fail_last_error(ke_error *err, const char *path, const char *action);

/* Whether the last error says that there is no such file. */
bool kei_was_missing(void);

/* Virus scanners, indexers and editors hold files for a moment. Call it when a call has failed,
 * with a count that starts at 0: it waits, and gives true, where another try may succeed. */
bool kei_wait_for_holder(unsigned *tries);

/* Opens a file or a folder that exists. NULL on failure. */
HANDLE kei_open_native(const char *path, DWORD access, DWORD flags);

/* Takes the result of a call that opens `path`, and fails with the last error where that did. */
ke_status kei_file_adopt(kei_file *file, HANDLE handle, const char *path, const char *action,
                         ke_error *err);

/* Harmless on NULL, and keeps the last error. */
void kei_close_native(HANDLE handle);

kei_file_kind kei_kind_of(DWORD attributes, DWORD reparse_tag);

kei_stamp kei_stamp_of(uint64_t size, LARGE_INTEGER written, LARGE_INTEGER changed, uint64_t id);

/* Removes a file, a link or an empty folder. */
bool kei_remove_native(const char *path);

/* "<the folder for temporary files>/<prefix><random letters>" */
const char *kei_temporary_path(kei_path *out, const char *prefix);

/* A new file that goes when its last handle is closed, however its holders end. */
HANDLE kei_create_fleeting(const char *path);

#endif
