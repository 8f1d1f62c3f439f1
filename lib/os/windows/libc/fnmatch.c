#include "fnmatch.h"

#include <stdbool.h>
#include <string.h>

/* `set` follows a bracket, and `end` is the one that closes it. */
static bool is_in_set(const char *set, const char *end, char letter)
{
    const bool is_negated = *set == '!';
    for (set += is_negated; set < end; set++) {
        const char first = *set;
        if (set[1] == '-' && set + 2 < end)
            set += 2;
        if (letter >= first && letter <= *set)
            return !is_negated;
    }
    return is_negated;
}

/* Gives what follows the pattern's first item, where that matches the letter. */
static const char *match_letter(const char *pattern, char letter)
{
    const char *end = *pattern == '[' && pattern[1] ? strchr(pattern + 2, ']') : NULL;
    if (end)
        return is_in_set(pattern + 1, end, letter) ? end + 1 : NULL;
    if (*pattern == '?')
        return pattern + 1;
    pattern += *pattern == '\\';
    return *pattern == letter ? pattern + 1 : NULL;
}

int fnmatch(const char *pattern, const char *text, int flags)
{
    (void)flags;
    const char *after_star = NULL;
    const char *star_end = NULL;
    while (*text) {
        const char *rest = *pattern == '*' ? NULL : match_letter(pattern, *text);
        if (*pattern == '*') {
            after_star = ++pattern;
            star_end = text;
        } else if (rest) {
            pattern = rest;
            text++;
        } else if (after_star) {
            pattern = after_star;
            text = ++star_end;
        } else {
            return FNM_NOMATCH;
        }
    }
    return pattern[strspn(pattern, "*")] ? FNM_NOMATCH : 0;
}
