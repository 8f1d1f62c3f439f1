#include "watch/compose.h"

#include "runtime/bytes.h"

size_t kei_message_begin(kei_buffer *out, kel_kind kind)
{
    const size_t start = out->size;
    kei_buffer_u32(out, 0);
    kei_buffer_u32(out, kind);
    return start;
}

void kei_message_end(kei_buffer *out, size_t start)
{
    if (!out->failed)
        kei_store_u32(out->data + start, (uint32_t)(out->size - start - sizeof(kel_header)));
}
