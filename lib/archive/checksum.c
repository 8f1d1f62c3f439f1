#include "archive/checksum.h"

#ifdef KE_HAVE_LIBARCHIVE

#include "runtime/bytes.h"
#include "runtime/error.h"

#include <zlib.h>

enum {
    PIECE_SIZE = 128 << 10,
    GZIP_WINDOW_BITS = 16 + MAX_WBITS,
    GZIP_FIRST_BYTE = 0x1f,
};

typedef struct input {
    const kei_file *file;
    uint64_t size;
    uint64_t position;
    uint8_t piece[PIECE_SIZE];
} input;

static la_ssize_t read_piece(struct archive *unused, void *context, const void **piece)
{
    (void)unused;
    input *in = context;
    const size_t size = (size_t)KEI_MIN(in->size - in->position, sizeof in->piece);
    if (kei_file_read_at(in->file, in->position, in->piece, size, NULL) != KE_OK)
        return ARCHIVE_FATAL;
    in->position += size;
    *piece = in->piece;
    return (la_ssize_t)size;
}

static bool has_input(input *in, z_stream *stream)
{
    const void *piece;
    const la_ssize_t size = stream->avail_in == 0 ? read_piece(NULL, in, &piece) : 0;
    if (size > 0) {
        stream->next_in = in->piece;
        stream->avail_in = (uInt)size;
    }
    return stream->avail_in > 0;
}

/* A file may have several members, and padding after the last. */
static bool gzip_is_whole(input *in, uint64_t limit)
{
    z_stream stream = { 0 };
    uint8_t piece[PIECE_SIZE];
    uint64_t size = 0;
    int result = inflateInit2(&stream, GZIP_WINDOW_BITS);
    while (result == Z_OK && size <= limit && has_input(in, &stream)) {
        stream.next_out = piece;
        stream.avail_out = sizeof piece;
        result = inflate(&stream, Z_NO_FLUSH);
        size += sizeof piece - stream.avail_out;
        if (result == Z_STREAM_END && has_input(in, &stream) && *stream.next_in == GZIP_FIRST_BYTE)
            result = inflateReset(&stream);
    }
    inflateEnd(&stream);
    return result == Z_STREAM_END && size <= limit;
}

static bool stream_is_whole(const kei_libarchive *library, input *in, uint64_t limit)
{
    struct archive *stream = library->read_new();
    if (!stream)
        return false;
    library->read_support_filter_all(stream);
    library->read_support_format_raw(stream);
    struct archive_entry *entry;
    la_ssize_t size = -1;
    if (library->read_open2(stream, in, NULL, read_piece, NULL, NULL) == ARCHIVE_OK &&
        library->read_next_header(stream, &entry) == ARCHIVE_OK) {
        uint8_t piece[PIECE_SIZE];
        while ((size = library->read_data(stream, piece, sizeof piece)) > 0 &&
               (uint64_t)size <= limit)
            limit -= (uint64_t)size;
    }
    library->read_free(stream);
    return size == 0;
}

ke_status kei_check_compression(const kei_libarchive *library, struct archive *archive,
                                const kei_file *file, uint64_t size, uint64_t limit, ke_error *err)
{
    const int filter = library->filter_code(archive, 0);
    if (filter == ARCHIVE_FILTER_NONE)
        return KE_OK;
    input in = { .file = file, .size = size };
    const bool whole = filter == ARCHIVE_FILTER_GZIP ? gzip_is_whole(&in, limit)
                                                     : stream_is_whole(library, &in, limit);
    return whole ? KE_OK : kei_fail(err, KE_ERR_CORRUPT, "it is damaged or cut short");
}

#endif
