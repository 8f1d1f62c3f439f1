/* Waiting for several things at once, and waking a thread that does. */
#ifndef KE_OS_WAIT_H
#define KE_OS_WAIT_H

#include "os/notify.h"
#include "runtime/link/socket.h"

#define KEI_WAIT_LIMIT 80
#define KEI_NEVER INT64_MAX

/* It is ready from when it is set until it is reset. */
typedef struct kei_wakeup {
    kei_handle handle;
    kei_handle setter; /* where the system needs a second */
} kei_wakeup;

ke_status kei_wakeup_open(kei_wakeup *wakeup, ke_error *err);
void kei_wakeup_set(const kei_wakeup *wakeup); /* safe in a signal handler */
void kei_wakeup_reset(const kei_wakeup *wakeup);
void kei_wakeup_close(kei_wakeup *wakeup);

/* Set one of the first three. One that is closed is passed over. */
typedef struct kei_awaited {
    const kei_wakeup *wakeup;
    const kei_notifier *notifier;
    const kei_socket *socket;
    bool to_send; /* waits for room in the socket, and not for something to receive */
    bool ready;   /* the result; also where it has failed or ended */
} kei_awaited;

/* Until one is ready or kei_now reaches `deadline`. It may return early. */
void kei_wait_for_any(kei_awaited *items, size_t count, int64_t deadline);

#endif
