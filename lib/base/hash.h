/* XXH3-128 of content, and its spelling. */
#ifndef KE_BASE_HASH_H
#define KE_BASE_HASH_H

#include <ke/core.h>

#include <string.h>

#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

ke_hash kei_hash_of(const void *data, size_t size);

/* A hash of `first` and then more bytes, for building keys a part at a time. */
ke_hash kei_hash_chain(ke_hash first, const void *data, size_t size);
ke_hash kei_hash_chain_text(ke_hash first, const char *text);

static inline bool kei_hash_equal(ke_hash a, ke_hash b)
{
    return memcmp(a.bytes, b.bytes, sizeof a.bytes) == 0;
}

/* Half of a hash, as the key of a kei_table. */
static inline uint64_t kei_hash_key(ke_hash hash)
{
    uint64_t key;
    memcpy(&key, hash.bytes, sizeof key);
    return key;
}

/* Gives what kei_hash_of gives for all the pieces together. */
typedef struct kei_hasher {
    XXH3_state_t state;
} kei_hasher;

void kei_hasher_start(kei_hasher *hasher);
void kei_hasher_add(kei_hasher *hasher, const void *data, size_t size);
void kei_hasher_add_text(kei_hasher *hasher, const char *text); /* with its zero; NULL is empty */
ke_hash kei_hasher_result(const kei_hasher *hasher);

typedef struct kei_hash_text {
    char text[33];
} kei_hash_text;

kei_hash_text kei_hash_to_text(ke_hash hash);
kei_hash_text kei_id_to_text(ke_id id); /* 16 digits */

/* Reads `size` bytes from twice as many hex digits of either case. */
bool kei_hex_parse(const char *text, uint8_t *bytes, size_t size);

#endif
