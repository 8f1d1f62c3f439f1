#include "base/command.h"

#include "runtime/error.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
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

static bool arrange_files(posix_spawn_file_actions_t *actions, const kei_command *command,
                          int input, int messages)
{
    const int output = command->output ? command->output->descriptor : messages;
    return posix_spawn_file_actions_adddup2(actions, input, STDIN_FILENO) == 0 &&
           posix_spawn_file_actions_adddup2(actions, output, STDOUT_FILENO) == 0 &&
           posix_spawn_file_actions_adddup2(actions, messages, STDERR_FILENO) == 0 &&
           posix_spawn_file_actions_addclosefrom_np(actions, STDERR_FILENO + 1) == 0 &&
           (!command->folder ||
            posix_spawn_file_actions_addchdir_np(actions, command->folder) == 0);
}

static void reset_signals(posix_spawnattr_t *attributes)
{
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(attributes, &signals);
    posix_spawnattr_setflags(attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
}

static ke_status start(const kei_command *command, int input, int messages, pid_t *child,
                       ke_error *err)
{
    kei_buffer environment = { 0 };
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    merge_environment(&environment, command->environment);
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    reset_signals(&attributes);

    int cause = ENOMEM;
    if (!environment.failed && arrange_files(&actions, command, input, messages))
        cause = posix_spawnp(child, command->arguments[0], &actions, &attributes,
                             (char *const *)command->arguments, KEI_ITEMS(&environment, char *));

    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    kei_buffer_free(&environment);
    errno = cause;
    return cause == 0 ? KE_OK : kei_fail_errno(err, command->arguments[0], "run");
}

/* The program inherits the limit: one that was set afterwards could miss its first children. */
static ke_status start_limited(const kei_command *command, int input, int messages, pid_t *child,
                               ke_error *err)
{
    struct rlimit own;
    if (command->file_limit == 0 || getrlimit(RLIMIT_FSIZE, &own) != 0 ||
        own.rlim_cur <= command->file_limit)
        return start(command, input, messages, child, err);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){ command->file_limit, own.rlim_max });
    const ke_status status = start(command, input, messages, child, err);
    setrlimit(RLIMIT_FSIZE, &own);
    return status;
}

static void keep_tail(kei_buffer *messages, const char *text, size_t size)
{
    kei_buffer_append(messages, text, size);
    if (messages->size > KEI_COMMAND_MESSAGE_LIMIT) {
        const size_t excess = messages->size - KEI_COMMAND_MESSAGE_LIMIT;
        memmove(messages->data, messages->data + excess, KEI_COMMAND_MESSAGE_LIMIT);
        messages->size = KEI_COMMAND_MESSAGE_LIMIT;
    }
}

static bool has_ended(pid_t child)
{
    siginfo_t info = { 0 };
    return waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

static void collect_messages(pid_t child, int source, kei_buffer *messages)
{
    char piece[1 << 16]; /* all that a pipe holds, so one read after the end is enough */
    for (bool ended = false; !ended;) {
        ended = has_ended(child);
        struct pollfd wanted = { .fd = source, .events = POLLIN };
        if (poll(&wanted, 1, ended ? 0 : EXIT_POLL_MILLISECONDS) <= 0)
            continue;
        const ssize_t size = read(source, piece, sizeof piece);
        if (size == 0)
            return;
        if (size > 0)
            keep_tail(messages, piece, (size_t)size);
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

static ke_status await(pid_t child, const char *program, ke_error *err)
{
    int status;
    while (waitpid(child, &status, 0) < 0) {
        if (errno != EINTR)
            return kei_fail_errno(err, program, "wait for");
    }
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

static ke_status run_with_input(const kei_command *command, int input, ke_error *err)
{
    int ends[2] = { -1, STDERR_FILENO };
    if (command->messages && pipe2(ends, O_CLOEXEC) != 0)
        return kei_fail_errno(err, command->arguments[0], "run");

    pid_t child = 0;
    const ke_status status = start_limited(command, input, ends[1], &child, err);
    if (command->messages) {
        close(ends[1]);
        if (status == KE_OK)
            collect_messages(child, ends[0], command->messages);
        close(ends[0]);
    }
    if (status == KE_OK && command->stop)
        end_when_told(child, command->stop);
    return status == KE_OK ? await(child, command->arguments[0], err) : status;
}

ke_status kei_command_run(const kei_command *command, ke_error *err)
{
    /* Unlike a pipe, a file cannot block us or raise SIGPIPE where the program does not read it. */
    kei_file input = { 0 };
    ke_status status = kei_file_create_in_memory(&input, err);
    if (status == KE_OK)
        status = kei_file_write_at(&input, 0, command->input.data, command->input.size, err);
    if (status == KE_OK)
        status = run_with_input(command, input.descriptor, err);
    kei_file_close(&input, NULL);
    return status;
}
