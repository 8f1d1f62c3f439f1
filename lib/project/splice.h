/* Edits a text file so that no other byte of it changes, whatever its encoding. */
#ifndef KE_PROJECT_SPLICE_H
#define KE_PROJECT_SPLICE_H

#include "base/arena.h"
#include "base/buffer.h"

/* Set `file`, and `text` as kei_text_decode gives it; zero the rest. */
typedef struct kei_splicer {
    ke_bytes file;
    ke_bytes text;
    kei_buffer edits;
} kei_splicer;

/* Replaces the bytes of `text` from `offset` up to `end`. Edits may come in any order, but must not
 * overlap or start at one place. `replacement` must last; NULL means that memory ran out. */
void kei_splice(kei_splicer *splicer, size_t offset, size_t end, const char *replacement);

/* Appends the whole edited file. */
void kei_splicer_write(kei_splicer *splicer, kei_buffer *out);

void kei_splicer_free(kei_splicer *splicer);

/* A JSON string with its quotes; NULL without memory, or for NULL. */
const char *kei_json_quoted(kei_arena *arena, const char *text);

/* What parts the member of an object whose key starts at `offset` from the next, in this file's
 * manner: a comma and then its line break and indentation, or else `gap`. */
const char *kei_member_separator(kei_arena *arena, ke_bytes text, size_t offset, const char *gap);

#endif
