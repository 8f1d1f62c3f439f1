/* Parses a command's words, and reads the values. */
#include "cli.h"

#include "base/text.h"
#include "help.h"
#include "os/file.h"
#include "os/system.h"
#include "redact.h"
#include "suggestions.h"

#include <stdlib.h>
#include <string.h>

#define JOB_LIMIT 1e6
#define PATH_VALUES "ARCHIVE BUNDLE DIR FILE OLD OUT SRC URL"

/* Parsing ------------------------------------------------------------------------------------- */

static bool looks_like_option(const char *word)
{
    return word[0] == '-' && word[1];
}

/* Finds the option that `word` spells, and any value that is joined to it. */
static const cli_option *find_option(const cli_command *command, const char *word,
                                     const char **joined)
{
    const bool is_long = word[1] == '-';
    const size_t length = is_long ? strcspn(word, "=") : 2;
    *joined = word[length] ? word + length + is_long : NULL;
    /* -output lacks a dash, and is not -o utput. */
    if (!is_long && cli_option_named(command, word + 1))
        return NULL;
    const cli_option *option;
    for (size_t i = 0; (option = cli_option_at(command, i)); i++) {
        if (is_long ? strlen(option->name) == length - 2 && kei_starts_with(word + 2, option->name)
                    : option->letter == word[1])
            break;
    }
    return option;
}

/* In `-o $EMPTY --json`, the value is missing. */
static bool can_be_value(const cli_command *command, const char *word)
{
    const char *joined;
    return word && !(looks_like_option(word) && find_option(command, word, &joined));
}

/* Reads the option at `**words`, and steps to its value if that is the next word. */
static int parse_option(const cli_arguments *arguments, char ***words, cli_argument *item)
{
    const char *word = **words;
    const cli_option *option = find_option(arguments->command, word, &item->text);
    if (!option)
        return cli_unknown_option(arguments, word);
    item->option = option;
    if (!option->value && item->text)
        return cli_usage_error(arguments, "--%s takes no value", option->name);
    if (!option->value) {
        item->text = "";
        return CLI_SUCCESS;
    }
    if (item->text && kei_starts_with(item->text, "~/"))
        return cli_usage_error(arguments, "the shell left the ~ in %s; write --%s %s", word,
                               option->name, item->text);
    if (!item->text && can_be_value(arguments->command, (*words)[1]))
        item->text = *++*words;
    if (!item->text || !*item->text)
        return cli_usage_error(arguments, "--%s needs a value: %s", option->name, option->value);
    return CLI_SUCCESS;
}

/* Taken for a path, it would end up in a folder's name and in the summary. A command may well have
 * one, and a setting may be a command. */
static int refuse_password(const cli_arguments *arguments, const cli_argument *item)
{
    const bool is_free_text = item->option && kei_word_index("exec set", item->option->name) >= 0;
    if (is_free_text || !cli_holds_password(item->text) ||
        kei_file_stat(item->text, NULL) != KEI_FILE_MISSING)
        return CLI_SUCCESS;
    return cli_usage_error(arguments,
                           "%s%s may hold no user, password or query; credentials come from the "
                           "environment",
                           item->option ? "--" : "",
                           item->option ? item->option->name : "an argument");
}

/* `words` ends with NULL. */
static int parse(cli_arguments *arguments, cli_argument *items, char **words)
{
    bool options_ended = false;
    for (; *words; words++) {
        cli_argument item = { .text = *words };
        if (!**words)
            return cli_usage_error(arguments, "an argument is empty");
        if (!options_ended && strcmp(*words, "--") == 0) {
            options_ended = true;
            continue;
        }
        if (!options_ended && looks_like_option(*words) &&
            parse_option(arguments, &words, &item) != CLI_SUCCESS)
            return CLI_USAGE;
        if (refuse_password(arguments, &item) != CLI_SUCCESS)
            return CLI_USAGE;
        if (!item.option ||
            (item.option->value && kei_word_index(PATH_VALUES, item.option->value) >= 0))
            kei_path_normalise(*words + (item.text - *words));
        items[arguments->count++] = item;
    }
    return CLI_SUCCESS;
}

int cli_run(cli_arguments *arguments, int count, char **words)
{
    const cli_command *command = arguments->command;
    cli_argument *items = calloc((size_t)count + 1, sizeof *items);
    if (!items)
        return cli_fail_memory(arguments);
    arguments->items = items;
    int status = parse(arguments, items, words);
    if (status == CLI_SUCCESS)
        status = cli_has(arguments, "help") ? cli_print_help(command) : command->run(arguments);
    free(items);
    return status;
}

/* Values -------------------------------------------------------------------------------------- */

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

bool cli_has(const cli_arguments *arguments, const char *name)
{
    return cli_value(arguments, name) != NULL;
}

const char *cli_nth(const cli_arguments *arguments, const char *name, size_t index)
{
    for (size_t i = 0; i < arguments->count; i++) {
        if (is_named(&arguments->items[i], name) && index-- == 0)
            return arguments->items[i].text;
    }
    return NULL;
}

void cli_collect(const cli_arguments *arguments, const char *name, kei_buffer *values)
{
    for (size_t i = 0; i < arguments->count; i++) {
        if (is_named(&arguments->items[i], name))
            KEI_PUSH(values, arguments->items[i].text);
    }
}

int cli_read_jobs(const cli_arguments *arguments, unsigned *out)
{
    const char *text = cli_value(arguments, "jobs");
    if (!text)
        return CLI_SUCCESS;
    double jobs;
    if (!kei_parse_number(text, &jobs) || jobs < 1 || jobs > JOB_LIMIT || jobs != (unsigned)jobs)
        return cli_usage_error(arguments, "-j takes a whole number from 1, not \"%s\"", text);
    *out = (unsigned)jobs;
    return CLI_SUCCESS;
}

int cli_read_threads(const cli_arguments *arguments, unsigned *out)
{
    unsigned jobs = kei_core_count();
    const int status = cli_read_jobs(arguments, &jobs);
    *out = jobs < KEI_THREAD_LIMIT ? jobs : KEI_THREAD_LIMIT;
    return status;
}

int cli_read_size(const cli_arguments *arguments, const char *name, uint64_t *out)
{
    const char *text = cli_value(arguments, name);
    if (text && (!kei_parse_size(text, out) || *out == 0))
        return cli_usage_error(arguments, "--%s takes a size such as 4G, not \"%s\"", name, text);
    return CLI_SUCCESS;
}

int cli_require(const cli_arguments *arguments, const char *names, const char *needed)
{
    if (cli_has(arguments, needed))
        return CLI_SUCCESS;
    for (size_t i = 0; i < arguments->count; i++) {
        const cli_option *option = arguments->items[i].option;
        if (option && kei_word_index(names, option->name) >= 0)
            return cli_usage_error(arguments, "--%s needs --%s %s", option->name, needed,
                                   cli_option_named(arguments->command, needed)->value);
    }
    return CLI_SUCCESS;
}
