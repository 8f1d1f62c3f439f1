/* The quick way through a large PNG or JPEG, on which its first levels are never whole in memory.
 *
 * One core at a time decodes bands of rows into a short queue, and the others tally, encode and
 * halve them while they are still in the cache. That needs a plan before the image has been seen,
 * so one is guessed from the first band. If the whole image leads to another, the work is dropped.
 * Either way the bytes are those of the ordinary way. */
#ifndef KE_COOKERS_TEXTURE_STREAM_H
#define KE_COOKERS_TEXTURE_STREAM_H

#include "cookers/texture/build.h"

/* The levels that are encoded band by band. */
#define KEI_STREAMED_LEVELS 2

/* Needs the work's header, and all of its encoder but the file. Where the image must go the
 * ordinary way, succeeds and leaves `level` at 0. */
ke_status kei_stream_texture(const kei_texture_options *options, kei_arena *arena,
                             kei_texture_work *work, ke_error *err);

#endif
