/* Undoes the lossless reorderings that make a chunk compress better (formats/bundle.md). */
#ifndef KE_RUNTIME_BUNDLE_FILTER_H
#define KE_RUNTIME_BUNDLE_FILTER_H

#include <ke/core.h>

#include "formats/bundle.h"

/* The most that a chunk of `size` bytes can come to under any filter. */
static inline size_t kei_filtered_size_limit(size_t size)
{
    return size;
}

/* False where `filtered` is not what this filter makes of `size` bytes. */
bool kei_filter_undo(unsigned filter, uint32_t parameter, ke_bytes filtered, uint8_t *dst,
                     size_t size);

#endif
