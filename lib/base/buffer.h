/* Growing bytes on the heap, also used as an array of any type. A zeroed buffer is ready to use.
 * Once memory runs out `failed` stays set and appends do nothing, so a writer checks once. */
#ifndef KE_BASE_BUFFER_H
#define KE_BASE_BUFFER_H

#include <ke/core.h>

typedef struct kei_buffer {
    uint8_t *data;
    size_t size;
    size_t capacity;
    bool failed;
} kei_buffer;

/* Makes sure that `extra` more bytes fit. */
bool kei_buffer_reserve(kei_buffer *buffer, size_t extra);

/* Appends `size` zero bytes and gives them, or NULL. They move at the next append. */
void *kei_buffer_extend(kei_buffer *buffer, size_t size);

void kei_buffer_append(kei_buffer *buffer, const void *data, size_t size);
void kei_buffer_text(kei_buffer *buffer, const char *text);       /* without its zero */
void kei_buffer_terminated(kei_buffer *buffer, const char *text); /* with it; NULL is empty */
void kei_buffer_format(kei_buffer *buffer, const char *format, ...) KE_PRINTF(2, 3);
void kei_buffer_decimal(kei_buffer *buffer, uint64_t value);

/* Little-endian. */
void kei_buffer_u8(kei_buffer *buffer, uint8_t value);
void kei_buffer_u16(kei_buffer *buffer, uint16_t value);
void kei_buffer_u32(kei_buffer *buffer, uint32_t value);
void kei_buffer_u64(kei_buffer *buffer, uint64_t value);
void kei_buffer_f32(kei_buffer *buffer, float value);

/* Pads with zeros to a multiple of `alignment`. */
void kei_buffer_align(kei_buffer *buffer, size_t alignment);

/* The contents as a string; empty after a failure. */
const char *kei_buffer_string(kei_buffer *buffer);

static inline ke_bytes kei_buffer_bytes(const kei_buffer *buffer)
{
    return (ke_bytes){ buffer->data, buffer->size };
}

void kei_buffer_free(kei_buffer *buffer);

#define KEI_PUSH(buffer, item) kei_buffer_append((buffer), &(item), sizeof(item))
#define KEI_ITEMS(buffer, type) ((type *)(void *)(buffer)->data)
#define KEI_LENGTH(buffer, type) ((buffer)->size / sizeof(type))

/* Keeps equal items in order. It costs one pass where all are, and may be given none and NULL. */
void kei_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

/* How many of the sorted items come before `wanted`, which is an item too. */
size_t kei_lower_bound(const void *items, size_t count, size_t size, const void *wanted,
                       int (*compare)(const void *, const void *));

#endif
