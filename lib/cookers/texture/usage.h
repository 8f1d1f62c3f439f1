/* What an image is for: by its settings, then its name, then its content. */
#ifndef KE_COOKERS_TEXTURE_USAGE_H
#define KE_COOKERS_TEXTURE_USAGE_H

#include "cookers/texture/options.h"
#include "cookers/texture/survey.h"
#include "image/reader.h"

typedef struct kei_verdict {
    ke_texture_usage usage;
    bool is_height; /* steps of 8 bits would show */
    char why[96];   /* for the manifest */
} kei_verdict;

/* `header` has the size of the upright image. */
kei_verdict kei_judge_usage(const kei_texture_options *options, const kei_image_header *header,
                            const kei_survey *survey);

/* Whether a usage is light to be looked at, as against numbers for a shader. */
static inline bool kei_usage_is_colour(uint32_t usage)
{
    return usage == KE_USAGE_COLOR || usage == KE_USAGE_SPRITE || usage == KE_USAGE_HDR;
}

#endif
