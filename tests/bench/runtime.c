/* The asset manager's speed: `get` beside an array lookup, and two workers beside one.
 *
 *     runtime BUNDLE */
#include <ke/assets.h>

#include "runtime/assets/source.h"
#include "runtime/platform.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    LOOKUPS = 4096,
    LOOKUP_PASSES = 500,
    ROUNDS = 11,
};

static ke_error err;

static void *checked(void *result)
{
    if (!result) {
        fprintf(stderr, "runtime: %s\n", err.message);
        exit(1);
    }
    return result;
}

static ke_id *list_ids(const char *path, size_t *count)
{
    ke_bundle *bundle = checked(ke_bundle_open(path, NULL, &err));
    *count = ke_bundle_count(bundle);
    ke_id *ids = checked(calloc(*count + 1, sizeof *ids));
    ke_entry entry;
    for (size_t i = 0; ke_bundle_entry(bundle, i, &entry, NULL) == KE_OK; i++)
        ids[i] = entry.id;
    ke_bundle_close(bundle);
    return ids;
}

typedef struct loaded_game {
    ke_assets *assets;
    ke_batch *batch;
    uint64_t nanoseconds; /* from nothing to all loaded */
} loaded_game;

static loaded_game load_game(const char *path, const ke_id *ids, size_t count, uint32_t workers)
{
    const uint64_t start = kei_os_clock();
    const ke_assets_desc desc = { .struct_size = sizeof desc, .load_limit = workers };
    loaded_game game = { .assets = checked(ke_assets_create(&desc, &err)) };
    checked(ke_assets_mount(game.assets, path, NULL, &err) ? game.assets : NULL);
    game.batch = checked(ke_batch_load(game.assets, ids, count, KE_PRIORITY_NORMAL, &err));
    checked(ke_batch_wait(game.batch, &err) == KE_OK ? game.batch : NULL);
    game.nanoseconds = kei_os_clock() - start;
    return game;
}

static void end_game(loaded_game game)
{
    ke_batch_release(game.batch);
    ke_assets_destroy(game.assets);
}

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static void time_workers(const char *path, const ke_id *ids, size_t count)
{
    uint64_t best[2] = { UINT64_MAX, UINT64_MAX };
    uint64_t bytes = 0;
    for (uint32_t round = 0; round < 2 * ROUNDS; round++) {
        const loaded_game game = load_game(path, ids, count, 1 + round % 2);
        best[round % 2] = least(best[round % 2], game.nanoseconds);
        bytes = ke_assets_statistics(game.assets, KE_TYPE_ANY).bytes;
        end_game(game);
    }
    printf("  loading %zu assets, %.1f MB: %.1f ms on one worker, %.1f ms on two: %.2f x\n", count,
           (double)bytes / 1e6, (double)best[0] / 1e6, (double)best[1] / 1e6,
           (double)best[0] / (double)best[1]);
}

/* The same textures in the same random order, by handle and by place in an array of pointers. */
typedef struct lookups {
    ke_assets *assets;
    ke_texture_handle handles[LOOKUPS];
    uint32_t places[LOOKUPS];
    const ke_texture **array;
} lookups;

__attribute__((noinline)) static uint64_t sum_by_handle(const lookups *self)
{
    const ke_assets *assets = self->assets;
    uint64_t sum = 0;
    for (size_t i = 0; i < LOOKUPS; i++)
        sum += ke_texture_get(assets, self->handles[i])->width;
    return sum;
}

__attribute__((noinline)) static uint64_t sum_by_place(const lookups *self)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < LOOKUPS; i++)
        sum += self->array[self->places[i]]->width;
    return sum;
}

static uint64_t time_passes(uint64_t (*pass)(const lookups *), const lookups *self, uint64_t *sum)
{
    uint64_t (*volatile opaque)(const lookups *) = pass;
    const uint64_t start = kei_os_clock();
    for (int i = 0; i < LOOKUP_PASSES; i++)
        *sum += opaque(self);
    return kei_os_clock() - start;
}

/* False where there are no textures. */
static bool pick_textures(lookups *self, const ke_id *ids, size_t count)
{
    ke_texture_handle *handles = checked(calloc(count + 1, sizeof *handles));
    uint32_t textures = 0;
    for (size_t i = 0; i < count; i++) {
        handles[textures] = ke_texture_lookup(self->assets, ids[i]);
        self->array[textures] = ke_texture_get(self->assets, handles[textures]);
        textures += handles[textures].any.index != 0;
    }
    uint32_t random = 1;
    for (size_t i = 0; textures > 0 && i < LOOKUPS; i++) {
        random = random * 1664525 + 1013904223;
        self->places[i] = (random >> 8) % textures;
        self->handles[i] = handles[self->places[i]];
    }
    free(handles);
    return textures > 0;
}

static void time_get(const lookups *self)
{
    uint64_t best[2] = { UINT64_MAX, UINT64_MAX };
    uint64_t sums[2] = { 0 };
    /* A `get` that took the manager's lock would hang here. */
    kei_assets_lock(self->assets);
    for (int round = 0; round < ROUNDS; round++) {
        best[0] = least(best[0], time_passes(sum_by_place, self, &sums[0]));
        best[1] = least(best[1], time_passes(sum_by_handle, self, &sums[1]));
    }
    kei_assets_unlock(self->assets);
    checked(sums[0] == sums[1] ? sums : NULL);
    printf("  get, with the lock held elsewhere: %.2f ns; array lookup %.2f ns: %.2f x\n",
           (double)best[1] / LOOKUPS / LOOKUP_PASSES, (double)best[0] / LOOKUPS / LOOKUP_PASSES,
           (double)best[1] / (double)best[0]);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    size_t count;
    ke_id *ids = list_ids(argv[1], &count);
    time_workers(argv[1], ids, count);

    const loaded_game game = load_game(argv[1], ids, count, 2);
    static lookups table;
    table.assets = game.assets;
    table.array = checked(calloc(count + 1, sizeof *table.array));
    if (pick_textures(&table, ids, count))
        time_get(&table);
    free(table.array);
    end_game(game);
    free(ids);
    return 0;
}
