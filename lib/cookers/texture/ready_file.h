/* Reads the DDS and KTX2 files of other tools, which come in more kinds than a game's view takes.
 */
#ifndef KE_COOKERS_TEXTURE_READY_FILE_H
#define KE_COOKERS_TEXTURE_READY_FILE_H

#include <ke/cooker.h>
#include <ke/texture.h>

#include "image/packing.h"

/* The texture is as the file has it, with one exception: 8-bit pixels in an order that GPUs do not
 * share count as RGBA8, and `packing` says how they lie. */
typedef struct kei_ready_file {
    ke_texture texture;
    kei_packing packing;
    bool tells_srgb;
    const uint8_t *levels[KE_TEXTURE_LEVEL_LIMIT];
    uint64_t layer_strides[KE_TEXTURE_LEVEL_LIMIT];
} kei_ready_file;

/* Whether the content is that of a DDS or KTX2 file. */
bool kei_is_ready_file(ke_bytes file);

/* Reads the job's source, which must be one. Warns of what it says that a product cannot. */
ke_status kei_read_ready_file(ke_job *job, kei_ready_file *out, ke_error *err);

#endif
