/* Only from the code pages of one or two bytes a character, and only to UTF-8 and UTF-32LE. */
#ifndef KE_OS_WINDOWS_LIBC_ICONV_H
#define KE_OS_WINDOWS_LIBC_ICONV_H

#include <stddef.h>
#include <stdint.h>

typedef intptr_t iconv_t;

iconv_t iconv_open(const char *to, const char *from);
size_t iconv(iconv_t converter, char **from, size_t *left, char **to, size_t *room);
int iconv_close(iconv_t converter);

#endif
