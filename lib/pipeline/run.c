/* One run of an open pipeline, stage by stage. */
#include "pipeline/run.h"

#include "graph/contents.h"
#include "pipeline/shard.h"

#include <stdlib.h>

/* Starting and ending ------------------------------------------------------------------------- */

static void check_last_run(kei_pipeline *pipeline, kei_run *run)
{
    const char *output = pipeline->output.path.text;
    run->dirty_check = (kei_dirty_check){
        .state = &run->state,
        .cooked_folder = output,
        .cancelled = &pipeline->cancelled,
        .touched_folders = kei_pipeline_has_heard_all(pipeline) ? &pipeline->heard.folders : NULL,
    };
    if (!kei_pipeline_publishes(pipeline))
        return;
    if (kei_state_load(&run->state, output) == KE_ERR_CORRUPT)
        kei_report_warning(&pipeline->reporter, output,
                           "the saved state is damaged, so every file is checked afresh");
    if (run->state.header)
        run->saved = (kei_saved_state){ *run->state.header, run->state.tail };
    kei_dirty_check_take(&run->dirty_check, kei_pipeline_inputs(pipeline), pipeline->jobs);
}

/* False where memory ran out. Call end_planning either way. */
static bool start_planning(kei_pipeline *pipeline, kei_run *run)
{
    kei_diagnostics_init(&run->diagnostics, &pipeline->reporter, &pipeline->cancelled);
    kei_sources_init(&run->sources, &run->state, &pipeline->reporter.listener);
    run->scheduler = (kei_scheduler){
        .graph = &run->graph,
        .state = &run->state,
        .cache = &pipeline->cache,
        .workers = &pipeline->workers,
        .store = &run->store,
        .promotions = &pipeline->promotions,
        .jobs = pipeline->jobs,
        .shard = pipeline->options.shard,
        .allow_commands = pipeline->options.desc.allow_commands,
        .keep_stale = pipeline->options.keep_stale,
        .is_first_run = !pipeline->has_published,
    };
    kei_scheduler_init(&run->scheduler);
    /* Threads that wait for the remote leave the cores to those that cook. */
    const unsigned extra = pipeline->cache.remote ? KEI_REMOTE_EXTRA_THREADS : 0;
    return kei_graph_init(&run->graph, pipeline->config, &run->sources, &run->diagnostics,
                          KEI_MIN(pipeline->jobs + extra, KEI_THREAD_LIMIT));
}

static void end_planning(kei_run *run)
{
    kei_revision_free(&run->revision);
    kei_buffer_free(&run->build.assets);
    kei_scheduler_free(&run->scheduler);
    kei_graph_free(&run->graph);
    kei_sources_free(&run->sources);
    kei_diagnostics_free(&run->diagnostics);
}

/* NULL where memory ran out. */
static kei_run *start_run(kei_pipeline *pipeline)
{
    kei_run *run = calloc(1, sizeof *run);
    if (!run)
        return NULL;
    check_last_run(pipeline, run);
    kei_store_init(&run->store, pipeline->output.path.text, run->state.header,
                   run->dirty_check.intact_buckets);
    run->store.keeps_unused = pipeline->output.is_watched;
    if (start_planning(pipeline, run))
        return run;
    kei_run_free(run);
    return NULL;
}

void kei_run_free(kei_run *run)
{
    if (!run)
        return;
    end_planning(run);
    kei_store_free(&run->store);
    kei_dirty_check_free(&run->dirty_check);
    kei_state_free(&run->state);
    free(run);
}

/* Whether the caller wants to see every source or asset, changed or not. */
static bool wants_whole_build(const kei_pipeline *pipeline)
{
    return pipeline->options.want_assets || pipeline->options.listener.skipped;
}

/* Where nothing at all has changed, says again what the last run said. */
static bool repeat_last_run(kei_pipeline *pipeline, kei_run *run)
{
    if (wants_whole_build(pipeline) || !run->dirty_check.nothing_changed)
        return false;
    run->build = kei_build_recall(&run->state);
    return kei_build_repeat(&run->build, &pipeline->reporter);
}

void kei_pipeline_set_running(kei_pipeline *pipeline, kei_run *run)
{
    kei_mutex_lock(&pipeline->running_lock);
    pipeline->running = run;
    kei_mutex_unlock(&pipeline->running_lock);
}

/* The stages ---------------------------------------------------------------------------------- */

static void report_stage(const kei_pipeline *pipeline, const char *name, int64_t started)
{
    const kei_listener *listener = &pipeline->options.listener;
    if (listener->stage)
        listener->stage(listener->user, name, started, kei_now());
}

typedef struct scanning {
    const kei_pipeline *pipeline;
    kei_run *run;
} scanning;

/* Much of a scan is on one thread, so another indexes the state meanwhile. */
static void scan_or_index(void *context, size_t half, unsigned thread)
{
    (void)thread;
    const kei_pipeline *pipeline = ((const scanning *)context)->pipeline;
    kei_run *run = ((const scanning *)context)->run;
    ke_error err;
    if (half == 1)
        kei_state_index(&run->state);
    else if (kei_sources_scan(&run->sources, pipeline->config, &run->dirty_check, pipeline->jobs,
                              &err) != KE_OK)
        kei_abort(&run->diagnostics, &err);
    else
        kei_contents_restore(&run->sources, &run->state);
}

static void scan(kei_pipeline *pipeline, kei_run *run)
{
    const bool needs_index = run->state.tasks_by_id.count < run->state.task_count;
    kei_parallel(pipeline->jobs, 1 + needs_index, scan_or_index, &(scanning){ pipeline, run });
    if (!run->diagnostics.aborted)
        kei_pipeline_set_running(pipeline, run);
}

static void analyse(kei_run *run)
{
    if (kei_run_status(&run->diagnostics, NULL) == KE_OK)
        kei_scheduler_analyse(&run->scheduler);
    if (kei_run_status(&run->diagnostics, NULL) == KE_OK)
        kei_graph_apply_uses(&run->graph);
}

static void scan_again(kei_pipeline *pipeline, kei_run *run)
{
    kei_pipeline_set_running(pipeline, NULL);
    end_planning(run);
    if (start_planning(pipeline, run))
        scan(pipeline, run);
    else
        kei_abort_for_memory(&run->diagnostics);
}

/* A watch revises the run that it has in memory, so it gets here only where that would not do. */
static void revise(kei_pipeline *pipeline, kei_run *run)
{
    const int64_t started = kei_now();
    kei_buffer edited = { 0 };
    const bool recalled = !pipeline->options.keep_stale && !run->dirty_check.nothing_changed &&
                          kei_revision_recall(&run->scheduler, &run->dirty_check, &edited);
    if (recalled && kei_run_status(&run->diagnostics, NULL) == KE_OK) {
        run->revision.kept = kei_state_most_kept(&run->saved);
        kei_revise(&run->revision, &run->scheduler, run->state.edges,
                   KEI_ITEMS(&edited, kei_tree_file *), KEI_LENGTH(&edited, kei_tree_file *));
        if (run->revision.kept == KEI_KEPT_NOTHING && !run->diagnostics.aborted)
            scan_again(pipeline, run);
        report_stage(pipeline, "revise", started);
    }
    kei_buffer_free(&edited);
}

static void plan(kei_pipeline *pipeline, kei_run *run)
{
    revise(pipeline, run);
    if (run->revision.kept != KEI_KEPT_NOTHING || kei_run_status(&run->diagnostics, NULL) != KE_OK)
        return;
    kei_graph_plan(&run->graph, &run->state, pipeline->jobs);
    if (!pipeline->options.plan_only)
        analyse(run);
}

static bool needs_all_tasks(const kei_pipeline *pipeline, const kei_run *run)
{
    return run->revision.kept != KEI_KEPT_BUILD || wants_whole_build(pipeline);
}

/* A task beyond the revision may have to be done too, as for a remote that lacks its result. */
static void cook_the_rest(kei_run *run)
{
    const size_t queued = run->scheduler.queue.total;
    kei_scheduler_cook(&run->scheduler);
    if (run->scheduler.queue.total != queued || run->sources.unstable)
        kei_revision_keep_at_most(&run->revision, KEI_KEPT_PLAN);
}

static void cook(kei_pipeline *pipeline, kei_run *run)
{
    if (pipeline->options.shard.count > 0)
        kei_shard_cook(&run->scheduler, &run->build.summary);
    else if (needs_all_tasks(pipeline, run))
        cook_the_rest(run);
    kei_shard_warn(&run->scheduler);
}

static void repeat_revised(kei_pipeline *pipeline, kei_run *run)
{
    kei_revision_count(&run->revision, &run->build.summary);
    if (!kei_build_repeat(&run->build, &pipeline->reporter))
        kei_abort_for_memory(&run->diagnostics);
}

static void gather(kei_pipeline *pipeline, kei_run *run)
{
    if (!needs_all_tasks(pipeline, run)) {
        run->build = kei_build_recall(&run->state);
        repeat_revised(pipeline, run);
        return;
    }
    kei_gather(&run->graph, &run->state, &run->store, pipeline->options.keep_stale, &run->build);
}

static void publish(kei_pipeline *pipeline, kei_run *run)
{
    if (run->revision.kept == KEI_KEPT_BUILD)
        kei_run_publish_revision(pipeline, run, run->dirty_check.changed_folders);
    else if (!run->dirty_check.nothing_changed || run->store.written || run->sources.unstable)
        kei_run_publish(pipeline, run);
    else
        kei_store_sweep(&run->store, pipeline->jobs);
}

typedef struct stage {
    const char *name;
    void (*run)(kei_pipeline *pipeline, kei_run *run);
} stage;

static const stage stages[] = {
    { "scan", scan },     { "plan", plan },       { "cook", cook },
    { "gather", gather }, { "publish", publish },
};

static bool is_last(const kei_pipeline_options *options, const stage *done)
{
    return done->run == publish || (done->run == cook && options->shard.count > 0) ||
           (done->run == plan && options->plan_only);
}

static ke_status run_stages(kei_pipeline *pipeline, kei_run *run, ke_error *err)
{
    const kei_pipeline_options *options = &pipeline->options;
    for (const stage *next = stages; kei_run_status(&run->diagnostics, NULL) == KE_OK; next++) {
        const int64_t started = kei_now();
        next->run(pipeline, run);
        report_stage(pipeline, next->name, started);
        if (is_last(options, next))
            break;
    }
    kei_pipeline_set_running(pipeline, NULL);
    return run->diagnostics.aborted ? kei_run_status(&run->diagnostics, err) : KE_OK;
}

static ke_status run_afresh(kei_pipeline *pipeline, ke_cook_summary *summary, ke_error *err)
{
    kei_run *run = start_run(pipeline);
    if (!run)
        return kei_fail_memory(err);
    if (repeat_last_run(pipeline, run)) {
        *summary = run->build.summary;
        kei_run_free(run);
        return KE_OK;
    }
    pipeline->has_run = !pipeline->options.plan_only;
    const ke_status status = run_stages(pipeline, run, err);
    if (status != KE_OK) {
        kei_run_free(run);
        return status;
    }
    kei_run_free(pipeline->published);
    pipeline->published = run;
    pipeline->has_published = true;
    *summary = run->build.summary;
    return KE_OK;
}

/* For a watch whose saves kei_pipeline_hear has cooked. */
static ke_status finish_revision(kei_pipeline *pipeline, ke_cook_summary *summary, ke_error *err)
{
    kei_run *run = pipeline->published;
    const int64_t started = kei_now();
    repeat_revised(pipeline, run);
    kei_run_publish_revision(pipeline, run, NULL);
    report_stage(pipeline, "publish", started);
    if (run->diagnostics.aborted)
        return kei_run_status(&run->diagnostics, err);
    *summary = run->build.summary;
    return KE_OK;
}

/* What a watch tells of from now on is reckoned from this run. */
static void note_published(kei_pipeline *pipeline)
{
    kei_table_free(&pipeline->heard.folders);
    pipeline->heard = (kei_heard){ 0 };
    kei_run *run = pipeline->published;
    if (!run)
        return;
    kei_revision_free(&run->revision);
    run->revision.kept = kei_state_most_kept(&run->saved);
    run->scheduler.is_first_run = false;
    kei_workers_cores(&pipeline->workers);
}

ke_status kei_pipeline_run(kei_pipeline *pipeline, ke_cook_summary *summary, ke_error *err)
{
    *summary = (ke_cook_summary){ 0 };
    kei_heard *heard = &pipeline->heard;
    heard->has_gaps |= !heard->is_current;
    kei_promotions_rewind(&pipeline->promotions);
    const bool is_revised = kei_pipeline_has_heard_all(pipeline) &&
                            pipeline->published->revision.kept == KEI_KEPT_BUILD;
    const ke_status status =
        is_revised ? finish_revision(pipeline, summary, err) : run_afresh(pipeline, summary, err);
    heard->is_current = false;
    if (status != KE_ERR_CANCELLED)
        kei_promotions_clear(&pipeline->promotions);
    if (status != KE_OK)
        return status;
    note_published(pipeline);
    if (pipeline->cache.remote)
        kei_remote_check(pipeline->cache.remote);
    if (summary->failed == 0)
        return KE_OK;
    return kei_fail(err, KE_ERR_ASSET, "%llu %s failed", (unsigned long long)summary->failed,
                    summary->failed == 1 ? "source" : "sources");
}

ke_status kei_pipeline_analyse(kei_pipeline *pipeline, ke_error *err)
{
    analyse(pipeline->published);
    return kei_run_status(&pipeline->published->diagnostics, err);
}
