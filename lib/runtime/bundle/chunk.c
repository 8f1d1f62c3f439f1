#include "runtime/bundle/chunk.h"

#include "runtime/bundle/delta.h"
#include "runtime/bundle/filter.h"
#include "runtime/memory.h"

#include <xxhash.h>
#define ZSTD_STATIC_LINKING_ONLY
#include <zstd.h>

enum {
    CACHE_BYTES_PER_SLOT = 16 << 10,
    CACHE_SLOT_LIMIT = 1 << 18,
    SCRATCH_STEP = 64 << 10,
};

/* Decoding ------------------------------------------------------------------------------------ */

/* What one thread needs to decompress. zstd's own memory follows it in the same block. */
typedef struct kei_decoder {
    struct kei_decoder *next;
    ZSTD_DCtx *zstd;
    uint8_t *scratch;
    size_t scratch_size;
} kei_decoder;

static size_t decoder_size(void)
{
    return sizeof(kei_decoder) + ZSTD_estimateDCtxSize();
}

static kei_decoder *take_decoder(const ke_bundle *bundle)
{
    kei_bundle_state *state = bundle->state;
    kei_mutex_lock(&state->lock);
    kei_decoder *decoder = state->idle_decoders;
    if (decoder)
        state->idle_decoders = decoder->next;
    kei_mutex_unlock(&state->lock);
    if (decoder)
        return decoder;

    decoder = kei_allocate(&bundle->allocator, decoder_size());
    if (!decoder)
        return NULL;
    *decoder = (kei_decoder){ .zstd = ZSTD_initStaticDCtx(decoder + 1, ZSTD_estimateDCtxSize()) };
    if (decoder->zstd)
        return decoder;
    kei_release(&bundle->allocator, decoder, decoder_size());
    return NULL;
}

static void return_decoder(const ke_bundle *bundle, kei_decoder *decoder)
{
    kei_bundle_state *state = bundle->state;
    kei_mutex_lock(&state->lock);
    decoder->next = state->idle_decoders;
    state->idle_decoders = decoder;
    kei_mutex_unlock(&state->lock);
}

static bool reserve_scratch(const ke_bundle *bundle, kei_decoder *decoder, size_t size)
{
    if (decoder->scratch && size <= decoder->scratch_size)
        return true;
    kei_release(&bundle->allocator, decoder->scratch, decoder->scratch_size);
    decoder->scratch_size = (size / SCRATCH_STEP + 1) * SCRATCH_STEP;
    decoder->scratch = kei_allocate(&bundle->allocator, decoder->scratch_size);
    return decoder->scratch != NULL;
}

ke_status kei_chunk_check(const kei_chunk *chunk, const uint8_t *stored, ke_error *err)
{
    if (XXH3_64bits(stored, chunk->stored_size) != chunk->checksum)
        return kei_fail(err, KE_ERR_CORRUPT, "the data is damaged: it fails its checksum");
    return KE_OK;
}

static ke_status decompress(const ke_bundle *bundle, kei_decoder *decoder, const kei_chunk *chunk,
                            uint8_t *dst, ke_error *err)
{
    const bool filtered = chunk->filter != KEB_FILTER_NONE;
    const size_t filtered_size = filtered ? kei_filtered_size_limit(chunk->size) : 0;
    const size_t fetched_size = bundle->memory ? 0 : chunk->stored_size;
    if (!reserve_scratch(bundle, decoder, filtered_size + fetched_size))
        return kei_fail_memory(err);

    uint8_t *fetched = decoder->scratch + filtered_size;
    const uint8_t *stored = bundle->memory ? bundle->memory + chunk->offset : fetched;
    ke_status status = kei_bundle_fetch(bundle, chunk->offset, fetched, fetched_size, err);
    if (status == KE_OK)
        status = kei_chunk_check(chunk, stored, err);
    if (status != KE_OK)
        return status;

    const size_t size =
        ZSTD_decompressDCtx(decoder->zstd, filtered ? decoder->scratch : dst,
                            filtered ? filtered_size : chunk->size, stored, chunk->stored_size);
    if (ZSTD_isError(size) || (filtered ? !kei_filter_undo(chunk->filter, chunk->parameter,
                                                           decoder->scratch, size, dst, chunk->size)
                                        : size != chunk->size))
        return kei_fail(err, KE_ERR_CORRUPT, "the data is damaged: it does not decompress");
    return KE_OK;
}

static ke_status unpack(const ke_bundle *bundle, const kei_chunk *chunk, uint8_t *dst,
                        ke_error *err)
{
    if (chunk->codec == KEB_CODEC_STORED) {
        const ke_status status = kei_bundle_fetch(bundle, chunk->offset, dst, chunk->size, err);
        return status == KE_OK ? kei_chunk_check(chunk, dst, err) : status;
    }
    kei_decoder *decoder = take_decoder(bundle);
    if (!decoder)
        return kei_fail_memory(err);
    const ke_status status = decompress(bundle, decoder, chunk, dst, err);
    return_decoder(bundle, decoder);
    return status;
}

/* Chunks that need the base ------------------------------------------------------------------- */

static ke_status find_lender(const ke_bundle *bundle, uint32_t index, ke_entry *lender,
                             ke_error *err)
{
    if (!bundle->base)
        return kei_fail(err, KE_ERR_MISMATCH, "these bytes are in the base of this patch");
    if (index >= bundle->base->count)
        return kei_fail(err, KE_ERR_CORRUPT, "the patch borrows bytes that its base lacks");
    return ke_bundle_entry(bundle->base, index, lender, err);
}

static ke_status loan_of_range(const ke_bundle *bundle, const kei_chunk *chunk, uint32_t start,
                               uint32_t size, kei_loan *loan, ke_error *err)
{
    *loan = (kei_loan){ .offset = chunk->offset + start, .size = size };
    const ke_status status = find_lender(bundle, chunk->parameter, &loan->lender, err);
    if (status == KE_OK && !kei_range_fits(chunk->offset, chunk->size, loan->lender.size))
        return kei_fail(err, KE_ERR_CORRUPT, "the patch borrows bytes that its base lacks");
    return status;
}

/* The base's entry is read once and whole, so a stack of patches costs one pass for each. The
 * caller releases `*recipe`, whose size is the chunk's parameter, even after a failure. */
static ke_status load_recipe(const ke_bundle *bundle, const kei_chunk *chunk, uint8_t **recipe,
                             kei_loan *loan, ke_error *err)
{
    kei_chunk packed = *chunk;
    packed.size = chunk->parameter;
    packed.codec = packed.stored_size < packed.size ? KEB_CODEC_ZSTD : KEB_CODEC_STORED;
    *loan = (kei_loan){ 0 };
    *recipe = kei_allocate(&bundle->allocator, packed.size);
    ke_status status = *recipe ? unpack(bundle, &packed, *recipe, err) : kei_fail_memory(err);
    if (status != KE_OK)
        return status;
    const keb_recipe *head = (const keb_recipe *)*recipe;
    status = find_lender(bundle, kei_load_u32(head->base_entry), &loan->lender, err);
    loan->size = (size_t)KEI_MIN(loan->lender.size, KEB_DELTA_LIMIT);
    return status;
}

ke_status kei_chunk_loan(const ke_bundle *bundle, const kei_chunk *chunk, uint32_t start,
                         uint32_t size, kei_loan *out, ke_error *err)
{
    *out = (kei_loan){ 0 };
    if (chunk->codec == KEB_CODEC_BORROWED)
        return loan_of_range(bundle, chunk, start, size, out, err);
    if (chunk->codec != KEB_CODEC_DELTA)
        return KE_OK;
    uint8_t *recipe;
    const ke_status status = load_recipe(bundle, chunk, &recipe, out, err);
    kei_release(&bundle->allocator, recipe, chunk->parameter);
    return status;
}

static ke_status read_loan(const ke_bundle *bundle, const kei_loan *loan, uint8_t *dst,
                           ke_error *err)
{
    return ke_bundle_read(bundle->base, &loan->lender, loan->offset, dst, loan->size, err);
}

static ke_status read_borrowed(const ke_bundle *bundle, const kei_chunk *chunk, uint32_t start,
                               uint8_t *dst, uint32_t size, ke_error *err)
{
    kei_loan loan;
    const ke_status status = loan_of_range(bundle, chunk, start, size, &loan, err);
    return status == KE_OK ? read_loan(bundle, &loan, dst, err) : status;
}

static ke_status follow_recipe(const ke_bundle *bundle, ke_bytes recipe, const kei_loan *loan,
                               uint8_t *dst, size_t size, ke_error *err)
{
    uint8_t *old = kei_allocate(&bundle->allocator, loan->size + 1);
    ke_status status = old ? read_loan(bundle, loan, old, err) : kei_fail_memory(err);
    if (status == KE_OK && !kei_delta_apply(recipe, (ke_bytes){ old, loan->size }, dst, size))
        status = kei_fail(err, KE_ERR_CORRUPT, "the patch does not fit its base");
    kei_release(&bundle->allocator, old, loan->size + 1);
    return status;
}

static ke_status decode(const ke_bundle *bundle, const kei_chunk *chunk, uint8_t *dst,
                        ke_error *err)
{
    if (chunk->codec != KEB_CODEC_DELTA)
        return unpack(bundle, chunk, dst, err);
    uint8_t *recipe;
    kei_loan loan;
    ke_status status = load_recipe(bundle, chunk, &recipe, &loan, err);
    if (status == KE_OK)
        status = follow_recipe(bundle, (ke_bytes){ recipe, chunk->parameter }, &loan, dst,
                               chunk->size, err);
    kei_release(&bundle->allocator, recipe, chunk->parameter);
    return status;
}

/* The cache of chunks that were read in part -------------------------------------------------- */

/* A reader takes a chunk out of its slot while it copies from it. So none is shared, no copy is
 * made under the lock, and the worst that a race costs is decoding a chunk twice. */
typedef struct kei_cached_chunk {
    uint32_t number;
    uint32_t size;
    uint32_t read_up_to; /* from its start, without a gap */
    uint8_t data[];
} kei_cached_chunk;

static size_t slot_count(const ke_bundle *bundle)
{
    return KEI_MIN(bundle->cache_size / CACHE_BYTES_PER_SLOT + 1, (size_t)CACHE_SLOT_LIMIT);
}

static kei_cached_chunk *empty_slot(kei_bundle_state *state, size_t slot)
{
    kei_cached_chunk *cached = state->cache[slot];
    state->cache[slot] = NULL;
    state->cached_bytes -= cached ? cached->size : 0;
    return cached;
}

static void release_cached(const ke_bundle *bundle, kei_cached_chunk *cached)
{
    if (cached)
        kei_release(&bundle->allocator, cached, sizeof *cached + cached->size);
}

static kei_cached_chunk *take_cached(const ke_bundle *bundle, uint32_t number)
{
    kei_bundle_state *state = bundle->state;
    const size_t slot = number % slot_count(bundle);
    kei_cached_chunk *cached = NULL;
    kei_mutex_lock(&state->lock);
    if (state->cache && state->cache[slot] && state->cache[slot]->number == number)
        cached = empty_slot(state, slot);
    kei_mutex_unlock(&state->lock);
    return cached;
}

static void keep_cached(const ke_bundle *bundle, kei_cached_chunk *cached)
{
    kei_bundle_state *state = bundle->state;
    const size_t slots = slot_count(bundle);
    kei_mutex_lock(&state->lock);
    if (!state->cache)
        state->cache = kei_allocate_zeroed(&bundle->allocator, slots * sizeof *state->cache);
    if (state->cache && cached->size <= bundle->cache_size) {
        release_cached(bundle, empty_slot(state, cached->number % slots));
        while (cached->size > bundle->cache_size - state->cached_bytes)
            release_cached(bundle, empty_slot(state, state->next_victim++ % slots));
        state->cache[cached->number % slots] = cached;
        state->cached_bytes += cached->size;
        cached = NULL;
    }
    kei_mutex_unlock(&state->lock);
    release_cached(bundle, cached);
}

static ke_status read_through_cache(const ke_bundle *bundle, const kei_chunk *chunk, uint32_t start,
                                    uint8_t *dst, uint32_t size, ke_error *err)
{
    kei_cached_chunk *cached = take_cached(bundle, chunk->number);
    if (!cached) {
        cached = kei_allocate(&bundle->allocator, sizeof *cached + chunk->size);
        if (!cached)
            return kei_fail_memory(err);
        cached->number = chunk->number;
        cached->size = chunk->size;
        cached->read_up_to = 0;
        const ke_status status = decode(bundle, chunk, cached->data, err);
        if (status != KE_OK) {
            release_cached(bundle, cached);
            return status;
        }
    }
    memcpy(dst, cached->data + start, size);
    /* A chunk that was read from end to end is done with, so streaming does not fill the cache. */
    if (start == cached->read_up_to)
        cached->read_up_to += size;
    if (cached->read_up_to < cached->size)
        keep_cached(bundle, cached);
    else
        release_cached(bundle, cached);
    return KE_OK;
}

ke_status kei_chunk_read(const ke_bundle *bundle, const kei_chunk *chunk, uint32_t start,
                         uint8_t *dst, uint32_t size, ke_error *err)
{
    if (chunk->codec == KEB_CODEC_BORROWED)
        return read_borrowed(bundle, chunk, start, dst, size, err);
    if (size == chunk->size)
        return decode(bundle, chunk, dst, err);
    return read_through_cache(bundle, chunk, start, dst, size, err);
}

void kei_chunks_release(const ke_bundle *bundle)
{
    kei_bundle_state *state = bundle->state;
    while (state->idle_decoders) {
        kei_decoder *decoder = state->idle_decoders;
        state->idle_decoders = decoder->next;
        kei_release(&bundle->allocator, decoder->scratch, decoder->scratch_size);
        kei_release(&bundle->allocator, decoder, decoder_size());
    }
    for (size_t slot = 0; state->cache && slot < slot_count(bundle); slot++)
        release_cached(bundle, state->cache[slot]);
    kei_release(&bundle->allocator, state->cache, slot_count(bundle) * sizeof *state->cache);
    state->cache = NULL;
    state->cached_bytes = 0;
}
