#include "base/merge_sort.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* The usual sizes are copied without a call. */
static void copy_item(char *to, const char *from, size_t size)
{
    if (size == sizeof(uint32_t))
        memcpy(to, from, sizeof(uint32_t));
    else if (size == sizeof(uint64_t))
        memcpy(to, from, sizeof(uint64_t));
    else
        memcpy(to, from, size);
}

static void merge_sort(char *items, size_t count, size_t size,
                       int (*compare)(const void *, const void *), char *spare)
{
    if (count < 2)
        return;
    char *middle = items + count / 2 * size;
    const char *end = items + count * size;
    merge_sort(items, count / 2, size, compare, spare);
    merge_sort(middle, count - count / 2, size, compare, spare);
    const char *left = items;
    const char *right = middle;
    char *out = spare;
    for (; left < middle; out += size) {
        if (right < end && compare(left, right) > 0) {
            copy_item(out, right, size);
            right += size;
        } else {
            copy_item(out, left, size);
            left += size;
        }
    }
    memcpy(items, spare, (size_t)(out - spare));
}

bool kei_merge_sort(void *items, size_t count, size_t size,
                    int (*compare)(const void *, const void *))
{
    char small[1024];
    char *spare = count * size <= sizeof small ? small : malloc(count * size);
    if (!spare)
        return false;
    merge_sort(items, count, size, compare, spare);
    if (spare != small)
        free(spare);
    return true;
}
