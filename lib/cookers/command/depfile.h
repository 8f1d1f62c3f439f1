/* Dependency files in Make's syntax, as `cc -MD` and its imitators write them. */
#ifndef KE_COOKERS_COMMAND_DEPFILE_H
#define KE_COOKERS_COMMAND_DEPFILE_H

#include <ke/cooker.h>

#include "base/arena.h"

/* The prerequisites of every rule, unescaped. An error carries its line. */
ke_status kei_depfile_parse(kei_arena *arena, const char *text, ke_texts *out, ke_error *err);

#endif
