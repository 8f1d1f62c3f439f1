/* Encoding behind the decoder.
 *
 * A PNG or JPEG decodes on one core, and takes a quarter of a texture's time. Meanwhile the idle
 * cores encode the rows that have arrived, to a plan that is only a guess until all of the image
 * has been seen. What they did is kept if the guess was right, so no byte depends on it. */
#ifndef KE_COOKERS_TEXTURE_HEAD_START_H
#define KE_COOKERS_TEXTURE_HEAD_START_H

#include "cookers/texture/encode.h"
#include "cookers/texture/plan.h"

/* `file` is NULL where no guess was made. */
typedef struct kei_head_start {
    kei_texture_plan guess;
    uint8_t *file; /* from the job */
    bool *bands_done;
} kei_head_start;

/* kei_image_read, and whatever else there is time for. The image must need no turning. */
ke_status kei_read_with_head_start(ke_job *job, const kei_texture_options *options,
                                   const kei_image_header *header, kei_image_sink *sink,
                                   kei_head_start *out, ke_error *err);

/* Whether the file, with the bands that are done, is the start of what `plan` would make. */
bool kei_head_start_serves(const kei_head_start *start, const kei_texture_plan *plan);

#endif
