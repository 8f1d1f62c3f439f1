/* Compiles a plan once for each combination of the macros in `shader.variants`. */
#ifndef KE_COOKERS_SHADER_VARIANTS_H
#define KE_COOKERS_SHADER_VARIANTS_H

#include "cookers/shader/plan.h"

/* Emits a product for each. */
ke_status kei_shader_cook_variants(ke_job *job, const kei_shader_plan *plan);

void kei_shader_describe_libraries(void *user, char *text, size_t size);

#endif
