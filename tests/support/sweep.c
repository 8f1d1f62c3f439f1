#include "sweep.h"

#include <stdlib.h>
#include <string.h>

static void run_case(const void *sample, sweep_case damaged, uint8_t flip, sweep_callback *callback,
                     void *context)
{
    const char *only = getenv("KE_SWEEP_CASE");
    if (only && strtoull(only, NULL, 10) != damaged.number)
        return;
    void *block;
    if (posix_memalign(&block, 16, damaged.size) != 0)
        abort();
    damaged.data = block;
    if (damaged.size > 0)
        memcpy(damaged.data, sample, damaged.size);
    if (!damaged.cut)
        damaged.data[damaged.offset] ^= flip;
    callback(context, &damaged);
    free(block);
}

void sweep_cuts(const void *sample, size_t size, sweep_callback *callback, void *context)
{
    for (size_t length = 0; length < size; length++) {
        const sweep_case damaged = {
            .size = length, .number = length, .offset = length, .cut = true
        };
        run_case(sample, damaged, 0, callback, context);
    }
}

void sweep_changes(const void *sample, size_t size, sweep_callback *callback, void *context)
{
    static const uint8_t flips[] = { 0x01, 0x80, 0xff };
    for (size_t i = 0; i < size * sizeof flips; i++) {
        const sweep_case damaged = { .size = size, .number = size + i, .offset = i / sizeof flips };
        run_case(sample, damaged, flips[i % sizeof flips], callback, context);
    }
}

void sweep(const void *sample, size_t size, sweep_callback *callback, void *context)
{
    sweep_cuts(sample, size, callback, context);
    sweep_changes(sample, size, callback, context);
}
