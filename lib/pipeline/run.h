/* An open pipeline and its runs. A stage that does not see these gets the parts that it needs. */
#ifndef KE_PIPELINE_RUN_H
#define KE_PIPELINE_RUN_H

#include "cooked/output.h"
#include "pipeline/pipeline.h"
#include "pipeline/save_state.h"

/* The owner of all that lasts for one run. Each part points only to parts above it. */
typedef struct kei_run {
    kei_state state; /* of the last run */
    kei_dirty_check dirty_check;
    kei_store store;
    kei_diagnostics diagnostics;
    kei_sources sources;
    kei_graph graph;
    kei_scheduler scheduler;
    kei_build build;
    kei_revision revision;
    kei_saved_state saved;
} kei_run;

/* What a watch has told of since the last publication. */
typedef struct kei_heard {
    kei_table folders; /* the keys of those in which files have changed */
    bool is_current;   /* it has spoken since the last run */
    bool has_gaps;
} kei_heard;

struct kei_pipeline {
    kei_pipeline_options options;
    kei_reporter reporter;
    kei_registry registry;
    kei_arena config_arena;
    kei_config *config;
    kei_cooked_folder output;
    kei_cache cache;
    kei_workers workers;
    kei_promotions promotions;
    unsigned jobs;
    atomic_bool cancelled;
    atomic_bool warned_of_cache;
    kei_mutex running_lock;
    kei_run *running; /* other threads reach it */
    kei_run *published;
    kei_heard heard;
    bool has_run;       /* since the cache was last trimmed */
    bool has_published; /* even if a reload has dropped that run since */
};

/* A shard and a mere plan have no cooked folder, so several may share a checkout. */
static inline bool kei_pipeline_publishes(const kei_pipeline *pipeline)
{
    return pipeline->options.shard.count == 0 && !pipeline->options.plan_only;
}

void kei_run_free(kei_run *run);
void kei_pipeline_set_running(kei_pipeline *pipeline, kei_run *run);

/* publish.c: what the state's `inputs` must be for a run with these options. */
ke_hash kei_pipeline_inputs(const kei_pipeline *pipeline);

/* publish.c: each publishes, and saves the state. `listed_folders` is as for kei_state_amend. */
void kei_run_publish(kei_pipeline *pipeline, kei_run *run);
void kei_run_publish_revision(kei_pipeline *pipeline, kei_run *run,
                              const atomic_bool *listed_folders);

/* watched.c: whether a watch has told of every change since the last publication. */
bool kei_pipeline_has_heard_all(const kei_pipeline *pipeline);

#endif
