/* POSIX tells of no changes, so a watch polls. No notifier is ever open. */
#include "os/notify.h"

#include "runtime/error.h"

ke_status kei_notifier_open(kei_notifier *notifier, ke_error *err)
{
    notifier->handle = NULL;
    return kei_fail(err, KE_ERR_UNSUPPORTED, "this system does not tell of changes to files");
}

void kei_notifier_close(kei_notifier *notifier)
{
    (void)notifier;
}

ke_status kei_notifier_add(const kei_notifier *notifier, const char *path, kei_notify_mode mode,
                           int *watch, ke_error *err)
{
    (void)notifier;
    (void)mode;
    *watch = -1;
    return kei_fail(err, KE_ERR_LIMIT, "%.700s: cannot watch it", path);
}

void kei_notifier_remove(const kei_notifier *notifier, int watch)
{
    (void)notifier;
    (void)watch;
}

bool kei_notifier_drain(const kei_notifier *notifier,
                        void (*visit)(void *context, const kei_fs_event *), void *context)
{
    (void)notifier;
    (void)visit;
    (void)context;
    return false;
}

/* It matters only to a notifier. */
bool kei_path_is_remote(const char *path)
{
    (void)path;
    return false;
}
