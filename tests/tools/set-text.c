/* set-text FILE TEXT: lays out a line in an atlas font, and prints its width and quads as JSON. */
#include <ke/font.h>

#include "runtime/platform.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void print_quad(const ke_font *font, const ke_font_quad *quad)
{
    const ke_glyph *glyph = ke_font_find_glyph(font, quad->codepoint);
    printf("{\"codepoint\":%u,\"origin\":%f,\"page\":\"%016" PRIx64 "\",", quad->codepoint,
           quad->x0 - (float)(glyph ? glyph : font->glyphs)->left, font->pages[quad->page].texture);
    printf("\"box\":[%f,%f,%f,%f],\"uv\":[%.9f,%.9f,%.9f,%.9f]}", quad->x0, quad->y0, quad->x1,
           quad->y1, quad->u0, quad->v0, quad->u1, quad->v1);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    kei_os_file file = { 0 };
    ke_font font;
    ke_error err;
    if (kei_os_open(&file, argv[1], &err) != KE_OK ||
        ke_font_view(kei_os_map(&file), (size_t)file.size, &font, &err) != KE_OK) {
        fprintf(stderr, "%s: %s\n", argv[1], err.message);
        return 1;
    }
    ke_font_pen pen = { .text = argv[2], .size = strlen(argv[2]) };
    printf("{\"size\":%f,\"spread\":%f,\"ascent\":%f,\"descent\":%f,\"width\":%f,\"quads\":[",
           font.size, font.spread, font.ascent, font.descent,
           ke_font_measure(&font, pen.text, pen.size));
    ke_font_quad quad;
    for (const char *comma = ""; ke_font_next_quad(&font, &pen, &quad); comma = ",") {
        fputs(comma, stdout);
        print_quad(&font, &quad);
    }
    puts("]}");
    return 0;
}
