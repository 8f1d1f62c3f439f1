/* The tree of a data file, a prefab or a scene, walked as a game would: by recursion. */
#include "tests/support/fuzz.h"

#include <ke/data.h>

#include "formats/data.h"
#include "runtime/bytes.h"

#include <stdlib.h>

static void check_number(ke_value value)
{
    const bool is_number = ke_value_kind_of(value) == KE_VALUE_NUMBER;
    const int64_t integer = ke_value_integer(value, -1);
    const uint64_t whole = ke_value_unsigned(value, UINT64_MAX);
    char spelling[8];
    const size_t length = ke_value_spelling(value, spelling, sizeof spelling);
    FUZZ_REQUIRE(strlen(spelling) == KEI_MIN(length, sizeof spelling - 1));
    FUZZ_REQUIRE(integer < 0 || whole == (uint64_t)integer);
    FUZZ_REQUIRE(is_number || (ke_value_number(value, 7) == 7 && integer == -1 && length == 0));
}

/* Any string may be a path in an editor's file, and the name that it starts from. */
static void check_path(const char *path)
{
    char name[48];
    if (ke_path_name("pool:maps/cave.tmj", path, name, sizeof name, NULL) == KE_OK) {
        FUZZ_REQUIRE(strncmp(name, "pool:", 5) == 0 && !strstr(name, "/../"));
        FUZZ_REQUIRE(ke_path_id("pool:maps/cave.tmj", path) == ke_id_of(name));
    }
    if (ke_path_name(path, "../a.png", name, sizeof name, NULL) == KE_OK)
        FUZZ_REQUIRE(strstr(name, "a.png"));
}

static void check_scalar(ke_value value)
{
    const ke_value_kind kind = ke_value_kind_of(value);
    const char *text = ke_value_string(value, NULL);
    FUZZ_REQUIRE(kind != KE_VALUE_MISSING && kind <= KE_VALUE_REFERENCE);
    FUZZ_REQUIRE((text != NULL) == (kind == KE_VALUE_STRING || kind == KE_VALUE_REFERENCE));
    FUZZ_REQUIRE((ke_value_bool(value, true) == ke_value_bool(value, false)) ==
                 (kind == KE_VALUE_BOOL));
    FUZZ_REQUIRE(ke_value_load_mode(value) <= KE_LOAD_NONE && (text || ke_value_id(value) == 0));
    check_number(value);
    if (text) {
        FUZZ_REQUIRE(text[ke_value_length(value)] == '\0');
        check_path(text);
    }
}

/* `left` counts down the words of the tree: one that has passed its view has no more values. */
static void walk(ke_value value, unsigned depth, size_t *left)
{
    const size_t count = ke_value_count(value);
    FUZZ_REQUIRE(depth <= KEI_TREE_DEPTH_LIMIT && count <= *left);
    *left -= count;
    check_scalar(value);
    for (size_t i = 0; i < count; i++) {
        const char *key = ke_value_key_text_at(value, i);
        FUZZ_REQUIRE((key != NULL) == (ke_value_kind_of(value) == KE_VALUE_OBJECT));
        if (key) {
            check_scalar(ke_value_key_at(value, i));
            FUZZ_REQUIRE(ke_value_kind_of(ke_value_get(value, key)) <= KE_VALUE_REFERENCE);
        }
        walk(ke_value_at(value, i), depth + 1, left);
    }
    FUZZ_REQUIRE(ke_value_kind_of(ke_value_at(value, count)) == KE_VALUE_MISSING);
}

static void check_data(const ke_data *data, size_t size)
{
    size_t left = size / 4;
    walk(data->root, 0, &left);
    size_t count = 0;
    for (ke_entity entity; ke_data_entity_at(data, count, &entity); count++) {
        FUZZ_REQUIRE(ke_value_kind_of(entity.value) == KE_VALUE_OBJECT);
        FUZZ_REQUIRE(entity.parent == KE_NO_INDEX || entity.parent < count);
        left = size / 4;
        walk(entity.value, 0, &left);
    }
    FUZZ_REQUIRE(count == data->entity_count);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t *mended = fuzz_copy(data, size, 0);
    if (size >= KEI_TREE_HEADER_SIZE)
        kei_store_u32(mended + KEI_TREE_AT_SIZE, (uint32_t)size);
    ke_data view;
    ke_error err;
    if (ke_data_view(mended, size, &view, &err) == KE_OK) {
        check_data(&view, size);
        fuzz_accept();
    }
    free(mended);
    return 0;
}
