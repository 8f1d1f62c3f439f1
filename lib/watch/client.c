#include "watch/client.h"

#include "cooked/cooked.h"
#include "runtime/link/message.h"
#include "watch/compose.h"

#define STRINGIFY(number) #number
#define TEXT_OF(number) STRINGIFY(number)

enum {
    BATCH_SIZE = 64 << 10
};

/* Requests ------------------------------------------------------------------------------------ */

static void put_number(kei_client *self, kel_kind kind, uint32_t number)
{
    const size_t start = kei_message_begin(&self->outbox, kind);
    kei_buffer_u32(&self->outbox, number);
    kei_message_end(&self->outbox, start);
}

static void refuse(kei_client *self, const char *cause)
{
    const size_t start = kei_message_begin(&self->outbox, KEL_REFUSED);
    kei_buffer_terminated(&self->outbox, cause);
    kei_message_end(&self->outbox, start);
    self->standing = KEI_CLIENT_LEAVING;
}

/* Takes as long wherever the first difference is. */
static bool is_token(const char *given, const char *token)
{
    const size_t length = strlen(token);
    if (strlen(given) != length)
        return false;
    int difference = 0;
    for (size_t i = 0; i < length; i++)
        difference |= given[i] ^ token[i];
    return difference == 0;
}

static size_t count_welcomed(const kei_server *server)
{
    size_t count = 0;
    for (size_t i = 0; i < server->client_count; i++) {
        const kei_standing standing = server->clients[i]->standing;
        count += standing == KEI_CLIENT_TAKES_EVENTS || standing == KEI_CLIENT_TAKES_BYTES;
    }
    return count;
}

static void greet(const kei_server *server, kei_client *self, const kei_link_message *message)
{
    kei_reader in = kei_reader_from(message->body);
    const kel_hello *hello = (const kel_hello *)kei_read_bytes(&in, sizeof *hello);
    const char *token = kei_link_read_text(&in);
    if (message->kind != KEL_HELLO || !hello ||
        memcmp(hello->magic, KEL_MAGIC, sizeof hello->magic) != 0) {
        refuse(self, "this is the live link of ke-assets");
    } else if (kei_load_u32(hello->version) != KEL_VERSION) {
        refuse(self, "the watch speaks another version of the live link");
    } else if (self->token && !is_token(token, self->token)) {
        refuse(self, "the watch has another token");
    } else if (count_welcomed(server) >= KEI_CLIENT_LIMIT) {
        refuse(self,
               "the watch has reached its limit of " TEXT_OF(KEI_CLIENT_LIMIT) " connections");
    } else {
        put_number(self, KEL_WELCOME, KEL_VERSION);
        self->standing = kei_load_u32(hello->role) == KEL_ROLE_BYTES ? KEI_CLIENT_TAKES_BYTES
                                                                     : KEI_CLIENT_TAKES_EVENTS;
        self->owed_state = true;
    }
}

/* The path is made of a hash and a checked extension, so it can only be a product's. */
static void put_product_bytes(const kei_server *server, kei_buffer *out, ke_bytes body)
{
    kei_reader in = kei_reader_from(body);
    const kel_read *request = (const kel_read *)kei_read_bytes(&in, sizeof *request);
    const char *extension = kei_link_read_text(&in);
    if (!request || in.failed || !kei_link_is_extension(extension))
        return;
    ke_hash hash;
    memcpy(&hash, request->hash, sizeof hash);
    const uint64_t offset = kei_load_u64(request->offset);
    const size_t size = kei_load_u32(request->size);
    kei_path path;
    kei_path_join(&path, server->desc.folder, kei_product_path_of(hash, extension).text);
    kei_file file;
    if (size > KEL_READ_LIMIT || !kei_buffer_reserve(out, size) ||
        kei_file_open(&file, path.text, NULL, NULL) != KE_OK)
        return;
    if (kei_file_read_at(&file, offset, out->data + out->size, size, NULL) == KE_OK)
        out->size += size;
    kei_file_close(&file, NULL);
}

static void answer(const kei_server *server, kei_client *self, const kei_link_message *message)
{
    if (self->standing == KEI_CLIENT_STRANGER) {
        greet(server, self, message);
    } else if (message->kind == KEL_READ) {
        const size_t start = kei_message_begin(&self->outbox, KEL_DATA);
        put_product_bytes(server, &self->outbox, message->body);
        kei_message_end(&self->outbox, start);
    } else if (message->kind == KEL_WANT) {
        kei_reader in = kei_reader_from(message->body);
        const ke_id id = kei_read_u64(&in);
        const char *name = kei_link_read_text(&in);
        if (!in.failed)
            server->desc.want(server->desc.user, id, *name ? name : NULL);
    }
}

/* Steps. Each gives whether it got anywhere. -------------------------------------------------- */

static bool send_some(kei_client *self)
{
    const ptrdiff_t sent = self->outbox.failed
                               ? KEI_SOCKET_ENDED
                               : kei_socket_send(&self->socket, self->outbox.data + self->sent,
                                                 self->outbox.size - self->sent);
    self->sent += (size_t)KEI_MAX(sent, 0);
    if (self->sent == self->outbox.size) {
        self->sent = 0;
        self->outbox.size = 0;
    }
    if (sent == KEI_SOCKET_ENDED ||
        (self->standing == KEI_CLIENT_LEAVING && self->outbox.size == 0))
        kei_socket_close(&self->socket);
    return sent > 0;
}

static bool queue_asset_events(kei_server *server, kei_client *self)
{
    if (self->standing != KEI_CLIENT_TAKES_EVENTS)
        return false;
    kei_mutex_lock(&server->lock);
    kei_journal_read(&server->journal, &self->serial, &self->outbox, BATCH_SIZE);
    self->owed_state |= self->outbox.size > 0 || self->state != server->state;
    if (self->owed_state && self->serial == server->journal.serial) {
        put_number(self, KEL_STATE, server->state);
        self->state = server->state;
        self->owed_state = false;
    }
    kei_mutex_unlock(&server->lock);
    return self->outbox.size > 0;
}

static bool take_request(const kei_server *server, kei_client *self)
{
    kei_link_message message;
    const uint64_t whole = kei_link_message_at((ke_bytes){ self->inbox, self->received }, &message);
    if (whole <= self->received) {
        answer(server, self, &message);
        self->received -= whole;
        memmove(self->inbox, self->inbox + whole, self->received);
        return true;
    }
    const ptrdiff_t received = whole > sizeof self->inbox
                                   ? KEI_SOCKET_ENDED
                                   : kei_socket_receive(&self->socket, self->inbox + self->received,
                                                        sizeof self->inbox - self->received);
    if (received == KEI_SOCKET_ENDED)
        kei_socket_close(&self->socket);
    self->received += (size_t)KEI_MAX(received, 0);
    return received > 0;
}

/* Nothing is added to an outbox until it is empty, which bounds what a slow client costs. */
bool kei_client_serve(kei_server *server, kei_client *client)
{
    if (client->outbox.size > 0 || client->outbox.failed)
        return send_some(client);
    return queue_asset_events(server, client) || take_request(server, client);
}

void kei_client_free(kei_client *client)
{
    kei_socket_close(&client->socket);
    kei_buffer_free(&client->outbox);
}
