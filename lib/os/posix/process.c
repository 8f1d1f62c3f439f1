/* The part of process.h that runs in the parent. A process's handle holds its pid. */
#include "os/process.h"

#include "os/posix/fork_server.h"
#include "os/posix/native.h"
#include "os/system.h"
#include "runtime/bytes.h"
#include "runtime/error.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>

struct kei_spawner {
    kei_mutex lock;
    kei_ipc_channel channel; /* to the fork server */
    pid_t pid;
    void *shared;
    size_t shared_size;
};

static ke_status start_fork_server(kei_spawner *self, const kei_spawner_desc *desc, ke_error *err)
{
    kei_ipc_channel other_end;
    if (kei_ipc_open(&self->channel, &other_end, err) != KE_OK)
        return KE_ERR_IO;
    fflush(stdout); /* or a worker would print it again */
    self->pid = fork();
    if (self->pid == 0)
        kei_fork_server_run(desc, self->shared, other_end);
    const ke_status status = self->pid < 0 ? kei_fail_errno(err, "worker", "start it") : KE_OK;
    kei_ipc_close(&other_end);
    return status;
}

ke_status kei_spawner_start(const kei_spawner_desc *desc, kei_spawner **out, ke_error *err)
{
    *out = NULL;
    kei_spawner *self = malloc(sizeof *self);
    if (!self)
        return kei_fail_memory(err);
    *self = (kei_spawner){ .shared = kei_shared_memory(desc->shared_size),
                           .shared_size = desc->shared_size };
    kei_mutex_init(&self->lock);
    const ke_status status =
        self->shared ? start_fork_server(self, desc, err) : kei_fail_memory(err);
    if (status == KE_OK)
        *out = self;
    else
        kei_spawner_stop(self);
    return status;
}

void kei_spawner_stop(kei_spawner *spawner)
{
    if (spawner->pid > 0) {
        shutdown(kei_descriptor(spawner->channel.handle), SHUT_RDWR);
        TEMP_FAILURE_RETRY(waitpid(spawner->pid, NULL, 0));
    }
    kei_ipc_close(&spawner->channel);
    kei_shared_memory_free(spawner->shared, spawner->shared_size);
    free(spawner);
}

void *kei_spawner_shared(const kei_spawner *spawner)
{
    return spawner->shared;
}

static int ask(kei_spawner *self, kei_ipc_message *ipc, int if_gone)
{
    kei_mutex_lock(&self->lock);
    const bool answered = kei_ipc_send(self->channel, ipc) && kei_ipc_receive(self->channel, ipc);
    kei_mutex_unlock(&self->lock);
    kei_reader in = kei_reader_from(kei_buffer_bytes(&ipc->bytes));
    const int answer = answered ? (int)kei_read_u32(&in) : if_gone;
    kei_buffer_free(&ipc->bytes);
    return answer;
}

ke_status kei_process_spawn(kei_spawner *spawner, kei_process *process, ke_error *err)
{
    kei_ipc_channel other_end;
    if (kei_ipc_open(&process->channel, &other_end, err) != KE_OK)
        return KE_ERR_IO;
    kei_ipc_message ipc = { .files = { { .handle = other_end.handle } }, .file_count = 1 };
    const int pid = ask(spawner, &ipc, -ECHILD);
    kei_ipc_close(&other_end);
    if (pid > 0) {
        process->handle = kei_handle_of(pid);
        return KE_OK;
    }
    kei_ipc_close(&process->channel);
    errno = -pid;
    return kei_fail_errno(err, "worker", "start it");
}

kei_ending kei_process_reap(kei_spawner *spawner, kei_process *process)
{
    if (!process->handle)
        return (kei_ending){ 0 };
    kei_ipc_message ipc = { 0 };
    kei_buffer_u32(&ipc.bytes, (uint32_t)kei_descriptor(process->handle));
    const int status = ask(spawner, &ipc, SIGKILL);
    kei_ipc_close(&process->channel);
    process->handle = NULL;
    if (WIFEXITED(status))
        return (kei_ending){ .exit_status = WEXITSTATUS(status) };
    return (kei_ending){ .out_of_cpu_time = WTERMSIG(status) == SIGXCPU,
                         .killed = WTERMSIG(status) == SIGKILL,
                         .crash = kei_signal_text(WTERMSIG(status)) };
}
