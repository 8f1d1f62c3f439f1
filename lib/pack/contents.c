#include "pack/contents.h"

#include "base/buffer.h"
#include "base/hash.h"
#include "base/text.h"
#include "cooked/cooked.h"
#include "formats/bundle.h"
#include "os/folder.h"
#include "runtime/error.h"

#include <string.h>

typedef struct listing {
    kei_arena *arena;
    const char *folder;
    kei_folder_contents *found;
} listing;

static void note_file(void *context, const char *name, kei_file_kind kind)
{
    const listing *self = context;
    kei_folder_contents *found = self->found;
    found->cooked |= strcmp(name, KEI_MANIFEST_FILE) == 0 || strcmp(name, KEB_CATALOG_FILE) == 0;
    if (name[0] == '.' || kind == KEI_FILE_FOLDER || !kei_ends_with(name, KEB_SUFFIX))
        return;
    kei_path path;
    const size_t count = found->bundle_count + found->patch_count;
    found->bundles = kei_arena_grow(self->arena, found->bundles, count, sizeof *found->bundles);
    if (self->arena->failed)
        return;
    found->bundles[count] = kei_arena_string(self->arena, kei_path_join(&path, self->folder, name));
    if (kei_ends_with(name, KEB_PATCH_SUFFIX))
        found->patch_count++;
    else
        found->bundle_count++;
}

static int compare_bundle_paths(const void *first, const void *second)
{
    const char *a = *(const char *const *)first;
    const char *b = *(const char *const *)second;
    const int order = kei_ends_with(a, KEB_PATCH_SUFFIX) - kei_ends_with(b, KEB_PATCH_SUFFIX);
    return order ? order : strcmp(a, b);
}

ke_status kei_folder_review(kei_arena *arena, const char *folder, kei_folder_contents *out,
                            ke_error *err)
{
    *out = (kei_folder_contents){ 0 };
    listing self = { arena, folder, out };
    const ke_status status = kei_folder_list(folder, note_file, &self, err);
    if (status != KE_OK)
        return status;
    if (arena->failed)
        return kei_fail_memory(err);
    const size_t count = out->bundle_count + out->patch_count;
    if (!out->cooked && count == 0)
        return kei_fail(err, KE_ERR_NOT_FOUND,
                        "%s: holds no " KEI_MANIFEST_FILE " and no bundle; give the folder that "
                        "`cook` or `bundle` wrote",
                        folder);
    kei_sort(out->bundles, count, sizeof *out->bundles, compare_bundle_paths);
    return KE_OK;
}

const char *kei_build_path(kei_path *room, const char *path)
{
    const bool is_manifest = strcmp(kei_path_file_name(path), KEI_MANIFEST_FILE) == 0 &&
                             kei_file_stat(path, NULL) == KEI_FILE_REGULAR;
    return is_manifest ? kei_path_parent(room, path) : path;
}

void kei_release_id_add(ke_hash *id, const char *name, ke_hash build)
{
    const ke_hash part = kei_hash_chain_text(build, name);
    for (size_t i = 0; i < sizeof id->bytes; i++)
        id->bytes[i] ^= part.bytes[i];
}
