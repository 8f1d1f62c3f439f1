/* One connection to a watch, as whole messages. Nothing here waits unless it says so. */
#ifndef KE_RUNTIME_LINK_CHANNEL_H
#define KE_RUNTIME_LINK_CHANNEL_H

#include "runtime/link/message.h"
#include "runtime/link/socket.h"

#define KEI_LINK_MILLISECOND UINT64_C(1000000)

/* Set `allocator`, and zero the rest. */
typedef struct kei_channel {
    const ke_allocator *allocator;
    kei_socket socket;
    uint8_t *inbox;
    size_t capacity;
    size_t start; /* of what is received and not yet handed out */
    size_t end;
    size_t unsent;
    uint8_t outbox[2 * KEL_REQUEST_LIMIT];
} kei_channel;

/* Starts to connect, with a greeting ready to go. */
bool kei_channel_open(kei_channel *channel, const kei_endpoint *endpoint, kel_role role,
                      const char *token);

/* Harmless on a closed channel. */
void kei_channel_close(kei_channel *channel);

/* Queues a message of a fixed part and a text. False where there is no room. */
bool kei_channel_put(kei_channel *channel, kel_kind kind, const void *fixed, size_t size,
                     const char *text);

/* Sends what it can. False where the connection has ended. */
bool kei_channel_flush(kei_channel *channel);

/* The next message, which lasts until the next call. KE_ERR_BUSY where none has come yet; after
 * any other failure, close the channel. */
ke_status kei_channel_next(kei_channel *channel, kei_link_message *out);

#endif
