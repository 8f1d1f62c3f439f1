#include "watch/watch.h"

#include "base/text.h"
#include "cooked/marker.h"
#include "os/system.h"
#include "os/wait.h"
#include "project/messages.h"
#include "runtime/bytes.h"
#include "runtime/error.h"
#include "watch/event_forwarder.h"
#include "watch/monitor.h"
#include "watch/token.h"

#include <stdlib.h>

/* Each run that is cancelled in a row gets this much longer, so that endless saves cannot keep the
 * manifest from ever being published. */
#define GRACE_STEP (100 * KEI_MILLISECOND)

#define CONFIG_RETRY_INTERVAL KEI_SECOND
#define TRIM_AFTER_IDLE (30 * KEI_SECOND)

enum {
    CANCELS_WITHOUT_GRACE = 3,
};

struct kei_watch {
    kei_watch_options options;
    kei_pipeline *pipeline;
    kei_monitor monitor;
    kei_server server;
    kei_event_forwarder forwarder;
    kei_address_text address;
    kei_hash_text made_token;
    kei_table passed_over;
    unsigned cancels;          /* since the last run that ended by itself */
    bool config_is_stale;      /* it has changed, and has not been read since without an error */
    bool config_is_unreadable; /* and not only one of the listener's sections */
    bool critical_ready;
};

/* What the pipeline and the server call ------------------------------------------------------- */

static void on_message(void *user, const ke_message *message)
{
    kei_event_forwarder_message(&((kei_watch *)user)->forwarder, message);
}

static void on_source(void *user, const kei_source_report *report)
{
    kei_event_forwarder_source(&((kei_watch *)user)->forwarder, report);
}

static void on_unchanged(void *user, const kei_asset *assets, size_t count)
{
    kei_asset_events_unchanged(&((kei_watch *)user)->forwarder.events, assets, count);
}

static void on_skipped(void *user, const char *path, const char *reason)
{
    const kei_watch *watch = user;
    if (!kei_pipeline_cooked(watch->pipeline))
        watch->forwarder.next.skipped(watch->forwarder.next.user, path, reason);
}

static void on_stage(void *user, const char *name, int64_t started, int64_t ended)
{
    const kei_listener *next = &((const kei_watch *)user)->forwarder.next;
    next->stage(next->user, name, started, ended);
}

static void on_critical_ready(void *user)
{
    kei_watch *watch = user;
    if (watch->critical_ready)
        return;
    watch->critical_ready = true;
    kei_asset_events_state(&watch->forwarder.events, KEL_STATE_CRITICAL_READY, 0);
    watch->options.listener.critical_ready(watch->options.listener.user);
}

static bool is_being_written(void *user, const char *real_path)
{
    return kei_monitor_in_flux(&((kei_watch *)user)->monitor, real_path);
}

static void on_want(void *user, ke_id id, const char *name)
{
    kei_pipeline_promote(((kei_watch *)user)->pipeline, id, name);
}

/* Starting and stopping ----------------------------------------------------------------------- */

kei_watch *kei_watch_new(const kei_watch_options *options, kei_pipeline_options *cooking)
{
    kei_watch *watch = calloc(1, sizeof *watch);
    if (!watch)
        return NULL;
    const kei_watch_listener *listener = &options->listener;
    watch->options = *options;
    watch->forwarder.next = cooking->listener;
    watch->forwarder.events = (kei_asset_events){
        .server = &watch->server,
        .cooked = listener->cooked,
        .removed = listener->removed,
        .user = listener->user,
    };
    cooking->want_assets = true;
    cooking->keep_stale = true;
    cooking->listener = (kei_listener){
        .message = on_message,
        .source = on_source,
        .unchanged = on_unchanged,
        .skipped = watch->forwarder.next.skipped ? on_skipped : NULL,
        .stage = watch->forwarder.next.stage ? on_stage : NULL,
        .critical_ready = on_critical_ready,
        .is_being_written = is_being_written,
        .user = watch,
    };
    return watch;
}

static void report(kei_watch *watch, ke_severity severity, const char *cause, const char *outcome)
{
    kei_buffer text = { 0 };
    kei_buffer_format(&text, "%s; %s", cause, outcome);
    on_message(watch, &(ke_message){ .severity = severity, .text = kei_buffer_string(&text) });
    kei_buffer_free(&text);
}

static ke_status start_server(kei_watch *watch, ke_error *err)
{
    kei_watch_options *options = &watch->options;
    const char *folder = kei_pipeline_output(watch->pipeline);
    ke_status status = KE_OK;
    if (options->listen && !options->token) {
        status = kei_token_of_folder(folder, &watch->made_token, err);
        options->token = watch->made_token.text;
    }
    const kei_server_desc desc = { folder, options->listen, options->token, on_want, watch };
    if (status == KE_OK)
        status = kei_server_start(&watch->server, &desc, err);
    if (status != KE_OK)
        return status;
    if (options->listen)
        watch->address = kei_socket_address(&watch->server.tcp);
    else if (!watch->server.local.open)
        report(watch, KE_SEVERITY_WARNING, watch->server.local_fault.message,
               "games can connect only with --listen");
    kei_asset_events_inherit(&watch->forwarder.events, folder);
    kei_asset_events_locales(&watch->forwarder.events,
                             &kei_pipeline_config(watch->pipeline)->locales);
    return KE_OK;
}

/* The file need not exist yet. */
static void pass_over(kei_watch *watch, const char *given)
{
    kei_path path;
    kei_path above;
    if (kei_path_resolve(&path, given, NULL) != KE_OK &&
        kei_path_resolve(&above, kei_path_parent(&path, given), NULL) == KE_OK)
        kei_path_join(&path, above.text, kei_path_file_name(given));
    kei_table_add(&watch->passed_over, kei_path_key(path.text), 0);
}

ke_status kei_watch_start(kei_watch *watch, kei_pipeline *pipeline, ke_error *err)
{
    watch->pipeline = pipeline;
    for (size_t i = 0; i < KEI_COUNT(watch->options.passed_over); i++) {
        if (watch->options.passed_over[i])
            pass_over(watch, watch->options.passed_over[i]);
    }
    const kei_monitor_desc desc = {
        .pipeline = pipeline,
        .debounce = watch->options.debounce,
        .poll = watch->options.poll,
        .scope.config = kei_pipeline_config(pipeline),
        .scope.passed_over = watch->passed_over,
    };
    ke_status status = start_server(watch, err);
    if (status == KE_OK)
        status = kei_monitor_start(&watch->monitor, &desc, err);
    /* The config was read before it was followed, and maybe before a long wait for the lock. */
    watch->config_is_stale = true;
    return status;
}

const char *kei_watch_address(const kei_watch *watch)
{
    return watch->address.text;
}

const char *kei_watch_token(const kei_watch *watch)
{
    return watch->options.token;
}

void kei_watch_interrupt(kei_watch *watch)
{
    kei_monitor_interrupt(&watch->monitor);
}

void kei_watch_stop(kei_watch *watch)
{
    if (!watch)
        return;
    kei_monitor_stop(&watch->monitor);
    kei_server_stop(&watch->server);
}

void kei_watch_free(kei_watch *watch)
{
    if (!watch)
        return;
    kei_event_forwarder_free(&watch->forwarder);
    kei_table_free(&watch->passed_over);
    free(watch);
}

/* Rounds -------------------------------------------------------------------------------------- */

/* For an error that no source is to blame for. Most start with a path. */
static void report_error(kei_watch *watch, ke_error err)
{
    const ke_message message = kei_message_of_error(&err);
    on_message(watch, &message);
    kei_event_forwarder_pass_on_errors(&watch->forwarder, NULL);
}

/* A broken config is tried again in each round, and the last good one serves meanwhile. */
static void reconfigure(kei_watch *watch)
{
    const kei_watch_listener *listener = &watch->options.listener;
    ke_error err;
    ke_status status = kei_monitor_reload(&watch->monitor, &err);
    watch->config_is_unreadable = status != KE_OK;
    if (status == KE_OK) {
        kei_asset_events_locales(&watch->forwarder.events,
                                 &kei_pipeline_config(watch->pipeline)->locales);
        status = listener->reconfigured(listener->user, &err);
    }
    watch->config_is_stale = status != KE_OK;
    if (status != KE_OK)
        report_error(watch, err);
}

/* Cooks the files at once where the last plan allows that, and else first in the run. */
static void hurry(kei_watch *watch, const kei_batch *batch)
{
    const kei_file_changes changes = {
        .real_paths = KEI_ITEMS(&batch->files, const char *),
        .count = KEI_LENGTH(&batch->files, const char *),
        .only_saves = !batch->reshaped,
        .is_complete = batch->is_complete,
    };
    if (kei_pipeline_hear(watch->pipeline, &changes) || changes.count > KEI_SAVES_LIMIT)
        return;
    const kei_tree roots = { .config = kei_pipeline_config(watch->pipeline) };
    kei_arena arena = { 0 };
    for (size_t i = 0; i < changes.count; i++) {
        const char *name = kei_tree_name_at(&roots, &arena, changes.real_paths[i]);
        if (name)
            kei_pipeline_promote(watch->pipeline, ke_id_of(name), name);
    }
    kei_arena_free(&arena);
}

static void run_pipeline(kei_watch *watch)
{
    const unsigned earned = watch->cancels - KEI_MIN(watch->cancels, CANCELS_WITHOUT_GRACE);
    kei_watch_result result = { .config_is_broken = watch->config_is_stale };
    kei_asset_events_state(&watch->forwarder.events, KEL_STATE_COOKING, 0);
    result.status =
        kei_monitor_run(&watch->monitor, earned * GRACE_STEP, &result.summary, &result.error);
    if (result.status == KE_ERR_CANCELLED) {
        watch->cancels++;
        return;
    }
    watch->cancels = 0;
    if (result.status == KE_OK || result.status == KE_ERR_ASSET) {
        kei_event_forwarder_publish(&watch->forwarder, watch->pipeline, &result.summary);
    } else {
        report_error(watch, result.error);
        kei_asset_events_state(&watch->forwarder.events, 0, KEL_STATE_COOKING);
    }
    watch->options.listener.finished(watch->options.listener.user, &result);
}

static ke_status do_round(kei_watch *watch, const kei_batch *batch, ke_error *err)
{
    const char *folder = kei_pipeline_output(watch->pipeline);
    if (!kei_is_marked(folder))
        return kei_fail(err, KE_ERR_STALE, "%s: the cooked folder has been deleted", folder);
    if (kei_pipeline_lock(watch->pipeline, err) != KE_OK)
        return err->status;
    watch->options.listener.round(watch->options.listener.user);
    kei_event_forwarder_begin_round(&watch->forwarder);
    if (watch->config_is_stale || batch->reconfigured)
        reconfigure(watch);
    ke_error fault;
    if (kei_monitor_fault(&watch->monitor, &fault))
        report(watch, KE_SEVERITY_NOTE, fault.message, "polling instead");
    /* A run would take a missing root for an empty one. */
    if (!kei_roots_exist(kei_pipeline_config(watch->pipeline))) {
        kei_asset_events_state(&watch->forwarder.events, 0, KEL_STATE_COOKING);
        return KE_OK;
    }
    hurry(watch, batch);
    run_pipeline(watch);
    return watch->server.journal.failed ? kei_fail_memory(err) : KE_OK;
}

/* What mends a config may lie anywhere, such as a pool that it names and that is not there yet. */
static ke_status await_batch(kei_watch *watch, kei_batch *batch)
{
    while (watch->config_is_unreadable) {
        const ke_status status =
            kei_monitor_await(&watch->monitor, kei_now() + CONFIG_RETRY_INTERVAL, batch);
        if (status != KE_ERR_BUSY)
            return status;
        if (kei_pipeline_can_reload(watch->pipeline))
            return KE_OK;
    }
    const ke_status status = kei_monitor_await(&watch->monitor, kei_now() + TRIM_AFTER_IDLE, batch);
    if (status != KE_ERR_BUSY)
        return status;
    kei_pipeline_trim_cache(watch->pipeline);
    return kei_monitor_await(&watch->monitor, KEI_NEVER, batch);
}

ke_status kei_watch_run(kei_watch *watch, ke_error *err)
{
    kei_batch batch = { 0 };
    do {
        const ke_status status = do_round(watch, &batch, err);
        kei_pipeline_unlock(watch->pipeline);
        kei_batch_free(&batch);
        if (status != KE_OK)
            return status;
    } while (await_batch(watch, &batch) == KE_OK);
    return KE_OK;
}
