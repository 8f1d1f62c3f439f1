/* Prints the findings of `verify` and `extract`, and gathers their results for standard output. */
#ifndef KE_CMD_FINDINGS_H
#define KE_CMD_FINDINGS_H

#include "cli.h"

#include "report/finding.h"

typedef struct cli_findings {
    const cli_arguments *arguments;
    kei_buffer errors;   /* with --json: the items of an array */
    kei_buffer warnings; /* likewise */
    kei_buffer results;  /* likewise, of the command's own results */
    uint64_t count;      /* of those results */
    uint64_t size;       /* the bytes that they cover */
} cli_findings;

/* The `tell` of a kei_findings whose context is a cli_findings. */
void cli_tell_finding(void *context, const kei_finding *finding);

/* With --json, writes one object that has the results under `results_key`. Frees `printer`'s
 * buffers, and gives the exit status. */
int cli_findings_finish(cli_findings *printer, const kei_findings *findings,
                        const char *results_key);

void cli_findings_free(cli_findings *printer);

/* cli_fail, for when memory has run out. */
int cli_fail_memory(const cli_arguments *arguments);

/* Appends the `const char *`s that an option was given; a NULL `name` gives the operands. */
void cli_collect(const cli_arguments *arguments, const char *name, kei_buffer *values);

#endif
