/* What the subcommands share: their table of options, their messages, and their output. */
#ifndef KE_CMD_CLI_H
#define KE_CMD_CLI_H

#include <ke/cook.h>

#include "base/json_build.h"
#include "base/units.h"
#include "project/settings.h"

enum {
    CLI_SUCCESS = 0,
    CLI_FAILURE = 1, /* an asset or a check failed */
    CLI_USAGE = 2,   /* wrong usage or configuration */
};

#define CLI_NAME_A_BUILD "name a bundle or cooked folder, such as build/assets/desktop"

/* Commands ------------------------------------------------------------------------------------ */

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

/* The messages that the JSON has yet to include. */
typedef struct cli_pending {
    kei_buffer messages; /* the items of an array */
    kei_buffer error;    /* the text of the one that stopped the command */
} cli_pending;

typedef struct cli_arguments {
    const struct cli_command *command; /* NULL where there is none */
    const cli_argument *items;
    size_t count;
    bool json; /* every subcommand takes --json */
    cli_pending *pending;
} cli_arguments;

typedef struct cli_command {
    const char *name;
    const char *operands; /* for the help: "PATH [NAME]... -o DIR" */
    const char *summary;
    const char *details; /* lines that end the help */
    const cli_option *options;
    const cli_option *shared_options; /* optional */
    bool writes_events;               /* its JSON is an object a line, each with an "event" */
    int (*run)(const cli_arguments *arguments);
} cli_command;

extern const cli_command cli_import;
extern const cli_command cli_cook;
extern const cli_command cli_bundle;
extern const cli_command cli_watch;
extern const cli_command cli_verify;
extern const cli_command cli_stats;
extern const cli_command cli_extract;
extern const cli_command cli_fold;
extern const cli_command cli_keygen;

/* Ends with NULL. */
extern const cli_command *const cli_commands[];

/* Each gives NULL where there is none. */
const cli_command *cli_command_named(const char *name);
const cli_option *cli_option_at(const cli_command *command, size_t index);
const cli_option *cli_option_named(const cli_command *command, const char *name);

/* Fills a zeroed registry with the built-in cookers; or, given a name, with only that one. */
void cli_register_cookers(kei_registry *registry, const char *only);

/* Arguments ----------------------------------------------------------------------------------- */

/* Parses the words after the subcommand, which end with NULL; answers --help, or runs it. */
int cli_run(cli_arguments *arguments, int count, char **words);

/* The last value of an option, or NULL; "" for a switch that was given. */
const char *cli_value(const cli_arguments *arguments, const char *name);

bool cli_has(const cli_arguments *arguments, const char *name);

/* The value of an option's `index`th use, or NULL. A NULL `name` gives the operands. */
const char *cli_nth(const cli_arguments *arguments, const char *name, size_t index);

/* Appends all of those, as `const char *`. */
void cli_collect(const cli_arguments *arguments, const char *name, kei_buffer *values);

/* The rest give an exit status, having reported any mistake. */

/* Each leaves `out` alone where the option was not given. */
int cli_read_jobs(const cli_arguments *arguments, unsigned *out);
int cli_read_size(const cli_arguments *arguments, const char *name, uint64_t *out);

/* -j as a number of threads, for work that is not a cook. */
int cli_read_threads(const cli_arguments *arguments, unsigned *out);

/* The only operand, or else ".". `second` says where a second operand may have belonged. */
int cli_read_source(const cli_arguments *arguments, const char *second, const char **out);

/* Refuses the space-separated `names` unless the option `needed` is given. */
int cli_require(const cli_arguments *arguments, const char *names, const char *needed);

/* Messages ------------------------------------------------------------------------------------ */

/* Prints it, and keeps it for the JSON. */
void cli_report(const cli_arguments *arguments, const ke_message *message);

void cli_note(const cli_arguments *arguments, const char *path, const char *text);

/* Each reports an error that stops the command, and gives its exit status: for one from the
 * library, CLI_USAGE with KE_ERR_CONFIG and KE_ERR_ARGUMENT. A usage error also points to --help.
 */
int cli_usage_error(const cli_arguments *arguments, const char *format, ...) KE_PRINTF(2, 3);
int cli_fail(const cli_arguments *arguments, const ke_error *err);
int cli_fail_memory(const cli_arguments *arguments);

json_t *cli_message_json(const ke_message *message);

/* Opens the JSON object that a command ends with: "ok", and all messages since the last
 * one. Stream members into it, and pass it to cli_finish. */
void cli_start_json(const cli_arguments *arguments, int status, kei_buffer *out);

/* Prints a line of `watch --json`: the event's name, and then the members of `details`. */
void cli_print_event(const char *event, json_t *details);

/* Writes and frees the text, or the open JSON object. Gives `status`, or a failure to write. */
int cli_finish(const cli_arguments *arguments, int status, kei_buffer *out);

/* Writes the JSON for an error that stopped the command, unless that has been done. */
void cli_flush_error(const cli_arguments *arguments);

/* The terminal -------------------------------------------------------------------------------- */

/* Prints "path[:line[:column]]: severity: text" to standard error, escaped for a terminal; and
 * where GITHUB_ACTIONS is "true", an annotation. Any thread may call it. */
void cli_print_message(const ke_message *message);

/* Writes a buffer to standard output at once, and frees it. False where any write has failed. */
bool cli_flush(kei_buffer *text);

bool cli_is_terminal(void); /* standard error */

#endif
