#include "watch/watch.h"

#include "base/text.h"
#include "cooking.h"
#include "os/console.h"
#include "os/system.h"
#include "project/messages.h"
#include "watch_exec.h"

#include <stdio.h>
#include <stdlib.h>

#define CONFIG_POLL_INTERVAL (100 * KEI_MILLISECOND)

enum {
    START_OVER = -1, /* in place of an exit status */
    DEFAULT_DEBOUNCE = 100,
    DEBOUNCE_LIMIT = 60000,
};

static const cli_option options[] = {
    { "exec", "COMMAND", "run it after each successful cook; changed names are its input", 0 },
    { "exec-on", "GLOB", "only where such an asset has changed; may be repeated", 0 },
    { "exec-on-code", NULL, "only where the generated code has changed", 0 },
    { "debounce", "MS", "the pause that ends a burst of changes (default 100)", 0 },
    { "poll", NULL, "look for changes, where the kernel would not report them", 0 },
    { "listen", "[HOST:]PORT", "also take games over TCP; the token is $KE_ASSETS_TOKEN", 0 },
    { 0 },
};

typedef struct watching {
    cli_cooking cooking; /* first, because it is the `user` of its own listener */
    cli_exec exec;
    kei_watch *watch;
} watching;

/* Output -------------------------------------------------------------------------------------- */

/* Of the first cook there is only the summary, and --explain has its own line for a source. */
static void print_change(cli_cooking *cooking, const char *verb, const char *name)
{
    if (cooking->published && !cooking->explain)
        cli_cooking_print_line(cooking, verb, name, NULL);
}

static void on_cooked(void *user, const kei_asset *asset)
{
    watching *self = user;
    cli_exec_note_change(&self->exec, asset->name);
    if (!self->cooking.arguments->json) {
        print_change(&self->cooking, "cooked", asset->name);
        return;
    }
    const kei_product_path path = kei_product_path_of(asset->hash, asset->extension);
    json_t *details = json_object();
    kei_json_set(&details, "name", kei_json_text(asset->name));
    kei_json_set(&details, "path", kei_json_text(path.text));
    kei_json_set(&details, "type", kei_json_text(asset->type));
    cli_print_event("cooked", details);
}

static void on_removed(void *user, const char *name)
{
    watching *self = user;
    cli_exec_note_change(&self->exec, name);
    if (!self->cooking.arguments->json) {
        print_change(&self->cooking, "removed", name);
        return;
    }
    cli_print_event("removed", json_pack("{s:o}", "name", kei_json_text(name)));
}

static void on_critical_ready(void *user)
{
    const watching *self = user;
    if (self->cooking.arguments->json)
        cli_print_event("criticalReady", json_object());
}

static void announce_address(const watching *self)
{
    const char *address = kei_watch_address(self->watch);
    const char *token = getenv("KE_ASSETS_TOKEN") ? NULL : kei_watch_token(self->watch);
    if (self->cooking.arguments->json) {
        json_t *details = json_pack("{s:s+}", "address", "tcp://", address);
        kei_json_set(&details, "token", kei_json_text(token));
        cli_print_event("listening", details);
    } else {
        kei_buffer line = { 0 };
        kei_buffer_format(&line, "listening on tcp://%s with the token %s\n", address,
                          token ? token : "in KE_ASSETS_TOKEN");
        cli_flush(&line);
    }
}

/* Rounds -------------------------------------------------------------------------------------- */

static void on_round(void *user)
{
    cli_cooking *cooking = &((watching *)user)->cooking;
    cooking->started = kei_now();
    cooking->progress_shown = 0;
}

static ke_status on_reconfigured(void *user, ke_error *err)
{
    return cli_cooking_configure(&((watching *)user)->cooking, err);
}

static void on_finished(void *user, const kei_watch_result *result)
{
    watching *self = user;
    cli_cooking *cooking = &self->cooking;
    if (result->status != KE_OK && result->status != KE_ERR_ASSET) {
        /* Its messages have been events, and do not belong to the next summary. */
        kei_buffer_free(&cooking->arguments->pending->messages);
        cli_exec_after_cook(&self->exec, false, false);
        return;
    }
    const bool is_first = !cooking->published;
    cooking->summary = result->summary;
    int status = cli_cooking_finish(cooking, result->status, &result->error);
    if (result->config_is_broken) {
        cli_note(cooking->arguments, NULL, "the config is broken, so the last good one is used");
        status = CLI_USAGE;
    }
    kei_buffer out = { 0 };
    status = cli_cooking_conclude(cooking, status, &out);
    if (is_first && !cooking->arguments->json)
        kei_buffer_text(&out, "watching for changes; Ctrl-C stops\n");
    cli_finish(cooking->arguments, status, &out);
    /* Nobody reads any more, as after `| head`. */
    if (ferror(stdout))
        kei_watch_interrupt(self->watch);
    cli_exec_after_cook(&self->exec, status == CLI_SUCCESS, cooking->emit.changed);
}

/* Interrupts ---------------------------------------------------------------------------------- */

static _Atomic(kei_watch *) interruptible;

static void on_interrupt(void)
{
    kei_watch *watch = interruptible;
    if (watch)
        kei_watch_interrupt(watch);
}

/* A second one ends the process at once, which the cooked folder survives too. */
static void catch_interrupts(kei_watch *watch)
{
    interruptible = watch;
    kei_console_on_interrupt(watch ? on_interrupt : NULL);
}

/* Starting ------------------------------------------------------------------------------------ */

static int make_watch(watching *self)
{
    const cli_arguments *arguments = self->cooking.arguments;
    const char *text = cli_value(arguments, "debounce");
    double debounce = DEFAULT_DEBOUNCE;
    if (text && (!kei_parse_number(text, &debounce) || debounce < 0 || debounce > DEBOUNCE_LIMIT))
        return cli_usage_error(arguments, "--debounce takes 0 to %d milliseconds, not \"%s\"",
                               DEBOUNCE_LIMIT, text);
    const kei_watch_options desc = {
        .debounce = (int64_t)(debounce * KEI_MILLISECOND),
        .poll = cli_has(arguments, "poll"),
        .listen = cli_value(arguments, "listen"),
        .token = getenv("KE_ASSETS_TOKEN"),
        .passed_over = { cli_value(arguments, "trace"), cli_value(arguments, "depfile"),
                         "/dev/stdout", "/dev/stderr" },
        .listener = { on_round, on_reconfigured, on_cooked, on_removed, on_critical_ready,
                      on_finished, self },
    };
    self->watch = kei_watch_new(&desc, &self->cooking.options);
    return self->watch ? CLI_SUCCESS : cli_fail_memory(arguments);
}

/* After a failure to open, which has been reported. Where a config file is to blame, waits until
 * it has been saved again. */
static bool await_mended_config(cli_cooking *cooking)
{
    ke_error err = { 0 };
    if (cooking->pipeline)
        cli_cooking_configure(cooking, &err);
    else if (kei_pipeline_open(&cooking->options, &cooking->pipeline, &err) == KE_OK)
        return true;
    const char *path = kei_message_of_error(&err).path;
    kei_stamp broken;
    if (!path || !kei_ends_with(path, KEI_CONFIG_FILE) ||
        kei_file_stat(path, &broken) != KEI_FILE_REGULAR)
        return false;
    cli_note(cooking->arguments, path, "waiting for it to be mended");
    cli_flush_error(cooking->arguments);
    while (kei_file_has_stamp(path, "", &broken))
        kei_sleep(CONFIG_POLL_INTERVAL);
    kei_sleep(CONFIG_POLL_INTERVAL);
    return true;
}

static int keep_watch(watching *self)
{
    const cli_arguments *arguments = self->cooking.arguments;
    kei_pipeline *pipeline = self->cooking.pipeline;
    ke_error err;
    if (kei_watch_start(self->watch, pipeline, &err) != KE_OK)
        return cli_fail(arguments, &err);
    const int status = cli_exec_start(&self->exec, arguments, kei_pipeline_output(pipeline));
    if (status != CLI_SUCCESS)
        return status;
    if (self->exec.on_code && self->cooking.emit.options.files.count == 0)
        cli_note(arguments, NULL,
                 "--exec-on-code waits for generated code, but there is no --emit");
    if (cli_has(arguments, "listen"))
        announce_address(self);

    catch_interrupts(self->watch);
    const ke_status result = kei_watch_run(self->watch, &err);
    catch_interrupts(NULL);
    cli_cooking_clear_bar(&self->cooking);
    if (result == KE_OK)
        return ferror(stdout) ? CLI_FAILURE : CLI_SUCCESS;
    if (result != KE_ERR_STALE)
        return cli_fail(arguments, &err);
    cli_note(arguments, kei_pipeline_output(pipeline), "it has been deleted; starting over");
    return START_OVER;
}

static int open_and_watch(watching *self)
{
    const int status = cli_cooking_open(&self->cooking);
    if (status == CLI_SUCCESS)
        return keep_watch(self);
    if (status != CLI_USAGE || !await_mended_config(&self->cooking))
        return status;
    cli_flush_error(self->cooking.arguments);
    return START_OVER;
}

static int run(const cli_arguments *arguments)
{
    int status = START_OVER;
    while (status == START_OVER) {
        watching self = { 0 };
        status = cli_cooking_prepare(&self.cooking, arguments);
        if (status == CLI_SUCCESS)
            status = cli_exec_prepare(&self.exec, arguments);
        if (status == CLI_SUCCESS)
            status = make_watch(&self);
        if (status == CLI_SUCCESS)
            status = open_and_watch(&self);
        kei_watch_stop(self.watch);
        cli_exec_close(&self.exec);
        cli_cooking_close(&self.cooking);
        kei_watch_free(self.watch);
    }
    return status;
}

static const char details[] =
    "It cooks as `ke-assets cook` does, and writes no bundles. A source that fails keeps\n"
    "its last good version. A game reloads once it sets `link = ke_link_to(OUT, NULL)`,\n"
    "from <ke/link.h>.\n"
    "\n"
    "  $ ke-assets watch art -o cooked\n"
    "  $ ke-assets watch art --emit code/assets.h --exec make --exec-on-code\n";

const cli_command cli_watch = {
    .name = "watch",
    .operands = "[SRC] [OPTION]...",
    .summary = "Cook, then cook whatever is saved, and reload it in running games.",
    .details = details,
    .options = options,
    .shared_options = cli_cooking_options,
    .writes_events = true,
    .run = run,
};
