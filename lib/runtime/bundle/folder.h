/* The entries of a cooked folder, each of which is a file. */
#ifndef KE_RUNTIME_BUNDLE_FOLDER_H
#define KE_RUNTIME_BUNDLE_FOLDER_H

#include "runtime/bundle/bundle.h"

/* Reads from an entry's file. Messages name that file. */
ke_status kei_folder_entry_read(kei_query *query, uint32_t row, uint64_t offset, void *dst,
                                size_t size);

#endif
