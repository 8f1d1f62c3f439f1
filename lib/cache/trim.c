/* Entries are never changed in place, so a folder whose stamp is the same holds as many bytes as
 * before. A size index keeps both for each folder. No writer has to report to it, so it stays right
 * when one is killed, and a record that loses a race merely fails to match. */
#include "cache/trim.h"

#include "base/hash.h"
#include "base/text.h"
#include "formats/marker.h"
#include "os/folder.h"
#include "os/lock.h"
#include "os/system.h"
#include "runtime/bytes.h"
#include "runtime/error.h"

#include <stdio.h>
#include <stdlib.h>

#define SIZE_INDEX_FILE ".ke-sizes"
#define DEFAULT_LIMIT (UINT64_C(20) << 30)

enum {
    BLOCK_SIZE = 4096,
    KEY_DIGITS = 32,
    NAME_SIZE = 48,
    JOB_BUCKETS = 256,
    POOL_DAYS = 7,
};

/* A bucket is a folder of entries, each named by a key and a suffix. */
typedef struct bucket_kind {
    const char *folder;
    const char *suffix;
    /* Gives the bytes and the last use of an entry, or false where it is not ours. */
    bool (*examine)(const char *path, uint64_t *bytes, int64_t *used);
    /* False where it stays. `used` is what `examine` gave. */
    bool (*evict)(const char *path, int64_t used);
} bucket_kind;

static int64_t days_ago(int days)
{
    return kei_time_of_day() - days * KEI_SECOND * 24 * 60 * 60;
}

static uint64_t in_blocks(uint64_t size)
{
    return (size + BLOCK_SIZE - 1) / BLOCK_SIZE * BLOCK_SIZE;
}

/* Jobs and chunks: files whose own time is their last use ------------------------------------- */

static bool examine_file(const char *path, uint64_t *bytes, int64_t *used)
{
    kei_stamp stamp;
    const bool regular = kei_file_stat(path, &stamp) == KEI_FILE_REGULAR;
    *bytes = in_blocks(stamp.size);
    *used = stamp.modified;
    return regular;
}

/* Whoever has the file open keeps it, and whoever comes too late cooks it again. */
static bool evict_file(const char *path, int64_t used)
{
    kei_stamp stamp;
    kei_file_stat(path, &stamp);
    return stamp.modified <= used && kei_file_remove(path, NULL) == KE_OK;
}

/* Unpacked pools: a folder, and a lock file whose time is its last use ------------------------ */

typedef struct tally {
    const char *folder;
    uint64_t bytes;
} tally;

static void add_up(void *context, const char *name, kei_file_kind listed)
{
    tally *sum = context;
    kei_path path;
    kei_stamp stamp;
    tally below = { kei_path_join(&path, sum->folder, name), 0 };
    if (listed == KEI_FILE_LINK)
        return;
    if (kei_file_stat(path.text, &stamp) == KEI_FILE_FOLDER)
        kei_folder_list(path.text, add_up, &below, NULL);
    sum->bytes += in_blocks(stamp.size) + below.bytes;
}

static const char *with_suffix(kei_path *out, const char *path, const char *suffix)
{
    snprintf(out->text, sizeof out->text, "%s%s", path, suffix);
    return out->text;
}

static bool examine_pool(const char *path, uint64_t *bytes, int64_t *used)
{
    kei_path lock;
    tally sum = { path, 0 };
    const bool ours = examine_file(with_suffix(&lock, path, ".lock"), bytes, used) &&
                      kei_folder_list(path, add_up, &sum, NULL) == KE_OK;
    *bytes = sum.bytes;
    return ours;
}

/* A cook reads a pool in place, so one goes only when it has long been unused. It first takes its
 * temporary file's name, so that nobody finds half of it. */
static bool evict_pool(const char *path, int64_t used)
{
    (void)used;
    kei_path lock_path;
    kei_file lock;
    int holder;
    if (kei_lock_take(&lock, with_suffix(&lock_path, path, ".lock"), false, &holder, NULL) != KE_OK)
        return false;
    kei_stamp stamp;
    kei_path temp_file;
    const bool gone =
        kei_file_stamp(&lock, &stamp, NULL) == KE_OK && stamp.modified < days_ago(POOL_DAYS) &&
        kei_file_rename(path, with_suffix(&temp_file, path, ".draft"), NULL) == KE_OK &&
        kei_folder_remove_tree(temp_file.text, NULL) == KE_OK;
    kei_file_close(&lock, NULL);
    return gone;
}

/* Buckets ------------------------------------------------------------------------------------- */

static const bucket_kind job_bucket = { "jobs", "", examine_file, evict_file };
static const bucket_kind other_buckets[] = {
    { "chunks", ".pack", examine_file, evict_file },
    { ".pools", "", examine_pool, evict_pool },
};

#define BUCKET_COUNT (JOB_BUCKETS + KEI_COUNT(other_buckets))

typedef struct bucket_record {
    kei_stamp stamp; /* zero where the count cannot be relied on next time */
    uint64_t bytes;
} bucket_record;

/* In this machine's byte order; another's fails the checksum. */
typedef struct size_index {
    bucket_record buckets[BUCKET_COUNT];
    uint64_t checksum;
} size_index;

typedef struct entry {
    int64_t used;
    uint64_t bytes;
    uint32_t bucket;
    char name[NAME_SIZE];
} entry;

typedef struct trimmer {
    kei_file root;
    size_index size_index;
    kei_buffer *entries; /* where set, every bucket is listed into it */
} trimmer;

static const bucket_kind *kind_of(size_t bucket)
{
    return bucket < JOB_BUCKETS ? &job_bucket : &other_buckets[bucket - JOB_BUCKETS];
}

static const char *name_of(size_t bucket, char name[NAME_SIZE])
{
    if (bucket >= JOB_BUCKETS)
        return kind_of(bucket)->folder;
    snprintf(name, NAME_SIZE, "%s/%02zx", job_bucket.folder, bucket);
    return name;
}

static const char *path_of(const trimmer *self, size_t bucket, kei_path *out)
{
    char name[NAME_SIZE];
    return kei_path_join(out, self->root.path, name_of(bucket, name));
}

/* Measuring ----------------------------------------------------------------------------------- */

typedef struct listing {
    trimmer *trimmer;
    uint32_t bucket;
    const char *folder;
    bucket_record record;
} listing;

static bool is_entry_name(const char *name, const bucket_kind *kind)
{
    return strspn(name, "0123456789abcdef") == KEY_DIGITS &&
           strcmp(name + KEY_DIGITS, kind->suffix) == 0;
}

/* A temporary file that nobody has written to for a day was left by a process that was killed. */
static void take_temp_file(listing *self, const char *path)
{
    evict_file(path, days_ago(1));
    self->record.stamp = (kei_stamp){ 0 };
}

static void take_name(void *context, const char *name, kei_file_kind listed)
{
    listing *self = context;
    const bucket_kind *kind = kind_of(self->bucket);
    kei_path path;
    kei_path_join(&path, self->folder, name);
    if (kei_starts_with(name, KEI_TEMP_FILE_PREFIX))
        take_temp_file(self, path.text);
    entry found = { .bucket = self->bucket };
    if (listed == KEI_FILE_LINK || !is_entry_name(name, kind) ||
        !kind->examine(path.text, &found.bytes, &found.used))
        return;
    snprintf(found.name, sizeof found.name, "%s", name);
    self->record.bytes += found.bytes;
    if (self->trimmer->entries)
        KEI_PUSH(self->trimmer->entries, found);
}

static void measure_bucket(trimmer *self, uint32_t bucket)
{
    bucket_record *record = &self->size_index.buckets[bucket];
    char name[NAME_SIZE];
    kei_stamp stamp;
    if (kei_file_stat_in(&self->root, name_of(bucket, name), &stamp) != KEI_FILE_FOLDER) {
        *record = (bucket_record){ 0 };
        return;
    }
    if (!self->entries && kei_stamp_equal(&stamp, &record->stamp))
        return;

    kei_path path;
    listing list = { .trimmer = self, .bucket = bucket, .folder = path_of(self, bucket, &path) };
    if (kei_stamp_stabilise(&stamp))
        list.record.stamp = stamp;
    if (kei_folder_list(list.folder, take_name, &list, NULL) != KE_OK)
        list.record.stamp = (kei_stamp){ 0 };
    *record = list.record;
}

static uint64_t measure(trimmer *self)
{
    uint64_t total = 0;
    for (uint32_t bucket = 0; bucket < BUCKET_COUNT; bucket++) {
        measure_bucket(self, bucket);
        total += self->size_index.buckets[bucket].bytes;
    }
    return total;
}

/* The size index ------------------------------------------------------------------------------- */

static uint64_t checksum_of(const size_index *sizes)
{
    return XXH3_64bits(sizes->buckets, sizeof sizes->buckets);
}

static void load_size_index(const char *path, size_index *sizes)
{
    kei_file file;
    if (kei_file_open(&file, path, NULL, NULL) != KE_OK ||
        kei_file_read_at(&file, 0, sizes, sizeof *sizes, NULL) != KE_OK ||
        sizes->checksum != checksum_of(sizes))
        memset(sizes, 0, sizeof *sizes);
    kei_file_close(&file, NULL);
}

static ke_status save_size_index(const char *path, size_index *sizes, ke_error *err)
{
    sizes->checksum = checksum_of(sizes);
    return kei_file_save(path, (ke_bytes){ (const uint8_t *)sizes, sizeof *sizes }, err);
}

/* Evicting ------------------------------------------------------------------------------------ */

static int compare_uses(const void *first, const void *second)
{
    const entry *a = first;
    const entry *b = second;
    return a->used != b->used ? (a->used > b->used) - (a->used < b->used)
                              : strcmp(a->name, b->name);
}

static bool evict(const trimmer *self, const entry *victim)
{
    kei_path path;
    kei_path_join(&path, path_of(self, victim->bucket, &path), victim->name);
    return kind_of(victim->bucket)->evict(path.text, victim->used);
}

static void shrink(trimmer *self, uint64_t goal)
{
    kei_buffer list = { 0 };
    self->entries = &list;
    uint64_t total = measure(self);
    self->entries = NULL;
    entry *entries = KEI_ITEMS(&list, entry);
    const size_t count = KEI_LENGTH(&list, entry);
    kei_sort(entries, count, sizeof *entries, compare_uses);
    for (size_t i = 0; i < count && total > goal; i++) {
        if (evict(self, &entries[i]))
            total -= entries[i].bytes;
    }
    kei_buffer_free(&list);
    measure(self);
}

/* One process at a time, or each would remove the whole excess. A fifth is left free, so that the
 * next runs need not list everything again. */
static void shrink_in_turn(trimmer *self, uint64_t limit)
{
    kei_path marker;
    kei_file lock;
    int holder;
    kei_path_join(&marker, self->root.path, KEI_MARKER_FILE);
    if (kei_lock_take(&lock, marker.text, false, &holder, NULL) != KE_OK)
        return;
    shrink(self, limit - limit / 5);
    kei_file_close(&lock, NULL);
}

ke_status kei_cache_trim(const char *folder, ke_error *err)
{
    const char *text = getenv("KE_ASSETS_CACHE_LIMIT");
    uint64_t limit = DEFAULT_LIMIT;
    if (text && *text && !kei_parse_size(text, &limit))
        return kei_fail(err, KE_ERR_CONFIG,
                        "KE_ASSETS_CACHE_LIMIT takes a size such as 20G, or 0 for no limit, not "
                        "\"%.100s\"",
                        text);
    trimmer self = { 0 };
    if (limit == 0 || kei_folder_open(&self.root, folder, NULL) != KE_OK)
        return KE_OK;
    kei_path path;
    load_size_index(kei_path_join(&path, folder, SIZE_INDEX_FILE), &self.size_index);
    if (measure(&self) > limit)
        shrink_in_turn(&self, limit);
    kei_file_close(&self.root, NULL);
    return save_size_index(path.text, &self.size_index, err);
}
