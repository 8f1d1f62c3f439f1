/* The driver of BC7 and ASTC: decides which blocks get which work, and leaves that to kernels. */
#include "blocks/plans.h"

#include "blocks/kernels.h"
#include "runtime/bytes.h"

#include <float.h>

static void enqueue(kei_block_queue *queue, size_t block, uint32_t plan)
{
    queue->entries[queue->count++] = kei_entry(block, plan);
}

static const kei_block_queue *padded(kei_block_queue *queue)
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

/* Writes the solid blocks, and queues the others by the kind of their alpha. */
static void classify(const kei_planned_format *format, kei_block_batch *batch, size_t count,
                     kei_block_queue queues[KEI_ALPHA_KINDS])
{
    uint32_t solid_colour = 0; /* the last one, since they come in runs */
    uint8_t solid[16];
    format->write_solid((const uint8_t[4]){ 0 }, solid);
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
            if (set_in_all != solid_colour)
                format->write_solid(pixels, solid);
            solid_colour = set_in_all;
            memcpy(batch->blocks + 16 * block, solid, sizeof solid);
            batch->errors[block] = 0;
        } else if (set_in_all >> 24 == 255) {
            enqueue(&queues[KEI_BLOCK_OPAQUE], block, 0);
        } else {
            enqueue(&queues[set_in_any >> 24 ? KEI_BLOCK_TRANSLUCENT : KEI_BLOCK_CLEAR], block, 0);
        }
    }
}

static void keep_worse_than(float limit, const kei_block_batch *batch, kei_block_queue *queue)
{
    size_t kept = 0;
    for (size_t i = 0; i < queue->count; i++) {
        const uint32_t entry = queue->entries[i];
        queue->entries[kept] = entry;
        kept += estimate_of(batch->shortlists[0][kei_entry_block(entry)]) > limit; /* no branch */
    }
    queue->count = kept;
}

static void make_shortlists(const kei_planned_format *format, const kei_planned_kernels *kernels,
                            kei_block_batch *batch, size_t count)
{
    kei_block_queue queues[KEI_ALPHA_KINDS];
    for (int alpha = 0; alpha < KEI_ALPHA_KINDS; alpha++)
        queues[alpha].count = 0;
    classify(format, batch, count, queues);

    for (kei_alpha_kind alpha = 0; alpha < KEI_ALPHA_KINDS; alpha++) {
        kernels->plan_whole(batch, padded(&queues[alpha]), alpha);

        /* No BC7 mode with partitions can promise an alpha of exactly zero. */
        for (size_t s = 0; s < KEI_COUNT(batch->effort->searches) && alpha != KEI_BLOCK_CLEAR;
             s++) {
            const kei_partition_search *search = &batch->effort->searches[s];
            if (search->end == 0)
                break;
            keep_worse_than(search->above, batch, &queues[alpha]);
            kernels->plan_split(batch, padded(&queues[alpha]), alpha, search);
        }
    }
}

static void enqueue_by_method(kei_block_queue *queues, size_t block, uint32_t plan)
{
    enqueue(&queues[(plan & KEI_PLAN_MASK) >> KEI_PLAN_METHOD_SHIFT], block, plan);
}

static void drain(const kei_planned_kernels *kernels, kei_block_batch *batch,
                  kei_block_queue *queues, const kei_line_effort *effort)
{
    for (unsigned method = 0; method < KEI_MOST_METHODS; method++) {
        if (queues[method].count > 0)
            kernels->encode(batch, padded(&queues[method]), method, effort);
        queues[method].count = 0;
    }
}

static void carry_out(const kei_planned_kernels *kernels, kei_block_batch *batch, size_t count)
{
    const kei_effort *effort = batch->effort;
    kei_block_queue queues[KEI_MOST_METHODS];
    for (int method = 0; method < KEI_MOST_METHODS; method++)
        queues[method].count = 0;

    for (int rank = 0; rank < effort->plans; rank++) {
        for (size_t block = 0; block < count; block++) {
            if (batch->errors[block] > 0 && batch->shortlists[rank][block] < KEI_PLAN_NONE)
                enqueue_by_method(queues, block, batch->shortlists[rank][block]);
        }
        drain(kernels, batch, queues, &effort->trial);
    }
    if (effort->polish.starts == 0)
        return;
    for (size_t block = 0; block < count; block++) {
        if (batch->errors[block] > 0)
            enqueue_by_method(queues, block, batch->winners[block]);
    }
    drain(kernels, batch, queues, &effort->polish);
}

void kei_encode_by_plans(const kei_planned_format *format, const kei_planned_kernels *kernels,
                         const kei_block_run *run)
{
    /* Where plans compete, their errors are needed to choose. */
    kei_effort effort = format->efforts[run->quality];
    effort.trial.skips_error = run->skips_error && effort.plans == 1 && effort.polish.starts == 0;

    kei_block_batch batch;
    batch.effort = &effort;
    batch.tiles = run->tiles;
    batch.blocks = run->blocks;

    make_shortlists(format, kernels, &batch, run->count);
    carry_out(kernels, &batch, run->count);
    memcpy(run->errors, batch.errors, run->count * sizeof *batch.errors);
}
