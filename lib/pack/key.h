/* What tells whether a bundle is up to date, without making it. */
#ifndef KE_PACK_KEY_H
#define KE_PACK_KEY_H

#include "pack/pack.h"

/* A hash of all that its bytes follow from. */
ke_status kei_bundle_key(const kei_index *index, const kei_pack_options *options, ke_hash *key,
                         ke_error *err);

#endif
