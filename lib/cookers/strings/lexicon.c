#include "cookers/strings/lexicon.h"

#include "base/buffer.h"
#include "cookers/common/job_arena.h"
#include "cookers/common/translations/placeholders.h"

#include <stdlib.h>
#include <string.h>

int kei_translations_compare(const void *first, const void *second)
{
    const kei_translation *a = first;
    const kei_translation *b = second;
    if (a->hash != b->hash)
        return a->hash < b->hash ? -1 : 1;
    const int order = strcmp(a->context, b->context);
    return order != 0 ? order : strcmp(a->key, b->key);
}

int kei_translations_compare_with_lines(const void *first, const void *second)
{
    const kei_translation *a = first;
    const kei_translation *b = second;
    const int order = kei_translations_compare(a, b);
    return order != 0 ? order : (a->line > b->line) - (a->line < b->line);
}

static bool have_same_forms(const kei_translation *a, const kei_translation *b)
{
    for (uint32_t i = 0; i < a->form_count && a->form_count == b->form_count; i++) {
        if (strcmp(a->forms[i], b->forms[i]) != 0)
            return false;
    }
    return a->form_count == b->form_count;
}

static void drop_repeats(ke_job *job, kei_lexicon *language)
{
    size_t kept = 0;
    for (size_t i = 0; i < language->count; i++) {
        const kei_translation *entry = &language->items[i];
        kei_translation *last = kept > 0 ? &language->items[kept - 1] : NULL;
        if (!last || kei_translations_compare(last, entry) != 0)
            language->items[kept++] = *entry;
        else if (last->form_count == 0)
            *last = *entry;
        else if (entry->form_count > 0 && !have_same_forms(last, entry))
            last->problem = kei_arena_format(
                kei_job_arena(job), "has another text on line %u, which is not used", entry->line);
    }
    language->count = kept;
}

/* Editors leave "nplurals=INTEGER" in a new file, so a rule that is not needed may be anything. */
static const char *choose_rule(const kei_catalog *catalog, kei_lexicon *language)
{
    const char *header = catalog->plural_forms;
    if (header && kei_plural_rule_parse(header, &language->rule))
        return NULL;
    kei_plural_rule_of(language->tag, &language->rule);
    if (!header || !*header || strstr(header, "INTEGER"))
        return NULL;
    return "is not used, since the file's Plural-Forms cannot be read";
}

kei_lexicon *kei_lexicon_of_catalog(ke_job *job, kei_catalog *catalog, const char *tag,
                                    const char *file)
{
    kei_lexicon *language = ke_job_alloc(job, 1, sizeof *language);
    *language = (kei_lexicon){ tag, file, catalog->items, .count = catalog->count };
    const char *rule_fault = choose_rule(catalog, language);
    const bool takes_fuzzy = ke_job_flag(job, "strings.fuzzy");
    for (size_t i = 0; i < language->count; i++) {
        kei_translation *entry = &language->items[i];
        entry->hash = kei_strings_hash(entry->context, entry->key);
        if (entry->fuzzy && !takes_fuzzy)
            entry->form_count = 0;
        if (!entry->plural_key || entry->form_count == 0 ||
            (!rule_fault && entry->form_count >= language->rule.form_count))
            continue;
        entry->problem = rule_fault
                             ? rule_fault
                             : kei_arena_format(kei_job_arena(job),
                                                "is not used, since it has %u of %u plural forms",
                                                entry->form_count, language->rule.form_count);
        entry->form_count = 0;
    }
    kei_sort(language->items, language->count, sizeof *language->items,
             kei_translations_compare_with_lines);
    drop_repeats(job, language);
    return language;
}

kei_lexicon *kei_lexicon_of_msgids(ke_job *job, const kei_lexicon *translated, const char *tag)
{
    kei_lexicon *language = ke_job_alloc(job, 1, sizeof *language);
    *language = (kei_lexicon){ tag, translated->file, .count = translated->count };
    /* As gettext does, whatever the language. */
    kei_plural_rule_of("en", &language->rule);
    language->items = ke_job_alloc(job, language->count, sizeof *language->items);
    const char **forms = ke_job_alloc(job, language->count, 2 * sizeof *forms);
    for (size_t i = 0; i < language->count; i++) {
        kei_translation *entry = &language->items[i];
        *entry = translated->items[i];
        entry->problem = NULL;
        entry->forms = forms + 2 * i;
        entry->forms[0] = entry->key;
        entry->forms[1] = entry->plural_key;
        entry->form_count = entry->plural_key ? 2 : 1;
    }
    return language;
}

const kei_translation *kei_lexicon_find(const kei_lexicon *language, const kei_translation *like)
{
    if (!language || language->count == 0)
        return NULL;
    return bsearch(like, language->items, language->count, sizeof *like, kei_translations_compare);
}

/* A msgid that is only a name, such as "greeting", says nothing of its text's placeholders. */
static const kei_translation *original_of(const kei_translation *entry, const kei_lexicon *language,
                                          const kei_lexicon *base, const kei_lexicon *msgids)
{
    const bool has_marks = msgids && (entry->is_printf || strpbrk(entry->key, "%{"));
    if (has_marks)
        return kei_lexicon_find(msgids, entry);
    if (language == base)
        return NULL;
    const kei_translation *original = kei_lexicon_find(base, entry);
    return original && original->form_count > 0 ? original : kei_lexicon_find(msgids, entry);
}

void kei_lexicon_check(ke_job *job, kei_lexicon *language, const kei_lexicon *base,
                       const kei_lexicon *msgids)
{
    kei_arena *arena = kei_job_arena(job);
    for (size_t i = 0; i < language->count; i++) {
        kei_translation *entry = &language->items[i];
        const kei_translation *original =
            entry->form_count > 0 ? original_of(entry, language, base, msgids) : NULL;
        if (!original)
            continue;
        const kei_mismatch mismatch = kei_placeholders_compare(arena, original, entry);
        if (mismatch.is_unsafe) {
            entry->problem = kei_arena_format(arena, "%s, and so is not used", mismatch.text);
            entry->form_count = 0;
        } else if (mismatch.text) {
            entry->problem = mismatch.text;
        }
    }
}

void kei_chain_add(ke_job *job, kei_lexicon_chain *chain, const kei_lexicon *language)
{
    for (size_t i = 0; i < chain->count; i++) {
        if (chain->items[i] == language)
            return;
    }
    if (!language)
        return;
    chain->items =
        kei_arena_grow(kei_job_arena(job), chain->items, chain->count, sizeof(kei_lexicon *));
    chain->items[chain->count++] = language;
}
