/* The checked view of a sound, and its facts from meta bytes. */
#include <ke/audio.h>

#include "formats/audio.h"
#include "runtime/audio/probe.h"
#include "runtime/error.h"

const char *ke_audio_format_name(uint32_t format)
{
    static const char *const names[] = { "unknown", "pcm", "vorbis", "opus", "mp3" };
    return names[format < KEI_COUNT(names) ? format : 0];
}

ke_status kei_audio_info_check(const ke_audio_info *info, ke_error *err)
{
    if (info->channels == 0 || info->channels > KE_AUDIO_CHANNEL_LIMIT)
        return kei_fail(err, KE_ERR_UNSUPPORTED, "the sound has %u channels, and 1 to %d are read",
                        (unsigned)info->channels, KE_AUDIO_CHANNEL_LIMIT);
    if (info->rate == 0 || info->rate > KEI_AUDIO_RATE_LIMIT)
        return kei_fail(err, KE_ERR_CORRUPT, "the sound has a rate of %u Hz, and 1 to %d are read",
                        (unsigned)info->rate, KEI_AUDIO_RATE_LIMIT);
    if (info->frames > KEI_AUDIO_FRAME_LIMIT)
        return kei_fail(err, KE_ERR_CORRUPT, "the sound claims an impossible length");
    if (info->loop_end > info->frames || info->loop_start >= KEI_MAX(info->loop_end, 1))
        return kei_fail(err, KE_ERR_CORRUPT, "the loop does not lie within the sound");
    return KE_OK;
}

ke_status ke_audio_info_from_meta(const void *meta, size_t size, ke_audio_info *out, ke_error *err)
{
    if (size < KEI_AUDIO_META_SIZE)
        return kei_fail(err, KE_ERR_FORMAT, "these are not the meta bytes of a sound");
    const uint8_t *bytes = meta;
    const ke_audio_info info = {
        .format = bytes[KEI_AUDIO_META_FORMAT],
        .channels = bytes[KEI_AUDIO_META_CHANNELS],
        .lead_in = kei_load_u16(bytes + KEI_AUDIO_META_LEAD_IN),
        .rate = kei_load_u32(bytes + KEI_AUDIO_META_RATE),
        .frames = kei_load_u64(bytes + KEI_AUDIO_META_FRAMES),
        .loop_start = kei_load_u64(bytes + KEI_AUDIO_META_LOOP_START),
        .loop_end = kei_load_u64(bytes + KEI_AUDIO_META_LOOP_END),
        .data_offset = kei_load_u64(bytes + KEI_AUDIO_META_DATA_OFFSET),
    };
    if (info.format < KE_AUDIO_PCM16 || info.format > KE_AUDIO_MP3)
        return kei_fail(err, KE_ERR_UNSUPPORTED, "the sound's format, %u, is unknown",
                        (unsigned)info.format);
    const ke_status status = kei_audio_info_check(&info, err);
    if (status == KE_OK)
        *out = info;
    return status;
}

ke_status kei_audio_probe_file(ke_bytes file, kei_audio_probe *out, ke_error *err)
{
    *out = (kei_audio_probe){ 0 };
    ke_status status;
    if (kei_bytes_start_with(file, "RIFF") || kei_bytes_start_with(file, "RF64"))
        status = kei_wav_probe(file, out, err);
    else if (kei_bytes_start_with(file, "OggS"))
        status = kei_ogg_probe(file, out, err);
    else
        status = kei_mp3_probe(file, out, err);
    return status == KE_OK ? kei_audio_info_check(&out->info, err) : status;
}

ke_status ke_audio_view(const void *data, size_t size, ke_audio *out, ke_error *err)
{
    if ((uintptr_t)data % sizeof(int16_t) != 0)
        return kei_fail(err, KE_ERR_ARGUMENT, "a sound must be aligned to 2");
    const ke_bytes file = { data, size };
    kei_audio_probe probe;
    const ke_status status = kei_audio_probe_file(file, &probe, err);
    if (status != KE_OK)
        return status;
    if (probe.wav_lacks_tail)
        return kei_fail(err, KE_ERR_CORRUPT, "the WAV file is cut short after its samples");
    const bool is_pcm = probe.info.format == KE_AUDIO_PCM16;
    if (probe.info.format == 0 || (is_pcm && probe.info.data_offset % sizeof(int16_t) != 0))
        return kei_fail(err, KE_ERR_UNSUPPORTED, "the WAV file is not aligned 16-bit PCM");
    *out = (ke_audio){ .info = probe.info, .bytes = file };
    if (is_pcm)
        out->samples = (const int16_t *)(const void *)(file.data + probe.info.data_offset);
    return KE_OK;
}
