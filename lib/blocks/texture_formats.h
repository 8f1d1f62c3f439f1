/* From pixels to a ke_texture_format: by a block encoder, or else by packing them. */
#ifndef KE_BLOCKS_TEXTURE_FORMATS_H
#define KE_BLOCKS_TEXTURE_FORMATS_H

#include <ke/texture.h>

#include "blocks/blocks.h"
#include "blocks/pixels/image.h"

#define KEI_BC_SIDE 4u

static inline bool kei_format_is_bc(uint32_t format)
{
    return format >= KE_TEXTURE_BC1 && format <= KE_TEXTURE_BC7;
}

static inline bool kei_format_is_astc(uint32_t format)
{
    return format >= KE_TEXTURE_ASTC_4X4 && format <= KE_TEXTURE_ASTC_12X12;
}

static inline bool kei_format_is_large_astc(uint32_t format)
{
    return kei_format_is_astc(format) && format != KE_TEXTURE_ASTC_4X4;
}

/* Direct3D and WebGL refuse such a texture. */
static inline bool kei_has_partial_bc_blocks(const ke_texture *texture)
{
    return kei_format_is_bc(texture->format) &&
           (texture->width % KEI_BC_SIDE != 0 || texture->height % KEI_BC_SIDE != 0);
}

/* False for a format that has no codec here. */
bool kei_block_format_of(uint32_t format, kei_block_format *out);

/* Keeps the first `size` bytes of each pixel. */
void kei_pack_pixels(kei_pixel_type type, const uint8_t *pixels, size_t count, size_t size,
                     uint8_t *out);

#endif
