/* The known cookers. */
#ifndef KE_PROJECT_REGISTRY_H
#define KE_PROJECT_REGISTRY_H

#include <ke/cooker.h>

#define KEI_COOKER_LIMIT 64
#define KEI_SETTING_LIMIT 64 /* of one cooker */

typedef struct kei_cooker {
    ke_cooker desc;
    uint32_t index;
    char libraries[256];
    uint64_t extension_bits[4]; /* a Bloom filter, since each file of a tree is looked up */
    ke_hash fingerprint;        /* of its name, its version and its libraries */
} kei_cooker;

/* Zero it, then add cookers. A later one takes over an earlier one's name and extensions. */
typedef struct kei_registry {
    kei_cooker cookers[KEI_COOKER_LIMIT];
    size_t count;
} kei_registry;

ke_status kei_registry_add(kei_registry *registry, const ke_cooker *given, ke_error *err);

/* Adds `built_in`, which ends with NULL, and then a program's own. */
ke_status kei_registry_fill(kei_registry *registry, const ke_cooker *const *built_in,
                            const ke_cooker *const *own, size_t own_count, ke_error *err);

const kei_cooker *kei_registry_find(const kei_registry *registry, const char *name);

/* NULL where no cooker claims it. */
const kei_cooker *kei_registry_for_extension(const kei_registry *registry, const char *extension);

/* Of all the cookers together: equal fingerprints cook equal bytes. */
ke_hash kei_registry_fingerprint(const kei_registry *registry);

#endif
