/* Pieces of messages. */
#ifndef KE_PROJECT_WORDING_H
#define KE_PROJECT_WORDING_H

#include "base/arena.h"

/* "fast, default or best", from space-separated words; or those themselves, without memory. */
const char *kei_words_as_choice(kei_arena *arena, const char *words);

/* Of a reference whose path and UUID mean two files. It takes the path, and the UUID's file. */
#define KEI_RIVAL_ADVICE \
    "the path is \"%s\", but the \"uuid\" wins and means %s; delete it, or correct the path"

#endif
