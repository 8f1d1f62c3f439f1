/* A font file, checked and opened. */
#ifndef KE_COOKERS_FONT_FACE_H
#define KE_COOKERS_FONT_FACE_H

#include <ke/cooker.h>

#include <ft2build.h>
#include FT_FREETYPE_H
#include <hb.h>

/* Metrics are taken with the em this many times its units, since a variation moves them by
 * fractions of a unit. */
#define KEI_FONT_UNIT_SCALE 16

typedef struct kei_face {
    ke_job *job;
    ke_bytes tables; /* the file as TrueType or OpenType: WOFF is unpacked */
    FT_Library library;
    FT_Face outlines;
    hb_font_t *shaper; /* the source of all metrics, so that they agree with the kerning */
    int em;            /* in the shaper's units */
} kei_face;

/* Opens the job's source. Close the face whatever the result. */
ke_status kei_face_open(ke_job *job, kei_face *face);

/* Gets an open face ready for atlases: applies the variations, and sets `shaper` and `em`. */
ke_status kei_face_prepare(kei_face *face);

void kei_face_close(kei_face *face);

#endif
