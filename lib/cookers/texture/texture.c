/* The texture cooker: read, survey, plan, build, emit. man/textures.md is its guide. */
#include "cookers/builtin.h"

#include "cookers/texture/build.h"
#include "cookers/texture/head_start.h"
#include "cookers/texture/preview.h"
#include "cookers/texture/ready.h"
#include "runtime/error.h"

#include <stdio.h>

/* What is known of the source once it is decoded. */
typedef struct source {
    kei_image_header header; /* with the size of the upright image */
    kei_image image;
    kei_head_start head_start;
} source;

static ke_status read_source(ke_job *job, const kei_texture_options *options, kei_arena *arena,
                             source *out, ke_error *err)
{
    const ke_bytes file = ke_job_source(job);
    kei_image_header *header = &out->header;
    ke_status status = kei_image_probe(file, header, err);
    if (status != KE_OK)
        return status;

    const unsigned orientation = options->orient ? header->orientation : 1;
    kei_image_sink sink = {
        .image = { header->width, header->height, kei_type_to_decode(options, header), NULL },
    };
    if (!kei_image_allocate(arena, &sink.image))
        return kei_fail_memory(err);
    status = orientation == 1
                 ? kei_read_with_head_start(job, options, header, &sink, &out->head_start, err)
                 : kei_image_read(file, header, &sink, err);
    if (status != KE_OK)
        return status;
    if (sink.warning)
        ke_job_warning(job, NULL, "%s", sink.warning);

    if (!kei_image_orient(arena, &sink.image, orientation))
        return kei_fail_memory(err);
    out->image = sink.image;
    header->width = sink.image.width;
    header->height = sink.image.height;
    return KE_OK;
}

static ke_status cook_image(ke_job *job, const kei_texture_options *options, kei_arena *arena,
                            kei_texture_product *out, ke_error *err)
{
    source from = { 0 };
    ke_status status = read_source(job, options, arena, &from, err);
    if (status != KE_OK)
        return status;

    const kei_survey survey = kei_survey_image(job, &from.image);
    kei_texture_plan *plan = ke_job_alloc(job, 1, sizeof *plan);
    status = kei_plan_texture(options, &from.header, &survey, plan, err);
    if (status != KE_OK)
        return status;
    kei_report_losses(job, plan, &from.header, &survey);

    const bool has_head_start = kei_head_start_serves(&from.head_start, plan);
    kei_encoder encoder = {
        .job = job,
        .texture = &plan->texture,
        .file = has_head_start ? from.head_start.file : ke_job_alloc(job, plan->file_size, 1),
        .bands_done = has_head_start ? from.head_start.bands_done : NULL,
        .quality = options->quality,
        .simd = kei_simd_detect(),
    };
    status = kei_build_texture(plan, options->mip_kernel, from.image, &encoder, err);
    kei_encoder_close(&encoder);
    *out = (kei_texture_product){
        .texture = plan->texture,
        .container = options->container,
        .file = encoder.file,
        .size = plan->file_size,
        .usage_why = plan->verdict.why,
        .format_why = plan->format_why,
        .squared_error = encoder.squared_error,
        .samples = encoder.samples,
    };
    return status;
}

static ke_status cook(ke_job *job)
{
    const kei_texture_options options = kei_texture_options_of(job);
    const char *kind = kei_image_sniff(ke_job_source(job));
    const bool is_dds = kind && strcmp(kind, "dds") == 0;
    const bool is_ready = is_dds || (kind && strcmp(kind, "ktx2") == 0);

    /* The pixels go before the product is copied, which lowers the peak of memory. */
    kei_arena pixels = { 0 };
    kei_texture_product product;
    ke_error err;
    const ke_status status = is_ready ? kei_carry_over(job, &options, is_dds, &product, &err)
                                      : cook_image(job, &options, &pixels, &product, &err);
    kei_arena_free(&pixels);
    if (status != KE_OK)
        return ke_job_error(job, NULL, "%s", err.message);
    return kei_emit_texture(job, &product);
}

static void describe_libraries(char *text, size_t size)
{
    snprintf(text, size, "bcn %d astcenc %s", KEI_BCN_VERSION, KE_ASTCENC_VERSION);
    kei_image_describe_libraries(text, size);
}

static ke_status check(const ke_product *product, ke_error *err)
{
    ke_texture texture;
    return ke_texture_view(product->bytes.data, product->bytes.size, &texture, err);
}

static ke_status decode(const ke_product *product, ke_decoding *decoding, ke_error *err)
{
    ke_texture texture;
    ke_status status = ke_texture_view(product->bytes.data, product->bytes.size, &texture, err);
    if (status != KE_OK)
        return status;

    kei_arena arena = { 0 };
    kei_image image;
    ke_bytes png;
    status = kei_preview_texture(&arena, &texture, 0, texture.layer_count, true, &image, err);
    if (status == KE_OK)
        status = kei_image_encode_png(&arena, &image, &png, err);
    if (status == KE_OK)
        status = decoding->write(decoding, "png", png, err);
    kei_arena_free(&arena);
    /* What has no decoder is written as it is. */
    return status == KE_ERR_UNSUPPORTED ? KE_OK : status;
}

const ke_cooker kei_texture_cooker = {
    .struct_size = sizeof(ke_cooker),
    .name = "texture",
    .extensions = "png jpg jpeg jfif tga bmp psd gif webp hdr exr dds ktx2",
    .version = 1,
    .settings = kei_texture_settings,
    .setting_count = KEI_TEXTURE_SETTING_COUNT,
    .cook = cook,
    .describe_libraries = describe_libraries,
    .check = check,
    .decode = decode,
    .cost = 30,
};
