/* The BC7 encoder's driver: decides which blocks get which work, and leaves the work to kernels. */
#include "bcn/bc7.h"

#include "bcn/kernels.h"
#include "runtime/bytes.h"

#include <float.h>

static const kei_bc7_effort efforts[] = {
    [KEI_BCN_FAST] = { .plans = 1, .split_above = 1000, .partitions = 6 },
    [KEI_BCN_DEFAULT] = { .plans = 1, .split_above = 60, .partitions = 12 },
    [KEI_BCN_BEST] = { .plans = 10, .partitions = 64, .three_subsets = true, .retry_below = 3,
                       .trial = { .starts = 1 },
                       .polish = { .starts = 16, .refits = 1, .nudges = 1, .thorough = true }, },
};

static void enqueue(kei_bc7_queue *queue, size_t block, uint32_t plan, bool wanted)
{
    queue->entries[queue->count] = kei_entry(block, plan);
    queue->count += wanted; /* a branch here would be hard to predict */
}

static const kei_bc7_queue *padded(kei_bc7_queue *queue)
{
    for (size_t i = 0; i < KEI_QUEUE_PADDING && queue->count > 0; i++)
        queue->entries[queue->count + i] = queue->entries[queue->count - 1];
    return queue;
}

static float estimate_of(uint32_t plan)
{
    float estimate;
    memcpy(&estimate, &plan, sizeof estimate);
    return estimate;
}

/* Mode 5 holds any one colour exactly. Its 7-bit endpoints miss every other value, but then the
 * point a third of the way to the next endpoint hits it. */
static void write_solid(const uint8_t colour[4], uint8_t *block)
{
    const uint64_t colour_indices = 0x2aaaaaab; /* all 1; the first has a single bit */
    uint64_t low = 1 << 5;

    for (int c = 0; c < 3; c++) {
        const uint64_t first = colour[c] >> 1;
        const uint64_t last = first + colour[c] - (first << 1 | first >> 6);
        low |= (first | last << 7) << (8 + 14 * c);
    }
    const uint64_t alphas = colour[3] * 0x101u;
    kei_store_u64(block, low | alphas << 50);
    kei_store_u64(block + 8, alphas >> 14 | colour_indices << 2);
}

/* Writes the solid blocks, and queues the others by the kind of their alpha. */
static void classify(kei_bc7_batch *batch, size_t count, kei_bc7_queue queues[KEI_BC7_ALPHA_KINDS])
{
    for (size_t block = 0; block < count; block++) {
        const uint8_t *pixels = batch->tiles[block].bytes;
        uint64_t all = UINT64_MAX;
        uint64_t any = 0;
        for (size_t pair = 0; pair < 8; pair++) {
            all &= kei_load_u64(pixels + 8 * pair);
            any |= kei_load_u64(pixels + 8 * pair);
        }
        const uint32_t set_in_all = (uint32_t)(all & all >> 32);
        const uint32_t set_in_any = (uint32_t)(any | any >> 32);

        batch->errors[block] = FLT_MAX;
        if (set_in_all == set_in_any) {
            write_solid(pixels, batch->blocks + 16 * block);
            batch->errors[block] = 0;
        } else if (set_in_all >> 24 == 255) {
            enqueue(&queues[KEI_BC7_OPAQUE], block, 0, true);
        } else {
            enqueue(&queues[set_in_any >> 24 ? KEI_BC7_TRANSLUCENT : KEI_BC7_CLEAR], block, 0,
                    true);
        }
    }
}

static void make_shortlists(const kei_bcn_kernels *kernels, kei_bc7_batch *batch, size_t count)
{
    kei_bc7_queue queues[KEI_BC7_ALPHA_KINDS];
    for (int alpha = 0; alpha < KEI_BC7_ALPHA_KINDS; alpha++)
        queues[alpha].count = 0;
    classify(batch, count, queues);

    for (kei_bc7_alpha alpha = 0; alpha < KEI_BC7_ALPHA_KINDS; alpha++) {
        kei_bc7_queue *queue = &queues[alpha];
        kernels->bc7_plan_whole(batch, padded(queue), alpha);
        if (alpha == KEI_BC7_CLEAR || batch->effort->partitions == 0)
            continue;

        const size_t planned = queue->count;
        queue->count = 0;
        for (size_t i = 0; i < planned; i++) {
            const size_t block = kei_entry_block(queue->entries[i]);
            const float estimate = estimate_of(batch->shortlists[0][block]);
            enqueue(queue, block, 0, estimate > batch->effort->split_above);
        }
        kernels->bc7_plan_split(batch, padded(queue), alpha);
    }
}

static void enqueue_by_method(kei_bc7_queue *queues, size_t block, uint32_t plan, bool wanted)
{
    enqueue(&queues[(plan & KEI_PLAN_MASK) >> KEI_PLAN_METHOD_SHIFT], block, plan, wanted);
}

static void drain(const kei_bcn_kernels *kernels, kei_bc7_batch *batch, kei_bc7_queue *queues,
                  const kei_line_effort *effort)
{
    for (kei_bc7_method method = 0; method < KEI_BC7_METHODS; method++) {
        kernels->bc7_encode(batch, padded(&queues[method]), method, effort);
        queues[method].count = 0;
    }
}

static void carry_out(const kei_bcn_kernels *kernels, kei_bc7_batch *batch, size_t count)
{
    const kei_bc7_effort *effort = batch->effort;
    kei_bc7_queue queues[KEI_BC7_METHODS];
    for (int method = 0; method < KEI_BC7_METHODS; method++)
        queues[method].count = 0;

    for (int rank = 0; rank < effort->plans; rank++) {
        for (size_t block = 0; block < count; block++) {
            if (batch->errors[block] == 0)
                continue;
            const uint32_t plan = batch->shortlists[rank][block];
            const float limit = batch->errors[block] * effort->retry_below;
            enqueue_by_method(queues, block, plan, rank == 0 || estimate_of(plan) < limit);
        }
        drain(kernels, batch, queues, &effort->trial);
    }
    if (effort->polish.starts == 0)
        return;
    for (size_t block = 0; block < count; block++) {
        if (batch->errors[block] > 0)
            enqueue_by_method(queues, block, batch->winners[block], true);
    }
    drain(kernels, batch, queues, &effort->polish);
}

void kei_bc7_encode(const kei_bcn_kernels *kernels, const kei_bcn_run *run)
{
    kei_bc7_batch batch;
    batch.effort = &efforts[run->quality];
    batch.tiles = run->tiles;
    batch.blocks = run->blocks;

    make_shortlists(kernels, &batch, run->count);
    carry_out(kernels, &batch, run->count);
}
