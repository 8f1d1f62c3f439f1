/* A message is a 64-bit size, which its files ride on, and then its bytes. */
#include "os/ipc.h"

#include "os/posix/native.h"
#include "os/system.h"
#include "runtime/bytes.h"

#include <poll.h>
#include <sys/socket.h>

typedef union control_space {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(KEI_IPC_MESSAGE_FILE_LIMIT * sizeof(int))];
} control_space;

ke_status kei_ipc_open(kei_ipc_channel *one_end, kei_ipc_channel *other_end, ke_error *err)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return kei_fail_errno(err, "worker", "make its socket");
    one_end->handle = kei_handle_of(ends[0]);
    other_end->handle = kei_handle_of(ends[1]);
    return KE_OK;
}

void kei_ipc_close(kei_ipc_channel *channel)
{
    kei_handle_close(&channel->handle);
}

static void attach_files(struct msghdr *message, control_space *control, const kei_ipc_message *ipc)
{
    const size_t size = ipc->file_count * sizeof(int);
    if (size == 0)
        return;
    control->header = (struct cmsghdr){ .cmsg_level = SOL_SOCKET,
                                        .cmsg_type = SCM_RIGHTS,
                                        .cmsg_len = (socklen_t)CMSG_LEN(size) };
    int descriptors[KEI_IPC_MESSAGE_FILE_LIMIT];
    for (size_t i = 0; i < ipc->file_count; i++)
        descriptors[i] = kei_descriptor(ipc->files[i].handle);
    memcpy(control->bytes + CMSG_LEN(0), descriptors, size);
    message->msg_control = control;
    message->msg_controllen = (socklen_t)CMSG_SPACE(size);
}

bool kei_ipc_send(kei_ipc_channel channel, kei_ipc_message *ipc)
{
    uint64_t size = ipc->bytes.size;
    struct iovec parts[] = { { &size, sizeof size }, { ipc->bytes.data, size } };
    struct msghdr message = { .msg_iov = parts, .msg_iovlen = KEI_COUNT(parts) };
    control_space control = { .bytes = { 0 } };
    attach_files(&message, &control, ipc);
    ipc->bytes.size = 0;
    ipc->file_count = 0;

    while (!ipc->bytes.failed && parts[0].iov_len + parts[1].iov_len > 0) {
        ssize_t sent =
            TEMP_FAILURE_RETRY(sendmsg(kei_descriptor(channel.handle), &message, MSG_NOSIGNAL));
        if (sent < 0)
            return false;
        message.msg_control = NULL;
        message.msg_controllen = 0;
        for (size_t i = 0; i < KEI_COUNT(parts) && sent > 0; i++) {
            const size_t taken = KEI_MIN((size_t)sent, parts[i].iov_len);
            parts[i] =
                (struct iovec){ (char *)parts[i].iov_base + taken, parts[i].iov_len - taken };
            sent -= (ssize_t)taken;
        }
    }
    return !ipc->bytes.failed;
}

static void take_files(const control_space *control, kei_ipc_message *ipc)
{
    int descriptors[KEI_IPC_MESSAGE_FILE_LIMIT];
    ipc->file_count = (control->header.cmsg_len - CMSG_LEN(0)) / sizeof(int);
    memcpy(descriptors, control->bytes + CMSG_LEN(0), ipc->file_count * sizeof(int));
    for (size_t i = 0; i < ipc->file_count; i++)
        ipc->files[i] = (kei_file){ kei_handle_of(descriptors[i]), "" };
}

static bool receive_exactly(kei_ipc_channel channel, void *data, size_t size, kei_ipc_message *ipc)
{
    for (size_t done = 0; done < size;) {
        control_space control;
        struct iovec rest = { (char *)data + done, size - done };
        struct msghdr message = { .msg_iov = &rest,
                                  .msg_iovlen = 1,
                                  .msg_control = &control,
                                  .msg_controllen = sizeof control };
        const ssize_t count =
            TEMP_FAILURE_RETRY(recvmsg(kei_descriptor(channel.handle), &message, MSG_CMSG_CLOEXEC));
        if (count <= 0)
            return false;
        if (message.msg_controllen > 0 && control.header.cmsg_type == SCM_RIGHTS)
            take_files(&control, ipc);
        done += (size_t)count;
    }
    return true;
}

bool kei_ipc_receive(kei_ipc_channel channel, kei_ipc_message *ipc)
{
    uint64_t size = 0;
    ipc->bytes.size = 0;
    ipc->file_count = 0;
    if (!receive_exactly(channel, &size, sizeof size, ipc))
        return false;
    void *data = kei_buffer_extend(&ipc->bytes, size);
    return data && receive_exactly(channel, data, size, ipc);
}

bool kei_ipc_wait(kei_ipc_channel channel, int64_t nanoseconds)
{
    struct pollfd watched = { .fd = kei_descriptor(channel.handle), .events = POLLIN };
    return poll(&watched, 1, (int)(nanoseconds / KEI_MILLISECOND)) > 0;
}
