#include "cooking.h"

#include "base/system.h"
#include "base/text.h"
#include "cookers/builtin.h"

const cli_option cli_cooking_options[] = {
    { "output", "OUT", "the cooked folder (default build/assets/PROFILE)", 'o' },
    { "profile", "P", "desktop (default), mobile, web, or one from the config", 0 },
    { "set", "KEY=VALUE", "a setting for every asset; may be repeated", 0 },
    { "jobs", "N", "how many cores to use (default: all)", 'j' },
    { "cache", "DIR", "the cache (default $KE_ASSETS_CACHE, else ~/.cache/ke-assets)", 0 },
    { "explain", NULL, "say why each source was cooked", 0 },
    { "list-skipped", NULL, "list the files that are not shipped", 0 },
    { "allow-commands", NULL, "let the tree's rules run commands", 0 },
    { "warnings-as-errors", NULL, "fail where there is a warning", 0 },
    { 0 },
};

static int read_source(cli_cooking *cooking)
{
    const cli_arguments *arguments = cooking->arguments;
    const char *source = cooking->options.desc.source = cli_nth(arguments, NULL, 0);
    if (cli_nth(arguments, NULL, 1))
        return cli_usage_error(arguments, "expected one source folder, but \"%s\" follows it",
                               cli_nth(arguments, NULL, 1));
    if (!source && kei_file_stat(KEI_CONFIG_FILE, NULL) != KEI_FILE_REGULAR)
        return cli_usage_error(arguments,
                               "name the source folder; there is no " KEI_CONFIG_FILE " here");
    return CLI_SUCCESS;
}

static int read_jobs(cli_cooking *cooking)
{
    const char *text = cli_value(cooking->arguments, "jobs");
    double jobs = 0;
    if (text &&
        (!kei_parse_number(text, &jobs) || jobs < 1 || jobs > 1e6 || jobs != (unsigned)jobs))
        return cli_usage_error(cooking->arguments, "-j takes a whole number from 1, not \"%s\"",
                               text);
    cooking->options.desc.jobs = (unsigned)jobs;
    return CLI_SUCCESS;
}

static int read_settings(cli_cooking *cooking)
{
    const char **pairs = KEI_NEW(&cooking->arena, const char *, cooking->arguments->count + 1);
    if (!pairs)
        return cli_fail(cooking->arguments,
                        &(ke_error){ KE_ERR_MEMORY, .message = "out of memory" });
    size_t count = 0;
    while ((pairs[count] = cli_nth(cooking->arguments, "set", count)))
        count++;
    cooking->options.desc.settings = pairs;
    cooking->options.desc.setting_count = count;
    return CLI_SUCCESS;
}

int cli_cooking_prepare(cli_cooking *cooking, const cli_arguments *arguments)
{
    *cooking = (cli_cooking){
        .arguments = arguments,
        .started = kei_now(),
        .explain = cli_value(arguments, "explain") != NULL,
        .on_terminal = cli_is_terminal(),
    };
    cooking->options = (kei_pipeline_options){
        .desc = {
            .struct_size = sizeof(ke_cook_desc),
            .output = cli_value(arguments, "output"),
            .profile = cli_value(arguments, "profile"),
            .cache = cli_value(arguments, "cache"),
            .allow_commands = cli_value(arguments, "allow-commands") != NULL,
        },
        .built_in = kei_builtin_cookers,
        .listener = {
            .message = cli_cooking_on_message,
            .source = cli_cooking_on_source,
            .skipped = cli_value(arguments, "list-skipped") ? cli_cooking_on_skipped : NULL,
            .user = cooking,
        },
    };
    int (*const readers[])(cli_cooking *) = { read_source, read_jobs, read_settings };
    int status = CLI_SUCCESS;
    for (size_t i = 0; status == CLI_SUCCESS && i < sizeof readers / sizeof *readers; i++)
        status = readers[i](cooking);
    return status;
}

int cli_cooking_open(cli_cooking *cooking)
{
    ke_error err;
    if (kei_pipeline_open(&cooking->options, &cooking->pipeline, &err) != KE_OK)
        return cli_fail(cooking->arguments, &err);
    return CLI_SUCCESS;
}

int cli_cooking_run(cli_cooking *cooking)
{
    ke_error err;
    const ke_status status = kei_pipeline_run(cooking->pipeline, &cooking->summary, &err);
    cli_cooking_clear_bar(cooking);
    cooking->published = status == KE_OK || status == KE_ERR_ASSET;
    if (!cooking->published)
        return cli_fail(cooking->arguments, &err);
    if (cooking->summary.warnings > 0 && cli_value(cooking->arguments, "warnings-as-errors")) {
        cli_diagnose("error", NULL, 0, 0, "there are warnings, and --warnings-as-errors is given");
        return CLI_FAILURE;
    }
    return status == KE_OK ? CLI_SUCCESS : CLI_FAILURE;
}

void cli_cooking_close(cli_cooking *cooking)
{
    kei_pipeline_close(cooking->pipeline);
    kei_buffer_free(&cooking->messages);
    kei_buffer_free(&cooking->explanations);
    kei_buffer_free(&cooking->skipped);
    kei_arena_free(&cooking->arena);
}
