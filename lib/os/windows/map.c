/* Mappings of files, and hints about memory. */
#include "os/file.h"

#include "base/pages.h"
#include "os/windows/native.h"

enum {
    PAGE = 4096
};

static const uint8_t *map_all(const kei_file *file)
{
    HANDLE mapping = CreateFileMappingW(file->handle, NULL, PAGE_READONLY, 0, 0, NULL);
    const uint8_t *data = mapping ? MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, 0) : NULL;
    kei_close_native(mapping);
    return data;
}

ke_status kei_file_map_open(const kei_file *file, ke_bytes *out, ke_error *err)
{
    *out = (ke_bytes){ 0 };
    kei_stamp stamp;
    const ke_status status = kei_file_stamp(file, &stamp, err);
    if (status != KE_OK || stamp.size == 0)
        return status;
    const uint8_t *data = map_all(file);
    if (!data)
        return kei_fail_last_error(err, file->path, "map it");
    *out = (ke_bytes){ data, stamp.size };
    return KE_OK;
}

/* Never: an editor could not save over a source while we had it mapped. */
bool kei_file_map_padded(const kei_file *file, size_t size, ke_bytes *out)
{
    (void)file;
    (void)size;
    *out = (ke_bytes){ 0 };
    return false;
}

void kei_file_unmap(ke_bytes *mapping)
{
    if (mapping->data)
        UnmapViewOfFile(mapping->data);
    *mapping = (ke_bytes){ 0 };
}

/* Large pages need a privilege. */
void kei_pages_prefer_huge(const void *data, size_t size)
{
    (void)data;
    (void)size;
}

void kei_pages_discard(const void *data, size_t size)
{
    const size_t skip = -(uintptr_t)data % PAGE;
    if (size >= skip + PAGE)
        VirtualAlloc((uint8_t *)data + skip, (size - skip) / PAGE * PAGE, MEM_RESET,
                     PAGE_READWRITE);
}
