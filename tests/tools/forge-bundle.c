/* forge-bundle FILE 'NAME|TYPE|BYTES[|DEPENDENCY[|SIZE]]'...
 *
 * Writes a well-formed bundle of assets that no cook would give: any names, products that are not
 * of their type, dependencies on nothing, and sizes that are not true. */
#include "../support/mend_checksums.h"

#include "base/hash.h"
#include "os/folder.h"
#include "pack/write.h"
#include "project/uuid.h"

#include <stdio.h>
#include <stdlib.h>

static ke_status forge_asset(kei_arena *arena, const char *folder, char *fields, kei_asset *asset,
                             ke_error *err)
{
    const char *name = strsep(&fields, "|");
    const char *type = strsep(&fields, "|");
    const char *bytes = strsep(&fields, "|");
    const char *needed = strsep(&fields, "|");
    const bool has_dependency = needed && *needed;
    kei_dependency *dependency = KEI_NEW(arena, kei_dependency, 1);
    if (has_dependency)
        *dependency = (kei_dependency){ .name = needed, .id = kei_name_id(needed) };
    *asset = (kei_asset){
        .name = name,
        .type = type,
        .extension = strcmp(type, "texture") == 0 ? "ktx2" : "bin",
        .id = kei_name_id(name),
        .uuid = kei_uuid_of_name(name),
        .hash = kei_hash_of(bytes, strlen(bytes)),
        .size = strlen(bytes),
        .dependencies = dependency,
        .dependency_count = has_dependency,
        .source_size = fields ? strtoull(fields, NULL, 10) : strlen(bytes), /* what it will claim */
    };
    kei_path path;
    kei_path parent;
    kei_path_join(&path, folder, kei_product_path_of(asset->hash, asset->extension).text);
    const ke_status status = kei_folder_make(kei_path_parent(&parent, path.text), err);
    const ke_bytes product = { (const uint8_t *)bytes, strlen(bytes) };
    return status == KE_OK ? kei_file_save(path.text, product, err) : status;
}

static ke_status write_bundle(const char *path, const kei_cooked *cooked, const kei_index_row *rows,
                              ke_error *err)
{
    kei_packer packer = { .cooked = cooked, .threads = 1 };
    const kei_index index = {
        .name = "forged",
        .cooked = cooked,
        .rows = rows,
        .row_count = cooked->asset_count,
    };
    kei_file file = { 0 };
    ke_hash build;
    ke_status status = kei_file_create(&file, path, err);
    if (status == KE_OK)
        status = kei_write_bundle(&packer, &index, &file, &build, err);
    kei_file_close(&file, NULL);
    return status;
}

/* The entries are the first section of the index. */
static ke_status claim_sizes(kei_arena *arena, const char *path, const kei_cooked *cooked,
                             ke_error *err)
{
    ke_bytes file;
    const ke_status status = kei_file_load(arena, path, &file, err);
    if (status != KE_OK)
        return status;
    uint8_t *data = (uint8_t *)file.data;
    keb_entry *entries = (keb_entry *)(data + kei_load_u64(((keb_header *)data)->index_offset));
    for (size_t i = 0; i < cooked->asset_count; i++)
        kei_store_u64(entries[i].size, cooked->assets[i].source_size);
    mend_checksums(data, file.size);
    return kei_file_save(path, file, err);
}

int main(int count, char **words)
{
    kei_arena arena = { 0 };
    kei_asset *assets = KEI_NEW(&arena, kei_asset, count);
    kei_index_row *rows = KEI_NEW(&arena, kei_index_row, count);
    kei_path folder = { "" };
    kei_cooked cooked = { .folder = folder.text, .profile = "desktop", .assets = assets };
    ke_error err;
    ke_status status = kei_folder_make_temporary(&folder, &err);
    for (int i = 2; status == KE_OK && i < count; i++, cooked.asset_count++) {
        rows[cooked.asset_count].asset = (uint32_t)cooked.asset_count;
        status = forge_asset(&arena, folder.text, words[i], &assets[cooked.asset_count], &err);
    }
    if (status == KE_OK)
        status = write_bundle(words[1], &cooked, rows, &err);
    if (status == KE_OK)
        status = claim_sizes(&arena, words[1], &cooked, &err);
    if (status != KE_OK)
        fprintf(stderr, "%s\n", err.message);
    kei_folder_remove_tree(folder.text, NULL);
    kei_arena_free(&arena);
    return status != KE_OK;
}
