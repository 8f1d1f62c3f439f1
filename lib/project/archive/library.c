#include "project/archive/library.h"

#ifdef KE_HAVE_LIBARCHIVE

#include "runtime/error.h"

#include <dlfcn.h>
#include <string.h>

#define LIBRARY_FILE "libarchive.so.13"

static bool find(void *handle, const char *name, void *function)
{
    void *address = dlsym(handle, name);
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

/* The library stays loaded, so that a second use costs nothing. */
ke_status kei_libarchive_open(kei_libarchive *library, ke_error *err)
{
    *library = (kei_libarchive){ 0 };
    void *handle = dlopen(LIBRARY_FILE, RTLD_LAZY | RTLD_LOCAL);
    bool found = handle != NULL;
#define FIND(name) found = found && find(handle, "archive_" #name, &library->name);
    KEI_EACH_ARCHIVE_FUNCTION(FIND)
#undef FIND
    if (!found)
        return kei_fail(err, KE_ERR_UNSUPPORTED, "archives need " LIBRARY_FILE " (%s)", dlerror());

    library->utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    if (!library->utf8)
        return kei_fail(err, KE_ERR_UNSUPPORTED, "archives need the locale C.UTF-8");
    library->previous = uselocale(library->utf8);
    return KE_OK;
}

void kei_libarchive_close(kei_libarchive *library)
{
    if (!library->utf8)
        return;
    uselocale(library->previous);
    freelocale(library->utf8);
    library->utf8 = (locale_t)0;
}

#endif
