#include "cooked/store.h"

#include "base/hash.h"
#include "base/text.h"
#include "cooked/cooked.h"
#include "os/folder.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    EARLY_WRITEBACK = 1 << 20 /* from this size, the disk gets a head start on the final sync */
};

void kei_store_init(kei_store *store, const char *cooked_folder, const kei_state_header *saved,
                    const bool intact[KEI_BUCKET_COUNT])
{
    *store = (kei_store){ .folder = cooked_folder, .saved = saved };
    kei_sync_list_init(&store->unsynced, cooked_folder);
    for (size_t i = 0; i < KEI_BUCKET_COUNT; i++) {
        kei_bucket *bucket = &store->buckets[i];
        kei_mutex_init(&bucket->lock);
        if (!saved)
            continue;
        bucket->stamp = saved->buckets[i].stamp;
        bucket->swept_count = saved->buckets[i].outputs.size / sizeof(kei_state_output);
        bucket->trusted = intact[i];
    }
}

void kei_store_free(kei_store *store)
{
    for (kei_bucket *bucket = store->buckets; bucket < store->buckets + KEI_BUCKET_COUNT;
         bucket++) {
        kei_buffer_free(&bucket->outputs);
        kei_table_free(&bucket->index);
    }
    kei_sync_list_free(&store->unsynced);
}

const char *kei_bucket_path(kei_path *out, const char *cooked_folder, size_t bucket)
{
    char name[16];
    snprintf(name, sizeof name, "files/%02x", (unsigned)bucket);
    return kei_path_join(out, cooked_folder, name);
}

/* A product's place: its bucket, which the caller has locked, and its entry there. */
typedef struct slot {
    kei_store *store;
    kei_bucket *bucket;
    kei_state_output output;
} slot;

static kei_state_output output_of(ke_hash hash, const char *extension)
{
    kei_state_output output = { .hash = hash };
    memcpy(output.extension, extension, strnlen(extension, KEI_EXTENSION_LIMIT));
    return output;
}

static uint64_t key_of(const kei_state_output *output)
{
    return XXH3_64bits(output, offsetof(kei_state_output, stamp));
}

static int compare_outputs(const void *a, const void *b)
{
    return memcmp(a, b, offsetof(kei_state_output, stamp));
}

static void open_bucket(kei_store *store, size_t index)
{
    kei_bucket *bucket = &store->buckets[index];
    if (bucket->open)
        return;
    if (bucket->trusted)
        kei_buffer_append(&bucket->outputs, kei_saved_outputs(store->saved, index),
                          store->saved->buckets[index].outputs.size);
    bucket->trusted = false;
    bucket->open = true;
    const size_t count = KEI_LENGTH(&bucket->outputs, kei_state_output);
    kei_table_reserve(&bucket->index, count);
    for (uint32_t i = 0; i < count; i++)
        kei_table_add(&bucket->index, key_of(&KEI_ITEMS(&bucket->outputs, kei_state_output)[i]), i);
}

static slot lock_slot(kei_store *store, ke_hash hash, const char *extension)
{
    kei_bucket *bucket = &store->buckets[hash.bytes[0]];
    kei_mutex_lock(&bucket->lock);
    open_bucket(store, hash.bytes[0]);
    return (slot){ store, bucket, output_of(hash, extension) };
}

static const char *path_of(const slot *place, kei_path *out)
{
    const kei_product_path name = kei_product_path_of(place->output.hash, place->output.extension);
    return kei_path_join(out, place->store->folder, name.text);
}

static ke_status make_bucket(const char *product, ke_error *err)
{
    kei_path folder;
    return kei_folder_make(kei_path_parent(&folder, product), err);
}

static bool is_known(const slot *place)
{
    return kei_table_get(&place->bucket->index, key_of(&place->output)) != KEI_ABSENT;
}

static bool remember(const slot *place)
{
    kei_bucket *bucket = place->bucket;
    const uint32_t index = (uint32_t)KEI_LENGTH(&bucket->outputs, kei_state_output);
    bucket->edited = true;
    KEI_PUSH(&bucket->outputs, place->output);
    if (bucket->outputs.failed)
        return false;
    kei_table_add(&bucket->index, key_of(&place->output), index);
    return !bucket->index.failed;
}

static bool has_saved_stamp(const slot *place)
{
    const kei_store *store = place->store;
    if (!store->saved)
        return false;
    const size_t index = place->output.hash.bytes[0];
    const kei_state_output *saved = bsearch(
        &place->output, kei_saved_outputs(store->saved, index),
        store->saved->buckets[index].outputs.size / sizeof *saved, sizeof *saved, compare_outputs);
    return saved && kei_stamp_equal(&saved->stamp, &place->output.stamp);
}

static bool is_good_on_disk(slot *place)
{
    kei_path path;
    if (kei_file_stat(path_of(place, &path), &place->output.stamp) != KEI_FILE_REGULAR)
        return false;
    if (has_saved_stamp(place))
        return remember(place);
    if (!kei_file_has_hash(path.text, place->output.hash))
        return false;
    /* The run that wrote it may have ended before it synced. */
    kei_sync_list_add_named(&place->store->unsynced, path.text);
    return remember(place);
}

bool kei_store_is_intact(const kei_store *store)
{
    for (size_t i = 0; i < KEI_BUCKET_COUNT; i++) {
        const kei_bucket *bucket = &store->buckets[i];
        kei_path path;
        if (!bucket->edited &&
            !kei_file_has_stamp(kei_bucket_path(&path, store->folder, i), "", &bucket->stamp))
            return false;
    }
    return true;
}

bool kei_store_has(kei_store *store, ke_hash hash, const char *extension)
{
    slot place = lock_slot(store, hash, extension);
    const bool has = is_known(&place) || is_good_on_disk(&place);
    kei_mutex_unlock(&place.bucket->lock);
    return has;
}

static ke_status note_written(slot *place, const char *path, ke_error *err)
{
    kei_file_stat(path, &place->output.stamp);
    place->store->written = true;
    kei_sync_list_add_named(&place->store->unsynced, path);
    return remember(place) ? KE_OK : kei_fail_memory(err);
}

/* No manifest lists a new name yet, so it can be written in place, which spares a rename. */
static ke_status write_product(slot *place, ke_bytes bytes, ke_error *err)
{
    kei_path path;
    kei_file file;
    ke_status status = kei_file_create(&file, path_of(place, &path), err);
    if (status == KE_ERR_BUSY && is_good_on_disk(place))
        return KE_OK;
    if (status == KE_ERR_BUSY || status == KE_ERR_NOT_FOUND) {
        status =
            status == KE_ERR_BUSY ? kei_file_remove(path.text, err) : make_bucket(path.text, err);
        if (status == KE_OK)
            status = kei_file_create(&file, path.text, err);
    }
    if (status != KE_OK)
        return KE_ERR_IO;

    status = kei_file_write(&file, bytes.data, bytes.size, err);
    if (bytes.size >= EARLY_WRITEBACK)
        kei_file_start_writeback(&file, 0, bytes.size);
    if (kei_file_close(&file, status == KE_OK ? err : NULL) == KE_OK && status == KE_OK)
        return note_written(place, path.text, err);
    kei_file_remove(path.text, NULL);
    return KE_ERR_IO;
}

ke_status kei_store_put(kei_store *store, ke_hash hash, const char *extension, ke_bytes bytes,
                        ke_error *err)
{
    slot place = lock_slot(store, hash, extension);
    const ke_status status = is_known(&place) ? KE_OK : write_product(&place, bytes, err);
    kei_mutex_unlock(&place.bucket->lock);
    return status;
}

ke_status kei_store_put_temp_file(kei_store *store, ke_hash hash, const char *extension,
                                  kei_temp_file *temp_file, ke_error *err)
{
    slot place = lock_slot(store, hash, extension);
    ke_status status = KE_OK;
    if (!is_known(&place) && !is_good_on_disk(&place)) {
        kei_path path;
        status = make_bucket(path_of(&place, &path), err);
        if (status == KE_OK)
            status = kei_temp_file_publish(temp_file, path.text, err);
        if (status == KE_OK)
            status = note_written(&place, path.text, err);
    }
    kei_mutex_unlock(&place.bucket->lock);
    return status;
}

/* NULL for one that is not known. */
static kei_state_output *find_output(const kei_bucket *bucket, const kei_state_output *wanted)
{
    const uint32_t index = kei_table_get(&bucket->index, key_of(wanted));
    return index == KEI_ABSENT ? NULL : &KEI_ITEMS(&bucket->outputs, kei_state_output)[index];
}

void kei_store_count(kei_store *store, ke_hash hash, const char *extension, int change)
{
    const slot place = lock_slot(store, hash, extension);
    kei_state_output *output = find_output(place.bucket, &place.output);
    if (output)
        output->users += (uint64_t)change;
    place.bucket->edited = true;
    kei_mutex_unlock(&place.bucket->lock);
}

static void reset_counts(void *context, size_t index, unsigned thread)
{
    (void)thread;
    kei_store *store = context;
    open_bucket(store, index);
    const kei_buffer *outputs = &store->buckets[index].outputs;
    for (size_t i = 0; i < KEI_LENGTH(outputs, kei_state_output); i++)
        KEI_ITEMS(outputs, kei_state_output)[i].users = 0;
}

void kei_store_reset_counts(kei_store *store, unsigned threads)
{
    kei_parallel(threads, KEI_BUCKET_COUNT, reset_counts, store);
}

/* The sweep ----------------------------------------------------------------------------------- */

typedef struct sweep {
    const kei_bucket *bucket;
    const char *path;
} sweep;

/* False where no product could have that name. */
static bool parse_name(const char *name, kei_state_output *out)
{
    ke_hash hash;
    const size_t digits = 2 * sizeof hash;
    if (!kei_hex_parse(name, hash.bytes, sizeof hash) || name[digits] != '.' ||
        !kei_is_plain_word(name + digits + 1, KEI_EXTENSION_LIMIT))
        return false;
    *out = output_of(hash, name + digits + 1);
    return true;
}

static bool is_unwanted(const kei_bucket *bucket, const char *name)
{
    kei_state_output output;
    if (!parse_name(name, &output))
        return kei_starts_with(name, KEI_TEMP_FILE_PREFIX);
    const kei_state_output *known = find_output(bucket, &output);
    return !known || known->users == 0;
}

static void remove_if_unwanted(void *context, const char *name, kei_file_kind kind)
{
    const sweep *self = context;
    kei_path path;
    if (kind != KEI_FILE_FOLDER && is_unwanted(self->bucket, name))
        kei_file_remove(kei_path_join(&path, self->path, name), NULL);
}

/* A bucket that has neither gained a file nor lost a use for one need not be listed. One that keeps
 * unused files gets no stamp, so that a later sweep lists it. */
static void remove_unused(const kei_store *store, kei_bucket *bucket, const char *path, size_t used)
{
    const kei_stamp before = bucket->stamp;
    if (kei_file_stat(path, &bucket->stamp) != KEI_FILE_FOLDER ||
        (bucket->swept_count == used && kei_stamp_equal(&before, &bucket->stamp)))
        return;
    bucket->stamp = (kei_stamp){ 0 };
    if (store->keeps_unused)
        return;
    kei_folder_list(path, remove_if_unwanted, &(sweep){ bucket, path }, NULL);
    if (used == 0)
        kei_folder_prune(path);
    kei_file_stat(path, &bucket->stamp);
}

static void sweep_bucket(void *context, size_t index, unsigned thread)
{
    (void)thread;
    kei_store *store = context;
    kei_bucket *bucket = &store->buckets[index];
    bucket->was_edited = bucket->edited;
    bucket->edited = false;
    if (!bucket->open)
        return;
    kei_state_output *outputs = KEI_ITEMS(&bucket->outputs, kei_state_output);
    const size_t count = KEI_LENGTH(&bucket->outputs, kei_state_output);
    size_t used = 0;
    for (size_t i = 0; i < count; i++)
        used += outputs[i].users > 0;
    kei_path path;
    remove_unused(store, bucket, kei_bucket_path(&path, store->folder, index), used);

    for (size_t i = 0, kept = 0; i < count; i++) {
        if (outputs[i].users > 0)
            outputs[kept++] = outputs[i];
    }
    kei_sort(outputs, used, sizeof *outputs, compare_outputs);
    bucket->outputs.size = used * sizeof *outputs;
    bucket->swept_count = used;
    bucket->open = false;
    kei_table_free(&bucket->index);
}

void kei_store_sweep(kei_store *store, unsigned threads)
{
    kei_parallel(threads, KEI_BUCKET_COUNT, sweep_bucket, store);
    kei_path path;
    if (!store->written)
        kei_folder_prune(kei_path_join(&path, store->folder, "files"));
    store->written = false;
    kei_sync_list_free(&store->unsynced);
    kei_sync_list_init(&store->unsynced, store->folder);
}

typedef struct search {
    kei_path bucket;
    kei_path *found;
} search;

static void note_product(void *context, const char *name, kei_file_kind kind)
{
    const search *self = context;
    kei_state_output output;
    if (kind != KEI_FILE_FOLDER && parse_name(name, &output))
        kei_path_join(self->found, self->bucket.text, name);
}

bool kei_store_find_any(const char *folder, kei_path *out)
{
    if (kei_file_stat(kei_path_join(out, folder, "files"), NULL) != KEI_FILE_FOLDER)
        return false;
    out->text[0] = '\0';
    search self = { .found = out };
    for (size_t i = 0; i < KEI_BUCKET_COUNT && !out->text[0]; i++)
        kei_folder_list(kei_bucket_path(&self.bucket, folder, i), note_product, &self, NULL);
    return out->text[0] != '\0';
}
