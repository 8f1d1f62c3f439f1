#include "cache/cache.h"

#include "cooked/marker.h"
#include "os/folder.h"

#include <stdlib.h>

static const char *setting_from(const char *variable)
{
    const char *value = getenv(variable);
    return value && *value ? value : NULL;
}

bool kei_cache_folder(kei_path *out, const char *folder)
{
    const char *named = folder ? folder : setting_from("KE_ASSETS_CACHE");
    if (!named)
        return kei_path_of_user_cache(out, "ke-assets");
    kei_path_join(out, named, "");
    kei_path_normalise(out->text);
    return out->text[0] != '\0';
}

ke_status kei_cache_open(kei_cache *cache, const kei_config *config, const char *folder,
                         ke_error *err)
{
    cache->usable = false;
    if (!kei_cache_folder(&cache->folder, folder))
        return kei_fail(err, KE_ERR_NOT_FOUND, "there is no home folder; set KE_ASSETS_CACHE");
    const ke_status status =
        cache->read_only ? KE_OK : kei_marker_place(config, cache->folder.text, err);
    cache->usable = status == KE_OK;
    return status;
}

const char *kei_cache_path(const kei_cache *cache, ke_hash key, kei_path *out)
{
    return kei_path_join(out, cache->folder.text, kei_object_name_of(key).text);
}

ke_status kei_cache_get(const kei_cache *cache, ke_hash key, kei_arena *arena, kei_entry *entry)
{
    *entry = (kei_entry){ 0 };
    kei_path path;
    kei_stamp stamp;
    if (!cache->usable ||
        kei_file_open(&entry->file, kei_cache_path(cache, key, &path), &stamp, NULL) != KE_OK)
        return KE_ERR_NOT_FOUND;
    entry->file.path = cache->folder.text;
    if (kei_entry_load(entry, key, arena) && !entry->record->failed) {
        kei_file_mark_used(&entry->file, &stamp);
        return KE_OK;
    }
    kei_entry_close(entry);
    return KE_ERR_CORRUPT;
}

static ke_status fail(const kei_cache *cache, const ke_error *cause)
{
    cache->on_failure(cache->user, cause);
    return KE_ERR_IO;
}

ke_status kei_cache_temp_file(const kei_cache *cache, ke_hash key, kei_temp_file *temp_file)
{
    if (!cache->usable || cache->read_only)
        return KE_ERR_IO;
    kei_path folder;
    ke_error err;
    kei_path_parent(&folder, kei_cache_path(cache, key, &folder));
    ke_status status = kei_temp_file_start(temp_file, folder.text, &err);
    if (status == KE_ERR_NOT_FOUND && kei_folder_make(folder.text, &err) == KE_OK)
        status = kei_temp_file_start(temp_file, folder.text, &err);
    if (status != KE_OK)
        return fail(cache, &err);
    temp_file->file.path = cache->folder.text;
    return KE_OK;
}

ke_status kei_cache_keep(const kei_cache *cache, ke_hash key, kei_temp_file *temp_file)
{
    if (!temp_file->path.text[0])
        return KE_OK;
    kei_path path;
    ke_error err;
    if (kei_file_rename(temp_file->path.text, kei_cache_path(cache, key, &path), &err) != KE_OK)
        return fail(cache, &err);
    temp_file->path.text[0] = '\0';
    return KE_OK;
}

void kei_cache_forget(const kei_cache *cache, ke_hash key)
{
    kei_path path;
    if (cache->usable)
        kei_file_remove(kei_cache_path(cache, key, &path), NULL);
}

static bool download(const kei_cache *cache, ke_hash key, kei_temp_file *temp_file)
{
    return (kei_cache_temp_file(cache, key, temp_file) == KE_OK ||
            kei_file_create_in_memory(&temp_file->file, NULL) == KE_OK) &&
           kei_remote_get(cache->remote, key, &temp_file->file);
}

bool kei_cache_fetch(const kei_cache *cache, ke_hash key, kei_arena *arena, kei_entry *entry)
{
    *entry = (kei_entry){ 0 };
    kei_temp_file temp_file = { 0 };
    if (!cache->remote || !download(cache, key, &temp_file)) {
        kei_temp_file_discard(&temp_file);
        return false;
    }
    entry->file = temp_file.file;
    temp_file.file.path = NULL;
    const bool good =
        kei_entry_load(entry, key, arena) && !entry->record->failed && kei_entry_is_intact(entry);
    if (good) {
        kei_cache_keep(cache, key, &temp_file);
    } else {
        kei_remote_note_damage(cache->remote, key);
        kei_entry_close(entry);
    }
    kei_temp_file_discard(&temp_file);
    return good;
}

void kei_cache_share(const kei_cache *cache, ke_hash key, bool is_new)
{
    kei_path path;
    if (cache->remote)
        kei_remote_put(cache->remote, key, kei_cache_path(cache, key, &path), is_new);
}
