/* What the fuzz targets of bundles, patches and catalogs do with one, and what must then hold. */
#ifndef KE_TESTS_WALK_BUNDLE_H
#define KE_TESTS_WALK_BUNDLE_H

#include <ke/bundle.h>

typedef enum walk_verdict {
    WALK_SOUND,
    WALK_DAMAGED,
    /* One chunk may be used any number of times, so a small file can hold too much to read. */
    WALK_TOO_LARGE,
} walk_verdict;

/* Audits it, and then asks all that a game can ask. Of a sound one, nothing may fail. */
walk_verdict walk_bundle(const ke_bundle *bundle);

/* Does what `verify` does, and gives whether it found no error. */
bool walk_verify(const char *const *paths, size_t count);

/* Does what `stats` does with each of its options for JSON. */
void walk_stats(const char *path);

#endif
