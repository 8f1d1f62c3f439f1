/* Folders: making, listing and removing them. */
#ifndef KE_OS_FOLDER_H
#define KE_OS_FOLDER_H

#include "os/file.h"

/* Makes a folder and those above it. One that exists is no error. */
ke_status kei_folder_make(const char *path, ke_error *err);

/* Opens a folder, for kei_file_stat_in and kei_folder_list_open. Close it as a file. */
ke_status kei_folder_open(kei_file *folder, const char *path, ke_error *err);

/* `kind` may be KEI_FILE_UNKNOWN. "." and ".." are left out; the order is the file system's. */
typedef void kei_folder_visitor(void *context, const char *name, kei_file_kind kind);

ke_status kei_folder_list(const char *path, kei_folder_visitor *visit, void *context,
                          ke_error *err);
ke_status kei_folder_list_open(const kei_file *folder, kei_folder_visitor *visit, void *context,
                               ke_error *err);

/* Makes the folder's own renames durable. */
ke_status kei_folder_sync_names(const char *path, ke_error *err);

/* Removes a folder only if it is empty. */
void kei_folder_prune(const char *path);

/* Removes the temporary files that a killed run left there. No other run may be writing it. */
void kei_folder_remove_temp_files(const char *path);

/* Makes a private folder in the system's place for temporary files. */
ke_status kei_folder_make_temporary(kei_path *out, ke_error *err);

/* Removes a folder that we made, and all below it, following no link. */
ke_status kei_folder_remove_tree(const char *path, ke_error *err);

#endif
