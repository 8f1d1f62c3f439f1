#include "cooking.h"

static int run(const cli_arguments *arguments)
{
    cli_cooking cooking;
    int status = cli_cooking_prepare(&cooking, arguments);
    if (status == CLI_SUCCESS)
        status = cli_cooking_open(&cooking);
    if (status == CLI_SUCCESS)
        status = cli_cooking_run(&cooking);
    if (cooking.published)
        status = cli_cooking_summarise(&cooking, status, NULL);
    cli_cooking_close(&cooking);
    return status;
}

const cli_command cli_cook = {
    .name = "cook",
    .operands = "[SRC] [OPTION]...",
    .summary = "Cook a source tree into a folder of game-ready files and a manifest.",
    .shared_options = cli_cooking_options,
    .run = run,
};
