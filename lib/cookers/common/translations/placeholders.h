/* The places in a text that a game fills in, such as %d and {name}. */
#ifndef KE_COOKERS_COMMON_TRANSLATIONS_PLACEHOLDERS_H
#define KE_COOKERS_COMMON_TRANSLATIONS_PLACEHOLDERS_H

#include "cookers/common/translations/catalog.h"

/* Whether it is one of ICU's messages, in which braces also hold words. */
bool kei_text_has_choices(const char *text);

/* Where the first one starts, or NULL. */
const char *kei_find_placeholder(const char *text, size_t *length);

typedef struct kei_mismatch {
    const char *text; /* such as "lacks {name}"; NULL where they agree */
    bool is_unsafe;   /* printf would read an argument that it was not given */
} kei_mismatch;

/* Compares those of a translation with its original's. A plural form may leave a placeholder out,
 * as long as some form has it. */
kei_mismatch kei_placeholders_compare(kei_arena *arena, const kei_translation *original,
                                      const kei_translation *translation);

#endif
