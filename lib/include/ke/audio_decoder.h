/* Decodes a sound a piece at a time, in constant memory, with seeking and sample-exact looping.
 *
 *     const ke_audio_decoder_desc desc = {
 *         .struct_size = sizeof desc,
 *         .info = &info,  // from ke_audio_info_from_meta
 *         .codec = ke_audio_codec_for(info.format),
 *         .io = ke_stream_io(music),
 *         .loop = true,
 *     };
 *     ke_audio_decoder *decoder = ke_audio_decoder_open(&desc, &err);
 *     ke_audio_decoder_read(decoder, samples, 1024, &frames, &err);
 *
 * A decoder belongs to one thread at a time. Its calls read and may allocate, so feed the mixer
 * from another thread than its own. */
#ifndef KE_AUDIO_DECODER_H
#define KE_AUDIO_DECODER_H

#include <ke/audio.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ke_audio_codec ke_audio_codec;
typedef struct ke_audio_decoder ke_audio_decoder;

/* A game links only the codecs that it names. Beside each are its pkg-config module, and the
 * library that it needs. */
KE_API const ke_audio_codec *ke_audio_codec_vorbis(void); /* ke-runtime-vorbis, -lvorbisfile */
KE_API const ke_audio_codec *ke_audio_codec_opus(void);   /* ke-runtime-opus, -lopusfile */
KE_API const ke_audio_codec *ke_audio_codec_mp3(void);    /* ke-runtime-mp3, -lmpg123 */

/* The codec of any format, so it needs all three: ke-runtime-codecs. NULL for PCM, which needs
 * none. */
KE_API const ke_audio_codec *ke_audio_codec_for(uint32_t format);

typedef struct ke_audio_decoder_desc {
    size_t struct_size;
    const ke_audio_info *info;   /* required; copied */
    const ke_audio_codec *codec; /* that of the format; not needed for PCM */
    ke_bytes memory; /* the product, which must outlive the decoder; or else give `io` */
    const ke_io *io; /* copied */
    bool loop;       /* as ke_audio_decoder_set_loop */
    const ke_allocator *allocator; /* for the decoder; the codecs' libraries use malloc */
} ke_audio_decoder_desc;

KE_API ke_audio_decoder *ke_audio_decoder_open(const ke_audio_decoder_desc *desc, ke_error *err);
KE_API void ke_audio_decoder_close(ke_audio_decoder *decoder); /* harmless on NULL */

/* Writes up to `frames` interleaved frames, and their number to `done`. That is fewer only at the
 * end of a sound that is not looping, or on a failure, after which the call can be tried again. */
KE_API ke_status ke_audio_decoder_read(ke_audio_decoder *decoder, int16_t *samples, size_t frames,
                                       size_t *done, ke_error *err);

/* The same, with full scale at 1 and no clipping. */
KE_API ke_status ke_audio_decoder_read_float(ke_audio_decoder *decoder, float *samples,
                                             size_t frames, size_t *done, ke_error *err);

/* Makes `frame`, which is at most the sound's length, the next to be read. */
KE_API ke_status ke_audio_decoder_seek(ke_audio_decoder *decoder, uint64_t frame, ke_error *err);
KE_API uint64_t ke_audio_decoder_position(const ke_audio_decoder *decoder);

/* While looping, the loop's last frame is followed by its first; a sound with no loop repeats
 * whole. Turn it off to let the sound play on to its end. */
KE_API void ke_audio_decoder_set_loop(ke_audio_decoder *decoder, bool loop);

#ifdef __cplusplus
}
#endif
#endif
