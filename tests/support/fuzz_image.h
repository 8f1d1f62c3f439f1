/* What the fuzz targets for image files share. */
#ifndef KE_TESTS_FUZZ_IMAGE_H
#define KE_TESTS_FUZZ_IMAGE_H

#include <ke/core.h>

/* Decodes an image in every way that a caller can, and requires them to agree. Cooks the smallest
 * too. False where the file is refused, or is too large to be quick. */
bool fuzz_image(ke_bytes file);

/* Cooks a texture under settings that the file's bytes pick, and decodes the product. */
bool fuzz_texture(ke_bytes file);

#endif
