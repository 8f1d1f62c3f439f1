/* A font product. The end of the same bytes is also the text that is laid out with it. */
#include "tests/support/fuzz.h"

#include "formats/font.h"
#include "runtime/bytes.h"

#include <math.h>
#include <stdlib.h>

enum {
    TEXT_LIMIT = 64
};

static void check_glyph(const ke_font *font, const ke_glyph *glyph)
{
    FUZZ_REQUIRE(ke_font_find_glyph(font, glyph->codepoint) == glyph);
    FUZZ_REQUIRE(isfinite(ke_font_kerning(font, glyph, glyph)));
    for (uint32_t i = 0; i < glyph->pair_count; i++) {
        const ke_kerning_pair *pair = &font->pairs[glyph->first_pair + i];
        const ke_glyph *right = ke_font_find_glyph(font, pair->right);
        FUZZ_REQUIRE(!right || ke_font_kerning(font, glyph, right) == pair->amount);
    }
}

static void check_quad(const ke_font *font, const ke_font_quad *quad)
{
    FUZZ_REQUIRE(quad->page < font->page_count && quad->codepoint <= 0x10ffff);
    FUZZ_REQUIRE(quad->x0 <= quad->x1 && quad->y0 <= quad->y1);
    FUZZ_REQUIRE(quad->u0 >= 0 && quad->u0 < quad->u1 && quad->u1 <= 1);
    FUZZ_REQUIRE(quad->v0 >= 0 && quad->v0 < quad->v1 && quad->v1 <= 1);
}

static void lay_out(const ke_font *font, const char *text, size_t size)
{
    ke_font_pen pen = { .text = text, .size = size };
    float widest = 0;
    while (pen.size > 0) {
        pen.x = 0;
        for (ke_font_quad quad; ke_font_next_quad(font, &pen, &quad);)
            check_quad(font, &quad);
        widest = KEI_MAX(widest, pen.x);
    }
    FUZZ_REQUIRE(pen.text == text + size && isfinite(widest));
    FUZZ_REQUIRE(ke_font_measure(font, text, size) == widest);
}

static void check_font(const ke_font *font)
{
    static const char sample[] = "AVA To\n\xc3\xa9\xe2\x80\x8d\xf0\x9f\x90\xa7?";
    FUZZ_REQUIRE(font->kind <= KE_FONT_RGBA);
    FUZZ_REQUIRE((font->glyph_count == 0) == (font->kind == KE_FONT_FILE));
    fuzz_touch(font->pages, font->page_count * sizeof *font->pages);
    for (uint32_t i = 0; i < font->glyph_count; i++)
        check_glyph(font, &font->glyphs[i]);

    const size_t tail = KEI_MIN(font->bytes.size, TEXT_LIMIT);
    lay_out(font, sample, sizeof sample - 1);
    lay_out(font, (const char *)font->bytes.data + font->bytes.size - tail, tail);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t *mended = fuzz_copy(data, size, 0);
    if (size >= sizeof(kei_font_header) && memcmp(data, KEI_FONT_MAGIC, 4) == 0)
        kei_store_u32(mended + offsetof(kei_font_header, total_size), (uint32_t)size);
    ke_font font;
    ke_error err;
    if (ke_font_view(mended, size, &font, &err) == KE_OK) {
        check_font(&font);
        fuzz_accept();
    }
    free(mended);
    return 0;
}
