#include "os/posix/fork_server.h"

#include "os/folder.h"
#include "os/posix/native.h"
#include "os/system.h"
#include "runtime/bytes.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>

typedef struct fork_server {
    const kei_spawner_desc *desc;
    void *shared;
    kei_ipc_channel parent;
    kei_path temporary;            /* the workers' TMPDIR, or "" */
    int workers[KEI_THREAD_LIMIT]; /* pids; 0 is a free place */
} fork_server;

/* Keeps only standard error and `socket`, and gives that one's new number. */
static int detach_from_parent(int socket)
{
    const int kept = STDERR_FILENO + 1;
    if (socket != kept)
        dup3(socket, kept, O_CLOEXEC);
    kei_close_descriptors_from(kept + 1);
    const int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    dup2(nothing, STDIN_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    close(nothing);

    /* Its own group, so that it outlives a Ctrl-C for long enough to end the workers. */
    setpgid(0, 0);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    const int ordinary[] = { SIGINT,  SIGTERM, SIGHUP, SIGCHLD, SIGPIPE,
                             SIGXCPU, SIGSEGV, SIGBUS, SIGFPE,  SIGILL };
    for (size_t i = 0; i < KEI_COUNT(ordinary); i++)
        signal(ordinary[i], SIG_DFL);
    signal(SIGTTOU, SIG_IGN);
    return kept;
}

static _Noreturn void become_worker(fork_server *self, kei_ipc_channel channel)
{
    setpgid(0, 0);
    kei_prepare_worker();
    kei_ipc_close(&self->parent);
    setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
    if (self->temporary.text[0])
        setenv("TMPDIR", self->temporary.text, true);
    self->desc->run(self->desc->context, self->shared, channel);
    kei_process_end();
}

static int *place_of(fork_server *self, int pid)
{
    for (size_t i = 0; i < KEI_COUNT(self->workers); i++) {
        if (self->workers[i] == pid)
            return &self->workers[i];
    }
    return NULL;
}

/* Gives the pid, or a negated errno. */
static int fork_worker(fork_server *self, kei_ipc_channel channel)
{
    /* A killed worker cannot clear up after itself, so its temporary files go where we can. */
    if (!self->temporary.text[0] && kei_folder_make_temporary(&self->temporary, NULL) != KE_OK)
        self->temporary.text[0] = '\0';
    int *place = place_of(self, 0);
    const int pid = place ? fork() : -1;
    const int cause = place ? errno : EAGAIN;
    if (pid == 0)
        become_worker(self, channel);
    kei_ipc_close(&channel);
    if (pid < 0)
        return -cause;
    setpgid(pid, pid);
    return *place = pid;
}

/* Gives the wait status. */
static int end_worker(int *place)
{
    int status = 0;
    if (place && *place > 0) {
        kill(-*place, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(*place, &status, 0));
        *place = 0;
    }
    return status;
}

void kei_fork_server_run(const kei_spawner_desc *desc, void *shared, kei_ipc_channel parent)
{
    fork_server self = { .desc = desc, .shared = shared };
    self.parent.handle = kei_handle_of(detach_from_parent(kei_descriptor(parent.handle)));
    kei_ipc_message ipc = { 0 };
    while (kei_ipc_receive(self.parent, &ipc)) {
        kei_reader in = kei_reader_from(kei_buffer_bytes(&ipc.bytes));
        const int answer = ipc.file_count > 0
                               ? fork_worker(&self, (kei_ipc_channel){ ipc.files[0].handle })
                               : end_worker(place_of(&self, (int)kei_read_u32(&in)));
        ipc.bytes.size = 0;
        ipc.file_count = 0;
        kei_buffer_u32(&ipc.bytes, (uint32_t)answer);
        kei_ipc_send(self.parent, &ipc);
    }
    for (size_t i = 0; i < KEI_COUNT(self.workers); i++)
        end_worker(&self.workers[i]);
    if (self.temporary.text[0])
        kei_folder_remove_tree(self.temporary.text, NULL);
    kei_process_end();
}
