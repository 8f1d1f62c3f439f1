/* Writes what the pixel kernels make of the same random bytes, to compare one build with another.
 */
#include "cookers/texture/resample.h"
#include "image/read/unfilter.h"

#include <stdio.h>

enum {
    WIDTH = 78,
    HEIGHT = 46,
};

static uint8_t noise[WIDTH * HEIGHT * 8];
static uint8_t result[WIDTH * HEIGHT * 8];

/* With plenty of the extremes. */
static void make_noise(void)
{
    uint32_t state = 1;
    for (size_t i = 0; i < sizeof noise; i++) {
        state = state * 1664525 + 1013904223;
        const unsigned kind = state >> 13 & 3;
        noise[i] = kind == 0 ? 0 : kind == 1 ? 255 : (uint8_t)(state >> 24);
    }
}

static void resample_all_ways(kei_meaning meaning, kei_pixel_type type)
{
    static kei_transfer transfer;
    kei_transfer_init(&transfer, meaning);
    const kei_image from = { WIDTH, HEIGHT, type, noise };
    for (kei_kernel kernel = KEI_KERNEL_BOX; kernel <= KEI_KERNEL_SHARP; kernel++) {
        for (uint32_t divisor = 2; divisor <= 3; divisor++) {
            const kei_resampling how = { &transfer, kernel, KE_TEXTURE_REPEAT, KE_TEXTURE_MIRROR };
            const kei_image to = { WIDTH / divisor, HEIGHT / divisor, type, result };
            kei_resample(NULL, &how, &from, &to);
            fwrite(result, kei_image_stride(&to), to.height, stdout);
        }
    }
}

static void unfilter(size_t step)
{
    const size_t size = WIDTH * step;
    kei_unfilterer it = { .memory = result, .step = step };
    kei_restart_unfilterer(&it, size);
    for (size_t y = 0; y + KEI_UNFILTER_ROWS < HEIGHT; y += KEI_UNFILTER_ROWS) {
        uint8_t *rows = noise + y * (1 + size);
        for (size_t i = 0; i < KEI_UNFILTER_ROWS; i++)
            rows[i * (1 + size)] = (uint8_t)((y + i) % 5);
        kei_unfilter(&it, rows, KEI_UNFILTER_ROWS);
        fwrite(kei_unfiltered_row(&it, KEI_UNFILTER_ROWS - 1), kei_unfiltered_step(step), WIDTH,
               stdout);
    }
}

int main(void)
{
    make_noise();
    for (kei_pixel_type type = KEI_RGBA8; type <= KEI_RGBA16F; type++) {
        resample_all_ways((kei_meaning){ .srgb = false }, type);
        resample_all_ways((kei_meaning){ .srgb = true }, type);
        resample_all_ways((kei_meaning){ .srgb = true, .weighted = true }, type);
        resample_all_ways((kei_meaning){ .normal = true }, type);
    }
    for (size_t step = 1; step <= 8; step++)
        unfilter(step);
    return 0;
}
