/* --trace: a cook's timeline in Chrome's trace format, which Perfetto opens. */
#ifndef KE_CMD_TRACE_H
#define KE_CMD_TRACE_H

#include "pipeline/pipeline.h"

typedef struct cli_trace {
    kei_buffer events;
    int64_t origin; /* by kei_now */
} cli_trace;

/* "unchanged", "cached", "cooked" or "failed". */
const char *cli_outcome_text(kei_outcome outcome);

void cli_trace_source(cli_trace *trace, const kei_source_report *report);
void cli_trace_stage(cli_trace *trace, const char *name, int64_t started, int64_t ended);
ke_status cli_trace_save(cli_trace *trace, const char *path, ke_error *err);

#endif
