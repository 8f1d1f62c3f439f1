/* A message is a header, with the handles that its files have in the receiver, and then its bytes.
 */
#include "os/windows/pipe.h"

#include "os/system.h"
#include "runtime/bytes.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    PIPE_SIZE = 64 << 10,
    TRANSFER_LIMIT = 1 << 20,
};

typedef struct header {
    uint64_t size;
    uint64_t file_count;
    HANDLE files[KEI_IPC_MESSAGE_FILE_LIMIT];
} header;

kei_ipc_channel kei_ipc_adopt(HANDLE pipe)
{
    if (pipe == INVALID_HANDLE_VALUE)
        return (kei_ipc_channel){ 0 };
    const kei_pipe made = { pipe, CreateEventW(NULL, TRUE, FALSE, NULL), NULL };
    kei_pipe *self = made.event ? malloc(sizeof *self) : NULL;
    if (self) {
        *self = made;
    } else {
        kei_close_native(made.event);
        kei_close_native(pipe);
    }
    return (kei_ipc_channel){ (kei_handle)self };
}

/* Only a named pipe can be waited for. It has one instance, so once we are at both ends nobody else
 * can be. */
ke_status kei_ipc_open(kei_ipc_channel *one_end, kei_ipc_channel *other_end, ke_error *err)
{
    uint64_t unique;
    kei_random(&unique, sizeof unique);
    char name[64];
    snprintf(name, sizeof name, "\\\\.\\pipe\\ke-assets-%016" PRIx64, unique);
    *one_end = kei_ipc_adopt(CreateNamedPipeA(
        name, PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
        PIPE_REJECT_REMOTE_CLIENTS, 1, PIPE_SIZE, PIPE_SIZE, 0, NULL));
    *other_end = (kei_ipc_channel){ 0 };
    if (one_end->handle)
        *other_end = kei_ipc_adopt(CreateFileA(name, GENERIC_READ | GENERIC_WRITE, 0, NULL,
                                               OPEN_EXISTING, FILE_FLAG_OVERLAPPED, NULL));
    if (other_end->handle)
        return KE_OK;
    const ke_status status = kei_fail_last_error(err, "worker", "make its pipe");
    kei_ipc_close(one_end);
    return status;
}

void kei_ipc_close(kei_ipc_channel *channel)
{
    kei_pipe *self = kei_pipe_of(*channel);
    if (self) {
        kei_close_native(self->pipe);
        kei_close_native(self->event);
        kei_close_native(self->peer);
    }
    free(self);
    channel->handle = NULL;
}

static bool transfer(const kei_pipe *self, bool sending, void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        OVERLAPPED request = { .hEvent = self->event };
        char *rest = (char *)data + done;
        DWORD count = (DWORD)KEI_MIN(size - done, (size_t)TRANSFER_LIMIT);
        const bool is_done = sending ? WriteFile(self->pipe, rest, count, NULL, &request)
                                     : ReadFile(self->pipe, rest, count, NULL, &request);
        if ((!is_done && GetLastError() != ERROR_IO_PENDING) ||
            !GetOverlappedResult(self->pipe, &request, &count, TRUE))
            return false;
        done += count;
    }
    return true;
}

bool kei_ipc_send(kei_ipc_channel channel, kei_ipc_message *ipc)
{
    const kei_pipe *self = kei_pipe_of(channel);
    header head = { .size = ipc->bytes.size, .file_count = ipc->file_count };
    ipc->bytes.size = 0;
    ipc->file_count = 0;
    bool is_whole = !ipc->bytes.failed;
    for (size_t i = 0; is_whole && i < head.file_count; i++)
        is_whole = DuplicateHandle(GetCurrentProcess(), ipc->files[i].handle, self->peer,
                                   &head.files[i], 0, FALSE, DUPLICATE_SAME_ACCESS);
    return is_whole && transfer(self, true, &head, sizeof head) &&
           transfer(self, true, ipc->bytes.data, head.size);
}

bool kei_ipc_receive(kei_ipc_channel channel, kei_ipc_message *ipc)
{
    const kei_pipe *self = kei_pipe_of(channel);
    ipc->bytes.size = 0;
    ipc->file_count = 0;
    header head;
    if (!transfer(self, false, &head, sizeof head) || head.file_count > KEI_COUNT(head.files))
        return false;
    for (; ipc->file_count < head.file_count; ipc->file_count++)
        ipc->files[ipc->file_count] = (kei_file){ head.files[ipc->file_count], "" };
    void *data = kei_buffer_extend(&ipc->bytes, head.size);
    return data && transfer(self, false, data, head.size);
}

/* A read of no bytes ends when there are some, and takes none. */
bool kei_ipc_wait(kei_ipc_channel channel, int64_t nanoseconds)
{
    const kei_pipe *self = kei_pipe_of(channel);
    OVERLAPPED request = { .hEvent = self->event };
    char nothing;
    if (ReadFile(self->pipe, &nothing, 0, NULL, &request) || GetLastError() != ERROR_IO_PENDING)
        return true;
    if (WaitForSingleObject(self->event, (DWORD)(nanoseconds / KEI_MILLISECOND)) != WAIT_OBJECT_0)
        CancelIoEx(self->pipe, &request);
    DWORD count;
    return GetOverlappedResult(self->pipe, &request, &count, TRUE) ||
           GetLastError() != ERROR_OPERATION_ABORTED;
}
