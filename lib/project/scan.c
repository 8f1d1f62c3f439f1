/* Walks the roots a level at a time, listing each level's folders in parallel. */
#include "project/tree.h"

#include "base/name.h"
#include "base/text.h"
#include "os/folder.h"
#include "os/system.h"
#include "project/roles/link_target.h"
#include "runtime/bytes.h"

#include <string.h>

enum {
    FILE_LIMIT = 16 << 20,
    FOLDER_LIMIT = 4 << 20,
    LINKED_FOLDER_LIMIT = 32 << 10, /* links to links can multiply a small tree without end */
};

typedef struct folder {
    const struct folder *parent;
    const char *real_path;
    const char *path; /* from the root; "" for the root itself */
    const char *name; /* likewise, canonical */
    uint8_t root;
    bool marked;
    bool linked; /* it, or a folder above it, was reached by a link */
    kei_stamp stamp;
    ke_bytes subfolders;
    unsigned lister; /* whose `files` holds this folder's */
    size_t first_file;
    size_t file_count;
} folder;

/* What one thread has found. */
typedef struct lister {
    const kei_config *config;
    kei_tree_memory memory;
    atomic_size_t *linked_folders; /* the count of all threads */
    kei_arena arena;
    kei_buffer entries;         /* of the folder in hand: a kind and a zero-ended name each */
    kei_buffer subfolder_names; /* likewise, without kinds */
    kei_buffer files;
    kei_buffer subfolders; /* pointers */
    kei_buffer problems;
    bool unsettled;
    folder *folder;
} lister;

typedef struct scan {
    lister *listers;
    kei_buffer folders; /* pointers */
    size_t level_start;
    atomic_size_t linked_folders;
    atomic_bool cut_short;
} scan;

static void complain(lister *self, const char *entry, ke_severity severity, const char *text)
{
    kei_path path;
    kei_path shown;
    kei_path_join(&path, self->folder->path, entry);
    kei_root_shown_path(&self->config->roots[self->folder->root], path.text, &shown);
    const ke_message problem = {
        .path = kei_arena_string(&self->arena, shown.text),
        .text = kei_arena_string(&self->arena, text),
        .severity = severity,
    };
    KEI_PUSH(&self->problems, problem);
}

static bool lies_in_marked_folder(const kei_root *root, const char *real_path)
{
    kei_path above;
    kei_path marker;
    for (kei_path_parent(&above, real_path); strlen(above.text) > strlen(root->real_path);
         kei_path_parent(&above, above.text)) {
        if (kei_file_stat(kei_path_join(&marker, above.text, KEI_MARKER_FILE), NULL) !=
            KEI_FILE_MISSING)
            return true;
    }
    return false;
}

/* Why a link may not be followed to `target`, or NULL. */
static const char *link_fault(const lister *self, const char *entry, kei_path *target)
{
    kei_path link;
    ke_error err;
    if (kei_path_resolve(target, kei_path_join(&link, self->folder->real_path, entry), &err))
        return err.status == KE_ERR_NOT_FOUND ? "skipped a link that points to nothing"
                                              : "skipped a link that loops or cannot be followed";
    const kei_root *root = kei_config_root_of(self->config, target->text);
    if (!root)
        return "skipped a link that leaves the source tree; add its target as a pool";
    if (lies_in_marked_folder(root, target->text))
        return "skipped a link into a cooked folder or a cache";
    for (const folder *above = self->folder; above; above = above->parent) {
        if (kei_path_is_within(above->real_path, target->text))
            return "skipped a link that loops";
    }
    return NULL;
}

static bool is_another_root(const lister *self, const char *real_path)
{
    for (size_t i = 0; i < self->config->root_count; i++) {
        if (strcmp(real_path, self->config->roots[i].real_path) == 0)
            return true;
    }
    return false;
}

static void add_subfolder(lister *self, const char *path, const char *name, const char *real_path,
                          bool linked)
{
    folder *added = KEI_NEW(&self->arena, folder, 1);
    if (!added)
        return;
    *added = (folder){
        .parent = self->folder,
        .real_path = kei_arena_string(&self->arena, real_path),
        .path = kei_arena_string(&self->arena, path),
        .name = name,
        .root = self->folder->root,
        .linked = linked || self->folder->linked,
    };
    if (added->linked)
        ++*self->linked_folders;
    KEI_PUSH(&self->subfolders, added);
    const char *entry = kei_path_file_name(path);
    kei_buffer_terminated(&self->subfolder_names, entry);
}

static void add_file(lister *self, const char *path, const char *name, const kei_stamp *stamp)
{
    const char *prefix = self->config->roots[self->folder->root].prefix;
    kei_tree_file file = {
        .name = *prefix ? kei_arena_format(&self->arena, "%s%s", prefix, name) : name,
        .stamp = *stamp,
        .root = self->folder->root,
        .role = (uint8_t)kei_role_of(name),
        .in_linked_folder = self->folder->linked,
    };
    if (strcmp(path, name) == 0)
        file.path = file.name;
    else if (*prefix)
        file.path = kei_arena_format(&self->arena, "%s%s", prefix, path);
    else
        file.path = kei_arena_string(&self->arena, path);
    if (!file.name || !file.path)
        return;
    file.id = kei_name_id(file.name);
    KEI_PUSH(&self->files, file);
}

/* A sidecar shares its source's fate, and the project's own files are never ignored. */
static bool is_ignored(lister *self, const char *name, bool is_folder)
{
    const kei_root *root = &self->config->roots[self->folder->root];
    if (root->ignored_count == 0)
        return false;
    const kei_file_role role = is_folder ? KEI_ROLE_SOURCE : kei_role_of(name);
    if (role == KEI_ROLE_SIDECAR)
        name = kei_arena_copy(&self->arena, name, (size_t)(kei_path_extension(name) - 1 - name));
    return name && role != KEI_ROLE_PROJECT && kei_root_ignores(root, name, is_folder);
}

/* Vim makes an empty file "4913" to try a folder; any other of that name is a numbered asset. */
static bool is_litter_file(const char *entry, kei_file_kind kind, const kei_stamp *stamp)
{
    return kei_is_litter(entry, false) ||
           (kind == KEI_FILE_REGULAR && stamp->size == 0 && strcmp(entry, "4913") == 0);
}

/* An entry with no canonical name can still be ignored, by a glob that skips its odd bytes. */
static void reject_name(lister *self, const char *entry, bool is_folder)
{
    kei_path plain;
    kei_path_join(&plain, entry, "");
    for (char *c = plain.text; *c; c++)
        *c = *c & 0x80 || *c == '\\' ? '_' : *c;
    const char *name = kei_name_join(&self->arena, self->folder->name, plain.text);
    if (!name || !is_ignored(self, name, is_folder))
        complain(self, entry, KE_SEVERITY_ERROR,
                 "the name is not valid UTF-8, or not a plain path; rename it");
}

/* An entry of the folder in hand. */
typedef struct finding {
    const char *entry;
    const char *name;
    kei_file_kind kind; /* of its target, for a link that may be followed */
    kei_stamp stamp;
    bool linked;
    const char *link_fault;
    kei_path real; /* of a folder, of a link's target, or of a file in a linked folder */
} finding;

/* Files are opened by their path from the root, and folders by their real one. */
static bool is_path_too_long(const lister *self, const char *entry)
{
    const folder *above = self->folder;
    const size_t root_length = strlen(self->config->roots[above->root].real_path);
    const size_t from_root = root_length + (*above->path != '\0') + strlen(above->path);
    return KEI_MAX(from_root, strlen(above->real_path)) + 1 + strlen(entry) >= KEI_PATH_LIMIT;
}

static void take_in(lister *self, const finding *found)
{
    const char *entry = found->entry;
    kei_path path;
    kei_path_join(&path, self->folder->path, entry);
    if (is_path_too_long(self, entry))
        complain(self, entry, KE_SEVERITY_ERROR, "its absolute path is longer than 4095 bytes");
    else if (found->link_fault)
        complain(self, entry, KE_SEVERITY_WARNING, found->link_fault);
    else if (found->kind == KEI_FILE_REGULAR)
        add_file(self, path.text, found->name, &found->stamp);
    else if (found->kind == KEI_FILE_SPECIAL)
        complain(self, entry, KE_SEVERITY_WARNING, "skipped a FIFO, socket or device");
    else if (found->kind != KEI_FILE_FOLDER)
        complain(self, entry, KE_SEVERITY_ERROR,
                 "cannot examine it; check the folder's permissions");
    else if (found->linked || !is_another_root(self, found->real.text))
        add_subfolder(self, path.text, found->name, found->real.text, found->linked);
}

static const char *target_fault(lister *self, const finding *found)
{
    return kei_link_target_fault(self->config, &self->arena, found->name, found->real.text,
                                 found->kind == KEI_FILE_FOLDER);
}

static void follow_link(lister *self, finding *found)
{
    self->unsettled = true;
    found->link_fault = link_fault(self, found->entry, &found->real);
    if (found->link_fault)
        return;
    found->kind = kei_file_stat(found->real.text, &found->stamp);
    found->link_fault = target_fault(self, found);
}

static void examine(lister *self, const kei_file *parent, const char *entry, kei_file_kind kind)
{
    finding found; /* not zeroed, since its path is large */
    found.entry = entry;
    found.stamp = (kei_stamp){ 0 };
    found.kind = kind == KEI_FILE_FOLDER ? kind : kei_file_stat_in(parent, entry, &found.stamp);
    found.linked = found.kind == KEI_FILE_LINK;
    found.link_fault = NULL;
    if (found.kind != KEI_FILE_FOLDER && is_litter_file(entry, found.kind, &found.stamp))
        return;
    found.name = kei_name_join(&self->arena, self->folder->name, entry);
    if (!found.name) {
        reject_name(self, entry, found.kind == KEI_FILE_FOLDER);
        return;
    }

    if (found.linked)
        follow_link(self, &found);
    else if (found.kind == KEI_FILE_FOLDER || self->folder->linked)
        kei_path_join(&found.real, self->folder->real_path, entry);
    if (!found.linked && self->folder->linked && target_fault(self, &found))
        return;
    /* The config is the user's own choice, and is read wherever a link to it leads. */
    const bool is_config = found.link_fault && strcmp(found.name, KEI_CONFIG_FILE) == 0;
    if (found.kind != KEI_FILE_MISSING && !is_config &&
        !is_ignored(self, found.name, found.kind == KEI_FILE_FOLDER || found.link_fault))
        take_in(self, &found);
}

static void on_recalled(void *context, const char *entry, const kei_stamp *stamp)
{
    lister *self = context;
    const char *name = kei_name_join(&self->arena, self->folder->name, entry);
    kei_path path;
    kei_path real;
    kei_path_join(&path, self->folder->path, entry);
    if (name && stamp)
        add_file(self, path.text, name, stamp);
    else if (name)
        add_subfolder(self, path.text, name, kei_path_join(&real, self->folder->real_path, entry),
                      false);
}

static void note_entry(void *context, const char *entry, kei_file_kind kind)
{
    lister *self = context;
    if (strcmp(entry, KEI_MARKER_FILE) == 0)
        self->folder->marked = true;
    if (kei_is_litter(entry, true))
        return;
    kei_buffer_u8(&self->entries, (uint8_t)kind);
    kei_buffer_terminated(&self->entries, entry);
}

static ke_status list_folder(lister *self, ke_error *err)
{
    folder *listed = self->folder;
    if (self->memory.recall && !listed->linked &&
        self->memory.recall(self->memory.user, listed->real_path, &listed->stamp, on_recalled,
                            self))
        return KE_OK;
    kei_file handle;
    ke_status status = kei_folder_open(&handle, listed->real_path, err);
    if (status != KE_OK)
        return status;
    kei_file_stat_in(&handle, ".", &listed->stamp);
    /* File systems that keep whole seconds may also fail to stamp a folder when it changes. */
    const bool stable =
        listed->stamp.changed % KEI_SECOND != 0 && kei_stamp_stabilise(&listed->stamp);

    self->entries.size = 0;
    status = kei_folder_list_open(&handle, note_entry, self, err);
    self->unsettled |= !stable && !listed->marked;
    for (size_t at = 0; !listed->marked && !self->entries.failed && at < self->entries.size;) {
        const char *entry = (const char *)self->entries.data + at + 1;
        examine(self, &handle, entry, (kei_file_kind)self->entries.data[at]);
        at += strlen(entry) + 2;
    }
    kei_file_close(&handle, NULL);
    return status;
}

static int compare_files(const void *a, const void *b)
{
    return strcmp(((const kei_tree_file *)a)->name, ((const kei_tree_file *)b)->name);
}

static bool is_cancelled(const lister *self)
{
    return self->memory.cancelled && *self->memory.cancelled;
}

static void visit_folder(void *context, size_t index, unsigned thread)
{
    scan *walk = context;
    lister *self = &walk->listers[thread];
    if (is_cancelled(self)) {
        walk->cut_short = true;
        return;
    }
    if (walk->linked_folders > LINKED_FOLDER_LIMIT)
        return;
    folder *listed = self->folder = KEI_ITEMS(&walk->folders, folder *)[walk->level_start + index];
    listed->lister = thread;
    listed->first_file = KEI_LENGTH(&self->files, kei_tree_file);
    self->subfolder_names.size = 0;

    ke_error err;
    const ke_status status = list_folder(self, &err);
    self->unsettled |= status != KE_OK;
    if (status != KE_OK && status != KE_ERR_NOT_FOUND)
        complain(self, "", KE_SEVERITY_ERROR, kei_error_cause(&err, listed->real_path));
    if (listed->marked && !listed->parent)
        complain(self, "", KE_SEVERITY_ERROR,
                 "this is a cooked folder or a cache, not a source tree");
    listed->file_count = KEI_LENGTH(&self->files, kei_tree_file) - listed->first_file;
    if (listed->file_count > 0)
        kei_sort(KEI_ITEMS(&self->files, kei_tree_file) + listed->first_file, listed->file_count,
                 sizeof(kei_tree_file), compare_files);
    const kei_buffer *names = &self->subfolder_names;
    listed->subfolders =
        (ke_bytes){ kei_arena_copy(&self->arena, names->data, names->size), names->size };
}

static bool has_failed(const lister *self)
{
    return self->arena.failed || self->entries.failed || self->files.failed ||
           self->subfolder_names.failed || self->subfolders.failed || self->problems.failed;
}

static ke_status check_limits(const scan *walk, size_t file_count, ke_error *err)
{
    const char *path = walk->listers->config->roots[0].path;
    if (walk->linked_folders > LINKED_FOLDER_LIMIT)
        return kei_fail(err, KE_ERR_LIMIT, "%s: its links lead to more than %d folders", path,
                        LINKED_FOLDER_LIMIT);
    if (file_count > FILE_LIMIT || KEI_LENGTH(&walk->folders, folder *) > FOLDER_LIMIT)
        return kei_fail(err, KE_ERR_LIMIT, "%s: it has more than %d files or %d folders", path,
                        FILE_LIMIT, FOLDER_LIMIT);
    return KE_OK;
}

static ke_status walk_levels(scan *walk, unsigned threads, size_t *file_count, ke_error *err)
{
    for (size_t end; (end = KEI_LENGTH(&walk->folders, folder *)) > walk->level_start;) {
        kei_parallel(threads, end - walk->level_start, visit_folder, walk);
        if (walk->cut_short)
            return kei_fail(err, KE_ERR_CANCELLED, "cancelled");
        walk->level_start = end;
        *file_count = 0;
        for (lister *self = walk->listers; self < walk->listers + threads; self++) {
            kei_buffer_append(&walk->folders, self->subfolders.data, self->subfolders.size);
            self->subfolders.size = 0;
            *file_count += KEI_LENGTH(&self->files, kei_tree_file);
            if (has_failed(self) || walk->folders.failed)
                return kei_fail_memory(err);
        }
        if (check_limits(walk, *file_count, err) != KE_OK)
            return KE_ERR_LIMIT;
    }
    return KE_OK;
}

static int compare_folders(const void *first, const void *second)
{
    const folder *a = *(const folder *const *)first;
    const folder *b = *(const folder *const *)second;
    return a->root != b->root ? a->root - b->root : strcmp(a->path, b->path);
}

/* Puts the threads' findings in an order that does not depend on which thread found what. */
static bool gather(kei_tree *tree, scan *walk, size_t file_count)
{
    folder **folders = KEI_ITEMS(&walk->folders, folder *);
    tree->folder_count = KEI_LENGTH(&walk->folders, folder *);
    kei_sort(folders, tree->folder_count, sizeof *folders, compare_folders);
    tree->folders = KEI_NEW(&tree->arena, kei_tree_folder, tree->folder_count);
    tree->files = KEI_NEW(&tree->arena, kei_tree_file, file_count);
    if (!tree->folders || !tree->files)
        return false;
    for (size_t i = 0; i < tree->folder_count; i++) {
        const folder *listed = folders[i];
        tree->folders[i] = (kei_tree_folder){
            .real_path = listed->real_path,
            .subfolders = listed->subfolders,
            .stamp = listed->marked ? (kei_stamp){ 0 } : listed->stamp,
            .first_file = (uint32_t)tree->file_count,
            .file_count = (uint32_t)listed->file_count,
            .marked = listed->marked,
        };
        const kei_tree_file *files = KEI_ITEMS(&walk->listers[listed->lister].files, kei_tree_file);
        for (size_t f = 0; f < listed->file_count; f++)
            tree->files[tree->file_count++] = files[listed->first_file + f];
    }
    return true;
}

static void retire(kei_tree *tree, lister *self)
{
    for (size_t i = 0; i < KEI_LENGTH(&self->problems, ke_message); i++)
        kei_tree_add_problem(tree, KEI_ITEMS(&self->problems, ke_message)[i]);
    tree->stable &= !self->unsettled;
    kei_arena_adopt(&tree->arena, &self->arena);
    kei_buffer_free(&self->entries);
    kei_buffer_free(&self->subfolder_names);
    kei_buffer_free(&self->files);
    kei_buffer_free(&self->subfolders);
    kei_buffer_free(&self->problems);
}

ke_status kei_tree_rescan(kei_tree *tree, const kei_config *config, kei_tree_memory memory,
                          unsigned threads, ke_error *err)
{
    *tree = (kei_tree){ .config = config, .stable = true };
    scan walk = { .listers = KEI_NEW(&tree->arena, lister, threads) };
    folder *roots = KEI_NEW(&tree->arena, folder, config->root_count);
    if (!walk.listers || !roots)
        return kei_fail_memory(err);
    for (unsigned i = 0; i < threads; i++)
        walk.listers[i] =
            (lister){ .config = config, .memory = memory, .linked_folders = &walk.linked_folders };
    for (size_t i = 0; i < config->root_count; i++) {
        folder *root = &roots[i];
        *root = (folder){
            .real_path = config->roots[i].real_path, .path = "", .name = "", .root = (uint8_t)i
        };
        KEI_PUSH(&walk.folders, root);
    }

    size_t file_count = 0;
    ke_status status = walk_levels(&walk, threads, &file_count, err);
    if (status == KE_OK && (walk.folders.failed || !gather(tree, &walk, file_count)))
        status = kei_fail_memory(err);
    for (unsigned i = 0; i < threads; i++)
        retire(tree, &walk.listers[i]);
    kei_buffer_free(&walk.folders);
    if (status == KE_OK && !kei_tree_index(tree))
        status = kei_fail_memory(err);
    return status;
}

ke_status kei_tree_scan(kei_tree *tree, const kei_config *config, unsigned threads, ke_error *err)
{
    return kei_tree_rescan(tree, config, (kei_tree_memory){ 0 }, threads, err);
}
