#include "cookers/texture/stream.h"

#include "cookers/texture/bands.h"
#include "runtime/bytes.h"
#include "runtime/error.h"

#include <pthread.h>

enum {
    FEWEST_BANDS = 3
};

/* Rows of the first two levels. A core holds one from decoding until it has encoded them. */
typedef struct band {
    uint32_t first;
    kei_image levels[KEI_STREAMED_LEVELS];
    struct band *next_spare;
} band;

typedef struct stream {
    kei_draft *draft;
    kei_transfer transfer;
    band *opening; /* decoded already, for the guess */

    pthread_mutex_t decoder_lock;
    kei_row_reader reader;
    uint32_t next_row;
    ke_status status; /* KE_ERR_CANCELLED once the guess is known to be wrong */
    ke_error *err;

    pthread_mutex_t lock;
    kei_arena *arena;
    band *spare;
    kei_tally tally;
} stream;

/* Bands ---------------------------------------------------------------------------------------- */

static band *take_band(stream *s)
{
    const uint32_t width = s->draft->header.width;
    pthread_mutex_lock(&s->lock);
    band *it = s->spare;
    if (it) {
        s->spare = it->next_spare;
    } else {
        it = KEI_NEW(s->arena, band, 1);
        for (uint32_t i = 0; i < KEI_STREAMED_LEVELS && it; i++) {
            it->levels[i] = (kei_image){ width >> i, kei_band_rows(width) >> i, KEI_RGBA8, NULL };
            it = kei_image_allocate(s->arena, &it->levels[i]) ? it : NULL;
        }
    }
    pthread_mutex_unlock(&s->lock);
    return it;
}

static void give_back(stream *s, band *it, const kei_tally *tally)
{
    pthread_mutex_lock(&s->lock);
    kei_add_tally(&s->tally, tally);
    it->next_spare = s->spare;
    s->spare = it;
    pthread_mutex_unlock(&s->lock);
}

/* NULL once something has gone wrong. */
static band *decode_band(stream *s)
{
    const kei_image_header *header = &s->draft->header;
    pthread_mutex_lock(&s->decoder_lock);
    band *it = s->status == KE_OK ? take_band(s) : NULL;
    if (it) {
        const uint32_t rows = KEI_MIN(kei_band_rows(header->width), header->height - s->next_row);
        it->first = s->next_row;
        it->levels[0].height = rows;
        it->levels[1].height = rows / 2;
        s->next_row += rows;
        s->status = kei_read_rows(&s->reader, &it->levels[0], s->err);
    } else if (s->status == KE_OK) {
        s->status = kei_fail_memory(s->err);
    }
    if (s->status != KE_OK)
        it = NULL;
    pthread_mutex_unlock(&s->decoder_lock);
    return it;
}

static void cancel(stream *s)
{
    pthread_mutex_lock(&s->decoder_lock);
    if (s->status == KE_OK)
        s->status = KE_ERR_CANCELLED;
    pthread_mutex_unlock(&s->decoder_lock);
}

static void encode_band(stream *s, const band *it)
{
    kei_draft *draft = s->draft;
    kei_encode_rows(&draft->encoder, &it->levels[0], 0, 0, it->first);
    if (draft->plan.texture.level_count == 1)
        return;

    const kei_resampling box = { .transfer = &s->transfer, .kernel = KEI_KERNEL_BOX };
    const kei_image third = kei_rows_of(&draft->pixels, it->first / 4, it->levels[0].height / 4);
    kei_resample(NULL, &box, &it->levels[0], &it->levels[1]);
    kei_encode_rows(&draft->encoder, &it->levels[1], 1, 0, it->first / 2);
    kei_resample(NULL, &box, &it->levels[1], &third);
}

static void run_band(void *context, size_t index)
{
    stream *s = context;
    band *it = index == 0 ? s->opening : decode_band(s);
    if (!it)
        return;
    const kei_tally tally = kei_tally_rows(&it->levels[0], it->first, s->draft->header.height);
    /* Bleeding needs the whole chain of mips first. */
    if (tally.has_hidden && s->transfer.meaning.weighted)
        cancel(s);
    else
        encode_band(s, it);
    give_back(s, it, &tally);
}

/* Plans ---------------------------------------------------------------------------------------- */

static bool is_streamable(const kei_texture_plan *plan)
{
    const ke_texture *texture = &plan->texture;
    return !kei_format_is_astc(texture->format) && plan->type == KEI_RGBA8 &&
           texture->shape == KE_TEXTURE_2D && texture->width == texture->original_width &&
           texture->height == texture->original_height && !plan->flip_green && !plan->bleed &&
           texture->alpha != KE_TEXTURE_PREMULTIPLIED && texture->alpha_cutoff == 0;
}

/* Whether there is alpha need not agree: weighing by an alpha of one changes nothing. */
static bool agree(const kei_texture_plan *a, const kei_texture_plan *b)
{
    return a->texture.format == b->texture.format && a->file_size == b->file_size &&
           a->texture.levels[0].offset == b->texture.levels[0].offset &&
           a->meaning.srgb == b->meaning.srgb && a->meaning.normal == b->meaning.normal;
}

static bool make_guess(stream *s, const kei_texture_options *options)
{
    kei_draft *draft = s->draft;
    const kei_image *rows = &s->opening->levels[0];
    const kei_tally tally = kei_tally_rows(rows, 0, draft->header.height);
    const kei_survey survey = kei_survey_of(&tally);
    return !kei_may_be_pixel_art(rows, draft->header.height) &&
           kei_plan_texture(options, &draft->header, &survey, &draft->plan, NULL) == KE_OK &&
           is_streamable(&draft->plan);
}

static ke_status run(stream *s, const kei_texture_options *options)
{
    kei_draft *draft = s->draft;
    const kei_image_header *header = &draft->header;
    s->opening = decode_band(s);
    if (!s->opening || !make_guess(s, options))
        return s->status;

    kei_meaning meaning = draft->plan.meaning;
    meaning.weighted = meaning.srgb && draft->plan.texture.format != KE_TEXTURE_BC1;
    kei_transfer_init(&s->transfer, meaning);
    draft->encoder.file = ke_job_alloc(draft->encoder.job, draft->plan.file_size, 1);
    draft->pixels = (kei_image){ header->width / 4, header->height / 4, KEI_RGBA8, NULL };
    if (!kei_image_allocate(s->arena, &draft->pixels))
        return kei_fail_memory(s->err);

    const uint32_t rows = kei_band_rows(header->width);
    ke_job_parallel(draft->encoder.job, (header->height + rows - 1) / rows, run_band, s);
    if (s->status != KE_OK)
        return s->status == KE_ERR_CANCELLED ? KE_OK : s->status;

    const kei_texture_plan guess = draft->plan;
    draft->survey = kei_survey_of(&s->tally);
    const ke_status status =
        kei_plan_texture(options, header, &draft->survey, &draft->plan, s->err);
    if (status == KE_OK && is_streamable(&draft->plan) && agree(&guess, &draft->plan))
        draft->level = KEI_STREAMED_LEVELS;
    return status;
}

ke_status kei_stream_texture(const kei_texture_options *options, kei_arena *arena, kei_draft *draft,
                             ke_error *err)
{
    const kei_image_header *header = &draft->header;
    if (!header->has_row_reader || options->mip_kernel != KEI_KERNEL_BOX ||
        header->width % 4 != 0 || header->height % 4 != 0 ||
        header->height < FEWEST_BANDS * kei_band_rows(header->width))
        return KE_OK;

    stream s = {
        .draft = draft,
        .decoder_lock = PTHREAD_MUTEX_INITIALIZER,
        .err = err,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .arena = arena,
    };
    ke_status status = kei_open_rows(ke_job_source(draft->encoder.job), &s.reader, err);
    if (status == KE_OK)
        status = run(&s, options);
    kei_close_rows(&s.reader);
    pthread_mutex_destroy(&s.decoder_lock);
    pthread_mutex_destroy(&s.lock);
    return status;
}
