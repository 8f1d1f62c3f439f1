/* Memory that belongs to the game: its allocator, and its descriptors. */
#ifndef KE_RUNTIME_MEMORY_H
#define KE_RUNTIME_MEMORY_H

#include <ke/core.h>

/* A copy of `allocator`, or malloc and free for NULL. */
ke_allocator kei_allocator_or_default(const ke_allocator *allocator);

/* Not zeroed. NULL also where `size` is more than this machine can address. */
void *kei_allocate(const ke_allocator *allocator, uint64_t size);
void *kei_allocate_zeroed(const ke_allocator *allocator, uint64_t size);

/* Harmless on NULL. */
void kei_release(const ke_allocator *allocator, void *block, uint64_t size);

/* Copies a descriptor that starts with its `struct_size`, or is NULL, into our own idea of it:
 * what the caller's lacks is zero. Fails where it has no size, or sets fields that we lack. */
ke_status kei_desc_copy(void *own, size_t own_size, const void *desc, ke_error *err);

#endif
