#include "base/hash.h"

#include "runtime/bytes.h"

static ke_hash canonical(XXH128_hash_t value)
{
    XXH128_canonical_t digest;
    XXH128_canonicalFromHash(&digest, value);
    ke_hash hash;
    memcpy(hash.bytes, digest.digest, sizeof hash.bytes);
    return hash;
}

ke_hash kei_hash_of(const void *data, size_t size)
{
    return canonical(XXH3_128bits(data, size));
}

ke_hash kei_hash_chain(ke_hash first, const void *data, size_t size)
{
    const ke_hash both[2] = { first, kei_hash_of(data, size) };
    return kei_hash_of(both, sizeof both);
}

ke_hash kei_hash_chain_text(ke_hash first, const char *text)
{
    return kei_hash_chain(first, text, strlen(text));
}

void kei_hasher_start(kei_hasher *hasher)
{
    XXH3_INITSTATE(&hasher->state);
    XXH3_128bits_reset(&hasher->state);
}

void kei_hasher_add(kei_hasher *hasher, const void *data, size_t size)
{
    XXH3_128bits_update(&hasher->state, data, size);
}

void kei_hasher_add_text(kei_hasher *hasher, const char *text)
{
    text = text ? text : "";
    kei_hasher_add(hasher, text, strlen(text) + 1);
}

ke_hash kei_hasher_result(const kei_hasher *hasher)
{
    return canonical(XXH3_128bits_digest(&hasher->state));
}

kei_hash_text kei_hash_to_text(ke_hash hash)
{
    kei_hash_text hex;
    kei_hex_spell(hex.text, hash.bytes, sizeof hash.bytes);
    return hex;
}

kei_hash_text kei_id_to_text(ke_id id)
{
    XXH64_canonical_t digest;
    XXH64_canonicalFromHash(&digest, id);
    kei_hash_text hex = { { 0 } };
    kei_hex_spell(hex.text, digest.digest, sizeof digest.digest);
    return hex;
}

bool kei_hex_parse(const char *text, uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        const int high = kei_hex_digit(text[2 * i]);
        const int low = high < 0 ? -1 : kei_hex_digit(text[2 * i + 1]);
        if (low < 0)
            return false;
        bytes[i] = (uint8_t)(high << 4 | low);
    }
    return true;
}
