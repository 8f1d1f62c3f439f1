#include "os/command.h"

#include "os/windows/environment.h"
#include "os/windows/launch.h"
#include "os/windows/quote.h"
#include "runtime/bytes.h"
#include "runtime/error.h"

#include <stdlib.h>
#include <strings.h>

enum {
    POLL_MILLISECONDS = 10,
    PIPE_SIZE = 64 << 10,
};

/* Finding a program --------------------------------------------------------------------------- */

static const char *const extensions[] = { ".com", ".exe", ".bat", ".cmd" };

static bool has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

static bool has_program_extension(const char *path)
{
    for (size_t i = 0; i < KEI_COUNT(extensions); i++) {
        if (has_extension(path, extensions[i]))
            return true;
    }
    return false;
}

const char *kei_search_path(void)
{
    const char *value = getenv("PATH");
    return value ? value : "";
}

/* An app of the Store, such as its python.exe, is an alias that can be run but not followed. */
bool kei_is_program(const char *path)
{
    return has_program_extension(path) && (kei_file_stat_link(path, NULL) == KEI_FILE_REGULAR ||
                                           kei_file_stat(path, NULL) == KEI_FILE_REGULAR);
}

char *kei_command_spell_path(char *path)
{
    for (char *slash = path; slash && (slash = strchr(slash, '/'));)
        *slash = '\\';
    return path;
}

/* Adds each extension to `path` in turn, unless it has one. */
static bool complete(kei_path *path, void (*visit)(void *context, const char *path), void *context)
{
    const bool is_whole = has_program_extension(path->text);
    const size_t length = strlen(path->text);
    for (size_t i = 0; i < (is_whole ? 1 : KEI_COUNT(extensions)); i++) {
        snprintf(path->text + length, sizeof path->text - length, "%s",
                 is_whole ? "" : extensions[i]);
        if (visit)
            visit(context, path->text);
        if (kei_is_program(path->text))
            return true;
    }
    return false;
}

/* Unlike cmd.exe, it does not look in the working folder, which may hold anybody's files. */
bool kei_program_find(kei_path *out, const char *name, const char *folder,
                      void (*visit)(void *context, const char *path), void *context)
{
    for (const char *rest = kei_search_path(); *rest; rest += strspn(rest, ";")) {
        const bool is_quoted = *rest == '"';
        rest += is_quoted;
        const size_t length = strcspn(rest, is_quoted ? "\"" : ";");
        kei_path entry;
        snprintf(entry.text, sizeof entry.text, "%.*s", (int)length, rest);
        kei_path_normalise(entry.text);
        rest += length + (rest[length] != '\0');
        kei_path_join(out, kei_path_is_absolute(entry.text) ? "" : folder, entry.text);
        kei_path_join(out, out->text, name);
        if (length > 0 && complete(out, visit, context))
            return true;
    }
    return false;
}

static void tell_observer(void *context, const char *path)
{
    const kei_observer *observer = context;
    observer->access(observer->user, KEI_ACCESS_RUN, path);
}

/* Only we know which extension a path gets, so the observer is told of those that are tried. */
static bool locate(kei_path *out, const kei_command *command)
{
    const char *name = command->arguments[0];
    const char *folder = command->folder ? command->folder : ".";
    if (!strpbrk(name, "/\\"))
        return kei_program_find(out, name, folder, NULL, NULL);
    kei_path_join(out, kei_path_is_absolute(name) ? "" : folder, name);
    kei_path_normalise(out->text);
    return complete(out, command->observer ? tell_observer : NULL, command->observer);
}

/* Starting it --------------------------------------------------------------------------------- */

/* As other programs expect a path: absolute, with backslashes, and without \\?\. */
static const char *spell_natively(kei_path *out, const char *path)
{
    kei_wide wide;
    out->text[0] = '\0';
    if (kei_widen_path(&wide, path))
        kei_narrow_path(out, wide.text, -1);
    return kei_command_spell_path(out->text);
}

typedef struct program_line {
    kei_path program;
    kei_buffer text;
    bool is_for_shell;
} program_line;

static HANDLE start(const kei_command *command, const program_line *line, kei_launch launch)
{
    kei_buffer text = { 0 };
    kei_buffer environment = { 0 };
    kei_append_wide(&text, KEI_ITEMS(&line->text, const char));
    kei_environment_block(&environment, command->environment);
    kei_path native;
    kei_wide program;
    kei_wide folder;
    launch.program = kei_widen(&program, spell_natively(&native, line->program.text));
    launch.folder =
        kei_widen(&folder, spell_natively(&native, command->folder ? command->folder : "."));
    launch.line = KEI_ITEMS(&text, wchar_t);
    launch.environment = KEI_ITEMS(&environment, wchar_t);
    SetLastError(ERROR_NOT_ENOUGH_MEMORY);
    HANDLE process = text.failed || environment.failed ? NULL : kei_launch_program(&launch);
    const DWORD code = GetLastError();
    kei_buffer_free(&text);
    kei_buffer_free(&environment);
    SetLastError(code);
    return process;
}

/* Waiting for it ------------------------------------------------------------------------------ */

/* One read of all that the pipe holds. False where there was nothing. */
static bool collect_messages(HANDLE pipe, kei_buffer *messages)
{
    char piece[PIPE_SIZE];
    DWORD size = 0;
    if (!pipe || !PeekNamedPipe(pipe, NULL, 0, NULL, &size, NULL) || size == 0 ||
        !ReadFile(pipe, piece, sizeof piece, &size, NULL))
        return false;
    kei_command_keep_tail(messages, piece, size);
    return true;
}

static bool has_printed_too_much(const kei_command *command)
{
    kei_stamp stamp;
    return command->output && command->file_limit &&
           kei_file_stamp(command->output, &stamp, NULL) == KE_OK &&
           stamp.size >= command->file_limit;
}

static ke_status await(const kei_command *command, const char *name, HANDLE process, HANDLE job,
                       HANDLE messages, ke_error *err)
{
    for (bool ended = false, is_busy = false; !ended;) {
        ended = WaitForSingleObject(process, is_busy ? 0 : POLL_MILLISECONDS) != WAIT_TIMEOUT;
        is_busy = collect_messages(messages, command->messages);
        if (command->stop && *command->stop)
            TerminateJobObject(job, EXIT_FAILURE);
        if (has_printed_too_much(command))
            return kei_fail(err, KE_ERR_LIMIT, "%s printed too much", name);
    }
    DWORD code;
    if (!GetExitCodeProcess(process, &code))
        return kei_fail_last_error(err, name, "wait for it");
    if (kei_crash_text(code))
        return kei_fail(err, KE_ERR_ASSET, "%s crashed: %s (0x%lx)", name, kei_crash_text(code),
                        code);
    return code == 0 ? KE_OK : kei_fail(err, KE_ERR_ASSET, "%s exited with status %lu", name, code);
}

static ke_status run_with_input(const kei_command *command, const char *name,
                                const program_line *line, HANDLE input, ke_error *err)
{
    HANDLE reading = NULL;
    HANDLE writing = NULL;
    if (command->messages && !CreatePipe(&reading, &writing, NULL, PIPE_SIZE))
        return kei_fail_last_error(err, name, "run");
    HANDLE errors = writing ? writing : GetStdHandle(STD_ERROR_HANDLE);
    const kei_launch launch = {
        .streams = { input, command->output ? command->output->handle : errors, errors },
        /* What a cooker's command leaves running is ended. The user's own may start a game. */
        .job = command->stop ? CreateJobObjectW(NULL, NULL) : kei_job_object_create(),
    };
    HANDLE process = start(command, line, launch);
    kei_close_native(writing);
    const ke_status status = process ? await(command, name, process, launch.job, reading, err)
                                     : kei_fail_last_error(err, name, "run");
    kei_close_native(process);
    kei_close_native(launch.job);
    kei_close_native(reading);
    return status;
}

/* In a network folder, cmd.exe would go on in the Windows folder. */
static ke_status check_folder(const kei_command *command, const char *name,
                              const program_line *line, ke_error *err)
{
    kei_path folder;
    spell_natively(&folder, command->folder ? command->folder : ".");
    if (line->is_for_shell && folder.text[0] == '\\')
        return kei_fail(err, KE_ERR_UNSUPPORTED,
                        "%s: cannot run: cmd.exe does not start in a network folder", name);
    kei_wide wide;
    if (kei_widen(&wide, folder.text) && wcslen(wide.text) > MAX_PATH - sizeof "\\")
        return kei_fail(err, KE_ERR_UNSUPPORTED,
                        "%s: cannot run: no program starts in a folder with so long a path", name);
    return KE_OK;
}

/* Frees the line. */
static ke_status run(const kei_command *command, const char *name, program_line *line,
                     ke_error *err)
{
    kei_buffer_extend(&line->text, 1);
    kei_file input = { 0 };
    ke_status status =
        line->text.failed ? kei_fail_memory(err) : check_folder(command, name, line, err);
    if (status == KE_OK)
        status = kei_file_create_in_memory(&input, err);
    if (status == KE_OK)
        status = kei_file_write(&input, command->input.data, command->input.size, err);
    if (status == KE_OK) {
        SetFilePointer(input.handle, 0, NULL, FILE_BEGIN);
        status = run_with_input(command, name, line, input.handle, err);
    }
    kei_file_close(&input, NULL);
    kei_buffer_free(&line->text);
    return status;
}

/* What follows must end with a quote: /s takes off the outer pair, and leaves the rest alone. */
static void start_shell_line(program_line *line)
{
    kei_wide system = { L"" };
    GetSystemDirectoryW(system.text, KEI_COUNT(system.text));
    kei_narrow_path(&line->program, system.text, -1);
    kei_path_join(&line->program, line->program.text, "cmd.exe");
    line->is_for_shell = true;
    kei_buffer_text(&line->text, "cmd.exe /d /e:on /v:off /s /c \"");
}

ke_status kei_command_run_script(const kei_command *command, const char *script, ke_error *err)
{
    program_line line = { 0 };
    start_shell_line(&line);
    kei_buffer_format(&line.text, "%s\"", script);
    return run(command, "cmd.exe", &line, err);
}

static ke_status run_batch_file(const kei_command *command, const char *path, ke_error *err)
{
    program_line line = { 0 };
    start_shell_line(&line);
    bool is_carried = kei_quote_batch_argument(&line.text, path);
    for (const char *const *argument = command->arguments + 1; *argument; argument++) {
        kei_buffer_text(&line.text, " ");
        is_carried &= kei_quote_batch_argument(&line.text, *argument);
    }
    kei_buffer_text(&line.text, "\"");
    if (is_carried)
        return run(command, command->arguments[0], &line, err);
    kei_buffer_free(&line.text);
    return kei_fail(err, KE_ERR_ARGUMENT, "%s: cannot run: a batch file takes no line break",
                    command->arguments[0]);
}

ke_status kei_command_run(const kei_command *command, ke_error *err)
{
    const char *name = command->arguments[0];
    if (command->observer) {
        command->observer->blind_spot = "cannot be observed on Windows";
        command->observer->is_blind = true;
    }
    program_line line = { 0 };
    if (!locate(&line.program, command)) {
        SetLastError(ERROR_FILE_NOT_FOUND);
        return kei_fail_last_error(err, name, "run");
    }
    kei_path native;
    spell_natively(&native, line.program.text);
    if (has_extension(native.text, ".bat") || has_extension(native.text, ".cmd"))
        return run_batch_file(command, native.text, err);
    kei_quote_argument(&line.text, native.text);
    for (const char *const *argument = command->arguments + 1; *argument; argument++) {
        kei_buffer_text(&line.text, " ");
        kei_quote_argument(&line.text, *argument);
    }
    return run(command, name, &line, err);
}
