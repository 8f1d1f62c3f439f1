/* The files that we wrote to a folder. It is what lets a run leave alone those that are up to
 * date, and delete those that are no longer wanted, and no others. */
#ifndef KE_PACK_WRITTEN_FILES_H
#define KE_PACK_WRITTEN_FILES_H

#include "base/buffer.h"
#include "base/table.h"
#include "os/file.h"

typedef struct kei_written_file {
    const char *name; /* a relative path that stays within the folder */
    ke_hash key;      /* of all that the file's bytes follow from */
    ke_hash build;    /* of a bundle */
    kei_stamp stamp;  /* zero while the file is about to be written */
} kei_written_file;

/* A zeroed list is empty. */
typedef struct kei_written_files {
    kei_buffer lines;
    kei_table by_name;
} kei_written_files;

/* One that is missing or damaged is empty. The names live in `arena`. */
void kei_written_files_load(kei_written_files *written, kei_arena *arena, const char *path);

/* The line lives until the next is added. */
kei_written_file *kei_written_files_find(const kei_written_files *written, const char *name);

/* Does nothing where the list has that name. The name is not copied. */
void kei_written_files_add(kei_written_files *written, const kei_written_file *line);

static inline size_t kei_written_files_count(const kei_written_files *written)
{
    return KEI_LENGTH(&written->lines, kei_written_file);
}

static inline kei_written_file *kei_written_files_at(const kei_written_files *written, size_t index)
{
    return &KEI_ITEMS(&written->lines, kei_written_file)[index];
}

/* Whether the file at `path` was made from `key`, and has not been touched since. */
bool kei_written_files_vouches(const kei_written_file *line, ke_hash key, const char *path);

/* Takes the stamp of a file that has just been written. */
void kei_written_files_stamp(kei_written_file *line, const char *path);

/* Saves the lines of `written`, and those of `others` (which may be NULL) that it lacks. */
ke_status kei_written_files_save(const kei_written_files *written, const kei_written_files *others,
                                 const char *path, ke_error *err);

void kei_written_files_free(kei_written_files *written);

#endif
