/* The config's locales, and the file names that make a source a variant for one. */
#ifndef KE_PROJECT_LOCALE_H
#define KE_PROJECT_LOCALE_H

#include "project/document.h"

typedef struct kei_locale {
    const char *tag;      /* "pt-BR" */
    const char *fallback; /* the configured override, or NULL */
} kei_locale;

typedef struct kei_locales {
    kei_locale *items;
    size_t count;
    const char *default_tag; /* or NULL */
} kei_locales;

ke_status kei_locales_read(kei_locales *locales, const kei_document *document);

/* The locale of a canonical name such as "title.pt-br.png", or NULL. */
const kei_locale *kei_locale_of_name(const kei_locales *locales, const char *name);

/* "title.png" for that name. */
char *kei_locale_base_name(kei_arena *arena, const kei_locale *locale, const char *name);

/* The same for the name of any of its products: `name` without the tag, where that has the id
 * `base_id`. NULL where it has not. */
char *kei_locale_plain_name(kei_arena *arena, const char *name, const char *tag, ke_id base_id);

struct kei_tree;

/* The file that is the variant of the canonical name `plain` for a locale, or NULL. */
const struct kei_tree_file *kei_locale_variant_in(const struct kei_tree *tree, kei_arena *arena,
                                                  const char *plain, const kei_locale *locale);

#endif
