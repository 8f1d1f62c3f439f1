#include "archive/checksum.h"
#include "archive/sink.h"
#include "runtime/error.h"

#ifdef KE_HAVE_LIBARCHIVE

#include "base/text.h"
#include "runtime/bytes.h"

#include <iconv.h>
#include <stdio.h>
#include <string.h>

enum {
    PIECE_SIZE = 128 << 10,
    HEADERS_OF_AN_ENTRY = 1 << 20, /* at most, with attributes and padding */
};

typedef struct reader {
    kei_libarchive library;
    struct archive *archive;
    kei_sink *sink;
    const kei_file *file;
    int64_t size;
    int64_t position;
    uint8_t piece[PIECE_SIZE];
} reader;

static const char *cause_of(const reader *self)
{
    const char *cause = self->library.error_string(self->archive);
    return cause ? cause : "it is damaged or cut short";
}

static la_ssize_t read_piece(struct archive *archive, void *context, const void **piece)
{
    reader *self = context;
    const int64_t size = KEI_MIN(self->size - self->position, (int64_t)PIECE_SIZE);
    ke_error err;
    if (kei_file_read_at(self->file, self->position, self->piece, size, &err) != KE_OK) {
        self->library.set_error(archive, -1, "%s", kei_error_cause(&err, self->file->path));
        return ARCHIVE_FATAL;
    }
    self->position += size;
    *piece = self->piece;
    return size;
}

static la_int64_t seek(struct archive *archive, void *context, la_int64_t offset, int whence)
{
    (void)archive;
    reader *self = context;
    const int64_t start = whence == SEEK_SET ? 0 : whence == SEEK_END ? self->size : self->position;
    /* Past the end, a tar that was cut within a skipped file would seem to end there. */
    if (offset < -start || offset > self->size - start)
        return ARCHIVE_FATAL;
    self->position = start + offset;
    return self->position;
}

/* A ZIP is read by its directory alone: read as a stream, a cut one would seem whole. */
static ke_status open_archive(reader *self)
{
    const kei_libarchive *library = &self->library;
    library->read_support_filter_all(self->archive);
    library->read_support_format_zip_seekable(self->archive);
    library->read_support_format_7zip(self->archive);
    library->read_support_format_tar(self->archive);
    library->read_support_format_rar(self->archive);
    library->read_support_format_rar5(self->archive);

    const char *encoding = self->sink->request->encoding;
    if (encoding &&
        (library->read_set_format_option(self->archive, "zip", "hdrcharset", encoding) ||
         library->read_set_format_option(self->archive, "tar", "hdrcharset", encoding) ||
         library->read_set_format_option(self->archive, "rar", "hdrcharset", encoding)))
        return kei_fail(self->sink->err, KE_ERR_ARGUMENT,
                        "\"%s\" is not a known encoding; `iconv -l` lists them", encoding);
    library->read_set_seek_callback(self->archive, seek);
    if (library->read_open2(self->archive, self, NULL, read_piece, NULL, NULL) != ARCHIVE_OK)
        return kei_fail(self->sink->err, KE_ERR_FORMAT,
                        "this is not a whole ZIP, 7z, tar or RAR archive (%s)", cause_of(self));
    return KE_OK;
}

/* Old ZIP tools write code page 437, and many newer ones write UTF-8 without saying so. */
static const char *decode_name(const char *name, kei_path *out)
{
    size_t left = strlen(name);
    if (kei_utf8_valid_length(name, left) == left)
        return name;
    iconv_t converter = iconv_open("UTF-8", "CP437");
    if ((intptr_t)converter == -1)
        return name;
    char *from = (char *)name;
    char *to = out->text;
    size_t room = sizeof out->text - 1;
    iconv(converter, &from, &left, &to, &room);
    iconv_close(converter);
    *to = '\0';
    return left == 0 ? out->text : name;
}

static kei_file_kind kind_of(const reader *self, struct archive_entry *entry, const char *name)
{
    const mode_t type = self->library.entry_filetype(entry);
    if (type == AE_IFLNK || self->library.entry_hardlink(entry))
        return KEI_FILE_LINK;
    if (type == AE_IFDIR || kei_ends_with(name, "/") || kei_ends_with(name, "\\"))
        return KEI_FILE_FOLDER;
    return type == AE_IFREG ? KEI_FILE_REGULAR : KEI_FILE_SPECIAL;
}

static ke_status copy_bytes(const reader *self, const char *name)
{
    uint8_t piece[PIECE_SIZE];
    la_ssize_t size;
    while ((size = self->library.read_data(self->archive, piece, sizeof piece)) > 0) {
        const ke_status status = kei_sink_write(self->sink, piece, (size_t)size);
        if (status != KE_OK)
            return status;
    }
    if (size < 0)
        return kei_fail(self->sink->err, KE_ERR_CORRUPT, "cannot read the entry \"%.700s\" (%s)",
                        name, cause_of(self));
    return kei_file_close(&self->sink->file, self->sink->err);
}

static ke_status read_entry(const reader *self, struct archive_entry *entry)
{
    const char *name = self->library.entry_pathname(entry);
    if (!name)
        return kei_fail(self->sink->err, KE_ERR_FORMAT,
                        "cannot read an entry's name; say its code page with --encoding");
    kei_path decoded;
    name = decode_name(name, &decoded);
    if (self->library.entry_is_encrypted(entry))
        return kei_fail(self->sink->err, KE_ERR_UNSUPPORTED,
                        "the entry \"%.700s\" is encrypted; unpack it into a folder first", name);
    const la_int64_t size = self->library.entry_size(entry);
    const ke_status status =
        kei_sink_add(self->sink, name, kind_of(self, entry, name), (uint64_t)KEI_MAX(size, 0));
    return status == KE_OK && self->sink->file.path ? copy_bytes(self, name) : status;
}

/* A warning may mean a wrong name or a skipped entry, so it is a failure too. */
static ke_status read_entries(const reader *self)
{
    struct archive_entry *entry;
    int result;
    while ((result = self->library.read_next_header(self->archive, &entry)) == ARCHIVE_OK) {
        const ke_status status = read_entry(self, entry);
        if (status != KE_OK)
            return status;
    }
    if (result == ARCHIVE_EOF)
        return KE_OK;
    return kei_fail(self->sink->err, KE_ERR_CORRUPT, "cannot read the archive (%s)",
                    cause_of(self));
}

ke_status kei_read_archive(kei_sink *sink, const kei_file *archive)
{
    kei_stamp stamp;
    ke_status status = kei_file_stamp(archive, &stamp, sink->err);
    reader self = { .sink = sink, .file = archive, .size = (int64_t)stamp.size };
    if (status == KE_OK)
        status = kei_libarchive_open(&self.library, sink->err);
    if (status != KE_OK)
        return status;
    self.archive = self.library.read_new();
    status = self.archive ? open_archive(&self) : kei_fail_memory(sink->err);
    if (status == KE_OK)
        status = read_entries(&self);
    const uint64_t stream_limit = sink->size + (sink->entry_count + 1) * HEADERS_OF_AN_ENTRY;
    if (status == KE_OK)
        status = kei_check_compression(&self.library, self.archive, archive, stamp.size,
                                       stream_limit, sink->err);
    self.library.read_free(self.archive);
    kei_libarchive_close(&self.library);
    return status;
}

#else

ke_status kei_read_archive(kei_sink *sink, const kei_file *archive)
{
    (void)archive;
    return kei_fail(sink->err, KE_ERR_UNSUPPORTED,
                    "this ke-assets was built without libarchive-dev, and reads no archives");
}

#endif
