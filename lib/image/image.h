/* Image files to pixels and back, for every cooker that meets an image. */
#ifndef KE_IMAGE_IMAGE_H
#define KE_IMAGE_IMAGE_H

#include "base/arena.h"
#include "blocks/pixels/image.h"

/* The widest and tallest that current GPUs take. A larger image is refused from its header. */
#define KEI_IMAGE_SIDE_LIMIT 16384

/* KE_ERR_LIMIT for a size past KEI_IMAGE_SIDE_LIMIT. */
ke_status kei_image_check_size(uint32_t width, uint32_t height, ke_error *err);

/* Pixels for `image`, whose other fields are set. False without memory. */
bool kei_image_allocate(kei_arena *arena, kei_image *image);

/* The usual extension of the format that the content shows, such as "png" or "jpg". NULL where it
 * is no image that we know. */
const char *kei_image_sniff(ke_bytes file);

enum {
    KEI_IMAGE_AS_STORED = 1 << 0, /* do not apply the EXIF orientation */
    KEI_IMAGE_DEEP = 1 << 1,      /* keep 16-bit and floating-point pixels as they are */
};

/* Decodes a file of any supported format into `arena`: as KEI_RGBA8, unless `flags` has
 * KEI_IMAGE_DEEP. A cut or damaged file is an error, whose message does not name the file. */
ke_status kei_image_decode(kei_arena *arena, ke_bytes file, unsigned flags, kei_image *out,
                           ke_error *err);

/* Writes a KEI_RGBA8 or KEI_RGBA16 image as a PNG file. */
ke_status kei_image_encode_png(kei_arena *arena, const kei_image *image, ke_bytes *out,
                               ke_error *err);

/* The same in half the time, for a file that is only decoded again: its bytes vary by run. */
ke_status kei_image_encode_scratch_png(kei_arena *arena, const kei_image *image, ke_bytes *out,
                                       ke_error *err);

/* As kei_image_encode_png, slowly and much smaller. `level` is zlib's, from 1 to 9. */
ke_status kei_image_encode_small_png(kei_arena *arena, const kei_image *image, int level,
                                     ke_bytes *out, ke_error *err);

/* Of the library behind that, for a cache key. */
const char *kei_small_png_version(void);

/* Writes the versions of the libraries that shape decoded pixels, for a cache key. */
void kei_image_describe_libraries(char *text, size_t size);

#endif
