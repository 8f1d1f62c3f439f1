#include "os/sync.h"

#include "os/posix/native.h"

/* Each full sync of one file empties the drive's whole cache, so few are worth it. */
const size_t kei_sync_list_limit = 64;

bool kei_file_system_sync_is_quicker(size_t count)
{
    (void)count;
    return false;
}

ke_status kei_file_system_sync(const char *folder, ke_error *err)
{
    kei_file opened;
    ke_status status = kei_folder_open(&opened, folder, err);
    if (status != KE_OK)
        return status;
    /* It returns the cause, and leaves errno alone. */
    errno = fsync_volume_np(kei_descriptor(opened.handle), SYNC_VOLUME_FULLSYNC | SYNC_VOLUME_WAIT);
    if (errno != 0)
        status = kei_fail_errno(err, folder, "flush it to the disk");
    kei_file_close(&opened, NULL);
    return status;
}
