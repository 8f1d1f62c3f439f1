#include "cli.h"

#include "cookers/builtin.h"
#include "runtime/bytes.h"

#include <string.h>

const cli_command *const cli_commands[] = {
    &cli_import, &cli_cook,    &cli_bundle, &cli_watch,  &cli_verify,
    &cli_stats,  &cli_extract, &cli_fold,   &cli_keygen, NULL,
};

static const cli_option universal_options[] = {
    { "json", NULL, "write only JSON to standard output", 0 },
    { "help", NULL, "show this help", 'h' },
    { 0 },
};

const cli_command *cli_command_named(const char *name)
{
    const cli_command *const *command = cli_commands;
    while (*command && strcmp((*command)->name, name) != 0)
        command++;
    return *command;
}

const cli_option *cli_option_at(const cli_command *command, size_t index)
{
    const cli_option *tables[] = { command->options, command->shared_options, universal_options };
    for (size_t t = 0; t < KEI_COUNT(tables); t++) {
        for (const cli_option *option = tables[t]; option && option->name; option++) {
            if (index-- == 0)
                return option;
        }
    }
    return NULL;
}

const cli_option *cli_option_named(const cli_command *command, const char *name)
{
    const cli_option *option;
    for (size_t i = 0; (option = cli_option_at(command, i)); i++) {
        if (strcmp(option->name, name) == 0)
            break;
    }
    return option;
}

void cli_register_cookers(kei_registry *registry, const char *only)
{
    for (const ke_cooker *const *cooker = kei_builtin_cookers; *cooker; cooker++) {
        if (!only || strcmp((*cooker)->name, only) == 0)
            kei_registry_add(registry, *cooker, NULL);
    }
}
