/* What code is to be generated and scanned, from the command line and the config's "emit". */
#ifndef KE_CODEGEN_OPTIONS_H
#define KE_CODEGEN_OPTIONS_H

#include "project/config.h"

/* Zeroed, it asks for nothing. */
typedef struct kei_emit_options {
    ke_texts files;
    ke_texts code_folders; /* to look for KE_ID and KE_STATIC_ID in */
    const char *prefix;    /* of every identifier; NULL is "asset" */
    kei_glob *ignored;     /* assets that get no constant */
    size_t ignored_count;
    bool split; /* a file for each type */
} kei_emit_options;

/* Each fails with KE_ERR_CONFIG, and leaves `path` to the caller, who keeps it alive. */
ke_status kei_emit_add_file(kei_emit_options *options, kei_arena *arena, const char *path,
                            ke_error *err);
ke_status kei_emit_add_code_folder(kei_emit_options *options, kei_arena *arena, const char *path,
                                   ke_error *err);

/* Adds what the config's "emit" says. */
ke_status kei_emit_read_config(kei_emit_options *options, kei_arena *arena,
                               const kei_config *config, ke_error *err);

#endif
