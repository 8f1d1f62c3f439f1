#include "inspect/release.h"

#include "base/hash.h"
#include "base/text.h"
#include "pack/contents.h"

static ke_status add_path(kei_bundle_set *set, const char *path, ke_error *err)
{
    if (kei_file_stat(path, NULL) != KEI_FILE_FOLDER)
        return kei_bundle_set_add(set, path, err);
    kei_folder_contents contents;
    ke_status status = kei_folder_review(&set->arena, path, &contents, NULL);
    const size_t count = contents.bundle_count + contents.patch_count;
    if (status != KE_OK || count == 0)
        return kei_fail(err, KE_ERR_ARGUMENT, "%s: not a folder with bundles", path);
    for (size_t i = 0; status == KE_OK && i < count; i++)
        status = kei_bundle_set_add(set, contents.bundles[i], err);
    return status;
}

/* So that a spare copy, such as old-boot.keb, does not count beside boot.keb. */
static bool has_own_file_name(const kei_open_bundle *opened)
{
    opened = kei_bottom_layer(opened);
    const char *file_name = kei_path_file_name(opened->path);
    return kei_starts_with(file_name, opened->info.name) &&
           strcmp(file_name + strlen(opened->info.name), KEB_SUFFIX) == 0;
}

/* By name; then mounted ones, and those under their own file name, first. */
static int compare_bundles(const void *first, const void *second)
{
    const kei_open_bundle *a = *(kei_open_bundle *const *)first;
    const kei_open_bundle *b = *(kei_open_bundle *const *)second;
    int order = strcmp(a->info.name, b->info.name);
    order = order ? order : kei_is_unmounted_patch(a) - kei_is_unmounted_patch(b);
    order = order ? order : has_own_file_name(b) - has_own_file_name(a);
    return order ? order : strcmp(a->path, b->path);
}

/* A cooked folder holds the patch that leads to its bundle, which adds nothing. */
static ke_status check_spare(const kei_open_bundle *spare, const kei_open_bundle *chosen,
                             ke_error *err)
{
    for (const kei_open_bundle *layer = chosen; layer; layer = layer->base) {
        if (kei_hash_equal(layer->info.build, spare->info.build))
            return KE_OK;
    }
    if (kei_is_unmounted_patch(spare))
        return kei_fail(err, KE_ERR_MISMATCH, "%s: the build that this patches is not given",
                        spare->path);
    if (has_own_file_name(chosen) && !has_own_file_name(spare))
        return KE_OK;
    return kei_fail(err, KE_ERR_MISMATCH, "%s: this and %s are two builds of one bundle",
                    spare->path, chosen->path);
}

static ke_status choose_bundles(kei_release *release, ke_error *err)
{
    kei_bundle_set *set = &release->set;
    kei_sort(set->bundles, set->count, sizeof *set->bundles, compare_bundles);
    const kei_open_bundle *chosen = NULL;
    ke_status status = KE_OK;
    for (size_t i = 0; status == KE_OK && i < set->count; i++) {
        const kei_open_bundle *next = set->bundles[i];
        if (next->is_patched)
            continue;
        if (chosen && strcmp(chosen->info.name, next->info.name) != 0)
            chosen = NULL;
        if (next->info.kind == KE_BUNDLE_KIND_FOLDER) {
            status =
                kei_fail(err, KE_ERR_FORMAT, "%s: this is a catalog, not a bundle", next->path);
        } else if (chosen || kei_is_unmounted_patch(next)) {
            status = check_spare(next, chosen, err);
        } else {
            chosen = next;
            release->bundles[release->count++] =
                (kei_shipped_bundle){ next->info.name, next->bundle };
            kei_release_id_add(&release->id, next->info.name, next->info.build);
        }
    }
    return status;
}

ke_status kei_release_open(kei_release *release, const char *const *paths, size_t count,
                           const ke_keys *keys, ke_error *err)
{
    *release = (kei_release){ .set.keys = keys };
    for (size_t i = 0; i < count; i++) {
        const ke_status status = add_path(&release->set, paths[i], err);
        if (status != KE_OK)
            return status;
    }
    kei_bundle_set_mount_patches(&release->set);
    release->bundles = KEI_NEW(&release->set.arena, kei_shipped_bundle, release->set.count);
    return release->bundles ? choose_bundles(release, err) : kei_fail_memory(err);
}

void kei_release_free(kei_release *release)
{
    kei_bundle_set_free(&release->set);
}
