#include "runtime/locale_chain.h"

#include "formats/bundle.h"

#include <string.h>

/* How much of a tag is left without its last subtag. */
static size_t without_last_subtag(const char *tag, size_t length)
{
    while (length > 0 && tag[length - 1] != '-' && tag[length - 1] != '_')
        length--;
    return length > 0 ? length - 1 : 0;
}

static bool chain_has(const ke_locale_chain *chain, const char *tag)
{
    for (size_t i = 0; i < chain->count; i++) {
        if (chain->tags[i] == tag)
            return true;
    }
    return false;
}

/* Adds a tag if it is one of the project's and new to the chain, and then gives its fallback. */
static const char *extend_chain(const kei_locale_list *list, ke_locale_chain *chain,
                                const char *tag, size_t length)
{
    const kei_known_locale locale = list->find(list->user, keb_locale_key(tag, length));
    if (!locale.tag || chain_has(chain, locale.tag))
        return NULL;
    chain->tags[chain->count++] = locale.tag;
    return locale.fallback;
}

void kei_locale_chain(const kei_locale_list *list, const char *wanted, ke_locale_chain *out)
{
    const size_t room = KE_LOCALE_CHAIN_LIMIT - 1; /* the last place is the default's */
    *out = (ke_locale_chain){ 0 };
    for (size_t length = wanted ? strlen(wanted) : 0; length > 0 && out->count < room;
         length = without_last_subtag(wanted, length)) {
        const char *next = extend_chain(list, out, wanted, length);
        while (next && *next && out->count < room)
            next = extend_chain(list, out, next, strlen(next));
    }
    extend_chain(list, out, list->default_tag, strlen(list->default_tag));
}
