/* What starting a process needs beyond POSIX. */
#include "os/posix/native.h"

#include "os/command.h"
#include "os/system.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>

#define ORPHAN_POLL_INTERVAL (200 * KEI_MILLISECOND)

void kei_close_descriptors_from(int first)
{
    closefrom(first);
}

/* The worker leads a group of its own, which holds all that it started. */
static void *end_when_orphaned(void *parent)
{
    while (getppid() == *(const pid_t *)parent)
        kei_sleep(ORPHAN_POLL_INTERVAL);
    kill(-getpid(), SIGKILL);
    return NULL;
}

void kei_prepare_worker(void)
{
    static pid_t parent;
    parent = getppid();
    /* A stack counts towards the worker's memory. */
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 256 << 10);
    pthread_t guard;
    pthread_create(&guard, &attributes, end_when_orphaned, &parent);
    pthread_attr_destroy(&attributes);
}

void kei_execute(char *const *arguments, char *const *environment)
{
    kei_path found;
    const bool is_path = strchr(arguments[0], '/') != NULL;
    if (!is_path && !kei_program_find(&found, arguments[0], ".", NULL, NULL)) {
        errno = ENOENT;
        return;
    }
    environ = (char **)environment;
    execvp(is_path ? arguments[0] : found.text, arguments);
}

const char *kei_signal_text(int number)
{
    return strsignal(number);
}

/* Each of our own descriptors is close-on-exec, and none that we inherited can be. */
static bool is_inherited(int descriptor, int unwanted_mode)
{
    return fcntl(descriptor, F_GETFD) == 0 &&
           (fcntl(descriptor, F_GETFL) & O_ACCMODE) != unwanted_mode;
}

bool kei_reopen_pipe(const int inherited[2], int own[2])
{
    if (!is_inherited(inherited[0], O_WRONLY) || !is_inherited(inherited[1], O_RDONLY))
        return false;
    for (size_t i = 0; i < 2; i++)
        own[i] = fcntl(inherited[i], F_DUPFD_CLOEXEC, 0);
    return true;
}
