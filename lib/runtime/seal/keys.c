#include "runtime/seal/keys.h"

#include <ke/seal.h>

#include "runtime/memory.h"

#include <sodium.h>

const kei_key_form kei_key_forms[KEI_KEY_KIND_COUNT] = {
    [KEI_SIGNING_KEY] = { KEB_SIGNING_KEY_LABEL, ".key", "signing key" },
    [KEI_PUBLIC_KEY] = { KEB_PUBLIC_KEY_LABEL, ".pub", "public key" },
    [KEI_SECRET] = { KEB_SECRET_LABEL, ".secret", "secret" },
};

ke_status kei_sodium_start(ke_error *err)
{
    return sodium_init() < 0 ? kei_fail(err, KE_ERR_UNSUPPORTED, "libsodium cannot start") : KE_OK;
}

static bool skip_key_prefix(ke_bytes *text, const char *prefix)
{
    if (!kei_bytes_start_with(*text, prefix))
        return false;
    *text = kei_bytes_after(*text, strlen(prefix));
    return true;
}

/* White space, the zero of a C string, quotes, and the bytes of a byte-order mark or of a no-break
 * space. A key has none of them. */
static bool is_padding(uint8_t byte)
{
    return byte <= ' ' || byte == '"' || byte == '\'' || byte >= 0x80;
}

static ke_bytes trim_key(ke_bytes text)
{
    while (text.size > 0 && is_padding(text.data[0]))
        text = kei_bytes_after(text, 1);
    while (text.size > 0 && is_padding(text.data[text.size - 1]))
        text.size--;
    return text;
}

ke_status kei_key_parse(ke_bytes text, kei_key_kind kind, uint8_t key[KEB_KEY_SIZE], ke_error *err)
{
    const kei_key_form *wanted = &kei_key_forms[kind];
    text = trim_key(text);
    for (const kei_key_form *form = kei_key_forms; form < kei_key_forms + KEI_KEY_KIND_COUNT;
         form++) {
        if (!skip_key_prefix(&text, form->label))
            continue;
        if (form != wanted)
            return kei_fail(err, KE_ERR_ARGUMENT, "this is a %s; give the %s, NAME%s", form->noun,
                            wanted->noun, wanted->suffix);
        if (text.size != (size_t)2 * KEB_KEY_SIZE ||
            sodium_hex2bin(key, KEB_KEY_SIZE, (const char *)text.data, text.size, NULL, NULL, NULL))
            return kei_fail(
                err, KE_ERR_ARGUMENT,
                "this %s is damaged: it needs 64 hex digits on one line, and nothing after them",
                wanted->noun);
        return KE_OK;
    }
    return kei_fail(
        err, KE_ERR_ARGUMENT,
        "this is %s, not a %s as `ke-assets keygen` writes it, with \"%s\" and 64 hex digits",
        text.size > 0 ? "something else" : "empty", wanted->noun, wanted->label);
}

void kei_keyring_init(kei_keyring *ring, const uint8_t *public_key, const uint8_t *secret)
{
    *ring = (kei_keyring){
        .keys = { .unseal = kei_unseal, .has_public_key = public_key != NULL },
        .has_secret = secret != NULL,
    };
    if (public_key)
        memcpy(ring->public_key, public_key, sizeof ring->public_key);
    if (!secret)
        return;
    crypto_kdf_derive_from_key(ring->cipher_key, sizeof ring->cipher_key, KEB_SUBKEY_CIPHER,
                               KEB_SUBKEY_CONTEXT, secret);
    crypto_kdf_derive_from_key(ring->secret_id, sizeof ring->secret_id, KEB_SUBKEY_ID,
                               KEB_SUBKEY_CONTEXT, secret);
}

static ke_status take_key(ke_bytes given, kei_key_kind kind, uint8_t key[KEB_KEY_SIZE],
                          ke_error *err)
{
    if (!given.data)
        return given.size == 0 ? KE_OK : kei_fail(err, KE_ERR_ARGUMENT, "a key's data is NULL");
    if (given.size != KEB_KEY_SIZE)
        return kei_key_parse(given, kind, key, err);
    memcpy(key, given.data, KEB_KEY_SIZE);
    return KE_OK;
}

static ke_keys *make_keys(const ke_keys_desc *desc, const uint8_t *public_key,
                          const uint8_t *secret, ke_error *err)
{
    const ke_allocator allocator = kei_allocator_or_default(desc->allocator);
    if (!allocator.allocate || !allocator.release) {
        kei_error_set(err, KE_ERR_ARGUMENT, "a callback is missing");
        return NULL;
    }
    kei_keyring *ring = kei_allocate(&allocator, sizeof *ring);
    if (!ring) {
        (void)kei_fail_memory(err);
        return NULL;
    }
    kei_keyring_init(ring, desc->public_key.data ? public_key : NULL,
                     desc->secret.data ? secret : NULL);
    ring->allocator = allocator;
    return &ring->keys;
}

ke_keys *ke_keys_create(const ke_keys_desc *desc, ke_error *err)
{
    ke_keys_desc own;
    uint8_t public_key[KEB_KEY_SIZE];
    uint8_t secret[KEB_KEY_SIZE];
    ke_status status = kei_desc_copy(&own, sizeof own, desc, err);
    if (status == KE_OK && !own.public_key.data && !own.secret.data)
        status = kei_fail(err, KE_ERR_ARGUMENT, "give a public key, a secret or both");
    if (status == KE_OK)
        status = kei_sodium_start(err);
    if (status == KE_OK)
        status = take_key(own.public_key, KEI_PUBLIC_KEY, public_key, err);
    if (status == KE_OK)
        status = take_key(own.secret, KEI_SECRET, secret, err);
    ke_keys *keys = status == KE_OK ? make_keys(&own, public_key, secret, err) : NULL;
    sodium_memzero(secret, sizeof secret);
    return keys;
}

void ke_keys_destroy(ke_keys *keys)
{
    if (!keys)
        return;
    kei_keyring *ring = (kei_keyring *)keys;
    const ke_allocator allocator = ring->allocator;
    sodium_memzero(ring, sizeof *ring);
    kei_release(&allocator, ring, sizeof *ring);
}
