/* What changes when a file does, as the saved state keeps it. */
#ifndef KE_FORMATS_STAMP_H
#define KE_FORMATS_STAMP_H

#include <stdint.h>

/* Times are nanoseconds since 1970. All is zero for a missing file. */
typedef struct kei_stamp {
    uint64_t size;
    int64_t modified;
    int64_t changed;
    uint64_t inode;
} kei_stamp;

#endif
