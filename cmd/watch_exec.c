#include "watch_exec.h"

#include "base/command.h"
#include "base/text.h"
#include "findings.h"
#include "runtime/error.h"

int cli_exec_prepare(cli_exec *exec, const cli_arguments *arguments)
{
    *exec = (cli_exec){
        .command = cli_value(arguments, "exec"),
        .on_code = cli_value(arguments, "exec-on-code") != NULL,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .wake = PTHREAD_COND_INITIALIZER,
    };
    exec->globs = KEI_NEW(&exec->arena, kei_glob, arguments->count + 1);
    if (!exec->globs)
        return cli_fail_memory(arguments);
    for (const char *text; (text = cli_nth(arguments, "exec-on", exec->glob_count));) {
        ke_error err;
        if (kei_glob_compile(&exec->arena, text, &exec->globs[exec->glob_count++], &err) != KE_OK)
            return cli_usage_error(arguments, "--exec-on: %s", err.message);
    }
    const bool selective = exec->glob_count > 0 || exec->on_code;
    if (selective && !exec->command)
        return cli_usage_error(arguments, "--exec-on and --exec-on-code need --exec COMMAND");
    exec->wanted = !selective;
    return CLI_SUCCESS;
}

static void run_command(cli_exec *exec, ke_bytes names)
{
    const kei_command command = {
        .arguments = (const char *const[]){ "/bin/sh", "-c", exec->command, NULL },
        .environment = (const char *const[]){ exec->output, NULL },
        .input = names,
        .stop = &exec->stopping,
    };
    ke_error err;
    if (kei_command_run(&command, &err) != KE_OK && !exec->stopping) {
        kei_error_prefix(&err, "--exec");
        cli_diagnose("warning", NULL, 0, 0, err.message);
    }
}

static void *run(void *context)
{
    cli_exec *exec = context;
    pthread_mutex_lock(&exec->lock);
    while (!exec->stopping) {
        if (!exec->due) {
            pthread_cond_wait(&exec->wake, &exec->lock);
            continue;
        }
        kei_buffer names = exec->names;
        exec->names = (kei_buffer){ 0 };
        kei_table_free(&exec->named);
        exec->due = exec->wanted = false;
        pthread_mutex_unlock(&exec->lock);
        run_command(exec, kei_buffer_bytes(&names));
        kei_buffer_free(&names);
        pthread_mutex_lock(&exec->lock);
    }
    pthread_mutex_unlock(&exec->lock);
    return NULL;
}

int cli_exec_start(cli_exec *exec, const cli_arguments *arguments, const char *cooked_folder)
{
    if (!exec->command)
        return CLI_SUCCESS;
    exec->output = kei_arena_format(&exec->arena, "KE_ASSETS_OUTPUT=%s", cooked_folder);
    exec->started = exec->output && pthread_create(&exec->thread, NULL, run, exec) == 0;
    return exec->started ? CLI_SUCCESS : cli_fail_memory(arguments);
}

void cli_exec_note_change(cli_exec *exec, const char *name)
{
    if (!exec->command ||
        (exec->glob_count > 0 && !kei_globs_match(exec->globs, exec->glob_count, name)))
        return;
    pthread_mutex_lock(&exec->lock);
    if (kei_table_add(&exec->named, ke_id_of(name), 0) == KEI_ABSENT) {
        kei_buffer_printable(&exec->names, name);
        kei_buffer_text(&exec->names, "\n");
    }
    exec->wanted |= exec->glob_count > 0 || !exec->on_code;
    exec->due = false;
    pthread_mutex_unlock(&exec->lock);
}

void cli_exec_after_cook(cli_exec *exec, bool succeeded, bool code_changed)
{
    pthread_mutex_lock(&exec->lock);
    exec->wanted |= code_changed && (exec->on_code || exec->glob_count == 0);
    exec->due = exec->wanted && succeeded;
    pthread_cond_signal(&exec->wake);
    pthread_mutex_unlock(&exec->lock);
}

void cli_exec_close(cli_exec *exec)
{
    if (exec->started) {
        pthread_mutex_lock(&exec->lock);
        exec->stopping = true;
        pthread_cond_signal(&exec->wake);
        pthread_mutex_unlock(&exec->lock);
        pthread_join(exec->thread, NULL);
    }
    kei_buffer_free(&exec->names);
    kei_table_free(&exec->named);
    kei_arena_free(&exec->arena);
}
