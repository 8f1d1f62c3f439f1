#include "cooking.h"

#include "base/system.h"
#include "base/text.h"
#include "cookers/builtin.h"
#include "pack/mirror.h"
#include "pipeline/marker.h"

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
    { "mirror", "DIR", "also keep a plainly named copy of every asset there", 0 },
    { "remote", "URL", "a shared cache: a folder, http(s)://... or s3://BUCKET/PREFIX", 0 },
    { "remote-write", NULL, "also upload to it", 0 },
    { "memory", "SIZE", "how much memory to keep within (default: the machine's)", 0 },
    { "trace", "FILE", "write a timeline that Perfetto opens", 0 },
    CLI_EMIT_OPTIONS,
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

static int read_memory(cli_cooking *cooking)
{
    const char *text = cli_value(cooking->arguments, "memory");
    if (text && (!kei_parse_size(text, &cooking->options.memory) || cooking->options.memory == 0))
        return cli_usage_error(cooking->arguments, "--memory takes a size such as 4G, not \"%s\"",
                               text);
    return CLI_SUCCESS;
}

static int read_remote(cli_cooking *cooking)
{
    cooking->options.remote = cli_value(cooking->arguments, "remote");
    cooking->options.remote_write = cli_value(cooking->arguments, "remote-write") != NULL;
    if (cooking->options.remote_write && !cooking->options.remote)
        return cli_usage_error(cooking->arguments, "--remote-write needs --remote URL");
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

static void on_stage(void *user, const char *name, int64_t started, int64_t ended)
{
    cli_trace_stage(&((cli_cooking *)user)->trace, name, started, ended);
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
        .want_assets = cli_value(arguments, "mirror") != NULL,
        .listener = {
            .message = cli_cooking_on_message,
            .source = cli_cooking_on_source,
            .skipped = cli_value(arguments, "list-skipped") ? cli_cooking_on_skipped : NULL,
            .stage = cli_value(arguments, "trace") ? on_stage : NULL,
            .user = cooking,
        },
    };
    cooking->trace.origin = cooking->started;
    int (*const readers[])(cli_cooking *) = { read_source, read_jobs, read_memory, read_remote,
                                              read_settings };
    int status = CLI_SUCCESS;
    for (size_t i = 0; status == CLI_SUCCESS && i < sizeof readers / sizeof *readers; i++)
        status = readers[i](cooking);
    return status;
}

ke_status cli_cooking_configure(cli_cooking *cooking, ke_error *err)
{
    if (cooking->cook_only)
        return KE_OK;
    const kei_config *config = kei_pipeline_config(cooking->pipeline);
    const ke_status status = cli_emit_prepare(&cooking->emit, cooking->arguments, config, err);
    if (status == KE_OK && cli_emit_wants_assets(&cooking->emit))
        kei_pipeline_want_assets(cooking->pipeline);
    return status;
}

int cli_cooking_open(cli_cooking *cooking)
{
    ke_error err;
    const char *mirror = cli_value(cooking->arguments, "mirror");
    if (kei_pipeline_open(&cooking->options, &cooking->pipeline, &err) != KE_OK ||
        cli_cooking_configure(cooking, &err) != KE_OK ||
        (mirror && kei_marker_place(kei_pipeline_config(cooking->pipeline), mirror, &err) != KE_OK))
        return cli_fail(cooking->arguments, &err);
    return CLI_SUCCESS;
}

static int update_mirror(cli_cooking *cooking)
{
    ke_error err;
    const char *mirror = cli_value(cooking->arguments, "mirror");
    if (mirror && kei_mirror_update(kei_pipeline_cooked(cooking->pipeline), mirror, &err) != KE_OK)
        return cli_cooking_fail(cooking, &err);
    return CLI_SUCCESS;
}

static int emit_code(cli_cooking *cooking)
{
    if (cooking->cook_only || !cli_emit_wants_assets(&cooking->emit))
        return CLI_SUCCESS;
    kei_messages messages = { .tell = cli_cooking_on_message, .user = cooking };
    const bool complete = cooking->summary.failed == 0 || cooking->options.keep_stale;
    cli_emit_run(&cooking->emit, cooking->pipeline, complete, &messages);
    cooking->summary.warnings += messages.warnings;
    return messages.errors > 0 ? CLI_FAILURE : CLI_SUCCESS;
}

static int save_trace(cli_cooking *cooking)
{
    ke_error err;
    const char *path = cli_value(cooking->arguments, "trace");
    if (path && cli_trace_save(&cooking->trace, path, &err) != KE_OK)
        return cli_cooking_fail(cooking, &err);
    return CLI_SUCCESS;
}

int cli_cooking_check_warnings(cli_cooking *cooking)
{
    static const ke_error err = { .message =
                                      "there are warnings, and --warnings-as-errors is given" };
    const bool refused =
        cooking->summary.warnings > 0 && cli_value(cooking->arguments, "warnings-as-errors");
    return refused ? cli_cooking_fail(cooking, &err) : CLI_SUCCESS;
}

int cli_cooking_finish(cli_cooking *cooking, ke_status result, const ke_error *err)
{
    cli_cooking_clear_bar(cooking);
    cooking->published = result == KE_OK || result == KE_ERR_ASSET;
    if (!cooking->published)
        return cli_fail(cooking->arguments, err);

    int (*const sequels[])(cli_cooking *) = { update_mirror, emit_code, save_trace,
                                              cli_cooking_check_warnings };
    int status = result == KE_OK ? CLI_SUCCESS : CLI_FAILURE;
    for (size_t i = 0; i < sizeof sequels / sizeof *sequels; i++) {
        const int outcome = sequels[i](cooking);
        status = outcome > status ? outcome : status;
    }
    return status;
}

int cli_cooking_run(cli_cooking *cooking)
{
    ke_error err;
    const ke_status result = kei_pipeline_run(cooking->pipeline, &cooking->summary, &err);
    return cli_cooking_finish(cooking, result, &err);
}

void cli_cooking_close(cli_cooking *cooking)
{
    kei_pipeline_close(cooking->pipeline);
    cli_emit_free(&cooking->emit);
    kei_buffer_free(&cooking->messages);
    kei_buffer_free(&cooking->explanations);
    kei_buffer_free(&cooking->skipped);
    kei_buffer_free(&cooking->trace.events);
    kei_arena_free(&cooking->arena);
}
