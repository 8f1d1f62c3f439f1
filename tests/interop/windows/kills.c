/* With TEST_KILLED_AT=N, test-assets.exe is killed before its Nth write, flush, rename or removal.
 * Its workers are left alone. */
#include "os/file.h"
#include "os/process.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <windows.h>

#define WRAP(name, parameters, arguments)        \
    ke_status __real_kei_file_##name parameters; \
    ke_status __wrap_kei_file_##name parameters; \
    ke_status __wrap_kei_file_##name parameters  \
    {                                            \
        take_step();                             \
        return __real_kei_file_##name arguments; \
    }

enum {
    KILLED = 137
};

static void take_step(void)
{
    static atomic_long steps;
    const char *wanted = getenv("TEST_KILLED_AT");
    if (wanted && !kei_process_is_worker() && ++steps == strtol(wanted, NULL, 10))
        TerminateProcess(GetCurrentProcess(), KILLED);
}

WRAP(write, (const kei_file *file, const void *data, size_t size, ke_error *err),
     (file, data, size, err))
WRAP(sync, (const kei_file *file, ke_error *err), (file, err))
WRAP(rename, (const char *from, const char *to, ke_error *err), (from, to, err))
WRAP(remove, (const char *path, ke_error *err), (path, err))
