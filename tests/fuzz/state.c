/* A whole cook from a saved state that was altered, with its checksum mended. A state names paths,
 * inodes and times, so no stored one would fit the tree; an input is a list of edits to the real
 * one:
 *
 *     u8 part, u16 offset, u8 size, that many bytes to XOR in
 *
 * The last edit may be cut short. An offset in the heap counts back from its end, because the heap
 * starts with the temporary folder's name. After PART_AMENDMENT, the rest is one's patches. */
#include "tests/support/fuzz.h"
#include "tests/support/small_tree.h"

#include "base/hash.h"
#include "cooked/catalog.h"
#include "cooked/manifest_writer.h"
#include "state/timings.h"

#include <stdlib.h>

typedef enum part {
    PART_HEADER,
    PART_BUCKETS,
    PART_FOLDERS,
    PART_FILES,
    PART_TASKS,
    PART_OUTPUTS,
    PART_WARNINGS,
    PART_HEAP,
    PART_COUNT,
    PART_AMENDMENT = PART_COUNT
} part;

static kei_pipeline *pipeline;
static kei_arena lasting;
static ke_bytes genuine;
static ke_hash clean_build;
static bool has_clean_build;

static ke_hash hash_of_written(ke_status (*write)(const kei_cooked *, const kei_file *, ke_error *),
                               const kei_cooked *cooked)
{
    kei_file file;
    kei_stamp stamp;
    ke_hash hash;
    FUZZ_REQUIRE(kei_file_create_in_memory(&file, NULL) == KE_OK);
    FUZZ_REQUIRE(write(cooked, &file, NULL) == KE_OK);
    FUZZ_REQUIRE(kei_file_stamp(&file, &stamp, NULL) == KE_OK);
    FUZZ_REQUIRE(kei_file_hash(&file, stamp.size, NULL, &hash, NULL) == KE_OK);
    kei_file_close(&file, NULL);
    return hash;
}

static ke_hash hash_of_build(const kei_cooked *cooked)
{
    for (const kei_asset *asset = cooked->assets; asset < cooked->assets + cooked->asset_count;
         asset++) {
        FUZZ_REQUIRE(kei_is_plain_word(asset->extension, KEI_EXTENSION_LIMIT));
        FUZZ_REQUIRE(kei_is_plain_word(asset->type, SIZE_MAX));
        fuzz_touch(asset->segments, asset->segment_count * sizeof *asset->segments);
    }
    const ke_hash catalog = hash_of_written(kei_catalog_write, cooked);
    return kei_hash_chain(hash_of_written(kei_manifest_write, cooked), &catalog, sizeof catalog);
}

/* A state with a right checksum is believed, and so may well lead to another build. That one is
 * written to memory and not published, which leaves the folder as the next input expects it. */
static void on_stage(void *user, const char *name, int64_t started, int64_t ended)
{
    (void)user;
    (void)started;
    (void)ended;
    if (strcmp(name, "gather") != 0)
        return;
    const ke_hash build = hash_of_build(&pipeline->running->build.cooked);
    if (!has_clean_build)
        clean_build = build;
    kei_pipeline_cancel(pipeline, !kei_hash_equal(build, clean_build));
}

/* One source fails, so that the state also holds last good steps. */
static void set_up(void)
{
    pipeline = small_tree_open((kei_listener){ .stage = on_stage });
    small_tree_put("stale.job", "good");
    FUZZ_REQUIRE(small_tree_cook() == KE_OK);
    small_tree_put("stale.job", "x");
    FUZZ_REQUIRE(small_tree_cook() == KE_ERR_ASSET);
    has_clean_build = true;
    kei_path path;
    small_tree_path(&path, "out/" KEI_STATE_FILE);
    FUZZ_REQUIRE(kei_file_load(&lasting, path.text, &genuine, NULL) == KE_OK);
}

static void apply_edit(uint8_t *state, kei_reader *in)
{
    const kei_state_header *header = (const void *)genuine.data;
    const kei_state_span parts[PART_COUNT] = {
        [PART_HEADER] = { 0, offsetof(kei_state_header, buckets) },
        [PART_BUCKETS] = { offsetof(kei_state_header, buckets), sizeof header->buckets },
        [PART_FOLDERS] = header->folders,
        [PART_FILES] = header->files,
        [PART_TASKS] = header->tasks,
        [PART_OUTPUTS] = { header->buckets[0].outputs.offset,
                           header->edges.offset - header->buckets[0].outputs.offset },
        [PART_WARNINGS] = header->warnings,
        [PART_HEAP] = header->heap,
    };
    const part chosen = kei_read_u8(in) % PART_COUNT;
    const kei_state_span span = parts[chosen];
    size_t at = kei_read_u16(in) % span.size;
    if (chosen == PART_HEAP)
        at = span.size - 1 - at;
    for (size_t left = kei_read_u8(in); left > 0 && in->left > 0 && at < span.size; left--)
        state[span.offset + at++] ^= kei_read_u8(in);
}

static void mend(uint8_t *state)
{
    kei_state_header *header = (void *)state;
    header->checksum =
        kei_state_checksum(header, kei_hash_of(header + 1, genuine.size - sizeof *header));
}

/* A sanitizer sees no edges in a mapping, so this reads a heap block. */
static bool reads_in_place(uint8_t *data, size_t size)
{
    kei_state state;
    if (kei_state_read(&state, data, size) != KE_OK)
        return false;
    fuzz_touch(state.warnings.data, state.warnings.size);
    fuzz_touch(state.edges.data, state.edges.size);
    for (size_t i = 0; i < KEI_BUCKET_COUNT; i++)
        fuzz_touch(kei_saved_outputs(state.header, i), state.header->buckets[i].outputs.size);
    for (size_t i = 0; i < state.folder_count; i++) {
        const kei_state_folder *folder = &state.folders[i];
        fuzz_touch_text(kei_state_string(&state, folder->real_path));
        fuzz_touch(state.files + folder->first_file, folder->file_count * sizeof *state.files);
    }
    for (size_t i = 0; i < state.task_count; i++) {
        const ke_bytes steps = kei_state_steps(&state, &state.tasks[i]);
        fuzz_touch(steps.data, steps.size);
    }
    return true;
}

static bool reads_within_bounds(ke_bytes bytes)
{
    uint8_t *copy = fuzz_copy(bytes.data, bytes.size, 0);
    const bool is_read = reads_in_place(copy, bytes.size);
    free(copy);
    return is_read;
}

static void amend(kei_buffer *state, ke_bytes patches)
{
    kei_buffer_extend(state, sizeof(kei_state_amendment));
    kei_buffer_append(state, patches.data, patches.size);
    kei_buffer_align(state, 8);
    FUZZ_REQUIRE(!state->failed);
    kei_state_amendment *added = (void *)(state->data + genuine.size);
    added->size = state->size - genuine.size;
    added->patches = sizeof *added;
    added->checksum = kei_amendment_checksum(added, KEI_ITEMS(state, kei_state_header)->checksum);
}

static ke_status cook_from(ke_bytes state)
{
    kei_path path;
    small_tree_path(&path, "out/" KEI_STATE_FILE);
    /* Removed first: some file systems sync a file that replaces another. */
    FUZZ_REQUIRE(kei_file_remove(path.text, NULL) == KE_OK);
    FUZZ_REQUIRE(kei_file_save(path.text, state, NULL) == KE_OK);
    kei_timings timings;
    kei_timings_load(&timings, kei_pipeline_output(pipeline));
    kei_timings_of(&timings, ke_id_of("a.job"));
    kei_timings_free(&timings);
    kei_pipeline_cancel(pipeline, false);
    return small_tree_cook();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!pipeline)
        set_up();
    kei_buffer state = { 0 };
    kei_buffer_append(&state, genuine.data, genuine.size);
    kei_reader in = kei_reader_from((ke_bytes){ data, size });
    while (in.left > 0 && data[size - in.left] != PART_AMENDMENT)
        apply_edit(state.data, &in);
    mend(state.data);
    if (in.left > 0)
        amend(&state, (ke_bytes){ data + size - in.left + 1, in.left - 1 });

    const ke_bytes edited = kei_buffer_bytes(&state);
    if (reads_within_bounds(edited) && cook_from(edited) != KE_ERR_CANCELLED) {
        FUZZ_REQUIRE(small_tree_is_whole());
        fuzz_accept();
    }
    kei_buffer_free(&state);
    return 0;
}
