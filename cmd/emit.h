/* What follows a cook for the sake of the game's own build: generated code, the check of the names
 * in its source, and the depfile. */
#ifndef KE_CMD_EMIT_H
#define KE_CMD_EMIT_H

#include "cli.h"
#include "codegen/scan_code.h"
#include "pipeline/pipeline.h"

/* Zero it first. */
typedef struct cli_emit {
    kei_arena arena;
    kei_emit_options options;
    const char *depfile;
    const char *depfile_target;
    /* Of the last run: */
    kei_code_scan code; /* `code.used` has the assets that the game's source names */
    bool changed;       /* generated code was written or removed */
} cli_emit;

/* Reads and checks the options and the config's "emit": once the pipeline is open, and again after
 * each reload. Fails with KE_ERR_CONFIG. */
ke_status cli_emit_prepare(cli_emit *emit, const cli_arguments *arguments, const kei_config *config,
                           ke_error *err);

/* Whether there is anything to do, for which the pipeline needs `want_assets`. */
bool cli_emit_wants_assets(const cli_emit *emit);

/* After a run that published; `messages` counts the faults. Where the assets are not `complete`,
 * because sources failed, the code stays as it was. */
void cli_emit_run(cli_emit *emit, const kei_pipeline *pipeline, bool complete,
                  kei_messages *messages);

/* Before a cook: has the depfile ask for another, in case this one is stopped half-way. */
ke_status cli_emit_void_depfile(const cli_emit *emit, const kei_pipeline *pipeline, ke_error *err);

/* After all else that the command does. Where any of that `failed`, it must run again. */
void cli_emit_write_depfile(const cli_emit *emit, const kei_pipeline *pipeline, bool failed,
                            kei_messages *messages);

void cli_emit_free(cli_emit *emit);

#endif
