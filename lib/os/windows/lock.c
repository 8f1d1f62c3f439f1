#include "os/lock.h"

#include "os/windows/native.h"
#include "runtime/error.h"

/* Nobody else can read a locked byte, so it lies far past the end of the file. */
ke_status kei_lock_take(kei_file *lock, const char *path, bool wait, int *holder, ke_error *err)
{
    HANDLE handle = kei_open_native(path, GENERIC_READ | GENERIC_WRITE, 0);
    ke_status status = kei_file_adopt(lock, handle, path, "open it", err);
    if (status != KE_OK)
        return status;
    OVERLAPPED place = { .OffsetHigh = 1u << 30 };
    const DWORD flags = LOCKFILE_EXCLUSIVE_LOCK | (wait ? 0 : LOCKFILE_FAIL_IMMEDIATELY);
    if (LockFileEx(handle, flags, 0, 1, 0, &place))
        return KE_OK;

    if (GetLastError() == ERROR_LOCK_VIOLATION) {
        *holder = 0;
        status = kei_fail(err, KE_ERR_BUSY, "%s: locked by another process", path);
    } else {
        status = kei_fail_last_error(err, path, "lock it");
    }
    kei_file_close(lock, NULL);
    return status;
}
