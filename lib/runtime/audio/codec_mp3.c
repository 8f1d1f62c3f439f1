/* libmpg123 sees only the frames of sound, and trims nothing: the lead-in and the length come from
 * the cook, so that they do not depend on how one of its versions reads an encoder's header. */
#include "runtime/audio/codec.h"

#include <mpg123.h>

#include <stdio.h>

enum {
    INDEX_SIZE = 1024, /* fixed: the index grows coarser with the sound's length, not larger */
    /* Frames to decode before a seek's target: as many of the smallest as the bit reservoir can
     * span. MPEG-1 is the kind with the higher rates. */
    MPEG1_WARM_UP = 12,
    MPEG2_WARM_UP = 90,
    MPEG1_LOWEST_RATE = 32000,
};

typedef struct mp3_state {
    mpg123_handle *stream;
    const ke_audio_info *info;
} mp3_state;

static ssize_t read_file(void *file, void *dst, size_t size)
{
    return (ssize_t)kei_audio_file_read(file, dst, size);
}

static off_t seek_file(void *file, off_t offset, int whence)
{
    return (off_t)kei_audio_file_seek(file, offset, whence);
}

static void close_mp3(void *state)
{
    mpg123_delete(((mp3_state *)state)->stream);
}

static bool start_stream(mpg123_handle *stream, kei_audio_file *file, const ke_audio_info *info)
{
    const long flags = MPG123_QUIET | MPG123_NO_RESYNC | MPG123_IGNORE_INFOFRAME;
    const long warm_up = info->rate >= MPEG1_LOWEST_RATE ? MPEG1_WARM_UP : MPEG2_WARM_UP;
    long rate;
    int channels;
    int encoding;
    return mpg123_param(stream, MPG123_FLAGS, flags, 0) == MPG123_OK &&
           mpg123_param(stream, MPG123_INDEX_SIZE, INDEX_SIZE, 0) == MPG123_OK &&
           mpg123_param(stream, MPG123_PREFRAMES, warm_up, 0) == MPG123_OK &&
           mpg123_format_none(stream) == MPG123_OK &&
           mpg123_format(stream, (long)info->rate,
                         info->channels == 1 ? MPG123_MONO : MPG123_STEREO,
                         MPG123_ENC_FLOAT_32) == MPG123_OK &&
           mpg123_replace_reader_handle(stream, read_file, seek_file, NULL) == MPG123_OK &&
           mpg123_open_handle(stream, file) == MPG123_OK &&
           mpg123_getformat(stream, &rate, &channels, &encoding) == MPG123_OK &&
           channels == (int)info->channels;
}

static bool open_mp3(void *state, kei_audio_file *file, const ke_audio_info *info)
{
    mp3_state *mp3 = state;
    mp3->info = info;
    /* The plain C decoder gives the same samples on every processor, where the build has it. */
    mp3->stream = mpg123_new("generic", NULL);
    if (!mp3->stream)
        mp3->stream = mpg123_new(NULL, NULL);
    if (mp3->stream && start_stream(mp3->stream, file, info))
        return true;
    close_mp3(state);
    return false;
}

static size_t read_mp3(void *state, float *samples, size_t frames)
{
    const mp3_state *mp3 = state;
    const size_t frame_size = mp3->info->channels * sizeof *samples;
    size_t size = 0;
    const int result = mpg123_read(mp3->stream, samples, frames * frame_size, &size);
    return result == MPG123_OK || result == MPG123_DONE ? size / frame_size : 0;
}

static bool seek_mp3(void *state, uint64_t frame)
{
    const mp3_state *mp3 = state;
    const off_t target = (off_t)(frame + mp3->info->lead_in);
    return mpg123_seek(mp3->stream, target, SEEK_SET) == target;
}

const ke_audio_codec *ke_audio_codec_mp3(void)
{
    static const ke_audio_codec codec = {
        .format = KE_AUDIO_MP3,
        .state_size = sizeof(mp3_state),
        .open = open_mp3,
        .close = close_mp3,
        .read = read_mp3,
        .seek = seek_mp3,
    };
    return &codec;
}
