#include "os/system.h"

#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

#ifdef __APPLE__
#define UTF8_LOCALE "en_US.UTF-8"
#else
#define UTF8_LOCALE "C.UTF-8"
#endif

int64_t kei_now(void)
{
    return (int64_t)kei_os_clock();
}

int64_t kei_time_of_day(void)
{
    return time(NULL) * KEI_SECOND;
}

void kei_sleep(int64_t nanoseconds)
{
    struct timespec left = { nanoseconds / KEI_SECOND, nanoseconds % KEI_SECOND };
    while (nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}

void kei_environment_remove(const char *name)
{
    unsetenv(name);
}

kei_handle kei_locale_enter_utf8(void)
{
    const locale_t utf8 = newlocale(LC_CTYPE_MASK, UTF8_LOCALE, (locale_t)0);
    return utf8 ? (kei_handle)uselocale(utf8) : NULL;
}

void kei_locale_leave(kei_handle previous)
{
    if (previous)
        freelocale(uselocale((locale_t)previous));
}

/* The signal is blocked and then taken, since its handler is shared by all threads. */
void kei_call_ignoring_broken_pipes(void (*call)(void *context), void *context)
{
    sigset_t broken_pipe;
    sigset_t before;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, &before);
    call(context);
    sigtimedwait(&broken_pipe, NULL, &(struct timespec){ 0 });
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

FILE *kei_open_null_stream(void)
{
    return fopen("/dev/null", "we");
}
