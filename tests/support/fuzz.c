#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

static bool accepted;
static volatile uint64_t touched;

void fuzz_fail(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: error: this does not hold: %s\n", file, line, condition);
    abort();
}

void fuzz_accept(void)
{
    accepted = true;
}

bool fuzz_was_accepted(void)
{
    const bool result = accepted;
    accepted = false;
    return result;
}

uint8_t *fuzz_copy(const void *data, size_t size, size_t padding)
{
    void *block;
    FUZZ_REQUIRE(posix_memalign(&block, 16, size + padding) == 0);
    if (size > 0)
        memcpy(block, data, size);
    memset((uint8_t *)block + size, 0, padding);
    return block;
}

/* A sanitizer checks the whole range of a memcpy at once, which a loop would take long over. */
void fuzz_touch(const void *data, size_t size)
{
    uint8_t piece[4096];
    for (size_t at = 0; at < size; at += sizeof piece) {
        const size_t length = size - at < sizeof piece ? size - at : sizeof piece;
        memcpy(piece, (const uint8_t *)data + at, length);
        touched = XXH3_64bits(piece, length);
    }
}

void fuzz_touch_text(const char *text)
{
    if (text)
        touched = strlen(text);
}
