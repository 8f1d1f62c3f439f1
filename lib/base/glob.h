/* Globs as in a .gitignore file, matched against canonical names. */
#ifndef KE_BASE_GLOB_H
#define KE_BASE_GLOB_H

#include "base/arena.h"

typedef struct kei_glob {
    const char *pattern;
    bool negated;     /* began with ! */
    bool anchored;    /* had a slash before its end, so it starts at the root */
    bool folder_only; /* ended with a slash */
} kei_glob;

/* Folds the pattern's case and normalisation as a name's are. Fails where it is malformed. */
ke_status kei_glob_compile(kei_arena *arena, const char *text, kei_glob *out, ke_error *err);

/* The part of a glob that matches just these bytes. NULL where memory ran out. */
char *kei_glob_escape(kei_arena *arena, const char *text, size_t length);

/* The list must have grown only through this function. False where memory ran out. */
bool kei_globs_append(kei_arena *arena, kei_glob **globs, size_t *count, kei_glob glob);

/* Whether it matches the name or a folder above it. `negated` is left to the caller. */
bool kei_glob_matches(const kei_glob *glob, const char *name);

/* Whether it matches the name itself. */
bool kei_glob_matches_entry(const kei_glob *glob, const char *name, bool is_folder);

/* The verdict of the last glob that matches: true unless that one is negated. */
bool kei_globs_match(const kei_glob *globs, size_t count, const char *name);

#endif
