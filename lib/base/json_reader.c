#include "base/json.h"

#include "base/hash.h"
#include "base/text.h"
#include "runtime/bytes.h"
#include "runtime/error.h"

#include <utf8proc.h>

enum {
    EXPECT_VALUE, /* at the start, and after a colon */
    EXPECT_ITEM,  /* or the closing bracket */
    EXPECT_COLON,
    EXPECT_COMMA, /* or the closing bracket, or the end of the text */
};

enum {
    END_OF_TEXT = -1
};

static int byte_at(const kei_json_reader *reader, size_t at)
{
    return at < reader->text.size ? reader->text.data[at] : END_OF_TEXT;
}

static ke_status fail_at(const kei_json_reader *reader, size_t at, const char *cause, ke_error *err)
{
    kei_error_set(err, KE_ERR_CORRUPT, "%s", cause);
    kei_error_locate(err, reader->text, at);
    return KE_ERR_CORRUPT;
}

static ke_status fail_too_deep(const kei_json_reader *reader, ke_error *err)
{
    kei_error_set(err, KE_ERR_LIMIT, "nested more than %d deep", KEI_JSON_DEPTH_LIMIT);
    kei_error_locate(err, reader->text, reader->at);
    return KE_ERR_LIMIT;
}

static ke_status fail_expecting(const kei_json_reader *reader, const char *wanted, ke_error *err)
{
    const size_t left = reader->text.size - reader->at;
    const char *here = left > 0 ? (const char *)reader->text.data + reader->at : "";
    utf8proc_int32_t point = 0;
    if (left == 0) {
        kei_error_set(err, KE_ERR_CORRUPT, "expected %s, but the text ends here", wanted);
    } else if (left >= 7 && memcmp(here, "<<<<<<<", 7) == 0) {
        kei_error_set(err, KE_ERR_CORRUPT, "a merge conflict is not resolved");
    } else if (left >= 2 && memcmp(here, "/*", 2) == 0) {
        kei_error_set(err, KE_ERR_CORRUPT, "this comment has no end");
    } else if (*here == '\'') {
        kei_error_set(err, KE_ERR_CORRUPT, "expected %s, not a single quote", wanted);
    } else if (*here > ' ' && *here < 0x7f) {
        kei_error_set(err, KE_ERR_CORRUPT, "expected %s, not '%c'", wanted, *here);
    } else {
        utf8proc_iterate((const uint8_t *)here, (utf8proc_ssize_t)left, &point);
        kei_error_set(err, KE_ERR_CORRUPT, "expected %s, not U+%04X", wanted, (unsigned)point);
    }
    kei_error_locate(err, reader->text, reader->at);
    return KE_ERR_CORRUPT;
}

/* Stops at a comment that never ends, for fail_expecting to report. */
static bool skip_comment(kei_json_reader *reader)
{
    const int second = byte_at(reader, reader->at + 1);
    size_t at = reader->at + 2;
    if (second == '/') {
        for (int c; (c = byte_at(reader, at)) != END_OF_TEXT && c != '\n' && c != '\r';)
            at++;
        reader->at = at;
        return true;
    }
    const uint8_t *data = reader->text.data;
    const uint8_t *end = second == '*' ? memmem(data + at, reader->text.size - at, "*/", 2) : NULL;
    if (end)
        reader->at = (size_t)(end - data) + 2;
    return end != NULL;
}

static int skip_some_space(kei_json_reader *reader)
{
    for (;;) {
        size_t at = reader->at;
        int c;
        while ((c = byte_at(reader, at)) == ' ' || c == '\n' || c == '\r' || c == '\t')
            at++;
        reader->at = at;
        if (c != '/' || !skip_comment(reader))
            return c;
    }
}

/* Gives the next byte that means something. */
static inline int skip_space(kei_json_reader *reader)
{
    const int c = byte_at(reader, reader->at);
    return c > ' ' && c != '/' ? c : skip_some_space(reader);
}

static bool parse_code_unit(const uint8_t *digits, uint32_t *unit)
{
    uint8_t bytes[2] = { 0 };
    const bool valid = kei_hex_parse((const char *)digits, bytes, sizeof bytes);
    *unit = (uint32_t)bytes[0] << 8 | bytes[1];
    return valid;
}

/* The length of the escape whose backslash is at `at`, or 0. */
static size_t escape_length(const kei_json_reader *reader, size_t at)
{
    const int c = byte_at(reader, at + 1);
    uint32_t unit;
    if (c == 'u' && reader->text.size - at >= 6)
        return parse_code_unit(reader->text.data + at + 2, &unit) ? 6 : 0;
    return c > 0 && strchr("\"\\/bfnrt", c) ? 2 : 0;
}

/* Skips eight bytes at a time, up to a quote, a backslash or a control character. A subtraction
 * sets the high bit of the first byte that was less; what it does to later ones does not matter. */
static size_t skip_plain_text(ke_bytes text, size_t at)
{
    const uint64_t ones = 0x0101010101010101;
    for (; text.size - at >= 8; at += 8) {
        const uint64_t word = kei_load_u64(text.data + at);
        const uint64_t quotes = (word ^ (ones * '"')) - ones;
        const uint64_t backslashes = (word ^ (ones * '\\')) - ones;
        const uint64_t controls = word - ones * ' ';
        const uint64_t stops = (quotes | backslashes | controls) & ~word & (ones * 0x80);
        if (stops)
            return at + (size_t)__builtin_ctzll(stops) / 8;
    }
    return at;
}

static ke_status scan_string(kei_json_reader *reader, kei_json_token *token, ke_error *err)
{
    size_t at = skip_plain_text(reader->text, reader->at + 1);
    for (int c; (c = byte_at(reader, at)) != '"';) {
        if (c == END_OF_TEXT || c == '\n' || c == '\r')
            return fail_at(reader, reader->at, "this string has no closing quote", err);
        if (c < ' ')
            return fail_at(reader, at, "a control character in a string must be escaped", err);
        const size_t length = c == '\\' ? escape_length(reader, at) : 1;
        if (length == 0)
            return fail_at(reader, at, "unknown escape; write a backslash as \\\\", err);
        token->escaped |= c == '\\';
        at = skip_plain_text(reader->text, at + length);
    }
    reader->at = at + 1;
    return KE_OK;
}

static bool skip_digits(kei_json_reader *reader)
{
    const size_t start = reader->at;
    size_t at = start;
    for (int c; (c = byte_at(reader, at)) >= '0' && c <= '9';)
        at++;
    reader->at = at;
    return at > start;
}

static bool skip_one_of(kei_json_reader *reader, char first, char second)
{
    const int c = byte_at(reader, reader->at);
    const bool found = c == first || c == second;
    reader->at += found;
    return found;
}

static ke_status scan_number(kei_json_reader *reader, ke_error *err)
{
    skip_one_of(reader, '-', '-');
    const size_t whole = reader->at;
    bool valid = skip_digits(reader);
    if (valid && reader->at > whole + 1 && byte_at(reader, whole) == '0')
        return fail_at(reader, whole, "a number may not start with 0", err);
    if (valid && skip_one_of(reader, '.', '.'))
        valid = skip_digits(reader);
    if (valid && skip_one_of(reader, 'e', 'E')) {
        skip_one_of(reader, '+', '-');
        valid = skip_digits(reader);
    }
    return valid ? KE_OK : fail_expecting(reader, "a digit", err);
}

static ke_status scan_word(kei_json_reader *reader, kei_json_token *token, ke_error *err)
{
    static const char *const words[] = {
        [KEI_JSON_NULL] = "null", [KEI_JSON_FALSE] = "false", [KEI_JSON_TRUE] = "true"
    };
    for (kei_json_kind kind = KEI_JSON_NULL; kind <= KEI_JSON_TRUE; kind++) {
        const size_t length = strlen(words[kind]);
        if (reader->text.size - reader->at >= length &&
            memcmp(reader->text.data + reader->at, words[kind], length) == 0) {
            token->kind = kind;
            reader->at += length;
            return KE_OK;
        }
    }
    return fail_expecting(reader, "a value", err);
}

static ke_status scan_value(kei_json_reader *reader, int c, kei_json_token *token, ke_error *err)
{
    reader->expecting = EXPECT_COMMA;
    if (c == '"') {
        token->kind = KEI_JSON_STRING;
        return scan_string(reader, token, err);
    }
    if (c == '-' || (c >= '0' && c <= '9')) {
        token->kind = KEI_JSON_NUMBER;
        return scan_number(reader, err);
    }
    if (c != '{' && c != '[')
        return scan_word(reader, token, err);
    if (reader->depth == KEI_JSON_DEPTH_LIMIT)
        return fail_too_deep(reader, err);
    token->kind = c == '{' ? KEI_JSON_OBJECT : KEI_JSON_ARRAY;
    reader->in_object[reader->depth++] = c == '{';
    reader->expecting = EXPECT_ITEM;
    reader->at++;
    return KE_OK;
}

/* Inside an array or an object, with `c` the next byte after any comma or colon. */
static ke_status scan_inside(kei_json_reader *reader, int c, kei_json_token *token, ke_error *err)
{
    const bool in_object = reader->in_object[reader->depth - 1];
    if (reader->expecting == EXPECT_COLON)
        return fail_expecting(reader, "':'", err);
    if (reader->expecting != EXPECT_VALUE && c == (in_object ? '}' : ']')) {
        token->kind = in_object ? KEI_JSON_OBJECT_END : KEI_JSON_ARRAY_END;
        reader->depth--;
        reader->expecting = EXPECT_COMMA;
        reader->at++;
        return KE_OK;
    }
    if (reader->expecting == EXPECT_COMMA)
        return fail_expecting(reader, in_object ? "',' or '}'" : "',' or ']'", err);
    if (reader->expecting == EXPECT_VALUE || !in_object)
        return scan_value(reader, c, token, err);
    if (c != '"')
        return fail_expecting(reader, "a key in double quotes", err);
    token->kind = KEI_JSON_KEY;
    reader->expecting = EXPECT_COLON;
    return scan_string(reader, token, err);
}

ke_status kei_json_next(kei_json_reader *reader, kei_json_token *token, ke_error *err)
{
    int c = skip_space(reader);
    const bool comma = c == ',' && reader->expecting == EXPECT_COMMA && reader->depth > 0;
    if (comma || (c == ':' && reader->expecting == EXPECT_COLON)) {
        reader->expecting = comma ? EXPECT_ITEM : EXPECT_VALUE;
        reader->at++;
        c = skip_space(reader);
    }

    *token = (kei_json_token){ .kind = KEI_JSON_END, .offset = reader->at };
    ke_status status = KE_OK;
    if (reader->depth > 0)
        status = scan_inside(reader, c, token, err);
    else if (reader->expecting == EXPECT_VALUE)
        status = scan_value(reader, c, token, err);
    else if (c != END_OF_TEXT)
        status = fail_expecting(reader, "the end of the text", err);
    token->size = reader->at - token->offset;
    return status;
}

/* Reads \uXXXX, and a second one where the two are a surrogate pair. */
static uint32_t read_code_point(const uint8_t **at, const uint8_t *end)
{
    uint32_t point;
    uint32_t low;
    parse_code_unit(*at + 2, &point);
    *at += 6;
    if ((point & 0xfc00) == 0xd800 && end - *at >= 6 && memcmp(*at, "\\u", 2) == 0 &&
        parse_code_unit(*at + 2, &low) && (low & 0xfc00) == 0xdc00) {
        *at += 6;
        return 0x10000 + ((point & 0x3ff) << 10 | (low & 0x3ff));
    }
    return (point & 0xf800) == 0xd800 ? 0xfffd : point;
}

size_t kei_json_unescape(ke_bytes text, const kei_json_token *token, char *out)
{
    static const char letters[] = "\"\\/bfnrt";
    static const char meanings[] = "\"\\/\b\f\n\r\t";
    const uint8_t *at = text.data + token->offset + 1;
    const uint8_t *end = at + token->size - 2;
    size_t length = 0;
    while (at < end) {
        if (*at != '\\') {
            out[length++] = (char)*at++;
        } else if (at[1] == 'u') {
            const utf8proc_int32_t point = (utf8proc_int32_t)read_code_point(&at, end);
            length += (size_t)utf8proc_encode_char(point, (uint8_t *)out + length);
        } else {
            out[length++] = meanings[strchr(letters, at[1]) - letters];
            at += 2;
        }
    }
    out[length] = '\0';
    return length;
}

ke_bytes kei_json_token_text(ke_bytes text, const kei_json_token *token, kei_buffer *scratch)
{
    const uint8_t *start = text.data + token->offset + 1;
    if (!token->escaped)
        return (ke_bytes){ start, token->size - 2 };
    if (!kei_buffer_reserve(scratch, token->size))
        return (ke_bytes){ start, 0 };
    return (ke_bytes){ scratch->data, kei_json_unescape(text, token, (char *)scratch->data) };
}
