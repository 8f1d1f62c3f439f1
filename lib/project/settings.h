/* The known cookers, and the checking of their settings. A value is kept as canonical text, so
 * that "1024", 1024 and 1.024e3 give one cache key. */
#ifndef KE_PROJECT_SETTINGS_H
#define KE_PROJECT_SETTINGS_H

#include <ke/cooker.h>

#include "base/json.h"

#define KEI_COOKER_LIMIT 64
#define KEI_SETTING_LIMIT 64 /* of one cooker */
#define KEI_LIST_ITEM_END '\x1f'

/* The settings that belong to no cooker, in the order of their table. */
typedef enum kei_general_setting {
    KEI_SETTING_TYPE,
    KEI_SETTING_CRITICAL,
    KEI_SETTING_CPU_SECONDS,
    KEI_SETTING_WALL_SECONDS,
    KEI_SETTING_MEMORY_MIB,
    KEI_SETTING_BUNDLE_LEVEL,
    KEI_GENERAL_SETTING_COUNT
} kei_general_setting;

extern const ke_setting kei_general_settings[KEI_GENERAL_SETTING_COUNT];

typedef struct kei_cooker {
    ke_cooker desc;
    uint32_t index;
    char libraries[256];
    ke_hash fingerprint; /* of its name, its version and its libraries */
} kei_cooker;

/* Zero it, then add cookers. A later one takes over an earlier one's name and extensions. */
typedef struct kei_registry {
    kei_cooker cookers[KEI_COOKER_LIMIT];
    size_t count;
} kei_registry;

ke_status kei_registry_add(kei_registry *registry, const ke_cooker *given, ke_error *err);

const kei_cooker *kei_registry_find(const kei_registry *registry, const char *name);

/* NULL where no cooker claims it. */
const kei_cooker *kei_registry_for_extension(const kei_registry *registry, const char *extension);

/* Of all the cookers together: equal fingerprints cook equal bytes. */
ke_hash kei_registry_fingerprint(const kei_registry *registry);

typedef struct kei_assignment {
    const char *key;
    const char *value;
} kei_assignment;

/* In order: a later one wins. */
typedef struct kei_assignments {
    kei_assignment *items;
    size_t count;
} kei_assignments;

/* Appends one that is known to be right. */
ke_status kei_assignments_add(kei_arena *arena, kei_assignment added, kei_assignments *list,
                              ke_error *err);

/* Each checks and appends. An unknown key or value is KE_ERR_CONFIG, with the nearest one. */
ke_status kei_assign(const kei_registry *registry, kei_arena *arena, const char *key,
                     const char *value, kei_assignments *list, ke_error *err);
ke_status kei_assign_pair(const kei_registry *registry, kei_arena *arena, const char *key_is_value,
                          kei_assignments *list, ke_error *err);
ke_status kei_assign_lines(const kei_registry *registry, kei_arena *arena, const char *lines,
                           kei_assignments *list, ke_error *err);
ke_status kei_assign_member(const kei_registry *registry, kei_arena *arena, const kei_json *member,
                            kei_assignments *list, ke_error *err);

/* The canonical text of a value that is spelt as on the command line. */
ke_status kei_setting_parse(const ke_setting *setting, kei_arena *arena, const char *text,
                            const char **out, ke_error *err);

#endif
