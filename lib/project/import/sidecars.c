/* Moves, writes and removes sidecars. Each step is whole by itself, and the next run can go on from
 * any of them. */
#include "project/import/importer.h"

#include "base/folder.h"
#include "project/name.h"

#include <string.h>

enum {
    FAULTS_TOLD = 20 /* a full disk or a read-only tree fails every file */
};

static const char *path_beside(const kei_importer *self, const kei_import_source *source,
                               kei_path *out)
{
    kei_path path;
    return kei_sidecar_path(kei_tree_shown_path(&self->tree, source->file, &path), out);
}

/* One that has not moved may be spelt in another case than its source. */
static const char *path_of_sidecar(const kei_importer *self, const kei_import_source *source,
                                   kei_path *out)
{
    if (source->sidecar && !source->sidecar->moves)
        return kei_tree_shown_path(&self->tree, source->sidecar->file, out);
    return path_beside(self, source, out);
}

static void move(const kei_importer *self, kei_import_sidecar *sidecar)
{
    kei_path from;
    kei_path to;
    kei_tree_shown_path(&self->tree, sidecar->file, &from);
    path_beside(self, sidecar->source, &to);
    ke_error err;
    ke_status status = KE_OK;
    if (!self->request->dry_run)
        status = kei_file_stat(to.text, NULL) == KEI_FILE_MISSING
                     ? kei_file_rename(from.text, to.text, &err)
                     : kei_fail(&err, KE_ERR_BUSY, "it is in the way of %.700s", from.text);
    if (status != KE_OK) {
        kei_say_failure(self->messages, to.text, &err);
        sidecar->source->pinned = false;
        return;
    }
    kei_path old;
    kei_import_tell(self, KEI_CHANGE_MOVED,
                    kei_tree_shown_path(&self->tree, sidecar->source->file, &to),
                    kei_sidecar_source(from.text, &old));
}

/* Writing ------------------------------------------------------------------------------------- */

static bool needs_uuid(const kei_import_source *source)
{
    return !source->sidecar || !source->sidecar->content.has_uuid || source->original;
}

static bool needs_writing(const kei_import_source *source)
{
    if (!source->pinned || !kei_import_may_write(source->file))
        return false;
    const char *name = source->sidecar ? source->sidecar->content.name : NULL;
    return needs_uuid(source) || !name || strcmp(name, source->file->name) != 0;
}

/* Written in place, which costs half of a draft: a kill can leave only an empty file, which is a
 * valid sidecar that the next run fills. */
static ke_status create(const char *path, const kei_buffer *text, ke_error *err)
{
    kei_file file;
    ke_status status = kei_file_create(&file, path, err);
    if (status != KE_OK)
        return status;
    status = kei_file_write(&file, text->data, text->size, err);
    if (kei_file_close(&file, status == KE_OK ? err : NULL) != KE_OK)
        status = KE_ERR_IO;
    if (status != KE_OK)
        kei_file_remove(path, NULL);
    return status;
}

static ke_status edit(const char *path, const kei_import_source *source, kei_buffer *out,
                      ke_error *err)
{
    kei_arena scratch = { 0 };
    kei_document document = { .path = path, .arena = &scratch, .err = err };
    ke_bytes file;
    ke_status status = kei_file_load(&scratch, path, &file, err);
    if (status == KE_OK)
        status = kei_document_parse(&document, file);
    if (status == KE_OK)
        kei_sidecar_edit(out, &document, file, source->file->name, source->uuid);
    kei_arena_free(&scratch);
    return status;
}

static void write_sidecar(kei_importer *self, size_t index, kei_arena *arena)
{
    kei_import_source *source = &self->sources[index];
    if (!needs_writing(source))
        return;
    kei_path path;
    path_of_sidecar(self, source, &path);
    kei_buffer text = { 0 };
    ke_error err;
    ke_status status = KE_OK;
    if (source->sidecar)
        status = edit(path.text, source, &text, &err);
    else
        kei_sidecar_write(&text, source->file->name, source->uuid);
    if (status == KE_OK && text.failed)
        status = kei_fail_memory(&err);
    if (status == KE_OK)
        status = source->sidecar ? kei_file_save(path.text, kei_buffer_bytes(&text), &err)
                                 : create(path.text, &text, &err);
    if (status != KE_OK)
        source->fault = kei_import_fault_of(arena, path.text, &err);
    kei_buffer_free(&text);
}

static void tell_change(const kei_importer *self, const kei_import_source *source)
{
    kei_path path;
    kei_path original;
    kei_tree_shown_path(&self->tree, source->file, &path);
    if (source->original)
        kei_import_tell(self, KEI_CHANGE_COPIED, path.text,
                        kei_tree_shown_path(&self->tree, source->original->file, &original));
    else if (needs_uuid(source))
        kei_import_tell(self, KEI_CHANGE_ADDED, path.text, NULL);
    else if (!source->sidecar->moves)
        kei_import_tell(self, KEI_CHANGE_RENAMED, path.text, source->sidecar->content.name);
}

static void tell_outcomes(const kei_importer *self)
{
    size_t faults = 0;
    for (size_t i = 0; i < self->source_count; i++) {
        kei_import_source *source = &self->sources[i];
        kei_path path;
        if (source->fault.cause) {
            source->pinned = !needs_uuid(source);
            if (++faults <= FAULTS_TOLD)
                kei_import_tell_fault(self, path_of_sidecar(self, source, &path), source->fault);
        } else if (needs_writing(source)) {
            tell_change(self, source);
        }
    }
    if (faults > FAULTS_TOLD)
        kei_say_error(self->messages, NULL, "%zu more sidecars could not be written",
                      faults - FAULTS_TOLD);
}

/* Orphans ------------------------------------------------------------------------------------- */

/* One is kept unless asked otherwise, since its file may be on another branch. */
static void settle_orphan(const kei_importer *self, kei_import_sidecar *sidecar)
{
    kei_path path;
    ke_error err;
    kei_tree_shown_path(&self->tree, sidecar->file, &path);
    if (!self->request->prune)
        kei_say_warning(self->messages, path.text,
                        "this sidecar's file has gone; if it has a new name, give the sidecar that "
                        "too, and if it was deleted, run `ke-assets import --prune`");
    else if (self->request->dry_run || kei_file_remove(path.text, &err) == KE_OK)
        kei_import_tell(self, KEI_CHANGE_PRUNED, path.text, NULL);
    else
        kei_say_failure(self->messages, path.text, &err);
}

void kei_import_write_sidecars(kei_importer *self)
{
    for (size_t i = 0; i < KEI_LENGTH(&self->moves, kei_import_sidecar *); i++)
        move(self, KEI_ITEMS(&self->moves, kei_import_sidecar *)[i]);

    bool edits = false;
    for (size_t i = 0; !self->request->dry_run && i < self->source_count; i++) {
        if (self->sources[i].sidecar && needs_writing(&self->sources[i])) {
            kei_import_sweep_beside(self, self->sources[i].file);
            edits = true;
        }
    }
    if (!self->request->dry_run)
        kei_import_each(self, self->source_count, write_sidecar);
    tell_outcomes(self);
    ke_error err;
    if (edits && kei_folder_sync_all(self->config.roots[0].path, &err) != KE_OK)
        kei_say_failure(self->messages, self->config.roots[0].path, &err);

    for (size_t i = 0; i < self->sidecar_count; i++) {
        kei_import_sidecar *sidecar = &self->sidecars[i];
        if (!sidecar->source && !sidecar->disputed && !sidecar->fault.cause &&
            kei_import_may_write(sidecar->file))
            settle_orphan(self, sidecar);
    }
}
