/* ZIP files as mounts, through libarchive. It cannot go to a file by name, so mounting notes where
 * each one's header is, and a read starts there as if the archive did. It reads a file only
 * forwards, so a read that ends within one leaves its cursor for a later read to go on from. */
#include "runtime/assets/manager.h"
#include "runtime/zip/zip_index.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>

enum {
    IDLE_CURSOR_LIMIT = 8,
    SKIP_SIZE = 16 << 10,
};

/* A file's local header, which its name and its extra fields follow. */
enum {
    HEADER_NAME_LENGTH = 26,
    HEADER_EXTRA_LENGTH = 28,
    HEADER_SIZE = 30,
    HEADER_LIMIT = HEADER_SIZE + 2 * UINT16_MAX,
};

typedef struct zip_cursor {
    struct archive *archive;
    uint64_t header;
    uint64_t position; /* in that file */
} zip_cursor;

typedef struct zip_source {
    ke_allocator allocator;
    ke_bytes mapping;
    kei_zip_index index;
    kei_mutex lock;
    zip_cursor idle[IDLE_CURSOR_LIMIT];
    size_t idle_count;
    char path[]; /* for messages */
} zip_source;

static ke_status fail_in_zip(const zip_source *zip, struct archive *archive, ke_error *err)
{
    const char *cause = archive_error_string(archive);
    if (!cause)
        cause = "the ZIP file is damaged";
    return kei_fail(err, KE_ERR_CORRUPT, "%s: %.*s", zip->path, (int)strcspn(cause, "\n"), cause);
}

static bool is_header(int result)
{
    return result == ARCHIVE_OK || result == ARCHIVE_WARN;
}

static ke_status open_cursor(const zip_source *zip, uint64_t header, zip_cursor *cursor,
                             ke_error *err)
{
    struct archive *archive = archive_read_new();
    *cursor = (zip_cursor){ .archive = archive, .header = header };
    if (!archive || archive_read_support_format_zip_streamable(archive) != ARCHIVE_OK)
        return kei_fail_memory(err);
    const ke_bytes rest = kei_bytes_after(zip->mapping, (size_t)header);
    struct archive_entry *entry;
    /* A warning is about the name, which is of no use here. */
    if (archive_read_open_memory(archive, rest.data, rest.size) != ARCHIVE_OK ||
        !is_header(archive_read_next_header(archive, &entry)))
        return fail_in_zip(zip, archive, err);
    return KE_OK;
}

/* Takes the idle cursor that is nearest before a place, or else a new one. */
static ke_status take_cursor(zip_source *zip, uint64_t header, uint64_t position,
                             zip_cursor *cursor, ke_error *err)
{
    kei_mutex_lock(&zip->lock);
    zip_cursor *best = NULL;
    for (zip_cursor *idle = zip->idle; idle < zip->idle + zip->idle_count; idle++) {
        if (idle->header == header && idle->position <= position &&
            (!best || best->position < idle->position))
            best = idle;
    }
    if (best) {
        *cursor = *best;
        zip->idle_count--;
        memmove(best, best + 1, (size_t)(zip->idle + zip->idle_count - best) * sizeof *best);
    }
    kei_mutex_unlock(&zip->lock);
    return best ? KE_OK : open_cursor(zip, header, cursor, err);
}

static void put_cursor(zip_source *zip, zip_cursor cursor)
{
    struct archive *oldest = NULL;
    kei_mutex_lock(&zip->lock);
    if (zip->idle_count == IDLE_CURSOR_LIMIT) {
        oldest = zip->idle[0].archive;
        memmove(zip->idle, zip->idle + 1, --zip->idle_count * sizeof cursor);
    }
    zip->idle[zip->idle_count++] = cursor;
    kei_mutex_unlock(&zip->lock);
    archive_read_free(oldest);
}

static bool read_on(zip_cursor *cursor, uint8_t *dst, size_t size)
{
    for (size_t done = 0; done < size;) {
        const la_ssize_t count = archive_read_data(cursor->archive, dst + done, size - done);
        if (count <= 0)
            return false;
        done += (size_t)count;
    }
    cursor->position += size;
    return true;
}

static bool skip_to(zip_cursor *cursor, uint64_t position)
{
    uint8_t skipped[SKIP_SIZE];
    while (cursor->position < position) {
        if (!read_on(cursor, skipped, (size_t)KEI_MIN(position - cursor->position, sizeof skipped)))
            return false;
    }
    return true;
}

/* libarchive compares a file with its checksum only when it is read past its end. */
static bool ends_here(const zip_cursor *cursor)
{
    uint8_t beyond;
    return archive_read_data(cursor->archive, &beyond, 1) == 0;
}

static ke_status read_from_zip(void *self, const kei_asset_item *item, uint64_t offset, void *dst,
                               size_t size, ke_error *err)
{
    zip_source *zip = self;
    const bool to_the_end = offset + size == item->entry.size;
    zip_cursor cursor;
    ke_status status = take_cursor(zip, item->place, offset, &cursor, err);
    if (status == KE_OK && (!skip_to(&cursor, offset) || !read_on(&cursor, dst, size) ||
                            (to_the_end && !ends_here(&cursor))))
        status = fail_in_zip(zip, cursor.archive, err);
    if (status == KE_OK && !to_the_end)
        put_cursor(zip, cursor);
    else
        archive_read_free(cursor.archive);
    return status;
}

static ke_status find_in_zip(void *self, ke_id id, const char *locale, kei_found *out,
                             ke_error *err)
{
    (void)err;
    const zip_source *zip = self;
    return kei_zip_index_find(&zip->index, id, locale, out) ? KE_OK : KE_ERR_NOT_FOUND;
}

static ke_status next_in_zip(void *self, size_t *cursor, kei_found *out, ke_id *base_id,
                             ke_error *err)
{
    (void)err;
    *base_id = 0;
    const zip_source *zip = self;
    return kei_zip_index_next(&zip->index, cursor, out) ? KE_OK : KE_ERR_NOT_FOUND;
}

static void close_zip(void *self)
{
    zip_source *zip = self;
    for (size_t i = 0; i < zip->idle_count; i++)
        archive_read_free(zip->idle[i].archive);
    if (zip->mapping.data)
        kei_os_unmap(zip->mapping.data, zip->mapping.size);
    kei_zip_index_free(&zip->index);
    kei_mutex_destroy(&zip->lock);
    const ke_allocator allocator = zip->allocator;
    kei_release(&allocator, zip, sizeof *zip + strlen(zip->path) + 1);
}

/* libarchive tells only where the header that it has just read ends. */
static bool find_header(const zip_source *zip, struct archive *archive, uint64_t *header)
{
    const uint64_t end = (uint64_t)archive_filter_bytes(archive, -1);
    if (end > zip->mapping.size)
        return false;
    for (size_t size = HEADER_SIZE; size <= KEI_MIN(end, HEADER_LIMIT); size++) {
        const uint8_t *at = zip->mapping.data + end - size;
        const size_t tail =
            (size_t)kei_load_u16(at + HEADER_NAME_LENGTH) + kei_load_u16(at + HEADER_EXTRA_LENGTH);
        if (HEADER_SIZE + tail == size && memcmp(at, "PK\3\4", 4) == 0) {
            *header = end - size;
            return true;
        }
    }
    return false;
}

static ke_status add_file(zip_source *zip, struct archive *archive, struct archive_entry *entry,
                          ke_error *err)
{
    const char *path = archive_entry_pathname_utf8(entry);
    path = path ? path : archive_entry_pathname(entry);
    if (!path)
        return kei_fail(err, KE_ERR_UNSUPPORTED, "%s: a name in it cannot be read as UTF-8",
                        zip->path);
    uint64_t header;
    if (!find_header(zip, archive, &header))
        return kei_fail(err, KE_ERR_CORRUPT, "%s: the header of %s is damaged", zip->path, path);
    if (!kei_zip_index_add(&zip->index, path, header, (uint64_t)archive_entry_size(entry)))
        return kei_fail_memory(err);
    return KE_OK;
}

static ke_status list_entries(zip_source *zip, struct archive *archive, ke_error *err)
{
    if (!archive || archive_read_support_format_zip_seekable(archive) != ARCHIVE_OK)
        return kei_fail_memory(err);
    if (archive_read_open_memory(archive, zip->mapping.data, zip->mapping.size) != ARCHIVE_OK)
        return kei_fail(err, KE_ERR_FORMAT, "%s: this is not a whole ZIP file", zip->path);
    ke_status status = KE_OK;
    while (status == KE_OK) {
        struct archive_entry *entry;
        const int result = archive_read_next_header(archive, &entry);
        if (result == ARCHIVE_EOF)
            break;
        if (!is_header(result))
            status = fail_in_zip(zip, archive, err);
        else if (archive_entry_filetype(entry) == AE_IFREG)
            status = add_file(zip, archive, entry, err);
    }
    return status;
}

/* libarchive gives names in the thread's locale, and loses those that it cannot spell there. */
static ke_status list_in_utf8(zip_source *zip, struct archive *archive, ke_error *err)
{
#ifdef LC_CTYPE_MASK
    const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    if (utf8) {
        const locale_t previous = uselocale(utf8);
        const ke_status status = list_entries(zip, archive, err);
        uselocale(previous);
        freelocale(utf8);
        return status;
    }
#endif
    return list_entries(zip, archive, err);
}

static ke_status open_zip(zip_source *zip, ke_error *err)
{
    kei_os_file file;
    ke_status status = kei_os_open(&file, zip->path, err);
    if (status != KE_OK) {
        kei_error_prefix(err, "%s", zip->path);
        return status;
    }
    zip->mapping = (ke_bytes){ kei_os_map(&file), (size_t)file.size };
    kei_os_close(&file);
    if (!zip->mapping.data)
        return kei_fail(err, KE_ERR_IO, "%s: it is empty, or cannot be mapped", zip->path);
    struct archive *archive = archive_read_new();
    status = list_in_utf8(zip, archive, err);
    archive_read_free(archive);
    kei_zip_index_finish(&zip->index);
    return status;
}

ke_mount ke_assets_mount_zip(ke_assets *assets, const char *path, ke_error *err)
{
    static const kei_source functions = {
        .find = find_in_zip, .next = next_in_zip, .read = read_from_zip, .close = close_zip
    };
    const size_t path_size = strlen(path) + 1;
    zip_source *zip = kei_allocate_zeroed(&assets->allocator, sizeof *zip + path_size);
    if (!zip) {
        (void)kei_fail_memory(err);
        return 0;
    }
    zip->allocator = assets->allocator;
    zip->index.allocator = &zip->allocator;
    memcpy(zip->path, path, path_size);
    kei_mutex_init(&zip->lock);
    if (open_zip(zip, err) == KE_OK)
        return kei_assets_mount_source(assets, &functions, zip, 0, err);
    close_zip(zip);
    return 0;
}
