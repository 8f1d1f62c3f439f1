#include "project/roles/own_output.h"

#include "base/text.h"
#include "formats/bundle.h"
#include "os/file.h"
#include "project/roles/signature.h"
#include "runtime/error.h"

#include <fnmatch.h>

enum {
    SAMPLE_SIZE = 2 * KEI_PATH_LIMIT, /* holds a depfile's first line, or a ZIP's last entry */
    REPORT_HEAD_SIZE = 512,
};

/* A compiler's has one space before each input. Ours has two, and a path from a root or `./`. */
static bool is_depfile(const char *text)
{
    const char *end = strchr(text, '\n');
    return end && end - text > 3 && kei_starts_with(end - 3, ": \\\n  ") &&
           (kei_path_is_absolute(end + 3) || kei_starts_with(end + 3, "ke-assets-") ||
            kei_starts_with(end + 3, "./"));
}

static bool is_report(ke_bytes start)
{
    static const char title[] = "<title>Asset report</title>\n<link rel=\"icon\" href=\"data:,\">";
    return KEI_HAS_AT(start, 0, "<!doctype html>") &&
           memmem(start.data, KEI_MIN(start.size, REPORT_HEAD_SIZE), title, strlen(title));
}

/* What a command prints for --json, saved as it is or indented. A game's own JSON may open with
 * "ok" and "messages" too, so what follows them counts. */
static bool is_json_report(ke_bytes start)
{
    static const char *const sequels[] = {
        "\"messages\":\\[{\"severity\":\"*\",\"path\":*,\"line\":*,\"column\":*",
        "\"error\":\"*\",\"messages\":\\[{\"severity\":\"*",
        "\"messages\":\\[],\"cooked\":*,\"cached\":*",
        "\"messages\":\\[],\"checked\":\\[{\"path\":*",
        "\"messages\":\\[],\"files\":\\[{\"name\":*,\"path\":*,\"size\":*",
        "\"messages\":\\[],\"sources\":*,\"unpacked\":*",
        "\"messages\":\\[],\"profile\":*,\"sourceSize\":*",
    };
    const size_t size = KEI_MIN(start.size, REPORT_HEAD_SIZE);
    if (!KEI_HAS_AT(start, 0, "{") || !memmem(start.data, KEI_MIN(size, 16), "\"ok\":", 5))
        return false;
    char head[REPORT_HEAD_SIZE + 1] = { 0 };
    for (size_t i = 0, kept = 0; i < size; i++) {
        if (start.data[i] > ' ')
            head[kept++] = (char)start.data[i];
    }
    const char *second = strchr(head, ',');
    for (size_t i = 0; second && i < KEI_COUNT(sequels); i++) {
        if (fnmatch(sequels[i], second + 1, 0) == 0)
            return true;
    }
    return false;
}

/* Ours have the first second of 1980, sizes after the data, and an owner of 0 but no time in the
 * extra fields. Other tools' differ in at least one of those. */
static bool is_zip(ke_bytes start)
{
    if (!KEI_HAS_AT(start, 0, "PK\3\4") || !KEI_HAS_AT(start, 10, "\0\0\x21\0") || start.size < 30)
        return KEI_HAS_AT(start, 0, "PK\5\6\0\0\0\0\0\0\0\0");
    size_t extra = 30 + (size_t)kei_load_u16(start.data + 26);
    extra += KEI_HAS_AT(start, extra, "UT\1\0\0") ? 5 : 0;
    return start.data[6] & 8 && KEI_HAS_AT(start, extra, "ux\x0b\0\1\4\0\0\0\0\4\0\0\0\0");
}

/* A file that someone has added to one comes last in its directory. */
static bool ends_as_zip(const kei_file *file, uint64_t size)
{
    uint8_t data[SAMPLE_SIZE];
    const ke_bytes end = { data, KEI_MIN(size, sizeof data) };
    if (kei_file_read_at(file, size - end.size, data, end.size, NULL) != KE_OK)
        return false;
    for (size_t at = end.size; at-- > 0;) {
        if (KEI_HAS_AT(end, at, "PK\1\2"))
            return KEI_HAS_AT(end, at + 12, "\0\0\x21\0");
    }
    return true;
}

static bool starts_as(ke_bytes start, kei_output_kind kind)
{
    switch (kind) {
    case KEI_OUTPUT_TRACE:
        return KEI_HAS_AT(start, 0, KEI_TRACE_START);
    case KEI_OUTPUT_DEPFILE:
        return is_depfile((const char *)start.data);
    case KEI_OUTPUT_REPORT:
        return is_report(start);
    case KEI_OUTPUT_CODE: /* an editor may have added a byte-order mark */
        return KEI_HAS_AT(start, 0, KEI_CODE_START) ||
               KEI_HAS_AT(start, 0, "\xef\xbb\xbf" KEI_CODE_START) ||
               KEI_HAS_AT(start, 0, KEI_LUA_CODE_START) ||
               KEI_HAS_AT(start, 0, "\xef\xbb\xbf" KEI_LUA_CODE_START);
    case KEI_OUTPUT_MANIFEST:
        return KEI_HAS_AT(start, 0, "{\"version\": 1, \"profile\": ");
    case KEI_OUTPUT_BUNDLE:
        return KEI_HAS_AT(start, 0, KEB_MAGIC);
    default:
        return is_zip(start);
    }
}

bool kei_is_loose_output(ke_bytes start)
{
    for (kei_output_kind kind = KEI_OUTPUT_TRACE; kind <= KEI_OUTPUT_CODE; kind++) {
        if (starts_as(start, kind))
            return true;
    }
    return is_json_report(start);
}

bool kei_is_output(const char *path, kei_output_kind kind)
{
    kei_file file;
    kei_stamp stamp;
    if (kei_file_open(&file, path, &stamp, NULL) != KE_OK)
        return false;
    uint8_t data[SAMPLE_SIZE + 1] = { 0 };
    const ke_bytes start = { data, KEI_MIN(stamp.size, SAMPLE_SIZE) };
    const bool ours = kei_file_read_at(&file, 0, data, start.size, NULL) == KE_OK &&
                      starts_as(start, kind) &&
                      (kind != KEI_OUTPUT_ZIP || ends_as_zip(&file, stamp.size));
    kei_file_close(&file, NULL);
    return ours;
}

ke_status kei_output_check(const char *path, kei_output_kind kind, ke_error *err)
{
    /* What cannot be examined cannot be replaced either, and the write says why. */
    kei_stamp stamp;
    const kei_file_kind found = kei_file_stat_link(path, &stamp);
    if (found == KEI_FILE_MISSING || found == KEI_FILE_UNKNOWN || found == KEI_FILE_FOLDER ||
        (found == KEI_FILE_REGULAR && stamp.size == 0) || kei_is_output(path, kind))
        return KE_OK;
    return kei_fail(err, KE_ERR_CONFIG,
                    "%.700s: ke-assets did not write this file; remove it, or name another %s",
                    path, kind > KEI_OUTPUT_CODE ? "output folder" : "file");
}
