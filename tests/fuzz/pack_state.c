/* What `bundle` keeps between runs: a list of written files, or else a pack of the chunk cache. */
#include "tests/support/fuzz.h"
#include "tests/support/fuzz_folder.h"
#include "tests/support/packed.h"

#include "base/hash.h"
#include "formats/bundle_state.h"
#include "os/folder.h"
#include "pack/write.h"
#include "pack/written_files.h"

#include <stdlib.h>

/* Ledgers ------------------------------------------------------------------------------------- */

/* Files are deleted by these names. */
static void check_name(const char *name)
{
    kei_path wrapped;
    FUZZ_REQUIRE(name[0] != '\0' && name[0] != '/');
    FUZZ_REQUIRE(!strstr(kei_path_join(&wrapped, "folder", name), "/.."));
}

static void check_written_files(uint8_t *data, size_t size)
{
    const ke_hash hash = kei_hash_of(data, size - sizeof hash);
    memcpy(data + size - sizeof hash, &hash, sizeof hash);

    kei_arena arena = { 0 };
    kei_path path;
    kei_written_files written;
    kei_written_files_load(&written, &arena, fuzz_save(&path, "ledger", (ke_bytes){ data, size }));
    for (size_t i = 0; i < kei_written_files_count(&written); i++) {
        const kei_written_file *line = kei_written_files_at(&written, i);
        check_name(line->name);
        FUZZ_REQUIRE(kei_written_files_find(&written, line->name) == line);
        fuzz_accept();
    }
    kei_written_files_free(&written);
    kei_arena_free(&arena);
}

/* Packs --------------------------------------------------------------------------------------- */

/* Gives how many records there are, and the first in `out`. */
static size_t mend_pack(uint8_t *data, size_t size, const keb_pack_record **out)
{
    const size_t tail = size - sizeof(uint64_t);
    const uint64_t count = size < sizeof(uint64_t) ? 0 : kei_load_u64(data + tail);
    if (count == 0 || count > tail / sizeof(keb_pack_record))
        return 0;
    keb_pack_record *records = (keb_pack_record *)(data + tail) - count;
    for (keb_pack_record *record = records; record < records + count; record++) {
        const uint32_t offset = kei_load_u32(record->offset);
        const uint32_t length = kei_load_u32(record->size);
        if (kei_range_fits(offset, length, size))
            kei_store_u64(record->checksum, XXH3_64bits(data + offset, length));
        kei_store_u64(record->record_checksum,
                      XXH3_64bits(record, offsetof(keb_pack_record, record_checksum)));
    }
    *out = records;
    return (size_t)count;
}

static bool gives_value(kei_chunk_cache *cache, const keb_pack_record *record)
{
    ke_hash key;
    kei_cached_value value;
    memcpy(&key, record->key, sizeof key);
    if (!kei_chunk_cache_find(cache, key, &value))
        return false;
    uint8_t *bytes = fuzz_copy(NULL, 0, value.size);
    const bool is_read = kei_chunk_cache_read(cache, key, bytes);
    FUZZ_REQUIRE(!is_read || XXH3_64bits(bytes, value.size) == value.checksum);
    free(bytes);
    return is_read;
}

static packed build;

static void free_build(void)
{
    packed_free(&build);
}

/* The assets that the seeds were packed from, so that their cuts and chunks are asked for. */
static void make_build(void)
{
    const size_t size = 260 << 10;
    packed_add_text(&build, "one", "one");
    packed_add(&build, "zeros", kei_arena_alloc(&build.arena, size, 1), size);
    packed_write(&build, NULL);
    FUZZ_REQUIRE(atexit(free_build) == 0);
}

static void write_bundle(kei_chunk_cache *cache)
{
    if (build.result.file_count == 0)
        make_build();
    const kei_planned_bundle *plan = build.result.files[0].bundle;
    const kei_index index = { .cooked = &build.cooked,
                              .rows = plan->rows,
                              .row_count = plan->row_count };
    kei_packer packer = { &build.cooked, cache, KEI_PACK_DEFAULT, .threads = 1 };
    kei_file file;
    FUZZ_REQUIRE(kei_file_create_in_memory(&file, NULL) == KE_OK);
    kei_write_bundle(&packer, &index, &file, NULL, NULL);
    kei_file_close(&file, NULL);
}

static void check_pack(uint8_t *data, size_t size)
{
    const keb_pack_record *records = NULL;
    const size_t count = mend_pack(data, size, &records);
    kei_path path;
    fuzz_save(&path, "chunks/input.pack", (ke_bytes){ data, size });

    kei_chunk_cache *cache = kei_chunk_cache_open(fuzz_folder(), NULL);
    FUZZ_REQUIRE(cache);
    size_t given = 0;
    for (size_t i = 0; i < count; i++)
        given += gives_value(cache, &records[i]);
    if (given > 0)
        write_bundle(cache);
    if (given > 0 && given == count)
        fuzz_accept();
    kei_chunk_cache_close(cache);
    kei_folder_remove_tree(kei_path_join(&path, fuzz_folder(), "chunks"), NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const size_t magic_size = strlen(KEB_WRITTEN_FILES_MAGIC);
    uint8_t *copy = fuzz_copy(data, size, 0);
    if (size >= magic_size + sizeof(ke_hash) &&
        memcmp(data, KEB_WRITTEN_FILES_MAGIC, magic_size) == 0)
        check_written_files(copy, size);
    else
        check_pack(copy, size);
    free(copy);
    return 0;
}
