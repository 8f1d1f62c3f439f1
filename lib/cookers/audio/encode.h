/* Writes a sound, with its loop, as a file. Equal sounds give equal bytes. */
#ifndef KE_COOKERS_AUDIO_ENCODE_H
#define KE_COOKERS_AUDIO_ENCODE_H

#include "base/buffer.h"
#include "cookers/audio/sound.h"

#define KEI_OPUS_RATE 48000

/* Appends a 16-bit WAV file, and gives the place of its samples, which the caller fills in. NULL
 * where it is too large. */
int16_t *kei_wav_lay_out(const ke_audio_info *info, kei_buffer *out, ke_error *err);

ke_status kei_encode_wav(const kei_sound *sound, kei_buffer *out, ke_error *err);

/* `quality` is from 0 to 10. Opus wants a sound at KEI_OPUS_RATE. */
ke_status kei_encode_vorbis(const kei_sound *sound, double quality, kei_buffer *out, ke_error *err);
ke_status kei_encode_opus(const kei_sound *sound, double quality, kei_buffer *out, ke_error *err);

/* The KEY=VALUE tags that give a loop: two, or none where there is no loop. */
typedef struct kei_loop_comments {
    size_t count;
    char items[2][40];
} kei_loop_comments;

kei_loop_comments kei_loop_comments_of(const ke_audio_info *info);

#endif
