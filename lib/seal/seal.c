#include "seal/seal.h"

#include "base/buffer.h"
#include "base/hash.h"
#include "os/system.h"
#include "runtime/bundle/chunk.h"

#include <sodium.h>

void kei_sealer_init(kei_sealer *sealer, const uint8_t *signing_key, const uint8_t *secret)
{
    *sealer =
        (kei_sealer){ .flags = (signing_key ? KEB_SIGNED : 0) | (secret ? KEB_ENCRYPTED : 0) };
    uint8_t public_key[KEB_KEY_SIZE];
    if (signing_key)
        crypto_sign_seed_keypair(public_key, sealer->signing_key, signing_key);
    if (secret)
        crypto_kdf_derive_from_key(sealer->nonce_key, sizeof sealer->nonce_key, KEB_SUBKEY_NONCE,
                                   KEB_SUBKEY_CONTEXT, secret);
    kei_keyring_init(&sealer->ring, signing_key ? public_key : NULL, secret);
}

ke_hash kei_sealer_chain(const kei_sealer *sealer, ke_hash key)
{
    if (!sealer || !sealer->flags)
        return key;
    key = kei_hash_chain(key, sealer->ring.public_key, sizeof sealer->ring.public_key);
    return kei_hash_chain(key, sealer->ring.secret_id, sizeof sealer->ring.secret_id);
}

/* Cutting ------------------------------------------------------------------------------------- */

typedef struct writer {
    const kei_sealer *sealer;
    const ke_bundle *bundle;
    const kei_file *file;
    kei_buffer records;
    uint64_t cut; /* where the last piece ends */
    atomic_bool failed;
    ke_error error;
} writer;

static void cut_up_to(writer *self, uint64_t end, uint64_t step)
{
    while (self->cut < end) {
        self->cut += KEI_MIN(step, end - self->cut);
        keb_seal_record record = { 0 };
        kei_store_u64(record.end, self->cut);
        KEI_PUSH(&self->records, record);
    }
}

/* The reader asks for whole chunks and pages, so it then checks no byte twice. And a chunk that
 * only moves keeps its sealed bytes, which keeps a store's binary patches small. */
static ke_status cut_pieces(writer *self, ke_error *err)
{
    const ke_bundle *bundle = self->bundle;
    kei_query query = { bundle, err, KE_OK };
    for (uint32_t i = 0; i < kei_record_count(bundle, KEB_CHUNKS); i++) {
        const kei_chunk chunk = kei_query_chunk(&query, i);
        if (query.status != KE_OK || chunk.codec == KEB_CODEC_BORROWED)
            continue;
        cut_up_to(self, chunk.offset, KEB_PIECE_LIMIT);
        cut_up_to(self, chunk.offset + chunk.stored_size, KEB_PIECE_LIMIT);
    }
    cut_up_to(self, bundle->index_offset, KEB_PIECE_LIMIT);
    cut_up_to(self, bundle->index_offset + bundle->index_size, KEB_PAGE_SIZE);
    cut_up_to(self, bundle->file_size, KEB_PAGE_SIZE);
    return self->records.failed ? kei_fail_memory(err) : kei_query_finish(&query);
}

/* Sealing ------------------------------------------------------------------------------------- */

/* The nonce follows from all that the cipher is given, so it repeats only with the whole message.
 */
static void encrypt_in_place(const kei_sealer *sealer, keb_seal_record *record, uint8_t level,
                             uint8_t *bytes, size_t size)
{
    crypto_generichash_state state;
    crypto_generichash_init(&state, sealer->nonce_key, sizeof sealer->nonce_key,
                            sizeof record->nonce);
    crypto_generichash_update(&state, &level, 1);
    crypto_generichash_update(&state, bytes, size);
    crypto_generichash_final(&state, record->nonce, sizeof record->nonce);
    crypto_aead_xchacha20poly1305_ietf_encrypt_detached(bytes, record->tag, NULL, bytes, size,
                                                        &level, 1, NULL, record->nonce,
                                                        sealer->ring.cipher_key);
}

static void vouch_for(const kei_sealer *sealer, keb_seal_record *record, unsigned level,
                      uint8_t *bytes, size_t size)
{
    if (sealer->flags & KEB_ENCRYPTED)
        encrypt_in_place(sealer, record, (uint8_t)level, bytes, size);
    if (sealer->flags & KEB_SIGNED)
        crypto_generichash(record->hash, sizeof record->hash, bytes, size, NULL, 0);
}

static void seal_piece(void *context, size_t index, unsigned thread)
{
    (void)thread;
    writer *self = context;
    if (self->failed)
        return;
    keb_seal_record *record = KEI_ITEMS(&self->records, keb_seal_record) + index;
    const uint64_t start = index > 0 ? kei_load_u64(record[-1].end) : 0;
    const size_t size = (size_t)(kei_load_u64(record->end) - start);
    uint8_t bytes[KEB_PIECE_LIMIT];
    ke_error err;
    ke_status status = kei_bundle_fetch(self->bundle, start, bytes, size, &err);
    if (status == KE_OK) {
        vouch_for(self->sealer, record, 0, bytes, size);
        status = kei_file_write_at(self->file, sizeof(keb_seal_header) + start, bytes, size, &err);
    }
    if (status != KE_OK && !atomic_exchange(&self->failed, true))
        self->error = err;
}

static void seal_nodes(const kei_sealer *sealer, const keb_tree *tree, keb_seal_record *records)
{
    for (unsigned level = 1; level <= tree->root_level; level++) {
        for (uint64_t at = tree->first[level]; at < tree->first[level + 1]; at++) {
            const keb_node node = keb_node_of(tree, level, at - tree->first[level]);
            keb_seal_record *below = &records[node.first];
            memcpy(records[at].end, below[node.count - 1].end, sizeof below->end);
            vouch_for(sealer, &records[at], level, (uint8_t *)below, node.count * sizeof *below);
        }
    }
}

static keb_seal_header make_header(const kei_sealer *sealer, const keb_tree *tree,
                                   const keb_seal_record *root, uint64_t file_size)
{
    keb_seal_header header = { .root = *root };
    memcpy(header.magic, KEB_MAGIC, sizeof header.magic);
    kei_store_u32(header.header_size, sizeof header);
    kei_store_u16(header.version, KEB_VERSION);
    kei_store_u16(header.kind, KEB_KIND_SEALED);
    kei_store_u32(header.flags, sealer->flags);
    kei_store_u32(header.piece_count, (uint32_t)tree->first[1]);
    kei_store_u64(header.file_size, file_size);
    memcpy(header.secret_id, sealer->ring.secret_id, sizeof header.secret_id);
    memcpy(header.signer, sealer->ring.public_key, sizeof header.signer);

    const size_t skipped = offsetof(keb_seal_header, header_size);
    const uint8_t *covered = (const uint8_t *)&header + skipped;
    if (sealer->flags & KEB_SIGNED)
        crypto_sign_detached(header.signature, NULL, covered,
                             offsetof(keb_seal_header, signature) - skipped, sealer->signing_key);
    kei_store_u64(header.checksum, XXH3_64bits(covered, sizeof header - skipped));
    return header;
}

static ke_status write_envelope(writer *self, unsigned threads, ke_error *err)
{
    const size_t count = KEI_LENGTH(&self->records, keb_seal_record);
    if (count > UINT32_MAX)
        return kei_fail(err, KE_ERR_LIMIT, "%s: it is too large to seal", self->file->path);
    const keb_tree tree = keb_tree_of((uint32_t)count);
    const size_t root = tree.first[tree.root_level];
    if (!kei_buffer_extend(&self->records, (root + 1 - count) * sizeof(keb_seal_record)))
        return kei_fail_memory(err);
    kei_parallel(threads, count, seal_piece, self);
    if (self->failed)
        return kei_fail(err, self->error.status, "%s", self->error.message);

    keb_seal_record *records = KEI_ITEMS(&self->records, keb_seal_record);
    seal_nodes(self->sealer, &tree, records);
    const uint64_t tree_offset = sizeof(keb_seal_header) + self->bundle->file_size;
    const size_t tree_size = root * sizeof *records;
    const keb_seal_header header =
        make_header(self->sealer, &tree, &records[root], tree_offset + tree_size);
    const ke_status status = kei_file_write_at(self->file, tree_offset, records, tree_size, err);
    return status == KE_OK ? kei_file_write_at(self->file, 0, &header, sizeof header, err) : status;
}

static ke_status seal(const kei_sealing *sealing, unsigned threads, ke_error *err)
{
    const ke_bundle_desc desc = {
        .struct_size = sizeof desc,
        .flags = KE_BUNDLE_PREAD | KE_BUNDLE_PATCH_ALONE,
    };
    ke_error cause;
    ke_bundle *bundle = ke_bundle_open(sealing->plain.path.text, &desc, &cause);
    if (!bundle)
        return kei_fail(err, cause.status, "%s", cause.message);
    writer self = { .sealer = sealing->sealer, .bundle = bundle, .file = sealing->target };
    ke_status status = cut_pieces(&self, err);
    if (status == KE_OK)
        status = write_envelope(&self, threads, err);
    kei_buffer_free(&self.records);
    ke_bundle_close(bundle);
    return status;
}

ke_status kei_sealing_start(kei_sealing *sealing, const kei_sealer *sealer, const kei_file *target,
                            ke_error *err)
{
    *sealing = (kei_sealing){ .sealer = sealer, .target = target, .file = target };
    if (!sealer || !sealer->flags)
        return KE_OK;
    sealing->file = &sealing->plain.file;
    return kei_temp_file_start_for(&sealing->plain, target->path, err);
}

ke_status kei_sealing_finish(kei_sealing *sealing, ke_status status, unsigned threads,
                             ke_error *err)
{
    if (status == KE_OK && sealing->file != sealing->target) {
        status = kei_file_close(&sealing->plain.file, err);
        if (status == KE_OK)
            status = seal(sealing, threads, err);
    }
    kei_temp_file_discard(&sealing->plain);
    return status;
}
