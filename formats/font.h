/* The layout of an atlas font. font.md is the specification. The tables' records are the public
 * structs of <ke/font.h>, which a game reads in place. */
#ifndef KE_FORMATS_FONT_H
#define KE_FORMATS_FONT_H

#include <ke/font.h>

#define KEI_FONT_MAGIC "KEFN"
#define KEI_FONT_VERSION 1

typedef struct kei_font_table {
    uint32_t offset; /* from the start of the product; a multiple of 8 */
    uint32_t count;
} kei_font_table;

typedef struct kei_font_header {
    char magic[4];
    uint32_t version;
    uint32_t total_size;
    uint32_t kind; /* ke_font_kind */
    float size;
    float ascent;
    float descent;
    float line_height;
    float spread;
    uint32_t reserved_word;
    kei_font_table pages;  /* of ke_font_page */
    kei_font_table glyphs; /* of ke_glyph */
    kei_font_table pairs;  /* of ke_kerning_pair */
    uint32_t reserved[8];
} kei_font_header;

_Static_assert(sizeof(kei_font_header) == 96, "the header has no padding");
_Static_assert(sizeof(ke_font_page) == 16, "a page has no padding");
_Static_assert(sizeof(ke_glyph) == 32, "a glyph has no padding");
_Static_assert(sizeof(ke_kerning_pair) == 8, "a pair has no padding");

#endif
