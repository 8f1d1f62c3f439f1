/* Opening and closing a pipeline. */
#include "pipeline/run.h"

#include "archive/unpack.h"
#include "cache/trim.h"
#include "cooked/marker.h"
#include "formats/marker.h"

#include <stdlib.h>

static ke_status register_cookers(kei_pipeline *pipeline, ke_error *err)
{
    const kei_pipeline_options *options = &pipeline->options;
    return kei_registry_fill(&pipeline->registry, options->built_in, options->desc.cookers,
                             options->desc.cooker_count, err);
}

static void forget_published(kei_pipeline *pipeline)
{
    kei_run_free(pipeline->published);
    pipeline->published = NULL;
}

static ke_status load_config(const kei_pipeline *pipeline, kei_arena *arena, kei_messages *messages,
                             kei_config **out, ke_error *err)
{
    const ke_cook_desc *desc = &pipeline->options.desc;
    kei_path cache;
    const kei_config_request request = {
        .registry = &pipeline->registry,
        .source = desc->source ? desc->source : ".",
        .profile = desc->profile,
        .settings = desc->settings,
        .setting_count = desc->setting_count,
        .unpack = kei_unpack_pool,
        .user = kei_cache_folder(&cache, desc->cache) ? cache.text : NULL,
        .check_sections = pipeline->options.check_sections,
        .messages = messages,
    };
    kei_config *config = *out = KEI_NEW(arena, kei_config, 1);
    ke_status status =
        config ? kei_config_load(config, arena, &request, err) : kei_fail_memory(err);
    if (status == KE_OK && kei_is_marked(config->roots[0].real_path))
        status = kei_fail(err, KE_ERR_CONFIG,
                          "%s: this is a cooked folder or a cache, not a source tree; if it does "
                          "hold your sources, delete its " KEI_MARKER_FILE,
                          request.source);
    return status;
}

bool kei_pipeline_can_reload(const kei_pipeline *pipeline)
{
    kei_arena arena = { 0 };
    kei_config *config;
    ke_error err;
    const ke_status status = load_config(pipeline, &arena, NULL, &config, &err);
    kei_arena_free(&arena);
    return status == KE_OK;
}

ke_status kei_pipeline_reload(kei_pipeline *pipeline, ke_error *err)
{
    const kei_listener *listener = &pipeline->options.listener;
    kei_messages messages = { .report = listener->message, .user = listener->user };
    kei_arena arena = { 0 };
    kei_config *config;
    const ke_status status =
        load_config(pipeline, &arena, messages.report ? &messages : NULL, &config, err);
    if (status != KE_OK) {
        kei_arena_free(&arena);
        return status;
    }
    forget_published(pipeline);
    kei_arena_free(&pipeline->config_arena);
    pipeline->config_arena = arena;
    pipeline->config = config;
    config->document.arena = &pipeline->config_arena;
    return KE_OK;
}

void kei_pipeline_warn_of_cache(kei_pipeline *pipeline, const ke_error *cause)
{
    if (atomic_exchange(&pipeline->warned_of_cache, true))
        return;
    ke_error warning = *cause;
    kei_error_prefix(&warning, "some results are not kept in the cache");
    kei_report_warning(&pipeline->reporter, NULL, warning.message);
}

static void on_cache_failure(void *pipeline, const ke_error *cause)
{
    kei_pipeline_warn_of_cache(pipeline, cause);
}

static ke_status open_cache(kei_pipeline *pipeline, ke_error *err)
{
    pipeline->cache.on_failure = on_cache_failure;
    pipeline->cache.user = pipeline;
    pipeline->cache.read_only = pipeline->options.plan_only;
    ke_error cause;
    const ke_status status =
        kei_cache_open(&pipeline->cache, pipeline->config, pipeline->options.desc.cache, &cause);
    if (status == KE_ERR_CONFIG)
        return kei_fail(err, status, "%s", cause.message);
    if (status != KE_OK) {
        kei_error_prefix(&cause, "cooking without a cache");
        kei_report_warning(&pipeline->reporter, NULL, cause.message);
    }
    return KE_OK;
}

static void warn_of_remote(void *reporter, const char *text)
{
    kei_report_warning(reporter, NULL, text);
}

static ke_status open_remote(kei_pipeline *pipeline, ke_error *err)
{
    const kei_remote_desc desc = {
        .url = pipeline->options.remote,
        .writable = pipeline->options.remote_write,
        .warn = warn_of_remote,
        .user = &pipeline->reporter,
    };
    return desc.url ? kei_remote_open(&desc, &pipeline->cache.remote, err) : KE_OK;
}

static void on_note(void *reporter, const ke_message *note)
{
    kei_report(reporter, note);
}

static ke_status claim_output(kei_pipeline *pipeline, ke_error *err)
{
    const char *given = pipeline->options.desc.output;
    if (given)
        kei_path_join(&pipeline->output.path, given, "");
    else
        kei_path_join(&pipeline->output.path, "build/assets", pipeline->config->profile);
    if (!kei_pipeline_publishes(pipeline))
        return KE_OK;
    kei_messages notes = { .report = on_note, .user = &pipeline->reporter };
    pipeline->output.is_for_watch = pipeline->options.keep_stale;
    return kei_cooked_folder_claim(&pipeline->output, pipeline->config, &notes, err);
}

void kei_pipeline_unlock(kei_pipeline *pipeline)
{
    kei_cooked_folder_unlock(&pipeline->output);
}

ke_status kei_pipeline_lock(kei_pipeline *pipeline, ke_error *err)
{
    kei_messages notes = { .report = on_note, .user = &pipeline->reporter };
    return kei_cooked_folder_lock(&pipeline->output, &notes, err);
}

/* An explicit count of jobs is taken as it is, and a watch would hold Make's tokens for ever. */
static ke_status start_workers(kei_pipeline *pipeline, ke_error *err)
{
    const kei_pipeline_options *options = &pipeline->options;
    kei_capacity capacity = kei_capacity_of_process();
    if (options->desc.jobs > 0)
        capacity.cores = KEI_MIN(options->desc.jobs, KEI_THREAD_LIMIT);
    if (options->memory > 0)
        capacity.memory = options->memory;
    pipeline->jobs = capacity.cores;
    const bool share_with_make = options->desc.jobs == 0 && !options->keep_stale;
    return kei_workers_start(&pipeline->workers, &pipeline->registry, capacity, share_with_make,
                             err);
}

ke_status kei_pipeline_open(const kei_pipeline_options *options, kei_pipeline **out, ke_error *err)
{
    kei_pipeline *pipeline = *out = calloc(1, sizeof *pipeline);
    if (!pipeline)
        return kei_fail_memory(err);
    pipeline->options = *options;
    /* Even where nothing has changed, the remote may lack some of it. */
    pipeline->options.want_assets |= options->remote_write;
    pipeline->reporter.listener = options->listener;
    kei_mutex_init(&pipeline->reporter.lock);
    kei_mutex_init(&pipeline->promotions.lock);
    kei_mutex_init(&pipeline->running_lock);

    ke_status (*const steps[])(kei_pipeline *, ke_error *) = {
        register_cookers, kei_pipeline_reload, start_workers, open_remote, claim_output, open_cache,
    };
    ke_status status = KE_OK;
    for (size_t i = 0; status == KE_OK && i < KEI_COUNT(steps); i++)
        status = steps[i](pipeline, err);
    if (status != KE_OK) {
        kei_pipeline_close(pipeline);
        *out = NULL;
    }
    return status;
}

void kei_pipeline_trim_cache(kei_pipeline *pipeline)
{
    if (pipeline->cache.remote)
        kei_remote_flush(pipeline->cache.remote);
    ke_error err;
    const bool is_due = pipeline->cache.usable && pipeline->has_run;
    const ke_status status = is_due ? kei_cache_trim(pipeline->cache.folder.text, &err) : KE_OK;
    pipeline->has_run = false;
    if (status == KE_ERR_CONFIG)
        kei_report_warning(&pipeline->reporter, NULL, err.message);
    else if (status != KE_OK)
        kei_pipeline_warn_of_cache(pipeline, &err);
}

void kei_pipeline_close(kei_pipeline *pipeline)
{
    if (!pipeline)
        return;
    kei_pipeline_trim_cache(pipeline);
    kei_remote_close(pipeline->cache.remote);
    kei_workers_stop(&pipeline->workers);
    kei_cooked_folder_release(&pipeline->output);
    forget_published(pipeline);
    kei_table_free(&pipeline->heard.folders);
    kei_buffer_free(&pipeline->promotions.items);
    kei_arena_free(&pipeline->config_arena);
    free(pipeline);
}

void kei_pipeline_want_assets(kei_pipeline *pipeline)
{
    pipeline->options.want_assets = true;
}

void kei_pipeline_cancel(kei_pipeline *pipeline, bool cancelled)
{
    pipeline->cancelled = cancelled;
}

const kei_cooked *kei_pipeline_cooked(const kei_pipeline *pipeline)
{
    return pipeline->published ? &pipeline->published->build.cooked : NULL;
}

const kei_tree *kei_pipeline_tree(const kei_pipeline *pipeline)
{
    return pipeline->published ? &pipeline->published->sources.tree : NULL;
}

const kei_probes *kei_pipeline_probes(const kei_pipeline *pipeline)
{
    return pipeline->published ? &pipeline->published->sources.probes : NULL;
}

const kei_graph *kei_pipeline_graph(const kei_pipeline *pipeline)
{
    return pipeline->published ? &pipeline->published->graph : NULL;
}

const kei_config *kei_pipeline_config(const kei_pipeline *pipeline)
{
    return pipeline->config;
}

const char *kei_pipeline_output(const kei_pipeline *pipeline)
{
    return pipeline->output.path.text;
}

const char *kei_pipeline_cache(const kei_pipeline *pipeline)
{
    return pipeline->cache.usable ? pipeline->cache.folder.text : NULL;
}

unsigned kei_pipeline_jobs(const kei_pipeline *pipeline)
{
    return pipeline->workers.shared->cores;
}

kei_remote *kei_pipeline_remote(const kei_pipeline *pipeline)
{
    return pipeline->cache.remote;
}
