/* What the image formats share on the way from their rows to ours. */
#include "cookers/texture/read/format.h"

#include "cookers/texture/half.h"
#include "cookers/texture/pixels.h"

uint8_t *kei_sink_row(kei_image_sink *sink, uint32_t y)
{
    return sink->deep_row ? sink->deep_row : kei_image_row(&sink->image, y);
}

void kei_sink_commit(kei_image_sink *sink, uint32_t y)
{
    if (sink->deep_row)
        kei_narrow_pixels(sink->decoded_type, sink->deep_row, sink->image.width,
                          kei_image_row(&sink->image, y));
}

uint16_t kei_sink_half(kei_image_sink *sink, float value)
{
    if (value > KEI_HALF_MAX || value < -KEI_HALF_MAX)
        sink->warning = "values beyond 65504, the most that a half float holds, were clamped";
    return kei_half_from_float(value);
}

void kei_sink_settle_alpha(kei_image_sink *sink, bool declared)
{
    uint8_t *pixels = sink->image.pixels;
    const size_t size = kei_image_stride(&sink->image) * sink->image.height;
    bool varies = false;
    for (size_t i = 0; i < size && !varies; i += 4)
        varies = pixels[i + 3] != pixels[3];
    if (!varies && pixels[3] == 255)
        return;

    if (declared) {
        /* One colour with no alpha anywhere is a blank, and meant to be so. */
        if (varies || pixels[3] != 0 || memcmp(pixels, pixels + 4, size - 4) == 0)
            return;
        sink->warning = "the alpha channel is zero everywhere, so it was taken as unused";
    } else if (varies) {
        sink->warning = "the header declares no alpha, so the spare bits of each pixel were "
                        "ignored; if they are alpha, save the image as PNG";
    }
    for (size_t i = 0; i < size; i += 4)
        pixels[i + 3] = 255;
}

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
