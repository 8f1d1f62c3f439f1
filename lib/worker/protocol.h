/* What passes between the pipeline and a worker process. pool.c is the pipeline's side, and
 * worker.c and job*.c run only in a worker. */
#ifndef KE_WORKER_PROTOCOL_H
#define KE_WORKER_PROTOCOL_H

#include "cache/record.h"
#include "os/system.h"
#include "project/settings.h"

#include <stdatomic.h>

typedef enum kei_phase {
    KEI_PHASE_ANALYSE,
    KEI_PHASE_COOK,
    KEI_PHASE_COUNT
} kei_phase;

/* Sent with two files: the one that holds the source, and the one to write the entry to. */
typedef struct kei_job_request {
    uint32_t cooker;
    uint32_t slot; /* the worker's place in the shared page */
    kei_phase phase;
    ke_hash key;
    kei_blob source;
    bool map_source; /* the pipeline then tells by its stamp whether it changed under the job */
    uint64_t cpu_seconds;
    uint64_t memory;
    const char *entry_path; /* for messages */
    const char *values[KEI_SETTING_LIMIT];
} kei_job_request;

/* The first byte of a worker's message. A query is followed by its kind and its text, and is
 * answered. The others end the job. */
typedef enum kei_worker_reply {
    KEI_WORKER_QUERY,
    KEI_WORKER_DONE,        /* the entry is written */
    KEI_WORKER_CHANGED,     /* a file was not what its hash said; followed by its name, or "" */
    KEI_WORKER_FATAL_ERROR, /* followed by a status and a message; the worker then ends */
} kei_worker_reply;

/* What one worker is using. */
typedef struct kei_worker_slot {
    atomic_uint threads;
    atomic_size_t memory;
    atomic_size_t ticket; /* rises with each job that any worker starts; 0 while idle */
} kei_worker_slot;

/* In memory that the pipeline and all its workers share, so it holds no pointer. */
typedef struct kei_pool_shared {
    ke_hash cookers; /* the fingerprint of the pipeline's registry */
    uint64_t memory; /* that all jobs but the oldest must fit in */
    unsigned slot_count;
    atomic_uint cores; /* that may be used now: fewer than the slots while Make has no token */
    kei_worker_slot slots[KEI_THREAD_LIMIT];
} kei_pool_shared;

#endif
