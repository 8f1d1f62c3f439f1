/* A pool that is an archive lies unpacked in CACHE/.pools/<hash of the archive>. Beside it, a note
 * named after the archive's path has its stamp and that hash, which spares reading it each time.
 * The folder is hidden because it may be made before the cache has its marker. */
#include "archive/unpack.h"

#include "base/hash.h"
#include "os/folder.h"
#include "os/lock.h"
#include "os/sync.h"
#include "runtime/error.h"

#define POOLS_FOLDER ".pools"

typedef struct note {
    kei_stamp stamp;
    ke_hash hash;
} note;

static const char *path_of(kei_path *out, const char *pools, ke_hash hash, const char *suffix)
{
    char name[sizeof(kei_hash_text) + 8];
    stpcpy(stpcpy(name, kei_hash_to_text(hash).text), suffix);
    return kei_path_join(out, pools, name);
}

static ke_status hash_archive(const char *pools, const char *archive, kei_arena *arena, note *out,
                              ke_error *err)
{
    kei_path real;
    kei_file file = { 0 };
    ke_status status = kei_path_resolve(&real, archive, err);
    if (status == KE_OK)
        status = kei_file_open(&file, archive, &out->stamp, err);
    if (status != KE_OK)
        return status;

    kei_path path;
    ke_bytes known = { 0 };
    path_of(&path, pools, kei_hash_of(real.text, strlen(real.text)), ".note");
    if (kei_file_load(arena, path.text, &known, NULL) == KE_OK && known.size == sizeof *out &&
        memcmp(known.data, &out->stamp, sizeof out->stamp) == 0) {
        memcpy(out, known.data, sizeof *out);
    } else {
        const bool stable = kei_stamp_stabilise(&out->stamp);
        status = kei_file_hash(&file, out->stamp.size, NULL, &out->hash, err);
        if (status == KE_OK && stable)
            kei_file_save(path.text, (ke_bytes){ (const uint8_t *)out, sizeof *out }, NULL);
    }
    kei_file_close(&file, NULL);
    return status;
}

static ke_status unpack_whole(const char *pools, const char *archive, const note *expected,
                              const char *folder, ke_error *err)
{
    kei_path draft;
    const kei_unpack_request request = {
        .pack = archive,
        .folder = path_of(&draft, pools, expected->hash, ".draft"),
        .remedy = "unpack it, and make that folder the pool",
    };
    kei_unpacked unpacked = { 0 };
    ke_status status = kei_folder_remove_tree(draft.text, err);
    if (status == KE_OK)
        status = kei_unpack(&request, &unpacked, err);
    if (status == KE_OK && !kei_file_has_stamp("", archive, &expected->stamp))
        status = kei_fail(err, KE_ERR_BUSY, "%s: it changed while it was being read", archive);
    if (status == KE_OK)
        status = kei_folder_sync_tree(draft.text, err);
    if (status == KE_OK)
        status = kei_file_rename(draft.text, folder, err);
    kei_folder_remove_tree(draft.text, NULL);
    kei_unpacked_free(&unpacked);
    return status;
}

static ke_status unpack_once(const char *pools, const char *archive, const note *expected,
                             const char *folder, ke_error *err)
{
    kei_path path;
    kei_file lock;
    kei_file_create(&lock, path_of(&path, pools, expected->hash, ".lock"), NULL);
    kei_file_close(&lock, NULL);
    int holder;
    ke_status status = kei_lock_take(&lock, path.text, true, &holder, err);
    if (status == KE_OK && kei_file_stat(folder, NULL) != KEI_FILE_FOLDER)
        status = unpack_whole(pools, archive, expected, folder, err);
    kei_file_close(&lock, NULL);
    return status;
}

ke_status kei_unpack_pool(void *cache_folder, const char *archive, kei_arena *arena,
                          const char **folder, ke_error *err)
{
    if (!cache_folder)
        return kei_fail(err, KE_ERR_CONFIG, "%s: it needs a cache; set KE_ASSETS_CACHE", archive);
    kei_path pools;
    note found;
    ke_status status = kei_folder_make(kei_path_join(&pools, cache_folder, POOLS_FOLDER), err);
    if (status == KE_OK)
        status = hash_archive(pools.text, archive, arena, &found, err);
    if (status != KE_OK)
        return status;

    /* The lock's time is the pool's last use, for the cache's size limit. */
    kei_path path;
    kei_file_touch(path_of(&path, pools.text, found.hash, ".lock"));
    if (kei_file_stat(path_of(&path, pools.text, found.hash, ""), NULL) != KEI_FILE_FOLDER)
        status = unpack_once(pools.text, archive, &found, path.text, err);
    *folder = kei_arena_string(arena, path.text);
    return status == KE_OK && !*folder ? kei_fail_memory(err) : status;
}
