#include "extensions.h"

#include "base/merge_sort.h"
#include "os/windows/native.h"
#include "runtime/platform.h"

#include <strings.h>

/* Strings ------------------------------------------------------------------------------------- */

void *memmem(const void *data, size_t size, const void *sought, size_t sought_size)
{
    if (sought_size == 0)
        return (void *)data;
    if (sought_size > size)
        return NULL;
    const char *end = (const char *)data + (size - sought_size) + 1;
    for (const char *at = data; (at = memchr(at, *(const char *)sought, (size_t)(end - at)));
         at++) {
        if (memcmp(at, sought, sought_size) == 0)
            return (void *)at;
    }
    return NULL;
}

void *memrchr(const void *data, int byte, size_t size)
{
    const unsigned char *bytes = data;
    while (size-- > 0) {
        if (bytes[size] == (unsigned char)byte)
            return (void *)(bytes + size);
    }
    return NULL;
}

char *stpcpy(char *to, const char *from)
{
    while ((*to = *from++))
        to++;
    return to;
}

char *strcasestr(const char *text, const char *sought)
{
    const size_t length = strlen(sought);
    for (; strncasecmp(text, sought, length) != 0; text++) {
        if (!*text)
            return NULL;
    }
    return (char *)text;
}

char *strchrnul(const char *text, int letter)
{
    const char *found = strchr(text, letter);
    return (char *)(found ? found : text + strlen(text));
}

char *strsep(char **rest, const char *separators)
{
    char *first = *rest;
    *rest = first ? strpbrk(first, separators) : NULL;
    if (*rest)
        *(*rest)++ = '\0';
    return first;
}

/* MinGW's own strtod rounds correctly, unlike msvcrt's, but follows the program's locale. */
double strtod_l(const char *text, char **end, locale_t locale)
{
    (void)locale;
    const char point = *localeconv()->decimal_point;
    char *copy = point == '.' ? NULL : strdup(text);
    if (!copy)
        return __mingw_strtod(text, end);
    copy[strspn(copy, "+-.0123456789eE")] = '\0';
    char *dot = strchr(copy, '.');
    if (dot)
        *dot = point;
    const double value = __mingw_strtod(copy, end);
    *end = (char *)text + (*end - copy);
    free(copy);
    return value;
}

/* Sorting ------------------------------------------------------------------------------------- */

typedef int comparison(const void *, const void *);

static int compare_through(void *compare, const void *left, const void *right)
{
    return (*(comparison **)compare)(left, right);
}

/* Takes the place of msvcrt's, to keep equal items in order as glibc's does. What Vorbis and Qhull
 * make depends on that order. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
void qsort(void *items, size_t count, size_t size, comparison *compare)
{
    if (!kei_merge_sort(items, count, size, compare))
        qsort_s(items, count, size, compare_through, (void *)&compare);
}

/* The environment ----------------------------------------------------------------------------- */

/* Callers keep what they are given, so each value that has been seen is kept, once. */
static char *intern(char *value)
{
    static kei_mutex lock; /* zero is an unlocked one */
    static kei_buffer seen;
    kei_mutex_lock(&lock);
    char *known = NULL;
    for (size_t i = 0; !known && i < KEI_LENGTH(&seen, char *); i++) {
        if (strcmp(KEI_ITEMS(&seen, char *)[i], value) == 0)
            known = KEI_ITEMS(&seen, char *)[i];
    }
    if (known)
        free(value);
    else
        KEI_PUSH(&seen, value);
    kei_mutex_unlock(&lock);
    return known ? known : value;
}

char *kei_getenv(const char *name)
{
    kei_wide wide;
    const DWORD size = kei_widen(&wide, name) ? GetEnvironmentVariableW(wide.text, NULL, 0) : 0;
    wchar_t *value = size > 0 ? calloc(size, sizeof *value) : NULL;
    if (!value)
        return NULL;
    GetEnvironmentVariableW(wide.text, value, size);
    char *narrow = kei_narrow_copy(value);
    free(value);
    return narrow ? intern(narrow) : NULL;
}
