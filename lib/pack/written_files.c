#include "pack/written_files.h"

#include "base/hash.h"
#include "base/text.h"
#include "formats/bundle_state.h"
#include "runtime/bytes.h"
#include "runtime/error.h"

static uint64_t name_key(const char *name)
{
    return XXH3_64bits(name, strlen(name));
}

/* We never write a name with a part that is empty or starts with a dot. */
static bool stays_within(const char *name)
{
    return name[0] != '\0' && name[0] != '/' && name[0] != '.' && !strstr(name, "/.");
}

static bool read_line(kei_reader *in, kei_written_file *line)
{
    const uint8_t *hashes = kei_read_bytes(in, 2 * sizeof(ke_hash));
    line->stamp.size = kei_read_u64(in);
    line->stamp.modified = (int64_t)kei_read_u64(in);
    line->stamp.changed = (int64_t)kei_read_u64(in);
    line->stamp.inode = kei_read_u64(in);
    line->name = (const char *)kei_read_bytes(in, strnlen((const char *)in->at, in->left) + 1);
    if (!hashes || !line->name)
        return false;
    memcpy(&line->key, hashes, sizeof line->key);
    memcpy(&line->build, hashes + sizeof line->key, sizeof line->build);
    return stays_within(line->name);
}

void kei_written_files_load(kei_written_files *written, kei_arena *arena, const char *path)
{
    *written = (kei_written_files){ 0 };
    ke_bytes file;
    if (kei_file_load(arena, path, &file, NULL) != KE_OK ||
        file.size < strlen(KEB_WRITTEN_FILES_MAGIC) + sizeof(ke_hash) ||
        memcmp(file.data, KEB_WRITTEN_FILES_MAGIC, strlen(KEB_WRITTEN_FILES_MAGIC)) != 0)
        return;
    file.size -= sizeof(ke_hash);
    const ke_hash hash = kei_hash_of(file.data, file.size);
    if (memcmp(&hash, file.data + file.size, sizeof hash) != 0)
        return;

    kei_reader in = kei_reader_from(file);
    kei_read_bytes(&in, strlen(KEB_WRITTEN_FILES_MAGIC));
    for (kei_written_file line; in.left > 0 && read_line(&in, &line);)
        kei_written_files_add(written, &line);
}

kei_written_file *kei_written_files_find(const kei_written_files *written, const char *name)
{
    const uint32_t index = kei_table_get(&written->by_name, name_key(name));
    if (index >= kei_written_files_count(written) ||
        strcmp(kei_written_files_at(written, index)->name, name) != 0)
        return NULL;
    return kei_written_files_at(written, index);
}

void kei_written_files_add(kei_written_files *written, const kei_written_file *line)
{
    const uint32_t index = (uint32_t)kei_written_files_count(written);
    if (kei_table_add(&written->by_name, name_key(line->name), index) == KEI_ABSENT)
        KEI_PUSH(&written->lines, *line);
}

bool kei_written_files_vouches(const kei_written_file *line, ke_hash key, const char *path)
{
    kei_stamp stamp;
    return line && kei_hash_equal(line->key, key) &&
           kei_file_stat(path, &stamp) == KEI_FILE_REGULAR && kei_stamp_equal(&stamp, &line->stamp);
}

void kei_written_files_stamp(kei_written_file *line, const char *path)
{
    if (kei_file_stat(path, &line->stamp) != KEI_FILE_REGULAR || !kei_stamp_stabilise(&line->stamp))
        line->stamp = (kei_stamp){ 0 };
}

static void append_line(kei_buffer *out, const kei_written_file *line)
{
    KEI_PUSH(out, line->key);
    KEI_PUSH(out, line->build);
    kei_buffer_u64(out, line->stamp.size);
    kei_buffer_u64(out, (uint64_t)line->stamp.modified);
    kei_buffer_u64(out, (uint64_t)line->stamp.changed);
    kei_buffer_u64(out, line->stamp.inode);
    kei_buffer_terminated(out, line->name);
}

ke_status kei_written_files_save(const kei_written_files *written, const kei_written_files *others,
                                 const char *path, ke_error *err)
{
    kei_buffer out = { 0 };
    kei_buffer_text(&out, KEB_WRITTEN_FILES_MAGIC);
    for (size_t i = 0; i < kei_written_files_count(written); i++)
        append_line(&out, kei_written_files_at(written, i));
    for (size_t i = 0; others && i < kei_written_files_count(others); i++) {
        if (!kei_written_files_find(written, kei_written_files_at(others, i)->name))
            append_line(&out, kei_written_files_at(others, i));
    }
    const ke_hash hash = kei_hash_of(out.data, out.size);
    KEI_PUSH(&out, hash);

    const bool failed = out.failed || written->lines.failed || written->by_name.failed;
    const ke_status status =
        failed ? kei_fail_memory(err) : kei_file_save(path, kei_buffer_bytes(&out), err);
    kei_buffer_free(&out);
    return status;
}

void kei_written_files_free(kei_written_files *written)
{
    kei_buffer_free(&written->lines);
    kei_table_free(&written->by_name);
}
