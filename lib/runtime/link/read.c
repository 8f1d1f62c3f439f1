/* Getting an asset's bytes. A product is named by its hash, so any version can be asked for. */
#include "runtime/link/link.h"

#include "runtime/error.h"

#include <stdio.h>
#include <xxhash.h>

#define PATIENCE (5000 * KEI_LINK_MILLISECOND)

enum {
    NAP_MILLISECONDS = 50
};

static ke_status read_file(const kei_link *link, const kei_asset_item *item, uint64_t offset,
                           void *dst, size_t size, ke_error *err)
{
    char hex[2 * sizeof(ke_hash) + 1];
    kei_hex_spell(hex, item->hash.bytes, sizeof(ke_hash));
    char path[KEI_LINK_PATH_LIMIT + 128];
    snprintf(path, sizeof path, "%s/files/%.2s/%s.%s", link->address, hex, hex, item->extension);
    kei_os_file file = { 0 };
    ke_status status = kei_os_open(&file, path, err);
    if (status == KE_OK)
        status = kei_os_read(&file, offset, dst, size, err);
    kei_os_close(&file);
    return status;
}

static ke_status take_refusal(kei_channel *channel, ke_bytes body, ke_error *err)
{
    kei_reader in = kei_reader_from(body);
    kei_error_set(err, KE_ERR_MISMATCH, "%s", kei_link_read_text(&in));
    kei_channel_close(channel);
    return KE_ERR_MISMATCH;
}

static ke_status await_data(kei_channel *channel, ke_bytes *out, ke_error *err)
{
    const uint64_t deadline = kei_os_clock() + PATIENCE;
    while (kei_channel_flush(channel) && kei_os_clock() < deadline) {
        kei_link_message message;
        const ke_status status = kei_channel_next(channel, &message);
        if (status == KE_ERR_BUSY) {
            kei_socket_wait(&channel->socket, channel->unsent > 0, NAP_MILLISECONDS);
        } else if (status != KE_OK) {
            break;
        } else if (message.kind == KEL_REFUSED) {
            return take_refusal(channel, message.body, err);
        } else if (message.kind == KEL_DATA) {
            *out = message.body;
            return KE_OK;
        }
    }
    kei_channel_close(channel);
    return kei_fail(err, KE_ERR_IO, "the watch does not answer");
}

static ke_status fetch_piece(kei_link *link, const kei_asset_item *item, uint64_t offset, void *dst,
                             size_t size, ke_error *err)
{
    kei_channel *channel = &link->bytes;
    if (!channel->socket.open &&
        !kei_channel_open(channel, &link->host, KEL_ROLE_BYTES, link->token))
        return kei_fail(err, KE_ERR_IO, "cannot reach the watch");
    kel_read request;
    memcpy(request.hash, &item->hash, sizeof request.hash);
    kei_store_u64(request.offset, offset);
    kei_store_u32(request.size, (uint32_t)size);
    kei_channel_put(channel, KEL_READ, &request, sizeof request, item->extension);

    ke_bytes data;
    const ke_status status = await_data(channel, &data, err);
    if (status != KE_OK)
        return status;
    if (data.size != size)
        return KE_ERR_NOT_FOUND;
    memcpy(dst, data.data, size);
    return KE_OK;
}

static ke_status fetch(kei_link *link, const kei_asset_item *item, uint64_t offset, uint8_t *dst,
                       size_t size, ke_error *err)
{
    ke_status status = KE_OK;
    for (size_t done = 0; status == KE_OK && done < size; done += KEL_READ_LIMIT) {
        const size_t piece = KEI_MIN(size - done, (size_t)KEL_READ_LIMIT);
        kei_mutex_lock(&link->bytes_lock);
        /* A connection that lay idle may be to a watch that has since restarted. */
        const bool was_open = link->bytes.socket.open;
        status = fetch_piece(link, item, offset + done, dst + done, piece, err);
        if (status == KE_ERR_IO && was_open)
            status = fetch_piece(link, item, offset + done, dst + done, piece, err);
        kei_mutex_unlock(&link->bytes_lock);
    }
    return status;
}

static bool has_hash(const void *data, size_t size, const ke_hash *expected)
{
    XXH128_canonical_t found;
    XXH128_canonicalFromHash(&found, XXH3_128bits(data, size));
    return memcmp(found.digest, expected->bytes, sizeof found.digest) == 0;
}

ke_status kei_link_read(void *self, const kei_asset_item *item, uint64_t offset, void *dst,
                        size_t size, ke_error *err)
{
    kei_link *link = self;
    ke_status status = link->over_tcp ? fetch(link, item, offset, dst, size, err)
                                      : read_file(link, item, offset, dst, size, err);
    if (status == KE_ERR_NOT_FOUND)
        status = kei_fail(err, KE_ERR_IO, "this version's cooked file is gone");
    if (status == KE_OK && size == item->entry.size && !has_hash(dst, size, &item->hash))
        status = kei_fail(err, KE_ERR_CORRUPT, "the cooked file does not match its hash");
    if (status != KE_OK)
        kei_error_prefix(err, "%s", link->address);
    return status;
}
