/* A file is named by its hash and is never rewritten, so one that is read in pieces is checked only
 * before the first. */
#include "runtime/bundle/folder.h"

#include "runtime/memory.h"

#include <stdio.h>
#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

enum {
    PATH_LIMIT = 4096,
    PIECE_SIZE = 256 << 10,
};

static ke_status compare_hashes(XXH128_hash_t found, const uint8_t *expected, ke_error *err)
{
    XXH128_canonical_t digest;
    XXH128_canonicalFromHash(&digest, found);
    if (memcmp(digest.digest, expected, sizeof digest.digest) != 0)
        return kei_fail(err, KE_ERR_CORRUPT, "the file is damaged: it does not match its hash");
    return KE_OK;
}

static ke_status check_file(const ke_bundle *bundle, const kei_os_file *file, const uint8_t *hash,
                            ke_error *err)
{
    uint8_t *piece = kei_allocate(&bundle->allocator, PIECE_SIZE);
    if (!piece)
        return kei_fail_memory(err);
    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_128bits_reset(&state);
    ke_status status = KE_OK;
    for (uint64_t done = 0; done < file->size && status == KE_OK; done += PIECE_SIZE) {
        const size_t size = (size_t)KEI_MIN(file->size - done, (uint64_t)PIECE_SIZE);
        status = kei_os_read(file, done, piece, size, err);
        if (status == KE_OK)
            XXH3_128bits_update(&state, piece, size);
    }
    kei_release(&bundle->allocator, piece, PIECE_SIZE);
    return status == KE_OK ? compare_hashes(XXH3_128bits_digest(&state), hash, err) : status;
}

static ke_status check_file_once(const ke_bundle *bundle, uint32_t row, const kei_os_file *file,
                                 const uint8_t *hash, ke_error *err)
{
    kei_bundle_state *state = bundle->state;
    kei_mutex_lock(&state->lock);
    if (!state->checked_files)
        state->checked_files =
            kei_allocate_zeroed(&bundle->allocator, kei_bit_set_size(bundle->row_count));
    atomic_uint *checked = state->checked_files;
    kei_mutex_unlock(&state->lock);
    if (!checked)
        return kei_fail_memory(err);
    if (kei_bit_is_set(checked, row))
        return KE_OK;
    const ke_status status = check_file(bundle, file, hash, err);
    if (status == KE_OK)
        kei_bit_set(checked, row);
    return status;
}

static bool spell_path(char path[PATH_LIMIT], const ke_bundle *bundle, const uint8_t *hash,
                       const char *extension)
{
    char hex[2 * sizeof(ke_hash) + 1];
    kei_hex_spell(hex, hash, sizeof(ke_hash));
    const int length = snprintf(path, PATH_LIMIT, "%.*sfiles/%.2s/%s.%s", (int)bundle->folder_size,
                                bundle->path, hex, hex, extension);
    return length > 0 && length < PATH_LIMIT;
}

ke_status kei_folder_entry_read(kei_query *query, uint32_t row, uint64_t offset, void *dst,
                                size_t size)
{
    const keb_entry *entry = kei_query_record(query, KEB_ENTRIES, row);
    const uint8_t *hash = kei_query_record(query, KEB_HASHES, row);
    const char *extension = kei_query_text(query, (uint64_t)kei_load_u32(entry->type) + 1);
    char path[PATH_LIMIT];
    if (query->bundle->lacks_files)
        kei_query_fail(query, KE_ERR_UNSUPPORTED, "the catalog was opened without its folder");
    if (!spell_path(path, query->bundle, hash, extension))
        kei_query_fail(query, KE_ERR_LIMIT, "the path of a cooked file is too long");
    if (!kei_query_expect(query, !strpbrk(extension, "/\\")))
        return kei_query_finish(query);

    ke_error *err = query->err;
    kei_os_file file;
    ke_status status = kei_os_open(&file, path, err);
    if (status == KE_OK && file.size != kei_load_u64(entry->size))
        status = kei_fail(err, KE_ERR_CORRUPT, "the file is damaged: it has the wrong size");
    if (status == KE_OK && size < file.size)
        status = check_file_once(query->bundle, row, &file, hash, err);
    if (status == KE_OK)
        status = kei_os_read(&file, offset, dst, size, err);
    if (status == KE_OK && size == file.size)
        status = compare_hashes(XXH3_128bits(dst, size), hash, err);
    kei_os_close(&file);

    /* The asset exists, though its file does not. */
    if (status == KE_ERR_NOT_FOUND || status == KE_ERR_TYPE)
        status = kei_fail(err, KE_ERR_CORRUPT,
                          "the cooked file is missing; after a cook, open the folder again");
    if (status != KE_OK)
        kei_error_prefix(err, "%s", path);
    return status;
}
