/* Undoes the row filters of PNG. */
#ifndef KE_COOKERS_TEXTURE_READ_UNFILTER_H
#define KE_COOKERS_TEXTURE_READ_UNFILTER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The bytes past the end of each row that the kernels may read, or write. */
#define KEI_UNFILTER_SLACK 16

/* `filtered` is the filter's byte and `size` more; a pixel has `step` bytes, 1 to 8. `above` is
 * the row before, or zeros. No two of the three overlap. False for an unknown filter. */
bool kei_unfilter(const uint8_t *filtered, const uint8_t *above, size_t size, size_t step,
                  uint8_t *out);

#endif
