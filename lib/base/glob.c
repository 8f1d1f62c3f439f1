#include "base/glob.h"

#include "base/name.h"
#include "runtime/error.h"

#include <string.h>
#include <utf8proc.h>

enum {
    LENGTH_LIMIT = 1024 /* matching recurses at each star */
};

/* The two hopeless outcomes let outer stars give up early, which keeps matching polynomial. */
typedef enum outcome {
    MATCH,
    MISMATCH,
    HOPELESS_IN_THIS_PART,
    HOPELESS,
} outcome;

static int32_t next_character(const char **text)
{
    utf8proc_int32_t point;
    const utf8proc_ssize_t length = utf8proc_iterate((const uint8_t *)*text, -1, &point);
    *text += length > 0 ? length : 1;
    return point;
}

static int32_t next_literal(const char **pattern)
{
    if (**pattern == '\\' && (*pattern)[1])
        (*pattern)++;
    return next_character(pattern);
}

/* Reads a [set] from just after its bracket. Gives NULL where it never closes. */
static const char *match_set(const char *pattern, int32_t character, bool *matches)
{
    const bool inverted = *pattern == '!' || *pattern == '^';
    pattern += inverted;
    bool found = false;
    do {
        if (!*pattern)
            return NULL;
        const int32_t low = next_literal(&pattern);
        int32_t high = low;
        if (pattern[0] == '-' && pattern[1] && pattern[1] != ']') {
            pattern++;
            high = next_literal(&pattern);
        }
        found |= character >= low && character <= high;
    } while (*pattern != ']');
    *matches = found != inverted && character != '/';
    return pattern + 1;
}

static outcome match(const char *pattern, bool at_part_start, const char *text, const char *end);

/* `rest` follows the two stars, and is empty or starts with a slash. */
static outcome match_any_folders(const char *rest, const char *text, const char *end)
{
    if (!*rest)
        return text < end ? MATCH : HOPELESS;
    for (;;) {
        const outcome result = match(rest + 1, true, text, end);
        if (result == MATCH || result == HOPELESS)
            return result;
        const char *slash = memchr(text, '/', (size_t)(end - text));
        if (!slash)
            return HOPELESS;
        text = slash + 1;
    }
}

static outcome match_star(const char *rest, const char *text, const char *end)
{
    for (;; next_character(&text)) {
        const outcome result = match(rest, false, text, end);
        if (result != MISMATCH)
            return result;
        if (text >= end || *text == '/')
            return HOPELESS_IN_THIS_PART;
    }
}

static outcome match(const char *pattern, bool at_part_start, const char *text, const char *end)
{
    while (*pattern && *pattern != '*') {
        if (text >= end)
            return HOPELESS;
        bool matches = false;
        at_part_start = *pattern == '/';
        if (*pattern == '?') {
            pattern++;
            matches = next_character(&text) != '/';
        } else if (*pattern == '[') {
            pattern = match_set(pattern + 1, next_character(&text), &matches);
        } else {
            pattern += *pattern == '\\' && pattern[1];
            matches = *pattern++ == *text++;
        }
        if (!matches)
            return MISMATCH;
    }
    if (!*pattern)
        return text == end ? MATCH : MISMATCH;
    const char *rest = pattern + strspn(pattern, "*");
    if (rest - pattern >= 2 && at_part_start && (*rest == '/' || !*rest))
        return match_any_folders(rest, text, end);
    return match_star(rest, text, end);
}

static const char *find_fault(const char *pattern)
{
    if (!*pattern)
        return "it is empty";
    while (*pattern) {
        bool unused;
        if (*pattern == '\\' && !pattern[1])
            return "it ends with a backslash";
        if (*pattern == '\\' && pattern[1] >= 'a' && pattern[1] <= 'z')
            return "a backslash escapes the next character; separate folders with /";
        if (*pattern == '{' && pattern[strcspn(pattern, ",}")] == ',' && strchr(pattern, '}'))
            return "there is no {a,b}; give a list of globs, or write \\{ for the character";
        if (*pattern == '[')
            pattern = match_set(pattern + 1, 0, &unused);
        else
            next_literal(&pattern);
        if (!pattern)
            return "a [ is never closed; write \\[ for the character";
    }
    return NULL;
}

ke_status kei_glob_compile(kei_arena *arena, const char *text, kei_glob *out, ke_error *err)
{
    if (strlen(text) > LENGTH_LIMIT)
        return kei_fail(err, KE_ERR_CONFIG, "the glob \"%.40s...\" is longer than %d bytes", text,
                        LENGTH_LIMIT);
    char *pattern = kei_name_fold(arena, text);
    if (!pattern)
        return kei_fail(err, KE_ERR_CONFIG, "a glob must be valid UTF-8");
    *out = (kei_glob){ .negated = *pattern == '!' };
    pattern += out->negated;

    const size_t length = strlen(pattern);
    out->folder_only = length > 0 && pattern[length - 1] == '/';
    if (out->folder_only)
        pattern[length - 1] = '\0';
    out->anchored = strchr(pattern, '/') != NULL;
    pattern += pattern[0] == '.' && pattern[1] == '/';
    out->pattern = pattern + (*pattern == '/');

    const char *fault = find_fault(out->pattern);
    return fault ? kei_fail(err, KE_ERR_CONFIG, "bad glob \"%s\": %s", text, fault) : KE_OK;
}

char *kei_glob_escape(kei_arena *arena, const char *text, size_t length)
{
    char *escaped = kei_arena_alloc(arena, length + 1, 2);
    for (char *end = escaped; escaped && length-- > 0; text++) {
        if (strchr("*?[{\\", *text))
            *end++ = '\\';
        *end++ = *text;
    }
    return escaped;
}

bool kei_globs_append(kei_arena *arena, kei_glob **globs, size_t *count, kei_glob glob)
{
    kei_glob *grown = kei_arena_grow(arena, *globs, *count, sizeof glob);
    if (!grown)
        return false;
    grown[(*count)++] = glob;
    *globs = grown;
    return true;
}

/* Matches the path from `name` to `end`, whose last part starts at `part`. */
static bool matches_entry(const kei_glob *glob, const char *name, const char *part, const char *end,
                          bool is_folder)
{
    if (glob->folder_only && !is_folder)
        return false;
    return match(glob->pattern, true, glob->anchored ? name : part, end) == MATCH;
}

bool kei_glob_matches(const kei_glob *glob, const char *name)
{
    for (const char *part = name;;) {
        const char *end = strchrnul(part, '/');
        if (matches_entry(glob, name, part, end, *end == '/'))
            return true;
        if (!*end)
            return false;
        part = end + 1;
    }
}

bool kei_globs_match(const kei_glob *globs, size_t count, const char *name)
{
    while (count-- > 0) {
        if (kei_glob_matches(&globs[count], name))
            return !globs[count].negated;
    }
    return false;
}

bool kei_glob_matches_entry(const kei_glob *glob, const char *name, bool is_folder)
{
    const char *slash = strrchr(name, '/');
    return matches_entry(glob, name, slash ? slash + 1 : name, name + strlen(name), is_folder);
}
