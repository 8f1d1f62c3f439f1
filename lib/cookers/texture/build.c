#include "cookers/texture/build.h"

#include "blocks/pixels/half.h"
#include "cookers/texture/bands.h"
#include "cookers/texture/hidden.h"
#include "cookers/texture/lighting/prefilter.h"
#include "cookers/texture/volume.h"
#include "runtime/bytes.h"
#include "runtime/error.h"
#include "runtime/texture.h"

/* Each step gives false where memory ran out. */
typedef struct builder {
    ke_job *job;
    const kei_texture_plan *plan;
    kei_mip_chain mips;
    kei_arena layer_memory;
    kei_sky sky;
    bool replaces_hidden_colour;
} builder;

static bool new_image(builder *b, uint32_t width, uint32_t height, kei_image *out)
{
    *out = (kei_image){ width, height, b->plan->type, NULL };
    return kei_image_allocate(&b->layer_memory, out);
}

static bool change_type(builder *b, kei_arena *arena, kei_image *image)
{
    if (image->type == b->plan->type)
        return true;
    const kei_image from = *image;
    image->type = b->plan->type;
    if (from.type == KEI_RGBA16 && image->type == KEI_RGBA8) {
        kei_narrow_pixels(from.type, from.pixels, (size_t)from.width * from.height, image->pixels);
        return true;
    }
    return kei_image_allocate(arena, image) &&
           kei_convert(b->job, &b->mips.curve, &from, &b->mips.curve, image);
}

static bool convert_band(void *context, uint32_t first, uint32_t end)
{
    const kei_texture_work *work = context;
    const kei_image rows = kei_rows_of(&work->pixels, first, end - first);
    kei_convert_to_srgb(&work->converter, &rows);
    return true;
}

static void flip_green(const kei_image *image)
{
    const size_t count = (size_t)image->width * image->height;
    for (size_t i = 0; i < count && image->type == KEI_RGBA8; i++)
        image->pixels[4 * i + 1] ^= UINT8_MAX;
    for (size_t i = 0; i < count && kei_pixel_size(image->type) == 8; i++) {
        uint16_t *green = (uint16_t *)(void *)image->pixels + 4 * i + 1;
        *green = image->type == KEI_RGBA16 ? *green ^ UINT16_MAX
                                           : kei_half_from_float(1 - kei_float_from_half(*green));
    }
}

static bool cut(builder *b, uint32_t layer, kei_image *image)
{
    const kei_layers *layers = &b->plan->layers;
    const kei_image from = *image;
    if (layers->count == 1)
        return true;
    if (!new_image(b, layers->width, layers->height, image))
        return false;
    kei_cut_layer(b->job, &b->mips.transfer, layers, &from, layer, image);
    return true;
}

/* Edges wrap only where the user has asked for a kernel that does so. */
static bool resize(builder *b, kei_image *image)
{
    const kei_texture_plan *plan = b->plan;
    const kei_image from = *image;
    if (from.width == plan->resized_width && from.height == plan->resized_height)
        return true;
    kei_resampling how = b->mips.how;
    if (how.kernel == KEI_KERNEL_BOX)
        how = (kei_resampling){ &b->mips.transfer, plan->resize_kernel, KE_TEXTURE_CLAMP,
                                KE_TEXTURE_CLAMP };
    return new_image(b, plan->resized_width, plan->resized_height, image) &&
           kei_resample(b->job, &how, &from, image);
}

static bool pad(builder *b, kei_image *image)
{
    const ke_texture *texture = &b->plan->texture;
    const kei_image from = *image;
    if (from.width == texture->width && from.height == texture->height)
        return true;
    if (!new_image(b, texture->width, texture->height, image))
        return false;
    for (uint32_t y = 0; y < image->height; y++) {
        memcpy(kei_image_row(image, y), kei_image_row(&from, KEI_MIN(y, from.height - 1)),
               kei_image_stride(&from));
        for (uint32_t x = from.width; x < image->width; x++)
            memcpy(kei_image_pixel(image, x, y), kei_image_pixel(image, x - 1, y),
                   kei_pixel_size(image->type));
    }
    return true;
}

static bool mip_band(void *context, uint32_t first, uint32_t end)
{
    kei_mips_do_rows(context, first, end);
    return true;
}

static bool make_mips(builder *b, uint32_t first, const kei_image *pixels)
{
    kei_mip_chain *chain = &b->mips;
    void *memory = kei_arena_alloc(&b->layer_memory, kei_mips_memory(chain, pixels), 1);
    if (!memory)
        return false;
    kei_mips_begin(chain, pixels, first, first, memory);
    for (kei_mip_pass pass; kei_mips_next_pass(chain, &pass);)
        kei_for_bands(pass.is_ordered ? NULL : b->job, pass.image, mip_band, chain);
    return true;
}

static bool prefilter(builder *b, uint32_t face, const kei_image *top)
{
    const ke_texture *texture = &b->plan->texture;
    kei_image *levels = b->mips.levels;
    levels[0] = *top;
    for (uint32_t i = 1; i < texture->level_count; i++) {
        if (!new_image(b, texture->levels[i].width, texture->levels[i].height, &levels[i]))
            return false;
        const float roughness = (float)i / (float)(texture->level_count - 1);
        kei_prefilter_face(b->job, &b->sky, &b->mips.curve, face, roughness, &levels[i]);
    }
    return true;
}

static bool make_levels(builder *b, const kei_texture_work *work, uint32_t layer,
                        const kei_image *top)
{
    const kei_roughness *roughness = &work->source->roughness;
    if (b->plan->lighting)
        return prefilter(b, layer, top);
    return make_mips(b, work->level, top) &&
           (!roughness->normals.pixels ||
            kei_widen_roughness(roughness, b->mips.levels, b->plan->texture.level_count));
}

/* BC1 has one bit of alpha, and its encoder would set that from a half on. */
static void apply_alpha_test(const kei_mip_chain *chain)
{
    for (uint32_t level = 0; level < chain->level_count; level++) {
        const kei_image *image = &chain->levels[level];
        const size_t size = kei_image_size(image);
        for (size_t i = 3; i < size; i += 4)
            image->pixels[i] = image->pixels[i] >= chain->coverage.passing ? UINT8_MAX : 0;
    }
}

static bool gather_light(builder *b, kei_arena *arena, kei_texture_work *work)
{
    const uint32_t level_count = b->plan->texture.level_count;
    if (!kei_sky_build(arena, &b->mips.curve, &b->plan->layers, &work->pixels,
                       kei_lighting_finest_cell(level_count), &b->sky))
        return false;
    work->irradiance = kei_irradiance_of(&b->sky, level_count);
    return true;
}

static bool build_volume(builder *b, kei_arena *arena, kei_texture_work *work)
{
    const ke_texture *texture = &b->plan->texture;
    kei_image volume = { texture->width, texture->height * texture->depth, b->plan->type, NULL };
    bool has_memory = kei_image_allocate(arena, &volume);
    for (uint32_t z = 0; z < texture->depth && has_memory; z++) {
        kei_image slice = work->pixels;
        has_memory = cut(b, z, &slice) && resize(b, &slice) && pad(b, &slice);
        if (has_memory)
            memcpy(kei_image_row(&volume, (size_t)z * slice.height), slice.pixels,
                   kei_image_size(&slice));
        kei_arena_free(&b->layer_memory);
    }
    return has_memory && kei_encode_volume(&work->encoder, &b->mips.how, &volume);
}

static ke_status build_layer(builder *b, kei_texture_work *work, uint32_t layer, ke_error *err)
{
    const ke_texture *texture = &b->plan->texture;
    const uint32_t first = work->level;
    kei_image top = work->pixels;
    const bool is_shaped = first > 0 || (cut(b, layer, &top) && resize(b, &top) && pad(b, &top));
    if (is_shaped && b->replaces_hidden_colour)
        kei_replace_hidden_colour(&top);
    const bool has_levels = is_shaped && make_levels(b, work, layer, &top);
    if (has_levels && texture->format == KE_TEXTURE_BC1_ALPHA && texture->alpha_cutoff > 0)
        apply_alpha_test(&b->mips);
    const ke_status status =
        has_levels ? kei_encode_layer(&work->encoder, b->mips.levels, first, layer, err)
                   : kei_fail_memory(err);
    kei_arena_free(&b->layer_memory);
    return status;
}

ke_status kei_build_texture(kei_texture_work *work, const kei_texture_options *options,
                            ke_error *err)
{
    const kei_texture_plan *plan = &work->plan;
    kei_arena arena = { 0 };
    builder *b = KEI_NEW(&arena, builder, 1);
    if (!b)
        return kei_fail_memory(err);
    b->job = work->encoder.job;
    b->plan = plan;
    work->encoder.alpha_hides = plan->bleeding == KEI_BLEED_ALL;
    const kei_mip_rules rules = { plan->meaning, options->mip_kernel, plan->bleeding };
    kei_mips_init(&b->mips, &plan->texture, &rules);

    if (plan->to_srgb && work->converter.needed)
        kei_for_bands(b->job, &work->pixels, convert_band, work);
    const bool has_light = !plan->lighting || gather_light(b, &arena, work);
    ke_status status =
        has_light && change_type(b, &arena, &work->pixels) ? KE_OK : kei_fail_memory(err);
    if (status == KE_OK && plan->flip_green)
        flip_green(&work->pixels);
    b->replaces_hidden_colour = status == KE_OK && kei_hidden_colour_is_spare(options, work);
    if (plan->texture.shape == KE_TEXTURE_3D) {
        if (status == KE_OK && !build_volume(b, &arena, work))
            status = kei_fail_memory(err);
    } else {
        for (uint32_t layer = 0; layer < plan->layers.count && status == KE_OK; layer++)
            status = build_layer(b, work, layer, err);
    }
    kei_arena_free(&arena);
    return status;
}
