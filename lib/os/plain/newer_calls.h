/* What POSIX.1-2024 added and macOS lacks, made of older calls. The build includes this at the top
 * of each file of posix/ and plain/.
 *
 * A descriptor is marked close-on-exec a moment after it is made. That is enough for our own
 * children, which close all that they inherit. */
#ifndef KE_OS_PLAIN_NEWER_CALLS_H
#define KE_OS_PLAIN_NEWER_CALLS_H

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

/* Gives its argument, and passes over a negative one. */
int kei_close_on_exec(int descriptor);

/* The same for both ends, where `result` is 0. */
int kei_close_pair_on_exec(int result, const int ends[2]);

ssize_t kei_receive_closing_on_exec(int socket, struct msghdr *message);

/* These take no mask of signals, and the second never waits. */
int kei_poll_for(struct pollfd *items, size_t count, const struct timespec *limit);
void kei_take_pending_signal(const sigset_t *signals);

#undef SOCK_CLOEXEC
#define SOCK_CLOEXEC 0

/* Each takes it that the flags ask for close-on-exec, and for nothing else. */
#define accept4(listener, address, size, flags) kei_close_on_exec(accept(listener, address, size))
#define dup3(from, to, flags) kei_close_on_exec(dup2(from, to))
#define pipe2(ends, flags) kei_close_pair_on_exec(pipe(ends), ends)
#define recvmsg(socket, message, flags) kei_receive_closing_on_exec(socket, message)
#define socket(family, type, protocol) kei_close_on_exec(socket(family, type, protocol))
#define socketpair(family, type, protocol, ends) \
    kei_close_pair_on_exec(socketpair(family, type, protocol, ends), ends)

#define ppoll(items, count, limit, signals) kei_poll_for(items, count, limit)
#define sigtimedwait(signals, details, limit) kei_take_pending_signal(signals)

extern char **environ; /* NOLINT(readability-redundant-declaration): only glibc declares it */

#endif
