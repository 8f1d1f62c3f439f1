/* The pool of worker processes, from the pipeline's side. Each is started on first use, and
 * replaced after it fails. */
#ifndef KE_WORKER_POOL_H
#define KE_WORKER_POOL_H

#include "os/capacity.h"
#include "os/jobserver.h"
#include "os/process.h"
#include "worker/protocol.h"

#define KEI_KEPT_CHANGING "it kept changing while it was being cooked"

typedef struct kei_workers {
    const kei_registry *registry;
    kei_spawner *spawner;
    kei_pool_shared *shared;
    kei_jobserver jobserver;
    size_t last_ticket;
    kei_mutex lock;
    kei_condition released;
    kei_process processes[KEI_THREAD_LIMIT];
} kei_workers;

/* Whoever has requested a job, for as long as it runs. */
typedef struct kei_requester {
    /* Appends the query's result. For a file, also opens it. */
    ke_status (*result)(void *user, kei_cooker_query_kind kind, ke_bytes text, kei_buffer *result,
                        kei_file *file, ke_error *err);
    /* Asked now and then; anything but KE_OK ends the job with that status. */
    ke_status (*interrupted)(void *user);
    /* A file, or the source for "", no longer had the bytes that it was hashed with. */
    void (*changed)(void *user, const char *name);
    void *user;
    uint64_t wall_seconds;
} kei_requester;

/* With `share_with_make`, uses cores beyond the first only as Make's jobserver, if any, allows. */
ke_status kei_workers_start(kei_workers *workers, const kei_registry *registry,
                            kei_capacity capacity, bool share_with_make, ke_error *err);

/* The cores that may be used now, after asking Make for more. */
unsigned kei_workers_cores(kei_workers *workers);

void kei_workers_stop(kei_workers *workers);

/* Waits for a worker and has it write the job's entry. KE_ERR_STALE asks for another try; a crash
 * or a passed limit is KE_ERR_ASSET. */
ke_status kei_workers_run(kei_workers *workers, kei_job_request *request, const kei_file *source,
                          const kei_file *entry, const kei_requester *requester, ke_error *err);

#endif
