#include "os/file.h"

bool kei_file_clone(const kei_file *to, const kei_file *from)
{
    (void)to;
    (void)from;
    return false;
}
