/* Feeds a parser every cut of a sample, and the sample with each byte changed. Each case is in a
 * heap block of exactly its size, aligned to 16, so that a sanitizer sees any read past it.
 *
 *     static void try_view(void *context, const sweep_case *damaged)
 *     {
 *         ke_thing thing;
 *         if (ke_thing_view(damaged->data, damaged->size, &thing, NULL) == KE_OK)
 *             touch_all_of(&thing);
 *     }
 *     sweep(sample, size, try_view, NULL);
 *
 * KE_SWEEP_CASE=N in the environment runs only the case with that `number`. */
#ifndef KE_TESTS_SWEEP_H
#define KE_TESTS_SWEEP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct sweep_case {
    uint8_t *data; /* the callback may change it */
    size_t size;
    size_t number;
    size_t offset; /* of the changed byte, or of the cut */
    bool cut;
} sweep_case;

typedef void sweep_callback(void *context, const sweep_case *damaged);

/* Every length below `size`. */
void sweep_cuts(const void *sample, size_t size, sweep_callback *callback, void *context);

/* Each byte with its lowest bit flipped, with its highest, and with all of them. */
void sweep_changes(const void *sample, size_t size, sweep_callback *callback, void *context);

/* Both. The cost grows with the square of `size`, so keep samples to a few KiB. */
void sweep(const void *sample, size_t size, sweep_callback *callback, void *context);

#endif
