#include "../support/sweep.h"
#include "cookers/audio/encode.h"
#include "cookers/audio/source.h"
#include "formats/audio.h"
#include "runtime/error.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum {
    MP3_FRAME_SIZE = 96,
    MP3_FRAME_LENGTH = 1152
};

/* Silent frames of mono at 48 kHz, behind a Xing frame that counts them. */
static void write_mp3(uint8_t count, kei_buffer *out)
{
    for (size_t i = 0; i <= count; i++)
        memcpy(kei_buffer_extend(out, MP3_FRAME_SIZE), "\xff\xfb\x14\xc0", 4);
    memcpy(out->data + 21, "Xing\0\0\0\1\0\0\0", 11);
    out->data[32] = count;
}

/* A rising tone in mono, with a loop over its second quarter. */
static kei_buffer make_file(uint32_t format, size_t frames)
{
    const kei_sound sound = {
        .info = { .rate = KEI_OPUS_RATE,
                  .channels = 1,
                  .frames = frames,
                  .loop_start = frames / 4,
                  .loop_end = frames / 2 },
        .samples = calloc(frames, sizeof(float)),
    };
    assert_non_null(sound.samples);
    for (size_t i = 0; sound.samples && i < frames; i++)
        sound.samples[i] = (float)(sin((double)i * (0.02 + (double)i * 1e-6)) / 2);
    kei_buffer file = { 0 };
    if (format == KE_AUDIO_PCM16)
        assert_int_equal(kei_encode_wav(&sound, &file, NULL), KE_OK);
    else if (format == KE_AUDIO_VORBIS)
        assert_int_equal(kei_encode_vorbis(&sound, 3, &file, NULL), KE_OK);
    else if (format == KE_AUDIO_OPUS)
        assert_int_equal(kei_encode_opus(&sound, 3, &file, NULL), KE_OK);
    else
        write_mp3((uint8_t)(frames / MP3_FRAME_LENGTH + 2), &file);
    free(sound.samples);
    return file;
}

static ke_audio_info info_of(const kei_buffer *file)
{
    ke_audio sound;
    assert_int_equal(ke_audio_view(file->data, file->size, &sound, NULL), KE_OK);
    return sound.info;
}

static void try_damaged(void *context, const sweep_case *damaged)
{
    (void)context;
    ke_audio sound;
    if (ke_audio_view(damaged->data, damaged->size, &sound, NULL) != KE_OK)
        return;
    assert_false(damaged->cut);
    assert_true(sound.info.loop_end <= sound.info.frames);
    if (sound.samples)
        assert_true(sound.info.data_offset + sound.info.frames * sound.info.channels * 2 <=
                    damaged->size);
    /* Most of a Vorbis file this short is codebooks, which are slow to set up so many times. */
    if (sound.info.format == KE_AUDIO_VORBIS && damaged->number % 64 != 0)
        return;
    ke_audio_decoder *decoder = kei_audio_decoder_of(sound.bytes, &sound.info, NULL);
    int16_t samples[256 * KE_AUDIO_CHANNEL_LIMIT];
    size_t done = 0;
    if (decoder && ke_audio_decoder_read(decoder, samples, 256, &done, NULL) == KE_OK)
        assert_int_equal(done, KEI_MIN(256, sound.info.frames));
    ke_audio_decoder_close(decoder);
}

static void damage_is_refused_or_harmless(void **state)
{
    (void)state;
    for (uint32_t format = KE_AUDIO_PCM16; format <= KE_AUDIO_MP3; format++) {
        kei_buffer file = make_file(format, 200);
        assert_int_equal(info_of(&file).format, format);
        sweep(file.data, file.size, try_damaged, NULL);
        kei_buffer_free(&file);
    }
}

static void meta_bytes_are_read_and_checked(void **state)
{
    (void)state;
    uint8_t meta[KEI_AUDIO_META_SIZE + 8] = {
        4, 2, 0x51, 4, 0x44, 0xac, 0, 0, [8] = 200, [16] = 10, [24] = 90, [32] = 7, [40] = 0xff,
    };
    ke_audio_info info;
    assert_int_equal(ke_audio_info_from_meta(meta, sizeof meta, &info, NULL), KE_OK);
    const ke_audio_info wanted = { KE_AUDIO_MP3, 44100, 2, 1105, 200, 10, 90, 7, { 0 } };
    assert_memory_equal(&info, &wanted, sizeof info);
    assert_int_equal(ke_audio_info_from_meta(meta, 39, &info, NULL), KE_ERR_FORMAT);
    meta[KEI_AUDIO_META_LOOP_END] = 201;
    assert_int_equal(ke_audio_info_from_meta(meta, sizeof meta, &info, NULL), KE_ERR_CORRUPT);
    meta[KEI_AUDIO_META_FORMAT] = 9;
    assert_int_equal(ke_audio_info_from_meta(meta, sizeof meta, &info, NULL), KE_ERR_UNSUPPORTED);
}

typedef struct disk {
    kei_buffer file;
    size_t reads;
    size_t failing_read; /* from 1 */
} disk;

static ke_status read_disk(void *user, uint64_t offset, void *dst, size_t size, ke_error *err)
{
    disk *from = user;
    assert_true(kei_range_fits(offset, size, from->file.size));
    if (++from->reads == from->failing_read)
        return kei_fail(err, KE_ERR_IO, "the disk is gone");
    memcpy(dst, from->file.data + offset, size);
    return KE_OK;
}

static ke_audio_decoder *open_from(disk *from, ke_error *err)
{
    const ke_audio_info info = info_of(&from->file);
    const ke_io io = { sizeof io, .user = from, .size = from->file.size, .read = read_disk };
    const ke_audio_decoder_desc desc = {
        .struct_size = sizeof desc,
        .info = &info,
        .codec = ke_audio_codec_for(info.format),
        .io = &io,
    };
    return ke_audio_decoder_open(&desc, err);
}

static size_t read_some(ke_audio_decoder *decoder, int16_t *samples, size_t frames)
{
    size_t done;
    assert_int_equal(ke_audio_decoder_read(decoder, samples, frames, &done, NULL), KE_OK);
    return done;
}

static void seeks_and_loops_are_exact(void **state)
{
    (void)state;
    enum {
        FRAMES = 40000,
        START = FRAMES / 4,
        END = FRAMES / 2
    };
    for (uint32_t format = KE_AUDIO_PCM16; format <= KE_AUDIO_VORBIS; format++) {
        disk from = { .file = make_file(format, FRAMES) };
        ke_audio_decoder *decoder = open_from(&from, NULL);
        int16_t whole[FRAMES + 1];
        int16_t part[100];
        assert_int_equal(read_some(decoder, whole, FRAMES + 1), FRAMES);
        for (size_t frame = 0, i = 0; i < 50; i++, frame = (frame + 17389) % (FRAMES - 100)) {
            assert_int_equal(ke_audio_decoder_seek(decoder, frame, NULL), KE_OK);
            assert_int_equal(read_some(decoder, part, 100), 100);
            assert_memory_equal(part, whole + frame, sizeof part);
        }
        assert_int_equal(ke_audio_decoder_seek(decoder, FRAMES + 1, NULL), KE_ERR_ARGUMENT);

        ke_audio_decoder_set_loop(decoder, true);
        assert_int_equal(ke_audio_decoder_seek(decoder, END - 30, NULL), KE_OK);
        assert_int_equal(read_some(decoder, part, 100), 100);
        assert_memory_equal(part, whole + END - 30, 30 * sizeof *part);
        assert_memory_equal(part + 30, whole + START, 70 * sizeof *part);
        assert_int_equal(ke_audio_decoder_position(decoder), START + 70);
        ke_audio_decoder_set_loop(decoder, false);
        assert_int_equal(read_some(decoder, whole, FRAMES), FRAMES - START - 70);
        ke_audio_decoder_close(decoder);
        kei_buffer_free(&from.file);
    }
}

/* Gives the frames that were played, trying again after a failure. */
static size_t play_despite_failure(disk *from)
{
    ke_error err = { 0 };
    ke_audio_decoder *decoder = open_from(from, &err);
    if (!decoder)
        decoder = open_from(from, NULL);
    size_t total = 0;
    ke_status status = KE_OK;
    for (size_t done = 1; done > 0 || status != KE_OK; total += done) {
        int16_t samples[4096];
        const ke_status before = status;
        status = ke_audio_decoder_read(decoder, samples, KEI_COUNT(samples), &done, &err);
        assert_true(status == KE_OK || before == KE_OK);
    }
    ke_audio_decoder_close(decoder);
    if (from->reads >= from->failing_read) {
        assert_int_equal(err.status, KE_ERR_IO);
        assert_string_equal(err.message, "the disk is gone");
    }
    return total;
}

static void a_failed_read_is_reported_and_can_be_tried_again(void **state)
{
    (void)state;
    for (uint32_t format = KE_AUDIO_PCM16; format <= KE_AUDIO_MP3; format++) {
        disk from = { .file = make_file(format, 280000) };
        do {
            from.reads = 0;
            from.failing_read++;
            assert_int_equal(play_despite_failure(&from), info_of(&from.file).frames);
        } while (from.reads >= from.failing_read);
        kei_buffer_free(&from.file);
    }
}

static void count_closing(void *closings)
{
    ++*(int *)closings;
}

static void a_decoder_needs_the_codec_of_its_format(void **state)
{
    (void)state;
    const ke_audio_info info = { .format = KE_AUDIO_OPUS, .rate = 48000, .channels = 1 };
    int closings = 0;
    const ke_io io = { sizeof io, .user = &closings, .read = read_disk, .close = count_closing };
    const ke_audio_decoder_desc desc = {
        .struct_size = sizeof desc, .info = &info, .codec = ke_audio_codec_vorbis(), .io = &io
    };
    ke_error err;
    assert_null(ke_audio_decoder_open(&desc, &err));
    assert_string_equal(err.message, "the decoder was not given the opus codec");
    assert_int_equal(closings, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(damage_is_refused_or_harmless),
        cmocka_unit_test(meta_bytes_are_read_and_checked),
        cmocka_unit_test(seeks_and_loops_are_exact),
        cmocka_unit_test(a_failed_read_is_reported_and_can_be_tried_again),
        cmocka_unit_test(a_decoder_needs_the_codec_of_its_format),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
