/* One machine's share of a cook. Every shard plans the whole tree, and so all of them arrive at
 * the same division without talking to each other. */
#ifndef KE_PIPELINE_SHARD_H
#define KE_PIPELINE_SHARD_H

#include "pipeline/build.h"

/* In place of kei_build_run and the later stages: cooks the share into the cache, and leaves a
 * note there of the fingerprint that it ran with. */
void kei_build_run_shard(kei_build *build);

/* Reads those notes, and warns of shards whose results this tool cannot use. Gives whether this
 * tree was cooked in shards that it can. */
bool kei_build_check_shards(kei_build *build);

#endif
