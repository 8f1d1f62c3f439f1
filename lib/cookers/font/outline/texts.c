#include "cookers/font/outline/texts.h"

#include "base/json.h"
#include "cookers/common/job_arena.h"
#include "cookers/common/translations/placeholders.h"

typedef struct walk {
    ke_job *job;
    kei_shown_text_visitor *visit;
    void *user;
    ke_error err;
} walk;

static void visit_part(const walk *w, const kei_shown_text *whole, size_t start, size_t end,
                       bool is_optional)
{
    kei_shown_text part = *whole;
    part.text = (ke_bytes){ whole->text.data + start, end - start };
    part.offset += start;
    part.is_optional |= is_optional;
    w->visit(w->user, &part);
}

/* A game replaces a placeholder, often with a number. Its own spelling is shown only where it was
 * never meant as one. The text has a NUL after it. */
static void visit_with_placeholders(const walk *w, const kei_shown_text *shown)
{
    static const char number[] = "0123456789-.,";
    const char *text = (const char *)shown->text.data;
    const bool has_words_in_braces = kei_text_has_choices(text);
    size_t done = 0;
    size_t length;
    for (const char *at; (at = kei_find_placeholder(text + done, &length));) {
        const size_t start = (size_t)(at - text);
        visit_part(w, shown, done, start, false);
        done = start + length;
        visit_part(w, shown, start, done, *at == '%' || !has_words_in_braces);
    }
    visit_part(w, shown, done, shown->text.size, false);
    if (done > 0)
        w->visit(w->user, &(kei_shown_text){ { (const uint8_t *)number, strlen(number) },
                                             .is_optional = true });
}

/* Only the values count, with their escapes read: a game shows neither keys nor brackets. */
static ke_status walk_json(walk *w, ke_bytes text)
{
    kei_json_reader reader = { .text = text };
    char *unescaped = ke_job_alloc(w->job, text.size + 1, 1);
    for (bool is_reference = false;;) {
        kei_json_token token;
        const ke_status status = kei_json_next(&reader, &token, &w->err);
        if (status != KE_OK || token.kind == KEI_JSON_END)
            return status;
        kei_shown_text shown = { { text.data + token.offset, token.size },
                                 .offset = token.offset,
                                 .file = text };
        if (token.kind == KEI_JSON_NUMBER)
            w->visit(w->user, &shown);
        if (token.kind == KEI_JSON_KEY) {
            kei_json_unescape(text, &token, unescaped);
            is_reference = strcmp(unescaped, "$asset") == 0;
        }
        /* The name of an asset is never shown. */
        if (token.kind == KEI_JSON_STRING && !is_reference) {
            shown.text = (ke_bytes){ (const uint8_t *)unescaped,
                                     kei_json_unescape(text, &token, unescaped) };
            shown.offset++;
            visit_with_placeholders(w, &shown);
        }
        is_reference &= token.kind == KEI_JSON_KEY;
    }
}

static void visit_string(const walk *w, const char *text, uint32_t line, bool is_optional)
{
    if (text)
        visit_with_placeholders(w, &(kei_shown_text){ { (const uint8_t *)text, strlen(text) },
                                                      line,
                                                      .is_optional = is_optional });
}

/* A msgid is shown where it has no translation, and in a template that is always. */
static void walk_catalog(const walk *w, const kei_catalog *catalog, bool is_template)
{
    for (size_t i = 0; i < catalog->count; i++) {
        const kei_translation *entry = &catalog->items[i];
        for (uint32_t form = 0; form < entry->form_count; form++)
            visit_string(w, entry->forms[form], entry->line, entry->fuzzy);
        if (entry->form_count > 0 && !entry->fuzzy)
            continue;
        visit_string(w, entry->key, entry->line, !is_template);
        visit_string(w, entry->plural_key, entry->line, !is_template);
    }
}

static ke_status walk_po(walk *w, ke_bytes file, bool is_template)
{
    kei_catalog catalog;
    const ke_status status = kei_po_read(kei_job_arena(w->job), file, &catalog, &w->err);
    if (status == KE_OK)
        walk_catalog(w, &catalog, is_template);
    return status;
}

/* False for a sheet that also has something other than translations, so that all of it counts. */
static bool walk_sheet(const walk *w, ke_bytes file)
{
    kei_sheet sheet;
    if (kei_sheet_read(kei_job_arena(w->job), file, ke_job_locales(w->job, NULL), &sheet, NULL) !=
        KE_OK)
        return false;
    for (size_t i = 0; i < sheet.count; i++)
        walk_catalog(w, &sheet.columns[i], false);
    return !sheet.unknown_headings;
}

static ke_status walk_file(walk *w, ke_bytes file, const char *extension)
{
    if (kei_word_index("po pot", extension) >= 0)
        return walk_po(w, file, strcmp(extension, "pot") == 0);
    if (kei_word_index("csv tsv", extension) >= 0 && walk_sheet(w, file))
        return KE_OK;
    ke_bytes text;
    const ke_status status = kei_text_decode(kei_job_arena(w->job), file, &text, &w->err);
    if (status != KE_OK)
        return status;
    if (kei_word_index("json jsonc keprefab kescene", extension) >= 0)
        return walk_json(w, text);
    w->visit(w->user, &(kei_shown_text){ text, .file = text });
    return KE_OK;
}

ke_status kei_visit_shown_texts(ke_job *job, const char *name, kei_shown_text_visitor *visit,
                                void *user)
{
    walk w = { .job = job, .visit = visit, .user = user };
    ke_bytes file;
    if (!ke_job_read(job, name, &file))
        return ke_job_error(job, NULL, "font.text matches %s, which cannot be read", name);
    return walk_file(&w, file, kei_path_extension(name)) == KE_OK ? KE_OK
                                                                  : ke_job_fail(job, name, &w.err);
}
