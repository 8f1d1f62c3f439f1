/* Time, randomness, threads and what a thread inherits. Mutexes, conditions and single threads are
 * the runtime's. */
#ifndef KE_OS_SYSTEM_H
#define KE_OS_SYSTEM_H

#include "os/handle.h"
#include "runtime/platform.h"

#include <stdio.h>

#define KEI_SECOND INT64_C(1000000000)
#define KEI_MILLISECOND INT64_C(1000000)
#define KEI_THREAD_LIMIT 256

/* Nanoseconds on a clock that never jumps. */
int64_t kei_now(void);

/* Nanoseconds since 1970, as in a file's stamp, but in whole seconds. */
int64_t kei_time_of_day(void);

/* Nanoseconds since 1970, at the last tick of the clock that stamps files. */
int64_t kei_coarse_clock(void);

void kei_sleep(int64_t nanoseconds);

void kei_random(void *data, size_t size);

/* Only while the process has one thread. */
void kei_environment_remove(const char *name);

/* Makes the C library take this thread's text for UTF-8. Gives what to pass on leaving, or NULL
 * where the system has no such locale. */
kei_handle kei_locale_enter_utf8(void);
void kei_locale_leave(kei_handle previous);

/* During the call, a write to a peer that has gone fails, and does not end the process. */
void kei_call_ignoring_broken_pipes(void (*call)(void *context), void *context);

/* For a library that insists on a stream for its messages. NULL on failure. */
FILE *kei_open_null_stream(void);

/* The cores that this process may run on. */
unsigned kei_core_count(void);

/* `thread` is below the thread count, and no two calls with the same one overlap. */
typedef void kei_parallel_work(void *context, size_t index, unsigned thread);

/* Calls `work` for each index below `count`, in rising order of start, on up to `threads` threads
 * of which the caller's is one. Where no thread can be started, the caller does it all. */
void kei_parallel(unsigned threads, size_t count, kei_parallel_work *work, void *context);

#endif
