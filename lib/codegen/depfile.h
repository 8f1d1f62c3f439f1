/* A rule in Make's syntax, which Ninja and CMake also read, that lists all that a cook depends on.
 */
#ifndef KE_CODEGEN_DEPFILE_H
#define KE_CODEGEN_DEPFILE_H

#include "codegen/scan_code.h"

typedef struct kei_depfile {
    const char *path;
    const char *target;
    const kei_tree *tree;
    const kei_code_scan *code;
    bool failed; /* the cook did, so it must run again whatever the times say */
} kei_depfile;

void kei_depfile_write(const kei_depfile *depfile, kei_messages *messages);

#endif
