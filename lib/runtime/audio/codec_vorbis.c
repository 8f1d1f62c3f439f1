#include "runtime/audio/codec.h"

#define OV_EXCLUDE_STATIC_CALLBACKS
#include <vorbis/vorbisfile.h>

#include <errno.h>

typedef struct vorbis_state {
    OggVorbis_File stream;
    uint32_t channels;
} vorbis_state;

static size_t read_file(void *dst, size_t size, size_t count, void *file)
{
    const int64_t done = kei_audio_file_read(file, dst, size * count);
    errno = done < 0 ? EIO : 0; /* how libvorbisfile tells a failure from the end */
    return done < 0 ? 0 : (size_t)done / size;
}

static int seek_file(void *file, ogg_int64_t offset, int whence)
{
    return kei_audio_file_seek(file, offset, whence) < 0 ? -1 : 0;
}

static long tell_file(void *file)
{
    return (long)kei_audio_file_seek(file, 0, SEEK_CUR);
}

static void close_vorbis(void *state)
{
    ov_clear(&((vorbis_state *)state)->stream);
}

static bool open_vorbis(void *state, kei_audio_file *file, const ke_audio_info *info)
{
    vorbis_state *vorbis = state;
    const ov_callbacks callbacks = { read_file, seek_file, NULL, tell_file };
    if (ov_open_callbacks(file, &vorbis->stream, NULL, 0, callbacks) != 0)
        return false;
    const vorbis_info *found = ov_info(&vorbis->stream, 0);
    vorbis->channels = info->channels;
    if (ov_streams(&vorbis->stream) == 1 && found->channels == (int)info->channels &&
        found->rate == (long)info->rate)
        return true;
    close_vorbis(state);
    return false;
}

static size_t read_vorbis(void *state, float *samples, size_t frames)
{
    vorbis_state *vorbis = state;
    float **planes;
    const long count = ov_read_float(&vorbis->stream, &planes, (int)frames, NULL);
    if (count <= 0)
        return 0;
    for (uint32_t channel = 0; channel < vorbis->channels; channel++) {
        const float *plane = planes[kei_ogg_channel(vorbis->channels, channel)];
        for (size_t i = 0; i < (size_t)count; i++)
            samples[i * vorbis->channels + channel] = plane[i];
    }
    return (size_t)count;
}

static bool seek_vorbis(void *state, uint64_t frame)
{
    return ov_pcm_seek(&((vorbis_state *)state)->stream, (ogg_int64_t)frame) == 0;
}

static int64_t vorbis_length(void *state)
{
    return ov_pcm_total(&((vorbis_state *)state)->stream, -1);
}

const ke_audio_codec *ke_audio_codec_vorbis(void)
{
    static const ke_audio_codec codec = {
        .format = KE_AUDIO_VORBIS,
        .state_size = sizeof(vorbis_state),
        .open = open_vorbis,
        .close = close_vorbis,
        .read = read_vorbis,
        .seek = seek_vorbis,
        .length = vorbis_length,
    };
    return &codec;
}
