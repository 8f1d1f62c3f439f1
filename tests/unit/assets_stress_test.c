/* Eight threads load, release, cancel, reload, edit and unmount at random while the main thread
 * updates. Then the manager must agree with a model: the references that the threads still hold,
 * and what those reach in the graph. SEED and ROUNDS in the environment choose other runs. */
#include "../support/shop_test.h"

enum {
    THREAD_COUNT = 8,
    WARE_COUNT = 40,
    STEPS = 2000,
};

typedef struct model {
    shop *shop;
    char names[WARE_COUNT][16];
    char needs[WARE_COUNT][SHOP_TEXT_SIZE];
    bool loads[WARE_COUNT][WARE_COUNT]; /* whether loading the one loads the other */
    atomic_int running;
} model;

typedef struct player {
    model *model;
    kei_thread thread;
    uint64_t random;
    ke_handle handles[WARE_COUNT];
    uint32_t holds[WARE_COUNT];
    uint64_t requests;
    int surprises;
} player;

static uint32_t random_below(uint64_t *state, uint32_t limit)
{
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)(*state >> 33) % limit;
}

static void make_graph(model *self, uint64_t *random)
{
    static const char *const modes[] = { "", "", "+", "-" };
    for (int i = 0; i < WARE_COUNT; i++) {
        snprintf(self->names[i], sizeof self->names[i], "w%d", i);
        char *end = self->needs[i];
        for (uint32_t count = random_below(random, 4); count > 0; count--) {
            const int other = (int)random_below(random, WARE_COUNT);
            const char *mode = modes[random_below(random, 4)];
            end += sprintf(end, "%s%sw%d", end == self->needs[i] ? "" : " ", mode, other);
            self->loads[i][other] |= *mode != '-';
        }
        shop_stock(self->shop, self->names[i], self->names[i], self->needs[i]);
    }
}

static void take(player *self, uint32_t ware)
{
    const ke_priority priority = (ke_priority)((int)random_below(&self->random, 4) - 1);
    const ke_handle handle = shop_load(self->model->shop, self->model->names[ware], priority);
    if (self->holds[ware]++ > 0)
        self->surprises += memcmp(&handle, &self->handles[ware], sizeof handle) != 0;
    self->handles[ware] = handle;
    self->requests++;
}

static void edit(player *self, uint32_t ware)
{
    static const char *const texts[] = { "one", "two", "three", "undecodable", "uncreatable" };
    const model *shared = self->model;
    shop_stock(shared->shop, shared->names[ware], texts[random_below(&self->random, 5)],
               shared->needs[ware]);
}

/* With a handle that the player holds, or held once. */
static void use(player *self, uint32_t ware)
{
    ke_assets *assets = self->model->shop->assets;
    const ke_handle handle = self->handles[ware];
    self->surprises += shop_text(self->model->shop, handle) == NULL;
    if (self->holds[ware] == 0)
        return;
    const uint32_t choice = random_below(&self->random, 16);
    if (choice < 12) {
        self->holds[ware]--;
        self->surprises += (choice < 6 ? ke_assets_release : ke_assets_cancel)(assets, handle) != 0;
    } else if (choice < 14) {
        self->surprises += ke_assets_reload(assets, handle) != KE_OK;
    } else if (choice < 15) {
        self->surprises += ke_assets_unload(assets, handle) != KE_OK;
    } else {
        self->surprises += ke_assets_wait(assets, handle, NULL) == KE_ERR_STALE;
    }
}

static void play(void *context)
{
    player *self = context;
    shop *shared = self->model->shop;
    for (int step = 0; step < STEPS; step++) {
        const uint32_t ware = random_below(&self->random, WARE_COUNT);
        const uint32_t choice = random_below(&self->random, 100);
        if (choice < 8)
            take(self, ware);
        else if (choice < 12)
            edit(self, ware);
        else if (choice < 14)
            self->surprises += ke_assets_unmount(shared->assets, shop_mount(shared), NULL) != KE_OK;
        else if (choice < 15)
            ke_assets_unload_unused(shared->assets);
        else
            use(self, ware);
    }
    self->model->running--;
}

static void run_players(model *self, player *players)
{
    self->running = THREAD_COUNT;
    for (int i = 0; i < THREAD_COUNT; i++)
        assert_true(kei_thread_start(&players[i].thread, play, &players[i]));
    shop *shared = self->shop;
    for (uint32_t frame = 0; self->running > 0; frame++) {
        ke_assets_update(shared->assets, 50);
        if (frame % 64 == 0) {
            assert_ok(ke_assets_unmount(shared->assets, shared->mount, NULL));
            shared->mount = shop_mount(shared);
        }
    }
    for (int i = 0; i < THREAD_COUNT; i++) {
        kei_thread_join(&players[i].thread);
        assert_int_equal(players[i].surprises, 0);
    }
}

static void reach(const model *self, int ware, bool reached[WARE_COUNT])
{
    if (reached[ware])
        return;
    reached[ware] = true;
    for (int other = 0; other < WARE_COUNT; other++) {
        if (self->loads[ware][other])
            reach(self, other, reached);
    }
}

/* Mends every asset, brings back what was unloaded, and lets all loads end. */
static void calm_down(model *self, const bool reached[WARE_COUNT])
{
    shop *shared = self->shop;
    for (int i = 0; i < WARE_COUNT; i++)
        shop_stock(shared, self->names[i], self->names[i], self->needs[i]);
    for (int i = 0; i < WARE_COUNT; i++) {
        if (reached[i])
            ke_assets_restore(shared->assets,
                              ware_lookup(shared->assets, ke_id_of(self->names[i])).any);
    }
    do
        shop_update(shared);
    while (totals(shared).loading > 0);
    ke_assets_unload_unused(shared->assets);
    shop_update(shared);
}

static void compare_with_model(model *self, const player *players)
{
    uint32_t holds[WARE_COUNT] = { 0 };
    bool reached[WARE_COUNT] = { false };
    uint64_t requests = 0;
    for (int p = 0; p < THREAD_COUNT; p++) {
        requests += players[p].requests;
        for (int i = 0; i < WARE_COUNT; i++) {
            holds[i] += players[p].holds[i];
            if (players[p].holds[i] > 0)
                reach(self, i, reached);
        }
    }
    calm_down(self, reached);

    shop *shared = self->shop;
    ke_statistics expected = { 0 };
    for (int i = 0; i < WARE_COUNT; i++) {
        const ke_handle handle = ware_lookup(shared->assets, ke_id_of(self->names[i])).any;
        ke_asset_info info;
        ke_assets_describe(shared->assets, handle, &info);
        assert_int_equal(info.references, holds[i]);
        assert_int_equal(handle.index != 0, reached[i]);
        assert_string_equal(shop_text(shared, handle), reached[i] ? self->names[i] : "fallback");
        expected.loaded += reached[i];
        expected.bytes += reached[i] ? strlen(self->names[i]) : 0;
    }
    assert_int_equal(totals(shared).loaded, expected.loaded);
    assert_int_equal(totals(shared).bytes, expected.bytes);
    assert_int_equal(totals(shared).failed, 0);
    assert_int_equal(totals(shared).hits + totals(shared).misses, requests);
    assert_int_equal(shared->resources, expected.loaded + 1);
}

static void release_everything(shop *shared, const player *players)
{
    for (int p = 0; p < THREAD_COUNT; p++) {
        for (int i = 0; i < WARE_COUNT; i++) {
            for (uint32_t count = players[p].holds[i]; count > 0; count--)
                assert_ok(ke_assets_release(shared->assets, players[p].handles[i]));
        }
    }
    shop_update(shared);
}

static unsigned long number_from(const char *variable, unsigned long otherwise)
{
    const char *text = getenv(variable);
    return text ? strtoul(text, NULL, 10) : otherwise;
}

static void stress(void **state, ke_assets_desc desc)
{
    shop *shared = *state = malloc(sizeof *shared);
    const unsigned long first = number_from("SEED", 1);
    for (unsigned long seed = first; seed < first + number_from("ROUNDS", 3); seed++) {
        assert_true(shop_open(shared, desc, -1));
        model graph = { .shop = shared };
        uint64_t random = seed;
        make_graph(&graph, &random);
        player players[THREAD_COUNT];
        for (int i = 0; i < THREAD_COUNT; i++)
            players[i] = (player){ .model = &graph, .random = seed * THREAD_COUNT + i };
        run_players(&graph, players);
        compare_with_model(&graph, players);
        assert_in_range(shared->most_decoding, 1, 4);
        release_everything(shared, players);
        if (desc.cache == KE_CACHE_NONE)
            assert_int_equal(shared->resources, 1);
        assert_int_equal(shop_close(shared), 0);
    }
}

static void with_workers(void **state)
{
    stress(state, (ke_assets_desc){ 0 });
}

static void with_a_budget(void **state)
{
    stress(state, (ke_assets_desc){ .cache = KE_CACHE_LRU, .budget = 60 });
}

static void without_threads(void **state)
{
    stress(state, (ke_assets_desc){ NO_THREADS, .cache = KE_CACHE_MANUAL });
}

static void run_at_once(void *user, void (*run)(void *job), void *job)
{
    (void)user;
    run(job);
}

static void with_jobs(void **state)
{
    stress(state, (ke_assets_desc){ .submit = run_at_once });
}

int main(void)
{
    const struct CMUnitTest tests[] = { shop_test(with_workers), shop_test(with_a_budget),
                                        shop_test(without_threads), shop_test(with_jobs) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
