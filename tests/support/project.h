/* A source tree in fuzz_folder(), for the targets that fuzz a project's own files. */
#ifndef KE_TESTS_PROJECT_H
#define KE_TESTS_PROJECT_H

#include "fuzz_folder.h"

#include "project/rules.h"

/* The built-in cookers. */
const kei_registry *project_registry(void);

/* Writes a file of the tree. */
void project_put_text(const char *path, const char *text);

ke_status project_load_config(kei_config *config, kei_arena *arena, const char *profile,
                              ke_error *err);

/* Requires that each value is valid and canonical: parsed again, it stays as it is. */
void project_check_settings(const kei_assignments *settings);

#endif
