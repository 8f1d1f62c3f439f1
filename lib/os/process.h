/* Worker processes. */
#ifndef KE_OS_PROCESS_H
#define KE_OS_PROCESS_H

#include "os/ipc.h"

/* In the parent ------------------------------------------------------------------------------- */

typedef struct kei_spawner_desc {
    /* A worker's whole life. `shared` may lie at another address in each process. */
    void (*run)(const void *context, void *shared, kei_ipc_channel parent);
    const void *context; /* must not change once the spawner has started */
    size_t shared_size;
} kei_spawner_desc;

/* Starts workers, which have the program's own functions but none of its locks or open files. Their
 * temporary files go to a folder of their own. The workers and that folder go when the parent does,
 * however it ends. */
typedef struct kei_spawner kei_spawner;

/* Call it before any thread is started. */
ke_status kei_spawner_start(const kei_spawner_desc *desc, kei_spawner **out, ke_error *err);
void kei_spawner_stop(kei_spawner *spawner);

/* Zeroed memory that the parent and all its workers share. It must hold no pointer or handle. */
void *kei_spawner_shared(const kei_spawner *spawner);

/* What it starts ends with it. */
typedef struct kei_process {
    kei_handle handle; /* NULL for none */
    kei_ipc_channel channel;
} kei_process;

/* From any thread. */
ke_status kei_process_spawn(kei_spawner *spawner, kei_process *process, ke_error *err);

typedef struct kei_ending {
    bool out_of_cpu_time;
    bool killed;       /* from outside, as by a system that is short of memory */
    const char *crash; /* such as "Segmentation fault"; NULL where it exited */
    int exit_status;
} kei_ending;

/* Ends a process, if it still runs, and says how it ended. */
kei_ending kei_process_reap(kei_spawner *spawner, kei_process *process);

/* In a worker --------------------------------------------------------------------------------- */

/* Where the system cannot fork, a worker is the program run again. So main asks this first, and if
 * it is one, rebuilds the spawner's `context` and serves. */
bool kei_process_is_worker(void);
_Noreturn void kei_process_serve(const kei_spawner_desc *desc);

/* Allows this much more processor time, and this much memory in all. */
void kei_process_limit(uint64_t cpu_seconds, uint64_t memory);

/* Ends it at once. */
_Noreturn void kei_process_end(void);

#endif
