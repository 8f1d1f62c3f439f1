/* What a folder and a server have in common: one try at moving one object. Whether to try again,
 * to give up or to warn is decided in remote.c. */
#ifndef KE_CACHE_REMOTE_BACKEND_H
#define KE_CACHE_REMOTE_BACKEND_H

#include "os/file.h"

/* S3 takes at most 5 GB in one request. The limit also ends an answer that has no end. */
#define KEI_OBJECT_LIMIT (UINT64_C(4) << 30)
#define KEI_OBJECT_TOO_LARGE "an entry is larger than 4 GiB"

typedef enum kei_verb {
    KEI_VERB_GET,
    KEI_VERB_HEAD,
    KEI_VERB_PUT,
} kei_verb;

typedef enum kei_reply {
    KEI_REPLY_DONE,
    KEI_REPLY_MISSING,
    KEI_REPLY_SKIPPED, /* this object cannot be moved, though others may be */
    KEI_REPLY_BUSY,    /* another try may work */
    KEI_REPLY_REFUSED, /* no try at this or any other object will */
    KEI_REPLY_STOPPED, /* `proceed` said so */
} kei_reply;

typedef struct kei_remote_transfer {
    kei_verb verb;
    const char *name;     /* below the remote's root; safe in a URL as it is */
    const kei_file *file; /* what GET writes and PUT reads, from its start */
    uint64_t size;        /* given for PUT, and set by GET */

    /* Called with the count of bytes moved since its last call, at least once a second. */
    bool (*proceed)(void *user, uint64_t moved);
    void *user;

    int64_t retry_after; /* nanoseconds, where a busy server asks for a pause */
    ke_error cause;      /* of a reply that is skipped, busy or refused; holds no credential */
} kei_remote_transfer;

typedef struct kei_backend {
    kei_reply (*transfer)(struct kei_backend *self,
                          kei_remote_transfer *transfer); /* from any thread */
    void (*close)(struct kei_backend *self);
} kei_backend;

/* The reply to a GET of an object that is past the limit. */
kei_reply kei_skip_large_object(kei_remote_transfer *transfer);

struct kei_address;

/* Both keep `address`, and give NULL where memory runs out. */
kei_backend *kei_folder_backend(const struct kei_address *address, bool writable);
kei_backend *kei_http_backend(const struct kei_address *address);

#endif
