#include "os/notify.h"

kei_writers kei_file_writers(const char *path)
{
    (void)path;
    return KEI_WRITERS_UNKNOWN;
}
