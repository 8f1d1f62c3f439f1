/* What the cooker's descriptor refers to, and what its files share. */
#ifndef KE_COOKERS_FONT_FONT_H
#define KE_COOKERS_FONT_FONT_H

#include <ke/cooker.h>

#include "base/buffer.h"

#define KEI_FONT_SIZE_LIMIT 1024

/* Of the glyph images of one size, in pixels: the most glyphs that a font can have, at 128x128. */
#define KEI_FONT_AREA_LIMIT (UINT64_C(1) << 30)

ke_status kei_font_check(const ke_product *product, ke_error *err);
ke_status kei_font_decode(const ke_product *product, ke_decoding *decoding, ke_error *err);

/* Appends a length as a JSON number, to four decimals, whatever the locale. */
void kei_font_write_pixels(kei_buffer *out, float pixels);

/* These need FreeType and HarfBuzz. */
ke_status kei_font_cook(ke_job *job);
void kei_font_describe_libraries(void *user, char *text, size_t size);

#endif
