#include "mend_checksums.h"

#include "formats/bundle.h"
#include "runtime/bytes.h"

#include <xxhash.h>

enum {
    CHECKSUM_SIZE = 8
};

static void fit_length(keb_header *header, size_t size)
{
    const uint64_t rest = size - kei_load_u64(header->index_offset);
    const uint64_t step = KEB_PAGE_SIZE + CHECKSUM_SIZE;
    kei_store_u64(header->file_size, size);
    kei_store_u64(header->index_size, rest - (rest + step - 1) / step * CHECKSUM_SIZE);
}

static void mend_chunks(ke_bytes file, keb_chunk *chunks, uint64_t count)
{
    for (keb_chunk *chunk = chunks; chunk < chunks + count; chunk++) {
        const uint64_t offset = kei_load_u64(chunk->offset);
        const uint32_t size = kei_load_u32(chunk->stored_size);
        if (size > 0 && kei_range_fits(offset, size, file.size))
            kei_store_u64(chunk->checksum, XXH3_64bits(file.data + offset, size));
    }
}

static void mend_index(uint8_t *data, size_t size, size_t header_size)
{
    const keb_header *header = (const keb_header *)data;
    const uint64_t start = kei_load_u64(header->index_offset);
    const uint64_t length = kei_load_u64(header->index_size);
    const uint64_t page_count = (length + KEB_PAGE_SIZE - 1) / KEB_PAGE_SIZE;
    if (!kei_range_fits(start, length, size) ||
        !kei_range_fits(start + length, page_count * CHECKSUM_SIZE, size))
        return;

    uint8_t *index = data + start;
    for (size_t i = 0; i < (header_size - sizeof *header) / sizeof(keb_section); i++) {
        const keb_section *section = (const keb_section *)(header + 1) + i;
        const uint64_t offset = kei_load_u64(section->offset);
        const uint64_t bytes = kei_load_u64(section->size);
        if (memcmp(section->tag, "CHNK", sizeof section->tag) == 0 &&
            kei_range_fits(offset, bytes, length))
            mend_chunks((ke_bytes){ data, size }, (keb_chunk *)(index + offset),
                        bytes / sizeof(keb_chunk));
    }
    for (uint64_t page = 0; page < page_count; page++) {
        const uint64_t at = page * KEB_PAGE_SIZE;
        const uint64_t sum = XXH3_64bits(index + at, KEI_MIN(length - at, KEB_PAGE_SIZE)) + page;
        kei_store_u64(index + length + page * CHECKSUM_SIZE, sum + kei_load_u64(header->salt));
    }
}

void mend_checksums(uint8_t *data, size_t size)
{
    keb_header *header = (keb_header *)data;
    const size_t header_size = size >= sizeof *header ? kei_load_u32(header->header_size) : 0;
    if (header_size < sizeof *header || header_size > size)
        return;
    if (kei_load_u64(header->file_size) != size)
        fit_length(header, size);
    mend_index(data, size, header_size);
    const size_t skipped = offsetof(keb_header, header_size);
    kei_store_u64(header->checksum, XXH3_64bits(data + skipped, header_size - skipped));
}
