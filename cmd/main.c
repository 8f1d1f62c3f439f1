#include "cli.h"
#include "help.h"
#include "keys.h"

#include "os/console.h"

#include <ke/cook.h>

#include <string.h>

/* Known first, so that a mistake in an earlier word is reported as JSON too. */
static bool asks_for_json(int count, char **words)
{
    for (int i = 1; i < count && strcmp(words[i], "--") != 0; i++) {
        if (strcmp(words[i], "--json") == 0)
            return true;
    }
    return false;
}

int main(int count, char **words)
{
    cli_take_key_variables();
    ke_cook_main(NULL, 0);
    kei_console_start(&count, &words);
    if (count < 2)
        return cli_print_usage();

    cli_pending pending = { 0 };
    cli_arguments arguments = {
        .command = cli_command_named(words[1]),
        .json = asks_for_json(count, words),
        .pending = &pending,
    };
    const int status = arguments.command ? cli_run(&arguments, count - 2, words + 2)
                                         : cli_run_topic(&arguments, count - 1, words + 1);
    cli_flush_error(&arguments);
    kei_buffer_free(&pending.messages);
    kei_buffer_free(&pending.error);
    return status;
}
