#include "base/text.h"

#include "runtime/bytes.h"
#include "runtime/error.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>
#include <utf8proc.h>

bool kei_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool kei_ends_with(const char *text, const char *suffix)
{
    const size_t length = strlen(text);
    const size_t suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

int kei_compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

size_t kei_word_length(const char **words)
{
    if (!*words)
        return 0;
    while (**words == ' ')
        (*words)++;
    size_t length = 0;
    while ((*words)[length] && (*words)[length] != ' ')
        length++;
    return length;
}

int kei_word_index(const char *words, const char *word)
{
    const size_t wanted = strlen(word);
    int index = 0;
    for (size_t length; (length = kei_word_length(&words)) > 0; words += length, index++) {
        if (length == wanted && memcmp(words, word, length) == 0)
            return index;
    }
    return -1;
}

const char *kei_path_file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *kei_foreign_file_name(const char *path)
{
    const char *name = kei_path_file_name(path);
    const char *backslash = strrchr(name, '\\');
    return backslash ? backslash + 1 : name;
}

const char *kei_path_extension(const char *path)
{
    const char *dot = strrchr(kei_path_file_name(path), '.');
    return dot ? dot + 1 : "";
}

/* Gives the end of the number at the start of `text`, or NULL. */
static const char *parse_leading_number(const char *text, double *out)
{
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return NULL;
    char *end;
    *out = strtod_l(text, &end, plain);
    freelocale(plain);
    const bool decimal = strspn(text, "+-.0123456789eE") >= (size_t)(end - text);
    return end > text && decimal && isfinite(*out) ? end : NULL;
}

bool kei_parse_number(const char *text, double *out)
{
    const char *end = parse_leading_number(text, out);
    return end && *end == '\0';
}

bool kei_parse_size(const char *text, uint64_t *out)
{
    static const char prefixes[] = "kmgt";
    double value;
    const char *unit = parse_leading_number(text, &value);
    if (!unit || value < 0)
        return false;
    unit += *unit == ' ';
    const char *prefix = *unit ? strchr(prefixes, kei_ascii_lower(*unit)) : NULL;
    if (prefix) {
        unit++;
        value *= pow(strcasecmp(unit, "b") == 0 ? 1000 : 1024, (double)(prefix - prefixes + 1));
        unit += kei_ascii_lower(*unit) == 'i';
    }
    if ((*unit && strcasecmp(unit, "b") != 0) || value >= 0x1p63)
        return false;
    *out = (uint64_t)value;
    return true;
}

enum {
    LONGEST_COMPARED = 255
};

/* Edits, counting a swap of neighbours as one. Gives more than `limit` as soon as that is sure. */
static size_t edit_distance(const char *a, const char *b, size_t limit)
{
    const size_t a_length = strnlen(a, LONGEST_COMPARED);
    const size_t b_length = strnlen(b, LONGEST_COMPARED);
    if (KEI_MAX(a_length, b_length) - KEI_MIN(a_length, b_length) > limit)
        return limit + 1;

    size_t rows[3][LONGEST_COMPARED + 1];
    for (size_t j = 0; j <= b_length; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i - 1) % 3];
        size_t smallest = row[0] = i;
        for (size_t j = 1; j <= b_length; j++) {
            const bool differs = kei_ascii_lower(a[i - 1]) != kei_ascii_lower(b[j - 1]);
            row[j] = KEI_MIN(above[j - 1] + differs, KEI_MIN(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = KEI_MIN(row[j], rows[(i - 2) % 3][j - 2] + 1);
            smallest = KEI_MIN(smallest, row[j]);
        }
        if (smallest > limit)
            return limit + 1;
    }
    return rows[a_length % 3][b_length];
}

void kei_nearest_offer(kei_nearest *nearest, const char *candidate)
{
    if (nearest->best && nearest->distance == 0)
        return;
    const size_t limit = nearest->best ? nearest->distance - 1 : 1 + strlen(nearest->wanted) / 3;
    const size_t distance = edit_distance(nearest->wanted, candidate, limit);
    if (distance <= limit) {
        nearest->best = candidate;
        nearest->distance = distance;
    }
}

const char *kei_nearest_word(kei_arena *arena, const char *words, const char *wanted)
{
    kei_nearest nearest = { .wanted = wanted };
    for (size_t length; (length = kei_word_length(&words)) > 0; words += length) {
        const char *word = kei_arena_copy(arena, words, length);
        if (word)
            kei_nearest_offer(&nearest, word);
    }
    return nearest.best;
}

size_t kei_utf8_valid_length(const void *data, size_t size)
{
    const uint8_t *text = data;
    size_t at = 0;
    while (at < size) {
        if (size - at >= 8 && (kei_load_u64(text + at) & 0x8080808080808080) == 0) {
            at += 8;
            continue;
        }
        utf8proc_int32_t point;
        const utf8proc_ssize_t length = utf8proc_iterate(text + at, size - at, &point);
        if (length <= 0)
            break;
        at += (size_t)length;
    }
    return at;
}

static uint32_t read_utf16_unit(kei_reader *in, bool big_endian)
{
    const uint16_t unit = kei_read_u16(in);
    return big_endian ? __builtin_bswap16(unit) : unit;
}

static ke_status decode_utf16(kei_arena *arena, ke_bytes file, bool big_endian, ke_bytes *out,
                              ke_error *err)
{
    uint8_t *text = kei_arena_alloc(arena, file.size / 2 + 1, 3);
    if (!text)
        return kei_fail_memory(err);
    size_t size = 0;
    for (kei_reader in = kei_reader_from(file); in.left > 0;) {
        uint32_t point = read_utf16_unit(&in, big_endian);
        if ((point & 0xfc00) == 0xd800) {
            const uint32_t low = read_utf16_unit(&in, big_endian);
            if ((low & 0xfc00) == 0xdc00)
                point = 0x10000 + ((point & 0x3ff) << 10 | (low & 0x3ff));
        }
        if (in.failed || !utf8proc_codepoint_valid((utf8proc_int32_t)point)) {
            kei_error_set(err, KE_ERR_CORRUPT, "the text is not valid UTF-16");
            kei_error_locate(err, (ke_bytes){ text, size }, size);
            return KE_ERR_CORRUPT;
        }
        size += (size_t)utf8proc_encode_char((utf8proc_int32_t)point, text + size);
    }
    *out = (ke_bytes){ text, size };
    return KE_OK;
}

ke_status kei_text_decode(kei_arena *arena, ke_bytes file, ke_bytes *out, ke_error *err)
{
    *out = file;
    if (file.size >= 2) {
        const uint16_t first = kei_load_u16(file.data);
        const bool little = first == 0xfeff || (file.data[0] != 0 && file.data[1] == 0);
        const bool big = first == 0xfffe || (file.data[0] == 0 && file.data[1] != 0);
        const ke_status status = little || big ? decode_utf16(arena, file, big, out, err) : KE_OK;
        if (status != KE_OK)
            return status;
    }
    while (out->size >= 3 && memcmp(out->data, "\xef\xbb\xbf", 3) == 0)
        *out = (ke_bytes){ out->data + 3, out->size - 3 };

    const size_t valid = kei_utf8_valid_length(out->data, out->size);
    if (valid == out->size)
        return KE_OK;
    kei_error_set(err, KE_ERR_CORRUPT, "byte 0x%02x is not valid UTF-8; save the file as UTF-8",
                  out->data[valid]);
    kei_error_locate(err, *out, valid);
    return KE_ERR_CORRUPT;
}

void kei_text_seek(kei_text_cursor *cursor, size_t offset)
{
    if (cursor->line == 0 || offset < cursor->offset)
        *cursor = (kei_text_cursor){ .text = cursor->text, .line = 1, .column = 1 };
    const ke_bytes text = cursor->text;
    for (; cursor->offset < KEI_MIN(offset, text.size); cursor->offset++) {
        const uint8_t byte = text.data[cursor->offset];
        const bool newline_follows =
            cursor->offset + 1 < text.size && text.data[cursor->offset + 1] == '\n';
        if (byte == '\n' || (byte == '\r' && !newline_follows)) {
            cursor->line++;
            cursor->column = 1;
        } else if ((byte & 0xc0) != 0x80) {
            cursor->column++;
        }
    }
}

void kei_error_locate(ke_error *err, ke_bytes text, size_t offset)
{
    if (!err)
        return;
    kei_text_cursor cursor = { .text = text };
    kei_text_seek(&cursor, offset);
    err->line = cursor.line;
    err->column = cursor.column;
}

/* Controls, line breaks, and the marks that would show the rest of a line backwards. */
static bool steers_a_terminal(utf8proc_int32_t point)
{
    return utf8proc_category(point) == UTF8PROC_CATEGORY_CC ||
           (point >= 0x2028 && point <= 0x202e) || (point >= 0x2066 && point <= 0x2069);
}

void kei_buffer_printable(kei_buffer *buffer, const char *text)
{
    while (*text) {
        utf8proc_int32_t point;
        const utf8proc_ssize_t length = utf8proc_iterate((const uint8_t *)text, -1, &point);
        if (length <= 0 || steers_a_terminal(point)) {
            kei_buffer_format(buffer, "\\x%02x", (uint8_t)*text++);
        } else {
            kei_buffer_append(buffer, text, (size_t)length);
            text += length;
        }
    }
}
