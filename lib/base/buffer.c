#include "base/buffer.h"

#include "base/merge_sort.h"
#include "runtime/bytes.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SMALLEST_CAPACITY = 256
};

bool kei_buffer_reserve(kei_buffer *buffer, size_t extra)
{
    if (buffer->failed)
        return false;
    if (buffer->data && extra <= buffer->capacity - buffer->size)
        return true;
    uint8_t *data = NULL;
    const size_t doubled = KEI_MAX(2 * buffer->capacity, (size_t)SMALLEST_CAPACITY);
    const size_t capacity = KEI_MAX(doubled, buffer->size + extra);
    if (extra < SIZE_MAX / 4 - buffer->size)
        data = realloc(buffer->data, capacity);
    if (!data) {
        buffer->failed = true;
        return false;
    }
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

void *kei_buffer_extend(kei_buffer *buffer, size_t size)
{
    if (!kei_buffer_reserve(buffer, size))
        return NULL;
    uint8_t *added = buffer->data + buffer->size;
    buffer->size += size;
    return memset(added, 0, size);
}

void kei_buffer_append(kei_buffer *buffer, const void *data, size_t size)
{
    if (size == 0 || !kei_buffer_reserve(buffer, size))
        return;
    memcpy(buffer->data + buffer->size, data, size);
    buffer->size += size;
}

void kei_buffer_text(kei_buffer *buffer, const char *text)
{
    kei_buffer_append(buffer, text, strlen(text));
}

void kei_buffer_terminated(kei_buffer *buffer, const char *text)
{
    text = text ? text : "";
    kei_buffer_append(buffer, text, strlen(text) + 1);
}

void kei_buffer_format(kei_buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (length < 0)
        buffer->failed = true;
    if (!kei_buffer_reserve(buffer, (size_t)length + 1))
        return;
    va_start(arguments, format);
    vsnprintf((char *)buffer->data + buffer->size, (size_t)length + 1, format, arguments);
    va_end(arguments);
    buffer->size += (size_t)length;
}

void kei_buffer_decimal(kei_buffer *buffer, uint64_t value)
{
    char digits[20];
    size_t start = sizeof digits;
    do {
        digits[--start] = (char)('0' + value % 10);
        value /= 10;
    } while (value > 0);
    kei_buffer_append(buffer, digits + start, sizeof digits - start);
}

static void append_little_endian(kei_buffer *buffer, uint64_t value, size_t size)
{
    uint8_t bytes[8];
    kei_store_u64(bytes, value);
    kei_buffer_append(buffer, bytes, size);
}

void kei_buffer_u8(kei_buffer *buffer, uint8_t value)
{
    append_little_endian(buffer, value, sizeof value);
}

void kei_buffer_u16(kei_buffer *buffer, uint16_t value)
{
    append_little_endian(buffer, value, sizeof value);
}

void kei_buffer_u32(kei_buffer *buffer, uint32_t value)
{
    append_little_endian(buffer, value, sizeof value);
}

void kei_buffer_u64(kei_buffer *buffer, uint64_t value)
{
    append_little_endian(buffer, value, sizeof value);
}

void kei_buffer_f32(kei_buffer *buffer, float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    kei_buffer_u32(buffer, bits);
}

void kei_buffer_align(kei_buffer *buffer, size_t alignment)
{
    kei_buffer_extend(buffer, (alignment - buffer->size % alignment) % alignment);
}

const char *kei_buffer_string(kei_buffer *buffer)
{
    if (!kei_buffer_reserve(buffer, 1))
        return "";
    buffer->data[buffer->size] = 0;
    return (const char *)buffer->data;
}

void kei_buffer_free(kei_buffer *buffer)
{
    free(buffer->data);
    *buffer = (kei_buffer){ 0 };
}

/* qsort leaves equal items in an order that differs between systems, so it is the last resort. */
void kei_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    size_t in_order = 1;
    for (const char *item = items; in_order < count && compare(item, item + size) <= 0;
         item += size)
        in_order++;
    if (in_order < count && !kei_merge_sort(items, count, size, compare))
        qsort(items, count, size, compare);
}

size_t kei_lower_bound(const void *items, size_t count, size_t size, const void *wanted,
                       int (*compare)(const void *, const void *))
{
    size_t low = 0;
    size_t high = count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (compare((const uint8_t *)items + middle * size, wanted) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
