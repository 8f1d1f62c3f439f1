#include "os/library.h"

#include "os/windows/native.h"
#include "runtime/error.h"

#include <stdio.h>

/* From beside the program, and never from the working folder, which may hold anybody's files. */
ke_status kei_library_load(const char *name, unsigned version, const kei_library_symbol *symbols,
                           size_t count, ke_error *err)
{
    char file[64];
    snprintf(file, sizeof file, "lib%s-%u.dll", name, version);
    HMODULE library = LoadLibraryExA(file, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
    if (!library)
        return kei_fail(err, KE_ERR_UNSUPPORTED, "cannot load %s from beside the program", file);
    for (size_t i = 0; i < count; i++) {
        const FARPROC function = GetProcAddress(library, symbols[i].name);
        if (!function)
            return kei_fail(err, KE_ERR_UNSUPPORTED, "%s lacks %s", file, symbols[i].name);
        memcpy(symbols[i].pointer, &function, sizeof function);
    }
    return KE_OK;
}

/* Nothing is kept beside a library here. */
bool kei_library_find_beside(kei_path *out, const void *function, const char *name)
{
    (void)out;
    (void)function;
    (void)name;
    return false;
}
