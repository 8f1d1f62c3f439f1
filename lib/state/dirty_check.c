#include "state/dirty_check.h"

#include "base/hash.h"
#include "base/text.h"
#include "cooked/cooked.h"
#include "cooked/marker.h"
#include "cooked/store.h"
#include "os/folder.h"
#include "os/listed_stamps.h"
#include "os/system.h"
#include "runtime/bytes.h"
#include "state/probes.h"

#include <stdlib.h>

enum {
    FILES_IN_A_SHARE = 512 /* so that one huge folder still uses every core */
};

static bool has_stamp(const kei_file *folder, const char *name, const kei_stamp *expected)
{
    kei_stamp found;
    kei_file_stat_in(folder, name, &found);
    return kei_stamp_equal(&found, expected);
}

static void check_folder(void *context, size_t index, unsigned thread)
{
    (void)thread;
    kei_dirty_check *dirty_check = context;
    const kei_state_folder *folder = &dirty_check->state->folders[index];
    const char *path = kei_state_string(dirty_check->state, folder->real_path);
    const kei_table *touched = dirty_check->touched_folders;
    dirty_check->changed_folders[index] =
        (touched && kei_table_get(touched, kei_path_key(path)) != KEI_ABSENT) ||
        (folder->marked ? !kei_is_marked(path) : !kei_file_has_stamp(path, "", &folder->stamp));
}

/* The last folder that starts at or before a file. */
static size_t folder_of(const kei_state *state, size_t file)
{
    size_t low = 0;
    for (size_t high = state->folder_count; high - low > 1;) {
        const size_t middle = low + (high - low) / 2;
        if (state->folders[middle].first_file <= file)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static bool files_have_stamps(const kei_state *state, const kei_state_folder *folder, size_t first,
                              size_t end)
{
    kei_file handle;
    bool same = kei_folder_open(&handle, kei_state_string(state, folder->real_path), NULL) == KE_OK;
    for (const kei_state_file *file = state->files + first; same && file < state->files + end;
         file++)
        same = has_stamp(&handle, kei_state_string(state, file->entry_name), &file->stamp);
    kei_file_close(&handle, NULL);
    return same;
}

static void check_files(void *context, size_t share, unsigned thread)
{
    (void)thread;
    kei_dirty_check *dirty_check = context;
    const kei_state *state = dirty_check->state;
    const size_t end = KEI_MIN((share + 1) * FILES_IN_A_SHARE, state->file_count);
    size_t first = share * FILES_IN_A_SHARE;
    for (size_t i = folder_of(state, first); i < state->folder_count && first < end; i++) {
        const kei_state_folder *folder = &state->folders[i];
        const size_t stop = KEI_MIN(end, (size_t)folder->first_file + folder->file_count);
        if (first < stop && !dirty_check->changed_folders[i] &&
            (*dirty_check->cancelled || !files_have_stamps(state, folder, first, stop)))
            dirty_check->changed_folders[i] = true;
        first = stop;
    }
}

static uint64_t key_of_stamp(const char *name, const kei_stamp *stamp)
{
    return XXH3_64bits_withSeed(stamp, sizeof *stamp, kei_path_key(name));
}

static void note_stamp(void *listed, const char *name, const kei_stamp *stamp)
{
    kei_table_add(listed, key_of_stamp(name, stamp), 0);
}

static bool products_have_stamps(const char *bucket, const kei_state_output *outputs, size_t count)
{
    kei_file handle;
    if (kei_folder_open(&handle, bucket, NULL) != KE_OK)
        return false;
    kei_table listed = { 0 };
    kei_folder_list_stamps(&handle, note_stamp, &listed);
    bool same = true;
    for (const kei_state_output *output = outputs; same && output < outputs + count; output++) {
        const kei_product_path product = kei_product_path_of(output->hash, output->extension);
        const char *name = product.text + KEI_BUCKET_PREFIX_LENGTH;
        same = kei_table_get(&listed, key_of_stamp(name, &output->stamp)) != KEI_ABSENT ||
               has_stamp(&handle, name, &output->stamp);
    }
    kei_table_free(&listed);
    kei_file_close(&handle, NULL);
    return same;
}

static void check_bucket(void *context, size_t index, unsigned thread)
{
    (void)thread;
    kei_dirty_check *dirty_check = context;
    const kei_state_bucket *bucket = &dirty_check->state->header->buckets[index];
    kei_path path;
    kei_bucket_path(&path, dirty_check->cooked_folder, index);
    const kei_state_output *outputs = kei_saved_outputs(dirty_check->state->header, index);
    const size_t count = dirty_check->touched_folders ? 0 : bucket->outputs.size / sizeof *outputs;
    dirty_check->intact_buckets[index] =
        !*dirty_check->cancelled && kei_file_has_stamp(path.text, "", &bucket->stamp) &&
        (count == 0 || products_have_stamps(path.text, outputs, count));
}

static bool check_sources(kei_dirty_check *dirty_check, unsigned threads)
{
    const kei_state *state = dirty_check->state;
    dirty_check->changed_folders =
        calloc(state->folder_count + 1, sizeof *dirty_check->changed_folders);
    if (!dirty_check->changed_folders)
        return false;
    const size_t shares = (state->file_count + FILES_IN_A_SHARE - 1) / FILES_IN_A_SHARE;
    kei_parallel(threads, state->folder_count, check_folder, dirty_check);
    if (!dirty_check->touched_folders)
        kei_parallel(threads, shares, check_files, dirty_check);

    bool same = true;
    for (uint32_t i = 0; i < state->folder_count; i++) {
        same &= !dirty_check->changed_folders[i];
        if (!dirty_check->changed_folders[i] && !state->folders[i].marked)
            kei_table_add(&dirty_check->folders_by_path,
                          kei_path_key(kei_state_string(state, state->folders[i].real_path)), i);
    }
    return same;
}

bool kei_indexes_are_intact(const kei_state_header *header, const char *cooked_folder)
{
    return kei_file_has_stamp(cooked_folder, KEI_MANIFEST_FILE, &header->manifest) &&
           kei_file_has_stamp(cooked_folder, KEB_CATALOG_FILE, &header->catalog);
}

void kei_dirty_check_take(kei_dirty_check *dirty_check, ke_hash inputs, unsigned threads)
{
    const kei_state_header *header = dirty_check->state->header;
    if (!header)
        return;
    kei_parallel(threads, KEI_BUCKET_COUNT, check_bucket, dirty_check);
    if (!header->listed || !kei_hash_equal(header->inputs, inputs))
        return;
    const bool same_sources = check_sources(dirty_check, threads);
    dirty_check->only_sources_changed =
        dirty_check->changed_folders && header->stable &&
        !memchr(dirty_check->intact_buckets, false, sizeof dirty_check->intact_buckets) &&
        kei_indexes_are_intact(header, dirty_check->cooked_folder) &&
        kei_probes_hold(dirty_check->state);
    dirty_check->nothing_changed = dirty_check->only_sources_changed && same_sources;
}

void kei_dirty_check_free(kei_dirty_check *dirty_check)
{
    free(dirty_check->changed_folders);
    kei_table_free(&dirty_check->folders_by_path);
    *dirty_check = (kei_dirty_check){ 0 };
}

static bool recall(const void *user, const char *real_path, kei_stamp *stamp,
                   kei_tree_visitor *visit, void *context)
{
    const kei_dirty_check *dirty_check = user;
    const kei_state *state = dirty_check->state;
    const uint32_t index = kei_table_get(&dirty_check->folders_by_path, kei_path_key(real_path));
    if (index == KEI_ABSENT)
        return false;
    const kei_state_folder *folder = &state->folders[index];
    *stamp = folder->stamp;
    for (size_t i = folder->first_file; i < (size_t)folder->first_file + folder->file_count; i++)
        visit(context, kei_state_string(state, state->files[i].entry_name), &state->files[i].stamp);
    uint64_t offset = folder->subfolders;
    for (const char *name; *(name = kei_state_string(state, offset)); offset += strlen(name) + 1)
        visit(context, name, NULL);
    return true;
}

kei_tree_memory kei_dirty_check_memory(const kei_dirty_check *dirty_check)
{
    return (kei_tree_memory){ recall, dirty_check, dirty_check->cancelled };
}
