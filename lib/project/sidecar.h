/* <file>.kemeta: a source's UUID and its own settings. formats/sidecar.schema.json has the form. */
#ifndef KE_PROJECT_SIDECAR_H
#define KE_PROJECT_SIDECAR_H

#include "project/document.h"

#define KEI_SIDECAR_SUFFIX ".kemeta"

typedef struct kei_sidecar {
    bool has_uuid; /* one that was written by hand may hold only settings */
    ke_uuid uuid;
    const char *name; /* the source's when `import` last saw it, without any pool; or NULL */
    kei_assignments settings;
} kei_sidecar;

/* Parses `file` into `document`, as kei_document_parse does, and reads that. */
ke_status kei_sidecar_parse(kei_document *document, const kei_registry *registry, ke_bytes file,
                            kei_sidecar *out);

#endif
