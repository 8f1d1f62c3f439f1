#include "cookers/texture/precompressed/transcode.h"

#include "blocks/pixels/half.h"
#include "build_config.h"
#include "cookers/texture/encode.h"
#include "runtime/bytes.h"
#include "runtime/texture.h"

enum {
    BC3_SIZE = 16,
    BC4_SIZE = 8, /* also of BC3's alpha, and of each half of BC5 */
};

/* One layer of one level, on its way from one format to another. */
typedef struct surface {
    const kei_precompressed *source;
    const ke_texture_level *from_level;
    const ke_texture_level *to_level;
    const uint8_t *from;
    uint8_t *to;
    void *context;
} surface;

static void transcode(ke_job *job, kei_precompressed *r, ke_texture_format format,
                      void (*convert)(const surface *), void *context)
{
    const kei_precompressed source = *r;
    ke_texture *texture = &r->texture;
    texture->format = format;
    kei_texture_measure(texture, NULL);
    for (uint32_t i = 0; i < texture->level_count; i++) {
        const ke_texture_level *level = &texture->levels[i];
        uint8_t *layers = ke_job_alloc(job, texture->layer_count, level->size);
        for (uint32_t layer = 0; layer < texture->layer_count; layer++)
            convert(&(surface){ &source, &source.texture.levels[i], level,
                                source.levels[i] + layer * source.layer_strides[i],
                                layers + layer * level->size, context });
        r->levels[i] = layers;
        r->layer_strides[i] = level->size;
    }
}

static size_t area_of(const surface *s)
{
    return (size_t)s->to_level->width * s->to_level->height;
}

/* Unpacking ------------------------------------------------------------------------------------ */

static void unpack(const surface *s)
{
    const ke_texture_level *level = s->to_level;
    const size_t pitch = kei_precompressed_packed_pitch(s->source, level->width);
    for (size_t y = 0; y < level->height; y++)
        kei_pixel_layout_unpack(&s->source->layout, s->from + y * pitch, level->width,
                                s->to + y * level->row_pitch);
}

void kei_precompressed_unpack(ke_job *job, kei_precompressed *r)
{
    if (!r->layout.kind)
        return;
    transcode(job, r, r->layout.format, unpack, NULL);
    if (!r->layout.packing.masks[3])
        r->texture.alpha = KE_TEXTURE_OPAQUE;
    r->layout = (kei_pixel_layout){ 0 };
}

/* Decompressing -------------------------------------------------------------------------------- */

static ke_texture_format plain_format_for(const kei_format_info *info)
{
    if (info->numbers >= KEI_UFLOAT)
        return KE_TEXTURE_RGBA16F;
    if (info->numbers == KEI_SNORM)
        return info->channels == 1 ? KE_TEXTURE_R16F : KE_TEXTURE_RG16F;
    if (info->channels <= 2)
        return info->channels == 1 ? KE_TEXTURE_R8 : KE_TEXTURE_RG8;
    return KE_TEXTURE_RGBA8;
}

/* The decoder gives signed channels as 0 to 255. */
static void keep_channels(const kei_format_info *info, const uint8_t *pixels, size_t count,
                          uint8_t *out)
{
    for (size_t i = 0; i < count * info->channels; i++) {
        const uint8_t value = pixels[i / info->channels * 4 + i % info->channels];
        if (info->numbers == KEI_SNORM)
            kei_store_u16(out + 2 * i, kei_half_from_float((float)value / 127.5f - 1));
        else
            out[i] = value;
    }
}

/* The context is room for the first level's pixels, where they have more channels than are kept. */
static void decompress(const surface *s)
{
    const kei_format_info *info = kei_format_info_of(s->source->texture.format);
    const kei_image image = { s->from_level->width, s->from_level->height,
                              info->numbers >= KEI_UFLOAT ? KEI_RGBA16F : KEI_RGBA8,
                              s->context ? s->context : s->to };
    kei_decode_texture_blocks(s->source->texture.format, s->from, &image);
    if (s->context)
        keep_channels(info, image.pixels, area_of(s), s->to);
}

void kei_precompressed_decompress(ke_job *job, kei_precompressed *r)
{
    const kei_format_info *info = kei_format_info_of(r->texture.format);
    const size_t area = (size_t)r->texture.width * r->texture.height;
    uint8_t *pixels = info->channels <= 2 ? ke_job_alloc(job, area, 4) : NULL;
    transcode(job, r, plain_format_for(info), decompress, pixels);
}

/* Swizzling and flipping ----------------------------------------------------------------------- */

static void swizzle(const surface *s)
{
    static const char sources[] = "rgba01";
    const kei_format_info *info = kei_format_info_of(s->source->texture.format);
    const size_t size = info->block_size / info->channels;
    const uint32_t one = kei_plain_one(s->source->texture.format);
    size_t picks[4];
    for (size_t c = 0; c < 4; c++)
        picks[c] = (size_t)(strchr(sources, s->source->swizzle[c]) - sources);

    for (size_t i = 0; i < area_of(s); i++) {
        uint32_t samples[] = { 0, 0, 0, one, 0, one };
        for (size_t c = 0; c < info->channels; c++)
            memcpy(&samples[c], s->from + i * info->block_size + c * size, size);
        for (size_t c = 0; c < 4; c++)
            memcpy(s->to + (4 * i + c) * size, &samples[picks[c]], size);
    }
}

void kei_precompressed_swizzle(ke_job *job, kei_precompressed *r)
{
    if (!r->swizzle[0])
        return;
    /* Each kind of number has its formats of one, two and four channels in a row. */
    uint32_t format = r->texture.format;
    while (kei_format_info_of(format)->channels < 4)
        format++;
    transcode(job, r, format, swizzle, NULL);
    if (r->swizzle[3] == '1')
        r->texture.alpha = KE_TEXTURE_OPAQUE;
    else if (r->texture.alpha == KE_TEXTURE_OPAQUE)
        r->texture.alpha = KE_TEXTURE_STRAIGHT;
    memset(r->swizzle, 0, sizeof r->swizzle);
}

static void flip(const surface *s)
{
    const size_t width = s->to_level->width;
    const size_t height = s->to_level->height;
    const size_t size = s->source->texture.block_size;
    for (size_t y = 0; y < height; y++) {
        const size_t from_y = s->source->bottom_up ? height - 1 - y : y;
        for (size_t x = 0; x < width; x++) {
            const size_t from_x = s->source->right_to_left ? width - 1 - x : x;
            memcpy(s->to + (y * width + x) * size, s->from + (from_y * width + from_x) * size,
                   size);
        }
    }
}

void kei_precompressed_flip(ke_job *job, kei_precompressed *r)
{
    if (r->bottom_up || r->right_to_left)
        transcode(job, r, r->texture.format, flip, NULL);
    r->bottom_up = false;
    r->right_to_left = false;
}

/* Primaries ------------------------------------------------------------------------------------ */

static kei_pixel_type pixel_type_of(const kei_precompressed *r)
{
    return r->texture.format == KE_TEXTURE_RGBA8 ? KEI_RGBA8 : KEI_RGBA16F;
}

static void convert_primaries(const surface *s)
{
    const ke_texture_level *level = s->to_level;
    memcpy(s->to, s->from, level->size);
    kei_convert_to_srgb(
        s->context, &(kei_image){ level->width, level->height, pixel_type_of(s->source), s->to });
}

bool kei_precompressed_convert_primaries(ke_job *job, kei_precompressed *r)
{
    const uint32_t format = r->texture.format;
    if (!r->primaries || format != (r->texture.srgb ? KE_TEXTURE_RGBA8 : KE_TEXTURE_RGBA16F))
        return false;
    const kei_colour_space space = { .has_primaries = true, .primaries = *r->primaries };
    kei_converter converter;
    const bool converts =
        kei_open_converter_from(&space, false, pixel_type_of(r), &converter) && converter.needed;
    if (converts)
        transcode(job, r, format, convert_primaries, &converter);
    kei_close_converter(&converter);
    return converts;
}

/* Normals -------------------------------------------------------------------------------------- */

/* Room for a row of blocks. */
typedef struct strip {
    uint8_t *pixels;
    uint8_t *green_blocks;
} strip;

static void normals_to_bc5(const surface *s)
{
    const strip *row = s->context;
    const kei_block_options options = { .format = KEI_BC4,
                                        .quality = KEI_QUALITY_BEST,
                                        .simd = kei_simd_detect() };
    const uint32_t width = s->to_level->width;
    const size_t pitch = s->to_level->row_pitch;
    for (uint32_t y = 0; y < s->to_level->height; y += KEI_BC_SIDE) {
        const uint32_t height = KEI_MIN(s->to_level->height - y, KEI_BC_SIDE);
        const uint8_t *from = s->from + y / KEI_BC_SIDE * pitch;
        uint8_t *to = s->to + y / KEI_BC_SIDE * pitch;
        kei_decode_blocks(KEI_BC3, from, width, height, row->pixels, 4 * (size_t)width);
        for (size_t i = 0; i < (size_t)width * height; i++)
            row->pixels[4 * i] = row->pixels[4 * i + 1];
        kei_encode_blocks(&options, row->pixels, 4 * (size_t)width, width, height,
                          row->green_blocks);
        for (size_t i = 0; i < pitch / BC3_SIZE; i++) {
            memcpy(to + i * BC3_SIZE, from + i * BC3_SIZE, BC4_SIZE);
            memcpy(to + i * BC3_SIZE + BC4_SIZE, row->green_blocks + i * BC4_SIZE, BC4_SIZE);
        }
    }
}

void kei_precompressed_normals_to_bc5(ke_job *job, kei_precompressed *r)
{
    strip row = { ke_job_alloc(job, (size_t)r->texture.width * KEI_BC_SIDE, 4),
                  ke_job_alloc(job, r->texture.levels[0].row_pitch, 1) };
    transcode(job, r, KE_TEXTURE_BC5, normals_to_bc5, &row);
    r->texture.alpha = KE_TEXTURE_OPAQUE;
}
