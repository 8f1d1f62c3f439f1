/* The texture cooker: read, measure, plan, build, emit. man/textures.md is its guide. */

#include "build_config.h"
#include "cookers/texture/precompressed/file.h"
#include "cookers/texture/precompressed/precompressed.h"
#include "cookers/texture/preview.h"
#include "cookers/texture/sources/recipe.h"
#include "cookers/texture/stream.h"
#include "runtime/bytes.h"
#include "runtime/error.h"
#include "transcode/compact/view.h"

#include <stdio.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

/* Keyed pixels become transparent black, so that no filter brings the key's colour back. */
static void apply_colour_key(const kei_image *image, uint32_t key)
{
    const size_t size = kei_pixel_size(image->type);
    for (size_t i = 0; i < (size_t)image->width * image->height; i++) {
        uint8_t *pixel = image->pixels + i * size;
        uint8_t narrowed[4];
        if (image->type != KEI_RGBA8)
            kei_narrow_pixels(image->type, pixel, 1, narrowed);
        if (kei_load_u32(image->type == KEI_RGBA8 ? pixel : narrowed) == key)
            memset(pixel, 0, size);
    }
}

static ke_status decode_file(const kei_image_header *header, kei_arena *arena,
                             kei_texture_work *work, ke_error *err)
{
    kei_image_sink sink = { .image = work->pixels };
    const ke_status status = kei_image_read(ke_job_source(work->encoder.job), header, &sink, err);
    if (status != KE_OK)
        return status;
    work->pixels = sink.image;
    work->warning = sink.warning;
    work->has_clamped = sink.has_clamped;
    return kei_image_orient(arena, &work->pixels, header->orientation) ? KE_OK
                                                                       : kei_fail_memory(err);
}

/* `header` is that of the image as it is stored. */
static ke_status read_pixels(const kei_image_header *header, kei_pixel_type type, kei_arena *arena,
                             kei_texture_work *work, ke_error *err)
{
    work->pixels = (kei_image){ header->width, header->height, type, NULL };
    if (!kei_image_allocate(arena, &work->pixels))
        return kei_fail_memory(err);
    if (!work->source->read)
        return decode_file(header, arena, work, err);
    kei_read_texture_source(work->encoder.job, work->source, &work->pixels);
    return KE_OK;
}

/* Few images need them, so reading those twice costs less than twice the memory for all. */
static bool needs_full_floats(const kei_texture_work *work)
{
    return work->plan.type == KEI_RGBA32F ? work->header.has_full_floats
                                          : work->plan.lighting && work->has_clamped;
}

/* The ordinary way: all the pixels first, and then the plan. */
static ke_status read_whole(const kei_texture_options *options, kei_arena *arena,
                            kei_texture_work *work, ke_error *err)
{
    ke_job *job = work->encoder.job;
    const kei_image_header stored = work->header;
    const kei_pixel_type type =
        work->converter.needed ? stored.type : kei_type_to_decode(options, &stored);
    ke_status status = read_pixels(&stored, type, arena, work, err);
    if (status != KE_OK)
        return status;
    if (options->colour_key)
        apply_colour_key(&work->pixels, options->colour_key);

    work->header.width = work->pixels.width;
    work->header.height = work->pixels.height;
    work->stats = kei_image_stats_take(job, &work->pixels);
    status = kei_plan_texture(options, &work->header, &work->stats, &work->plan, err);
    if (status == KE_OK && needs_full_floats(work)) {
        kei_arena_free(arena);
        status = read_pixels(&stored, KEI_RGBA32F, arena, work, err);
    }
    if (status == KE_OK)
        work->encoder.file = ke_job_alloc(job, work->plan.file_size, 1);
    return status;
}

static kei_encoder new_encoder(ke_job *job, const kei_texture_options *options,
                               const kei_texture_work *work)
{
    return (kei_encoder){ .job = job,
                          .texture = &work->plan.texture,
                          .quality = options->quality,
                          .simd = kei_simd_detect() };
}

static ke_status make_work(ke_job *job, const kei_texture_options *options, kei_texture_work *work,
                           ke_error *err)
{
    /* The pixels go before the product is copied, which lowers the peak of memory. */
    kei_arena pixels = { 0 };
    work->encoder = new_encoder(job, options, work);
    ke_status status = kei_stream_texture(options, &pixels, work, err);
    if (status == KE_OK && work->level == 0) {
        kei_arena_free(&pixels);
        work->encoder = new_encoder(job, options, work);
        status = read_whole(options, &pixels, work, err);
    }
    if (status == KE_OK)
        status = kei_build_texture(work, options, err);
    kei_encoder_close(&work->encoder);
    kei_arena_free(&pixels);
    return status;
}

static bool loses_too_much(const kei_texture_options *options, const kei_texture_work *work)
{
    const double psnr = kei_encoder_psnr(&work->encoder);
    return !options->format && psnr > 0 && psnr < KEI_PSNR_FLOOR;
}

/* Few images fall below the floor, so starting again costs less than keeping pixels for it. */
static ke_status make_good_work(ke_job *job, kei_texture_options options, kei_texture_work *work,
                                ke_error *err)
{
    const kei_texture_work blank = *work;
    ke_status status = make_work(job, &options, work, err);
    while (status == KE_OK && loses_too_much(&options, work)) {
        options.upgrades++;
        *work = blank;
        status = make_work(job, &options, work, err);
    }
    return status;
}

/* glTF and the modelling programs take a model's image as it is stored, unless it has floats. */
static bool heeds_colour_space(const kei_texture_options *options, const kei_image_header *header)
{
    const ke_texture_usage known = options->usage ? options->usage : options->slot;
    const bool is_models = options->slot && !options->orient;
    return (!known || kei_usage_is_colour(known)) && (!is_models || header->type == KEI_RGBA16F);
}

static ke_status make_compact(ke_job *job, const kei_texture_options *options,
                              const kei_texture_work *work, kei_texture_product *product,
                              ke_error *err)
{
    const ke_texture *texture = &work->plan.texture;
    const kei_image top = { texture->width, texture->height * texture->layer_count, work->plan.type,
                            work->encoder.file + texture->levels[0].offset };
    return kei_make_compact(job, &work->plan.compact, options->quality, &top, product, err);
}

static ke_status cook_image(ke_job *job, const kei_texture_options *options,
                            const kei_texture_source *source, kei_texture_product *out,
                            ke_error *err)
{
    const ke_bytes file = ke_job_source(job);
    kei_texture_work *work = ke_job_alloc(job, 1, sizeof *work);
    work->source = source;
    work->header = source->header;
    ke_status status = source->read ? KE_OK : kei_image_probe(file, &work->header, err);
    if (!options->orient)
        work->header.orientation = 1;
    if (status == KE_OK && !source->read && heeds_colour_space(options, &work->header))
        status = kei_open_converter(file, &work->header, work->header.type, &work->converter, err);
    if (status == KE_OK)
        status = make_good_work(job, *options, work, err);
    if (status == KE_OK && work->warning)
        ke_job_warning(job, NULL, "%s", work->warning);
    if (status == KE_OK && work->plan.to_srgb && work->converter.warning)
        ke_job_warning(job, NULL, "%s", work->converter.warning);
    work->plan.compact.is_jpeg &= !(work->plan.to_srgb && work->converter.needed);
    kei_close_converter(&work->converter);
    if (status != KE_OK)
        return status;

    kei_report_losses(job, &work->plan, &work->header, &work->stats);
    *out = (kei_texture_product){
        .texture = work->plan.texture,
        .container = options->container,
        .file = work->encoder.file,
        .size = work->plan.file_size,
        .usage_why = source->usage_why ? source->usage_why : work->plan.classification.why,
        .format_why = work->plan.format_why,
        .psnr = kei_encoder_psnr(&work->encoder),
        .irradiance = options->lighting ? &work->irradiance : NULL,
    };
    return work->plan.is_compact ? make_compact(job, options, work, out, err) : KE_OK;
}

static ke_status cook(ke_job *job)
{
    kei_texture_options options;
    kei_texture_source source;
    if (kei_read_texture_options(job, &options) != KE_OK ||
        kei_open_texture_source(job, &options, &source) != KE_OK)
        return KE_ERR_ASSET;
    const bool is_precompressed = !source.read && kei_is_precompressed(ke_job_source(job));
    if (is_precompressed && options.lighting)
        return ke_job_error(job, NULL,
                            "texture.lighting needs an image such as HDR or EXR, and this is a "
                            "finished texture");

    kei_texture_product product;
    ke_error err;
    const ke_status status = is_precompressed
                                 ? kei_cook_precompressed(job, &options, &product, &err)
                                 : cook_image(job, &options, &source, &product, &err);
    if (status != KE_OK)
        return ke_job_error(job, NULL, "%s", err.message);
    return kei_emit_texture(job, &product);
}

static void describe_libraries(void *user, char *text, size_t size)
{
    (void)user;
    snprintf(text, size, "bcn %d zstd %u libpng %s zlib %s ", KEI_BLOCKS_VERSION,
             ZSTD_versionNumber(), kei_small_png_version(), zlibVersion());
    const size_t used = strlen(text);
    kei_image_describe_libraries(text + used, size - used);
}

static void describe_rare_libraries(void *user, char *text, size_t size)
{
    (void)user;
#ifdef KE_HAVE_ASTCENC
    snprintf(text, size, "astcenc %s", KE_ASTCENC_VERSION);
#else
    snprintf(text, size, "no astcenc");
#endif
}

static ke_status view(kei_arena *arena, ke_bytes product, ke_texture *out, ke_error *err)
{
    if (kei_is_compact(product))
        return kei_expand_compact(arena, product, UINT32_MAX, out, err);
    return ke_texture_view(product.data, product.size, out, err);
}

static bool is_irradiance(const ke_product *product)
{
    return strcmp(product->type, "irradiance") == 0;
}

static bool is_png(const ke_product *product)
{
    return kei_bytes_start_with(product->bytes, "\x89PNG");
}

static ke_status check(const ke_product *product, ke_error *err)
{
    if (is_irradiance(product))
        return ke_irradiance_view(product->bytes.data, product->bytes.size, &(ke_irradiance){ 0 },
                                  err);
    kei_arena arena = { 0 };
    ke_texture texture;
    kei_image image;
    const ke_status status = is_png(product)
                                 ? kei_image_decode(&arena, product->bytes, 0, &image, err)
                                 : view(&arena, product->bytes, &texture, err);
    kei_arena_free(&arena);
    return status;
}

static ke_status decode(const ke_product *product, ke_decoding *decoding, ke_error *err)
{
    if (is_irradiance(product))
        return kei_decode_irradiance(product->bytes, decoding, err);
    if (is_png(product))
        return KE_OK;
    kei_arena arena = { 0 };
    ke_texture texture;
    ke_status status = view(&arena, product->bytes, &texture, err);
    if (status != KE_OK) {
        kei_arena_free(&arena);
        return status;
    }

    kei_image image;
    ke_bytes png;
    status = kei_preview_texture(&arena, &texture, 0, texture.layer_count * texture.depth, true,
                                 &image, err);
    if (status == KE_OK)
        status = kei_image_encode_png(&arena, &image, &png, err);
    if (status == KE_OK)
        status = decoding->write(decoding, "png", png, err);
    kei_arena_free(&arena);
    /* What has no decoder is written as it is. */
    return status == KE_ERR_UNSUPPORTED ? KE_OK : status;
}

static uint64_t size_limit(const char *extension)
{
    return kei_word_index("ketexture cube r16 r32", extension) >= 0 ? KEI_JSON_FILE_LIMIT : 0;
}

const ke_cooker kei_texture_cooker = {
    .struct_size = sizeof(ke_cooker),
    .name = "texture",
    .extensions =
        "png jpg jpeg jfif tga bmp psd gif webp hdr exr tif tiff dds ktx2 ketexture cube r16 r32",
    .version = 14,
    .settings = kei_texture_settings,
    .setting_count = KEI_TEXTURE_SETTING_COUNT,
    .analyse = kei_analyse_recipe,
    .analysed_extensions = "ketexture",
    .cook = cook,
    .other_types = "irradiance",
    .describe_libraries = describe_libraries,
    .describe_rare_libraries = describe_rare_libraries,
    .check = check,
    .decode = decode,
    .cost = 20,
    .size_limit = size_limit,
};
