/* Reading products back, and naming the libraries that shaped them. */
#include "cookers/audio/audio.h"
#include "cookers/audio/encode.h"
#include "cookers/audio/source.h"
#include "runtime/error.h"

#include <ebur128.h>
#include <mpg123.h>
#include <opusenc.h>
#include <sndfile.h>
#include <vorbis/codec.h>

#include <stdio.h>

ke_status kei_audio_check(const ke_product *product, ke_error *err)
{
    ke_audio sound;
    ke_audio_info promised;
    ke_status status = ke_audio_view(product->bytes.data, product->bytes.size, &sound, err);
    if (status == KE_OK)
        status = ke_audio_info_from_meta(product->meta.data, product->meta.size, &promised, err);
    if (status != KE_OK)
        return status;
    if (memcmp(&promised, &sound.info, sizeof promised) != 0)
        return kei_fail(err, KE_ERR_CORRUPT, "the sound is not what its meta bytes describe");
    kei_lossy lossy;
    return sound.samples ? KE_OK : kei_lossy_open(product->bytes, &lossy, err);
}

static ke_status decode_to_wav(const ke_audio *sound, kei_buffer *wav, ke_error *err)
{
    int16_t *samples = kei_wav_lay_out(&sound->info, wav, err);
    if (!samples)
        return KE_ERR_LIMIT;
    ke_audio_decoder *decoder = kei_audio_decoder_of(sound->bytes, &sound->info, err);
    if (!decoder)
        return KE_ERR_CORRUPT;
    size_t done;
    const ke_status status =
        ke_audio_decoder_read(decoder, samples, (size_t)sound->info.frames, &done, err);
    ke_audio_decoder_close(decoder);
    return status;
}

ke_status kei_audio_decode(const ke_product *product, ke_decoding *decoding, ke_error *err)
{
    ke_audio sound;
    ke_status status = ke_audio_view(product->bytes.data, product->bytes.size, &sound, err);
    if (status != KE_OK || sound.samples)
        return status;
    kei_buffer wav = { 0 };
    status = decode_to_wav(&sound, &wav, err);
    if (status == KE_OK)
        status = decoding->write(decoding, "wav", kei_buffer_bytes(&wav), err);
    kei_buffer_free(&wav);
    return status;
}

void kei_audio_describe_libraries(void *user, char *text, size_t size)
{
    (void)user;
    int meter[3];
    ebur128_get_version(&meter[0], &meter[1], &meter[2]);
    snprintf(text, size, "%s, %s, %s, %s, mpg123 API %d, libebur128 %d.%d.%d", sf_version_string(),
             vorbis_version_string(), opus_get_version_string(), ope_get_version_string(),
             MPG123_API_VERSION, meter[0], meter[1], meter[2]);
}
