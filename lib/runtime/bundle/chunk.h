/* Chunks: where an entry's are, and getting their bytes back. */
#ifndef KE_RUNTIME_BUNDLE_CHUNK_H
#define KE_RUNTIME_BUNDLE_CHUNK_H

#include "runtime/bundle/bundle.h"

typedef struct kei_chunk {
    uint64_t offset;
    uint64_t checksum;
    uint32_t number;
    uint32_t stored_size;
    uint32_t size;
    uint32_t parameter;
    uint8_t codec;
    uint8_t filter;
} kei_chunk;

/* A chunk's record, checked to be within the file and within the limits. */
kei_chunk kei_query_chunk(kei_query *query, uint32_t number);

/* The part of an entry that lies in one chunk. */
typedef struct kei_part {
    kei_chunk chunk;
    uint64_t start;       /* in the entry */
    uint32_t chunk_start; /* in the chunk */
    uint32_t size;
} kei_part;

/* The part that holds the entry's byte at `offset`, which must be below its size. */
kei_part kei_query_part(kei_query *query, const keb_entry *entry, uint64_t offset);

/* Where a stored part's entry would start in the file, if it lay there in one piece. */
static inline uint64_t kei_part_origin(const kei_part *part)
{
    return part->chunk.offset + part->chunk_start - part->start;
}

/* What every part of an entry that is in place must meet. `origin` is that of its first. */
static inline bool kei_part_is_in_place(const kei_part *part, uint64_t origin)
{
    return part->chunk.codec == KEB_CODEC_STORED && kei_part_origin(part) == origin &&
           origin % KEB_ALIGNMENT == 0;
}

/* Checks a chunk's stored bytes, wherever they are now. */
ke_status kei_chunk_check(const kei_chunk *chunk, const uint8_t *stored, ke_error *err);

/* Checks and decodes a range of a chunk. Messages give only the cause. */
ke_status kei_chunk_read(const ke_bundle *bundle, const kei_chunk *chunk, uint32_t start,
                         uint8_t *dst, uint32_t size, ke_error *err);

/* Bytes of an entry in a patch's base. */
typedef struct kei_loan {
    ke_entry lender;
    uint64_t offset;
    size_t size;
} kei_loan;

/* What a range of a chunk needs from the base; a size of 0 if nothing. It reads a recipe. */
ke_status kei_chunk_loan(const ke_bundle *bundle, const kei_chunk *chunk, uint32_t start,
                         uint32_t size, kei_loan *out, ke_error *err);

/* Frees the decoders and the cache, while no thread reads. A later read makes them again. */
void kei_chunks_release(const ke_bundle *bundle);

#endif
