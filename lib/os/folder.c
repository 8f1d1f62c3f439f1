#include "os/folder.h"

#include "base/text.h"

ke_status kei_folder_list(const char *path, kei_folder_visitor *visit, void *context, ke_error *err)
{
    kei_file folder;
    ke_status status = kei_folder_open(&folder, path, err);
    if (status == KE_OK)
        status = kei_folder_list_open(&folder, visit, context, err);
    kei_file_close(&folder, NULL);
    return status;
}

static void remove_if_temp_file(void *folder, const char *name, kei_file_kind kind)
{
    (void)kind;
    kei_path path;
    if (kei_starts_with(name, KEI_TEMP_FILE_PREFIX))
        kei_file_remove(kei_path_join(&path, folder, name), NULL);
}

void kei_folder_remove_temp_files(const char *path)
{
    kei_folder_list(path, remove_if_temp_file, (void *)path, NULL);
}
