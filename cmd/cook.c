#include "cooking.h"
#include "runtime/bytes.h"

#include <stdlib.h>

static const cli_option options[] = {
    { "shard", "K/N", "cook only share K of N, from 1, into the cache; publish nothing", 0 },
    { 0 },
};

static int read_shard(cli_cooking *cooking)
{
    const char *text = cli_value(cooking->arguments, "shard");
    if (!text)
        return CLI_SUCCESS;
    char *rest;
    const long number = strtol(text, &rest, 10);
    const long count = *rest == '/' ? strtol(rest + 1, &rest, 10) : 0;
    if (*rest || number < 1 || number > count || count > KEI_SHARD_LIMIT)
        return cli_usage_error(cooking->arguments,
                               "--shard takes K/N, with 1 <= K <= N <= %d, not \"%s\"",
                               KEI_SHARD_LIMIT, text);
    if (cooking->options.remote && !cooking->options.remote_write)
        return cli_usage_error(cooking->arguments, "a shard's work is lost without --remote-write");
    static const char *const post_steps[] = { "mirror", "emit", "emit-split", "scan-code",
                                              "depfile" };
    for (size_t i = 0; i < KEI_COUNT(post_steps); i++) {
        if (cli_has(cooking->arguments, post_steps[i]))
            return cli_usage_error(cooking->arguments,
                                   "a shard publishes nothing, so give --%s to the last cook",
                                   post_steps[i]);
    }
    cooking->cook_only = true;
    cooking->options.shard = (kei_shard){ (unsigned)number, (unsigned)count };
    return CLI_SUCCESS;
}

static int run(const cli_arguments *arguments)
{
    cli_cooking cooking;
    int status = cli_cooking_prepare(&cooking, arguments);
    if (status == CLI_SUCCESS)
        status = read_shard(&cooking);
    if (status == CLI_SUCCESS)
        status = cli_cooking_open(&cooking);
    if (status == CLI_SUCCESS)
        status = cli_cooking_run(&cooking);
    if (cooking.published) {
        kei_buffer out = { 0 };
        kei_pipeline_trim_cache(cooking.pipeline);
        status = cli_cooking_conclude(&cooking, status, &out);
        status = cli_finish(arguments, status, &out);
    }
    cli_cooking_close(&cooking);
    return status;
}

static const char details[] =
    "SRC may be left out where this folder has a ke-assets.json. A file's extension picks\n"
    "its cooker, and any other file is shipped as it is. Its asset is named by its path in\n"
    "SRC, in lower case. The summary counts sources: cooked now, taken from the cache,\n"
    "unchanged in OUT, and failed.\n"
    "\n"
    "  $ ke-assets cook art --emit code/assets.h\n"
    "  $ ke-assets cook art --profile mobile --set texture.quality=fast\n";

const cli_command cli_cook = {
    .name = "cook",
    .operands = "[SRC] [OPTION]...",
    .summary = "Cook a source tree into a folder of game-ready files and a manifest.",
    .details = details,
    .options = options,
    .shared_options = cli_cooking_options,
    .run = run,
};
