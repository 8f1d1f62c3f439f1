/* A job as the pipeline sees it: its settings, its key, and the answers to its queries. */
#ifndef KE_GRAPH_JOB_H
#define KE_GRAPH_JOB_H

#include "cache/entry.h"
#include "graph/task.h"

/* A job that is about to be done, on the pipeline's side. */
typedef struct kei_job {
    kei_thread_context *thread;
    kei_task *task;
    const kei_cooker *cooker;
    kei_phase phase;
    const char *label;
    const char *extension;
    kei_subject subject;
    const char *values[KEI_SETTING_LIMIT];
    kei_job_key key;
    kei_blob source;
    const struct kei_job *parent;
    const kei_entry *parent_entry; /* holds a child's source, except in a replay */
    kei_assignments given;
    kei_assignments fixed;
    unsigned depth;
    const kei_tree_file **unreadable; /* optional: gets another file that has made it fail */
} kei_job;

/* job.c --------------------------------------------------------------------------------------- */

/* All but the source, which kei_job_set_source then gives. */
void kei_job_start(kei_job *job, kei_thread_context *thread, kei_task *task, kei_phase phase);
void kei_job_set_source(kei_job *job, const kei_blob *source);
ke_status kei_job_start_child(kei_job *job, const kei_job *parent, const kei_child *child,
                              ke_error *err);

/* Adds the job to its task's steps. `record` is NULL for a source that is passed through. */
kei_step *kei_job_add_step(const kei_job *job, const kei_record *record);

/* Those that differ from their built-in defaults, each as two strings: its key and its value. */
ke_bytes kei_job_changed_settings(const kei_job *job);

/* Names the settings that an earlier step of the same cooker had other values for. */
const char *kei_job_describe_settings(const kei_job *job, const kei_step *before);

/* Fails with KE_ERR_ASSET, and a cause without the path, where the file is larger than the job's
 * cooker takes. */
ke_status kei_job_check_size(const kei_job *job, const char *extension, uint64_t size,
                             ke_error *err);

/* What a passthrough source's product is called after the dot. */
const char *kei_job_passthrough_extension(const kei_job *job);

/* queries.c ----------------------------------------------------------------------------------- */

/* Appends the answer to a job's query. For a file, and where `file` is not NULL, opens it. */
ke_status kei_job_query(const kei_job *job, kei_cooker_query_kind kind, ke_bytes text,
                        kei_buffer *result, kei_file *file, ke_error *err);

/* The first recorded query that would now be answered otherwise, with that answer's hash; or
 * NULL. With `same_names`, those that follow from the set of names are not asked again. */
const kei_cooker_query *kei_job_first_difference(const kei_job *job, const kei_record *record,
                                                 bool same_names, ke_hash *result);

#endif
