/* Where in the file a read will go, for those who must fetch it first. */
#include "runtime/bundle/chunk.h"

typedef struct locator {
    ke_extent_fn *visit;
    void *user;
    ke_error *err;
} locator;

static void expect_extents(kei_query *query)
{
    if (query->bundle->kind == KE_BUNDLE_KIND_FOLDER || query->bundle->seal_flags)
        kei_query_fail(query, KE_ERR_UNSUPPORTED,
                       "neither a cooked folder nor a sealed bundle has extents");
}

static ke_status locate_range(const locator *self, const ke_bundle *bundle, const ke_entry *entry,
                              uint64_t offset, uint64_t size, uint64_t entry_end);

static ke_status locate_chunk(const locator *self, const ke_bundle *file, const kei_chunk *chunk,
                              uint32_t start, uint32_t size, uint64_t entry_end)
{
    if (chunk->codec != KEB_CODEC_BORROWED)
        self->visit(self->user, &(ke_extent){ .offset = chunk->offset,
                                              .size = chunk->stored_size,
                                              .checksum = chunk->checksum,
                                              .entry_end = entry_end,
                                              .file = file });
    kei_loan loan;
    const ke_status status = kei_chunk_loan(file, chunk, start, size, &loan, self->err);
    if (status != KE_OK || loan.size == 0)
        return status;
    return locate_range(self, file->base, &loan.lender, loan.offset, loan.size, entry_end);
}

/* `entry_end` is 0 for the caller's entry, and in a lender that of the part which borrows. */
static ke_status locate_range(const locator *self, const ke_bundle *bundle, const ke_entry *entry,
                              uint64_t offset, uint64_t size, uint64_t entry_end)
{
    kei_query query = { bundle, self->err, KE_OK };
    const uint32_t row = kei_query_row_of(&query, entry);
    expect_extents(&query);
    if (query.status == KE_OK && !kei_range_fits(offset, size, entry->size))
        kei_query_fail(&query, KE_ERR_ARGUMENT, "a range goes past the end of its entry");

    const keb_entry *record = kei_query_record(&query, KEB_ENTRIES, row);
    for (const uint64_t end = offset + size; offset < end;) {
        const kei_part part = kei_query_part(&query, record, offset);
        const uint64_t part_end = KEI_MIN(part.start + part.size, end);
        if (!kei_query_expect(&query, part_end > offset))
            break;
        const uint32_t start = part.chunk_start + (uint32_t)(offset - part.start);
        query.status =
            locate_chunk(self, query.bundle, &part.chunk, start, (uint32_t)(part_end - offset),
                         entry_end ? entry_end : part_end);
        offset = part_end;
    }
    return kei_query_finish(&query);
}

ke_status ke_bundle_locate(const ke_bundle *bundle, const ke_entry *entry, uint64_t offset,
                           uint64_t size, ke_extent_fn *visit, void *user, ke_error *err)
{
    return locate_range(&(locator){ visit, user, err }, bundle, entry, offset, size, 0);
}

ke_status ke_bundle_locate_index(const ke_bundle *bundle, size_t index, ke_extent *out,
                                 ke_error *err)
{
    kei_query query = { bundle, err, KE_OK };
    expect_extents(&query);
    if (index >= kei_page_count(bundle->index_size))
        kei_query_fail(&query, KE_ERR_NOT_FOUND, "the index has no more extents");

    uint8_t sum[8] = { 0 };
    const uint64_t sums = bundle->index_offset + bundle->index_size;
    if (query.status == KE_OK)
        query.status = kei_bundle_fetch(bundle, sums + index * sizeof sum, sum, sizeof sum, err);

    const uint64_t start = (uint64_t)index * KEB_PAGE_SIZE;
    *out = (ke_extent){
        .offset = bundle->index_offset + start,
        .size = KEI_MIN(bundle->index_size - start, (uint64_t)KEB_PAGE_SIZE),
        .checksum = kei_load_u64(sum) - index - bundle->salt,
        .file = bundle,
    };
    return kei_query_finish(&query);
}
