#include "watch/server.h"

#include "base/hash.h"
#include "base/wait.h"
#include "pipeline/cooked.h"
#include "runtime/error.h"
#include "runtime/link/message.h"

#include <stdlib.h>

enum {
    BATCH_SIZE = 64 << 10,
    OWN_DESCRIPTORS = 3, /* the bell and the two listeners */
};

_Static_assert(KEI_CLIENT_LIMIT + OWN_DESCRIPTORS <= KEI_WAIT_LIMIT, "all can be waited for");

typedef enum standing {
    STRANGER,
    TAKES_NEWS,
    TAKES_BYTES,
    LEAVING, /* once its outbox is empty */
} standing;

typedef struct kei_server_client {
    kei_socket socket;
    standing standing;
    bool needs_token;
    uint64_t serial; /* how far it has got in the journal */
    uint32_t state;  /* the last that it was sent */
    bool owed_state;
    kei_buffer outbox;
    size_t sent;
    size_t received;
    uint8_t inbox[sizeof(kel_header) + KEL_REQUEST_LIMIT];
} client;

size_t kei_message_begin(kei_buffer *out, kel_kind kind)
{
    const size_t start = out->size;
    kei_buffer_u32(out, 0);
    kei_buffer_u32(out, kind);
    return start;
}

void kei_message_end(kei_buffer *out, size_t start)
{
    if (!out->failed)
        kei_store_u32(out->data + start, (uint32_t)(out->size - start - sizeof(kel_header)));
}

void kei_message_text(kei_buffer *out, const char *text)
{
    kei_buffer_text(out, text ? text : "");
    kei_buffer_u8(out, 0);
}

/* Requests ------------------------------------------------------------------------------------ */

static void put_number(client *self, kel_kind kind, uint32_t number)
{
    const size_t start = kei_message_begin(&self->outbox, kind);
    kei_buffer_u32(&self->outbox, number);
    kei_message_end(&self->outbox, start);
}

static void refuse(client *self, const char *cause)
{
    const size_t start = kei_message_begin(&self->outbox, KEL_REFUSED);
    kei_message_text(&self->outbox, cause);
    kei_message_end(&self->outbox, start);
    self->standing = LEAVING;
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

static void greet(const kei_server *server, client *self, const kei_link_message *message)
{
    kei_reader in = kei_reader_from(message->body);
    const kel_hello *hello = (const kel_hello *)kei_read_bytes(&in, sizeof *hello);
    const char *token = kei_link_read_text(&in);
    if (message->kind != KEL_HELLO || !hello ||
        memcmp(hello->magic, KEL_MAGIC, sizeof hello->magic) != 0) {
        refuse(self, "this is the live link of ke-assets");
    } else if (kei_load_u32(hello->version) != KEL_VERSION) {
        refuse(self, "the watch speaks another version of the live link");
    } else if (self->needs_token && !is_token(token, server->desc.token)) {
        refuse(self, "the watch has another token");
    } else {
        put_number(self, KEL_WELCOME, KEL_VERSION);
        self->standing = kei_load_u32(hello->role) == KEL_ROLE_BYTES ? TAKES_BYTES : TAKES_NEWS;
        self->owed_state = true;
    }
}

/* The path is made of a hash and a checked extension, so it can only be a product's. */
static void put_product_bytes(const kei_server *server, kei_buffer *out, ke_bytes body)
{
    kei_reader in = kei_reader_from(body);
    const kel_read *request = (const kel_read *)kei_read_bytes(&in, sizeof *request);
    const char *extension = kei_link_read_text(&in);
    if (in.failed || !kei_link_is_extension(extension))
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

static void answer(const kei_server *server, client *self, const kei_link_message *message)
{
    if (self->standing == STRANGER) {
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

/* One client. Each step gives whether it got anywhere. ---------------------------------------- */

static bool send_some(client *self)
{
    const ptrdiff_t sent = self->outbox.failed
                               ? KEI_SOCKET_ENDED
                               : kei_socket_send(&self->socket, self->outbox.data + self->sent,
                                                 self->outbox.size - self->sent);
    self->sent += (size_t)KEI_MAX(sent, 0);
    if (self->sent == self->outbox.size)
        self->sent = self->outbox.size = 0;
    if (sent == KEI_SOCKET_ENDED || (self->standing == LEAVING && self->outbox.size == 0))
        kei_socket_close(&self->socket);
    return sent > 0;
}

static bool queue_news(kei_server *server, client *self)
{
    if (self->standing != TAKES_NEWS)
        return false;
    pthread_mutex_lock(&server->lock);
    kei_journal_read(&server->journal, &self->serial, &self->outbox, BATCH_SIZE);
    self->owed_state |= self->outbox.size > 0 || self->state != server->state;
    if (self->owed_state && self->serial == server->journal.serial) {
        put_number(self, KEL_STATE, server->state);
        self->state = server->state;
        self->owed_state = false;
    }
    pthread_mutex_unlock(&server->lock);
    return self->outbox.size > 0;
}

static bool take_request(const kei_server *server, client *self)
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
static bool serve(kei_server *server, client *self)
{
    if (self->outbox.size > 0 || self->outbox.failed)
        return send_some(self);
    return queue_news(server, self) || take_request(server, self);
}

/* All clients --------------------------------------------------------------------------------- */

static void drop_closed(kei_server *server)
{
    size_t kept = 0;
    for (size_t i = 0; i < server->client_count; i++) {
        client *self = server->clients[i];
        if (self->socket.open) {
            server->clients[kept++] = self;
        } else {
            kei_buffer_free(&self->outbox);
            free(self);
        }
    }
    server->client_count = kept;
}

/* Connections that never say anything must not keep games out. */
static bool make_room(kei_server *server)
{
    for (size_t i = 0; server->client_count == KEI_CLIENT_LIMIT && i < KEI_CLIENT_LIMIT; i++) {
        if (server->clients[i]->standing == STRANGER) {
            kei_socket_close(&server->clients[i]->socket);
            drop_closed(server);
        }
    }
    return server->client_count < KEI_CLIENT_LIMIT;
}

static void admit(kei_server *server, const kei_socket *listener)
{
    kei_socket socket;
    if (!kei_socket_accept(listener, &socket))
        return;
    client *added = make_room(server) ? malloc(sizeof *added) : NULL;
    if (!added) {
        kei_socket_close(&socket);
        return;
    }
    *added = (client){ .socket = socket, .needs_token = listener == &server->tcp };
    server->clients[server->client_count++] = added;
}

static kei_awaited awaiting(const kei_socket *socket, bool to_write)
{
    return (kei_awaited){ socket->open ? (int)socket->handle : -1, !to_write, to_write, false };
}

static void await_work(kei_server *server, int64_t deadline)
{
    kei_awaited items[KEI_WAIT_LIMIT] = {
        { .descriptor = server->bell.descriptor, .to_read = true },
        awaiting(&server->local, false),
        awaiting(&server->tcp, false),
    };
    for (size_t i = 0; i < server->client_count; i++) {
        const client *self = server->clients[i];
        items[OWN_DESCRIPTORS + i] = awaiting(&self->socket, self->outbox.size > 0);
    }
    kei_wait_for_any(items, OWN_DESCRIPTORS + server->client_count, deadline);
    if (items[0].ready)
        kei_bell_mute(&server->bell);
    if (items[1].ready)
        admit(server, &server->local);
    if (items[2].ready)
        admit(server, &server->tcp);
}

static void *run(void *context)
{
    kei_server *server = context;
    while (!server->stopping) {
        bool busy = false;
        for (size_t i = 0; i < server->client_count; i++)
            busy |= serve(server, server->clients[i]);
        drop_closed(server);
        await_work(server, busy ? 0 : KEI_NEVER);
    }
    return NULL;
}

/* Starting and stopping ----------------------------------------------------------------------- */

static void listen_in_folder(kei_server *server)
{
    kei_path path;
    kei_file_remove(kei_path_join(&path, server->desc.folder, KEL_SOCKET_FILE), NULL);
    kei_endpoint endpoint;
    if (kei_endpoint_in_folder(&endpoint, server->desc.folder, &server->local_fault) == KE_OK)
        kei_socket_listen(&server->local, &endpoint, path.text, &server->local_fault);
    kei_endpoint_free(&endpoint);
}

static ke_status listen_on_tcp(kei_server *server, ke_error *err)
{
    const char *token = server->desc.token;
    if (!token || !*token || strlen(token) > KEL_TOKEN_LIMIT)
        return kei_fail(err, KE_ERR_ARGUMENT, "the token must have 1 to %d bytes", KEL_TOKEN_LIMIT);
    kei_endpoint endpoint;
    const ke_status status = kei_endpoint_of_host(&endpoint, server->desc.listen, err);
    return status == KE_OK ? kei_socket_listen(&server->tcp, &endpoint, server->desc.listen, err)
                           : status;
}

ke_status kei_server_start(kei_server *server, const kei_server_desc *desc, ke_error *err)
{
    *server = (kei_server){
        .desc = *desc,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .state = KEL_STATE_COOKING,
    };
    ke_status status = kei_bell_open(&server->bell, err);
    if (status == KE_OK && desc->listen)
        status = listen_on_tcp(server, err);
    if (status != KE_OK)
        return status;
    listen_in_folder(server);
    server->started = pthread_create(&server->thread, NULL, run, server) == 0;
    return server->started ? KE_OK : kei_fail(err, KE_ERR_LIMIT, "cannot start a thread");
}

void kei_server_stop(kei_server *server)
{
    if (server->started) {
        server->stopping = true;
        kei_bell_ring(&server->bell);
        pthread_join(server->thread, NULL);
    }
    for (size_t i = 0; i < server->client_count; i++)
        kei_socket_close(&server->clients[i]->socket);
    drop_closed(server);
    kei_path path;
    if (server->local.open)
        kei_file_remove(kei_path_join(&path, server->desc.folder, KEL_SOCKET_FILE), NULL);
    kei_socket_close(&server->local);
    kei_socket_close(&server->tcp);
    kei_file_close(&server->bell, NULL);
    kei_journal_free(&server->journal);
}

void kei_server_begin(kei_server *server)
{
    pthread_mutex_lock(&server->lock);
}

void kei_server_commit(kei_server *server)
{
    pthread_mutex_unlock(&server->lock);
    kei_bell_ring(&server->bell);
}
