/* A module of its own, which gives the bundle within a seal. Only a game with keys fetches it. */
#include "js.h"

#include <ke/seal.h>

static ke_error *const err = &kei_js_error;

/* In place of libsodium's own, which would bring in all of the library to choose among kernels that
 * WebAssembly lacks, and to seed a generator that reading does not use. */
int sodium_init(void);
int sodium_init(void)
{
    return 0;
}

void sodium_misuse(void);
void sodium_misuse(void)
{
    __builtin_trap();
}

EXPORT(ke_status, createKeys, const uint8_t *public_key, size_t public_size, const uint8_t *secret,
       size_t secret_size)
{
    const ke_keys_desc desc = { sizeof desc, .public_key = { public_key, public_size },
                                .secret = { secret, secret_size } };
    const ke_keys *keys = ke_keys_create(&desc, err);
    js_number(NULL, (double)(uintptr_t)keys);
    return keys ? KE_OK : err->status;
}

EXPORT(ke_status, openSealed, const ke_keys *keys, const char *name, double size)
{
    ke_io io = kei_js_io(NULL, size);
    const ke_bundle_desc desc = { sizeof desc, .io = &io, .flags = KE_BUNDLE_PATCH_ALONE,
                                  .keys = keys };
    ke_bundle *bundle = ke_bundle_open(name, &desc, err);
    if (!bundle || ke_seal_contents(bundle, &io, err) != KE_OK) {
        ke_bundle_close(bundle);
        return err->status;
    }
    js_object(NULL);
    js_number("handle", (double)(uintptr_t)bundle);
    NUMBER(&io, size);
    js_number("start", KE_SEAL_HEADER_SIZE);
    return KE_OK;
}

EXPORT(ke_status, readSealed, const ke_bundle *bundle, double offset, size_t size, void *room)
{
    ke_io io;
    ke_status status = ke_seal_contents(bundle, &io, err);
    if (status != KE_OK)
        return status;
    if (offset + (double)size > (double)io.size)
        return kei_js_fail(KE_ERR_CORRUPT, "the file ends early");
    status = io.read(io.user, (uint64_t)offset, room, size, err);
    if (status == KE_OK)
        js_bytes(NULL, room, size);
    return status;
}

EXPORT(void, closeSealed, ke_bundle *bundle)
{
    ke_bundle_close(bundle);
}
