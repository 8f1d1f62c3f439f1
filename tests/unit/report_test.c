/* The parts of the reports that need no cook: reading a manifest, and relating its assets. */
#include "../support/sweep.h"
#include "base/hash.h"
#include "cooked/manifest_reader.h"
#include "os/folder.h"
#include "project/uuid.h"
#include "stats/difference.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

typedef struct sample {
    const char *name;
    const char *label;    /* with which `name` ends */
    const char *uses;     /* a name */
    const char *varies;   /* the plain name of a locale variant */
    const char *content;  /* default: the name */
    const char *identity; /* what the UUID is made of; default: the name */
    bool root;
} sample;

static kei_inventory inventory_of(const sample *samples, size_t count)
{
    kei_inventory inventory = { .path = "test", .item_count = count };
    inventory.items = KEI_NEW(&inventory.arena, kei_item, count);
    kei_dependency *dependencies = KEI_NEW(&inventory.arena, kei_dependency, count);
    for (size_t i = 0; i < count; i++) {
        const sample *s = &samples[i];
        const char *content = s->content ? s->content : s->name;
        if (s->uses)
            dependencies[i] = (kei_dependency){ .name = s->uses, .id = ke_id_of(s->uses) };
        inventory.items[i] = (kei_item){ .bundle = KEI_ABSENT, .root = s->root };
        inventory.items[i].asset = (kei_asset){
            .name = s->name,
            .type = "raw",
            .id = ke_id_of(s->name),
            .base_id = s->varies ? ke_id_of(s->varies) : 0,
            .uuid = kei_uuid_of_name(s->identity ? s->identity : s->name),
            .sub_id = kei_sub_id_of(s->label),
            .hash = kei_hash_of(content, strlen(content)),
            .size = strlen(content),
            .dependencies = &dependencies[i],
            .dependency_count = s->uses != NULL,
        };
    }
    assert_int_equal(kei_inventory_relate(&inventory, NULL), KE_OK);
    return inventory;
}

#define INVENTORY_OF(samples) inventory_of((samples), sizeof(samples) / sizeof *(samples))

static const kei_item *named(const kei_inventory *inventory, const char *name)
{
    const kei_item *item = NULL;
    assert_int_equal(kei_inventory_find(inventory, name, &item, NULL), KE_OK);
    return item;
}

static void assert_chain(const kei_inventory *inventory, const char *name, const char *expected)
{
    kei_buffer chain = { 0 };
    kei_buffer text = { 0 };
    kei_inventory_chain(inventory, named(inventory, name), &chain);
    for (size_t i = 0; i < KEI_LENGTH(&chain, const kei_item *); i++)
        kei_buffer_format(&text, " %s", KEI_ITEMS(&chain, const kei_item *)[i]->asset.name);
    assert_string_equal(kei_buffer_string(&text) + 1, expected);
    kei_buffer_free(&chain);
    kei_buffer_free(&text);
}

static void a_chain_is_the_shortest_from_a_root_and_ends_in_a_cycle(void **state)
{
    (void)state;
    const sample samples[] = {
        { "a-far-root", .uses = "detour", .root = true },
        { "a-loose-user", .uses = "end" },
        { "detour", .uses = "middle" },
        { "near-root", .uses = "middle", .root = true },
        { "middle", .uses = "end" },
        { "end", .uses = "middle" },
        { "ring-1", .uses = "ring-2" },
        { "ring-2", .uses = "ring-1" },
    };
    kei_inventory inventory = INVENTORY_OF(samples);
    assert_chain(&inventory, "end", "near-root middle end");
    assert_chain(&inventory, "ring-2", "ring-2");
    assert_int_equal(named(&inventory, "middle")->use_count, 3);
    kei_inventory_free(&inventory);
}

static void a_dependency_reaches_its_locale_variants(void **state)
{
    (void)state;
    const sample samples[] = {
        { "menu", .uses = "hello.wav", .root = true },
        { "credits", .uses = "hello.de.wav" },
        { "hello.de.wav", .varies = "hello.wav" },
        { "hello.fr.wav", .varies = "hello.wav" },
    };
    kei_inventory inventory = INVENTORY_OF(samples);
    assert_chain(&inventory, "hello.de.wav", "menu hello.de.wav");
    assert_chain(&inventory, "hello.fr.wav", "menu hello.fr.wav");
    assert_int_equal(named(&inventory, "hello.fr.wav")->use_count, 1);
    kei_inventory_free(&inventory);
}

static void a_label_is_no_folder_and_a_sharp_is_no_label(void **state)
{
    (void)state;
    const sample samples[] = {
        { .name = "c#/piano/a#4.wav" },
        { "c#/fox.glb#animation/run#2", .label = "animation/run#2" },
    };
    kei_inventory inventory = INVENTORY_OF(samples);
    assert_int_equal(named(&inventory, samples[0].name)->folder_length, strlen("c#/piano/"));
    assert_int_equal(named(&inventory, samples[0].name)->label_offset, strlen(samples[0].name));
    assert_int_equal(named(&inventory, samples[1].name)->folder_length, strlen("c#/"));
    assert_int_equal(named(&inventory, samples[1].name)->label_offset, strlen("c#/fox.glb"));
    kei_inventory_free(&inventory);
}

static void a_rename_is_known_by_its_uuid_before_its_bytes(void **state)
{
    (void)state;
    const sample old_samples[] = { { "old", .content = "first" } };
    const sample new_samples[] = {
        { "a-copy", .content = "first" },
        { "new", .content = "edited as well", .identity = "old" },
    };
    kei_inventory before = INVENTORY_OF(old_samples);
    kei_inventory after = INVENTORY_OF(new_samples);
    kei_difference difference;
    assert_int_equal(kei_compare(&before, &after, &difference, NULL), KE_OK);
    assert_int_equal(difference.count, 2);
    assert_int_equal(difference.changes[0].kind, KEI_ASSET_RENAMED);
    assert_string_equal(difference.changes[0].name, "new");
    assert_int_equal(difference.changes[1].kind, KEI_ASSET_ADDED);
    kei_inventory_free(&before);
    kei_inventory_free(&after);
}

static ke_status read_manifest(const char *folder, ke_bytes text, ke_error *err)
{
    kei_path path;
    assert_int_equal(kei_file_save(kei_path_join(&path, folder, KEI_MANIFEST_FILE), text, NULL),
                     KE_OK);
    kei_arena arena = { 0 };
    kei_cooked cooked;
    const ke_status status = kei_manifest_read(&arena, folder, &cooked, err);
    if (status == KE_OK) {
        assert_int_equal(cooked.asset_count, 1);
        assert_string_equal(cooked.assets[0].name, "a");
        assert_int_equal(cooked.assets[0].hash.bytes[15], 0xff);
    }
    kei_arena_free(&arena);
    return status;
}

static void try_manifest(void *folder, const sweep_case *damaged)
{
    ke_error err;
    const ke_status status =
        read_manifest(folder, (ke_bytes){ damaged->data, damaged->size }, &err);
    assert_true(status != KE_OK || !damaged->cut);
    if (status != KE_OK)
        assert_non_null(strstr(err.message, KEI_MANIFEST_FILE ": "));
}

static void a_damaged_manifest_is_refused_or_still_true(void **state)
{
    (void)state;
    const char *hash = "00112233445566778899aabbccddeeff";
    kei_buffer text = { 0 };
    kei_buffer_format(&text,
                      "{\"version\":1,\"later\":[{}],\"assets\":[{\"name\":\"a\",\"id\":\"%s\","
                      "\"uuid\":\"%s\",\"type\":\"t\",\"path\":\"files/00/%s.bin\",\"size\":1,"
                      "\"hash\":\"xxh3-128:%s\",\"info\":{\"k\":[1]},"
                      "\"dependencies\":[{\"name\":\"a\",\"load\":\"none\"}]}]}",
                      kei_id_to_text(ke_id_of("a")).text, hash, hash, hash);
    kei_path folder;
    assert_int_equal(kei_folder_make_temporary(&folder, NULL), KE_OK);
    assert_int_equal(read_manifest(folder.text, kei_buffer_bytes(&text), NULL), KE_OK);
    sweep(text.data, text.size, try_manifest, folder.text);
    kei_folder_remove_tree(folder.text, NULL);
    kei_buffer_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_chain_is_the_shortest_from_a_root_and_ends_in_a_cycle),
        cmocka_unit_test(a_dependency_reaches_its_locale_variants),
        cmocka_unit_test(a_label_is_no_folder_and_a_sharp_is_no_label),
        cmocka_unit_test(a_rename_is_known_by_its_uuid_before_its_bytes),
        cmocka_unit_test(a_damaged_manifest_is_refused_or_still_true),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
