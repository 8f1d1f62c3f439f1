#include "cookers/common/translations/placeholders.h"

#include "runtime/bytes.h"

#include <stdlib.h>

enum {
    PLACEHOLDER_LIMIT = 64, /* further ones of a text are not compared */
    NAME_LIMIT = 64
};

typedef struct placeholder {
    const char *spelling;
    int length;
    int name_length;   /* how much of the spelling tells it from others; 0 for printf's */
    uint32_t argument; /* of printf's and of {}, from 1 */
    uint32_t type;     /* of printf's */
} placeholder;

typedef struct placeholders {
    placeholder items[PLACEHOLDER_LIMIT];
    size_t count;
} placeholders;

static bool are_same(const placeholder *a, const placeholder *b)
{
    return a->argument == b->argument && a->type == b->type && a->name_length == b->name_length &&
           memcmp(a->spelling, b->spelling, (size_t)a->name_length) == 0;
}

static bool has(const placeholders *set, const placeholder *wanted)
{
    for (size_t i = 0; i < set->count; i++) {
        if (are_same(&set->items[i], wanted))
            return true;
    }
    return false;
}

static void add(placeholders *set, placeholder found)
{
    if (set->count < PLACEHOLDER_LIMIT && !has(set, &found))
        set->items[set->count++] = found;
}

/* Names --------------------------------------------------------------------------------------- */

/* Letters of other scripts count, so that a name which has been translated is noticed. */
static int name_length(const char *at)
{
    int length = 0;
    for (; length < NAME_LIMIT; length++) {
        const char c = kei_ascii_lower(at[length]);
        if (!(c >= 'a' && c <= 'z') && !(c >= '0' && c <= '9') && c != '_' && c != '.' &&
            !(c & 0x80))
            break;
    }
    return length;
}

/* Of {name}, {0}, {} and {name:format}, and Python's %(name)s, the length to the end of the name.
 * 0 for anything else that starts with { or %. */
static int named_length(const char *at)
{
    if (*at == '%' && at[1] != '(')
        return 0;
    const int opening = *at == '{' ? 1 : 2;
    const int length = opening + name_length(at + opening);
    return at[length] && strchr(*at == '{' ? "}:!" : ")", at[length]) ? length : 0;
}

bool kei_text_has_choices(const char *text)
{
    return strstr(text, ", plural,") || strstr(text, ", select,");
}

static void find_names(const char *text, placeholders *set)
{
    if (kei_text_has_choices(text))
        return;
    uint32_t unnamed = 0;
    for (const char *at = text; (at = strpbrk(at, "{%")); at++) {
        const int length = named_length(at);
        if (length > 0)
            add(set, (placeholder){ at, length + 1, length, length == 1 ? ++unnamed : 0, 0 });
    }
}

/* printf -------------------------------------------------------------------------------------- */

/* The argument that "2$" names; else 0. */
static uint32_t take_position(const char **at)
{
    const size_t digits = strspn(*at, "0123456789");
    if (digits == 0 || (*at)[digits] != '$')
        return 0;
    const uint32_t position = (uint32_t)strtoul(*at, NULL, 10);
    *at += digits + 1;
    return position;
}

/* A number that is the same for conversions which read the same type; 0 for no conversion. */
static uint32_t take_type(const char **at)
{
    static const char *const kinds[] = { "diouxXc", "fFeEgGaA", "s", "p", "n" };
    *at += strspn(*at, "h");
    const size_t length = KEI_MIN(strspn(*at, "lLzjt"), 2);
    const uint32_t size = length > 0 ? (uint32_t)(length << 8 | (uint8_t)(*at)[0]) : 0;
    *at += length;
    for (uint32_t kind = 0; kind < KEI_COUNT(kinds) && **at; kind++) {
        if (strchr(kinds[kind], **at)) {
            (*at)++;
            return (kind == 1 && size == (1 << 8 | 'l') ? 0 : size << 3) | (kind + 1);
        }
    }
    return 0;
}

/* Gives what follows it. `next` counts the arguments that have no position. */
static const char *take_directive(const char *start, const char *flags, uint32_t *next,
                                  placeholders *set)
{
    const char *at = start + 1;
    const uint32_t position = take_position(&at);
    uint32_t stars[2];
    size_t star_count = 0;
    at += strspn(at, flags);
    for (int part = 0; part < 2 && (part == 0 || *at == '.'); part++) {
        at += part;
        if (*at == '*') {
            at++;
            stars[star_count++] = take_position(&at);
        }
        at += strspn(at, "0123456789");
    }
    const uint32_t type = take_type(&at);
    if (type == 0)
        return start + 1;
    const int length = (int)KEI_MIN(at - start, NAME_LIMIT);
    for (size_t i = 0; i < star_count; i++)
        add(set, (placeholder){ start, length, 0, stars[i] ? stars[i] : ++*next, 1 });
    add(set, (placeholder){ start, length, 0, position ? position : ++*next, type });
    return at;
}

/* To printf, "50% off" has a directive. That counts only in a text that printf will get. */
static void find_directives(const char *text, bool is_format, placeholders *set)
{
    uint32_t next = 0;
    for (const char *at = text; (at = strchr(at, '%'));)
        at = at[1] == '%' ? at + 2 : take_directive(at, is_format ? "-+ #0'" : "-+#0", &next, set);
}

/* Finding ------------------------------------------------------------------------------------- */

/* 0 where none starts at the { or %. */
static size_t whole_length(const char *at)
{
    const size_t named = (size_t)named_length(at);
    if (*at == '{') {
        const size_t end = named + strcspn(at + named, "{}");
        return named > 0 && at[end] == '}' ? end + 1 : 0;
    }
    /* The bracket after a name stands where a directive has its %. */
    placeholders ignored;
    ignored.count = 0;
    uint32_t next = 0;
    const char *end = take_directive(at + named, "-+#0", &next, &ignored);
    return ignored.count > 0 ? (size_t)(end - at) : 0;
}

const char *kei_find_placeholder(const char *text, size_t *length)
{
    for (const char *at = text; (at = strpbrk(at, "{%")); at += at[1] == *at ? 2 : 1) {
        if (at[1] != *at && (*length = whole_length(at)) > 0)
            return at;
    }
    return NULL;
}

/* Comparing ----------------------------------------------------------------------------------- */

static bool has_any_marks(const kei_translation *entry)
{
    for (uint32_t i = 0; i < entry->form_count; i++) {
        if (strpbrk(entry->forms[i], "{%"))
            return true;
    }
    return false;
}

static bool is_format(const kei_translation *original)
{
    placeholders set;
    set.count = 0;
    for (uint32_t i = 0; i < original->form_count; i++)
        find_directives(original->forms[i], false, &set);
    return original->is_printf || (set.count > 0 && !original->is_not_printf);
}

static void collect(const kei_translation *entry, bool with_directives, placeholders *set)
{
    set->count = 0;
    for (uint32_t i = 0; i < entry->form_count && with_directives; i++)
        find_directives(entry->forms[i], true, set);
    for (uint32_t i = 0; i < entry->form_count; i++)
        find_names(entry->forms[i], set);
}

static const placeholder *first_not_in(const placeholders *set, const placeholders *other)
{
    for (size_t i = 0; i < set->count; i++) {
        if (!has(other, &set->items[i]))
            return &set->items[i];
    }
    return NULL;
}

/* In a text that is no format, "100%ig" is a word, but a "%s" by itself has gone astray. */
static const char *find_stray_directive(const kei_translation *entry)
{
    for (uint32_t i = 0; i < entry->form_count; i++) {
        for (const char *at = entry->forms[i]; (at = strchr(at, '%')); at++) {
            if ((at[1] == 's' || at[1] == 'd') && (at[2] == '.' || name_length(at + 2) == 0))
                return at;
        }
    }
    return NULL;
}

kei_mismatch kei_placeholders_compare(kei_arena *arena, const kei_translation *original,
                                      const kei_translation *translation)
{
    if (!has_any_marks(original) && !has_any_marks(translation))
        return (kei_mismatch){ 0 };
    const bool with_directives = is_format(original);
    placeholders wanted;
    placeholders found;
    collect(original, with_directives, &wanted);
    collect(translation, with_directives, &found);
    const char *stray =
        with_directives || original->is_not_printf ? NULL : find_stray_directive(translation);
    if (stray)
        add(&found, (placeholder){ stray, 2, .name_length = 2 });
    const placeholder *extra = first_not_in(&found, &wanted);
    const placeholder *lacking = first_not_in(&wanted, &found);
    kei_mismatch mismatch = { .is_unsafe = extra && extra->type != 0 };
    if (extra && lacking)
        mismatch.text =
            kei_arena_format(arena, "has %.*s where the original has %.*s", extra->length,
                             extra->spelling, lacking->length, lacking->spelling);
    else if (extra)
        mismatch.text = kei_arena_format(arena, "has a %.*s that the original lacks", extra->length,
                                         extra->spelling);
    else if (lacking)
        mismatch.text = kei_arena_format(arena, "lacks the original's %.*s", lacking->length,
                                         lacking->spelling);
    return mismatch;
}
