#include "os/system.h"

#include "base/pages.h"
#include "os/capacity.h"
#include "runtime/bytes.h"

#include <stdlib.h>
#include <unistd.h>

void kei_random(void *data, size_t size)
{
    arc4random_buf(data, size);
}

unsigned kei_core_count(void)
{
    const long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online < 1 ? 1 : (unsigned)KEI_MIN(online, KEI_THREAD_LIMIT);
}

kei_capacity kei_capacity_of_process(void)
{
    return (kei_capacity){
        .cores = kei_core_count(),
        .memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE),
    };
}

void kei_pages_prefer_huge(const void *data, size_t size)
{
    (void)data;
    (void)size;
}

void kei_pages_discard(const void *data, size_t size)
{
    (void)data;
    (void)size;
}
