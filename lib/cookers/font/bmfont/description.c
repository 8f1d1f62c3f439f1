#include "cookers/font/bmfont/description.h"

#include "runtime/bytes.h"
#include "runtime/error.h"

enum {
    BLOCK_INFO = 1,
    BLOCK_COMMON,
    BLOCK_PAGES,
    BLOCK_GLYPHS,
    BLOCK_PAIRS,
    BINARY_VERSION = 3,
    INFO_IS_UNICODE = 0x40 | 0x02, /* BMFont counts its bits from the top, and others from below */
};

uint32_t kei_bmfont_code_page(int number, const char *name)
{
    static const struct {
        int number;
        const char *name;
        uint32_t code_page;
    } charsets[] = {
        { 0, "ANSI", 1252 },         { 161, "GREEK", 1253 },   { 162, "TURKISH", 1254 },
        { 163, "VIETNAMESE", 1258 }, { 177, "HEBREW", 1255 },  { 178, "ARABIC", 1256 },
        { 186, "BALTIC", 1257 },     { 204, "RUSSIAN", 1251 }, { 222, "THAI", 874 },
        { 238, "EASTEUROPE", 1250 }, { 255, "OEM", 437 },
    };
    for (size_t i = 0; i < KEI_COUNT(charsets); i++) {
        if (name ? strcmp(name, charsets[i].name) == 0 : number == charsets[i].number)
            return charsets[i].code_page;
    }
    return 0;
}

bool kei_bmfont_is_packed(const kei_bmfont_glyph *glyph)
{
    return glyph->channels == KEI_BMFONT_BLUE || glyph->channels == KEI_BMFONT_GREEN ||
           glyph->channels == KEI_BMFONT_RED || glyph->channels == KEI_BMFONT_ALPHA;
}

/* The binary form ----------------------------------------------------------------------------- */

static float read_i16(kei_reader *in)
{
    return (int16_t)kei_read_u16(in);
}

static void read_info(kei_reader *in, kei_bmfont *out)
{
    out->size = read_i16(in);
    const uint8_t bits = kei_read_u8(in);
    const uint8_t charset = kei_read_u8(in);
    out->code_page = bits & INFO_IS_UNICODE ? 0 : kei_bmfont_code_page(charset, NULL);
}

static void read_common(kei_reader *in, kei_bmfont *out)
{
    out->line_height = kei_read_u16(in);
    out->base = kei_read_u16(in);
    out->page_width = kei_read_u16(in);
    out->page_height = kei_read_u16(in);
    kei_read_bytes(in, 3); /* the count of pages, and whether they are packed */
    out->encodes_outlines = kei_read_u8(in) == KEI_BMFONT_GLYPH_AND_OUTLINE;
}

static void read_pages(kei_arena *arena, kei_reader *in, kei_bmfont *out)
{
    while (in->left > 0 && out->page_count < KEI_BMFONT_PAGE_LIMIT) {
        const char *file = kei_arena_copy(arena, in->at, strnlen((const char *)in->at, in->left));
        out->pages[out->page_count++].file = file;
        kei_read_bytes(in, strlen(file) + 1);
    }
    in->failed |= in->left > 0;
}

static void read_glyphs(kei_arena *arena, kei_reader *in, kei_bmfont *out)
{
    while (in->left > 0) {
        out->glyphs = kei_arena_grow(arena, out->glyphs, out->glyph_count, sizeof *out->glyphs);
        kei_bmfont_glyph *glyph = &out->glyphs[out->glyph_count++];
        *glyph = (kei_bmfont_glyph){ .id = (int32_t)kei_read_u32(in) };
        glyph->x = kei_read_u16(in);
        glyph->y = kei_read_u16(in);
        glyph->width = kei_read_u16(in);
        glyph->height = kei_read_u16(in);
        glyph->left = read_i16(in);
        glyph->top = read_i16(in);
        glyph->advance = read_i16(in);
        glyph->page = kei_read_u8(in);
        glyph->channels = kei_read_u8(in);
    }
}

static void read_pairs(kei_arena *arena, kei_reader *in, kei_bmfont *out)
{
    while (in->left > 0) {
        out->pairs = kei_arena_grow(arena, out->pairs, out->pair_count, sizeof *out->pairs);
        kei_bmfont_pair *pair = &out->pairs[out->pair_count++];
        pair->first = (int32_t)kei_read_u32(in);
        pair->second = (int32_t)kei_read_u32(in);
        pair->amount = read_i16(in);
    }
}

static ke_status read_binary(kei_arena *arena, ke_bytes file, kei_bmfont *out, ke_error *err)
{
    kei_reader in = kei_reader_from(kei_bytes_after(file, 4));
    if (file.data[3] != BINARY_VERSION)
        return kei_fail(
            err, KE_ERR_UNSUPPORTED,
            "this is version %d of the binary format; save the font with a newer BMFont",
            file.data[3]);
    while (in.left > 0) {
        const uint8_t type = kei_read_u8(&in);
        const uint32_t size = kei_read_u32(&in);
        const uint8_t *start = kei_read_bytes(&in, size);
        kei_reader block = { start, start ? size : 0, in.failed };
        if (type == BLOCK_INFO)
            read_info(&block, out);
        else if (type == BLOCK_COMMON)
            read_common(&block, out);
        else if (type == BLOCK_PAGES)
            read_pages(arena, &block, out);
        else if (type == BLOCK_GLYPHS)
            read_glyphs(arena, &block, out);
        else if (type == BLOCK_PAIRS)
            read_pairs(arena, &block, out);
        if (block.failed)
            return kei_fail(err, KE_ERR_CORRUPT, "the font is cut short or damaged in block %d",
                            type);
    }
    return KE_OK;
}

ke_status kei_bmfont_read(kei_arena *arena, ke_bytes file, kei_bmfont *out, ke_error *err)
{
    *out = (kei_bmfont){ 0 };
    const bool is_binary =
        file.size >= 4 && kei_bytes_start_with(file, "BMF") && file.data[3] < '\t';
    const ke_status status = is_binary ? read_binary(arena, file, out, err)
                                       : kei_bmfont_read_text(arena, file, out, err);
    if (status == KE_OK && out->page_count == 0)
        return kei_fail(err, KE_ERR_CORRUPT, "the font names no page");
    return status;
}
