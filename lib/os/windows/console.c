#include "os/console.h"

#include "os/windows/native.h"

#include <fcntl.h>
#include <io.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

/* The C library's own parser, which no header declares. CommandLineToArgvW would load shell32 into
 * every worker. */
int __wgetmainargs(int *count, wchar_t ***words, wchar_t ***environment, int expand_wildcards,
                   int *new_mode);

static void (*_Atomic interrupt_handler)(void);
static UINT former_code_page;

/* The console outlives us. */
static void restore_code_page(void)
{
    if (former_code_page)
        SetConsoleOutputCP(former_code_page);
}

/* Those that main is given have lost every letter that the system's code page lacks. */
static void read_arguments(int *count, char ***words)
{
    int wide_count;
    wchar_t **wide = NULL;
    wchar_t **environment;
    __wgetmainargs(&wide_count, &wide, &environment, false, &(int){ 0 });
    char **narrow = wide ? calloc((size_t)wide_count + 1, sizeof *narrow) : NULL;
    if (!narrow)
        abort();
    for (int i = 0; i < wide_count; i++) {
        narrow[i] = kei_narrow_copy(wide[i]);
        if (!narrow[i])
            abort();
    }
    *count = wide_count;
    *words = narrow;
}

static BOOL WINAPI on_control(DWORD kind)
{
    void (*const handler)(void) = atomic_exchange(&interrupt_handler, NULL);
    if (handler)
        handler();
    else
        restore_code_page();
    /* When the window closes, we are ended as soon as this returns, or else after five seconds. */
    if (handler && kind == CTRL_CLOSE_EVENT)
        Sleep(INFINITE);
    return handler != NULL;
}

void kei_console_start(int *count, char ***words)
{
    read_arguments(count, words);
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    setvbuf(stderr, NULL, _IONBF, 0); /* msvcrt buffers it in a pipe or a file */
    former_code_page = GetConsoleOutputCP();
    SetConsoleOutputCP(CP_UTF8);
    atexit(restore_code_page);
    SetConsoleCtrlHandler(on_control, TRUE);
    SetErrorMode(SEM_FAILCRITICALERRORS);
}

bool kei_console_is_terminal(void)
{
    HANDLE console = GetStdHandle(STD_ERROR_HANDLE);
    DWORD mode;
    return GetConsoleMode(console, &mode) &&
           SetConsoleMode(console,
                          mode | ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

ke_status kei_console_write(ke_bytes bytes, ke_error *err)
{
    if ((bytes.size == 0 || fwrite(bytes.data, 1, bytes.size, stdout) == bytes.size) &&
        fflush(stdout) == 0)
        return KE_OK;
    const DWORD code = GetLastError();
    const ke_status status = kei_fail_last_error(err, "standard output", "write it");
    return code == ERROR_BROKEN_PIPE || code == ERROR_NO_DATA ? KE_ERR_CANCELLED : status;
}

void kei_console_on_interrupt(void (*handler)(void))
{
    interrupt_handler = handler;
}
