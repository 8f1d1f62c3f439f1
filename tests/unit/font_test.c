#include "../support/sweep.h"
#include "formats/font.h"
#include "runtime/bytes.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

typedef struct sample_font {
    kei_font_header header;
    ke_font_page pages[1];
    ke_glyph glyphs[5];
    ke_kerning_pair pairs[2];
} sample_font;

static const sample_font sample = {
    .header = { .magic = KEI_FONT_MAGIC,
                .version = KEI_FONT_VERSION,
                .total_size = sizeof sample,
                .kind = KE_FONT_BITMAP,
                .size = 10,
                .pages = { offsetof(sample_font, pages), 1 },
                .glyphs = { offsetof(sample_font, glyphs), 5 },
                .pairs = { offsetof(sample_font, pairs), 2 } },
    .pages = { { 77, 32, 16 } },
    .glyphs = { { 0, 3, .width = 2, .height = 2 },
                { ' ', 4, .width = 0 },
                { 'A', 8, .left = -1, .top = -7, .x = 8, .y = 4, .width = 8, .height = 8,
                  .pair_count = 2 },
                { 'V', 7, .width = 6, .height = 8, .first_pair = 2 },
                { 0x1f600, 10, .width = 9, .height = 9, .first_pair = 2 } },
    .pairs = { { 'V', -1.5F }, { 0x1f600, 0.25F } },
};

static ke_font view_sample(void)
{
    ke_font font;
    assert_int_equal(ke_font_view(&sample, sizeof sample, &font, NULL), KE_OK);
    return font;
}

static void quads_follow_the_pen_its_scale_and_line_feeds(void **state)
{
    (void)state;
    const ke_font font = view_sample();
    ke_font_pen pen = { .text = " AV\r\nV", .size = 6, .x = 100, .y = 50, .scale = 2 };
    ke_font_quad quad;
    assert_true(ke_font_next_quad(&font, &pen, &quad));
    const ke_font_quad wanted = { 106, 36, 122, 52, 0.25F, 0.25F, 0.5F, 0.75F, .codepoint = 'A' };
    assert_memory_equal(&quad, &wanted, sizeof quad);
    assert_true(ke_font_next_quad(&font, &pen, &quad));
    assert_true(quad.x0 == 121);
    assert_false(ke_font_next_quad(&font, &pen, &quad));
    assert_int_equal(pen.size, 1);
    assert_true(ke_font_next_quad(&font, &pen, &quad));
}

static void any_text_has_a_width(void **state)
{
    (void)state;
    const ke_font font = view_sample();
    static const struct {
        const char *text;
        float width;
    } cases[] = {
        { "", 0 },
        { "AV", 13.5F },
        { "VA", 15 },
        { "A\nV V\nA", 18 },
        { "A\xf0\x9f\x98\x80", 18.25F },
        { "A\xe2\x80\x8dV", 13.5F },   /* a joiner */
        { "Z\xc3\xa9", 6 },            /* missing */
        { "\xf0\x9f\x98V", 10 },       /* cut short */
        { "\xc1\x81", 6 },             /* an overlong A */
        { "\xe0\x81\x81", 3 },         /* another */
        { "\xed\xa0\x80\xff\xf4", 9 }, /* a surrogate, and strays */
    };
    for (size_t i = 0; i < KEI_COUNT(cases); i++)
        assert_float_equal(ke_font_measure(&font, cases[i].text, strlen(cases[i].text)),
                           cases[i].width, 0);
}

static void try_damaged(void *context, const sweep_case *damaged)
{
    (void)context;
    ke_font font;
    if (ke_font_view(damaged->data, damaged->size, &font, NULL) != KE_OK)
        return;
    assert_false(damaged->cut);
    ke_font_pen pen = { .text = "AV A\xf0\x9f\x98\x80?", .size = 9 };
    for (ke_font_quad quad; ke_font_next_quad(&font, &pen, &quad);) {
        assert_true(quad.page < font.page_count);
        assert_true(quad.u1 <= 1 && quad.v1 <= 1 && quad.x0 < quad.x1);
    }
}

static void damage_is_refused_or_harmless(void **state)
{
    (void)state;
    sweep(&sample, sizeof sample, try_damaged, NULL);
    /* A collection of one face with one table. */
    static const char whole[] = "ttcf\0\1\0\0\0\0\0\1\0\0\0\x10"
                                "OTTO\0\1\0\0\0\0\0\0"
                                "CFF \0\0\0\0\0\0\0\x2c\0\0\0\4"
                                "abcd";
    ke_font font;
    assert_int_equal(ke_font_view(whole, sizeof whole - 1, &font, NULL), KE_OK);
    assert_int_equal(font.kind, KE_FONT_FILE);
    sweep(whole, sizeof whole - 1, try_damaged, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quads_follow_the_pen_its_scale_and_line_feeds),
        cmocka_unit_test(any_text_has_a_width),
        cmocka_unit_test(damage_is_refused_or_harmless),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
