/* Observing needs no privilege. A seccomp filter stops a program only at the calls that take a
 * path, and ptrace reads those. (Seccomp's own notifications would let a signal fail a plain `stat`
 * with EINTR.) */
#include "os/tracer.h"

#include "base/buffer.h"
#include "base/text.h"
#include "os/linux/seccomp.h"
#include "os/posix/native.h"
#include "runtime/bytes.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#define SMALLEST_PAGE 4096

/* Reading a call ------------------------------------------------------------------------------ */

typedef struct tracer {
    kei_observer *observer;
    kei_buffer tracees; /* the ids of threads */
    int stopped;        /* the one in hand */
    bool serves;        /* one has listened, so a connection is taken to be to that one */
} tracer;

static void lose_sight(const tracer *self, const char *how)
{
    if (!self->observer->blind_spot)
        self->observer->blind_spot = how;
    self->observer->may_have_hindered = true;
}

/* A bad pointer or descriptor fails the call itself, and a thread that was killed makes none. */
static bool check_access(const tracer *self, bool succeeded)
{
    if (!succeeded && errno != EFAULT && errno != ESRCH && errno != ENOENT)
        lose_sight(self, "could not be observed");
    return succeeded;
}

static bool read_memory(const tracer *self, uint64_t address, void *data, size_t size)
{
    const struct iovec local = { data, size };
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): it points into another process */
    const struct iovec remote = { (void *)(uintptr_t)address, size };
    return check_access(self, process_vm_readv(self->stopped, &local, 1, &remote, 1, 0) >= 0);
}

/* A page at a time, since the next may not be mapped. */
static bool read_string(const tracer *self, uint64_t address, kei_path *out)
{
    for (size_t done = 0; done < KEI_PATH_LIMIT;) {
        const size_t in_page = SMALLEST_PAGE - (address + done) % SMALLEST_PAGE;
        const size_t size = KEI_MIN(in_page, KEI_PATH_LIMIT - done);
        if (!read_memory(self, address + done, out->text + done, size))
            return false;
        if (memchr(out->text + done, '\0', size))
            return true;
        done += size;
    }
    return false;
}

/* `link` is in the thread's folder of /proc. False for a pipe or a socket. */
static bool read_own_link(const tracer *self, const char *link, kei_path *out)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", self->stopped, link);
    return check_access(self, kei_path_read_link(out, path)) && out->text[0] == '/';
}

static bool read_descriptor(const tracer *self, int descriptor, kei_path *out)
{
    char link[32];
    snprintf(link, sizeof link, "fd/%d", descriptor);
    return read_own_link(self, descriptor == AT_FDCWD ? "cwd" : link, out);
}

/* Paths that mean something else in each process. */
static void make_impersonal(const tracer *self, kei_path *path)
{
    static const char *const forms[][2] = {
        { "/proc/self/", "" },
        { "/proc/thread-self/", "" },
        { "/dev/fd/", "fd/" },
        { "/dev/std", "none/" }, /* we opened these ourselves, or saw them opened */
    };
    for (size_t i = 0; i < KEI_COUNT(forms); i++) {
        if (!kei_starts_with(path->text, forms[i][0]))
            continue;
        kei_path own;
        snprintf(own.text, sizeof own.text, "/proc/%d/%s", self->stopped, forms[i][1]);
        kei_path_join(&own, own.text, path->text + strlen(forms[i][0]));
        *path = own;
    }
}

static bool read_path(const tracer *self, const kei_system_call *call, const uint64_t *arguments,
                      kei_path *out)
{
    kei_path spelt;
    spelt.text[0] = '\0';
    if (call->path != KEI_NO_ARGUMENT &&
        (!read_string(self, arguments[call->path], &spelt) || !*spelt.text))
        return false;
    out->text[0] = '\0';
    const int folder = call->folder == KEI_NO_ARGUMENT ? AT_FDCWD : (int)arguments[call->folder];
    if (spelt.text[0] != '/' && !read_descriptor(self, folder, out))
        return false;
    kei_path_join(out, out->text, spelt.text);
    make_impersonal(self, out);
    return true;
}

/* Reporting to the observer ------------------------------------------------------------------- */

static void report(const tracer *self, kei_access access, const char *path)
{
    self->observer->access(self->observer->user, access, path);
}

static void on_open(const tracer *self, const char *path, uint64_t flags)
{
    const uint64_t mode = flags & O_ACCMODE;
    if (flags & (O_PATH | O_DIRECTORY)) {
        report(self, KEI_ACCESS_EXAMINE, path);
        return;
    }
    if (flags & O_TRUNC)
        report(self, KEI_ACCESS_EMPTY, path);
    else if (flags & O_CREAT || mode == O_WRONLY)
        report(self, KEI_ACCESS_MODIFY, path);
    if (mode != O_WRONLY)
        report(self, KEI_ACCESS_READ, path);
}

static void on_run(const tracer *self, const char *path)
{
    struct stat status;
    const bool is_privileged = stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
                               (status.st_mode & (S_ISUID | S_ISGID) ||
                                getxattr(path, "security.capability", NULL, 0) > 0);
    if (is_privileged)
        lose_sight(self, "ran a privileged program");
    report(self, KEI_ACCESS_RUN, path);
}

/* The bytes are then read under their new name. */
static void on_second_name(const tracer *self, const kei_system_call *call,
                           const uint64_t *arguments, const char *first)
{
    report(self, KEI_ACCESS_READ, first);
    if (call->kind == KEI_CALL_MOVE)
        report(self, KEI_ACCESS_UNLINK, first);
    kei_path second;
    if (read_path(self, call, arguments + call->path + 1, &second))
        report(self, KEI_ACCESS_UNLINK, second.text);
}

static void on_path(const tracer *self, const kei_system_call *call, const uint64_t *arguments)
{
    kei_path path;
    if (!read_path(self, call, arguments, &path))
        return;
    uint64_t flags = arguments[call->path + 1];
    if (call->kind == KEI_CALL_OPEN2 && !read_memory(self, flags, &flags, sizeof flags))
        return;
    if (call->kind == KEI_CALL_OPEN || call->kind == KEI_CALL_OPEN2)
        on_open(self, path.text, flags);
    else if (call->kind == KEI_CALL_MOVE || call->kind == KEI_CALL_LINK)
        on_second_name(self, call, arguments, path.text);
    else if (call->kind == KEI_CALL_RUN)
        on_run(self, path.text);
    else
        report(self, (kei_access)call->kind, path.text);
}

typedef union socket_address {
    struct sockaddr any;
    struct sockaddr_un local;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
    char ended[sizeof(struct sockaddr_un) + 1];
} socket_address;

/* The services of the system and the desktop read no files for their clients. */
static bool is_local_server(const socket_address *address)
{
    static const char *const services[] = { "nscd",     "/sss/",    "/systemd/", "/dev/log",
                                            "X11-unix", "ICE-unix", "wayland",   "/bus",
                                            "dbus",     "at-spi",   "pulse",     "pipewire",
                                            "nvidia" };
    const in_port_t name_service = htons(53);
    if (address->any.sa_family == AF_INET)
        return ntohl(address->v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET &&
               address->v4.sin_port != name_service;
    if (address->any.sa_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr) &&
               address->v6.sin6_port != name_service;
    const char *name = address->local.sun_path + !address->local.sun_path[0];
    for (size_t i = 0; i < KEI_COUNT(services); i++) {
        if (strstr(name, services[i]))
            return false;
    }
    return address->any.sa_family == AF_UNIX;
}

static void on_connect(const tracer *self, const uint64_t *arguments)
{
    socket_address address = { .ended = { 0 } };
    const size_t size = KEI_MIN((socklen_t)arguments[2], sizeof address.local);
    if (!self->serves && read_memory(self, arguments[1], &address, size) &&
        is_local_server(&address))
        lose_sight(self, "used a server on this machine");
}

static void on_call(tracer *self)
{
    struct __ptrace_syscall_info info = { 0 };
    if (!check_access(self, ptrace(PTRACE_GET_SYSCALL_INFO, self->stopped, sizeof info, &info) > 0))
        return;
    const kei_system_call *call = kei_system_call_find(info.arch, info.seccomp.nr);
    if (!call)
        lose_sight(self, "ran a program for another processor");
    else if (call->kind == KEI_CALL_DEBUG)
        lose_sight(self, "ran a debugger or a leak checker");
    else if (call->kind == KEI_CALL_CONFINE)
        lose_sight(self, "entered a sandbox");
    else if (call->kind == KEI_CALL_LISTEN)
        self->serves = true;
    else if (call->kind == KEI_CALL_CONNECT)
        on_connect(self, info.seccomp.args);
    else
        on_path(self, call, info.seccomp.args);
}

/* Following the threads ----------------------------------------------------------------------- */

static int *find_tracee(const tracer *self, int thread)
{
    for (size_t i = 0; i < KEI_LENGTH(&self->tracees, int); i++) {
        if (KEI_ITEMS(&self->tracees, int)[i] == thread)
            return &KEI_ITEMS(&self->tracees, int)[i];
    }
    return NULL;
}

static void forget_tracee(tracer *self, int thread)
{
    int *place = find_tracee(self, thread);
    if (place) {
        *place = KEI_ITEMS(&self->tracees, int)[KEI_LENGTH(&self->tracees, int) - 1];
        self->tracees.size -= sizeof thread;
    }
}

/* The kernel opens a script's interpreter by itself. And a thread that runs a program takes its
 * process's id, and is not heard of again under its own. */
static void on_program_started(tracer *self)
{
    unsigned long former = 0;
    if (ptrace(PTRACE_GETEVENTMSG, self->stopped, NULL, &former) == 0 &&
        (int)former != self->stopped)
        forget_tracee(self, (int)former);
    kei_path program;
    if (read_own_link(self, "exe", &program))
        report(self, KEI_ACCESS_READ, program.text);
}

static void on_stop(tracer *self, int status)
{
    const int event = status >> 16;
    const long signal = WSTOPSIG(status);
    if (!find_tracee(self, self->stopped))
        KEI_PUSH(&self->tracees, self->stopped);
    if (event == PTRACE_EVENT_SECCOMP)
        on_call(self);
    else if (event == PTRACE_EVENT_EXEC)
        on_program_started(self);
    if (event == PTRACE_EVENT_STOP && signal != SIGTRAP)
        ptrace(PTRACE_LISTEN, self->stopped, NULL, NULL); /* it stays stopped until SIGCONT */
    else
        ptrace(PTRACE_CONT, self->stopped, NULL, event == 0 ? signal : 0L);
}

static void end_tracees(const tracer *self)
{
    for (size_t i = 0; i < KEI_LENGTH(&self->tracees, int); i++)
        kill(KEI_ITEMS(&self->tracees, int)[i], SIGKILL);
    int status;
    for (int thread; (thread = (int)TEMP_FAILURE_RETRY(waitpid(-1, &status, __WALL))) > 0;) {
        if (WIFSTOPPED(status))
            kill(thread, SIGKILL);
    }
}

/* A container may have no /proc, or its host's, where our ids are those of other processes. */
static bool has_own_proc(void)
{
    kei_path id;
    return kei_path_read_link(&id, "/proc/self") && strtol(id.text, NULL, 10) == getpid();
}

const char kei_tracer_excuse[] = "could not be observed, since ptrace is not allowed here";

bool kei_tracer_attach(int child)
{
    const long options = PTRACE_O_TRACESECCOMP | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                         PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL;
    return has_own_proc() && ptrace(PTRACE_SEIZE, child, NULL, options) == 0;
}

int kei_tracer_follow(int child, kei_observer *observer)
{
    tracer self = { .observer = observer };
    int status = 0;
    while ((self.stopped = (int)TEMP_FAILURE_RETRY(waitpid(-1, &status, __WALL))) > 0) {
        if (WIFSTOPPED(status)) {
            on_stop(&self, status);
            continue;
        }
        forget_tracee(&self, self.stopped);
        if (self.stopped == child)
            break;
    }
    end_tracees(&self);
    kei_buffer_free(&self.tracees);
    return status;
}
