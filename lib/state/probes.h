/* What jobs learn of the disk by path, and not of the tree by name: a program opens hidden and
 * ignored files too, and its own lie outside the roots. Each probe keeps a stamp, so that the next
 * run, a watch and a depfile can follow what the scan does not. Any thread may call these. */
#ifndef KE_STATE_PROBES_H
#define KE_STATE_PROBES_H

#include "base/buffer.h"
#include "base/table.h"
#include "os/file.h"
#include "os/listing.h"
#include "project/tree.h"
#include "runtime/platform.h"
#include "state/state.h"

/* Letters, since a query spells one after its path. */
typedef enum kei_probe_kind {
    KEI_PROBE_FILE = 'f',    /* what is there: a file's bytes, a link's target, or nothing */
    KEI_PROBE_LISTING = 'l', /* a folder's entries */
    /* The bytes of the program that PATH gives for a name. The detail, if any, is a path with its
     * zero: the folder in which it must be found, since it reads files from around there. */
    KEI_PROBE_PROGRAM = 'p',
    /* For the rest, the path is only what a user is told. */
    KEI_PROBE_ENVIRONMENT = 'e', /* the variables that say where libraries and modules come from */
    /* Many files. The detail is a zstd frame of their absolute paths, each with its zero: a program
     * may have hundreds of libraries, which every one of its results has to name. */
    KEI_PROBE_FILES = 'm',
    /* Everything below the roots. The detail is a u64 time by kei_file_clock: a result whose tree
     * has changed since then is not used again. */
    KEI_PROBE_TREE = 't',
} kei_probe_kind;

/* A program, many files and the tree are kept as the probes of files and listings that they took.
 */
typedef struct kei_probe {
    const char *path; /* absolute */
    kei_probe_kind kind;
    kei_file_kind found;
    kei_stamp stamp;
    ke_hash hash;
    bool stable; /* the stamp vouches for the hash */
    bool used;   /* by this run, and not only by the last */
} kei_probe;

/* Set the fields down to `unstable`, and initialise `lock`. */
typedef struct kei_probes {
    const kei_state *state;
    const kei_tree *tree;
    bool (*is_being_written)(void *user, const char *real_path); /* optional */
    void *user;
    atomic_bool *unstable;      /* set where an answer may not hold to the end of the run */
    atomic_bool must_run_again; /* a result got an answer that is never given again */
    kei_mutex lock;
    kei_arena arena;
    kei_buffer items; /* kei_probe */
    kei_table by_path;
    bool restored;      /* the last run's are among the items */
    kei_buffer results; /* ke_hash */
    kei_table by_request;
} kei_probes;

void kei_probes_free(kei_probes *probes);

/* Whether the disk is still as a probe found it. It reads no file. */
bool kei_probe_holds(const kei_probe *probe);

/* Whether the scan has that file too, and so follows it already. */
bool kei_probe_is_of_source(const kei_probe *probe, const kei_tree *tree);

/* Whether all the last run's probes hold. */
bool kei_probes_hold(const kei_state *state);

/* Appends the answer to a query of the ke_job_depend_on functions. Without `afresh`, an earlier
 * answer of this run will do. KE_ERR_BUSY where a source is being written. */
ke_status kei_probes_query(kei_probes *probes, size_t root, ke_bytes query, bool afresh,
                           kei_buffer *result, ke_error *err);

#endif
