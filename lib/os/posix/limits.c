/* The part of process.h that runs in a worker. */
#include "os/process.h"

#include "runtime/bytes.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

static void set_soft_limit(int resource, uint64_t value)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0)
        return;
    limit.rlim_cur = KEI_MIN(value, (uint64_t)limit.rlim_max);
    setrlimit(resource, &limit);
}

/* Workers are forked, and so never pass through main. */
bool kei_process_is_worker(void)
{
    return false;
}

void kei_process_serve(const kei_spawner_desc *desc)
{
    (void)desc;
    abort();
}

void kei_process_limit(uint64_t cpu_seconds, uint64_t memory)
{
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    set_soft_limit(RLIMIT_CPU, (uint64_t)used.tv_sec + 1 + cpu_seconds);
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    memory = RLIM_INFINITY; /* their shadow memory would count */
#endif
    set_soft_limit(RLIMIT_DATA, memory);
}

void kei_process_end(void)
{
    _exit(0);
}
