/* A bundle does not record the others of its build, or one edit would rewrite them all. So among
 * bundles that do not need each other, a mix of builds shows only where they contradict. */
#include "verify/checks.h"

#include "base/hash.h"
#include "base/text.h"
#include "inspect/entry.h"
#include "pack/rules.h"

#include <string.h>

static bool is_member(const kei_open_bundle *opened)
{
    return opened->info.kind != KE_BUNDLE_KIND_FOLDER && kei_is_current(opened) &&
           (!opened->is_earlier || opened->is_needed);
}

/* Two of one name are versions of one bundle, which no game loads together. */
static bool can_load_together(const kei_open_bundle *a, const kei_open_bundle *b)
{
    return strcmp(a->info.name, b->info.name) != 0;
}

static void compare_profiles(kei_findings *findings, const kei_bundle_set *bundle_set,
                             uint32_t number)
{
    const kei_open_bundle *own = bundle_set->bundles[number];
    for (uint32_t i = 0; i < number; i++) {
        const kei_open_bundle *other = bundle_set->bundles[i];
        if (!is_member(other) || !can_load_together(own, other) ||
            strcmp(own->info.profile, other->info.profile) == 0)
            continue;
        kei_findings_warning(findings, own->path, NULL,
                             "from another build than %s: its profile is %s, not %s", other->path,
                             own->info.profile, other->info.profile);
        return;
    }
}

/* Two DLCs may each have a copy. */
static bool has_same(const kei_open_bundle *other, const kei_located *located)
{
    kei_located twin;
    return kei_locate_id(other->bundle, located->entry.id, &twin, NULL) == KE_OK &&
           kei_hash_equal(twin.info.hash, located->info.hash);
}

/* `owners` gives the first bundle that has each id. */
static void find_overlap(kei_findings *findings, kei_bundle_set *bundle_set, uint32_t number,
                         kei_table *owners)
{
    const kei_open_bundle *own = bundle_set->bundles[number];
    bool reported = false;
    for (size_t i = 0; i < ke_bundle_count(own->bundle); i++) {
        kei_located located;
        if (kei_locate_index(own->bundle, i, &located, NULL) != KE_OK)
            continue;
        const uint32_t owner = kei_table_add(owners, located.entry.id, number);
        if (reported || owner == KEI_ABSENT ||
            !can_load_together(own, bundle_set->bundles[owner]) ||
            has_same(bundle_set->bundles[owner], &located))
            continue;
        reported = true;
        kei_findings_warning(findings, own->path, kei_located_name(&bundle_set->arena, &located),
                             "%s holds it too, with other bytes, and so is from another build",
                             bundle_set->bundles[owner]->path);
    }
}

static bool has_root(const ke_bundle *bundle)
{
    ke_entry entry;
    for (size_t i = 0; i < ke_bundle_count(bundle); i++) {
        if (ke_bundle_entry(bundle, i, &entry, NULL) == KE_OK && entry.flags & KE_ENTRY_ROOT)
            return true;
    }
    return false;
}

static bool needs_shared(const kei_open_bundle *opened)
{
    ke_bundle_need need;
    for (size_t i = 0; i < opened->info.need_count; i++) {
        if (ke_bundle_need_at(opened->bundle, i, &need, NULL) == KE_OK &&
            strcmp(need.name, KEI_SHARED_BUNDLE) == 0)
            return true;
    }
    return false;
}

/* Unless it has roots, the shared bundle is made only for others to need. */
static void find_unused_shared_bundle(kei_findings *findings, const kei_bundle_set *bundle_set)
{
    const kei_open_bundle *shared = NULL;
    bool has_others = false;
    for (size_t i = 0; i < bundle_set->count; i++) {
        const kei_open_bundle *member = bundle_set->bundles[i];
        const bool is_its_locale = kei_starts_with(member->info.name, KEI_SHARED_BUNDLE ".");
        if (!is_member(member) || is_its_locale)
            continue;
        if (strcmp(member->info.name, KEI_SHARED_BUNDLE) == 0)
            shared = member;
        else if (needs_shared(member))
            return;
        else
            has_others = true;
    }
    if (shared && has_others && ke_bundle_count(shared->bundle) > 0 && !has_root(shared->bundle))
        kei_findings_warning(findings, shared->path, NULL,
                             "none of these bundles needs it; unless another does, it is left over "
                             "from an earlier build");
}

void kei_check_set(kei_findings *findings, kei_bundle_set *bundle_set)
{
    kei_table owners = { 0 };
    for (uint32_t number = 0; bundle_set->count > 1 && number < bundle_set->count; number++) {
        if (!is_member(bundle_set->bundles[number]))
            continue;
        compare_profiles(findings, bundle_set, number);
        find_overlap(findings, bundle_set, number, &owners);
    }
    find_unused_shared_bundle(findings, bundle_set);
    if (owners.failed)
        kei_findings_error(findings, bundle_set->bundles[0]->path, NULL, "out of memory");
    kei_table_free(&owners);
}
