#include "os/windows/quote.h"

#include <string.h>

#define PLAIN_IN_BATCH "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+-./:\\_"

/* Backslashes are special only before a quote, where they are doubled. */
static void append_quoted(kei_buffer *line, const char *argument, const char *quote,
                          const char *percent)
{
    kei_buffer_text(line, "\"");
    for (const char *at = argument;; at++) {
        const size_t backslashes = strspn(at, "\\");
        kei_buffer_append(line, at, backslashes);
        if (at[backslashes] == '"' || !at[backslashes])
            kei_buffer_append(line, at, backslashes);
        at += backslashes;
        if (!*at)
            break;
        if (*at == '"' || *at == '%')
            kei_buffer_text(line, *at == '"' ? quote : percent);
        else
            kei_buffer_append(line, at, 1);
    }
    kei_buffer_text(line, "\"");
}

void kei_quote_argument(kei_buffer *line, const char *argument)
{
    if (*argument && !strpbrk(argument, " \t\n\v\"*?"))
        kei_buffer_text(line, argument);
    else
        append_quoted(line, argument, "\\\"", "%");
}

/* A doubled quote keeps cmd.exe within the quotes. A percent sign cannot be escaped there, so it is
 * followed by an empty slice of a variable, which keeps it from starting a variable's name. */
bool kei_quote_batch_argument(kei_buffer *line, const char *argument)
{
    if (strpbrk(argument, "\r\n"))
        return false;
    if (*argument && !argument[strspn(argument, PLAIN_IN_BATCH)])
        kei_buffer_text(line, argument);
    else
        append_quoted(line, argument, "\"\"", "%%cd:~,%");
    return true;
}
