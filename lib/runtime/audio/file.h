/* A product from its `data_offset` on, as the file that the codecs' libraries expect. Once a read
 * has failed, every later one does, and the decoder reports the first cause. */
#ifndef KE_RUNTIME_AUDIO_FILE_H
#define KE_RUNTIME_AUDIO_FILE_H

#include <ke/core.h>

/* Codecs ask for a few bytes at a time, and a game's read may be slow. */
enum {
    KEI_AUDIO_WINDOW_SIZE = 32768
};

typedef struct kei_audio_file {
    const uint8_t *memory; /* or else `io` has the product */
    ke_io io;
    uint64_t size;
    uint64_t start;
    uint64_t position; /* in the product */
    uint64_t window_offset;
    size_t window_size;
    ke_error failure;
    uint8_t window[KEI_AUDIO_WINDOW_SIZE];
} kei_audio_file;

/* The number of bytes read, 0 at the end, or -1. */
int64_t kei_audio_file_read(kei_audio_file *file, void *dst, size_t size);

/* `whence` is as for fseek. Gives the new position, or -1. */
int64_t kei_audio_file_seek(kei_audio_file *file, int64_t offset, int whence);

#endif
