/* The watch's end of the live link: one thread that serves the journal and the cooked files. */
#ifndef KE_WATCH_SERVER_H
#define KE_WATCH_SERVER_H

#include "formats/live.h"
#include "os/file.h"
#include "os/listen.h"
#include "os/system.h"
#include "os/wait.h"
#include "watch/journal.h"

#include <stdatomic.h>

#define KEI_CLIENT_LIMIT 64
#define KEI_CONNECTION_LIMIT (KEI_CLIENT_LIMIT + 8) /* so that one too many can be told why */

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
    kei_link_token local_token; /* empty where it needs none */
    ke_error local_fault;       /* why `local` is not open */
    kei_socket tcp;

    kei_mutex lock; /* over these two */
    kei_journal journal;
    uint32_t state; /* KEL_STATE_... */

    struct kei_client *clients[KEI_CONNECTION_LIMIT];
    size_t client_count;
    kei_wakeup wakeup;
    atomic_bool stopping;
    kei_thread thread;
    bool started;
} kei_server;

/* Stop it whatever this gives. A cooked folder that cannot hold a socket is no failure. */
ke_status kei_server_start(kei_server *server, const kei_server_desc *desc, ke_error *err);
void kei_server_stop(kei_server *server);

/* Change the journal and the state between these. Clients get it all as one batch. */
void kei_server_begin(kei_server *server);
void kei_server_commit(kei_server *server);

#endif
