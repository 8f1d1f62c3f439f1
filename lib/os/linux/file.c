#include "os/file.h"

#include "os/posix/native.h"
#include "os/system.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <time.h>

int64_t kei_coarse_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return now.tv_sec * KEI_SECOND + now.tv_nsec;
}

ke_status kei_file_create_in_memory(kei_file *file, ke_error *err)
{
    return kei_file_adopt(file, memfd_create("ke-assets", MFD_CLOEXEC), "(memory)", "make a file",
                          err);
}

bool kei_file_clone(const kei_file *to, const kei_file *from)
{
    return ioctl(kei_descriptor(to->handle), FICLONE, kei_descriptor(from->handle)) == 0;
}

void kei_file_start_writeback(const kei_file *file, uint64_t offset, uint64_t size)
{
    sync_file_range(kei_descriptor(file->handle), (off_t)offset, (off_t)size,
                    SYNC_FILE_RANGE_WRITE);
}
