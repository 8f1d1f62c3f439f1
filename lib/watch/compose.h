/* Putting the link's messages together. runtime/link/message.h takes them apart. */
#ifndef KE_WATCH_COMPOSE_H
#define KE_WATCH_COMPOSE_H

#include "base/buffer.h"
#include "formats/live.h"

/* Append a message's body between these. */
size_t kei_message_begin(kei_buffer *out, kel_kind kind);
void kei_message_end(kei_buffer *out, size_t start);

#endif
