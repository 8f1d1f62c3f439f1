#include <ke/atlas.h>

#include "../support/sweep.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

/* Spelt out from formats/atlas.md: a page of 16x8, a sprite on it, and an empty sprite. */
static const char sample[] = "\x89KEA\1\0\0\0\x84\0\0\0\1\0\0\0\2\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
                             "\x63\0\0\0\0\0\0\0\x10\0\x08\0\0\0\0\0"
                             "\5\0\0\0\0\0\0\0\x80\0\0\0\0\0\0\0"
                             "\4\0\2\0\x08\0\4\0\1\0\3\0\x0a\0\7\0\0\0\0\0\0\0\0\0"
                             "\7\0\0\0\0\0\0\0\x82\0\0\0\0\0\0\0"
                             "\0\0\0\0\0\0\0\0\0\0\0\0\2\0\2\0\0\0\0\0\0\0\0\0"
                             "a\0b";

static void sprites_are_found_by_id(void **state)
{
    (void)state;
    ke_atlas atlas;
    ke_sprite sprite;
    assert_int_equal(ke_atlas_view(sample, sizeof sample, &atlas, NULL), KE_OK);
    assert_true(ke_atlas_find_sprite(&atlas, 5, &sprite));
    assert_string_equal(sprite.name, "a");
    assert_int_equal(sprite.texture, 0x63);
    assert_true(sprite.x == 4 && sprite.y == 2 && sprite.width == 8 && sprite.height == 4);
    assert_true(sprite.left == 1 && sprite.top == 3);
    assert_true(sprite.source_width == 10 && sprite.source_height == 7);
    assert_true(sprite.u0 == 0.25F && sprite.v0 == 0.25F && sprite.u1 == 0.75F &&
                sprite.v1 == 0.75F);
    assert_true(ke_atlas_find_sprite(&atlas, 7, &sprite));
    assert_int_equal(sprite.texture, 0);
    for (ke_id id = 4; id <= 8; id += 2)
        assert_false(ke_atlas_find_sprite(&atlas, id, &sprite));
}

static void try_view(void *context, const sweep_case *damaged)
{
    (void)context;
    ke_atlas atlas;
    ke_sprite sprite;
    if (ke_atlas_view(damaged->data, damaged->size, &atlas, NULL) != KE_OK)
        return;
    assert_false(damaged->cut);
    for (size_t i = 0; ke_atlas_sprite_at(&atlas, i, &sprite); i++) {
        assert_true(ke_atlas_find_sprite(&atlas, sprite.id, &sprite));
        assert_true(strlen(sprite.name) < damaged->size);
        assert_true(sprite.u1 <= 1 && sprite.v1 <= 1);
    }
}

static void a_damaged_atlas_is_refused_or_harmless(void **state)
{
    (void)state;
    sweep(sample, sizeof sample, try_view, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sprites_are_found_by_id),
        cmocka_unit_test(a_damaged_atlas_is_refused_or_harmless),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
