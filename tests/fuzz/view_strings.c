/* A string table. */
#include "tests/support/fuzz.h"

#include "formats/strings.h"
#include "runtime/bytes.h"

#include <ke/strings.h>

#include <stdlib.h>

static void touch_string(const ke_string *string)
{
    fuzz_touch_text(string->context);
    fuzz_touch_text(string->key);
    fuzz_touch_text(string->text);
    fuzz_touch_text(string->locale);
}

static void check_strings(const ke_strings *strings)
{
    fuzz_touch_text(strings->locale);
    fuzz_touch_text(ke_strings_text(strings, "absent"));
    for (size_t i = 0; i < strings->count; i++) {
        ke_string string;
        FUZZ_REQUIRE(ke_strings_at(strings, i, 0, &string));
        FUZZ_REQUIRE(ke_strings_at(strings, i, string.form_count - 1, &string));
        touch_string(&string);
        if (ke_strings_find(strings, string.context, string.key, i * 7, &string))
            touch_string(&string);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t *mended = fuzz_copy(data, size, 0);
    if (size >= sizeof(kei_strings_header))
        kei_store_u32(mended + offsetof(kei_strings_header, total_size), (uint32_t)size);
    ke_strings strings;
    if (ke_strings_view(mended, size, &strings, NULL) == KE_OK) {
        check_strings(&strings);
        fuzz_accept();
    }
    free(mended);
    return 0;
}
