/* The one codec that needs no library. */
#include "runtime/audio/codec.h"
#include "runtime/bytes.h"

#include <stdio.h>

typedef struct pcm_state {
    kei_audio_file *file;
    size_t channels;
} pcm_state;

static bool open_pcm(void *state, kei_audio_file *file, const ke_audio_info *info)
{
    *(pcm_state *)state = (pcm_state){ file, info->channels };
    return true;
}

static size_t read_pcm(void *state, float *samples, size_t frames)
{
    const pcm_state *pcm = state;
    uint8_t bytes[KEI_AUDIO_BLOCK_SAMPLES * 2];
    const int64_t size = kei_audio_file_read(pcm->file, bytes, frames * pcm->channels * 2);
    const size_t count = size > 0 ? (size_t)size / 2 : 0;
    for (size_t i = 0; i < count; i++)
        samples[i] = (float)(int16_t)kei_load_u16(bytes + i * 2) / 32768;
    return count / pcm->channels;
}

static bool seek_pcm(void *state, uint64_t frame)
{
    const pcm_state *pcm = state;
    return kei_audio_file_seek(pcm->file, (int64_t)(frame * pcm->channels * 2), SEEK_SET) >= 0;
}

const ke_audio_codec *kei_audio_codec_pcm(void)
{
    static const ke_audio_codec codec = {
        .format = KE_AUDIO_PCM16,
        .state_size = sizeof(pcm_state),
        .open = open_pcm,
        .read = read_pcm,
        .seek = seek_pcm,
    };
    return &codec;
}
