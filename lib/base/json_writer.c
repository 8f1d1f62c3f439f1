#include "base/json.h"

#include "base/text.h"

#include <string.h>

static void append_escape(kei_buffer *buffer, char c)
{
    static const char meanings[] = "\"\\\b\f\n\r\t";
    static const char letters[] = "\"\\bfnrt";
    const char *known = c ? strchr(meanings, c) : NULL;
    if (known)
        kei_buffer_format(buffer, "\\%c", letters[known - meanings]);
    else
        kei_buffer_format(buffer, "\\u%04x", (unsigned)c);
}

static void append_valid_text(kei_buffer *buffer, const char *text, size_t size)
{
    size_t start = 0;
    for (size_t i = 0; i < size; i++) {
        if ((uint8_t)text[i] >= ' ' && text[i] != '"' && text[i] != '\\')
            continue;
        kei_buffer_append(buffer, text + start, i - start);
        append_escape(buffer, text[i]);
        start = i + 1;
    }
    kei_buffer_append(buffer, text + start, size - start);
}

void kei_buffer_json_bytes(kei_buffer *buffer, const char *text, size_t size)
{
    kei_buffer_u8(buffer, '"');
    for (size_t at = 0; at < size; at++) {
        const size_t valid = kei_utf8_valid_length(text + at, size - at);
        append_valid_text(buffer, text + at, valid);
        at += valid;
        if (at < size)
            kei_buffer_text(buffer, "\\ufffd");
    }
    kei_buffer_u8(buffer, '"');
}

void kei_buffer_json_string(kei_buffer *buffer, const char *text)
{
    if (text)
        kei_buffer_json_bytes(buffer, text, strlen(text));
    else
        kei_buffer_text(buffer, "null");
}

static void append_children(kei_buffer *buffer, const kei_json *parent)
{
    const bool object = parent->kind == KEI_JSON_OBJECT;
    kei_buffer_u8(buffer, object ? '{' : '[');
    for (const kei_json *child = parent->first; child; child = child->next) {
        if (child != parent->first)
            kei_buffer_u8(buffer, ',');
        if (object) {
            kei_buffer_json_string(buffer, child->key);
            kei_buffer_u8(buffer, ':');
        }
        kei_buffer_json(buffer, child);
    }
    kei_buffer_u8(buffer, object ? '}' : ']');
}

void kei_buffer_json(kei_buffer *buffer, const kei_json *value)
{
    if (value->kind == KEI_JSON_ARRAY || value->kind == KEI_JSON_OBJECT)
        append_children(buffer, value);
    else if (value->kind == KEI_JSON_STRING)
        kei_buffer_json_bytes(buffer, value->text, value->count);
    else
        kei_buffer_text(buffer, value->text);
}
