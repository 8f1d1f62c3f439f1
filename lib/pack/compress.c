#include "pack/compress.h"

#include "base/hash.h"

#include <stdlib.h>
#include <zstd.h>

enum {
    EDITION = 0, /* goes up whenever the same chunk would be stored otherwise */
    /* Saving less than this part of a chunk is not worth decompressing it. */
    LEAST_SAVING = 64,
};

ke_status kei_compress(kei_compressor *compressor, kei_pack_level level, const kei_cut *cut,
                       uint8_t *data, kei_chunk *chunk, ke_error *err)
{
    static const int levels[] = { 1, 6, 19 };
    const size_t bound = ZSTD_compressBound(KEI_CUT_LIMIT);
    if (!compressor->zstd)
        compressor->zstd = ZSTD_createCCtx();
    if (!compressor->scratch)
        compressor->scratch = malloc(bound);
    if (!compressor->zstd || !compressor->scratch)
        return kei_fail_memory(err);
    *chunk = (kei_chunk){ .size = cut->size, .stored_size = cut->size };
    if (cut->kind != KE_SEGMENT_COMPRESSED) {
        const size_t size = ZSTD_compressCCtx(compressor->zstd, compressor->scratch, bound, data,
                                              cut->size, levels[level]);
        if (ZSTD_isError(size))
            return kei_fail_memory(err);
        if (size < cut->size - cut->size / LEAST_SAVING) {
            chunk->codec = KEB_CODEC_ZSTD;
            chunk->stored_size = (uint32_t)size;
            memcpy(data, compressor->scratch, size);
        }
    }
    chunk->checksum = XXH3_64bits(data, chunk->stored_size);
    return KE_OK;
}

void kei_compressor_free(kei_compressor *compressor)
{
    ZSTD_freeCCtx(compressor->zstd);
    free(compressor->scratch);
}

ke_hash kei_compression_key(kei_pack_level level)
{
    const uint32_t parts[] = { EDITION, level, ZSTD_versionNumber() };
    return kei_hash_of(parts, sizeof parts);
}
