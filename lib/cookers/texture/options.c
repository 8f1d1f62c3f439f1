#include "cookers/texture/options.h"

#include "base/text.h"
#include "image/image.h"
#include "runtime/texture.h"

#include <stdlib.h>

const ke_setting kei_texture_settings[] = {
    { .key = "texture.usage",
      .kind = KE_SETTING_CHOICE,
      .initial = "auto",
      .choices = "auto color normal data mask sprite hdr",
      .help = "What the pixels mean; auto goes by the material slot, and else guesses from the "
              "name and the content." },
    { .key = "texture.pixel_art",
      .kind = KE_SETTING_CHOICE,
      .initial = "auto",
      .choices = "auto true false",
      .help = "Keep every pixel and sample the nearest, and take a picture for a sprite; auto "
              "goes by the content." },
    { .key = "texture.color_key",
      .kind = KE_SETTING_TEXT,
      .help = "A colour, as RRGGBB in hexadecimal, whose pixels become transparent." },
    { .key = "texture.slot",
      .kind = KE_SETTING_CHOICE,
      .initial = "none",
      .choices = "none color normal data mask",
      .help = "The kind of material slot that uses the image, which a model sets for its own." },
    { .key = "texture.delivery",
      .kind = KE_SETTING_CHOICE,
      .initial = "gpu",
      .web = "compact",
      .choices = "gpu compact",
      .help = "Ship what the GPU takes, or a small image that the game's transcoder encodes for "
              "any GPU; setting texture.format or another texture.container means gpu." },
    { .key = "texture.format",
      .kind = KE_SETTING_CHOICE,
      .initial = "auto",
      .choices = "auto bc1 bc3 bc4 bc5 bc6h bc7 astc4x4 astc5x5 astc6x6 astc8x8 astc10x10 "
                 "astc12x12 etc2 eac-r11 eac-rg11 r8 rg8 rgba8 r16 rgba16 r16f rgba16f r32f",
      .help = "The GPU format; auto picks one for the usage from texture.family." },
    { .key = "texture.family",
      .kind = KE_SETTING_CHOICE,
      .initial = "bc",
      .mobile = "astc",
      .choices = "bc astc etc2 uncompressed",
      .help = "The formats that texture.format=auto picks from." },
    { .key = "texture.quality",
      .kind = KE_SETTING_CHOICE,
      .initial = "default",
      .choices = "realtime fast default best",
      .help = "How hard the block encoder tries, or how much detail a compact texture keeps; "
              "realtime is what a game does while it loads." },
    { .key = "texture.container",
      .kind = KE_SETTING_CHOICE,
      .initial = "ktx2",
      .plain = "png",
      .choices = "ktx2 dds png",
      .help = "The kind of file that holds the texture; DDS cannot hold ASTC or ETC2, and PNG, "
              "which is for other engines, has neither blocks nor mips." },
    { .key = "texture.orient",
      .kind = KE_SETTING_FLAG,
      .initial = "true",
      .help = "Turn the image as its EXIF data says; a model turns this off for its own." },
    { .key = "texture.shape",
      .kind = KE_SETTING_CHOICE,
      .initial = "2d",
      .choices = "2d array cube 3d",
      .help = "Cut the image into the layers of an array or the slices of a 3D texture, or make a "
              "cube map of a strip, a cross or a panorama." },
    { .key = "texture.lighting",
      .kind = KE_SETTING_FLAG,
      .initial = "false",
      .help = "Make a cube map that lights a scene: its mips are GGX reflections of rising "
              "roughness, and name#irradiance has its diffuse light." },
    { .key = "texture.raw_width",
      .kind = KE_SETTING_INTEGER,
      .initial = "0",
      .maximum = KEI_IMAGE_SIDE_LIMIT,
      .help = "The heights in a row of a .r16 or .r32 file; 0 takes it for a square." },
    { .key = "texture.columns",
      .kind = KE_SETTING_INTEGER,
      .initial = "0",
      .maximum = KEI_TEXTURE_LAYER_LIMIT,
      .help =
          "The columns of a grid of layers or slices; with no rows either, the image is a strip of "
          "squares." },
    { .key = "texture.rows",
      .kind = KE_SETTING_INTEGER,
      .initial = "0",
      .maximum = KEI_TEXTURE_LAYER_LIMIT,
      .help = "The rows of a grid of layers or slices." },
    { .key = "texture.max_size",
      .kind = KE_SETTING_INTEGER,
      .initial = "0",
      .maximum = 65536,
      .help = "Shrink the texture until neither side is longer than this; 0 is no limit, or 256 "
              "with texture.lighting." },
    { .key = "texture.fit",
      .kind = KE_SETTING_CHOICE,
      .initial = "keep",
      .choices = "keep pad resize",
      .help = "Bring each side up to a multiple of 4, which BCn needs, by repeating the last "
              "column and row or by resizing." },
    { .key = "texture.mips",
      .kind = KE_SETTING_CHOICE,
      .initial = "auto",
      .choices = "auto true false",
      .help = "Make mips down to 1x1; auto does for all but sprites and 3D textures." },
    { .key = "texture.mip_kernel",
      .kind = KE_SETTING_CHOICE,
      .initial = "box",
      .choices = "box tent sharp",
      .help = "How each mip is made from the one above; tent and sharp reach past the edges as "
              "texture.wrap says." },
    { .key = "texture.opacity",
      .kind = KE_SETTING_FLAG,
      .initial = "true",
      .help = "Take alpha as opacity, and not as a fourth channel that changes no colour; a model "
              "turns this off where no material blends or cuts by it." },
    { .key = "texture.bleed",
      .kind = KE_SETTING_CHOICE,
      .initial = "auto",
      .choices = "auto true false",
      .help = "Spread visible colour under fully transparent pixels; auto does for a "
              "compressed or mipmapped texture, and gives a plain sprite a rim of it, unless the "
              "hidden colour could be data." },
    { .key = "texture.alpha_cutoff",
      .kind = KE_SETTING_NUMBER,
      .initial = "0",
      .maximum = 1,
      .help = "The threshold of an alpha test, which the same share of each mip then passes; 0 is "
              "none." },
    { .key = "texture.premultiply",
      .kind = KE_SETTING_FLAG,
      .initial = "false",
      .help = "Multiply colour by alpha, in linear light; data and normal maps are left alone." },
    { .key = "texture.flip_green",
      .kind = KE_SETTING_FLAG,
      .initial = "false",
      .help = "Invert the green of a normal map, to go between the OpenGL and DirectX "
              "conventions." },
    { .key = "texture.wrap",
      .kind = KE_SETTING_CHOICE,
      .initial = "auto",
      .choices = "auto repeat clamp mirror",
      .help = "What the sampler finds past the edges; auto clamps sprites, cube maps and 3D "
              "textures, and repeats the rest." },
    { .key = "texture.wrap_v",
      .kind = KE_SETTING_CHOICE,
      .initial = "auto",
      .choices = "auto repeat clamp mirror",
      .help = "The same for the top and bottom edges alone; auto follows texture.wrap." },
    { .key = "texture.filter",
      .kind = KE_SETTING_CHOICE,
      .initial = "auto",
      .choices = "auto nearest bilinear trilinear",
      .help = "The sampler's filters; auto is nearest for pixel art, and else trilinear." },
    { .key = "texture.anisotropy",
      .kind = KE_SETTING_INTEGER,
      .initial = "0",
      .maximum = 16,
      .help = "The sampler's greatest anisotropy; 0 gives 8 with smooth filters and mips, and "
              "else 1." },
};

const char *kei_usage_name(uint32_t usage)
{
    static const char *const names[] = {
        "auto", "color", "normal", "data", "mask", "sprite", "hdr"
    };
    return names[usage];
}

static ke_texture_format format_named(const char *name)
{
    if (strcmp(name, "etc2") == 0)
        return KE_TEXTURE_ETC2_RGB; /* the plan adds alpha where there is any */
    for (uint32_t format = KE_TEXTURE_R8; kei_format_info_of(format); format++)
        if (strcmp(ke_texture_format_name(format), name) == 0)
            return format;
    return 0;
}

static ke_status read_colour_key(ke_job *job, uint32_t *pixel)
{
    const char *text = ke_job_text(job, "texture.color_key");
    const char *digits = text + (*text == '#');
    if (!*text)
        return KE_OK;
    if (strlen(digits) != 6 || strspn(digits, KEI_HEX_DIGITS) != 6)
        return ke_job_error(job, NULL,
                            "texture.color_key is \"%s\", and must be RRGGBB, as in "
                            "ff00ff",
                            text);
    const uint32_t rgb = (uint32_t)strtoul(digits, NULL, 16);
    *pixel = rgb >> 16 | (rgb & 0xff00) | (rgb & 0xff) << 16 | 0xff000000;
    return KE_OK;
}

void kei_keep_cooked_mips(kei_texture_options *options)
{
    if (options->is_compact)
        options->family = KEI_FAMILY_PLAIN;
    options->is_compact = false;
}

static ke_status suit_lighting(ke_job *job, kei_texture_options *options)
{
    const uint32_t usual_side = 256;
    if (options->shape != KE_TEXTURE_2D && options->shape != KE_TEXTURE_CUBE)
        return ke_job_error(job, NULL, "texture.lighting makes a cube map, but texture.shape is %s",
                            ke_job_text(job, "texture.shape"));
    options->shape = KE_TEXTURE_CUBE;
    options->max_size = options->max_size ? options->max_size : usual_side;
    options->opacity = false;
    options->alpha_cutoff = 0;
    options->pixel_art = KEI_NO;
    if (options->fit == KEI_FIT_PAD)
        options->fit = KEI_FIT_RESIZE;
    kei_keep_cooked_mips(options);
    return KE_OK;
}

/* Blocks in a 3D texture are not portable, so `auto` picks none. Its alpha is never bled. */
static ke_status suit_3d(ke_job *job, kei_texture_options *options)
{
    if (options->format > KE_TEXTURE_BC7)
        return ke_job_error(job, NULL, "a 3D texture cannot be %s; it may be BCn or uncompressed",
                            ke_texture_format_name(options->format));
    options->is_compact = false;
    options->premultiply = false;
    options->bleed = KEI_NO;
    options->alpha_cutoff = 0;
    options->mips = options->mips == KEI_AUTO ? KEI_NO : options->mips;
    return KE_OK;
}

/* A project's rules for GPU formats are meant for its other profiles. */
static void suit_png(kei_texture_options *options)
{
    options->family = KEI_FAMILY_PLAIN;
    options->mips = options->lighting ? options->mips : KEI_NO;
    if (options->format && kei_format_info_of(options->format)->block_side > 1)
        options->format = 0;
}

ke_status kei_read_texture_options(ke_job *job, kei_texture_options *out)
{
    static const ke_texture_shape shapes[] = { KE_TEXTURE_2D, KE_TEXTURE_ARRAY, KE_TEXTURE_CUBE,
                                               KE_TEXTURE_3D };
    kei_texture_options options = {
        .usage = ke_job_choice(job, "texture.usage"),
        .slot = ke_job_choice(job, "texture.slot"),
        .pixel_art = ke_job_choice(job, "texture.pixel_art"),
        .format = format_named(ke_job_text(job, "texture.format")),
        .family = ke_job_choice(job, "texture.family"),
        .quality = ke_job_choice(job, "texture.quality"),
        .container = ke_job_choice(job, "texture.container"),
        .orient = ke_job_flag(job, "texture.orient"),
        .shape = shapes[ke_job_choice(job, "texture.shape")],
        .lighting = ke_job_flag(job, "texture.lighting"),
        .columns = (uint32_t)ke_job_integer(job, "texture.columns"),
        .rows = (uint32_t)ke_job_integer(job, "texture.rows"),
        .max_size = (uint32_t)ke_job_integer(job, "texture.max_size"),
        .fit = ke_job_choice(job, "texture.fit"),
        .mips = ke_job_choice(job, "texture.mips"),
        .mip_kernel = ke_job_choice(job, "texture.mip_kernel"),
        .bleed = ke_job_choice(job, "texture.bleed"),
        .alpha_cutoff = (float)ke_job_number(job, "texture.alpha_cutoff"),
        .premultiply = ke_job_flag(job, "texture.premultiply"),
        .flip_green = ke_job_flag(job, "texture.flip_green"),
        .wrap_u = ke_job_choice(job, "texture.wrap"),
        .wrap_v = ke_job_choice(job, "texture.wrap_v"),
        .sampling = ke_job_choice(job, "texture.filter"),
        .anisotropy = (uint8_t)ke_job_integer(job, "texture.anisotropy"),
    };
    options.opacity =
        ke_job_flag(job, "texture.opacity") || options.alpha_cutoff > 0 || options.bleed == KEI_YES;
    options.is_compact = strcmp(ke_job_text(job, "texture.delivery"), "compact") == 0 &&
                         !options.format && options.container == KEI_KTX2;
    /* What a desktop would get tells how many channels count, and whether they may lose detail. */
    if (options.is_compact && options.family != KEI_FAMILY_PLAIN)
        options.family = KEI_FAMILY_BC;
    if (options.container == KEI_PNG)
        suit_png(&options);
    const char *kind = kei_image_sniff(ke_job_source(job));
    options.is_jpeg = kind && strcmp(kind, "jpg") == 0;
    if (!options.usage && !options.slot)
        options.hint = kei_hint_of(job);
    *out = options;
    if (out->lighting && suit_lighting(job, out) != KE_OK)
        return KE_ERR_ASSET;
    if (out->shape == KE_TEXTURE_3D && suit_3d(job, out) != KE_OK)
        return KE_ERR_ASSET;
    return read_colour_key(job, &out->colour_key);
}
