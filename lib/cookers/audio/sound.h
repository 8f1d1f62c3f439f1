/* A decoded sound, and what can be done to one. Its memory is the job's. */
#ifndef KE_COOKERS_AUDIO_SOUND_H
#define KE_COOKERS_AUDIO_SOUND_H

#include <ke/audio.h>
#include <ke/cooker.h>

/* Of all channels together: what a WAV file holds at 16 bits, and six hours of stereo at 48 kHz. */
#define KEI_SOUND_SAMPLE_LIMIT (UINT64_C(1) << 31)

typedef struct kei_sound {
    ke_audio_info info; /* only its rate, channels, length and loop count */
    float *samples;     /* interleaved in WAV order, with full scale at 1 */
} kei_sound;

static inline size_t kei_sound_sample_count(const kei_sound *sound)
{
    return (size_t)sound->info.frames * sound->info.channels;
}

/* KE_ERR_LIMIT for a length past KEI_SOUND_SAMPLE_LIMIT. */
ke_status kei_sound_check_length(const ke_audio_info *info, ke_error *err);

/* Silence, for a sound whose `info` is set and passes that check. */
ke_status kei_sound_allocate(ke_job *job, kei_sound *sound, ke_error *err);

void kei_sound_mix_to_mono(kei_sound *sound);

/* Scales the loop too, and keeps it free of a seam. */
ke_status kei_sound_resample(ke_job *job, kei_sound *sound, uint32_t rate, ke_error *err);

/* Warns where the target cannot be reached. */
ke_status kei_sound_normalise(ke_job *job, kei_sound *sound, double lufs, ke_error *err);

#endif
