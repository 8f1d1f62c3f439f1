#include "runtime/memory.h"

#include "runtime/bytes.h"
#include "runtime/error.h"

#include <stdlib.h>

static void *allocate_from_heap(void *user, size_t size)
{
    (void)user;
    return malloc(size);
}

static void release_to_heap(void *user, void *block, size_t size)
{
    (void)user;
    (void)size;
    free(block);
}

ke_allocator kei_allocator_or_default(const ke_allocator *allocator)
{
    return allocator ? *allocator : (ke_allocator){ allocate_from_heap, release_to_heap, NULL };
}

/* An empty block takes one byte, so that NULL always means failure. */
void *kei_allocate(const ke_allocator *allocator, uint64_t size)
{
    if (size > SIZE_MAX / 2)
        return NULL;
    return allocator->allocate(allocator->user, (size_t)KEI_MAX(size, 1));
}

void *kei_allocate_zeroed(const ke_allocator *allocator, uint64_t size)
{
    void *block = kei_allocate(allocator, size);
    return block ? memset(block, 0, (size_t)size) : NULL;
}

void kei_release(const ke_allocator *allocator, void *block, uint64_t size)
{
    if (block)
        allocator->release(allocator->user, block, (size_t)KEI_MAX(size, 1));
}

ke_status kei_desc_copy(void *own, size_t own_size, const void *desc, ke_error *err)
{
    memset(own, 0, own_size);
    if (!desc)
        return KE_OK;
    const size_t size = *(const size_t *)desc;
    if (size < sizeof size)
        return kei_fail(err, KE_ERR_ARGUMENT, "a descriptor's struct_size must be set to its size");
    memcpy(own, desc, KEI_MIN(size, own_size));
    for (size_t i = own_size; i < size; i++) {
        if (((const uint8_t *)desc)[i] != 0)
            return kei_fail(err, KE_ERR_UNSUPPORTED, "a descriptor needs a newer ke-assets");
    }
    return KE_OK;
}
