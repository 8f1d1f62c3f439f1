/* What the image formats share on the way from their rows to ours. */
#include "image/read/format.h"

#include "image/half.h"
#include "image/pixels.h"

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
