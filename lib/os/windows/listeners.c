#include "os/windows/listeners.h"

#include "runtime/bytes.h"
#include "runtime/error.h"

#include <stdlib.h>

typedef struct listener {
    kei_path path;
    DWORD drive;
    bool is_deep;
    bool is_reading;
    HANDLE folder;
    OVERLAPPED request;
    DWORD records[(64 << 10) / sizeof(DWORD)]; /* the most that a network share takes */
} listener;

#define LISTENERS(listeners) KEI_ITEMS(&(listeners)->items, listener *)
#define LISTENER_COUNT(listeners) KEI_LENGTH(&(listeners)->items, listener *)

/* Between one read and the next, the system keeps the changes. */
static bool start_reading(listener *self, HANDLE event)
{
    const DWORD filter = FILE_NOTIFY_CHANGE_FILE_NAME | FILE_NOTIFY_CHANGE_DIR_NAME |
                         FILE_NOTIFY_CHANGE_ATTRIBUTES | FILE_NOTIFY_CHANGE_SIZE |
                         FILE_NOTIFY_CHANGE_LAST_WRITE | FILE_NOTIFY_CHANGE_SECURITY;
    self->request = (OVERLAPPED){ .hEvent = event };
    self->is_reading = ReadDirectoryChangesW(self->folder, self->records, sizeof self->records,
                                             self->is_deep, filter, NULL, &self->request, NULL);
    return self->is_reading;
}

static bool has_news(const listener *self)
{
    return self->is_reading && HasOverlappedIoCompleted(&self->request);
}

/* They share the event, which each read resets as it starts. */
static void update_event(const kei_listeners *listeners)
{
    ResetEvent(listeners->event);
    for (size_t i = 0; i < LISTENER_COUNT(listeners); i++) {
        if (has_news(LISTENERS(listeners)[i]))
            SetEvent(listeners->event);
    }
}

static void free_listener(listener *self)
{
    if (self->is_reading)
        CancelIoEx(self->folder, &self->request);
    while (self->is_reading && !has_news(self))
        Sleep(1);
    kei_close_native(self->folder);
    free(self);
}

static DWORD drive_of(const char *folder)
{
    HANDLE handle = kei_open_native(folder, FILE_READ_ATTRIBUTES, 0);
    BY_HANDLE_FILE_INFORMATION details;
    const bool is_known = handle && GetFileInformationByHandle(handle, &details);
    kei_close_native(handle);
    return is_known ? details.dwVolumeSerialNumber : 0;
}

/* A listener hears nothing of a drive that is mounted below it. */
static bool covers(const listener *self, const char *folder, bool is_deep)
{
    return self->is_deep
               ? kei_path_is_within(folder, self->path.text) && drive_of(folder) == self->drive
               : !is_deep && strcmp(folder, self->path.text) == 0;
}

ke_status kei_listeners_cover(kei_listeners *listeners, const char *folder, bool is_deep,
                              ke_error *err)
{
    for (size_t i = 0; i < LISTENER_COUNT(listeners); i++) {
        if (covers(LISTENERS(listeners)[i], folder, is_deep))
            return KE_OK;
    }
    listener *self = calloc(1, sizeof *self);
    if (!self)
        return kei_fail(err, KE_ERR_LIMIT, "memory has run out");
    kei_path_join(&self->path, folder, "");
    self->drive = drive_of(folder);
    self->is_deep = is_deep;
    self->folder = kei_open_native(folder, FILE_LIST_DIRECTORY, FILE_FLAG_OVERLAPPED);
    ke_status status = KE_OK;
    if (!self->folder)
        status = kei_fail_last_error(err, folder, "watch it");
    else if (start_reading(self, listeners->event))
        KEI_PUSH(&listeners->items, self);
    if (self->folder && (!self->is_reading || listeners->items.failed))
        status = kei_fail(err, KE_ERR_LIMIT, "%.700s does not report its changes", folder);
    if (status != KE_OK)
        free_listener(self);
    update_event(listeners);
    return status;
}

void kei_listeners_drop(kei_listeners *listeners, const char *folder)
{
    size_t kept = 0;
    for (size_t i = 0; i < LISTENER_COUNT(listeners); i++) {
        listener *self = LISTENERS(listeners)[i];
        if (!folder || kei_path_is_within(self->path.text, folder))
            free_listener(self);
        else
            LISTENERS(listeners)[kept++] = self;
    }
    listeners->items.size = kept * sizeof(listener *);
    update_event(listeners);
}

static void tell(kei_buffer *heard, DWORD action, const char *path)
{
    kei_folder_change *added = kei_buffer_extend(heard, sizeof *added);
    if (added)
        *added = (kei_folder_change){ action, strdup(path) };
}

static void tell_records(const listener *self, kei_buffer *heard)
{
    for (const char *at = (const char *)self->records;;) {
        const FILE_NOTIFY_INFORMATION *record = (const void *)at;
        kei_path name;
        kei_path path;
        if (kei_narrow_path(&name, record->FileName,
                            (int)(record->FileNameLength / sizeof(wchar_t))))
            tell(heard, record->Action, kei_path_join(&path, self->path.text, name.text));
        if (record->NextEntryOffset == 0)
            return;
        at += record->NextEntryOffset;
    }
}

void kei_listeners_collect(kei_listeners *listeners, kei_buffer *heard)
{
    for (size_t i = 0; i < LISTENER_COUNT(listeners); i++) {
        listener *self = LISTENERS(listeners)[i];
        if (!has_news(self))
            continue;
        DWORD size = 0;
        const bool is_alive = GetOverlappedResult(self->folder, &self->request, &size, FALSE) ||
                              GetLastError() == ERROR_NOTIFY_ENUM_DIR;
        if (is_alive && size > 0)
            tell_records(self, heard);
        else
            tell(heard, KEI_ACTION_OVERFLOWED, self->path.text);
        self->is_reading = false;
        if (!is_alive || !start_reading(self, listeners->event))
            tell(heard, KEI_ACTION_FAILED, self->path.text);
    }
    update_event(listeners);
}
