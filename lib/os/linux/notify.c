#include "os/notify.h"

#include "os/posix/native.h"
#include "runtime/bytes.h"
#include "runtime/error.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdalign.h>
#include <sys/inotify.h>
#include <sys/vfs.h>
#include <unistd.h>

enum {
    READS_IN_A_DRAIN = 64 /* so that an endless writer cannot keep the caller */
};

static const uint32_t masks[] = {
    [KEI_FS_EVENT_CREATED] = IN_CREATE,     [KEI_FS_EVENT_WRITTEN] = IN_MODIFY,
    [KEI_FS_EVENT_CLOSED] = IN_CLOSE_WRITE, [KEI_FS_EVENT_TOUCHED] = IN_ATTRIB,
    [KEI_FS_EVENT_MOVED_IN] = IN_MOVED_TO,  [KEI_FS_EVENT_MOVED_OUT] = IN_MOVED_FROM,
    [KEI_FS_EVENT_DELETED] = IN_DELETE,     [KEI_FS_EVENT_ENDED] = IN_IGNORED,
    [KEI_FS_EVENT_MOVED] = IN_MOVE_SELF,    [KEI_FS_EVENT_OVERFLOW] = IN_Q_OVERFLOW,
};

ke_status kei_notifier_open(kei_notifier *notifier, ke_error *err)
{
    const int descriptor = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (descriptor < 0)
        return kei_fail(err, KE_ERR_LIMIT, "inotify has run out (fs.inotify.max_user_instances)");
    notifier->handle = kei_handle_of(descriptor);
    return KE_OK;
}

void kei_notifier_close(kei_notifier *notifier)
{
    kei_handle_close(&notifier->handle);
}

ke_status kei_notifier_add(const kei_notifier *notifier, const char *path, kei_notify_mode mode,
                           int *watch, ke_error *err)
{
    enum {
        NAMES = IN_CREATE | IN_MOVE | IN_DELETE | IN_ONLYDIR,
        WRITES = IN_MODIFY | IN_CLOSE_WRITE | IN_ATTRIB,
    };
    static const uint32_t wanted[] = {
        [KEI_NOTIFY_FOLDER] = NAMES | WRITES | IN_EXCL_UNLINK,
        [KEI_NOTIFY_NAMES] = NAMES,
        [KEI_NOTIFY_MOVES] = IN_ONLYDIR,
        [KEI_NOTIFY_FILE] = WRITES | IN_DONT_FOLLOW,
    };
    *watch = inotify_add_watch(kei_descriptor(notifier->handle), path,
                               wanted[mode] | IN_MOVE_SELF | IN_MASK_ADD);
    if (*watch >= 0)
        return KE_OK;
    if (errno == ENOSPC || errno == ENOMEM)
        return kei_fail(err, KE_ERR_LIMIT, "inotify has run out (fs.inotify.max_user_watches)");
    return kei_fail_errno(err, path, "watch it");
}

void kei_notifier_remove(const kei_notifier *notifier, int watch)
{
    inotify_rm_watch(kei_descriptor(notifier->handle), watch);
}

bool kei_notifier_drain(const kei_notifier *notifier,
                        void (*visit)(void *context, const kei_fs_event *), void *context)
{
    alignas(struct inotify_event) char events[16 << 10];
    unsigned reads = 0;
    for (; reads < READS_IN_A_DRAIN; reads++) {
        const ssize_t size = read(kei_descriptor(notifier->handle), events, sizeof events);
        if (size <= 0)
            break;
        for (const char *at = events; at < events + size;) {
            const struct inotify_event *raw = (const void *)at;
            at += sizeof *raw + raw->len;
            kei_fs_event event = { .watch = raw->wd,
                                   .entry = raw->len > 0 ? raw->name : "",
                                   .is_folder = (raw->mask & IN_ISDIR) != 0 };
            for (; event.kind < KEI_COUNT(masks); event.kind++) {
                if (raw->mask & masks[event.kind])
                    visit(context, &event);
            }
        }
    }
    return reads > 0;
}

bool kei_path_is_remote(const char *path)
{
    static const uint32_t remote[] = {
        NFS_SUPER_MAGIC, SMB_SUPER_MAGIC,
        AFS_SUPER_MAGIC, V9FS_MAGIC, /* also Windows drives under WSL */
        0xff534d42,                  /* CIFS */
        0xfe534d42,                  /* SMB 2 */
        0x00c36400,                  /* Ceph */
        0x786f4256,                  /* VirtualBox's shared folders */
    };
    struct statfs about;
    if (statfs(path, &about) != 0)
        return false;
    for (size_t i = 0; i < KEI_COUNT(remote); i++) {
        if ((uint32_t)about.f_type == remote[i])
            return true;
    }
    return false;
}

/* The kernel grants a lease for reading only where there is no writer. */
kei_writers kei_file_writers(const char *path)
{
    kei_file file;
    if (kei_file_stat_link(path, NULL) != KEI_FILE_REGULAR ||
        kei_file_open(&file, path, NULL, NULL) != KE_OK)
        return KEI_WRITERS_NONE;
    kei_writers writers = KEI_WRITERS_UNKNOWN;
    /* A broken lease sends a signal, and this one is ignored by default. */
    if (!kei_path_is_remote(path) && fcntl(kei_descriptor(file.handle), F_SETSIG, SIGURG) == 0) {
        if (fcntl(kei_descriptor(file.handle), F_SETLEASE, F_RDLCK) == 0)
            writers = KEI_WRITERS_NONE;
        else if (errno == EAGAIN)
            writers = KEI_WRITERS_SOME;
    }
    kei_file_close(&file, NULL);
    return writers;
}
