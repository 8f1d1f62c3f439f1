/* macOS lists the open files of the user's processes. That takes some milliseconds, so one list
 * serves for many questions. */
#include "os/notify.h"

#include "base/buffer.h"
#include "os/system.h"

#include <libproc.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/fcntl.h>
#include <sys/stat.h>

#define LIST_LIFE (50 * KEI_MILLISECOND)

enum {
    SPARE_BYTES = 1024 /* for what comes between measuring a list and fetching it */
};

typedef struct file_id {
    uint64_t device;
    uint64_t inode;
} file_id;

static struct {
    pthread_mutex_t lock;
    kei_buffer files; /* file_id, of those that are open for writing */
    int64_t listed_at;
} written = { .lock = PTHREAD_MUTEX_INITIALIZER };

static void add_file(pid_t process, int descriptor)
{
    struct vnode_fdinfo about;
    if (proc_pidfdinfo(process, descriptor, PROC_PIDFDVNODEINFO, &about, sizeof about) !=
            sizeof about ||
        !(about.pfi.fi_openflags & FWRITE))
        return;
    const file_id id = { about.pvi.vi_stat.vst_dev, about.pvi.vi_stat.vst_ino };
    KEI_PUSH(&written.files, id);
}

static void add_process(pid_t process)
{
    const int room = proc_pidinfo(process, PROC_PIDLISTFDS, 0, NULL, 0) + SPARE_BYTES;
    struct proc_fdinfo *files = malloc((size_t)room);
    const int size = files ? proc_pidinfo(process, PROC_PIDLISTFDS, 0, files, room) : 0;
    for (int i = 0; i < size / (int)sizeof *files; i++) {
        if (files[i].proc_fdtype == PROX_FDTYPE_VNODE)
            add_file(process, files[i].proc_fd);
    }
    free(files);
}

static void list_written_files(void)
{
    kei_buffer_free(&written.files);
    const int room = proc_listpids(PROC_UID_ONLY, geteuid(), NULL, 0) + SPARE_BYTES;
    pid_t *processes = malloc((size_t)room);
    const int size = processes ? proc_listpids(PROC_UID_ONLY, geteuid(), processes, room) : 0;
    for (int i = 0; i < size / (int)sizeof *processes; i++)
        add_process(processes[i]);
    free(processes);
    written.listed_at = kei_now();
}

/* It never says "none": the writer may be another user's, or newer than the list. */
kei_writers kei_file_writers(const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return KEI_WRITERS_NONE;
    pthread_mutex_lock(&written.lock);
    if (kei_now() - written.listed_at > LIST_LIFE)
        list_written_files();
    bool found = false;
    for (size_t i = 0; !found && i < KEI_LENGTH(&written.files, file_id); i++) {
        const file_id *id = &KEI_ITEMS(&written.files, file_id)[i];
        found = id->inode == status.st_ino && id->device == (uint32_t)status.st_dev;
    }
    pthread_mutex_unlock(&written.lock);
    return found ? KEI_WRITERS_SOME : KEI_WRITERS_UNKNOWN;
}
