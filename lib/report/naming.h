/* Assets as users name them on the command line. */
#ifndef KE_REPORT_NAMING_H
#define KE_REPORT_NAMING_H

#include "base/text.h"

/* The ids that a user's text may mean, the likelier first. Zero is none. */
typedef struct kei_named_ids {
    ke_id named; /* as a name, in any case, normalisation or kind of slash */
    ke_id spelt; /* as the 16 digits of an id */
} kei_named_ids;

kei_named_ids kei_ids_named_by(const char *text);

/* Fails with KE_ERR_NOT_FOUND: `path` has no asset called `nearest->wanted`. */
ke_status kei_fail_unknown_asset(ke_error *err, const char *path, const kei_nearest *nearest);

#endif
