/* What can be told about an image by looking at it. */
#ifndef KE_COOKERS_TEXTURE_IMAGE_STATS_H
#define KE_COOKERS_TEXTURE_IMAGE_STATS_H

#include <ke/cooker.h>

#include "cookers/common/tally.h"
#include "cookers/texture/channels.h"

/* All zero is an opaque photograph. */
typedef struct kei_image_stats {
    bool has_hidden;
    bool has_soft;
    bool hides_colour;
    bool has_low_bits;
    bool has_negative;
    bool has_above_one;
    bool grey;
    kei_style style;
    kei_channels channels;
} kei_image_stats;

static inline bool kei_image_stats_has_alpha(const kei_image_stats *stats)
{
    return stats->has_hidden || stats->has_soft;
}

/* Whether one channel holds it all. */
static inline bool kei_image_stats_is_single(const kei_image_stats *stats)
{
    return stats->grey && !kei_image_stats_has_alpha(stats);
}

kei_image_stats kei_image_stats_take(ke_job *job, const kei_image *image);

/* The same, from an image that was seen in bands. */
kei_image_stats kei_image_stats_of(const kei_tally *tally, const kei_sample *sample);

#endif
