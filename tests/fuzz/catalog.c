/* A cooked folder, as a game and the reports read it. The input is its manifest.json, and then its
 * catalog.kec; its files are fixed. */
#include "tests/support/fuzz.h"
#include "tests/support/fuzz_folder.h"
#include "tests/support/mend_checksums.h"
#include "tests/support/walk_bundle.h"

#include "base/hash.h"
#include "cooked/cooked.h"
#include "formats/bundle.h"
#include "runtime/bytes.h"

#include <stdlib.h>

static void save_products(void)
{
    static const char *const products[][2] = {
        { "", "bin" },
        { "one", "bin" },
        { "two", "txt" },
        { "three", "txt" },
        { "{\"$asset\":\"title.txt\",\"id\":\"dff719dd2708cdbd\",\"load\":\"preload\"}", "json" },
    };
    for (size_t i = 0; i < KEI_COUNT(products); i++) {
        const ke_bytes bytes = { (const uint8_t *)products[i][0], strlen(products[i][0]) };
        const ke_hash hash = kei_hash_of(bytes.data, bytes.size);
        fuzz_save(&(kei_path){ 0 }, kei_product_path_of(hash, products[i][1]).text, bytes);
    }
}

static void check_folder(const char *folder)
{
    ke_bundle *catalog = ke_bundle_open(folder, NULL, NULL);
    const walk_verdict verdict = catalog ? walk_bundle(catalog) : WALK_DAMAGED;
    ke_bundle_close(catalog);
    if (verdict == WALK_TOO_LARGE)
        return;
    walk_stats(folder);
    if (walk_verify(&folder, 1)) {
        FUZZ_REQUIRE(verdict == WALK_SOUND);
        fuzz_accept();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static bool has_products;
    if (!has_products)
        save_products();
    has_products = true;

    const uint8_t *start = memmem(data, size, KEB_MAGIC, strlen(KEB_MAGIC));
    const size_t manifest_size = start ? (size_t)(start - data) : size;
    const size_t catalog_size = size - manifest_size;
    uint8_t *catalog = fuzz_copy(start, catalog_size, 0);
    mend_checksums(catalog, catalog_size);

    kei_path path;
    fuzz_save(&path, KEI_MANIFEST_FILE, (ke_bytes){ data, manifest_size });
    fuzz_save(&path, KEB_CATALOG_FILE, (ke_bytes){ catalog, catalog_size });
    free(catalog);
    check_folder(fuzz_folder());
    return 0;
}
