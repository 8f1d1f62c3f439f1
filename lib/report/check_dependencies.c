#include "report/checks.h"

#include "base/file.h"
#include "base/hash.h"
#include "pack/contents.h"
#include "report/entry.h"

typedef struct resolver {
    kei_findings *findings;
    const kei_shelved *user;
    kei_buffer loaded; /* of const kei_shelved *: the user, and all that is loaded with it */
    kei_table varied;  /* the ids that locale variants stand in for; filled when first needed */
    bool varied_known;
} resolver;

static void load_once(resolver *r, const kei_shelved *shelved)
{
    for (size_t i = 0; i < KEI_LENGTH(&r->loaded, const kei_shelved *); i++) {
        if (KEI_ITEMS(&r->loaded, const kei_shelved *)[i] == shelved)
            return;
    }
    KEI_PUSH(&r->loaded, shelved);
}

/* Only the user's own needs are reported: each bundle that was asked for has its turn. */
static bool load_needs(resolver *r, kei_shelf *shelf)
{
    bool complete = true;
    load_once(r, r->user);
    for (size_t i = 0; i < KEI_LENGTH(&r->loaded, const kei_shelved *); i++) {
        const kei_shelved *from = KEI_ITEMS(&r->loaded, const kei_shelved *)[i];
        for (size_t n = 0; n < from->info.need_count; n++) {
            const kei_shelved *needed;
            ke_error err;
            if (kei_shelf_need(shelf, from, n, &needed, &err) == KE_OK) {
                load_once(r, needed);
                continue;
            }
            complete = false;
            if (from == r->user || from->neighbour)
                kei_findings_failure(r->findings, from->path, NULL, &err);
        }
    }
    return complete;
}

static void learn_variants(resolver *r, const ke_bundle *bundle)
{
    for (size_t i = 0; i < ke_bundle_count(bundle); i++) {
        kei_located located;
        if (kei_locate_index(bundle, i, &located, NULL) == KE_OK && located.info.base_id)
            kei_table_add(&r->varied, located.info.base_id, 0);
    }
}

/* No bundle needs a locale's bundle, since a game loads only one of those. */
static void learn_variants_beside(resolver *r)
{
    kei_shelf beside = { 0 };
    kei_path folder;
    kei_folder_contents contents = { 0 };
    kei_folder_survey(&beside.arena, kei_path_parent(&folder, r->user->path), &contents, NULL);
    for (size_t i = 0; !beside.arena.failed && i < contents.bundle_count; i++) {
        if (kei_shelf_add(&beside, contents.bundles[i], NULL) == KE_OK)
            learn_variants(r, beside.bundles[beside.count - 1]->bundle);
    }
    kei_shelf_free(&beside);
}

static bool is_met(resolver *r, const kei_shelf *shelf, ke_id id)
{
    for (size_t i = 0; i < KEI_LENGTH(&r->loaded, const kei_shelved *); i++) {
        ke_entry entry;
        const ke_bundle *bundle = KEI_ITEMS(&r->loaded, const kei_shelved *)[i]->bundle;
        if (ke_bundle_find(bundle, id, &entry, NULL) == KE_OK)
            return true;
    }
    if (!r->varied_known) {
        r->varied_known = true;
        for (size_t i = 0; i < shelf->count; i++)
            learn_variants(r, shelf->bundles[i]->bundle);
        if (r->user->info.kind != KE_BUNDLE_KIND_FOLDER)
            learn_variants_beside(r);
    }
    return kei_table_get(&r->varied, id) != KEI_ABSENT;
}

static ke_status check_entry(resolver *r, const kei_shelf *shelf, size_t index, ke_error *err)
{
    kei_located located;
    ke_status status = kei_locate_index(r->user->bundle, index, &located, err);
    for (uint32_t i = 0; status == KE_OK && i < located.info.dependency_count; i++) {
        ke_dependency dependency;
        status = ke_bundle_dependency_at(located.bundle, &located.entry, i, &dependency, err);
        if (status != KE_OK || is_met(r, shelf, dependency.id))
            continue;
        const kei_hash_text digits = kei_id_to_text(located.entry.id);
        kei_findings_error(r->findings, r->user->path,
                           located.info.name ? located.info.name : digits.text,
                           "depends on the asset %s, which is not here or in a bundle that is "
                           "loaded with this one",
                           kei_id_to_text(dependency.id).text);
    }
    return status;
}

void kei_check_dependencies(kei_findings *findings, kei_shelf *shelf, const kei_shelved *user)
{
    resolver r = { .findings = findings, .user = user };
    const bool complete = load_needs(&r, shelf);
    for (size_t i = 0; complete && i < ke_bundle_count(user->bundle); i++) {
        ke_error err;
        if (check_entry(&r, shelf, i, &err) != KE_OK) {
            kei_findings_failure(findings, user->path, NULL, &err);
            break;
        }
    }
    if (r.loaded.failed || r.varied.failed)
        kei_findings_error(findings, user->path, NULL, "out of memory");
    kei_buffer_free(&r.loaded);
    kei_table_free(&r.varied);
}
