#include "os/lock.h"

#include "os/posix/native.h"
#include "runtime/error.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

/* Either lock belongs to the open file, so that two holders in one process exclude each other. */
#ifdef F_OFD_SETLK

/* These locks name no process, so a holder locks bytes 0 to its own id: the length tells who. */
static bool take(int descriptor, bool wait)
{
    struct flock range = { .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_len = getpid() };
    return fcntl(descriptor, wait ? F_OFD_SETLKW : F_OFD_SETLK, &range) == 0;
}

static int holder_of(int descriptor)
{
    struct flock range = { .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_len = 1 };
    const bool known = fcntl(descriptor, F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
    return known ? (int)range.l_len : 0;
}

#else /* the BSDs */

static bool take(int descriptor, bool wait)
{
    return flock(descriptor, wait ? LOCK_EX : LOCK_EX | LOCK_NB) == 0;
}

static int holder_of(int descriptor)
{
    (void)descriptor;
    return 0;
}

#endif

ke_status kei_lock_take(kei_file *lock, const char *path, bool wait, int *holder, ke_error *err)
{
    const int descriptor = open(path, O_RDWR | O_CLOEXEC);
    ke_status status = kei_file_adopt(lock, descriptor, path, "open it", err);
    if (status != KE_OK || take(descriptor, wait))
        return status;
    if (errno == EAGAIN || errno == EACCES) {
        *holder = holder_of(descriptor);
        status = kei_fail(err, KE_ERR_BUSY, "%s: locked by process %d", path, *holder);
    } else {
        status = kei_fail_errno(err, path, "lock it");
    }
    kei_file_close(lock, NULL);
    return status;
}
