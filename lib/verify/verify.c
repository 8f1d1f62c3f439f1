#include "verify/verify.h"

#include "inspect/matching.h"
#include "os/file.h"
#include "pack/contents.h"
#include "runtime/bundle/bundle.h"
#include "verify/checks.h"

#include <string.h>

static void add_to_set(kei_verifier *verifier, kei_bundle_set *bundle_set, const char *path)
{
    ke_error err;
    if (kei_bundle_set_add(bundle_set, path, &err) != KE_OK)
        kei_findings_failure(&verifier->findings, path, NULL, &err);
}

static uint64_t size_of_assets(const ke_bundle *bundle)
{
    uint64_t size = 0;
    ke_entry entry;
    for (size_t i = 0; i < ke_bundle_count(bundle); i++)
        size += ke_bundle_entry(bundle, i, &entry, NULL) == KE_OK ? entry.size : 0;
    return size;
}

static void report_checked(kei_verifier *verifier, const kei_open_bundle *opened,
                           size_t errors_before)
{
    static const char *const kinds[] = {
        [KE_BUNDLE_KIND_PLAIN] = "bundle",
        [KE_BUNDLE_KIND_FOLDER] = "folder",
        [KE_BUNDLE_KIND_PATCH] = "patch",
    };
    const bool is_folder = opened->info.kind == KE_BUNDLE_KIND_FOLDER;
    const kei_checked checked = {
        .path = opened->path,
        .kind = kinds[opened->info.kind],
        .base = opened->base ? opened->base->path : NULL,
        .assets = ke_bundle_count(opened->bundle),
        .size = is_folder ? size_of_assets(opened->bundle) : opened->info.file_size,
        .seal_flags = opened->bundle->seal_flags,
        .ok = verifier->findings.errors == errors_before,
    };
    verifier->checked(verifier->findings.context, &checked);
}

/* A damaged index says nothing reliable about dependencies, and an unmounted patch lacks most. */
static void check_bundle(kei_verifier *verifier, kei_bundle_set *bundle_set, kei_variants *variants,
                         const kei_open_bundle *opened)
{
    if (kei_check_contents(verifier, opened) && !opened->is_patched &&
        !kei_is_unmounted_patch(opened))
        kei_check_dependencies(&verifier->findings, bundle_set, variants, opened);
}

static void verify_cooked(kei_verifier *verifier, const char *folder, const kei_bundle_set *bundles)
{
    const size_t errors_before = verifier->findings.errors;
    kei_bundle_set bundle_set = { 0 };
    kei_variants variants = { 0 };
    add_to_set(verifier, &bundle_set, folder);
    const kei_open_bundle *catalog = bundle_set.count > 0 ? bundle_set.bundles[0] : NULL;
    if (catalog)
        check_bundle(verifier, &bundle_set, &variants, catalog);
    kei_check_manifest(&verifier->findings, folder, catalog, bundles);
    if (catalog)
        report_checked(verifier, catalog, errors_before);
    kei_variants_free(&variants);
    kei_bundle_set_free(&bundle_set);
}

static void warn_of_unmounted_patch(kei_findings *findings, kei_bundle_set *bundle_set,
                                    kei_open_bundle *patch)
{
    ke_error err;
    if (kei_bundle_set_mount(bundle_set, patch, &err) != KE_OK)
        kei_findings_failure(findings, patch->path, NULL, &err);
    else if (kei_is_unmounted_patch(patch))
        kei_findings_warning(findings, patch->path, NULL,
                             "only the patch's own bytes are checked; give the bundle that it is "
                             "for too, to check them as mounted");
}

/* A patch may take away what a DLC of an earlier release needs. */
static void check_earlier_dlcs(kei_findings *findings, kei_bundle_set *bundle_set,
                               kei_variants *variants)
{
    bool is_patched = false;
    for (size_t i = 0; i < bundle_set->count; i++) {
        const kei_open_bundle *opened = bundle_set->bundles[i];
        is_patched |= !opened->is_implicit && kei_bottom_layer(opened)->is_earlier;
    }
    for (size_t i = 0; is_patched && bundle_set->bundles[i]->is_earlier; i++) {
        const kei_open_bundle *earlier = bundle_set->bundles[i];
        if (kei_is_current(earlier) && kei_is_dlc(earlier))
            kei_check_dependencies(findings, bundle_set, variants, earlier);
    }
}

/* A patch that lies in a folder is for an earlier build, so it is no surprise to find it alone. */
static void verify_set(kei_verifier *verifier, kei_bundle_set *bundle_set, bool expects_bases)
{
    kei_variants variants = { 0 };
    for (size_t i = 0; i < bundle_set->count; i++) {
        kei_open_bundle *opened = bundle_set->bundles[i];
        if (opened->is_implicit)
            continue;
        const size_t errors_before = verifier->findings.errors;
        if (expects_bases && kei_is_unmounted_patch(opened))
            warn_of_unmounted_patch(&verifier->findings, bundle_set, opened);
        if (opened->bundle->seal_flags & KEB_SIGNED && !kei_wants_signature(verifier->keys))
            kei_findings_warning(&verifier->findings, opened->path, NULL,
                                 "anyone may have signed it; give --public-key to know who did");
        check_bundle(verifier, bundle_set, &variants, opened);
        report_checked(verifier, opened, errors_before);
    }
    check_earlier_dlcs(&verifier->findings, bundle_set, &variants);
    kei_variants_free(&variants);
    kei_check_set(&verifier->findings, bundle_set);
}

/* Adds the folders among `paths`, each laid over those before it. What is wrong with one is
 * reported when it is checked itself. */
static void add_earlier(kei_bundle_set *bundle_set, const char *const *paths, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        kei_path room;
        kei_folder_contents contents;
        const char *folder = kei_build_path(&room, paths[i]);
        if (kei_folder_review(&bundle_set->arena, folder, &contents, NULL) != KE_OK)
            continue;
        for (size_t b = 0; b < contents.bundle_count + contents.patch_count; b++)
            kei_bundle_set_add(bundle_set, contents.bundles[b], NULL);
        kei_bundle_set_mount_patches(bundle_set);
        kei_bundle_set_make_earlier(bundle_set);
    }
}

/* The patches in one release's folder are for a release that was given before it. */
static void warn_of_missing_bases(kei_findings *findings, const kei_bundle_set *bundle_set)
{
    for (size_t i = 0; i < bundle_set->count; i++) {
        const kei_open_bundle *patch = bundle_set->bundles[i];
        if (!patch->is_implicit && kei_is_unmounted_patch(patch))
            kei_findings_warning(
                findings, patch->path, NULL,
                "only the patch's own bytes are checked; no folder before this one "
                "has the bundle that it is for");
    }
}

static void verify_folder(kei_verifier *verifier, const char *folder, const char *const *earlier,
                          size_t earlier_count)
{
    kei_bundle_set bundle_set = { .keys = verifier->keys };
    kei_folder_contents contents;
    ke_error err;
    if (kei_folder_review(&bundle_set.arena, folder, &contents, &err) == KE_OK) {
        add_earlier(&bundle_set, earlier, earlier_count);
        const size_t first = bundle_set.count;
        for (size_t i = 0; i < contents.bundle_count + contents.patch_count; i++)
            add_to_set(verifier, &bundle_set, contents.bundles[i]);
        const kei_bundle_set own = { .bundles = bundle_set.count > first
                                                    ? bundle_set.bundles + first
                                                    : NULL,
                                     .count = bundle_set.count - first };
        if (kei_wants_signature(verifier->keys) &&
            contents.bundle_count + contents.patch_count == 0)
            kei_findings_error(&verifier->findings, folder, NULL,
                               "it has no bundle, so nothing is signed");
        if (contents.cooked)
            verify_cooked(verifier, folder, &own);
        kei_bundle_set_mount_patches(&bundle_set);
        if (earlier_count > 0)
            warn_of_missing_bases(&verifier->findings, &bundle_set);
        verify_set(verifier, &bundle_set, false);
    } else {
        kei_findings_failure(&verifier->findings, folder, NULL, &err);
    }
    kei_bundle_set_free(&bundle_set);
}

static bool names_folder(const char *given, kei_path *room, const char **path)
{
    *path = kei_build_path(room, given);
    return kei_file_stat(*path, NULL) == KEI_FILE_FOLDER;
}

/* The files among `paths` are checked together, over all of the folders. */
static void verify_files(kei_verifier *verifier, const char *const *paths, size_t count)
{
    kei_bundle_set files = { .keys = verifier->keys };
    add_earlier(&files, paths, count);
    for (size_t i = 0; i < count; i++) {
        kei_path room;
        const char *path;
        if (!names_folder(paths[i], &room, &path))
            add_to_set(verifier, &files, path);
    }
    kei_bundle_set_mount_patches(&files);
    verify_set(verifier, &files, true);
    kei_bundle_set_free(&files);
}

void kei_verify(kei_verifier *verifier, const char *const *paths, size_t count)
{
    bool has_files = false;
    for (size_t i = 0; i < count; i++) {
        kei_path room;
        const char *path;
        if (names_folder(paths[i], &room, &path))
            verify_folder(verifier, path, paths, i);
        else
            has_files = true;
    }
    if (has_files)
        verify_files(verifier, paths, count);
}

static bool is_whole_build(const kei_inventory *built, const char *sole_bundle)
{
    return built->has_manifest ||
           (sole_bundle && built->bundle_count == 1 && !built->has_unmounted_patch &&
            strcmp(built->bundles[0].name, sole_bundle) == 0);
}

void kei_verify_reproduced(kei_findings *findings, const char *path, const kei_inventory *built,
                           const kei_inventory *fresh, const char *sole_bundle)
{
    for (size_t i = 0; i < built->item_count; i++) {
        const kei_asset *asset = &built->items[i].asset;
        const kei_item *rebuilt = kei_inventory_item(fresh, asset->id);
        const char *what = rebuilt ? kei_assets_mismatch(asset, &rebuilt->asset) : NULL;
        if (!rebuilt)
            kei_findings_error(findings, path, asset->name, "a fresh cook does not give it");
        else if (what)
            kei_findings_error(findings, path, rebuilt->asset.name,
                               "differs from a fresh cook in its %s", what);
    }
    const bool is_whole = is_whole_build(built, sole_bundle);
    for (size_t i = 0; is_whole && i < fresh->item_count; i++) {
        const kei_asset *asset = &fresh->items[i].asset;
        if (!kei_inventory_item(built, asset->id))
            kei_findings_error(findings, path, asset->name, "only a fresh cook gives it");
    }
}
