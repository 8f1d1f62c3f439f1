/* A file's name depends on its decoded format, and on the names of all the others. So files are
 * written into a hidden folder by number, and take their names once they are all whole. */
#include "report/extract.h"

#include "base/folder.h"
#include "base/hash.h"
#include "base/system.h"
#include "base/table.h"
#include "pack/contents.h"
#include "pack/file_name.h"
#include "project/glob.h"
#include "report/decoding.h"
#include "report/naming.h"
#include "runtime/bytes.h"
#include "runtime/error.h"

#include <stdio.h>

enum {
    PIECE_SIZE = 4 << 20
};

typedef struct task {
    const kei_shelved *from;
    uint32_t entry_index;
    bool chosen;
    uint64_t size;           /* of its file */
    const ke_error *failure; /* or NULL */
} task;

typedef struct worker {
    kei_arena arena;
    kei_buffer piece;
} worker;

typedef struct extractor {
    const kei_extraction *request;
    kei_findings *findings;
    kei_shelf shelf;
    task *tasks;
    kei_named_file *files; /* one for each task */
    size_t count;
    kei_table by_id;
    kei_path root; /* the folder, absolute */
    kei_path staging;
    kei_table folders_made;
    worker workers[KEI_THREAD_LIMIT];
} extractor;

/* Opening ------------------------------------------------------------------------------------- */

static ke_status open_layer(kei_shelf *shelf, const char *path, ke_error *err)
{
    const ke_status status = kei_shelf_add(shelf, path, err);
    if (status != KE_OK)
        return status;
    kei_shelved *added = shelf->bundles[shelf->count - 1];
    if (kei_is_lone_patch(added) && shelf->count > 1)
        return kei_shelf_mount(shelf, added, err);
    if (kei_is_lone_patch(added))
        return kei_fail(err, KE_ERR_ARGUMENT,
                        "%s: this is a patch; name the bundle that it is for with --base", path);
    if (shelf->count > 1)
        return kei_fail(err, KE_ERR_ARGUMENT, "%s: this is no patch, so it takes no --base", path);
    return KE_OK;
}

static ke_status open_sources(extractor *x, ke_error *err)
{
    const kei_extraction *request = x->request;
    kei_folder_contents contents = { 0 };
    ke_status status = KE_OK;
    if (kei_file_stat(request->path, NULL) == KEI_FILE_FOLDER)
        status = kei_folder_survey(&x->shelf.arena, request->path, &contents, err);
    if (!contents.cooked && contents.bundle_count > 0 && request->base_count == 0) {
        for (size_t i = 0; status == KE_OK && i < contents.bundle_count; i++)
            status = kei_shelf_add(&x->shelf, contents.bundles[i], err);
        return status;
    }
    for (size_t i = 0; status == KE_OK && i < request->base_count; i++)
        status = open_layer(&x->shelf, request->bases[i], err);
    return status == KE_OK ? open_layer(&x->shelf, request->path, err) : status;
}

/* A bundle that is missing matters only to an asset that refers into it, which then says so. */
static void open_needs(kei_shelf *shelf)
{
    for (size_t i = 0; i < shelf->count; i++) {
        const kei_shelved *user = shelf->bundles[i];
        const kei_shelved *needed;
        for (size_t n = 0; !user->covered && n < user->info.need_count; n++)
            kei_shelf_need(shelf, user, n, &needed, NULL);
    }
}

/* Choosing ------------------------------------------------------------------------------------ */

static void list_entries(extractor *x, const kei_shelved *from)
{
    bool index_damaged = false;
    for (uint32_t i = 0; i < ke_bundle_count(from->bundle); i++) {
        kei_located located;
        ke_error cause;
        if (kei_locate_index(from->bundle, i, &located, &cause) != KE_OK) {
            if (!index_damaged)
                kei_findings_failure(x->findings, from->path, NULL, &cause);
            index_damaged = true;
            continue;
        }
        if (kei_table_add(&x->by_id, located.entry.id, (uint32_t)x->count) != KEI_ABSENT)
            continue;
        x->tasks[x->count] = (task){ from, i, .chosen = x->request->name_count == 0 };
        x->files[x->count++] = (kei_named_file){
            .name = kei_located_name(&x->shelf.arena, &located),
            .extension = kei_file_extension_of(located.info.type, located.info.extension),
        };
    }
}

static ke_status list_assets(extractor *x, ke_error *err)
{
    size_t room = 0;
    for (size_t i = 0; i < x->shelf.count; i++)
        room += ke_bundle_count(x->shelf.bundles[i]->bundle);
    x->tasks = KEI_NEW(&x->shelf.arena, task, room);
    x->files = KEI_NEW(&x->shelf.arena, kei_named_file, room);
    for (size_t i = 0; x->tasks && x->files && i < x->shelf.count; i++) {
        if (!x->shelf.bundles[i]->covered)
            list_entries(x, x->shelf.bundles[i]);
    }
    return x->shelf.arena.failed || x->by_id.failed ? kei_fail_memory(err) : KE_OK;
}

static bool choose_by_glob(extractor *x, const char *pattern)
{
    kei_glob glob;
    const bool is_glob = strpbrk(pattern, "*?[") || kei_ends_with(pattern, "/");
    if (!is_glob || kei_glob_compile(&x->shelf.arena, pattern, &glob, NULL) != KE_OK)
        return false;
    bool matched = false;
    for (size_t i = 0; i < x->count; i++) {
        if (kei_globs_match(&glob, 1, x->files[i].name))
            x->tasks[i].chosen = matched = true;
    }
    return matched;
}

static bool choose(extractor *x, const char *text)
{
    const uint32_t index = kei_named_index(&x->by_id, text);
    if (index != KEI_ABSENT)
        x->tasks[index].chosen = true;
    if (index != KEI_ABSENT || choose_by_glob(x, text))
        return true;

    kei_nearest nearest = { .wanted = text };
    for (size_t i = 0; i < x->count; i++)
        kei_nearest_offer(&nearest, x->files[i].name);
    ke_error cause;
    kei_fail_unknown_asset(&cause, x->request->path, &nearest);
    kei_findings_failure(x->findings, x->request->path, NULL, &cause);
    return false;
}

/* Writing ------------------------------------------------------------------------------------- */

static const char *staged_path(const extractor *x, size_t index, kei_path *out)
{
    char number[24];
    snprintf(number, sizeof number, "%zu", index);
    return kei_path_join(out, x->staging.text, number);
}

static ke_status copy_entry(worker *w, const kei_located *located, const kei_file *file,
                            ke_error *err)
{
    if (!kei_buffer_reserve(&w->piece, PIECE_SIZE))
        return kei_fail_memory(err);
    kei_hasher hasher;
    kei_hasher_start(&hasher);
    for (uint64_t at = 0; at < located->entry.size; at += PIECE_SIZE) {
        const size_t size = KEI_MIN(located->entry.size - at, (uint64_t)PIECE_SIZE);
        ke_status status =
            ke_bundle_read(located->bundle, &located->entry, at, w->piece.data, size, err);
        if (status == KE_OK)
            status = kei_file_write(file, w->piece.data, size, err);
        if (status != KE_OK)
            return status;
        kei_hasher_add(&hasher, w->piece.data, size);
    }
    return kei_located_match(located, kei_hasher_result(&hasher), err);
}

static ke_status fill_file(extractor *x, worker *w, size_t index, const kei_file *file,
                           ke_error *err)
{
    task *t = &x->tasks[index];
    kei_located located;
    ke_status status = kei_locate_index(t->from->bundle, t->entry_index, &located, err);
    if (status != KE_OK)
        return status;
    t->size = located.entry.size;
    if (!x->request->decode || !kei_can_decode(&located))
        return copy_entry(w, &located, file, err);

    kei_arena scratch = { 0 };
    kei_decoded decoded;
    status = kei_decode(&scratch, &x->shelf, &located, &decoded, err);
    if (status == KE_OK) {
        t->size = decoded.bytes.size;
        if (decoded.extension)
            x->files[index].extension = kei_arena_string(&w->arena, decoded.extension);
        status = kei_file_write(file, decoded.bytes.data, decoded.bytes.size, err);
    }
    kei_arena_free(&scratch);
    return status;
}

static void stage(void *context, size_t index, unsigned thread)
{
    extractor *x = context;
    worker *w = &x->workers[thread];
    if (!x->tasks[index].chosen)
        return;
    kei_path path;
    kei_file file = { 0 };
    ke_error cause;
    ke_status status = kei_file_create(&file, staged_path(x, index, &path), &cause);
    if (status == KE_OK)
        status = fill_file(x, w, index, &file, &cause);
    const ke_status closed = kei_file_close(&file, status == KE_OK ? &cause : NULL);
    if (status != KE_OK || closed != KE_OK)
        x->tasks[index].failure = kei_arena_copy(&w->arena, &cause, sizeof cause);
}

static ke_status make_folder(extractor *x, const char *path, ke_error *err)
{
    const uint64_t key = XXH3_64bits(path, strlen(path));
    if (kei_table_get(&x->folders_made, key) != KEI_ABSENT)
        return KE_OK;
    if (kei_file_stat_at(-1, path, NULL) == KEI_FILE_LINK)
        return kei_fail(err, KE_ERR_IO, "%s is a symbolic link, which is not followed", path);
    const ke_status status = kei_folder_make(path, err);
    if (status == KE_OK)
        kei_table_add(&x->folders_made, key, 0);
    return status;
}

/* Renaming replaces a link of that name, and never writes through it. */
static ke_status put_in_place(extractor *x, size_t index, ke_error *err)
{
    const char *file = x->files[index].path;
    if (strlen(x->root.text) + 1 + strlen(file) >= KEI_PATH_LIMIT)
        return kei_fail(err, KE_ERR_LIMIT, "its path would be too long");
    kei_path target;
    kei_path_join(&target, x->root.text, file);
    char *below = target.text + strlen(target.text) - strlen(file);
    for (char *slash = below; (slash = strchr(slash, '/')) != NULL; slash++) {
        *slash = '\0';
        const ke_status status = make_folder(x, target.text, err);
        if (status != KE_OK)
            return status;
        *slash = '/';
    }
    kei_path staged;
    return kei_file_rename(staged_path(x, index, &staged), target.text, err);
}

static void publish(extractor *x)
{
    for (size_t i = 0; i < x->count; i++) {
        const task *t = &x->tasks[i];
        const kei_named_file *file = &x->files[i];
        ke_error cause;
        if (!t->chosen)
            continue;
        if (t->failure)
            kei_findings_failure(x->findings, t->from->path, file->name, t->failure);
        else if (put_in_place(x, i, &cause) != KE_OK)
            kei_findings_failure(x->findings, x->request->folder, file->name, &cause);
        else
            x->request->written(x->request->context, file->name, file->path, t->size);
    }
}

static ke_status make_staging(extractor *x, ke_error *err)
{
    ke_status status = kei_folder_make(x->request->folder, err);
    if (status == KE_OK)
        status = kei_path_resolve(&x->root, x->request->folder, err);
    if (status != KE_OK)
        return status;
    uint64_t unique;
    kei_random(&unique, sizeof unique);
    char name[64];
    snprintf(name, sizeof name, KEI_DRAFT_PREFIX "%s", kei_id_to_text(unique).text);
    return kei_folder_make(kei_path_join(&x->staging, x->root.text, name), err);
}

static ke_status write_chosen(extractor *x, ke_error *err)
{
    ke_status status = make_staging(x, err);
    if (status != KE_OK)
        return status;
    kei_parallel(x->request->threads, x->count, stage, x);
    for (size_t i = 0; i < KEI_THREAD_LIMIT; i++) {
        kei_arena_adopt(&x->shelf.arena, &x->workers[i].arena);
        kei_buffer_free(&x->workers[i].piece);
    }
    status = kei_name_files(&x->shelf.arena, x->files, x->count, err);
    if (status == KE_OK)
        publish(x);
    const ke_status removed = kei_folder_remove_tree(x->staging.text, status == KE_OK ? err : NULL);
    return status == KE_OK ? removed : status;
}

ke_status kei_extract(const kei_extraction *extraction, kei_findings *findings, ke_error *err)
{
    extractor x = { .request = extraction, .findings = findings };
    ke_status status = open_sources(&x, err);
    if (status == KE_OK)
        status = list_assets(&x, err);
    bool any_chosen = extraction->name_count == 0;
    for (size_t i = 0; status == KE_OK && i < extraction->name_count; i++)
        any_chosen |= choose(&x, extraction->names[i]);
    if (status == KE_OK && extraction->decode)
        open_needs(&x.shelf);
    if (status == KE_OK && any_chosen)
        status = write_chosen(&x, err);
    kei_table_free(&x.by_id);
    kei_table_free(&x.folders_made);
    kei_shelf_free(&x.shelf);
    return status;
}
