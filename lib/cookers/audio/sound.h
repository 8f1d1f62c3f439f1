/* A decoded sound, and what can be done to one. Its memory is the job's. */
#ifndef KE_COOKERS_AUDIO_SOUND_H
#define KE_COOKERS_AUDIO_SOUND_H

#include <ke/audio.h>
#include <ke/cooker.h>

typedef struct kei_sound {
    ke_audio_info info; /* only its rate, channels, length and loop count */
    float *samples;     /* interleaved in WAV order, with full scale at 1 */
} kei_sound;

static inline size_t kei_sound_sample_count(const kei_sound *sound)
{
    return (size_t)sound->info.frames * sound->info.channels;
}

void kei_sound_mix_to_mono(kei_sound *sound);

/* Scales the loop too, and keeps it free of a seam. */
void kei_sound_resample(ke_job *job, kei_sound *sound, uint32_t rate);

/* Warns where the target cannot be reached. */
ke_status kei_sound_normalise(ke_job *job, kei_sound *sound, double lufs, ke_error *err);

#endif
