/* The watch's end of the live link: one thread that serves the journal and the cooked files. */
#ifndef KE_WATCH_SERVER_H
#define KE_WATCH_SERVER_H

#include "base/file.h"
#include "base/listen.h"
#include "formats/live.h"
#include "watch/journal.h"

#include <pthread.h>
#include <stdatomic.h>

#define KEI_CLIENT_LIMIT 64

typedef struct kei_server_desc {
    const char *folder; /* the cooked one, whose lock the caller holds */
    const char *listen; /* "[HOST:]PORT", or NULL for no TCP */
    const char *token;
    /* On the server's thread, with no lock held. `name` may be NULL. */
    void (*want)(void *user, ke_id id, const char *name);
    void *user;
} kei_server_desc;

typedef struct kei_server {
    kei_server_desc desc;
    kei_socket local;
    ke_error local_fault; /* why `local` is not open */
    kei_socket tcp;

    pthread_mutex_t lock; /* over these two */
    kei_journal journal;
    uint32_t state; /* KEL_STATE_... */

    struct kei_server_client *clients[KEI_CLIENT_LIMIT];
    size_t client_count;
    kei_file bell;
    atomic_bool stopping;
    pthread_t thread;
    bool started;
} kei_server;

/* Stop it whatever this gives. A cooked folder that cannot hold a socket is no failure. */
ke_status kei_server_start(kei_server *server, const kei_server_desc *desc, ke_error *err);
void kei_server_stop(kei_server *server);

/* Change the journal and the state between these. Clients get it all as one batch. */
void kei_server_begin(kei_server *server);
void kei_server_commit(kei_server *server);

/* Append a message's body between these. */
size_t kei_message_begin(kei_buffer *out, kel_kind kind);
void kei_message_end(kei_buffer *out, size_t start);

/* With its zero. NULL is empty. */
void kei_message_text(kei_buffer *out, const char *text);

#endif
