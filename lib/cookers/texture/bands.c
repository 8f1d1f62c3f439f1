#include "cookers/texture/bands.h"

#include "runtime/bytes.h"

#include <stdatomic.h>

enum {
    BAND_PIXELS = 64 << 10,
    ROW_MULTIPLE = 16,
};

typedef struct bands {
    kei_band_work *work;
    void *context;
    uint32_t rows;
    uint32_t height;
    atomic_bool failed;
} bands;

uint32_t kei_band_rows(uint32_t width)
{
    return KEI_MAX(BAND_PIXELS / width / ROW_MULTIPLE, 1u) * ROW_MULTIPLE;
}

static void run_band(void *context, size_t index)
{
    bands *all = context;
    const uint32_t first = (uint32_t)index * all->rows;
    if (!all->work(all->context, first, KEI_MIN(first + all->rows, all->height)))
        all->failed = true;
}

bool kei_for_bands(ke_job *job, const kei_image *image, kei_band_work *work, void *context)
{
    bands all = { work, context, kei_band_rows(image->width), image->height, false };
    const size_t count = (all.height + all.rows - 1) / all.rows;
    if (job && count > 1)
        ke_job_parallel(job, count, run_band, &all);
    else
        for (size_t i = 0; i < count; i++)
            run_band(&all, i);
    return !all.failed;
}

kei_sample kei_sample_of(size_t total, size_t wanted, size_t start, size_t count)
{
    const size_t stretch = KEI_MAX(total / wanted, (size_t)1);
    return (kei_sample){ stretch, start / stretch, start, count };
}

bool kei_next_sample(kei_sample *sample, size_t *place)
{
    while (sample->next * sample->stretch < sample->start + sample->count) {
        /* Steps of the golden ratio fall in with no pattern in an image. */
        const uint64_t fraction = (uint32_t)(sample->next * 0x9e3779b9u);
        *place =
            sample->next * sample->stretch + (fraction * sample->stretch >> 32) - sample->start;
        sample->next++;
        if (*place < sample->count)
            return true;
    }
    return false;
}
