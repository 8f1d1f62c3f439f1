/* The runtime's limits, at each edge, and the things that have none. */
#include "../support/shop_test.h"

#include "runtime/bytes.h"
#include "runtime/error.h"

/* The head of a DDS file of RGBA8 pixels, with one mip. */
static ke_status view_texture(uint32_t side, uint32_t layers, ke_error *err)
{
    const uint32_t head[37] = {
        0x20534444, 124, 0x2100f,    side,   side, 0, 0, 1, /* sizes */
        [19] = 32,  4,   0x30315844,                        /* "DX10" */
        [32] = 28,  3,   0,          layers,
    };
    ke_texture texture;
    return ke_texture_view_head(head, sizeof head, UINT64_MAX, &texture, err);
}

static void a_texture_has_a_longest_side_and_most_layers(void **state)
{
    (void)state;
    ke_error err;
    assert_ok(view_texture(32768, 2048, &err));
    assert_status(view_texture(32769, 1, &err), KE_ERR_LIMIT);
    assert_non_null(strstr(err.message, "32769x32769 is past the limit of 32768 pixels a side"));
    assert_status(view_texture(1, 2049, &err), KE_ERR_LIMIT);
    assert_non_null(strstr(err.message, "more than 2048 layers"));
}

static void a_path_has_an_id_up_to_4095_bytes(void **state)
{
    (void)state;
    char path[4097] = "";
    char name[sizeof path];
    memset(path, 'a', 4095);
    assert_int_equal(ke_path_id("map.tmj", path), ke_id_of(path));
    path[4095] = 'a';
    assert_int_equal(ke_path_id("map.tmj", path), 0);
    assert_ok(ke_path_name("map.tmj", path, name, sizeof name, NULL));
    assert_string_equal(name, path);
}

static void a_long_path_leaves_room_for_the_cause(void **state)
{
    shop *self = open_shop(state, (ke_assets_desc){ NO_THREADS });
    char path[2000] = "";
    ke_error err;
    assert_false(ke_assets_mount(self->assets, memset(path, 'a', sizeof path - 1), NULL, &err));
    assert_in_range(strlen(err.message), 1, 959);
    assert_non_null(strstr(err.message, "cannot open it"));
}

static void a_refused_setting_names_its_limit(void **state)
{
    ke_assets *assets = open_shop(state, (ke_assets_desc){ NO_THREADS })->assets;
    ke_error err;
    const ke_assets_desc desc = { sizeof desc, .load_limit = 257 };
    assert_null(ke_assets_create(&desc, &err));
    assert_string_equal(err.message, "load_limit is at most 256");

    char locale[49] = "";
    assert_ok(ke_assets_set_locale(assets, memset(locale, 'a', 47), &err));
    assert_status(ke_assets_set_locale(assets, memset(locale, 'a', 48), &err), KE_ERR_ARGUMENT);
    assert_string_equal(err.message, "a locale's tag has at most 47 bytes");

    ke_loader loader = { sizeof loader, KE_TYPE_USER + 95, .extension = "lua" };
    assert_ok(ke_assets_add_loader(assets, &loader, &err));
    loader.type++;
    assert_status(ke_assets_add_loader(assets, &loader, &err), KE_ERR_ARGUMENT);
    assert_non_null(strstr(err.message, "from KE_TYPE_USER (32) to 127"));
}

/* A mount in which each asset below CHAIN_LENGTH preloads the next id. */
enum {
    CHAIN_LENGTH = 30000
};

static ke_status find_link(void *self, ke_id id, const char *locale, kei_found *out, ke_error *err)
{
    (void)self;
    (void)locale;
    (void)err;
    out->item = (kei_asset_item){ .entry.id = id, .dependency_count = id < CHAIN_LENGTH };
    out->type = "raw";
    return KE_OK;
}

static ke_status next_link(void *self, const kei_asset_item *item, size_t index, ke_dependency *out,
                           ke_error *err)
{
    (void)self;
    (void)index;
    (void)err;
    *out = (ke_dependency){ .id = item->entry.id + 1 };
    return KE_OK;
}

static ke_status read_link(void *last_status, const kei_asset_item *item, uint64_t offset,
                           void *dst, size_t size, ke_error *err)
{
    (void)offset;
    (void)dst;
    (void)size;
    const ke_status status = item->entry.id == CHAIN_LENGTH ? *(ke_status *)last_status : KE_OK;
    return kei_fail(err, status, "the last link broke");
}

static void close_chain(void *self)
{
    (void)self;
}

static void dependencies_may_be_of_any_depth(void **state)
{
    (void)state;
    static const kei_source chain = {
        .find = find_link, .dependency = next_link, .read = read_link, .close = close_chain
    };
    ke_status last_statuses[] = { KE_OK, KE_ERR_IO };
    for (size_t i = 0; i < KEI_COUNT(last_statuses); i++) {
        const ke_assets_desc desc = { sizeof desc, NO_THREADS };
        ke_assets *assets = ke_assets_create(&desc, NULL);
        assert_true(kei_assets_mount_source(assets, &chain, &last_statuses[i], 0, NULL));
        ke_error err;
        const ke_raw_handle first = ke_raw_load(assets, 1);
        assert_status(ke_assets_wait(assets, first.any, &err), last_statuses[i]);
        if (last_statuses[i] == KE_OK)
            assert_int_equal(ke_assets_statistics(assets, KE_TYPE_RAW).loaded, CHAIN_LENGTH);
        else
            assert_non_null(strstr(err.message, "the last link broke"));
        ke_raw_release(assets, first);
        ke_assets_update(assets, KE_NO_TIME_LIMIT);
        assert_int_equal(ke_assets_lookup(assets, KE_TYPE_ANY, CHAIN_LENGTH).index, 0);
        assert_int_equal(ke_assets_destroy(assets), 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_texture_has_a_longest_side_and_most_layers),
        cmocka_unit_test(a_path_has_an_id_up_to_4095_bytes),
        shop_test(a_long_path_leaves_room_for_the_cause),
        shop_test(a_refused_setting_names_its_limit),
        cmocka_unit_test(dependencies_may_be_of_any_depth),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
