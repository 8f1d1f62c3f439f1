#include "pipeline/build.h"

#include "base/folder.h"
#include "base/hash.h"
#include "base/lock.h"
#include "base/text.h"
#include "pipeline/cache_trim.h"
#include "pipeline/contents.h"
#include "pipeline/marker.h"
#include "pipeline/shard.h"
#include "project/archive/unpack.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    WISHES_LIMIT = 1 << 20 /* bytes: a game may go on asking while nothing runs */
};

/* Opening ------------------------------------------------------------------------------------- */

static ke_status register_cookers(kei_pipeline *pipeline, ke_error *err)
{
    const kei_pipeline_options *options = &pipeline->options;
    ke_status status = KE_OK;
    for (const ke_cooker *const *cooker = options->built_in; status == KE_OK && *cooker; cooker++)
        status = kei_registry_add(&pipeline->registry, *cooker, err);
    for (size_t i = 0; status == KE_OK && i < options->desc.cooker_count; i++)
        status = kei_registry_add(&pipeline->registry, options->desc.cookers[i], err);
    return status;
}

static void forget_published(kei_pipeline *pipeline)
{
    kei_build_free(pipeline->published);
    pipeline->published = NULL;
}

ke_status kei_pipeline_reload(kei_pipeline *pipeline, ke_error *err)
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
    };
    kei_arena arena = { 0 };
    kei_config *config = KEI_NEW(&arena, kei_config, 1);
    ke_status status =
        config ? kei_config_load(config, &arena, &request, err) : kei_fail_memory(err);
    if (status == KE_OK && kei_is_marked(config->roots[0].real_path))
        status =
            kei_fail(err, KE_ERR_CONFIG,
                     "%s: this is a cooked folder or a cache, not a source tree", request.source);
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

/* A manifest in a folder without our mark is someone else's, unless our catalog lies beside it:
 * tools that copy a folder often drop its dot-files. */
static ke_status check_for_strangers(const char *folder, ke_error *err)
{
    kei_path manifest;
    kei_path catalog;
    if (kei_file_stat(kei_path_join(&manifest, folder, KEI_MANIFEST_FILE), NULL) ==
            KEI_FILE_MISSING ||
        kei_file_stat(kei_path_join(&catalog, folder, KEI_CATALOG_FILE), NULL) !=
            KEI_FILE_MISSING ||
        kei_is_marked(folder))
        return KE_OK;
    return kei_fail(err, KE_ERR_CONFIG,
                    "%s: ke-assets did not write this; choose another output folder",
                    manifest.text);
}

static ke_status lock_output(kei_pipeline *pipeline, ke_error *err)
{
    const char *path = kei_path_join(&pipeline->lock_path, pipeline->output.text, KEI_MARKER_FILE);
    int holder = 0;
    const ke_status status = kei_lock_take(&pipeline->lock, path, false, &holder, err);
    if (status != KE_ERR_BUSY)
        return status;
    char text[96];
    snprintf(text, sizeof text, "waiting for process %d, which is writing this folder", holder);
    kei_pipeline_tell(pipeline, &(ke_message){ .path = pipeline->output.text, .text = text });
    return kei_lock_take(&pipeline->lock, path, true, &holder, err);
}

static void remove_draft(void *folder, const char *name, kei_file_kind kind)
{
    (void)kind;
    kei_path path;
    if (kei_starts_with(name, KEI_DRAFT_PREFIX))
        kei_file_remove(kei_path_join(&path, folder, name), NULL);
}

static ke_status claim_output(kei_pipeline *pipeline, ke_error *err)
{
    const char *given = pipeline->options.desc.output;
    const char *folder =
        given ? kei_path_join(&pipeline->output, given, "")
              : kei_path_join(&pipeline->output, "build/assets", pipeline->config->profile);
    /* Shards may share a checkout, and write nothing but the cache. */
    if (pipeline->options.shard.count > 0)
        return KE_OK;
    ke_status status = check_for_strangers(folder, err);
    if (status == KE_OK)
        status = kei_marker_place(pipeline->config, folder, err);
    if (status == KE_OK)
        status = lock_output(pipeline, err);
    if (status == KE_OK)
        kei_folder_list(folder, remove_draft, pipeline->output.text, NULL);
    return status;
}

static ke_status open_cache(kei_pipeline *pipeline, ke_error *err)
{
    ke_error cause;
    const ke_status status =
        kei_cache_open(&pipeline->cache, pipeline->config, pipeline->options.desc.cache, &cause);
    if (status == KE_ERR_CONFIG)
        return kei_fail(err, status, "%s", cause.message);
    if (status != KE_OK) {
        kei_error_prefix(&cause, "cooking without a cache");
        kei_pipeline_tell(pipeline,
                          &(ke_message){ .severity = KE_SEVERITY_WARNING, .text = cause.message });
    }
    return KE_OK;
}

static void warn(void *pipeline, const char *text)
{
    kei_pipeline_tell(pipeline, &(ke_message){ .severity = KE_SEVERITY_WARNING, .text = text });
}

static ke_status open_remote(kei_pipeline *pipeline, ke_error *err)
{
    const kei_remote_desc desc = {
        .url = pipeline->options.remote,
        .writable = pipeline->options.remote_write,
        .warn = warn,
        .user = pipeline,
    };
    return desc.url ? kei_remote_open(&desc, &pipeline->cache.remote, err) : KE_OK;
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
    kei_mutex_init(&pipeline->listener_lock);
    kei_mutex_init(&pipeline->build_lock);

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
    if (pipeline->cache.usable && kei_cache_trim(pipeline->cache.folder.text, &err) != KE_OK)
        warn(pipeline, err.message);
}

void kei_pipeline_close(kei_pipeline *pipeline)
{
    if (!pipeline)
        return;
    if (pipeline->has_run)
        kei_pipeline_trim_cache(pipeline);
    kei_remote_close(pipeline->cache.remote);
    kei_workers_stop(&pipeline->workers);
    kei_file_close(&pipeline->lock, NULL);
    forget_published(pipeline);
    kei_buffer_free(&pipeline->wishes);
    kei_arena_free(&pipeline->config_arena);
    free(pipeline);
}

/* Running ------------------------------------------------------------------------------------- */

void kei_pipeline_want_assets(kei_pipeline *pipeline)
{
    pipeline->options.want_assets = true;
}

ke_hash kei_pipeline_inputs(const kei_pipeline *pipeline)
{
    const bool commands = pipeline->options.desc.allow_commands;
    return kei_hash_chain(pipeline->config->fingerprint, &commands, sizeof commands);
}

static void take_stock(kei_build *build)
{
    kei_pipeline *pipeline = build->pipeline;
    const char *output = pipeline->output.text;
    if (pipeline->options.shard.count > 0)
        return;
    if (kei_state_load(&build->state, output) == KE_ERR_CORRUPT)
        kei_pipeline_tell(
            pipeline,
            &(ke_message){ KE_SEVERITY_WARNING, output, 0, 0,
                           "the saved state is damaged, so every file is checked afresh" });
    kei_survey_take(&build->survey, kei_pipeline_inputs(pipeline), pipeline->jobs);
}

/* Where nothing at all has changed, says again what the last run said. */
static bool repeat_last_run(const kei_build *build, ke_cook_summary *summary)
{
    kei_pipeline *pipeline = build->pipeline;
    const kei_state *state = &build->state;
    if (pipeline->options.want_assets || pipeline->options.listener.skipped ||
        !build->survey.nothing_changed)
        return false;
    kei_arena arena = { 0 };
    const kei_record *said = kei_record_parse(&arena, state->warnings);
    for (size_t i = 0; said && i < said->message_count; i++)
        kei_pipeline_tell(pipeline, &said->messages[i]);
    *summary = (ke_cook_summary){
        .unchanged = state->header->sources,
        .skipped = state->header->skipped,
        .absorbed = state->header->absorbed,
        .assets = state->header->assets,
        .bytes = state->header->bytes,
        .warnings = said ? said->message_count : 0,
    };
    kei_arena_free(&arena);
    return said != NULL;
}

static void set_running(kei_pipeline *pipeline, kei_build *build)
{
    kei_mutex_lock(&pipeline->build_lock);
    pipeline->running = build;
    kei_mutex_unlock(&pipeline->build_lock);
}

static void recall_last_run(void *context, size_t half, unsigned thread)
{
    (void)thread;
    kei_build *build = context;
    if (half == 0)
        kei_contents_restore(build);
    else
        kei_state_index(&build->state);
}

static void scan(kei_build *build)
{
    ke_error err;
    if (kei_tree_rescan(&build->tree, build->config, kei_survey_memory(&build->survey),
                        build->pipeline->jobs, &err) != KE_OK) {
        kei_build_abort(build, &err);
        return;
    }
    build->contents = KEI_NEW(&build->arena, kei_content, build->tree.file_count);
    if (!build->contents) {
        kei_build_abort_for_memory(build);
        return;
    }
    kei_parallel(build->pipeline->jobs, 2, recall_last_run, build);
    kei_store_trust(&build->store, build->survey.intact_shelves, build->pipeline->jobs);
    set_running(build->pipeline, build);
}

typedef struct stage {
    const char *name;
    void (*run)(kei_build *build);
} stage;

static const stage whole_cook[] = {
    { "scan", scan },
    { "plan", kei_build_plan },
    { "cook", kei_build_run },
    { "gather", kei_build_gather },
    { "publish", kei_build_publish },
    { 0 },
};

static const stage shard_cook[] = {
    { "scan", scan },
    { "plan", kei_build_plan },
    { "cook", kei_build_run_shard },
    { 0 },
};

static ke_status run_stages(kei_build *build, ke_error *err)
{
    const kei_pipeline_options *options = &build->pipeline->options;
    const stage *next = options->shard.count > 0 ? shard_cook : whole_cook;
    for (; next->run && kei_build_status(build, NULL) == KE_OK; next++) {
        const int64_t started = kei_now();
        next->run(build);
        if (options->listener.stage)
            options->listener.stage(options->listener.user, next->name, started, kei_now());
    }
    set_running(build->pipeline, NULL);
    return build->aborted ? kei_build_status(build, err) : KE_OK;
}

ke_status kei_pipeline_run(kei_pipeline *pipeline, ke_cook_summary *summary, ke_error *err)
{
    *summary = (ke_cook_summary){ 0 };
    kei_build *build = kei_build_new(pipeline);
    if (!build)
        return kei_fail_memory(err);
    take_stock(build);
    if (repeat_last_run(build, summary)) {
        kei_build_free(build);
        return KE_OK;
    }
    pipeline->has_run = true;
    const ke_status status = run_stages(build, err);
    if (status != KE_OK) {
        kei_build_free(build);
        return status;
    }
    forget_published(pipeline);
    pipeline->published = build;
    pipeline->has_published = true;
    kei_workers_cores(&pipeline->workers);
    *summary = build->summary;
    if (summary->failed == 0)
        return KE_OK;
    return kei_fail(err, KE_ERR_ASSET, "%llu %s failed", (unsigned long long)summary->failed,
                    summary->failed == 1 ? "source" : "sources");
}

void kei_pipeline_preview(kei_pipeline *pipeline, const char *const *real_paths, size_t count)
{
    if (!pipeline->published)
        return;
    pipeline->published->aborted = false;
    set_running(pipeline, pipeline->published);
    kei_build_preview(pipeline->published, real_paths, count);
    set_running(pipeline, NULL);
}

void kei_pipeline_promote(kei_pipeline *pipeline, ke_id id, const char *name)
{
    kei_mutex_lock(&pipeline->build_lock);
    if (pipeline->wishes.size < WISHES_LIMIT) {
        kei_buffer_u64(&pipeline->wishes, id);
        kei_put_string(&pipeline->wishes, name);
    }
    pipeline->has_wishes = true;
    kei_mutex_unlock(&pipeline->build_lock);
}

void kei_pipeline_outdate(kei_pipeline *pipeline, const char *real_path)
{
    kei_arena arena = { 0 };
    kei_mutex_lock(&pipeline->build_lock);
    const kei_build *build = pipeline->running;
    const char *name = build ? kei_tree_name_at(&build->tree, &arena, real_path) : NULL;
    const kei_tree_file *file = name ? kei_tree_find(&build->tree, name) : NULL;
    if (file)
        kei_content_of(build, file)->edition++;
    kei_mutex_unlock(&pipeline->build_lock);
    kei_arena_free(&arena);
}

void kei_pipeline_cancel(kei_pipeline *pipeline, bool cancelled)
{
    pipeline->cancelled = cancelled;
}

/* Looking ------------------------------------------------------------------------------------- */

const kei_cooked *kei_pipeline_cooked(const kei_pipeline *pipeline)
{
    return pipeline->published ? &pipeline->published->cooked : NULL;
}

const kei_tree *kei_pipeline_tree(const kei_pipeline *pipeline)
{
    return pipeline->published ? &pipeline->published->tree : NULL;
}

const kei_config *kei_pipeline_config(const kei_pipeline *pipeline)
{
    return pipeline->config;
}

const char *kei_pipeline_output(const kei_pipeline *pipeline)
{
    return pipeline->output.text;
}

const char *kei_pipeline_cache(const kei_pipeline *pipeline)
{
    return pipeline->cache.usable ? pipeline->cache.folder.text : NULL;
}

unsigned kei_pipeline_jobs(const kei_pipeline *pipeline)
{
    return pipeline->workers.crew->cores;
}

kei_remote *kei_pipeline_remote(const kei_pipeline *pipeline)
{
    return pipeline->cache.remote;
}
