/* libarchive, loaded on first use: linked, it and all that it needs would slow every start. */
#ifndef KE_ARCHIVE_LIBRARY_H
#define KE_ARCHIVE_LIBRARY_H

#include <ke/core.h>

#include "build_config.h"
#include "os/handle.h"

#ifdef KE_HAVE_LIBARCHIVE

#include <archive.h>
#include <archive_entry.h>

/* Without the "archive_" that each starts with. */
#define KEI_EACH_ARCHIVE_FUNCTION(X)     \
    X(version_string)                    \
    X(set_error)                         \
    X(error_string)                      \
    X(filter_code)                       \
    X(entry_new)                         \
    X(entry_free)                        \
    X(entry_filetype)                    \
    X(entry_hardlink)                    \
    X(entry_is_encrypted)                \
    X(entry_pathname)                    \
    X(entry_size)                        \
    X(entry_set_filetype)                \
    X(entry_set_pathname)                \
    X(entry_set_perm)                    \
    X(entry_set_size)                    \
    X(read_new)                          \
    X(read_free)                         \
    X(read_support_filter_all)           \
    X(read_support_format_7zip)          \
    X(read_support_format_rar)           \
    X(read_support_format_rar5)          \
    X(read_support_format_raw)           \
    X(read_support_format_tar)           \
    X(read_support_format_zip_seekable)  \
    X(read_set_format_option)            \
    X(read_set_seek_callback)            \
    X(read_open2)                        \
    X(read_next_header)                  \
    X(read_data)                         \
    X(write_new)                         \
    X(write_free)                        \
    X(write_set_format_zip)              \
    X(write_set_options)                 \
    X(write_set_bytes_in_last_block)     \
    X(write_zip_set_compression_deflate) \
    X(write_zip_set_compression_store)   \
    X(write_open)                        \
    X(write_header)                      \
    X(write_data)                        \
    X(write_fail)                        \
    X(write_close)

typedef struct kei_libarchive {
#define KEI_ARCHIVE_MEMBER(name) __typeof__(archive_##name) *(name);
    KEI_EACH_ARCHIVE_FUNCTION(KEI_ARCHIVE_MEMBER)
#undef KEI_ARCHIVE_MEMBER
    kei_handle previous_locale;
} kei_libarchive;

/* Also puts this thread in a UTF-8 locale until it is closed, since libarchive converts names to
 * and from the thread's. Harmless to close after a failure. */
ke_status kei_libarchive_open(kei_libarchive *library, ke_error *err);
void kei_libarchive_close(kei_libarchive *library);

#endif
#endif
