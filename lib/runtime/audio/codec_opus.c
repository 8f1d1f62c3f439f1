#include "runtime/audio/codec.h"

#include <opusfile.h>

#include <string.h>

typedef struct opus_state {
    OggOpusFile *stream;
    uint32_t channels;
} opus_state;

static int read_file(void *file, unsigned char *dst, int size)
{
    return (int)kei_audio_file_read(file, dst, (size_t)size);
}

static int seek_file(void *file, opus_int64 offset, int whence)
{
    return kei_audio_file_seek(file, offset, whence) < 0 ? -1 : 0;
}

static opus_int64 tell_file(void *file)
{
    return kei_audio_file_seek(file, 0, SEEK_CUR);
}

static void close_opus(void *state)
{
    op_free(((opus_state *)state)->stream);
}

static bool open_opus(void *state, kei_audio_file *file, const ke_audio_info *info)
{
    opus_state *opus = state;
    const OpusFileCallbacks callbacks = { read_file, seek_file, tell_file, NULL };
    opus->stream = op_open_callbacks(file, &callbacks, NULL, 0, NULL);
    opus->channels = info->channels;
    if (!opus->stream)
        return false;
    if (op_link_count(opus->stream) == 1 && info->rate == 48000 &&
        op_channel_count(opus->stream, 0) == (int)info->channels)
        return true;
    close_opus(state);
    return false;
}

static size_t read_opus(void *state, float *samples, size_t frames)
{
    const opus_state *opus = state;
    const uint32_t channels = opus->channels;
    const int count = op_read_float(opus->stream, samples, (int)(frames * channels), NULL);
    for (int i = 0; channels > 2 && i < count; i++, samples += channels) {
        float frame[KE_AUDIO_CHANNEL_LIMIT];
        memcpy(frame, samples, channels * sizeof *frame);
        for (uint32_t channel = 0; channel < channels; channel++)
            samples[channel] = frame[kei_ogg_channel(channels, channel)];
    }
    return count > 0 ? (size_t)count : 0;
}

static bool seek_opus(void *state, uint64_t frame)
{
    return op_pcm_seek(((opus_state *)state)->stream, (ogg_int64_t)frame) == 0;
}

static int64_t opus_length(void *state)
{
    return op_pcm_total(((opus_state *)state)->stream, -1);
}

const ke_audio_codec *ke_audio_codec_opus(void)
{
    static const ke_audio_codec codec = {
        .format = KE_AUDIO_OPUS,
        .state_size = sizeof(opus_state),
        .open = open_opus,
        .close = close_opus,
        .read = read_opus,
        .seek = seek_opus,
        .length = opus_length,
    };
    return &codec;
}
