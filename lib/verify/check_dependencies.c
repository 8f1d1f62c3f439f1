#include "verify/checks.h"

#include "base/hash.h"
#include "cooked/manifest_reader.h"
#include "inspect/entry.h"
#include "os/file.h"
#include "pack/contents.h"
#include "runtime/bundle/bundle.h"

typedef struct resolver {
    kei_findings *findings;
    const kei_open_bundle *user;
    kei_buffer loaded; /* of const kei_open_bundle *: the user, and all that is loaded with it */
    kei_variants *variants;
    kei_arena arena;
    kei_cooked manifest; /* of a cooked folder, read when a name is first wanted */
} resolver;

static void load_once(resolver *r, const kei_open_bundle *opened)
{
    for (size_t i = 0; i < KEI_LENGTH(&r->loaded, const kei_open_bundle *); i++) {
        if (KEI_ITEMS(&r->loaded, const kei_open_bundle *)[i] == opened)
            return;
    }
    KEI_PUSH(&r->loaded, opened);
}

/* A DLC names no build, and is meant for any. */
static void warn_of_other_build(const resolver *r, size_t index, const kei_open_bundle *needed)
{
    ke_bundle_need need;
    if (ke_bundle_need_at(r->user->bundle, index, &need, NULL) == KE_OK &&
        !kei_takes_any_build(&need) && !kei_hash_equal(need.build, needed->info.build))
        kei_findings_warning(r->findings, r->user->path, NULL,
                             "it needs %s" KEB_SUFFIX ", and %s is from another build", need.name,
                             needed->path);
}

/* A DLC outlasts a bundle of its base, if what it needs has moved to another. */
static bool may_be_gone(const kei_bundle_set *bundle_set, const kei_open_bundle *user, size_t index,
                        ke_bundle_need *need)
{
    return ke_bundle_need_at(user->bundle, index, need, NULL) == KE_OK &&
           kei_takes_any_build(need) && kei_bundle_set_has_base_for_dlc(bundle_set);
}

/* Only the user's own needs are reported: each bundle that was asked for is checked itself. */
static bool load_needs(resolver *r, kei_bundle_set *bundle_set)
{
    bool complete = true;
    load_once(r, r->user);
    for (size_t i = 0; i < KEI_LENGTH(&r->loaded, const kei_open_bundle *); i++) {
        const kei_open_bundle *from = KEI_ITEMS(&r->loaded, const kei_open_bundle *)[i];
        for (size_t n = 0; n < from->info.need_count; n++) {
            const kei_open_bundle *needed;
            ke_error err;
            if (kei_bundle_set_need(bundle_set, from, n, &needed, &err) == KE_OK) {
                load_once(r, needed);
                if (from == r->user)
                    warn_of_other_build(r, n, needed);
                continue;
            }
            ke_bundle_need need;
            if (err.status == KE_ERR_NOT_FOUND && may_be_gone(bundle_set, from, n, &need)) {
                kei_findings_warning(r->findings, from->path, NULL,
                                     "it was made with %s" KEB_SUFFIX ", which this base lacks",
                                     need.name);
                continue;
            }
            complete = false;
            if (from == r->user || from->is_implicit)
                kei_findings_failure(r->findings, from->path, NULL, &err);
        }
    }
    return complete;
}

static void collect_variants(kei_variants *variants, const ke_bundle *bundle)
{
    for (size_t i = 0; i < ke_bundle_count(bundle); i++) {
        kei_located located;
        if (kei_locate_index(bundle, i, &located, NULL) == KE_OK && located.info.base_id)
            kei_table_add(&variants->base_ids, located.info.base_id, 0);
    }
}

/* No bundle needs a locale's bundle, since a game loads only one of those. */
static void collect_variants_beside(kei_variants *variants, const char *path, const ke_keys *keys)
{
    kei_path parent;
    const char *folder = kei_path_parent(&parent, path);
    if (kei_table_add(&variants->folders, XXH3_64bits(folder, strlen(folder)), 0) != KEI_ABSENT)
        return;
    kei_arena arena = { 0 };
    kei_folder_contents contents;
    const bool is_listed = kei_folder_review(&arena, folder, &contents, NULL) == KE_OK;
    for (size_t i = 0; is_listed && i < contents.bundle_count; i++) {
        kei_bundle_set beside = { .keys = keys };
        if (kei_bundle_set_add(&beside, contents.bundles[i], NULL) == KE_OK)
            collect_variants(variants, beside.bundles[0]->bundle);
        kei_bundle_set_free(&beside);
    }
    kei_arena_free(&arena);
}

void kei_variants_free(kei_variants *variants)
{
    kei_table_free(&variants->base_ids);
    kei_table_free(&variants->folders);
}

static bool holds(const kei_open_bundle *opened, ke_id id)
{
    ke_entry entry;
    return ke_bundle_find(opened->bundle, id, &entry, NULL) == KE_OK;
}

static bool is_loaded(const resolver *r, ke_id id)
{
    for (size_t i = 0; i < KEI_LENGTH(&r->loaded, const kei_open_bundle *); i++) {
        if (holds(KEI_ITEMS(&r->loaded, const kei_open_bundle *)[i], id))
            return true;
    }
    return false;
}

static bool has_variant(resolver *r, const kei_bundle_set *bundle_set, ke_id id)
{
    kei_variants *variants = r->variants;
    for (size_t i = 0; !variants->has_bundle_set && i < bundle_set->count; i++) {
        if (kei_is_current(bundle_set->bundles[i]))
            collect_variants(variants, bundle_set->bundles[i]->bundle);
    }
    variants->has_bundle_set = true;
    for (size_t i = 0; kei_table_get(&variants->base_ids, id) == KEI_ABSENT; i++) {
        if (i == KEI_LENGTH(&r->loaded, const kei_open_bundle *))
            return false;
        const kei_open_bundle *loaded = KEI_ITEMS(&r->loaded, const kei_open_bundle *)[i];
        if (loaded->info.kind != KE_BUNDLE_KIND_FOLDER)
            collect_variants_beside(variants, loaded->path, bundle_set->keys);
    }
    return true;
}

/* What a DLC needs may have moved to a bundle of the base that it does not name. */
static bool load_new_holder(resolver *r, const kei_bundle_set *bundle_set, ke_id id)
{
    for (size_t i = 0; i < bundle_set->count && kei_is_dlc(r->user); i++) {
        const kei_open_bundle *other = bundle_set->bundles[i];
        if (!kei_is_base_for_dlc(other) || !holds(other, id))
            continue;
        kei_findings_warning(r->findings, r->user->path, NULL,
                             "it now needs %s too, so the game must mount that with it",
                             other->path);
        load_once(r, other);
        return true;
    }
    return false;
}

static bool is_resolved(resolver *r, const kei_bundle_set *bundle_set, ke_id id)
{
    return is_loaded(r, id) || load_new_holder(r, bundle_set, id) || has_variant(r, bundle_set, id);
}

/* An index has only the ids of dependencies. NULL where no manifest gives the name. */
static const char *dependency_name(resolver *r, const char *user, ke_id id)
{
    if (!user || r->user->info.kind != KE_BUNDLE_KIND_FOLDER)
        return NULL;
    if (!r->manifest.folder &&
        kei_manifest_read(&r->arena, r->user->path, &r->manifest, NULL) != KE_OK)
        r->manifest = (kei_cooked){ .folder = r->user->path };
    const kei_asset *asset = kei_cooked_find(&r->manifest, user);
    for (uint32_t i = 0; asset && i < asset->dependency_count; i++) {
        if (asset->dependencies[i].id == id)
            return asset->dependencies[i].name;
    }
    return NULL;
}

static void report_unresolved(resolver *r, const kei_located *user, ke_id id)
{
    const kei_hash_text digits = kei_id_to_text(id);
    const char *name = dependency_name(r, user->info.name, id);
    kei_findings_error(r->findings, r->user->path, kei_located_name(&r->arena, user),
                       "depends on the asset %s, which is not here or in a bundle that is "
                       "loaded with this one",
                       name ? name : digits.text);
}

static ke_status check_entry(resolver *r, const kei_bundle_set *bundle_set, size_t index,
                             ke_error *err)
{
    kei_located located;
    ke_status status = kei_locate_index(r->user->bundle, index, &located, err);
    for (uint32_t i = 0; status == KE_OK && i < located.info.dependency_count; i++) {
        ke_dependency dependency;
        status = ke_bundle_dependency_at(located.bundle, &located.entry, i, &dependency, err);
        if (status == KE_OK && !is_resolved(r, bundle_set, dependency.id))
            report_unresolved(r, &located, dependency.id);
    }
    return status;
}

void kei_check_dependencies(kei_findings *findings, kei_bundle_set *bundle_set,
                            kei_variants *variants, const kei_open_bundle *user)
{
    resolver r = { .findings = findings, .user = user, .variants = variants };
    const bool complete = load_needs(&r, bundle_set);
    for (size_t i = 0; complete && i < ke_bundle_count(user->bundle); i++) {
        ke_error err;
        if (check_entry(&r, bundle_set, i, &err) != KE_OK) {
            kei_findings_failure(findings, user->path, NULL, &err);
            break;
        }
    }
    if (r.loaded.failed || variants->base_ids.failed)
        kei_findings_error(findings, user->path, NULL, "out of memory");
    kei_buffer_free(&r.loaded);
    kei_arena_free(&r.arena);
}
