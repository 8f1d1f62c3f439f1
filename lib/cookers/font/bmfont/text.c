/* The text, XML and JSON forms have the same records, so each becomes an object of base/json.h. */
#include "base/text.h"
#include "base/xml.h"
#include "cookers/font/bmfont/description.h"
#include "runtime/error.h"

#include <math.h>

enum {
    FIELD_LIMIT = 32, /* of a line; further ones are passed over */
};

typedef struct reader {
    kei_arena *arena;
    kei_bmfont *font;
    kei_text_cursor cursor; /* at the record */
    const kei_json *record;
    bool failed;
    ke_error *err;
} reader;

/* Records ------------------------------------------------------------------------------------- */

static const char *text_of(const reader *r, const char *key)
{
    KEI_JSON_EACH(member, r->record) {
        if (member->key && member->text && strcmp(member->key, key) == 0)
            return member->text;
    }
    return "";
}

/* 0 where it is not given. Several programs write fractions. */
static double number_in(reader *r, const char *key, double least, double most)
{
    const char *text = text_of(r, key);
    double value = 0;
    if (!*text || (kei_parse_number(text, &value) && value >= least && value <= most))
        return value;
    if (!r->failed)
        kei_error_set(r->err, KE_ERR_CORRUPT,
                      "%s is \"%.20s\", and must be a number from %.0f to %.0f", key, text, least,
                      most);
    if (!r->failed && r->err)
        r->err->line = r->cursor.line;
    r->failed = true;
    return 0;
}

static float length_of(reader *r, const char *key)
{
    return (float)number_in(r, key, -16384, 16384);
}

static uint16_t count_of(reader *r, const char *key)
{
    return (uint16_t)lround(number_in(r, key, 0, UINT16_MAX));
}

/* BMFont's -1 is also written without a sign. */
static int32_t id_of(reader *r, const char *key)
{
    return (int32_t)(uint32_t)(int64_t)number_in(r, key, -1, UINT32_MAX);
}

static void take_info(reader *r)
{
    r->font->size = length_of(r, "size");
    if (strcmp(text_of(r, "unicode"), "0") == 0)
        r->font->code_page = kei_bmfont_code_page(0, text_of(r, "charset"));
}

static void take_common(reader *r)
{
    r->font->line_height = length_of(r, "lineHeight");
    r->font->base = length_of(r, "base");
    r->font->page_width = count_of(r, "scaleW");
    r->font->page_height = count_of(r, "scaleH");
    r->font->encodes_outlines = count_of(r, "alphaChnl") == KEI_BMFONT_GLYPH_AND_OUTLINE;
}

static void take_field(reader *r)
{
    const char *type = text_of(r, "fieldType");
    r->font->field_has_alpha = strcmp(type, "mtsdf") == 0;
    r->font->field = kei_word_index("msdf mtsdf", type) >= 0 ? KE_FONT_MSDF : KE_FONT_SDF;
    r->font->spread = (float)number_in(r, "distanceRange", 0, 1024) / 2;
}

static void add_page(reader *r, size_t number, const char *file)
{
    r->font->pages[number] = (kei_bmfont_page){ file, r->cursor.line };
    r->font->page_count = KEI_MAX(r->font->page_count, number + 1);
}

static void take_page(reader *r)
{
    add_page(r, (size_t)number_in(r, "id", 0, KEI_BMFONT_PAGE_LIMIT - 1), text_of(r, "file"));
}

static void take_glyph_count(reader *r)
{
    r->font->stated_glyph_count = (size_t)number_in(r, "count", 0, UINT32_MAX);
}

static void take_glyph(reader *r)
{
    kei_bmfont *font = r->font;
    font->glyphs = kei_arena_grow(r->arena, font->glyphs, font->glyph_count, sizeof *font->glyphs);
    kei_bmfont_glyph *glyph = &font->glyphs[font->glyph_count++];
    *glyph = (kei_bmfont_glyph){ .id = id_of(r, "id"), .line = r->cursor.line };
    glyph->x = count_of(r, "x");
    glyph->y = count_of(r, "y");
    glyph->width = count_of(r, "width");
    glyph->height = count_of(r, "height");
    glyph->page = count_of(r, "page");
    glyph->channels = count_of(r, "chnl");
    glyph->left = length_of(r, "xoffset");
    glyph->top = length_of(r, "yoffset");
    glyph->advance = length_of(r, "xadvance");
}

static void take_pair(reader *r)
{
    kei_bmfont *font = r->font;
    font->pairs = kei_arena_grow(r->arena, font->pairs, font->pair_count, sizeof *font->pairs);
    kei_bmfont_pair *pair = &font->pairs[font->pair_count++];
    pair->first = id_of(r, "first");
    pair->second = id_of(r, "second");
    pair->amount = length_of(r, "amount");
}

static void take_record(reader *r, const char *tag, const kei_json *record)
{
    static const struct {
        const char *tag;
        void (*take)(reader *r);
    } kinds[] = {
        { "char", take_glyph },        { "kerning", take_pair }, { "info", take_info },
        { "common", take_common },     { "page", take_page },    { "distanceField", take_field },
        { "chars", take_glyph_count },
    };
    r->record = record;
    kei_text_seek(&r->cursor, record->offset);
    for (size_t i = 0; i < KEI_COUNT(kinds); i++) {
        if (strcmp(tag, kinds[i].tag) == 0)
            kinds[i].take(r);
    }
}

/* Forms --------------------------------------------------------------------------------------- */

/* A quote ends a value only before a space, since some programs write letter=""". */
static char *take_value(char **at)
{
    char *value = *at + (**at == '"');
    char *end = value + strcspn(value, **at == '"' ? "\"" : " \t");
    while (*end == '"' && end[1] && !strchr(" \t", end[1]))
        end += 1 + strcspn(end + 1, "\"");
    *at = end + (*end != '\0');
    *end = '\0';
    return value;
}

static void take_line(reader *r, char *line, uint32_t offset)
{
    kei_json fields[FIELD_LIMIT];
    kei_json record = { .kind = KEI_JSON_OBJECT, .offset = offset };
    const char *tag = take_value(&line);
    for (char *equals; record.count < FIELD_LIMIT && (equals = strchr(line, '='));) {
        char *key = equals;
        while (key > line && !strchr(" \t", key[-1]))
            key--;
        *equals = '\0';
        line = equals + 1;
        fields[record.count] =
            (kei_json){ .key = key, .text = take_value(&line), .next = record.first };
        record.first = &fields[record.count++];
    }
    take_record(r, tag, &record);
}

static void take_lines(reader *r, ke_bytes text)
{
    char *start = kei_arena_copy(r->arena, text.data, text.size);
    for (char *line = start; *(line += strspn(line, " \t\r\n")) && !r->failed;) {
        char *end = line + strcspn(line, "\r\n");
        char *next = end + (*end != '\0');
        *end = '\0';
        take_line(r, line, (uint32_t)(line - start));
        line = next;
    }
}

/* "chars" is a list of "char", and so on. In JSON, a page is only its file's name. */
static void take_tree(reader *r, const kei_json *root)
{
    KEI_JSON_EACH(member, root) {
        const char *item_tag = NULL;
        if (kei_word_index("pages chars kernings", member->key) >= 0)
            item_tag = kei_arena_copy(r->arena, member->key, strlen(member->key) - 1);
        else
            take_record(r, member->key, member);
        for (const kei_json *item = item_tag ? member->first : NULL; item; item = item->next) {
            if (item->kind == KEI_JSON_OBJECT)
                take_record(r, item_tag, item);
            else if (!item->key && item->text && *item_tag == 'p' &&
                     r->font->page_count < KEI_BMFONT_PAGE_LIMIT)
                add_page(r, r->font->page_count, item->text);
        }
    }
}

/* BMFont writes a face's name in the system's code page, and we have no use for that name. */
static ke_bytes decode_leniently(kei_arena *arena, ke_bytes file)
{
    ke_bytes text;
    if (kei_text_decode(arena, file, &text, NULL) == KE_OK)
        return text;
    uint8_t *copy = kei_arena_copy(arena, file.data, file.size);
    for (size_t at = 0; (at += kei_utf8_valid_length(copy + at, file.size - at)) < file.size;)
        copy[at] = '?';
    return (ke_bytes){ copy, file.size };
}

static bool starts_as_json(ke_bytes text)
{
    kei_json_token first;
    return kei_json_next(&(kei_json_reader){ .text = text }, &first, NULL) == KE_OK &&
           first.kind == KEI_JSON_OBJECT;
}

ke_status kei_bmfont_read_text(kei_arena *arena, ke_bytes file, kei_bmfont *out, ke_error *err)
{
    const ke_bytes text = decode_leniently(arena, file);
    if (text.size == 0 || !memmem(text.data, text.size, "lineHeight", strlen("lineHeight")) ||
        !memmem(text.data, text.size, "common", strlen("common")))
        return kei_fail(err, KE_ERR_FORMAT, "this is not a BMFont file");
    reader r = { .arena = arena, .font = out, .cursor.text = text, .err = err };
    const bool is_json = starts_as_json(text);
    if (!is_json && !kei_is_xml(text)) {
        take_lines(&r, text);
        return r.failed ? KE_ERR_CORRUPT : KE_OK;
    }
    kei_json *root;
    if ((is_json ? kei_json_parse : kei_xml_parse)(arena, text, &root, err) != KE_OK)
        return KE_ERR_CORRUPT;
    take_tree(&r, root);
    return r.failed ? KE_ERR_CORRUPT : KE_OK;
}
