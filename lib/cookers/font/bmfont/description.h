/* AngelCode BMFont's description of a font: as text, XML, JSON or binary. */
#ifndef KE_COOKERS_FONT_BMFONT_DESCRIPTION_H
#define KE_COOKERS_FONT_BMFONT_DESCRIPTION_H

#include <ke/cooker.h>
#include <ke/font.h>

#include "base/arena.h"

#define KEI_BMFONT_SIZE_LIMIT (64 << 20)
#define KEI_BMFONT_PAGE_LIMIT 256
#define KEI_BMFONT_GLYPH_AND_OUTLINE 2 /* what a channel may hold */

typedef struct kei_bmfont_page {
    const char *file; /* NULL for a number that the font skips */
    uint32_t line;
} kei_bmfont_page;

/* The bits of `channels`. */
enum {
    KEI_BMFONT_BLUE = 1,
    KEI_BMFONT_GREEN = 2,
    KEI_BMFONT_RED = 4,
    KEI_BMFONT_ALPHA = 8
};

typedef struct kei_bmfont_glyph {
    int32_t id; /* -1 stands in for missing characters */
    uint16_t x;
    uint16_t y;
    uint16_t width;
    uint16_t height;
    uint16_t page;
    uint16_t channels;
    float left; /* from the pen, at the top of the line */
    float top;
    float advance;
    uint32_t line;
} kei_bmfont_glyph;

typedef struct kei_bmfont_pair {
    int32_t first;
    int32_t second;
    float amount;
} kei_bmfont_pair;

typedef struct kei_bmfont {
    float size;
    float line_height;
    float base;
    uint32_t page_width; /* 0 where it is not given */
    uint32_t page_height;
    uint32_t code_page;    /* of the ids; 0 is Unicode */
    ke_font_kind field;    /* KE_FONT_SDF or KE_FONT_MSDF; else 0 */
    float spread;          /* of such a field */
    bool field_has_alpha;  /* a multi-channel one has the true distance there */
    bool encodes_outlines; /* one channel has a glyph in its upper half, and its outline below */
    kei_bmfont_page pages[KEI_BMFONT_PAGE_LIMIT];
    size_t page_count;
    kei_bmfont_glyph *glyphs;
    size_t glyph_count;
    size_t stated_glyph_count; /* by the text form; else 0 */
    kei_bmfont_pair *pairs;
    size_t pair_count;
} kei_bmfont;

/* KE_ERR_FORMAT for another kind of file. The arena must never give NULL. */
ke_status kei_bmfont_read(kei_arena *arena, ke_bytes file, kei_bmfont *out, ke_error *err);

/* Whether a glyph lies in one channel of its page, with other glyphs in the others. */
bool kei_bmfont_is_packed(const kei_bmfont_glyph *glyph);

/* The code page of a Windows charset, by its number or its name; else 0. */
uint32_t kei_bmfont_code_page(int number, const char *name);

/* kei_bmfont_read, for all but the binary form. */
ke_status kei_bmfont_read_text(kei_arena *arena, ke_bytes file, kei_bmfont *out, ke_error *err);

#endif
