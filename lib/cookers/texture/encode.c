#include "cookers/texture/encode.h"

#include "base/system.h"
#include "cookers/texture/bands.h"
#include "cookers/texture/container.h"
#include "runtime/bytes.h"
#include "runtime/texture.h"

#include <math.h>

enum {
    SAMPLED_BLOCKS = 384
};

#define PSNR_OF_NO_ERROR 99.0

/* The bands of all levels, the largest level first, so that the last to finish are the smallest. */
typedef struct band_list {
    kei_encoder *encoder;
    const kei_image *levels;
    uint32_t layer;
    size_t ends[KE_TEXTURE_LEVEL_LIMIT];
} band_list;

bool kei_bcn_format_of(uint32_t format, kei_bcn_format *out)
{
    static const kei_bcn_format formats[] = {
        [KE_TEXTURE_BC1] = KEI_BC1,   [KE_TEXTURE_BC1_ALPHA] = KEI_BC1_ALPHA,
        [KE_TEXTURE_BC2] = KEI_BC2,   [KE_TEXTURE_BC3] = KEI_BC3,
        [KE_TEXTURE_BC4] = KEI_BC4,   [KE_TEXTURE_BC4_SIGNED] = KEI_BC4_SIGNED,
        [KE_TEXTURE_BC5] = KEI_BC5,   [KE_TEXTURE_BC5_SIGNED] = KEI_BC5_SIGNED,
        [KE_TEXTURE_BC6H] = KEI_BC6H, [KE_TEXTURE_BC6H_SIGNED] = KEI_BC6H_SIGNED,
        [KE_TEXTURE_BC7] = KEI_BC7,
    };
    if (format < KE_TEXTURE_BC1 || format > KE_TEXTURE_BC7)
        return false;
    *out = formats[format];
    return true;
}

/* Keeps the first `size` bytes of each pixel. */
static void pack_pixels(kei_pixel_type type, const uint8_t *pixels, size_t count, size_t size,
                        uint8_t *out)
{
    if (type == KEI_RGBA8 && size == 4) {
        memcpy(out, pixels, 4 * count);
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

static uint8_t *place_of(const kei_encoder *encoder, uint32_t level, uint32_t layer, size_t row)
{
    const ke_texture *texture = encoder->texture;
    return encoder->file + kei_level_offset(texture, level, layer) +
           row / texture->block_height * texture->levels[level].row_pitch;
}

/* Measuring ------------------------------------------------------------------------------------ */

static void compare_block(kei_encoder *encoder, const kei_image *rows, const uint8_t *blocks,
                          uint32_t index)
{
    const ke_texture *texture = encoder->texture;
    const uint32_t side = texture->block_width;
    const uint32_t across = (rows->width + side - 1) / side;
    const uint32_t left = index % across * side;
    const uint32_t top = index / across * side;
    const ke_texture_level part = { .width = KEI_MIN(side, rows->width - left),
                                    .height = KEI_MIN(side, rows->height - top),
                                    .size = texture->block_size };
    const uint8_t *block = blocks + (size_t)index * texture->block_size;

    uint8_t decoded[12 * 12 * 4];
    kei_bcn_format format;
    if (kei_bcn_format_of(texture->format, &format))
        kei_bcn_decode(format, block, part.width, part.height, decoded, 4 * part.width);
    else if (encoder->astc.decode(&encoder->astc, &part, block, decoded, NULL) != KE_OK)
        return;

    uint32_t squares[4] = { 0 };
    for (uint32_t y = 0; y < part.height; y++) {
        const uint8_t *wanted = kei_image_pixel(rows, left, top + y);
        const uint8_t *got = decoded + 4 * y * part.width;
        for (uint32_t at = 0; at < 4 * part.width; at++)
            squares[at % 4] += (uint32_t)((wanted[at] - got[at]) * (wanted[at] - got[at]));
    }
    for (size_t c = 0; c < 4; c++)
        encoder->squared_errors[c] += squares[c];
    encoder->sampled_pixels += part.width * part.height;
}

/* Decoding a block takes longer than encoding it, so only a sample is compared. */
static void measure(kei_encoder *encoder, const kei_image *rows, uint32_t layer, uint32_t first)
{
    const ke_texture *texture = encoder->texture;
    const uint32_t side = texture->block_width;
    const size_t across = texture->levels[0].row_pitch / texture->block_size;
    kei_sample sample =
        kei_sample_of(texture->levels[0].size / texture->block_size, SAMPLED_BLOCKS,
                      first / side * across, (rows->height + side - 1) / side * across);
    for (size_t index; kei_next_sample(&sample, &index);)
        compare_block(encoder, rows, place_of(encoder, 0, layer, first), (uint32_t)index);
}

double kei_sampled_psnr(const kei_encoder *encoder)
{
    const unsigned stored = kei_format_info_of(encoder->texture->format)->channels;
    const unsigned channels =
        encoder->texture->alpha == KE_TEXTURE_OPAQUE ? KEI_MIN(stored, 3u) : stored;
    uint64_t sum = 0;
    for (unsigned c = 0; c < channels; c++)
        sum += encoder->squared_errors[c];
    if (sum == 0)
        return encoder->sampled_pixels > 0 ? PSNR_OF_NO_ERROR : 0;
    return 10 * log10(255.0 * 255 * channels * (double)encoder->sampled_pixels / (double)sum);
}

/* Encoding ------------------------------------------------------------------------------------- */

void kei_encode_rows(kei_encoder *encoder, const kei_image *rows, uint32_t level, uint32_t layer,
                     uint32_t first)
{
    uint8_t *out = place_of(encoder, level, layer, first);
    kei_bcn_options options = { .quality = encoder->quality, .simd = encoder->simd };
    if (!kei_bcn_format_of(encoder->texture->format, &options.format)) {
        pack_pixels(rows->type, rows->pixels, (size_t)rows->width * rows->height,
                    encoder->texture->block_size, out);
        return;
    }
    kei_bcn_encode(&options, rows->pixels, kei_image_stride(rows), rows->width, rows->height, out);
    if (level == 0 && rows->type == KEI_RGBA8)
        measure(encoder, rows, layer, first);
}

static void encode_band(void *context, size_t index)
{
    const band_list *list = context;
    uint32_t level = 0;
    while (index >= list->ends[level])
        level++;
    const kei_image *pixels = &list->levels[level];
    const uint32_t count = kei_band_rows(pixels->width);
    const uint32_t first = count * (uint32_t)(level == 0 ? index : index - list->ends[level - 1]);
    const kei_image rows = kei_rows_of(pixels, first, KEI_MIN(count, pixels->height - first));
    kei_encode_rows(list->encoder, &rows, level, list->layer, first);
}

static ke_status encode_astc(kei_encoder *encoder, const kei_image *levels, uint32_t layer,
                             ke_error *err)
{
    const ke_texture *texture = encoder->texture;
    kei_astc *astc = &encoder->astc;
    ke_status status = KE_OK;
    if (!astc->context)
        status = kei_astc_open(texture, encoder->quality, kei_core_count(), astc, err);
    for (uint32_t i = 0; i < texture->level_count && status == KE_OK; i++)
        status = astc->encode(astc, encoder->job, &texture->levels[i], levels[i].pixels,
                              place_of(encoder, i, layer, 0), err);
    if (status == KE_OK)
        measure(encoder, &levels[0], layer, 0);
    return status;
}

ke_status kei_encode_layer(kei_encoder *encoder, const kei_image *levels, uint32_t first_level,
                           uint32_t layer, ke_error *err)
{
    if (kei_format_is_astc(encoder->texture->format))
        return encode_astc(encoder, levels, layer, err);

    band_list list = { .encoder = encoder, .levels = levels, .layer = layer };
    size_t count = 0;
    for (uint32_t i = first_level; i < encoder->texture->level_count; i++) {
        const uint32_t rows = kei_band_rows(levels[i].width);
        count += (levels[i].height + rows - 1) / rows;
        list.ends[i] = count;
    }
    if (list.ends[first_level] > 1)
        ke_job_parallel(encoder->job, count, encode_band, &list);
    else
        for (size_t i = 0; i < count; i++)
            encode_band(&list, i);
    return KE_OK;
}

void kei_encoder_close(kei_encoder *encoder)
{
    if (encoder->astc.context)
        encoder->astc.close(&encoder->astc);
}
