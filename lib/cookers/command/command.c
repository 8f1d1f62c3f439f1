/* Cooks a source by running the program that a rule names. man/cookers.md is the guide. */
#include "base/command.h"
#include "base/folder.h"
#include "base/text.h"
#include "cookers/builtin.h"
#include "cookers/command/reads.h"
#include "pipeline/job.h"
#include "runtime/bytes.h"

#include <inttypes.h>

#define SHOWN_LINES 30

static const ke_setting settings[] = {
    { .key = "command.run",
      .kind = KE_SETTING_LIST,
      .help = "The program and its arguments, in which {input}, {output} and {depfile} stand for "
              "paths; without {output}, the result is its standard output." },
    { .key = "command.version",
      .help = "Any text; change it to cook again after the program itself has changed." },
    { .key = "command.output",
      .help = "The extension of the result, such as png, which picks the cooker that it goes on "
              "to; without one it is shipped as it is." },
    { .key = "command.cooker",
      .help = "The cooker that the result goes on to, where its extension should not decide." },
    { .key = "command.reads",
      .kind = KE_SETTING_LIST,
      .help = "Globs of further source files that the program reads." },
    { .key = "command.environment",
      .kind = KE_SETTING_LIST,
      .help = "NAME=VALUE pairs to add to the program's environment." },
    { .key = "command.file_mib",
      .kind = KE_SETTING_INTEGER,
      .initial = "4096",
      .minimum = 1,
      .maximum = 1e8,
      .help = "The most MiB that the program may print, or write to any one file." },
};

typedef enum placeholder {
    INPUT,
    OUTPUT,
    DEPFILE,
    PLACEHOLDER_COUNT
} placeholder;

static const char *const placeholders[PLACEHOLDER_COUNT] = { "{input}", "{output}", "{depfile}" };

typedef struct invocation {
    ke_job *job;
    kei_arena *arena;
    kei_command_reads reads;
    const char *paths[PLACEHOLDER_COUNT];
    bool uses[PLACEHOLDER_COUNT];
    const char *printed; /* the file that takes standard output */
} invocation;

static ke_status check_settings(ke_job *job)
{
    const ke_texts arguments = ke_job_list(job, "command.run");
    if (arguments.count == 0)
        return ke_job_error(job, NULL, "the type is command, but command.run names no program");
    if (strstr(arguments.items[0], placeholders[INPUT]) && strchr(arguments.items[0], ' '))
        return ke_job_error(job, NULL,
                            "command.run must be a list, with an item for each argument");
    for (size_t i = 0; i < arguments.count; i++) {
        /* Such an argument is code for a shell or an interpreter, where a name could be run. */
        if (strstr(arguments.items[i], placeholders[INPUT]) &&
            strpbrk(arguments.items[i], " \t\n\"'`$;|&<>("))
            return ke_job_error(job, NULL,
                                "command.run has {input} inside \"%s\", where a file's name could "
                                "be taken for code; pass {input} as an argument of its own",
                                arguments.items[i]);
    }
    if (strpbrk(ke_job_text(job, "command.output"), "/\\. "))
        return ke_job_error(job, NULL, "command.output must be an extension alone, such as png");

    const ke_texts variables = ke_job_list(job, "command.environment");
    for (size_t i = 0; i < variables.count; i++) {
        if (!strchr(variables.items[i], '='))
            return ke_job_error(job, NULL, "\"%s\" in command.environment is not NAME=VALUE",
                                variables.items[i]);
    }
    return KE_OK;
}

/* Splits the source's path into its root and the rest, which has as many parts as its name. The
 * rest starts with "./", so that it is never an option and says nothing of this checkout. */
static ke_status locate_source(invocation *call)
{
    const char *path = kei_job_disk_path(call->job, NULL);
    if (!path)
        return ke_job_error(call->job, NULL, "a command can only cook a file of the source tree");
    char *root = kei_arena_string(call->arena, path);
    for (const char *part = ke_job_source_name(call->job); part; part = strchr(part + 1, '/')) {
        char *slash = strrchr(root, '/');
        if (slash)
            *slash = '\0';
    }
    call->reads.root = root[0] ? root : "/";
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
            done = kei_arena_format(call->arena, "%s%.*s%s", done, (int)(at - argument), argument,
                                    call->paths[kind]);
            argument = at + strlen(placeholders[kind]);
            call->uses[kind] = true;
        }
    }
    return kei_arena_format(call->arena, "%s%s", done, argument);
}

static const char *const *arguments_of(invocation *call)
{
    const ke_texts given = ke_job_list(call->job, "command.run");
    const char **arguments = KEI_NEW(call->arena, const char *, given.count + 1);
    for (size_t i = 0; i < given.count; i++)
        arguments[i] = expand(call, given.items[i]);
    return arguments;
}

/* The result must not depend on who cooks it. */
static const char *const *environment_of(invocation *call)
{
    static const char *const fixed[] = { "LC_ALL=C.UTF-8", "TZ=UTC" };
    const ke_texts given = ke_job_list(call->job, "command.environment");
    const char **all = KEI_NEW(call->arena, const char *, KEI_COUNT(fixed) + given.count + 1);
    memcpy(all, fixed, sizeof fixed);
    for (size_t i = 0; i < given.count; i++)
        all[KEI_COUNT(fixed) + i] = given.items[i];
    return all;
}

/* Passes on the last lines of what the program said, as a note each. */
static void relay(const invocation *call, ke_bytes said)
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

static void relay_printed(const invocation *call)
{
    ke_bytes printed;
    if (kei_file_map(call->printed, &printed, NULL) != KE_OK)
        return;
    relay(call, printed);
    kei_file_unmap(&printed);
}

static const char *result_path(const invocation *call)
{
    return call->uses[OUTPUT] ? call->paths[OUTPUT] : call->printed;
}

/* A program may also take the refused write for an error of its own, or not notice it at all. */
static ke_status judge(const invocation *call, const kei_command *command, ke_status ran,
                       const ke_error *err)
{
    kei_stamp result;
    const bool has_result = kei_file_stat(result_path(call), &result) == KEI_FILE_REGULAR;
    if (ran == KE_ERR_LIMIT || (has_result && result.size >= command->file_limit))
        return ke_job_error(call->job, NULL,
                            "%s reached the limit of %" PRIu64
                            " MiB for a file; if it should write "
                            "that much, raise command.file_mib",
                            command->arguments[0], command->file_limit >> 20);
    if (ran != KE_OK)
        return ke_job_fail(call->job, NULL, err);
    if (!has_result)
        return ke_job_error(call->job, NULL, "%s wrote no file at {output}", command->arguments[0]);
    return KE_OK;
}

static ke_status run(invocation *call)
{
    kei_file printed = { 0 };
    kei_buffer messages = { 0 };
    ke_error err;
    const kei_command command = {
        .arguments = arguments_of(call),
        .environment = environment_of(call),
        .folder = call->reads.root,
        .output = &printed,
        .messages = &messages,
        .file_limit = (uint64_t)ke_job_integer(call->job, "command.file_mib") << 20,
    };
    ke_status status = kei_file_create(&printed, call->printed, &err);
    if (status == KE_OK)
        status = kei_command_run(&command, &err);
    kei_file_close(&printed, NULL);

    status = judge(call, &command, status, &err);
    if (status != KE_OK && call->uses[OUTPUT])
        relay_printed(call);
    relay(call, kei_buffer_bytes(&messages));
    kei_buffer_free(&messages);
    return status;
}

static ke_status hand_on(const invocation *call, const char *extension)
{
    ke_job *job = call->job;
    ke_bytes bytes;
    ke_error err;
    if (kei_file_load(call->arena, result_path(call), &bytes, &err) != KE_OK)
        return ke_job_fail(job, NULL, &err);
    if (bytes.size == 0 && !call->uses[OUTPUT])
        return ke_job_error(job, NULL, "the command printed nothing, and has no {output} to write");

    const char *cooker = ke_job_text(job, "command.cooker");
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
    char *extension = kei_arena_string(call->arena, ke_job_text(call->job, "command.output"));
    for (char *at = extension; *at; at++)
        *at = kei_ascii_lower(*at);
    call->reads.scratch = scratch;
    call->printed = kei_arena_format(call->arena, "%s/printed", scratch);
    call->paths[DEPFILE] = kei_arena_format(call->arena, "%s/depfile", scratch);
    call->paths[OUTPUT] =
        kei_arena_format(call->arena, "%s/output%s%s", scratch, extension[0] ? "." : "", extension);

    call->reads.started = kei_command_clock();
    const ke_status ran = run(call);
    ke_status status = kei_command_record_named(&call->reads);
    /* What a failed command read matters too: mending one of those files must run it again. */
    if (status == KE_OK && call->uses[DEPFILE] &&
        (ran == KE_OK || kei_file_stat(call->paths[DEPFILE], NULL) == KEI_FILE_REGULAR))
        status = kei_command_record_depfile(&call->reads, call->paths[DEPFILE]);
    if (ran != KE_OK)
        return ran;
    return status == KE_OK ? hand_on(call, extension) : status;
}

static ke_status cook_command(ke_job *job)
{
    invocation call = { .job = job, .arena = kei_job_arena(job), .reads.job = job };
    if (check_settings(job) != KE_OK || locate_source(&call) != KE_OK)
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
    return status;
}

const ke_cooker kei_command_cooker = {
    .struct_size = sizeof(ke_cooker),
    .name = "command",
    .version = 3,
    .flags = KE_COOKER_RUNS_PROGRAMS,
    .settings = settings,
    .setting_count = KEI_COUNT(settings),
    .analyse = kei_command_absorb_scripts,
    .cook = cook_command,
    .cost = 10000,
};
