/* Keys for bundles that `ke-assets bundle` signed or encrypted. Since 0.2.
 *
 *     static const char public_key[] = "KE-ASSETS-PUBLIC-KEY-1:...";
 *     ke_keys_desc keys_desc = { .struct_size = sizeof keys_desc };
 *     keys_desc.public_key = (ke_bytes){ (const uint8_t *)public_key, strlen(public_key) };
 *     ke_keys *keys = ke_keys_create(&keys_desc, &err);
 *     if (!keys)
 *         return fail(&err);
 *     ke_assets_desc desc = { .struct_size = sizeof desc, .keys = keys };
 *
 * Link the pkg-config module ke-runtime-seal, or add -lsodium. man/sealing.md says what a seal
 * protects against, and what it does not. */
#ifndef KE_SEAL_H
#define KE_SEAL_H

#include <ke/bundle.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Each key is the text of its file, or the 32 bytes that its hex digits spell. Give one or both. */
typedef struct ke_keys_desc {
    size_t struct_size;
    const ke_allocator *allocator; /* copied; default: malloc and free */
    ke_bytes public_key;           /* NAME.pub: what it did not sign is KE_ERR_MISMATCH */
    ke_bytes secret;               /* NAME.secret: bundles that are not encrypted still open */
} ke_keys_desc;

/* Copies the keys. Stop if it gives NULL: a descriptor without keys takes unsigned bundles. */
KE_API ke_keys *ke_keys_create(const ke_keys_desc *desc, ke_error *err);

/* Wipes them, once all that they were given to is closed. Harmless on NULL. */
KE_API void ke_keys_destroy(ke_keys *keys);

/* Byte n of the bundle within a seal lies at this offset plus n. */
#define KE_SEAL_HEADER_SIZE 240

/* The bundle within a sealed one, checked and decrypted as it is read, for as long as `sealed` is
 * open. Opened as `io`, it has extents. KE_ERR_ARGUMENT if `sealed` has no seal. */
KE_API ke_status ke_seal_contents(const ke_bundle *sealed, ke_io *out, ke_error *err);

#ifdef __cplusplus
}
#endif
#endif
