#include "os/plain/newer_calls.h"

#include "os/system.h"
#include "runtime/bytes.h"

#include <limits.h>

#undef recvmsg

int kei_close_on_exec(int descriptor)
{
    if (descriptor >= 0)
        fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    return descriptor;
}

int kei_close_pair_on_exec(int result, const int ends[2])
{
    for (size_t i = 0; result == 0 && i < 2; i++)
        kei_close_on_exec(ends[i]);
    return result;
}

ssize_t kei_receive_closing_on_exec(int socket, struct msghdr *message)
{
    const ssize_t size = recvmsg(socket, message, 0);
    const struct cmsghdr *files = size > 0 ? CMSG_FIRSTHDR(message) : NULL;
    if (!files || files->cmsg_type != SCM_RIGHTS)
        return size;
    for (size_t at = CMSG_LEN(0); at < files->cmsg_len; at += sizeof(int)) {
        int descriptor;
        memcpy(&descriptor, (const char *)files + at, sizeof descriptor);
        kei_close_on_exec(descriptor);
    }
    return size;
}

/* It rounds up, or the caller would spin through the last millisecond. */
int kei_poll_for(struct pollfd *items, size_t count, const struct timespec *limit)
{
    int64_t milliseconds = -1;
    if (limit)
        milliseconds =
            limit->tv_sec * 1000 + (limit->tv_nsec + KEI_MILLISECOND - 1) / KEI_MILLISECOND;
    return poll(items, (nfds_t)count, (int)KEI_MIN(milliseconds, INT_MAX));
}

/* Only SIGPIPE is ever asked for. */
void kei_take_pending_signal(const sigset_t *signals)
{
    sigset_t pending;
    int taken;
    if (sigpending(&pending) == 0 && sigismember(&pending, SIGPIPE))
        sigwait(signals, &taken);
}
