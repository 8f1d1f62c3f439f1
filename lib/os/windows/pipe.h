/* What an IPC channel's handle points to. */
#ifndef KE_OS_WINDOWS_PIPE_H
#define KE_OS_WINDOWS_PIPE_H

#include "os/ipc.h"
#include "os/windows/native.h"

typedef struct kei_pipe {
    HANDLE pipe;
    HANDLE event;
    HANDLE peer; /* the other process, into which files are copied; closed with the channel */
} kei_pipe;

/* Takes over `pipe`, which was opened for overlapped use. The handle is NULL on failure. */
kei_ipc_channel kei_ipc_adopt(HANDLE pipe);

static inline kei_pipe *kei_pipe_of(kei_ipc_channel channel)
{
    return (kei_pipe *)channel.handle;
}

#endif
