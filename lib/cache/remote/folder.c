/* A remote in a shared folder. Objects appear by rename, so nobody sees half of one. */
#include "os/folder.h"
#include "cache/remote/address.h"
#include "cache/remote/backend.h"
#include "formats/marker.h"
#include "runtime/bytes.h"
#include "runtime/error.h"

#include <stdlib.h>

typedef struct folder_backend {
    kei_backend backend;
    const char *root;
    bool writable;
} folder_backend;

static kei_reply copy(kei_remote_transfer *transfer, const kei_file *from, const kei_file *to)
{
    if (kei_file_clone(to, from))
        return KEI_REPLY_DONE;
    uint8_t piece[128 << 10];
    for (uint64_t at = 0; at < transfer->size; at += sizeof piece) {
        const size_t size = KEI_MIN(sizeof piece, transfer->size - at);
        if (kei_file_read_at(from, at, piece, size, &transfer->cause) != KE_OK ||
            kei_file_write_at(to, at, piece, size, &transfer->cause) != KE_OK)
            return KEI_REPLY_BUSY;
        if (!transfer->proceed(transfer->user, size))
            return KEI_REPLY_STOPPED;
    }
    return KEI_REPLY_DONE;
}

static kei_reply explain_failed_open(const folder_backend *self, kei_remote_transfer *transfer,
                                     ke_status status)
{
    const kei_file_kind root = kei_file_stat(self->root, NULL);
    if (root == KEI_FILE_FOLDER || (root == KEI_FILE_MISSING && self->writable))
        return status == KE_ERR_NOT_FOUND ? KEI_REPLY_MISSING : KEI_REPLY_SKIPPED;
    if (root != KEI_FILE_UNKNOWN)
        kei_error_set(&transfer->cause, KE_ERR_IO, "there is no such folder");
    return KEI_REPLY_REFUSED;
}

static kei_reply look(const folder_backend *self, kei_remote_transfer *transfer, const char *path)
{
    kei_file file;
    kei_stamp stamp;
    const ke_status status = kei_file_open(&file, path, &stamp, &transfer->cause);
    if (status != KE_OK)
        return explain_failed_open(self, transfer, status);
    if (self->writable)
        kei_file_mark_used(&file, &stamp);
    kei_reply reply = KEI_REPLY_DONE;
    if (transfer->verb == KEI_VERB_GET) {
        transfer->size = stamp.size;
        reply = stamp.size > KEI_OBJECT_LIMIT ? kei_skip_large_object(transfer)
                                              : copy(transfer, &file, transfer->file);
    }
    kei_file_close(&file, NULL);
    return reply;
}

/* A root that we make is marked, so that no scan takes its objects for sources. */
static ke_status make_folder(const folder_backend *self, const char *folder, ke_error *err)
{
    const bool root_is_new = kei_file_stat(self->root, NULL) == KEI_FILE_MISSING;
    const ke_status status = kei_folder_make(folder, err);
    kei_path marker;
    if (status == KE_OK && root_is_new)
        kei_file_save(kei_path_join(&marker, self->root, KEI_MARKER_FILE), (ke_bytes){ 0 }, NULL);
    return status;
}

static kei_reply put(const folder_backend *self, kei_remote_transfer *transfer, const char *path)
{
    ke_error *cause = &transfer->cause;
    kei_path folder;
    kei_path_parent(&folder, path);
    kei_temp_file temp_file = { 0 };
    ke_status status = kei_temp_file_start(&temp_file, folder.text, cause);
    if (status == KE_ERR_NOT_FOUND && make_folder(self, folder.text, cause) == KE_OK)
        status = kei_temp_file_start(&temp_file, folder.text, cause);
    if (status != KE_OK)
        return KEI_REPLY_REFUSED;
    temp_file.file.path = path;
    kei_reply reply = copy(transfer, transfer->file, &temp_file.file);
    if (reply == KEI_REPLY_DONE && kei_temp_file_publish(&temp_file, path, cause) != KE_OK)
        reply = KEI_REPLY_BUSY;
    kei_temp_file_discard(&temp_file);
    return reply;
}

static kei_reply transfer_file(kei_backend *backend, kei_remote_transfer *transfer)
{
    const folder_backend *self = (const folder_backend *)backend;
    kei_path path;
    kei_path_join(&path, self->root, transfer->name);
    return transfer->verb == KEI_VERB_PUT ? put(self, transfer, path.text)
                                          : look(self, transfer, path.text);
}

static void close_folder(kei_backend *backend)
{
    free(backend);
}

kei_backend *kei_folder_backend(const kei_address *address, bool writable)
{
    folder_backend *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (folder_backend){ { transfer_file, close_folder }, address->root, writable };
    return &self->backend;
}
