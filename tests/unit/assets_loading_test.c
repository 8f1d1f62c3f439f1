/* The asset manager: handles, the queue, dependencies and reloading. */
#include "../support/shop_test.h"

static void loads_once_for_all_who_ask(void **state)
{
    shop *self = open_shop(state, (ke_assets_desc){ NO_THREADS });
    const ke_handle first = load_new(self, "a", "");
    const ke_handle second = ware_load(self->assets, ke_id_of("A")).any;
    assert_memory_equal(&first, &second, sizeof first);
    assert_int_equal(shop_state(self, "a"), KE_ASSET_LOADING);
    assert_string_equal(shop_text(self, first), "fallback");
    assert_int_equal(totals(self).loading, 1);

    assert_string_equal(shop_update(self), "ready:a");
    assert_string_equal(shop_text(self, first), "a");
    assert_int_equal(self->decodes, 1);
    assert_int_equal(totals(self).hits, 1);
    assert_int_equal(totals(self).misses, 1);
    assert_ok(ke_assets_release(self->assets, first));
    assert_string_equal(shop_update(self), "");
    assert_ok(ke_assets_release(self->assets, second));
    assert_status(ke_assets_release(self->assets, second), KE_ERR_STALE);
    assert_string_equal(shop_update(self), "unloaded:a");
    assert_string_equal(self->destroyed, "a");
}

static void a_stale_handle_is_an_error(void **state)
{
    shop *self = open_shop(state, (ke_assets_desc){ NO_THREADS });
    const ke_handle old = load_new(self, "a", "");
    ke_assets_release(self->assets, old);
    shop_update(self);
    const ke_handle fresh = load_new(self, "b", "");
    shop_update(self);
    assert_int_equal(fresh.index, old.index);

    const ke_handle handles[] = {
        old, { 0 }, { UINT32_MAX, 1 }, { fresh.index, 0 }, { fresh.index + 1, fresh.generation }
    };
    for (size_t i = 0; i < sizeof handles / sizeof *handles; i++) {
        ke_error err;
        assert_string_equal(shop_text(self, handles[i]), "fallback");
        assert_int_equal(ke_assets_state(self->assets, handles[i], &err), KE_ASSET_UNLOADED);
        assert_status(err.status, KE_ERR_STALE);
        assert_status(ke_assets_retain(self->assets, handles[i]), KE_ERR_STALE);
        assert_status(ke_assets_reload(self->assets, handles[i]), KE_ERR_STALE);
        assert_status(ke_assets_wait(self->assets, handles[i], NULL), KE_ERR_STALE);
    }
}

static void handles_outlive_the_growth_of_the_table(void **state)
{
    shop *self = open_shop(state, (ke_assets_desc){ NO_THREADS });
    const ke_handle kept = load_new(self, "a", "");
    shop_update(self);
    for (ke_id id = 1; id <= 2000; id++)
        assert_int_not_equal(ware_load(self->assets, id).any.index, 0);
    assert_string_equal(shop_text(self, kept), "a");
    assert_int_equal(ware_lookup(self->assets, ke_id_of("a")).any.index, kept.index);
    assert_int_equal(totals(self).failed, 2000);
}

static void a_wrong_type_fails_only_for_who_asked(void **state)
{
    shop *self = open_shop(state, (ke_assets_desc){ NO_THREADS });
    shop_stock(self, "a", "a", "");
    const ke_texture_handle wrong = ke_texture_load(self->assets, ke_id_of("a"));
    const ke_handle right = ke_assets_load(self->assets, KE_TYPE_ANY, ke_id_of("a"));
    assert_string_equal(shop_update(self), "failed:a ready:a");
    assert_status(ke_assets_wait(self->assets, wrong.any, NULL), KE_ERR_TYPE);
    assert_string_equal(shop_text(self, right), "a");
    assert_int_equal(ke_texture_get(self->assets, (ke_texture_handle){ right })->width, 8);
    assert_non_null(ke_assets_get(self->assets, KE_TYPE_ANY, right));
    assert_null(ke_assets_get(self->assets, KE_TYPE_LIMIT, right));
}

static void each_failure_has_its_cause(void **state)
{
    shop *self = open_shop(state, (ke_assets_desc){ NO_THREADS });
    shop_stock(self, "a", "undecodable", "");
    shop_stock(self, "b", "uncreatable", "");
    const char *const cases[][2] = { { "a", "a: it is gibberish" },
                                     { "b", "b: its loader failed: past a limit" },
                                     { "c", "c: no mount has it" } };
    for (size_t i = 0; i < 3; i++) {
        const ke_handle handle = shop_load(self, cases[i][0], KE_PRIORITY_NORMAL);
        shop_update(self);
        ke_error cause;
        assert_int_equal(ke_assets_state(self->assets, handle, &cause), KE_ASSET_FAILED);
        assert_string_equal(cause.message, cases[i][1]);
        assert_string_equal(self->last_error.message, cases[i][1]);
        assert_string_equal(shop_text(self, handle), "fallback");
    }
    assert_int_equal(ware_load(self->assets, 0).any.index, 0);
}

static void priorities_order_the_queue(void **state)
{
    shop *self = open_shop(state, (ke_assets_desc){ NO_THREADS });
    const char *const names[] = { "low", "normal", "high", "immediate", "raised", "part" };
    for (int i = 0; i < 6; i++)
        shop_stock(self, names[i], "", i == 4 ? "part" : "");
    const ke_handle raised = shop_load(self, "raised", KE_PRIORITY_LOW);
    for (int i = 0; i < 4; i++)
        shop_load(self, names[i], (ke_priority)(KE_PRIORITY_LOW + i));
    assert_ok(ke_assets_raise(self->assets, raised, KE_PRIORITY_HIGH));
    assert_status(ke_assets_raise(self->assets, raised, (ke_priority)9), KE_ERR_ARGUMENT);
    shop_update(self);
    assert_string_equal(self->created, "immediate high part raised normal low");
}

static ke_status create_slowly(void *user, ke_loading *asset, ke_error *err)
{
    (void)asset;
    (void)err;
    ++*(int *)user;
    for (const uint64_t start = kei_os_clock(); kei_os_clock() - start < 200000;)
        continue;
    return KE_OK;
}

static void an_update_keeps_to_its_time(void **state)
{
    shop *self = open_shop(state, (ke_assets_desc){ NO_THREADS });
    int creates = 0;
    const ke_loader slow = { sizeof slow, SHOP_TYPE, .cooked_type = "ware", .user = &creates,
                             .create = create_slowly };
    assert_ok(ke_assets_add_loader(self->assets, &slow, NULL));
    for (char name[] = "a"; name[0] < 'g'; name[0]++) {
        shop_stock(self, name, "", "");
        shop_load(self, name, name[0] < 'd' ? KE_PRIORITY_IMMEDIATE : KE_PRIORITY_HIGH);
    }
    ke_assets_update(self->assets, 100);
    assert_int_equal(creates, 3);
    for (int updates = 0; updates < 6; updates++) {
        const int before = creates;
        ke_assets_update(self->assets, 100);
        assert_in_range(creates - before, 0, 1);
    }
    assert_int_equal(creates, 6);
}

static void cancelling_stops_what_nobody_else_needs(void **state)
{
    shop *self = open_shop(state, (ke_assets_desc){ NO_THREADS, .cache = KE_CACHE_MANUAL });
    shop_stock(self, "own", "", "");
    const ke_handle shared = load_new(self, "shared", "");
    const ke_handle parent = load_new(self, "parent", "own shared");
    assert_ok(ke_assets_retain(self->assets, shared));
    assert_ok(ke_assets_cancel(self->assets, shared));
    assert_ok(ke_assets_cancel(self->assets, parent));
    assert_int_equal(totals(self).loading, 1);
    assert_string_equal(shop_update(self), "ready:shared");
    assert_int_equal(self->decodes, 1);
}

static void a_blocking_load_does_only_its_own_work(void **state)
{
    shop *self = open_shop(state, (ke_assets_desc){ NO_THREADS });
    load_new(self, "other", "");
    shop_stock(self, "a", "uses b", "+other");
    shop_stock(self, "b", "b", "");
    const ke_request request = { sizeof request, .name = "a", .flags = KE_REQUEST_WAIT };
    assert_string_equal(shop_text(self, ware_request(self->assets, &request, NULL).any), "uses b");
    assert_string_equal(self->created, "b a");
    assert_string_equal(self->events, "");
    assert_string_equal(shop_update(self), "ready:b ready:a ready:other told:a");
}

static void dependencies_load_by_their_mode(void **state)
{
    shop *self = open_shop(state, (ke_assets_desc){ NO_THREADS });
    shop_stock(self, "first", "", "");
    shop_stock(self, "never", "", "");
    shop_answer(self, "late", KEI_NOT_COOKED_YET);
    const ke_handle parent = load_new(self, "parent", "+late first -never +missing");
    shop_update(self);
    assert_string_equal(self->created, "first parent");
    assert_int_equal(shop_state(self, "late"), KE_ASSET_LOADING);
    assert_int_equal(ware_lookup(self->assets, ke_id_of("never")).any.index, 0);

    shop_stock(self, "late", "", "");
    assert_string_equal(shop_update(self), "ready:late told:parent");
    ke_assets_release(self->assets, parent);
    shop_update(self);
    assert_string_equal(self->destroyed, "parent late first");
}

static void a_failed_preload_fails_its_parents_until_it_is_mended(void **state)
{
    shop *self = open_shop(state, (ke_assets_desc){ NO_THREADS });
    shop_stock(self, "leaf", "undecodable", "");
    shop_stock(self, "branch", "", "leaf");
    load_new(self, "root", "branch");
    assert_string_equal(shop_update(self), "failed:leaf failed:branch failed:root");
    assert_string_equal(self->last_error.message,
                        "root: needs branch: needs leaf: it is gibberish");
    assert_status(self->last_error.status, KE_ERR_FORMAT);
    shop_stock(self, "leaf", "mended", "");
    assert_string_equal(shop_update(self), "ready:leaf ready:branch ready:root");
}

static void cycles_load_and_unload_as_one(void **state)
{
    shop *self = open_shop(state, (ke_assets_desc){ NO_THREADS });
    shop_stock(self, "b", "", "b c");
    shop_stock(self, "c", "", "a slow");
    shop_answer(self, "slow", KEI_NOT_COOKED_YET);
    const ke_handle a = load_new(self, "a", "b");
    assert_string_equal(shop_update(self), "");
    shop_stock(self, "slow", "", "");
    assert_null(strstr(shop_update(self), "told"));
    assert_int_equal(totals(self).loaded, 4);

    const ke_handle c = shop_load(self, "c", KE_PRIORITY_NORMAL);
    ke_assets_release(self->assets, a);
    assert_string_equal(shop_update(self), "");
    ke_assets_release(self->assets, c);
    shop_update(self);
    assert_int_equal(totals(self).loaded, 0);
    assert_int_equal(self->resources, 1);
}

static void a_cycle_fails_as_one(void **state)
{
    shop *self = open_shop(state, (ke_assets_desc){ NO_THREADS });
    shop_stock(self, "b", "uncreatable", "c");
    shop_stock(self, "c", "", "a");
    load_new(self, "a", "b");
    shop_update(self);
    assert_int_equal(totals(self).loaded, 0);
    assert_int_equal(shop_state(self, "a"), KE_ASSET_FAILED);
    shop_stock(self, "b", "", "c");
    shop_update(self);
    assert_int_equal(totals(self).loaded, 3);
}

static void a_reload_swaps_in_update_and_tells_dependants(void **state)
{
    shop *self = open_shop(state, (ke_assets_desc){ NO_THREADS });
    shop_stock(self, "old-part", "", "");
    shop_stock(self, "new-part", "", "");
    const ke_handle a = load_new(self, "a", "old-part");
    load_new(self, "user", "a");
    shop_update(self);
    shop_stock(self, "a", "a", "old-part");
    assert_string_equal(shop_update(self), "");

    shop_stock(self, "a", "second", "new-part");
    assert_string_equal(shop_text(self, a), "a");
    assert_string_equal(shop_update(self), "ready:new-part reloaded:a told:user unloaded:old-part");
    assert_string_equal(shop_text(self, a), "second");

    shop_stock(self, "a", "uncreatable", "");
    assert_string_equal(shop_update(self), "failed:a");
    assert_string_equal(shop_text(self, a), "second");
    assert_int_equal(shop_state(self, "a"), KE_ASSET_LOADED);
    assert_status(ke_assets_wait(self->assets, a, NULL), KE_ERR_LIMIT);
    shop_stock(self, "a", "second", "new-part");
    assert_string_equal(shop_update(self), "");
    assert_ok(ke_assets_reload(self->assets, a));
    assert_string_equal(shop_update(self), "reloaded:a told:user");
    ke_asset_info info;
    assert_ok(ke_assets_describe(self->assets, a, &info));
    assert_int_equal(info.version, 3);
}

static void a_removed_asset_stays_while_it_is_held(void **state)
{
    shop *self = open_shop(state, (ke_assets_desc){ NO_THREADS, .cache = KE_CACHE_MANUAL });
    const ke_handle a = load_new(self, "a", "");
    shop_update(self);
    shop_answer(self, "a", KEI_REMOVED);
    shop_answer(self, "a", KEI_REMOVED);
    assert_string_equal(shop_update(self), "removed:a");
    assert_string_equal(shop_text(self, a), "a");
    ke_assets_release(self->assets, a);
    assert_string_equal(shop_update(self), "unloaded:a");
}

static void cook_when_waited_for(shop *self, uint32_t milliseconds)
{
    if (milliseconds == 0)
        return;
    shop_stock(self, "a", "cooked", "");
    kei_assets_post(self->assets, KE_EVENT_CRITICAL_READY, 0, "", NULL);
}

static void a_blocking_load_polls_for_what_is_not_cooked(void **state)
{
    shop *self = open_shop(state, (ke_assets_desc){ 0 });
    self->on_poll = cook_when_waited_for;
    shop_answer(self, "a", KEI_NOT_COOKED_YET);
    const ke_handle a = shop_load(self, "a", KE_PRIORITY_NORMAL);
    assert_string_equal(shop_update(self), "");
    assert_string_equal(self->wanted, "a");
    assert_ok(ke_assets_wait(self->assets, a, NULL));
    assert_string_equal(shop_update(self), "critical: ready:a");
}

static void a_batch_counts_what_it_preloads(void **state)
{
    shop *self = open_shop(state, (ke_assets_desc){ NO_THREADS });
    shop_stock(self, "a", "1", "shared +queued");
    shop_stock(self, "b", "22", "shared");
    shop_stock(self, "shared", "4444", "");
    shop_stock(self, "queued", "88888888", "");
    const ke_id ids[] = { ke_id_of("a"), 0, ke_id_of("missing"), ke_id_of("b"), ke_id_of("a") };
    ke_batch *batch = ke_batch_load(self->assets, ids, 5, KE_PRIORITY_LOW, NULL);
    ke_progress progress = ke_batch_progress(batch);
    assert_memory_equal(&progress, (&(ke_progress){ 4, 1, 1, 7, 0, { 0 } }), sizeof progress);
    assert_ok(ke_assets_wait(self->assets, ware_lookup(self->assets, ids[3]).any, NULL));
    progress = ke_batch_progress(batch);
    assert_memory_equal(&progress, (&(ke_progress){ 4, 3, 1, 7, 6, { 0 } }), sizeof progress);
    assert_status(ke_batch_wait(batch, NULL), KE_ERR_NOT_FOUND);
    assert_int_equal(ke_batch_progress(batch).bytes_done, 7);
    ke_batch_release(batch);
    shop_update(self);
    assert_int_equal(totals(self).loaded + totals(self).failed + totals(self).loading, 0);
}

static void no_more_than_the_limit_decode_at_once(void **state)
{
    shop *self = open_shop(state, (ke_assets_desc){ .load_limit = 3 });
    self->holds_decodes = true;
    ke_handle handles[8];
    for (int i = 0; i < 8; i++)
        handles[i] = load_new(self, (char[]){ (char)('a' + i), 0 }, "");
    while (self->decoding < 3)
        continue;
    assert_ok(ke_assets_cancel(self->assets, handles[0]));
    assert_string_equal(shop_update(self), "");
    self->holds_decodes = false;
    for (int i = 1; i < 8; i++)
        assert_ok(ke_assets_wait(self->assets, handles[i], NULL));
    assert_int_equal(self->most_decoding, 3);
    assert_int_equal(totals(self).loaded, 7);
}

static struct {
    void (*run)(void *job);
    void *job;
    int count;
} submitted;

static void keep_job(void *user, void (*run)(void *job), void *job)
{
    (void)user;
    submitted.run = run;
    submitted.job = job;
    submitted.count++;
}

static void the_games_jobs_do_the_decoding(void **state)
{
    shop *self = open_shop(state, (ke_assets_desc){ .submit = keep_job, .load_limit = 2 });
    load_new(self, "a", "");
    load_new(self, "b", "");
    load_new(self, "c", "");
    assert_string_equal(shop_update(self), "");
    assert_int_equal(submitted.count, 2);
    for (; submitted.count > 0; submitted.count--)
        submitted.run(submitted.job);
    assert_string_equal(shop_update(self), "ready:a ready:b ready:c");
}

static void wait_on_another_thread(void *context)
{
    shop *self = context;
    const ke_request request = { sizeof request, .name = "a", .flags = KE_REQUEST_WAIT };
    ke_raw_request(self->assets, &request, NULL);
}

static void another_thread_needs_no_update_without_a_create_step(void **state)
{
    shop *self = open_shop(state, (ke_assets_desc){ NO_THREADS });
    const ke_loader plain = { sizeof plain, KE_TYPE_RAW, .cooked_type = "ware" };
    assert_ok(ke_assets_add_loader(self->assets, &plain, NULL));
    shop_stock(self, "a", "text", "b");
    shop_stock(self, "b", "", "a");
    kei_thread thread;
    assert_true(kei_thread_start(&thread, wait_on_another_thread, self));
    kei_thread_join(&thread);
    assert_int_equal(ke_raw_get(self->assets, ke_raw_lookup(self->assets, ke_id_of("a")))->size, 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        shop_test(loads_once_for_all_who_ask),
        shop_test(a_stale_handle_is_an_error),
        shop_test(handles_outlive_the_growth_of_the_table),
        shop_test(a_wrong_type_fails_only_for_who_asked),
        shop_test(each_failure_has_its_cause),
        shop_test(priorities_order_the_queue),
        shop_test(an_update_keeps_to_its_time),
        shop_test(cancelling_stops_what_nobody_else_needs),
        shop_test(a_blocking_load_does_only_its_own_work),
        shop_test(dependencies_load_by_their_mode),
        shop_test(a_failed_preload_fails_its_parents_until_it_is_mended),
        shop_test(cycles_load_and_unload_as_one),
        shop_test(a_cycle_fails_as_one),
        shop_test(a_reload_swaps_in_update_and_tells_dependants),
        shop_test(a_removed_asset_stays_while_it_is_held),
        shop_test(a_blocking_load_polls_for_what_is_not_cooked),
        shop_test(a_batch_counts_what_it_preloads),
        shop_test(no_more_than_the_limit_decode_at_once),
        shop_test(the_games_jobs_do_the_decoding),
        shop_test(another_thread_needs_no_update_without_a_create_step),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
