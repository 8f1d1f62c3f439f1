#include "os/listen.h"

#include "formats/live.h"
#include "os/system.h"
#include "os/windows/native.h"

#include <inttypes.h>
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

    /* With SO_EXCLUSIVEADDRUSE, a watch could not start again while old connections linger. */
    if (bind(handle, (struct sockaddr *)&address, (int)endpoint->size) == 0 &&
        listen(handle, SOMAXCONN) == 0)
        return KE_OK;
    const ke_status status = kei_fail_last_error(err, shown, "listen there");
    kei_socket_close(out);
    return status;
}

static ke_status announce(const char *path, const char *address, const char *token, ke_error *err)
{
    char line[sizeof(kei_address_text) + sizeof(kei_link_token) + 1];
    const int length = snprintf(line, sizeof line, "%s %s\n", address, token);
    kei_file file;
    ke_status status = kei_file_create_secret(&file, path, err);
    if (status == KE_OK)
        status = kei_file_write(&file, line, (size_t)length, err);
    kei_file_close(&file, NULL);
    return status;
}

ke_status kei_socket_listen_in_folder(kei_socket *out, const char *folder, kei_link_token *token,
                                      ke_error *err)
{
    uint64_t secret[2];
    kei_random(secret, sizeof secret);
    snprintf(token->text, sizeof token->text, "%016" PRIx64 "%016" PRIx64, secret[0], secret[1]);
    kei_path path;
    kei_path_join(&path, folder, KEL_SOCKET_FILE);
    kei_endpoint any_port;
    ke_status status = kei_endpoint_of_host(&any_port, "0", err);
    if (status == KE_OK)
        status = kei_socket_listen(out, &any_port, path.text, err);
    if (status == KE_OK)
        status = announce(path.text, kei_socket_address(out).text, token->text, err);
    if (status != KE_OK)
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
