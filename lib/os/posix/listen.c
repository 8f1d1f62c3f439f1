#include "os/listen.h"

#include "formats/live.h"
#include "os/posix/native.h"

#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

ke_status kei_socket_listen(kei_socket *out, const kei_endpoint *endpoint, const char *shown,
                            ke_error *err)
{
    struct sockaddr_storage address = { 0 };
    memcpy(&address, endpoint->address, endpoint->size);
    const int descriptor = socket(address.ss_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (descriptor < 0)
        return kei_fail_errno(err, shown, "listen there");
    *out = kei_socket_adopt(descriptor);

    /* Nobody can connect before it listens, so the socket's file is never open to others. */
    const int on = 1;
    const char *file =
        address.ss_family == AF_UNIX ? ((struct sockaddr_un *)&address)->sun_path : NULL;
    if ((file || setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0) &&
        bind(descriptor, (struct sockaddr *)&address, endpoint->size) == 0 &&
        (!file || chmod(file, S_IRUSR | S_IWUSR) == 0) && listen(descriptor, SOMAXCONN) == 0)
        return KE_OK;
    const ke_status status = kei_fail_errno(err, shown, "listen there");
    kei_socket_close(out);
    return status;
}

ke_status kei_socket_listen_in_folder(kei_socket *out, const char *folder, kei_link_token *token,
                                      ke_error *err)
{
    *token = (kei_link_token){ 0 };
    kei_path path;
    kei_endpoint endpoint;
    ke_status status = kei_endpoint_in_folder(&endpoint, folder, err);
    if (status == KE_OK)
        status =
            kei_socket_listen(out, &endpoint, kei_path_join(&path, folder, KEL_SOCKET_FILE), err);
    kei_endpoint_free(&endpoint);
    return status;
}

bool kei_socket_accept(const kei_socket *listener, kei_socket *out)
{
    const int descriptor = accept4((int)listener->handle, NULL, NULL, SOCK_CLOEXEC);
    if (descriptor >= 0)
        *out = kei_socket_adopt(descriptor);
    return descriptor >= 0;
}

kei_address_text kei_socket_address(const kei_socket *tcp_listener)
{
    struct sockaddr_storage address = { 0 };
    socklen_t size = sizeof address;
    char host[64] = "";
    char port[8] = "";
    if (getsockname((int)tcp_listener->handle, (struct sockaddr *)&address, &size) == 0)
        getnameinfo((struct sockaddr *)&address, size, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV);
    kei_address_text out;
    snprintf(out.text, sizeof out.text, address.ss_family == AF_INET6 ? "[%s]:%s" : "%s:%s", host,
             port);
    return out;
}
