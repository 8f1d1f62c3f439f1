/* Getting each task of a graph done: from the last run, from the cache, or by a worker. */
#ifndef KE_PIPELINE_SCHEDULER_H
#define KE_PIPELINE_SCHEDULER_H

#include "cache/cache.h"
#include "cooked/store.h"
#include "graph/graph.h"
#include "graph/shard.h"
#include "worker/pool.h"

/* The assets that a game is waiting for. Any thread may add to them, and they are kept until a run
 * ends without being cancelled. Initialise `lock`. */
typedef struct kei_promotions {
    kei_mutex lock;
    kei_buffer items; /* an id and a name for each */
    size_t granted;   /* bytes of those, in this run */
    atomic_bool any;  /* beyond that */
} kei_promotions;

void kei_promotions_add(kei_promotions *promotions, ke_id id, const char *name);
void kei_promotions_rewind(kei_promotions *promotions);
void kei_promotions_clear(kei_promotions *promotions);

typedef struct kei_queue {
    kei_mutex lock;
    kei_task **order; /* costly first */
    size_t count;
    size_t total; /* with those of earlier rounds */
    size_t next;
    atomic_size_t done;
    kei_buffer urgent; /* pointers, taken first */
    size_t urgent_left;
    bool announce_critical;
} kei_queue;

/* Set the fields down to `is_first_run`, and call kei_scheduler_init. */
typedef struct kei_scheduler {
    kei_graph *graph;
    const kei_state *state;
    const kei_cache *cache;
    kei_workers *workers;
    kei_store *store;
    kei_promotions *promotions;
    unsigned jobs;
    kei_shard shard;
    bool allow_commands;
    bool keep_stale;
    bool is_first_run; /* its pipeline has published nothing yet */

    kei_queue queue;
    bool follows_shards;       /* whose results this tool can use */
    const char *shard_warning; /* of one whose results it cannot */

    /* Keys that some thread is cooking, so that equal jobs wait instead of repeating the work. */
    kei_mutex flight_lock;
    kei_condition job_done;
    kei_buffer in_flight;
} kei_scheduler;

void kei_scheduler_init(kei_scheduler *scheduler);
void kei_scheduler_free(kei_scheduler *scheduler);

/* Replays or runs the analysis of each shipped task whose cooker has one. */
void kei_scheduler_analyse(kei_scheduler *scheduler);

/* Replays or cooks each shipped task. */
void kei_scheduler_cook(kei_scheduler *scheduler);

/* outputs.c: makes the outputs of other sources that these tasks read, and fails a task for which
 * one cannot be made. It comes before they are replayed or cooked. */
void kei_scheduler_make_outputs(kei_scheduler *scheduler, kei_task *const *tasks, size_t count);

/* Cooks these tasks, and no others. */
void kei_scheduler_cook_tasks(kei_scheduler *scheduler, kei_task **tasks, size_t count);

#endif
