/* Text in any encoding, to a JSON tree and back. jansson is the second opinion. */
#include "tests/support/fuzz.h"

#include "base/json.h"
#include "base/text.h"

#include <jansson.h>
#include <string.h>

static json_t *read_by_jansson(ke_bytes text)
{
    const size_t flags = JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL;
    /* jansson passes over a zero byte after a word or a number, which JSON does not allow. */
    if (text.size == 0 || memchr(text.data, 0, text.size))
        return NULL;
    return json_loadb((const char *)text.data, text.size, flags, NULL);
}

static void check_rewritten(kei_arena *arena, const kei_json *root, const json_t *expected)
{
    kei_buffer once = { 0 };
    kei_buffer twice = { 0 };
    kei_json *again;
    kei_buffer_json(&once, root);
    FUZZ_REQUIRE(kei_json_parse(arena, kei_buffer_bytes(&once), &again, NULL) == KE_OK);
    kei_buffer_json(&twice, again);
    FUZZ_REQUIRE(strcmp(kei_buffer_string(&once), kei_buffer_string(&twice)) == 0);

    json_t *found = read_by_jansson(kei_buffer_bytes(&once));
    FUZZ_REQUIRE(!expected || json_equal(expected, found));
    json_decref(found);
    kei_buffer_free(&once);
    kei_buffer_free(&twice);
}

static void check_text(kei_arena *arena, ke_bytes text)
{
    kei_json *root;
    kei_json *outline;
    ke_error err;
    json_t *expected = read_by_jansson(text);
    const ke_status status = kei_json_parse(arena, text, &root, &err);
    FUZZ_REQUIRE(kei_json_outline(arena, text, "a $asset", &outline, NULL) == status);
    if (status == KE_OK) {
        check_rewritten(arena, root, expected);
        fuzz_accept();
    } else {
        FUZZ_REQUIRE(err.line > 0 && err.column > 0);
        FUZZ_REQUIRE(!expected || status == KE_ERR_LIMIT);
    }
    json_decref(expected);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    kei_arena arena = { 0 };
    ke_bytes text;
    if (kei_text_decode(&arena, (ke_bytes){ data, size }, &text, NULL) == KE_OK)
        check_text(&arena, text);
    kei_arena_free(&arena);
    return 0;
}
