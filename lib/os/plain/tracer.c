/* POSIX has no way to see which files a program uses. Its result then depends on the whole tree. */
#include "os/posix/native.h"

#include <stdlib.h>

const char kei_tracer_excuse[] = "cannot be observed on this system";

bool kei_tracer_attach(int child)
{
    (void)child;
    return false;
}

/* These two are only for a child that is attached. */

bool kei_tracer_submit(void)
{
    abort();
}

int kei_tracer_follow(int child, kei_observer *observer)
{
    (void)child;
    (void)observer;
    abort();
}
