#include "os/macos/libc/extensions.h"

#include <errno.h>
#include <fcntl.h>

#undef fsync

void *kei_mempcpy(void *to, const void *from, size_t size)
{
    return (char *)memcpy(to, from, size) + size;
}

void *kei_memrchr(const void *data, int byte, size_t size)
{
    const unsigned char *bytes = data;
    while (size-- > 0) {
        if (bytes[size] == (unsigned char)byte)
            return (void *)(bytes + size);
    }
    return NULL;
}

char *kei_strchrnul(const char *text, int letter)
{
    const char *found = strchr(text, letter);
    return (char *)(found ? found : text + strlen(text));
}

void closefrom(int first)
{
    const int end = getdtablesize();
    for (int descriptor = first; descriptor < end; descriptor++)
        close(descriptor);
}

/* Network drives and some others know only fsync. */
int kei_full_sync(int descriptor)
{
    if (fcntl(descriptor, F_FULLFSYNC) == 0)
        return 0;
    if (errno != ENOTSUP && errno != ENOTTY && errno != EINVAL)
        return -1;
    return fsync(descriptor) == 0 || errno == ENOTSUP ? 0 : -1;
}
