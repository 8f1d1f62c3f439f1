/* A wakeup is a pipe, which is ready while it holds a byte. */
#include "os/wait.h"

#include "os/posix/native.h"

ke_status kei_wakeup_open(kei_wakeup *wakeup, ke_error *err)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return kei_fail_errno(err, "pipe", "open it");
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    fcntl(ends[1], F_SETFL, O_NONBLOCK);
    *wakeup = (kei_wakeup){ kei_handle_of(ends[0]), kei_handle_of(ends[1]) };
    return KE_OK;
}

void kei_wakeup_set(const kei_wakeup *wakeup)
{
    const int interrupted = errno;
    const ssize_t written = write(kei_descriptor(wakeup->setter), "", 1);
    (void)written; /* a full pipe is ready already */
    errno = interrupted;
}

void kei_wakeup_reset(const kei_wakeup *wakeup)
{
    char bytes[256];
    while (read(kei_descriptor(wakeup->handle), bytes, sizeof bytes) == sizeof bytes)
        continue;
}

void kei_wakeup_close(kei_wakeup *wakeup)
{
    kei_handle_close(&wakeup->setter);
    kei_handle_close(&wakeup->handle);
}
