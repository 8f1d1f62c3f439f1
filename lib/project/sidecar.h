/* <file>.kemeta: a source's UUID and its own settings. formats/sidecar.schema.json has the form. */
#ifndef KE_PROJECT_SIDECAR_H
#define KE_PROJECT_SIDECAR_H

#include "os/file.h"
#include "project/document.h"
#include "project/roles/file_role.h"

typedef struct kei_sidecar {
    bool has_uuid;    /* one that was written by hand may hold only settings */
    bool is_adjusted; /* `uuid` is not what the file says, which is `written` */
    ke_uuid uuid;
    ke_uuid written;
    const char *name;   /* the source's when `import` last saw it, without any pool; or NULL */
    const char *origin; /* an earlier name, which the UUID follows from; or NULL */
    kei_assignments settings;
} kei_sidecar;

/* Parses `file` into `document`, as kei_document_parse does, and reads that. */
ke_status kei_sidecar_parse(kei_document *document, const kei_registry *registry, ke_bytes file,
                            kei_sidecar *out);

/* A pool is imported by itself, where its names have no prefix. So a UUID that follows from such a
 * name stands for the one that follows from the whole name, which the asset had before, and which
 * no file at the same path in another root has. */
void kei_sidecar_enter_pool(kei_sidecar *sidecar, const char *prefix);

/* Copies one out of its document's arena, which is much larger. `origin` is dropped. */
ke_status kei_sidecar_copy(kei_sidecar *out, kei_arena *arena, const kei_sidecar *sidecar,
                           ke_error *err);

/* Appends `file`, which `document` was parsed from, with this name and UUID. Its settings,
 * comments, layout and encoding stay. */
void kei_sidecar_edit(kei_buffer *out, const kei_document *document, ke_bytes file,
                      const char *name, ke_uuid uuid);

/* From a source's path or name to its sidecar's, and back. */
const char *kei_sidecar_path(const char *source, kei_path *out);
const char *kei_sidecar_source(const char *sidecar, kei_path *out);

#endif
