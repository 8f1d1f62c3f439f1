/* Carries out a plan: from the source's pixels to every level of every layer. */
#ifndef KE_COOKERS_TEXTURE_BUILD_H
#define KE_COOKERS_TEXTURE_BUILD_H

#include "cookers/texture/encode.h"
#include "cookers/texture/plan.h"

/* May change the pixels of `source`. */
ke_status kei_build_texture(const kei_texture_plan *plan, kei_kernel mip_kernel, kei_image source,
                            kei_encoder *encoder, ke_error *err);

#endif
