/* What a file in a source tree is for, as far as its name tells. */
#ifndef KE_PROJECT_FILE_ROLE_H
#define KE_PROJECT_FILE_ROLE_H

#include <ke/core.h>

#include "formats/marker.h"

#define KEI_CONFIG_FILE "ke-assets.json"
#define KEI_DECLARATIONS_FILE "assets.ad"
#define KEI_SIDECAR_SUFFIX ".kemeta"

typedef enum kei_file_role {
    KEI_ROLE_SOURCE,
    KEI_ROLE_WORKING, /* an editor's own document or another engine's sidecar: needs a rule */
    KEI_ROLE_SIDECAR,
    KEI_ROLE_PROJECT, /* ke-assets.json, assets.ad */
} kei_file_role;

/* Whether an entry is hidden, or an operating system's or an editor's litter. */
bool kei_is_litter(const char *entry_name, bool is_folder);

/* `name` is canonical, without any pool. */
kei_file_role kei_role_of(const char *name);

/* Whether a file can become an asset. */
static inline bool kei_role_is_source(kei_file_role role)
{
    return role == KEI_ROLE_SOURCE || role == KEI_ROLE_WORKING;
}

/* Refuses a sidecar or a project's own file that is too large to be read whole. */
ke_status kei_role_check_size(kei_file_role role, uint64_t size, ke_error *err);

/* Whether these first bytes of a file are what Git LFS leaves in place of the real ones. */
bool kei_is_lfs_pointer(ke_bytes start);

#define KEI_LFS_ADVICE "this is a Git LFS pointer, not the real file; run `git lfs pull`"

#endif
