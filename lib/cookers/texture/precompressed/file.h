/* Reads the DDS and KTX2 files of other tools, which come in more kinds than a game's view takes.
 */
#ifndef KE_COOKERS_TEXTURE_PRECOMPRESSED_FILE_H
#define KE_COOKERS_TEXTURE_PRECOMPRESSED_FILE_H

#include <ke/cooker.h>
#include <ke/texture.h>

#include "cookers/texture/precompressed/layout.h"
#include "image/colour_space.h"

/* The texture is as the file has it, but where there is a layout: then its format is the one that
 * it will be unpacked to. */
typedef struct kei_precompressed {
    ke_texture texture;
    kei_pixel_layout layout;
    bool pads_rows; /* to four bytes */
    bool declares_srgb;
    bool declares_normals;
    bool has_x_in_alpha; /* DXT5nm */
    char swizzle[5];     /* as KTXswizzle spells it; empty where it would change nothing */
    bool bottom_up;
    bool right_to_left;
    bool has_other_primaries;       /* than sRGB's */
    const kei_primaries *primaries; /* those, where they are known */
    const uint8_t *levels[KE_TEXTURE_LEVEL_LIMIT];
    uint64_t layer_strides[KE_TEXTURE_LEVEL_LIMIT];
} kei_precompressed;

/* The bytes from one row to the next, for a texture that has a layout. */
size_t kei_precompressed_packed_pitch(const kei_precompressed *r, uint32_t width);

/* Whether the content is that of a DDS or KTX2 file. */
bool kei_is_precompressed(ke_bytes file);

/* Reads the job's source, which must be one. */
ke_status kei_read_precompressed(ke_job *job, kei_precompressed *out, ke_error *err);

#endif
