/* Pixels of DDS and KTX2 files in layouts that GPUs do not all share. Each is unpacked, without
 * loss, to a format of four channels that they do. */
#ifndef KE_COOKERS_TEXTURE_PRECOMPRESSED_LAYOUT_H
#define KE_COOKERS_TEXTURE_PRECOMPRESSED_LAYOUT_H

#include <ke/texture.h>

#include "image/packing.h"

typedef enum kei_pixel_layout_kind {
    KEI_LAYOUT_NONE, /* the pixels are in the texture's own format */
    KEI_LAYOUT_FIELDS,
    KEI_LAYOUT_SIGNED_FIELDS,
    KEI_LAYOUT_SMALL_FLOATS,    /* of 11, 11 and 10 bits */
    KEI_LAYOUT_SHARED_EXPONENT, /* RGB9E5 */
    KEI_LAYOUT_NO_ALPHA,        /* the first three channels of the format */
} kei_pixel_layout_kind;

typedef struct kei_pixel_layout {
    kei_pixel_layout_kind kind;
    ke_texture_format format; /* what it is unpacked to */
    kei_packing packing;      /* the masks count only for fields */
} kei_pixel_layout;

/* By its VkFormat or its DXGI_FORMAT. False, with nothing set, for one that is not known. */
bool kei_pixel_layout_from_constant(bool is_dxgi, uint32_t constant, kei_pixel_layout *out,
                                    uint32_t *srgb);

/* False where the masks describe no pixel. */
bool kei_pixel_layout_from_masks(kei_packing packing, bool is_signed, kei_pixel_layout *out);

/* The bits of 1 in a sample of an uncompressed format, in as many low bytes as the sample has. */
uint32_t kei_plain_one(ke_texture_format format);

void kei_pixel_layout_unpack(const kei_pixel_layout *layout, const uint8_t *packed, size_t count,
                             uint8_t *out);

#endif
