/* Shared libraries that are loaded on first use, because linking them would slow every start. */
#ifndef KE_OS_LIBRARY_H
#define KE_OS_LIBRARY_H

#include "os/path.h"

typedef struct kei_library_symbol {
    const char *name;
    void *pointer; /* the address of the function pointer to set */
} kei_library_symbol;

/* Sets all the pointers, or fails with KE_ERR_UNSUPPORTED and the loader's own words. The library
 * is never unloaded, so a second call costs little. "curl" and 4 mean libcurl.so.4,
 * libcurl.4.dylib or libcurl-4.dll. */
ke_status kei_library_load(const char *name, unsigned version, const kei_library_symbol *symbols,
                           size_t count, ke_error *err);

/* The file of that name in the folder of the library that has `function`. False where there is
 * none. */
bool kei_library_find_beside(kei_path *out, const void *function, const char *name);

#endif
