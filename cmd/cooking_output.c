/* A cook's progress, messages and summary. */
#include "cooking.h"

#include "base/json.h"
#include "base/system.h"
#include "base/text.h"
#include "remote/remote.h"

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
    put_member(out, "\"severity\": ", ke_severity_name(message->severity));
    put_member(out, ", \"path\": ", message->path);
    kei_buffer_format(out, ", \"line\": %u, \"column\": %u", message->line, message->column);
    put_member(out, ", \"message\": ", message->text);
}

void cli_cooking_on_message(void *user, const ke_message *message)
{
    cli_cooking *cooking = user;
    cli_cooking_clear_bar(cooking);
    cli_diagnose(ke_severity_name(message->severity), message->path, message->line, message->column,
                 message->text);
    if (!cooking->arguments->json)
        return;
    start_object(&cooking->messages);
    cli_message_json(&cooking->messages, message);
    kei_buffer_text(&cooking->messages, "}");
}

int cli_cooking_fail(cli_cooking *cooking, const ke_error *err)
{
    ke_error copy = *err;
    ke_message message = { .severity = KE_SEVERITY_ERROR,
                           .line = err->line,
                           .column = err->column };
    message.text = cli_split_error(&copy, &message.path);
    cli_cooking_on_message(cooking, &message);
    return err->status == KE_ERR_CONFIG ? CLI_USAGE : CLI_FAILURE;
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
    if (cooking->options.listener.stage)
        cli_trace_source(&cooking->trace, report);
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

static void put_count(kei_buffer *out, const char *key, uint64_t count)
{
    kei_buffer_format(out, ", \"%s\": %" PRIu64, key, count);
}

static void put_json_remote(kei_buffer *out, kei_remote *remote)
{
    const kei_remote_counts counts = kei_remote_count(remote);
    kei_buffer_format(out, ", \"remote\": {\"ok\": %s", counts.troubled ? "false" : "true");
    put_count(out, "fetched", counts.fetched);
    put_count(out, "missed", counts.missed);
    put_count(out, "uploaded", counts.uploaded);
    put_count(out, "bytesFetched", counts.bytes_fetched);
    put_count(out, "bytesUploaded", counts.bytes_uploaded);
    kei_buffer_text(out, "}");
}

static double seconds_so_far(const cli_cooking *cooking)
{
    return (double)(kei_now() - cooking->started) / KEI_SECOND;
}

static void put_json_summary(kei_buffer *out, cli_cooking *cooking, int status, const char *more)
{
    const ke_cook_summary *summary = &cooking->summary;
    kei_buffer_format(out, "{\"ok\": %s", status == CLI_SUCCESS ? "true" : "false");
    put_count(out, "cooked", summary->cooked);
    put_count(out, "cached", summary->cached);
    put_count(out, "unchanged", summary->unchanged);
    put_count(out, "failed", summary->failed);
    put_count(out, "copied", summary->copied);
    put_count(out, "skipped", summary->skipped);
    put_count(out, "absorbed", summary->absorbed);
    put_count(out, "assets", summary->assets);
    put_count(out, "bytes", summary->bytes);
    put_count(out, "warnings", summary->warnings);
    kei_buffer_format(out, ", \"seconds\": %.3f", seconds_so_far(cooking));
    if (kei_pipeline_remote(cooking->pipeline))
        put_json_remote(out, kei_pipeline_remote(cooking->pipeline));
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
    kei_buffer_format(out, " in %.2f s: ", seconds_so_far(cooking));
    const kei_shard shard = cooking->options.shard;
    if (shard.count > 0) {
        kei_buffer_format(out, "shard %u of %u", shard.number, shard.count);
    } else {
        kei_buffer_format(out, "%" PRIu64 " %s, %s in ", summary->assets,
                          summary->assets == 1 ? "asset" : "assets", cli_size(summary->bytes).text);
        kei_buffer_printable(out, kei_pipeline_output(cooking->pipeline));
    }
    kei_buffer_text(out, "\n");
    if (kei_pipeline_remote(cooking->pipeline)) {
        const kei_remote_counts counts = kei_remote_count(kei_pipeline_remote(cooking->pipeline));
        kei_buffer_format(out,
                          "remote cache: %" PRIu64 " fetched (%s), %" PRIu64 " uploaded (%s)\n",
                          counts.fetched, cli_size(counts.bytes_fetched).text, counts.uploaded,
                          cli_size(counts.bytes_uploaded).text);
    }
}

int cli_cooking_summarise(cli_cooking *cooking, int status, const char *more_json)
{
    if (kei_pipeline_remote(cooking->pipeline))
        kei_remote_flush(kei_pipeline_remote(cooking->pipeline));
    kei_buffer text = { 0 };
    if (cooking->arguments->json)
        put_json_summary(&text, cooking, status, more_json);
    else
        put_text_summary(&text, cooking);
    return cli_flush(&text) ? status : CLI_FAILURE;
}
