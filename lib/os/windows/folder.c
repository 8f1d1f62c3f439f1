#include "os/folder.h"

#include "os/listed_stamps.h"
#include "os/sync.h"
#include "os/windows/native.h"
#include "runtime/error.h"

#include <stdalign.h>

static bool make_one(const char *path)
{
    kei_wide wide;
    if (kei_widen_new_path(&wide, path) && CreateDirectoryW(wide.text, NULL))
        return true;
    const DWORD code = GetLastError();
    const bool exists = kei_file_stat(path, NULL) == KEI_FILE_FOLDER;
    SetLastError(code == ERROR_ALREADY_EXISTS ? ERROR_DIRECTORY : code);
    return exists;
}

ke_status kei_folder_make(const char *path, ke_error *err)
{
    if (make_one(path))
        return KE_OK;
    if (GetLastError() != ERROR_PATH_NOT_FOUND && GetLastError() != ERROR_FILE_NOT_FOUND)
        return kei_fail_last_error(err, path, "make the folder");
    kei_path copy;
    kei_path_absolute(&copy, path);
    for (char *slash = copy.text + kei_path_root_length(copy.text); (slash = strchr(slash, '/'));) {
        *slash = '\0';
        if (!make_one(copy.text))
            return kei_fail_last_error(err, path, "make the folder");
        *slash++ = '/';
    }
    return make_one(path) ? KE_OK : kei_fail_last_error(err, path, "make the folder");
}

ke_status kei_folder_open(kei_file *folder, const char *path, ke_error *err)
{
    HANDLE handle = kei_open_native(path, FILE_LIST_DIRECTORY | FILE_READ_ATTRIBUTES, 0);
    FILE_BASIC_INFO basic;
    if (handle && GetFileInformationByHandleEx(handle, FileBasicInfo, &basic, sizeof basic) &&
        !(basic.FileAttributes & FILE_ATTRIBUTE_DIRECTORY)) {
        CloseHandle(handle);
        handle = NULL;
        SetLastError(ERROR_DIRECTORY);
    }
    return kei_file_adopt(folder, handle, path, "open the folder", err);
}

typedef struct listing {
    const kei_file *folder;
    kei_folder_visitor *visit_kind;
    kei_stamp_visitor *visit_stamp;
    void *context;
} listing;

/* For a reparse point, EaSize holds the tag. It does not tell a junction from a mounted drive. */
static kei_file_kind listed_kind(const listing *self, const char *name,
                                 const FILE_FULL_DIR_INFO *entry)
{
    const kei_file_kind kind = kei_kind_of(entry->FileAttributes, entry->EaSize);
    const bool may_be_drive = kind == KEI_FILE_LINK && entry->EaSize == IO_REPARSE_TAG_MOUNT_POINT;
    return may_be_drive ? kei_file_stat_in(self->folder, name, NULL) : kind;
}

static void tell(const listing *self, const char *name, const void *record)
{
    if (self->visit_kind)
        self->visit_kind(self->context, name, listed_kind(self, name, record));
    if (!self->visit_stamp)
        return;
    const FILE_ID_BOTH_DIR_INFO *entry = record;
    const kei_stamp stamp = kei_stamp_of((uint64_t)entry->EndOfFile.QuadPart, entry->LastWriteTime,
                                         entry->ChangeTime, (uint64_t)entry->FileId.QuadPart);
    self->visit_stamp(self->context, name, &stamp);
}

/* The two kinds of record start alike. */
static void visit_entries(const char *entries, const listing *self)
{
    const size_t name_offset = self->visit_kind ? offsetof(FILE_FULL_DIR_INFO, FileName)
                                                : offsetof(FILE_ID_BOTH_DIR_INFO, FileName);
    for (;;) {
        const FILE_FULL_DIR_INFO *entry = (const void *)entries;
        const wchar_t *wide = (const void *)(entries + name_offset);
        const int length = (int)(entry->FileNameLength / sizeof(wchar_t));
        char name[3 * MAX_PATH] = "";
        const int size =
            WideCharToMultiByte(CP_UTF8, 0, wide, length, name, sizeof name - 2, NULL, NULL);
        /* A name that is not UTF-16 must not pass for another one that is. */
        if (!WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, wide, length, NULL, 0, NULL, NULL))
            name[size] = '\xff';
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            tell(self, name, entries);
        if (entry->NextEntryOffset == 0)
            return;
        entries += entry->NextEntryOffset;
    }
}

/* Only stamps need the records with file IDs, which some shares and virtual drives refuse. */
static bool list(const listing *self)
{
    const FILE_INFO_BY_HANDLE_CLASS records =
        self->visit_kind ? FileFullDirectoryInfo : FileIdBothDirectoryInfo;
    alignas(FILE_ID_BOTH_DIR_INFO) char entries[32 << 10];
    while (GetFileInformationByHandleEx(self->folder->handle, records, entries, sizeof entries))
        visit_entries(entries, self);
    /* The second is what an empty drive gives, which has not even dots. */
    return GetLastError() == ERROR_NO_MORE_FILES || GetLastError() == ERROR_FILE_NOT_FOUND;
}

ke_status kei_folder_list_open(const kei_file *folder, kei_folder_visitor *visit, void *context,
                               ke_error *err)
{
    if (list(&(listing){ folder, .visit_kind = visit, .context = context }))
        return KE_OK;
    return kei_fail_last_error(err, folder->path, "list the folder");
}

void kei_folder_list_stamps(const kei_file *folder, kei_stamp_visitor *visit, void *context)
{
    list(&(listing){ folder, .visit_stamp = visit, .context = context });
}

void kei_folder_prune(const char *path)
{
    kei_wide wide;
    if (kei_file_stat_link(path, NULL) == KEI_FILE_FOLDER && kei_widen_path(&wide, path))
        RemoveDirectoryW(wide.text);
}

/* The place for temporary files is the user's own. */
ke_status kei_folder_make_temporary(kei_path *out, ke_error *err)
{
    kei_path parent;
    if (make_one(kei_temporary_path(out, "ke-assets-")))
        return KE_OK;
    return kei_fail_last_error(err, kei_path_parent(&parent, out->text), "make a temporary folder");
}

static void remove_entry(void *folder, const char *name, kei_file_kind kind)
{
    (void)kind;
    kei_path path;
    kei_folder_remove_tree(kei_path_join(&path, folder, name), NULL);
}

ke_status kei_folder_remove_tree(const char *path, ke_error *err)
{
    if (kei_file_stat_link(path, NULL) == KEI_FILE_FOLDER)
        kei_folder_list(path, remove_entry, (void *)path, NULL);
    if (kei_remove_native(path) || kei_was_missing())
        return KE_OK;
    return kei_fail_last_error(err, path, "remove the folder");
}

/* Syncing ------------------------------------------------------------------------------------- */

/* Only some file systems can flush a folder, and the others say so in many ways. */
ke_status kei_folder_sync_names(const char *path, ke_error *err)
{
    HANDLE handle = kei_open_native(path, FILE_ADD_FILE, 0);
    if (!handle && kei_was_missing())
        return kei_fail_last_error(err, path, "open the folder");
    if (handle)
        FlushFileBuffers(handle);
    kei_close_native(handle);
    return KE_OK;
}

/* Only an administrator may flush a whole volume. */
const size_t kei_sync_list_limit = SIZE_MAX;

bool kei_file_system_sync_is_quicker(size_t count)
{
    (void)count;
    return false;
}

/* With no limit, a list overflows only where memory has run out. */
ke_status kei_file_system_sync(const char *folder, ke_error *err)
{
    return kei_fail(err, KE_ERR_MEMORY, "%.700s: cannot flush it to the disk: out of memory",
                    folder);
}
