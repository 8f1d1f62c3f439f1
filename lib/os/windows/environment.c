#include "os/windows/environment.h"

#include "os/windows/native.h"

#include <stdlib.h>
#include <strings.h>

static bool is_set_in(const char *const *variables, const char *variable)
{
    const size_t length = strcspn(variable + 1, "=") + 2;
    for (; variables && *variables; variables++) {
        if (strncasecmp(*variables, variable, length) == 0)
            return true;
    }
    return false;
}

static int compare_names(const void *first, const void *second)
{
    const wchar_t *a = *(const wchar_t *const *)first;
    const wchar_t *b = *(const wchar_t *const *)second;
    const int a_length = (int)wcscspn(a + 1, L"=") + 1;
    const int b_length = (int)wcscspn(b + 1, L"=") + 1;
    return CompareStringOrdinal(a, a_length, b, b_length, TRUE) - CSTR_EQUAL;
}

/* Windows wants a block of variables in order. */
static void sort_environment(kei_buffer *sorted, const kei_buffer *block)
{
    kei_buffer variables = { 0 };
    for (size_t at = 0; !block->failed && at < KEI_LENGTH(block, wchar_t);) {
        const wchar_t *variable = KEI_ITEMS(block, wchar_t) + at;
        KEI_PUSH(&variables, variable);
        at += wcslen(variable) + 1;
    }
    const size_t count = KEI_LENGTH(&variables, const wchar_t *);
    kei_sort(variables.data, count, sizeof(const wchar_t *), compare_names);
    for (size_t i = 0; i < count; i++) {
        const wchar_t *variable = KEI_ITEMS(&variables, const wchar_t *)[i];
        kei_buffer_append(sorted, variable, (wcslen(variable) + 1) * sizeof *variable);
    }
    kei_buffer_extend(sorted, 2 * sizeof(wchar_t));
    sorted->failed |= block->failed || variables.failed;
    kei_buffer_free(&variables);
}

void kei_environment_block(kei_buffer *out, const char *const *extra)
{
    kei_buffer merged = { 0 };
    wchar_t *block = GetEnvironmentStringsW();
    for (const wchar_t *own = block; own && *own; own += wcslen(own) + 1) {
        char *variable = kei_narrow_copy(own);
        if (variable && !is_set_in(extra, variable))
            kei_append_wide(&merged, variable);
        free(variable);
    }
    FreeEnvironmentStringsW(block);
    for (; extra && *extra; extra++) {
        if (!is_set_in(extra + 1, *extra))
            kei_append_wide(&merged, *extra);
    }
    sort_environment(out, &merged);
    kei_buffer_free(&merged);
}
