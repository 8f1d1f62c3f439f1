/* All that the runtime asks of a system: files, threads and a clock, on POSIX (which includes
 * emscripten) and on Windows. A port to another system replaces platform_*.c. */
#ifndef KE_RUNTIME_PLATFORM_H
#define KE_RUNTIME_PLATFORM_H

#include <ke/core.h>

#include <stdatomic.h>

#ifndef _WIN32
#include <pthread.h>
#endif

/* Files --------------------------------------------------------------------------------------- */

typedef struct kei_os_file {
    intptr_t handle;
    uint64_t size;
    bool open;
} kei_os_file;

/* Opens a regular file to read. A folder is KE_ERR_TYPE, and a missing file KE_ERR_NOT_FOUND.
 * Paths are UTF-8. Messages give the cause without the path. */
ke_status kei_os_open(kei_os_file *file, const char *path, ke_error *err);

/* All of `size` bytes, from any thread. */
ke_status kei_os_read(const kei_os_file *file, uint64_t offset, void *dst, size_t size,
                      ke_error *err);

/* Harmless on a closed or zeroed file. */
void kei_os_close(kei_os_file *file);

/* The whole file, or NULL where it cannot be mapped. A mapping outlives its file's closing. */
const uint8_t *kei_os_map(const kei_os_file *file);
void kei_os_unmap(const uint8_t *mapping, uint64_t size);

/* Threads ------------------------------------------------------------------------------------- */

#ifdef _WIN32
typedef void *kei_mutex;     /* SRWLOCK */
typedef void *kei_condition; /* CONDITION_VARIABLE */
typedef void *kei_thread_handle;
#else
typedef pthread_mutex_t kei_mutex;
typedef pthread_cond_t kei_condition;
typedef pthread_t kei_thread_handle;
#endif

/* Not recursive. */
void kei_mutex_init(kei_mutex *mutex);
void kei_mutex_destroy(kei_mutex *mutex);
void kei_mutex_lock(kei_mutex *mutex);
void kei_mutex_unlock(kei_mutex *mutex);

/* A wait may end without a signal. */
void kei_condition_init(kei_condition *condition);
void kei_condition_destroy(kei_condition *condition);
void kei_condition_wait(kei_condition *condition, kei_mutex *mutex);
void kei_condition_signal(kei_condition *condition);
void kei_condition_broadcast(kei_condition *condition);

/* Must stay where it is until it has been joined. */
typedef struct kei_thread {
    kei_thread_handle handle;
    void (*run)(void *context);
    void *context;
} kei_thread;

/* False where the system has no more threads, or none at all. */
bool kei_thread_start(kei_thread *thread, void (*run)(void *context), void *context);
void kei_thread_join(kei_thread *thread);

/* Tells the living threads apart. Never 0. */
uintptr_t kei_thread_self(void);

/* Nanoseconds on a clock that never jumps. */
uint64_t kei_os_clock(void);

/* Atomics are C11's. These two serve sets of bits that are only ever turned on. */

static inline bool kei_bit_is_set(const atomic_uint *bits, uint64_t index)
{
    return (atomic_load_explicit(&bits[index / 32], memory_order_acquire) >> (index % 32) & 1) != 0;
}

static inline void kei_bit_set(atomic_uint *bits, uint64_t index)
{
    atomic_fetch_or_explicit(&bits[index / 32], 1u << (index % 32), memory_order_release);
}

#endif
