/* One language's texts on their way into a table. All memory is the job's. */
#ifndef KE_COOKERS_STRINGS_LEXICON_H
#define KE_COOKERS_STRINGS_LEXICON_H

#include "cookers/common/translations/catalog.h"
#include "cookers/strings/plural_rule.h"

typedef struct kei_lexicon {
    const char *tag;
    const char *file;       /* a canonical name; NULL is the job's source */
    kei_translation *items; /* in a table's order, with each key once */
    size_t count;
    kei_plural_rule rule;
} kei_lexicon;

/* A table's order: by hash, context and key. */
int kei_translations_compare(const void *first, const void *second);

/* For qsort: the same, and then by line. */
int kei_translations_compare_with_lines(const void *first, const void *second);

/* Sorts a catalog, and leaves without forms each text that is fuzzy or does not fit the plural
 * rule. It takes over the catalog's items. */
kei_lexicon *kei_lexicon_of_catalog(ke_job *job, kei_catalog *catalog, const char *tag,
                                    const char *file);

/* The language whose texts are the msgids of `translated`. */
kei_lexicon *kei_lexicon_of_msgids(ke_job *job, const kei_lexicon *translated, const char *tag);

/* The entry with the key of `like`, or NULL. `language` may be NULL. */
const kei_translation *kei_lexicon_find(const kei_lexicon *language, const kei_translation *like);

/* Gives a `problem` to each text whose placeholders are not those of its original, and leaves
 * without forms those that could crash printf. The original is the text of `base`, or else that
 * of `msgids`. Either may be NULL. */
void kei_lexicon_check(ke_job *job, kei_lexicon *language, const kei_lexicon *base,
                       const kei_lexicon *msgids);

/* Languages to take each text from, best first. */
typedef struct kei_lexicon_chain {
    const kei_lexicon **items;
    size_t count;
} kei_lexicon_chain;

/* Passes over NULL, and one that the chain has. */
void kei_chain_add(ke_job *job, kei_lexicon_chain *chain, const kei_lexicon *language);

/* warnings.c ---------------------------------------------------------------------------------- */

void kei_warn_of_problems(ke_job *job, const kei_lexicon *language);

/* Of the keys of `wanted` that the chain's first language lacks. */
void kei_warn_of_missing(ke_job *job, kei_lexicon_chain chain, const kei_lexicon *wanted);

/* Of languages that are not among the project's locales. */
void kei_warn_of_unlisted(ke_job *job, ke_texts tags, const char *example);

/* table.c ------------------------------------------------------------------------------------- */

/* Emits the table of the chain's first language. Give `product` its label and its locale. */
ke_status kei_emit_table(ke_job *job, kei_lexicon_chain chain, ke_product_desc product);

#endif
