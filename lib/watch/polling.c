/* Following the files by their stamps. One whose stamp has changed counts as being written, until
 * a later look finds it the same. */
#include "watch/file_watcher.h"

#include <string.h>

typedef struct polled_file {
    kei_stamp stamp;
    size_t path; /* where it starts in `paths` */
    bool met;    /* by the look in progress */
} polled_file;

typedef struct look {
    kei_file_watcher *watcher;
    bool compare;
    kei_buffer stamps;
    kei_buffer paths;
    kei_table by_path;
} look;

static polled_file *find(const kei_file_watcher *watcher, const char *path)
{
    const uint32_t index = kei_table_get(&watcher->by_path, kei_path_key(path));
    return index == KEI_ABSENT ? NULL : &KEI_ITEMS(&watcher->stamps, polled_file)[index];
}

/* A link may come to lead elsewhere without changing, so it takes the inode of what it leads to. */
static bool read_stamp(const char *path, const kei_file *folder, const char *entry, kei_stamp *out)
{
    const kei_file_kind kind = kei_file_stat_in(folder, entry, out);
    if (kind == KEI_FILE_LINK) {
        kei_stamp target;
        kei_file_stat(path, &target);
        out->inode = target.inode;
    }
    return kind != KEI_FILE_MISSING;
}

static void visit_file(void *context, const char *path, const kei_file *folder, const char *entry)
{
    look *self = context;
    polled_file file = { .path = self->paths.size };
    const uint32_t index = (uint32_t)KEI_LENGTH(&self->stamps, polled_file);
    if (!read_stamp(path, folder, entry, &file.stamp) ||
        !kei_buffer_reserve(&self->stamps, sizeof file) ||
        !kei_buffer_reserve(&self->paths, strlen(path) + 1) ||
        kei_table_add(&self->by_path, kei_path_key(path), index) != KEI_ABSENT)
        return;
    KEI_PUSH(&self->stamps, file);
    kei_buffer_terminated(&self->paths, path);

    polled_file *before = find(self->watcher, path);
    if (before)
        before->met = true;
    if (self->compare && (!before || !kei_stamp_equal(&before->stamp, &file.stamp)))
        kei_file_watcher_note(self->watcher, path,
                              before ? KEI_FS_EVENT_WRITTEN : KEI_FS_EVENT_CREATED);
}

void kei_polling_look(kei_file_watcher *watcher, bool compare)
{
    look self = { .watcher = watcher, .compare = compare };
    kei_scope_walk(&watcher->scope, &(kei_scope_visitor){ .file = visit_file, .context = &self });
    for (size_t i = 0; i < KEI_LENGTH(&watcher->stamps, polled_file); i++) {
        const polled_file *file = &KEI_ITEMS(&watcher->stamps, polled_file)[i];
        if (!file->met)
            kei_file_watcher_note(watcher, (char *)watcher->paths.data + file->path,
                                  KEI_FS_EVENT_DELETED);
    }
    kei_polling_free(watcher);
    watcher->stamps = self.stamps;
    watcher->paths = self.paths;
    watcher->by_path = self.by_path;
}

/* True where the file has changed since the last look. */
bool kei_polling_check_file(kei_file_watcher *watcher, const char *path)
{
    const polled_file *before = find(watcher, path);
    kei_stamp stamp = { 0 };
    read_stamp(path, NULL, path, &stamp);
    const bool changed = before ? !kei_stamp_equal(&before->stamp, &stamp)
                                : kei_file_writers(path) == KEI_WRITERS_SOME;
    if (changed)
        kei_file_watcher_note(watcher, path, KEI_FS_EVENT_WRITTEN);
    return changed;
}

void kei_polling_free(kei_file_watcher *watcher)
{
    kei_buffer_free(&watcher->stamps);
    kei_buffer_free(&watcher->paths);
    kei_table_free(&watcher->by_path);
}
