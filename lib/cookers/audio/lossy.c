/* Vorbis, Opus and MP3 sources. They are read by the runtime's own probe and decoder. */
#include "cookers/audio/source.h"
#include "runtime/audio_codec.h"
#include "runtime/error.h"

#include <ogg/ogg.h>

static ke_status check_ogg_pages(ke_bytes file, ke_error *err)
{
    enum {
        FLAGS = 5,
        LAST_PAGE = 4
    };
    kei_reader in = kei_reader_from(file);
    for (kei_ogg_page page; kei_ogg_next_page(&in, &page);) {
        uint8_t header[KEI_OGG_HEADER_SIZE + 255];
        memcpy(header, page.header.data, page.header.size);
        ogg_page copy = { header, (long)page.header.size, (uint8_t *)page.body.data,
                          (long)page.body.size };
        ogg_page_checksum_set(&copy);
        if (memcmp(header, page.header.data, KEI_OGG_HEADER_SIZE) != 0)
            return kei_fail(err, KE_ERR_CORRUPT,
                            "the Ogg file is damaged: the page at byte %td fails its checksum",
                            page.header.data - file.data);
        if (header[FLAGS] & LAST_PAGE)
            break;
    }
    return KE_OK;
}

static ke_status check_mp3_frames(const kei_audio_probe *probe, ke_error *err)
{
    if (kei_mp3_checksum(probe->mp3_checked) == probe->mp3_checksum)
        return KE_OK;
    return kei_fail(err, KE_ERR_CORRUPT,
                    "the MP3 file is damaged: it fails its encoder's checksum");
}

ke_audio_decoder *kei_audio_decoder_of(ke_bytes file, const ke_audio_info *info, ke_error *err)
{
    const ke_audio_decoder_desc desc = {
        .struct_size = sizeof desc,
        .info = info,
        .codec = ke_audio_codec_for(info->format),
        .memory = file,
    };
    return ke_audio_decoder_open(&desc, err);
}

ke_status kei_lossy_open(ke_bytes file, kei_lossy *out, ke_error *err)
{
    /* Taggers that know only MP3 put their tag in front of anything. */
    const bool is_ogg = kei_bytes_start_with(kei_skip_id3(file), "OggS");
    *out = (kei_lossy){ .file = is_ogg ? kei_skip_id3(file) : file };
    ke_status status = is_ogg ? check_ogg_pages(out->file, err) : KE_OK;
    if (status == KE_OK)
        status = kei_audio_probe_file(out->file, &out->probe, err);
    if (status == KE_OK && !is_ogg)
        status = check_mp3_frames(&out->probe, err);
    if (status != KE_OK)
        return status;

    ke_audio_info *info = &out->probe.info;
    ke_audio_decoder *decoder = kei_audio_decoder_of(out->file, info, err);
    if (!decoder)
        return KE_ERR_CORRUPT;
    const uint64_t length = kei_audio_decoder_length(decoder);
    ke_audio_decoder_close(decoder);
    if (length < info->frames) {
        out->time_offset = info->frames - length;
        info->frames = length;
        info->loop_end = info->loop_start < length ? KEI_MIN(info->loop_end, length) : 0;
        info->loop_start = info->loop_end ? info->loop_start : 0;
    }
    return KE_OK;
}

ke_status kei_lossy_decode(ke_job *job, const kei_lossy *source, kei_sound *out, ke_error *err)
{
    out->info = source->probe.info;
    out->samples = ke_job_alloc(job, kei_sound_sample_count(out), sizeof(float));
    ke_audio_decoder *decoder = kei_audio_decoder_of(source->file, &out->info, err);
    if (!decoder)
        return KE_ERR_CORRUPT;
    size_t done;
    const ke_status status =
        ke_audio_decoder_read_float(decoder, out->samples, (size_t)out->info.frames, &done, err);
    ke_audio_decoder_close(decoder);
    return status;
}
