#include "image/packing.h"

#include "runtime/bytes.h"

static void unpack_channel(const kei_packing *packing, int channel, const uint8_t *packed,
                           size_t count, uint8_t *out)
{
    const uint32_t mask = packing->masks[channel];
    const size_t step = packing->pixel_size;
    if (mask == 0) {
        for (size_t i = 0; i < count; i++)
            out[4 * i] = channel == 3 ? 255 : 0;
        return;
    }

    const unsigned shift = (unsigned)__builtin_ctz(mask);
    const uint64_t largest = mask >> shift;
    for (size_t i = 0; i < count; i++) {
        uint8_t bytes[4] = { 0 };
        memcpy(bytes, packed + i * step, step);
        const uint64_t value = (kei_load_u32(bytes) & mask) >> shift;
        out[4 * i] = (uint8_t)((value * 255 + largest / 2) / largest);
    }
}

/* Blue, green and red bytes, and perhaps a fourth: what nearly every TGA and BMP holds. */
static void unpack_bgr(const kei_packing *packing, const uint8_t *packed, size_t count,
                       uint8_t *rgba)
{
    const size_t step = packing->pixel_size;
    const bool has_alpha = packing->masks[3] != 0;
    for (size_t i = 0; i < count; i++, packed += step) {
        const uint32_t alpha = has_alpha ? packed[3] : 255;
        kei_store_u32(rgba + 4 * i, packed[2] | packed[1] << 8 | packed[0] << 16 | alpha << 24);
    }
}

void kei_unpack_pixels(const kei_packing *packing, const uint8_t *packed, size_t count,
                       uint8_t *rgba)
{
    const uint32_t *masks = packing->masks;
    const bool is_bgr =
        packing->pixel_size >= 3 && masks[0] == 0xff0000 && masks[1] == 0xff00 && masks[2] == 0xff;
    if (is_bgr && (masks[3] == 0 || (masks[3] == 0xff000000 && packing->pixel_size == 4)))
        unpack_bgr(packing, packed, count, rgba);
    else
        for (int channel = 0; channel < 4; channel++)
            unpack_channel(packing, channel, packed, count, rgba + channel);
}
