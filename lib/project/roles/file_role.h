/* What a file in a source tree is for, by its name and by its first bytes. */
#ifndef KE_PROJECT_ROLES_FILE_ROLE_H
#define KE_PROJECT_ROLES_FILE_ROLE_H

#include <ke/core.h>

#include "base/buffer.h"
#include "base/lfs.h"
#include "formats/marker.h"
#include "os/file.h"

#define KEI_CONFIG_FILE "ke-assets.json"
#define KEI_DECLARATIONS_FILE "assets.ad"
#define KEI_SIDECAR_SUFFIX ".kemeta"

/* Raise it whenever kei_role_of_content could answer otherwise: the state keeps its answers. */
#define KEI_ROLE_RULES_VERSION 4

typedef enum kei_file_role {
    KEI_ROLE_SOURCE,
    KEI_ROLE_WORKING,  /* an editor's own document or another engine's sidecar: needs a rule */
    KEI_ROLE_DOUBTFUL, /* named like one, with content that could be either: likewise */
    KEI_ROLE_ASEPRITE, /* a working file whose extension does not tell that a cooker takes it */
    /* These three are held back: they count as absent, unless a rule names the very file. */
    KEI_ROLE_BACKUP,
    KEI_ROLE_SECRET, /* a private key, a key store or credentials */
    KEI_ROLE_OUTPUT, /* one of ours: a trace, a depfile, a report or generated code */
    KEI_ROLE_SIDECAR,
    KEI_ROLE_PROJECT, /* ke-assets.json, assets.ad */
} kei_file_role;

/* Whether an entry is hidden, or an operating system's or an editor's litter. */
bool kei_is_litter(const char *entry_name, bool is_folder);

/* Names are canonical. This one has no pool, and the answer is a sidecar, a project's own file or,
 * for all others, a source. */
kei_file_role kei_role_of(const char *name);

/* Tells those others apart, as far as their names do. */
kei_file_role kei_role_by_name(const char *name);

/* Reads as much of a file as kei_role_of_content needs, into `start`. */
ke_status kei_role_read_start(const kei_file *file, uint64_t size, kei_buffer *start,
                              ke_error *err);

/* The last word on them. A zero must follow `start`. */
kei_file_role kei_role_of_content(const char *name, ke_bytes start);

static inline bool kei_role_is_working(kei_file_role role)
{
    return role == KEI_ROLE_WORKING || role == KEI_ROLE_DOUBTFUL || role == KEI_ROLE_ASEPRITE;
}

/* Whether a file can become an asset, or be read for one. */
static inline bool kei_role_is_source(kei_file_role role)
{
    return role == KEI_ROLE_SOURCE || kei_role_is_working(role);
}

static inline bool kei_role_is_held_back(kei_file_role role)
{
    return role == KEI_ROLE_BACKUP || role == KEI_ROLE_SECRET || role == KEI_ROLE_OUTPUT;
}

/* Refuses a sidecar or a project's own file that is too large to be read whole. */
ke_status kei_role_check_size(kei_file_role role, uint64_t size, ke_error *err);

#endif
