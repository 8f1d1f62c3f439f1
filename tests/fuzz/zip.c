/* A ZIP file as a mount: each of its files is loaded, and read as a stream. */
#include "tests/support/fuzz.h"

#include <ke/assets.h>

#include "runtime/bytes.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* The fields of a file's record in the central directory, and of its local header. */
enum {
    RECORD_METHOD = 10,
    RECORD_CRC = 16,
    RECORD_STORED_SIZE = 20,
    RECORD_NAME_LENGTH = 28,
    RECORD_HEADER = 42,
    RECORD_SIZE = 46,
    HEADER_CRC = 14,
    HEADER_NAME_LENGTH = 26,
    HEADER_EXTRA_LENGTH = 28,
    HEADER_SIZE = 30,
};

enum {
    FILE_LIMIT = 12,
    BLOCK_LIMIT = 1 << 20, /* a file may claim any size, and the game's allocator is the judge */
};

static void *allocate(void *user, size_t size)
{
    (void)user;
    return size <= BLOCK_LIMIT ? malloc(size) : NULL;
}

static void release(void *user, void *block, size_t size)
{
    (void)user;
    fuzz_touch((const uint8_t *)block + size - 1, 1);
    free(block);
}

static uint32_t crc_of(const uint8_t *data, size_t size)
{
    static uint32_t table[256];
    for (uint32_t byte = 0; !table[255]; byte++) {
        table[byte] = byte;
        for (int bit = 0; bit < 8; bit++)
            table[byte] = table[byte] >> 1 ^ (table[byte] & 1) * 0xedb88320;
    }
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < size; i++)
        crc = crc >> 8 ^ table[(crc ^ data[i]) & 255];
    return ~crc;
}

/* Only a file that is stored as it is can be given its checksum again. */
static void mend(uint8_t *zip, size_t size, uint8_t *record)
{
    const uint32_t header = kei_load_u32(record + RECORD_HEADER);
    const uint32_t length = kei_load_u32(record + RECORD_STORED_SIZE);
    if (kei_load_u16(record + RECORD_METHOD) != 0 || !kei_range_fits(header, HEADER_SIZE, size))
        return;
    const size_t start = header + HEADER_SIZE + kei_load_u16(zip + header + HEADER_NAME_LENGTH) +
                         kei_load_u16(zip + header + HEADER_EXTRA_LENGTH);
    if (!kei_range_fits(start, length, size))
        return;
    const uint32_t crc = crc_of(zip + start, length);
    kei_store_u32(record + RECORD_CRC, crc);
    kei_store_u32(zip + header + HEADER_CRC, crc);
}

/* Mends the files, and gives two ids for each: that of its name, and of what it is a product of. */
static size_t prepare(uint8_t *zip, size_t size, ke_id ids[2 * FILE_LIMIT])
{
    size_t count = 0;
    uint8_t *record = zip;
    for (; count < 2 * FILE_LIMIT; record += RECORD_SIZE) {
        record = memmem(record, (size_t)(zip + size - record), "PK\1\2", 4);
        if (!record || zip + size - record < RECORD_SIZE)
            break;
        mend(zip, size, record);
        char name[256] = "";
        const size_t room = KEI_MIN((size_t)(zip + size - record) - RECORD_SIZE, sizeof name - 1);
        memcpy(name, record + RECORD_SIZE,
               KEI_MIN(kei_load_u16(record + RECORD_NAME_LENGTH), room));
        ids[count++] = ke_id_of(name);
        if (strrchr(name, '.'))
            *strrchr(name, '.') = '\0';
        ids[count++] = ke_id_of(name);
    }
    return count;
}

/* Backwards, so that each read needs another cursor. `whole` is NULL unless the asset loaded. */
static void read_pieces(ke_assets *assets, ke_id id, const ke_bytes *whole)
{
    ke_stream *stream = ke_stream_open(assets, id, NULL);
    FUZZ_REQUIRE(stream || !whole);
    if (!stream)
        return;
    const uint64_t size = KEI_MIN(ke_stream_size(stream), BLOCK_LIMIT);
    const uint64_t offsets[] = { size - size / 8, size / 4 };
    for (size_t i = 0; i < KEI_COUNT(offsets); i++) {
        uint8_t piece[64];
        const size_t length = (size_t)KEI_MIN(size - offsets[i], sizeof piece);
        const ke_status status = ke_stream_read_at(stream, offsets[i], piece, length, NULL);
        if (whole && whole->size == size)
            FUZZ_REQUIRE(status == KE_OK && memcmp(piece, whole->data + offsets[i], length) == 0);
    }
    ke_stream_close(stream);
}

/* Gives whether it loaded, or is not there at all. */
static bool load(ke_assets *assets, ke_id id)
{
    ke_error err;
    ke_asset_info info;
    const ke_handle handle = ke_assets_load(assets, KE_TYPE_ANY, id);
    const ke_status status = ke_assets_wait(assets, handle, &err);
    FUZZ_REQUIRE(ke_assets_describe(assets, handle, &info) == KE_OK);
    fuzz_touch_text(info.name);
    fuzz_touch(info.bytes.data, info.bytes.size);
    read_pieces(assets, id, status == KE_OK ? &info.bytes : NULL);
    ke_assets_release(assets, handle);
    return status == KE_OK || status == KE_ERR_NOT_FOUND;
}

static void load_all(const char *path, const ke_id *ids, size_t count)
{
    const ke_allocator allocator = { allocate, release, NULL };
    const ke_assets_desc desc = { .struct_size = sizeof desc,
                                  .allocator = &allocator,
                                  .texture_size = 4,
                                  .flags = KE_ASSETS_NO_THREADS };
    ke_error err;
    ke_assets *assets = ke_assets_create(&desc, &err);
    FUZZ_REQUIRE(assets);
    if (ke_assets_mount_zip(assets, path, &err)) {
        bool all_loaded = true;
        for (size_t i = 0; i < count; i++)
            all_loaded &= load(assets, ids[i]);
        if (all_loaded && ke_assets_statistics(assets, KE_TYPE_ANY).loaded > 0)
            fuzz_accept();
    } else {
        FUZZ_REQUIRE(strstr(err.message, path));
    }
    FUZZ_REQUIRE(ke_assets_destroy(assets) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    ke_id ids[2 * FILE_LIMIT];
    uint8_t *zip = fuzz_copy(data, size, 0);
    const size_t count = prepare(zip, size, ids);
    const int file = memfd_create("zip", 0);
    FUZZ_REQUIRE(file >= 0 && write(file, zip, size) == (ssize_t)size);
    free(zip);

    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    load_all(path, ids, count);
    close(file);
    return 0;
}
