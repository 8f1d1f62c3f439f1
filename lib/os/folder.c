#include "os/folder.h"

ke_status kei_folder_list(const char *path, kei_folder_visitor *visit, void *context, ke_error *err)
{
    kei_file folder;
    ke_status status = kei_folder_open(&folder, path, err);
    if (status == KE_OK)
        status = kei_folder_list_open(&folder, visit, context, err);
    kei_file_close(&folder, NULL);
    return status;
}
