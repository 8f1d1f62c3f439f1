/* The sort behind kei_sort, which keeps equal items in order. */
#ifndef KE_BASE_MERGE_SORT_H
#define KE_BASE_MERGE_SORT_H

#include <stdbool.h>
#include <stddef.h>

/* False, with nothing moved, where memory ran out. */
bool kei_merge_sort(void *items, size_t count, size_t size,
                    int (*compare)(const void *, const void *));

#endif
