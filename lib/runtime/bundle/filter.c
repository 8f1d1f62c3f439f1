#include "runtime/bundle/filter.h"

#include <string.h>

bool kei_filter_undo(unsigned filter, uint32_t parameter, ke_bytes filtered, uint8_t *dst,
                     size_t size)
{
    if (filter != KEB_FILTER_NONE || parameter != 0 || filtered.size != size)
        return false;
    memcpy(dst, filtered.data, size);
    return true;
}
