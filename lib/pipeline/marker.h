/* The file that marks a cooked folder or a cache as ours, and keeps it out of every scan. */
#ifndef KE_PIPELINE_MARKER_H
#define KE_PIPELINE_MARKER_H

#include "project/config.h"

/* Makes the folder where needed, and marks it. Refuses, with KE_ERR_CONFIG, where the mark would
 * hide sources: at a root, or at a folder within one that holds files and has no mark yet. */
ke_status kei_marker_place(const kei_config *config, const char *folder, ke_error *err);

bool kei_is_marked(const char *folder);

#endif
