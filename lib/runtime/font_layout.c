/* Looking up glyphs, and laying out a line of them. */
#include <ke/font.h>

#include "runtime/bytes.h"
#include "runtime/font_file.h"

#include <stdlib.h>

enum {
    REPLACEMENT_CHARACTER = 0xfffd
};

/* Glyphs and pairs both start with the code point that they are sorted by. */
static int compare_codepoints(const void *key, const void *record)
{
    const uint32_t wanted = *(const uint32_t *)key;
    const uint32_t found = *(const uint32_t *)record;
    return (wanted > found) - (wanted < found);
}

const ke_glyph *ke_font_find_glyph(const ke_font *font, uint32_t codepoint)
{
    if (font->glyph_count == 0)
        return NULL;
    return bsearch(&codepoint, font->glyphs, font->glyph_count, sizeof *font->glyphs,
                   compare_codepoints);
}

float ke_font_kerning(const ke_font *font, const ke_glyph *left, const ke_glyph *right)
{
    const ke_kerning_pair *pair = bsearch(&right->codepoint, font->pairs + left->first_pair,
                                          left->pair_count, sizeof *pair, compare_codepoints);
    return pair ? pair->amount : 0;
}

bool kei_codepoint_is_invisible(uint32_t codepoint)
{
    static const uint32_t ranges[][2] = {
        { 0, 0x1f },        { 0x7f, 0x9f },     { 0xad, 0xad },
        { 0x200b, 0x200f }, { 0x2028, 0x202e }, { 0x2060, 0x206f },
        { 0xfe00, 0xfe0f }, { 0xfeff, 0xfeff }, { 0xe0000, 0xe0fff },
    };
    for (size_t i = 0; i < KEI_COUNT(ranges) && codepoint >= ranges[i][0]; i++) {
        if (codepoint <= ranges[i][1])
            return true;
    }
    return false;
}

/* Takes one character off the pen's text, or as much of a broken one as there is. */
static uint32_t take_codepoint(ke_font_pen *pen)
{
    static const uint32_t least[] = { 0, 0x80, 0x800, 0x10000 };
    const uint8_t *at = (const uint8_t *)pen->text;
    const bool leads = at[0] >= 0xc2 && at[0] <= 0xf4;
    const size_t following = leads ? 1U + (at[0] >= 0xe0) + (at[0] >= 0xf0) : 0;
    uint32_t codepoint = leads ? at[0] & 0x3fU >> following : at[0];
    size_t taken = 1;
    for (; taken <= following && taken < pen->size && (at[taken] & 0xc0) == 0x80; taken++)
        codepoint = codepoint << 6 | (at[taken] & 0x3fU);
    pen->text += taken;
    pen->size -= taken;
    const bool valid = (leads || at[0] < 0x80) && taken == following + 1 &&
                       codepoint >= least[following] && codepoint <= 0x10ffff &&
                       (codepoint < 0xd800 || codepoint > 0xdfff);
    return valid ? codepoint : REPLACEMENT_CHARACTER;
}

static ke_font_quad place_quad(const ke_font *font, const ke_glyph *glyph, float x, float y,
                               float scale)
{
    const float page_width = (float)font->pages[glyph->page].width;
    const float page_height = (float)font->pages[glyph->page].height;
    return (ke_font_quad){
        .x0 = x + scale * (float)glyph->left,
        .y0 = y + scale * (float)glyph->top,
        .x1 = x + scale * (float)(glyph->left + glyph->width),
        .y1 = y + scale * (float)(glyph->top + glyph->height),
        .u0 = (float)glyph->x / page_width,
        .v0 = (float)glyph->y / page_height,
        .u1 = (float)(glyph->x + glyph->width) / page_width,
        .v1 = (float)(glyph->y + glyph->height) / page_height,
        .page = glyph->page,
    };
}

bool ke_font_next_quad(const ke_font *font, ke_font_pen *pen, ke_font_quad *out)
{
    const float scale = pen->scale != 0 ? pen->scale : 1;
    while (pen->size > 0) {
        const uint32_t codepoint = take_codepoint(pen);
        if (codepoint == '\n') {
            pen->previous = NULL;
            return false;
        }
        if (kei_codepoint_is_invisible(codepoint) || font->glyph_count == 0)
            continue;
        const ke_glyph *glyph = ke_font_find_glyph(font, codepoint);
        if (!glyph)
            glyph = &font->glyphs[0];
        if (pen->previous)
            pen->x += scale * ke_font_kerning(font, pen->previous, glyph);
        const float origin = pen->x;
        pen->x += scale * glyph->advance;
        pen->previous = glyph;
        if (glyph->width > 0) {
            *out = place_quad(font, glyph, origin, pen->y, scale);
            out->codepoint = codepoint;
            return true;
        }
    }
    return false;
}

float ke_font_measure(const ke_font *font, const char *text, size_t size)
{
    ke_font_pen pen = { .text = text, .size = size };
    float widest = 0;
    while (pen.size > 0) {
        ke_font_quad quad;
        pen.x = 0;
        while (ke_font_next_quad(font, &pen, &quad))
            continue;
        widest = KEI_MAX(widest, pen.x);
    }
    return widest;
}
