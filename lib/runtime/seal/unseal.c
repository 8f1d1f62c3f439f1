/* Reads the bundle within an envelope (formats/seal.md), as a ke_io for the core reader.
 *
 * Bytes are copied out of the file before they are checked, and only the copy is used. So a mapped
 * file, or a game's callback, cannot change them once they have passed. */
#include "runtime/seal/keys.h"

#include <ke/seal.h>

#include "runtime/memory.h"

#include <inttypes.h>
#include <sodium.h>

_Static_assert(KE_SEAL_HEADER_SIZE == sizeof(keb_seal_header), "games know where the bundle lies");

typedef struct envelope {
    ke_bundle outer; /* only as a source of the file's bytes */
    const kei_keyring *ring;
    uint32_t flags;
    uint64_t tree_offset;
    keb_tree tree;
    keb_seal_record *records; /* all levels, filled a node at a time */
    atomic_uint *loaded;      /* a bit for each record whose node is there */
    kei_mutex lock;           /* for loading one */
} envelope;

typedef struct sealed_piece {
    const keb_seal_record *record;
    uint64_t start;
    size_t size;
} sealed_piece;

static uint64_t record_total(const envelope *self)
{
    return self->tree.first[self->tree.root_level + 1];
}

static bool has_hash(const keb_seal_record *record, const uint8_t *bytes, size_t size)
{
    uint8_t hash[sizeof record->hash];
    crypto_generichash(hash, sizeof hash, bytes, size, NULL, 0);
    return crypto_verify_32(hash, record->hash) == 0;
}

static bool decrypt_in_place(const envelope *self, const keb_seal_record *record, uint8_t level,
                             uint8_t *bytes, size_t size)
{
    return crypto_aead_xchacha20poly1305_ietf_decrypt_detached(
               bytes, NULL, bytes, size, record->tag, &level, 1, record->nonce,
               self->ring->cipher_key) == 0;
}

/* The tag does not replace the hash: anyone who digs the secret out of a game can forge tags. */
static ke_status fetch_vouched(const envelope *self, const keb_seal_record *record, unsigned level,
                               uint64_t offset, uint8_t *dst, size_t size, ke_error *err)
{
    const ke_status status = kei_bundle_fetch(&self->outer, offset, dst, size, err);
    if (status != KE_OK)
        return status;
    if ((!(self->flags & KEB_SIGNED) || has_hash(record, dst, size)) &&
        (!(self->flags & KEB_ENCRYPTED) ||
         decrypt_in_place(self, record, (uint8_t)level, dst, size)))
        return KE_OK;
    memset(dst, 0, size);
    return kei_fail(err, KE_ERR_CORRUPT,
                    "the seal is broken: the %zu bytes at offset %" PRIu64
                    " are damaged or altered",
                    size, offset);
}

static ke_status fail_tree(ke_error *err)
{
    return kei_fail(err, KE_ERR_CORRUPT, "the seal contradicts itself");
}

static ke_status load_node(const envelope *self, unsigned level, uint64_t index, ke_error *err)
{
    const uint64_t number = self->tree.first[level] + index;
    const keb_seal_record *parent = &self->records[number];
    const keb_node node = keb_node_of(&self->tree, level, index);
    keb_seal_record *records = &self->records[node.first];
    const ke_status status =
        fetch_vouched(self, parent, level, self->tree_offset + node.first * sizeof *records,
                      (uint8_t *)records, node.count * sizeof *records, err);
    if (status != KE_OK)
        return status;
    for (uint32_t i = 1; i < node.count; i++) {
        if (kei_load_u64(records[i].end) <= kei_load_u64(records[i - 1].end))
            return fail_tree(err);
    }
    if (kei_load_u64(records[node.count - 1].end) != kei_load_u64(parent->end))
        return fail_tree(err);
    kei_bit_set(self->loaded, number);
    return KE_OK;
}

static ke_status need_node(envelope *self, unsigned level, uint64_t index, ke_error *err)
{
    const uint64_t number = self->tree.first[level] + index;
    if (kei_bit_is_set(self->loaded, number))
        return KE_OK;
    kei_mutex_lock(&self->lock);
    const ke_status status =
        kei_bit_is_set(self->loaded, number) ? KE_OK : load_node(self, level, index, err);
    kei_mutex_unlock(&self->lock);
    return status;
}

/* `offset` is below the root's end, and so below that of the last record in each node on the way.
 */
static ke_status find_piece(envelope *self, uint64_t offset, sealed_piece *out, ke_error *err)
{
    uint64_t start = 0;
    uint64_t index = 0;
    for (unsigned level = self->tree.root_level; level > 0; level--) {
        const ke_status status = need_node(self, level, index, err);
        if (status != KE_OK)
            return status;
        const keb_seal_record *records = &self->records[self->tree.first[level - 1]];
        for (index *= KEB_NODE_RECORDS; kei_load_u64(records[index].end) <= offset; index++)
            start = kei_load_u64(records[index].end);
    }
    const uint64_t size = kei_load_u64(self->records[index].end) - start;
    *out = (sealed_piece){ &self->records[index], start, (size_t)size };
    return size <= KEB_PIECE_LIMIT ? KE_OK : fail_tree(err);
}

static ke_status read_piece(const envelope *self, const sealed_piece *piece, size_t skip,
                            uint8_t *dst, size_t size, ke_error *err)
{
    const uint64_t offset = sizeof(keb_seal_header) + piece->start;
    if (size == piece->size)
        return fetch_vouched(self, piece->record, 0, offset, dst, size, err);
    uint8_t *whole = kei_allocate(&self->outer.allocator, piece->size);
    if (!whole)
        return kei_fail_memory(err);
    const ke_status status = fetch_vouched(self, piece->record, 0, offset, whole, piece->size, err);
    if (status == KE_OK)
        memcpy(dst, whole + skip, size);
    kei_release(&self->outer.allocator, whole, piece->size);
    return status;
}

static ke_status read_envelope(void *user, uint64_t offset, void *dst, size_t size, ke_error *err)
{
    ke_status status = KE_OK;
    for (size_t done = 0; status == KE_OK && done < size;) {
        sealed_piece piece;
        status = find_piece(user, offset + done, &piece, err);
        if (status != KE_OK)
            break;
        const size_t skip = (size_t)(offset + done - piece.start);
        const size_t count = KEI_MIN(size - done, piece.size - skip);
        status = read_piece(user, &piece, skip, (uint8_t *)dst + done, count, err);
        done += count;
    }
    return status;
}

static void close_envelope(void *user)
{
    envelope *self = user;
    const ke_allocator allocator = self->outer.allocator;
    kei_bundle_close_source(&self->outer);
    kei_mutex_destroy(&self->lock);
    kei_release(&allocator, self->loaded, kei_bit_set_size(record_total(self)));
    kei_release(&allocator, self->records, record_total(self) * sizeof *self->records);
    kei_release(&allocator, self, sizeof *self);
}

/* Opening ------------------------------------------------------------------------------------- */

static ke_status check_signature(const kei_keyring *ring, const keb_seal_header *header,
                                 ke_error *err)
{
    const bool is_signed = kei_load_u32(header->flags) & KEB_SIGNED;
    if (ring->keys.has_public_key && !is_signed)
        return kei_fail_unsigned(err);
    if (ring->keys.has_public_key && crypto_verify_32(ring->public_key, header->signer) != 0)
        return kei_fail(err, KE_ERR_MISMATCH, "it was signed with another key");
    const size_t skipped = offsetof(keb_seal_header, header_size);
    if (is_signed && crypto_sign_verify_detached(
                         header->signature, (const uint8_t *)header + skipped,
                         offsetof(keb_seal_header, signature) - skipped, header->signer) != 0)
        return kei_fail(err, KE_ERR_CORRUPT, "the seal is broken: its signature does not match");
    return KE_OK;
}

static ke_status check_secret(const kei_keyring *ring, const keb_seal_header *header, ke_error *err)
{
    if (!(kei_load_u32(header->flags) & KEB_ENCRYPTED))
        return KE_OK;
    if (!ring->has_secret)
        return kei_fail(err, KE_ERR_MISMATCH,
                        "it is encrypted, and no secret is given to decrypt it");
    if (crypto_verify_16(ring->secret_id, header->secret_id) != 0)
        return kei_fail(err, KE_ERR_MISMATCH, "it was encrypted with another secret");
    return KE_OK;
}

static ke_status check_envelope(const ke_bundle *bundle, const keb_seal_header *header,
                                const keb_tree *tree, ke_error *err)
{
    if (kei_load_u32(header->flags) & ~(uint32_t)(KEB_SIGNED | KEB_ENCRYPTED))
        return kei_fail(err, KE_ERR_UNSUPPORTED, "its seal needs a newer ke-assets");
    const uint64_t added = sizeof *header + tree->first[tree->root_level] * sizeof header->root;
    if (kei_load_u32(header->flags) == 0 || tree->root_level == 0 || added > bundle->file_size ||
        bundle->file_size - added != kei_load_u64(header->root.end))
        return fail_tree(err);
    const kei_keyring *ring = (const kei_keyring *)bundle->keys;
    ke_status status = kei_sodium_start(err);
    if (status == KE_OK)
        status = check_signature(ring, header, err);
    return status == KE_OK ? check_secret(ring, header, err) : status;
}

/* From here on the bundle closes the envelope, and that closes the file. */
static void take_source(envelope *self, ke_bundle *bundle, uint64_t inner_size)
{
    self->outer = *bundle;
    if (bundle->mapped)
        kei_os_close(&self->outer.file);
    bundle->memory = NULL;
    bundle->mapped = false;
    bundle->file = (kei_os_file){ 0 };
    bundle->io = (ke_io){ .user = self, .read = read_envelope, .close = close_envelope };
    bundle->seal_flags = self->flags;
    bundle->seal_size = bundle->file_size - inner_size;
    bundle->file_size = inner_size;
}

ke_status kei_unseal(ke_bundle *bundle, const keb_seal_header *header, ke_error *err)
{
    if (bundle->header_size != sizeof *header)
        return fail_tree(err);
    const keb_tree tree = keb_tree_of(kei_load_u32(header->piece_count));
    const ke_status status = check_envelope(bundle, header, &tree, err);
    if (status != KE_OK)
        return status;
    envelope *self = kei_allocate(&bundle->allocator, sizeof *self);
    if (!self)
        return kei_fail_memory(err);

    const uint64_t inner_size = kei_load_u64(header->root.end);
    *self = (envelope){
        .ring = (const kei_keyring *)bundle->keys,
        .flags = kei_load_u32(header->flags),
        .tree_offset = sizeof *header + inner_size,
        .tree = tree,
    };
    kei_mutex_init(&self->lock);
    take_source(self, bundle, inner_size);
    self->records = kei_allocate(&bundle->allocator, record_total(self) * sizeof *self->records);
    self->loaded = kei_allocate_zeroed(&bundle->allocator, kei_bit_set_size(record_total(self)));
    if (!self->records || !self->loaded)
        return kei_fail_memory(err);
    self->records[tree.first[tree.root_level]] = header->root;
    return KE_OK;
}

ke_status ke_seal_contents(const ke_bundle *sealed, ke_io *out, ke_error *err)
{
    if (!sealed->seal_flags)
        return kei_fail(err, KE_ERR_ARGUMENT, "%s: it is not sealed", sealed->path);
    *out = (ke_io){ .struct_size = sizeof *out,
                    .user = sealed->io.user,
                    .size = sealed->file_size,
                    .read = read_envelope };
    return KE_OK;
}
