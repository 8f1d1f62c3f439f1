/* What the subcommands share: their table of options, and terminal output. */
#ifndef KE_CMD_CLI_H
#define KE_CMD_CLI_H

#include "base/buffer.h"

enum {
    CLI_SUCCESS = 0,
    CLI_FAILURE = 1, /* an asset or a check failed */
    CLI_USAGE = 2,   /* wrong usage or configuration */
};

/* A table of these ends with a zeroed row. The help and the parser both come from it. */
typedef struct cli_option {
    const char *name;  /* "profile" is --profile */
    const char *value; /* what the help calls its value; NULL for a switch */
    const char *help;
    char letter; /* of a short form, or 0 */
} cli_option;

typedef struct cli_argument {
    const cli_option *option; /* NULL for an operand */
    const char *text;
} cli_argument;

typedef struct cli_arguments {
    const struct cli_command *command;
    const cli_argument *items;
    size_t count;
    bool json; /* every subcommand takes --json */
} cli_arguments;

typedef struct cli_command {
    const char *name;
    const char *operands; /* for the help: "PATH [NAME]... -o DIR" */
    const char *summary;
    const cli_option *options;
    const cli_option *shared_options; /* optional */
    int (*run)(const cli_arguments *arguments);
} cli_command;

extern const cli_command cli_import;
extern const cli_command cli_cook;
extern const cli_command cli_bundle;
extern const cli_command cli_watch;
extern const cli_command cli_verify;
extern const cli_command cli_stats;
extern const cli_command cli_extract;

/* Parses the words after the subcommand, answers --help, and runs it. */
int cli_run(const cli_command *command, int count, char **words);

/* The last value of an option, or NULL; "" for a switch that was given. */
const char *cli_value(const cli_arguments *arguments, const char *name);

/* The value of an option's `index`th use, or NULL. A NULL `name` gives the operands. */
const char *cli_nth(const cli_arguments *arguments, const char *name, size_t index);

/* Prints the error, points to --help, and gives CLI_USAGE. With --json, also writes it as JSON. */
int cli_usage_error(const cli_arguments *arguments, const char *format, ...) KE_PRINTF(2, 3);

/* Likewise for an error from the library. Gives CLI_USAGE for KE_ERR_CONFIG and KE_ERR_ARGUMENT,
 * else CLI_FAILURE. A message that starts "<path>: " is printed as "<path>: error: ...". */
int cli_fail(const cli_arguments *arguments, const ke_error *err);

/* Takes "<path>: <cause>" apart, in place. The path is NULL where the message starts with none. */
const char *cli_split_error(ke_error *err, const char **path);

/* Prints "path[:line[:column]]: severity: message" to standard error, escaped for a terminal.
 * `severity` is "error", "warning" or "note". A NULL `path` is the program's name. */
void cli_diagnose(const char *severity, const char *path, uint32_t line, uint32_t column,
                  const char *message);

/* The same as a GitHub Actions annotation. cli_diagnose adds one where GITHUB_ACTIONS is "true". */
void cli_annotate(const char *severity, const char *path, uint32_t line, uint32_t column,
                  const char *message);

/* Writes a buffer to standard output at once, and frees it. False where that failed. */
bool cli_flush(kei_buffer *text);

/* "12.3 MiB" */
typedef struct cli_size_text {
    char text[16];
} cli_size_text;

cli_size_text cli_size(uint64_t bytes);

bool cli_is_terminal(void); /* standard error */

#endif
