/* Hearing from the kernel of changes to files and folders. */
#ifndef KE_OS_NOTIFY_H
#define KE_OS_NOTIFY_H

#include "os/file.h"

typedef enum kei_fs_event_kind {
    KEI_FS_EVENT_CREATED,
    KEI_FS_EVENT_WRITTEN,
    KEI_FS_EVENT_CLOSED,  /* by a writer; not every system tells */
    KEI_FS_EVENT_TOUCHED, /* its times or permissions changed */
    KEI_FS_EVENT_MOVED_IN,
    KEI_FS_EVENT_MOVED_OUT,
    KEI_FS_EVENT_DELETED,
    KEI_FS_EVENT_ENDED,    /* of the watched folder itself: deleted or unmounted */
    KEI_FS_EVENT_MOVED,    /* likewise */
    KEI_FS_EVENT_OVERFLOW, /* events were lost */
} kei_fs_event_kind;

typedef struct kei_fs_event {
    kei_fs_event_kind kind;
    int watch;
    const char *entry; /* "" for the watched folder or file itself */
    bool is_folder;
} kei_fs_event;

/* It can be waited for with kei_wait_for_any. */
typedef struct kei_notifier {
    kei_handle handle;
} kei_notifier;

/* KE_ERR_UNSUPPORTED where the system has none. */
ke_status kei_notifier_open(kei_notifier *notifier, ke_error *err);
void kei_notifier_close(kei_notifier *notifier);

typedef enum kei_notify_mode {
    KEI_NOTIFY_FOLDER, /* all that happens to its entries */
    KEI_NOTIFY_NAMES,  /* a folder's entries that come or go */
    KEI_NOTIFY_MOVES,  /* only that it moves or ends, which every mode reports */
    KEI_NOTIFY_FILE,   /* all that happens to a file or a link, by any of its names */
} kei_notify_mode;

/* A folder or file has one `watch` by any path, which may end when it moves. Modes add up.
 * KE_ERR_LIMIT where the system has no more, or would miss changes. */
ke_status kei_notifier_add(const kei_notifier *notifier, const char *path, kei_notify_mode mode,
                           int *watch, ke_error *err);
void kei_notifier_remove(const kei_notifier *notifier, int watch);

/* Hands over the events that are waiting, in order. False where there were none. */
bool kei_notifier_drain(const kei_notifier *notifier,
                        void (*visit)(void *context, const kei_fs_event *), void *context);

/* Whether it lies on a drive that other machines change without this one's kernel knowing. */
bool kei_path_is_remote(const char *path);

/* Whether a file has further names, through which it changes unknown to this one's folder. */
bool kei_file_has_hard_links(const char *path);

typedef enum kei_writers {
    KEI_WRITERS_NONE,
    KEI_WRITERS_SOME,
    KEI_WRITERS_UNKNOWN, /* the file is another user's or remote, or the system cannot tell */
} kei_writers;

/* Whether any process has the file open for writing. Ask sparingly: one that opens it at that very
 * moment has to wait for the answer. */
kei_writers kei_file_writers(const char *path);

#endif
