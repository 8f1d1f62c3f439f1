#include "project/splice.h"

#include "base/json.h"
#include "runtime/bytes.h"

#include <string.h>
#include <utf8proc.h>

typedef struct edit {
    size_t offset;
    size_t end;
    const char *replacement;
} edit;

void kei_splice(kei_splicer *splicer, size_t offset, size_t end, const char *replacement)
{
    const edit added = { offset, end, replacement };
    splicer->edits.failed |= !replacement;
    KEI_PUSH(&splicer->edits, added);
}

static int compare_edits(const void *first, const void *second)
{
    const edit *a = first;
    const edit *b = second;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static void apply(kei_splicer *splicer, kei_buffer *out)
{
    edit *edits = KEI_ITEMS(&splicer->edits, edit);
    const size_t count = KEI_LENGTH(&splicer->edits, edit);
    kei_sort(edits, count, sizeof *edits, compare_edits);
    size_t done = 0;
    for (size_t i = 0; i < count; i++) {
        kei_buffer_append(out, splicer->text.data + done, edits[i].offset - done);
        kei_buffer_text(out, edits[i].replacement);
        done = edits[i].end;
    }
    kei_buffer_append(out, splicer->text.data + done, splicer->text.size - done);
    out->failed |= splicer->edits.failed;
}

static void put_unit(kei_buffer *out, int32_t unit, bool big_endian)
{
    kei_buffer_u16(out, (uint16_t)(big_endian ? unit >> 8 | unit << 8 : unit));
}

/* JSON starts with an ASCII character, so the first two bytes tell the order and the mark. */
static void put_utf16(kei_buffer *out, ke_bytes text, ke_bytes model)
{
    const bool big_endian = model.data[0] == 0xfe || model.data[0] == 0;
    if (model.data[0] >= 0xfe)
        put_unit(out, 0xfeff, big_endian);
    for (size_t at = 0; at < text.size;) {
        int32_t point;
        const utf8proc_ssize_t length =
            utf8proc_iterate(text.data + at, (utf8proc_ssize_t)(text.size - at), &point);
        at += (size_t)KEI_MAX(length, 1);
        if (point >= 0x10000)
            put_unit(out, 0xd800 + ((point - 0x10000) >> 10), big_endian);
        put_unit(out, point >= 0x10000 ? 0xdc00 + (point & 0x3ff) : point & 0xffff, big_endian);
    }
}

void kei_splicer_write(kei_splicer *splicer, kei_buffer *out)
{
    const ke_bytes file = splicer->file;
    if (splicer->text.data + splicer->text.size == file.data + file.size) {
        kei_buffer_append(out, file.data, file.size - splicer->text.size);
        apply(splicer, out);
        return;
    }
    kei_buffer edited = { 0 };
    apply(splicer, &edited);
    put_utf16(out, kei_buffer_bytes(&edited), file);
    out->failed |= edited.failed;
    kei_buffer_free(&edited);
}

void kei_splicer_free(kei_splicer *splicer)
{
    kei_buffer_free(&splicer->edits);
}

const char *kei_json_quoted(kei_arena *arena, const char *text)
{
    kei_buffer json = { 0 };
    kei_buffer_json_string(&json, text);
    const char *quoted = text && !json.failed ? kei_arena_copy(arena, json.data, json.size) : NULL;
    kei_buffer_free(&json);
    return quoted;
}

const char *kei_member_separator(kei_arena *arena, ke_bytes text, size_t offset, const char *gap)
{
    size_t start = offset;
    while (start > 0 && (text.data[start - 1] == ' ' || text.data[start - 1] == '\t'))
        start--;
    const size_t indentation = start;
    start -= start > 0 && text.data[start - 1] == '\n';
    start -= start > 0 && text.data[start - 1] == '\r';
    if (start == indentation)
        return kei_arena_format(arena, ",%s", gap);
    return kei_arena_format(arena, ",%.*s", (int)(offset - start), (const char *)text.data + start);
}
