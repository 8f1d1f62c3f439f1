#include "cli.h"

#include "base/file.h"
#include "base/json.h"
#include "base/text.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool cli_is_terminal(void)
{
    const char *terminal = getenv("TERM");
    return isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
}

static const char *colour_of(const char *severity)
{
    const char *refused = getenv("NO_COLOR");
    if ((refused && *refused) || !cli_is_terminal())
        return NULL;
    if (strcmp(severity, "error") == 0)
        return "1;31";
    return strcmp(severity, "warning") == 0 ? "1;33" : "1;36";
}

void cli_diagnose(const char *severity, const char *path, uint32_t line, uint32_t column,
                  const char *message)
{
    kei_buffer text = { 0 };
    kei_buffer_printable(&text, path ? path : "ke-assets");
    if (line)
        kei_buffer_format(&text, ":%u", line);
    if (line && column)
        kei_buffer_format(&text, ":%u", column);
    const char *colour = colour_of(severity);
    if (colour)
        kei_buffer_format(&text, ": \033[%sm%s:\033[0m ", colour, severity);
    else
        kei_buffer_format(&text, ": %s: ", severity);
    kei_buffer_printable(&text, message);
    fprintf(stderr, "%s\n", text.failed ? "ke-assets: out of memory" : kei_buffer_string(&text));
    kei_buffer_free(&text);

    const char *github = getenv("GITHUB_ACTIONS");
    if (github && strcmp(github, "true") == 0 && strcmp(severity, "note") != 0)
        cli_annotate(severity, path, line, column, message);
}

bool cli_flush(kei_buffer *text)
{
    bool written = !text->failed;
    if (written && text->size > 0)
        written = fwrite(text->data, 1, text->size, stdout) == text->size;
    kei_buffer_free(text);
    written &= fflush(stdout) == 0;
    if (!written && errno != EPIPE) {
        ke_error err;
        kei_fail_errno(&err, "standard output", "write it");
        cli_diagnose("error", NULL, 0, 0, err.message);
    }
    return written;
}

static void write_json_error(const cli_arguments *arguments, const char *message)
{
    if (!arguments->json)
        return;
    kei_buffer text = { 0 };
    kei_buffer_text(&text, "{\"ok\": false, \"error\": ");
    kei_buffer_json_string(&text, message);
    kei_buffer_text(&text, "}\n");
    cli_flush(&text);
}

int cli_usage_error(const cli_arguments *arguments, const char *format, ...)
{
    char message[1024];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    cli_diagnose("error", NULL, 0, 0, message);
    fprintf(stderr, "See 'ke-assets %s --help'.\n", arguments->command->name);
    write_json_error(arguments, message);
    return CLI_USAGE;
}

const char *cli_split_error(ke_error *err, const char **path)
{
    char *colon = strstr(err->message, ": ");
    const size_t length = colon ? (size_t)(colon - err->message) : 0;
    /* Words with spaces between are a path only if they hold a slash or an extension. */
    const bool is_sentence =
        memchr(err->message, ' ', length) && strcspn(err->message, "/.") > length;
    *path = colon && !is_sentence ? err->message : NULL;
    if (!*path)
        return err->message;
    *colon = '\0';
    return colon + 2;
}

int cli_fail(const cli_arguments *arguments, const ke_error *err)
{
    ke_error copy = *err;
    const char *path;
    const char *cause = cli_split_error(&copy, &path);
    cli_diagnose("error", path, err->line, err->column, cause);
    write_json_error(arguments, err->message);
    return err->status == KE_ERR_CONFIG || err->status == KE_ERR_ARGUMENT ? CLI_USAGE : CLI_FAILURE;
}

cli_size_text cli_size(uint64_t bytes)
{
    static const char *const units[] = { "B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB" };
    double value = (double)bytes;
    size_t unit = 0;
    for (; value >= 1024; unit++)
        value /= 1024;
    cli_size_text size;
    snprintf(size.text, sizeof size.text, "%.*f %s", unit > 0, value, units[unit]);
    return size;
}
