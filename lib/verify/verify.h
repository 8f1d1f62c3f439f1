/* Checks bundles, patches and cooked folders. man/reports.md lists the checks. */
#ifndef KE_VERIFY_VERIFY_H
#define KE_VERIFY_VERIFY_H

#include "inspect/finding.h"
#include "inspect/inventory.h"

/* A bundle, patch or cooked folder that could be opened, once its own bytes are checked. */
typedef struct kei_checked {
    const char *path;
    const char *kind; /* "bundle", "patch", "folder" or "reproduction" */
    const char *base; /* the path of what a patch was mounted over; else NULL */
    uint64_t assets;
    uint64_t size;       /* of the file; for a folder, of its assets */
    uint32_t seal_flags; /* KEB_SIGNED, KEB_ENCRYPTED */
    bool ok;
} kei_checked;

typedef struct kei_verifier {
    kei_findings findings;
    void (*checked)(void *context, const kei_checked *checked); /* gets the findings' context */
    const ke_keys *keys;                                        /* optional */
    unsigned threads;
} kei_verifier;

/* The files among `paths` are one set, and so is each folder. All that goes wrong is a finding. */
void kei_verify(kei_verifier *verifier, const char *const *paths, size_t count);

/* Reports how the bundles at `paths`, with their patches mounted, differ from a release. That is
 * given by its id alone, or by the paths of its files. */
void kei_verify_release(kei_verifier *verifier, const char *const *paths, size_t count,
                        const char *const *release, size_t release_count);

/* Reports each asset of `built` that differs from the one of its id in `fresh`, a new cook of the
 * same sources. Where `built` is a whole build, also each that only `fresh` has. `sole_bundle`
 * names the bundle that the config puts everything into, or is NULL. */
void kei_verify_reproduced(kei_findings *findings, const char *path, const kei_inventory *built,
                           const kei_inventory *fresh, const char *sole_bundle);

#endif
