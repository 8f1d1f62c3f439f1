/* Observing the files that a program and all its descendants use, however they are linked. */
#ifndef KE_OS_TRACER_H
#define KE_OS_TRACER_H

#include <ke/core.h>

typedef enum kei_access {
    KEI_ACCESS_EXAMINE, /* asks what is there */
    KEI_ACCESS_READ,
    KEI_ACCESS_LIST,
    KEI_ACCESS_RUN,
    /* These write: */
    KEI_ACCESS_MODIFY, /* may change it, or make it where it is missing */
    KEI_ACCESS_EMPTY,
    KEI_ACCESS_UNLINK, /* removes the name, or gives it to another file; no last link is followed */
} kei_access;

typedef struct kei_observer {
    /* Called before the access, which may yet fail. `path` is absolute, and otherwise as spelt. */
    void (*access)(void *user, kei_access access, const char *path);
    void *user;
    /* Set where an access may have gone unseen: what the program did, such as "used a server". */
    const char *blind_spot;
    bool is_blind;          /* it saw nothing of the program at all */
    bool may_have_hindered; /* so that it might not fail unobserved */
} kei_observer;

#endif
