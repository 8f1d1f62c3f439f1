/* A cook's progress, messages and summary. */
#include "cooking.h"

#include "base/json.h"
#include "base/system.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>

#define BAR_INTERVAL (50 * KEI_MILLISECOND)
#define LINE_INTERVAL (10 * KEI_SECOND)

enum {
    BAR_WIDTH = 24
};

const char *cli_outcome_text(kei_outcome outcome)
{
    static const char *const texts[] = { "pending", "unchanged", "cached", "cooked", "failed" };
    return texts[outcome];
}

void cli_cooking_clear_bar(cli_cooking *cooking)
{
    if (cooking->bar_is_up)
        fputs("\r\033[K", stderr);
    cooking->bar_is_up = false;
}

/* The terminal is told not to wrap, so that a long name cannot leave lines behind. */
static void draw_bar(cli_cooking *cooking, const kei_source_report *report)
{
    kei_buffer text = { 0 };
    kei_buffer_text(&text, "\r\033[?7l[");
    for (size_t i = 0; i < BAR_WIDTH; i++)
        kei_buffer_u8(&text, i * report->total < report->done * BAR_WIDTH ? '#' : '.');
    kei_buffer_format(&text, "] %zu/%zu ", report->done, report->total);
    kei_buffer_printable(&text, report->name);
    kei_buffer_text(&text, "\033[K\033[?7h");
    fputs(kei_buffer_string(&text), stderr);
    kei_buffer_free(&text);
    cooking->bar_is_up = true;
}

static void show_progress(cli_cooking *cooking, const kei_source_report *report)
{
    const int64_t waited =
        report->ended - (cooking->progress_shown ? cooking->progress_shown : cooking->started);
    if (waited < (cooking->on_terminal ? BAR_INTERVAL : LINE_INTERVAL))
        return;
    cooking->progress_shown = report->ended;
    if (cooking->on_terminal)
        draw_bar(cooking, report);
    else
        fprintf(stderr, "%zu of %zu sources done\n", report->done, report->total);
}

static void start_object(kei_buffer *list)
{
    kei_buffer_text(list, list->size > 0 ? ", {" : "{");
}

static void put_member(kei_buffer *out, const char *lead, const char *text)
{
    kei_buffer_text(out, lead);
    kei_buffer_json_string(out, text);
}

void cli_message_json(kei_buffer *out, const ke_message *message)
{
    put_member(out, "\"severity\": ", ke_severity_text(message->severity));
    put_member(out, ", \"path\": ", message->path);
    kei_buffer_format(out, ", \"line\": %u, \"column\": %u", message->line, message->column);
    put_member(out, ", \"message\": ", message->text);
}

void cli_cooking_on_message(void *user, const ke_message *message)
{
    cli_cooking *cooking = user;
    cli_cooking_clear_bar(cooking);
    cli_diagnose(ke_severity_text(message->severity), message->path, message->line, message->column,
                 message->text);
    if (!cooking->arguments->json)
        return;
    start_object(&cooking->messages);
    cli_message_json(&cooking->messages, message);
    kei_buffer_text(&cooking->messages, "}");
}

/* Prints "<verb> <name>: <reason>", or with --json adds the same to `list`. */
static void account_for(cli_cooking *cooking, kei_buffer *list, const char *verb, const char *name,
                        const char *reason)
{
    if (cooking->arguments->json) {
        start_object(list);
        put_member(list, "\"name\": ", name);
        put_member(list, ", \"outcome\": ", verb);
        put_member(list, ", \"reason\": ", reason);
        kei_buffer_text(list, "}");
        return;
    }
    kei_buffer line = { 0 };
    kei_buffer_format(&line, "%s ", verb);
    kei_buffer_printable(&line, name);
    kei_buffer_text(&line, ": ");
    kei_buffer_printable(&line, reason);
    kei_buffer_text(&line, "\n");
    cli_cooking_clear_bar(cooking);
    cli_flush(&line);
}

void cli_cooking_on_source(void *user, const kei_source_report *report)
{
    cli_cooking *cooking = user;
    if (cooking->explain)
        account_for(cooking, &cooking->explanations, cli_outcome_text(report->outcome),
                    report->name, report->reason);
    show_progress(cooking, report);
}

void cli_cooking_on_skipped(void *user, const char *path, const char *reason)
{
    cli_cooking *cooking = user;
    account_for(cooking, &cooking->skipped, "skipped", path, reason);
}

static void put_list(kei_buffer *out, const char *key, kei_buffer *items)
{
    kei_buffer_format(out, ", \"%s\": [%s]", key, kei_buffer_string(items));
    items->size = 0;
}

static void put_json_summary(kei_buffer *out, cli_cooking *cooking, int status, const char *more)
{
    const ke_cook_summary *summary = &cooking->summary;
    kei_buffer_format(out,
                      "{\"ok\": %s, \"cooked\": %" PRIu64 ", \"cached\": %" PRIu64
                      ", \"unchanged\": %" PRIu64 ", \"failed\": %" PRIu64 ", \"skipped\": %" PRIu64
                      ", \"absorbed\": %" PRIu64 ", \"assets\": %" PRIu64 ", \"bytes\": %" PRIu64
                      ", \"warnings\": %" PRIu64 ", \"seconds\": %.3f",
                      status == CLI_SUCCESS ? "true" : "false", summary->cooked, summary->cached,
                      summary->unchanged, summary->failed, summary->skipped, summary->absorbed,
                      summary->assets, summary->bytes, summary->warnings,
                      (double)(kei_now() - cooking->started) / KEI_SECOND);
    put_member(out, ", \"output\": ", kei_pipeline_output(cooking->pipeline));
    put_list(out, "messages", &cooking->messages);
    if (cooking->explain)
        put_list(out, "explanations", &cooking->explanations);
    if (cooking->options.listener.skipped)
        put_list(out, "skippedFiles", &cooking->skipped);
    if (more && *more)
        kei_buffer_format(out, ", %s", more);
    kei_buffer_text(out, "}\n");
}

static void put_text_summary(kei_buffer *out, const cli_cooking *cooking)
{
    const ke_cook_summary *summary = &cooking->summary;
    kei_buffer_format(
        out, "%" PRIu64 " cooked, %" PRIu64 " cached, %" PRIu64 " unchanged, %" PRIu64 " failed",
        summary->cooked, summary->cached, summary->unchanged, summary->failed);
    if (summary->skipped > 0)
        kei_buffer_format(out, ", %" PRIu64 " skipped%s", summary->skipped,
                          cooking->options.listener.skipped ? "" : " (see --list-skipped)");
    kei_buffer_format(out, " in %.2f s: %" PRIu64 " %s, %s in ",
                      (double)(kei_now() - cooking->started) / KEI_SECOND, summary->assets,
                      summary->assets == 1 ? "asset" : "assets", cli_size(summary->bytes).text);
    kei_buffer_printable(out, kei_pipeline_output(cooking->pipeline));
    kei_buffer_text(out, "\n");
}

int cli_cooking_summarise(cli_cooking *cooking, int status, const char *more_json)
{
    kei_buffer text = { 0 };
    if (cooking->arguments->json)
        put_json_summary(&text, cooking, status, more_json);
    else
        put_text_summary(&text, cooking);
    return cli_flush(&text) ? status : CLI_FAILURE;
}
