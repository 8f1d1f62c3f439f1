#include "os/folder.h"

#include "os/posix/native.h"

#include <dirent.h>
#include <stdalign.h>
#include <string.h>
#include <unistd.h>

ke_status kei_folder_list_open(const kei_file *folder, kei_folder_visitor *visit, void *context,
                               ke_error *err)
{
    alignas(struct dirent64) char entries[32 << 10];
    for (;;) {
        const ssize_t size = getdents64(kei_descriptor(folder->handle), entries, sizeof entries);
        if (size <= 0)
            return size == 0 ? KE_OK : kei_fail_errno(err, folder->path, "list the folder");
        for (ssize_t at = 0; at < size;) {
            const struct dirent64 *entry = (const void *)(entries + at);
            if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
                visit(context, entry->d_name, kei_kind_of_entry(entry->d_type));
            at += entry->d_reclen;
        }
    }
}
