#include "inspect/bundle_set.h"

#include "base/buffer.h"
#include "base/hash.h"
#include "base/text.h"
#include "formats/bundle.h"
#include "os/file.h"
#include "runtime/bundle/chunk.h"

/* A bundle that is not mapped is read in little memory, and cannot fault if it is truncated. But
 * it keeps its file open, a process may have only 256, and commands compare two sets. So a set maps
 * the rest. */
enum {
    OPEN_FILE_LIMIT = 64
};

static ke_status open_over(const kei_bundle_set *bundle_set, kei_open_bundle *opened,
                           const kei_open_bundle *base, ke_error *err)
{
    const ke_bundle_desc desc = {
        .struct_size = sizeof desc,
        .base = base ? base->bundle : NULL,
        .flags = (opened->mapped ? 0 : KE_BUNDLE_PREAD) | (base ? 0 : KE_BUNDLE_PATCH_ALONE),
        .keys = bundle_set->keys,
    };
    ke_error cause;
    ke_bundle_info info;
    ke_bundle *bundle = ke_bundle_open(opened->path, &desc, &cause);
    if (!bundle || ke_bundle_describe(bundle, &info, &cause) != KE_OK) {
        ke_bundle_close(bundle);
        return kei_fail(err, cause.status, "%s", cause.message);
    }
    ke_bundle_close(opened->bundle);
    opened->bundle = bundle;
    opened->info = info;
    opened->base = base;
    return KE_OK;
}

ke_status kei_bundle_set_add(kei_bundle_set *bundle_set, const char *path, ke_error *err)
{
    kei_open_bundle **bundles =
        kei_arena_grow(&bundle_set->arena, bundle_set->bundles, bundle_set->count, sizeof *bundles);
    kei_open_bundle *added = KEI_NEW(&bundle_set->arena, kei_open_bundle, 1);
    const char *kept_path = kei_arena_string(&bundle_set->arena, path);
    if (!bundles || !added || !kept_path)
        return kei_fail_memory(err);
    bundle_set->bundles = bundles;
    added->path = kept_path;
    added->mapped = bundle_set->count >= OPEN_FILE_LIMIT;
    const ke_status status = open_over(bundle_set, added, NULL, err);
    if (status == KE_ERR_FORMAT && kei_ends_with(path, ".zip"))
        return kei_fail(err, status, "%s: this is a ZIP; give a .keb bundle or a cooked folder",
                        path);
    if (status == KE_OK)
        bundle_set->bundles[bundle_set->count++] = added;
    return status;
}

static bool is_given(const kei_open_bundle *opened)
{
    return !opened->is_implicit || opened->is_earlier;
}

/* A chain may reach one build twice, and then continues from the layer that has no patch yet. */
static int rank_as_base(const kei_open_bundle *opened)
{
    return 2 * !opened->is_patched + !opened->is_implicit;
}

static kei_open_bundle *base_for(const kei_bundle_set *bundle_set, const kei_open_bundle *patch)
{
    kei_open_bundle *base = NULL;
    for (size_t i = 0; i < bundle_set->count; i++) {
        kei_open_bundle *other = bundle_set->bundles[i];
        if (kei_is_unmounted_patch(other) || !is_given(other) ||
            !kei_hash_equal(other->info.build, patch->info.base_build))
            continue;
        if (!base || rank_as_base(other) > rank_as_base(base))
            base = other;
    }
    return base;
}

/* The one that the user most likely meant, for the reader to refuse. */
static kei_open_bundle *wrong_base_for(const kei_bundle_set *bundle_set,
                                       const kei_open_bundle *patch)
{
    kei_open_bundle *likeliest = NULL;
    for (size_t i = 0; i < bundle_set->count; i++) {
        kei_open_bundle *other = bundle_set->bundles[i];
        if (kei_is_unmounted_patch(other) || other->is_implicit)
            continue;
        if (!likeliest || (!other->base && strcmp(other->info.name, patch->info.name) == 0))
            likeliest = other;
    }
    return likeliest;
}

ke_status kei_bundle_set_mount(kei_bundle_set *bundle_set, kei_open_bundle *patch, ke_error *err)
{
    kei_open_bundle *base = base_for(bundle_set, patch);
    if (!base)
        base = wrong_base_for(bundle_set, patch);
    if (!base)
        return KE_OK;
    const ke_status status = open_over(bundle_set, patch, base, err);
    base->is_patched |= status == KE_OK;
    return status;
}

/* Patches that change nothing go on first, or they would be left as a fork of their chain. */
static bool mount_in_order(kei_bundle_set *bundle_set, kei_open_bundle *patch)
{
    const ke_hash base = patch->info.base_build;
    for (size_t i = 0; i < bundle_set->count; i++) {
        kei_open_bundle *other = bundle_set->bundles[i];
        if (other != patch && kei_is_unmounted_patch(other) && !other->is_implicit &&
            kei_hash_equal(other->info.base_build, base) && kei_hash_equal(other->info.build, base))
            kei_bundle_set_mount(bundle_set, other, NULL);
    }
    return kei_bundle_set_mount(bundle_set, patch, NULL) == KE_OK;
}

static bool mount_some(kei_bundle_set *bundle_set, bool may_fork)
{
    bool mounted = false;
    for (size_t i = 0; i < bundle_set->count && !(mounted && may_fork); i++) {
        kei_open_bundle *patch = bundle_set->bundles[i];
        if (!kei_is_unmounted_patch(patch) || patch->is_implicit)
            continue;
        const kei_open_bundle *base = base_for(bundle_set, patch);
        if (base && (may_fork || !base->is_patched))
            mounted |= mount_in_order(bundle_set, patch);
    }
    return mounted;
}

static void supersede_earlier(const kei_bundle_set *bundle_set, const kei_open_bundle *later)
{
    for (size_t i = 0; i < bundle_set->count && bundle_set->bundles[i]->is_earlier; i++) {
        kei_open_bundle *earlier = bundle_set->bundles[i];
        earlier->is_superseded |= strcmp(earlier->info.name, later->info.name) == 0;
    }
}

/* A release may undo another, and a patch then fits two layers. So a chain forks only where it
 * cannot go on. */
void kei_bundle_set_mount_patches(kei_bundle_set *bundle_set)
{
    for (bool mounted = true; mounted;)
        mounted = mount_some(bundle_set, false) || mount_some(bundle_set, true);
    for (size_t i = 0; i < bundle_set->count; i++) {
        const kei_open_bundle *opened = bundle_set->bundles[i];
        if (!opened->is_implicit && !kei_is_unmounted_patch(opened))
            supersede_earlier(bundle_set, opened);
    }
}

void kei_bundle_set_make_earlier(kei_bundle_set *bundle_set)
{
    for (size_t i = 0; i < bundle_set->count; i++) {
        bundle_set->bundles[i]->is_implicit = true;
        bundle_set->bundles[i]->is_earlier = true;
    }
}

/* A patch that leads to a build which is there anyway adds nothing. */
static void set_aside(const kei_bundle_set *bundle_set, kei_open_bundle *patch)
{
    for (size_t i = 0; i < bundle_set->count; i++) {
        const kei_open_bundle *other = bundle_set->bundles[i];
        if (!kei_is_unmounted_patch(other) && kei_hash_equal(other->info.build, patch->info.build))
            patch->is_implicit = true;
    }
    patch->is_stray = !patch->is_implicit;
}

static ke_status refuse_fork(const kei_bundle_set *bundle_set, const kei_open_bundle *patch,
                             ke_error *err)
{
    for (size_t i = 0; bundle_set->bundles[i] != patch; i++) {
        const kei_open_bundle *other = bundle_set->bundles[i];
        if (other->base == patch->base)
            return kei_fail(err, KE_ERR_MISMATCH, "%s: this and %s patch the same build",
                            patch->path, other->path);
    }
    return KE_OK;
}

/* A bundle keeps its place when it is patched. */
static int compare_bottom_paths(const void *first, const void *second)
{
    const kei_open_bundle *a = *(kei_open_bundle *const *)first;
    const kei_open_bundle *b = *(kei_open_bundle *const *)second;
    const int order = strcmp(kei_bottom_layer(a)->path, kei_bottom_layer(b)->path);
    return order ? order : strcmp(a->path, b->path);
}

ke_status kei_bundle_set_add_folder(kei_bundle_set *bundle_set, const kei_folder_contents *contents,
                                    ke_error *err)
{
    const size_t count = contents->bundle_count + (contents->cooked ? 0 : contents->patch_count);
    ke_status status = KE_OK;
    for (size_t i = 0; status == KE_OK && i < count; i++)
        status = kei_bundle_set_add(bundle_set, contents->bundles[i], err);
    if (status != KE_OK || contents->cooked || contents->bundle_count == 0)
        return status;
    kei_bundle_set_mount_patches(bundle_set);
    for (size_t i = 0; status == KE_OK && i < count; i++) {
        kei_open_bundle *opened = bundle_set->bundles[i];
        if (opened->base)
            status = refuse_fork(bundle_set, opened, err);
        else if (i >= contents->bundle_count)
            set_aside(bundle_set, opened);
    }
    kei_sort(bundle_set->bundles, count, sizeof *bundle_set->bundles, compare_bottom_paths);
    return status;
}

bool kei_is_dlc(const kei_open_bundle *opened)
{
    ke_bundle_need need;
    for (size_t i = 0; ke_bundle_need_at(opened->bundle, i, &need, NULL) == KE_OK; i++) {
        if (kei_takes_any_build(&need))
            return true;
    }
    return false;
}

bool kei_is_base_for_dlc(const kei_open_bundle *opened)
{
    return is_given(opened) && kei_is_current(opened) && !kei_is_dlc(opened);
}

bool kei_bundle_set_has_base_for_dlc(const kei_bundle_set *bundle_set)
{
    for (size_t i = 0; i < bundle_set->count; i++) {
        if (kei_is_base_for_dlc(bundle_set->bundles[i]))
            return true;
    }
    return false;
}

/* The needed build if it is there, or else another under that name. Another of an earlier release
 * serves only a DLC. */
static kei_open_bundle *find_needed(const kei_bundle_set *bundle_set, const ke_bundle_need *need)
{
    kei_open_bundle *found = NULL;
    for (size_t i = 0; i < bundle_set->count; i++) {
        kei_open_bundle *other = bundle_set->bundles[i];
        if (!kei_is_current(other) || strcmp(other->info.name, need->name) != 0)
            continue;
        if (kei_hash_equal(other->info.build, need->build))
            return other;
        if (!other->is_implicit || (other->is_earlier && kei_takes_any_build(need)))
            found = other;
    }
    return found;
}

static ke_status open_implicitly(kei_bundle_set *bundle_set, const char *path,
                                 kei_open_bundle **out, ke_error *err)
{
    for (size_t i = 0; i < bundle_set->count; i++) {
        *out = bundle_set->bundles[i];
        if (strcmp((*out)->path, path) == 0)
            return KE_OK;
    }
    const ke_status status = kei_bundle_set_add(bundle_set, path, err);
    if (status != KE_OK)
        return status;
    *out = bundle_set->bundles[bundle_set->count - 1];
    (*out)->is_implicit = true;
    return KE_OK;
}

/* Looks beside a patch first, and then beside what it is mounted over. */
static bool lies_beside(const kei_open_bundle *opened, const char *file, kei_path *path)
{
    for (const kei_open_bundle *layer = opened; layer; layer = layer->base) {
        kei_path folder;
        kei_path_join(path, kei_path_parent(&folder, layer->path), file);
        if (kei_file_stat(path->text, NULL) == KEI_FILE_REGULAR)
            return true;
    }
    return false;
}

/* A DLC is checked against the base that is given, and not the one that it was shipped with. */
static bool locate_needed(const kei_bundle_set *bundle_set, const kei_open_bundle *user,
                          const ke_bundle_need *need, const char *file, kei_path *path)
{
    if (!kei_takes_any_build(need) || !kei_bundle_set_has_base_for_dlc(bundle_set))
        return lies_beside(user, file, path);
    for (size_t i = bundle_set->count; i-- > 0;) {
        const kei_open_bundle *other = bundle_set->bundles[i];
        if (kei_is_base_for_dlc(other) && lies_beside(other, file, path))
            return true;
    }
    return false;
}

static ke_status open_needed(kei_bundle_set *bundle_set, const kei_open_bundle *user,
                             const ke_bundle_need *need, kei_open_bundle **out, ke_error *err)
{
    const char *file = kei_arena_format(&bundle_set->arena, "%s" KEB_SUFFIX, need->name);
    if (!file)
        return kei_fail_memory(err);
    kei_path path;
    if (!strchr(file, '/') && locate_needed(bundle_set, user, need, file, &path))
        return open_implicitly(bundle_set, path.text, out, err);
    return kei_fail(err, KE_ERR_NOT_FOUND, "%s: needs %s, which is neither given nor beside it",
                    user->path, file);
}

ke_status kei_bundle_set_need(kei_bundle_set *bundle_set, const kei_open_bundle *user, size_t index,
                              const kei_open_bundle **out, ke_error *err)
{
    ke_bundle_need need;
    ke_status status = ke_bundle_need_at(user->bundle, index, &need, err);
    if (status != KE_OK)
        return status;
    kei_open_bundle *needed = find_needed(bundle_set, &need);
    if (!needed)
        status = open_needed(bundle_set, user, &need, &needed, err);
    if (status == KE_OK)
        needed->is_needed = true;
    *out = needed;
    return status;
}

void kei_open_bundle_release_chunks(const kei_open_bundle *opened)
{
    for (const kei_open_bundle *layer = opened; layer; layer = layer->base)
        kei_chunks_release(layer->bundle);
}

/* A patch is closed before its base. */
static bool has_open_patch(const kei_bundle_set *bundle_set, const kei_open_bundle *base)
{
    for (size_t i = 0; base->is_patched && i < bundle_set->count; i++) {
        if (bundle_set->bundles[i]->base == base && bundle_set->bundles[i]->bundle)
            return true;
    }
    return false;
}

void kei_bundle_set_free(kei_bundle_set *bundle_set)
{
    for (size_t left = bundle_set->count, i = 0; left > 0; i = (i + 1) % bundle_set->count) {
        kei_open_bundle *opened = bundle_set->bundles[i];
        if (opened->bundle && !has_open_patch(bundle_set, opened)) {
            ke_bundle_close(opened->bundle);
            opened->bundle = NULL;
            left--;
        }
    }
    kei_arena_free(&bundle_set->arena);
    *bundle_set = (kei_bundle_set){ 0 };
}
