/* Following the folders with the kernel's help. Where they have been rearranged, or events were
 * lost, all of them are scanned again.
 *
 * A folder hears nothing of a write through a hard link elsewhere, nor that such a link is made. So
 * files are watched too: all of them up to a limit, and past it those that have such links. */
#include "watch/file_watcher.h"

#include "base/hash.h"
#include "cooked/marker.h"
#include "os/system.h"
#include "project/roles/file_role.h"

#include <stdlib.h>

enum {
    FILE_WATCH_LIMIT = 4096, /* all of a user's programs may have as few as 8192 watches */
    ENDED_WATCH_LIMIT = 256, /* and then the list is compacted */
};

typedef struct watched_path {
    char *path; /* NULL once the watch has ended */
    int watch;
    uint32_t rescan; /* the last that met it */
    bool marked;     /* a cooked folder or a cache, where only the marker matters */
    bool is_file;
} watched_path;

#define WATCHED(watcher) KEI_ITEMS(&(watcher)->watched, watched_path)
#define WATCHED_COUNT(watcher) KEI_LENGTH(&(watcher)->watched, watched_path)

static uint64_t key_of(int watch)
{
    return XXH3_64bits(&watch, sizeof watch);
}

static watched_path *find(const kei_file_watcher *watcher, int watch)
{
    const uint32_t index = kei_table_get(&watcher->by_watch, key_of(watch));
    return index == KEI_ABSENT ? NULL : &WATCHED(watcher)[index];
}

static watched_path *add(kei_file_watcher *watcher, int watch)
{
    watched_path *folder = kei_buffer_extend(&watcher->watched, sizeof *folder);
    if (folder)
        kei_table_add(&watcher->by_watch, key_of(watch), (uint32_t)(folder - WATCHED(watcher)));
    return folder;
}

/* Rescans ------------------------------------------------------------------------------------- */

typedef struct rescan {
    kei_file_watcher *watcher;
    bool in_new_folder;
    bool met_link;
} rescan;

/* Gives whether the watch is a new one. */
static bool watch_path(kei_file_watcher *watcher, const char *path, kei_notify_mode mode)
{
    int watch;
    ke_error err;
    const ke_status status = kei_notifier_add(&watcher->notifier, path, mode, &watch, &err);
    if (status == KE_ERR_LIMIT)
        watcher->fault = err;
    if (status != KE_OK)
        return false;
    const bool is_file = mode == KEI_NOTIFY_FILE;
    watched_path *known = find(watcher, watch);
    watched_path *watched = known ? known : add(watcher, watch);
    if (watched) {
        free(watched->path);
        *watched = (watched_path){ strdup(path), watch, watcher->rescan,
                                   !is_file && kei_is_marked(path), is_file };
    }
    if (!watched || !watched->path || watcher->by_watch.failed)
        watcher->fault = (ke_error){ KE_ERR_MEMORY, .message = "memory has run out" };
    return !known;
}

static void watch_folder(void *context, const char *path)
{
    rescan *self = context;
    self->in_new_folder =
        watch_path(self->watcher, path, KEI_NOTIFY_FOLDER) && self->watcher->rescan > 1;
}

static bool watch_file(kei_file_watcher *watcher, const char *path)
{
    if (watcher->file_count >= FILE_WATCH_LIMIT && !kei_file_has_hard_links(path)) {
        watcher->skips_files = true;
        return false;
    }
    return watch_path(watcher, path, KEI_NOTIFY_FILE);
}

/* For what came before there was a watch to tell of it. */
static void note_arrival(kei_file_watcher *watcher, const char *path, bool is_open)
{
    kei_file_watcher_note(watcher, path, KEI_FS_EVENT_CREATED);
    kei_file_watcher_note(watcher, path, is_open ? KEI_FS_EVENT_WRITTEN : KEI_FS_EVENT_CLOSED);
}

static void check_file(void *context, const char *path, const kei_file *folder, const char *entry)
{
    (void)folder;
    (void)entry;
    const rescan *self = context;
    kei_file_watcher *watcher = self->watcher;
    const bool is_new = watch_file(watcher, path);
    watcher->file_count++;
    if (self->in_new_folder)
        note_arrival(watcher, path, kei_file_writers(path) == KEI_WRITERS_SOME);
    else if (is_new && watcher->rescan > 1 && kei_file_has_hard_links(path))
        kei_file_watcher_note(watcher, path, KEI_FS_EVENT_TOUCHED); /* maybe written through one */
}

static void watch_link(void *context, const char *path)
{
    rescan *self = context;
    self->met_link = true;
    kei_tripwires_add_route(&self->watcher->wires[KEI_WIRES_LINKS], path, INT64_MAX);
    self->watcher->unarmed = true;
}

static kei_scope_visitor visitor_of(rescan *self)
{
    return (kei_scope_visitor){ watch_folder, check_file, self, watch_link };
}

/* Drops the watches that have ended, and those that were last met before this rescan. */
static void compact(kei_file_watcher *watcher, uint32_t oldest)
{
    kei_table_free(&watcher->by_watch);
    uint32_t kept = 0;
    for (size_t i = 0; i < WATCHED_COUNT(watcher); i++) {
        const watched_path watched = WATCHED(watcher)[i];
        if (watched.path && watched.rescan >= oldest) {
            kei_table_add(&watcher->by_watch, key_of(watched.watch), kept);
            WATCHED(watcher)[kept++] = watched;
        } else if (watched.path) {
            kei_notifier_remove(&watcher->notifier, watched.watch);
            free(watched.path);
        }
    }
    watcher->watched.size = kept * sizeof(watched_path);
    watcher->ended_count = 0;
}

/* The count rises before and after, so folders that were added since the last are not "met". */
void kei_fs_events_rescan(kei_file_watcher *watcher)
{
    rescan self = { .watcher = watcher };
    const kei_scope_visitor visitor = visitor_of(&self);
    watcher->lost = false;
    watcher->homeless = !kei_roots_exist(watcher->scope.config);
    watcher->file_count = 0;
    watcher->skips_files = false;
    kei_tripwires_free(&watcher->wires[KEI_WIRES_LINKS]);
    watcher->rescan++;
    kei_scope_walk(&watcher->scope, &visitor);
    compact(watcher, watcher->rescan++);
}

void kei_fs_events_free(kei_file_watcher *watcher)
{
    for (size_t i = 0; i < WATCHED_COUNT(watcher); i++)
        free(WATCHED(watcher)[i].path);
    kei_buffer_free(&watcher->watched);
    kei_table_free(&watcher->by_watch);
    kei_notifier_close(&watcher->notifier);
}

/* Events ------------------------------------------------------------------------------------- */

static void watch_new_folder(kei_file_watcher *watcher, const char *path)
{
    rescan self = { .watcher = watcher };
    const kei_scope_visitor visitor = visitor_of(&self);
    note_arrival(watcher, path, false);
    kei_scope_walk_folder(&watcher->scope, path, &visitor);
    watcher->lost |= self.met_link;
}

static void on_subfolder(kei_file_watcher *watcher, const char *path, kei_fs_event_kind kind)
{
    if (kind == KEI_FS_EVENT_DELETED)
        kei_file_watcher_note(watcher, path, kind);
    else if (kind == KEI_FS_EVENT_CREATED && watcher->scope.named.count == 0)
        watch_new_folder(watcher, path);
    else
        watcher->lost = true;
}

static void on_file(kei_file_watcher *watcher, const char *path, kei_fs_event_kind kind)
{
    const bool came = kind == KEI_FS_EVENT_CREATED || kind == KEI_FS_EVENT_MOVED_IN;
    const bool is_link = came && kei_file_stat_link(path, NULL) == KEI_FILE_LINK;
    watcher->lost |= is_link;
    if (came && !is_link)
        watcher->file_count += watch_file(watcher, path);
    kei_file_watcher_note(watcher, path, is_link ? KEI_FS_EVENT_MOVED_IN : kind);
}

static void on_folder_itself(kei_file_watcher *watcher, const watched_path *folder,
                             kei_fs_event_kind kind)
{
    const kei_config *config = watcher->scope.config;
    if (kind != KEI_FS_EVENT_ENDED && kind != KEI_FS_EVENT_MOVED)
        return;
    /* Any other folder's going is noticed in the one above. */
    for (size_t i = 0; i < config->root_count; i++) {
        if (strcmp(folder->path, config->roots[i].real_path) == 0) {
            watcher->lost = true;
            watcher->changes.reconfigured = true;
        }
    }
}

/* Its folder tells of everything else, and of these too if they came by this name. */
static void on_file_itself(kei_file_watcher *watcher, const char *path, kei_fs_event_kind kind)
{
    if (kind == KEI_FS_EVENT_WRITTEN || kind == KEI_FS_EVENT_CLOSED)
        kei_file_watcher_note(watcher, path, kind);
}

static void on_itself(kei_file_watcher *watcher, watched_path *watched, kei_fs_event_kind kind)
{
    if (watched->is_file)
        on_file_itself(watcher, watched->path, kind);
    else
        on_folder_itself(watcher, watched, kind);
    if (kind != KEI_FS_EVENT_ENDED)
        return;
    watcher->file_count -= watched->is_file && watcher->file_count > 0;
    free(watched->path);
    watched->path = NULL;
    if (++watcher->ended_count > ENDED_WATCH_LIMIT + WATCHED_COUNT(watcher) / 2)
        compact(watcher, 0);
}

static void on_fs_event(void *context, const kei_fs_event *event)
{
    kei_file_watcher *watcher = context;
    if (event->kind == KEI_FS_EVENT_OVERFLOW) {
        watcher->lost = true;
        watcher->changes.reconfigured = true;
    }
    for (size_t i = 0; i < KEI_WIRES_COUNT; i++)
        kei_tripwires_fs_event(&watcher->wires[i], event->watch);
    watched_path *folder = find(watcher, event->watch);
    if (!folder || !folder->path)
        return;
    if (!*event->entry) {
        on_itself(watcher, folder, event->kind);
        return;
    }
    if (strcmp(event->entry, KEI_MARKER_FILE) == 0)
        watcher->lost |= folder->marked != kei_is_marked(folder->path);
    kei_path path;
    kei_path_join(&path, folder->path, event->entry);
    if (folder->marked ||
        !kei_scope_holds(&watcher->scope, folder->path, path.text, event->is_folder))
        return;
    if (event->is_folder)
        on_subfolder(watcher, path.text, event->kind);
    else
        on_file(watcher, path.text, event->kind);
}

bool kei_fs_events_drain(kei_file_watcher *watcher)
{
    return kei_notifier_drain(&watcher->notifier, on_fs_event, watcher);
}
