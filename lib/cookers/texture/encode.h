/* Pixels into the levels of a texture file, in any format. */
#ifndef KE_COOKERS_TEXTURE_ENCODE_H
#define KE_COOKERS_TEXTURE_ENCODE_H

#include "blocks/texture_formats.h"
#include "cookers/texture/astc.h"
#include "image/image.h"

/* The least PSNR, in decibels, at which `auto` keeps a format. */
#define KEI_PSNR_FLOOR 32

typedef struct kei_encoder {
    ke_job *job;
    const ke_texture *texture; /* laid out */
    uint8_t *file;
    kei_quality quality;
    kei_simd simd;
    kei_astc astc;

    bool alpha_hides;               /* colour under an alpha of zero is not the source's */
    _Atomic uint64_t squared_error; /* of the first level */
} kei_encoder;

/* Our encoder has only 4x4 blocks, and libastcenc finds better ones if it has the time. */
static inline bool kei_uses_astcenc(uint32_t format, kei_quality quality)
{
    return kei_format_is_astc(format) &&
           (format != KE_TEXTURE_ASTC_4X4 || quality == KEI_QUALITY_BEST);
}

/* One image in any format that has blocks. The pixels are half floats for BC6H, and else RGBA8. */
void kei_decode_texture_blocks(uint32_t format, const uint8_t *blocks, const kei_image *out);

/* Rows of one level, from its row `first`, a multiple of 4. Not if kei_uses_astcenc(). May be
 * called on any thread. */
void kei_encode_rows(kei_encoder *encoder, const kei_image *rows, uint32_t level, uint32_t layer,
                     uint32_t first);

/* The levels of one layer from `first_level` on, on every idle core. */
ke_status kei_encode_layer(kei_encoder *encoder, const kei_image *levels, uint32_t first_level,
                           uint32_t layer, ke_error *err);

/* Those that the format stores, less an alpha that is opaque. */
unsigned kei_counted_channels(const ke_texture *texture);

/* In decibels, from the error over those channels of the whole first level. */
double kei_psnr(const ke_texture *texture, uint64_t squared_error);

/* 0 for a format without blocks. */
double kei_encoder_psnr(const kei_encoder *encoder);

void kei_encoder_close(kei_encoder *encoder);

#endif
