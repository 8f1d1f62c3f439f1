#include "project/import/merge.h"

#include "base/buffer.h"
#include "base/folder.h"
#include "base/hash.h"
#include "project/file_role.h"
#include "runtime/error.h"

typedef struct step {
    const char *from;
    const char *to;
} step;

typedef struct merger {
    const kei_merge *merge;
    kei_arena arena;
    const char *folder; /* that is being listed */
    kei_buffer pending; /* const char *: paths below both folders */
    kei_buffer done;    /* step */
    ke_error *err;
} merger;

static void note_entry(void *context, const char *name, kei_file_kind kind)
{
    merger *self = context;
    kei_path path;
    const char *kept = kei_arena_string(&self->arena, kei_path_join(&path, self->folder, name));
    const bool is_litter =
        kind == KEI_FILE_FOLDER ? kei_is_litter_folder(name) : kei_is_litter(name);
    if (kept && !is_litter)
        KEI_PUSH(&self->pending, kept);
}

static ke_status list(merger *self, const char *folder)
{
    kei_path path;
    self->folder = folder;
    const ke_status status = kei_folder_list(kei_path_join(&path, self->merge->from, folder),
                                             note_entry, self, self->err);
    return self->arena.failed || self->pending.failed ? kei_fail_memory(self->err) : status;
}

static ke_status move(merger *self, const char *from, const char *to)
{
    const step taken = { kei_arena_string(&self->arena, from), kei_arena_string(&self->arena, to) };
    if (self->arena.failed || !kei_buffer_reserve(&self->done, sizeof taken))
        return kei_fail_memory(self->err);
    const ke_status status = kei_file_rename(from, to, self->err);
    if (status == KE_OK)
        KEI_PUSH(&self->done, taken);
    return status;
}

static ke_status set_aside(merger *self, const char *path)
{
    kei_path aside;
    const kei_hash_text name = kei_hash_to_text(kei_hash_of(path, strlen(path)));
    const ke_status status = kei_folder_make(self->merge->replaced, self->err);
    if (status != KE_OK)
        return status;
    return move(self, path, kei_path_join(&aside, self->merge->replaced, name.text));
}

/* A folder that is new moves in one step. */
static ke_status merge_entry(merger *self, const char *path)
{
    kei_path from;
    kei_path to;
    const kei_file_kind kind =
        kei_file_stat_link(kei_path_join(&from, self->merge->from, path), NULL);
    const kei_file_kind there = kei_file_stat_link(kei_path_join(&to, self->merge->to, path), NULL);
    if (kind == KEI_FILE_FOLDER && there == KEI_FILE_FOLDER)
        return list(self, path);

    ke_status status = KE_OK;
    if (kind == KEI_FILE_REGULAR && there == KEI_FILE_REGULAR && self->merge->replaced)
        status = set_aside(self, to.text);
    else if (there != KEI_FILE_MISSING)
        status = kei_fail(self->err, KE_ERR_BUSY, "%.700s: it is in the pack's way", to.text);
    return status == KE_OK ? move(self, from.text, to.text) : status;
}

ke_status kei_merge_folders(const kei_merge *merge, bool *stuck, ke_error *err)
{
    merger self = { .merge = merge, .err = err };
    ke_status status = list(&self, "");
    for (size_t i = 0; status == KE_OK && i < KEI_LENGTH(&self.pending, const char *); i++)
        status = merge_entry(&self, KEI_ITEMS(&self.pending, const char *)[i]);

    *stuck = false;
    for (size_t i = KEI_LENGTH(&self.done, step); status != KE_OK && !*stuck && i-- > 0;) {
        const step *taken = &KEI_ITEMS(&self.done, step)[i];
        *stuck = kei_file_rename(taken->to, taken->from, NULL) != KE_OK;
    }
    kei_buffer_free(&self.pending);
    kei_buffer_free(&self.done);
    kei_arena_free(&self.arena);
    return status;
}
