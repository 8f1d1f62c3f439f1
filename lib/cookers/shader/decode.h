/* Reading a cooked shader back, for `verify` and `extract --decode`. Needs no compiler. */
#ifndef KE_COOKERS_SHADER_DECODE_H
#define KE_COOKERS_SHADER_DECODE_H

#include <ke/cooker.h>

/* As in `shader.stage` and `shader.targets`. */
const char *kei_shader_stage_name(uint32_t stage);
const char *kei_shader_language_name(uint32_t language);

ke_status kei_shader_check(const ke_product *product, ke_error *err);

/* To JSON: the reflection, each text, and SPIR-V as an array of words. */
ke_status kei_shader_decode(const ke_product *product, ke_decoding *decoding, ke_error *err);

#endif
