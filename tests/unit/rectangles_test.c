#include "base/rectangles.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static uint32_t draw(uint32_t *seed, uint32_t least, uint32_t most)
{
    *seed = *seed * 1664525 + 1013904223;
    return least + (*seed >> 8) % (most - least + 1);
}

static bool apart(const kei_rectangle *a, const kei_rectangle *b, uint32_t gap)
{
    return a->page != b->page || a->x + a->width + gap <= b->x || b->x + b->width + gap <= a->x ||
           a->y + a->height + gap <= b->y || b->y + b->height + gap <= a->y;
}

static void assert_side(uint32_t side, const kei_page_rules *rules)
{
    assert_in_range(side, 1, rules->max_side);
    if (rules->power_of_two)
        assert_int_equal(side & (side - 1), 0);
    else if (rules->multiple)
        assert_int_equal(side % rules->multiple, 0);
}

/* Packs random rectangles, checks every rule, and gives the percentage of the area used. */
static uint64_t pack_random(uint32_t seed, size_t count, uint32_t largest, kei_page_rules rules)
{
    kei_arena arena = { 0 };
    kei_rectangle *all = KEI_NEW(&arena, kei_rectangle, count);
    for (size_t i = 0; i < count; i++) {
        all[i].width = draw(&seed, 1, largest);
        all[i].height = draw(&seed, 1, largest);
    }
    kei_pages pages;
    assert_int_equal(kei_rectangles_pack(&arena, all, count, &rules, &pages, NULL), KE_OK);

    uint64_t used = 0;
    uint64_t total = 0;
    for (uint32_t i = 0; i < pages.count; i++) {
        assert_side(pages.items[i].width, &rules);
        assert_side(pages.items[i].height, &rules);
        total += (uint64_t)pages.items[i].width * pages.items[i].height;
    }
    for (const kei_rectangle *r = all; r < all + count; r++) {
        assert_true(r->page < pages.count);
        assert_true(r->x + r->width <= pages.items[r->page].width);
        assert_true(r->y + r->height <= pages.items[r->page].height);
        for (const kei_rectangle *other = all; other < r; other++)
            assert_true(apart(r, other, rules.gap));
        used += (uint64_t)r->width * r->height;
    }
    kei_arena_free(&arena);
    return total ? used * 100 / total : 0;
}

static void every_rule_holds(void **state)
{
    (void)state;
    for (uint32_t round = 0, seed = 1; round < 100; round++) {
        kei_page_rules rules = { .power_of_two = round % 3 == 0 };
        rules.max_side = draw(&seed, 64, 700);
        rules.gap = draw(&seed, 0, 3);
        rules.multiple = draw(&seed, 0, 6);
        pack_random(round, 1 + round, 60, rules);
    }
}

static void little_room_is_wasted(void **state)
{
    (void)state;
    assert_in_range(pack_random(1, 300, 100, (kei_page_rules){ .max_side = 4096 }), 94, 100);
    assert_in_range(pack_random(2, 5000, 40, (kei_page_rules){ .max_side = 1024 }), 94, 100);
}

static void equal_squares_fill_a_page_with_no_gap_at_its_edge(void **state)
{
    (void)state;
    kei_arena arena = { 0 };
    kei_rectangle all[17] = { [16] = { .width = 9, .x = 5 } };
    for (size_t i = 0; i < 16; i++)
        all[i] = (kei_rectangle){ .width = 10, .height = 10 };
    const kei_page_rules rules = { .max_side = 46, .gap = 2 };
    kei_pages pages;
    assert_int_equal(kei_rectangles_pack(&arena, all, 17, &rules, &pages, NULL), KE_OK);
    assert_int_equal(pages.count, 1);
    assert_int_equal(pages.items[0].width, 46);
    assert_int_equal(pages.items[0].height, 46);
    assert_int_equal(all[16].x, 0);
    kei_arena_free(&arena);
}

static void nothing_needs_no_page_and_too_much_is_refused(void **state)
{
    (void)state;
    kei_arena arena = { 0 };
    const kei_page_rules rules = { .max_side = 100, .power_of_two = true };
    kei_rectangle wide = { .width = 65, .height = 1 };
    kei_pages pages;
    ke_error err;
    assert_int_equal(kei_rectangles_pack(&arena, NULL, 0, &rules, &pages, &err), KE_OK);
    assert_int_equal(pages.count, 0);
    assert_int_equal(kei_rectangles_pack(&arena, &wide, 1, &rules, &pages, &err), KE_ERR_LIMIT);
    assert_string_equal(err.message, "65x1 pixels do not fit in a page of 64x64");
    kei_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_rule_holds),
        cmocka_unit_test(little_room_is_wasted),
        cmocka_unit_test(equal_squares_fill_a_page_with_no_gap_at_its_edge),
        cmocka_unit_test(nothing_needs_no_page_and_too_much_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
