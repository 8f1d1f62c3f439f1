/* GNU Make's jobserver. A process has one core by right, and one more for each token. */
#ifndef KE_OS_JOBSERVER_H
#define KE_OS_JOBSERVER_H

#include "os/file.h"
#include "os/system.h"

typedef struct kei_jobserver {
    kei_file tokens;
    kei_file returns; /* where they go back, if that is elsewhere */
    char held[KEI_THREAD_LIMIT];
    unsigned held_count;
} kei_jobserver;

/* False where MAKEFLAGS offers none that can be used. */
bool kei_jobserver_join(kei_jobserver *server);

/* Never waits. */
bool kei_jobserver_take(kei_jobserver *server);

/* Gives back every token. Harmless on a zeroed one. */
void kei_jobserver_leave(kei_jobserver *server);

#endif
