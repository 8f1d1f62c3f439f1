/* Pixels in memory. */
#ifndef KE_BLOCKS_PIXELS_IMAGE_H
#define KE_BLOCKS_PIXELS_IMAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A pixel always has four channels. Its alpha is straight, but see image/colour.h. */
typedef enum kei_pixel_type {
    KEI_RGBA8,
    KEI_RGBA16,  /* in the machine's byte order */
    KEI_RGBA16F, /* half floats, in linear light */
    KEI_RGBA32F, /* whole floats, where asked for; never narrowed to 8 bits */
} kei_pixel_type;

/* Rows run from the top, with no gaps. */
typedef struct kei_image {
    uint32_t width;
    uint32_t height;
    kei_pixel_type type;
    uint8_t *pixels;
} kei_image;

static inline size_t kei_pixel_size(kei_pixel_type type)
{
    return type == KEI_RGBA8 ? 4 : type == KEI_RGBA32F ? 16 : 8;
}

static inline bool kei_is_float(kei_pixel_type type)
{
    return type == KEI_RGBA16F || type == KEI_RGBA32F;
}

static inline size_t kei_image_stride(const kei_image *image)
{
    return image->width * kei_pixel_size(image->type);
}

static inline size_t kei_image_size(const kei_image *image)
{
    return kei_image_stride(image) * image->height;
}

static inline uint8_t *kei_image_row(const kei_image *image, size_t y)
{
    return image->pixels + y * kei_image_stride(image);
}

static inline uint8_t *kei_image_pixel(const kei_image *image, size_t x, size_t y)
{
    return kei_image_row(image, y) + x * kei_pixel_size(image->type);
}

/* Some of the rows of an image, which share its pixels. */
static inline kei_image kei_rows_of(const kei_image *image, uint32_t first, uint32_t count)
{
    return (kei_image){ image->width, count, image->type, kei_image_row(image, first) };
}

#endif
