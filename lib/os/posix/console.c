#include "os/console.h"

#include "os/posix/native.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void (*_Atomic interrupt_handler)(void);

void kei_console_start(int *count, char ***words) /* NOLINT(readability-non-const-parameter) */
{
    (void)count;
    (void)words;
    /* Where a launcher closed one of them, the next file that we open would get our messages. */
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
        if (fcntl(descriptor, F_GETFD) < 0)
            open("/dev/null", O_RDWR);
    }
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

bool kei_console_is_terminal(void)
{
    const char *terminal = getenv("TERM");
    return isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
}

ke_status kei_console_write(ke_bytes bytes, ke_error *err)
{
    if ((bytes.size == 0 || fwrite(bytes.data, 1, bytes.size, stdout) == bytes.size) &&
        fflush(stdout) == 0)
        return KE_OK;
    const bool reader_has_gone = errno == EPIPE;
    const ke_status status = kei_fail_errno(err, "standard output", "write it");
    return reader_has_gone ? KE_ERR_CANCELLED : status;
}

static void on_signal(int number)
{
    (void)number;
    void (*const handler)(void) = interrupt_handler;
    if (handler)
        handler();
}

void kei_console_on_interrupt(void (*handler)(void))
{
    const struct sigaction action = { .sa_handler = handler ? on_signal : SIG_DFL,
                                      .sa_flags = (int)(SA_RESTART | SA_RESETHAND) };
    interrupt_handler = handler;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}
