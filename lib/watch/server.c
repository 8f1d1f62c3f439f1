#include "watch/server.h"

#include "runtime/error.h"
#include "watch/client.h"

#include <stdlib.h>
#include <string.h>

enum {
    OWN_WAITS = 3, /* the wakeup and the two listeners */
};

_Static_assert(KEI_CONNECTION_LIMIT + OWN_WAITS <= KEI_WAIT_LIMIT, "all can be waited for");

/* Connections --------------------------------------------------------------------------------- */

static void drop_closed(kei_server *server)
{
    size_t kept = 0;
    for (size_t i = 0; i < server->client_count; i++) {
        kei_client *self = server->clients[i];
        if (self->socket.open) {
            server->clients[kept++] = self;
        } else {
            kei_client_free(self);
            free(self);
        }
    }
    server->client_count = kept;
}

/* Connections that never say anything must not keep games out. */
static bool make_room(kei_server *server)
{
    for (size_t i = 0; server->client_count == KEI_CONNECTION_LIMIT && i < KEI_CONNECTION_LIMIT;
         i++) {
        if (server->clients[i]->standing == KEI_CLIENT_STRANGER) {
            kei_socket_close(&server->clients[i]->socket);
            drop_closed(server);
        }
    }
    return server->client_count < KEI_CONNECTION_LIMIT;
}

static void admit(kei_server *server, const kei_socket *listener)
{
    kei_socket socket;
    if (!kei_socket_accept(listener, &socket))
        return;
    kei_client *added = make_room(server) ? malloc(sizeof *added) : NULL;
    if (!added) {
        kei_socket_close(&socket);
        return;
    }
    const char *token = listener == &server->tcp ? server->desc.token : server->local_token.text;
    *added = (kei_client){ .socket = socket, .token = *token ? token : NULL };
    server->clients[server->client_count++] = added;
}

static void await_work(kei_server *server, int64_t deadline)
{
    kei_awaited items[KEI_WAIT_LIMIT] = {
        { .wakeup = &server->wakeup },
        { .socket = &server->local },
        { .socket = &server->tcp },
    };
    for (size_t i = 0; i < server->client_count; i++) {
        const kei_client *self = server->clients[i];
        items[OWN_WAITS + i] =
            (kei_awaited){ .socket = &self->socket, .to_send = self->outbox.size > 0 };
    }
    kei_wait_for_any(items, OWN_WAITS + server->client_count, deadline);
    if (items[0].ready)
        kei_wakeup_reset(&server->wakeup);
    if (items[1].ready)
        admit(server, &server->local);
    if (items[2].ready)
        admit(server, &server->tcp);
}

static void run(void *context)
{
    kei_server *server = context;
    while (!server->stopping) {
        bool busy = false;
        for (size_t i = 0; i < server->client_count; i++)
            busy |= kei_client_serve(server, server->clients[i]);
        drop_closed(server);
        await_work(server, busy ? 0 : KEI_NEVER);
    }
}

/* Starting and stopping ----------------------------------------------------------------------- */

static void listen_in_folder(kei_server *server)
{
    kei_path path;
    kei_file_remove(kei_path_join(&path, server->desc.folder, KEL_SOCKET_FILE), NULL);
    kei_socket_listen_in_folder(&server->local, server->desc.folder, &server->local_token,
                                &server->local_fault);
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
    *server = (kei_server){ .desc = *desc, .state = KEL_STATE_COOKING };
    kei_mutex_init(&server->lock);
    ke_status status = kei_wakeup_open(&server->wakeup, err);
    if (status == KE_OK && desc->listen)
        status = listen_on_tcp(server, err);
    if (status != KE_OK)
        return status;
    listen_in_folder(server);
    server->started = kei_thread_start(&server->thread, run, server);
    return server->started ? KE_OK : kei_fail(err, KE_ERR_LIMIT, "cannot start a thread");
}

void kei_server_stop(kei_server *server)
{
    if (server->started) {
        server->stopping = true;
        kei_wakeup_set(&server->wakeup);
        kei_thread_join(&server->thread);
    }
    for (size_t i = 0; i < server->client_count; i++)
        kei_socket_close(&server->clients[i]->socket);
    drop_closed(server);
    kei_path path;
    if (server->local.open)
        kei_file_remove(kei_path_join(&path, server->desc.folder, KEL_SOCKET_FILE), NULL);
    kei_socket_close(&server->local);
    kei_socket_close(&server->tcp);
    kei_wakeup_close(&server->wakeup);
    kei_journal_free(&server->journal);
}

void kei_server_begin(kei_server *server)
{
    kei_mutex_lock(&server->lock);
}

void kei_server_commit(kei_server *server)
{
    kei_mutex_unlock(&server->lock);
    kei_wakeup_set(&server->wakeup);
}
