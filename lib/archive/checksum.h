/* A tar has no checksum of its own, and libarchive stops reading before that of its compression,
 * or in gzip's case ignores it. So the stream is read once more, to its end. */
#ifndef KE_ARCHIVE_CHECKSUM_H
#define KE_ARCHIVE_CHECKSUM_H

#include "archive/library.h"
#include "os/file.h"

#ifdef KE_HAVE_LIBARCHIVE

/* `archive` has been read from `file`, of `size` bytes. Fails also where that expands past `limit`.
 */
ke_status kei_check_compression(const kei_libarchive *library, struct archive *archive,
                                const kei_file *file, uint64_t size, uint64_t limit, ke_error *err);

#endif
#endif
