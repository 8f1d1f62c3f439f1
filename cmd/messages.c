/* Messages and errors, and the part of the JSON that is the same for every command. */
#include "cli.h"

#include "project/messages.h"
#include "redact.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

json_t *cli_message_json(const ke_message *message)
{
    json_t *json = json_pack("{s:s}", "severity", ke_severity_name(message->severity));
    kei_json_set(&json, "path", kei_json_text(message->path));
    kei_json_set(&json, "line", json_integer(message->line));
    kei_json_set(&json, "column", json_integer(message->column));
    kei_json_set(&json, "message", kei_json_text(message->text));
    return json;
}

void cli_print_event(const char *event, json_t *details)
{
    kei_buffer line = { 0 };
    kei_json_stream_open(&line, NULL, '{');
    kei_json_stream(&line, "event", json_string(event));
    kei_json_stream_members(&line, details);
    kei_buffer_text(&line, "}\n");
    cli_flush(&line);
}

static bool writes_events(const cli_arguments *arguments)
{
    return arguments->command && arguments->command->writes_events;
}

static void report_unredacted(const cli_arguments *arguments, const ke_message *message)
{
    cli_print_message(message);
    if (!arguments->json)
        return;
    kei_json_stream(&arguments->pending->messages, NULL, cli_message_json(message));
    if (writes_events(arguments))
        cli_print_event("message", cli_message_json(message));
}

void cli_report(const cli_arguments *arguments, const ke_message *message)
{
    kei_buffer path = { 0 };
    kei_buffer text = { 0 };
    ke_message redacted = *message;
    redacted.path = cli_redact(&path, message->path);
    redacted.text = cli_redact(&text, message->text);
    if (text.failed)
        redacted.text = "out of memory";
    report_unredacted(arguments, &redacted);
    kei_buffer_free(&path);
    kei_buffer_free(&text);
}

void cli_note(const cli_arguments *arguments, const char *path, const char *text)
{
    cli_report(arguments, &(ke_message){ KE_SEVERITY_NOTE, path, .text = text });
}

/* Errors -------------------------------------------------------------------------------------- */

static void stop_with(const cli_arguments *arguments, const char *error)
{
    if (arguments->json && arguments->pending->error.size == 0)
        cli_redact(&arguments->pending->error, error);
}

int cli_usage_error(const cli_arguments *arguments, const char *format, ...)
{
    char text[1024];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    cli_report(arguments, &(ke_message){ KE_SEVERITY_ERROR, .text = text });
    if (arguments->command)
        fprintf(stderr, "See 'ke-assets %s --help'.\n", arguments->command->name);
    else
        fputs("See 'ke-assets --help'.\n", stderr);
    stop_with(arguments, text);
    return CLI_USAGE;
}

int cli_fail(const cli_arguments *arguments, const ke_error *err)
{
    ke_error copy = *err;
    const ke_message message = kei_message_of_error(&copy);
    cli_report(arguments, &message);
    stop_with(arguments, err->message);
    return err->status == KE_ERR_CONFIG || err->status == KE_ERR_ARGUMENT ? CLI_USAGE : CLI_FAILURE;
}

int cli_fail_memory(const cli_arguments *arguments)
{
    return cli_fail(arguments, &(ke_error){ KE_ERR_MEMORY, .message = "out of memory" });
}

/* The result ---------------------------------------------------------------------------------- */

void cli_start_json(const cli_arguments *arguments, int status, kei_buffer *out)
{
    cli_pending *pending = arguments->pending;
    const bool stopped = pending->error.size > 0;
    kei_json_stream_open(out, NULL, '{');
    if (writes_events(arguments))
        kei_json_stream(out, "event", json_string(stopped ? "error" : "published"));
    kei_json_stream(out, "ok", json_boolean(status == CLI_SUCCESS));
    if (stopped)
        kei_json_stream(out, "error", kei_json_text(kei_buffer_string(&pending->error)));
    kei_json_stream_items(out, "messages", &pending->messages);
    pending->error.size = 0;
}

int cli_finish(const cli_arguments *arguments, int status, kei_buffer *out)
{
    if (arguments->json)
        kei_buffer_text(out, "}\n");
    return cli_flush(out) ? status : CLI_FAILURE;
}

void cli_flush_error(const cli_arguments *arguments)
{
    if (arguments->pending->error.size == 0)
        return;
    kei_buffer out = { 0 };
    cli_start_json(arguments, CLI_FAILURE, &out);
    cli_finish(arguments, CLI_FAILURE, &out);
}
