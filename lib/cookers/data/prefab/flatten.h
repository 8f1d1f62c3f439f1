/* A merged chain as one text again, so that it takes the same way out as any other JSON. */
#ifndef KE_COOKERS_DATA_PREFAB_FLATTEN_H
#define KE_COOKERS_DATA_PREFAB_FLATTEN_H

#include "cookers/common/data_product/writers.h"
#include "cookers/data/prefab/entities.h"

/* The result's text is in `text`. Its references are those that survived the merge, not yet
 * resolved. */
kei_data_content kei_prefab_chain_flatten(const kei_prefab_chain *chain,
                                          const kei_entities *entities, kei_buffer *text);

#endif
