/* The chain of locales that a lookup falls back along, wherever the project's locales are kept. */
#ifndef KE_RUNTIME_LOCALE_CHAIN_H
#define KE_RUNTIME_LOCALE_CHAIN_H

#include <ke/bundle.h>

typedef struct kei_known_locale {
    const char *tag;      /* as the project spells it, always at one address; NULL for no locale */
    const char *fallback; /* what the project wants tried next; NULL or empty for nothing */
} kei_known_locale;

typedef struct kei_locale_list {
    kei_known_locale (*find)(void *user, uint64_t key); /* by keb_locale_key */
    void *user;
    const char *default_tag;
} kei_locale_list;

/* `wanted` may be NULL. */
void kei_locale_chain(const kei_locale_list *list, const char *wanted, ke_locale_chain *out);

#endif
