/* Stream sockets that never block, on POSIX and on Windows. A port replaces socket.c. */
#ifndef KE_RUNTIME_LINK_SOCKET_H
#define KE_RUNTIME_LINK_SOCKET_H

#include <ke/core.h>

/* Where a watch listens. */
typedef struct kei_endpoint {
    uint64_t address[16]; /* a sockaddr */
    uint32_t size;
    int folder;     /* held open where `address` goes through it; else -1 */
    char token[64]; /* that its folder gave, or empty */
} kei_endpoint;

/* The Unix socket of a cooked folder or, on Windows, the port that a file there names. */
ke_status kei_endpoint_in_folder(kei_endpoint *out, const char *folder, ke_error *err);

/* "HOST:PORT", "[IPv6]:PORT", or "PORT" on the loopback. It may wait for a name server. */
ke_status kei_endpoint_of_host(kei_endpoint *out, const char *text, ke_error *err);

void kei_endpoint_free(kei_endpoint *endpoint);

typedef struct kei_socket {
    intptr_t handle;
    bool open;
} kei_socket;

/* Starts to connect. A refusal may show only later, as a failure to send or receive. */
bool kei_socket_connect(kei_socket *out, const kei_endpoint *endpoint);

/* Sets up a socket that was made elsewhere. */
kei_socket kei_socket_adopt(intptr_t handle);

/* Harmless on a closed or zeroed socket. */
void kei_socket_close(kei_socket *socket);

#define KEI_SOCKET_ENDED (-1)

/* Each gives how many bytes it moved, which is 0 where it would have to wait. */
ptrdiff_t kei_socket_send(const kei_socket *socket, const void *data, size_t size);
ptrdiff_t kei_socket_receive(const kei_socket *socket, void *data, size_t size);

/* Waits for something to receive or, if `sending`, for room. On a closed socket it only sleeps. */
void kei_socket_wait(const kei_socket *socket, bool sending, uint32_t milliseconds);

#endif
