/* Takes a changed bundle, patch or catalog past its checksums. */
#ifndef KE_TESTS_MEND_CHECKSUMS_H
#define KE_TESTS_MEND_CHECKSUMS_H

#include <ke/core.h>

/* Makes the checksums of the chunks, the pages and the header right, as far as it can find them.
 * Where the file's length has changed, its index is taken to be what grew or shrank. */
void mend_checksums(uint8_t *data, size_t size);

#endif
