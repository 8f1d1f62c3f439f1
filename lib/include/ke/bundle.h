/* Reads assets from a bundle, from a patch over one, or from a cooked folder.
 *
 *     ke_error err;
 *     ke_entry entry;
 *     ke_bundle *bundle = ke_bundle_open("assets.keb", NULL, &err);
 *     if (bundle && ke_bundle_find(bundle, ke_id_of("levels/1.txt"), &entry, &err) == KE_OK) {
 *         void *level = malloc(entry.size);
 *         if (ke_bundle_read(bundle, &entry, 0, level, entry.size, &err) == KE_OK)
 *             play(level, entry.size);
 *     }
 *     ke_bundle_close(bundle);
 *
 * Link the pkg-config module ke-runtime, or -lke-runtime -lzstd -lxxhash -lpthread.
 *
 * An open bundle may be used from any number of threads. It trusts no byte of its file: each part
 * is checked when it is used, and damage is KE_ERR_CORRUPT, never KE_ERR_NOT_FOUND. Only opening
 * and reading allocate. Strings and bytes that a bundle hands out live until it is closed. */
#ifndef KE_BUNDLE_H
#define KE_BUNDLE_H

#include <ke/core.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ke_bundle ke_bundle;

/* What opens signed and encrypted bundles. <ke/seal.h> makes one. Since 0.2. */
typedef struct ke_keys ke_keys;

/* Opening ------------------------------------------------------------------------------------- */

enum {
    /* Reads the file instead of mapping it: for network drives, where a mapping can fault. */
    KE_BUNDLE_PREAD = 1 << 0,
    /* Opens a patch that was given no base, to see which it needs. It then holds only the entries
     * that it adds or changes, and reading one that borrows from the base is KE_ERR_MISMATCH. */
    KE_BUNDLE_PATCH_ALONE = 1 << 1,
    /* Opens a cooked folder's catalog from `memory` or `io`. It finds and describes entries, and
     * reading one is KE_ERR_UNSUPPORTED: fetch its file yourself. Since 0.2. */
    KE_BUNDLE_CATALOG_ALONE = 1 << 2
};

typedef struct ke_bundle_desc {
    size_t struct_size;
    const ke_allocator *allocator; /* copied; default: malloc and free */
    ke_bytes memory;               /* the bundle itself, which must outlive the ke_bundle */
    const ke_io *io;               /* copied */
    /* What a patch is mounted over; it may be patched itself, and must outlive the patch. Any but
     * the build that the patch was made from is KE_ERR_MISMATCH. */
    const ke_bundle *base;
    size_t cache_size; /* bytes kept of chunks that were read in part; default 8 MiB */
    uint64_t flags;
    /* For a sealed bundle, which they must outlive. A patch needs a public key if its base had one,
     * and only then. Since 0.2. */
    const ke_keys *keys;
} ke_bundle_desc;

/* `path`, in UTF-8, is a bundle, a patch or a cooked folder. With `memory` or `io` it only names
 * the bundle in messages, and may be NULL. `desc` may be NULL. The cost does not grow with the
 * number of entries. A file that is no bundle is KE_ERR_FORMAT. */
KE_API ke_bundle *ke_bundle_open(const char *path, const ke_bundle_desc *desc, ke_error *err);

/* Harmless on NULL. No other thread may still be using the bundle. */
KE_API void ke_bundle_close(ke_bundle *bundle);

/* Entries ------------------------------------------------------------------------------------- */

enum {
    KE_ENTRY_STREAMED = 1 << 0, /* meant to be read in pieces */
    KE_ENTRY_CRITICAL = 1 << 1,
    KE_ENTRY_DECLARED = 1 << 2, /* by a line of assets.ad */
    KE_ENTRY_ROOT = 1 << 3,     /* matched by its bundle's `roots` */
    KE_ENTRY_STALE = 1 << 4,    /* the last good product of a source that now fails */
    KE_ENTRY_IN_PLACE = 1 << 5  /* ke_bundle_view can give it */
};

typedef struct ke_entry {
    ke_id id;
    uint64_t size;
    uint32_t index; /* as ke_bundle_entry counts */
    uint32_t flags;
    uint64_t reserved[5];
} ke_entry;

KE_API size_t ke_bundle_count(const ke_bundle *bundle);

/* Entries are in the order of their bytes, which is the fastest to read them in. */
KE_API ke_status ke_bundle_entry(const ke_bundle *bundle, size_t index, ke_entry *out,
                                 ke_error *err);

KE_API ke_status ke_bundle_find(const ke_bundle *bundle, ke_id id, ke_entry *out, ke_error *err);

/* By the identity that survives a rename. `sub_id` 0 is a source's main product. */
KE_API ke_status ke_bundle_find_uuid(const ke_bundle *bundle, const ke_uuid *uuid, uint32_t sub_id,
                                     ke_entry *out, ke_error *err);

typedef struct ke_entry_info {
    const char *name;      /* NULL where names were stripped */
    const char *type;      /* "texture" */
    const char *extension; /* of its format, without the dot */
    const char *locale;    /* of a locale variant; else NULL */
    ke_id base_id;         /* what a locale variant stands in for; else 0 */
    ke_bytes meta;         /* what its cooker tells without loading it; not aligned */
    ke_hash hash;
    ke_uuid uuid;
    uint32_t sub_id;
    uint32_t dependency_count;
    uint64_t reserved[8];
} ke_entry_info;

KE_API ke_status ke_bundle_describe_entry(const ke_bundle *bundle, const ke_entry *entry,
                                          ke_entry_info *out, ke_error *err);

typedef struct ke_dependency {
    ke_id id; /* it may be in a bundle that this one needs, or have only locale variants */
    ke_load_mode load;
    uint32_t reserved[5];
} ke_dependency;

KE_API ke_status ke_bundle_dependency_at(const ke_bundle *bundle, const ke_entry *entry,
                                         size_t index, ke_dependency *out, ke_error *err);

/* Reading ------------------------------------------------------------------------------------- */

/* Reads `size` bytes from `offset` within an entry, decoding only the chunks that hold them. A
 * range past its end is KE_ERR_ARGUMENT. After a failure the contents of `dst` mean nothing. */
KE_API ke_status ke_bundle_read(const ke_bundle *bundle, const ke_entry *entry, uint64_t offset,
                                void *dst, size_t size, ke_error *err);

/* Checks an entry and gives it where it lies, aligned to 16, without a copy. KE_ERR_UNSUPPORTED
 * unless it has KE_ENTRY_IN_PLACE: stored as it is, in a bundle that is mapped or in memory,
 * and not sealed. */
KE_API ke_status ke_bundle_view(const ke_bundle *bundle, const ke_entry *entry, ke_bytes *out,
                                ke_error *err);

/* Fetching ahead ------------------------------------------------------------------------------ */

/* For a ke_io that cannot wait, as in a browser. Its `read` gives KE_ERR_BUSY for bytes that have
 * not arrived, and the call that failed can be made again. These two tell what it will be asked
 * for. They are KE_ERR_UNSUPPORTED for a cooked folder or a sealed bundle. Since 0.2. */

/* A range of a file that is read in one piece. */
typedef struct ke_extent {
    uint64_t offset;
    uint64_t size;
    uint64_t checksum;     /* XXH3-64 of those bytes, so a key to keep them by between builds */
    uint64_t entry_end;    /* it serves the entry's bytes from the last such end up to this one */
    const ke_bundle *file; /* the bundle itself or, under a patch, one of its bases */
    uint64_t reserved[4];
} ke_extent;

typedef void ke_extent_fn(void *user, const ke_extent *extent);

/* Visits the extents that reading a range of an entry needs, in order. Small entries share one.
 * Under a patch, several may have the same `entry_end`, and finding them may read one. */
KE_API ke_status ke_bundle_locate(const ke_bundle *bundle, const ke_entry *entry, uint64_t offset,
                                  uint64_t size, ke_extent_fn *visit, void *user, ke_error *err);

/* The extents of this file's own index, in their order. KE_ERR_NOT_FOUND past the last. */
KE_API ke_status ke_bundle_locate_index(const ke_bundle *bundle, size_t index, ke_extent *out,
                                        ke_error *err);

/* Locales ------------------------------------------------------------------------------------- */

/* Locale tags are compared without regard to case, and `_` is `-`. */

#define KE_LOCALE_CHAIN_LIMIT 8

typedef struct ke_locale_chain {
    const char *tags[KE_LOCALE_CHAIN_LIMIT];
    size_t count;
    uint64_t reserved[3];
} ke_locale_chain;

/* The project's locales to try for `locale`, best first: itself, its configured override, its
 * language, and the default. A NULL `locale` gives the default alone. */
KE_API ke_status ke_bundle_locale_chain(const ke_bundle *bundle, const char *locale,
                                        ke_locale_chain *out, ke_error *err);

/* The variant of `id` for exactly this locale. With the chain, it searches several bundles. */
KE_API ke_status ke_bundle_find_variant(const ke_bundle *bundle, ke_id id, const char *locale,
                                        ke_entry *out, ke_error *err);

/* The first variant along the chain, or else the plain asset. */
KE_API ke_status ke_bundle_find_localized(const ke_bundle *bundle, ke_id id, const char *locale,
                                          ke_entry *out, ke_error *err);

/* Sets of bundles ----------------------------------------------------------------------------- */

typedef enum ke_bundle_kind {
    KE_BUNDLE_KIND_PLAIN = 0,
    KE_BUNDLE_KIND_FOLDER = 1,
    KE_BUNDLE_KIND_PATCH = 2
} ke_bundle_kind;

typedef struct ke_bundle_info {
    const char *name; /* "forest" for forest.keb and for its patch; "" for a cooked folder */
    const char *profile;
    ke_hash build;      /* follows from all its contents; a patch has that of its result */
    ke_hash base_build; /* of a patch: what it must be mounted over */
    uint64_t file_size;
    ke_bundle_kind kind;
    uint32_t need_count;
    uint64_t reserved[8];
} ke_bundle_info;

KE_API ke_status ke_bundle_describe(const ke_bundle *bundle, ke_bundle_info *out, ke_error *err);

/* A bundle that must be loaded with this one. */
typedef struct ke_bundle_need {
    const char *name;
    ke_hash build; /* the one that this was made with; zero in a DLC */
    uint64_t reserved[4];
} ke_bundle_need;

KE_API ke_status ke_bundle_need_at(const ke_bundle *bundle, size_t index, ke_bundle_need *out,
                                   ke_error *err);

/* KE_ERR_MISMATCH where either bundle needs an asset from the other, and that build of it has none.
 * Where the asset could be in a third bundle, as any of a DLC's could, it gives KE_OK. */
KE_API ke_status ke_bundle_check_pair(const ke_bundle *a, const ke_bundle *b, ke_error *err);

#ifdef __cplusplus
}
#endif
#endif
