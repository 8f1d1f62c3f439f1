/* The tasks of one run: which source is cooked by whom and under which name, and what came of it.
 */
#ifndef KE_GRAPH_GRAPH_H
#define KE_GRAPH_GRAPH_H

#include "base/text.h"
#include "graph/diagnostics.h"
#include "graph/sources.h"
#include "project/declarations.h"
#include "project/resolve.h"
#include "worker/protocol.h"

/* All that a job's result depends on, but for the queries that it asks. */
typedef struct kei_job_key {
    uint64_t cooker;
    uint64_t settings;
    ke_hash source;
} kei_job_key;

/* A job that is done: a source's analysis, its cook, or a child's. */
typedef struct kei_step {
    struct kei_step *next;
    kei_job_key key;
    ke_bytes settings;        /* for --explain: each key and value that is not the default */
    const char *label;        /* that its products' labels follow */
    const kei_record *record; /* NULL where the source is passed through, as... */
    const char *type;
    const char *extension;
    uint64_t size;
} kei_step;

/* What few tasks have. */
typedef struct kei_task_extras {
    const kei_sidecar *sidecar;
    const kei_declaration *declared; /* its line of assets.ad */
    kei_assignments given;           /* by the sources that use it */
    const char *use;                 /* the label of the use that it serves, or NULL */
    struct kei_task *next_variant;   /* the same file, for a further use */
    ke_message *errors;
    uint64_t *causes; /* of each error, by kei_cause_of */
    size_t error_count;
    struct kei_needed_output *making; /* in a copy of the task that runs only to make that */
} kei_task_extras;

/* A source file to cook: under its own name, for a further use, or as a declared asset. */
typedef struct kei_task {
    const char *name; /* of its main product */
    kei_tree_file *file;
    const kei_cooker *cooker;
    kei_task_extras *extras; /* or NULL */
    kei_step *steps[KEI_PHASE_COUNT];
    const char *reason;                 /* for running it */
    const struct kei_task *absorbed_by; /* the first source that it only serves, or NULL */
    uint32_t place;                     /* in the graph's `tasks` */
    uint8_t outcome;                    /* kei_outcome */
    bool is_variant;
    bool shipped;
    bool typed; /* a setting chose its cooker */
    bool used;
    bool dormant; /* it lies beside its export, and ships only once something refers to it */
    bool feeds;   /* another source reads the output for its own name */
    bool in_declaration;
    bool misdescribed; /* its sidecar is at fault, which counts even if it would not be shipped */
    bool critical;
    bool stale;
    bool deferred; /* "failed" only because a file is still being written */
    /* The queue's: */
    bool urgent;
    bool claimed;
    bool finished;
} kei_task;

/* A thread's own memory. Its arena holds what the thread adds to tasks. */
typedef struct kei_thread_context {
    struct kei_graph *graph;
    unsigned index;
    kei_arena arena;
    kei_buffer scratch;
} kei_thread_context;

typedef struct kei_graph {
    const kei_config *config;
    kei_sources *sources;
    kei_diagnostics *diagnostics;
    kei_arena arena;
    kei_thread_context *threads; /* the first also serves the work that is not parallel */
    unsigned thread_count;

    kei_task *file_tasks;    /* one for each of the tree's files; unused where `cooker` is NULL */
    kei_buffer tasks;        /* pointers to all that are used */
    kei_buffer analysed;     /* and to those of them that get an analysis */
    kei_table further_tasks; /* id -> place in `tasks`, of variants and declared assets */
    kei_resolver resolver;   /* it learns the UUIDs when a reference first has one */
    kei_mutex uuids_lock;
    kei_declarations declarations;
    kei_buffer outputs; /* kei_needed_output */
    kei_table outputs_by_id;
} kei_graph;

#define KEI_TASKS(graph) KEI_ITEMS(&(graph)->tasks, kei_task *)
#define KEI_TASK_COUNT(graph) KEI_LENGTH(&(graph)->tasks, kei_task *)
#define KEI_ANALYSED(graph) KEI_ITEMS(&(graph)->analysed, kei_task *)
#define KEI_ANALYSED_COUNT(graph) KEI_LENGTH(&(graph)->analysed, kei_task *)

/* Makes one without tasks. False where memory ran out. Free it either way. */
bool kei_graph_init(kei_graph *graph, const kei_config *config, kei_sources *sources,
                    kei_diagnostics *diagnostics, unsigned thread_count);
void kei_graph_free(kei_graph *graph);

/* plan.c: adds a task for each source and each declared asset. The state spares reading sidecars.
 */
void kei_graph_plan(kei_graph *graph, const kei_state *state, unsigned threads);

/* plan_uses.c: once the sources are analysed, applies what they say of each other. */
void kei_graph_apply_uses(kei_graph *graph);

/* plan_uses.c: ships the dormant tasks that a finished one depends on. False where there are none.
 */
bool kei_graph_wake_dormant(kei_graph *graph);

/* lint.c: warns of files and settings that have no effect. It needs the finished tasks. */
void kei_graph_lint(kei_graph *graph);

/* tally.c: a kei_state_extension for each extension that is passed through or skipped, sorted. It
 * needs the finished tasks. */
ke_bytes kei_graph_tally_extensions(kei_graph *graph);

#endif
