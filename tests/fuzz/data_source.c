/* Data, prefabs and scenes through their cookers, to JSON and to a tree, which must agree.
 * The first byte picks the source's kind; then come the source and the files that it may name. */
#include "tests/support/cooking.h"
#include "tests/support/fuzz.h"

#include "base/json.h"
#include "cookers/builtin.h"

#include <ke/data.h>

#include <string.h>

#define SETTINGS(format) "data.reference_keys=sound,icon=*.png,load\ndata.format=" format

static const struct {
    const char *name;
    const ke_cooker *cooker;
} kinds[] = {
    { "x/a.json", &kei_data_cooker },
    { "x/a.keprefab", &kei_prefab_cooker },
    { "x/a.kescene", &kei_scene_cooker },
    { "x/a.ldtkl", &kei_data_cooker },
};

static void require_equal(const kei_json *a, const kei_json *b)
{
    FUZZ_REQUIRE(a->kind == b->kind && a->count == b->count);
    FUZZ_REQUIRE(!a->key || strcmp(a->key, b->key) == 0);
    FUZZ_REQUIRE(!a->text || memcmp(a->text, b->text, a->count) == 0);
    for (a = a->first, b = b->first; a; a = a->next, b = b->next)
        require_equal(a, b);
}

typedef struct comparison {
    ke_decoding decoding;
    ke_bytes json;
} comparison;

static ke_status compare(ke_decoding *self, const char *extension, ke_bytes decoded, ke_error *err)
{
    kei_arena arena = { 0 };
    kei_json *expected;
    kei_json *found;
    FUZZ_REQUIRE(strcmp(extension, "json") == 0);
    FUZZ_REQUIRE(kei_json_parse(&arena, ((comparison *)self)->json, &expected, err) == KE_OK);
    FUZZ_REQUIRE(kei_json_parse(&arena, decoded, &found, err) == KE_OK);
    require_equal(expected, found);
    kei_arena_free(&arena);
    return KE_OK;
}

static void check_tree(const ke_cooker *cooker, const ke_product *tree, ke_bytes json)
{
    ke_data data;
    FUZZ_REQUIRE(ke_data_view(tree->bytes.data, tree->bytes.size, &data, NULL) == KE_OK);
    comparison with = { .decoding.write = compare, .json = json };
    FUZZ_REQUIRE(cooker->decode(tree, &with.decoding, NULL) == KE_OK);
}

static void cook_both_ways(cooking_desc desc)
{
    cooking_result json;
    cooking_result tree = { 0 };
    desc.settings = SETTINGS("json");
    if (cooking_run(&desc, &json)) {
        desc.settings = SETTINGS("tree");
        FUZZ_REQUIRE(cooking_run(&desc, &tree));
        check_tree(desc.cooker, &tree.products[0], json.products[0].bytes);
        fuzz_accept();
    }
    FUZZ_REQUIRE(!json.out_of_memory);
    cooking_free(&json);
    cooking_free(&tree);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    const size_t kind = data[0] % KEI_COUNT(kinds);
    cooking_file files[] = {
        { .name = kinds[kind].name }, { .name = "x/b.keprefab" }, { .name = "c.keprefab" },
        { .name = "x/d.kescene" },    { .name = "x/e.png" },      { .name = "y/b.keprefab" },
    };
    cooking_split((ke_bytes){ data + 1, size - 1 }, files, KEI_COUNT(files));
    cooking_desc desc = {
        .cooker = kinds[kind].cooker,
        .files = files,
        .file_count = KEI_COUNT(files),
        .memory = 64 << 20,
    };
    cook_both_ways(desc);

    cooking_result analysis = { 0 };
    desc.analyse = true;
    FUZZ_REQUIRE(!desc.cooker->analyse || cooking_run(&desc, &analysis));
    cooking_free(&analysis);
    return 0;
}
