#include "project.h"

#include "cookers/builtin.h"
#include "fuzz.h"

#include <string.h>

const kei_registry *project_registry(void)
{
    static kei_registry registry;
    if (registry.count > 0)
        return &registry;
    for (const ke_cooker *const *cooker = kei_builtin_cookers; *cooker; cooker++)
        FUZZ_REQUIRE(kei_registry_add(&registry, *cooker, NULL) == KE_OK);
    return &registry;
}

void project_put_text(const char *path, const char *text)
{
    kei_path unused;
    fuzz_save(&unused, path, (ke_bytes){ (const uint8_t *)text, strlen(text) });
}

ke_status project_load_config(kei_config *config, kei_arena *arena, const char *profile,
                              ke_error *err)
{
    const kei_config_request request = {
        .registry = project_registry(),
        .source = fuzz_folder(),
        .profile = profile,
    };
    return kei_config_load(config, arena, &request, err);
}

void project_check_settings(const kei_assignments *settings)
{
    kei_arena arena = { 0 };
    for (size_t i = 0; i < settings->count; i++) {
        const kei_assignment given = settings->items[i];
        /* A list is not kept as it is spelt. */
        if (strchr(given.value, KEI_LIST_ITEM_END))
            continue;
        kei_assignments again = { 0 };
        FUZZ_REQUIRE(kei_assign(project_registry(), &arena, given.key, given.value, &again, NULL) ==
                     KE_OK);
        FUZZ_REQUIRE(strcmp(again.items[0].value, given.value) == 0);
    }
    kei_arena_free(&arena);
}
