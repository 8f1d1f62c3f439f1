/* A name is a hint, and content can overrule it: `button_normal.png` is no normal map, and
 * `rusty_metal.png` is no map of metalness. */
#include "cookers/texture/usage.h"

#include "base/text.h"
#include "runtime/bytes.h"

#include <stdio.h>

enum {
    WORD_LIMIT = 40,
    SMALL_SPRITE = 128,
    LARGEST_CUT_OUT = 1024,
    SMALLEST_SURFACE = 512,
};

/* A name may end in a long word with no separator before it. A short one could mean other things,
 * and counts only where the content agrees. */
static const char long_normal_words[] = "normal normals normalmap normalgl normaldx";
static const char short_normal_words[] = "n nm nor nrm nrml norm nmap ddn bump";
static const char long_height_words[] = "height heightmap displacement elevation";
static const char short_height_words[] = "h disp bump depth";
static const char long_data_words[] = "roughness metallic metalness occlusion glossiness "
                                      "smoothness thickness curvature transmission flowmap "
                                      "splatmap maskmap";
static const char packed_data_words[] = "orm rma mra mrao rmao arm mr rough rgh gloss ao";
static const char short_data_words[] = "r m metal met mtl spec specular mask opacity alpha cavity";
static const char colour_words[] = "albedo basecolor basecolour color colour colormap diffuse "
                                   "emissive emission";
static const char short_colour_words[] = "col diff alb";
static const char trailing_words[] = "gl dx ogl opengl directx map tex texture png jpg";
static const char sprite_folders[] = "ui gui hud sprite sprites spritesheets icon icons cursors "
                                     "fonts tilesets";

typedef struct suffix {
    char word[WORD_LIMIT];
    bool before_size; /* as in `_arm_1k` */
} suffix;

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_letter(char c)
{
    return c >= 'a' && c <= 'z';
}

static bool is_among(const char *word, const char *words)
{
    return kei_word_index(words, word) >= 0;
}

/* The one of `words` that `word` ends with, as a length; 0 where there is none. */
static size_t ending_among(const char *word, const char *words)
{
    const size_t size = strlen(word);
    for (size_t length; (length = kei_word_length(&words)) != 0; words += length)
        if (length <= size && memcmp(word + size - length, words, length) == 0)
            return length;
    return 0;
}

/* The last word of a file's name that is not a number, a size such as `2k`, or a convention. */
static suffix suffix_of(const char *name)
{
    const char *start = kei_path_file_name(name);
    const char *end = strrchr(start, '.');
    suffix found = { "", false };
    for (end = end ? end : start + strlen(start); end > start;) {
        while (end > start && !is_letter(end[-1]))
            end--;
        const char *word = end;
        while (word > start && is_letter(word[-1]))
            word--;
        const size_t length = KEI_MIN((size_t)(end - word), (size_t)WORD_LIMIT - 1);
        memcpy(found.word, end - length, length);
        found.word[length] = '\0';

        const bool is_size = word > start && is_digit(word[-1]) && is_among(found.word, "k x px");
        if (!is_size && !is_among(found.word, trailing_words))
            return found;
        found.before_size |= is_size;
        end = word;
    }
    return (suffix){ "", false };
}

static bool find_sprite_folder(const char *name, char word[WORD_LIMIT])
{
    for (const char *slash; (slash = strchr(name, '/')) != NULL; name = slash + 1) {
        snprintf(word, WORD_LIMIT, "%.*s", (int)(slash - name), name);
        if (!strchr(word, ' ') && is_among(word, sprite_folders))
            return true;
    }
    return false;
}

static kei_verdict verdict(ke_texture_usage usage, const char *why)
{
    kei_verdict it = { .usage = usage };
    snprintf(it.why, sizeof it.why, "%s", why);
    return it;
}

static ke_texture_usage usage_of_map(const suffix *it, const kei_survey *survey, bool is_sprite)
{
    const char *word = it->word;
    const bool is_single = survey->grey && !kei_survey_has_alpha(survey);
    if (ending_among(word, long_normal_words) || is_among(word, short_normal_words)) {
        if (survey->normality >= (is_sprite ? KEI_SURE_NORMALS : KEI_TWO_CHANNELS))
            return KE_USAGE_NORMAL;
        if (survey->normality == KEI_OBJECT_NORMALS && !is_sprite)
            return KE_USAGE_DATA;
    }
    if (is_sprite && !is_single)
        return KE_USAGE_UNKNOWN;
    if (ending_among(word, long_data_words) || ending_among(word, long_height_words))
        return is_single ? KE_USAGE_MASK : KE_USAGE_DATA;
    if (is_sprite)
        return KE_USAGE_UNKNOWN;
    if (is_among(word, packed_data_words) &&
        (strcmp(word, "arm") != 0 || it->before_size || !kei_survey_has_alpha(survey)))
        return is_single ? KE_USAGE_MASK : KE_USAGE_DATA;
    if (is_single && (is_among(word, short_data_words) || is_among(word, short_height_words)))
        return KE_USAGE_MASK;
    return strcmp(word, "mask") == 0 && !survey->has_hidden ? KE_USAGE_DATA : KE_USAGE_UNKNOWN;
}

static kei_verdict judge_name(const char *name, bool is_float, const kei_survey *survey)
{
    const suffix it = suffix_of(name);
    char folder[WORD_LIMIT];
    const bool is_sprite = !is_float && find_sprite_folder(name, folder);
    kei_verdict found = { .usage = usage_of_map(&it, survey, is_sprite) };
    found.is_height = found.usage == KE_USAGE_MASK && (ending_among(it.word, long_height_words) ||
                                                       is_among(it.word, short_height_words));
    if (!found.usage && is_sprite) {
        found.usage = KE_USAGE_SPRITE;
        snprintf(found.why, sizeof found.why, "it is in a folder called %s", folder);
        return found;
    }
    if (!found.usage && !is_float &&
        (ending_among(it.word, colour_words) || is_among(it.word, short_colour_words)))
        found.usage = KE_USAGE_COLOR;
    snprintf(found.why, sizeof found.why, "its name ends in %s", it.word);
    return found;
}

static bool is_power_of_two(uint32_t value)
{
    return (value & (value - 1)) == 0;
}

static kei_verdict judge_content(const kei_image_header *header, const kei_survey *survey)
{
    const uint32_t side = KEI_MAX(header->width, header->height);
    const bool is_regular = is_power_of_two(header->width) && is_power_of_two(header->height);
    /* Such as a prototyping grid, which has few colours too. */
    const bool is_surface = is_regular && side >= SMALLEST_SURFACE && !survey->has_hidden;

    if (survey->normality == KEI_SURE_NORMALS)
        return verdict(KE_USAGE_NORMAL, "its pixels are unit vectors that face outwards");
    if (header->type == KEI_RGBA16F)
        return verdict(KE_USAGE_HDR, "its pixels are floats");
    if (survey->pixel_art && !is_surface)
        return verdict(KE_USAGE_SPRITE, "it is pixel art, with few colours and hard edges");
    if (survey->has_hidden && side <= SMALL_SPRITE)
        return verdict(KE_USAGE_SPRITE, "it is a small cut-out");
    if (survey->has_hidden && side <= LARGEST_CUT_OUT && !is_regular)
        return verdict(KE_USAGE_SPRITE, "it is a cut-out whose size is no power of two");
    return verdict(KE_USAGE_COLOR, "nothing in its name or content says otherwise");
}

kei_verdict kei_judge_usage(const kei_texture_options *options, const kei_image_header *header,
                            const kei_survey *survey)
{
    const bool is_float = header->type == KEI_RGBA16F;
    if (options->usage) {
        kei_verdict set = verdict(options->usage, "texture.usage says so");
        set.is_height = header->grey && options->usage == KE_USAGE_DATA;
        return set;
    }
    if (options->slot) {
        const bool is_light = is_float && options->slot == KE_USAGE_COLOR;
        kei_verdict used = { .usage = is_light ? KE_USAGE_HDR : options->slot };
        snprintf(used.why, sizeof used.why, "a material uses it in a %s slot",
                 kei_usage_name(options->slot));
        return used;
    }
    const kei_verdict named = judge_name(options->name, is_float, survey);
    if (named.usage)
        return named;
    if (options->shape != KE_TEXTURE_2D && !is_float && survey->normality != KEI_SURE_NORMALS)
        return verdict(KE_USAGE_COLOR, "it is a cube map or an array");
    return judge_content(header, survey);
}
