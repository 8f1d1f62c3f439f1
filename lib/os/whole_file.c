/* The part of file.h that reads, compares and hashes whole files. */
#include "os/file.h"

#include "base/hash.h"
#include "runtime/bytes.h"
#include "runtime/error.h"

ke_status kei_file_load(kei_arena *arena, const char *path, ke_bytes *out, ke_error *err)
{
    kei_file file;
    kei_stamp stamp;
    ke_status status = kei_file_open(&file, path, &stamp, err);
    if (status != KE_OK)
        return status;
    uint8_t *data = kei_arena_alloc(arena, stamp.size + KEI_FILE_PADDING, 1);
    status = data ? kei_file_read_at(&file, 0, data, stamp.size, err) : kei_fail_memory(err);
    kei_file_close(&file, NULL);
    *out = (ke_bytes){ data, stamp.size };
    return status;
}

ke_status kei_file_map(const char *path, ke_bytes *out, ke_error *err)
{
    *out = (ke_bytes){ 0 };
    kei_file file;
    ke_status status = kei_file_open(&file, path, NULL, err);
    if (status == KE_OK)
        status = kei_file_map_open(&file, out, err);
    kei_file_close(&file, NULL);
    return status;
}

bool kei_file_peek(const char *path, char *start, size_t size)
{
    memset(start, 0, size);
    kei_stamp stamp;
    if (kei_file_stat(path, &stamp) != KEI_FILE_REGULAR || stamp.size == 0)
        return false;
    kei_file file;
    if (kei_file_open(&file, path, NULL, NULL) == KE_OK)
        kei_file_read_at(&file, 0, start, KEI_MIN(stamp.size, size - 1), NULL);
    kei_file_close(&file, NULL);
    return true;
}

bool kei_file_holds(const char *path, ke_bytes bytes)
{
    kei_file file;
    kei_stamp stamp;
    bool same = kei_file_open(&file, path, &stamp, NULL) == KE_OK && stamp.size == bytes.size;
    uint8_t piece[64 << 10];
    for (size_t at = 0; same && at < bytes.size; at += sizeof piece) {
        const size_t size = KEI_MIN(sizeof piece, bytes.size - at);
        same = kei_file_read_at(&file, at, piece, size, NULL) == KE_OK &&
               memcmp(piece, bytes.data + at, size) == 0;
    }
    kei_file_close(&file, NULL);
    return same;
}

bool kei_files_are_equal(const char *a, const char *b)
{
    ke_bytes mapping;
    const bool same = kei_file_map(a, &mapping, NULL) == KE_OK && kei_file_holds(b, mapping);
    kei_file_unmap(&mapping);
    return same;
}

ke_status kei_file_hash(const kei_file *file, uint64_t size, const kei_file *copy, ke_hash *out,
                        ke_error *err)
{
    kei_hasher hasher;
    kei_hasher_start(&hasher);
    uint8_t piece[128 << 10];
    ke_status status = KE_OK;
    for (uint64_t at = 0; status == KE_OK && at < size; at += sizeof piece) {
        const size_t count = KEI_MIN(sizeof piece, size - at);
        status = kei_file_read_at(file, at, piece, count, err);
        if (status == KE_OK)
            kei_hasher_add(&hasher, piece, count);
        if (status == KE_OK && copy)
            status = kei_file_write(copy, piece, count, err);
    }
    *out = kei_hasher_result(&hasher);
    return status;
}

bool kei_file_hash_whole(const char *path, ke_hash *out)
{
    kei_file file;
    kei_stamp stamp;
    const bool readable = kei_file_open(&file, path, &stamp, NULL) == KE_OK &&
                          kei_file_hash(&file, stamp.size, NULL, out, NULL) == KE_OK;
    kei_file_close(&file, NULL);
    return readable;
}

bool kei_file_has_hash(const char *path, ke_hash hash)
{
    ke_hash found;
    return kei_file_hash_whole(path, &found) && kei_hash_equal(found, hash);
}
