/* A ZIP of plainly named files, whose bytes depend on neither the time, its zone nor the locale. */
#include "archive/library.h"
#include "pack/write.h"

#ifdef KE_HAVE_LIBARCHIVE

#include "base/hash.h"
#include "cooked/file_names.h"
#include "pack/product.h"

typedef struct zip_writer {
    kei_libarchive library;
    struct archive *archive;
    const kei_file *file;
    ke_status file_status;
    ke_error *err;
} zip_writer;

static la_ssize_t write_to_file(struct archive *archive, void *context, const void *data,
                                size_t size)
{
    (void)archive;
    zip_writer *self = context;
    if (self->file_status == KE_OK)
        self->file_status = kei_file_write(self->file, data, size, self->err);
    return self->file_status == KE_OK ? (la_ssize_t)size : -1;
}

static ke_status fail(const zip_writer *self)
{
    if (self->file_status != KE_OK)
        return self->file_status;
    const char *cause = self->library.error_string(self->archive);
    return kei_fail(self->err, KE_ERR_IO, "%s: cannot write it: %s", self->file->path,
                    cause ? cause : "libarchive failed");
}

static ke_status add_bytes(void *context, uint64_t offset, ke_bytes ahead, size_t *used,
                           ke_error *err)
{
    (void)offset;
    (void)err;
    const zip_writer *self = context;
    *used = ahead.size;
    const la_ssize_t written = self->library.write_data(self->archive, ahead.data, ahead.size);
    return written == (la_ssize_t)ahead.size ? KE_OK : fail(self);
}

static bool will_shrink(const kei_asset *asset)
{
    uint64_t compressed = 0;
    for (size_t i = 0; i < asset->segment_count; i++)
        compressed +=
            asset->segments[i].kind == KE_SEGMENT_COMPRESSED ? asset->segments[i].size : 0;
    return compressed < asset->size - asset->size / 8;
}

/* An entry without a time gets the first of 1980, in any zone. */
static ke_status add_file(zip_writer *self, const kei_cooked *cooked, const kei_asset *asset,
                          const char *path)
{
    struct archive_entry *entry = self->library.entry_new();
    if (!entry)
        return kei_fail_memory(self->err);
    self->library.entry_set_pathname(entry, path);
    self->library.entry_set_filetype(entry, AE_IFREG);
    self->library.entry_set_perm(entry, 0644);
    self->library.entry_set_size(entry, (la_int64_t)asset->size);
    int result = will_shrink(asset) ? self->library.write_zip_set_compression_deflate(self->archive)
                                    : self->library.write_zip_set_compression_store(self->archive);
    if (result == ARCHIVE_OK)
        result = self->library.write_header(self->archive, entry);
    self->library.entry_free(entry);
    if (result != ARCHIVE_OK)
        return fail(self);
    return kei_product_stream(cooked, asset, add_bytes, self, self->err);
}

static ke_status write_archive(zip_writer *self, const kei_index *index, kei_pack_level level,
                               kei_arena *arena)
{
    static const char *const options[] = { "compression-level=1", "compression-level=6",
                                           "compression-level=9" };
    const kei_cooked *cooked = index->cooked;
    /* All the assets are named, so that a file has one path whichever bundle it is in. */
    const kei_named_file *files = kei_name_cooked_files(arena, cooked, self->err);
    if (!files)
        return self->err->status;
    if (self->library.write_set_format_zip(self->archive) != ARCHIVE_OK ||
        self->library.write_set_options(self->archive, options[level]) != ARCHIVE_OK ||
        self->library.write_set_options(self->archive, "hdrcharset=UTF-8") != ARCHIVE_OK ||
        self->library.write_set_bytes_in_last_block(self->archive, 1) != ARCHIVE_OK ||
        self->library.write_open(self->archive, self, NULL, write_to_file, NULL) != ARCHIVE_OK)
        return fail(self);

    ke_status status = KE_OK;
    for (size_t i = 0; i < index->row_count && status == KE_OK; i++) {
        const uint32_t asset = index->rows[i].asset;
        status = add_file(self, cooked, &cooked->assets[asset], files[asset].path);
    }
    if (status != KE_OK) {
        self->library.write_fail(self->archive);
        return status;
    }
    return self->library.write_close(self->archive) == ARCHIVE_OK ? KE_OK : fail(self);
}

ke_status kei_write_zip(const kei_index *index, kei_pack_level level, const kei_file *file,
                        ke_error *err)
{
    zip_writer self = { .file = file, .err = err };
    ke_status status = kei_libarchive_open(&self.library, err);
    if (status != KE_OK)
        return status;
    kei_arena arena = { 0 };
    self.archive = self.library.write_new();
    status = self.archive ? write_archive(&self, index, level, &arena) : kei_fail_memory(err);
    self.library.write_free(self.archive);
    kei_arena_free(&arena);
    kei_libarchive_close(&self.library);
    return status;
}

ke_status kei_zip_key(ke_hash *key, ke_error *err)
{
    kei_libarchive library;
    const ke_status status = kei_libarchive_open(&library, err);
    if (status == KE_OK)
        *key = kei_hash_chain_text(*key, library.version_string());
    kei_libarchive_close(&library);
    return status;
}

#else

ke_status kei_write_zip(const kei_index *index, kei_pack_level level, const kei_file *file,
                        ke_error *err)
{
    (void)index;
    (void)level;
    (void)file;
    return kei_zip_key(NULL, err);
}

ke_status kei_zip_key(ke_hash *key, ke_error *err)
{
    (void)key;
    return kei_fail(err, KE_ERR_UNSUPPORTED,
                    "this build cannot write a ZIP; install libarchive-dev and build it again");
}

#endif
