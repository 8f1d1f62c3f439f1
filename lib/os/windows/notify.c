/* A watch is only a path in a table, to which the listeners' news is matched. It ends when its
 * path's file moves. Windows does not tell of a file's closing, so there is no such event. */
#include "os/notify.h"

#include "base/table.h"
#include "base/text.h"
#include "os/windows/listeners.h"
#include "runtime/bytes.h"
#include "runtime/error.h"

#include <stdlib.h>

#define MODE(name) (1u << KEI_NOTIFY_##name)

/* Its number is its place in the list. A path keeps its place, and may be watched again. */
typedef struct watched_path {
    char *path;
    unsigned modes; /* none once it has ended */
} watched_path;

typedef struct notifier_state {
    kei_listeners listeners;
    kei_buffer watched;
    kei_table by_path;
} notifier_state;

#define WATCHED(state) KEI_ITEMS(&(state)->watched, watched_path)
#define WATCHED_COUNT(state) KEI_LENGTH(&(state)->watched, watched_path)

static notifier_state *state_of(const kei_notifier *notifier)
{
    return (notifier_state *)notifier->handle;
}

HANDLE kei_notifier_event(const kei_notifier *notifier)
{
    return state_of(notifier)->listeners.event;
}

ke_status kei_notifier_open(kei_notifier *notifier, ke_error *err)
{
    notifier_state *state = calloc(1, sizeof *state);
    if (state)
        state->listeners.event = CreateEventW(NULL, TRUE, FALSE, NULL);
    if (!state || !state->listeners.event) {
        free(state);
        return kei_fail_memory(err);
    }
    notifier->handle = (kei_handle)state;
    return KE_OK;
}

void kei_notifier_close(kei_notifier *notifier)
{
    notifier_state *state = state_of(notifier);
    if (!state)
        return;
    kei_listeners_drop(&state->listeners, NULL);
    kei_buffer_free(&state->listeners.items);
    kei_close_native(state->listeners.event);
    for (size_t i = 0; i < WATCHED_COUNT(state); i++)
        free(WATCHED(state)[i].path);
    kei_buffer_free(&state->watched);
    kei_table_free(&state->by_path);
    free(state);
    notifier->handle = NULL;
}

/* Watches ------------------------------------------------------------------------------------- */

/* News may spell a path in the case that the changing program used. */
static uint64_t key_of(const char *path)
{
    kei_wide wide;
    kei_wide upper;
    kei_path narrow;
    const bool has_upper = kei_widen(&wide, path) &&
                           LCMapStringEx(LOCALE_NAME_INVARIANT, LCMAP_UPPERCASE, wide.text, -1,
                                         upper.text, KEI_COUNT(upper.text), NULL, NULL, 0) &&
                           kei_narrow_path(&narrow, upper.text, -1);
    return kei_path_key(has_upper ? narrow.text : path);
}

/* Gives -1 where the path is not watched. */
static int find(const notifier_state *state, const char *path)
{
    const uint32_t index = kei_table_get(&state->by_path, key_of(path));
    return index != KEI_ABSENT && WATCHED(state)[index].modes ? (int)index : -1;
}

static unsigned modes_of(const notifier_state *state, int watch)
{
    return watch < 0 ? 0 : WATCHED(state)[watch].modes;
}

static ke_status resolve(kei_path *out, const char *path, kei_notify_mode mode, ke_error *err)
{
    if (mode != KEI_NOTIFY_FILE || kei_file_stat_link(path, NULL) != KEI_FILE_LINK)
        return kei_path_resolve(out, path, err);
    kei_path parent;
    const ke_status status = kei_path_resolve(out, kei_path_parent(&parent, path), err);
    if (status == KE_OK)
        kei_path_join(out, out->text, kei_path_file_name(path));
    return status;
}

static ke_status listen_for(notifier_state *state, const char *path, kei_notify_mode mode,
                            ke_error *err)
{
    kei_path parent;
    kei_path_parent(&parent, path);
    const ke_status above = kei_listeners_cover(&state->listeners, parent.text, false, err);
    if (mode == KEI_NOTIFY_FOLDER || mode == KEI_NOTIFY_NAMES)
        return kei_listeners_cover(&state->listeners, path, mode == KEI_NOTIFY_FOLDER, err);
    /* Only the folder of the name that was used hears of a write. */
    if (mode == KEI_NOTIFY_FILE && kei_file_has_hard_links(path))
        return kei_fail(err, KE_ERR_LIMIT, "%.700s has hard links", path);
    return above;
}

ke_status kei_notifier_add(const kei_notifier *notifier, const char *path, kei_notify_mode mode,
                           int *watch, ke_error *err)
{
    notifier_state *state = state_of(notifier);
    kei_path real;
    ke_status status = resolve(&real, path, mode, err);
    if (status == KE_OK)
        status = listen_for(state, real.text, mode, err);
    if (status != KE_OK)
        return status;
    uint32_t index = kei_table_get(&state->by_path, key_of(real.text));
    if (index == KEI_ABSENT) {
        index = (uint32_t)WATCHED_COUNT(state);
        if (kei_buffer_extend(&state->watched, sizeof(watched_path)))
            kei_table_add(&state->by_path, key_of(real.text), index);
    }
    char *copy = state->watched.failed || state->by_path.failed ? NULL : strdup(real.text);
    if (!copy)
        return kei_fail(err, KE_ERR_LIMIT, "memory has run out");
    watched_path *watched = &WATCHED(state)[index];
    free(watched->path);
    *watched = (watched_path){ copy, watched->modes | 1u << mode };
    *watch = (int)index;
    return KE_OK;
}

void kei_notifier_remove(const kei_notifier *notifier, int watch)
{
    WATCHED(state_of(notifier))[watch].modes = 0;
}

/* Events -------------------------------------------------------------------------------------- */

typedef struct drain {
    notifier_state *state;
    void (*visit)(void *context, const kei_fs_event *);
    void *context;
} drain;

static void tell(const drain *self, kei_fs_event_kind kind, int watch)
{
    self->visit(self->context, &(kei_fs_event){ kind, watch, "", false });
}

static void end_watch(const drain *self, int watch)
{
    WATCHED(self->state)[watch].modes = 0;
    tell(self, KEI_FS_EVENT_ENDED, watch);
}

static void end_tree(const drain *self, const char *path)
{
    kei_path folder;
    kei_path_join(&folder, path, "");
    kei_listeners_drop(&self->state->listeners, folder.text);
    for (size_t i = 0; i < WATCHED_COUNT(self->state); i++) {
        const watched_path watched = WATCHED(self->state)[i];
        if (watched.modes && kei_path_is_within(watched.path, folder.text))
            end_watch(self, (int)i);
    }
}

static kei_fs_event_kind kind_of_action(DWORD action, bool was_there)
{
    switch (action) {
    case FILE_ACTION_ADDED:
        return was_there ? KEI_FS_EVENT_MOVED_IN : KEI_FS_EVENT_CREATED;
    case FILE_ACTION_REMOVED:
        return KEI_FS_EVENT_DELETED;
    case FILE_ACTION_RENAMED_OLD_NAME:
        return KEI_FS_EVENT_MOVED_OUT;
    case FILE_ACTION_RENAMED_NEW_NAME:
        return KEI_FS_EVENT_MOVED_IN;
    default:
        return KEI_FS_EVENT_WRITTEN;
    }
}

/* Wine goes on naming a folder as it was before it moved. */
static bool lies_in_former_folder(const notifier_state *state, const char *path)
{
    kei_path folder;
    uint32_t index;
    do {
        path = kei_path_parent(&folder, path);
        index = kei_table_get(&state->by_path, key_of(path));
    } while (index == KEI_ABSENT && path[kei_path_root_length(path)]);
    return index != KEI_ABSENT && !WATCHED(state)[index].modes &&
           kei_file_stat_link(path, NULL) == KEI_FILE_MISSING;
}

static void on_change(const drain *self, DWORD action, const char *path)
{
    kei_path parent;
    const int own = find(self->state, path);
    const int above = find(self->state, kei_path_parent(&parent, path));
    if (own < 0 && above < 0) {
        if (lies_in_former_folder(self->state, path))
            tell(self, KEI_FS_EVENT_OVERFLOW, -1);
        return;
    }
    const bool was_folder = modes_of(self->state, own) & ~MODE(FILE);
    const kei_file_kind kind = kei_file_stat_link(path, NULL);
    /* A link starts as an empty folder or file, and is then written. */
    const bool is_new_link = action == FILE_ACTION_MODIFIED && kind == KEI_FILE_LINK;
    const kei_fs_event event = {
        .kind = is_new_link ? KEI_FS_EVENT_MOVED_IN : kind_of_action(action, own >= 0),
        .watch = above,
        .entry = kei_path_file_name(path),
        .is_folder = was_folder || kind == KEI_FILE_FOLDER,
    };
    const bool is_write = event.kind == KEI_FS_EVENT_WRITTEN;
    /* A folder is "written" whenever its entries change. */
    if (is_write && event.is_folder)
        return;
    if (action == FILE_ACTION_MODIFIED && own >= 0 && !was_folder)
        tell(self, KEI_FS_EVENT_WRITTEN, own);
    else if (was_folder)
        end_tree(self, WATCHED(self->state)[own].path);
    else if (own >= 0)
        end_watch(self, own);
    if (modes_of(self->state, above) & (is_write ? MODE(FOLDER) : MODE(FOLDER) | MODE(NAMES)))
        self->visit(self->context, &event);
}

/* Such as "HEROSP~1.PNG", by which Windows may name a file. */
static bool may_hold_short_name(const char *path)
{
    for (const char *tilde = path; (tilde = strchr(tilde, '~')); tilde++) {
        if (tilde[1] >= '1' && tilde[1] <= '9')
            return true;
    }
    return false;
}

/* NULL where it cannot be known what the news is of. */
static const char *path_of(kei_folder_change heard, kei_path *real)
{
    if (!heard.path || heard.action == KEI_ACTION_OVERFLOWED)
        return NULL;
    if (heard.action == KEI_ACTION_FAILED || !may_hold_short_name(heard.path))
        return heard.path;
    return kei_path_resolve(real, heard.path, NULL) == KE_OK ? real->text : NULL;
}

static void on_heard(const drain *self, kei_folder_change heard)
{
    kei_path real;
    const char *path = path_of(heard, &real);
    if (!path)
        tell(self, KEI_FS_EVENT_OVERFLOW, -1);
    else if (heard.action == KEI_ACTION_FAILED)
        end_tree(self, path);
    else
        on_change(self, heard.action, path);
}

bool kei_notifier_drain(const kei_notifier *notifier,
                        void (*visit)(void *context, const kei_fs_event *), void *context)
{
    const drain self = { state_of(notifier), visit, context };
    if (!self.state)
        return false;
    kei_buffer heard = { 0 };
    kei_listeners_collect(&self.state->listeners, &heard);
    if (heard.failed)
        tell(&self, KEI_FS_EVENT_OVERFLOW, -1);
    const size_t count = KEI_LENGTH(&heard, kei_folder_change);
    for (size_t i = 0; i < count; i++) {
        on_heard(&self, KEI_ITEMS(&heard, kei_folder_change)[i]);
        free(KEI_ITEMS(&heard, kei_folder_change)[i].path);
    }
    kei_buffer_free(&heard);
    return count > 0;
}

/* Files --------------------------------------------------------------------------------------- */

bool kei_path_is_remote(const char *path)
{
    kei_path real;
    return kei_path_resolve(&real, path, NULL) == KE_OK && kei_starts_with(real.text, "//");
}

bool kei_file_has_hard_links(const char *path)
{
    HANDLE handle = kei_open_native(path, FILE_READ_ATTRIBUTES, FILE_FLAG_OPEN_REPARSE_POINT);
    BY_HANDLE_FILE_INFORMATION details;
    const bool has_links = handle && GetFileInformationByHandle(handle, &details) &&
                           details.nNumberOfLinks > 1 &&
                           !(details.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY);
    kei_close_native(handle);
    return has_links;
}

/* A file cannot be opened without sharing writes while it has a writer. */
kei_writers kei_file_writers(const char *path)
{
    kei_wide wide;
    if (!kei_widen_path(&wide, path))
        return KEI_WRITERS_NONE;
    HANDLE handle = CreateFileW(wide.text, FILE_READ_DATA, FILE_SHARE_READ | FILE_SHARE_DELETE,
                                NULL, OPEN_EXISTING, FILE_FLAG_OPEN_REPARSE_POINT, NULL);
    if (handle == INVALID_HANDLE_VALUE)
        return GetLastError() == ERROR_SHARING_VIOLATION ? KEI_WRITERS_SOME : KEI_WRITERS_NONE;
    CloseHandle(handle);
    return KEI_WRITERS_NONE;
}
