/* The reader, on sound bundles: every way of opening one, and all that it can be asked. */
#include "../support/packed.h"

#include "base/hash.h"
#include "inspect/measure.h"
#include "os/system.h"
#include "project/uuid.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>
#include <xxhash.h>

enum {
    LARGE = 1200 << 10,
    SMALL_COUNT = 60,
};

static const kei_locale locales[] = {
    { "en", NULL }, { "pt", NULL }, { "pt-BR", NULL }, { "gl", "pt-BR" }, { "de", NULL },
};

static void add_variant(packed *sample, const char *name, const char *plain, const char *locale)
{
    kei_asset *variant = packed_add_text(sample, name, name);
    variant->locale = locale;
    variant->base_id = ke_id_of(plain);
}

static int make_sample(void **state)
{
    packed *sample = *state = calloc(1, sizeof *sample);
    packed_add(sample, "empty", "", 0);
    packed_add(sample, "noise", packed_noise(sample, LARGE, 1), LARGE);
    packed_add(sample, "noise copy", packed_noise(sample, LARGE, 1), LARGE);
    packed_add(sample, "prose", packed_prose(sample, LARGE, 2), LARGE)->streamed = true;
    for (size_t i = 0; i < SMALL_COUNT; i++)
        packed_add(sample, kei_arena_format(&sample->arena, "small/%zu", i),
                   packed_prose(sample, i * 97 + 1, i), i * 97 + 1);

    kei_dependency *needs = KEI_NEW(&sample->arena, kei_dependency, 2);
    needs[0] = (kei_dependency){ "noise", ke_id_of("noise"), .load = KE_LOAD_NONE };
    needs[1] = (kei_dependency){ "small/7", ke_id_of("small/7"), .load = KE_LOAD_QUEUE };
    kei_asset *hero = packed_add_text(sample, "hero.glb#mesh", "vertices");
    hero->type = "mesh";
    hero->sub_id = 77;
    hero->critical = true;
    hero->meta = (ke_bytes){ (const uint8_t *)"box", 3 };
    hero->dependencies = needs;
    hero->dependency_count = 2;

    packed_add_text(sample, "title.txt", "title.txt");
    add_variant(sample, "title.pt.txt", "title.txt", "pt");
    add_variant(sample, "title.pt-br.txt", "title.txt", "pt-BR");
    add_variant(sample, "voice.en.txt", "voice.txt", "en");
    sample->cooked.locales = locales;
    sample->cooked.locale_count = KEI_COUNT(locales);
    sample->cooked.default_locale = "en";
    packed_write(sample, NULL);
    return 0;
}

static int free_sample(void **state)
{
    packed_free(*state);
    free(*state);
    return 0;
}

/* Hooks that count, and can fail -------------------------------------------------------------- */

typedef struct hooks {
    ke_bytes file;
    size_t calls;
    size_t failing_call; /* from 1 */
    size_t live_bytes;
    size_t closes;
    ke_allocator allocator;
    ke_io io;
} hooks;

static void *allocate(void *user, size_t size)
{
    hooks *self = user;
    if (++self->calls == self->failing_call)
        return NULL;
    self->live_bytes += size;
    return malloc(size);
}

static void release(void *user, void *block, size_t size)
{
    ((hooks *)user)->live_bytes -= size;
    free(block);
}

static ke_status read_file(void *user, uint64_t offset, void *dst, size_t size, ke_error *err)
{
    (void)err;
    hooks *self = user;
    assert_true(kei_range_fits(offset, size, self->file.size));
    if (++self->calls == self->failing_call)
        return KE_ERR_NOT_FOUND;
    memcpy(dst, self->file.data + offset, size);
    return KE_OK;
}

static void close_file(void *user)
{
    ((hooks *)user)->closes++;
}

static ke_bundle_desc hooked(hooks *self, ke_bytes file)
{
    *self = (hooks){ .file = file, .allocator = { allocate, release, self } };
    self->io = (ke_io){ sizeof self->io, self, file.size, read_file, close_file };
    return (ke_bundle_desc){ sizeof(ke_bundle_desc), &self->allocator, .io = &self->io };
}

/* Tests --------------------------------------------------------------------------------------- */

static ke_bundle *open_sample(packed *sample, const char *name, const ke_bundle_desc *desc)
{
    ke_error err;
    ke_bundle *bundle = ke_bundle_open(packed_path(sample, name), desc, &err);
    if (!bundle)
        fail_msg("%s", err.message);
    return bundle;
}

static ke_entry find(const ke_bundle *bundle, const char *name)
{
    ke_entry entry;
    assert_int_equal(ke_bundle_find(bundle, ke_id_of(name), &entry, NULL), KE_OK);
    return entry;
}

static void assert_reads_rightly(packed *sample, ke_bundle *bundle)
{
    uint64_t seed = 5;
    uint8_t *got = malloc(LARGE);
    assert_int_equal(ke_bundle_count(bundle), sample->cooked.asset_count);
    for (size_t i = 0; i < sample->cooked.asset_count; i++) {
        const ke_bytes wanted = packed_bytes_of(sample, &sample->cooked.assets[i]);
        const ke_entry entry = find(bundle, sample->cooked.assets[i].name);
        assert_int_equal(entry.size, wanted.size);
        for (int range = 0; range < 6; range++) {
            const size_t offset = range ? seeded_next(&seed) % (wanted.size + 1) : 0;
            const size_t size =
                range ? seeded_next(&seed) % (wanted.size - offset + 1) : entry.size;
            assert_int_equal(ke_bundle_read(bundle, &entry, offset, got, size, NULL), KE_OK);
            assert_true(memcmp(got, wanted.data + offset, size) == 0);
        }
    }
    free(got);
    ke_bundle_close(bundle);
}

static void any_range_reads_rightly_however_it_is_opened(void **state)
{
    hooks counts;
    const ke_bytes file = packed_load(*state, "assets.keb");
    const ke_bundle_desc descs[] = {
        { .struct_size = sizeof *descs },
        { .struct_size = sizeof *descs, .flags = KE_BUNDLE_PREAD },
        { .struct_size = sizeof *descs, .memory = file },
        { .struct_size = sizeof *descs, .cache_size = 1 },
        { .struct_size = sizeof *descs, .cache_size = 40 << 10 },
        hooked(&counts, file),
    };
    for (size_t i = 0; i < KEI_COUNT(descs); i++)
        assert_reads_rightly(*state, open_sample(*state, "assets.keb", &descs[i]));
    assert_int_equal(counts.closes, 1);
    assert_int_equal(counts.live_bytes, 0);
    assert_reads_rightly(*state, open_sample(*state, "", NULL));
    assert_reads_rightly(*state, open_sample(*state, KEB_CATALOG_FILE, &descs[1]));
}

static void assert_describes_hero(const ke_bundle *bundle)
{
    const ke_entry hero = find(bundle, ".\\Hero.GLB#mesh");
    ke_entry_info info;
    assert_int_equal(ke_bundle_describe_entry(bundle, &hero, &info, NULL), KE_OK);
    assert_string_equal(info.name, "hero.glb#mesh");
    assert_string_equal(info.type, "mesh");
    assert_string_equal(info.extension, "bin");
    assert_null(info.locale);
    assert_true(hero.flags & KE_ENTRY_CRITICAL);
    assert_true(find(bundle, "prose").flags & KE_ENTRY_STREAMED);
    assert_true(kei_hash_equal(info.hash, kei_hash_of("vertices", 8)));
    assert_int_equal(info.meta.size, 3);
    assert_memory_equal(info.meta.data, "box", 3);

    ke_dependency dependency;
    assert_int_equal(info.dependency_count, 2);
    assert_int_equal(ke_bundle_dependency_at(bundle, &hero, 1, &dependency, NULL), KE_OK);
    assert_int_equal(dependency.id, ke_id_of("small/7"));
    assert_int_equal(dependency.load, KE_LOAD_QUEUE);
    assert_int_equal(ke_bundle_dependency_at(bundle, &hero, 2, &dependency, NULL), KE_ERR_ARGUMENT);

    ke_entry found;
    const ke_uuid uuid = kei_uuid_of_name("hero.glb#mesh");
    assert_int_equal(ke_bundle_find_uuid(bundle, &uuid, 77, &found, NULL), KE_OK);
    assert_int_equal(found.id, hero.id);
    assert_int_equal(ke_bundle_find_uuid(bundle, &uuid, 0, &found, NULL), KE_ERR_NOT_FOUND);
}

static void a_bundle_and_a_catalog_describe_their_entries(void **state)
{
    const char *const names[] = { "assets.keb", "" };
    for (size_t i = 0; i < KEI_COUNT(names); i++) {
        ke_bundle *bundle = open_sample(*state, names[i], NULL);
        assert_describes_hero(bundle);
        ke_bundle_close(bundle);
    }
}

static void critical_assets_come_first_with_what_they_load(void **state)
{
    ke_bundle *bundle = open_sample(*state, "assets.keb", NULL);
    assert_int_equal(find(bundle, "hero.glb#mesh").index, 0);
    assert_int_equal(find(bundle, "small/7").index, 1);
    assert_int_equal(find(bundle, "empty").index, 2);
    ke_bundle_close(bundle);
}

static void locales_fall_back_along_their_chain(void **state)
{
    static const char *const cases[][3] = {
        { "title.txt", "pt-BR", "title.pt-br.txt" }, { "title.txt", "PT_br", "title.pt-br.txt" },
        { "title.txt", "pt-PT", "title.pt.txt" },    { "title.txt", "gl", "title.pt-br.txt" },
        { "title.txt", "de", "title.txt" },          { "title.txt", NULL, "title.txt" },
        { "voice.txt", "de", "voice.en.txt" },       { "voice.txt", "xx-YY", "voice.en.txt" },
    };
    ke_bundle *bundle = open_sample(*state, "assets.keb", NULL);
    ke_entry entry;
    for (size_t i = 0; i < KEI_COUNT(cases); i++) {
        assert_int_equal(
            ke_bundle_find_localized(bundle, ke_id_of(cases[i][0]), cases[i][1], &entry, NULL),
            KE_OK);
        assert_int_equal(entry.id, ke_id_of(cases[i][2]));
    }
    assert_int_equal(ke_bundle_find_variant(bundle, ke_id_of("title.txt"), "gl", &entry, NULL),
                     KE_ERR_NOT_FOUND);
    ke_bundle_close(bundle);
}

static void what_does_not_shrink_is_used_in_place_and_stored_once(void **state)
{
    const ke_bytes file = packed_load(*state, "assets.keb");
    const ke_bundle_desc desc = { .struct_size = sizeof desc, .memory = file };
    ke_bundle *bundle = ke_bundle_open(NULL, &desc, NULL);
    ke_bytes views[2];
    const ke_entry entries[] = { find(bundle, "noise"), find(bundle, "noise copy"),
                                 find(bundle, "prose") };
    assert_true(entries[0].flags & KE_ENTRY_IN_PLACE);
    assert_int_equal(ke_bundle_view(bundle, &entries[0], &views[0], NULL), KE_OK);
    assert_int_equal(ke_bundle_view(bundle, &entries[1], &views[1], NULL), KE_OK);
    assert_ptr_equal(views[0].data, views[1].data);
    assert_true(views[0].data > file.data && views[0].data < file.data + file.size);
    assert_int_equal((uintptr_t)views[0].data % 16, 0);
    assert_true(memcmp(views[0].data, packed_noise(*state, LARGE, 1), LARGE) == 0);
    assert_int_equal(ke_bundle_view(bundle, &entries[2], &views[1], NULL), KE_ERR_UNSUPPORTED);

    ke_error err;
    ((uint8_t *)views[0].data)[LARGE - 1] ^= 1;
    assert_int_equal(ke_bundle_view(bundle, &entries[0], &views[1], &err), KE_ERR_CORRUPT);
    assert_non_null(strstr(err.message, "noise: at offset "));
    ke_bundle_close(bundle);
}

static void wrong_arguments_are_refused(void **state)
{
    ke_error err;
    assert_null(ke_bundle_open(NULL, NULL, &err));
    assert_int_equal(err.status, KE_ERR_ARGUMENT);
    assert_null(ke_bundle_open("x", &(ke_bundle_desc){ 0 }, &err));
    assert_int_equal(err.status, KE_ERR_ARGUMENT);
    assert_null(ke_bundle_open(packed_path(*state, "absent.keb"), NULL, &err));
    assert_int_equal(err.status, KE_ERR_NOT_FOUND);
    assert_null(ke_bundle_open(packed_path(*state, "files"), NULL, &err));
    assert_non_null(strstr(err.message, "files: not a cooked folder"));
    assert_null(ke_bundle_open(packed_path(*state, ".ke-bundles"), NULL, &err));
    assert_int_equal(err.status, KE_ERR_FORMAT);

    ke_bundle *bundle = open_sample(*state, "assets.keb", NULL);
    ke_entry entry = find(bundle, "title.txt");
    char text[16];
    assert_int_equal(ke_bundle_read(bundle, &entry, 1, text, 9, NULL), KE_ERR_ARGUMENT);
    assert_int_equal(ke_bundle_read(bundle, &entry, UINT64_MAX, text, 2, NULL), KE_ERR_ARGUMENT);
    entry.size++;
    assert_int_equal(ke_bundle_read(bundle, &entry, 0, text, 10, NULL), KE_ERR_ARGUMENT);
    assert_int_equal(ke_bundle_entry(bundle, ke_bundle_count(bundle), &entry, NULL),
                     KE_ERR_ARGUMENT);
    assert_int_equal(ke_bundle_find(bundle, 0, &entry, NULL), KE_ERR_NOT_FOUND);
    ke_bundle_close(bundle);
}

static void a_lookup_allocates_nothing(void **state)
{
    hooks counts;
    ke_bundle_desc desc = hooked(&counts, (ke_bytes){ 0 });
    desc.io = NULL;
    for (desc.flags = 0; desc.flags <= KE_BUNDLE_PREAD; desc.flags++) {
        ke_bundle *bundle = open_sample(*state, "assets.keb", &desc);
        const size_t calls = counts.calls;
        assert_describes_hero(bundle);
        assert_int_equal(counts.calls, calls);
        ke_bundle_close(bundle);
    }
}

static ke_status read_a_little(const ke_bundle *bundle, const char *name, ke_error *err)
{
    ke_entry entry;
    char bytes[100];
    const ke_status status = ke_bundle_find(bundle, ke_id_of(name), &entry, err);
    return status == KE_OK ? ke_bundle_read(bundle, &entry, 9, bytes, sizeof bytes, err) : status;
}

static void every_allocation_and_every_read_may_fail(void **state)
{
    const ke_bytes file = packed_load(*state, "assets.keb");
    hooks counts = { .calls = 1 };
    size_t failing = 1;
    for (; counts.calls + 1 >= failing; failing++) {
        const ke_bundle_desc desc = hooked(&counts, file);
        counts.failing_call = failing;
        ke_error err = { 0 };
        ke_bundle *bundle = ke_bundle_open(NULL, &desc, &err);
        for (int i = 0; bundle && i < 2; i++) {
            const char *name = i ? "prose" : "small/9";
            if (read_a_little(bundle, name, &err) != KE_OK)
                assert_int_equal(read_a_little(bundle, name, NULL), KE_OK);
        }
        assert_true(err.status == KE_OK || err.status == KE_ERR_MEMORY || err.status == KE_ERR_IO);
        ke_bundle_close(bundle);
        assert_int_equal(counts.live_bytes, 0);
        assert_int_equal(counts.closes, 1);
    }
    assert_true(failing > 10);
}

typedef struct race {
    const ke_bundle *bundle;
    const uint8_t *prose;
    atomic_int failures;
} race;

static void read_somewhere(void *context, size_t index, unsigned thread)
{
    (void)thread;
    race *self = context;
    ke_entry entry;
    uint8_t got[5000];
    const size_t offset = index * 7919 % (LARGE - sizeof got);
    if (ke_bundle_find(self->bundle, ke_id_of("prose"), &entry, NULL) != KE_OK ||
        ke_bundle_read(self->bundle, &entry, offset, got, sizeof got, NULL) != KE_OK ||
        memcmp(got, self->prose + offset, sizeof got) != 0)
        self->failures++;
}

static void threads_share_a_bundle(void **state)
{
    const ke_bundle_desc desc = { sizeof desc, .cache_size = 600 << 10, .flags = KE_BUNDLE_PREAD };
    ke_bundle *bundle = open_sample(*state, "assets.keb", &desc);
    race shared = { .bundle = bundle, .prose = packed_prose(*state, LARGE, 2) };
    kei_parallel(8, 1000, read_somewhere, &shared);
    assert_int_equal(shared.failures, 0);
    ke_bundle_close(bundle);
}

static void every_byte_is_accounted_for(void **state)
{
    ke_bundle *bundle = open_sample(*state, "assets.keb", NULL);
    uint64_t shipped[SMALL_COUNT + 20];
    kei_bundle_usage usage;
    assert_int_equal(kei_bundle_measure(bundle, &usage, shipped, NULL), KE_OK);
    assert_int_equal(usage.data + usage.index + usage.padding,
                     packed_load(*state, "assets.keb").size);
    uint64_t total = 0;
    for (size_t i = 0; i < ke_bundle_count(bundle); i++)
        total += shipped[i];
    assert_int_equal(total, usage.data);
    assert_in_range(shipped[find(bundle, "noise").index], LARGE / 2 - 8, LARGE / 2 + 8);
    assert_int_equal(shipped[find(bundle, "empty").index], 0);
    ke_bundle_close(bundle);
}

static void assert_extent_matches(ke_bytes file, const ke_extent *extent)
{
    assert_true(kei_range_fits(extent->offset, extent->size, file.size));
    assert_int_equal(XXH3_64bits(file.data + extent->offset, extent->size), extent->checksum);
}

typedef struct download {
    ke_bytes file;
    uint8_t *sparse;
    uint64_t entry_end;
} download;

static void fetch_extent(void *user, const ke_extent *extent)
{
    download *self = user;
    assert_extent_matches(self->file, extent);
    memcpy(self->sparse + extent->offset, self->file.data + extent->offset, extent->size);
    self->entry_end = extent->entry_end;
}

static void an_entry_needs_only_its_extents(void **state)
{
    const ke_bytes file = packed_load(*state, "assets.keb");
    uint8_t *sparse = calloc(1, file.size);
    uint8_t *bytes = malloc(LARGE);
    memcpy(sparse, file.data, 4096);
    const ke_bundle_desc desc = { sizeof desc, .memory = { sparse, file.size } };
    ke_bundle *whole = open_sample(*state, "assets.keb", NULL);
    ke_bundle *bundle = open_sample(*state, "assets.keb", &desc);

    download fetched = { .file = file, .sparse = sparse };
    size_t pages = 0;
    for (ke_extent page; ke_bundle_locate_index(whole, pages, &page, NULL) == KE_OK; pages++)
        fetch_extent(&fetched, &page);
    memcpy(sparse + file.size - 8 * pages, file.data + file.size - 8 * pages, 8 * pages);

    const ke_entry entry = find(bundle, "prose");
    assert_int_equal(ke_bundle_read(bundle, &entry, 0, bytes, LARGE, NULL), KE_ERR_CORRUPT);
    assert_int_equal(ke_bundle_locate(bundle, &entry, 0, LARGE, fetch_extent, &fetched, NULL),
                     KE_OK);
    assert_int_equal(fetched.entry_end, LARGE);
    assert_int_equal(ke_bundle_read(bundle, &entry, 0, bytes, LARGE, NULL), KE_OK);
    assert_int_equal(ke_bundle_locate(bundle, &entry, LARGE, 1, fetch_extent, &fetched, NULL),
                     KE_ERR_ARGUMENT);
    ke_bundle_close(bundle);
    ke_bundle_close(whole);
    free(bytes);
    free(sparse);
}

static void a_catalog_alone_finds_but_does_not_read(void **state)
{
    ke_bundle_desc desc = { sizeof desc, .memory = packed_load(*state, "catalog.kec") };
    assert_null(ke_bundle_open(NULL, &desc, NULL));
    desc.flags = KE_BUNDLE_CATALOG_ALONE;
    ke_bundle *catalog = open_sample(*state, "catalog.kec", &desc);
    const ke_entry entry = find(catalog, "title.txt");
    char byte;
    assert_int_equal(ke_bundle_read(catalog, &entry, 0, &byte, 1, NULL), KE_ERR_UNSUPPORTED);
    assert_int_equal(ke_bundle_locate(catalog, &entry, 0, 1, fetch_extent, NULL, NULL),
                     KE_ERR_UNSUPPORTED);
    ke_bundle_close(catalog);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_range_reads_rightly_however_it_is_opened),
        cmocka_unit_test(a_bundle_and_a_catalog_describe_their_entries),
        cmocka_unit_test(critical_assets_come_first_with_what_they_load),
        cmocka_unit_test(locales_fall_back_along_their_chain),
        cmocka_unit_test(what_does_not_shrink_is_used_in_place_and_stored_once),
        cmocka_unit_test(wrong_arguments_are_refused),
        cmocka_unit_test(a_lookup_allocates_nothing),
        cmocka_unit_test(every_allocation_and_every_read_may_fail),
        cmocka_unit_test(threads_share_a_bundle),
        cmocka_unit_test(every_byte_is_accounted_for),
        cmocka_unit_test(an_entry_needs_only_its_extents),
        cmocka_unit_test(a_catalog_alone_finds_but_does_not_read),
    };
    return cmocka_run_group_tests(tests, make_sample, free_sample);
}
