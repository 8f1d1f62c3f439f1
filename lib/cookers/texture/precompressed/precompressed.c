#include "cookers/texture/precompressed/precompressed.h"

#include "cookers/texture/encode.h"
#include "cookers/texture/plan.h"
#include "cookers/texture/precompressed/normals.h"
#include "cookers/texture/precompressed/recode.h"
#include "cookers/texture/precompressed/transcode.h"
#include "runtime/bytes.h"
#include "runtime/error.h"
#include "runtime/texture.h"

enum {
    LARGEST_SAMPLE = 1024, /* the side of the mip that is looked at, where there are mips */
};

/* Usage ---------------------------------------------------------------------------------------- */

/* The pixels of one mip, where they are of 8 bits and in colour; else none. */
static kei_image sample_of(ke_job *job, const kei_precompressed *r)
{
    kei_precompressed mip = *r;
    uint32_t index = 0;
    while (index + 1 < r->texture.level_count && r->texture.levels[index].width > LARGEST_SAMPLE)
        index++;
    mip.texture.width = r->texture.levels[index].width;
    mip.texture.height = r->texture.levels[index].height;
    mip.texture.shape = KE_TEXTURE_2D;
    mip.texture.layer_count = 1;
    mip.texture.level_count = 1;
    mip.levels[0] = r->levels[index];
    kei_texture_measure(&mip.texture, NULL);

    const kei_format_info *info = kei_format_info_of(r->texture.format);
    if (info->channels < 3 || info->numbers != KEI_UNORM)
        return (kei_image){ 0 };
    if (mip.texture.block_width > 1)
        kei_precompressed_decompress(job, &mip);
    if (mip.texture.format != KE_TEXTURE_RGBA8)
        return (kei_image){ 0 };
    return (kei_image){ mip.texture.width, mip.texture.height, KEI_RGBA8,
                        (uint8_t *)mip.levels[0] };
}

/* What the file says comes after the settings, and before any guess. */
static kei_classification classify(const kei_texture_options *options, const kei_precompressed *r,
                                   const kei_image_stats *stats)
{
    const ke_texture *texture = &r->texture;
    const kei_format_info *info = kei_format_info_of(texture->format);
    const kei_image_header header = {
        .width = texture->width,
        .height = texture->height,
        .type = info->numbers >= KEI_UFLOAT ? KEI_RGBA16F : KEI_RGBA8,
    };
    const kei_classification classification = kei_classify_usage(options, &header, stats);
    if (!kei_usage_is_guessed(options))
        return classification;
    if (texture->usage)
        return (kei_classification){ .usage = texture->usage,
                                     .why = "the file says so",
                                     .is_flat = texture->usage == KE_USAGE_SPRITE,
                                     .is_pixel_art =
                                         texture->sampler.mag_filter == KE_TEXTURE_NEAREST };
    if (r->declares_normals)
        return (kei_classification){ .usage = KE_USAGE_NORMAL, .why = "the file says so" };
    if (texture->srgb && !kei_usage_is_colour(classification.usage))
        return (kei_classification){ .usage = KE_USAGE_COLOR, .why = "its format is sRGB" };
    if (info->channels <= 2 && kei_usage_is_colour(classification.usage))
        return (kei_classification){ .usage = info->channels == 1 ? KE_USAGE_MASK : KE_USAGE_NORMAL,
                                     .why = "its format has that many channels" };
    return classification;
}

/* Also decides where normals keep their X. */
static kei_classification find_usage(ke_job *job, const kei_texture_options *options,
                                     kei_precompressed *r)
{
    const kei_image_stats unseen = {
        .grey = kei_format_info_of(r->texture.format)->channels == 1,
        .channels = { .nearly_grey = true, .has_slopes = true, .normality = KEI_MAYBE_NORMALS },
    };
    const kei_classification by_name = classify(options, r, &unseen);
    const bool known = !kei_usage_is_guessed(options) || r->texture.usage || r->declares_normals;
    const bool may_be_dxt5nm =
        r->texture.format == KE_TEXTURE_BC3 && by_name.usage == KE_USAGE_NORMAL && !r->swizzle[0];
    r->has_x_in_alpha &= may_be_dxt5nm;
    if (r->has_x_in_alpha || r->swizzle[0] || (known && !may_be_dxt5nm))
        return by_name;

    const kei_image sample = sample_of(job, r);
    r->has_x_in_alpha = may_be_dxt5nm && kei_has_x_in_alpha(&sample, known);
    if (known || r->has_x_in_alpha || !sample.pixels)
        return by_name;

    /* Blocks leave any picture with few colours, and what was given mips is meant for a surface. */
    kei_image_stats seen = kei_image_stats_take(job, &sample);
    if (r->texture.block_width > 1)
        seen.style = (kei_style){ 0 };
    const kei_classification classification = classify(options, r, &seen);
    const bool is_surface = r->texture.level_count > 1 && by_name.usage != KE_USAGE_SPRITE;
    if (classification.usage == KE_USAGE_SPRITE && is_surface)
        return (kei_classification){ .usage = KE_USAGE_COLOR, .why = "it is a picture with mips" };
    return classification;
}

/* Changes -------------------------------------------------------------------------------------- */

/* texture.max_size and texture.mips can be met by leaving mips out. */
static void drop_levels(const kei_texture_options *options, kei_precompressed *r)
{
    ke_texture *texture = &r->texture;
    uint32_t first = 0;
    while (options->max_size && first + 1 < texture->level_count &&
           KEI_MAX(texture->width, texture->height) >> first > options->max_size)
        first++;
    texture->width = texture->levels[first].width;
    texture->height = texture->levels[first].height;
    texture->level_count = options->mips == KEI_NO ? 1 : texture->level_count - first;
    for (uint32_t i = 0; i < texture->level_count; i++) {
        texture->levels[i] = texture->levels[first + i];
        r->levels[i] = r->levels[first + i];
        r->layer_strides[i] = r->layer_strides[first + i];
    }
}

/* As `texture.format` spells it. */
static const char *setting_of(uint32_t format)
{
    const bool is_etc2 = format == KE_TEXTURE_ETC2_RGB || format == KE_TEXTURE_ETC2_RGBA;
    return is_etc2 ? "etc2" : ke_texture_format_name(format);
}

static bool is_format(uint32_t asked, uint32_t format)
{
    return strcmp(setting_of(asked), setting_of(format)) == 0;
}

/* A phone with ASTC has ETC2 as well. */
static bool is_in_family(uint32_t format, kei_family family)
{
    if (format <= KE_TEXTURE_BC7)
        return family == KEI_FAMILY_BC;
    return family == KEI_FAMILY_ASTC || (family == KEI_FAMILY_ETC2 && !kei_format_is_astc(format));
}

/* Why a game could not use the blocks as they are; NULL where it can. */
static const char *fault_of_blocks(const kei_texture_options *options, const kei_precompressed *r)
{
    const ke_texture *texture = &r->texture;
    if (texture->block_width == 1)
        return NULL;
    if (options->is_compact)
        return "texture.delivery=compact is for every GPU, and not all have its blocks";
    if (!options->format && !is_in_family(texture->format, options->family))
        return "its blocks are not those of texture.family";
    if (kei_has_partial_bc_blocks(texture))
        return "Direct3D and WebGL refuse BCn whose size is not a multiple of 4";
    if (r->bottom_up || r->right_to_left)
        return "its rows do not start at the top left";
    if (r->primaries &&
        (texture->srgb || kei_format_info_of(texture->format)->numbers >= KEI_UFLOAT))
        return "its colour primaries are not those of sRGB";
    return r->swizzle[0] ? "its KTXswizzle moves channels" : NULL;
}

/* Makes the texture one that a game reads rightly, unless texture.format asks for it as it is. */
static void make_usable(ke_job *job, const kei_texture_options *options, kei_precompressed *r,
                        const char **why)
{
    const ke_texture *texture = &r->texture;
    const char *name = setting_of(texture->format);
    const char *fault = fault_of_blocks(options, r);
    const bool stays = is_format(options->format, texture->format);
    if (fault && stays) {
        ke_job_warning(job, NULL, "it is carried over as %ux%u %s, though %s", texture->width,
                       texture->height, name, fault);
        return;
    }
    if (fault) {
        kei_precompressed_decompress(job, r);
        *why = fault;
        if (r->has_x_in_alpha)
            strcpy(r->swizzle, "ag11");
    } else if (r->has_x_in_alpha && !stays) {
        kei_precompressed_normals_to_bc5(job, r);
        *why = "the precompressed file is DXT5nm, with X in alpha";
    }
    kei_precompressed_swizzle(job, r);
    kei_precompressed_flip(job, r);
    if (r->has_other_primaries && !kei_precompressed_convert_primaries(job, r))
        ke_job_warning(job, NULL,
                       "its colour primaries are not those of sRGB, but are taken to be");
}

/* The product ---------------------------------------------------------------------------------- */

static const char *unmet_setting(const kei_texture_options *options, const ke_texture *texture)
{
    const uint32_t longest = KEI_MAX(texture->width, texture->height);
    if (options->format && !is_format(options->format, texture->format))
        return "texture.format";
    if (options->max_size && longest > options->max_size)
        return "texture.max_size";
    if (options->mips == KEI_YES && texture->level_count == 1 && longest > 1)
        return "texture.mips";
    if (options->shape != KE_TEXTURE_2D && !(options->shape & texture->shape))
        return "texture.shape";
    if (options->fit != KEI_FIT_KEEP && (texture->width % 4 != 0 || texture->height % 4 != 0))
        return "texture.fit";
    if (options->colour_key)
        return "texture.color_key";
    if (options->premultiply && texture->alpha == KE_TEXTURE_STRAIGHT &&
        kei_usage_is_colour(texture->usage))
        return "texture.premultiply";
    return options->flip_green && texture->usage == KE_USAGE_NORMAL ? "texture.flip_green" : NULL;
}

static void copy_levels(const kei_precompressed *r, const kei_texture_product *product)
{
    const ke_texture *texture = &product->texture;
    for (uint32_t i = 0; i < texture->level_count; i++)
        for (uint32_t layer = 0; layer < texture->layer_count; layer++)
            memcpy(product->file + kei_level_offset(texture, i, layer),
                   r->levels[i] + layer * r->layer_strides[i], texture->levels[i].size);
}

/* Decoded blocks are a large download, unless they can be coded again. */
static ke_status finish_decoded(ke_job *job, const kei_texture_options *options,
                                uint32_t own_format, kei_texture_product *product, ke_error *err)
{
    ke_texture decoded = product->texture;
    decoded.data = product->file;
    kei_compact_plan plan;
    kei_image top;
    if (options->is_compact && kei_plan_recoding(job, options, &decoded, &plan, &top))
        return kei_make_compact(job, &plan, options->quality, &top, product, err);
    if (options->family != KEI_FAMILY_PLAIN)
        ke_job_note(job, NULL,
                    "it is shipped uncompressed at %ux%u, because %s; cook the image that it was "
                    "made from, or keep it with texture.format=%s",
                    decoded.width, decoded.height, product->format_why, setting_of(own_format));
    return KE_OK;
}

static void add_way_out(ke_error *err)
{
    const ke_error cause = *err;
    kei_error_set(err, cause.status,
                  "%s; cook the image that it was made from, or ship it with type=raw",
                  cause.message);
}

ke_status kei_cook_precompressed(ke_job *job, const kei_texture_options *options,
                                 kei_texture_product *out, ke_error *err)
{
    kei_precompressed r;
    ke_status status = kei_read_precompressed(job, &r, err);
    if (status == KE_ERR_UNSUPPORTED)
        add_way_out(err);
    if (status != KE_OK)
        return status;

    const char *format_why = "it is carried over from a precompressed file";
    kei_classification *classification = ke_job_alloc(job, 1, sizeof *classification);
    drop_levels(options, &r);
    kei_precompressed_unpack(job, &r);
    *classification = find_usage(job, options, &r);
    if (!kei_usage_is_colour(classification->usage)) {
        r.has_other_primaries = false;
        r.primaries = NULL;
    }
    const ke_texture own = r.texture;
    make_usable(job, options, &r, &format_why);

    *out = (kei_texture_product){ .texture = r.texture,
                                  .container = options->container,
                                  .usage_why = classification->why,
                                  .format_why = format_why };
    ke_texture *texture = &out->texture;
    const kei_format_info *info = kei_format_info_of(texture->format);
    texture->usage = classification->usage;
    if (!r.declares_srgb || !kei_usage_is_guessed(options))
        texture->srgb = kei_usage_is_colour(texture->usage) && info->vk[1] != 0;
    if (info->channels < 4)
        texture->alpha = KE_TEXTURE_OPAQUE;
    kei_plan_sampler(options, classification, texture);
    status = kei_container_lay_out(options->container, texture, &out->size, err);
    if (status != KE_OK)
        return status;

    const char *unmet = unmet_setting(options, texture);
    if (unmet)
        ke_job_warning(job, NULL, "%s is not met: a precompressed %s texture is not encoded again",
                       unmet, info->name);
    out->file = ke_job_alloc(job, out->size, 1);
    copy_levels(&r, out);
    const bool is_decoded = own.block_width > 1 && texture->block_width == 1;
    return is_decoded ? finish_decoded(job, options, own.format, out, err) : KE_OK;
}
