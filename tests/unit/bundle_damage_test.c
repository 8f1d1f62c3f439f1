/* The reader and the audit, on bundles and patches that are damaged, or from a later release. */
#include "../support/mend_checksums.h"
#include "../support/packed.h"
#include "../support/sweep.h"
#include "../support/walk_bundle.h"

#include "base/hash.h"
#include "verify/audit.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum {
    LARGE = 300 << 10
};

typedef struct samples {
    packed old;
    packed fresh;
    ke_bundle *old_bundle;
    const ke_bundle *base; /* of the file under test */
} samples;

/* Little of it is stored, but it has every section, and a chunk of every kind. */
static void fill(packed *build, const char *edited)
{
    static const kei_locale locales[] = { { "en", NULL }, { "de", "en" } };
    static const kei_dependency needs[] = { { "zeros", 7, .load = KE_LOAD_QUEUE } };
    packed_add(build, "zeros", kei_arena_alloc(&build->arena, LARGE, 1), LARGE)->critical =
        strcmp(edited, "old") == 0;
    kei_asset *noise = packed_add(build, "noise", packed_noise(build, 90, 1), 90);
    noise->meta = (ke_bytes){ (const uint8_t *)"meta", 4 };
    kei_asset *variant = packed_add_text(build, "title.de", edited);
    variant->locale = "de";
    variant->base_id = ke_id_of("title");
    variant->dependencies = needs;
    variant->dependency_count = 1;
    build->cooked.locales = locales;
    build->cooked.locale_count = KEI_COUNT(locales);
}

static int make_samples(void **state)
{
    samples *self = *state = calloc(1, sizeof *self);
    fill(&self->old, "old");
    packed_write(&self->old, NULL);
    fill(&self->fresh, "fresh");
    self->fresh.patch_from = self->old.cooked.folder;
    packed_write(&self->fresh, NULL);
    self->old_bundle = ke_bundle_open(packed_path(&self->old, "assets.keb"), NULL, NULL);
    return 0;
}

static int free_samples(void **state)
{
    samples *self = *state;
    ke_bundle_close(self->old_bundle);
    packed_free(&self->old);
    packed_free(&self->fresh);
    free(self);
    return 0;
}

static ke_bundle *open_bytes(const samples *self, const uint8_t *data, size_t size, ke_error *err)
{
    const ke_bundle_desc desc = { sizeof desc, .memory = { data, size }, .base = self->base };
    return ke_bundle_open(NULL, &desc, err);
}

static void keep_first(void *context, const kei_damage *damage)
{
    kei_damage *first = context;
    if (!first->cause)
        *first = (kei_damage){ .name = damage->name, .offset = damage->offset, .cause = "" };
}

static ke_status audit(const ke_bundle *bundle, kei_damage *first)
{
    *first = (kei_damage){ 0 };
    return kei_bundle_audit(bundle, 1, keep_first, first, NULL);
}

static void sweep_both(samples *self, sweep_callback *callback)
{
    const char *const names[] = { "assets.keb", "assets.patch.keb" };
    for (size_t i = 0; i < KEI_COUNT(names); i++) {
        self->base = i ? self->old_bundle : NULL;
        const ke_bytes file = packed_load(&self->fresh, names[i]);
        ke_bundle *sound = open_bytes(self, file.data, file.size, NULL);
        assert_int_equal(audit(sound, &(kei_damage){ 0 }), KE_OK);
        ke_bundle_close(sound);
        sweep(file.data, file.size, callback, self);
    }
    self->base = NULL;
}

/* Damage by accident -------------------------------------------------------------------------- */

static void assert_right_or_damaged(const ke_bundle *bundle, const kei_asset *asset)
{
    static uint8_t bytes[LARGE];
    ke_entry entry;
    ke_status status = ke_bundle_find(bundle, asset->id, &entry, NULL);
    if (status == KE_OK)
        status = ke_bundle_read(bundle, &entry, 0, bytes, (size_t)asset->size, NULL);
    if (status == KE_OK)
        assert_true(kei_hash_equal(kei_hash_of(bytes, (size_t)entry.size), asset->hash));
    else
        assert_int_equal(status, KE_ERR_CORRUPT);
}

static void expect_it_noticed(void *context, const sweep_case *damaged)
{
    const samples *self = context;
    ke_error err;
    ke_bundle *bundle = open_bytes(self, damaged->data, damaged->size, &err);
    if (!bundle) {
        assert_int_equal(err.status, damaged->offset < 8 ? KE_ERR_FORMAT : KE_ERR_CORRUPT);
        return;
    }
    for (size_t i = 0; i < self->fresh.cooked.asset_count; i++)
        assert_right_or_damaged(bundle, &self->fresh.cooked.assets[i]);
    kei_damage first;
    assert_int_equal(audit(bundle, &first), KE_ERR_CORRUPT);
    assert_true(first.offset <= damaged->offset);
    ke_bundle_close(bundle);
}

static void any_cut_or_changed_byte_is_noticed(void **state)
{
    sweep_both(*state, expect_it_noticed);
}

static void the_audit_names_the_asset_the_chunk_and_the_padding(void **state)
{
    packed build = { 0 };
    packed_add(&build, "a", packed_noise(&build, 40001, 1), 40001);
    packed_add(&build, "b", packed_noise(&build, 40001, 2), 40001);
    packed_write(&build, NULL);
    const size_t padding = KEI_INDEX_HEADER_SIZE + 40001;
    const size_t second = padding + 15;
    const size_t places[][2] = { { padding + 3, padding + 3 }, { second + 500, second } };
    for (size_t i = 0; i < KEI_COUNT(places); i++) {
        const ke_bytes file = packed_load(&build, "assets.keb");
        ((uint8_t *)file.data)[places[i][0]] ^= 4;
        ke_bundle *bundle = open_bytes(*state, file.data, file.size, NULL);
        kei_damage first;
        assert_int_equal(audit(bundle, &first), KE_ERR_CORRUPT);
        assert_int_equal(first.offset, places[i][1]);
        assert_string_equal(first.name ? first.name : "padding", i ? "b" : "padding");
        ke_bundle_close(bundle);
    }
    packed_free(&build);
}

static void a_cooked_file_is_checked_even_when_read_in_part(void **state)
{
    (void)state;
    packed build = { 0 };
    const kei_asset asset = *packed_add_text(&build, "a", "twelve bytes");
    packed_write(&build, NULL);
    const char *path = packed_path(&build, kei_product_path_of(asset.hash, "bin").text);
    ke_bundle *folder = ke_bundle_open(build.cooked.folder, NULL, NULL);
    ke_entry entry;
    char text[12];
    assert_int_equal(ke_bundle_find(folder, asset.id, &entry, NULL), KE_OK);

    kei_file_save(path, (ke_bytes){ (const uint8_t *)"twelve bites", 12 }, NULL);
    assert_int_equal(ke_bundle_read(folder, &entry, 0, text, 12, NULL), KE_ERR_CORRUPT);
    assert_int_equal(ke_bundle_read(folder, &entry, 0, text, 2, NULL), KE_ERR_CORRUPT);
    assert_int_equal(audit(folder, &(kei_damage){ 0 }), KE_ERR_CORRUPT);
    kei_file_remove(path, NULL);
    assert_int_equal(ke_bundle_read(folder, &entry, 0, text, 12, NULL), KE_ERR_CORRUPT);
    ke_bundle_close(folder);
    packed_free(&build);
}

/* Past the checksums -------------------------------------------------------------------------- */

/* What the audit passes must answer every query; the sanitizers watch the rest. */
static void expect_no_harm(void *context, const sweep_case *damaged)
{
    if (damaged->cut)
        return;
    mend_checksums(damaged->data, damaged->size);
    ke_bundle *bundle = open_bytes(context, damaged->data, damaged->size, NULL);
    if (bundle)
        walk_bundle(bundle);
    ke_bundle_close(bundle);
}

static void an_index_that_is_wrong_behind_right_checksums_does_no_harm(void **state)
{
    sweep_both(*state, expect_no_harm);
}

static uint8_t *section_of(ke_bytes file, keb_section_kind kind)
{
    const keb_header *header = (const keb_header *)file.data;
    const keb_section *section = (const keb_section *)(header + 1) + kind;
    return (uint8_t *)file.data + kei_load_u64(header->index_offset) +
           kei_load_u64(section->offset);
}

static ke_status audit_mended(const samples *self, ke_bytes file)
{
    mend_checksums((uint8_t *)file.data, file.size);
    ke_bundle *bundle = open_bytes(self, file.data, file.size, NULL);
    const ke_status status = audit(bundle, &(kei_damage){ 0 });
    ke_bundle_close(bundle);
    return status;
}

static void the_audit_refuses_a_span_or_a_slot_that_no_entry_accounts_for(void **state)
{
    packed build = { 0 };
    packed_add(&build, "zeros", kei_arena_alloc(&build.arena, 2, LARGE), (size_t)2 * LARGE);
    packed_write(&build, NULL);
    const ke_bytes file = packed_load(&build, "assets.keb");
    keb_entry *entry = (keb_entry *)section_of(file, KEB_ENTRIES);
    entry->extra[0]++;
    assert_int_equal(audit_mended(*state, file), KE_ERR_CORRUPT);
    entry->extra[0]--;
    assert_int_equal(audit_mended(*state, file), KE_OK);

    uint8_t *slots = section_of(file, KEB_ID_TABLE);
    kei_store_u32(kei_load_u32(slots) == 0 ? slots : slots + 4, 2);
    assert_int_equal(audit_mended(*state, file), KE_ERR_CORRUPT);
    packed_free(&build);
}

static ke_status open_mended(const samples *self, ke_bytes file)
{
    ke_error err = { 0 };
    mend_checksums((uint8_t *)file.data, file.size);
    ke_bundle_close(open_bytes(self, file.data, file.size, &err));
    return err.status;
}

static void an_unknown_section_is_skipped_unless_it_is_required(void **state)
{
    samples *self = *state;
    const ke_bytes file = packed_load(&self->fresh, "assets.keb");
    keb_header *header = (keb_header *)file.data;
    keb_section *section = (keb_section *)(header + 1) + KEB_META;
    memcpy(section->tag, "NEW!", sizeof section->tag);
    assert_int_equal(open_mended(self, file), KE_OK);
    section->flags[0] = KEB_SECTION_REQUIRED;
    assert_int_equal(open_mended(self, file), KE_ERR_UNSUPPORTED);
    ke_error err;
    assert_null(open_bytes(self, file.data, file.size, &err));
    assert_non_null(strstr(err.message, "it uses NEW!, which needs a newer ke-assets"));
    section->flags[0] = 0;
    header->version[0]++;
    assert_int_equal(open_mended(self, file), KE_ERR_UNSUPPORTED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_cut_or_changed_byte_is_noticed),
        cmocka_unit_test(the_audit_names_the_asset_the_chunk_and_the_padding),
        cmocka_unit_test(a_cooked_file_is_checked_even_when_read_in_part),
        cmocka_unit_test(an_index_that_is_wrong_behind_right_checksums_does_no_harm),
        cmocka_unit_test(the_audit_refuses_a_span_or_a_slot_that_no_entry_accounts_for),
        cmocka_unit_test(an_unknown_section_is_skipped_unless_it_is_required),
    };
    return cmocka_run_group_tests(tests, make_samples, free_samples);
}
