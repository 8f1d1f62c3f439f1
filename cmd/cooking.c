#include "cooking.h"

#include "base/text.h"
#include "config_sections.h"
#include "cooked/marker.h"
#include "cookers/builtin.h"
#include "os/system.h"
#include "pack/mirror.h"
#include "project/roles/own_output.h"
#include "runtime/bytes.h"

#include <string.h>

#define LEAST_MEMORY (UINT64_C(1) << 20)

const cli_option cli_cooking_options[] = {
    { "output", "OUT", "the cooked folder (default build/assets/PROFILE)", 'o' },
    { "profile", "P", "desktop (default), mobile, web, plain, or one from the config", 0 },
    { "set", "KEY=VALUE", "for every asset; may be repeated; see ke-assets --help-settings", 0 },
    { "jobs", "N", "how many cores to use (default: all)", 'j' },
    { "cache", "DIR", "the cache (default $KE_ASSETS_CACHE, else ~/.cache/ke-assets)", 0 },
    { "explain", NULL, "say why each source was cooked", 0 },
    { "list-skipped", NULL, "list the files that are not shipped", 0 },
    { "allow-commands", NULL, "let the tree's rules run commands", 0 },
    { "warnings-as-errors", NULL, "fail where the tree has a warning", 0 },
    { "mirror", "DIR", "also keep a plainly named copy of every asset there", 0 },
    { "remote", "URL", "a shared cache: a folder, http(s)://... or s3://BUCKET/PREFIX", 0 },
    { "remote-write", NULL, "also upload to it", 0 },
    { "memory", "SIZE", "the memory to keep within, such as 4G (default: the machine's)", 0 },
    { "trace", "FILE", "write a timeline that Perfetto opens", 0 },
    { "emit", "FILE", "write the assets' constants: .h, .cs, .ts or .lua; may be repeated", 0 },
    { "emit-split", NULL, "write them in a file for each type", 0 },
    { "scan-code", "DIR", "check each KE_ID and KE_STATIC_ID in DIR; may be repeated", 0 },
    { "depfile", "FILE", "write what the cook depends on, for Make, Ninja or CMake", 0 },
    { "depfile-target", "NAME", "its target: a stamp that you touch (default OUT/manifest.json)",
      0 },
    { 0 },
};

static int read_memory(cli_cooking *cooking)
{
    const cli_arguments *arguments = cooking->arguments;
    uint64_t *memory = &cooking->options.memory;
    const int status = cli_read_size(arguments, "memory", memory);
    if (status == CLI_SUCCESS && *memory > 0 && *memory < LEAST_MEMORY)
        return cli_usage_error(arguments, "--memory %s is only %s; give a unit, as in 4G",
                               cli_value(arguments, "memory"), kei_size_to_text(*memory).text);
    return status;
}

static int read_settings(cli_cooking *cooking)
{
    ke_cook_desc *desc = &cooking->options.desc;
    cli_collect(cooking->arguments, "set", &cooking->settings);
    if (cooking->settings.failed)
        return cli_fail_memory(cooking->arguments);
    desc->settings = KEI_ITEMS(&cooking->settings, const char *);
    desc->setting_count = KEI_LENGTH(&cooking->settings, const char *);
    /* Before the operands, where the value of `--set KEY VALUE` would be a second one. */
    for (size_t i = 0; i < desc->setting_count; i++) {
        if (!strchr(desc->settings[i], '='))
            return cli_usage_error(cooking->arguments, "--set takes KEY=VALUE, not \"%s\"",
                                   desc->settings[i]);
    }
    return CLI_SUCCESS;
}

static int read_options(cli_cooking *cooking)
{
    const cli_arguments *arguments = cooking->arguments;
    int status = read_settings(cooking);
    if (status == CLI_SUCCESS)
        status = read_memory(cooking);
    if (status == CLI_SUCCESS)
        status = cli_read_jobs(arguments, &cooking->options.desc.jobs);
    if (status == CLI_SUCCESS)
        status = cli_require(arguments, "remote-write", "remote");
    if (status == CLI_SUCCESS)
        status = cli_require(arguments, "depfile-target", "depfile");
    return status;
}

static void on_stage(void *user, const char *name, int64_t started, int64_t ended)
{
    kei_trace_stage(&((cli_cooking *)user)->trace, name, started, ended);
}

int cli_cooking_prepare_for(cli_cooking *cooking, const cli_arguments *arguments,
                            const char *source)
{
    *cooking = (cli_cooking){
        .arguments = arguments,
        .started = kei_now(),
        .explain = cli_has(arguments, "explain"),
        .on_terminal = cli_is_terminal(),
    };
    cooking->options = (kei_pipeline_options){
        .desc = {
            .struct_size = sizeof(ke_cook_desc),
            .source = source,
            .output = cli_value(arguments, "output"),
            .profile = cli_value(arguments, "profile"),
            .cache = cli_value(arguments, "cache"),
            .allow_commands = cli_has(arguments, "allow-commands"),
        },
        .built_in = kei_builtin_cookers,
        .check_sections = cli_check_sections,
        .remote = cli_value(arguments, "remote"),
        .remote_write = cli_has(arguments, "remote-write"),
        .want_assets = cli_has(arguments, "mirror"),
        .listener = {
            .message = cli_cooking_on_message,
            .source = cli_cooking_on_source,
            .skipped = cli_has(arguments, "list-skipped") ? cli_cooking_on_skipped : NULL,
            .extensions = cli_cooking_on_extensions,
            .stage = cli_has(arguments, "trace") ? on_stage : NULL,
            .user = cooking,
        },
    };
    cooking->trace.origin = cooking->started;
    return read_options(cooking);
}

int cli_cooking_prepare(cli_cooking *cooking, const cli_arguments *arguments)
{
    const int status = cli_cooking_prepare_for(cooking, arguments, NULL);
    if (status != CLI_SUCCESS)
        return status;
    return cli_read_source(arguments, "the cooked folder follows -o",
                           &cooking->options.desc.source);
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

static ke_status open_pipeline(cli_cooking *cooking, ke_error *err)
{
    const char *mirror = cli_value(cooking->arguments, "mirror");
    if (cooking->cook_only)
        cooking->options.check_sections = NULL;
    const char *trace = cli_value(cooking->arguments, "trace");
    ke_status status = trace ? kei_output_check(trace, KEI_OUTPUT_TRACE, err) : KE_OK;
    if (status == KE_OK)
        status = kei_pipeline_open(&cooking->options, &cooking->pipeline, err);
    if (status == KE_OK)
        status = cli_cooking_configure(cooking, err);
    if (status == KE_OK && mirror)
        status = kei_marker_place(kei_pipeline_config(cooking->pipeline), mirror, err);
    if (status == KE_OK)
        status = cli_emit_void_depfile(&cooking->emit, cooking->pipeline, err);
    return status;
}

int cli_cooking_open(cli_cooking *cooking)
{
    ke_error err;
    return open_pipeline(cooking, &err) == KE_OK ? CLI_SUCCESS : cli_fail(cooking->arguments, &err);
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
    if (!cli_emit_wants_assets(&cooking->emit))
        return CLI_SUCCESS;
    kei_messages messages = { .report = cli_cooking_on_message, .user = cooking };
    const bool complete = cooking->summary.failed == 0 || cooking->options.keep_stale;
    cli_emit_run(&cooking->emit, cooking->pipeline, complete, &messages);
    cooking->summary.warnings += messages.warnings;
    return messages.errors > 0 ? CLI_FAILURE : CLI_SUCCESS;
}

static int save_trace(cli_cooking *cooking)
{
    ke_error err;
    const char *path = cli_value(cooking->arguments, "trace");
    if (path && kei_trace_save(&cooking->trace, path, &err) != KE_OK)
        return cli_cooking_fail(cooking, &err);
    return CLI_SUCCESS;
}

int cli_cooking_check_warnings(cli_cooking *cooking)
{
    if (cooking->summary.warnings == 0 || !cli_has(cooking->arguments, "warnings-as-errors"))
        return CLI_SUCCESS;
    const ke_error err = { .message = "there are warnings, and --warnings-as-errors is given" };
    return cli_cooking_fail(cooking, &err);
}

int cli_cooking_finish(cli_cooking *cooking, ke_status result, const ke_error *err)
{
    cli_cooking_clear_bar(cooking);
    cooking->published = result == KE_OK || result == KE_ERR_ASSET;
    if (!cooking->published)
        return cli_fail(cooking->arguments, err);

    int (*const post_steps[])(cli_cooking *) = { update_mirror, emit_code, save_trace,
                                                 cli_cooking_check_warnings };
    int status = result == KE_OK ? CLI_SUCCESS : CLI_FAILURE;
    for (size_t i = 0; i < KEI_COUNT(post_steps); i++) {
        const int outcome = post_steps[i](cooking);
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

int cli_cooking_conclude(cli_cooking *cooking, int status, kei_buffer *out)
{
    kei_messages messages = { .report = cli_cooking_on_message, .user = cooking };
    cli_emit_write_depfile(&cooking->emit, cooking->pipeline, status != CLI_SUCCESS, &messages);
    if (status == CLI_SUCCESS && messages.errors > 0)
        status = CLI_FAILURE;
    cli_cooking_summarise(cooking, status, out);
    return status;
}

void cli_cooking_close(cli_cooking *cooking)
{
    kei_pipeline_close(cooking->pipeline);
    cli_emit_free(&cooking->emit);
    kei_buffer_free(&cooking->settings);
    kei_buffer_free(&cooking->explanations);
    kei_buffer_free(&cooking->skipped);
    kei_buffer_free(&cooking->extensions);
    kei_buffer_free(&cooking->trace.events);
    kei_arena_free(&cooking->arena);
}
