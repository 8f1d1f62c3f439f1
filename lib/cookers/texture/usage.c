#include "cookers/texture/usage.h"

#include "runtime/bytes.h"

#include <stdio.h>

enum {
    LARGEST_SWATCH = 16, /* a palette of colours, which blocks would smear */
    SMALL_SPRITE = 128,
    SMALLEST_BACKDROP = 512,
    SMALLEST_SURFACE = 512,
};

static const char art_is_exact[] = "art of few colours or hard edges stays exact";

typedef struct evidence {
    const kei_texture_options *options;
    const kei_hint *hint;
    const kei_image_header *header;
    const kei_image_stats *stats;
} evidence;

static kei_classification classified(ke_texture_usage usage, const char *why, const char *detail)
{
    kei_classification it = { .usage = usage };
    snprintf(it.why, sizeof it.why, "%s%s", why, detail);
    return it;
}

static uint32_t longest_side(const evidence *e)
{
    return KEI_MAX(e->header->width, e->header->height);
}

/* Data ----------------------------------------------------------------------------------------- */

/* `button_normal.png` is no normal map, and neither is a blue bolt that faces north. */
static ke_texture_usage confirm_normals(const evidence *e)
{
    const kei_channels *channels = &e->stats->channels;
    const bool looks_a_picture = channels->shaded || e->stats->style.drawn || *e->hint->folder;
    const bool is_plausible = !e->hint->doubtful && !looks_a_picture;
    const bool is_confirmed = channels->normality == KEI_SURE_NORMALS
                                  ? channels->has_slopes || is_plausible
                                  : channels->has_slopes && is_plausible;
    if (channels->normality == KEI_NOT_NORMALS || !(is_confirmed || e->hint->in_set))
        return KE_USAGE_UNKNOWN;
    return channels->normality == KEI_OBJECT_NORMALS ? KE_USAGE_DATA : KE_USAGE_NORMAL;
}

/* `wall-rough.png` and `robot_arm.png` are pictures, and `rusty_metal.png` is one even in grey. */
static ke_texture_usage confirm_data(const evidence *e)
{
    const kei_hint *hint = e->hint;
    const kei_image_stats *stats = e->stats;
    const bool is_grey = stats->channels.nearly_grey;
    const bool is_2d = *hint->folder || stats->has_hidden;
    const bool is_terrain =
        hint->kind == KEI_MAP_HEIGHT && kei_image_stats_is_single(stats) && !stats->style.drawn;
    if (!hint->in_set && ((hint->doubtful && !is_terrain) || is_2d))
        return KE_USAGE_UNKNOWN;
    if (kei_image_stats_is_single(stats) && hint->kind != KEI_MAP_PACKED)
        return KE_USAGE_MASK;
    if (hint->doubtful && stats->has_hidden)
        return KE_USAGE_UNKNOWN;
    const bool may_have_colour = hint->kind == KEI_MAP_PACKED || hint->in_set;
    const bool is_packed_for_sure = hint->kind == KEI_MAP_PACKED && hint->in_set;
    return is_grey || is_packed_for_sure || (may_have_colour && !stats->channels.shaded)
               ? KE_USAGE_DATA
               : KE_USAGE_UNKNOWN;
}

static bool is_splat_map(const evidence *e)
{
    const kei_channels *channels = &e->stats->channels;
    /* A bar that runs from red to green has the same sum throughout. */
    const bool is_bar = KEI_MIN(e->header->width, e->header->height) <= longest_side(e) / 4;
    const bool may_be_gradient = is_bar || *e->hint->folder || e->hint->kind == KEI_MAP_COLOUR;
    if (e->stats->grey)
        return false;
    if (e->hint->kind == KEI_MAP_PACKED)
        return channels->sums_to_one;
    return channels->weights > 2 ||
           (channels->weights == 2 && (!may_be_gradient || kei_image_stats_has_alpha(e->stats)));
}

static kei_classification guess_data(const evidence *e)
{
    const kei_image_stats *stats = e->stats;
    const kei_map_kind kind = e->hint->kind;
    ke_texture_usage named = KE_USAGE_UNKNOWN;
    if (kind > KEI_MAP_COLOUR)
        named = kind == KEI_MAP_NORMALS ? confirm_normals(e) : confirm_data(e);
    if (named)
        return classified(named, "its pixels agree with the word in its name: ", e->hint->word);
    if (is_splat_map(e))
        return classified(KE_USAGE_DATA, "its channels sum to one, as a splat map's weights do",
                          "");
    if (stats->has_low_bits && kei_image_stats_is_single(stats))
        return classified(KE_USAGE_MASK, "it is one channel of 16 bits, as a height map is", "");
    if (e->header->has_full_floats && kei_image_stats_is_single(stats) &&
        (e->header->grey || stats->has_negative))
        return classified(KE_USAGE_MASK, "it is one channel of floats, as a height map is", "");
    if (stats->has_negative)
        return classified(KE_USAGE_DATA, "it has negative values", "");

    const bool seems_a_picture = kind == KEI_MAP_COLOUR || *e->hint->folder || stats->has_hidden ||
                                 stats->channels.shaded || !stats->channels.has_slopes;
    if (stats->channels.normality == KEI_SURE_NORMALS && !seems_a_picture)
        return classified(KE_USAGE_NORMAL, "its pixels are unit vectors that face outwards", "");
    return (kei_classification){ 0 };
}

/* Pictures ------------------------------------------------------------------------------------- */

static bool is_power_of_two(uint32_t value)
{
    return (value & (value - 1)) == 0;
}

/* Why it seems to be drawn on the screen as it is; NULL for what seems to cover a surface. */
static const char *reason_to_be_flat(const evidence *e)
{
    const kei_image_stats *stats = e->stats;
    const bool is_regular = is_power_of_two(e->header->width) && is_power_of_two(e->header->height);
    const bool is_grid = is_regular && longest_side(e) >= SMALLEST_SURFACE && !stats->has_hidden &&
                         stats->style.plain;
    if (e->options->shape != KE_TEXTURE_2D)
        return NULL;
    if (e->options->pixel_art == KEI_YES)
        return "texture.pixel_art says so";
    if (stats->style.pixel_art && !is_grid && e->options->pixel_art != KEI_NO)
        return "it is pixel art, with few colours and hard edges";
    if (stats->has_hidden && longest_side(e) <= SMALL_SPRITE)
        return "it is a small cut-out";
    if (stats->has_hidden && !is_regular)
        return "it is a cut-out whose size is no power of two";
    return stats->has_hidden && stats->style.drawn ? "it is a cut-out with hard edges" : NULL;
}

static kei_classification guess_picture(const evidence *e)
{
    const char *flat = reason_to_be_flat(e);
    if (e->header->type == KEI_RGBA16F)
        return classified(KE_USAGE_HDR, "its pixels are floats", "");
    if (*e->hint->folder)
        return classified(KE_USAGE_SPRITE, "it is in a folder called ", e->hint->folder);
    if (e->hint->kind == KEI_MAP_COLOUR && !e->hint->doubtful)
        return classified(KE_USAGE_COLOR, "its name ends in ", e->hint->word);
    if (flat)
        return classified(KE_USAGE_SPRITE, flat, "");
    return classified(KE_USAGE_COLOR, "nothing in its name or content says otherwise", "");
}

/* Classifying ---------------------------------------------------------------------------------- */

/* A tile may have been dithered pixel by pixel, but a large picture was saved so to be small. */
static bool is_art(const evidence *e)
{
    const kei_style *style = &e->stats->style;
    const bool is_large = KEI_MIN(e->header->width, e->header->height) >= SMALLEST_BACKDROP;
    return style->drawn && !(style->dithered && is_large);
}

static const char *reason_to_be_exact(const evidence *e, const kei_classification *guessed)
{
    const kei_image_stats *stats = e->stats;
    const bool is_float = e->header->type == KEI_RGBA16F;
    if (guessed->is_deep)
        return "its 16 bits stay";
    if (is_float)
        return stats->grey || guessed->usage != KE_USAGE_HDR ? "floats that may be data stay so"
                                                             : NULL;
    if (e->hint->kind == KEI_MAP_HEIGHT && !kei_usage_is_colour(guessed->usage))
        return "a height map stays exact";
    if (guessed->usage == KE_USAGE_DATA && stats->channels.sums_to_one)
        return "weights must keep their sum";
    if (guessed->is_flat)
        return "sprites stay lossless";
    if (is_art(e) || (stats->has_hidden && !stats->has_soft) || longest_side(e) <= LARGEST_SWATCH)
        return art_is_exact;
    return guessed->may_be_data ? "it may be a height map, which stays exact" : NULL;
}

/* A sprite's detail hides the steps of 8 bits, and only 8-bit formats are sRGB. */
static bool hides_low_bits(const evidence *e, const kei_classification *guessed)
{
    return guessed->usage == KE_USAGE_SPRITE && e->stats->has_hidden && !e->stats->style.smooth;
}

static bool may_be_height(const evidence *e)
{
    if (e->hint->kind == KEI_MAP_HEIGHT)
        return e->stats->channels.nearly_grey && !e->stats->has_hidden;
    return e->hint->kind == KEI_MAP_NONE && kei_image_stats_is_single(e->stats) &&
           e->stats->style.smooth;
}

static kei_classification guess(const evidence *e)
{
    kei_classification it = guess_data(e);
    if (!it.usage)
        it = guess_picture(e);
    /* A sprite's normal map must line up with it. */
    const bool is_sprites_map =
        it.usage == KE_USAGE_NORMAL &&
        (e->options->pixel_art == KEI_YES ||
         (e->stats->has_hidden && (*e->hint->folder || reason_to_be_flat(e))));
    it.is_flat = it.usage == KE_USAGE_SPRITE || is_sprites_map;
    it.is_pixel_art = (it.is_flat || it.usage == KE_USAGE_COLOR) && e->stats->style.pixel_art;
    it.is_deep = it.usage == KE_USAGE_MASK ? e->header->type == KEI_RGBA16
                                           : e->stats->has_low_bits && !hides_low_bits(e, &it);
    it.may_be_data = e->header->type != KEI_RGBA16F && may_be_height(e);
    it.exact = reason_to_be_exact(e, &it);
    return it;
}

static kei_classification obey_setting(const evidence *e)
{
    const ke_texture_usage usage = e->options->usage;
    const bool is_number = usage == KE_USAGE_DATA || usage == KE_USAGE_MASK;
    kei_classification it = classified(usage, "texture.usage says so", "");
    it.is_flat = usage == KE_USAGE_SPRITE;
    it.is_pixel_art = it.is_flat && e->stats->style.pixel_art;
    if (it.is_flat)
        it.exact = "sprites stay lossless";
    it.is_deep = is_number && e->header->type == KEI_RGBA16 && kei_image_stats_is_single(e->stats);
    if (it.is_deep)
        it.exact = "its 16 bits stay";
    return it;
}

static kei_classification obey_slot(const evidence *e)
{
    const ke_texture_usage slot = e->options->slot;
    const bool is_light = e->header->type == KEI_RGBA16F && slot == KE_USAGE_COLOR;
    kei_classification it = { .usage = is_light ? KE_USAGE_HDR : slot };
    snprintf(it.why, sizeof it.why, "a material uses it in a %s slot", kei_usage_name(slot));
    if (it.usage == KE_USAGE_COLOR && (is_art(e) || longest_side(e) <= LARGEST_SWATCH))
        it.exact = art_is_exact;
    return it;
}

/* A sky that lights a scene is light, whatever it looks like. */
static kei_classification obey_lighting(const evidence *e)
{
    const bool is_deep = e->header->type != KEI_RGBA8;
    const bool is_hdr = is_deep || e->options->usage == KE_USAGE_HDR;
    kei_classification it =
        classified(is_hdr ? KE_USAGE_HDR : KE_USAGE_COLOR, "texture.lighting says so", "");
    it.exact = "blocks would show in the rough levels of lighting";
    return it;
}

static kei_classification obey_3d(const evidence *e)
{
    kei_classification it = e->options->usage
                                ? obey_setting(e)
                                : classified(KE_USAGE_DATA, "a 3D texture is taken as data", "");
    it.is_deep = e->stats->has_low_bits;
    it.exact = "a 3D texture stays exact";
    return it;
}

kei_classification kei_classify_usage(const kei_texture_options *options,
                                      const kei_image_header *header, const kei_image_stats *stats)
{
    const evidence e = { options, &options->hint, header, stats };
    kei_classification it;
    if (options->lighting)
        it = obey_lighting(&e);
    else if (options->shape == KE_TEXTURE_3D)
        it = obey_3d(&e);
    else if (kei_usage_is_guessed(options))
        it = guess(&e);
    else
        it = options->usage ? obey_setting(&e) : obey_slot(&e);

    if (options->pixel_art != KEI_AUTO)
        it.is_pixel_art = options->pixel_art == KEI_YES;
    if (options->pixel_art == KEI_YES && !it.exact)
        it.exact = "texture.pixel_art says so";
    return it;
}
