#include "cookers/audio/sound.h"
#include "base/units.h"
#include "runtime/error.h"

#include <inttypes.h>

ke_status kei_sound_check_length(const ke_audio_info *info, ke_error *err)
{
    const uint64_t limit = KEI_SOUND_SAMPLE_LIMIT / info->channels;
    if (info->frames <= limit)
        return KE_OK;
    return kei_fail(err, KE_ERR_LIMIT,
                    "the sound lasts %" PRIu64 " seconds, past the limit of %" PRIu64
                    " for %u channel%s at %u Hz",
                    (info->frames + info->rate - 1) / info->rate, limit / info->rate,
                    info->channels, kei_plural(info->channels), info->rate);
}

ke_status kei_sound_allocate(ke_job *job, kei_sound *sound, ke_error *err)
{
    const ke_status status = kei_sound_check_length(&sound->info, err);
    if (status == KE_OK)
        sound->samples = ke_job_alloc(job, kei_sound_sample_count(sound), sizeof(float));
    return status;
}
