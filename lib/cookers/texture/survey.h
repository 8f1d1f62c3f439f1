/* What can be told about an image by looking at it. */
#ifndef KE_COOKERS_TEXTURE_SURVEY_H
#define KE_COOKERS_TEXTURE_SURVEY_H

#include <ke/cooker.h>

#include "image/image.h"

/* From the least like a normal map to the most. */
typedef enum kei_normality {
    KEI_NOT_NORMALS,
    KEI_OBJECT_NORMALS, /* of length one, but in all directions */
    KEI_TWO_CHANNELS,   /* red and green around the middle, and no blue */
    KEI_MAYBE_NORMALS,  /* bluish, with red and green around the middle */
    KEI_SURE_NORMALS,   /* and of length one */
} kei_normality;

/* All zero is an opaque photograph. */
typedef struct kei_survey {
    bool has_hidden; /* some alpha is zero */
    bool has_soft;   /* some alpha is neither zero nor one */
    bool grey;
    bool pixel_art;
    kei_normality normality;
} kei_survey;

static inline bool kei_survey_has_alpha(const kei_survey *survey)
{
    return survey->has_hidden || survey->has_soft;
}

kei_survey kei_survey_image(ke_job *job, const kei_image *image);

/* The same from bands of rows, in any order ---------------------------------------------------- */

typedef struct kei_tally {
    bool has_hidden;
    bool has_soft;
    bool has_colour;
    /* Of a sample of the visible pixels, as vectors whose components run from -255 to 255. */
    int32_t samples;
    int32_t unit_vectors;
    int32_t sums[3];
} kei_tally;

/* `rows` start at row `first` of an image that has `height`. */
kei_tally kei_tally_rows(const kei_image *rows, uint32_t first, uint32_t height);
void kei_add_tally(kei_tally *total, const kei_tally *part);

/* Leaves `pixel_art` false. */
kei_survey kei_survey_of(const kei_tally *tally);

#endif
