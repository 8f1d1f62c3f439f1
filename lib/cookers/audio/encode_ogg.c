/* Vorbis and Opus. The encoders' output depends on the stream's serial number and on how much they
 * are fed at a time, so both are fixed. */
#include "cookers/audio/encode.h"
#include "runtime/audio/codec.h"
#include "runtime/bytes.h"
#include "runtime/error.h"

#include <opusenc.h>
#include <vorbis/vorbisenc.h>

#include <inttypes.h>
#include <stdio.h>

enum {
    SERIAL = 0x6b65,
    FEED_FRAMES = 1024
};

kei_loop_comments kei_loop_comments_of(const ke_audio_info *info)
{
    kei_loop_comments made = { .count = info->loop_end ? 2 : 0 };
    snprintf(made.items[0], sizeof made.items[0], "LOOPSTART=%" PRIu64, info->loop_start);
    snprintf(made.items[1], sizeof made.items[1], "LOOPLENGTH=%" PRIu64,
             info->loop_end - info->loop_start);
    return made;
}

/* Vorbis -------------------------------------------------------------------------------------- */

typedef struct vorbis_encoder {
    vorbis_info info;
    vorbis_dsp_state analysis;
    vorbis_block block;
    ogg_stream_state stream;
    kei_buffer *out;
} vorbis_encoder;

static void write_pages(vorbis_encoder *encoder, int (*take)(ogg_stream_state *, ogg_page *))
{
    for (ogg_page page; take(&encoder->stream, &page);) {
        kei_buffer_append(encoder->out, page.header, (size_t)page.header_len);
        kei_buffer_append(encoder->out, page.body, (size_t)page.body_len);
    }
}

static void write_vorbis_headers(vorbis_encoder *encoder, const ke_audio_info *info)
{
    const kei_loop_comments loop = kei_loop_comments_of(info);
    vorbis_comment comments;
    vorbis_comment_init(&comments);
    for (size_t i = 0; i < loop.count; i++)
        vorbis_comment_add(&comments, loop.items[i]);
    ogg_packet packets[3];
    vorbis_analysis_headerout(&encoder->analysis, &comments, &packets[0], &packets[1], &packets[2]);
    for (size_t i = 0; i < KEI_COUNT(packets); i++)
        ogg_stream_packetin(&encoder->stream, &packets[i]);
    write_pages(encoder, ogg_stream_flush);
    vorbis_comment_clear(&comments);
}

/* No frames end the stream. */
static void feed_vorbis(vorbis_encoder *encoder, const float *samples, size_t frames)
{
    const uint32_t channels = (uint32_t)encoder->info.channels;
    float **planes = vorbis_analysis_buffer(&encoder->analysis, FEED_FRAMES);
    for (uint32_t channel = 0; channel < channels; channel++) {
        float *plane = planes[kei_ogg_channel(channels, channel)];
        for (size_t i = 0; i < frames; i++)
            plane[i] = samples[i * channels + channel];
    }
    vorbis_analysis_wrote(&encoder->analysis, (int)frames);
    while (vorbis_analysis_blockout(&encoder->analysis, &encoder->block) == 1) {
        vorbis_analysis(&encoder->block, NULL);
        vorbis_bitrate_addblock(&encoder->block);
        for (ogg_packet packet; vorbis_bitrate_flushpacket(&encoder->analysis, &packet);)
            ogg_stream_packetin(&encoder->stream, &packet);
    }
    write_pages(encoder, ogg_stream_pageout);
}

ke_status kei_encode_vorbis(const kei_sound *sound, double quality, kei_buffer *out, ke_error *err)
{
    const ke_audio_info *info = &sound->info;
    vorbis_encoder encoder = { .out = out };
    vorbis_info_init(&encoder.info);
    if (vorbis_encode_init_vbr(&encoder.info, info->channels, info->rate, (float)(quality / 10))) {
        vorbis_info_clear(&encoder.info);
        return kei_fail(err, KE_ERR_UNSUPPORTED, "Vorbis cannot hold %u Hz; set audio.rate",
                        info->rate);
    }
    vorbis_analysis_init(&encoder.analysis, &encoder.info);
    vorbis_block_init(&encoder.analysis, &encoder.block);
    ogg_stream_init(&encoder.stream, SERIAL);
    write_vorbis_headers(&encoder, info);
    for (size_t frame = 0; frame < info->frames; frame += FEED_FRAMES)
        feed_vorbis(&encoder, sound->samples + frame * info->channels,
                    KEI_MIN(FEED_FRAMES, (size_t)info->frames - frame));
    feed_vorbis(&encoder, sound->samples, 0);
    ogg_stream_clear(&encoder.stream);
    vorbis_block_clear(&encoder.block);
    vorbis_dsp_clear(&encoder.analysis);
    vorbis_info_clear(&encoder.info);
    return KE_OK;
}

/* Opus ---------------------------------------------------------------------------------------- */

static int write_opus_page(void *out, const unsigned char *page, opus_int32 size)
{
    kei_buffer_append(out, page, (size_t)size);
    return 0;
}

static int close_opus_stream(void *out)
{
    return ((const kei_buffer *)out)->failed;
}

static OggOpusEnc *create_opus_encoder(const ke_audio_info *info, kei_buffer *out)
{
    static const OpusEncCallbacks callbacks = { write_opus_page, close_opus_stream };
    const kei_loop_comments loop = kei_loop_comments_of(info);
    OggOpusComments *comments = ope_comments_create();
    if (!comments)
        return NULL;
    for (size_t i = 0; i < loop.count; i++)
        ope_comments_add_string(comments, loop.items[i]);
    const int family = info->channels > 2;
    OggOpusEnc *encoder = ope_encoder_create_callbacks(&callbacks, out, comments, KEI_OPUS_RATE,
                                                       (int)info->channels, family, NULL);
    ope_comments_destroy(comments);
    return encoder;
}

static int feed_opus(OggOpusEnc *encoder, const float *samples, size_t frames, uint32_t channels)
{
    float reordered[FEED_FRAMES * KE_AUDIO_CHANNEL_LIMIT];
    for (uint32_t channel = 0; channel < channels; channel++) {
        const uint32_t place = kei_ogg_channel(channels, channel);
        for (size_t i = 0; i < frames; i++)
            reordered[i * channels + place] = samples[i * channels + channel];
    }
    return ope_encoder_write_float(encoder, reordered, (int)frames);
}

ke_status kei_encode_opus(const kei_sound *sound, double quality, kei_buffer *out, ke_error *err)
{
    const ke_audio_info *info = &sound->info;
    OggOpusEnc *encoder = create_opus_encoder(info, out);
    if (!encoder)
        return kei_fail_memory(err);
    const opus_int32 bitrate = (opus_int32)((16000 + 8000 * quality) * info->channels);
    int result = ope_encoder_ctl(encoder, OPE_SET_SERIALNO(SERIAL));
    if (result == OPE_OK)
        result = ope_encoder_ctl(encoder, OPE_SET_COMMENT_PADDING(0));
    if (result == OPE_OK)
        result = ope_encoder_ctl(encoder, OPUS_SET_BITRATE(bitrate));
    for (size_t frame = 0; frame < info->frames && result == OPE_OK; frame += FEED_FRAMES)
        result = feed_opus(encoder, sound->samples + frame * info->channels,
                           KEI_MIN(FEED_FRAMES, (size_t)info->frames - frame), info->channels);
    if (result == OPE_OK)
        result = ope_encoder_drain(encoder);
    ope_encoder_destroy(encoder);
    if (result != OPE_OK)
        return kei_fail(err, KE_ERR_ASSET, "the Opus encoder failed: %s", ope_strerror(result));
    return KE_OK;
}
