#include "cookers/command/run.h"

#include "base/text.h"
#include "cookers/command/reads.h"
#include "cookers/common/job_arena.h"
#include "os/command.h"
#include "os/folder.h"
#include "os/route.h"
#include "runtime/bytes.h"

#include <inttypes.h>

#define SHOWN_LINES 30
#define TRY_LIMIT 3 /* where what it read keeps changing under it */

typedef enum placeholder {
    INPUT,
    OUTPUT,
    DEPFILE,
    PLACEHOLDER_COUNT
} placeholder;

static const char *const placeholders[PLACEHOLDER_COUNT] = { "{input}", "{output}", "{depfile}" };

typedef struct invocation {
    ke_job *job;
    const kei_converter_call *converter;
    kei_arena *arena;
    const char *root;
    const char *source;    /* its real path */
    const char *extension; /* of the result, in lower case */
    const char *paths[PLACEHOLDER_COUNT];
    bool uses[PLACEHOLDER_COUNT];
    const char *printed; /* the file that takes standard output */
    /* Of the last run: */
    kei_inputs inputs;
    kei_observer observer;
    kei_buffer messages;
    ke_error failure;
} invocation;

/* Splits the source's path into its root and the rest, which has as many parts as its name. The
 * rest starts with "./", so that it is never an option and says nothing of this checkout. */
static ke_status locate_source(invocation *call)
{
    const char *path = ke_job_disk_path(call->job, NULL);
    if (!path)
        return ke_job_error(call->job, NULL, "a command can only cook a file of the source tree");
    char *root = kei_arena_string(call->arena, path);
    for (const char *part = ke_job_source_name(call->job); part; part = strchr(part + 1, '/')) {
        char *slash = strrchr(root, '/');
        if (slash)
            *slash = '\0';
    }
    kei_path real;
    kei_route_follow(&real, path, NULL, NULL);
    call->source = kei_arena_string(call->arena, real.text);
    call->root = kei_path_is_absolute(root) ? root : kei_arena_format(call->arena, "%s/", root);
    call->paths[INPUT] = kei_arena_format(call->arena, ".%s", path + strlen(root));
    return KE_OK;
}

/* In one pass, so that a file whose name holds a placeholder stays as it is. */
static const char *expand(invocation *call, const char *argument)
{
    const char *done = "";
    for (const char *at = argument; *at; at++) {
        for (int kind = 0; kind < PLACEHOLDER_COUNT; kind++) {
            if (!kei_starts_with(at, placeholders[kind]))
                continue;
            char *path = kei_arena_string(call->arena, call->paths[kind]);
            done = kei_arena_format(call->arena, "%s%.*s%s", done, (int)(at - argument), argument,
                                    kei_command_spell_path(path));
            argument = at + strlen(placeholders[kind]);
            call->uses[kind] = true;
        }
    }
    return kei_arena_format(call->arena, "%s%s", done, argument);
}

static const char *const *arguments_of(invocation *call)
{
    const ke_texts given = call->converter->arguments;
    const char **arguments = KEI_NEW(call->arena, const char *, given.count + 1);
    for (size_t i = 0; i < given.count; i++)
        arguments[i] = expand(call, given.items[i]);
    return arguments;
}

/* The result must not depend on who cooks it. Python would put compiled helpers among the sources,
 * and trust them by a time in whole seconds. */
static const char *const *environment_of(invocation *call)
{
    const char *const fixed[] = { "LC_ALL=C.UTF-8", "TZ=UTC", "PYTHONDONTWRITEBYTECODE=1",
                                  kei_arena_format(call->arena, "PWD=%s", call->root) };
    const ke_texts given = call->converter->environment;
    const char **all = KEI_NEW(call->arena, const char *, KEI_COUNT(fixed) + given.count + 1);
    memcpy(all, fixed, sizeof fixed);
    for (size_t i = 0; i < given.count; i++)
        all[KEI_COUNT(fixed) + i] = given.items[i];
    return all;
}

/* Passes on the last lines of what the program said, as a note each. */
static void note_last_lines(const invocation *call, ke_bytes said)
{
    size_t start = said.size;
    for (int lines = 0; start > 0 && said.size - start < KEI_COMMAND_MESSAGE_LIMIT; start--) {
        if (said.data[start - 1] == '\n' && ++lines > SHOWN_LINES)
            break;
    }
    if (start == said.size)
        return;
    char *rest = NULL;
    char *text = kei_arena_copy(call->arena, said.data + start, said.size - start);
    for (char *line = strtok_r(text, "\r\n", &rest); line; line = strtok_r(NULL, "\r\n", &rest))
        ke_job_note(call->job, NULL, "%s", line);
}

static void note_printed(const invocation *call)
{
    ke_bytes printed;
    if (kei_file_map(call->printed, &printed, NULL) != KE_OK)
        return;
    note_last_lines(call, printed);
    kei_file_unmap(&printed);
}

static const char *result_path(const invocation *call)
{
    return call->uses[OUTPUT] ? call->paths[OUTPUT] : call->printed;
}

/* A program may also take the refused write for an error of its own, or not notice it at all. */
static ke_status check_outcome(const invocation *call)
{
    const kei_converter_call *converter = call->converter;
    const char *program = converter->arguments.items[0];
    kei_stamp result;
    const bool has_result = kei_file_stat(result_path(call), &result) == KEI_FILE_REGULAR;
    if (call->failure.status == KE_ERR_LIMIT ||
        (has_result && result.size >= converter->file_limit))
        return ke_job_error(call->job, NULL, "%s reached the limit of %" PRIu64 " MiB for a file%s",
                            program, converter->file_limit >> 20, converter->limit_advice);
    if (call->failure.status == KE_ERR_ASSET)
        return ke_job_error(call->job, NULL, "%s%s", call->failure.message,
                            converter->failure_advice);
    if (call->failure.status != KE_OK)
        return ke_job_error(call->job, NULL, "%s: %s", converter->program_key,
                            call->failure.message);
    if (!has_result)
        return ke_job_error(call->job, NULL, "%s wrote no file at {output}", program);
    return KE_OK;
}

/* Gives false where there was an error among them. */
static bool pass_on_diagnostics(const invocation *call)
{
    static const char warning[] = "ke-assets warning: ";
    static const char error[] = "ke-assets error: ";
    bool sound = true;
    char *rest = NULL;
    char *text = kei_arena_copy(call->arena, call->messages.data, call->messages.size);
    for (char *line = strtok_r(text, "\r\n", &rest); line; line = strtok_r(NULL, "\r\n", &rest)) {
        if (kei_starts_with(line, warning))
            ke_job_warning(call->job, NULL, "%s", line + strlen(warning));
        if (kei_starts_with(line, error)) {
            ke_job_error(call->job, NULL, "%s", line + strlen(error));
            sound = false;
        }
    }
    return sound;
}

static ke_status report(const invocation *call)
{
    const bool diagnoses = call->converter->diagnoses;
    if (diagnoses && !pass_on_diagnostics(call))
        return KE_ERR_ASSET;
    const ke_status status = check_outcome(call);
    if (status != KE_OK && call->uses[OUTPUT])
        note_printed(call);
    if (status != KE_OK || !diagnoses)
        note_last_lines(call, kei_buffer_bytes(&call->messages));
    return status;
}

/* Forgets an earlier run. */
static void prepare(invocation *call, const char *scratch)
{
    kei_file_remove(call->printed, NULL);
    kei_file_remove(call->paths[OUTPUT], NULL);
    kei_file_remove(call->paths[DEPFILE], NULL);
    kei_inputs_free(&call->inputs);
    call->inputs = (kei_inputs){
        .job = call->job,
        .roots = ke_job_roots(call->job),
        .root = call->root,
        .source = call->source,
        .scratch = scratch,
        .started = kei_file_clock(),
    };
    call->messages.size = 0;
    call->failure.status = KE_OK;
}

static void run(invocation *call, const char *scratch, bool observed)
{
    prepare(call, scratch);
    kei_file printed = { 0 };
    const kei_command command = {
        .arguments = arguments_of(call),
        .environment = environment_of(call),
        .folder = call->root,
        .input = call->converter->input,
        .output = &printed,
        .messages = &call->messages,
        .observer = observed ? &call->observer : NULL,
        .file_limit = call->converter->file_limit,
    };
    if (kei_file_create(&printed, call->printed, &call->failure) == KE_OK)
        kei_command_run(&command, &call->failure);
    kei_file_close(&printed, NULL);
}

static bool has_source_changed(const invocation *call, int64_t since)
{
    kei_stamp stamp;
    return kei_file_stat(call->source, &stamp) != KEI_FILE_REGULAR ||
           kei_stamp_is_since(&stamp, since);
}

/* It runs again where a file changed under it, and where being observed may have made it fail. */
static ke_status run_until_stable(invocation *call, const char *scratch)
{
    const int64_t started = kei_file_clock();
    call->observer = (kei_observer){ .access = kei_inputs_note, .user = &call->inputs };
    bool is_listing;
    unsigned tries = 0;
    do {
        run(call, scratch, true);
    } while (++tries < TRY_LIMIT && !has_source_changed(call, started) &&
             kei_inputs_first_changed(&call->inputs, &is_listing));
    if (call->failure.status == KE_ERR_ASSET && call->observer.may_have_hindered)
        run(call, scratch, false);
    const ke_status status = report(call);
    if (has_source_changed(call, started))
        return ke_job_error(call->job, NULL,
                            "the source changed while the command ran; cook again");
    return status;
}

/* Where nothing was seen or declared, any file anywhere may be an input. The tree has changed since
 * the start of time, so that result is not used again. */
static void depend_on_unseen(const invocation *call)
{
    const bool is_unknown = call->observer.is_blind && !call->uses[DEPFILE];
    ke_job_depend_on_tree(call->job, is_unknown ? 0 : call->inputs.started);
    ke_job_note(call->job, NULL, "the command %s, so %s", call->observer.blind_spot,
                is_unknown ? "with no {depfile} it runs in every cook"
                           : "any change to the tree runs it again");
}

/* What is recorded must be what the command saw. Commands that keep temporary files in a folder
 * which they also list would never see it at rest. */
static ke_status record_inputs(const invocation *call)
{
    kei_inputs_record(&call->inputs);
    if (call->observer.blind_spot)
        depend_on_unseen(call);
    bool is_listing = false;
    const char *changed = kei_inputs_first_changed(&call->inputs, &is_listing);
    if (changed && !is_listing)
        return ke_job_error(call->job, NULL, "%s changed while the command ran; cook again",
                            changed);
    if (changed)
        ke_job_warning(call->job, NULL,
                       "files kept coming or going in \"%s\" while the command listed it; keep "
                       "temporary files in $TMPDIR",
                       changed);
    return KE_OK;
}

static ke_status emit_result(const invocation *call)
{
    const char *extension = call->extension;
    ke_job *job = call->job;
    ke_bytes bytes;
    ke_error err;
    if (kei_file_load(call->arena, result_path(call), &bytes, &err) != KE_OK)
        return ke_job_fail(job, NULL, &err);
    if (bytes.size == 0 && !call->uses[OUTPUT])
        return ke_job_error(job, NULL, "the command printed nothing, and has no {output} to write");

    const char *cooker = call->converter->cooker;
    if (!extension[0] && !cooker[0]) {
        const ke_product_desc raw = { .struct_size = sizeof raw, .type = "raw", .bytes = bytes };
        return ke_job_emit(job, &raw);
    }
    const ke_child_desc child = {
        .struct_size = sizeof child,
        .cooker = cooker[0] ? cooker : NULL,
        .extension = extension,
        .bytes = bytes,
    };
    return ke_job_spawn(job, &child);
}

static ke_status cook_in(invocation *call, const char *scratch)
{
    char *extension = kei_arena_string(call->arena, call->converter->extension);
    for (char *at = extension; *at; at++)
        *at = kei_ascii_lower(*at);
    call->extension = extension;
    call->printed = kei_arena_format(call->arena, "%s/printed", scratch);
    call->paths[DEPFILE] = kei_arena_format(call->arena, "%s/depfile", scratch);
    call->paths[OUTPUT] =
        kei_arena_format(call->arena, "%s/output%s%s", scratch, extension[0] ? "." : "", extension);

    const ke_status ran = run_until_stable(call, scratch);
    kei_command_declare_named(&call->inputs, call->converter->arguments, call->converter->reads);
    /* What a failed command read matters too: mending one of those files must run it again. */
    ke_status status = KE_OK;
    if (call->uses[DEPFILE] &&
        (ran == KE_OK || kei_file_stat(call->paths[DEPFILE], NULL) == KEI_FILE_REGULAR))
        status = kei_command_declare_depfile(&call->inputs, call->paths[DEPFILE]);
    if (record_inputs(call) != KE_OK || ran != KE_OK || status != KE_OK)
        return KE_ERR_ASSET;
    return emit_result(call);
}

ke_status kei_run_converter(ke_job *job, const kei_converter_call *converter)
{
    invocation call = { .job = job, .converter = converter, .arena = kei_job_arena(job) };
    if (locate_source(&call) != KE_OK)
        return KE_ERR_ASSET;

    kei_path made;
    kei_path scratch;
    ke_error err;
    if (kei_folder_make_temporary(&made, &err) != KE_OK)
        return ke_job_fail(job, NULL, &err);
    const ke_status status = kei_path_resolve(&scratch, made.text, &err) == KE_OK
                                 ? cook_in(&call, scratch.text)
                                 : ke_job_fail(job, NULL, &err);
    kei_folder_remove_tree(made.text, NULL);
    kei_inputs_free(&call.inputs);
    kei_buffer_free(&call.messages);
    return status;
}
