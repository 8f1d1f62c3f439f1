#include "cookers/font/outline/images.h"

#include "cookers/font/outline/glyph.h"

static float to_pixels(const kei_face *face, double size, double units)
{
    return (float)(units * size / face->em);
}

/* A tenth of the glyphs may have been borrowed from a smooth font. */
static bool is_pixel_font(const kei_face *face, const kei_characters *characters)
{
    size_t count = 0;
    for (size_t i = 0; i < characters->count; i++)
        count += characters->items[i].face == face;
    size_t misses = 0;
    for (size_t i = 0; i < characters->count && 10 * misses <= count; i++) {
        const kei_character *character = &characters->items[i];
        misses += character->face == face && !kei_glyph_is_on_grid(face, character->glyph_index);
    }
    return 10 * misses <= count;
}

static ke_status load_glyph(const kei_character *character, const kei_glyph_style *style,
                            uint32_t *image_of_index, kei_font_atlas *atlas, size_t place)
{
    const kei_face *face = character->face;
    kei_glyph_image *images = atlas->user;
    const uint32_t index = character->glyph_index;
    const bool exists = index < (FT_ULong)face->outlines->num_glyphs;
    if (!exists || !image_of_index[index]) {
        kei_glyph_image *image = &images[atlas->image_count];
        if (!exists || !kei_glyph_load(face, index, style, image))
            return ke_job_error(face->job, &face->place,
                                "the font is damaged: the glyph of U+%04X cannot be read",
                                character->codepoint);
        atlas->images[atlas->image_count] =
            (kei_rectangle){ .width = image->width, .height = image->height };
        image_of_index[index] = (uint32_t)++atlas->image_count;
    }
    atlas->image_of_glyph[place] = image_of_index[index] - 1;
    const kei_glyph_image *image = &images[atlas->image_of_glyph[place]];
    atlas->glyphs[place] = (ke_glyph){
        .codepoint = character->codepoint,
        .advance = to_pixels(face, style->size, character->advance),
        .left = (int16_t)image->left,
        .top = (int16_t)image->top,
    };
    return KE_OK;
}

/* The first face decides how the pages are sampled. */
static ke_status load_face(const kei_face *face, const kei_characters *characters,
                           kei_glyph_style style, kei_font_atlas *atlas)
{
    if (!kei_glyph_set_size(face, &style))
        return ke_job_error(face->job, &face->place, "the font cannot be set at size %g",
                            style.size);
    const bool is_pixel_art = style.spread == 0 && is_pixel_font(face, characters);
    if (face == characters->items[0].face)
        atlas->is_pixel_art = is_pixel_art;
    /* Hinting would move edges that are where they belong. */
    style.hinted &= !is_pixel_art;
    /* From 1; characters may share a glyph. */
    uint32_t *image_of_index =
        ke_job_alloc(face->job, (size_t)face->outlines->num_glyphs, sizeof *image_of_index);
    ke_status status = KE_OK;
    for (size_t i = 0; i < characters->count && status == KE_OK; i++) {
        if (characters->items[i].face == face)
            status = load_glyph(&characters->items[i], &style, image_of_index, atlas, i);
    }
    return status;
}

static bool draw(void *images, size_t index, kei_canvas canvas)
{
    return kei_glyph_draw((kei_glyph_image *)images + index, canvas);
}

static kei_glyph_style choose_style(ke_job *job, double size)
{
    kei_glyph_style style = { .kind = kei_font_wanted_kind(job), .size = size };
    if (style.kind == KE_FONT_SDF || style.kind == KE_FONT_MSDF)
        style.spread = (uint32_t)ke_job_integer(job, "font.spread");
    else
        style.hinted = ke_job_flag(job, "font.hinting");
    return style;
}

ke_status kei_outlines_load(kei_faces faces, const kei_characters *characters, double size,
                            kei_font_atlas *atlas)
{
    ke_job *job = atlas->job;
    const kei_glyph_style style = choose_style(job, size);
    hb_font_extents_t line;
    hb_font_get_extents_for_direction(faces.items->shaper, HB_DIRECTION_LTR, &line);
    atlas->font = (ke_font){
        .kind = style.kind,
        .size = (float)size,
        .ascent = to_pixels(faces.items, size, line.ascender),
        .descent = to_pixels(faces.items, size, -line.descender),
        .line_height = to_pixels(faces.items, size, line.ascender - line.descender + line.line_gap),
        .spread = (float)style.spread,
        .glyph_count = (uint32_t)characters->count,
    };
    atlas->glyphs = ke_job_alloc(job, characters->count, sizeof *atlas->glyphs);
    atlas->image_of_glyph = ke_job_alloc(job, characters->count, sizeof *atlas->image_of_glyph);
    atlas->images = ke_job_alloc(job, characters->count, sizeof *atlas->images);
    atlas->user = ke_job_alloc(job, characters->count, sizeof(kei_glyph_image));
    atlas->draw = draw;
    atlas->draws_rgba = style.kind == KE_FONT_MSDF;
    ke_status status = KE_OK;
    for (size_t i = 0; i < faces.count && status == KE_OK; i++)
        status = load_face(&faces.items[i], characters, style, atlas);
    return status;
}

void kei_outlines_add_pairs(const kei_characters *characters, double size, kei_font_atlas *atlas)
{
    for (size_t i = 0; i < characters->count; i++) {
        atlas->glyphs[i].first_pair = atlas->font.pair_count;
        atlas->glyphs[i].pair_count = characters->items[i].pair_count;
        atlas->font.pair_count += characters->items[i].pair_count;
    }
    ke_kerning_pair *pair = ke_job_alloc(atlas->job, atlas->font.pair_count, sizeof *pair);
    atlas->font.pairs = pair;
    for (size_t i = 0; i < characters->count; i++) {
        const kei_character *left = &characters->items[i];
        for (uint32_t p = 0; p < left->pair_count; p++)
            *pair++ = (ke_kerning_pair){ left->pairs[p].right,
                                         to_pixels(left->face, size, left->pairs[p].amount) };
    }
}
