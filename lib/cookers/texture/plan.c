#include "cookers/texture/plan.h"

#include "blocks/texture_formats.h"
#include "cookers/texture/lighting/prefilter.h"
#include "runtime/bytes.h"
#include "runtime/texture.h"

enum {
    LARGE_AREA = 512 * 512,
};

/* What a texture must hold. */
typedef enum need {
    NEED_COLOUR,
    NEED_DATA,
    NEED_WHOLE_NORMALS,
    NEED_NORMALS,
    NEED_ONE_CHANNEL,
    NEED_LIGHT,
} need;

static const struct {
    ke_texture_format formats[4]; /* for each kei_family */
    const char *why;
} usual[] = {
    [NEED_COLOUR] = { { KE_TEXTURE_BC7, KE_TEXTURE_ASTC_6X6, KE_TEXTURE_ETC2_RGB,
                        KE_TEXTURE_RGBA8 },
                      "the usual one for colour" },
    [NEED_DATA] = { { KE_TEXTURE_BC7, KE_TEXTURE_ASTC_5X5, KE_TEXTURE_ETC2_RGB, KE_TEXTURE_RGBA8 },
                    "the usual one for several channels of data" },
    [NEED_WHOLE_NORMALS] = { { KE_TEXTURE_BC7, KE_TEXTURE_ASTC_4X4, KE_TEXTURE_ETC2_RGB,
                               KE_TEXTURE_RGBA8 },
                             "it has alpha, or a blue that X and Y would not rebuild" },
    [NEED_NORMALS] = { { KE_TEXTURE_BC5, KE_TEXTURE_ASTC_4X4, KE_TEXTURE_EAC_RG11, KE_TEXTURE_RG8 },
                       "the usual one for normals" },
    [NEED_ONE_CHANNEL] = { { KE_TEXTURE_BC4, KE_TEXTURE_ASTC_6X6, KE_TEXTURE_EAC_R11,
                             KE_TEXTURE_R8 },
                           "the usual one for a single channel" },
    [NEED_LIGHT] = { { KE_TEXTURE_BC6H, KE_TEXTURE_RGBA16F, KE_TEXTURE_RGBA16F,
                       KE_TEXTURE_RGBA16F },
                     "the usual one for high dynamic range" },
};

/* The inputs of a plan. */
typedef struct facts {
    const kei_texture_options *options;
    const kei_image_header *header;
    const kei_image_stats *stats;
} facts;

static kei_pixel_type type_for(uint32_t format)
{
    const kei_format_info *info = kei_format_info_of(format);
    if (format == KE_TEXTURE_R32F)
        return KEI_RGBA32F;
    if (info->numbers == KEI_UFLOAT || info->numbers == KEI_SFLOAT)
        return KEI_RGBA16F;
    return format == KE_TEXTURE_R16 || format == KE_TEXTURE_RGBA16 ? KEI_RGBA16 : KEI_RGBA8;
}

kei_pixel_type kei_type_to_decode(const kei_texture_options *options,
                                  const kei_image_header *header)
{
    if (header->type != KEI_RGBA16)
        return header->type;
    if (options->format)
        return type_for(options->format) == KEI_RGBA8 ? KEI_RGBA8 : KEI_RGBA16;
    const bool may_keep_depth = kei_usage_is_guessed(options) || options->usage == KE_USAGE_DATA ||
                                options->usage == KE_USAGE_MASK || options->usage == KE_USAGE_HDR ||
                                options->lighting || options->shape == KE_TEXTURE_3D;
    return may_keep_depth ? KEI_RGBA16 : KEI_RGBA8;
}

/* Format --------------------------------------------------------------------------------------- */

static bool has_blue_of_its_own(const kei_image_stats *stats)
{
    return !stats->channels.blue_is_z && stats->channels.normality != KEI_TWO_CHANNELS;
}

static need need_of(const facts *f, uint32_t usage)
{
    const bool is_single = kei_image_stats_is_single(f->stats);
    switch (usage) {
    case KE_USAGE_NORMAL:
        return kei_usage_is_guessed(f->options) &&
                       (kei_image_stats_has_alpha(f->stats) || has_blue_of_its_own(f->stats))
                   ? NEED_WHOLE_NORMALS
                   : NEED_NORMALS;
    case KE_USAGE_MASK:
        /* A material's slot reads red alone, whatever the other channels hold. */
        return is_single || !f->options->usage ? NEED_ONE_CHANNEL : NEED_DATA;
    case KE_USAGE_DATA:
        return NEED_DATA;
    case KE_USAGE_HDR:
        return NEED_LIGHT;
    default:
        return NEED_COLOUR;
    }
}

static void pick(kei_texture_plan *plan, ke_texture_format format, const char *why)
{
    plan->texture.format = format;
    plan->format_why = why;
}

/* No 16-bit format is decoded from sRGB by the GPU, so such a picture becomes linear floats. */
static ke_texture_format plain_format(const facts *f, const kei_classification *classification)
{
    const need wanted = need_of(f, classification->usage);
    const bool is_single = kei_image_stats_is_single(f->stats);
    const bool is_number = wanted == NEED_ONE_CHANNEL || wanted == NEED_DATA;
    if (f->header->has_full_floats && is_single && is_number && !f->options->slot)
        return KE_TEXTURE_R32F;
    if (f->header->type == KEI_RGBA16F && wanted != NEED_COLOUR)
        return wanted == NEED_ONE_CHANNEL ? KE_TEXTURE_R16F : KE_TEXTURE_RGBA16F;
    if (classification->is_deep && kei_usage_is_colour(classification->usage))
        return KE_TEXTURE_RGBA16F;
    if (classification->is_deep)
        return is_single ? KE_TEXTURE_R16 : KE_TEXTURE_RGBA16;
    return usual[wanted].formats[KEI_FAMILY_PLAIN];
}

/* Another engine expects every channel of the source, and knows none to be rebuilt. */
static bool choose_png_format(const facts *f, kei_texture_plan *plan)
{
    if (f->header->type == KEI_RGBA16F || plan->classification.usage == KE_USAGE_HDR)
        return false;
    pick(plan, plan->classification.is_deep ? KE_TEXTURE_RGBA16 : KE_TEXTURE_RGBA8,
         "texture.container is png");
    return true;
}

static void choose_auto_format(const facts *f, kei_texture_plan *plan)
{
    const uint32_t usage = plan->classification.usage;
    const need wanted = need_of(f, usage);
    const ke_texture_format plain = plain_format(f, &plan->classification);
    const bool is_float = f->header->type == KEI_RGBA16F;
    if (plan->classification.exact)
        pick(plan, plain, plan->classification.exact);
    else if (is_float && (wanted == NEED_DATA || wanted == NEED_ONE_CHANNEL))
        pick(plan, plain, "data that comes as floats stays so");
    else if (wanted == NEED_LIGHT && kei_image_stats_has_alpha(f->stats))
        pick(plan, plain, "no compressed format has both alpha and such a range");
    else
        pick(plan, usual[wanted].formats[f->options->family], usual[wanted].why);

    for (unsigned i = 0; i < f->options->upgrades; i++) {
        const bool has_finer_blocks = kei_format_is_large_astc(plan->texture.format);
        pick(plan, has_finer_blocks ? KE_TEXTURE_ASTC_4X4 : plain, "the usual one loses too much");
    }
}

static void choose_format(const facts *f, kei_texture_plan *plan)
{
    const ke_texture_format format = f->options->format;
    const bool has_holes =
        kei_image_stats_has_alpha(f->stats) && kei_usage_is_colour(plan->classification.usage);
    if (format)
        pick(plan, format == KE_TEXTURE_BC1 && has_holes ? KE_TEXTURE_BC1_ALPHA : format,
             "texture.format says so");
    else if (f->options->container != KEI_PNG || !choose_png_format(f, plan))
        choose_auto_format(f, plan);
    if (plan->texture.format == KE_TEXTURE_ETC2_RGB && kei_image_stats_has_alpha(f->stats))
        plan->texture.format = KE_TEXTURE_ETC2_RGBA;
}

/* Size ----------------------------------------------------------------------------------------- */

static uint32_t scaled(uint32_t side, uint32_t limit, uint32_t longest)
{
    return KEI_MAX((side * limit + longest / 2) / longest, 1u);
}

/* The next multiple of 4, or the one before where that would pass the limit. */
static uint32_t whole_blocks(uint32_t side, uint32_t limit)
{
    const uint32_t up = (side + KEI_BC_SIDE - 1) / KEI_BC_SIDE * KEI_BC_SIDE;
    if (limit == 0 || up <= limit)
        return up;
    return side < KEI_BC_SIDE ? side : up - KEI_BC_SIDE;
}

static void choose_size(const kei_texture_options *options, kei_texture_plan *plan)
{
    uint32_t width = plan->layers.width;
    uint32_t height = plan->layers.height;
    const uint32_t longest = KEI_MAX(width, height);
    const bool shrinks = options->max_size != 0 && longest > options->max_size;
    if (shrinks) {
        width = scaled(width, options->max_size, longest);
        height = scaled(height, options->max_size, longest);
    }

    /* Shrinking must not leave a size that BCn cannot have. */
    const bool keeps_blocks = shrinks && kei_format_is_bc(plan->texture.format);
    const bool fits = options->fit != KEI_FIT_KEEP || keeps_blocks;
    const bool pads = options->fit == KEI_FIT_PAD;
    ke_texture *texture = &plan->texture;
    texture->width = fits ? whole_blocks(width, options->max_size) : width;
    texture->height = fits ? whole_blocks(height, options->max_size) : height;
    plan->resized_width = pads ? KEI_MIN(width, texture->width) : texture->width;
    plan->resized_height = pads ? KEI_MIN(height, texture->height) : texture->height;
}

/* The rest ------------------------------------------------------------------------------------- */

static bool granted(kei_tristate setting, bool usually)
{
    return setting == KEI_AUTO ? usually : setting == KEI_YES;
}

void kei_plan_sampler(const kei_texture_options *options, const kei_classification *classification,
                      ke_texture *texture)
{
    const bool has_edges = classification->is_flat || texture->shape >= KE_TEXTURE_CUBE;
    const unsigned usual_wrap = has_edges ? KE_TEXTURE_CLAMP : KE_TEXTURE_REPEAT;
    const bool is_nearest = options->sampling ? options->sampling == KEI_SAMPLING_NEAREST
                                              : classification->is_pixel_art;
    const bool blends_mips = !is_nearest && options->sampling != KEI_SAMPLING_BILINEAR;

    ke_texture_sampler *sampler = &texture->sampler;
    sampler->wrap_u = (uint8_t)(options->wrap_u ? options->wrap_u - 1 : usual_wrap);
    sampler->wrap_v = options->wrap_v ? (uint8_t)(options->wrap_v - 1) : sampler->wrap_u;
    sampler->mag_filter = is_nearest ? KE_TEXTURE_NEAREST : KE_TEXTURE_LINEAR;
    sampler->min_filter = sampler->mag_filter;
    sampler->mip_filter = blends_mips ? KE_TEXTURE_LINEAR : KE_TEXTURE_NEAREST;
    sampler->anisotropy = options->anisotropy;
    if (options->anisotropy == 0)
        sampler->anisotropy = blends_mips && texture->level_count > 1 ? 8 : 1;
}

/* Black or white says nothing, but any other hidden colour may be data that no rule has told of. */
static kei_bleeding choose_bleeding(const facts *f, const kei_texture_plan *plan)
{
    const kei_texture_options *options = f->options;
    const bool has_mips = plan->texture.level_count > 1;
    const bool has_blocks = kei_format_info_of(plan->texture.format)->block_side > 1;
    const bool may_be_data = kei_usage_is_guessed(options) && f->stats->hides_colour &&
                             options->alpha_cutoff == 0 && options->bleed == KEI_AUTO;
    if (!plan->meaning.weighted || !f->stats->has_hidden || options->premultiply ||
        !granted(options->bleed, has_mips || has_blocks))
        return KEI_BLEED_NONE;
    if (may_be_data)
        return has_mips ? KEI_BLEED_MIP_EDGES : KEI_BLEED_NONE;
    return KEI_BLEED_ALL;
}

static void choose_steps(const facts *f, kei_texture_plan *plan)
{
    const kei_texture_options *options = f->options;
    ke_texture *texture = &plan->texture;
    const kei_format_info *info = kei_format_info_of(texture->format);
    const bool is_colour = kei_usage_is_colour(texture->usage);
    const bool is_normal = texture->usage == KE_USAGE_NORMAL;
    const bool keeps_alpha = kei_image_stats_has_alpha(f->stats) && info->channels == 4;
    const bool is_opacity = keeps_alpha && is_colour && options->opacity;
    const bool has_mips = granted(options->mips, !plan->classification.is_flat);

    texture->srgb = is_colour && info->vk[1] != 0;
    texture->level_count =
        has_mips ? kei_full_level_count(texture->width, KEI_MAX(texture->height, texture->depth))
                 : 1;
    if (options->lighting)
        texture->level_count = kei_lighting_level_count(texture->width);
    texture->alpha = keeps_alpha ? KE_TEXTURE_STRAIGHT : KE_TEXTURE_OPAQUE;
    if (is_opacity && options->premultiply)
        texture->alpha = KE_TEXTURE_PREMULTIPLIED;
    texture->alpha_cutoff = keeps_alpha ? options->alpha_cutoff : 0;
    kei_plan_sampler(options, &plan->classification, texture);

    plan->type = type_for(texture->format);
    plan->meaning = (kei_meaning){
        .srgb = texture->srgb || (is_colour && kei_is_float(plan->type)),
        .weighted = is_opacity,
        .normal = is_normal && f->stats->channels.normality != KEI_TWO_CHANNELS &&
                  !(kei_usage_is_guessed(options) && has_blue_of_its_own(f->stats)),
    };
    plan->to_srgb = is_colour && !plan->classification.may_be_data;
    plan->flip_green = is_normal && options->flip_green;
    plan->resize_kernel = plan->classification.is_pixel_art ? KEI_KERNEL_BOX : KEI_KERNEL_SHARP;
    plan->bleeding = choose_bleeding(f, plan);
    plan->lighting = options->lighting;
}

/* Compact -------------------------------------------------------------------------------------- */

static bool keeps_jpeg(const facts *f, const kei_texture_plan *plan)
{
    const kei_image_header *header = f->header;
    const ke_texture *texture = &plan->texture;
    return f->options->is_jpeg && !f->options->colour_key && !plan->flip_green &&
           plan->type == KEI_RGBA8 && texture->layer_count == 1 &&
           texture->width == header->width && texture->height == header->height;
}

static ke_texture_format plain_format_of(kei_pixel_type type, unsigned channels)
{
    if (kei_is_float(type))
        return KE_TEXTURE_RGBA16F;
    if (type == KEI_RGBA16)
        return channels == 1 ? KE_TEXTURE_R16 : KE_TEXTURE_RGBA16;
    return channels == 1 ? KE_TEXTURE_R8 : channels == 2 ? KE_TEXTURE_RG8 : KE_TEXTURE_RGBA8;
}

/* Exact pixels with no mips would gain nothing. Every GPU takes them as they are, unless they are
 * whole numbers of 16 bits. */
static void choose_compact(const facts *f, kei_texture_plan *plan)
{
    ke_texture *texture = &plan->texture;
    kei_compact_plan compact = {
        .texture = *texture,
        .rules = { plan->meaning, f->options->mip_kernel, plan->bleeding },
        .is_lossy = kei_format_is_bc(texture->format) || plan->missed_blocks,
        .is_jpeg = keeps_jpeg(f, plan),
        .orientation = f->header->orientation,
    };
    const unsigned channels = kei_format_info_of(texture->format)->channels;
    const bool gains =
        compact.is_lossy || compact.is_jpeg || texture->level_count > 1 || plan->type == KEI_RGBA16;
    if (!gains || (kei_is_float(plan->type) && channels < 3))
        return;

    texture->format = plain_format_of(plan->type, 4);
    texture->level_count = 1;
    if (texture->alpha == KE_TEXTURE_PREMULTIPLIED)
        texture->alpha = KE_TEXTURE_STRAIGHT;
    plan->bleeding = KEI_BLEED_NONE;
    compact.texture.format = plain_format_of(plan->type, channels);
    kei_texture_measure(&compact.texture, NULL);
    plan->compact = compact;
    plan->is_compact = true;
}

/* The whole ------------------------------------------------------------------------------------ */

ke_status kei_plan_texture(const kei_texture_options *options, const kei_image_header *header,
                           const kei_image_stats *stats, kei_texture_plan *out, ke_error *err)
{
    const facts f = { options, header, stats };
    *out = (kei_texture_plan){ .classification = kei_classify_usage(options, header, stats) };
    const ke_status status =
        kei_find_layers(options, header->width, header->height, &out->layers, err);
    if (status != KE_OK)
        return status;

    ke_texture *texture = &out->texture;
    texture->usage = out->classification.usage;
    texture->shape = options->shape;
    texture->layer_count = options->shape == KE_TEXTURE_3D ? 1 : out->layers.count;
    texture->depth = out->layers.count / texture->layer_count;
    texture->original_width = header->width;
    texture->original_height = header->height;
    choose_format(&f, out);
    choose_size(options, out);
    out->missed_blocks = !options->format && kei_has_partial_bc_blocks(texture);
    if (out->missed_blocks)
        pick(out, plain_format(&f, &out->classification),
             "Direct3D and WebGL refuse BCn whose size is not a multiple of 4");
    choose_steps(&f, out);
    if (options->is_compact)
        choose_compact(&f, out);
    return kei_container_lay_out(options->container, texture, &out->file_size, err);
}

void kei_report_losses(ke_job *job, const kei_texture_plan *plan, const kei_image_header *header,
                       const kei_image_stats *stats)
{
    const ke_texture *texture = &plan->texture;
    const kei_format_info *info = kei_format_info_of(texture->format);
    const bool is_colour = kei_usage_is_colour(texture->usage);

    if (plan->missed_blocks && texture->width * texture->height >= LARGE_AREA)
        ke_job_note(job, NULL,
                    "%ux%u is not a multiple of 4, so %s uncompressed; set texture.fit to "
                    "pad or resize to compress it",
                    texture->width, texture->height,
                    plan->is_compact ? "Direct3D and WebGL will hold it" : "it stays");
    if (kei_has_partial_bc_blocks(texture))
        ke_job_warning(job, NULL,
                       "Direct3D and WebGL refuse %s at %ux%u, which is not a multiple of 4; set "
                       "texture.fit to pad or resize",
                       info->name, texture->width, texture->height);
    if (plan->classification.is_deep && is_colour && texture->format == KE_TEXTURE_RGBA16F &&
        texture->width * texture->height >= LARGE_AREA)
        ke_job_note(job, NULL,
                    "it has 16 bits a channel, so it stays uncompressed; set texture.usage=color "
                    "to compress it");
    if (is_colour && kei_image_stats_has_alpha(stats) && info->channels < 4)
        ke_job_warning(job, NULL, "%s has no alpha, so the image's transparency is lost",
                       info->name);
    if (texture->format == KE_TEXTURE_BC1_ALPHA && stats->has_soft && texture->alpha_cutoff == 0)
        ke_job_warning(job, NULL,
                       "bc1 has one bit of alpha, so soft edges turn hard; bc3 and bc7 keep them");
    if (is_colour && header->type == KEI_RGBA16F && !kei_is_float(plan->type))
        ke_job_warning(job, NULL, "%s holds nothing brighter than 1; bc6h and rgba16f do",
                       info->name);
    if (!is_colour && (stats->has_above_one || stats->has_negative) && !kei_is_float(plan->type))
        ke_job_warning(
            job, NULL,
            "%s holds only 0 to 1, so other values are clamped; r32f and rgba16f keep them",
            info->name);
    if (texture->alpha_cutoff > 0 && plan->type != KEI_RGBA8)
        ke_job_warning(job, NULL, "texture.alpha_cutoff does not change the mips of %s",
                       info->name);
    if (header->animated)
        ke_job_warning(job, NULL, "the image is animated, and only its first frame is used");
}
