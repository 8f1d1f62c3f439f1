/* What we use of POSIX's C library and Windows' lacks, or does differently. The build includes this
 * at the top of every C file, so that no other needs to know. */
#ifndef KE_OS_WINDOWS_LIBC_EXTENSIONS_H
#define KE_OS_WINDOWS_LIBC_EXTENSIONS_H

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *memmem(const void *data, size_t size, const void *sought, size_t sought_size);
void *memrchr(const void *data, int byte, size_t size);
char *stpcpy(char *to, const char *from);
char *strcasestr(const char *text, const char *sought);
char *strchrnul(const char *text, int letter);
char *strsep(char **rest, const char *separators);

/* In UTF-8. */
char *kei_getenv(const char *name);
#define getenv kei_getenv

/* Only the "C" locale, for reading numbers. */
typedef const char *locale_t;
#define newlocale(mask, name, base) (name)
#define freelocale(locale) ((void)(locale))
double strtod_l(const char *text, char **end, locale_t locale);

#endif
