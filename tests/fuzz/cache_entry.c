/* What comes out of a cache, local or remote, with its checksums made right. The first byte says
 * what the rest is: a pack of chunks; or a u16 size, that many bytes of blobs and a job's record,
 * which a whole cook then finds in place of a real entry. */
#include "tests/support/fuzz.h"
#include "tests/support/small_tree.h"

#include "base/hash.h"
#include "base/json.h"
#include "base/text.h"
#include "os/folder.h"
#include "pack/chunk_cache.h"

#include <stdlib.h>

enum {
    IS_ANALYSIS = 1 << 0,
    KEEPS_QUERIES = 1 << 1, /* whose answers a fuzzer rarely gets right */
    KEEPS_HASHES = 1 << 2,  /* of its blobs, right or wrong */
    IS_PACK = 1 << 3,
};

/* One of a.job's real entries. */
typedef struct target {
    ke_hash key;
    kei_path path;
    ke_bytes bytes;
} target;

static kei_pipeline *pipeline;
static kei_arena lasting;
static target targets[KEI_PHASE_COUNT];
static ke_bytes clean_manifest;

static ke_bytes load(kei_arena *arena, const char *name)
{
    kei_path path;
    ke_bytes bytes;
    FUZZ_REQUIRE(kei_file_load(arena, small_tree_path(&path, name), &bytes, NULL) == KE_OK);
    return bytes;
}

static void replace(const char *path, ke_bytes bytes)
{
    /* Removed first: some file systems sync a file that replaces another. */
    FUZZ_REQUIRE(kei_file_remove(path, NULL) == KE_OK);
    FUZZ_REQUIRE(kei_file_save(path, bytes, NULL) == KE_OK);
}

static void note_entry(void *unused, const char *name, kei_file_kind kind)
{
    (void)unused;
    (void)kind;
    ke_hash key;
    kei_entry entry;
    FUZZ_REQUIRE(kei_hex_parse(name, key.bytes, sizeof key));
    FUZZ_REQUIRE(kei_cache_get(&pipeline->cache, key, &lasting, &entry) == KE_OK);
    if (entry.record->use_count > 0 || entry.record->child_count > 0) {
        target *found = &targets[entry.record->use_count > 0 ? KEI_PHASE_ANALYSE : KEI_PHASE_COOK];
        found->key = key;
        kei_cache_path(&pipeline->cache, key, &found->path);
        FUZZ_REQUIRE(kei_file_load(&lasting, found->path.text, &found->bytes, NULL) == KE_OK);
    }
    kei_entry_close(&entry);
}

static void note_shelf(void *jobs, const char *name, kei_file_kind kind)
{
    (void)kind;
    kei_path path;
    kei_folder_list(kei_path_join(&path, jobs, name), note_entry, NULL, NULL);
}

static void set_up(void)
{
    pipeline = small_tree_open((kei_listener){ 0 });
    FUZZ_REQUIRE(small_tree_cook() == KE_OK);
    clean_manifest = load(&lasting, "out/" KEI_MANIFEST_FILE);
    kei_path jobs;
    kei_folder_list(small_tree_path(&jobs, "cache/jobs"), note_shelf, jobs.text, NULL);
    FUZZ_REQUIRE(targets[KEI_PHASE_ANALYSE].bytes.data && targets[KEI_PHASE_COOK].bytes.data);
}

/* Entries ------------------------------------------------------------------------------------- */

static void mend_blob(kei_blob *blob, ke_bytes blobs)
{
    if (kei_range_fits(blob->offset, blob->size, blobs.size))
        blob->hash = kei_hash_of(blobs.data + blob->offset, blob->size);
}

static void write_again(kei_buffer *out, const kei_record *record, ke_bytes blobs, uint8_t mode)
{
    for (size_t i = 0; mode & KEEPS_QUERIES && i < record->query_count; i++)
        kei_record_query(out, &record->queries[i]);
    for (size_t i = 0; i < record->message_count; i++)
        kei_record_message(out, &record->messages[i]);
    for (size_t i = 0; i < record->use_count; i++)
        kei_record_use(out, &record->uses[i]);
    for (size_t i = 0; i < record->product_count; i++) {
        if (!(mode & KEEPS_HASHES))
            mend_blob(&record->products[i].blob, blobs);
        kei_record_product(out, &record->products[i]);
    }
    for (size_t i = 0; i < record->child_count; i++) {
        if (!(mode & KEEPS_HASHES))
            mend_blob(&record->children[i].blob, blobs);
        kei_record_child(out, &record->children[i]);
    }
}

/* Gives whether the cache takes it for a sound one. */
static bool plant(const target *place, ke_bytes blobs, kei_buffer *record, kei_arena *arena)
{
    kei_file file;
    kei_entry entry;
    FUZZ_REQUIRE(kei_file_remove(place->path.text, NULL) == KE_OK);
    FUZZ_REQUIRE(kei_file_create(&file, place->path.text, NULL) == KE_OK);
    FUZZ_REQUIRE(kei_file_write(&file, blobs.data, blobs.size, NULL) == KE_OK);
    FUZZ_REQUIRE(kei_entry_finish(&file, place->key, record, NULL) == KE_OK);
    kei_file_close(&file, NULL);
    const bool sound = kei_cache_get(&pipeline->cache, place->key, arena, &entry) == KE_OK &&
                       kei_entry_is_intact(&entry);
    kei_entry_close(&entry);
    return sound;
}

static void check_manifest(kei_arena *arena, ke_bytes text)
{
    kei_json *root;
    FUZZ_REQUIRE(kei_utf8_valid_length(text.data, text.size) == text.size);
    FUZZ_REQUIRE(kei_json_parse(arena, text, &root, NULL) == KE_OK);
    const size_t count = kei_pipeline_cooked(pipeline)->asset_count;
    FUZZ_REQUIRE(kei_json_member(root, "assets")->count == count);
}

static void cook_with(const target *place, ke_bytes blobs, kei_buffer *record, kei_arena *arena)
{
    kei_path state;
    const bool sound = plant(place, blobs, record, arena);
    FUZZ_REQUIRE(kei_file_remove(small_tree_path(&state, "out/" KEI_STATE_FILE), NULL) == KE_OK);
    small_tree_cook();
    const ke_bytes manifest = load(arena, "out/" KEI_MANIFEST_FILE);
    check_manifest(arena, manifest);
    FUZZ_REQUIRE(small_tree_is_whole());
    if (sound)
        fuzz_accept();
    else
        FUZZ_REQUIRE(strcmp((const char *)manifest.data, (const char *)clean_manifest.data) == 0);
    replace(place->path.text, place->bytes);
}

static void try_entry(kei_reader in, uint8_t mode)
{
    const size_t blobs_size = kei_read_u16(&in);
    const ke_bytes blobs = { kei_read_bytes(&in, blobs_size), blobs_size };
    kei_arena arena = { 0 };
    const kei_record *record =
        in.failed ? NULL : kei_record_parse(&arena, (ke_bytes){ in.at, in.left });
    if (record) {
        kei_buffer mended = { 0 };
        write_again(&mended, record, blobs, mode);
        FUZZ_REQUIRE(kei_record_parse(&arena, kei_buffer_bytes(&mended)));
        cook_with(&targets[mode & IS_ANALYSIS ? KEI_PHASE_ANALYSE : KEI_PHASE_COOK], blobs, &mended,
                  &arena);
        kei_buffer_free(&mended);
    }
    kei_arena_free(&arena);
}

/* Packs --------------------------------------------------------------------------------------- */

/* As lib/pack/chunk_cache.c lays it out. A pack ends with these, and then with their count. */
typedef struct pack_record {
    ke_hash key;
    uint8_t checksum[8];
    uint8_t note[8];
    uint8_t offset[4];
    uint8_t size[4];
    uint8_t record_checksum[8];
} pack_record;

static pack_record *mend_pack(uint8_t *pack, size_t size, size_t *count)
{
    const size_t end = size - sizeof(uint64_t);
    *count = KEI_MIN(kei_load_u64(pack + end), end / sizeof(pack_record));
    pack_record *records = (pack_record *)(pack + end) - *count;
    for (pack_record *record = records; record < records + *count; record++) {
        const uint32_t offset = kei_load_u32(record->offset);
        const uint32_t length = kei_load_u32(record->size);
        if (kei_range_fits(offset, length, size))
            kei_store_u64(record->checksum, XXH3_64bits(pack + offset, length));
        kei_store_u64(record->record_checksum,
                      XXH3_64bits(record, offsetof(pack_record, record_checksum)));
    }
    return records;
}

static bool reads_value(kei_chunk_cache *cache, ke_hash key, size_t pack_size)
{
    kei_cached_value value;
    if (!kei_chunk_cache_find(cache, key, &value))
        return false;
    FUZZ_REQUIRE(value.size <= pack_size);
    uint8_t *bytes = fuzz_copy(NULL, 0, value.size);
    const bool read = kei_chunk_cache_read(cache, key, bytes);
    FUZZ_REQUIRE(!read || XXH3_64bits(bytes, value.size) == value.checksum);
    free(bytes);
    return read;
}

static void try_pack(ke_bytes input)
{
    uint8_t *pack = fuzz_copy(input.data, input.size, 0);
    size_t count = 0;
    const pack_record *records =
        input.size >= sizeof(uint64_t) ? mend_pack(pack, input.size, &count) : NULL;
    kei_path path;
    FUZZ_REQUIRE(kei_folder_make(small_tree_path(&path, "cache/chunks"), NULL) == KE_OK);
    replace(small_tree_path(&path, "cache/chunks/0.pack"), (ke_bytes){ pack, input.size });

    kei_chunk_cache *cache = kei_chunk_cache_open(kei_pipeline_cache(pipeline), NULL);
    FUZZ_REQUIRE(cache);
    size_t read = 0;
    for (size_t i = 0; i < count; i++)
        read += reads_value(cache, records[i].key, input.size);
    kei_chunk_cache_close(cache);
    if (count > 0 && read == count)
        fuzz_accept();
    free(pack);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!pipeline)
        set_up();
    kei_reader in = kei_reader_from((ke_bytes){ data, size });
    const uint8_t mode = kei_read_u8(&in);
    if (mode & IS_PACK)
        try_pack((ke_bytes){ in.at, in.left });
    else
        try_entry(in, mode);
    return 0;
}
