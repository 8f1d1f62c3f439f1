/* Chooses what becomes of a sound, and sees it through. */
#include "cookers/audio/audio.h"
#include "cookers/audio/encode.h"
#include "cookers/audio/source.h"
#include "cookers/common/info.h"
#include "cookers/common/job_arena.h"
#include "formats/audio.h"
#include "runtime/error.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum {
    FORMAT_AUTO = 0,
    STREAM_AUTO = 0,
    STREAM_TRUE = 1,
    LOWEST_RATE = 8000
};

typedef struct audio_cook {
    ke_job *job;
    bool is_lossy;
    kei_lossy lossy;
    kei_buffer unwrapped;
    kei_sound sound; /* a lossy source has no samples until they are needed */
    bool is_long;
    const char *reason; /* for the product's format */
    kei_buffer file;    /* the product */
    ke_error err;
} audio_cook;

/* The source ---------------------------------------------------------------------------------- */

static ke_status open_source(audio_cook *cook)
{
    const ke_bytes file = ke_job_source(cook->job);
    if (file.size == 0)
        return kei_fail(&cook->err, KE_ERR_FORMAT, "the file is empty");
    if (kei_bytes_start_with(file, "RIFX"))
        return kei_fail(&cook->err, KE_ERR_UNSUPPORTED,
                        "big-endian WAV (RIFX) is not read; save it as ordinary WAV or as FLAC");
    cook->is_lossy = !kei_is_lossless_sound(file);
    if (!cook->is_lossy)
        return kei_lossless_decode(cook->job, file, &cook->sound, &cook->err);
    const ke_status status = kei_lossy_unwrap(file, &cook->unwrapped, &cook->lossy, &cook->err);
    if (status == KE_ERR_FORMAT)
        return kei_fail(&cook->err, status, "this is not a WAV, FLAC, Vorbis, Opus or MP3 file");
    cook->sound.info = cook->lossy.probe.info;
    return status;
}

static bool parse_frame_range(const char *text, uint64_t *start, uint64_t *end)
{
    char *rest;
    *start = strtoull(text, &rest, 10);
    if (rest == text || *rest != '-')
        return false;
    *end = strtoull(rest + 1, &rest, 10);
    return *rest == '\0';
}

static ke_status choose_loop(audio_cook *cook)
{
    const char *text = ke_job_text(cook->job, "audio.loop");
    ke_audio_info *info = &cook->sound.info;
    if (strcmp(text, "auto") == 0) {
        const char *remark = cook->lossy.probe.loop_remark;
        if (remark)
            ke_job_warning(cook->job, NULL, "%s; audio.loop can give one", remark);
        return KE_OK;
    }
    if (strcmp(text, "true") == 0 || strcmp(text, "false") == 0) {
        info->loop_start = 0;
        info->loop_end = strcmp(text, "true") == 0 ? info->frames : 0;
        return KE_OK;
    }
    if (!parse_frame_range(text, &info->loop_start, &info->loop_end))
        return kei_fail(&cook->err, KE_ERR_CONFIG,
                        "audio.loop is \"%s\", and must be auto, true, false or START-END", text);
    if (info->loop_start >= info->loop_end || info->loop_end > info->frames)
        return kei_fail(&cook->err, KE_ERR_CONFIG,
                        "audio.loop is %s, which is no range within the sound's %" PRIu64 " frames",
                        text, info->frames);
    return KE_OK;
}

/* Choices ------------------------------------------------------------------------------------- */

static uint32_t choose_rate(ke_job *job, const ke_audio_info *info, uint32_t format)
{
    const uint32_t asked = (uint32_t)ke_job_integer(job, "audio.rate");
    if (format != KE_AUDIO_OPUS)
        return asked ? asked : info->rate;
    if (asked && asked != KEI_OPUS_RATE)
        ke_job_warning(job, NULL, "Opus is always at 48000 Hz, so audio.rate has no effect");
    return KEI_OPUS_RATE;
}

static bool can_ship_as_it_is(const audio_cook *cook, uint32_t format, uint32_t rate)
{
    const ke_audio_info *info = &cook->sound.info;
    return cook->is_lossy && (format == FORMAT_AUTO || format == info->format) &&
           rate == info->rate && !ke_job_flag(cook->job, "audio.reencode") &&
           (info->channels == 1 || !ke_job_flag(cook->job, "audio.mono")) &&
           ke_job_number(cook->job, "audio.loudness") == 0;
}

/* Making the product -------------------------------------------------------------------------- */

/* Decoders and resamplers overshoot a full-scale sound a little, which nobody can act on. */
static void warn_of_clipping(ke_job *job, const kei_sound *sound)
{
    const size_t count = kei_sound_sample_count(sound);
    float peak = 0;
    for (size_t i = 0; i < count; i++)
        peak = KEI_MAX(peak, fabsf(sound->samples[i]));
    if (peak > 1.122F)
        ke_job_warning(job, NULL,
                       "the sound peaks %.1f dB above full scale, and is clipped; lower it, or set "
                       "audio.loudness",
                       20 * log10f(peak));
}

static ke_status process(audio_cook *cook, uint32_t rate)
{
    ke_job *job = cook->job;
    kei_sound *sound = &cook->sound;
    const double lufs = ke_job_number(job, "audio.loudness");
    ke_status status = KE_OK;
    if (cook->is_lossy)
        status = kei_lossy_decode(job, &cook->lossy, sound, &cook->err);
    if (status == KE_OK && sound->info.channels > 1 && ke_job_flag(job, "audio.mono"))
        kei_sound_mix_to_mono(sound);
    if (status == KE_OK && rate != sound->info.rate)
        status = kei_sound_resample(job, sound, rate, &cook->err);
    if (status == KE_OK && lufs != 0)
        status = kei_sound_normalise(job, sound, lufs, &cook->err);
    return status;
}

static ke_status encode(audio_cook *cook, uint32_t format)
{
    ke_job *job = cook->job;
    cook->reason = "audio.format";
    if (format == FORMAT_AUTO) {
        format = cook->is_long ? KE_AUDIO_VORBIS : KE_AUDIO_PCM16;
        cook->reason = cook->is_long ? "the sound is long" : "the sound is short";
    }
    if (cook->sound.info.frames == 0) {
        ke_job_warning(job, NULL, "the sound has no samples");
        format = KE_AUDIO_PCM16;
    }
    if (format == KE_AUDIO_PCM16) {
        warn_of_clipping(job, &cook->sound);
        return kei_encode_wav(&cook->sound, &cook->file, &cook->err);
    }
    if (cook->is_lossy && !ke_job_flag(job, "audio.reencode"))
        ke_job_note(job, NULL,
                    "the settings call for a second lossy pass; a WAV or FLAC source "
                    "would sound better");
    const double quality = ke_job_number(job, "audio.quality");
    if (format == KE_AUDIO_OPUS)
        return kei_encode_opus(&cook->sound, quality, &cook->file, &cook->err);
    return kei_encode_vorbis(&cook->sound, quality, &cook->file, &cook->err);
}

static ke_status make_product(audio_cook *cook)
{
    const ke_audio_info *info = &cook->sound.info;
    const uint32_t format = ke_job_choice(cook->job, "audio.format");
    const uint32_t rate = choose_rate(cook->job, info, format);
    if (rate < LOWEST_RATE && rate != info->rate)
        return kei_fail(&cook->err, KE_ERR_CONFIG, "audio.rate is %u, and must be 0 or at least %d",
                        rate, LOWEST_RATE);
    const double long_seconds = ke_job_number(cook->job, "audio.long_seconds");
    cook->is_long = (double)info->frames > long_seconds * info->rate;
    if (can_ship_as_it_is(cook, format, rate)) {
        cook->reason = "the source is lossy already";
        return kei_lossy_retag(&cook->lossy, info, &cook->file, &cook->err);
    }
    const ke_status status = process(cook, rate);
    return status == KE_OK ? encode(cook, format) : status;
}

/* Describing it ------------------------------------------------------------------------------- */

static void write_meta(const ke_audio_info *info, uint8_t meta[KEI_AUDIO_META_SIZE])
{
    meta[KEI_AUDIO_META_FORMAT] = (uint8_t)info->format;
    meta[KEI_AUDIO_META_CHANNELS] = (uint8_t)info->channels;
    kei_store_u16(meta + KEI_AUDIO_META_LEAD_IN, (uint16_t)info->lead_in);
    kei_store_u32(meta + KEI_AUDIO_META_RATE, info->rate);
    kei_store_u64(meta + KEI_AUDIO_META_FRAMES, info->frames);
    kei_store_u64(meta + KEI_AUDIO_META_LOOP_START, info->loop_start);
    kei_store_u64(meta + KEI_AUDIO_META_LOOP_END, info->loop_end);
    kei_store_u64(meta + KEI_AUDIO_META_DATA_OFFSET, info->data_offset);
}

static const char *describe(const audio_cook *cook, const ke_audio_info *info, bool streamed)
{
    json_t *loop = json_null();
    if (info->loop_end)
        loop = json_pack("{s:o, s:o}", "start", kei_json_unsigned(info->loop_start), "end",
                         kei_json_unsigned(info->loop_end));
    json_t *json = json_object();
    kei_json_set(&json, "format", json_string(ke_audio_format_name(info->format)));
    kei_json_set(&json, "why", kei_json_text(cook->reason));
    kei_json_set(&json, "rate", json_integer(info->rate));
    kei_json_set(&json, "channels", json_integer(info->channels));
    kei_json_set(&json, "frames", kei_json_unsigned(info->frames));
    kei_json_set(&json, "loop", loop);
    kei_json_set(&json, "stream", json_boolean(streamed));
    return kei_info_text(cook->job, json);
}

static ke_segment segment_of(const ke_audio *sound)
{
    if (!sound->samples)
        return (ke_segment){ .size = sound->bytes.size, .kind = KE_SEGMENT_COMPRESSED };
    const uint32_t stride = sound->info.channels * 2;
    return (ke_segment){ sound->info.data_offset, sound->info.frames * stride, KE_SEGMENT_PCM16,
                         stride };
}

/* The facts are read back from the product, so they are what a game will find there. A codec may
 * refuse what it took in the source, as libmpg123 does one frame that no tag follows. */
static ke_status read_back(ke_bytes file, ke_audio *out, ke_error *err)
{
    const ke_status status = ke_audio_view(file.data, file.size, out, err);
    if (status != KE_OK || out->samples)
        return status;
    ke_audio_decoder *decoder = kei_audio_decoder_of(file, &out->info, err);
    ke_audio_decoder_close(decoder);
    return decoder ? KE_OK : KE_ERR_CORRUPT;
}

static ke_status emit(audio_cook *cook)
{
    static const char *const extensions[] = { NULL, "wav", "ogg", "opus", "mp3" };
    if (cook->file.failed)
        return kei_fail_memory(&cook->err);
    const ke_bytes file = kei_buffer_bytes(&cook->file);
    ke_audio sound;
    const ke_status status = read_back(file, &sound, &cook->err);
    if (status != KE_OK)
        return status;

    uint8_t meta[KEI_AUDIO_META_SIZE];
    write_meta(&sound.info, meta);
    const unsigned stream = ke_job_choice(cook->job, "audio.stream");
    const bool streamed = stream == STREAM_AUTO ? cook->is_long : stream == STREAM_TRUE;
    const ke_segment segment = segment_of(&sound);
    const ke_product_desc product = {
        .struct_size = sizeof product,
        .extension = extensions[sound.info.format],
        .bytes = file,
        .segments = &segment,
        .segment_count = segment.size > 0,
        .meta = { meta, sizeof meta },
        .info = describe(cook, &sound.info, streamed),
        .streamed = streamed,
    };
    return ke_job_emit(cook->job, &product);
}

ke_status kei_audio_cook(ke_job *job)
{
    audio_cook cook = { .job = job };
    ke_status status = open_source(&cook);
    const bool is_foreign = status == KE_ERR_UNSUPPORTED || status == KE_ERR_FORMAT;
    if (status == KE_OK)
        status = choose_loop(&cook);
    if (status == KE_OK)
        status = make_product(&cook);
    if (status == KE_OK)
        status = emit(&cook);
    kei_buffer_free(&cook.file);
    kei_buffer_free(&cook.unwrapped);
    if (is_foreign)
        return ke_job_error(job, NULL, "%s; type=raw ships it untouched", cook.err.message);
    return cook.err.status != KE_OK ? ke_job_fail(job, NULL, &cook.err) : status;
}
