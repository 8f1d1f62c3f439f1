/* Tells pixel art by its few colours, its runs of one colour, and the hard edges between them. */
#ifndef KE_COOKERS_TEXTURE_PIXEL_ART_H
#define KE_COOKERS_TEXTURE_PIXEL_ART_H

#include "image/image.h"

bool kei_is_pixel_art(const kei_image *image);

/* False where these rows, of an image that has `height`, are enough to show that it is not. */
bool kei_may_be_pixel_art(const kei_image *rows, uint32_t height);

#endif
