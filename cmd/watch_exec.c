#include "watch_exec.h"

#include "keys.h"

#include "base/text.h"
#include "os/command.h"
#include "runtime/error.h"

int cli_exec_prepare(cli_exec *exec, const cli_arguments *arguments)
{
    *exec = (cli_exec){
        .command = cli_value(arguments, "exec"),
        .on_code = cli_has(arguments, "exec-on-code"),
    };
    exec->globs = KEI_NEW(&exec->arena, kei_glob, arguments->count + 1);
    if (!exec->globs)
        return cli_fail_memory(arguments);
    for (const char *text; (text = cli_nth(arguments, "exec-on", exec->glob_count));) {
        ke_error err;
        if (kei_glob_compile(&exec->arena, text, &exec->globs[exec->glob_count++], &err) != KE_OK)
            return cli_usage_error(arguments, "--exec-on: %s", err.message);
    }
    exec->wanted = exec->glob_count == 0 && !exec->on_code;
    return cli_require(arguments, "exec-on exec-on-code", "exec");
}

/* It is the user's own command, and may well be `bundle`, so it gets the keys. */
static void run_command(cli_exec *exec, ke_bytes names)
{
    const char *environment[1 + KEI_KEY_KIND_COUNT + 1] = { exec->output };
    cli_list_key_variables(environment + 1);
    const kei_command command = {
        .environment = environment,
        .input = names,
        .stop = &exec->stopping,
    };
    ke_error err;
    if (kei_command_run_script(&command, exec->command, &err) != KE_OK && !exec->stopping) {
        kei_error_prefix(&err, "--exec");
        cli_print_message(&(ke_message){ KE_SEVERITY_WARNING, .text = err.message });
    }
}

static void run(void *context)
{
    cli_exec *exec = context;
    kei_mutex_lock(&exec->lock);
    while (!exec->stopping) {
        if (!exec->due) {
            kei_condition_wait(&exec->wake, &exec->lock);
            continue;
        }
        kei_buffer names = exec->names;
        exec->names = (kei_buffer){ 0 };
        kei_table_free(&exec->named);
        exec->due = false;
        exec->wanted = false;
        kei_mutex_unlock(&exec->lock);
        run_command(exec, kei_buffer_bytes(&names));
        kei_buffer_free(&names);
        kei_mutex_lock(&exec->lock);
    }
    kei_mutex_unlock(&exec->lock);
}

int cli_exec_start(cli_exec *exec, const cli_arguments *arguments, const char *cooked_folder)
{
    if (!exec->command)
        return CLI_SUCCESS;
    exec->output = kei_command_spell_path(
        kei_arena_format(&exec->arena, "KE_ASSETS_OUTPUT=%s", cooked_folder));
    if (!exec->output)
        return cli_fail_memory(arguments);
    kei_mutex_init(&exec->lock);
    kei_condition_init(&exec->wake);
    exec->started = kei_thread_start(&exec->thread, run, exec);
    return exec->started ? CLI_SUCCESS : cli_fail_memory(arguments);
}

void cli_exec_note_change(cli_exec *exec, const char *name)
{
    if (!exec->started ||
        (exec->glob_count > 0 && !kei_globs_match(exec->globs, exec->glob_count, name)))
        return;
    kei_mutex_lock(&exec->lock);
    if (kei_table_add(&exec->named, ke_id_of(name), 0) == KEI_ABSENT) {
        kei_buffer_printable(&exec->names, name);
        kei_buffer_text(&exec->names, "\n");
    }
    exec->wanted |= exec->glob_count > 0 || !exec->on_code;
    exec->due = false;
    kei_mutex_unlock(&exec->lock);
}

void cli_exec_after_cook(cli_exec *exec, bool succeeded, bool code_changed)
{
    if (!exec->started)
        return;
    kei_mutex_lock(&exec->lock);
    exec->wanted |= code_changed && (exec->on_code || exec->glob_count == 0);
    exec->due = exec->wanted && succeeded;
    kei_condition_signal(&exec->wake);
    kei_mutex_unlock(&exec->lock);
}

void cli_exec_close(cli_exec *exec)
{
    if (exec->started) {
        kei_mutex_lock(&exec->lock);
        exec->stopping = true;
        kei_condition_signal(&exec->wake);
        kei_mutex_unlock(&exec->lock);
        kei_thread_join(&exec->thread);
        kei_condition_destroy(&exec->wake);
        kei_mutex_destroy(&exec->lock);
    }
    kei_buffer_free(&exec->names);
    kei_table_free(&exec->named);
    kei_arena_free(&exec->arena);
}
