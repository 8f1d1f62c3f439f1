/* A sound's product, or its meta bytes followed by one. Only PCM is decoded: the other codecs are
 * not ours. */
#include "tests/support/fuzz.h"

#include <ke/audio_decoder.h>

#include "formats/audio.h"
#include "runtime/bytes.h"

#include <stdlib.h>

enum {
    READ_FRAMES = 300
};

static void check_info(const ke_audio_info *info)
{
    FUZZ_REQUIRE(strcmp(ke_audio_format_name(info->format), "unknown") != 0);
    FUZZ_REQUIRE(info->channels >= 1 && info->channels <= KE_AUDIO_CHANNEL_LIMIT && info->rate > 0);
    FUZZ_REQUIRE(info->loop_end <= info->frames);
    FUZZ_REQUIRE(info->loop_start < info->loop_end || info->loop_start == 0);
}

static ke_status read_product(void *user, uint64_t offset, void *dst, size_t size, ke_error *err)
{
    (void)err;
    const ke_bytes *product = user;
    FUZZ_REQUIRE(kei_range_fits(offset, size, product->size));
    memcpy(dst, product->data + offset, size);
    return KE_OK;
}

/* Compares what was read from `frame` on with the product, following the loop by the rules. */
static void check_samples(const ke_audio *sound, const int16_t *samples, uint64_t frame,
                          size_t count, bool loop)
{
    const ke_audio_info *info = &sound->info;
    const size_t frame_size = info->channels * sizeof *samples;
    for (size_t i = 0; i < count; i++, frame++) {
        if (loop && (frame == info->frames || (frame == info->loop_end && frame > 0)))
            frame = info->loop_start;
        const uint64_t offset = info->data_offset + frame * frame_size;
        FUZZ_REQUIRE(frame < info->frames && kei_range_fits(offset, frame_size, sound->bytes.size));
        FUZZ_REQUIRE(!memcmp(samples + i * info->channels, sound->bytes.data + offset, frame_size));
    }
}

/* Meta bytes may promise more than the product has, but a view's facts must hold. */
static void play_from(ke_audio_decoder *decoder, const ke_audio *sound, uint64_t frame, bool loop)
{
    int16_t samples[READ_FRAMES * KE_AUDIO_CHANNEL_LIMIT];
    float floats[KE_AUDIO_CHANNEL_LIMIT];
    size_t done = 0;
    ke_error err;
    ke_audio_decoder_set_loop(decoder, loop);
    ke_status status = ke_audio_decoder_seek(decoder, frame, &err);
    if (status == KE_OK)
        status = ke_audio_decoder_read(decoder, samples, READ_FRAMES, &done, &err);
    check_samples(sound, samples, frame, done, loop);
    FUZZ_REQUIRE(status == KE_OK || !sound->samples);
    if (status == KE_OK) {
        const uint64_t left = loop && sound->info.frames ? UINT64_MAX : sound->info.frames - frame;
        FUZZ_REQUIRE(done == KEI_MIN(left, READ_FRAMES));
    }

    ke_audio_decoder_read_float(decoder, floats, 1, &done, &err);
    FUZZ_REQUIRE(done == 0 || (floats[0] >= -1 && floats[0] < 1));
    FUZZ_REQUIRE(ke_audio_decoder_position(decoder) <= sound->info.frames);
}

static void play(ke_audio *sound, bool through_io)
{
    const ke_audio_info *info = &sound->info;
    const ke_io io = { sizeof io, &sound->bytes, sound->bytes.size, read_product, NULL };
    ke_audio_decoder_desc desc = { .struct_size = sizeof desc, .info = info };
    if (through_io)
        desc.io = &io;
    else
        desc.memory = sound->bytes;
    ke_error err;
    ke_audio_decoder *decoder = ke_audio_decoder_open(&desc, &err);
    FUZZ_REQUIRE(decoder || !sound->samples);
    if (!decoder)
        return;
    play_from(decoder, sound, info->frames / 2, false);
    play_from(decoder, sound, 0, true);
    play_from(decoder, sound, info->loop_end, true);
    play_from(decoder, sound, info->frames, true);
    FUZZ_REQUIRE(ke_audio_decoder_seek(decoder, info->frames + 1, &err) == KE_ERR_ARGUMENT);
    ke_audio_decoder_close(decoder);
}

static void check_sound(ke_audio *sound)
{
    check_info(&sound->info);
    if (sound->samples)
        fuzz_touch(sound->samples, sound->info.frames * sound->info.channels * sizeof(int16_t));
    play(sound, false);
    play(sound, true);
    fuzz_accept();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t *aligned = fuzz_copy(data, size, 0);
    ke_audio sound = { 0 };
    ke_error err;
    if (ke_audio_info_from_meta(data, size, &sound.info, &err) == KE_OK) {
        sound.bytes = (ke_bytes){ data + KEI_AUDIO_META_SIZE, size - KEI_AUDIO_META_SIZE };
        check_sound(&sound);
    } else if (ke_audio_view(aligned, size, &sound, &err) == KE_OK) {
        FUZZ_REQUIRE(sound.info.data_offset <= size);
        FUZZ_REQUIRE((sound.samples != NULL) == (sound.info.format == KE_AUDIO_PCM16));
        check_sound(&sound);
    }
    free(aligned);
    return 0;
}
