/* A cook's progress, messages and summary. */
#include "cooking.h"

#include "base/text.h"
#include "cache/remote/remote.h"
#include "os/system.h"
#include "project/messages.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#define BAR_INTERVAL (50 * KEI_MILLISECOND)
#define LINE_INTERVAL (10 * KEI_SECOND)

enum {
    BAR_WIDTH = 24,
    EXTENSIONS_SHOWN = 60,
};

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

void cli_cooking_on_message(void *user, const ke_message *message)
{
    cli_cooking *cooking = user;
    cli_cooking_clear_bar(cooking);
    cli_report(cooking->arguments, message);
}

int cli_cooking_fail(cli_cooking *cooking, const ke_error *err)
{
    ke_error copy = *err;
    const ke_message message = kei_message_of_error(&copy);
    cli_cooking_on_message(cooking, &message);
    return err->status == KE_ERR_CONFIG ? CLI_USAGE : CLI_FAILURE;
}

void cli_cooking_print_line(cli_cooking *cooking, const char *verb, const char *name,
                            const char *reason)
{
    kei_buffer line = { 0 };
    kei_buffer_format(&line, "%s ", verb);
    kei_buffer_printable(&line, name);
    if (reason) {
        kei_buffer_text(&line, ": ");
        kei_buffer_printable(&line, reason);
    }
    kei_buffer_u8(&line, '\n');
    cli_cooking_clear_bar(cooking);
    cli_flush(&line);
}

static void explain(cli_cooking *cooking, const kei_source_report *report)
{
    const char *outcome = kei_outcome_text(report->outcome);
    if (!cooking->arguments->json) {
        cli_cooking_print_line(cooking, outcome, report->name, report->reason);
        return;
    }
    json_t *json = json_object();
    kei_json_set(&json, "name", kei_json_text(report->name));
    kei_json_set(&json, "outcome", json_string(outcome));
    kei_json_set(&json, "reason", kei_json_text(report->reason));
    kei_json_stream(&cooking->explanations, NULL, json);
}

void cli_cooking_on_source(void *user, const kei_source_report *report)
{
    cli_cooking *cooking = user;
    if (cooking->explain)
        explain(cooking, report);
    if (cooking->options.listener.stage)
        kei_trace_source(&cooking->trace, report);
    show_progress(cooking, report);
}

void cli_cooking_on_skipped(void *user, const char *path, const char *reason)
{
    cli_cooking *cooking = user;
    if (!cooking->arguments->json) {
        cli_cooking_print_line(cooking, "skipped", path, reason);
        return;
    }
    json_t *json =
        json_pack("{s:o, s:o}", "path", kei_json_text(path), "reason", kei_json_text(reason));
    kei_json_stream(&cooking->skipped, NULL, json);
}

void cli_cooking_on_extensions(void *user, const kei_state_extension *rows, size_t count)
{
    cli_cooking *cooking = user;
    cooking->extensions.size = 0;
    kei_buffer_append(&cooking->extensions, rows, count * sizeof *rows);
}

/* The summary --------------------------------------------------------------------------------- */

static json_t *remote_json(kei_remote *remote)
{
    const kei_remote_counts counts = kei_remote_count(remote);
    json_t *json = json_object();
    kei_json_set(&json, "ok", json_boolean(!counts.troubled));
    kei_json_set(&json, "fetched", kei_json_unsigned(counts.fetched));
    kei_json_set(&json, "missed", kei_json_unsigned(counts.missed));
    kei_json_set(&json, "uploaded", kei_json_unsigned(counts.uploaded));
    kei_json_set(&json, "fetchedSize", kei_json_unsigned(counts.bytes_fetched));
    kei_json_set(&json, "uploadedSize", kei_json_unsigned(counts.bytes_uploaded));
    return json;
}

static json_t *extensions_json(const kei_buffer *rows)
{
    json_t *list = json_array();
    for (size_t i = 0; i < KEI_LENGTH(rows, kei_state_extension); i++) {
        const kei_state_extension *row = &KEI_ITEMS(rows, kei_state_extension)[i];
        json_t *json = json_object();
        kei_json_set(&json, "extension", kei_json_text(row->text));
        kei_json_set(&json, "raw", json_integer(row->raw));
        kei_json_set(&json, "skipped", json_integer(row->skipped));
        kei_json_push(&list, json);
    }
    return list;
}

static double seconds_so_far(const cli_cooking *cooking)
{
    return (double)(kei_now() - cooking->started) / KEI_SECOND;
}

static void put_json_summary(kei_buffer *out, cli_cooking *cooking)
{
    const ke_cook_summary *summary = &cooking->summary;
    json_t *json = json_object();
    kei_json_set(&json, "cooked", kei_json_unsigned(summary->cooked));
    kei_json_set(&json, "cached", kei_json_unsigned(summary->cached));
    kei_json_set(&json, "unchanged", kei_json_unsigned(summary->unchanged));
    kei_json_set(&json, "failed", kei_json_unsigned(summary->failed));
    kei_json_set(&json, "copied", kei_json_unsigned(summary->copied));
    kei_json_set(&json, "skipped", kei_json_unsigned(summary->skipped));
    kei_json_set(&json, "absorbed", kei_json_unsigned(summary->absorbed));
    kei_json_set(&json, "assets", kei_json_unsigned(summary->assets));
    kei_json_set(&json, "size", kei_json_unsigned(summary->bytes));
    kei_json_set(&json, "warnings", kei_json_unsigned(summary->warnings));
    kei_json_set(&json, "seconds", json_real(round(seconds_so_far(cooking) * 1000) / 1000));
    kei_json_set(&json, "output", kei_json_text(kei_pipeline_output(cooking->pipeline)));
    if (!cooking->arguments->command->writes_events)
        kei_json_set(&json, "extensions", extensions_json(&cooking->extensions));
    if (kei_pipeline_remote(cooking->pipeline))
        kei_json_set(&json, "remote", remote_json(kei_pipeline_remote(cooking->pipeline)));
    kei_json_stream_members(out, json);
    if (cooking->explain)
        kei_json_stream_items(out, "explanations", &cooking->explanations);
    if (cooking->options.listener.skipped)
        kei_json_stream_items(out, "skippedFiles", &cooking->skipped);
}

static void put_text_remote(kei_buffer *out, kei_remote *remote)
{
    const kei_remote_counts counts = kei_remote_count(remote);
    kei_buffer_format(out, "remote cache: %" PRIu64 " fetched (%s), %" PRIu64 " uploaded (%s)\n",
                      counts.fetched, kei_size_to_text(counts.bytes_fetched).text, counts.uploaded,
                      kei_size_to_text(counts.bytes_uploaded).text);
}

/* One line, such as "shipped raw: 2 .lua, 14 .txt", or none. */
static void put_text_extensions(kei_buffer *out, const kei_buffer *rows, bool raw)
{
    size_t shown = 0;
    for (size_t i = 0; i < KEI_LENGTH(rows, kei_state_extension); i++) {
        const kei_state_extension *row = &KEI_ITEMS(rows, kei_state_extension)[i];
        const uint32_t count = raw ? row->raw : row->skipped;
        if (count == 0 || ++shown > EXTENSIONS_SHOWN)
            continue;
        const char *lead = raw ? "shipped raw:" : "not shipped:";
        kei_buffer_format(out, "%s %" PRIu32 " %s", shown == 1 ? lead : ",", count,
                          *row->text ? "." : "with no extension");
        kei_buffer_printable(out, row->text);
    }
    if (shown > 0)
        kei_buffer_text(out, shown > EXTENSIONS_SHOWN ? " and more; --json lists all\n" : "\n");
}

static void put_text_summary(kei_buffer *out, const cli_cooking *cooking)
{
    const ke_cook_summary *summary = &cooking->summary;
    kei_buffer_format(
        out, "%" PRIu64 " cooked, %" PRIu64 " cached, %" PRIu64 " unchanged, %" PRIu64 " failed",
        summary->cooked, summary->cached, summary->unchanged, summary->failed);
    /* These bypass the cache, and would else look like its misses. */
    if (summary->copied > 0 && summary->cached > 0)
        kei_buffer_format(out, " (%" PRIu64 " of the cooked only copied)", summary->copied);
    if (summary->skipped > 0)
        kei_buffer_format(out, ", %" PRIu64 " skipped%s", summary->skipped,
                          cooking->options.listener.skipped ? "" : " (see --list-skipped)");
    if (summary->absorbed > 0 && cooking->options.listener.skipped)
        kei_buffer_format(out, ", %" PRIu64 " only serving others", summary->absorbed);
    kei_buffer_format(out, " in %.2f s: ", seconds_so_far(cooking));
    const kei_shard shard = cooking->options.shard;
    if (shard.count > 0) {
        kei_buffer_format(out, "shard %u of %u", shard.number, shard.count);
    } else {
        kei_buffer_format(out, "%" PRIu64 " asset%s, %s in ", summary->assets,
                          kei_plural(summary->assets), kei_size_to_text(summary->bytes).text);
        kei_buffer_printable(out, kei_pipeline_output(cooking->pipeline));
    }
    kei_buffer_text(out, "\n");
    put_text_extensions(out, &cooking->extensions, true);
    put_text_extensions(out, &cooking->extensions, false);
    if (kei_pipeline_remote(cooking->pipeline))
        put_text_remote(out, kei_pipeline_remote(cooking->pipeline));
}

void cli_cooking_summarise(cli_cooking *cooking, int status, kei_buffer *out)
{
    if (kei_pipeline_remote(cooking->pipeline))
        kei_remote_flush(kei_pipeline_remote(cooking->pipeline));
    if (cooking->arguments->json) {
        cli_start_json(cooking->arguments, status, out);
        put_json_summary(out, cooking);
    } else {
        put_text_summary(out, cooking);
    }
}
