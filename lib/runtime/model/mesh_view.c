/* The view of a mesh, and what can be asked of one without its codecs. */
#include "runtime/bytes.h"
#include "runtime/model/sections.h"

/* The codecs cannot do better than this, so a small file cannot ask for a huge buffer. */
enum {
    BEST_VERTEX_RATIO = 64,
    BEST_INDICES_PER_BYTE = 3,
};

/* How far the primitives checked so far reach. Each starts where the one before it ends. */
typedef struct progress {
    uint32_t attributes;
    uint32_t lods;
    uint32_t meshlets;
    uint64_t vertex_bytes;
    uint64_t index_bytes;
} progress;

static bool suits_filters(const ke_mesh_attribute *attribute, uint32_t filters)
{
    const bool is_signed =
        attribute->type == KE_VERTEX_SNORM8 || attribute->type == KE_VERTEX_SNORM16;
    if ((filters & KEI_MESH_FILTER_OCTAHEDRAL) && !(is_signed && attribute->components == 4))
        return false;
    return (filters & ~(uint32_t)KEI_MESH_KNOWN_FILTERS) == 0;
}

static bool is_sound_attribute(const ke_mesh *mesh, const ke_mesh_attribute *attribute)
{
    const bool whole = attribute->type == KE_VERTEX_UINT8 || attribute->type == KE_VERTEX_UINT16;
    if (attribute->semantic == KE_VERTEX_JOINTS && !whole)
        return false;
    return attribute->semantic <= KE_VERTEX_CUSTOM && attribute->type <= KE_VERTEX_UINT16 &&
           attribute->components >= 1 && attribute->components <= 4 && attribute->stride % 4 == 0 &&
           attribute->stride == attribute->components * kei_vertex_type_size(attribute->type) &&
           (attribute->target == KE_NO_INDEX || attribute->target < mesh->target_count);
}

static void check_attributes(kei_sections *file, const ke_mesh *mesh,
                             const ke_mesh_primitive *primitive, progress *done)
{
    const kei_mesh_stream *streams = mesh->internal[0];
    const ke_mesh_attribute *first = &mesh->attributes[done->attributes];
    kei_sections_expect(file,
                        first->semantic == KE_VERTEX_POSITION && first->set == 0 &&
                            first->target == KE_NO_INDEX,
                        "a position attribute");
    for (uint32_t i = 0; i < primitive->attribute_count; i++, done->attributes++) {
        const ke_mesh_attribute *attribute = &mesh->attributes[done->attributes];
        const kei_mesh_stream *stream = &streams[done->attributes];
        const uint64_t size = (uint64_t)attribute->stride * primitive->vertex_count;
        kei_sections_expect_text(file, attribute->name);
        const bool sound =
            is_sound_attribute(mesh, attribute) && suits_filters(attribute, stream->filters) &&
            attribute->offset == done->vertex_bytes && size / BEST_VERTEX_RATIO <= stream->size;
        kei_sections_expect(file, sound, "an attribute");
        done->vertex_bytes += kei_mesh_padded(size, KEI_MODEL_ALIGNMENT);
    }
}

static void check_lods(kei_sections *file, const ke_mesh *mesh, const ke_mesh_primitive *primitive,
                       progress *done)
{
    const kei_mesh_stream *streams = mesh->internal[0];
    for (uint32_t i = 0; i < primitive->lod_count; i++, done->lods++) {
        const ke_mesh_lod *lod = &mesh->lods[done->lods];
        const kei_mesh_stream *stream = &streams[mesh->attribute_count + done->lods];
        const bool sound = lod->offset == done->index_bytes && stream->filters == 0 &&
                           lod->index_count > 0 && lod->index_count % primitive->topology == 0 &&
                           lod->index_count / BEST_INDICES_PER_BYTE <= stream->size;
        kei_sections_expect(file, sound, "a level of detail");
        done->index_bytes +=
            kei_mesh_padded((uint64_t)lod->index_count * primitive->index_stride, 4);
    }
}

static bool is_sound_meshlet(const ke_mesh *mesh, const ke_meshlet *meshlet, uint32_t vertex_count)
{
    const uint64_t corners = (uint64_t)meshlet->triangle_count * 3;
    if (meshlet->vertex_count > 256 || meshlet->triangle_count > 512 ||
        !kei_range_fits(meshlet->first_vertex, meshlet->vertex_count, mesh->meshlet_vertex_count) ||
        !kei_range_fits(meshlet->first_corner, corners, mesh->meshlet_corner_count))
        return false;
    bool sound = true;
    for (uint32_t i = 0; i < meshlet->vertex_count; i++)
        sound &= mesh->meshlet_vertices[meshlet->first_vertex + i] < vertex_count;
    for (uint32_t i = 0; i < corners; i++)
        sound &= mesh->meshlet_corners[meshlet->first_corner + i] < meshlet->vertex_count;
    return sound;
}

static bool is_next_range(uint32_t first, uint32_t count, uint32_t done, uint32_t total)
{
    return first == done && kei_range_fits(first, count, total);
}

static bool is_sound_primitive(const ke_mesh *mesh, const ke_mesh_primitive *primitive,
                               const progress *done)
{
    const bool short_indices = primitive->index_stride == 2 && primitive->vertex_count <= 0xffff;
    return primitive->topology >= KE_TOPOLOGY_POINTS &&
           primitive->topology <= KE_TOPOLOGY_TRIANGLES && primitive->vertex_count > 0 &&
           (short_indices || primitive->index_stride == 4) && primitive->attribute_count > 0 &&
           primitive->lod_count > 0 &&
           is_next_range(primitive->first_attribute, primitive->attribute_count, done->attributes,
                         mesh->attribute_count) &&
           is_next_range(primitive->first_lod, primitive->lod_count, done->lods, mesh->lod_count) &&
           is_next_range(primitive->first_meshlet, primitive->meshlet_count, done->meshlets,
                         mesh->meshlet_count);
}

static void check_primitives(kei_sections *file, const ke_mesh *mesh)
{
    progress done = { 0 };
    for (uint32_t i = 0; i < mesh->primitive_count && !file->fault; i++) {
        const ke_mesh_primitive *primitive = &mesh->primitives[i];
        if (!kei_sections_expect(file, is_sound_primitive(mesh, primitive, &done), "a primitive"))
            return;
        check_attributes(file, mesh, primitive, &done);
        check_lods(file, mesh, primitive, &done);
        for (uint32_t m = 0; m < primitive->meshlet_count; m++) {
            const ke_meshlet *meshlet = &mesh->meshlets[done.meshlets++];
            kei_sections_expect(file, is_sound_meshlet(mesh, meshlet, primitive->vertex_count),
                                "a meshlet");
        }
    }
    const bool complete = done.attributes == mesh->attribute_count &&
                          done.lods == mesh->lod_count && done.meshlets == mesh->meshlet_count &&
                          done.vertex_bytes == mesh->vertex_size &&
                          done.index_bytes == mesh->index_size;
    kei_sections_expect(file, complete, "the summary");
}

static void take_streams(kei_sections *file, ke_mesh *mesh)
{
    uint32_t count;
    uint32_t data_size;
    const kei_mesh_stream *streams =
        kei_sections_array(file, KEI_MESH_STREAMS, sizeof *streams, &count);
    mesh->internal[0] = streams;
    mesh->internal[1] = kei_sections_array(file, KEI_MESH_DATA, 1, &data_size);
    uint64_t end = 0;
    for (uint32_t i = 0; i < count; i++) {
        kei_sections_expect(file, streams[i].offset == end, "a stream");
        end += streams[i].size;
    }
    kei_sections_expect(file, end == data_size && count == mesh->attribute_count + mesh->lod_count,
                        "a stream");
}

static void take_tables(kei_sections *file, ke_mesh *mesh)
{
    mesh->primitives = kei_sections_array(file, KEI_MESH_PRIMITIVES, sizeof *mesh->primitives,
                                          &mesh->primitive_count);
    mesh->attributes = kei_sections_array(file, KEI_MESH_ATTRIBUTES, sizeof *mesh->attributes,
                                          &mesh->attribute_count);
    mesh->lods = kei_sections_array(file, KEI_MESH_LODS, sizeof *mesh->lods, &mesh->lod_count);
    mesh->target_names =
        kei_sections_array(file, KEI_MESH_TARGET_NAMES, sizeof(uint32_t), &mesh->target_count);
    mesh->meshlets =
        kei_sections_array(file, KEI_MESH_MESHLETS, sizeof *mesh->meshlets, &mesh->meshlet_count);
    mesh->meshlet_vertices = kei_sections_array(file, KEI_MESH_MESHLET_VERTICES, sizeof(uint32_t),
                                                &mesh->meshlet_vertex_count);
    mesh->meshlet_corners =
        kei_sections_array(file, KEI_MESH_MESHLET_CORNERS, 1, &mesh->meshlet_corner_count);
    for (uint32_t i = 0; i < mesh->target_count; i++)
        kei_sections_expect_text(file, mesh->target_names[i]);
}

ke_status ke_mesh_view(const void *data, size_t size, ke_mesh *out, ke_error *err)
{
    kei_sections file;
    const ke_status status =
        kei_sections_open(&file, data, size, KEI_MESH_MAGIC, KEI_MESH_SECTIONS, "mesh", err);
    if (status != KE_OK)
        return status;
    ke_mesh mesh = { .text = file.text };
    const kei_mesh_summary *summary = kei_sections_record(&file, KEI_MESH_SUMMARY, sizeof *summary);
    if (summary) {
        mesh.bounds = summary->bounds;
        mesh.vertex_size = summary->vertex_size;
        mesh.index_size = summary->index_size;
    }
    take_tables(&file, &mesh);
    take_streams(&file, &mesh);
    check_primitives(&file, &mesh);
    if (!file.fault)
        *out = mesh;
    return kei_sections_result(&file, err);
}

const ke_mesh_attribute *ke_mesh_find_attribute(const ke_mesh *mesh,
                                                const ke_mesh_primitive *primitive,
                                                ke_vertex_semantic semantic, uint32_t set)
{
    for (uint32_t i = 0; i < primitive->attribute_count; i++) {
        const ke_mesh_attribute *attribute = &mesh->attributes[primitive->first_attribute + i];
        if (attribute->semantic == semantic && attribute->set == set &&
            attribute->target == KE_NO_INDEX)
            return attribute;
    }
    return NULL;
}

const ke_mesh_lod *ke_mesh_pick_lod(const ke_mesh *mesh, const ke_mesh_primitive *primitive,
                                    float error)
{
    const ke_mesh_lod *lods = &mesh->lods[primitive->first_lod];
    uint32_t level = 0;
    while (level + 1 < primitive->lod_count && lods[level + 1].error <= error)
        level++;
    return &lods[level];
}

static double read_component(const uint8_t *at, uint32_t type)
{
    switch (type) {
    case KE_VERTEX_UNORM8:
        return *at / 255.0;
    case KE_VERTEX_SNORM8:
        return KEI_MAX((int8_t)*at / 127.0, -1.0);
    case KE_VERTEX_UINT8:
        return *at;
    case KE_VERTEX_UNORM16:
        return kei_load_u16(at) / 65535.0;
    case KE_VERTEX_SNORM16:
        return KEI_MAX((int16_t)kei_load_u16(at) / 32767.0, -1.0);
    case KE_VERTEX_UINT16:
        return kei_load_u16(at);
    default:
        return kei_load_f32(at);
    }
}

void ke_mesh_read_vertex(const ke_mesh_attribute *attribute, const void *vertices, uint32_t vertex,
                         float out[4])
{
    const uint8_t *at =
        (const uint8_t *)vertices + attribute->offset + (size_t)vertex * attribute->stride;
    memset(out, 0, 4 * sizeof *out);
    for (uint32_t c = 0; c < attribute->components; c++) {
        /* Rounding the product first gives back the exact multiple of a position's step. */
        const float scaled = (float)(attribute->scale[c] * read_component(at, attribute->type));
        out[c] = attribute->bias[c] + scaled;
        at += kei_vertex_type_size(attribute->type);
    }
}
