/* Pixels whose channels are fields of one word, as TGA, BMP and DDS store them. */
#ifndef KE_IMAGE_PACKING_H
#define KE_IMAGE_PACKING_H

#include <stddef.h>
#include <stdint.h>

/* Little-endian pixels of 1 to 4 bytes, with a mask for each of red, green, blue and alpha. */
typedef struct kei_packing {
    uint32_t pixel_size;
    uint32_t masks[4]; /* zero for a channel that is absent: black, or opaque */
} kei_packing;

void kei_unpack_pixels(const kei_packing *packing, const uint8_t *packed, size_t count,
                       uint8_t *rgba);

#endif
