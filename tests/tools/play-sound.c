/* play-sound FILE: prints a product's format, rate, channels, frames and loop.
 * play-sound FILE once|loop START COUNT: streams frames to standard output as raw floats. */
#include <ke/audio_decoder.h>

#include "runtime/platform.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static ke_status read_at(void *file, uint64_t offset, void *dst, size_t size, ke_error *err)
{
    return kei_os_read(file, offset, dst, size, err);
}

static ke_status play(kei_os_file *file, const ke_audio_info *info, char **arguments, ke_error *err)
{
    const ke_io io = { sizeof io, .user = file, .size = file->size, .read = read_at };
    const ke_audio_decoder_desc desc = {
        .struct_size = sizeof desc,
        .info = info,
        .codec = ke_audio_codec_for(info->format),
        .io = &io,
        .loop = strcmp(arguments[0], "loop") == 0,
    };
    ke_audio_decoder *decoder = ke_audio_decoder_open(&desc, err);
    if (!decoder)
        return KE_ERR_ASSET;
    ke_status status = ke_audio_decoder_seek(decoder, strtoull(arguments[1], NULL, 10), err);
    size_t left = strtoull(arguments[2], NULL, 10);
    for (size_t done = 1; status == KE_OK && done > 0; left -= done) {
        float samples[777 * KE_AUDIO_CHANNEL_LIMIT];
        status = ke_audio_decoder_read_float(decoder, samples, left < 777 ? left : 777, &done, err);
        fwrite(samples, sizeof *samples * info->channels, done, stdout);
    }
    ke_audio_decoder_close(decoder);
    return status;
}

int main(int argc, char **argv)
{
    if (argc != 2 && argc != 5)
        return 2;
    kei_os_file file = { 0 };
    ke_audio sound;
    ke_error err;
    ke_status status = kei_os_open(&file, argv[1], &err);
    if (status == KE_OK)
        status = ke_audio_view(kei_os_map(&file), (size_t)file.size, &sound, &err);
    if (status == KE_OK && argc == 5)
        status = play(&file, &sound.info, argv + 2, &err);
    else if (status == KE_OK)
        printf("%s %u %u %" PRIu64 " %" PRIu64 "-%" PRIu64 "\n",
               ke_audio_format_name(sound.info.format), sound.info.rate, sound.info.channels,
               sound.info.frames, sound.info.loop_start, sound.info.loop_end);
    if (status != KE_OK)
        fprintf(stderr, "%s: %s\n", argv[1], err.message);
    return status != KE_OK;
}
