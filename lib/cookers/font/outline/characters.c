#include "cookers/font/outline/characters.h"
#include "base/text.h"
#include "base/units.h"
#include "cookers/common/job_arena.h"
#include "cookers/common/setting_glob.h"
#include "cookers/font/font.h"
#include "cookers/font/outline/texts.h"
#include "runtime/bytes.h"
#include "runtime/font_file.h"

#include <utf8proc.h>

#include <stdlib.h>

enum {
    LAST_CODEPOINT = 0x10ffff,
    NAMED_IN_A_WARNING = 8
};

typedef enum character_state {
    UNSEEN,
    CHOSEN,
    MISSING
} character_state;

typedef struct choice {
    ke_job *job;
    kei_faces faces;
    uint8_t *states; /* a character_state for each code point */
    size_t chosen;
    /* Missing characters since the last warning. */
    size_t missing;
    const char *missing_names;
    ke_place first_missing; /* in a text */
} choice;

static uint32_t glyph_of(const kei_face *face, uint32_t codepoint)
{
    hb_codepoint_t glyph;
    return hb_font_get_nominal_glyph(face->shaper, codepoint, &glyph) ? glyph : 0;
}

static const kei_face *face_with(kei_faces faces, uint32_t codepoint)
{
    for (size_t i = 0; i < faces.count; i++) {
        if (glyph_of(&faces.items[i], codepoint) != 0)
            return &faces.items[i];
    }
    return NULL;
}

static void choose_if_present(choice *set, uint32_t codepoint)
{
    if (set->states[codepoint] != UNSEEN || kei_codepoint_is_invisible(codepoint) ||
        !face_with(set->faces, codepoint))
        return;
    set->states[codepoint] = CHOSEN;
    set->chosen++;
}

static void want(choice *set, uint32_t codepoint)
{
    choose_if_present(set, codepoint);
    if (set->states[codepoint] != UNSEEN || kei_codepoint_is_invisible(codepoint))
        return;
    set->states[codepoint] = MISSING;
    if (set->missing++ == 0)
        set->missing_names = "";
    if (set->missing > NAMED_IN_A_WARNING)
        return;
    utf8proc_uint8_t spelt[5] = { 0 };
    utf8proc_encode_char((utf8proc_int32_t)codepoint, spelt);
    set->missing_names =
        kei_arena_format(kei_job_arena(set->job), "%s%sU+%04X '%s'", set->missing_names,
                         set->missing > 1 ? ", " : "", codepoint, (const char *)spelt);
}

static void warn_of_missing(choice *set, const ke_place *at, const char *wanted_by)
{
    if (set->missing > 0)
        ke_job_warning(set->job, at, "the font %s %zu character%s of %s: %s%s",
                       set->faces.count > 1 ? "and its fallbacks lack" : "lacks", set->missing,
                       kei_plural(set->missing), wanted_by, set->missing_names,
                       set->missing > NAMED_IN_A_WARNING ? ", ..." : "");
    set->missing = 0;
}

/* Ranges -------------------------------------------------------------------------------------- */

static const struct {
    const char *name;
    uint32_t first;
    uint32_t last;
} named_ranges[] = {
    { "ascii", 0x20, 0x7e },    { "latin1", 0x20, 0xff },     { "latin-ext", 0x20, 0x17f },
    { "greek", 0x384, 0x3ce },  { "cyrillic", 0x400, 0x45f }, { "cyrillic", 0x490, 0x491 },
    { "kana", 0x3000, 0x3002 }, { "kana", 0x3041, 0x3096 },   { "kana", 0x30a1, 0x30fe },
};

static void want_range(choice *set, uint32_t first, uint32_t last)
{
    for (uint32_t codepoint = first; codepoint <= last; codepoint++) {
        const utf8proc_category_t category = utf8proc_category((utf8proc_int32_t)codepoint);
        if (category == UTF8PROC_CATEGORY_CN || category == UTF8PROC_CATEGORY_CS)
            choose_if_present(set, codepoint); /* no character has that number */
        else
            want(set, codepoint);
    }
}

static void choose_present(choice *set, uint32_t first, uint32_t last)
{
    for (uint32_t codepoint = first; codepoint <= last; codepoint++)
        choose_if_present(set, codepoint);
}

/* Decimal, or hexadecimal after U+ or 0x. As in CSS, U+ also covers the end of its range. */
static bool read_codepoint(const char **text, bool *after_u, uint32_t *out)
{
    const char *digits = *text + strspn(*text, " ");
    const bool has_u = kei_ascii_lower(digits[0]) == 'u' && digits[1] == '+';
    const bool has_0x = digits[0] == '0' && kei_ascii_lower(digits[1]) == 'x';
    *after_u |= has_u;
    digits += has_u || has_0x ? 2 : 0;
    char *end;
    const unsigned long value = strtoul(digits, &end, *after_u || has_0x ? 16 : 10);
    *text = end + strspn(end, " ");
    *out = (uint32_t)value;
    return end != digits && value <= LAST_CODEPOINT;
}

static bool parse_range(const char *text, uint32_t *first, uint32_t *last)
{
    bool after_u = false;
    if (!read_codepoint(&text, &after_u, first))
        return false;
    *last = *first;
    if (*text == '-') {
        text++;
        if (!read_codepoint(&text, &after_u, last))
            return false;
    }
    return *text == '\0' && *first <= *last;
}

static ke_status choose_range(choice *set, const char *text)
{
    kei_nearest nearest = { .wanted = text };
    bool known = strcmp(text, "all") == 0;
    if (known)
        choose_present(set, 0, LAST_CODEPOINT);
    for (size_t i = 0; i < KEI_COUNT(named_ranges); i++) {
        kei_nearest_offer(&nearest, named_ranges[i].name);
        if (strcmp(text, named_ranges[i].name) == 0) {
            want_range(set, named_ranges[i].first, named_ranges[i].last);
            known = true;
        }
    }
    uint32_t first;
    uint32_t last;
    if (!known && parse_range(text, &first, &last))
        want_range(set, first, last);
    else if (!known)
        return ke_job_error(set->job, NULL, "font.ranges has \"%s\", which is no range such as %s",
                            text, nearest.best ? nearest.best : "32-126, U+0400-U+04FF or ascii");
    warn_of_missing(set, NULL, kei_arena_format(kei_job_arena(set->job), "the range %s", text));
    return KE_OK;
}

/* Texts --------------------------------------------------------------------------------------- */

static ke_place place_in(const kei_shown_text *shown, size_t at)
{
    if (!shown->file.data)
        return (ke_place){ .line = shown->line };
    kei_text_cursor cursor = { .text = shown->file };
    kei_text_seek(&cursor, shown->offset + at);
    return (ke_place){ .line = cursor.line, .column = cursor.column };
}

static void want_text(void *user, const kei_shown_text *shown)
{
    choice *set = user;
    const ke_bytes text = shown->text;
    for (size_t at = 0; at < text.size;) {
        utf8proc_int32_t codepoint;
        const utf8proc_ssize_t size =
            utf8proc_iterate(text.data + at, (utf8proc_ssize_t)(text.size - at), &codepoint);
        const bool none_missing = set->missing == 0;
        if (size > 0)
            (shown->is_optional ? choose_if_present : want)(set, (uint32_t)codepoint);
        if (none_missing && set->missing > 0)
            set->first_missing = place_in(shown, at);
        at += size > 0 ? (size_t)size : 1;
    }
}

static ke_status choose_from_file(choice *set, const char *name)
{
    const ke_status status = kei_visit_shown_texts(set->job, name, want_text, set);
    set->first_missing.file = name;
    warn_of_missing(set, &set->first_missing, "this text");
    return status;
}

static ke_status choose_from_files(choice *set, const char *pattern)
{
    const ke_texts names = kei_setting_glob(set->job, pattern);
    if (names.count == 0)
        return ke_job_error(set->job, NULL, "font.text has \"%s\", which matches no file", pattern);
    ke_status status = KE_OK;
    for (size_t i = 0; i < names.count && status == KE_OK; i++)
        status = choose_from_file(set, names.items[i]);
    return status;
}

/* All together -------------------------------------------------------------------------------- */

static ke_status follow_settings(choice *set)
{
    ke_job *job = set->job;
    const ke_texts ranges = ke_job_list(job, "font.ranges");
    const ke_texts patterns = ke_job_list(job, "font.text");
    const char *spelt = ke_job_text(job, "font.characters");
    ke_status status = KE_OK;
    for (size_t i = 0; i < patterns.count && status == KE_OK; i++)
        status = choose_from_files(set, patterns.items[i]);
    for (size_t i = 0; i < ranges.count && status == KE_OK; i++)
        status = choose_range(set, ranges.items[i]);
    if (status != KE_OK)
        return status;
    want_text(set, &(kei_shown_text){ .text = { (const uint8_t *)spelt, strlen(spelt) } });
    warn_of_missing(set, NULL, "font.characters");
    if (kei_font_has_given_characters(job))
        return KE_OK;
    choose_present(set, 0, 0xff);
    if (set->chosen <= 1) /* at most a space */
        return ke_job_error(job, NULL, "the font has no Latin-1 characters; set font.ranges");
    /* What word processors put into Western text: dashes, quotes, a bullet, an ellipsis, a euro. */
    choose_present(set, 0x2013, 0x2026);
    choose_if_present(set, 0x20ac);
    return KE_OK;
}

static kei_character character_of(const kei_face *face, uint32_t codepoint, uint32_t glyph)
{
    return (kei_character){ .codepoint = codepoint,
                            .glyph_index = glyph,
                            .face = face,
                            .advance = hb_font_get_glyph_h_advance(face->shaper, glyph) };
}

ke_status kei_characters_choose(kei_faces faces, kei_characters *out)
{
    ke_job *job = faces.items->job;
    choice set = { job, faces, .states = ke_job_alloc(job, LAST_CODEPOINT + 1, 1) };
    const ke_status status = follow_settings(&set);
    if (status != KE_OK)
        return status;
    choose_if_present(&set, ' ');

    out->items = ke_job_alloc(job, set.chosen + 1, sizeof *out->items);
    out->items[0] = character_of(faces.items, 0, 0);
    out->count = 1;
    for (uint32_t codepoint = 1; out->count <= set.chosen; codepoint++) {
        const kei_face *face = set.states[codepoint] == CHOSEN ? face_with(faces, codepoint) : NULL;
        if (face)
            out->items[out->count++] = character_of(face, codepoint, glyph_of(face, codepoint));
    }
    return KE_OK;
}
