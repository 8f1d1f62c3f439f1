/* The outer structure of a TrueType, OpenType, WOFF or WOFF2 file, for the view and the cooker. */
#ifndef KE_RUNTIME_FONT_FILE_H
#define KE_RUNTIME_FONT_FILE_H

#include <ke/core.h>

/* The usual extension of the format that the content shows, or NULL. */
const char *kei_font_file_extension(ke_bytes file);

typedef void kei_font_table_visitor(void *user, const uint8_t tag[4], uint32_t checksum,
                                    ke_bytes table);

/* Checks that all of the file is there. `visit` may be NULL, and gets each table of each face,
 * except in WOFF and WOFF2, where they are compressed. */
ke_status kei_font_file_walk(ke_bytes file, kei_font_table_visitor *visit, void *user,
                             ke_error *err);

/* Control and formatting characters, which take no room and have no image. */
bool kei_codepoint_is_invisible(uint32_t codepoint);

#endif
