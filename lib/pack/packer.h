/* What the steps of packing share, and the first failure among their threads. */
#ifndef KE_PACK_PACKER_H
#define KE_PACK_PACKER_H

#include "pack/chunk_cache.h"
#include "pack/compress.h"

typedef struct kei_packer {
    const kei_cooked *cooked;
    kei_chunk_cache *cache;
    kei_pack_level level;
    unsigned threads;
    atomic_uint_fast64_t compressed_chunks;
    atomic_uint_fast64_t cached_chunks;
    atomic_bool failed;
    ke_error error;
} kei_packer;

/* From any thread. Only the first failure is kept. */
static inline void kei_packer_fail(kei_packer *packer, const ke_error *err)
{
    if (!atomic_exchange(&packer->failed, true))
        packer->error = *err;
}

/* Once the threads have been joined. */
static inline ke_status kei_packer_status(const kei_packer *packer, ke_error *err)
{
    if (!packer->failed)
        return KE_OK;
    if (err)
        *err = packer->error;
    return packer->error.status;
}

#endif
