/* The listening side of the sockets in runtime/link/socket.h. */
#ifndef KE_OS_LISTEN_H
#define KE_OS_LISTEN_H

#include "os/file.h"
#include "runtime/link/socket.h"

/* `shown` names the endpoint in a message. */
ke_status kei_socket_listen(kei_socket *out, const kei_endpoint *endpoint, const char *shown,
                            ke_error *err);

typedef struct kei_link_token {
    char text[33];
} kei_link_token;

/* Makes KEL_SOCKET_FILE in the folder, through which only its owner can connect. It is a Unix
 * socket, or else it holds an address and a token, which is then given and which clients must have.
 */
ke_status kei_socket_listen_in_folder(kei_socket *out, const char *folder, kei_link_token *token,
                                      ke_error *err);

/* False where nobody is waiting. */
bool kei_socket_accept(const kei_socket *listener, kei_socket *out);

/* "127.0.0.1:7340" */
typedef struct kei_address_text {
    char text[80];
} kei_address_text;

kei_address_text kei_socket_address(const kei_socket *tcp_listener);

#endif
