#include "runtime/link/socket.h"

#include "formats/live.h"
#include "runtime/bytes.h"
#include "runtime/error.h"
#include "runtime/platform.h"

#include <stdio.h>
#include <stdlib.h>

#ifdef _WIN32
#include <winsock2.h>
#include <ws2tcpip.h>
#else
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>
#endif

#ifndef MSG_NOSIGNAL
#define MSG_NOSIGNAL 0
#endif
#ifndef SOCK_CLOEXEC
#define SOCK_CLOEXEC 0
#endif

enum {
    TRANSFER_LIMIT = 1 << 20
};

#ifdef _WIN32

typedef SOCKET native_socket;
typedef int native_size;

/* Never undone: Windows counts these, and the game may use sockets too. */
static void start_networking(void)
{
    WSADATA data;
    WSAStartup(MAKEWORD(2, 2), &data);
}

/* A program that the game starts must not inherit it, and keep the link open. */
static native_socket open_native(int family)
{
    return WSASocketW(family, SOCK_STREAM, 0, NULL, 0,
                      WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT);
}

/* To send and recv, a connection that was refused looks like one that is still being made. */
static bool is_under_way(native_socket handle)
{
    const int cause = WSAGetLastError();
    int failure = 0;
    getsockopt(handle, SOL_SOCKET, SO_ERROR, (char *)&failure, &(int){ sizeof failure });
    return failure == 0 && (cause == WSAEWOULDBLOCK || cause == WSAENOTCONN);
}

static void stop_blocking(native_socket handle)
{
    u_long on = 1;
    ioctlsocket(handle, (long)FIONBIO, &on);
}

static void close_native(native_socket handle)
{
    closesocket(handle);
}

static bool read_link_file(const char *folder, char *text, size_t size)
{
    char path[4096 + sizeof "/" KEL_SOCKET_FILE];
    snprintf(path, sizeof path, "%s/" KEL_SOCKET_FILE, folder);
    kei_os_file file;
    const bool is_read = kei_os_open(&file, path, NULL) == KE_OK && file.size < size &&
                         kei_os_read(&file, 0, text, (size_t)file.size, NULL) == KE_OK;
    kei_os_close(&file);
    return is_read;
}

/* The file is one line, of an address on the loopback, a space and a token. */
ke_status kei_endpoint_in_folder(kei_endpoint *out, const char *folder, ke_error *err)
{
    static const char loopback[] = "127.0.0.1:";
    *out = (kei_endpoint){ .folder = -1 };
    char line[sizeof out->token] = "";
    char *space = read_link_file(folder, line, sizeof line) ? strchr(line, ' ') : NULL;
    char *end = space ? strchr(space, '\n') : NULL;
    if (!end || strncmp(line, loopback, strlen(loopback)) != 0)
        return kei_fail(err, KE_ERR_NOT_FOUND, "%s: no watch is running there", folder);
    *space = '\0';
    const ke_status status = kei_endpoint_of_host(out, line, err);
    memcpy(out->token, space + 1, (size_t)(end - space - 1));
    return status;
}

void kei_endpoint_free(kei_endpoint *endpoint)
{
    endpoint->size = 0;
}

void kei_socket_wait(const kei_socket *socket, bool sending, uint32_t milliseconds)
{
    WSAPOLLFD request = { (native_socket)socket->handle, sending ? POLLOUT : POLLIN, 0 };
    if (!socket->open || WSAPoll(&request, 1, (int)milliseconds) < 0 || request.revents & POLLERR)
        Sleep(milliseconds);
}

#else /* POSIX */

typedef int native_socket;
typedef size_t native_size;

static void start_networking(void)
{
}

static native_socket open_native(int family)
{
    return socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0);
}

static bool is_under_way(native_socket handle)
{
    (void)handle;
    return errno == EAGAIN || errno == EINPROGRESS || errno == EINTR || errno == ENOTCONN;
}

static void stop_blocking(native_socket handle)
{
    fcntl(handle, F_SETFL, O_NONBLOCK);
}

static void close_native(native_socket handle)
{
    close(handle);
}

static bool spell_socket_path(struct sockaddr_un *address, const char *folder)
{
    const size_t room = sizeof address->sun_path;
    return (size_t)snprintf(address->sun_path, room, "%s/" KEL_SOCKET_FILE, folder) < room;
}

ke_status kei_endpoint_in_folder(kei_endpoint *out, const char *folder, ke_error *err)
{
    struct sockaddr_un address = { .sun_family = AF_UNIX };
    *out = (kei_endpoint){ .size = sizeof address, .folder = -1 };
    if (!spell_socket_path(&address, folder)) {
#ifdef __linux__
        /* A socket's path has room for about a hundred bytes, and this way any folder fits. */
        out->folder = open(folder, O_RDONLY | O_CLOEXEC);
        if (out->folder < 0)
            return kei_fail(err, KE_ERR_NOT_FOUND, "%s: cannot open the folder", folder);
        char short_cut[32];
        snprintf(short_cut, sizeof short_cut, "/proc/self/fd/%d", out->folder);
        spell_socket_path(&address, short_cut);
#else
        return kei_fail(err, KE_ERR_LIMIT, "%s: this path is too long for a socket", folder);
#endif
    }
    memcpy(out->address, &address, sizeof address);
    return KE_OK;
}

void kei_endpoint_free(kei_endpoint *endpoint)
{
    if (endpoint->size > 0 && endpoint->folder >= 0)
        close(endpoint->folder);
    endpoint->size = 0;
}

void kei_socket_wait(const kei_socket *socket, bool sending, uint32_t milliseconds)
{
    struct pollfd request = { (native_socket)socket->handle, sending ? POLLOUT : POLLIN, 0 };
    poll(&request, socket->open ? 1 : 0, (int)milliseconds);
}

#endif

static bool is_port(const char *text)
{
    const size_t digits = strspn(text, "0123456789");
    return digits > 0 && digits <= 5 && !text[digits] && strtol(text, NULL, 10) <= UINT16_MAX;
}

/* Both sides prefer IPv4, so that "localhost" means one thing to them. */
static void take_address(kei_endpoint *out, const struct addrinfo *found)
{
    const struct addrinfo *best = found;
    while (best && best->ai_family != AF_INET)
        best = best->ai_next;
    best = best ? best : found;
    out->size = (uint32_t)KEI_MIN(best->ai_addrlen, sizeof out->address);
    memcpy(out->address, best->ai_addr, out->size);
}

ke_status kei_endpoint_of_host(kei_endpoint *out, const char *text, ke_error *err)
{
    *out = (kei_endpoint){ .folder = -1 };
    const char *colon = strrchr(text, ':');
    const char *port = colon ? colon + 1 : text;
    if (!is_port(port))
        return kei_fail(err, KE_ERR_ARGUMENT, "\"%s\" is not PORT or HOST:PORT", text);
    char host[256] = "127.0.0.1";
    if (colon && colon > text) {
        const int brackets = text[0] == '[' && colon[-1] == ']';
        snprintf(host, sizeof host, "%.*s", (int)(colon - text) - 2 * brackets, text + brackets);
    }

    start_networking();
    const struct addrinfo hints = { .ai_socktype = SOCK_STREAM };
    struct addrinfo *found = NULL;
    if (getaddrinfo(host, port, &hints, &found) != 0 || !found)
        return kei_fail(err, KE_ERR_NOT_FOUND, "there is no host \"%s\"", host);
    take_address(out, found);
    freeaddrinfo(found);
    return KE_OK;
}

static void turn_on(native_socket handle, int level, int option)
{
    const int on = 1;
    setsockopt(handle, level, option, (const char *)&on, sizeof on);
}

kei_socket kei_socket_adopt(intptr_t handle)
{
    stop_blocking((native_socket)handle);
    turn_on((native_socket)handle, IPPROTO_TCP, TCP_NODELAY);
    turn_on((native_socket)handle, SOL_SOCKET, SO_KEEPALIVE);
#ifdef SO_NOSIGPIPE
    turn_on((native_socket)handle, SOL_SOCKET, SO_NOSIGPIPE);
#endif
    return (kei_socket){ .handle = handle, .open = true };
}

bool kei_socket_connect(kei_socket *out, const kei_endpoint *endpoint)
{
    struct sockaddr_storage address;
    memcpy(&address, endpoint->address, KEI_MIN(sizeof address, sizeof endpoint->address));
    const native_socket handle = open_native(address.ss_family);
    if (handle == (native_socket)-1)
        return false;
    *out = kei_socket_adopt((intptr_t)handle);
    if (connect(handle, (struct sockaddr *)&address, (socklen_t)endpoint->size) &&
        !is_under_way(handle))
        kei_socket_close(out);
    return out->open;
}

void kei_socket_close(kei_socket *socket)
{
    if (socket->open)
        close_native((native_socket)socket->handle);
    socket->open = false;
}

ptrdiff_t kei_socket_send(const kei_socket *socket, const void *data, size_t size)
{
    const native_size part = (native_size)KEI_MIN(size, (size_t)TRANSFER_LIMIT);
    const ptrdiff_t sent = send((native_socket)socket->handle, data, part, MSG_NOSIGNAL);
    if (sent >= 0)
        return sent;
    return is_under_way((native_socket)socket->handle) ? 0 : KEI_SOCKET_ENDED;
}

ptrdiff_t kei_socket_receive(const kei_socket *socket, void *data, size_t size)
{
    const native_size part = (native_size)KEI_MIN(size, (size_t)TRANSFER_LIMIT);
    const ptrdiff_t received = recv((native_socket)socket->handle, data, part, 0);
    if (received > 0)
        return received;
    return received < 0 && is_under_way((native_socket)socket->handle) ? 0 : KEI_SOCKET_ENDED;
}
