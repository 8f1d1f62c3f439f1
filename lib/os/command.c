#include "os/command.h"

#include <string.h>

void kei_command_keep_tail(kei_buffer *messages, const char *text, size_t size)
{
    kei_buffer_append(messages, text, size);
    if (messages->size > KEI_COMMAND_MESSAGE_LIMIT) {
        const size_t excess = messages->size - KEI_COMMAND_MESSAGE_LIMIT;
        memmove(messages->data, messages->data + excess, KEI_COMMAND_MESSAGE_LIMIT);
        messages->size = KEI_COMMAND_MESSAGE_LIMIT;
    }
}
