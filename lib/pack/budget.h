/* Tells of a bundle that weighs more than its rule allows. */
#ifndef KE_PACK_BUDGET_H
#define KE_PACK_BUDGET_H

#include "pack/pack.h"

/* Fails with the file's excess and its largest assets. Nothing will be published for `stats` to
 * read, so the message has to do. `bundle` is the file, open; without it, as for a ZIP, the sizes
 * are the cooked ones. */
ke_status kei_budget_fail(const kei_cooked *cooked, const kei_packed_file *file, const char *path,
                          const ke_bundle *bundle, ke_error *err);

#endif
