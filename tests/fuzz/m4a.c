/* An MPEG-4 sound, whose tags are blanked where they lie. */
#include "tests/support/cooking.h"
#include "tests/support/fuzz.h"

#include "cookers/builtin.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const cooking_desc desc = {
        .cooker = &kei_m4a_cooker,
        .files = &(cooking_file){ "a.m4a", { data, size } },
        .file_count = 1,
    };
    cooking_result result;
    if (cooking_run(&desc, &result))
        fuzz_accept();
    cooking_free(&result);
    return 0;
}
