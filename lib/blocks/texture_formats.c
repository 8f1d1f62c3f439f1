#include "blocks/texture_formats.h"

#include "runtime/bytes.h"

bool kei_block_format_of(uint32_t format, kei_block_format *out)
{
    static const kei_block_format formats[] = {
        [KE_TEXTURE_BC1] = KEI_BC1,
        [KE_TEXTURE_BC1_ALPHA] = KEI_BC1_ALPHA,
        [KE_TEXTURE_BC2] = KEI_BC2,
        [KE_TEXTURE_BC3] = KEI_BC3,
        [KE_TEXTURE_BC4] = KEI_BC4,
        [KE_TEXTURE_BC4_SIGNED] = KEI_BC4_SIGNED,
        [KE_TEXTURE_BC5] = KEI_BC5,
        [KE_TEXTURE_BC5_SIGNED] = KEI_BC5_SIGNED,
        [KE_TEXTURE_BC6H] = KEI_BC6H,
        [KE_TEXTURE_BC6H_SIGNED] = KEI_BC6H_SIGNED,
        [KE_TEXTURE_BC7] = KEI_BC7,
        [KE_TEXTURE_ETC2_RGB] = KEI_ETC2_RGB,
        [KE_TEXTURE_ETC2_RGBA] = KEI_ETC2_RGBA,
        [KE_TEXTURE_ASTC_4X4] = KEI_ASTC_4X4,
        [KE_TEXTURE_EAC_R11] = KEI_EAC_R11,
        [KE_TEXTURE_EAC_RG11] = KEI_EAC_RG11,
    };
    if (format < KE_TEXTURE_BC1 || format >= KEI_COUNT(formats) || kei_format_is_large_astc(format))
        return false;
    *out = formats[format];
    return true;
}

void kei_pack_pixels(kei_pixel_type type, const uint8_t *pixels, size_t count, size_t size,
                     uint8_t *out)
{
    if (type == KEI_RGBA8 && size == 4) {
        memcpy(out, pixels, 4 * count);
    } else if (type == KEI_RGBA32F) {
        for (size_t i = 0; i < count; i++)
            memcpy(out + i * size, pixels + 16 * i, size);
    } else if (type == KEI_RGBA8) {
        for (size_t i = 0; i < count; i++)
            for (size_t at = 0; at < size; at++)
                out[i * size + at] = pixels[4 * i + at];
    } else {
        for (size_t i = 0; i < count; i++) {
            uint16_t samples[4];
            memcpy(samples, pixels + 8 * i, sizeof samples);
            for (size_t at = 0; at < size; at += 2)
                kei_store_u16(out + i * size + at, samples[at / 2]);
        }
    }
}
