/* A source tree, its cooked folder and the workers between them: run once by `cook`, and again
 * and again by `watch`. man/architecture.md follows the data through it. */
#ifndef KE_PIPELINE_PIPELINE_H
#define KE_PIPELINE_PIPELINE_H

#include <ke/cook.h>

#include "cooked/cooked.h"
#include "graph/listener.h"
#include "graph/shard.h"
#include "project/tree.h"

typedef struct kei_pipeline kei_pipeline;

typedef struct kei_pipeline_options {
    ke_cook_desc desc;                /* its strings must outlive the pipeline */
    const ke_cooker *const *built_in; /* ends with NULL */
    kei_listener listener;
    void (*check_sections)(const kei_config *config); /* optional: as in kei_config_request */
    kei_shard shard;    /* cooks only that share, and publishes nothing */
    uint64_t memory;    /* for all jobs together; default: the machine's or the container's */
    const char *remote; /* the URL of a shared cache */
    bool remote_write;
    bool want_assets; /* the caller will use kei_pipeline_cooked or kei_pipeline_tree */
    bool plan_only;   /* a run ends before the analyses, and nothing is ever written */
    bool keep_stale;  /* for a watch: a failed source keeps its last good products */
} kei_pipeline_options;

/* Reads the config, starts the workers' fork server and locks the cooked folder, waiting for it
 * with a note where another process holds it. Call it before starting threads. */
ke_status kei_pipeline_open(const kei_pipeline_options *options, kei_pipeline **out, ke_error *err);
void kei_pipeline_close(kei_pipeline *pipeline);

/* Turns `want_assets` on, for a need that shows only in the config. */
void kei_pipeline_want_assets(kei_pipeline *pipeline);

/* Brings the cooked folder up to date. Gives KE_ERR_ASSET where sources failed and the rest were
 * published; after any other error the manifest is as it was. */
ke_status kei_pipeline_run(kei_pipeline *pipeline, ke_cook_summary *summary, ke_error *err);

/* Of the last run that published, with `want_assets`; NULL where there is none. They live until
 * the next run publishes, or a reload. */
const kei_cooked *kei_pipeline_cooked(const kei_pipeline *pipeline);
const kei_tree *kei_pipeline_tree(const kei_pipeline *pipeline);
const struct kei_probes *kei_pipeline_probes(const kei_pipeline *pipeline);

/* The tasks of the last run, which live as long. */
const struct kei_graph *kei_pipeline_graph(const kei_pipeline *pipeline);

/* After a run with `plan_only`: goes on to find out what the sources say of each other. */
ke_status kei_pipeline_analyse(kei_pipeline *pipeline, ke_error *err);

const kei_config *kei_pipeline_config(const kei_pipeline *pipeline);
const char *kei_pipeline_output(const kei_pipeline *pipeline);
const char *kei_pipeline_cache(const kei_pipeline *pipeline); /* NULL where it cannot be written */
struct kei_remote *kei_pipeline_remote(const kei_pipeline *pipeline); /* or NULL */
unsigned kei_pipeline_jobs(const kei_pipeline *pipeline);

/* Says that a write to the cache failed, unless that has been said. */
void kei_pipeline_warn_of_cache(kei_pipeline *pipeline, const ke_error *cause);

/* Waits for uploads, and brings the cache within its size limit. Closing does it too. */
void kei_pipeline_trim_cache(kei_pipeline *pipeline);

/* For `watch` --------------------------------------------------------------------------------- */

/* Reads the config again. On failure the old one stays. */
ke_status kei_pipeline_reload(kei_pipeline *pipeline, ke_error *err);

/* Whether that would succeed. It says nothing. */
bool kei_pipeline_can_reload(const kei_pipeline *pipeline);

/* Lets other processes write the cooked folder, and waits to have it back. */
void kei_pipeline_unlock(kei_pipeline *pipeline);
ke_status kei_pipeline_lock(kei_pipeline *pipeline, ke_error *err);

#define KEI_SAVES_LIMIT 64 /* more files are not one person's edit, and get no head start */

/* The files that have changed since the last call. */
typedef struct kei_file_changes {
    const char *const *real_paths;
    size_t count;
    bool only_saves;  /* nothing came or went */
    bool is_complete; /* no other file has changed */
} kei_file_changes;

/* Call it before a run, which then looks for no other change if every list was complete. Where the
 * last plan allows, this already cooks the files and what reads them, in time that does not grow
 * with the tree, and gives true. A run that cannot just publish those reports them again. */
bool kei_pipeline_hear(kei_pipeline *pipeline, const kei_file_changes *changes);

/* These three may be called from any thread, but not from the listener. */

/* Moves an asset and what it needs to the front of each run, until one ends without being
 * cancelled. `name` may be NULL, and `id` must then be that of a source's main product. */
void kei_pipeline_promote(kei_pipeline *pipeline, ke_id id, const char *name);

/* Says that a file has changed again: a job that is cooking it starts over. */
void kei_pipeline_outdate(kei_pipeline *pipeline, const char *real_path);

/* While set, runs end soon with KE_ERR_CANCELLED. Safe in a signal handler. */
void kei_pipeline_cancel(kei_pipeline *pipeline, bool cancelled);

#endif
