/* Decodes a mesh's streams. Each block passes through the stack, where it is filtered and checked,
 * because the destination may be write-combined memory that is very slow to read. */
#include "formats/model.h"
#include "runtime/bytes.h"
#include "runtime/error.h"

#include <meshoptimizer.h>

typedef union vertex_block {
    uint8_t bytes[KEI_MESH_BLOCK_VERTICES * KEI_MESH_STRIDE_LIMIT];
    uint16_t shorts[KEI_MESH_BLOCK_VERTICES * KEI_MESH_STRIDE_LIMIT / 2];
    uint64_t alignment;
} vertex_block;

static const kei_mesh_stream *stream_at(const ke_mesh *mesh, uint32_t index)
{
    return (const kei_mesh_stream *)mesh->internal[0] + index;
}

static kei_reader open_stream(const ke_mesh *mesh, const kei_mesh_stream *stream)
{
    const uint8_t *data = mesh->internal[1];
    return kei_reader_from((ke_bytes){ data + stream->offset, stream->size });
}

static ke_bytes next_block(kei_reader *in)
{
    const uint32_t size = kei_read_u32(in);
    return (ke_bytes){ kei_read_bytes(in, size), size };
}

static uint8_t *pad(uint8_t *at, size_t written, size_t alignment)
{
    const size_t padding = (alignment - written % alignment) % alignment;
    memset(at, 0, padding);
    return at + padding;
}

/* The codec subtracts byte from byte. This turns its sums into those of 16-bit differences. */
static void undo_delta(uint16_t *values, size_t count, size_t lanes)
{
    for (size_t lane = 0; lane < lanes; lane++) {
        uint16_t previous = values[lane];
        uint16_t value = previous;
        for (size_t i = lanes + lane; i < count * lanes; i += lanes) {
            const int low = ((values[i] - previous + 128) & 0xff) - 128;
            const int high = (values[i] >> 8) - (previous >> 8);
            previous = values[i];
            value = (uint16_t)(value + high * 256 + low);
            values[i] = value;
        }
    }
}

static bool joints_fit(const vertex_block *block, const ke_mesh_attribute *attribute, size_t count,
                       uint32_t joint_count)
{
    const bool wide = attribute->type == KE_VERTEX_UINT16;
    uint32_t highest = 0;
    for (size_t i = 0; i < count * attribute->components; i++) {
        const uint32_t joint = wide ? block->shorts[i] : block->bytes[i];
        highest = KEI_MAX(highest, joint);
    }
    return highest < joint_count;
}

static bool decode_attribute(const ke_mesh *mesh, const ke_mesh_primitive *primitive,
                             uint32_t index, uint8_t *buffer)
{
    const ke_mesh_attribute *attribute = &mesh->attributes[index];
    const kei_mesh_stream *stream = stream_at(mesh, index);
    const size_t stride = attribute->stride;
    kei_reader in = open_stream(mesh, stream);
    uint8_t *out = buffer + attribute->offset;
    vertex_block block;
    for (size_t left = primitive->vertex_count, count; left > 0; left -= count) {
        count = KEI_MIN(left, (size_t)KEI_MESH_BLOCK_VERTICES);
        const ke_bytes encoded = next_block(&in);
        if (in.failed ||
            meshopt_decodeVertexBuffer(block.bytes, count, stride, encoded.data, encoded.size) != 0)
            return false;
        if (stream->filters & KEI_MESH_FILTER_DELTA)
            undo_delta(block.shorts, count, stride / 2);
        if (stream->filters & KEI_MESH_FILTER_OCTAHEDRAL)
            meshopt_decodeFilterOct(block.bytes, count, stride);
        if (attribute->semantic == KE_VERTEX_JOINTS &&
            !joints_fit(&block, attribute, count, primitive->joint_count))
            return false;
        memcpy(out, block.bytes, count * stride);
        out += count * stride;
    }
    pad(out, primitive->vertex_count * stride, KEI_MODEL_ALIGNMENT);
    return in.left == 0;
}

ke_status ke_mesh_decode_vertices(const ke_mesh *mesh, void *buffer, size_t size, ke_error *err)
{
    if (size < mesh->vertex_size)
        return kei_fail(err, KE_ERR_ARGUMENT, "the buffer is smaller than the mesh's vertex_size");
    for (uint32_t p = 0; p < mesh->primitive_count; p++) {
        const ke_mesh_primitive *primitive = &mesh->primitives[p];
        for (uint32_t i = 0; i < primitive->attribute_count; i++) {
            if (!decode_attribute(mesh, primitive, primitive->first_attribute + i, buffer))
                return kei_fail(err, KE_ERR_CORRUPT, "the mesh's vertices are damaged");
        }
    }
    return KE_OK;
}

static bool decode_index_block(kei_reader *in, const ke_mesh_primitive *primitive, uint32_t *block,
                               size_t count)
{
    const uint32_t base = kei_read_u32(in);
    const ke_bytes encoded = next_block(in);
    if (in->failed)
        return false;
    const int result =
        primitive->topology == KE_TOPOLOGY_TRIANGLES
            ? meshopt_decodeIndexBuffer(block, count, 4, encoded.data, encoded.size)
            : meshopt_decodeIndexSequence(block, count, 4, encoded.data, encoded.size);
    if (result != 0)
        return false;
    uint32_t highest = 0;
    for (size_t i = 0; i < count; i++) {
        block[i] += base;
        highest = KEI_MAX(highest, block[i]);
    }
    return highest < primitive->vertex_count;
}

static bool decode_lod(const ke_mesh *mesh, const ke_mesh_primitive *primitive, uint32_t index,
                       uint8_t *buffer)
{
    const ke_mesh_lod *lod = &mesh->lods[index];
    kei_reader in = open_stream(mesh, stream_at(mesh, mesh->attribute_count + index));
    uint8_t *out = buffer + lod->offset;
    uint32_t block[KEI_MESH_BLOCK_INDICES];
    for (size_t left = lod->index_count, count; left > 0; left -= count) {
        count = KEI_MIN(left, (size_t)KEI_MESH_BLOCK_INDICES);
        if (!decode_index_block(&in, primitive, block, count))
            return false;
        if (primitive->index_stride == 2) {
            for (size_t i = 0; i < count; i++)
                kei_store_u16((uint8_t *)block + 2 * i, (uint16_t)block[i]);
        }
        memcpy(out, block, count * primitive->index_stride);
        out += count * primitive->index_stride;
    }
    pad(out, (size_t)lod->index_count * primitive->index_stride, 4);
    return in.left == 0;
}

ke_status ke_mesh_decode_indices(const ke_mesh *mesh, void *buffer, size_t size, ke_error *err)
{
    if (size < mesh->index_size)
        return kei_fail(err, KE_ERR_ARGUMENT, "the buffer is smaller than the mesh's index_size");
    for (uint32_t p = 0; p < mesh->primitive_count; p++) {
        const ke_mesh_primitive *primitive = &mesh->primitives[p];
        for (uint32_t i = 0; i < primitive->lod_count; i++) {
            if (!decode_lod(mesh, primitive, primitive->first_lod + i, buffer))
                return kei_fail(err, KE_ERR_CORRUPT, "the mesh's indices are damaged");
        }
    }
    return KE_OK;
}
