#include "cookers/texture/encode.h"

#include "cookers/texture/bands.h"
#include "cookers/texture/container.h"
#include "os/system.h"
#include "runtime/bytes.h"
#include "runtime/error.h"
#include "runtime/texture.h"
#include "transcode/compact/model.h"

#include <math.h>

enum {
    LARGEST_SIDE = 12, /* of an ASTC block */
};

#define PSNR_OF_NO_ERROR 99.0

/* The bands of all levels, the largest level first, so that the last to finish are the smallest. */
typedef struct band_list {
    kei_encoder *encoder;
    const kei_image *levels;
    uint32_t layer;
    size_t ends[KE_TEXTURE_LEVEL_LIMIT];
} band_list;

static uint8_t *place_of(const kei_encoder *encoder, uint32_t level, uint32_t layer, size_t row)
{
    const ke_texture *texture = encoder->texture;
    return encoder->file + kei_level_offset(texture, level, layer) +
           row / texture->block_height * texture->levels[level].row_pitch;
}

/* Measuring ------------------------------------------------------------------------------------ */

unsigned kei_counted_channels(const ke_texture *texture)
{
    const unsigned stored = kei_format_info_of(texture->format)->channels;
    return texture->alpha == KE_TEXTURE_OPAQUE ? KEI_MIN(stored, 3u) : stored;
}

void kei_decode_texture_blocks(uint32_t format, const uint8_t *blocks, const kei_image *out)
{
    kei_block_format codec;
    if (kei_block_format_of(format, &codec))
        kei_decode_blocks(codec, blocks, out->width, out->height, out->pixels,
                          kei_image_stride(out));
    else
        kei_decode_astc(kei_format_info_of(format)->block_side, blocks, out->width, out->height,
                        out->pixels, kei_image_stride(out));
}

typedef struct measurement {
    kei_encoder *encoder;
    const kei_image *top;
    uint32_t layer;
} measurement;

/* libastcenc tells no error, so a row of its blocks is decoded. */
static void measure_astc_row(void *context, size_t row)
{
    const measurement *m = context;
    const ke_texture *texture = m->encoder->texture;
    const uint32_t side = texture->block_height;
    const uint32_t y = (uint32_t)row * side;
    const uint8_t *block = place_of(m->encoder, 0, m->layer, y);
    uint64_t error = 0;
    for (uint32_t x = 0; x < m->top->width; x += side, block += texture->block_size) {
        uint8_t decoded[LARGEST_SIDE][4 * LARGEST_SIDE];
        kei_decode_astc(side, block, side, side, decoded, sizeof *decoded);
        for (uint32_t i = 0; i < KEI_MIN(side, m->top->height - y); i++)
            error += kei_squared_error(kei_image_pixel(m->top, x, y + i), decoded[i],
                                       KEI_MIN(side, m->top->width - x),
                                       kei_counted_channels(texture), m->encoder->alpha_hides);
    }
    m->encoder->squared_error += error;
}

double kei_psnr(const ke_texture *texture, uint64_t squared_error)
{
    const bool has_halves = kei_format_info_of(texture->format)->numbers >= KEI_UFLOAT;
    const double peak = has_halves ? KEI_HALF_PEAK : UINT8_MAX;
    const double samples = (double)texture->width * texture->height * texture->layer_count *
                           texture->depth * kei_counted_channels(texture);
    if (squared_error == 0)
        return PSNR_OF_NO_ERROR;
    const double psnr = 10 * log10(peak * peak * samples / (double)squared_error);
    return KEI_MIN(KEI_MAX(psnr, 0.1), PSNR_OF_NO_ERROR - 0.1);
}

double kei_encoder_psnr(const kei_encoder *encoder)
{
    const ke_texture *texture = encoder->texture;
    return texture->block_width == 1 ? 0 : kei_psnr(texture, encoder->squared_error);
}

/* Encoding ------------------------------------------------------------------------------------- */

void kei_encode_rows(kei_encoder *encoder, const kei_image *rows, uint32_t level, uint32_t layer,
                     uint32_t first)
{
    uint8_t *out = place_of(encoder, level, layer, first);
    kei_block_options options = { .quality = encoder->quality,
                                  .simd = encoder->simd,
                                  .alpha_hides = encoder->alpha_hides,
                                  .skips_error = level > 0 };
    if (!kei_block_format_of(encoder->texture->format, &options.format)) {
        kei_pack_pixels(rows->type, rows->pixels, (size_t)rows->width * rows->height,
                        encoder->texture->block_size, out);
        return;
    }
    const uint64_t error = kei_encode_blocks(&options, rows->pixels, kei_image_stride(rows),
                                             rows->width, rows->height, out);
    if (level == 0)
        encoder->squared_error += error;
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
    if (!astc->context && encoder->job)
        ke_job_depend_on_rare_libraries(encoder->job);
    if (!astc->context)
        status = kei_astc_open(texture, encoder->quality, kei_core_count(), astc, err);
    for (uint32_t i = 0; i < texture->level_count && status == KE_OK; i++)
        status = astc->encode(astc, encoder->job, &texture->levels[i], levels[i].pixels,
                              place_of(encoder, i, layer, 0), err);
    if (status != KE_OK)
        return status;

    measurement top = { encoder, &levels[0], layer };
    const size_t rows = texture->levels[0].size / texture->levels[0].row_pitch;
    ke_job_parallel(encoder->job, rows, measure_astc_row, &top);
    return KE_OK;
}

ke_status kei_encode_layer(kei_encoder *encoder, const kei_image *levels, uint32_t first_level,
                           uint32_t layer, ke_error *err)
{
    if (kei_uses_astcenc(encoder->texture->format, encoder->quality))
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
