/* Takes every primitive through its steps, on all cores, and writes the meshes. */
#include "cookers/model/mesh/meshes.h"
#include "cookers/model/mesh/primitive.h"
#include "cookers/model/products/writer.h"
#include "cookers/model/scene/geometry.h"
#include "cookers/model/scene/limits.h"

#include <meshoptimizer.h>

enum {
    FEWEST_INDICES_FOR_THREADS = 60000,
    SMALLEST_SEGMENT = 16 << 10,
};

typedef void primitive_step(kei_primitive *primitive);

/* Two steps that may run beside each other; the second may be NULL. */
typedef struct phase {
    primitive_step *steps[2];
    kei_primitive *primitives;
} phase;

static void quantize_and_weld(kei_primitive *primitive)
{
    kei_primitive_quantize(primitive);
    kei_primitive_weld(primitive);
}

/* Ordering for the cache is the longest step, so it waits for the weld only where it must. */
static void prepare(kei_primitive *primitive)
{
    (primitive->chain ? kei_primitive_complete_chain : kei_primitive_complete)(primitive);
    if (!kei_primitive_is_nearly_welded(primitive))
        quantize_and_weld(primitive);
}

static void simplify(kei_primitive *primitive)
{
    if (kei_primitive_is_nearly_welded(primitive))
        quantize_and_weld(primitive);
    (primitive->chain ? kei_primitive_take_chain : kei_primitive_simplify)(primitive);
}

static void finish_indices(kei_primitive *primitive)
{
    kei_primitive_encode_indices(primitive);
    kei_primitive_make_meshlets(primitive);
}

static void run_step(void *context, size_t index)
{
    const phase *current = context;
    if (current->steps[index % 2])
        current->steps[index % 2](&current->primitives[index / 2]);
}

static void process(ke_job *job, kei_primitive *primitives, size_t count)
{
    phase phases[] = {
        { { prepare, NULL }, primitives },
        { { kei_primitive_order_for_cache, simplify }, primitives },
        { { kei_primitive_finish_order, NULL }, primitives },
        { { finish_indices, kei_primitive_encode_vertices }, primitives },
    };
    size_t indices = 0;
    for (size_t i = 0; i < count; i++)
        indices += primitives[i].source.index_count;
    /* Every release of the decoder reads these, whatever a later encoder's default. */
    meshopt_encodeVertexVersion(0);
    meshopt_encodeIndexVersion(1);
    for (size_t p = 0; p < KEI_COUNT(phases); p++) {
        if (indices >= FEWEST_INDICES_FOR_THREADS) {
            ke_job_parallel(job, 2 * count, run_step, &phases[p]);
            continue;
        }
        for (size_t i = 0; i < 2 * count; i++)
            run_step(&phases[p], i);
    }
}

static void move_buffer(kei_buffer *to, kei_buffer *from)
{
    kei_buffer_append(to, from->data, from->size);
    to->failed |= from->failed;
    kei_buffer_free(from);
}

/* A large stream is a segment, since the bundle compresses it best with statistics of its own. */
static void write_stream(kei_model_writer *writer, kei_buffer *encoded, uint32_t filters)
{
    kei_buffer *data = &writer->sections[KEI_MESH_DATA];
    const kei_mesh_stream stream = { (uint32_t)data->size, (uint32_t)encoded->size, filters };
    const ke_segment segment = { .offset = data->size, .size = encoded->size };
    KEI_PUSH(&writer->sections[KEI_MESH_STREAMS], stream);
    if (segment.size >= SMALLEST_SEGMENT)
        KEI_PUSH(&writer->segments, segment);
    move_buffer(data, encoded);
}

static uint64_t write_attributes(kei_model_writer *writer, kei_primitive *primitive,
                                 uint64_t offset)
{
    for (uint32_t i = 0; i < primitive->stream_count; i++) {
        kei_packed_stream *stream = &primitive->streams[i];
        stream->attribute.offset = (uint32_t)offset;
        stream->attribute.name = kei_writer_text(writer, stream->name);
        KEI_PUSH(&writer->sections[KEI_MESH_ATTRIBUTES], stream->attribute);
        write_stream(writer, &stream->encoded, stream->filters);
        offset += kei_mesh_padded((uint64_t)stream->attribute.stride * primitive->vertex_count,
                                  KEI_MODEL_ALIGNMENT);
    }
    return offset;
}

/* 0xffff restarts a strip in some APIs, so it is never an index. */
static uint32_t index_stride(const kei_primitive *primitive)
{
    return primitive->vertex_count <= UINT16_MAX ? 2 : 4;
}

static uint64_t write_lods(kei_model_writer *writer, kei_primitive *primitive, uint64_t offset)
{
    for (uint32_t i = 0; i < primitive->lod_count; i++) {
        kei_primitive_lod *source = &primitive->lods[i];
        const ke_mesh_lod lod = { (uint32_t)offset, source->index_count, source->error, 0 };
        KEI_PUSH(&writer->sections[KEI_MESH_LODS], lod);
        write_stream(writer, &source->encoded, 0);
        offset += kei_mesh_padded((uint64_t)lod.index_count * index_stride(primitive), 4);
    }
    return offset;
}

static void write_meshlets(kei_model_writer *writer, kei_primitive *primitive)
{
    kei_buffer *vertices = &writer->sections[KEI_MESH_MESHLET_VERTICES];
    kei_buffer *corners = &writer->sections[KEI_MESH_MESHLET_CORNERS];
    ke_meshlet *meshlets = KEI_ITEMS(&primitive->meshlets, ke_meshlet);
    for (size_t i = 0; i < KEI_LENGTH(&primitive->meshlets, ke_meshlet); i++) {
        meshlets[i].first_vertex += (uint32_t)KEI_LENGTH(vertices, uint32_t);
        meshlets[i].first_corner += (uint32_t)corners->size;
    }
    move_buffer(&writer->sections[KEI_MESH_MESHLETS], &primitive->meshlets);
    move_buffer(vertices, &primitive->meshlet_vertices);
    move_buffer(corners, &primitive->meshlet_corners);
}

static ke_bounds bounds_of(const kei_primitive *primitives, size_t count)
{
    ke_bounds bounds = KEI_EMPTY_BOUNDS;
    for (size_t p = 0; p < count; p++)
        kei_bounds_join(&bounds, &primitives[p].bounds);
    const kei_vec3 centre = kei_bounds_centre(&bounds);
    float square = 0;
    for (size_t p = 0; p < count; p++) {
        for (size_t i = 0; i < primitives[p].vertex_count; i++) {
            const kei_vec3 arm =
                kei_vec3_subtract(kei_vec3_at(primitives[p].positions + 3 * i), centre);
            square = KEI_MAX(square, kei_vec3_dot(arm, arm));
        }
    }
    bounds.radius = sqrtf(square) * (1 + 4 * FLT_EPSILON);
    return bounds;
}

static void write_primitives(kei_model_writer *writer, kei_primitive *primitives, size_t count)
{
    ke_mesh_primitive record = { 0 };
    for (kei_primitive *primitive = primitives; primitive < primitives + count; primitive++) {
        record = (ke_mesh_primitive){
            .material = primitive->material
                            ? kei_writer_depend(writer, primitive->material->item.product)
                            : 0,
            .topology = primitive->source.topology,
            .vertex_count = primitive->vertex_count,
            .index_stride = index_stride(primitive),
            .first_attribute = record.first_attribute + record.attribute_count,
            .attribute_count = primitive->stream_count,
            .first_lod = record.first_lod + record.lod_count,
            .lod_count = primitive->lod_count,
            .first_meshlet = record.first_meshlet + record.meshlet_count,
            .meshlet_count = (uint32_t)KEI_LENGTH(&primitive->meshlets, ke_meshlet),
            .joint_count = primitive->joint_count,
            .bounds = bounds_of(primitive, 1),
        };
        KEI_PUSH(&writer->sections[KEI_MESH_PRIMITIVES], record);
        write_meshlets(writer, primitive);
    }
}

/* A primitive whose chain is shorter counts with its last level. */
static void describe_lods(json_t **info, const kei_primitive *primitives, size_t count)
{
    uint32_t levels = 0;
    const char *why = NULL;
    for (size_t p = 0; p < count; p++) {
        levels = KEI_MAX(levels, primitives[p].lod_count);
        why = why ? why : primitives[p].no_lods_why;
    }
    json_t *lods = json_array();
    for (uint32_t level = 0; level < levels; level++) {
        size_t triangles = 0;
        float error = 0;
        for (size_t p = 0; p < count; p++) {
            const kei_primitive_lod *lod =
                &primitives[p].lods[KEI_MIN(level, primitives[p].lod_count - 1)];
            if (primitives[p].source.topology == KE_TOPOLOGY_TRIANGLES)
                triangles += lod->index_count / 3;
            error = fmaxf(error, lod->error);
        }
        if (level == 0) {
            kei_json_set(info, "triangles", kei_json_unsigned(triangles));
            continue;
        }
        json_t *summary = json_object();
        kei_json_set(&summary, "triangles", kei_json_unsigned(triangles));
        kei_json_set(&summary, "error", kei_json_rounded(error, 4));
        kei_json_push(&lods, summary);
    }
    kei_json_set(info, "lods", lods);
    if (levels == 1 && why)
        kei_json_set(info, "noLodsWhy", kei_json_text(why));
}

static json_t *describe(const kei_primitive *primitives, size_t count)
{
    static const char *const keys[KE_VERTEX_CUSTOM + 1] = {
        "positionError", "normalError", "tangentError", "uvError", "colorError", NULL, "weightError"
    };
    float errors[KEI_COUNT(keys)] = { 0 };
    bool present[KEI_COUNT(keys)] = { 0 };
    size_t vertices = 0;
    for (const kei_primitive *primitive = primitives; primitive < primitives + count; primitive++) {
        vertices += primitive->vertex_count;
        for (uint32_t i = 0; i < primitive->stream_count; i++) {
            const ke_mesh_attribute *attribute = &primitive->streams[i].attribute;
            errors[attribute->semantic] = fmaxf(errors[attribute->semantic], attribute->error);
            present[attribute->semantic] = true;
        }
    }
    json_t *info = json_pack("{s:o}", "vertices", kei_json_unsigned(vertices));
    describe_lods(&info, primitives, count);
    for (size_t i = 0; i < KEI_COUNT(keys); i++) {
        if (keys[i] && present[i])
            kei_json_set(&info, keys[i], kei_json_rounded(errors[i], 4));
    }
    return info;
}

static void emit_mesh(kei_model_source *model, kei_source_mesh *mesh, kei_primitive *primitives)
{
    const size_t count = mesh->primitive_count;
    kei_model_writer writer = { model, "mesh", KEI_MESH_MAGIC, .section_count = KEI_MESH_SECTIONS };
    uint64_t vertex_size = 0;
    uint64_t index_size = 0;
    write_primitives(&writer, primitives, count);
    for (size_t p = 0; p < count; p++)
        vertex_size = write_attributes(&writer, &primitives[p], vertex_size);
    for (size_t p = 0; p < count; p++)
        index_size = write_lods(&writer, &primitives[p], index_size);
    for (uint32_t i = 0; i < mesh->target_count; i++)
        kei_buffer_u32(&writer.sections[KEI_MESH_TARGET_NAMES],
                       kei_writer_text(&writer, mesh->target_names[i]));
    mesh->bounds = bounds_of(primitives, count);
    const kei_mesh_summary summary = { mesh->bounds, (uint32_t)vertex_size, (uint32_t)index_size };
    KEI_PUSH(&writer.sections[KEI_MESH_SUMMARY], summary);
    writer.gpu_size = vertex_size + index_size + writer.sections[KEI_MESH_MESHLETS].size +
                      writer.sections[KEI_MESH_MESHLET_VERTICES].size +
                      writer.sections[KEI_MESH_MESHLET_CORNERS].size;
    json_t *info = describe(primitives, count);
    for (size_t p = 0; p < count; p++) {
        mesh->joint_count = KEI_MAX(mesh->joint_count, primitives[p].joint_count);
        kei_arena_free(&primitives[p].arena);
        kei_arena_free(&primitives[p].side_arena);
        kei_arena_free(&primitives[p].vertex_arena);
    }
    kei_writer_emit(&writer, mesh->item.label, info);
}

static void start_primitives(kei_model_source *model, const kei_source_mesh *mesh,
                             const kei_chain *chains, bool consume, kei_primitive *primitives)
{
    kei_model_settings *settings = KEI_NEW(model->arena, kei_model_settings, 1);
    *settings = kei_model_settings_for(model->job, mesh->item.label);
    settings->overrides_groups = settings->missing_normals != KEI_NORMALS_AUTO;
    if (!settings->overrides_groups)
        settings->missing_normals = model->faceted ? KEI_NORMALS_FLAT : KEI_NORMALS_SMOOTH;
    ke_bounds box = kei_mesh_box(mesh);
    for (uint32_t i = 0; i < mesh->level_count; i++) {
        const ke_bounds level = kei_mesh_box(&mesh->levels[i].mesh);
        kei_bounds_join(&box, &level);
    }
    if (!kei_model_check_reach(model, mesh->item.name, &box))
        return;
    const kei_position_grid grid = kei_position_grid_of(&box, mesh->metres_per_unit, settings);
    for (uint32_t p = 0; p < mesh->primitive_count; p++) {
        const uint32_t material = mesh->primitives[p].material;
        primitives[p] = (kei_primitive){
            .settings = settings,
            .materials = model->materials,
            .material = material == KE_NO_INDEX ? NULL : &model->materials[material],
            .source = mesh->primitives[p],
            .chain = chains ? &chains[p] : NULL,
            .grid = grid,
            .metres_per_unit = mesh->metres_per_unit,
            .shares_borders = mesh->primitive_count > 1,
            .owns_source = consume && !chains,
            .arena = kei_arena_like(model->arena),
            .side_arena = kei_arena_like(model->arena),
            .vertex_arena = kei_arena_like(model->arena),
        };
    }
}

void kei_model_emit_meshes(kei_model_source *model, bool consume)
{
    size_t *firsts = KEI_NEW(model->arena, size_t, (size_t)model->mesh_count + 1);
    const kei_chain **chains = KEI_NEW(model->arena, const kei_chain *, model->mesh_count);
    for (uint32_t i = 0; i < model->mesh_count; i++) {
        if (model->meshes[i].level_count > 0)
            chains[i] = kei_chains_of(model, &model->meshes[i]);
        firsts[i + 1] = firsts[i] + model->meshes[i].primitive_count;
    }
    kei_primitive *primitives = KEI_NEW(model->arena, kei_primitive, firsts[model->mesh_count]);
    for (uint32_t i = 0; i < model->mesh_count; i++)
        start_primitives(model, &model->meshes[i], chains[i], consume, primitives + firsts[i]);
    if (model->failed)
        return;
    process(model->job, primitives, firsts[model->mesh_count]);
    for (uint32_t i = 0; i < model->mesh_count; i++)
        emit_mesh(model, &model->meshes[i], primitives + firsts[i]);
}
