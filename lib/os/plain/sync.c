#include "os/sync.h"

#include "runtime/error.h"

/* POSIX's sync neither waits nor tells of an error. */
const size_t kei_sync_list_limit = SIZE_MAX;

bool kei_file_system_sync_is_quicker(size_t count)
{
    (void)count;
    return false;
}

/* With no limit, a list overflows only where memory has run out. */
ke_status kei_file_system_sync(const char *folder, ke_error *err)
{
    return kei_fail(err, KE_ERR_MEMORY, "%.700s: cannot flush it to the disk: out of memory",
                    folder);
}
