/* A tilemap product, drawn and searched. */
#include "tests/support/fuzz.h"
#include "tests/support/fuzz_tilemap.h"

#include "formats/tilemap.h"
#include "runtime/bytes.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t *mended = fuzz_copy(data, size, 0);
    if (size >= sizeof(kei_tilemap_header))
        kei_store_u32(mended + offsetof(kei_tilemap_header, total_size), (uint32_t)size);
    ke_tilemap map;
    if (ke_tilemap_view(mended, size, &map, NULL) == KE_OK)
        fuzz_accept();
    fuzz_use_tilemap(&map); /* which is empty after a failure */
    free(mended);
    return 0;
}
