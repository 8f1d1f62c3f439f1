#include "cli.h"

#include "base/hash.h"
#include "base/text.h"
#include "cookers/builtin.h"
#include "project/reference.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static const cli_command *const commands[] = {
    &cli_import, &cli_cook, &cli_bundle, &cli_watch, &cli_verify, &cli_stats, &cli_extract,
};

#define COMMAND_COUNT (sizeof commands / sizeof *commands)

static void put_help(const kei_registry *registry, kei_buffer *out)
{
    (void)registry;
    kei_buffer_text(out, "usage: ke-assets COMMAND [ARGUMENT]...\n\n"
                         "Turns a folder of art into game-ready data and bundles.\n"
                         "To start: ke-assets bundle FOLDER\n\n");
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        kei_buffer_format(out, "  %-8s %s\n", commands[i]->name, commands[i]->summary);
    kei_buffer_text(out, "\n  COMMAND --help    that command's options\n"
                         "  --help-settings   every setting, by cooker\n"
                         "  --help-schema     the JSON Schema of ke-assets.json\n"
                         "  --version         the version, and all that shapes cooked bytes\n");
}

static void put_version(const kei_registry *registry, kei_buffer *out)
{
    kei_buffer_format(out, "ke-assets %s\nfingerprint %s\n", KE_VERSION,
                      kei_hash_to_text(kei_registry_fingerprint(registry)).text);
    for (const kei_cooker *cooker = registry->cookers; cooker < registry->cookers + registry->count;
         cooker++)
        kei_buffer_format(out, "  %s %u%s%s\n", cooker->desc.name, cooker->desc.version,
                          *cooker->libraries ? ": " : "", cooker->libraries);
}

static const struct topic {
    const char *words;
    void (*put)(const kei_registry *registry, kei_buffer *out);
} topics[] = {
    { "--help -h help", put_help },
    { "--version -V version", put_version },
    { "--help-settings", kei_reference_of_settings },
    { "--help-schema", kei_reference_schema },
};

static int print_topic(const struct topic *topic)
{
    kei_registry registry = { 0 };
    for (const ke_cooker *const *cooker = kei_builtin_cookers; *cooker; cooker++)
        kei_registry_add(&registry, *cooker, NULL);
    kei_buffer text = { 0 };
    topic->put(&registry, &text);
    return cli_flush(&text) ? CLI_SUCCESS : CLI_FAILURE;
}

static int unknown_command(const char *word)
{
    kei_nearest nearest = { .wanted = word };
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        kei_nearest_offer(&nearest, commands[i]->name);
    kei_buffer text = { 0 };
    kei_buffer_format(&text, "unknown command \"%s\"; ", word);
    if (nearest.best)
        kei_buffer_format(&text, "did you mean %s?", nearest.best);
    else
        kei_buffer_text(&text, "see 'ke-assets --help'");
    cli_diagnose("error", NULL, 0, 0, kei_buffer_string(&text));
    kei_buffer_free(&text);
    return CLI_USAGE;
}

/* Where a launcher closed one of them, the next file that we open would get our messages. */
static void open_standard_files(void)
{
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
        if (fcntl(descriptor, F_GETFD) < 0)
            open("/dev/null", O_RDWR);
    }
}

int main(int count, char **words)
{
    open_standard_files();
    /* Let such writes fail instead: a reader that goes away must not stop a cook half-way. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    if (count < 2) {
        kei_buffer text = { 0 };
        put_help(NULL, &text);
        fputs(kei_buffer_string(&text), stderr);
        kei_buffer_free(&text);
        return CLI_USAGE;
    }
    char help[] = "--help";
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        if (strcmp(words[1], commands[i]->name) == 0)
            return cli_run(commands[i], count - 2, words + 2);
        if (count == 3 && strcmp(words[1], "help") == 0 && strcmp(words[2], commands[i]->name) == 0)
            return cli_run(commands[i], 1, (char *[]){ help });
    }
    for (size_t i = 0; i < sizeof topics / sizeof *topics; i++) {
        if (kei_word_index(topics[i].words, words[1]) >= 0)
            return print_topic(&topics[i]);
    }
    return unknown_command(words[1]);
}
