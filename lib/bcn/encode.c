/* Cuts an image into batches of tiles, and hands them to the kernels of one instruction set. */
#include "bcn/bcn.h"

#include "bcn/kernels.h"
#include "runtime/bytes.h"

#include <assert.h>

typedef struct image {
    const uint8_t *pixels;
    size_t stride;
    size_t width;
    size_t height;
    size_t pixel_size;
} image;

static const kei_bcn_kernels *kernels_for(kei_simd simd)
{
    switch (simd) {
#if defined(__x86_64__)
    case KEI_SIMD_AVX2:
        return &kei_bcn_avx2;
    case KEI_SIMD_SSE4:
        return &kei_bcn_sse4;
#elif defined(__aarch64__)
    case KEI_SIMD_NEON:
        return &kei_bcn_neon;
#endif
    default:
        return &kei_bcn_scalar;
    }
}

static void cut_block(const image *from, size_t x, size_t y, uint8_t *out)
{
    const size_t size = from->pixel_size;

    if (size == 4 && x + 4 <= from->width && y + 4 <= from->height) {
        const uint8_t *corner = from->pixels + y * from->stride + x * 4;
        for (size_t row = 0; row < 4; row++)
            memcpy(out + 16 * row, corner + row * from->stride, 16);
        return;
    }
    for (size_t i = 0; i < 16; i++) {
        const size_t column = KEI_MIN(x + i % 4, from->width - 1);
        const size_t row = KEI_MIN(y + i / 4, from->height - 1);
        memcpy(out + i * size, from->pixels + row * from->stride + column * size, size);
    }
}

static void encode_run(const kei_bcn_kernels *kernels, kei_bcn_format format,
                       const kei_bcn_run *run)
{
    kei_bcn_run second_half = *run;
    second_half.blocks += 8;

    switch (format) {
    case KEI_BC1:
    case KEI_BC1_ALPHA:
        kernels->bc1(run, format);
        break;
    case KEI_BC3:
        kernels->bc4(run, 3);
        kernels->bc1(&second_half, format);
        break;
    case KEI_BC4:
        kernels->bc4(run, 0);
        break;
    case KEI_BC5:
        kernels->bc4(run, 0);
        kernels->bc4(&second_half, 1);
        break;
    case KEI_BC6H:
        kernels->bc6h(run);
        break;
    case KEI_BC7:
        kei_bc7_encode(kernels, run);
        break;
    default:
        assert(!"this format can only be decoded");
    }
}

void kei_bcn_encode(const kei_bcn_options *options, const void *pixels, size_t stride,
                    uint32_t width, uint32_t height, void *blocks)
{
    const kei_bcn_kernels *kernels = kernels_for(options->simd);
    const image from = { pixels, stride, width, height, kei_bcn_pixel_size(options->format) };
    const size_t tiles_per_block = from.pixel_size / 4;
    kei_bcn_tile tiles[KEI_BCN_BATCH];
    kei_bcn_run run = {
        .tiles = tiles,
        .quality = options->quality,
        .blocks = blocks,
        .block_size = kei_bcn_block_size(options->format),
    };

    for (size_t y = 0; y < height; y += 4) {
        for (size_t x = 0; x < width; x += 4) {
            cut_block(&from, x, y, (uint8_t *)&tiles[run.count * tiles_per_block]);
            run.count++;

            const bool is_last = x + 4 >= width && y + 4 >= height;
            if (is_last || run.count * tiles_per_block == KEI_BCN_BATCH) {
                encode_run(kernels, options->format, &run);
                run.blocks += run.count * run.block_size;
                run.count = 0;
            }
        }
    }
}
