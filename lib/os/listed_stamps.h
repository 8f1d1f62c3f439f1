/* The stamps that a folder keeps of its files, where asking each file is slow. */
#ifndef KE_OS_LISTED_STAMPS_H
#define KE_OS_LISTED_STAMPS_H

#include "os/file.h"

typedef void kei_stamp_visitor(void *context, const char *name, const kei_stamp *stamp);

/* It may leave out any file, or all. A stamp falls behind while its file is open for writing, and
 * after a write through another hard link, so these will do only for files that nobody edits. */
void kei_folder_list_stamps(const kei_file *folder, kei_stamp_visitor *visit, void *context);

#endif
