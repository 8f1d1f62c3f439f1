#include "cli.h"

#include "base/text.h"
#include "cache/cache.h"
#include "import/import.h"

static const cli_option options[] = {
    { "fix-refs", NULL, "add UUIDs to references, and bring their paths up to date", 0 },
    { "prune", NULL, "remove the sidecars whose files have gone", 0 },
    { "check", NULL, "write nothing, and fail where something would change", 0 },
    { "dry-run", NULL, "write nothing, and show what would change", 0 },
    { "from", "ARCHIVE", "first bring in a pack: ZIP, 7z, tar, RAR or a folder", 0 },
    { "into", "DIR", "where the pack goes, from SRC (default: SRC itself)", 0 },
    { "overwrite", NULL, "let the pack replace files", 0 },
    { "encoding", "NAME", "the code page of the pack's names, such as CP932", 0 },
    { "max-size", "SIZE", "what the pack may expand to (default: 100 x its size, at least 256M)",
      0 },
    { "jobs", "N", "how many cores to use (default: all)", 'j' },
    { "cache", "DIR", "the cache (default $KE_ASSETS_CACHE, else ~/.cache/ke-assets)", 0 },
    { 0 },
};

static const struct wording {
    const char *key;
    const char *summary;
    bool is_routine; /* listed only in a plan */
} wordings[KEI_CHANGE_KIND_COUNT] = {
    [KEI_CHANGE_UNPACKED] = { "unpacked", "unpacked", true },
    [KEI_CHANGE_CONFIG] = { "config", "config written", false },
    [KEI_CHANGE_ADDED] = { "added", "added", true },
    [KEI_CHANGE_MOVED] = { "moved", "moved without a sidecar", false },
    [KEI_CHANGE_RENAMED] = { "renamed", "renamed", false },
    [KEI_CHANGE_COPIED] = { "copied", "copied", false },
    [KEI_CHANGE_PRUNED] = { "pruned", "pruned", false },
    [KEI_CHANGE_REFERENCES] = { "fixed", "with references fixed", false },
};

typedef struct printer {
    const cli_arguments *arguments;
    bool is_plan;
    size_t counts[KEI_CHANGE_KIND_COUNT];
    size_t total;
    kei_buffer changes; /* lines, or the items of a JSON array */
} printer;

static void on_message(void *user, const ke_message *message)
{
    const printer *self = user;
    cli_report(self->arguments, message);
}

static void on_change(void *user, const kei_change *change)
{
    printer *self = user;
    const struct wording *wording = &wordings[change->kind];
    kei_buffer *out = &self->changes;
    self->counts[change->kind]++;
    self->total++;
    if (self->arguments->json) {
        json_t *json = json_pack("{s:s}", "change", wording->key);
        kei_json_set(&json, "path", kei_json_text(change->path));
        kei_json_set(&json, "from", kei_json_text(change->from));
        kei_json_stream(out, NULL, json);
    } else if (self->is_plan || !wording->is_routine) {
        kei_buffer_format(out, "%-8s ", wording->key);
        kei_buffer_printable(out, change->path);
        kei_buffer_text(out, change->from ? " from " : "");
        kei_buffer_printable(out, change->from ? change->from : "");
        kei_buffer_u8(out, '\n');
    }
}

static void put_json(printer *self, size_t sources, kei_buffer *out)
{
    kei_json_stream(out, "sources", kei_json_unsigned(sources));
    for (size_t i = 0; i < KEI_CHANGE_KIND_COUNT; i++)
        kei_json_stream(out, wordings[i].key, kei_json_unsigned(self->counts[i]));
    kei_json_stream_items(out, "changes", &self->changes);
}

static void put_destination(const kei_import_request *request, kei_buffer *out)
{
    kei_path path;
    const char *into = request->pack.into;
    kei_buffer_text(out, " into ");
    kei_buffer_printable(out, into ? kei_path_join(&path, request->source, into) : request->source);
}

static void put_text(const printer *self, const kei_import_request *request, size_t sources,
                     kei_buffer *out)
{
    out->failed |= self->changes.failed;
    kei_buffer_append(out, self->changes.data, self->changes.size);
    kei_buffer_format(out, "%zu source%s", sources, kei_plural(sources));
    const char *separator = ": ";
    for (size_t i = 0; i < KEI_CHANGE_KIND_COUNT; i++) {
        if (self->counts[i] == 0)
            continue;
        kei_buffer_format(out, "%s%zu %s", separator, self->counts[i], wordings[i].summary);
        if (i == KEI_CHANGE_UNPACKED)
            put_destination(request, out);
        separator = ", ";
    }
    if (self->total == 0)
        kei_buffer_text(out, ", nothing changed\n");
    else
        kei_buffer_text(out, self->is_plan ? " (a plan; nothing was written)\n" : "\n");
}

static int import(printer *self, const kei_import_request *request)
{
    const cli_arguments *arguments = self->arguments;
    size_t sources;
    ke_error err;
    const ke_status result = kei_import(request, &sources, &err);
    if (cli_has(arguments, "check") && self->total > 0)
        kei_say_error(request->messages, request->source,
                      "this tree is not up to date; run the same command without --check");
    if (request->fix_references &&
        self->counts[KEI_CHANGE_MOVED] + self->counts[KEI_CHANGE_RENAMED] > 0)
        cli_note(arguments, request->source,
                 "only \"$asset\" references follow a move; paths in models, levels, shaders, "
                 "atlases and assets.ad stay, so cook to see any that broke");
    int status = request->messages->errors > 0 ? CLI_FAILURE : CLI_SUCCESS;
    if (result != KE_OK)
        status = cli_fail(arguments, &err);

    kei_buffer out = { 0 };
    if (arguments->json) {
        cli_start_json(arguments, status, &out);
        put_json(self, sources, &out);
    } else if (result == KE_OK) {
        put_text(self, request, sources, &out);
    }
    kei_buffer_free(&self->changes);
    return cli_finish(arguments, status, &out);
}

static int read_pack(const cli_arguments *arguments, kei_pack_request *pack)
{
    *pack = (kei_pack_request){
        .path = cli_value(arguments, "from"),
        .into = cli_value(arguments, "into"),
        .encoding = cli_value(arguments, "encoding"),
        .overwrite = cli_has(arguments, "overwrite"),
    };
    if (cli_nth(arguments, "from", 1))
        return cli_usage_error(arguments, "bring in one pack at a time");
    if (cli_require(arguments, "into overwrite encoding max-size", "from") != CLI_SUCCESS)
        return CLI_USAGE;
    return cli_read_size(arguments, "max-size", &pack->limit);
}

/* --into starts at the root, and so `import art --into art/packs` is likely a mistake. */
static void check_destination(const cli_arguments *arguments, const kei_import_request *request)
{
    const char *into = request->pack.into;
    kei_path twice;
    if (into && !kei_path_is_absolute(into) && kei_path_is_within(into, request->source) &&
        kei_file_stat(kei_path_join(&twice, request->source, request->source), NULL) ==
            KEI_FILE_MISSING)
        cli_note(arguments, into, "--into starts at the source folder, so need not repeat it");
}

static int read_options(const cli_arguments *arguments, kei_import_request *request)
{
    int status = cli_read_source(arguments, "a pack follows --from", &request->source);
    if (status == CLI_SUCCESS && kei_file_stat(request->source, NULL) == KEI_FILE_REGULAR)
        status = cli_usage_error(
            arguments, "%s is not a folder; for a pack, run: ke-assets import SRC --from %s",
            request->source, request->source);
    if (status == CLI_SUCCESS)
        status = cli_read_threads(arguments, &request->threads);
    return status == CLI_SUCCESS ? read_pack(arguments, &request->pack) : status;
}

static int run(const cli_arguments *arguments)
{
    kei_registry registry = { 0 };
    cli_register_cookers(&registry, NULL);
    printer self = {
        .arguments = arguments,
        .is_plan = cli_has(arguments, "check") || cli_has(arguments, "dry-run"),
    };
    kei_path cache;
    kei_messages messages = { .report = on_message, .user = &self };
    kei_import_request request = {
        .registry = &registry,
        .cache = kei_cache_folder(&cache, cli_value(arguments, "cache")) ? cache.text : NULL,
        .dry_run = self.is_plan,
        .fix_references = cli_has(arguments, "fix-refs"),
        .prune = cli_has(arguments, "prune"),
        .messages = &messages,
        .on_change = on_change,
        .user = &self,
    };
    const int status = read_options(arguments, &request);
    if (status != CLI_SUCCESS)
        return status;
    check_destination(arguments, &request);
    return import(&self, &request);
}

static const char details[] =
    "This step is optional. It writes a sidecar, FILE.kemeta, beside each source, and a\n"
    "commented ke-assets.json where there is none; commit both. Run it again after adding,\n"
    "moving or copying files, and before you commit: only the machine that saw a file under\n"
    "its old name can follow a rename.\n"
    "JSON data refers to an asset as {\"$asset\": \"textures/wood.png\"}; once --fix-refs has\n"
    "added the UUID, the reference survives a move.\n"
    "\n"
    "  $ ke-assets import art --fix-refs\n"
    "  $ ke-assets import art --from dungeon.zip --into packs/dungeon\n";

const cli_command cli_import = {
    .name = "import",
    .operands = "[SRC] [OPTION]...",
    .summary = "Give each source a UUID that survives renames, and bring in asset packs.",
    .details = details,
    .options = options,
    .run = run,
};
