#include "cookers/texture/plan.h"

#include "runtime/bytes.h"
#include "runtime/texture.h"

enum {
    BC_SIDE = 4,
    LARGEST_SWATCH = 16,      /* a palette of colours for a model, which blocks would smear */
    LARGEST_PIXEL_SKIN = 128, /* pixel art on a model; larger flat art is seldom that */
    LARGE_AREA = 512 * 512,
};

/* What a texture must hold. */
typedef enum need {
    NEED_COLOUR,
    NEED_DATA,
    NEED_NORMALS,
    NEED_ONE_CHANNEL,
    NEED_LIGHT,
} need;

static const struct {
    ke_texture_format formats[3]; /* for each kei_family */
    const char *why;
} usual[] = {
    [NEED_COLOUR] = { { KE_TEXTURE_BC7, KE_TEXTURE_ASTC_6X6, KE_TEXTURE_RGBA8 },
                      "the usual one for colour" },
    [NEED_DATA] = { { KE_TEXTURE_BC7, KE_TEXTURE_ASTC_5X5, KE_TEXTURE_RGBA8 },
                    "the usual one for several channels of data" },
    [NEED_NORMALS] = { { KE_TEXTURE_BC5, KE_TEXTURE_ASTC_4X4, KE_TEXTURE_RG8 },
                       "the usual one for normals" },
    [NEED_ONE_CHANNEL] = { { KE_TEXTURE_BC4, KE_TEXTURE_ASTC_6X6, KE_TEXTURE_R8 },
                           "the usual one for a single channel" },
    [NEED_LIGHT] = { { KE_TEXTURE_BC6H, KE_TEXTURE_RGBA16F, KE_TEXTURE_RGBA16F },
                     "the usual one for high dynamic range" },
};

/* The inputs of a plan. */
typedef struct facts {
    const kei_texture_options *options;
    const kei_image_header *header;
    const kei_survey *survey;
} facts;

static bool is_bc(uint32_t format)
{
    return format >= KE_TEXTURE_BC1 && format <= KE_TEXTURE_BC7;
}

static kei_pixel_type type_for(uint32_t format)
{
    const kei_format_info *info = kei_format_info_of(format);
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
    const kei_survey if_grey = { .grey = true };
    const kei_verdict verdict = kei_judge_usage(options, header, &if_grey);
    return verdict.is_height || verdict.usage == KE_USAGE_HDR ? KEI_RGBA16 : KEI_RGBA8;
}

/* Format --------------------------------------------------------------------------------------- */

static need need_of(const facts *f, uint32_t usage)
{
    const bool is_single = f->survey->grey && !kei_survey_has_alpha(f->survey);
    switch (usage) {
    case KE_USAGE_NORMAL:
        return NEED_NORMALS;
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

static void choose_format(const facts *f, kei_texture_plan *plan)
{
    const uint32_t usage = plan->verdict.usage;
    const need wanted = need_of(f, usage);
    const bool has_alpha = kei_survey_has_alpha(f->survey);
    const bool is_float = f->header->type == KEI_RGBA16F;
    const uint32_t side = KEI_MAX(f->header->width, f->header->height);
    const bool is_swatch = side <= LARGEST_SWATCH ||
                           (f->options->slot && f->survey->pixel_art && side <= LARGEST_PIXEL_SKIN);

    if (f->options->format == KE_TEXTURE_BC1 && has_alpha && kei_usage_is_colour(usage))
        pick(plan, KE_TEXTURE_BC1_ALPHA, "texture.format says so");
    else if (f->options->format)
        pick(plan, f->options->format, "texture.format says so");
    else if (usage == KE_USAGE_SPRITE)
        pick(plan, KE_TEXTURE_RGBA8, "sprites stay lossless");
    else if (usage == KE_USAGE_COLOR && !f->options->usage && is_swatch)
        pick(plan, KE_TEXTURE_RGBA8, "palettes and pixel art stay lossless");
    else if (plan->verdict.is_height && f->header->type == KEI_RGBA16 && !has_alpha)
        pick(plan, KE_TEXTURE_R16, "a height map keeps its 16 bits");
    else if (is_float && (wanted == NEED_DATA || wanted == NEED_ONE_CHANNEL))
        pick(plan, wanted == NEED_DATA ? KE_TEXTURE_RGBA16F : KE_TEXTURE_R16F,
             "data that comes as floats stays so");
    else if (wanted == NEED_LIGHT && has_alpha)
        pick(plan, KE_TEXTURE_RGBA16F, "no compressed format has both alpha and such a range");
    else
        pick(plan, usual[wanted].formats[f->options->family], usual[wanted].why);
}

/* Size ----------------------------------------------------------------------------------------- */

static uint32_t scaled(uint32_t side, uint32_t limit, uint32_t longest)
{
    return KEI_MAX((side * limit + longest / 2) / longest, 1u);
}

/* The next multiple of 4, or the one before where that would pass the limit. */
static uint32_t whole_blocks(uint32_t side, uint32_t limit)
{
    const uint32_t up = (side + BC_SIDE - 1) / BC_SIDE * BC_SIDE;
    if (limit == 0 || up <= limit)
        return up;
    return side < BC_SIDE ? side : up - BC_SIDE;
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

    /* Shrinking must not make a texture larger by costing it its compression. */
    const bool keeps_blocks = shrinks && !options->format && is_bc(plan->texture.format);
    const bool fits = options->fit != KEI_FIT_KEEP || keeps_blocks;
    const bool pads = options->fit == KEI_FIT_PAD;
    ke_texture *texture = &plan->texture;
    texture->width = fits ? whole_blocks(width, options->max_size) : width;
    texture->height = fits ? whole_blocks(height, options->max_size) : height;
    plan->resized_width = pads ? KEI_MIN(width, texture->width) : texture->width;
    plan->resized_height = pads ? KEI_MIN(height, texture->height) : texture->height;
}

/* The rest ------------------------------------------------------------------------------------- */

static bool granted(kei_wish wish, bool usually)
{
    return wish == KEI_WISH_AUTO ? usually : wish == KEI_WISH_YES;
}

void kei_plan_sampler(const kei_texture_options *options, bool is_pixel_art, ke_texture *texture)
{
    const bool has_edges = texture->usage == KE_USAGE_SPRITE || texture->shape >= KE_TEXTURE_CUBE;
    const unsigned usual_wrap = has_edges ? KE_TEXTURE_CLAMP : KE_TEXTURE_REPEAT;
    const bool is_nearest =
        options->sampling ? options->sampling == KEI_SAMPLING_NEAREST : is_pixel_art;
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

static void choose_steps(const facts *f, kei_texture_plan *plan)
{
    const kei_texture_options *options = f->options;
    ke_texture *texture = &plan->texture;
    const kei_format_info *info = kei_format_info_of(texture->format);
    const bool is_colour = kei_usage_is_colour(texture->usage);
    const bool is_normal = texture->usage == KE_USAGE_NORMAL;
    const bool is_pixel_art = texture->usage == KE_USAGE_SPRITE && f->survey->pixel_art;
    const bool keeps_alpha = kei_survey_has_alpha(f->survey) && info->channels == 4;
    const bool is_opacity = keeps_alpha && is_colour && options->opacity;
    const bool has_mips = granted(options->mips, texture->usage != KE_USAGE_SPRITE);

    texture->srgb = is_colour && info->vk[1] != 0;
    texture->level_count = has_mips ? kei_full_level_count(texture->width, texture->height) : 1;
    texture->alpha = keeps_alpha ? KE_TEXTURE_STRAIGHT : KE_TEXTURE_OPAQUE;
    if (is_opacity && options->premultiply)
        texture->alpha = KE_TEXTURE_PREMULTIPLIED;
    texture->alpha_cutoff = keeps_alpha ? options->alpha_cutoff : 0;
    kei_plan_sampler(options, is_pixel_art, texture);

    plan->type = type_for(texture->format);
    plan->meaning = (kei_meaning){
        .srgb = texture->srgb || (is_colour && plan->type == KEI_RGBA16F),
        .weighted = is_opacity,
        .normal = is_normal && f->survey->normality != KEI_TWO_CHANNELS,
    };
    plan->flip_green = is_normal && options->flip_green;
    plan->resize_kernel = is_pixel_art ? KEI_KERNEL_BOX : KEI_KERNEL_SHARP;
    plan->bleed = is_opacity && f->survey->has_hidden && !options->premultiply &&
                  granted(options->bleed, has_mips || info->block_side > 1);
}

ke_status kei_plan_texture(const kei_texture_options *options, const kei_image_header *header,
                           const kei_survey *survey, kei_texture_plan *out, ke_error *err)
{
    const facts f = { options, header, survey };
    *out = (kei_texture_plan){ .verdict = kei_judge_usage(options, header, survey) };
    const ke_status status =
        kei_find_layers(options, header->width, header->height, &out->layers, err);
    if (status != KE_OK)
        return status;

    ke_texture *texture = &out->texture;
    texture->usage = out->verdict.usage;
    texture->shape = options->shape;
    texture->layer_count = out->layers.count;
    texture->original_width = header->width;
    texture->original_height = header->height;
    choose_format(&f, out);
    choose_size(options, out);
    out->missed_blocks = !options->format && is_bc(texture->format) &&
                         (texture->width % BC_SIDE != 0 || texture->height % BC_SIDE != 0);
    if (out->missed_blocks)
        pick(out, usual[need_of(&f, texture->usage)].formats[KEI_FAMILY_PLAIN],
             "Direct3D and WebGL refuse BCn whose size is not a multiple of 4");
    choose_steps(&f, out);
    return kei_container_lay_out(options->container, texture, &out->file_size, err);
}

void kei_report_losses(ke_job *job, const kei_texture_plan *plan, const kei_image_header *header,
                       const kei_survey *survey)
{
    const ke_texture *texture = &plan->texture;
    const kei_format_info *info = kei_format_info_of(texture->format);
    const bool is_colour = kei_usage_is_colour(texture->usage);

    if (plan->missed_blocks && texture->width * texture->height >= LARGE_AREA)
        ke_job_note(job, NULL,
                    "%ux%u is not a multiple of 4, so it stays uncompressed; set texture.fit to "
                    "pad or resize to compress it",
                    texture->width, texture->height);
    if (is_colour && kei_survey_has_alpha(survey) && info->channels < 4)
        ke_job_warning(job, NULL, "%s has no alpha, so the image's transparency is lost",
                       info->name);
    if (texture->format == KE_TEXTURE_BC1_ALPHA && survey->has_soft && texture->alpha_cutoff == 0)
        ke_job_warning(job, NULL,
                       "bc1 has one bit of alpha, so soft edges turn hard; bc3 and bc7 keep them");
    if (is_colour && header->type == KEI_RGBA16F && plan->type != KEI_RGBA16F)
        ke_job_warning(job, NULL, "%s holds nothing brighter than 1; bc6h and rgba16f do",
                       info->name);
    if (texture->alpha_cutoff > 0 && plan->type != KEI_RGBA8)
        ke_job_warning(job, NULL, "texture.alpha_cutoff does not change the mips of %s",
                       info->name);
    if (header->animated)
        ke_job_warning(job, NULL, "the image is animated, and only its first frame is used");
}
