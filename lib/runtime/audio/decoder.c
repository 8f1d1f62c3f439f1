/* Reading, seeking and looping, over any codec. */
#include "runtime/audio/codec.h"
#include "runtime/audio/probe.h"
#include "runtime/error.h"
#include "runtime/io.h"
#include "runtime/memory.h"

struct ke_audio_decoder {
    ke_allocator allocator;
    size_t allocated;
    ke_audio_info info;
    const ke_audio_codec *codec;
    uint64_t position;
    bool loop;
    bool codec_is_open; /* and at `position`, unless that is the end */
    kei_audio_file file;
    float block[KEI_AUDIO_BLOCK_SAMPLES];
    _Alignas(8) uint8_t state[];
};

/* Codecs -------------------------------------------------------------------------------------- */

uint32_t kei_ogg_channel(uint32_t channels, uint32_t wav_channel)
{
    static const uint8_t places[KE_AUDIO_CHANNEL_LIMIT][KE_AUDIO_CHANNEL_LIMIT] = {
        { 0 },
        { 0, 1 },
        { 0, 2, 1 },
        { 0, 1, 2, 3 },
        { 0, 2, 1, 3, 4 },
        { 0, 2, 1, 5, 3, 4 },
        { 0, 2, 1, 6, 5, 3, 4 },
        { 0, 2, 1, 7, 5, 6, 3, 4 },
    };
    return places[channels - 1][wav_channel];
}

static void close_codec(ke_audio_decoder *decoder)
{
    if (decoder->codec_is_open && decoder->codec->close)
        decoder->codec->close(decoder->state);
    decoder->codec_is_open = false;
}

/* No library promises a usable state after a failure, so the next call starts afresh. */
static ke_status fail_codec(ke_audio_decoder *decoder, ke_error *err)
{
    close_codec(decoder);
    const ke_error *cause = &decoder->file.failure;
    if (cause->status != KE_OK)
        return kei_fail(err, cause->status, "%s", cause->message);
    return kei_fail(err, KE_ERR_CORRUPT, "the %s stream is damaged at frame %llu",
                    ke_audio_format_name(decoder->info.format),
                    (unsigned long long)decoder->position);
}

static ke_status seek_codec(ke_audio_decoder *decoder, ke_error *err)
{
    if (decoder->position == decoder->info.frames)
        return KE_OK;
    const bool moved = decoder->codec->seek(decoder->state, decoder->position);
    return moved && decoder->file.failure.status == KE_OK ? KE_OK : fail_codec(decoder, err);
}

static ke_status open_codec(ke_audio_decoder *decoder, ke_error *err)
{
    decoder->file.failure.status = KE_OK;
    decoder->file.position = decoder->file.start;
    memset(decoder->state, 0, decoder->codec->state_size);
    decoder->codec_is_open = decoder->codec->open(decoder->state, &decoder->file, &decoder->info);
    if (!decoder->codec_is_open || decoder->file.failure.status != KE_OK)
        return fail_codec(decoder, err);
    return decoder->position > 0 || decoder->info.lead_in > 0 ? seek_codec(decoder, err) : KE_OK;
}

uint64_t kei_audio_decoder_length(ke_audio_decoder *decoder)
{
    const bool known = decoder->codec_is_open && decoder->codec->length;
    return known ? (uint64_t)decoder->codec->length(decoder->state) : decoder->info.frames;
}

/* The decoder --------------------------------------------------------------------------------- */

static ke_status check_desc(const ke_audio_decoder_desc *desc, const ke_io *io, ke_error *err)
{
    if (!desc->info || (!desc->memory.data && !io->read))
        return kei_fail(err, KE_ERR_ARGUMENT, "a decoder needs `info`, and `memory` or `io`");
    const uint32_t format = desc->info->format;
    if (format != KE_AUDIO_PCM16 && (!desc->codec || desc->codec->format != format))
        return kei_fail(err, KE_ERR_UNSUPPORTED, "the decoder was not given the %s codec",
                        ke_audio_format_name(format));
    if (desc->info->data_offset > (desc->memory.data ? desc->memory.size : io->size))
        return kei_fail(err, KE_ERR_CORRUPT, "the sound starts past the end of its product");
    return kei_audio_info_check(desc->info, err);
}

static ke_audio_decoder *allocate_decoder(const ke_audio_decoder_desc *desc, const ke_io *io,
                                          ke_error *err)
{
    const ke_audio_codec *codec =
        desc->info->format == KE_AUDIO_PCM16 ? kei_audio_codec_pcm() : desc->codec;
    const ke_allocator allocator = kei_allocator_or_default(desc->allocator);
    const size_t size = sizeof(ke_audio_decoder) + codec->state_size;
    ke_audio_decoder *decoder = kei_allocate_zeroed(&allocator, size);
    if (!decoder) {
        (void)kei_fail_memory(err);
        return NULL;
    }
    decoder->allocator = allocator;
    decoder->allocated = size;
    decoder->info = *desc->info;
    decoder->codec = codec;
    decoder->loop = desc->loop;
    decoder->file.memory = desc->memory.data;
    decoder->file.io = *io;
    decoder->file.size = desc->memory.data ? desc->memory.size : io->size;
    decoder->file.start = desc->info->data_offset;
    return decoder;
}

ke_audio_decoder *ke_audio_decoder_open(const ke_audio_decoder_desc *desc, ke_error *err)
{
    ke_audio_decoder_desc own;
    ke_io io = { 0 };
    ke_audio_decoder *decoder = NULL;
    if (kei_desc_copy(&own, sizeof own, desc, err) == KE_OK &&
        kei_desc_copy(&io, sizeof io, own.io, err) == KE_OK && check_desc(&own, &io, err) == KE_OK)
        decoder = allocate_decoder(&own, &io, err);
    if (!decoder) {
        kei_io_close(&io);
        return NULL;
    }
    if (open_codec(decoder, err) == KE_OK)
        return decoder;
    ke_audio_decoder_close(decoder);
    return NULL;
}

void ke_audio_decoder_close(ke_audio_decoder *decoder)
{
    if (!decoder)
        return;
    close_codec(decoder);
    kei_io_close(&decoder->file.io);
    const ke_allocator allocator = decoder->allocator;
    kei_release(&allocator, decoder, decoder->allocated);
}

ke_status ke_audio_decoder_seek(ke_audio_decoder *decoder, uint64_t frame, ke_error *err)
{
    if (frame > decoder->info.frames)
        return kei_fail(err, KE_ERR_ARGUMENT, "frame %llu is past the end of the sound",
                        (unsigned long long)frame);
    decoder->position = frame;
    return decoder->codec_is_open ? seek_codec(decoder, err) : open_codec(decoder, err);
}

uint64_t ke_audio_decoder_position(const ke_audio_decoder *decoder)
{
    return decoder->position;
}

void ke_audio_decoder_set_loop(ke_audio_decoder *decoder, bool loop)
{
    decoder->loop = loop;
}

/* The frame at which reading must stop or go back. Past the loop, that is the sound's end. */
static uint64_t next_boundary(const ke_audio_decoder *decoder)
{
    const ke_audio_info *info = &decoder->info;
    const bool within = decoder->loop && info->loop_end > 0 && decoder->position <= info->loop_end;
    return within ? info->loop_end : info->frames;
}

/* Decodes up to `wanted` frames into the block. Gives none only at the end. */
static ke_status read_block(ke_audio_decoder *decoder, size_t wanted, size_t *got, ke_error *err)
{
    ke_status status = KE_OK;
    *got = 0;
    if (decoder->loop && decoder->position == next_boundary(decoder))
        status = ke_audio_decoder_seek(decoder, decoder->info.loop_start, err);
    else if (!decoder->codec_is_open)
        status = open_codec(decoder, err);
    wanted = KEI_MIN(wanted, KEI_AUDIO_BLOCK_SAMPLES / decoder->info.channels);
    wanted = (size_t)KEI_MIN(wanted, next_boundary(decoder) - decoder->position);
    if (status != KE_OK || wanted == 0)
        return status;
    const size_t count = decoder->codec->read(decoder->state, decoder->block, wanted);
    if (count == 0 || decoder->file.failure.status != KE_OK)
        return fail_codec(decoder, err);
    decoder->position += count;
    *got = count;
    return KE_OK;
}

/* Writes to whichever of `floats` and `integers` there is. */
static ke_status read_frames(ke_audio_decoder *decoder, float *floats, int16_t *integers,
                             size_t frames, size_t *done, ke_error *err)
{
    const size_t channels = decoder->info.channels;
    for (*done = 0; *done < frames;) {
        size_t got;
        const ke_status status = read_block(decoder, frames - *done, &got, err);
        if (got == 0)
            return status;
        if (floats)
            memcpy(floats + *done * channels, decoder->block, got * channels * sizeof *floats);
        for (size_t i = 0; integers && i < got * channels; i++)
            integers[*done * channels + i] = kei_sample_to_pcm16(decoder->block[i]);
        *done += got;
    }
    return KE_OK;
}

ke_status ke_audio_decoder_read(ke_audio_decoder *decoder, int16_t *samples, size_t frames,
                                size_t *done, ke_error *err)
{
    return read_frames(decoder, NULL, samples, frames, done, err);
}

ke_status ke_audio_decoder_read_float(ke_audio_decoder *decoder, float *samples, size_t frames,
                                      size_t *done, ke_error *err)
{
    return read_frames(decoder, samples, NULL, frames, done, err);
}
