/* Base64 as other programs write it. */
#include "base/base64.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static void reads_pieces_that_are_each_padded(void **state)
{
    (void)state;
    const char *text = "QQ==\r\nQkM=REVG";
    uint8_t out[16];
    size_t size;
    assert_true(kei_base64_decode((const uint8_t *)text, strlen(text), out, &size));
    assert_int_equal(size, 6);
    assert_memory_equal(out, "ABCDEF", 6);
}

static void refuses_a_zero_byte(void **state)
{
    (void)state;
    uint8_t out[8];
    size_t size;
    assert_false(kei_base64_decode((const uint8_t *)"QU\0JD", 5, out, &size));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_pieces_that_are_each_padded),
        cmocka_unit_test(refuses_a_zero_byte),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
