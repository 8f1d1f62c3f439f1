#include <ke/data.h>

#include "../support/sweep.h"
#include "base/name.h"
#include "cookers/common/data_product/writers.h"
#include "formats/data.h"
#include "runtime/bytes.h"

#include <math.h>
#include <setjmp.h>
#include <stdio.h>

#include <cmocka.h>

static kei_buffer tree;

static ke_data cook_content(const kei_data_content *content)
{
    ke_data data;
    kei_buffer_free(&tree);
    assert_int_equal(kei_write_tree(content, &tree, NULL), KE_OK);
    assert_int_equal(ke_data_view(tree.data, tree.size, &data, NULL), KE_OK);
    return data;
}

static ke_value cook(const char *text)
{
    return cook_content(&(kei_data_content){ .text = { (const uint8_t *)text, strlen(text) } })
        .root;
}

static void values_keep_their_kind_and_order(void **state)
{
    (void)state;
    const ke_value root = cook("{\"z\":[null,true,false],\"a\":\"x\\u0000y\",\"\":{},\"z\":[7]}");
    assert_int_equal(ke_value_count(root), 4);
    assert_string_equal(ke_value_key_text_at(root, 1), "a");
    assert_null(ke_value_key_text_at(root, 4));
    const ke_value first = ke_value_at(root, 0);
    assert_int_equal(ke_value_kind_of(ke_value_at(first, 0)), KE_VALUE_NULL);
    assert_true(ke_value_bool(ke_value_at(first, 1), false));
    assert_false(ke_value_bool(ke_value_at(first, 2), true));
    assert_int_equal(ke_value_length(ke_value_get(root, "a")), 3);
    assert_memory_equal(ke_value_string(ke_value_get(root, "a"), NULL), "x\0y", 4);
    assert_int_equal(ke_value_kind_of(ke_value_get(root, "")), KE_VALUE_OBJECT);
    assert_int_equal(ke_value_integer(ke_value_at(ke_value_get(root, "z"), 0), 0), 7);

    const ke_value nothing = ke_value_at(ke_value_get(ke_value_get(root, "q"), "r"), 0);
    assert_int_equal(ke_value_kind_of(nothing), KE_VALUE_MISSING);
    assert_string_equal(ke_value_string(nothing, "usual"), "usual");
    assert_int_equal(ke_value_integer(nothing, 5), 5);
    assert_int_equal(ke_value_id(nothing), 0);
}

static void numbers_are_exact_and_keep_their_spelling(void **state)
{
    (void)state;
    enum {
        NO = 42
    };
    static const struct {
        const char *text;
        double number;
        int64_t integer;
        uint64_t natural;
    } cases[] = {
        { "0", 0, 0, 0 },
        { "-0", 0, 0, 0 },
        { "0.1", 0.1, NO, NO },
        { "0.5", 0.5, NO, NO },
        { "-2.0", -2, -2, NO },
        { "1E3", 1000, 1000, 1000 },
        { "268435455", 268435455, 268435455, 268435455 },
        { "268435456", 268435456, 268435456, 268435456 },
        { "-268435456", -268435456, -268435456, NO },
        { "9007199254740993", 0x1p53, 9007199254740993, 9007199254740993 },
        { "-9223372036854775808", -0x1p63, INT64_MIN, NO },
        { "-9223372036854775809", -0x1p63, NO, NO },
        { "9223372036854775808", 0x1p63, NO, UINT64_C(1) << 63 },
        { "18446744073709551615", 0x1p64, NO, UINT64_MAX },
        { "18446744073709551616", 0x1p64, NO, NO },
        { "-1e999", -HUGE_VAL, NO, NO },
    };
    for (size_t i = 0; i < KEI_COUNT(cases); i++) {
        const ke_value value = cook(cases[i].text);
        char spelling[32];
        assert_int_equal(ke_value_spelling(value, spelling, sizeof spelling),
                         strlen(cases[i].text));
        assert_string_equal(spelling, cases[i].text);
        assert_true(ke_value_number(value, NO) == cases[i].number);
        assert_int_equal(ke_value_integer(value, NO), cases[i].integer);
        assert_int_equal(ke_value_unsigned(value, NO), cases[i].natural);
    }
}

static void every_key_is_found_at_any_size(void **state)
{
    (void)state;
    for (int count = 1; count < 200; count += count < 12 ? 1 : 61) {
        kei_buffer text = { 0 };
        kei_buffer_text(&text, "{\"k0\":-1");
        for (int i = count; i-- > 0;)
            kei_buffer_format(&text, ",\"k%d\":%d", i * 7, i);
        kei_buffer_text(&text, "}");
        const ke_value object = cook(kei_buffer_string(&text));
        for (int i = 0; i <= count * 7; i++) {
            char key[16];
            snprintf(key, sizeof key, "k%d", i);
            const int expected = i % 7 == 0 && i < count * 7 ? i / 7 : -2;
            assert_int_equal(ke_value_integer(ke_value_get(object, key), -2), expected);
        }
        assert_int_equal(ke_value_kind_of(ke_value_get(object, "")), KE_VALUE_MISSING);
        kei_buffer_free(&text);
    }
}

static ke_data cook_prefab(void)
{
    static const char text[] =
        "[{\"prefab\":null,\"components\":{\"a\":1,\"b\":2.5,\"c\":\"s\",\"d\":[true,[]],"
        "\"e\":0,\"f\":0,\"g\":0,\"h\":0,\"i\":0}},{}]";
    kei_reference link = {
        .load = KE_LOAD_QUEUE, .offset = 11, .end = 15, .text = "a.b", .id = 99
    };
    const kei_entity_mark marks[] = { { 1, 1, 0 }, { sizeof text - 4, 0, KE_NO_INDEX } };
    return cook_content(
        &(kei_data_content){ { (const uint8_t *)text, sizeof text - 1 }, { &link, 1 }, marks, 2 });
}

static void entities_and_references_are_read_in_place(void **state)
{
    (void)state;
    const ke_data data = cook_prefab();
    ke_entity entity;
    assert_false(ke_data_entity_at(&data, 2, &entity));
    assert_true(ke_data_entity_at(&data, 1, &entity));
    assert_int_equal(entity.parent, 0);
    assert_int_equal(entity.prefab, 99);
    assert_int_equal(ke_value_count(entity.components), 9);
    const ke_value reference = ke_value_get(entity.value, "prefab");
    assert_int_equal(ke_value_kind_of(reference), KE_VALUE_REFERENCE);
    assert_int_equal(ke_value_load_mode(reference), KE_LOAD_QUEUE);
    assert_string_equal(ke_value_string(reference, NULL), "a.b");
}

static void touch(ke_value value)
{
    char text[8];
    assert_int_not_equal(ke_value_kind_of(value), KE_VALUE_MISSING);
    assert_int_equal(ke_value_string(value, "")[ke_value_length(value)], 0);
    assert_in_range(ke_value_load_mode(value), KE_LOAD_PRELOAD, KE_LOAD_NONE);
    ke_value_spelling(value, text, sizeof text);
    ke_value_integer(value, 0);
    for (size_t i = 0; i < ke_value_count(value); i++) {
        if (ke_value_kind_of(value) == KE_VALUE_OBJECT)
            ke_value_get(value, ke_value_key_text_at(value, i));
        touch(ke_value_at(value, i));
    }
}

static void try_view(void *context, const sweep_case *damaged)
{
    (void)context;
    ke_data data;
    ke_entity entity;
    if (ke_data_view(damaged->data, damaged->size, &data, NULL) != KE_OK)
        return;
    assert_false(damaged->cut);
    touch(data.root);
    for (size_t i = 0; ke_data_entity_at(&data, i, &entity); i++)
        assert_true(entity.parent < i || entity.parent == KE_NO_INDEX);
}

static void a_damaged_tree_is_refused_or_harmless(void **state)
{
    (void)state;
    cook_prefab();
    sweep(tree.data, tree.size, try_view, NULL);
    ke_data data;
    assert_int_equal(ke_data_view("{\"a\":1}", 7, &data, NULL), KE_ERR_FORMAT);
}

static void a_tree_that_shares_its_branches_is_refused(void **state)
{
    (void)state;
    cook("0");
    uint32_t word = kei_load_u32(tree.data + KEI_TREE_AT_ROOT);
    for (int depth = 0; depth < 100; depth++) {
        const uint32_t pair = kei_tree_word(KEI_TAG_ARRAY, (uint32_t)tree.size / 4);
        kei_buffer_u32(&tree, 2);
        kei_buffer_u32(&tree, word);
        kei_buffer_u32(&tree, word);
        word = pair;
    }
    kei_store_u32(tree.data + KEI_TREE_AT_ROOT, word);
    kei_store_u32(tree.data + KEI_TREE_AT_SIZE, (uint32_t)tree.size);
    ke_data data;
    assert_int_equal(ke_data_view(tree.data, tree.size, &data, NULL), KE_ERR_CORRUPT);
}

static void paths_resolve_as_they_do_in_the_cook(void **state)
{
    (void)state;
    static const char *const parts[] = { "", "..", ".", "/", "\\", "Ab", "c.png", "../", "C:" };
    const size_t n = KEI_COUNT(parts);
    kei_arena arena = { 0 };
    for (size_t i = 1; i < n * n * n * n; i++) {
        const char *path = kei_arena_format(&arena, "%s%s%s%s", parts[i % n], parts[i / n % n],
                                            parts[i / n / n % n], parts[i / n / n / n]);
        const char *name = kei_name_join(&arena, "maps/one", path);
        assert_int_equal(ke_path_id("./Maps\\One/m.json", path), name ? kei_name_id(name) : 0);
    }
    kei_arena_free(&arena);

    char name[13];
    assert_int_equal(ke_path_name("engine:a/m.json", "../B.png", name, 13, NULL), KE_ERR_LIMIT);
    assert_int_equal(ke_path_name("engine:a/m", "../B.png", name, 13, NULL), KE_OK);
    assert_string_equal(name, "engine:b.png");
    assert_int_equal(ke_path_id("engine:m.json", "../b.png"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_keep_their_kind_and_order),
        cmocka_unit_test(numbers_are_exact_and_keep_their_spelling),
        cmocka_unit_test(every_key_is_found_at_any_size),
        cmocka_unit_test(entities_and_references_are_read_in_place),
        cmocka_unit_test(a_damaged_tree_is_refused_or_harmless),
        cmocka_unit_test(a_tree_that_shares_its_branches_is_refused),
        cmocka_unit_test(paths_resolve_as_they_do_in_the_cook),
    };
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    kei_buffer_free(&tree);
    return failed;
}
