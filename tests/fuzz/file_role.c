/* The first bytes of a file, from which the scan tells secrets, editors' documents and our own
 * output. They are judged under each kind of name that changes what is looked for. */
#include "tests/support/fuzz.h"

#include "project/roles/file_role.h"
#include "runtime/bytes.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const names[] = {
        "a",     "a.txt", "a.json", "a.key",  "a.pem",
        "a.p12", "a.csv", "a.ase",  "a.meta", "a.d",
        "a.env", "a.xml", "a.fig",  "a.mb",   "gradle.properties"
    };
    uint8_t *copy = fuzz_copy(data, size, 1);
    const ke_bytes start = { copy, size };
    if (kei_is_lfs_pointer(start))
        fuzz_accept();
    for (size_t i = 0; i < KEI_COUNT(names); i++) {
        if (kei_role_of_content(names[i], start) != kei_role_by_name(names[i]))
            fuzz_accept();
    }
    free(copy);
    return 0;
}
