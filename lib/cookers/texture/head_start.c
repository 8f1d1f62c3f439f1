#include "cookers/texture/head_start.h"

#include "cookers/texture/bands.h"
#include "runtime/bytes.h"

#include <pthread.h>

enum {
    FEWEST_BANDS = 4
};

typedef struct race {
    ke_bytes source;
    const kei_image_header *header;
    kei_image_sink *sink;
    ke_status status;
    ke_error *err;

    kei_encoder encoder;
    bool *bands_done;
    uint32_t band_rows;

    pthread_mutex_t lock;
    pthread_cond_t progressed;
    uint32_t rows_ready;
    bool finished;
} race;

/* Whether the first level is the decoded image itself, apart from bleeding. */
static bool encodes_source_as_is(const kei_texture_plan *plan)
{
    const ke_texture *texture = &plan->texture;
    kei_bcn_format format;
    return kei_bcn_format_of(texture->format, &format) && texture->shape == KE_TEXTURE_2D &&
           texture->width == texture->original_width &&
           texture->height == texture->original_height && !plan->flip_green &&
           texture->alpha != KE_TEXTURE_PREMULTIPLIED;
}

bool kei_head_start_serves(const kei_head_start *start, const kei_texture_plan *plan)
{
    const ke_texture *guessed = &start->guess.texture;
    return start->file && encodes_source_as_is(plan) && guessed->format == plan->texture.format &&
           guessed->levels[0].offset == plan->texture.levels[0].offset &&
           start->guess.file_size == plan->file_size;
}

static void announce(race *r, uint32_t rows, bool finished)
{
    pthread_mutex_lock(&r->lock);
    r->rows_ready = rows;
    r->finished = finished;
    pthread_cond_broadcast(&r->progressed);
    pthread_mutex_unlock(&r->lock);
}

static void on_rows(void *context, uint32_t rows)
{
    race *r = context;
    if (rows % r->band_rows == 0)
        announce(r, rows, false);
}

/* False once decoding is over: from then on there is no need to guess. */
static bool wait_for(race *r, uint32_t rows)
{
    pthread_mutex_lock(&r->lock);
    while (!r->finished && r->rows_ready < rows)
        pthread_cond_wait(&r->progressed, &r->lock);
    const bool is_early = !r->finished;
    pthread_mutex_unlock(&r->lock);
    return is_early;
}

/* The decoder has the first index, so on one core it is done before any band is tried. */
static void run(void *context, size_t index)
{
    race *r = context;
    if (index == 0) {
        r->status = kei_image_read(r->source, r->header, r->sink, r->err);
        announce(r, 0, true);
        return;
    }
    const kei_image *image = &r->sink->image;
    const uint32_t end = (uint32_t)index * r->band_rows;
    const uint32_t first = end - r->band_rows;
    /* Hidden pixels may yet be given another colour. */
    if (wait_for(r, end) && !kei_rows_have_hidden(image, first, end)) {
        kei_encode_rows(&r->encoder, image, 0, 0, first, end);
        r->bands_done[index - 1] = true;
    }
}

/* An opaque photograph, which is a normal map or a mask if its name and header could mean so. */
static bool make_guess(const kei_texture_options *options, const kei_image_header *header,
                       const kei_image *image, kei_texture_plan *guess)
{
    const kei_survey likely = { .grey = header->grey,
                                .normality = header->grey ? KEI_NOT_NORMALS : KEI_MAYBE_NORMALS };
    return image->height >= FEWEST_BANDS * kei_band_rows(image->width) &&
           kei_plan_texture(options, header, &likely, guess, NULL) == KE_OK &&
           guess->type == image->type && encodes_source_as_is(guess);
}

ke_status kei_read_with_head_start(ke_job *job, const kei_texture_options *options,
                                   const kei_image_header *header, kei_image_sink *sink,
                                   kei_head_start *out, ke_error *err)
{
    out->file = NULL;
    if (!make_guess(options, header, &sink->image, &out->guess))
        return kei_image_read(ke_job_source(job), header, sink, err);

    const uint32_t band_rows = kei_band_rows(header->width);
    const size_t whole_bands = header->height / band_rows;
    out->file = ke_job_alloc(job, out->guess.file_size, 1);
    out->bands_done = ke_job_alloc(job, whole_bands + 1, sizeof(bool));
    race r = {
        .source = ke_job_source(job),
        .header = header,
        .sink = sink,
        .err = err,
        .encoder = { .texture = &out->guess.texture,
                     .file = out->file,
                     .quality = options->quality,
                     .simd = kei_simd_detect() },
        .bands_done = out->bands_done,
        .band_rows = band_rows,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .progressed = PTHREAD_COND_INITIALIZER,
    };
    sink->on_rows = on_rows;
    sink->context = &r;
    ke_job_parallel(job, 1 + whole_bands, run, &r);
    sink->on_rows = NULL;
    sink->context = NULL;
    pthread_cond_destroy(&r.progressed);
    pthread_mutex_destroy(&r.lock);
    return r.status;
}
