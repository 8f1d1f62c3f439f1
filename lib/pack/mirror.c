#include "pack/mirror.h"

#include "base/hash.h"
#include "base/text.h"
#include "cooked/file_names.h"
#include "os/folder.h"
#include "pack/product.h"
#include "pack/written_files.h"
#include "runtime/bytes.h"
#include "runtime/error.h"

#define WRITTEN_FILES_FILE ".ke-mirror"

typedef struct mirror {
    const kei_cooked *cooked;
    const char *folder;
    kei_path written_files_path;
    kei_written_files earlier;
    kei_written_files wanted; /* a line for each asset, whose key is the asset's hash */
    kei_buffer pending;       /* uint32_t: the assets to write */
    ke_error *err;
} mirror;

/* Decides whether an asset's file must be written. */
static ke_status examine(mirror *self, uint32_t asset)
{
    kei_written_file *line = kei_written_files_at(&self->wanted, asset);
    const kei_written_file *known = kei_written_files_find(&self->earlier, line->name);
    kei_path path;
    kei_path_join(&path, self->folder, line->name);
    if (kei_written_files_vouches(known, line->key, path.text)) {
        line->stamp = known->stamp;
        return KE_OK;
    }
    kei_stamp stamp;
    const kei_file_kind kind = kei_file_stat(path.text, &stamp);
    if (kind == KEI_FILE_REGULAR && stamp.size == self->cooked->assets[asset].size &&
        kei_file_has_hash(path.text, line->key))
        return KE_OK;
    if (!known && kind != KEI_FILE_MISSING && kind != KEI_FILE_FOLDER)
        return kei_fail(self->err, KE_ERR_BUSY,
                        "%.700s: this file was not written by ke-assets, and is in the mirror's "
                        "way; move it, or mirror to another folder",
                        path.text);
    KEI_PUSH(&self->pending, asset);
    return self->pending.failed ? kei_fail_memory(self->err) : KE_OK;
}

/* A file that someone has edited since we wrote it is theirs. */
static ke_status remove_file(const mirror *self, const kei_written_file *line)
{
    kei_path path;
    kei_path_join(&path, self->folder, line->name);
    if (!kei_written_files_vouches(line, line->key, path.text) &&
        !kei_file_has_hash(path.text, line->key))
        return KE_OK;
    const ke_status status = kei_file_remove(path.text, self->err);
    for (const char *slash = line->name; (slash = strchr(slash, '/')) != NULL; slash++)
        kei_folder_prune(kei_path_parent(&path, path.text));
    return status;
}

static ke_status copy_bytes(void *context, uint64_t offset, ke_bytes ahead, size_t *used,
                            ke_error *err)
{
    (void)offset;
    *used = ahead.size;
    return kei_file_write(context, ahead.data, ahead.size, err);
}

/* Temporary files all lie in the top folder, where the next run finds any that a crash left. */
static ke_status write_file(const mirror *self, uint32_t asset)
{
    kei_path path;
    kei_path parent;
    kei_temp_file temp_file;
    kei_path_join(&path, self->folder, kei_written_files_at(&self->wanted, asset)->name);
    ke_status status = kei_temp_file_start(&temp_file, self->folder, self->err);
    if (status != KE_OK)
        return status;
    temp_file.file.path = path.text;
    status = kei_product_stream(self->cooked, &self->cooked->assets[asset], copy_bytes,
                                &temp_file.file, self->err);
    if (status == KE_OK)
        status = kei_folder_make(kei_path_parent(&parent, path.text), self->err);
    if (status == KE_OK)
        status = kei_temp_file_publish(&temp_file, path.text, self->err);
    kei_temp_file_discard(&temp_file);
    return status;
}

/* The list of written files learns of new files before they appear, so that none is forgotten after
 * a crash. */
static ke_status apply_changes(mirror *self)
{
    ke_status status = KE_OK;
    if (self->pending.size > 0) {
        kei_folder_remove_temp_files(self->folder);
        status = kei_written_files_save(&self->earlier, &self->wanted,
                                        self->written_files_path.text, self->err);
    }
    for (size_t i = 0; i < kei_written_files_count(&self->earlier) && status == KE_OK; i++) {
        const kei_written_file *line = kei_written_files_at(&self->earlier, i);
        if (!kei_written_files_find(&self->wanted, line->name))
            status = remove_file(self, line);
    }
    for (size_t i = 0; i < KEI_LENGTH(&self->pending, uint32_t) && status == KE_OK; i++)
        status = write_file(self, KEI_ITEMS(&self->pending, uint32_t)[i]);
    return status;
}

static ke_status update(mirror *self, kei_arena *arena)
{
    const size_t count = self->cooked->asset_count;
    const kei_named_file *files = kei_name_cooked_files(arena, self->cooked, self->err);
    if (!files)
        return self->err->status;
    for (size_t i = 0; i < count; i++) {
        const kei_written_file line = { .name = files[i].path,
                                        .key = self->cooked->assets[i].hash };
        kei_written_files_add(&self->wanted, &line);
    }
    if (kei_written_files_count(&self->wanted) != count)
        return kei_fail_memory(self->err);

    ke_status status = kei_folder_make(self->folder, self->err);
    for (uint32_t i = 0; i < count && status == KE_OK; i++)
        status = examine(self, i);
    if (status == KE_OK)
        status = apply_changes(self);
    for (size_t i = 0; i < count && status == KE_OK; i++) {
        kei_written_file *line = kei_written_files_at(&self->wanted, i);
        kei_path path;
        if (line->stamp.changed == 0)
            kei_written_files_stamp(line, kei_path_join(&path, self->folder, line->name));
    }
    if (status != KE_OK)
        return status;
    return kei_written_files_save(&self->wanted, NULL, self->written_files_path.text, self->err);
}

ke_status kei_mirror_update(const kei_cooked *cooked, const char *folder, ke_error *err)
{
    kei_arena arena = { 0 };
    mirror self = { .cooked = cooked, .folder = folder, .err = err };
    kei_written_files_load(&self.earlier, &arena,
                           kei_path_join(&self.written_files_path, folder, WRITTEN_FILES_FILE));
    const ke_status status = update(&self, &arena);
    kei_written_files_free(&self.earlier);
    kei_written_files_free(&self.wanted);
    kei_buffer_free(&self.pending);
    kei_arena_free(&arena);
    return status;
}
