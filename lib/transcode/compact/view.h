/* The checked view of a compact texture: all that its header says. */
#ifndef KE_TRANSCODE_COMPACT_VIEW_H
#define KE_TRANSCODE_COMPACT_VIEW_H

#include <ke/texture.h>

#include "blocks/pixels/image.h"
#include "formats/compact.h"

typedef struct kei_compact {
    /* The texture as plain pixels: R8, RG8, RGBA8, R16, RGBA16 or RGBA16F. It is measured, but has
     * no data, and its levels have no places. Premultiplied alpha is still to be done, after the
     * mips. */
    ke_texture texture;
    uint32_t flags;      /* KEI_COMPACT_SRGB and so on */
    uint32_t mip_kernel; /* kei_kernel */
    uint32_t bleeding;   /* kei_bleeding; the top level is still to be bled too */
    uint32_t coding;     /* kei_compact_coding */
    ke_bytes image;      /* the top level of every layer */
} kei_compact;

/* Whether the first bytes of a product are those of a compact texture. */
bool kei_is_compact(ke_bytes head);

/* Allocates nothing, and trusts no byte. Refuses a size that the product is too small to hold. */
ke_status kei_compact_view(ke_bytes product, kei_compact *out, ke_error *err);

/* Of the decoded pixels. */
static inline kei_pixel_type kei_compact_pixel_type(const kei_compact *compact)
{
    const uint32_t format = compact->texture.format;
    if (format == KE_TEXTURE_R16 || format == KE_TEXTURE_RGBA16)
        return KEI_RGBA16;
    return format == KE_TEXTURE_RGBA16F ? KEI_RGBA16F : KEI_RGBA8;
}

#endif
