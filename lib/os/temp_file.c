/* The part of file.h that replaces a file in one step. */
#include "os/file.h"

#include "base/text.h"
#include "os/folder.h"
#include "os/system.h"

#include <inttypes.h>
#include <stdio.h>

/* The start of the name of each temporary file that is for `path`. */
typedef struct name_stem {
    char text[sizeof KEI_TEMP_FILE_PREFIX + 8];
} name_stem;

static name_stem stem_for(const char *path)
{
    name_stem stem;
    snprintf(stem.text, sizeof stem.text, KEI_TEMP_FILE_PREFIX "%08" PRIx32,
             (uint32_t)ke_id_of(kei_path_file_name(path)));
    return stem;
}

/* A failure is reported as one to do `action` to `shown`. */
static ke_status start(kei_temp_file *temp_file, const char *folder, const char *shown,
                       const char *action, ke_error *err)
{
    uint64_t unique;
    kei_random(&unique, sizeof unique);
    char name[sizeof(name_stem) + 16];
    snprintf(name, sizeof name, "%s%016" PRIx64, stem_for(shown).text, unique);
    const char *path = kei_path_join(&temp_file->path, folder, name);
    ke_error cause;
    if (kei_file_create(&temp_file->file, path, &cause) == KE_OK)
        return KE_OK;
    temp_file->path.text[0] = '\0';
    return kei_fail_as(err, &cause, shown, action);
}

ke_status kei_temp_file_start(kei_temp_file *temp_file, const char *folder, ke_error *err)
{
    return start(temp_file, folder, folder, "write there", err);
}

ke_status kei_temp_file_start_for(kei_temp_file *temp_file, const char *path, ke_error *err)
{
    kei_path folder;
    const ke_status status =
        start(temp_file, kei_path_parent(&folder, path), path, "write it", err);
    if (status == KE_OK)
        temp_file->file.path = path;
    return status;
}

typedef struct leftovers {
    kei_path folder;
    name_stem stem;
} leftovers;

static void remove_if_left(void *context, const char *name, kei_file_kind kind)
{
    (void)kind;
    const leftovers *self = context;
    kei_path path;
    if (kei_starts_with(name, self->stem.text))
        kei_file_remove(kei_path_join(&path, self->folder.text, name), NULL);
}

void kei_temp_files_remove_for(const char *path)
{
    leftovers self = { .stem = stem_for(path) };
    kei_folder_list(kei_path_parent(&self.folder, path), remove_if_left, &self, NULL);
}

ke_status kei_temp_file_write(kei_temp_file *temp_file, const char *path, ke_bytes bytes,
                              ke_error *err)
{
    ke_status status = kei_temp_file_start_for(temp_file, path, err);
    if (status != KE_OK)
        return status;
    kei_file_copy_permissions(&temp_file->file, path);
    status = kei_file_write(&temp_file->file, bytes.data, bytes.size, err);
    if (status != KE_OK)
        kei_temp_file_discard(temp_file);
    return status;
}

ke_status kei_temp_file_publish(kei_temp_file *temp_file, const char *path, ke_error *err)
{
    ke_status status = kei_file_close(&temp_file->file, err);
    if (status == KE_OK)
        status = kei_file_rename(temp_file->path.text, path, err);
    if (status == KE_OK)
        temp_file->path.text[0] = '\0';
    kei_temp_file_discard(temp_file);
    return status;
}

void kei_temp_file_discard(kei_temp_file *temp_file)
{
    kei_file_close(&temp_file->file, NULL);
    if (temp_file->path.text[0])
        kei_file_remove(temp_file->path.text, NULL);
    temp_file->path.text[0] = '\0';
}

static ke_status save(const char *path, ke_bytes bytes, bool durably, ke_error *err)
{
    if (kei_file_holds(path, bytes))
        return KE_OK;
    kei_temp_file temp_file;
    ke_status status = kei_temp_file_write(&temp_file, path, bytes, err);
    if (status == KE_OK && durably)
        status = kei_file_sync(&temp_file.file, err);
    if (status == KE_OK)
        status = kei_temp_file_publish(&temp_file, path, err);
    kei_temp_file_discard(&temp_file);
    return status;
}

ke_status kei_file_save(const char *path, ke_bytes bytes, ke_error *err)
{
    return save(path, bytes, false, err);
}

ke_status kei_file_save_durably(const char *path, ke_bytes bytes, ke_error *err)
{
    return save(path, bytes, true, err);
}
