#include "cookers/texture/encode.h"

#include "base/system.h"
#include "cookers/texture/bands.h"
#include "cookers/texture/container.h"
#include "runtime/bytes.h"
#include "runtime/texture.h"

enum {
    SAMPLED_BLOCKS = 1024
};

/* The bands of all levels, the largest level first, so that the last to finish are the smallest. */
typedef struct band_list {
    const kei_encoder *encoder;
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

void kei_encode_rows(const kei_encoder *encoder, const kei_image *pixels, uint32_t level,
                     uint32_t layer, uint32_t first, uint32_t end)
{
    const ke_texture *texture = encoder->texture;
    const uint8_t *from = kei_image_row(pixels, first);
    uint8_t *to = encoder->file + kei_image_offset(texture, level, layer) +
                  (size_t)first / texture->block_height * texture->levels[level].row_pitch;

    kei_bcn_options options = { .quality = encoder->quality, .simd = encoder->simd };
    if (kei_bcn_format_of(texture->format, &options.format))
        kei_bcn_encode(&options, from, kei_image_stride(pixels), pixels->width, end - first, to);
    else
        pack_pixels(pixels->type, from, (size_t)pixels->width * (end - first), texture->block_size,
                    to);
}

static void encode_band(void *context, size_t index)
{
    const band_list *list = context;
    const bool *done = list->encoder->bands_done;
    uint32_t level = 0;
    while (index >= list->ends[level])
        level++;
    if (done && level == 0 && list->layer == 0 && done[index])
        return;

    const kei_image *pixels = &list->levels[level];
    const uint32_t rows = kei_band_rows(pixels->width);
    const uint32_t first = rows * (uint32_t)(level == 0 ? index : index - list->ends[level - 1]);
    kei_encode_rows(list->encoder, pixels, level, list->layer, first,
                    KEI_MIN(first + rows, pixels->height));
}

static void encode_bands(const kei_encoder *encoder, const kei_image *levels, uint32_t layer)
{
    band_list list = { .encoder = encoder, .levels = levels, .layer = layer };
    size_t count = 0;
    for (uint32_t i = 0; i < encoder->texture->level_count; i++) {
        const uint32_t rows = kei_band_rows(levels[i].width);
        count += (levels[i].height + rows - 1) / rows;
        list.ends[i] = count;
    }
    if (encoder->job && list.ends[0] > 1)
        ke_job_parallel(encoder->job, count, encode_band, &list);
    else
        for (size_t i = 0; i < count; i++)
            encode_band(&list, i);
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
                              encoder->file + kei_image_offset(texture, i, layer), err);
    return status;
}

/* Measuring ------------------------------------------------------------------------------------ */

static void compare_block(kei_encoder *encoder, const kei_image *pixels, uint32_t layer,
                          uint32_t index)
{
    const ke_texture *texture = encoder->texture;
    const uint32_t side = texture->block_width;
    const uint32_t across = (pixels->width + side - 1) / side;
    const uint32_t left = index % across * side;
    const uint32_t top = index / across * side;
    const ke_texture_level part = { .width = KEI_MIN(side, pixels->width - left),
                                    .height = KEI_MIN(side, pixels->height - top),
                                    .size = texture->block_size };
    const uint8_t *block =
        encoder->file + kei_image_offset(texture, 0, layer) + (size_t)index * texture->block_size;

    uint8_t decoded[12 * 12 * 4];
    kei_bcn_format format;
    if (kei_bcn_format_of(texture->format, &format))
        kei_bcn_decode(format, block, part.width, part.height, decoded, 4 * part.width);
    else if (encoder->astc.decode(&encoder->astc, &part, block, decoded, NULL) != KE_OK)
        return;

    const unsigned stored = kei_format_info_of(texture->format)->channels;
    const unsigned channels = texture->alpha == KE_TEXTURE_OPAQUE ? KEI_MIN(stored, 3u) : stored;
    for (uint32_t y = 0; y < part.height; y++) {
        const uint8_t *wanted = kei_image_pixel(pixels, left, top + y);
        const uint8_t *got = decoded + 4 * y * part.width;
        for (uint32_t at = 0; at < 4 * part.width; at++) {
            const int error = at % 4 < channels ? wanted[at] - got[at] : 0;
            encoder->squared_error += (uint64_t)(error * error);
        }
    }
    encoder->samples += part.width * part.height * channels;
}

/* Decoding every block would add a third to the work, so a large level is sampled: one block, at
 * a scattered place, from each of SAMPLED_BLOCKS equal stretches. */
static void measure(kei_encoder *encoder, const kei_image *pixels, uint32_t layer)
{
    const ke_texture *texture = encoder->texture;
    const uint64_t blocks = texture->levels[0].size / texture->block_size;
    const uint64_t count = KEI_MIN(blocks, (uint64_t)SAMPLED_BLOCKS);
    for (uint64_t i = 0; i < count; i++) {
        const uint64_t start = i * blocks / count;
        const uint64_t length = (i + 1) * blocks / count - start;
        const uint32_t scatter = (uint32_t)(i * 0x9e3779b9u);
        compare_block(encoder, pixels, layer, (uint32_t)(start + (scatter * length >> 32)));
    }
}

ke_status kei_encode_layer(kei_encoder *encoder, const kei_image *levels, uint32_t layer,
                           ke_error *err)
{
    ke_status status = KE_OK;
    if (kei_format_is_astc(encoder->texture->format))
        status = encode_astc(encoder, levels, layer, err);
    else
        encode_bands(encoder, levels, layer);
    if (status == KE_OK && encoder->texture->block_width > 1 && levels[0].type == KEI_RGBA8)
        measure(encoder, &levels[0], layer);
    return status;
}

void kei_encoder_close(kei_encoder *encoder)
{
    if (encoder->astc.context)
        encoder->astc.close(&encoder->astc);
}
