/* Makes an image of one size or type from another, in linear light. */
#ifndef KE_COOKERS_TEXTURE_RESAMPLE_H
#define KE_COOKERS_TEXTURE_RESAMPLE_H

#include <ke/cooker.h>
#include <ke/texture.h>

#include "image/pixels.h"

typedef enum kei_kernel {
    KEI_KERNEL_BOX, /* the mean of the area that a pixel covers */
    KEI_KERNEL_TENT,
    KEI_KERNEL_SHARP, /* Catmull-Rom; a tent for floats, where a bright light would ring */
} kei_kernel;

typedef struct kei_resampling {
    const kei_transfer *transfer;
    kei_kernel kernel;
    ke_texture_wrap wrap_u;
    ke_texture_wrap wrap_v;
} kei_resampling;

/* These fill the pixels of `to`, and give false where memory ran out. `job` may be NULL. */
bool kei_resample(ke_job *job, const kei_resampling *how, const kei_image *from,
                  const kei_image *to);

/* Of images of one size, which may be the same image. */
bool kei_convert(ke_job *job, const kei_transfer *load, const kei_image *from,
                 const kei_transfer *store, const kei_image *to);

/* The pixel that a sampler finds at `index` in a row or column of `size`. */
static inline uint32_t kei_wrapped(int32_t index, uint32_t size, ke_texture_wrap wrap)
{
    const int32_t length = (int32_t)size;
    if (index >= 0 && index < length)
        return (uint32_t)index;
    if (wrap == KE_TEXTURE_CLAMP)
        return index < 0 ? 0 : size - 1;
    const int32_t period = wrap == KE_TEXTURE_MIRROR ? 2 * length : length;
    const int32_t place = (index % period + period) % period;
    return (uint32_t)(place < length ? place : period - 1 - place);
}

#endif
