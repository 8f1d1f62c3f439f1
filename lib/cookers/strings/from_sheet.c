/* A spreadsheet's default language is its main product, and each other a locale variant of that. */
#include "base/buffer.h"
#include "cookers/common/job_arena.h"
#include "cookers/common/translations/languages.h"
#include "cookers/strings/cook.h"
#include "cookers/strings/lexicon.h"

typedef struct column {
    kei_lexicon *language;
    const char *locale; /* NULL where it is not one of the project's */
} column;

typedef struct columns {
    ke_job *job;
    column *items;
    size_t count;
    const kei_lexicon *base; /* the default locale's, or else the first */
    kei_lexicon keys;        /* of all the columns */
} columns;

static const kei_lexicon *find_locale(const columns *all, const char *locale)
{
    for (size_t i = 0; i < all->count; i++) {
        if (all->items[i].locale && kei_tags_equal(all->items[i].locale, locale))
            return all->items[i].language;
    }
    return NULL;
}

/* Few keys are not the default language's, so only those need sorting in. */
static void collect_keys(columns *all)
{
    kei_arena *arena = kei_job_arena(all->job);
    kei_lexicon *keys = &all->keys;
    for (size_t c = 0; c < all->count; c++) {
        const kei_lexicon *language = all->items[c].language;
        for (size_t i = 0; i < language->count; i++) {
            if (language != all->base && kei_lexicon_find(all->base, &language->items[i]))
                continue;
            keys->items = kei_arena_grow(arena, keys->items, keys->count, sizeof *keys->items);
            keys->items[keys->count++] = language->items[i];
        }
    }
    kei_sort(keys->items, keys->count, sizeof *keys->items, kei_translations_compare_with_lines);
    size_t kept = 0;
    for (size_t i = 0; i < keys->count; i++) {
        if (kept == 0 || kei_translations_compare(&keys->items[kept - 1], &keys->items[i]) != 0)
            keys->items[kept++] = keys->items[i];
    }
    keys->count = kept;
}

static columns prepare(ke_job *job, const kei_sheet *sheet, ke_texts locales)
{
    columns all = { job, ke_job_alloc(job, sheet->count, sizeof(column)), .count = sheet->count };
    const char **tags = ke_job_alloc(job, sheet->count, sizeof *tags);
    for (size_t i = 0; i < sheet->count; i++)
        tags[i] = sheet->columns[i].tag;
    for (size_t i = 0; i < sheet->count; i++) {
        const char *locale = kei_locale_served(locales, (ke_texts){ tags, sheet->count }, i);
        kei_lexicon *language =
            kei_lexicon_of_catalog(job, &sheet->columns[i], locale ? locale : tags[i], NULL);
        all.items[i] = (column){ language, locale };
    }
    all.base = locales.count > 0 ? find_locale(&all, locales.items[0]) : NULL;
    if (!all.base)
        all.base = all.items[0].language;
    for (size_t i = 0; i < all.count; i++)
        kei_lexicon_check(job, all.items[i].language, all.base, NULL);
    collect_keys(&all);
    return all;
}

static ke_status emit_column(const columns *all, const column *own)
{
    ke_job *job = all->job;
    kei_lexicon_chain chain = { 0 };
    kei_chain_add(job, &chain, own->language);
    const ke_texts fallbacks = ke_job_locales(job, own->language->tag);
    for (size_t i = 0; i < fallbacks.count; i++)
        kei_chain_add(job, &chain, find_locale(all, fallbacks.items[i]));
    kei_chain_add(job, &chain, all->base);
    kei_warn_of_problems(job, own->language);
    if (own->locale || fallbacks.count == 0)
        kei_warn_of_missing(job, chain, &all->keys);
    if (own->language == all->base)
        return kei_emit_table(job, chain, (ke_product_desc){ 0 });
    return kei_emit_table(job, chain,
                          (ke_product_desc){ .label = own->language->tag, .locale = own->locale });
}

static void warn_of_unlisted(const columns *all)
{
    const char **tags = ke_job_alloc(all->job, all->count, sizeof *tags);
    size_t count = 0;
    for (const column *it = all->items; it < all->items + all->count; it++) {
        if (!it->locale && it->language != all->base)
            tags[count++] = it->language->tag;
    }
    if (count > 0)
        kei_warn_of_unlisted(all->job, (ke_texts){ tags, count },
                             ke_job_product_name(all->job, tags[0]));
}

ke_status kei_strings_cook_sheet(ke_job *job)
{
    const ke_texts locales = ke_job_locales(job, NULL);
    kei_sheet sheet;
    ke_error err;
    if (kei_sheet_read(kei_job_arena(job), ke_job_source(job), locales, &sheet, &err) != KE_OK)
        return ke_job_fail(job, NULL, &err);
    if (sheet.unknown_headings)
        ke_job_warning(job, &(ke_place){ .line = sheet.columns[0].header_line },
                       "left out, as no known language: %s; head a language with a tag from "
                       "\"locales\", and remarks with a name that starts with _",
                       sheet.unknown_headings);
    const columns all = prepare(job, &sheet, locales);
    if (all.keys.count == 0)
        ke_job_warning(job, NULL, "no row has a text, so the sheet translates nothing");
    warn_of_unlisted(&all);
    ke_status status = KE_OK;
    for (size_t i = 0; i < all.count && status == KE_OK; i++)
        status = emit_column(&all, &all.items[i]);
    return status;
}
