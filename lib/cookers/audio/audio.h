/* What the cooker's descriptor refers to. All of it needs the sound libraries. */
#ifndef KE_COOKERS_AUDIO_AUDIO_H
#define KE_COOKERS_AUDIO_AUDIO_H

#include <ke/cooker.h>

ke_status kei_audio_cook(ke_job *job);
ke_status kei_audio_check(const ke_product *product, ke_error *err);
ke_status kei_audio_decode(const ke_product *product, ke_decoding *decoding, ke_error *err);
void kei_audio_describe_libraries(void *user, char *text, size_t size);

#endif
