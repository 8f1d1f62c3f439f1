#include "base/json.h"

#include "../support/sweep.h"
#include "runtime/bytes.h"

#include <setjmp.h>

#include <cmocka.h>
#include <jansson.h>

static ke_bytes bytes_of(const char *text)
{
    return (ke_bytes){ (const uint8_t *)text, strlen(text) };
}

static void assert_reads_as(const char *text, const char *keys, const char *expected)
{
    kei_arena arena = { 0 };
    kei_buffer out = { 0 };
    kei_json *root;
    assert_int_equal(kei_json_outline(&arena, bytes_of(text), keys, &root, NULL), KE_OK);
    if (root)
        kei_buffer_json(&out, root);
    assert_string_equal(kei_buffer_string(&out), expected);
    kei_buffer_free(&out);
    kei_arena_free(&arena);
}

static void reads_json_as_people_write_it(void **state)
{
    (void)state;
    assert_reads_as("// a\r\n{/**/\"a\" /* : */ : [1.50, -0, 1E+2,], \"b\": \"//\",} // z", NULL,
                    "{\"a\":[1.50,-0,1E+2],\"b\":\"//\"}");
    assert_reads_as("\"\\u00e9\\ud83d\\ude00\\ud83d\\/\\u0000\\n\"", NULL,
                    "\"\xc3\xa9\xf0\x9f\x98\x80\xef\xbf\xbd/\\u0000\\n\"");
}

static void an_outline_keeps_only_the_named_strings(void **state)
{
    (void)state;
    assert_reads_as("{\"n\":[1,2],\"a\":[\"x\",3,{\"c\":\"y\"}],\"o\":{\"\\u0062\":\"z\",\"a\":4}}",
                    "a b", "{\"a\":[\"x\"],\"o\":{\"b\":\"z\"}}");
    assert_reads_as("[\"a\",{\"c\":\"a\"}]", "a", "");
}

static void faults_have_a_place_and_a_cause(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        uint32_t line;
        uint32_t column;
        const char *cause;
    } cases[] = {
        { "", 1, 1, "the text ends here" },
        { "{\"a\":1\r\n \"b\":2}", 2, 2, "expected ',' or '}'" },
        { "[\"\xc3\xa9\", NaN]", 1, 7, "expected a value, not 'N'" },
        { "[1,,2]", 1, 4, "expected a value" },
        { "[,]", 1, 2, "expected a value" },
        { "{\"a\":}", 1, 6, "expected a value" },
        { "{\"a\" 1}", 1, 6, "expected ':'" },
        { "{'a':1}", 1, 2, "a key in double quotes" },
        { "[1}", 1, 3, "expected ',' or ']'" },
        { "[01]", 1, 2, "may not start with 0" },
        { "[1.]", 1, 4, "a digit" },
        { "[-]", 1, 3, "a digit" },
        { "[1e]", 1, 4, "a digit" },
        { "[\"c:\\data\"]", 1, 5, "unknown escape" },
        { "[\"\\u12g4\"]", 1, 3, "unknown escape" },
        { "[\"a long string with a\ttab in it\"]", 1, 23, "control character" },
        { "[\"abc\n\"]", 1, 2, "no closing quote" },
        { "[1 /* 2]", 1, 4, "comment has no end" },
        { "{}\n{}", 2, 1, "the end of the text" },
        { "{\n<<<<<<< HEAD\n", 2, 1, "merge conflict" },
    };
    for (size_t i = 0; i < KEI_COUNT(cases); i++) {
        kei_arena arena = { 0 };
        kei_json *root;
        ke_error err;
        assert_int_equal(kei_json_parse(&arena, bytes_of(cases[i].text), &root, &err),
                         KE_ERR_CORRUPT);
        if (!strstr(err.message, cases[i].cause) || err.line != cases[i].line ||
            err.column != cases[i].column)
            fail_msg("%s gives %u:%u: %s", cases[i].text, err.line, err.column, err.message);
        kei_arena_free(&arena);
    }
}

static void nesting_has_a_limit(void **state)
{
    (void)state;
    uint8_t text[2 * (KEI_JSON_DEPTH_LIMIT + 1)];
    memset(text, '[', sizeof text / 2);
    memset(text + sizeof text / 2, ']', sizeof text / 2);
    kei_arena arena = { 0 };
    kei_json *root;
    const ke_bytes deepest = { text + 1, sizeof text - 2 };
    assert_int_equal(kei_json_parse(&arena, deepest, &root, NULL), KE_OK);
    assert_int_equal(kei_json_parse(&arena, (ke_bytes){ text, sizeof text }, &root, NULL),
                     KE_ERR_LIMIT);
    kei_arena_free(&arena);
}

/* What jansson reads, we read to the same value; what we write, it reads. */
static void compare_with_jansson(void *context, const sweep_case *damaged)
{
    kei_arena arena = { 0 };
    kei_buffer out = { 0 };
    kei_json *root;
    json_t *theirs = json_loadb((const char *)damaged->data, damaged->size, 0, NULL);
    if (kei_json_parse(&arena, (ke_bytes){ damaged->data, damaged->size }, &root, NULL) == KE_OK) {
        kei_buffer_json(&out, root);
        json_t *ours = json_loads(kei_buffer_string(&out), 0, NULL);
        assert_non_null(ours);
        assert_true(!theirs || json_equal(ours, theirs));
        *(size_t *)context += theirs != NULL;
        json_decref(ours);
    } else {
        assert_null(theirs);
    }
    json_decref(theirs);
    kei_buffer_free(&out);
    kei_arena_free(&arena);
}

static void damaged_text_reads_as_jansson_reads_it(void **state)
{
    (void)state;
    static const char sample[] =
        "{\"list\": [10, -2.5e-3, true, false, null, [], {}],\n"
        "                \"a key of some length\": \"tab\\t, quote\\\" and \\u00e9 in a string\"}";
    size_t agreed = 0;
    sweep(sample, sizeof sample - 1, compare_with_jansson, &agreed);
    assert_true(agreed > 40);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_json_as_people_write_it),
        cmocka_unit_test(an_outline_keeps_only_the_named_strings),
        cmocka_unit_test(faults_have_a_place_and_a_cause),
        cmocka_unit_test(nesting_has_a_limit),
        cmocka_unit_test(damaged_text_reads_as_jansson_reads_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
