/* Sounds: assets of type "audio".
 *
 *     ke_audio sound;
 *     if (ke_audio_view(data, size, &sound, &err) == KE_OK && sound.samples)
 *         play(sound.samples, sound.info.frames, sound.info.channels, sound.info.rate);
 *
 * A product is an ordinary WAV, Ogg or MP3 file, so any audio library can take it too.
 * <ke/audio_decoder.h> turns each kind into samples. */
#ifndef KE_AUDIO_H
#define KE_AUDIO_H

#include <ke/core.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KE_AUDIO_CHANNEL_LIMIT 8

typedef enum ke_audio_format {
    KE_AUDIO_PCM16 = 1,  /* in a WAV file */
    KE_AUDIO_VORBIS = 2, /* in an Ogg file */
    KE_AUDIO_OPUS = 3,   /* in an Ogg file */
    KE_AUDIO_MP3 = 4
} ke_audio_format;

/* A frame is one sample of each channel. Channels are in WAV order: for 5.1 that is left, right,
 * centre, LFE, rear left, rear right. */
typedef struct ke_audio_info {
    uint32_t format; /* ke_audio_format */
    uint32_t rate;   /* frames a second */
    uint32_t channels;
    uint32_t lead_in; /* of MP3: decoded frames that come before the sound */
    uint64_t frames;
    uint64_t loop_start;  /* the loop's first frame */
    uint64_t loop_end;    /* one past its last; 0 where there is no loop */
    uint64_t data_offset; /* in the product: of the first sample or MP3 frame; 0 for Ogg */
    uint64_t reserved[4];
} ke_audio_info;

typedef struct ke_audio {
    ke_audio_info info;
    const int16_t *samples; /* of KE_AUDIO_PCM16, interleaved; NULL for the other formats */
    ke_bytes bytes;         /* that were viewed */
    uint64_t reserved[4];
} ke_audio;

/* The facts of a sound that is not loaded, from the meta bytes of its entry. */
KE_API ke_status ke_audio_info_from_meta(const void *meta, size_t size, ke_audio_info *out,
                                         ke_error *err);

/* Checks a product, which must be aligned to 2, and points into it. Gives the same facts as the
 * meta bytes do. Allocates and decodes nothing. */
KE_API ke_status ke_audio_view(const void *data, size_t size, ke_audio *out, ke_error *err);

/* "pcm", "vorbis", "opus" or "mp3". Never NULL. */
KE_API const char *ke_audio_format_name(uint32_t format);

#ifdef __cplusplus
}
#endif
#endif
