#include "cooked/output.h"

#include "base/text.h"
#include "cooked/cooked.h"
#include "cooked/marker.h"
#include "cooked/store.h"
#include "formats/marker.h"
#include "os/folder.h"
#include "project/roles/own_output.h"

#include <string.h>

#define WATCH_LOCK_FILE ".ke-watch"

/* A web app's manifest.json, say, as against one of ours that is damaged or was reformatted. */
static bool is_other_manifest(const char *path)
{
    char start[256];
    return kei_file_peek(path, start, sizeof start) && *start == '{' && strstr(start, "\":") &&
           !strstr(start, "\"profile\"") && !strstr(start, "\"assets\"");
}

/* The state says that we have written both here, so then one that is damaged is still ours. */
static ke_status check_indexes(const char *folder, ke_error *err)
{
    kei_path path;
    if (kei_file_stat(kei_path_join(&path, folder, KEI_STATE_FILE), NULL) != KEI_FILE_MISSING &&
        !is_other_manifest(kei_path_join(&path, folder, KEI_MANIFEST_FILE)))
        return KE_OK;
    const ke_status status =
        kei_output_check(kei_path_join(&path, folder, KEB_CATALOG_FILE), KEI_OUTPUT_BUNDLE, err);
    kei_path_join(&path, folder, KEI_MANIFEST_FILE);
    return status == KE_OK ? kei_output_check(path.text, KEI_OUTPUT_MANIFEST, err) : status;
}

/* A folder with our catalog is ours even without the mark: tools that copy a folder often drop its
 * dot-files. In any other, a file that is named like a product is someone else's. */
static ke_status mark_output(const kei_config *config, const char *folder, kei_messages *notes,
                             ke_error *err)
{
    kei_path path;
    if (check_indexes(folder, err) != KE_OK)
        return KE_ERR_CONFIG;
    if (kei_is_marked(folder) ||
        kei_is_output(kei_path_join(&path, folder, KEB_CATALOG_FILE), KEI_OUTPUT_BUNDLE))
        return kei_marker_place(config, folder, err);
    const bool clashes = kei_store_find_any(folder, &path);
    const bool occupied = kei_holds_visible_files(folder);
    /* Another process may have marked it, and begun to fill it, in the meantime. */
    if (kei_is_marked(folder))
        return KE_OK;
    if (clashes)
        return kei_fail(err, KE_ERR_CONFIG,
                        "%s: ke-assets did not write this; choose another output folder",
                        path.text);
    const ke_status status = kei_marker_place(config, folder, err);
    if (status == KE_OK && occupied)
        kei_say(notes, (ke_message){ .path = folder },
                "the files that are here stay, but are no longer taken for sources; to undo that, "
                "delete " KEI_MARKER_FILE);
    return status;
}

/* `holding` says what the process that has the lock is doing. */
static ke_status await_lock(const kei_cooked_folder *output, kei_file *lock, const char *path,
                            const char *holding, kei_messages *notes, ke_error *err)
{
    int holder = 0;
    const ke_status status = kei_lock_take(lock, path, false, &holder, err);
    if (status != KE_ERR_BUSY)
        return status;
    const ke_message note = { .path = output->path.text };
    if (holder)
        kei_say(notes, note, "waiting for process %d, which is %s", holder, holding);
    else
        kei_say(notes, note, "waiting for another process, which is %s", holding);
    return kei_lock_take(lock, path, true, &holder, err);
}

ke_status kei_cooked_folder_lock(kei_cooked_folder *output, kei_messages *notes, ke_error *err)
{
    if (output->lock.path)
        return KE_OK;
    const char *path = kei_path_join(&output->lock_path, output->path.text, KEI_MARKER_FILE);
    return await_lock(output, &output->lock, path, "writing this folder", notes, err);
}

void kei_cooked_folder_unlock(kei_cooked_folder *output)
{
    kei_file_close(&output->lock, NULL);
}

static ke_status become_watch(kei_cooked_folder *output, kei_messages *notes, ke_error *err)
{
    kei_file file;
    if (kei_file_create(&file, output->watch_lock_path.text, NULL) == KE_OK)
        kei_file_close(&file, NULL);
    return await_lock(output, &output->watch_lock, output->watch_lock_path.text,
                      "watching this folder; stop it, or choose another -o", notes, err);
}

static bool is_watched(const kei_cooked_folder *output)
{
    kei_file lock = { 0 };
    int holder;
    const ke_status status =
        kei_lock_take(&lock, output->watch_lock_path.text, false, &holder, NULL);
    kei_file_close(&lock, NULL);
    return status == KE_ERR_BUSY;
}

ke_status kei_cooked_folder_claim(kei_cooked_folder *output, const kei_config *config,
                                  kei_messages *notes, ke_error *err)
{
    kei_path_join(&output->watch_lock_path, output->path.text, WATCH_LOCK_FILE);
    ke_status status = mark_output(config, output->path.text, notes, err);
    if (status == KE_OK && output->is_for_watch)
        status = become_watch(output, notes, err);
    if (status == KE_OK)
        status = kei_cooked_folder_lock(output, notes, err);
    if (status != KE_OK)
        return status;
    output->is_watched = !output->is_for_watch && is_watched(output);
    kei_folder_remove_temp_files(output->path.text);
    return KE_OK;
}

void kei_cooked_folder_release(kei_cooked_folder *output)
{
    kei_cooked_folder_unlock(output);
    kei_file_close(&output->watch_lock, NULL);
}
