/* Which assets the files of a ZIP stand for. A ZIP has only paths, so the rest follows from those,
 * as `ke-assets bundle --format zip` and `extract` spell them. */
#ifndef KE_RUNTIME_ZIP_ZIP_INDEX_H
#define KE_RUNTIME_ZIP_ZIP_INDEX_H

#include "runtime/assets/source.h"

/* Zero it and set `allocator`, add the files, and finish it. */
typedef struct kei_zip_index {
    const ke_allocator *allocator;
    struct kei_zip_file *files;
    struct kei_zip_key *keys;
    size_t key_count;
    size_t key_capacity;
    uint64_t stamp;
} kei_zip_index;

/* False without memory. `header` comes back as the item's `place`. */
bool kei_zip_index_add(kei_zip_index *index, const char *path, uint64_t header, uint64_t size);
void kei_zip_index_finish(kei_zip_index *index);
bool kei_zip_index_find(const kei_zip_index *index, ke_id id, const char *locale, kei_found *out);

/* As a source's `next`. A product comes under its asset's name, and not also under its path. */
bool kei_zip_index_next(const kei_zip_index *index, size_t *cursor, kei_found *out);

void kei_zip_index_free(kei_zip_index *index);

#endif
