#include "help.h"
#include "suggestions.h"

#include "base/hash.h"
#include "base/text.h"
#include "project/reference.h"
#include "runtime/bytes.h"

#include <stdio.h>
#include <string.h>

/* The completions read both kinds of help, so only commands and options start an indented line
 * with a letter or a dash. */
static void put_program_help(kei_buffer *out)
{
    kei_buffer_text(out, "usage: ke-assets COMMAND [ARGUMENT]...\n\n"
                         "Turns a folder of art into game-ready data and bundles.\n"
                         "To start: ke-assets bundle FOLDER\n\n");
    for (const cli_command *const *command = cli_commands; *command; command++)
        kei_buffer_format(out, "  %-8s %s\n", (*command)->name, (*command)->summary);
    kei_buffer_text(
        out, "\n  COMMAND --help    that command's options, and examples\n"
             "  --help-settings   every setting; or those of one cooker, given its name\n"
             "  --help-schema     the JSON Schema of ke-assets.json\n"
             "  --version         the version, and all that shapes cooked bytes\n\n"
             "Rules, profiles and bundles go in FOLDER/ke-assets.json, which is optional;\n"
             "`import` writes one with examples. FOLDER/assets.ad may give short names, one\n"
             "a line: `title: Inter.ttf, font.size=24` declares font:title.\n"
             "The manual starts at `man ke-assets`.\n");
}

static void put_command_help(const cli_command *command, kei_buffer *out)
{
    kei_buffer_format(out, "usage: ke-assets %s %s\n\n%s\n\n", command->name, command->operands,
                      command->summary);
    const cli_option *option;
    for (size_t i = 0; (option = cli_option_at(command, i)); i++) {
        char spelling[64];
        snprintf(spelling, sizeof spelling, "--%s %s", option->name,
                 option->value ? option->value : "");
        if (option->letter)
            kei_buffer_format(out, "  -%c, %-24s %s\n", option->letter, spelling, option->help);
        else
            kei_buffer_format(out, "      %-24s %s\n", spelling, option->help);
    }
    kei_buffer_format(out, "\n%s", command->details);
}

static int print(kei_buffer *text)
{
    return cli_flush(text) ? CLI_SUCCESS : CLI_FAILURE;
}

int cli_print_help(const cli_command *command)
{
    kei_buffer text = { 0 };
    if (command)
        put_command_help(command, &text);
    else
        put_program_help(&text);
    return print(&text);
}

int cli_print_usage(void)
{
    kei_buffer text = { 0 };
    put_program_help(&text);
    fputs(kei_buffer_string(&text), stderr);
    kei_buffer_free(&text);
    return CLI_USAGE;
}

/* Topics -------------------------------------------------------------------------------------- */

static int show_help(const cli_arguments *arguments, const char *name)
{
    const cli_command *command = name ? cli_command_named(name) : NULL;
    return name && !command ? cli_unknown_command(arguments, name) : cli_print_help(command);
}

static void put_version_text(const kei_registry *registry, kei_buffer *out)
{
    kei_buffer_format(out, "ke-assets %s\nfingerprint %s\n", KE_VERSION,
                      kei_hash_to_text(kei_registry_fingerprint(registry)).text);
    for (size_t i = 0; i < registry->count; i++) {
        const kei_cooker *cooker = &registry->cookers[i];
        kei_buffer_format(out, "  %s %u%s%s\n", cooker->desc.name, cooker->desc.version,
                          *cooker->libraries ? ": " : "", cooker->libraries);
    }
}

static json_t *version_json(const kei_registry *registry)
{
    json_t *cookers = json_array();
    for (size_t i = 0; i < registry->count; i++) {
        const kei_cooker *cooker = &registry->cookers[i];
        json_t *json = json_pack("{s:s}", "name", cooker->desc.name);
        kei_json_set(&json, "version", json_integer(cooker->desc.version));
        kei_json_set(&json, "libraries", kei_json_text(cooker->libraries));
        kei_json_push(&cookers, json);
    }
    return json_pack("{s:s, s:s, s:o}", "version", KE_VERSION, "fingerprint",
                     kei_hash_to_text(kei_registry_fingerprint(registry)).text, "cookers", cookers);
}

static int show_version(const cli_arguments *arguments, const char *nothing)
{
    (void)nothing;
    kei_registry registry = { 0 };
    cli_register_cookers(&registry, NULL);
    kei_buffer out = { 0 };
    if (arguments->json) {
        cli_start_json(arguments, CLI_SUCCESS, &out);
        kei_json_stream_members(&out, version_json(&registry));
    } else {
        put_version_text(&registry, &out);
    }
    return cli_finish(arguments, CLI_SUCCESS, &out);
}

static int show_settings(const cli_arguments *arguments, const char *cooker)
{
    if (arguments->json)
        return cli_usage_error(arguments, "--help-schema has the settings as JSON");
    kei_registry registry = { 0 };
    cli_register_cookers(&registry, cooker);
    if (registry.count == 0)
        return cli_unknown_cooker(arguments, cooker);
    kei_buffer text = { 0 };
    if (cooker)
        kei_reference_of_cookers(&registry, &text);
    else
        kei_reference_of_settings(&registry, &text);
    return print(&text);
}

static int show_schema(const cli_arguments *arguments, const char *nothing)
{
    (void)arguments;
    (void)nothing;
    kei_registry registry = { 0 };
    cli_register_cookers(&registry, NULL);
    kei_buffer text = { 0 };
    kei_reference_schema(&registry, &text);
    return print(&text);
}

static const struct topic {
    const char *words;
    bool takes_subject;
    int (*show)(const cli_arguments *arguments, const char *subject);
} topics[] = {
    { "--help -h help", true, show_help },
    { "--version -V version", false, show_version },
    { "--help-settings", true, show_settings },
    { "--help-schema", false, show_schema },
};

static int run_topic(const cli_arguments *arguments, const struct topic *topic, int count,
                     char **words)
{
    const char *subject = NULL;
    for (int i = 1; i < count; i++) {
        if (strcmp(words[i], "--json") == 0)
            continue;
        if (subject || !topic->takes_subject)
            return cli_usage_error(arguments, "unexpected \"%s\" after %s", words[i], words[0]);
        subject = words[i];
    }
    return topic->show(arguments, subject);
}

int cli_run_topic(const cli_arguments *arguments, int count, char **words)
{
    for (size_t i = 0; i < KEI_COUNT(topics); i++) {
        if (kei_word_index(topics[i].words, words[0]) >= 0)
            return run_topic(arguments, &topics[i], count, words);
    }
    for (int i = 1; i < count; i++) {
        if (cli_command_named(words[i]))
            return cli_usage_error(arguments, "the command comes first: ke-assets %s ...",
                                   words[i]);
    }
    return cli_unknown_command(arguments, words[0]);
}
