/* The folders that a notifier holds open, to hear of what changes in them.
 *
 * Windows will not rename a folder while anything below it is open. So a tree has one listener, at
 * its top, which hears of all that lies below. */
#ifndef KE_OS_WINDOWS_LISTENERS_H
#define KE_OS_WINDOWS_LISTENERS_H

#include "os/notify.h"
#include "os/windows/native.h"

typedef struct kei_listeners {
    HANDLE event; /* set while any has something to tell */
    kei_buffer items;
} kei_listeners;

/* Makes sure that a resolved folder's entries are heard of and, if `is_deep`, all below them. */
ke_status kei_listeners_cover(kei_listeners *listeners, const char *folder, bool is_deep,
                              ke_error *err);

/* Closes those at and below a folder; with NULL, all of them. */
void kei_listeners_drop(kei_listeners *listeners, const char *folder);

/* Beside the system's FILE_ACTION_ values. The path is the listener's own. */
enum {
    KEI_ACTION_OVERFLOWED = 0x100,
    KEI_ACTION_FAILED,
};

typedef struct kei_folder_change {
    DWORD action;
    char *path; /* the caller's to free; NULL where memory ran out */
} kei_folder_change;

/* Appends a kei_folder_change for each change that is waiting. */
void kei_listeners_collect(kei_listeners *listeners, kei_buffer *heard);

HANDLE kei_notifier_event(const kei_notifier *notifier);

#endif
