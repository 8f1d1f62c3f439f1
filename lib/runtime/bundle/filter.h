/* Undoes the lossless reorderings that make a chunk compress better (formats/bundle.md). */
#ifndef KE_RUNTIME_BUNDLE_FILTER_H
#define KE_RUNTIME_BUNDLE_FILTER_H

#include <ke/core.h>

#include "formats/bundle_lines.h"
#include "runtime/bytes.h"

/* Code that is written once for all block layouts is compiled once for each, as straight lines.
 * To keep the reader small, what is shared stays a call, and what is rare is compiled for size. */
#ifdef __GNUC__
#define KEI_SHARED static __attribute__((noinline))
#define KEI_RARE static __attribute__((noinline, cold))
#else
#define KEI_SHARED static
#define KEI_RARE static
#endif

/* The most that a chunk of `size` bytes can come to under any filter. */
static inline size_t kei_filtered_size_limit(size_t size)
{
    return sizeof(keb_lines_header) + 2 * size + size / 2;
}

/* False where `filtered`, which is spoilt either way, cannot be that of `size` bytes. */
bool kei_filter_undo(unsigned filter, uint32_t parameter, uint8_t *filtered, size_t filtered_size,
                     uint8_t *dst, size_t size);

/* Adds each byte, modulo 256. */
void kei_add_bytes(uint8_t *to, const uint8_t *from, size_t size);

/* The same for one filter. */
bool kei_fields_undo(unsigned filter, uint32_t row, ke_bytes filtered, uint8_t *dst, size_t size);
bool kei_lines_undo(uint32_t row, ke_bytes filtered, uint8_t *dst, size_t size);
bool kei_pixels_undo(ke_bytes filtered, uint8_t *dst, size_t size);

#endif
