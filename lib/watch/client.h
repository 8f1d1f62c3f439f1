/* One connection to the watch: its greeting, its requests, and the events that it is owed. */
#ifndef KE_WATCH_CLIENT_H
#define KE_WATCH_CLIENT_H

#include "watch/server.h"

typedef enum kei_standing {
    KEI_CLIENT_STRANGER,
    KEI_CLIENT_TAKES_EVENTS,
    KEI_CLIENT_TAKES_BYTES,
    KEI_CLIENT_LEAVING, /* once its outbox is empty */
} kei_standing;

/* Set the first two, and zero the rest. */
typedef struct kei_client {
    kei_socket socket;
    const char *token; /* that it must give, or NULL */

    kei_standing standing;
    uint64_t serial; /* how far it has got in the journal */
    uint32_t state;  /* the last that it was sent */
    bool owed_state;
    kei_buffer outbox;
    size_t sent;
    size_t received;
    uint8_t inbox[sizeof(kel_header) + KEL_REQUEST_LIMIT];
} kei_client;

/* Takes one step without waiting, and gives whether it got anywhere. It closes the socket once the
 * connection is of no more use. */
bool kei_client_serve(kei_server *server, kei_client *client);

void kei_client_free(kei_client *client);

#endif
