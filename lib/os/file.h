/* Files. Every error names the path and the system's cause; a missing one is KE_ERR_NOT_FOUND.
 *
 * Avoid replacing or removing a file that we have open or mapped: Windows may need two steps for
 * the first, and may leave a temporary file behind. */
#ifndef KE_OS_FILE_H
#define KE_OS_FILE_H

#include "base/arena.h"
#include "formats/stamp.h"
#include "os/handle.h"
#include "os/path.h"

/* An open file or folder. */
typedef struct kei_file {
    kei_handle handle;
    const char *path; /* the caller's, which must outlive it; NULL while closed */
} kei_file;

/* Stamps -------------------------------------------------------------------------------------- */

typedef enum kei_file_kind {
    KEI_FILE_MISSING,
    KEI_FILE_REGULAR,
    KEI_FILE_FOLDER,
    KEI_FILE_LINK,
    KEI_FILE_SPECIAL,
    KEI_FILE_UNKNOWN, /* a listing did not say, or the system refused to */
} kei_file_kind;

/* Follows links. `stamp` may be NULL. */
kei_file_kind kei_file_stat(const char *path, kei_stamp *stamp);

/* These two do not follow a last link. For the second, `path` starts at `folder`, unless that is
 * NULL. */
kei_file_kind kei_file_stat_link(const char *path, kei_stamp *stamp);
kei_file_kind kei_file_stat_in(const kei_file *folder, const char *path, kei_stamp *stamp);

bool kei_stamp_equal(const kei_stamp *a, const kei_stamp *b);
bool kei_file_has_stamp(const char *folder, const char *name, const kei_stamp *expected);

/* Whether any later change to the file must give another stamp. That is not so within the clock
 * tick of its last change; where ticks are short, this waits one out. Call it before reading. */
bool kei_stamp_stabilise(const kei_stamp *stamp);

/* Now, on the clock of stamps, which lags behind the system's. */
int64_t kei_file_clock(void);

/* Whether the file changed after that time. A time still to come is from another clock. */
bool kei_stamp_is_since(const kei_stamp *stamp, int64_t time);

/* Open files ---------------------------------------------------------------------------------- */

/* Opens a regular file to read; never blocks on a FIFO. `stamp` may be NULL. */
ke_status kei_file_open(kei_file *file, const char *path, kei_stamp *stamp, ke_error *err);

/* Opens an existing file of ours to write, and follows no last link. */
ke_status kei_file_open_to_write(kei_file *file, const char *path, ke_error *err);

/* Creates a file to read and write. KE_ERR_BUSY where something has that name. */
ke_status kei_file_create(kei_file *file, const char *path, ke_error *err);

/* The same, to write, and for its owner's eyes only. */
ke_status kei_file_create_secret(kei_file *file, const char *path, ke_error *err);

/* A nameless file in memory, which can be handed to another process. */
ke_status kei_file_create_in_memory(kei_file *file, ke_error *err);

/* All of `size` bytes, or an error. kei_file_write is for a file that has so far been written only
 * from start to end. */
ke_status kei_file_read_at(const kei_file *file, uint64_t offset, void *data, size_t size,
                           ke_error *err);
ke_status kei_file_write(const kei_file *file, const void *data, size_t size, ke_error *err);
ke_status kei_file_write_at(const kei_file *file, uint64_t offset, const void *data, size_t size,
                            ke_error *err);

/* Makes `to` share all of `from`'s blocks, where the file system can. */
bool kei_file_clone(const kei_file *to, const kei_file *from);

ke_status kei_file_stamp(const kei_file *file, kei_stamp *stamp, ke_error *err);

/* Makes one file's bytes durable; and starts on a range of them early, without waiting. */
ke_status kei_file_sync(const kei_file *file, ke_error *err);
void kei_file_start_writeback(const kei_file *file, uint64_t offset, uint64_t size);

/* Does nothing where `from` is missing. */
void kei_file_copy_permissions(const kei_file *to, const char *from);

/* Sets a file's time to now. */
void kei_file_touch(const char *path);

/* Sets a cache file's time to now, unless it is recent, so that the least used can go first. */
void kei_file_mark_used(const kei_file *file, const kei_stamp *stamp);

/* Harmless on a closed or zeroed file. Some file systems report a failed write only here. */
ke_status kei_file_close(kei_file *file, ke_error *err);

/* Whole files --------------------------------------------------------------------------------- */

#define KEI_FILE_PADDING 64

/* The bytes are followed by KEI_FILE_PADDING zeros. */
ke_status kei_file_load(kei_arena *arena, const char *path, ke_bytes *out, ke_error *err);

/* Only for files of ours, which are replaced but never cut: a mapping of a cut file faults. */
ke_status kei_file_map(const char *path, ke_bytes *out, ke_error *err);
ke_status kei_file_map_open(const kei_file *file, ke_bytes *out, ke_error *err);

/* Maps `size` bytes and KEI_FILE_PADDING zeros, for a process that can afford to fault. */
bool kei_file_map_padded(const kei_file *file, size_t size, ke_bytes *out);

void kei_file_unmap(ke_bytes *mapping);

/* Whether the file exists and holds exactly these bytes. */
bool kei_file_holds(const char *path, ke_bytes bytes);

/* The first bytes of a file, as a string in `start`. False unless it is a regular file with some,
 * and so one that a save would destroy. */
bool kei_file_peek(const char *path, char *start, size_t size);

/* Replaces a file in one step, and leaves it alone where it already holds `bytes`. No sync. */
ke_status kei_file_save(const char *path, ke_bytes bytes, ke_error *err);

/* The same for a user's own file, which a power cut must not empty. */
ke_status kei_file_save_durably(const char *path, ke_bytes bytes, ke_error *err);

/* Whether two files exist and hold the same bytes. */
bool kei_files_are_equal(const char *a, const char *b);

/* The hash of the first `size` bytes. Where `copy` is not NULL, they are also written to it. */
ke_status kei_file_hash(const kei_file *file, uint64_t size, const kei_file *copy, ke_hash *out,
                        ke_error *err);

/* The same for all of the file at `path`. False where it cannot be read. */
bool kei_file_hash_whole(const char *path, ke_hash *out);
bool kei_file_has_hash(const char *path, ke_hash hash);

ke_status kei_file_rename(const char *from, const char *to, ke_error *err);

/* A hard link. KE_ERR_UNSUPPORTED where the file system makes none, or none for this file. */
ke_status kei_file_link(const char *from, const char *to, ke_error *err);

ke_status kei_file_link_symbolically(const char *target, const char *link, ke_error *err);

/* A file that is already gone is no error. */
ke_status kei_file_remove(const char *path, ke_error *err);

/* Temporary files ----------------------------------------------------------------------------- */

#define KEI_TEMP_FILE_PREFIX ".ke-draft-"

/* A hidden file that takes its real name in one step, once it is whole. Do not copy the struct. */
typedef struct kei_temp_file {
    kei_file file;
    kei_path path;
} kei_temp_file;

/* `folder` must be on the file system of the final name. */
ke_status kei_temp_file_start(kei_temp_file *temp_file, const char *folder, ke_error *err);

/* The same, beside `path`. Errors name `path`, which must outlive the temporary file. */
ke_status kei_temp_file_start_for(kei_temp_file *temp_file, const char *path, ke_error *err);

/* Removes those that a killed run started for `path`, and none that is for another file. */
void kei_temp_files_remove_for(const char *path);

/* Starts a temporary file beside `path`, with that file's mode and these bytes, and leaves it open;
 * or else discards it. Errors name `path`, which must outlive the temporary file. */
ke_status kei_temp_file_write(kei_temp_file *temp_file, const char *path, ke_bytes bytes,
                              ke_error *err);

/* Closes and renames it, or else discards it. */
ke_status kei_temp_file_publish(kei_temp_file *temp_file, const char *path, ke_error *err);

/* Harmless on a zeroed or published temporary file. */
void kei_temp_file_discard(kei_temp_file *temp_file);

/* How many files this process may have open at once. */
size_t kei_open_file_limit(void);

#endif
