/* What we use of other systems' C libraries and macOS lacks, or does differently. The build
 * includes this at the top of every C file, so that no other needs to know. */
#ifndef KE_OS_MACOS_LIBC_EXTENSIONS_H
#define KE_OS_MACOS_LIBC_EXTENSIONS_H

#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xlocale.h>

/* The last came with macOS 15.4, so ours have other names. */
void *kei_mempcpy(void *to, const void *from, size_t size);
void *kei_memrchr(const void *data, int byte, size_t size);
char *kei_strchrnul(const char *text, int letter);
#define mempcpy kei_mempcpy
#define memrchr kei_memrchr
#define strchrnul kei_strchrnul

void closefrom(int first);

/* The system's own fsync leaves the bytes in the drive's cache. */
int kei_full_sync(int descriptor);
#define fdatasync kei_full_sync
#define fsync kei_full_sync

#define st_ctim st_ctimespec
#define st_mtim st_mtimespec

#endif
