#include "cookers/texture/precompressed/layout.h"

#include "blocks/pixels/half.h"
#include "runtime/bytes.h"

/* clang-format off */
static const struct {
    uint16_t vk[2]; /* linear, and sRGB */
    uint16_t dxgi[2];
    kei_pixel_layout layout;
} known[] = {
    { { 0, 15 },  { 0 },      { KEI_LAYOUT_FIELDS, KE_TEXTURE_RGBA8, { 1, { 0xff, 0xff, 0xff, 0 } } } },
    { { 0, 22 },  { 0 },      { KEI_LAYOUT_FIELDS, KE_TEXTURE_RGBA8, { 2, { 0xff, 0xff00, 0, 0 } } } },
    { { 0 },      { 65 },     { KEI_LAYOUT_FIELDS, KE_TEXTURE_RGBA8, { 1, { 0, 0, 0, 0xff } } } },
    { { 23, 29 }, { 0 },      { KEI_LAYOUT_FIELDS, KE_TEXTURE_RGBA8, { 3, { 0xff, 0xff00, 0xff0000, 0 } } } },
    { { 30, 36 }, { 0 },      { KEI_LAYOUT_FIELDS, KE_TEXTURE_RGBA8, { 3, { 0xff0000, 0xff00, 0xff, 0 } } } },
    { { 44, 50 }, { 87, 91 }, { KEI_LAYOUT_FIELDS, KE_TEXTURE_RGBA8, { 4, { 0xff0000, 0xff00, 0xff, 0xff000000 } } } },
    { { 0 },      { 88, 93 }, { KEI_LAYOUT_FIELDS, KE_TEXTURE_RGBA8, { 4, { 0xff0000, 0xff00, 0xff, 0 } } } },
    { { 2 },      { 0 },      { KEI_LAYOUT_FIELDS, KE_TEXTURE_RGBA8, { 2, { 0xf000, 0x0f00, 0x00f0, 0x000f } } } },
    { { 0 },      { 115 },    { KEI_LAYOUT_FIELDS, KE_TEXTURE_RGBA8, { 2, { 0x0f00, 0x00f0, 0x000f, 0xf000 } } } },
    { { 4 },      { 85 },     { KEI_LAYOUT_FIELDS, KE_TEXTURE_RGBA8, { 2, { 0xf800, 0x07e0, 0x001f, 0 } } } },
    { { 6 },      { 0 },      { KEI_LAYOUT_FIELDS, KE_TEXTURE_RGBA8, { 2, { 0xf800, 0x07c0, 0x003e, 0x0001 } } } },
    { { 8 },      { 86 },     { KEI_LAYOUT_FIELDS, KE_TEXTURE_RGBA8, { 2, { 0x7c00, 0x03e0, 0x001f, 0x8000 } } } },
    { { 58 },     { 0 },      { KEI_LAYOUT_FIELDS, KE_TEXTURE_RGBA16, { 4, { 0x3ff00000, 0xffc00, 0x3ff, 0xc0000000 } } } },
    { { 64 },     { 24 },     { KEI_LAYOUT_FIELDS, KE_TEXTURE_RGBA16, { 4, { 0x3ff, 0xffc00, 0x3ff00000, 0xc0000000 } } } },
    { { 17 },     { 51 },     { KEI_LAYOUT_SIGNED_FIELDS, KE_TEXTURE_RGBA16F, { 2, { 0xff, 0xff00, 0, 0 } } } },
    { { 38 },     { 31 },     { KEI_LAYOUT_SIGNED_FIELDS, KE_TEXTURE_RGBA16F, { 4, { 0xff, 0xff00, 0xff0000, 0xff000000 } } } },
    { { 122 },    { 26 },     { KEI_LAYOUT_SMALL_FLOATS, KE_TEXTURE_RGBA16F, { 4, { 0 } } } },
    { { 123 },    { 67 },     { KEI_LAYOUT_SHARED_EXPONENT, KE_TEXTURE_RGBA16F, { 4, { 0 } } } },
    { { 84 },     { 0 },      { KEI_LAYOUT_NO_ALPHA, KE_TEXTURE_RGBA16, { 6, { 0 } } } },
    { { 90 },     { 0 },      { KEI_LAYOUT_NO_ALPHA, KE_TEXTURE_RGBA16F, { 6, { 0 } } } },
    { { 106 },    { 6 },      { KEI_LAYOUT_NO_ALPHA, KE_TEXTURE_RGBA32F, { 12, { 0 } } } },
};
/* clang-format on */

bool kei_pixel_layout_from_constant(bool is_dxgi, uint32_t constant, kei_pixel_layout *out,
                                    uint32_t *srgb)
{
    for (size_t i = 0; i < KEI_COUNT(known) && constant != 0; i++) {
        const uint16_t *pair = is_dxgi ? known[i].dxgi : known[i].vk;
        if (pair[0] == constant || pair[1] == constant) {
            *out = known[i].layout;
            *srgb = pair[1] == constant;
            return true;
        }
    }
    return false;
}

bool kei_pixel_layout_from_masks(kei_packing packing, bool is_signed, kei_pixel_layout *out)
{
    int widest = 0;
    for (size_t c = 0; c < 4; c++) {
        const uint64_t mask = packing.masks[c];
        const bool has_gap = (mask + (mask & -mask)) & mask;
        if (has_gap || mask >> 8 * packing.pixel_size != 0)
            return false;
        widest = KEI_MAX(widest, __builtin_popcountll(mask));
    }
    if (is_signed)
        *out = (kei_pixel_layout){ KEI_LAYOUT_SIGNED_FIELDS, KE_TEXTURE_RGBA16F, packing };
    else
        *out = (kei_pixel_layout){ KEI_LAYOUT_FIELDS,
                                   widest > 8 ? KE_TEXTURE_RGBA16 : KE_TEXTURE_RGBA8, packing };
    /* A half float has 11 bits. */
    return widest > 0 && widest <= (is_signed ? 11 : 16);
}

/* Unpacking ------------------------------------------------------------------------------------ */

static uint16_t unsigned_field(uint32_t word, uint32_t mask, size_t channel)
{
    if (mask == 0)
        return channel == 3 ? UINT16_MAX : 0;
    return (uint16_t)(((uint64_t)(word & mask) * UINT16_MAX + mask / 2) / mask);
}

static uint16_t signed_field(uint32_t word, uint32_t mask, size_t channel)
{
    if (mask == 0)
        return channel == 3 ? KEI_HALF_ONE : 0;
    const int shift = __builtin_ctz(mask);
    const int32_t sign = (int32_t)(mask >> shift) / 2 + 1;
    const int32_t value = ((int32_t)((word & mask) >> shift) ^ sign) - sign;
    const int32_t largest = KEI_MAX(sign - 1, 1);
    return kei_half_from_float((float)KEI_MAX(value, -largest) / (float)largest);
}

/* Both kinds of small float have the exponent of a half float, and fewer of its other bits. */
static uint16_t deep_sample(const kei_pixel_layout *layout, uint32_t word, size_t channel)
{
    const uint32_t mask = layout->packing.masks[channel];
    if (layout->kind == KEI_LAYOUT_FIELDS)
        return unsigned_field(word, mask, channel);
    if (layout->kind == KEI_LAYOUT_SIGNED_FIELDS)
        return signed_field(word, mask, channel);
    if (channel == 3)
        return KEI_HALF_ONE;
    if (layout->kind == KEI_LAYOUT_SMALL_FLOATS)
        return (uint16_t)(channel == 2 ? word >> 22 << 5 : (word >> 11 * channel & 0x7ff) << 4);
    const float scale = (float)(1u << (word >> 27)) * 0x1p-24f;
    return kei_half_from_float((float)(word >> 9 * channel & 0x1ff) * scale);
}

static void add_alpha(const kei_pixel_layout *layout, const uint8_t *packed, size_t count,
                      uint8_t *out)
{
    const size_t size = layout->packing.pixel_size;
    const uint32_t one = kei_plain_one(layout->format);
    for (size_t i = 0; i < count; i++, out += size + size / 3) {
        memcpy(out, packed + i * size, size);
        memcpy(out + size, &one, size / 3);
    }
}

uint32_t kei_plain_one(ke_texture_format format)
{
    if (format >= KE_TEXTURE_R32F)
        return 0x3f800000;
    return format >= KE_TEXTURE_R16F ? KEI_HALF_ONE : UINT16_MAX;
}

void kei_pixel_layout_unpack(const kei_pixel_layout *layout, const uint8_t *packed, size_t count,
                             uint8_t *out)
{
    const size_t size = layout->packing.pixel_size;
    if (layout->format == KE_TEXTURE_RGBA8) {
        kei_unpack_pixels(&layout->packing, packed, count, out);
    } else if (layout->kind == KEI_LAYOUT_NO_ALPHA) {
        add_alpha(layout, packed, count, out);
    } else {
        for (size_t i = 0; i < count; i++) {
            uint32_t word = 0;
            memcpy(&word, packed + i * size, size);
            for (size_t c = 0; c < 4; c++)
                kei_store_u16(out + 8 * i + 2 * c, deep_sample(layout, word, c));
        }
    }
}
