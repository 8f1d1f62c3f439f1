#include "cli.h"

#include <stdio.h>
#include <string.h>

extern const cli_command cli_import __attribute__((weak)), cli_cook __attribute__((weak)),
    cli_bundle __attribute__((weak)), cli_watch __attribute__((weak)),
    cli_verify __attribute__((weak)), cli_stats __attribute__((weak)),
    cli_extract __attribute__((weak));

static const cli_command *const commands[] = {
    &cli_import, &cli_cook, &cli_bundle, &cli_watch, &cli_verify, &cli_stats, &cli_extract,
};

int main(int count, char **words)
{
    for (size_t i = 0; count > 1 && i < sizeof commands / sizeof *commands; i++) {
        if (commands[i] && strcmp(words[1], commands[i]->name) == 0)
            return cli_run(commands[i], count - 2, words + 2);
    }
    fputs("usage: ke-assets COMMAND [ARGUMENT]...\n", stderr);
    return CLI_USAGE;
}
