#include "runtime/platform.h"

#ifdef _WIN32

#include "runtime/bytes.h"
#include "runtime/error.h"

#define WIN32_LEAN_AND_MEAN
#include <process.h>
#include <wchar.h>
#include <windows.h>

enum {
    WIDE_PATH_LIMIT = 4096
};

static ke_status fail_with_last_error(ke_error *err, const char *action)
{
    const DWORD code = GetLastError();
    if (code == ERROR_FILE_NOT_FOUND || code == ERROR_PATH_NOT_FOUND)
        return kei_fail(err, KE_ERR_NOT_FOUND, "cannot %s it: no such file or folder", action);
    return kei_fail(err, KE_ERR_IO, "cannot %s it: Windows error %lu", action, code);
}

static HANDLE handle_of(const kei_os_file *file)
{
    return (HANDLE)file->handle; /* NOLINT(performance-no-int-to-ptr) */
}

/* Past MAX_PATH, a path must be absolute, have only backslashes, and start with \\?\ or \\?\UNC.
 * `text` is the caller's room, and NULL is a failure. */
static const wchar_t *widen_path(wchar_t text[WIDE_PATH_LIMIT], const char *path)
{
    static const wchar_t drive_prefix[] = L"\\\\?\\";
    static const wchar_t share_prefix[] = L"\\\\?\\UNC";
    wchar_t given[WIDE_PATH_LIMIT];
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, given, WIDE_PATH_LIMIT))
        return NULL;
    wchar_t *full = text + KEI_COUNT(share_prefix);
    const DWORD room = WIDE_PATH_LIMIT - KEI_COUNT(share_prefix);
    full[0] = L'\0';
    const DWORD length = GetFullPathNameW(given, room, full, NULL);
    if (length >= room)
        return NULL;
    const bool is_share = full[0] == L'\\';
    if (length < MAX_PATH || (is_share && (full[2] == L'?' || full[2] == L'.')))
        return full;
    const wchar_t *prefix = is_share ? share_prefix : drive_prefix;
    return wmemcpy(full + is_share - wcslen(prefix), prefix, wcslen(prefix));
}

ke_status kei_os_open(kei_os_file *file, const char *path, ke_error *err)
{
    *file = (kei_os_file){ 0 };
    wchar_t room[WIDE_PATH_LIMIT];
    const wchar_t *wide = widen_path(room, path);
    if (!wide)
        return kei_fail(err, KE_ERR_ARGUMENT, "the path is too long, or not UTF-8");

    /* Sharing lets a new build flush and replace the file. Backup semantics open folders too. */
    const DWORD sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    const HANDLE handle = CreateFileW(wide, GENERIC_READ, sharing, NULL, OPEN_EXISTING,
                                      FILE_FLAG_BACKUP_SEMANTICS, NULL);
    if (handle == INVALID_HANDLE_VALUE)
        return fail_with_last_error(err, "open");

    BY_HANDLE_FILE_INFORMATION details;
    ke_status status = KE_OK;
    if (!GetFileInformationByHandle(handle, &details))
        status = fail_with_last_error(err, "examine");
    else if (details.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY)
        status = kei_fail(err, KE_ERR_TYPE, "it is a folder");

    if (status != KE_OK) {
        CloseHandle(handle);
        return status;
    }
    const uint64_t size = (uint64_t)details.nFileSizeHigh << 32 | details.nFileSizeLow;
    *file = (kei_os_file){ (intptr_t)handle, size, true };
    return KE_OK;
}

ke_status kei_os_read(const kei_os_file *file, uint64_t offset, void *dst, size_t size,
                      ke_error *err)
{
    for (size_t done = 0; done < size;) {
        OVERLAPPED place = { 0 };
        place.Offset = (DWORD)(offset + done);
        place.OffsetHigh = (DWORD)((offset + done) >> 32);
        const DWORD wanted = (DWORD)KEI_MIN(size - done, (size_t)1 << 30);
        DWORD count = 0;
        if (!ReadFile(handle_of(file), (char *)dst + done, wanted, &count, &place) &&
            GetLastError() != ERROR_HANDLE_EOF)
            return fail_with_last_error(err, "read");
        if (count == 0)
            return kei_fail(err, KE_ERR_CORRUPT, "the file ends early");
        done += count;
    }
    return KE_OK;
}

void kei_os_close(kei_os_file *file)
{
    if (file->open)
        CloseHandle(handle_of(file));
    file->open = false;
}

const uint8_t *kei_os_map(const kei_os_file *file)
{
    if (file->size > SIZE_MAX / 4)
        return NULL;
    const HANDLE mapping = CreateFileMappingW(handle_of(file), NULL, PAGE_READONLY, 0, 0, NULL);
    if (!mapping)
        return NULL;
    const uint8_t *data = MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, 0);
    CloseHandle(mapping);
    return data;
}

void kei_os_unmap(const uint8_t *mapping, uint64_t size)
{
    (void)size;
    UnmapViewOfFile(mapping);
}

void kei_mutex_init(kei_mutex *mutex)
{
    InitializeSRWLock((PSRWLOCK)mutex);
}

void kei_mutex_destroy(kei_mutex *mutex)
{
    (void)mutex;
}

void kei_mutex_lock(kei_mutex *mutex)
{
    AcquireSRWLockExclusive((PSRWLOCK)mutex);
}

void kei_mutex_unlock(kei_mutex *mutex)
{
    ReleaseSRWLockExclusive((PSRWLOCK)mutex);
}

void kei_condition_init(kei_condition *condition)
{
    InitializeConditionVariable((PCONDITION_VARIABLE)condition);
}

void kei_condition_destroy(kei_condition *condition)
{
    (void)condition;
}

void kei_condition_wait(kei_condition *condition, kei_mutex *mutex)
{
    SleepConditionVariableSRW((PCONDITION_VARIABLE)condition, (PSRWLOCK)mutex, INFINITE, 0);
}

void kei_condition_signal(kei_condition *condition)
{
    WakeConditionVariable((PCONDITION_VARIABLE)condition);
}

void kei_condition_broadcast(kei_condition *condition)
{
    WakeAllConditionVariable((PCONDITION_VARIABLE)condition);
}

static unsigned WINAPI run_thread(void *argument)
{
    const kei_thread *thread = argument;
    thread->run(thread->context);
    return 0;
}

/* After CreateThread, the C library may end the process when memory is short. */
bool kei_thread_start(kei_thread *thread, void (*run)(void *context), void *context)
{
    thread->run = run;
    thread->context = context;
    const uintptr_t handle = _beginthreadex(NULL, 0, run_thread, thread, 0, NULL);
    thread->handle = (HANDLE)handle; /* NOLINT(performance-no-int-to-ptr) */
    return thread->handle != NULL;
}

void kei_thread_join(kei_thread *thread)
{
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
}

uintptr_t kei_thread_self(void)
{
    return GetCurrentThreadId();
}

uint64_t kei_os_clock(void)
{
    LARGE_INTEGER count;
    LARGE_INTEGER frequency;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&frequency);
    const uint64_t ticks = (uint64_t)count.QuadPart;
    const uint64_t rate = (uint64_t)frequency.QuadPart;
    return ticks / rate * 1000000000u + ticks % rate * 1000000000u / rate;
}

#endif
