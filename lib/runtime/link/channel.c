#include "runtime/link/channel.h"

#include "runtime/memory.h"

enum {
    FIRST_CAPACITY = 64 << 10
};

bool kei_channel_open(kei_channel *channel, const kei_endpoint *endpoint, kel_role role,
                      const char *token)
{
    kel_hello hello;
    memcpy(hello.magic, KEL_MAGIC, sizeof hello.magic);
    kei_store_u32(hello.version, KEL_VERSION);
    kei_store_u32(hello.role, role);
    return kei_socket_connect(&channel->socket, endpoint) &&
           kei_channel_put(channel, KEL_HELLO, &hello, sizeof hello, token);
}

void kei_channel_close(kei_channel *channel)
{
    kei_socket_close(&channel->socket);
    kei_release(channel->allocator, channel->inbox, channel->capacity);
    *channel = (kei_channel){ .allocator = channel->allocator };
}

bool kei_channel_put(kei_channel *channel, kel_kind kind, const void *fixed, size_t size,
                     const char *text)
{
    const size_t body_size = size + strlen(text) + 1;
    if (body_size > KEL_REQUEST_LIMIT ||
        sizeof(kel_header) + body_size > sizeof channel->outbox - channel->unsent)
        return false;
    kel_header *header = (kel_header *)(channel->outbox + channel->unsent);
    kei_store_u32(header->size, (uint32_t)body_size);
    kei_store_u32(header->kind, kind);
    uint8_t *body = (uint8_t *)(header + 1);
    memcpy(body, fixed, size);
    memcpy(body + size, text, body_size - size);
    channel->unsent += sizeof *header + body_size;
    return true;
}

bool kei_channel_flush(kei_channel *channel)
{
    if (channel->unsent == 0)
        return true;
    const ptrdiff_t sent = kei_socket_send(&channel->socket, channel->outbox, channel->unsent);
    if (sent == KEI_SOCKET_ENDED)
        return false;
    channel->unsent -= (size_t)sent;
    memmove(channel->outbox, channel->outbox + sent, channel->unsent);
    return true;
}

/* Moves the part of a message that has come to the front of an inbox that can hold all of it. */
static bool make_room(kei_channel *channel, size_t whole)
{
    const size_t capacity = KEI_MAX(KEI_MAX(whole, channel->capacity), (size_t)FIRST_CAPACITY);
    uint8_t *inbox =
        capacity > channel->capacity ? kei_allocate(channel->allocator, capacity) : channel->inbox;
    if (!inbox)
        return false;
    channel->end -= channel->start;
    if (channel->end > 0)
        memmove(inbox, channel->inbox + channel->start, channel->end);
    if (inbox != channel->inbox)
        kei_release(channel->allocator, channel->inbox, channel->capacity);
    channel->inbox = inbox;
    channel->capacity = capacity;
    channel->start = 0;
    return true;
}

ke_status kei_channel_next(kei_channel *channel, kei_link_message *out)
{
    for (;;) {
        const size_t held = channel->end - channel->start;
        const ke_bytes bytes = { held > 0 ? channel->inbox + channel->start : NULL, held };
        const uint64_t whole = kei_link_message_at(bytes, out);
        if (whole <= held) {
            channel->start += (size_t)whole;
            return KE_OK;
        }
        if (whole > sizeof(kel_header) + KEL_BODY_LIMIT)
            return KE_ERR_CORRUPT;
        if (!make_room(channel, (size_t)whole))
            return KE_ERR_MEMORY;
        const ptrdiff_t received =
            kei_socket_receive(&channel->socket, channel->inbox + held, channel->capacity - held);
        if (received <= 0)
            return received == 0 ? KE_ERR_BUSY : KE_ERR_IO;
        channel->end += (size_t)received;
    }
}
