/* Strings, and text files as people save them. Nothing here depends on the locale. */
#ifndef KE_BASE_TEXT_H
#define KE_BASE_TEXT_H

#include "base/arena.h"
#include "base/buffer.h"
#include "runtime/bytes.h"

#define KEI_HEX_DIGITS "0123456789abcdefABCDEF"

bool kei_starts_with(const char *text, const char *prefix);
bool kei_ends_with(const char *text, const char *suffix);

/* Orders an array of strings bytewise, for kei_sort. */
int kei_compare_strings(const void *a, const void *b);

/* The place of `word` among space-separated `words` (which may be NULL), or -1. */
int kei_word_index(const char *words, const char *word);

/* Steps through space-separated words: gives the length of the one at `*words`, moving that past
 * any spaces first. Zero at the end. */
size_t kei_word_length(const char **words);

/* The last part of a path, and what follows that part's last dot ("" where there is none). */
const char *kei_path_file_name(const char *path);
const char *kei_path_extension(const char *path);

/* The last part of a path that another program wrote, with either kind of slash. */
const char *kei_foreign_file_name(const char *path);

/* A decimal number that fills `text`, whatever the program's locale. Not infinity or NaN. */
bool kei_parse_number(const char *text, double *out);

/* A size such as 512, 64K, 1.5MiB or 2GB. K and KiB are 1024; KB is 1000. */
bool kei_parse_size(const char *text, uint64_t *out);

/* Finds the likeliest meaning of a misspelt word: set `wanted`, offer each candidate, and read
 * `best`, which stays NULL where none is close. The first of equals wins. */
typedef struct kei_nearest {
    const char *wanted;
    const char *best;
    size_t distance;
} kei_nearest;

void kei_nearest_offer(kei_nearest *nearest, const char *candidate);

/* The nearest of some space-separated words, or NULL. */
const char *kei_nearest_word(kei_arena *arena, const char *words, const char *wanted);

/* How many of the first bytes are valid UTF-8. */
size_t kei_utf8_valid_length(const void *data, size_t size);

/* A text file as UTF-8 without a byte-order mark, from UTF-8 or from UTF-16 with or without one.
 * Gives part of `file` itself where it can, else a copy in `arena`. Line ends are kept. */
ke_status kei_text_decode(kei_arena *arena, ke_bytes file, ke_bytes *out, ke_error *err);

/* Finds lines and columns (in characters, from 1) of byte offsets; cheaply where they rise. */
typedef struct kei_text_cursor {
    ke_bytes text;
    size_t offset;
    uint32_t line;
    uint32_t column;
} kei_text_cursor;

void kei_text_seek(kei_text_cursor *cursor, size_t offset);

/* Sets the line and column of `err`, if there is one. */
void kei_error_locate(ke_error *err, ke_bytes text, size_t offset);

/* Appends `text` with control characters and invalid UTF-8 escaped, to be safe on a terminal. */
void kei_buffer_printable(kei_buffer *buffer, const char *text);

#endif
