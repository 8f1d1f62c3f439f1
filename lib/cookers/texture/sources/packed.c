/* The pixels that a .ketexture file asks for: each channel from an image, or a constant. */
#include "cookers/texture/sources/source.h"

#include "cookers/texture/image_stats.h"
#include "cookers/texture/sources/recipe.h"
#include "cookers/texture/usage.h"
#include "image/colour.h"

enum {
    ALPHA = 3,
    CONSTANT_SIDE = 4, /* of a texture with no image: one block */
};

typedef struct packer {
    ke_job *job;
    const kei_texture_options *options;
    kei_texture_recipe recipe;
    kei_image images[4]; /* channels from one file share its pixels */
    bool is_colour;
    kei_transfer plain;
} packer;

static const char *title_of(const kei_texture_recipe_image *image)
{
    return image->name ? image->name : "the embedded image";
}

static ke_status report_missing(packer *p, const kei_texture_recipe_image *image)
{
    const char *beside = ke_job_beside(p->job, NULL, image->name);
    const char *meant = beside && ke_job_exists(p->job, beside)
                            ? kei_arena_format(kei_job_arena(p->job), "./%s", image->name)
                            : ke_job_nearest(p->job, image->name);
    return kei_json_file_error(&p->recipe.file, image->offset, "%s is missing%s", image->name,
                               kei_suggestion(p->job, meant));
}

static ke_status decode(packer *p, const kei_texture_recipe_image *image, bool is_colour,
                        kei_image *out)
{
    kei_arena *arena = kei_job_arena(p->job);
    const unsigned flags = KEI_IMAGE_DEEP | (p->options->orient ? 0 : KEI_IMAGE_AS_STORED);
    ke_bytes file = image->embedded;
    if (image->name && !ke_job_read(p->job, image->name, &file))
        return report_missing(p, image);

    const char *warning = NULL;
    ke_error err;
    const ke_status status = is_colour
                                 ? kei_image_decode_srgb(arena, file, flags, out, &warning, &err)
                                 : kei_image_decode(arena, file, flags, out, &err);
    if (status != KE_OK)
        return kei_json_file_error(&p->recipe.file, image->offset, "%s: %s", title_of(image),
                                   err.message);
    if (warning)
        ke_job_warning(p->job, NULL, "%s: %s", title_of(image), warning);
    return KE_OK;
}

static bool is_same_image(const kei_texture_recipe_image *a, const kei_texture_recipe_image *b)
{
    if (a->name || b->name)
        return a->name && b->name && strcmp(a->name, b->name) == 0;
    return a->embedded.data && b->embedded.data && a->embedded.size == b->embedded.size &&
           memcmp(a->embedded.data, b->embedded.data, a->embedded.size) == 0;
}

/* Where the recipe names no channel, the image must leave no doubt. */
static ke_status settle_channel(packer *p, int target)
{
    kei_texture_recipe_channel *channel = &p->recipe.channels[target];
    if (channel->from != KEI_CHANNEL_UNSAID)
        return KE_OK;
    const kei_image_stats stats = kei_image_stats_take(p->job, &p->images[target]);
    channel->from = target == ALPHA && kei_image_stats_has_alpha(&stats) ? ALPHA : 0;
    if (channel->from == ALPHA || stats.grey || stats.channels.nearly_grey)
        return KE_OK;
    return kei_json_file_error(&p->recipe.file, channel->image.offset,
                               "%s is not grey, so say which of its channels to take, as in "
                               "{\"file\": ..., \"channel\": \"g\"}",
                               title_of(&channel->image));
}

static ke_status load_channel(packer *p, int target)
{
    const kei_texture_recipe_channel *channels = p->recipe.channels;
    if (!kei_texture_recipe_has(&channels[target].image))
        return KE_OK;
    /* Alpha is the one channel that converting a picture's colours leaves alone. */
    const bool is_colour = p->is_colour && target < ALPHA;
    const bool may_share = is_colour || !p->is_colour || channels[target].from == ALPHA;
    for (int c = 0; c < target && may_share; c++) {
        if (is_same_image(&channels[c].image, &channels[target].image))
            p->images[target] = p->images[c];
    }
    if (!p->images[target].pixels &&
        decode(p, &channels[target].image, is_colour, &p->images[target]) != KE_OK)
        return KE_ERR_ASSET;
    return settle_channel(p, target);
}

static kei_f32x4 pixel_at(const packer *p, const kei_image *image, size_t index)
{
    kei_f32x4 value;
    kei_load_pixels(&p->plain, image->type, image->pixels + index * kei_pixel_size(image->type), 1,
                    &value);
    return value;
}

/* Maps come as floats too, and only those that leave 0 to 1 need to stay so. */
static kei_pixel_type type_needed(const packer *p, int target)
{
    const float overshoot = 1.0f / 64;
    const kei_image *image = &p->images[target];
    if (image->type != KEI_RGBA16F || (p->is_colour && target < ALPHA))
        return image->type;
    for (size_t i = 0; i < (size_t)image->width * image->height; i++) {
        const float value = pixel_at(p, image, i)[p->recipe.channels[target].from];
        if (!p->is_colour && (value < -overshoot || value > 1 + overshoot))
            return KEI_RGBA16F;
    }
    return KEI_RGBA16;
}

/* A smaller image covers the same surface, so it is stretched. */
static void stretch(packer *p, int target, const kei_image_header *header)
{
    const kei_image small = p->images[target];
    if (!small.pixels || (small.width == header->width && small.height == header->height))
        return;
    const unsigned wrap_u = p->options->wrap_u;
    const unsigned wrap_v = p->options->wrap_v ? p->options->wrap_v : wrap_u;
    const kei_resampling how = { &p->plain, KEI_KERNEL_TENT,
                                 wrap_u ? wrap_u - 1 : KE_TEXTURE_REPEAT,
                                 wrap_v ? wrap_v - 1 : KE_TEXTURE_REPEAT };
    kei_image large = { header->width, header->height, small.type, NULL };
    kei_image_allocate(kei_job_arena(p->job), &large);
    if (!kei_resample(p->job, &how, &small, &large))
        ke_job_out_of_memory(p->job);
    for (int c = target; c < 4; c++) {
        if (p->images[c].pixels == small.pixels)
            p->images[c] = large;
    }
}

static kei_image_header header_of(const packer *p, const kei_image *normals)
{
    kei_image_header header = { .type = KEI_RGBA8 };
    for (int c = 0; c < 4; c++) {
        const kei_pixel_type type = type_needed(p, c);
        header.width = KEI_MAX(header.width, p->images[c].width);
        header.height = KEI_MAX(header.height, p->images[c].height);
        header.type = KEI_MAX(header.type, type);
    }
    if (header.width == 0) {
        header.width = normals->pixels ? normals->width : CONSTANT_SIDE;
        header.height = normals->pixels ? normals->height : CONSTANT_SIDE;
    }
    return header;
}

static void read_packed(const kei_texture_source *source, uint32_t x, uint32_t y, uint32_t count,
                        kei_f32x4 *out)
{
    const packer *p = source->data;
    const size_t first = (size_t)y * source->header.width + x;
    for (int c = 0; c < 4; c++) {
        const int taken = p->recipe.only_red && c < ALPHA ? 0 : c;
        const kei_texture_recipe_channel *channel = &p->recipe.channels[taken];
        const kei_image *image = &p->images[taken];
        for (uint32_t i = 0; i < count; i++) {
            const float stored = image->pixels ? pixel_at(p, image, first + i)[channel->from] : 1;
            out[i][c] = channel->invert ? 1 - stored * channel->scale : stored * channel->scale;
        }
    }
}

static ke_status load_normals(packer *p, kei_roughness *out)
{
    const kei_texture_recipe *recipe = &p->recipe;
    *out = (kei_roughness){ .normal_scale = recipe->normal_scale,
                            .channel = recipe->rough_channel,
                            .is_smoothness = recipe->is_smoothness };
    if (!kei_texture_recipe_has(&recipe->normals))
        return KE_OK;
    if (p->options->shape != KE_TEXTURE_2D)
        return kei_json_file_error(&p->recipe.file, recipe->normals.offset,
                                   "only a 2D texture can take in a normal map");
    return decode(p, &recipe->normals, false, &out->normals);
}

ke_status kei_open_packed(ke_job *job, kei_texture_options *options, kei_texture_source *out)
{
    packer *p = ke_job_alloc(job, 1, sizeof *p);
    p->job = job;
    p->options = options;
    kei_transfer_init(&p->plain, (kei_meaning){ 0 });
    if (kei_read_recipe(job, false, &p->recipe) != KE_OK)
        return KE_ERR_ASSET;
    const ke_texture_usage known = options->usage ? options->usage : options->slot;
    p->is_colour = p->recipe.has_rgb && (!known || kei_usage_is_colour(known));

    ke_status status = load_normals(p, &out->roughness);
    for (int c = 0; c < 4 && status == KE_OK; c++)
        status = load_channel(p, c);
    if (status != KE_OK)
        return status;
    out->header = header_of(p, &out->roughness.normals);
    for (int c = 0; c < 4; c++)
        stretch(p, c, &out->header);
    out->read = read_packed;
    out->data = p;

    if (p->recipe.has_rgb)
        kei_suggest_usage(options, out,
                          out->header.type == KEI_RGBA16F ? KE_USAGE_HDR : KE_USAGE_COLOR,
                          "it takes \"rgb\" from one picture");
    else
        kei_suggest_usage(options, out, p->recipe.only_red ? KE_USAGE_MASK : KE_USAGE_DATA,
                          "its channels are packed");
    if (out->roughness.normals.pixels) {
        kei_keep_cooked_mips(options);
        options->opacity = options->opacity && out->roughness.channel != ALPHA;
    }
    return KE_OK;
}
