#include "runtime/platform.h"

#ifndef _WIN32

#include "runtime/bytes.h"
#include "runtime/error.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* musl and emscripten give a thread less stack than transcoding takes. */
#ifndef KEI_LEAST_STACK
#define KEI_LEAST_STACK (512 << 10)
#endif

static ke_status fail_with_errno(ke_error *err, const char *action)
{
    const int code = errno;
    const ke_status status = code == ENOENT || code == ENOTDIR ? KE_ERR_NOT_FOUND : KE_ERR_IO;
    return kei_fail(err, status, "cannot %s it: %s", action, strerror(code));
}

ke_status kei_os_open(kei_os_file *file, const char *path, ke_error *err)
{
    *file = (kei_os_file){ 0 };
    /* Without O_NONBLOCK, opening a FIFO would wait for a writer. */
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return fail_with_errno(err, "open");

    struct stat details;
    ke_status status = KE_OK;
    if (fstat(descriptor, &details) != 0)
        status = fail_with_errno(err, "examine");
    else if (S_ISDIR(details.st_mode))
        status = kei_fail(err, KE_ERR_TYPE, "it is a folder");
    else if (!S_ISREG(details.st_mode))
        status = kei_fail(err, KE_ERR_IO, "it is not a regular file");

    if (status == KE_OK)
        *file = (kei_os_file){ descriptor, (uint64_t)details.st_size, true };
    else
        close(descriptor);
    return status;
}

ke_status kei_os_read(const kei_os_file *file, uint64_t offset, void *dst, size_t size,
                      ke_error *err)
{
    for (size_t done = 0; done < size;) {
        const size_t wanted = KEI_MIN(size - done, (size_t)1 << 30);
        const ssize_t count =
            pread((int)file->handle, (char *)dst + done, wanted, (off_t)(offset + done));
        if (count > 0)
            done += (size_t)count;
        else if (count == 0)
            return kei_fail(err, KE_ERR_CORRUPT, "the file ends early");
        else if (errno != EINTR)
            return fail_with_errno(err, "read");
    }
    return KE_OK;
}

void kei_os_close(kei_os_file *file)
{
    if (file->open)
        close((int)file->handle);
    file->open = false;
}

const uint8_t *kei_os_map(const kei_os_file *file)
{
#ifdef __EMSCRIPTEN__
    /* Its mmap copies the whole file. */
    (void)file;
    return NULL;
#else
    if (file->size > SIZE_MAX / 4)
        return NULL;
    const void *data = mmap(NULL, (size_t)file->size, PROT_READ, MAP_PRIVATE, (int)file->handle, 0);
    return data == MAP_FAILED ? NULL : data;
#endif
}

void kei_os_unmap(const uint8_t *mapping, uint64_t size)
{
    munmap((void *)mapping, (size_t)size);
}

void kei_mutex_init(kei_mutex *mutex)
{
    pthread_mutex_init(mutex, NULL);
}

void kei_mutex_destroy(kei_mutex *mutex)
{
    pthread_mutex_destroy(mutex);
}

void kei_mutex_lock(kei_mutex *mutex)
{
    pthread_mutex_lock(mutex);
}

void kei_mutex_unlock(kei_mutex *mutex)
{
    pthread_mutex_unlock(mutex);
}

void kei_condition_init(kei_condition *condition)
{
    pthread_cond_init(condition, NULL);
}

void kei_condition_destroy(kei_condition *condition)
{
    pthread_cond_destroy(condition);
}

void kei_condition_wait(kei_condition *condition, kei_mutex *mutex)
{
    pthread_cond_wait(condition, mutex);
}

void kei_condition_signal(kei_condition *condition)
{
    pthread_cond_signal(condition);
}

void kei_condition_broadcast(kei_condition *condition)
{
    pthread_cond_broadcast(condition);
}

static void *run_thread(void *argument)
{
    const kei_thread *thread = argument;
    thread->run(thread->context);
    return NULL;
}

bool kei_thread_start(kei_thread *thread, void (*run)(void *context), void *context)
{
    thread->run = run;
    thread->context = context;
    const size_t least_stack = KEI_LEAST_STACK;
    pthread_attr_t attributes;
    size_t stack = 0;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_getstacksize(&attributes, &stack);
    pthread_attr_setstacksize(&attributes, KEI_MAX(stack, least_stack));
    const bool started = pthread_create(&thread->handle, &attributes, run_thread, thread) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

void kei_thread_join(kei_thread *thread)
{
    pthread_join(thread->handle, NULL);
}

uintptr_t kei_thread_self(void)
{
    /* pthread_t is opaque, but each thread has its own errno. */
    return (uintptr_t)&errno;
}

uint64_t kei_os_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}

#endif
