/* Mixing down, and loudness after ITU-R BS.1770. */
#include "cookers/audio/sound.h"
#include "runtime/bytes.h"
#include "runtime/error.h"

#include <ebur128.h>

#include <math.h>

enum {
    LFE_CHANNEL = 3,
    GATE_MILLISECONDS = 400
};

/* Lossy coding and a player's resampler both overshoot a little. */
static const double peak_ceiling = -1;

void kei_sound_mix_to_mono(kei_sound *sound)
{
    const uint32_t channels = sound->info.channels;
    const bool has_lfe = channels >= 6;
    for (size_t frame = 0; frame < sound->info.frames; frame++) {
        float sum = 0;
        for (uint32_t channel = 0; channel < channels; channel++) {
            if (!has_lfe || channel != LFE_CHANNEL)
                sum += sound->samples[frame * channels + channel];
        }
        sound->samples[frame] = sum / (float)(channels - has_lfe);
    }
    sound->info.channels = 1;
}

/* The standard measures in blocks of 400 ms. A shorter sound is measured as one block of its own
 * length. */
static bool measure(const kei_sound *sound, double *lufs, double *peak)
{
    const ke_audio_info *info = &sound->info;
    ebur128_state *meter =
        ebur128_init(info->channels, info->rate, EBUR128_MODE_I | EBUR128_MODE_TRUE_PEAK);
    if (!meter)
        return false;
    for (uint32_t channel = 6; channel < info->channels; channel++)
        ebur128_set_channel(meter, channel, EBUR128_LEFT_SURROUND);
    int failed = ebur128_add_frames_float(meter, sound->samples, (size_t)info->frames);
    const uint64_t milliseconds = info->frames * 1000 / info->rate + 1;
    if (milliseconds <= GATE_MILLISECONDS + 1)
        failed |= ebur128_loudness_window(
            meter, (unsigned long)KEI_MIN(milliseconds, GATE_MILLISECONDS), lufs);
    else
        failed |= ebur128_loudness_global(meter, lufs);
    *peak = 0;
    for (uint32_t channel = 0; channel < info->channels; channel++) {
        double found = 0;
        failed |= ebur128_true_peak(meter, channel, &found);
        *peak = KEI_MAX(*peak, found);
    }
    ebur128_destroy(&meter);
    return !failed;
}

ke_status kei_sound_normalise(ke_job *job, kei_sound *sound, double lufs, ke_error *err)
{
    double found;
    double peak;
    if (!measure(sound, &found, &peak))
        return kei_fail(err, KE_ERR_UNSUPPORTED, "the sound's loudness could not be measured");
    if (!isfinite(found) || found < -70) {
        ke_job_warning(job, NULL, "the sound is silent, so audio.loudness leaves it alone");
        return KE_OK;
    }
    const double wanted = lufs - found;
    const double allowed = peak_ceiling - 20 * log10(peak);
    if (wanted > allowed + 0.1)
        ke_job_warning(job, NULL, "the sound would clip at %g LUFS, so it is brought to %.1f", lufs,
                       found + allowed);
    /* Whole hundredths of a decibel, so that the last bits of libm do not reach the product. */
    const double hundredths = floor(KEI_MIN(wanted, allowed) * 100);
    const float gain = (float)pow(10, hundredths / 2000);
    for (size_t i = 0; i < kei_sound_sample_count(sound); i++)
        sound->samples[i] *= gain;
    return KE_OK;
}
