/* The run that has nothing to do. A folder's stamp changes when a file in it comes or goes, so one
 * stat for each folder, source and product settles the matter. */
#include "pipeline/state.h"

#include "base/folder.h"
#include "base/hash.h"
#include "base/system.h"
#include "pipeline/cooked.h"
#include "pipeline/marker.h"
#include "pipeline/store.h"
#include "runtime/bytes.h"

#include <stdatomic.h>

enum {
    FILES_IN_A_SHARE = 512 /* so that one huge folder still uses every core */
};

typedef struct check {
    const kei_state *state;
    const char *cooked_folder;
    atomic_bool differs;
} check;

static bool has_stamp(int folder, const char *name, const kei_stamp *expected)
{
    kei_stamp found;
    kei_file_stat_at(folder, name, &found);
    return kei_stamp_equal(&found, expected);
}

static void check_folder(void *context, size_t index, unsigned thread)
{
    (void)thread;
    check *self = context;
    const kei_state_folder *folder = &self->state->folders[index];
    const char *path = kei_state_string(self->state, folder->real_path);
    if (!self->differs &&
        !(folder->marked ? kei_is_marked(path) : kei_file_has_stamp(path, "", &folder->stamp)))
        self->differs = true;
}

/* The last folder that starts at or before a file. */
static const kei_state_folder *folder_of(const kei_state *state, size_t file)
{
    size_t low = 0;
    for (size_t high = state->folder_count; high - low > 1;) {
        const size_t middle = low + (high - low) / 2;
        if (state->folders[middle].first_file <= file)
            low = middle;
        else
            high = middle;
    }
    return &state->folders[low];
}

static void check_files(void *context, size_t share, unsigned thread)
{
    (void)thread;
    check *self = context;
    const kei_state *state = self->state;
    const size_t end = KEI_MIN((share + 1) * FILES_IN_A_SHARE, state->file_count);
    for (size_t i = share * FILES_IN_A_SHARE; i < end && !self->differs;) {
        const kei_state_folder *folder = folder_of(state, i);
        const size_t stop = KEI_MIN(end, (size_t)folder->first_file + folder->file_count);
        kei_file handle;
        bool same =
            kei_folder_open(&handle, kei_state_string(state, folder->real_path), NULL) == KE_OK &&
            i < stop;
        for (; same && i < stop; i++)
            same = has_stamp(handle.descriptor, kei_state_string(state, state->files[i].entry_name),
                             &state->files[i].stamp);
        kei_file_close(&handle, NULL);
        if (!same)
            self->differs = true;
    }
}

static void check_shelf(void *context, size_t index, unsigned thread)
{
    (void)thread;
    check *self = context;
    const kei_state_shelf *shelf = &self->state->header->shelves[index];
    kei_path path;
    kei_shelf_path(&path, self->cooked_folder, index);
    kei_file handle = { 0 };
    bool same = !self->differs && kei_file_has_stamp(path.text, "", &shelf->stamp) &&
                (shelf->output_count == 0 || kei_folder_open(&handle, path.text, NULL) == KE_OK);
    for (size_t i = 0; same && i < shelf->output_count; i++) {
        const kei_state_output *output = &self->state->outputs[shelf->first_output + i];
        const kei_product_path product = kei_product_path_of(output->hash, output->extension);
        same = has_stamp(handle.descriptor, product.text + KEI_SHELF_PREFIX_LENGTH, &output->stamp);
    }
    kei_file_close(&handle, NULL);
    if (!same)
        self->differs = true;
}

bool kei_state_still_holds(const kei_state *state, ke_hash inputs, const char *cooked_folder,
                           unsigned threads)
{
    const kei_state_header *header = state->header;
    if (!header || !header->settled || !kei_hash_equal(header->inputs, inputs) ||
        state->folder_count == 0 ||
        !kei_file_has_stamp(cooked_folder, KEI_MANIFEST_FILE, &header->manifest) ||
        !kei_file_has_stamp(cooked_folder, KEI_CATALOG_FILE, &header->catalog))
        return false;
    check self = { .state = state, .cooked_folder = cooked_folder };
    const size_t shares = (state->file_count + FILES_IN_A_SHARE - 1) / FILES_IN_A_SHARE;
    kei_parallel(threads, state->folder_count, check_folder, &self);
    kei_parallel(threads, shares, check_files, &self);
    kei_parallel(threads, KEI_SHELF_COUNT, check_shelf, &self);
    return !self.differs;
}
