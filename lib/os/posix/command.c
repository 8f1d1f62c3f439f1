#include "os/command.h"

#include "os/posix/native.h"
#include "os/system.h"
#include "runtime/bytes.h"
#include "runtime/error.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* How soon we notice the end of a program whose own children keep its standard error open. */
#define EXIT_POLL_MILLISECONDS 50

static bool is_set_in(const char *const *variables, const char *variable)
{
    const size_t length = strcspn(variable, "=") + 1;
    for (; variables && *variables; variables++) {
        if (strncmp(*variables, variable, length) == 0)
            return true;
    }
    return false;
}

static void merge_environment(kei_buffer *merged, const char *const *extra)
{
    for (char **own = environ; own && *own; own++) {
        if (!is_set_in(extra, *own))
            KEI_PUSH(merged, *own);
    }
    for (; extra && *extra; extra++) {
        if (!is_set_in(extra + 1, *extra))
            KEI_PUSH(merged, *extra);
    }
    kei_buffer_extend(merged, sizeof(char *));
}

/* Finding a program --------------------------------------------------------------------------- */

char *kei_command_spell_path(char *path)
{
    return path;
}

const char *kei_search_path(void)
{
    const char *value = getenv("PATH");
    return value ? value : "/bin:/usr/bin";
}

bool kei_is_program(const char *path)
{
    return kei_file_stat(path, NULL) == KEI_FILE_REGULAR && access(path, X_OK) == 0;
}

bool kei_program_find(kei_path *out, const char *name, const char *folder,
                      void (*visit)(void *context, const char *path), void *context)
{
    for (const char *rest = kei_search_path(); rest;) {
        const size_t length = strcspn(rest, ":");
        kei_path entry;
        kei_path_join(&entry, rest, "");
        entry.text[KEI_MIN(length, KEI_PATH_LIMIT)] = '\0';
        rest = rest[length] ? rest + length + 1 : NULL;
        kei_path_join(out, entry.text[0] == '/' ? "" : folder, entry.text);
        kei_path_join(out, out->text, name);
        if (visit)
            visit(context, out->text);
        if (kei_is_program(out->text))
            return true;
    }
    return false;
}

/* Starting it --------------------------------------------------------------------------------- */

/* What went wrong before the child became the program, in memory that it shares with us. */
typedef struct false_start {
    int cause; /* an errno */
    bool cannot_be_observed;
} false_start;

typedef struct launch {
    const kei_command *command;
    kei_buffer environment;
    int input;
    int messages[2]; /* the ends of a pipe */
    int gate[2];     /* likewise: the child waits for ours to be closed */
    false_start *false_start;
    bool attached;
    pid_t child;
    atomic_bool ended;
} launch;

static bool arrange_files(const launch *self)
{
    const kei_command *command = self->command;
    const int messages = command->messages ? self->messages[1] : STDERR_FILENO;
    const int output = command->output ? kei_descriptor(command->output->handle) : messages;
    if (dup2(self->input, STDIN_FILENO) < 0 || dup2(output, STDOUT_FILENO) < 0 ||
        dup2(messages, STDERR_FILENO) < 0)
        return false;
    kei_close_descriptors_from(STDERR_FILENO + 1);
    return !command->folder || chdir(command->folder) == 0;
}

static void reset_signals(void)
{
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

static void limit_files(uint64_t size)
{
    struct rlimit limit;
    if (size > 0 && getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur > (rlim_t)size)
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){ size, limit.rlim_max });
}

/* In the child of a process that may have threads, so it takes no lock and no memory. */
static _Noreturn void become_program(const launch *self)
{
    const kei_command *command = self->command;
    char nothing;
    close(self->gate[1]);
    if (read(self->gate[0], &nothing, 1) == 0 && arrange_files(self)) {
        reset_signals();
        limit_files(command->file_limit);
        if (command->observer && !self->false_start->cannot_be_observed)
            self->false_start->cannot_be_observed = !kei_tracer_submit();
        kei_execute((char *const *)command->arguments, KEI_ITEMS(&self->environment, char *));
    }
    self->false_start->cause = errno;
    _exit(0);
}

static void close_end(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

/* None of our handlers may run in the child. */
static bool fork_child(launch *self)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    self->child = fork();
    if (self->child == 0)
        become_program(self);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return self->child > 0;
}

static ke_status start(launch *self, ke_error *err)
{
    const kei_command *command = self->command;
    merge_environment(&self->environment, command->environment);
    self->false_start = kei_shared_memory(sizeof *self->false_start);
    if (self->environment.failed || !self->false_start)
        return kei_fail_memory(err);
    if (pipe2(self->gate, O_CLOEXEC) != 0 ||
        (command->messages && pipe2(self->messages, O_CLOEXEC) != 0) || !fork_child(self))
        return kei_fail_errno(err, command->arguments[0], "run");
    self->attached = command->observer && kei_tracer_attach(self->child);
    self->false_start->cannot_be_observed = command->observer && !self->attached;
    close_end(&self->gate[1]);
    close_end(&self->messages[1]);
    return KE_OK;
}

/* Waiting for it ------------------------------------------------------------------------------ */

static bool has_ended(pid_t child)
{
    siginfo_t info = { 0 };
    return waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

static void collect_messages(void *context)
{
    launch *self = context;
    char piece[1 << 16]; /* all that a pipe holds, so one read after the end is enough */
    for (bool ended = false; !ended;) {
        ended = self->ended;
        struct pollfd wanted = { .fd = self->messages[0], .events = POLLIN };
        if (poll(&wanted, 1, ended ? 0 : EXIT_POLL_MILLISECONDS) <= 0)
            continue;
        const ssize_t size = read(wanted.fd, piece, sizeof piece);
        if (size == 0)
            return;
        if (size > 0)
            kei_command_keep_tail(self->command->messages, piece, (size_t)size);
    }
}

static void end_when_told(pid_t child, const atomic_bool *stop)
{
    while (!has_ended(child)) {
        if (*stop) {
            kill(child, SIGTERM);
            return;
        }
        poll(NULL, 0, EXIT_POLL_MILLISECONDS);
    }
}

/* Gives its wait status, or -1. */
static int await(const launch *self)
{
    const kei_command *command = self->command;
    if (self->attached)
        return kei_tracer_follow(self->child, command->observer);
    if (command->stop)
        end_when_told(self->child, command->stop);
    int status;
    return TEMP_FAILURE_RETRY(waitpid(self->child, &status, 0)) < 0 ? -1 : status;
}

static ke_status judge(int status, const char *program, ke_error *err)
{
    if (status == -1)
        return kei_fail(err, KE_ERR_IO, "%s: cannot wait for it", program);
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGXFSZ)
        return kei_fail(err, KE_ERR_LIMIT, "%s wrote a larger file than it may", program);
    if (WIFSIGNALED(status))
        return kei_fail(err, KE_ERR_ASSET, "%s was ended by signal %d (%s)", program,
                        WTERMSIG(status), strsignal(WTERMSIG(status)));
    if (WEXITSTATUS(status) != 0)
        return kei_fail(err, KE_ERR_ASSET, "%s exited with status %d", program,
                        WEXITSTATUS(status));
    return KE_OK;
}

static ke_status finish(launch *self, ke_error *err)
{
    const kei_command *command = self->command;
    kei_thread collector;
    const bool collects = command->messages && kei_thread_start(&collector, collect_messages, self);
    if (!collects)
        close_end(&self->messages[0]);
    const int status = await(self);
    self->ended = true;
    if (collects)
        kei_thread_join(&collector);
    if (self->false_start->cannot_be_observed) {
        command->observer->blind_spot = kei_tracer_excuse;
        command->observer->is_blind = true;
    }
    errno = self->false_start->cause;
    return errno != 0 ? kei_fail_errno(err, command->arguments[0], "run")
                      : judge(status, command->arguments[0], err);
}

static ke_status run_with_input(const kei_command *command, int input, ke_error *err)
{
    launch self = { command, .input = input, .messages = { -1, -1 }, .gate = { -1, -1 } };
    ke_status status = start(&self, err);
    if (status == KE_OK)
        status = finish(&self, err);
    for (size_t i = 0; i < 2; i++) {
        close_end(&self.messages[i]);
        close_end(&self.gate[i]);
    }
    kei_shared_memory_free(self.false_start, sizeof *self.false_start);
    kei_buffer_free(&self.environment);
    return status;
}

ke_status kei_command_run(const kei_command *command, ke_error *err)
{
    /* Unlike a pipe, a file cannot block us or raise SIGPIPE where the program does not read it. */
    kei_file input = { 0 };
    ke_status status = kei_file_create_in_memory(&input, err);
    if (status == KE_OK)
        status = kei_file_write_at(&input, 0, command->input.data, command->input.size, err);
    if (status == KE_OK)
        status = run_with_input(command, kei_descriptor(input.handle), err);
    kei_file_close(&input, NULL);
    return status;
}

ke_status kei_command_run_script(const kei_command *command, const char *script, ke_error *err)
{
    kei_command shell = *command;
    shell.arguments = (const char *const[]){ "/bin/sh", "-c", script, NULL };
    return kei_command_run(&shell, err);
}
