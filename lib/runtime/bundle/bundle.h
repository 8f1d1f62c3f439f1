/* An open bundle, and checked access to its index. */
#ifndef KE_RUNTIME_BUNDLE_BUNDLE_H
#define KE_RUNTIME_BUNDLE_BUNDLE_H

#include <ke/bundle.h>

#include "formats/bundle.h"
#include "formats/seal.h"
#include "runtime/bytes.h"
#include "runtime/error.h"
#include "runtime/platform.h"

typedef struct kei_section {
    uint64_t offset;
    uint64_t size;
} kei_section;

/* What changes while a bundle is read. `lock` guards all of it. */
typedef struct kei_bundle_state {
    kei_mutex lock;
    struct kei_decoder *idle_decoders;
    struct kei_cached_chunk **cache; /* made on first use */
    size_t cached_bytes;
    size_t next_victim;
    atomic_uint *checked_files; /* of a cooked folder, a bit for each; made on first use */
} kei_bundle_state;

/* All that the core knows of keys, so that only a game that makes some links libsodium. */
struct ke_keys {
    /* Checks the header, and puts the bytes within the envelope behind the bundle's `io`. */
    ke_status (*unseal)(ke_bundle *bundle, const keb_seal_header *header, ke_error *err);
    bool has_public_key;
};

static inline bool kei_wants_signature(const ke_keys *keys)
{
    return keys && keys->has_public_key;
}

#define kei_fail_unsigned(err) \
    kei_fail((err), KE_ERR_MISMATCH, "it is not signed, and a signature is required")

/* As a DLC's needs of its base do. */
static inline bool kei_takes_any_build(const ke_bundle_need *need)
{
    static const ke_hash none = { { 0 } };
    return memcmp(&need->build, &none, sizeof none) == 0;
}

struct ke_bundle {
    ke_allocator allocator;
    size_t allocated_size;
    const char *path;   /* for messages; of a cooked folder, its catalog's */
    size_t folder_size; /* how much of `path` names its folder, with the slash */
    bool lacks_files;   /* it is a catalog without its folder */
    const ke_bundle *base;

    /* The bytes are in memory, or else behind `io`, or else in `file`. */
    const uint8_t *memory;
    bool mapped;
    ke_io io;
    kei_os_file file;
    uint64_t file_size; /* without the envelope of a sealed one */
    const ke_keys *keys;
    uint64_t seal_size;
    uint32_t seal_flags;

    ke_bundle_kind kind;
    ke_hash build;
    ke_hash base_build;
    uint32_t header_size;
    uint32_t row_count; /* the entries in this file */
    uint32_t count;     /* those, and what a patch keeps of its base */
    uint64_t salt;
    uint64_t index_offset;
    uint64_t index_size;
    kei_section sections[KEB_SECTION_COUNT];

    const uint8_t *index;
    uint8_t *index_copy; /* where there is no `memory`: filled a page at a time */
    atomic_uint *checked_pages;
    size_t cache_size;
    kei_bundle_state *state;
};

static inline uint64_t kei_page_count(uint64_t index_size)
{
    return index_size / KEB_PAGE_SIZE + (index_size % KEB_PAGE_SIZE != 0);
}

static inline uint64_t kei_bit_set_size(uint64_t bits)
{
    return (bits / 32 + 1) * sizeof(atomic_uint);
}

static inline bool kei_bundle_can_view(const ke_bundle *bundle)
{
    return bundle->kind != KE_BUNDLE_KIND_FOLDER && bundle->memory &&
           (uintptr_t)bundle->memory % KEB_ALIGNMENT == 0;
}

/* Copies unchecked bytes out of the file. */
ke_status kei_bundle_fetch(const ke_bundle *bundle, uint64_t offset, void *dst, size_t size,
                           ke_error *err);

/* Lets go of the memory, `io` or file. */
void kei_bundle_close_source(ke_bundle *bundle);

/* Queries ------------------------------------------------------------------------------------- */

/* A series of looks at one file's index. After the first failure they give zeros, so a caller
 * checks `status` once, before it acts. Messages get the path in kei_query_finish. */
typedef struct kei_query {
    const ke_bundle *bundle;
    ke_error *err;
    ke_status status;
} kei_query;

/* Records a failure, unless there has been one. */
void kei_query_fail(kei_query *query, ke_status status, const char *cause);

/* Fails as a damaged index unless `sound`. Gives whether the query still stands. */
bool kei_query_expect(kei_query *query, bool sound);

ke_status kei_query_finish(const kei_query *query);

/* Checks one page of the index, and in doing so loads it. */
ke_status kei_bundle_check_page(const ke_bundle *bundle, uint64_t page, ke_error *err);

uint64_t kei_record_count(const ke_bundle *bundle, keb_section_kind section);

/* Never NULL. */
const void *kei_query_record(kei_query *query, keb_section_kind section, uint64_t index);

/* An item of a list; empty where the file lacks that section. */
ke_bytes kei_query_item(kei_query *query, keb_section_kind list, uint64_t index);

/* An item that is a string; NULL where it is empty or missing. */
const char *kei_query_string(kei_query *query, keb_section_kind list, uint64_t index);

/* Likewise from the list of texts, but never NULL. */
const char *kei_query_text(kei_query *query, uint64_t index);

#define KEI_NO_ENTRY UINT32_MAX

/* The row whose record has `key`, by way of one of the three hash tables; or KEI_NO_ENTRY. */
uint32_t kei_query_table(kei_query *query, keb_section_kind table, const void *key);

/* Entries through patches --------------------------------------------------------------------- */

/* A row counts the entries of one file, and an index those of a bundle as it is mounted. */

/* Moves the query to the file that holds the entry with this index, and gives its row there. */
uint32_t kei_query_descend(kei_query *query, uint32_t index);

/* Likewise, for an entry from the caller, which is checked to be of this bundle. */
uint32_t kei_query_row_of(kei_query *query, const ke_entry *entry);

/* The index of the entry with `key`, in this file or kept from its base; or KEI_NO_ENTRY. */
uint32_t kei_query_search(kei_query *query, keb_section_kind table, const void *key);

/* Searches, and fills `out`. KE_ERR_NOT_FOUND leaves `err` for the caller to fill. */
ke_status kei_bundle_find_key(const ke_bundle *bundle, keb_section_kind table, const void *key,
                              ke_entry *out, ke_error *err);

#endif
