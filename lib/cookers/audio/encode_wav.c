#include "cookers/audio/encode.h"
#include "runtime/audio/codec.h"
#include "runtime/error.h"

enum {
    SAMPLER_SIZE = 60
};

static void write_format(const ke_audio_info *info, bool extensible, kei_buffer *out)
{
    static const uint16_t speakers[] = { 0x4, 0x3, 0x7, 0x33, 0x37, 0x3f, 0x70f, 0x63f };
    static const uint8_t pcm_guid[] = { 1,    0, 0, 0,    0, 0,    0x10, 0,
                                        0x80, 0, 0, 0xaa, 0, 0x38, 0x9b, 0x71 };
    kei_buffer_text(out, "fmt ");
    kei_buffer_u32(out, extensible ? 40 : 16);
    kei_buffer_u16(out, extensible ? 0xfffe : 1);
    kei_buffer_u16(out, (uint16_t)info->channels);
    kei_buffer_u32(out, info->rate);
    kei_buffer_u32(out, info->rate * info->channels * 2);
    kei_buffer_u16(out, (uint16_t)(info->channels * 2));
    kei_buffer_u16(out, 16);
    if (!extensible)
        return;
    kei_buffer_u16(out, 22); /* what follows */
    kei_buffer_u16(out, 16); /* valid bits */
    kei_buffer_u32(out, speakers[info->channels - 1]);
    kei_buffer_append(out, pcm_guid, sizeof pcm_guid);
}

static void write_sampler(const ke_audio_info *info, kei_buffer *out)
{
    enum {
        PERIOD = 2,
        NOTE = 3,
        LOOP_COUNT = 7,
        FIRST = 11,
        LAST = 12,
        MIDDLE_C = 60
    };
    const uint32_t words[SAMPLER_SIZE / 4] = {
        [PERIOD] = 1000000000 / info->rate,
        [NOTE] = MIDDLE_C,
        [LOOP_COUNT] = 1,
        [FIRST] = (uint32_t)info->loop_start,
        [LAST] = (uint32_t)(info->loop_end - 1),
    };
    kei_buffer_text(out, "smpl");
    kei_buffer_u32(out, SAMPLER_SIZE);
    for (size_t i = 0; i < SAMPLER_SIZE / 4; i++)
        kei_buffer_u32(out, words[i]);
}

int16_t *kei_wav_lay_out(const ke_audio_info *info, kei_buffer *out, ke_error *err)
{
    const bool extensible = info->channels > 2;
    const uint64_t data_size = info->frames * info->channels * 2;
    const uint64_t total =
        (extensible ? 68 : 44) + data_size + (info->loop_end ? 8 + SAMPLER_SIZE : 0);
    if (total >= UINT32_MAX) {
        kei_error_set(err, KE_ERR_LIMIT, "the sound needs more than the 4 GiB of a WAV file");
        return NULL;
    }
    kei_buffer_reserve(out, (size_t)total);
    kei_buffer_text(out, "RIFF");
    kei_buffer_u32(out, (uint32_t)total - 8);
    kei_buffer_text(out, "WAVE");
    write_format(info, extensible, out);
    kei_buffer_text(out, "data");
    kei_buffer_u32(out, (uint32_t)data_size);
    const size_t offset = out->size;
    kei_buffer_extend(out, (size_t)data_size);
    if (info->loop_end)
        write_sampler(info, out);
    if (out->failed) {
        kei_error_set(err, KE_ERR_MEMORY, "out of memory");
        return NULL;
    }
    return (int16_t *)(void *)(out->data + offset);
}

/* No dither: the same sound saved at 16, 24 and 32 bits gives the same product. */
ke_status kei_encode_wav(const kei_sound *sound, kei_buffer *out, ke_error *err)
{
    int16_t *samples = kei_wav_lay_out(&sound->info, out, err);
    if (!samples)
        return KE_ERR_LIMIT;
    const size_t count = kei_sound_sample_count(sound);
    for (size_t i = 0; i < count; i++)
        samples[i] = kei_sample_to_pcm16(sound->samples[i]);
    return KE_OK;
}
