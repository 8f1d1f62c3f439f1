/* Streams read straight from a mount, which they keep open. */
#include "runtime/assets/manager.h"

#include <inttypes.h>

struct ke_stream {
    ke_assets *assets;
    kei_mount *mount;
    kei_asset_item item;
    uint64_t position;
    ke_io io;
};

static ke_status read_as_io(void *stream, uint64_t offset, void *dst, size_t size, ke_error *err)
{
    return ke_stream_read_at(stream, offset, dst, size, err);
}

ke_stream *ke_stream_open(ke_assets *assets, ke_id id, ke_error *err)
{
    ke_stream *stream = kei_allocate_zeroed(&assets->allocator, sizeof *stream);
    if (!stream) {
        (void)kei_fail_memory(err);
        return NULL;
    }
    ke_error cause;
    kei_found found;
    kei_mount *mount;
    kei_assets_lock(assets);
    const ke_status status = kei_mounts_find(assets, id, &found, &mount, &cause);
    if (status == KE_OK)
        mount->references++;
    else if (status == KEI_NOT_COOKED_YET)
        kei_mount_want(mount, id, NULL);
    kei_assets_unlock(assets);
    if (status != KE_OK) {
        kei_release(&assets->allocator, stream, sizeof *stream);
        kei_error_set(err, status, "%016" PRIx64 ": %s", id, cause.message);
        return NULL;
    }
    *stream = (ke_stream){ .assets = assets, .mount = mount, .item = found.item };
    stream->io = (ke_io){
        .struct_size = sizeof stream->io,
        .user = stream,
        .size = ke_stream_size(stream),
        .read = read_as_io,
    };
    return stream;
}

void ke_stream_close(ke_stream *stream)
{
    if (!stream)
        return;
    ke_assets *assets = stream->assets;
    kei_assets_lock(assets);
    kei_mount_release(assets, stream->mount);
    kei_assets_unlock(assets);
    kei_release(&assets->allocator, stream, sizeof *stream);
}

uint64_t ke_stream_size(const ke_stream *stream)
{
    return stream->item.entry.size;
}

uint64_t ke_stream_position(const ke_stream *stream)
{
    return stream->position;
}

ke_status ke_stream_seek(ke_stream *stream, uint64_t position, ke_error *err)
{
    if (position > ke_stream_size(stream))
        return kei_fail(err, KE_ERR_ARGUMENT, "a seek goes past the end of its stream");
    stream->position = position;
    return KE_OK;
}

ke_status ke_stream_read_at(const ke_stream *stream, uint64_t offset, void *dst, size_t size,
                            ke_error *err)
{
    if (!kei_range_fits(offset, size, ke_stream_size(stream)))
        return kei_fail(err, KE_ERR_ARGUMENT, "a read goes past the end of its stream");
    if (size == 0)
        return KE_OK;
    ke_error ignored;
    const kei_mount *mount = stream->mount;
    return mount->source->read(mount->self, &stream->item, offset, dst, size, err ? err : &ignored);
}

ke_status ke_stream_read(ke_stream *stream, void *dst, size_t size, size_t *done, ke_error *err)
{
    const size_t count = (size_t)KEI_MIN((uint64_t)size, ke_stream_size(stream) - stream->position);
    const ke_status status = ke_stream_read_at(stream, stream->position, dst, count, err);
    *done = status == KE_OK ? count : 0;
    stream->position += *done;
    return status;
}

const ke_io *ke_stream_io(const ke_stream *stream)
{
    return &stream->io;
}
