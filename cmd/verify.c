#include "findings.h"
#include "keys.h"
#include "reproduce.h"

#include "base/text.h"
#include "verify/verify.h"

#include <inttypes.h>
#include <string.h>

static const cli_option options[] = {
    { "release", "ID|PATH", "the bundles must be exactly this release; PATH may be repeated", 0 },
    { "reproducible", "SRC", "cook SRC again from nothing, and name each asset that differs", 0 },
    { "profile", "P", "for that cook (default: the profile of PATH)", 0 },
    { "set", "KEY=VALUE", "for that cook, as the build was given it; may be repeated", 0 },
    { "allow-commands", NULL, "let the tree's rules run commands in that cook", 0 },
    { "jobs", "N", "how many cores to use (default: all)", 'j' },
    { 0 },
};

static json_t *checked_json(const kei_checked *checked)
{
    json_t *json = json_object();
    kei_json_set(&json, "path", kei_json_text(checked->path));
    kei_json_set(&json, "kind", json_string(checked->kind));
    if (checked->base)
        kei_json_set(&json, "base", kei_json_text(checked->base));
    kei_json_set(&json, "assets", kei_json_unsigned(checked->assets));
    kei_json_set(&json, "size", kei_json_unsigned(checked->size));
    cli_seals_to_json(&json, checked->seal_flags);
    kei_json_set(&json, "ok", json_boolean(checked->ok));
    return json;
}

static void report_checked(void *context, const kei_checked *checked)
{
    cli_findings *printer = context;
    if (printer->arguments->json) {
        kei_json_stream(&printer->results, NULL, checked_json(checked));
        return;
    }
    kei_buffer line = { 0 };
    kei_buffer_printable(&line, checked->path);
    if (strcmp(checked->kind, "reproduction") == 0)
        kei_buffer_text(&line, " against a fresh cook");
    if (checked->base) {
        kei_buffer_text(&line, " over ");
        kei_buffer_printable(&line, checked->base);
    }
    kei_buffer_format(&line, ": %s (%" PRIu64 " asset%s, %s%s)\n", checked->ok ? "ok" : "FAILED",
                      checked->assets, kei_plural(checked->assets),
                      kei_size_to_text(checked->size).text, cli_seals_to_text(checked->seal_flags));
    cli_flush(&line);
}

static int run(const cli_arguments *arguments)
{
    const char *source = cli_value(arguments, "reproducible");
    if ((!source || cli_has(arguments, "release")) && !cli_nth(arguments, NULL, 0))
        return cli_usage_error(arguments, CLI_NAME_A_BUILD);
    unsigned threads;
    cli_keys keys;
    if (cli_require(arguments, "profile set allow-commands", "reproducible") != CLI_SUCCESS ||
        cli_read_threads(arguments, &threads) != CLI_SUCCESS ||
        cli_read_keys(arguments, &keys) != CLI_SUCCESS)
        return CLI_USAGE;

    kei_buffer paths = { 0 };
    cli_collect(arguments, NULL, &paths);
    const size_t count = KEI_LENGTH(&paths, const char *);
    cli_collect(arguments, "release", &paths);
    if (paths.failed) {
        kei_buffer_free(&paths);
        return cli_fail_memory(arguments);
    }
    cli_findings printer = { .arguments = arguments };
    kei_verifier verifier = {
        .findings = { .report = cli_report_finding, .context = &printer },
        .checked = report_checked,
        .keys = &keys.ring.keys,
        .threads = threads,
    };
    const char *const *given = KEI_ITEMS(&paths, const char *);
    kei_verify(&verifier, given, count);
    if (cli_has(arguments, "release"))
        kei_verify_release(&verifier, given, count, given + count,
                           KEI_LENGTH(&paths, const char *) - count);
    kei_buffer_free(&paths);
    const int status = source ? cli_reproduce(arguments, source, &verifier) : CLI_SUCCESS;
    return cli_findings_finish(&printer, status, &verifier.findings, "checked");
}

static const char details[] =
    "A PATH is a bundle, a patch, a cooked folder or a folder of bundles. Give a patch\n"
    "together with the bundle that it is for, or with that bundle's folder. With\n"
    "--reproducible and no PATH, SRC is cooked twice, and the two compared.\n"
    "\n"
    "  $ ke-assets verify build/assets/desktop --reproducible art\n"
    "  $ ke-assets verify 1.0/assets.keb 1.1/assets.patch.keb\n";

const cli_command cli_verify = {
    .name = "verify",
    .operands = "[PATH]... [OPTION]...",
    .summary = "Check every byte of bundles, patches and cooked folders.",
    .details = details,
    .options = options,
    .shared_options = cli_key_options,
    .run = run,
};
