#include "os/listen.h"

#include "os/windows/native.h"

#include <stdio.h>
#include <ws2tcpip.h>

ke_status kei_socket_listen(kei_socket *out, const kei_endpoint *endpoint, const char *shown,
                            ke_error *err)
{
    struct sockaddr_storage address = { 0 };
    memcpy(&address, endpoint->address, endpoint->size);
    const SOCKET handle = WSASocketW(address.ss_family, SOCK_STREAM, 0, NULL, 0,
                                     WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT);
    if (handle == INVALID_SOCKET)
        return kei_fail_last_error(err, shown, "listen there");
    *out = kei_socket_adopt((intptr_t)handle);

    /* Otherwise another program could bind the same port, and be sent the games' tokens. */
    const int on = 1;
    if (setsockopt(handle, SOL_SOCKET, SO_EXCLUSIVEADDRUSE, (const char *)&on, sizeof on) == 0 &&
        bind(handle, (struct sockaddr *)&address, (int)endpoint->size) == 0 &&
        listen(handle, SOMAXCONN) == 0)
        return KE_OK;
    const ke_status status = kei_fail_last_error(err, shown, "listen there");
    kei_socket_close(out);
    return status;
}

bool kei_socket_accept(const kei_socket *listener, kei_socket *out)
{
    const SOCKET handle = accept((SOCKET)listener->handle, NULL, NULL);
    if (handle != INVALID_SOCKET)
        *out = kei_socket_adopt((intptr_t)handle);
    return handle != INVALID_SOCKET;
}

kei_address_text kei_socket_address(const kei_socket *tcp_listener)
{
    struct sockaddr_storage address = { 0 };
    int size = sizeof address;
    char host[64] = "";
    char port[8] = "";
    if (getsockname((SOCKET)tcp_listener->handle, (struct sockaddr *)&address, &size) == 0)
        getnameinfo((struct sockaddr *)&address, size, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV);
    kei_address_text out;
    snprintf(out.text, sizeof out.text, address.ss_family == AF_INET6 ? "[%s]:%s" : "%s:%s", host,
             port);
    return out;
}
