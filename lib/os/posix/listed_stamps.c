#include "os/listed_stamps.h"

/* A listing has none. */
void kei_folder_list_stamps(const kei_file *folder, kei_stamp_visitor *visit, void *context)
{
    (void)folder;
    (void)visit;
    (void)context;
}
