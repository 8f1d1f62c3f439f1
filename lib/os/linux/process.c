/* What starting a process needs beyond POSIX. */
#include "os/posix/native.h"

#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>

void kei_close_descriptors_from(int first)
{
    closefrom(first);
}

void kei_prepare_worker(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* Keep one job's memory for the next, which then need not fault it in again. */
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 96 << 20);
}

void kei_execute(char *const *arguments, char *const *environment)
{
    execvpe(arguments[0], arguments, environment);
}

const char *kei_signal_text(int number)
{
    const char *text = sigdescr_np(number);
    return text ? text : "an unknown signal";
}

/* Opened afresh, so that not waiting is our own affair and not also Make's. */
bool kei_reopen_pipe(const int inherited[2], int own[2])
{
    struct stat ends[2];
    if (fstat(inherited[0], &ends[0]) != 0 || fstat(inherited[1], &ends[1]) != 0 ||
        ends[0].st_ino != ends[1].st_ino)
        return false;
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", inherited[0]);
    own[0] = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    own[1] = fcntl(own[0], F_DUPFD_CLOEXEC, 0);
    return true;
}
