#include "base/xml.h"

#include "base/text.h"
#include "runtime/error.h"

#include <expat.h>
#include <string.h>

typedef struct open_element {
    kei_json *element;
    kei_json **last; /* where its next member goes */
    bool has_children;
} open_element;

typedef struct reader {
    kei_arena *arena;
    XML_Parser parser;
    ke_bytes text;
    size_t start; /* of what expat is given: it takes no blanks before the declaration */
    open_element open[KEI_XML_DEPTH_LIMIT + 1]; /* the first stands for the document */
    unsigned depth;
    kei_buffer characters; /* since the last tag */
    ke_status status;
    ke_error *err;
} reader;

static size_t count_blanks(ke_bytes text)
{
    size_t count = 0;
    while (count < text.size && text.data[count] && strchr(" \t\r\n", text.data[count]))
        count++;
    return count;
}

bool kei_is_xml(ke_bytes text)
{
    const size_t start = count_blanks(text);
    return start < text.size && text.data[start] == '<';
}

static uint32_t event_offset(const reader *r)
{
    return (uint32_t)(r->start + (size_t)KEI_MAX(XML_GetCurrentByteIndex(r->parser), 0));
}

static void stop(reader *r, ke_status status)
{
    r->status = status;
    kei_error_locate(r->err, r->text, event_offset(r));
    XML_StopParser(r->parser, XML_FALSE);
}

/* To the innermost open element. */
static kei_json *add_member(reader *r, kei_json_kind kind, const char *key)
{
    kei_json *member = KEI_NEW(r->arena, kei_json, 1);
    if (!member)
        return NULL;
    member->kind = kind;
    member->key = kei_arena_string(r->arena, key);
    open_element *parent = &r->open[r->depth];
    *parent->last = member;
    parent->last = &member->next;
    parent->element->count++;
    return member;
}

/* Expat tells only where a tag starts. It has checked the tag, so each value is simply what the
 * next pair of quotes holds. */
static void locate_value(const reader *r, uint32_t from, kei_json *attribute)
{
    const uint8_t *data = r->text.data;
    uint32_t at = from;
    while (data[at] != '"' && data[at] != '\'')
        at++;
    const uint8_t *close = memchr(data + at + 1, data[at], r->text.size - at - 1);
    attribute->key_offset = at;
    attribute->offset = at;
    attribute->end = (uint32_t)(close + 1 - data);
}

static void add_attributes(reader *r, uint32_t from, const char **attributes)
{
    const int written = XML_GetSpecifiedAttributeCount(r->parser); /* not a DTD's defaults */
    for (int i = 0; i < written; i += 2) {
        kei_json *attribute = add_member(r, KEI_JSON_STRING, attributes[i]);
        if (!attribute)
            return;
        attribute->text = kei_arena_string(r->arena, attributes[i + 1]);
        attribute->count = (uint32_t)strlen(attributes[i + 1]);
        locate_value(r, from, attribute);
        from = attribute->end;
    }
}

static void start_tag(void *user, const char *tag, const char **attributes)
{
    reader *r = user;
    if (r->depth == KEI_XML_DEPTH_LIMIT) {
        stop(r, kei_fail(r->err, KE_ERR_LIMIT, "elements nest deeper than the limit of %d",
                         KEI_XML_DEPTH_LIMIT));
        return;
    }
    kei_json *element = add_member(r, KEI_JSON_OBJECT, tag);
    if (element) {
        element->offset = element->key_offset = event_offset(r);
        r->open[r->depth].has_children = true;
        r->open[++r->depth] = (open_element){ .element = element, .last = &element->first };
        r->characters.size = 0;
        add_attributes(r, element->offset, attributes);
    }
    if (r->arena->failed)
        stop(r, kei_fail_memory(r->err));
}

static void end_tag(void *user, const char *tag)
{
    (void)tag;
    reader *r = user;
    if (r->status != KE_OK) /* an empty element still ends after a stop */
        return;
    const open_element *closed = &r->open[r->depth--];
    closed->element->end = event_offset(r) + (uint32_t)XML_GetCurrentByteCount(r->parser);
    if (!closed->has_children && r->characters.size > 0)
        closed->element->text = kei_arena_copy(r->arena, r->characters.data, r->characters.size);
    if (r->arena->failed || r->characters.failed)
        stop(r, kei_fail_memory(r->err));
}

static void add_characters(void *user, const char *text, int size)
{
    reader *r = user;
    if (!r->open[r->depth].has_children)
        kei_buffer_append(&r->characters, text, (size_t)size);
}

/* Entities could make a small file large, and would part a value from its place in the text. */
static void start_doctype(void *user, const char *name, const char *system_id,
                          const char *public_id, int has_declarations)
{
    (void)name;
    (void)system_id;
    (void)public_id;
    reader *r = user;
    if (has_declarations)
        stop(r, kei_fail(r->err, KE_ERR_UNSUPPORTED, "a DOCTYPE with declarations cannot be read"));
}

static ke_status fail_syntax(const reader *r)
{
    const enum XML_Error cause = XML_GetErrorCode(r->parser);
    if (cause == XML_ERROR_NO_MEMORY)
        return kei_fail_memory(r->err);
    const bool cut = cause == XML_ERROR_NO_ELEMENTS || cause == XML_ERROR_UNCLOSED_TOKEN;
    kei_error_set(r->err, KE_ERR_CORRUPT, "not valid XML: %s",
                  cut ? "it is cut short" : XML_ErrorString(cause));
    kei_error_locate(r->err, r->text, event_offset(r));
    return KE_ERR_CORRUPT;
}

ke_status kei_xml_parse(kei_arena *arena, ke_bytes text, kei_json **root, ke_error *err)
{
    *root = NULL;
    if (text.size >= KEI_XML_SIZE_LIMIT)
        return kei_fail(err, KE_ERR_LIMIT, "XML must be under the limit of 1 GiB");
    kei_json document = { 0 };
    reader r = {
        .arena = arena,
        .parser = XML_ParserCreate("UTF-8"),
        .text = text,
        .start = count_blanks(text),
        .open = { { .element = &document, .last = &document.first } },
        .err = err,
    };
    if (!r.parser)
        return kei_fail_memory(err);
    XML_SetUserData(r.parser, &r);
    XML_SetElementHandler(r.parser, start_tag, end_tag);
    XML_SetCharacterDataHandler(r.parser, add_characters);
    XML_SetStartDoctypeDeclHandler(r.parser, start_doctype);
    const char *start = text.size ? (const char *)text.data + r.start : "";
    if (XML_Parse(r.parser, start, (int)(text.size - r.start), XML_TRUE) == XML_STATUS_OK)
        *root = document.first;
    else if (r.status == KE_OK)
        r.status = fail_syntax(&r);
    XML_ParserFree(r.parser);
    kei_buffer_free(&r.characters);
    return r.status;
}

const char *kei_xml_attribute(const kei_json *element, const char *name)
{
    KEI_JSON_EACH(member, element) {
        if (member->kind != KEI_JSON_STRING)
            break;
        if (strcmp(member->key, name) == 0)
            return member->text;
    }
    return NULL;
}

void kei_buffer_xml_string(kei_buffer *buffer, const char *text)
{
    kei_buffer_u8(buffer, '"');
    for (; *text; text++) {
        if (strchr("\"&<>\t\r\n", *text))
            kei_buffer_format(buffer, "&#%d;", *text);
        else
            kei_buffer_u8(buffer, (uint8_t)*text);
    }
    kei_buffer_u8(buffer, '"');
}
