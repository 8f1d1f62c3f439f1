/* A bundle does not record the others of its build, or one edit would rewrite them all. So among
 * bundles that do not need each other, a mix of builds shows only where they contradict. */
#include "report/checks.h"

#include "report/entry.h"

#include <string.h>

static bool is_member(const kei_shelved *shelved)
{
    return shelved->info.kind != KE_BUNDLE_KIND_FOLDER && !shelved->covered &&
           !kei_is_lone_patch(shelved);
}

/* Two of one name are versions of one bundle, which no game loads together. */
static bool are_companions(const kei_shelved *a, const kei_shelved *b)
{
    return strcmp(a->info.name, b->info.name) != 0;
}

static void compare_profiles(kei_findings *findings, const kei_shelf *shelf, uint32_t number)
{
    const kei_shelved *own = shelf->bundles[number];
    for (uint32_t i = 0; i < number; i++) {
        const kei_shelved *other = shelf->bundles[i];
        if (!is_member(other) || !are_companions(own, other) ||
            strcmp(own->info.profile, other->info.profile) == 0)
            continue;
        kei_findings_warning(findings, own->path, NULL,
                             "from another build than %s: its profile is %s, not %s", other->path,
                             own->info.profile, other->info.profile);
        return;
    }
}

/* `holders` gives the first bundle that has each id. */
static void find_overlap(kei_findings *findings, kei_shelf *shelf, uint32_t number,
                         kei_table *holders)
{
    const kei_shelved *own = shelf->bundles[number];
    bool told = false;
    for (size_t i = 0; i < ke_bundle_count(own->bundle); i++) {
        kei_located located;
        if (kei_locate_index(own->bundle, i, &located, NULL) != KE_OK)
            continue;
        const uint32_t holder = kei_table_add(holders, located.entry.id, number);
        if (told || holder == KEI_ABSENT || !are_companions(own, shelf->bundles[holder]))
            continue;
        told = true;
        kei_findings_warning(findings, own->path, kei_located_name(&shelf->arena, &located),
                             "%s holds it too, and so is from another build",
                             shelf->bundles[holder]->path);
    }
}

void kei_check_set(kei_findings *findings, kei_shelf *shelf)
{
    kei_table holders = { 0 };
    for (uint32_t number = 0; shelf->count > 1 && number < shelf->count; number++) {
        if (!is_member(shelf->bundles[number]))
            continue;
        compare_profiles(findings, shelf, number);
        find_overlap(findings, shelf, number, &holders);
    }
    if (holders.failed)
        kei_findings_error(findings, shelf->bundles[0]->path, NULL, "out of memory");
    kei_table_free(&holders);
}
