#include "cli.h"

#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const cli_option universal_options[] = {
    { "json", NULL, "write only JSON to standard output", 0 },
    { "help", NULL, "show this help", 'h' },
    { 0 },
};

/* A command's options, across its three tables; NULL past the last. */
static const cli_option *option_at(const cli_command *command, size_t index)
{
    const cli_option *tables[] = { command->options, command->shared_options, universal_options };
    for (size_t t = 0; t < sizeof tables / sizeof *tables; t++) {
        for (const cli_option *option = tables[t]; option && option->name; option++) {
            if (index-- == 0)
                return option;
        }
    }
    return NULL;
}

static int print_help(const cli_command *command)
{
    printf("usage: ke-assets %s %s\n\n%s\n\n", command->name, command->operands, command->summary);
    const cli_option *option;
    for (size_t i = 0; (option = option_at(command, i)); i++) {
        char spelling[64];
        snprintf(spelling, sizeof spelling, "--%s %s", option->name,
                 option->value ? option->value : "");
        if (option->letter)
            printf("  -%c, %-24s %s\n", option->letter, spelling, option->help);
        else
            printf("      %-24s %s\n", spelling, option->help);
    }
    return CLI_SUCCESS;
}

/* Finds the option that `word` spells, and any value that is joined to it. */
static const cli_option *find_option(const cli_command *command, const char *word,
                                     const char **joined)
{
    const bool is_long = word[1] == '-';
    const size_t length = is_long ? strcspn(word, "=") : 2;
    *joined = word[length] ? word + length + is_long : NULL;
    const cli_option *option;
    for (size_t i = 0; (option = option_at(command, i)); i++) {
        if (is_long ? strlen(option->name) == length - 2 && kei_starts_with(word + 2, option->name)
                    : option->letter == word[1])
            break;
    }
    return option;
}

static int unknown_option(const cli_arguments *arguments, const char *word)
{
    char name[64];
    const char *start = word + strspn(word, "-");
    snprintf(name, sizeof name, "%.*s", (int)strcspn(start, "="), start);
    kei_nearest nearest = { .wanted = name };
    const cli_option *option;
    for (size_t i = 0; (option = option_at(arguments->command, i)); i++)
        kei_nearest_offer(&nearest, option->name);
    if (!nearest.best)
        return cli_usage_error(arguments, "unknown option %s", word);
    return cli_usage_error(arguments, "unknown option %s; did you mean --%s?", word, nearest.best);
}

static int parse(cli_arguments *arguments, cli_argument *items, int count, char **words)
{
    bool options_ended = false;
    for (int i = 0; i < count; i++) {
        const char *word = words[i];
        cli_argument item = { .text = word };
        if (!options_ended && strcmp(word, "--") == 0) {
            options_ended = true;
            continue;
        }
        if (!options_ended && word[0] == '-' && word[1]) {
            item.option = find_option(arguments->command, word, &item.text);
            if (!item.option)
                return unknown_option(arguments, word);
            if (!item.option->value && item.text)
                return cli_usage_error(arguments, "--%s takes no value", item.option->name);
            if (item.option->value && !item.text && i + 1 < count)
                item.text = words[++i];
            if (item.option->value && (!item.text || !*item.text))
                return cli_usage_error(arguments, "%s needs a value: %s", word, item.option->value);
        }
        if (!item.text)
            item.text = "";
        items[arguments->count++] = item;
    }
    return CLI_SUCCESS;
}

int cli_run(const cli_command *command, int count, char **words)
{
    cli_argument *items = calloc((size_t)count + 1, sizeof *items);
    if (!items) {
        cli_diagnose("error", NULL, 0, 0, "out of memory");
        return CLI_FAILURE;
    }
    cli_arguments arguments = { .command = command, .items = items };
    /* Known first, so that a mistake in an earlier word is reported as JSON too. */
    for (int i = 0; i < count && strcmp(words[i], "--") != 0; i++)
        arguments.json |= strcmp(words[i], "--json") == 0;

    int status = parse(&arguments, items, count, words);
    if (status == CLI_SUCCESS)
        status = cli_value(&arguments, "help") ? print_help(command) : command->run(&arguments);
    free(items);
    return status;
}

static bool is_named(const cli_argument *item, const char *name)
{
    return item->option && name ? strcmp(item->option->name, name) == 0 : !item->option && !name;
}

const char *cli_value(const cli_arguments *arguments, const char *name)
{
    for (size_t i = arguments->count; i-- > 0;) {
        if (is_named(&arguments->items[i], name))
            return arguments->items[i].text;
    }
    return NULL;
}

const char *cli_nth(const cli_arguments *arguments, const char *name, size_t index)
{
    for (size_t i = 0; i < arguments->count; i++) {
        if (is_named(&arguments->items[i], name) && index-- == 0)
            return arguments->items[i].text;
    }
    return NULL;
}
