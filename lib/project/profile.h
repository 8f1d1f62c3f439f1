/* Profiles: the built-in ones, and those that extend them. */
#ifndef KE_PROJECT_PROFILE_H
#define KE_PROJECT_PROFILE_H

#include "project/config.h"

/* Checks every profile of the config's document, and fills in the platform, the settings and the
 * defaults of the chosen one. */
ke_status kei_profile_read(kei_config *config);

#endif
