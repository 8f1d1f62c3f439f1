/* Alone in its file, since calling it links every codec's library. */
#include <ke/audio_decoder.h>

const ke_audio_codec *ke_audio_codec_for(uint32_t format)
{
    switch (format) {
    case KE_AUDIO_VORBIS:
        return ke_audio_codec_vorbis();
    case KE_AUDIO_OPUS:
        return ke_audio_codec_opus();
    case KE_AUDIO_MP3:
        return ke_audio_codec_mp3();
    default:
        return NULL;
    }
}
