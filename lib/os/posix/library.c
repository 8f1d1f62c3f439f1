#include "os/library.h"

#include "os/file.h"
#include "runtime/error.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#ifdef __APPLE__
/* A bare name would also be sought in the working folder. */
#define FILE_NAME "@rpath/lib%s.%u.dylib"
#else
#define FILE_NAME "lib%s.so.%u"
#endif

ke_status kei_library_load(const char *name, unsigned version, const kei_library_symbol *symbols,
                           size_t count, ke_error *err)
{
    char file[64];
    snprintf(file, sizeof file, FILE_NAME, name, version);
    void *library = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        return kei_fail(err, KE_ERR_UNSUPPORTED, "%s", dlerror());
    for (size_t i = 0; i < count; i++) {
        void *function = dlsym(library, symbols[i].name);
        if (!function)
            return kei_fail(err, KE_ERR_UNSUPPORTED, "%s lacks %s", file, symbols[i].name);
        memcpy(symbols[i].pointer, &function, sizeof function);
    }
    return KE_OK;
}

bool kei_library_find_beside(kei_path *out, const void *function, const char *name)
{
    Dl_info library;
    if (!dladdr(function, &library))
        return false;
    kei_path_join(out, kei_path_parent(out, library.dli_fname), name);
    return kei_file_stat(out->text, NULL) == KEI_FILE_REGULAR;
}
