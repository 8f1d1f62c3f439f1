/* What the targets in tests/fuzz/ share. Each is built twice: with libFuzzer by `make fuzz`, and
 * with a small driver by `make test`, which replays the inputs in tests/fuzz/inputs/. */
#ifndef KE_TESTS_FUZZ_H
#define KE_TESTS_FUZZ_H

#include <ke/core.h>

/* Each target defines it, and returns 0. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* What must hold whatever the input. */
#define FUZZ_REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))
_Noreturn void fuzz_fail(const char *file, int line, const char *condition);

/* Says that the parser took the input whole. The replay demands this of every seed, so that seeds
 * which a change of format has outdated cannot go on testing only the first check. */
void fuzz_accept(void);

/* Whether fuzz_accept was called since the last time of asking. */
bool fuzz_was_accepted(void);

/* A heap block of exactly `size` bytes and then `padding` zeros, aligned to 16. Free it. */
uint8_t *fuzz_copy(const void *data, size_t size, size_t padding);

/* Each reads what a parser handed out, so that a sanitizer sees a wrong range. Text may be NULL. */
void fuzz_touch(const void *data, size_t size);
void fuzz_touch_text(const char *text);

#endif
