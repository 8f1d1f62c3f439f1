#include "archive/library.h"

#ifdef KE_HAVE_LIBARCHIVE

#include "os/library.h"
#include "os/system.h"
#include "runtime/bytes.h"
#include "runtime/error.h"

ke_status kei_libarchive_open(kei_libarchive *library, ke_error *err)
{
    *library = (kei_libarchive){ 0 };
#define SYMBOL(name) { "archive_" #name, &library->name },
    const kei_library_symbol symbols[] = { KEI_EACH_ARCHIVE_FUNCTION(SYMBOL) };
#undef SYMBOL
    ke_error cause;
    if (kei_library_load("archive", 13, symbols, KEI_COUNT(symbols), &cause) != KE_OK)
        return kei_fail(err, KE_ERR_UNSUPPORTED, "archives need libarchive (%s)", cause.message);

    library->previous_locale = kei_locale_enter_utf8();
    if (!library->previous_locale)
        return kei_fail(err, KE_ERR_UNSUPPORTED, "archives need the locale C.UTF-8");
    return KE_OK;
}

void kei_libarchive_close(kei_libarchive *library)
{
    kei_locale_leave(library->previous_locale);
    library->previous_locale = NULL;
}

#endif
