/* Following the folders with the kernel's help. Where they have been rearranged, or notices were
 * lost, all of them are surveyed again. */
#include "watch/lookout.h"

#include "base/hash.h"
#include "base/system.h"
#include "pipeline/marker.h"
#include "project/file_role.h"

#include <stdlib.h>

typedef struct watched_folder {
    char *path; /* NULL once the watch has ended */
    int watch;
    uint32_t survey; /* the last that met it */
    bool marked;     /* a cooked folder or a cache, where only the marker matters */
} watched_folder;

#define FOLDERS(lookout) KEI_ITEMS(&(lookout)->folders, watched_folder)
#define FOLDER_COUNT(lookout) KEI_LENGTH(&(lookout)->folders, watched_folder)

static uint64_t key_of(int watch)
{
    return XXH3_64bits(&watch, sizeof watch);
}

static watched_folder *find(const kei_lookout *lookout, int watch)
{
    const uint32_t index = kei_table_get(&lookout->by_watch, key_of(watch));
    return index == KEI_ABSENT ? NULL : &FOLDERS(lookout)[index];
}

static watched_folder *add(kei_lookout *lookout, int watch)
{
    watched_folder *folder = kei_buffer_extend(&lookout->folders, sizeof *folder);
    if (folder)
        kei_table_add(&lookout->by_watch, key_of(watch), (uint32_t)(folder - FOLDERS(lookout)));
    return folder;
}

/* Surveys ------------------------------------------------------------------------------------- */

typedef struct survey {
    kei_lookout *lookout;
    bool in_new_folder;
} survey;

static void watch_folder(void *context, const char *path)
{
    survey *self = context;
    kei_lookout *lookout = self->lookout;
    int watch;
    ke_error err;
    const ke_status status = kei_notifier_add(&lookout->notifier, path, &watch, &err);
    if (status == KE_ERR_LIMIT)
        lookout->fault = err;
    if (status != KE_OK)
        return;
    watched_folder *folder = find(lookout, watch);
    self->in_new_folder = !folder && lookout->survey > 1;
    if (!folder)
        folder = add(lookout, watch);
    if (folder) {
        free(folder->path);
        *folder = (watched_folder){ strdup(path), watch, lookout->survey, kei_is_marked(path) };
    }
    if (!folder || !folder->path || lookout->by_watch.failed)
        lookout->fault = (ke_error){ KE_ERR_MEMORY, .message = "memory has run out" };
}

/* A file in a new folder may have been opened before that was watched. */
static void check_file(void *context, const char *path, int folder, const char *entry)
{
    (void)folder;
    (void)entry;
    const survey *self = context;
    if (self->in_new_folder && kei_file_writers(path) == KEI_WRITERS_SOME)
        kei_lookout_note(self->lookout, path, KEI_NOTICE_WRITTEN);
}

static void drop_unmet(kei_lookout *lookout)
{
    kei_table_free(&lookout->by_watch);
    uint32_t kept = 0;
    for (size_t i = 0; i < FOLDER_COUNT(lookout); i++) {
        const watched_folder folder = FOLDERS(lookout)[i];
        if (folder.path && folder.survey + 1 == lookout->survey) {
            kei_table_add(&lookout->by_watch, key_of(folder.watch), kept);
            FOLDERS(lookout)[kept++] = folder;
        } else if (folder.path) {
            kei_notifier_remove(&lookout->notifier, folder.watch);
            free(folder.path);
        }
    }
    lookout->folders.size = kept * sizeof(watched_folder);
}

/* The count rises before and after, so folders that were added since the last are not "met". */
void kei_notices_survey(kei_lookout *lookout)
{
    survey self = { .lookout = lookout };
    lookout->lost = false;
    lookout->homeless = !kei_roots_exist(lookout->scope.config);
    lookout->survey++;
    kei_scope_walk(&lookout->scope, &(kei_scope_visitor){ watch_folder, check_file, &self });
    lookout->survey++;
    drop_unmet(lookout);
}

void kei_notices_free(kei_lookout *lookout)
{
    for (size_t i = 0; i < FOLDER_COUNT(lookout); i++)
        free(FOLDERS(lookout)[i].path);
    kei_buffer_free(&lookout->folders);
    kei_table_free(&lookout->by_watch);
    kei_file_close(&lookout->notifier, NULL);
}

/* Notices ------------------------------------------------------------------------------------- */

static void on_subfolder(kei_lookout *lookout, const char *path, kei_notice_kind kind)
{
    survey self = { .lookout = lookout };
    if (kind == KEI_NOTICE_CREATED && lookout->scope.named.count == 0)
        kei_scope_walk_folder(&lookout->scope, path,
                              &(kei_scope_visitor){ watch_folder, check_file, &self });
    else
        lookout->lost |= kind != KEI_NOTICE_DELETED;
    kei_changes_reshape(&lookout->changes, false, kei_now());
}

static void on_file(kei_lookout *lookout, const char *path, kei_notice_kind kind)
{
    const bool came = kind == KEI_NOTICE_CREATED || kind == KEI_NOTICE_MOVED_IN;
    const bool is_link = came && kei_file_stat_link(path, NULL) == KEI_FILE_LINK;
    lookout->lost |= is_link;
    kei_lookout_note(lookout, path, is_link ? KEI_NOTICE_MOVED_IN : kind);
}

static void on_folder_itself(kei_lookout *lookout, watched_folder *folder, kei_notice_kind kind)
{
    const kei_config *config = lookout->scope.config;
    if (kind != KEI_NOTICE_ENDED && kind != KEI_NOTICE_MOVED)
        return;
    /* Any other folder's going is noticed in the one above. */
    for (size_t i = 0; i < config->root_count; i++) {
        if (strcmp(folder->path, config->roots[i].real_path) == 0) {
            lookout->lost = true;
            lookout->changes.reconfigured = true;
        }
    }
    if (kind == KEI_NOTICE_ENDED) {
        free(folder->path);
        folder->path = NULL;
    }
}

static void on_notice(void *context, const kei_notice *notice)
{
    kei_lookout *lookout = context;
    if (notice->kind == KEI_NOTICE_OVERFLOW) {
        lookout->lost = true;
        lookout->changes.reconfigured = true;
    }
    watched_folder *folder = find(lookout, notice->watch);
    if (!folder || !folder->path)
        return;
    if (!*notice->entry) {
        on_folder_itself(lookout, folder, notice->kind);
        return;
    }
    if (strcmp(notice->entry, KEI_MARKER_FILE) == 0)
        lookout->lost |= folder->marked != kei_is_marked(folder->path);
    kei_path path;
    kei_path_join(&path, folder->path, notice->entry);
    if (folder->marked ||
        !kei_scope_holds(&lookout->scope, folder->path, path.text, notice->is_folder))
        return;
    if (notice->is_folder)
        on_subfolder(lookout, path.text, notice->kind);
    else
        on_file(lookout, path.text, notice->kind);
}

bool kei_notices_drain(kei_lookout *lookout)
{
    return kei_notifier_drain(&lookout->notifier, on_notice, lookout);
}
