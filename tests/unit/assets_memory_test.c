/* The asset manager: cache policies, unloading, resources, fallbacks, and running out of memory. */
#include "../support/shop_test.h"

static void use_once(shop *self, const char *name)
{
    const ke_handle handle = shop_load(self, name, KE_PRIORITY_NORMAL);
    shop_update(self);
    assert_ok(ke_assets_release(self->assets, handle));
}

static void the_longest_unused_go_first(void **state)
{
    shop *self =
        open_shop(state, (ke_assets_desc){ NO_THREADS, .cache = KE_CACHE_LRU, .budget = 9 });
    const char *const uses[] = { "a", "b", "c", "a" };
    for (size_t i = 0; i < 4; i++) {
        shop_stock(self, uses[i], "123", "");
        use_once(self, uses[i]);
    }
    assert_string_equal(shop_update(self), "");
    assert_int_equal(totals(self).hits, 1);
    load_new(self, "ddd", "");
    assert_string_equal(shop_update(self), "ready:ddd unloaded:b");
    load_new(self, "over-budget", "");
    assert_string_equal(shop_update(self), "ready:over-budget unloaded:c unloaded:a");
    assert_int_equal(totals(self).evictions, 3);
    assert_int_equal(totals(self).bytes, 14);
}

static void a_dependency_is_as_recent_as_its_user(void **state)
{
    shop *self = open_shop(state, (ke_assets_desc){ NO_THREADS, .cache = KE_CACHE_LRU });
    shop_stock(self, "part", "1", "");
    shop_stock(self, "whole", "1", "part");
    shop_stock(self, "other", "1", "");
    use_once(self, "whole");
    use_once(self, "other");
    use_once(self, "whole");
    assert_ok(ke_assets_set_budget(self->assets, KE_TYPE_ANY, 2));
    assert_string_equal(shop_update(self), "unloaded:other");
    assert_ok(ke_assets_set_budget(self->assets, KE_TYPE_ANY, 1));
    assert_string_equal(shop_update(self), "unloaded:whole");
}

static void a_types_budget_spares_other_types(void **state)
{
    shop *self = open_shop(state, (ke_assets_desc){ NO_THREADS, .cache = KE_CACHE_LRU });
    const ke_loader loader = { sizeof loader, KE_TYPE_RAW, .extension = ".BIN" };
    assert_ok(ke_assets_add_loader(self->assets, &loader, NULL));
    shop_stock(self, "big.bin", "12345", "");
    shop_stock(self, "user", "1", "big.bin");
    shop_stock(self, "other", "1", "");
    use_once(self, "other");
    const ke_handle user = shop_load(self, "user", KE_PRIORITY_NORMAL);
    assert_ok(ke_assets_set_budget(self->assets, KE_TYPE_RAW, 4));
    assert_string_equal(shop_update(self), "ready:big.bin ready:user");
    assert_int_equal(ke_assets_statistics(self->assets, KE_TYPE_RAW).bytes, 5);
    ke_assets_release(self->assets, user);
    assert_string_equal(shop_update(self), "unloaded:user unloaded:big.bin");
    assert_int_equal(shop_state(self, "other"), KE_ASSET_LOADED);
}

static void the_game_unloads_one_the_unused_or_all(void **state)
{
    shop *self = open_shop(state, (ke_assets_desc){ NO_THREADS, .cache = KE_CACHE_MANUAL });
    shop_stock(self, "one", "", "");
    shop_stock(self, "unused", "", "");
    shop_stock(self, "part", "", "");
    use_once(self, "one");
    use_once(self, "unused");
    const ke_handle held = load_new(self, "held", "part");
    assert_string_equal(shop_update(self), "ready:part ready:held");

    assert_ok(ke_assets_unload(self->assets, ware_lookup(self->assets, ke_id_of("one")).any));
    assert_string_equal(shop_update(self), "unloaded:one");
    ke_assets_unload_unused(self->assets);
    assert_string_equal(shop_update(self), "unloaded:unused");
    ke_assets_unload_all(self->assets);
    assert_ok(ke_assets_unload(self->assets, held));
    assert_string_equal(shop_update(self), "unloaded:held unloaded:part");
    assert_string_equal(shop_text(self, held), "fallback");

    assert_ok(ke_assets_restore(self->assets, held));
    assert_ok(ke_assets_restore(self->assets, held));
    assert_string_equal(shop_update(self), "ready:part ready:held");
    assert_string_equal(shop_text(self, held), "held");
}

static void destroying_can_wait_for_frames_in_flight(void **state)
{
    shop *self = open_shop(state, (ke_assets_desc){ NO_THREADS, .destroy_delay = 2 });
    shop_stock(self, "a", "", "");
    use_once(self, "a");
    assert_string_equal(shop_update(self), "unloaded:a");
    shop_update(self);
    assert_string_equal(self->destroyed, "");
    shop_update(self);
    assert_string_equal(self->destroyed, "a");
}

static void leaks_are_listed_at_shutdown(void **state)
{
    shop *self = open_shop(state, (ke_assets_desc){ NO_THREADS });
    shop_stock(self, "part", "", "");
    load_new(self, "a", "part");
    shop_load(self, "missing", KE_PRIORITY_NORMAL);
    ke_assets_release(self->assets, load_new(self, "b", ""));
    shop_update(self);
    assert_int_equal(shop_close(self), 2);
    assert_string_equal(self->events, "leaked:a leaked:missing");
    assert_non_null(strstr(self->destroyed, "a part fallback"));
}

static ke_status take_part(void *user, ke_loading *asset, ke_error *err)
{
    (void)err;
    *(ke_handle *)user = ware_load(asset->assets, ke_id_of("part")).any;
    return ke_assets_wait(asset->assets, asset->handle, NULL) == KE_ERR_BUSY ? KE_OK : KE_ERR_ASSET;
}

static void release_part(void *user, ke_loading *asset)
{
    ke_assets_release(asset->assets, *(ke_handle *)user);
}

static void a_loader_may_hold_references_of_its_own(void **state)
{
    shop *self = open_shop(state, (ke_assets_desc){ NO_THREADS });
    shop_stock(self, "part", "", "");
    ke_handle part;
    const ke_loader loader = { sizeof loader, SHOP_TYPE, .user = &part, .create = take_part,
                               .destroy = release_part };
    const ke_handle whole = ke_assets_add_resource(self->assets, "whole", &loader, NULL);
    assert_string_equal(shop_update(self), "ready:whole ready:part");
    assert_ok(ke_assets_release(self->assets, whole));
    assert_int_equal(shop_close(self), 0);
}

static ke_status create_target(void *user, ke_loading *asset, ke_error *err)
{
    (void)err;
    ++*(int *)user;
    asset->resource = (void *)"target";
    asset->memory = 100;
    return KE_OK;
}

static void destroy_target(void *user, ke_loading *asset)
{
    (void)asset;
    --*(int *)user;
}

static void a_resource_needs_no_file(void **state)
{
    shop *self = open_shop(state, (ke_assets_desc){ NO_THREADS, .cache = KE_CACHE_MANUAL });
    int targets = 0;
    const ke_loader loader = { sizeof loader, SHOP_TYPE, .user = &targets, .create = create_target,
                               .destroy = destroy_target };
    const ke_handle user = load_new(self, "user", "mirror");
    shop_update(self);
    const ke_handle target = ke_assets_add_resource(self->assets, "mirror", &loader, NULL);
    const ke_handle again = ke_assets_add_resource(self->assets, "mirror", &loader, NULL);
    assert_memory_equal(&target, &again, sizeof target);
    assert_string_equal(shop_text(self, target), "target");
    assert_string_equal(shop_update(self), "ready:mirror ready:user");
    assert_int_equal(targets, 1);
    assert_int_equal(totals(self).bytes, 104);

    assert_ok(ke_assets_unload(self->assets, target));
    assert_ok(ke_assets_unload(self->assets, target));
    shop_update(self);
    assert_int_equal(targets, 0);
    assert_ok(ke_assets_restore(self->assets, target));
    assert_string_equal(shop_update(self), "ready:mirror told:user");

    ke_assets_unload(self->assets, user);
    ke_assets_release(self->assets, target);
    ke_assets_release(self->assets, again);
    ke_assets_release(self->assets, ke_assets_add_resource(self->assets, NULL, &loader, NULL));
    assert_int_equal(targets, 2);
    shop_update(self);
    assert_int_equal(targets, 0);
}

static void a_fallback_can_be_replaced(void **state)
{
    shop *self = open_shop(state, (ke_assets_desc){ NO_THREADS });
    const ke_handle none = { 0 };
    const ke_handle spare = load_new(self, "spare", "");
    assert_status(ke_assets_set_fallback(self->assets, KE_TYPE_MESH, spare), KE_ERR_TYPE);
    assert_ok(ke_assets_set_fallback(self->assets, SHOP_TYPE, spare));
    ke_assets_release(self->assets, spare);
    assert_string_equal(shop_text(self, none), "fallback");
    shop_update(self);
    assert_string_equal(shop_text(self, none), "spare");
    assert_int_equal(ware_get(self->assets, (ware_handle){ none })->size, 5);
    assert_ok(ke_assets_set_fallback(self->assets, SHOP_TYPE, none));
    assert_string_equal(shop_text(self, none), "fallback");
    assert_string_equal(shop_update(self), "unloaded:spare");
}

static ke_status upload_and_drop(void *user, ke_loading *asset, ke_error *err)
{
    (void)err;
    const ke_texture *texture = asset->view;
    memcpy(user, texture->data + texture->levels[0].offset, 8);
    asset->resource = user;
    asset->drop_bytes = true;
    return KE_OK;
}

static void every_built_in_type_has_a_fallback(void **state)
{
    ke_assets *assets = open_shop(state, (ke_assets_desc){ NO_THREADS })->assets;
#define HAS_FALLBACK(name, constant, number, view) \
    assert_non_null(ke_##name##_get(assets, ke_##name##_load(assets, 0)));
    KE_EACH_TYPE(HAS_FALLBACK)

    const ke_audio *silence = ke_audio_get(assets, (ke_audio_handle){ 0 });
    ke_audio parsed;
    assert_ok(ke_audio_view(silence->bytes.data, silence->bytes.size, &parsed, NULL));
    assert_memory_equal(&parsed.info, &silence->info, sizeof parsed.info);
    assert_ptr_equal(parsed.samples, silence->samples);

    uint8_t uploaded[8];
    const ke_loader loader = { sizeof loader, KE_TYPE_TEXTURE, .user = uploaded,
                               .create = upload_and_drop };
    assert_ok(ke_assets_add_loader(assets, &loader, NULL));
    assert_memory_equal(uploaded, "\xff\0\xff\xff\0\0\0\xff", 8);
    assert_ptr_equal(ke_texture_get_resource(assets, (ke_texture_handle){ 0 }), uploaded);
    assert_null(ke_texture_get(assets, (ke_texture_handle){ 0 })->data);
}

/* Drawing code makes no checks, so whatever it asks of a fallback must have an answer. */
static void the_empty_fallbacks_can_be_searched(void **state)
{
    const ke_assets *assets = open_shop(state, (ke_assets_desc){ NO_THREADS })->assets;
    const ke_shader *shader = ke_shader_get(assets, (ke_shader_handle){ 0 });
    assert_false(
        ke_shader_find_code(shader, KE_SHADER_VERTEX, KE_SHADER_GLSL, &(ke_shader_code){ 0 }));
    assert_false(ke_shader_find_resource(shader, "skin", &(ke_shader_resource){ 0 }));
    assert_false(ke_shader_output_at(shader, 0, &(ke_shader_variable){ 0 }));

    const ke_atlas *atlas = ke_atlas_get(assets, (ke_atlas_handle){ 0 });
    assert_false(ke_atlas_find_sprite(atlas, 1, &(ke_sprite){ 0 }));
    assert_false(ke_atlas_page_at(atlas, 0, &(ke_atlas_page){ 0 }));

    const ke_font *font = ke_font_get(assets, (ke_font_handle){ 0 });
    assert_null(ke_font_find_glyph(font, 'a'));
    assert_true(ke_font_measure(font, "text", 4) == 0);

    const ke_data *scene = ke_scene_get(assets, (ke_scene_handle){ 0 });
    assert_false(ke_data_entity_at(scene, 0, &(ke_entity){ 0 }));
    assert_int_equal(ke_value_kind_of(ke_value_get(scene->root, "key")), KE_VALUE_MISSING);
}

static void wrong_descriptors_are_refused(void **state)
{
    ke_assets *assets = open_shop(state, (ke_assets_desc){ NO_THREADS })->assets;
    ke_error err;
    assert_null(ke_assets_create(&(ke_assets_desc){ sizeof(ke_assets_desc), .budget = 1 }, &err));
    assert_string_equal(err.message, "a budget needs the policy KE_CACHE_LRU");
    const ke_request both = { sizeof both, .id = 1, .name = "a" };
    assert_int_equal(ke_raw_request(assets, &both, &err).any.index, 0);
    assert_status(err.status, KE_ERR_ARGUMENT);
    assert_int_equal(ke_assets_load(assets, KE_TYPE_LIMIT, 1).index, 0);
    const ke_loader loaders[] = { { .struct_size = sizeof(ke_loader), .extension = "x" },
                                  { .struct_size = sizeof(ke_loader), .type = KE_TYPE_USER } };
    assert_status(ke_assets_add_loader(assets, &loaders[0], NULL), KE_ERR_ARGUMENT);
    assert_status(ke_assets_add_loader(assets, &loaders[1], NULL), KE_ERR_ARGUMENT);
}

static void load_a_tangle(shop *self)
{
    shop_stock(self, "b", "uses d", "a +c");
    shop_stock(self, "c", "", "missing");
    shop_stock(self, "d", "", "");
    const ke_handle a = load_new(self, "a", "b");
    for (ke_id id = 1; id < 260; id++)
        ke_assets_release(self->assets, ware_load(self->assets, id).any);
    shop_update(self);
    shop_stock(self, "d", "second", "");
    kei_assets_post(self->assets, KE_EVENT_COOK_FAILED, 1, NULL, &self->last_error);
    shop_update(self);
    shop_update(self);

    /* No edge is lost in silence. */
    ke_error cause;
    const ke_asset_state state = ke_assets_state(self->assets, a, &cause);
    if (state == KE_ASSET_LOADED)
        assert_int_equal(shop_state(self, "d"), KE_ASSET_LOADED);
    else if (a.index != 0)
        assert_status(cause.status, KE_ERR_MEMORY);
    assert_int_equal(totals(self).loading, 0);
    ke_assets_release(self->assets, a);
    shop_update(self);
    assert_int_equal(totals(self).loaded + totals(self).failed, 0);
}

static void each_allocation_may_fail(void **state)
{
    shop *self = *state = malloc(sizeof *self);
    long allocation = 0;
    do {
        if (shop_open(self, (ke_assets_desc){ NO_THREADS }, allocation++))
            load_a_tangle(self);
        assert_int_equal(shop_close(self), 0);
    } while (self->allocations_left < 0);
    assert_true(allocation > 500);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        shop_test(the_longest_unused_go_first),
        shop_test(a_dependency_is_as_recent_as_its_user),
        shop_test(a_types_budget_spares_other_types),
        shop_test(the_game_unloads_one_the_unused_or_all),
        shop_test(destroying_can_wait_for_frames_in_flight),
        shop_test(leaks_are_listed_at_shutdown),
        shop_test(a_loader_may_hold_references_of_its_own),
        shop_test(a_resource_needs_no_file),
        shop_test(a_fallback_can_be_replaced),
        shop_test(every_built_in_type_has_a_fallback),
        shop_test(the_empty_fallbacks_can_be_searched),
        shop_test(wrong_descriptors_are_refused),
        shop_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
