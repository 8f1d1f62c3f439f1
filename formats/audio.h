/* The meta bytes of a sound. audio.md is the specification. */
#ifndef KE_FORMATS_AUDIO_H
#define KE_FORMATS_AUDIO_H

/* Where each field starts. */
enum {
    KEI_AUDIO_META_FORMAT = 0,       /* u8 */
    KEI_AUDIO_META_CHANNELS = 1,     /* u8 */
    KEI_AUDIO_META_LEAD_IN = 2,      /* u16 */
    KEI_AUDIO_META_RATE = 4,         /* u32 */
    KEI_AUDIO_META_FRAMES = 8,       /* u64 */
    KEI_AUDIO_META_LOOP_START = 16,  /* u64 */
    KEI_AUDIO_META_LOOP_END = 24,    /* u64 */
    KEI_AUDIO_META_DATA_OFFSET = 32, /* u64 */
    KEI_AUDIO_META_SIZE = 40
};

#define KEI_AUDIO_RATE_LIMIT 768000
#define KEI_AUDIO_FRAME_LIMIT (1ULL << 48)

#endif
