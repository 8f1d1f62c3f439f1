#include "runtime/bytes.h"

#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

static char folded(char c)
{
    return c == '\\' ? '/' : kei_ascii_lower(c);
}

ke_id ke_id_of(const char *name)
{
    if (!name)
        return 0;
    while (name[0] == '.' && folded(name[1]) == '/')
        name += 2;

    XXH64_state_t state;
    XXH64_reset(&state, 0);
    while (*name) {
        char piece[128];
        size_t length = 0;
        while (*name && length < sizeof piece)
            piece[length++] = folded(*name++);
        XXH64_update(&state, piece, length);
    }
    return XXH64_digest(&state);
}
