#include "base/text.h"
#include "build_config.h"
#include "cookers/font/bmfont/bmfont.h"
#include "cookers/font/font.h"
#include "image/image.h"
#include "runtime/font_file.h"

static const ke_setting settings[] = {
    { .key = "font.size",
      .kind = KE_SETTING_NUMBER,
      .initial = "0",
      .maximum = KEI_FONT_SIZE_LIMIT,
      .help = "Makes the font an atlas with this many pixels to the em; 0 ships the whole file." },
    { .key = "font.sizes",
      .kind = KE_SETTING_LIST,
      .help = "Further atlases, one for each size, named as in title.ttf#24." },
    { .key = "font.render",
      .kind = KE_SETTING_CHOICE,
      .initial = "bitmap",
      .choices = "bitmap sdf msdf rgba",
      .help = "An atlas holds coverage, to draw at its own size; signed distance, to scale; "
              "distance in three channels, which keeps corners; or white with alpha." },
    { .key = "font.format",
      .kind = KE_SETTING_CHOICE,
      .initial = "table",
      .plain = "bmfont",
      .choices = "table bmfont bmfont-xml",
      .help = "An atlas is a table that <ke/font.h> reads in place, or a BMFont file, as text or "
              "XML, with PNG pages." },
    { .key = "font.spread",
      .kind = KE_SETTING_INTEGER,
      .initial = "4",
      .minimum = 1,
      .maximum = 64,
      .help = "How many pixels a distance field reaches on each side of the outline." },
    { .key = "font.hinting",
      .kind = KE_SETTING_FLAG,
      .initial = "true",
      .help = "Fits a bitmap's horizontal edges to the pixel grid, unless it is a pixel font." },
    { .key = "font.ranges",
      .kind = KE_SETTING_LIST,
      .help = "Characters for the font, as 32-126, U+0400-U+04FF, ascii, latin1, latin-ext, "
              "greek, cyrillic, kana or all; with none given in any way, Latin-1 and common "
              "punctuation." },
    { .key = "font.text",
      .kind = KE_SETTING_LIST,
      .help = "Globs of text, JSON, .po or CSV files whose characters the font gets." },
    { .key = "font.characters",
      .kind = KE_SETTING_TEXT,
      .help = "Characters for the font, written out." },
    { .key = "font.fallback",
      .kind = KE_SETTING_LIST,
      .help = "Fonts that give an atlas the characters which this one lacks, best first." },
    { .key = "font.subset",
      .kind = KE_SETTING_CHOICE,
      .initial = "auto",
      .choices = "auto true false",
      .help = "Cuts a whole font down to its characters; auto does where some are given and the "
              "font has no atlas." },
    { .key = "font.kerning",
      .kind = KE_SETTING_FLAG,
      .initial = "true",
      .help = "Gives an atlas the kerning pairs of its characters." },
    { .key = "font.variations",
      .kind = KE_SETTING_LIST,
      .help = "Where on a variable font's axes an atlas is made, as in wght=700." },
    { .key = "font.face",
      .kind = KE_SETTING_INTEGER,
      .initial = "0",
      .maximum = 1023,
      .help = "Which font of a collection an atlas or a subset is made from, counting from 0." },
    { .key = "font.page_size",
      .kind = KE_SETTING_INTEGER,
      .initial = "2048",
      .minimum = 16,
      .maximum = 16384,
      .help = "The longest side of an atlas page; pages are no larger than they need be." },
    { .key = "font.unpack",
      .kind = KE_SETTING_FLAG,
      .initial = "false",
      .plain = "true",
      .help = "Ships a whole WOFF or WOFF2 font as TTF or OTF, which every rasteriser reads." },
};

static bool has_outlines(ke_job *job)
{
    return kei_font_file_extension(ke_job_source(job)) != NULL;
}

static bool has_size(ke_job *job)
{
    return ke_job_number(job, "font.size") != 0 || ke_job_list(job, "font.sizes").count > 0;
}

/* A font that was given a size or characters is wanted for itself, whoever falls back to it. */
static void analyse_outlines(ke_job *job)
{
    if (has_size(job) || kei_font_has_given_characters(job))
        ke_job_use(job, ke_job_source_name(job), NULL, 0, NULL);
    const ke_texts fallbacks = ke_job_list(job, "font.fallback");
    for (size_t i = 0; has_size(job) && i < fallbacks.count; i++)
        ke_job_absorb(job, kei_font_fallback_file(job, fallbacks.items[i]).name);
}

static void analyse_bmfont(ke_job *job)
{
    kei_bmfont *font;
    if (kei_bmfont_of_source(job, &font, NULL) != KE_OK)
        return;
    for (size_t i = 0; i < font->page_count; i++)
        ke_job_absorb(job, kei_bmfont_find_page(job, &font->pages[i]));
}

static ke_status analyse(ke_job *job)
{
    if (has_outlines(job))
        analyse_outlines(job);
    else
        analyse_bmfont(job);
    return KE_OK;
}

static ke_status cook_bmfont(ke_job *job)
{
    kei_bmfont *font;
    ke_error err;
    const ke_status status = kei_bmfont_of_source(job, &font, &err);
    if (status == KE_ERR_FORMAT && strcmp(ke_job_extension(job), "fnt") != 0)
        return ke_job_error(job, NULL, "this is not a TTF, OTF, WOFF or WOFF2 font");
    if (status != KE_OK)
        return ke_job_fail(job, NULL, &err);
    if (has_size(job) || ke_job_list(job, "font.fallback").count > 0)
        ke_job_warning(job, NULL,
                       "a BMFont keeps its own size and glyphs, so font.size, font.sizes and "
                       "font.fallback have no effect");
    return kei_bmfont_convert(job, font);
}

static ke_status cook(ke_job *job)
{
    if (!has_outlines(job))
        return cook_bmfont(job);
#ifdef KE_HAVE_FONTS
    return kei_font_cook_outlines(job);
#else
    return ke_job_error(job, NULL,
                        "this build cannot cook fonts; install libfreetype-dev and libharfbuzz-dev "
                        "and build again, or set type=raw");
#endif
}

static void describe_libraries(void *user, char *text, size_t size)
{
    (void)user;
    *text = '\0';
#ifdef KE_HAVE_FONTS
    kei_font_describe_outline_libraries(text, size);
#endif
    kei_image_describe_libraries(text + strlen(text), size - strlen(text));
}

const ke_cooker kei_font_cooker = {
    .struct_size = sizeof(ke_cooker),
    .name = "font",
    .extensions = "ttf otf ttc otc woff woff2",
    .version = 5,
    .settings = settings,
    .setting_count = KEI_COUNT(settings),
    .check = kei_font_check,
    .decode = kei_font_decode,
    .arguments = "- font.size",
    .cost = 5,
    .analyse = analyse,
    .cook = cook,
    .describe_libraries = describe_libraries,
};
