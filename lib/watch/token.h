/* The secret that a game shows over TCP. */
#ifndef KE_WATCH_TOKEN_H
#define KE_WATCH_TOKEN_H

#include "base/hash.h"

/* The cooked folder's token, which is made on first use so that it outlasts a restart. */
ke_status kei_token_of_folder(const char *folder, kei_hash_text *out, ke_error *err);

#endif
