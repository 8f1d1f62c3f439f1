/* One bundle, or a patch alone: as a game reads it, as the reports do, and as the base of a new
 * patch. A change to compressed bytes seldom gets as far as a filter, so an input that starts with
 * `F` is filtered and brought back, and one that starts with `U` is only undone. */
#include "tests/support/fuzz.h"
#include "tests/support/fuzz_folder.h"
#include "tests/support/mend_checksums.h"
#include "tests/support/packed.h"
#include "tests/support/walk_bundle.h"

#include "base/hash.h"
#include "pack/filters/filter.h"
#include "pack/filters/keys.h"
#include "pack/filters/pixels.h"
#include "pack/write.h"
#include "runtime/bundle/delta.h"
#include "runtime/bundle/filter.h"

#include <stdlib.h>

/* Filters ------------------------------------------------------------------------------------- */

/* The chunk's own bytes follow. */
typedef struct filter_case {
    uint8_t mark;
    uint8_t segment_kind;
    uint8_t stride;
    struct {
        uint8_t offset[2];
        uint8_t change;
    } damage[4]; /* to the filtered bytes */
} filter_case;

static bool undoes(keb_filter filter, uint32_t parameter, ke_bytes filtered, ke_bytes chunk)
{
    uint8_t *from = fuzz_copy(filtered.data, filtered.size, 0);
    uint8_t *to = fuzz_copy(NULL, 0, chunk.size);
    const bool same = kei_filter_undo(filter, parameter, from, filtered.size, to, chunk.size) &&
                      memcmp(to, chunk.data, chunk.size) == 0;
    free(from);
    free(to);
    return same;
}

static void filter_keys(kei_filtered *out, ke_bytes chunk)
{
    kei_buffer streams[KEB_KEY_STREAM_COUNT] = { 0 };
    FUZZ_REQUIRE(kei_keys_apply(streams, chunk));
    for (size_t i = 0; i < KEB_KEY_STREAM_COUNT; i++) {
        kei_buffer_append(&out->bytes, streams[i].data, streams[i].size);
        kei_buffer_free(&streams[i]);
    }
    out->filter = KEB_FILTER_KEYS;
}

/* Each half of the chunk is an image, so that two share the palette. */
static void filter_pixels(kei_filtered *out, const filter_case *head, ke_bytes chunk)
{
    const size_t half = chunk.size / 2;
    const ke_segment images[] = { { 0, half, head->segment_kind, head->stride },
                                  { half, half, head->segment_kind, head->stride } };
    kei_pixel_filter pixels = { 0 };
    FUZZ_REQUIRE(kei_pixels_apply(&pixels, chunk, images, KEI_COUNT(images)));
    for (size_t i = 0; i < KEB_STREAM_COUNT; i++)
        kei_buffer_append(&out->bytes, pixels.streams[i].data, pixels.streams[i].size);
    out->filter = KEB_FILTER_PIXELS;
    kei_pixel_filter_free(&pixels);
}

static void check_filter(const filter_case *head, ke_bytes chunk)
{
    kei_filtered filtered = { 0 };
    FUZZ_REQUIRE(kei_filter_apply(&filtered, head->segment_kind, head->stride, chunk));
    if (head->segment_kind == KE_SEGMENT_KEYS)
        filter_keys(&filtered, chunk);
    else if (filtered.filter == KEB_FILTER_NONE)
        filter_pixels(&filtered, head, chunk);
    kei_buffer *bytes = &filtered.bytes;
    FUZZ_REQUIRE(filtered.filter == KEB_FILTER_KEYS ||
                 bytes->size <= kei_filtered_size_limit(chunk.size));
    FUZZ_REQUIRE(undoes(filtered.filter, filtered.parameter, kei_buffer_bytes(bytes), chunk));
    fuzz_accept();

    for (size_t i = 0; i < KEI_COUNT(head->damage); i++)
        bytes->data[kei_load_u16(head->damage[i].offset) % bytes->size] += head->damage[i].change;
    undoes(filtered.filter, filtered.parameter, kei_buffer_bytes(bytes), chunk);
    undoes(filtered.filter, head->stride * 0x01010101u, kei_buffer_bytes(bytes), chunk);
    kei_filtered_free(&filtered);
}

/* The filtered bytes follow. Release 1 made those of the seeds `seed-release-1-*`, from blocks of
 * every mode, and nothing writes them now. */
typedef struct undo_case {
    uint8_t mark;
    uint8_t filter; /* with none, the bytes are a recipe, and its base too */
    uint8_t parameter[2];
    uint8_t size[2];
    uint8_t checksum[8]; /* of the result */
} undo_case;

static void check_undoing(const undo_case *head, ke_bytes filtered)
{
    const size_t size = KEI_MAX(kei_load_u16(head->size), 1);
    const unsigned filter = head->filter % KEB_FILTER_COUNT;
    uint8_t *from = fuzz_copy(filtered.data, filtered.size, 0);
    uint8_t *to = fuzz_copy(NULL, 0, size);
    const bool is_undone =
        filter == KEB_FILTER_NONE
            ? kei_delta_apply(filtered, filtered, to, size)
            : kei_filter_undo(filter, kei_load_u16(head->parameter), from, filtered.size, to, size);
    if (is_undone && XXH3_64bits(to, size) == kei_load_u64(head->checksum))
        fuzz_accept();
    free(from);
    free(to);
}

/* Patching from it ---------------------------------------------------------------------------- */

static packed next_build;
static ke_bundle *next_bundle;

static void free_next_build(void)
{
    ke_bundle_close(next_bundle);
    packed_free(&next_build);
}

/* Of the seeds' assets it keeps one, changes one, renames one, and makes one longer. */
static void make_next_build(void)
{
    const size_t longer = 500 << 10;
    packed_add_text(&next_build, "one", "one");
    packed_add_text(&next_build, "two", "changed");
    packed_add_text(&next_build, "renamed", "three");
    packed_add(&next_build, "zeros", kei_arena_alloc(&next_build.arena, longer, 1), longer);
    packed_write(&next_build, NULL);
    next_bundle = ke_bundle_open(packed_path(&next_build, "assets.keb"), NULL, NULL);
    FUZZ_REQUIRE(next_bundle && atexit(free_next_build) == 0);
}

static void check_patch(const kei_file *file, const ke_bundle *old)
{
    ke_bundle_desc desc = { sizeof desc, .base = old };
    FUZZ_REQUIRE(kei_file_map_open(file, &desc.memory, NULL) == KE_OK);
    ke_bundle *patched = ke_bundle_open(NULL, &desc, NULL);
    FUZZ_REQUIRE(ke_bundle_count(patched) == next_build.cooked.asset_count);
    FUZZ_REQUIRE(walk_bundle(patched) == WALK_SOUND);
    ke_bundle_close(patched);
    kei_file_unmap(&desc.memory);
}

static void patch_from(const ke_bundle *old, bool is_sound)
{
    if (!next_bundle)
        make_next_build();
    const kei_planned_bundle *plan = next_build.result.files[0].bundle;
    const kei_index index = {
        .name = plan->name,
        .cooked = &next_build.cooked,
        .rows = plan->rows,
        .row_count = plan->row_count,
    };
    kei_file file;
    FUZZ_REQUIRE(kei_file_create_in_memory(&file, NULL) == KE_OK);
    const ke_status status =
        kei_write_patch(&index, KEI_PACK_DEFAULT, old, next_bundle, &file, NULL);
    if (is_sound) {
        FUZZ_REQUIRE(status == KE_OK);
        check_patch(&file, old);
    }
    kei_file_close(&file, NULL);
}

/* Reading it ---------------------------------------------------------------------------------- */

static ke_status read_input(void *user, uint64_t offset, void *dst, size_t size, ke_error *err)
{
    (void)err;
    const ke_bytes *input = user;
    FUZZ_REQUIRE(kei_range_fits(offset, size, input->size));
    memcpy(dst, input->data + offset, size);
    return KE_OK;
}

/* A small cache has to give chunks up. */
static ke_bundle *open_by_io(ke_bytes *input)
{
    const ke_io io = { sizeof io, input, input->size, .read = read_input };
    const ke_bundle_desc desc = { sizeof desc, .io = &io, .cache_size = 64,
                                  .flags = KE_BUNDLE_PATCH_ALONE };
    return ke_bundle_open(NULL, &desc, NULL);
}

static void check_as_the_tool(ke_bytes input, const ke_bundle *bundle, bool is_sound)
{
    kei_path saved;
    const char *path = fuzz_save(&saved, "input.keb", input);
    const bool passes = walk_verify(&path, 1);
    FUZZ_REQUIRE(is_sound || !passes);
    walk_stats(path);
    if (bundle->kind == KE_BUNDLE_KIND_PLAIN)
        patch_from(bundle, is_sound);
}

static void check_bundle(ke_bytes input)
{
    const ke_bundle_desc desc = { sizeof desc, .memory = input, .flags = KE_BUNDLE_PATCH_ALONE };
    ke_bundle *in_memory = ke_bundle_open(NULL, &desc, NULL);
    ke_bundle *by_io = open_by_io(&input);
    FUZZ_REQUIRE(!in_memory == !by_io);
    if (in_memory) {
        const walk_verdict verdict = walk_bundle(in_memory);
        FUZZ_REQUIRE(walk_bundle(by_io) == verdict);
        if (verdict != WALK_TOO_LARGE)
            check_as_the_tool(input, by_io, verdict == WALK_SOUND);
        if (verdict == WALK_SOUND)
            fuzz_accept();
    }
    ke_bundle_close(in_memory);
    ke_bundle_close(by_io);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size > sizeof(filter_case) && data[0] == 'F') {
        const ke_bytes chunk = { data + sizeof(filter_case), size - sizeof(filter_case) };
        check_filter((const filter_case *)data, chunk);
        return 0;
    }
    if (size > sizeof(undo_case) && data[0] == 'U') {
        const ke_bytes filtered = { data + sizeof(undo_case), size - sizeof(undo_case) };
        check_undoing((const undo_case *)data, filtered);
        return 0;
    }
    uint8_t *mended = fuzz_copy(data, size, 0);
    mend_checksums(mended, size);
    check_bundle((ke_bytes){ mended, size });
    free(mended);
    return 0;
}
