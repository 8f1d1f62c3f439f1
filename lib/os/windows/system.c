#include "os/system.h"

#include "os/capacity.h"
#include "os/windows/native.h"
#include "runtime/bytes.h"

#include <bcrypt.h>

int64_t kei_now(void)
{
    return (int64_t)kei_os_clock();
}

int64_t kei_time_of_day(void)
{
    return kei_coarse_clock() / KEI_SECOND * KEI_SECOND;
}

void kei_sleep(int64_t nanoseconds)
{
    Sleep((DWORD)((nanoseconds + KEI_MILLISECOND - 1) / KEI_MILLISECOND));
}

void kei_random(void *data, size_t size)
{
    /* It fails only for bad arguments, and a token must never be left as it was. */
    if (BCryptGenRandom(NULL, data, (ULONG)size, BCRYPT_USE_SYSTEM_PREFERRED_RNG) != 0)
        abort();
}

void kei_environment_remove(const char *name)
{
    kei_wide wide;
    if (kei_widen(&wide, name))
        SetEnvironmentVariableW(wide.text, NULL);
}

/* msvcrt has no such locale, so our libarchive is built to assume one. */
kei_handle kei_locale_enter_utf8(void)
{
    static char unchanged;
    return (kei_handle)&unchanged;
}

void kei_locale_leave(kei_handle previous)
{
    (void)previous;
}

/* Windows has no signal for them. */
void kei_call_ignoring_broken_pipes(void (*call)(void *context), void *context)
{
    call(context);
}

FILE *kei_open_null_stream(void)
{
    return fopen("NUL", "wb");
}

/* A mask covers only one group of 64, so it counts only where it leaves some of those out. */
unsigned kei_core_count(void)
{
    DWORD_PTR allowed = 0;
    DWORD_PTR all = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
    const unsigned count = allowed != all ? (unsigned)__builtin_popcountll(allowed)
                                          : GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
    return KEI_MIN(KEI_MAX(count, 1u), (unsigned)KEI_THREAD_LIMIT);
}

/* A container is a job. */
kei_capacity kei_capacity_of_process(void)
{
    MEMORYSTATUSEX memory = { .dwLength = sizeof memory };
    GlobalMemoryStatusEx(&memory);
    kei_capacity capacity = { kei_core_count(), memory.ullTotalPhys };
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION job = { 0 };
    QueryInformationJobObject(NULL, JobObjectExtendedLimitInformation, &job, sizeof job, NULL);
    if (job.BasicLimitInformation.LimitFlags & JOB_OBJECT_LIMIT_JOB_MEMORY)
        capacity.memory = KEI_MIN(capacity.memory, job.JobMemoryLimit);
    return capacity;
}
