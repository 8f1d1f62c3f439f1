#include "cooking.h"
#include "keys.h"

#include "base/hash.h"
#include "base/text.h"
#include "inspect/release.h"
#include "pack/pack.h"
#include "pack/patch_base.h"
#include "project/rules.h"

#include <string.h>

enum {
    NAMES_SHOWN = 5
};

static const cli_option options[] = {
    { "patch-from", "OLD",
      "also write patches from this shipped bundle, patch or folder; may be repeated", 0 },
    { "strip-names", NULL, "leave the assets' names out, for a release", 0 },
    { "sign", "FILE", "sign with this key from keygen (default $KE_ASSETS_SIGNING_KEY)", 0 },
    { "encrypt", "FILE", "encrypt with this secret (default $KE_ASSETS_SECRET)", 0 },
    { "format", "F", "keb (default), or zip for engines that read ZIP", 0 },
    { 0 },
};

typedef struct bundling {
    cli_cooking cooking;
    kei_pack_options options;
    cli_keys keys;
    const char *patch_from; /* the first */
    kei_release shipped;
    kei_bundle_rules rules;
    kei_plan plan;
    kei_pack_result result;
} bundling;

/* Before the cook ----------------------------------------------------------------------------- */

static ke_status open_shipped(bundling *self, ke_error *err)
{
    kei_buffer paths = { 0 };
    cli_collect(self->cooking.arguments, "patch-from", &paths);
    const ke_status status =
        paths.failed
            ? kei_fail_memory(err)
            : kei_release_open(&self->shipped, KEI_ITEMS(&paths, const char *),
                               KEI_LENGTH(&paths, const char *), &self->keys.sealer.ring.keys, err);
    kei_buffer_free(&paths);
    self->options.bases = self->shipped.bundles;
    self->options.base_count = self->shipped.count;
    /* A path that leads nowhere is a slip on the command line. */
    if (status == KE_ERR_NOT_FOUND)
        err->status = KE_ERR_ARGUMENT;
    /* With no bundles listed, one of the files was refused for its seal. */
    if (status == KE_ERR_MISMATCH && !self->shipped.bundles)
        kei_error_set(err, status,
                      "%s; a patch takes the --sign and --encrypt of its base, which `ke-assets "
                      "fold` can change",
                      err->message);
    return status;
}

static int read_options(bundling *self)
{
    const cli_arguments *arguments = self->cooking.arguments;
    const char *format = cli_value(arguments, "format");
    if (format && kei_word_index("keb zip", format) < 0)
        return cli_usage_error(arguments, "--format takes keb or zip, not \"%s\"", format);
    const char *output = cli_value(arguments, "output");
    if (output && kei_word_index("keb zip", kei_path_extension(output)) >= 0 &&
        kei_file_stat(output, NULL) != KEI_FILE_FOLDER)
        return cli_usage_error(arguments,
                               "-o names the folder that the bundles go in, not \"%s\"; "
                               "they are named by \"bundles\" in " KEI_CONFIG_FILE,
                               output);
    self->options.zip = format && strcmp(format, "zip") == 0;
    self->options.strip_names = cli_has(arguments, "strip-names");
    self->patch_from = cli_nth(arguments, "patch-from", 0);
    self->cooking.options.want_assets = true;
    if (cli_read_keys(arguments, &self->keys) != CLI_SUCCESS)
        return CLI_USAGE;
    self->options.sealer = &self->keys.sealer;
    ke_error err;
    if (self->patch_from && open_shipped(self, &err) != KE_OK)
        return cli_fail(arguments, &err);
    if (kei_pack_check_options(&self->options, &err) != KE_OK)
        return cli_fail(arguments, &err);
    return CLI_SUCCESS;
}

static int read_config(bundling *self)
{
    const kei_pipeline *pipeline = self->cooking.pipeline;
    const kei_config *config = kei_pipeline_config(pipeline);
    self->options.cache = kei_pipeline_cache(pipeline);
    self->options.threads = kei_pipeline_jobs(pipeline);
    self->options.level =
        (kei_pack_level)kei_word_index(kei_general_settings[KEI_SETTING_BUNDLE_LEVEL].choices,
                                       kei_rules_project_value(config, KEI_SETTING_BUNDLE_LEVEL));
    ke_error err;
    kei_document document = config->document;
    document.arena = &self->cooking.arena;
    document.err = &err;
    if (kei_bundle_rules_read(&self->rules, &document) != KE_OK)
        return cli_fail(self->cooking.arguments, &err);
    return CLI_SUCCESS;
}

static bool lies_in(const char *path, const kei_path *folder)
{
    kei_path real;
    kei_path parent;
    return kei_path_resolve(&real, path, NULL) == KE_OK &&
           strcmp(kei_path_parent(&parent, real.text), folder->text) == 0;
}

static int check_patch_base(const bundling *self)
{
    kei_path output;
    ke_error err;
    if (!self->patch_from ||
        kei_path_resolve(&output, kei_pipeline_output(self->cooking.pipeline), NULL) != KE_OK)
        return CLI_SUCCESS;
    for (size_t i = 0; i < self->shipped.set.count; i++) {
        const char *path = self->shipped.set.bundles[i]->path;
        if (!lies_in(path, &output))
            continue;
        kei_error_set(&err, KE_ERR_ARGUMENT,
                      "%s: this build would replace the one that it patches; give another -o",
                      path);
        return cli_fail(self->cooking.arguments, &err);
    }
    return CLI_SUCCESS;
}

/* Messages ------------------------------------------------------------------------------------ */

/* Takes the text, and leaves its buffer empty. */
static void report_text(bundling *self, ke_severity severity, const char *path, kei_buffer *text)
{
    const ke_message message = { severity, path, .text = kei_buffer_string(text) };
    self->cooking.summary.warnings += severity == KE_SEVERITY_WARNING;
    cli_cooking_on_message(&self->cooking, &message);
    kei_buffer_free(text);
}

static void warn_of_plan(bundling *self)
{
    const kei_plan *plan = &self->plan;
    const char *config = kei_pipeline_config(self->cooking.pipeline)->document.path;
    kei_buffer text = { 0 };
    for (size_t i = 0; i < plan->idle_root_count; i++) {
        kei_buffer_format(&text, "the root \"%s\" of bundle \"%s\" matches no asset",
                          plan->idle_roots[i].pattern, plan->idle_roots[i].bundle);
        report_text(self, KE_SEVERITY_WARNING, config, &text);
    }
    if (plan->unreached_count == 0)
        return;
    kei_buffer_format(&text, "no root reaches %zu %s not shipped", plan->unreached_count,
                      plan->unreached_count == 1 ? "asset, which is" : "assets, which are");
    for (size_t i = 0; i < KEI_MIN(plan->unreached_count, NAMES_SHOWN); i++)
        kei_buffer_format(&text, "%s %s", i == 0 ? ":" : ",", plan->unreached[i]);
    if (plan->unreached_count > NAMES_SHOWN)
        kei_buffer_text(&text, " and more; --json lists them all");
    report_text(self, KE_SEVERITY_WARNING, config, &text);
}

static void warn_of_patch_base(bundling *self, const char *profile)
{
    kei_buffer text = { 0 };
    if (!self->patch_from || !kei_patch_base_differs(&self->options, profile, &text))
        return;
    kei_buffer_text(&text, ", so the patches change more than your edits did");
    report_text(self, KE_SEVERITY_WARNING, self->patch_from, &text);
}

static void note_each(bundling *self, const char *folder, const char *const *names, size_t count,
                      const char *remark)
{
    for (size_t i = 0; i < count; i++) {
        kei_buffer text = { 0 };
        kei_buffer_format(&text, "%s %s", names[i], remark);
        report_text(self, KE_SEVERITY_NOTE, folder, &text);
    }
}

static void note_results(bundling *self)
{
    const kei_pack_result *result = &self->result;
    const char *patch_base = self->patch_from;
    note_each(self, patch_base, result->unpatched, result->unpatched_count,
              "is new, so it has no patch; ship it whole, and mount it after the patches");
    note_each(self, patch_base, result->dropped, result->dropped_count,
              "is gone, which no patch can say; have the update delete it");
    note_each(self, kei_pipeline_output(self->cooking.pipeline), result->removed,
              result->removed_count, "was removed, since this run does not make it");
}

/* After the cook ------------------------------------------------------------------------------ */

static int pack(bundling *self)
{
    const kei_cooked *cooked = kei_pipeline_cooked(self->cooking.pipeline);
    kei_arena *arena = &self->cooking.arena;
    const kei_buffer *used = &self->cooking.emit.code.used;
    self->rules.used = KEI_ITEMS(used, ke_id);
    self->rules.used_count = KEI_LENGTH(used, ke_id);
    ke_error err;
    if (kei_plan_bundles(&self->plan, arena, cooked, &self->rules, &err) != KE_OK)
        return cli_cooking_fail(&self->cooking, &err);
    warn_of_plan(self);
    warn_of_patch_base(self, cooked->profile);
    const int status = cli_cooking_check_warnings(&self->cooking);
    if (status != CLI_SUCCESS)
        return status;

    if (kei_pack(cooked, &self->plan, &self->options, arena, &self->result, &err) != KE_OK) {
        self->result = (kei_pack_result){ 0 };
        return cli_cooking_fail(&self->cooking, &err);
    }
    if (self->result.cache_error.status != KE_OK)
        kei_pipeline_warn_of_cache(self->cooking.pipeline, &self->result.cache_error);
    note_results(self);
    return CLI_SUCCESS;
}

static json_t *file_json(const bundling *self, const kei_packed_file *file)
{
    const kei_plan *plan = &self->plan;
    const kei_planned_bundle *bundle = file->bundle;
    json_t *needs = json_array();
    for (size_t i = 0; i < bundle->need_count; i++)
        kei_json_push(&needs, kei_json_text(plan->bundles[bundle->needs[i]].name));
    json_t *json = json_object();
    kei_json_set(&json, "name", kei_json_text(bundle->name));
    kei_json_set(&json, "path", kei_json_text(file->name));
    kei_json_set(&json, "size", kei_json_unsigned(file->size));
    if (!file->is_patch)
        kei_json_set(&json, "assets", kei_json_unsigned(bundle->row_count));
    kei_json_set(&json, "patch", json_boolean(file->is_patch));
    kei_json_set(&json, "written", json_boolean(file->written));
    kei_json_set(&json, "needs", needs);
    cli_seals_to_json(&json, self->keys.sealer.flags);
    return json;
}

static void put_json(kei_buffer *out, const bundling *self)
{
    json_t *files = json_array();
    for (size_t i = 0; i < self->result.file_count; i++)
        kei_json_push(&files, file_json(self, &self->result.files[i]));
    kei_json_stream(out, "bundles", files);
    if (self->result.file_count > 0 && !self->options.zip)
        kei_json_stream(out, "release", kei_json_text(kei_hash_to_text(self->result.release).text));

    kei_json_stream_open(out, "unreached", '[');
    for (size_t i = 0; i < self->plan.unreached_count; i++)
        kei_json_stream(out, NULL, kei_json_text(self->plan.unreached[i]));
    kei_buffer_u8(out, ']');

    json_t *chunks = json_object();
    kei_json_set(&chunks, "compressed", kei_json_unsigned(self->result.compressed_chunks));
    kei_json_set(&chunks, "cached", kei_json_unsigned(self->result.cached_chunks));
    kei_json_stream(out, "chunks", chunks);
}

static void put_contents_text(kei_buffer *out, const kei_plan *plan,
                              const kei_planned_bundle *bundle)
{
    kei_buffer_format(out, ", %zu asset%s", bundle->row_count, kei_plural(bundle->row_count));
    for (size_t i = 0; i < bundle->need_count; i++)
        kei_buffer_format(out, "%s %s", i == 0 ? ", needs" : " and",
                          plan->bundles[bundle->needs[i]].name);
}

static void put_text(kei_buffer *out, const bundling *self)
{
    for (size_t i = 0; i < self->result.file_count; i++) {
        const kei_packed_file *file = &self->result.files[i];
        kei_path path;
        kei_path_join(&path, kei_pipeline_output(self->cooking.pipeline), file->name);
        kei_buffer_printable(out, path.text);
        kei_buffer_format(out, ": %s", kei_size_to_text(file->size).text);
        if (!file->is_patch)
            put_contents_text(out, &self->plan, file->bundle);
        kei_buffer_text(out, cli_seals_to_text(self->keys.sealer.flags));
        if (file->is_empty_patch)
            kei_buffer_text(out, ", changes nothing");
        kei_buffer_text(out, file->written ? "\n" : " (unchanged)\n");
    }
}

static int conclude(bundling *self, int status)
{
    kei_buffer out = { 0 };
    kei_pipeline_trim_cache(self->cooking.pipeline);
    status = cli_cooking_conclude(&self->cooking, status, &out);
    if (self->cooking.arguments->json)
        put_json(&out, self);
    else
        put_text(&out, self);
    return cli_finish(self->cooking.arguments, status, &out);
}

static int run(const cli_arguments *arguments)
{
    bundling self = { 0 };
    int status = cli_cooking_prepare(&self.cooking, arguments);
    if (status == CLI_SUCCESS)
        status = read_options(&self);
    if (status == CLI_SUCCESS)
        status = cli_cooking_open(&self.cooking);
    if (status == CLI_SUCCESS)
        status = read_config(&self);
    if (status == CLI_SUCCESS)
        status = check_patch_base(&self);
    if (status == CLI_SUCCESS)
        status = cli_cooking_run(&self.cooking);

    if (status == CLI_SUCCESS)
        status = pack(&self);
    else if (self.cooking.published)
        cli_note(arguments, NULL, "the cook failed, so the bundles are left as they were");
    if (self.cooking.published)
        status = conclude(&self, status);
    cli_cooking_close(&self.cooking);
    kei_release_free(&self.shipped);
    return status;
}

static const char details[] =
    "It cooks as `ke-assets cook` does, and packs all assets into OUT/assets.keb, unless\n"
    "\"bundles\" in SRC/ke-assets.json names others. An asset that several of those reach\n"
    "goes once into shared.keb, which a game mounts with them. Ship only the .keb files, and\n"
    "keep them: patches are made from them.\n"
    "\n"
    "  $ ke-assets bundle art\n"
    "  $ ke-assets bundle art -o 1.1 --set bundle.level=best --strip-names --patch-from 1.0\n";

const cli_command cli_bundle = {
    .name = "bundle",
    .operands = "[SRC] [OPTION]...",
    .summary = "Cook a source tree, and pack it into compressed bundles.",
    .details = details,
    .options = options,
    .shared_options = cli_cooking_options,
    .run = run,
};
