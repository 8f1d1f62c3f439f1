/* What the program says about itself. Each function gives an exit status. */
#ifndef KE_CMD_HELP_H
#define KE_CMD_HELP_H

#include "cli.h"

/* Of `command`, or with NULL of the program. */
int cli_print_help(const cli_command *command);

/* The program's help on standard error, for a command line that asks for nothing. */
int cli_print_usage(void);

/* Answers a command line whose first word is no command: --help, --version and the like. */
int cli_run_topic(const cli_arguments *arguments, int count, char **words);

#endif
