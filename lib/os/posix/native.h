/* What the files of posix/ share, and what they need from the folder of one system. They keep to
 * POSIX.1-2024, and plain/newer_calls.h fills in for systems that lack its additions. Nothing
 * outside os/ includes this. */
#ifndef KE_OS_POSIX_NATIVE_H
#define KE_OS_POSIX_NATIVE_H

#include "os/file.h"
#include "os/tracer.h"

#include <errno.h>
#include <unistd.h>

#ifndef TEMP_FAILURE_RETRY
#define TEMP_FAILURE_RETRY(call)                         \
    __extension__({                                      \
        long result_;                                    \
        while ((result_ = (call)) < 0 && errno == EINTR) \
            continue;                                    \
        result_;                                         \
    })
#endif

/* Both take a negative descriptor and a NULL handle for none. */

static inline kei_handle kei_handle_of(int descriptor)
{
    return (kei_handle)((intptr_t)descriptor + 1); /* NOLINT(performance-no-int-to-ptr) */
}

static inline int kei_descriptor(kei_handle handle)
{
    return (int)((intptr_t)handle - 1);
}

/* Harmless where there is none. */
void kei_handle_close(kei_handle *handle);

/* Takes the result of a call that opens `path`, and fails with errno where that is negative. */
ke_status kei_file_adopt(kei_file *file, int descriptor, const char *path, const char *action,
                         ke_error *err);

/* Fails with errno's cause: "<path>: cannot <action>: <cause>". */
ke_status kei_fail_errno(ke_error *err, const char *path, const char *action);

/* TMPDIR, or the default. */
const char *kei_temporary_folder(void);

/* `type` is a folder entry's d_type. */
kei_file_kind kei_kind_of_entry(unsigned char type);

/* Zeroed memory that stays shared with processes forked later. NULL on failure. */
void *kei_shared_memory(size_t size);
void kei_shared_memory_free(void *memory, size_t size);

/* Supplied by each system --------------------------------------------------------------------- */

void kei_close_descriptors_from(int first);

/* In a new worker: ties its life to its parent's, and tunes its allocator. */
void kei_prepare_worker(void);

/* As execvp, which searches our own PATH, but the program gets this environment. */
void kei_execute(char *const *arguments, char *const *environment);

/* Such as "Segmentation fault". */
const char *kei_signal_text(int number);

/* Opens our own descriptors for the ends of Make's pipe. False where those are not its ends. */
bool kei_reopen_pipe(const int inherited[2], int own[2]);

/* In the parent, of a child that waits for it. False where the system does not allow it. */
bool kei_tracer_attach(int child);
extern const char kei_tracer_excuse[]; /* the blind spot where it does not */

/* Then in the child, before it runs the program. */
bool kei_tracer_submit(void);

/* Until the child ends, whose wait status it gives. It then ends what the child left running, which
 * cannot open a file without us. The caller must have no other child. */
int kei_tracer_follow(int child, kei_observer *observer);

#endif
