#include "runtime/audio/file.h"

#include "runtime/bytes.h"
#include "runtime/io.h"

#include <stdio.h>

static bool fill_window(kei_audio_file *file)
{
    const size_t size = (size_t)KEI_MIN(KEI_AUDIO_WINDOW_SIZE, file->size - file->position);
    const bool filled =
        kei_io_read(&file->io, file->position, file->window, size, &file->failure) == KE_OK;
    file->window_offset = file->position;
    file->window_size = filled ? size : 0;
    return filled;
}

int64_t kei_audio_file_read(kei_audio_file *file, void *dst, size_t size)
{
    if (file->failure.status != KE_OK)
        return -1;
    size = (size_t)KEI_MIN(size, file->size - file->position);
    if (file->memory) {
        memcpy(dst, file->memory + file->position, size);
        file->position += size;
        return (int64_t)size;
    }
    for (size_t done = 0; done < size;) {
        if (file->position - file->window_offset >= file->window_size && !fill_window(file))
            return -1;
        const size_t at = (size_t)(file->position - file->window_offset);
        const size_t piece = KEI_MIN(size - done, file->window_size - at);
        memcpy((uint8_t *)dst + done, file->window + at, piece);
        file->position += piece;
        done += piece;
    }
    return (int64_t)size;
}

int64_t kei_audio_file_seek(kei_audio_file *file, int64_t offset, int whence)
{
    uint64_t from = file->start;
    if (whence != SEEK_SET)
        from = whence == SEEK_CUR ? file->position : file->size;
    const uint64_t target = from + (uint64_t)offset;
    if (target < file->start || target > file->size)
        return -1;
    file->position = target;
    return (int64_t)(target - file->start);
}
