#include "os/file.h"

#include "os/folder.h"
#include "os/posix/native.h"
#include "os/system.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* The clock of stamps cannot be read. It ticks at least a hundred times a second, so it is never
 * earlier than this, even where a tick comes late. */
int64_t kei_coarse_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * KEI_SECOND + now.tv_nsec - 20 * KEI_MILLISECOND;
}

/* Shared memory cannot be read or written as a file on macOS, so this is a file without a name. */
ke_status kei_file_create_in_memory(kei_file *file, ke_error *err)
{
    kei_path path;
    kei_path_join(&path, kei_temporary_folder(), KEI_TEMP_FILE_PREFIX "XXXXXX");
    const int descriptor = mkostemp(path.text, O_CLOEXEC);
    if (descriptor >= 0)
        unlink(path.text);
    return kei_file_adopt(file, descriptor, kei_temporary_folder(), "make a temporary file", err);
}

void kei_file_start_writeback(const kei_file *file, uint64_t offset, uint64_t size)
{
    (void)file;
    (void)offset;
    (void)size;
}

ke_status kei_folder_list_open(const kei_file *folder, kei_folder_visitor *visit, void *context,
                               ke_error *err)
{
    /* A stream closes the descriptor that it is given. */
    kei_handle copy = kei_handle_of(fcntl(kei_descriptor(folder->handle), F_DUPFD_CLOEXEC, 0));
    DIR *stream = copy ? fdopendir(kei_descriptor(copy)) : NULL;
    if (!stream) {
        const ke_status status = kei_fail_errno(err, folder->path, "list the folder");
        kei_handle_close(&copy);
        return status;
    }
    errno = 0;
    for (const struct dirent *entry; (entry = readdir(stream)); errno = 0) {
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            visit(context, entry->d_name, kei_kind_of_entry(entry->d_type));
    }
    const ke_status status = errno ? kei_fail_errno(err, folder->path, "list the folder") : KE_OK;
    closedir(stream);
    return status;
}
