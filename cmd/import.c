#include "cooking.h"

#include "base/system.h"
#include "base/text.h"
#include "cookers/builtin.h"
#include "pipeline/cache.h"
#include "project/import/import.h"
#include "report/json_fields.h"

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
    kei_buffer changes;  /* lines, or the items of a JSON array */
    kei_buffer messages; /* such items */
} printer;

static void on_message(void *user, const ke_message *message)
{
    static const char *const severities[] = { "note", "warning", "error" };
    printer *self = user;
    cli_diagnose(severities[message->severity], message->path, message->line, message->column,
                 message->text);
    kei_buffer_text(&self->messages, self->messages.size > 0 ? ", {" : "{");
    cli_message_json(&self->messages, message);
    kei_buffer_u8(&self->messages, '}');
}

static void on_change(void *user, const kei_change *change)
{
    printer *self = user;
    const struct wording *wording = &wordings[change->kind];
    kei_buffer *out = &self->changes;
    self->counts[change->kind]++;
    self->total++;
    if (self->arguments->json) {
        kei_field_open(out, NULL, '{');
        kei_field_text(out, "change", wording->key);
        kei_field_text(out, "path", change->path);
        kei_field_text(out, "from", change->from);
        kei_buffer_u8(out, '}');
    } else if (self->is_plan || !wording->is_routine) {
        kei_buffer_format(out, "%-8s ", wording->key);
        kei_buffer_printable(out, change->path);
        kei_buffer_text(out, change->from ? " from " : "");
        kei_buffer_printable(out, change->from ? change->from : "");
        kei_buffer_u8(out, '\n');
    }
}

static void put_json(printer *self, size_t sources, bool ok, const ke_error *err, kei_buffer *out)
{
    kei_field_open(out, NULL, '{');
    kei_field_flag(out, "ok", ok);
    if (err)
        kei_field_text(out, "error", err->message);
    kei_field_number(out, "sources", sources);
    for (size_t i = 0; i < KEI_CHANGE_KIND_COUNT; i++)
        kei_field_number(out, wordings[i].key, self->counts[i]);
    kei_field_open(out, "changes", '[');
    kei_buffer_append(out, self->changes.data, self->changes.size);
    kei_buffer_u8(out, ']');
    kei_field_open(out, "messages", '[');
    kei_buffer_append(out, self->messages.data, self->messages.size);
    kei_buffer_text(out, "]}\n");
}

static void put_text(printer *self, size_t sources, kei_buffer *out)
{
    kei_buffer_append(out, self->changes.data, self->changes.size);
    kei_buffer_format(out, "%zu source%s", sources, sources == 1 ? "" : "s");
    const char *separator = ": ";
    for (size_t i = 0; i < KEI_CHANGE_KIND_COUNT; i++) {
        if (self->counts[i] == 0)
            continue;
        kei_buffer_format(out, "%s%zu %s", separator, self->counts[i], wordings[i].summary);
        separator = ", ";
    }
    if (self->total == 0)
        kei_buffer_text(out, ", nothing changed\n");
    else
        kei_buffer_text(out, self->is_plan ? " (a plan; nothing was written)\n" : "\n");
}

static int import(printer *self, const kei_import_request *request)
{
    cli_arguments as_text = *self->arguments;
    as_text.json = false;
    size_t sources;
    ke_error err;
    const ke_status result = kei_import(request, &sources, &err);
    if (cli_value(self->arguments, "check") && self->total > 0)
        kei_say_error(request->messages, request->source,
                      "this tree is not up to date; run `ke-assets import%s%s`",
                      request->fix_references ? " --fix-refs" : "",
                      request->prune ? " --prune" : "");
    int status = request->messages->errors > 0 ? CLI_FAILURE : CLI_SUCCESS;
    if (result != KE_OK)
        status = cli_fail(&as_text, &err);

    kei_buffer out = { 0 };
    if (self->arguments->json)
        put_json(self, sources, status == CLI_SUCCESS, result == KE_OK ? NULL : &err, &out);
    else if (result == KE_OK)
        put_text(self, sources, &out);
    out.failed |= self->changes.failed || self->messages.failed;
    kei_buffer_free(&self->changes);
    kei_buffer_free(&self->messages);
    return cli_flush(&out) ? status : CLI_FAILURE;
}

static int read_pack(const cli_arguments *arguments, kei_pack_request *pack)
{
    static const char *const dependents[] = { "into", "overwrite", "encoding", "max-size" };
    *pack = (kei_pack_request){
        .path = cli_value(arguments, "from"),
        .into = cli_value(arguments, "into"),
        .encoding = cli_value(arguments, "encoding"),
        .overwrite = cli_value(arguments, "overwrite") != NULL,
    };
    for (size_t i = 0; !pack->path && i < sizeof dependents / sizeof *dependents; i++) {
        if (cli_value(arguments, dependents[i]))
            return cli_usage_error(arguments, "--%s needs --from", dependents[i]);
    }
    if (cli_nth(arguments, "from", 1))
        return cli_usage_error(arguments, "bring in one pack at a time");
    const char *size = cli_value(arguments, "max-size");
    if (size && (!kei_parse_size(size, &pack->limit) || pack->limit == 0))
        return cli_usage_error(arguments, "--max-size takes a size such as 4G, not \"%s\"", size);
    return CLI_SUCCESS;
}

static int run(const cli_arguments *arguments)
{
    const char *source = cli_nth(arguments, NULL, 0);
    if (cli_nth(arguments, NULL, 1))
        return cli_usage_error(arguments, "expected one source folder; a pack follows --from");
    if (!source && kei_file_stat(KEI_CONFIG_FILE, NULL) != KEI_FILE_REGULAR)
        return cli_usage_error(arguments,
                               "name the source folder; there is no " KEI_CONFIG_FILE " here");
    kei_registry registry = { 0 };
    for (const ke_cooker *const *cooker = kei_builtin_cookers; *cooker; cooker++)
        kei_registry_add(&registry, *cooker, NULL);

    printer self = {
        .arguments = arguments,
        .is_plan = cli_value(arguments, "check") || cli_value(arguments, "dry-run"),
    };
    kei_path cache;
    kei_messages messages = { .tell = on_message, .user = &self };
    kei_import_request request = {
        .registry = &registry,
        .source = source ? source : ".",
        .cache = kei_cache_folder(&cache, cli_value(arguments, "cache")) ? cache.text : NULL,
        .threads = kei_core_count(),
        .dry_run = self.is_plan,
        .fix_references = cli_value(arguments, "fix-refs") != NULL,
        .prune = cli_value(arguments, "prune") != NULL,
        .messages = &messages,
        .on_change = on_change,
        .user = &self,
    };
    const int status = read_pack(arguments, &request.pack);
    return status == CLI_SUCCESS ? import(&self, &request) : status;
}

const cli_command cli_import = {
    .name = "import",
    .operands = "[SRC] [OPTION]...",
    .summary = "Give each source a UUID that survives renames, and bring in asset packs.",
    .options = options,
    .run = run,
};
