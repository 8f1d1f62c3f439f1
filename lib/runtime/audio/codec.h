/* What stands between the stream decoder and one compressed format's library. */
#ifndef KE_RUNTIME_AUDIO_CODEC_H
#define KE_RUNTIME_AUDIO_CODEC_H

#include <ke/audio_decoder.h>

#include "runtime/audio/file.h"

/* The most that a codec is asked for at once. */
enum {
    KEI_AUDIO_BLOCK_SAMPLES = 2048
};

struct ke_audio_codec {
    ke_audio_format format;
    size_t state_size;
    /* `state` is zeroed, and `info` outlives it. Fails where the stream has another rate or other
     * channels than `info`. A state that failed to open is not closed. */
    bool (*open)(void *state, kei_audio_file *file, const ke_audio_info *info);
    void (*close)(void *state);
    /* Interleaves up to `frames` frames in WAV order, and gives how many: 0 at the end, or where
     * the stream is damaged. */
    size_t (*read)(void *state, float *samples, size_t frames);
    bool (*seek)(void *state, uint64_t frame);
    /* Optional. The length as the library reckons it. */
    int64_t (*length)(void *state);
};

const ke_audio_codec *kei_audio_codec_pcm(void);

/* What the codec's library takes the length to be, or else `info.frames`. */
uint64_t kei_audio_decoder_length(ke_audio_decoder *decoder);

/* Where Vorbis and Opus keep what WAV keeps in channel `wav_channel`. */
uint32_t kei_ogg_channel(uint32_t channels, uint32_t wav_channel);

/* Rounds to the nearest, and clips. */
static inline int16_t kei_sample_to_pcm16(float sample)
{
    const float scaled = sample * 32768;
    if (scaled > -32768 && scaled < 32767)
        return (int16_t)(scaled + (scaled < 0 ? -0.5F : 0.5F));
    return scaled > 0 ? INT16_MAX : INT16_MIN;
}

#endif
