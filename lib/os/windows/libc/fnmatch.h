#ifndef KE_OS_WINDOWS_LIBC_FNMATCH_H
#define KE_OS_WINDOWS_LIBC_FNMATCH_H

#define FNM_NOMATCH 1

/* With no flags and no named classes. */
int fnmatch(const char *pattern, const char *text, int flags);

#endif
