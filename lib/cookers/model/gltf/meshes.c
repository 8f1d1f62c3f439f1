/* Meshes: attributes, morph targets, every primitive mode, and Draco. */
#include "cookers/model/gltf/reader.h"

#include "base/text.h"
#include "build_config.h"
#include "cookers/model/gltf/draco.h"

#include <stdlib.h>

#define DRACO "KHR_draco_mesh_compression"

typedef struct primitive_reader {
    kei_gltf *gltf;
    const char *mesh_name; /* for messages */
    const kei_json *json;
    kei_source_primitive out;
    const kei_json *draco_ids;
    kei_draco draco;
} primitive_reader;

static bool parse_semantic(const char *name, kei_source_stream *stream)
{
    if (name[0] == '_') {
        stream->semantic = KE_VERTEX_CUSTOM;
        stream->name = name;
        return true;
    }
    char word[16] = "";
    const size_t length = strcspn(name, "_");
    memcpy(word, name, KEI_MIN(length, sizeof word - 1));
    const int semantic = kei_word_index(KEI_GLTF_SEMANTICS, word);
    stream->semantic = (ke_vertex_semantic)semantic;
    if (semantic < KE_VERTEX_UV || !name[length])
        return semantic >= 0 && !name[length];
    char *end;
    const unsigned long set = strtoul(name + length + 1, &end, 10);
    stream->set = (uint32_t)set;
    return !*end && set < KEI_SET_LIMIT;
}

static bool has_right_width(const kei_source_stream *stream)
{
    const bool moved = stream->target != KE_NO_INDEX;
    switch (stream->semantic) {
    case KE_VERTEX_TANGENT:
        return stream->components == (moved ? 3 : 4);
    case KE_VERTEX_UV:
        return stream->components == 2;
    case KE_VERTEX_COLOR:
        return stream->components == 3 || stream->components == 4;
    case KE_VERTEX_JOINTS:
    case KE_VERTEX_WEIGHTS:
        return stream->components == 4 && !moved;
    case KE_VERTEX_CUSTOM:
        return stream->components <= 4;
    default:
        return stream->components == 3;
    }
}

#ifdef KE_HAVE_DRACO
static void open_draco(primitive_reader *reader, const kei_json *packing)
{
    kei_gltf *gltf = reader->gltf;
    kei_gltf_require(gltf, packing, DRACO, "bufferView attributes");
    const ke_bytes bytes = kei_gltf_view(gltf, packing);
    if (gltf->model->failed || !kei_draco_open(bytes, &reader->draco)) {
        kei_gltf_error(gltf, packing, "the Draco data of %s is damaged", reader->mesh_name);
        return;
    }
    reader->draco_ids = kei_gltf_get(gltf, packing, "attributes", KEI_JSON_OBJECT);
    if (!kei_model_spend(gltf->model, reader->draco.index_count, sizeof(uint32_t)))
        return;
    uint32_t *indices = KEI_NEW(gltf->arena, uint32_t, reader->draco.index_count);
    kei_draco_indices(&reader->draco, indices);
    reader->out.indices = indices;
    reader->out.index_count = reader->draco.index_count;
}

static kei_gltf_array read_values(primitive_reader *reader, const kei_json *reference, bool moved)
{
    kei_gltf *gltf = reader->gltf;
    const uint32_t id = kei_gltf_integer(gltf, reader->draco_ids, reference->key, KE_NO_INDEX);
    if (moved || id == KE_NO_INDEX)
        return kei_gltf_accessor(gltf, reference);
    const uint32_t components = kei_draco_components(&reader->draco, id);
    if (components == 0) {
        kei_gltf_error(gltf, reference, "the Draco data has no %s", reference->key);
        return (kei_gltf_array){ 0 };
    }
    const size_t count = (size_t)reader->draco.vertex_count * components;
    if (!kei_model_spend(gltf->model, count, sizeof(float)))
        return (kei_gltf_array){ 0 };
    float *values = KEI_NEW(gltf->arena, float, count);
    kei_draco_values(&reader->draco, id, values);
    kei_gltf_finish_values(gltf, reference, values, count);
    return (kei_gltf_array){ values, reader->draco.vertex_count, components };
}

static void close_draco(primitive_reader *reader)
{
    kei_draco_close(&reader->draco);
}
#else
static void open_draco(primitive_reader *reader, const kei_json *packing)
{
    kei_gltf_error(reader->gltf, packing,
                   "this build cannot read Draco; install libdraco-dev and build again");
}

static kei_gltf_array read_values(primitive_reader *reader, const kei_json *reference, bool moved)
{
    (void)moved;
    return kei_gltf_accessor(reader->gltf, reference);
}

static void close_draco(primitive_reader *reader)
{
    (void)reader;
}
#endif

static void read_attribute(primitive_reader *reader, const kei_json *reference, uint32_t target)
{
    kei_gltf *gltf = reader->gltf;
    kei_source_primitive *out = &reader->out;
    kei_source_stream stream = { .target = target };
    if (!parse_semantic(reference->key, &stream)) {
        kei_gltf_warning(gltf, reference, "the unknown attribute %s is left out", reference->key);
        return;
    }
    if (!stream.name && kei_find_source_stream(out, stream.semantic, stream.set, target))
        return;
    const kei_gltf_array array = read_values(reader, reference, target != KE_NO_INDEX);
    stream.values = array.values;
    stream.components = array.components;
    if (out->stream_count == 0)
        out->vertex_count = array.count;
    if (!has_right_width(&stream))
        kei_gltf_error(gltf, reference, "%s of %s cannot have %u components", reference->key,
                       reader->mesh_name, array.components);
    if (array.count != out->vertex_count)
        kei_gltf_error(gltf, reference, "%s of %s has %u elements, and POSITION has %u",
                       reference->key, reader->mesh_name, array.count, out->vertex_count);
    kei_add_source_stream(gltf->arena, out, stream);
}

static void read_indices(primitive_reader *reader)
{
    kei_gltf *gltf = reader->gltf;
    kei_source_primitive *out = &reader->out;
    const kei_json *reference = kei_gltf_get(gltf, reader->json, "indices", KEI_JSON_NUMBER);
    if (!out->indices && reference) {
        out->indices = kei_gltf_indices(gltf, reference, &out->index_count);
    } else if (!out->indices && kei_model_spend(gltf->model, out->vertex_count, sizeof(uint32_t))) {
        uint32_t *indices = KEI_NEW(gltf->arena, uint32_t, out->vertex_count);
        for (uint32_t i = 0; i < out->vertex_count; i++)
            indices[i] = i;
        out->indices = indices;
        out->index_count = out->vertex_count;
    }
    for (uint32_t i = 0; out->indices && i < out->index_count; i++) {
        if (out->indices[i] >= out->vertex_count) {
            kei_gltf_error(gltf, reader->json,
                           "vertex index %u of %s is out of range: it has %u vertices",
                           out->indices[i], reader->mesh_name, out->vertex_count);
            return;
        }
    }
}

/* Which of a strip's, fan's or loop's `count` indices is that corner of that element. */
static size_t corner_of(kei_gltf_mode mode, size_t element, size_t corner, size_t count)
{
    if (mode == KEI_GL_TRIANGLE_FAN)
        return corner == 2 ? 0 : element + 1 + corner;
    if (mode == KEI_GL_TRIANGLE_STRIP && element % 2 == 1 && corner > 0)
        return element + 3 - corner;
    return (element + corner) % count;
}

static void make_list(primitive_reader *reader, kei_gltf_mode mode)
{
    kei_source_primitive *out = &reader->out;
    out->topology = mode >= KEI_GL_TRIANGLES ? KE_TOPOLOGY_TRIANGLES
                    : mode >= KEI_GL_LINES   ? KE_TOPOLOGY_LINES
                                             : KE_TOPOLOGY_POINTS;
    const uint32_t corners = out->topology;
    const uint32_t count = out->index_count;
    if (mode == KEI_GL_POINTS || mode == KEI_GL_LINES || mode == KEI_GL_TRIANGLES) {
        if (count % corners != 0)
            kei_gltf_warning(
                reader->gltf, reader->json,
                "%s has %u indices, which is not a multiple of %u; the rest is left out",
                reader->mesh_name, count, corners);
        out->index_count -= count % corners;
        return;
    }
    const size_t elements =
        count < corners ? 0 : count - (mode == KEI_GL_LINE_LOOP ? 0 : corners - 1);
    if (elements > UINT32_MAX / corners) {
        kei_gltf_error(reader->gltf, reader->json, "%s is too large", reader->mesh_name);
        return;
    }
    uint32_t *list = KEI_NEW(reader->gltf->arena, uint32_t, elements * corners);
    for (size_t i = 0; i < elements * corners; i++)
        list[i] = out->indices[corner_of(mode, i / corners, i % corners, count)];
    out->indices = list;
    out->index_count = (uint32_t)(elements * corners);
}

static int compare_variants(const void *left, const void *right)
{
    const uint32_t a = ((const ke_variant_material *)left)->variant;
    const uint32_t b = ((const ke_variant_material *)right)->variant;
    return (a > b) - (a < b);
}

static void read_mappings(primitive_reader *reader)
{
    kei_gltf *gltf = reader->gltf;
    const kei_json *extension = kei_gltf_extension(gltf, reader->json, KEI_GLTF_VARIANTS);
    const kei_gltf_list mappings = kei_gltf_objects(gltf, extension, "mappings");
    ke_variant_material *rows = NULL;
    uint32_t count = 0;
    for (uint32_t i = 0; i < mappings.count; i++) {
        const kei_json *mapping = mappings.items[i];
        kei_gltf_require(gltf, mapping, "a variant's mapping", "material variants");
        const uint32_t material =
            kei_gltf_index(gltf, mapping, "material", gltf->model->material_count);
        const kei_json *variants = kei_gltf_get(gltf, mapping, "variants", KEI_JSON_ARRAY);
        KEI_JSON_EACH(item, variants) {
            const uint32_t variant =
                kei_gltf_index_of(gltf, item, "variant", gltf->model->variant_count);
            rows = kei_arena_grow(gltf->arena, rows, count, sizeof *rows);
            rows[count++] = (ke_variant_material){ .variant = variant, .material = material };
        }
    }
    kei_sort(rows, count, sizeof *rows, compare_variants);
    for (uint32_t i = 1; i < count; i++) {
        if (rows[i].variant == rows[i - 1].variant)
            kei_gltf_error(gltf, extension, "variant %u is mapped twice in a primitive of %s",
                           rows[i].variant, reader->mesh_name);
    }
    reader->out.variants = rows;
    reader->out.variant_count = count;
}

static void read_primitive(primitive_reader *reader, kei_source_mesh *mesh)
{
    kei_gltf *gltf = reader->gltf;
    const kei_json *attributes = kei_gltf_get(gltf, reader->json, "attributes", KEI_JSON_OBJECT);
    const kei_json *position = kei_json_member(attributes, "POSITION");
    const kei_json *packing = kei_gltf_extension(gltf, reader->json, DRACO);
    const uint32_t mode = kei_gltf_integer(gltf, reader->json, "mode", KEI_GL_TRIANGLES);
    if (mode > KEI_GL_TRIANGLE_FAN)
        kei_gltf_error(gltf, reader->json, "%s has the unknown mode %u", reader->mesh_name, mode);
    if (!position)
        return;
    if (packing) {
        ke_job_depend_on_rare_libraries(gltf->model->job);
        open_draco(reader, packing);
    }
    read_attribute(reader, position, KE_NO_INDEX);
    KEI_JSON_EACH(reference, attributes) {
        read_attribute(reader, reference, KE_NO_INDEX);
    }
    const kei_gltf_list targets = kei_gltf_objects(gltf, reader->json, "targets");
    kei_model_check_target_count(gltf->model, mesh->item.name, targets.count);
    for (uint32_t target = 0; target < targets.count && !gltf->model->failed; target++) {
        KEI_JSON_EACH(reference, targets.items[target]) {
            read_attribute(reader, reference, target);
        }
    }
    close_draco(reader);
    mesh->target_count = KEI_MAX(mesh->target_count, targets.count);
    reader->out.material =
        kei_gltf_index(gltf, reader->json, "material", gltf->model->material_count);
    read_mappings(reader);
    read_indices(reader);
    if (!gltf->model->failed)
        make_list(reader, packing ? KEI_GL_TRIANGLES : mode);
}

static void read_targets(kei_gltf *gltf, const kei_json *json, kei_source_mesh *mesh)
{
    float *weights = KEI_NEW(gltf->arena, float, mesh->target_count);
    if (mesh->target_count > 0)
        kei_gltf_floats(gltf, json, "weights", weights, mesh->target_count);
    mesh->weights = weights;
    mesh->target_names = KEI_NEW(gltf->arena, const char *, mesh->target_count);
    const kei_json *names = kei_json_member(kei_json_member(json, "extras"), "targetNames");
    const kei_json *name = names ? names->first : NULL;
    for (uint32_t i = 0; i < mesh->target_count; i++, name = name ? name->next : NULL)
        mesh->target_names[i] = name && name->kind == KEI_JSON_STRING ? name->text : "";
}

static kei_source_mesh read_mesh(kei_gltf *gltf, const kei_json *json, uint32_t index)
{
    const char *name = kei_gltf_text(gltf, json, "name");
    const char *title = *name ? kei_arena_format(gltf->arena, "mesh \"%s\"", name)
                              : kei_arena_format(gltf->arena, "mesh %u", index);
    const kei_gltf_list primitives = kei_gltf_objects(gltf, json, "primitives");
    kei_source_mesh mesh = {
        .item.name = name,
        .primitives = KEI_NEW(gltf->arena, kei_source_primitive, primitives.count),
    };
    for (uint32_t i = 0; i < primitives.count && !gltf->model->failed; i++) {
        primitive_reader reader = { .gltf = gltf, .mesh_name = title, .json = primitives.items[i] };
        read_primitive(&reader, &mesh);
        if (reader.out.index_count > 0)
            mesh.primitives[mesh.primitive_count++] = reader.out;
        else
            kei_gltf_warning(gltf, reader.json, "a primitive of %s draws nothing, and is left out",
                             title);
    }
    read_targets(gltf, json, &mesh);
    return mesh;
}

static void read_variant_names(kei_gltf *gltf)
{
    kei_model_source *model = gltf->model;
    const kei_json *extension = kei_gltf_extension(gltf, gltf->root, KEI_GLTF_VARIANTS);
    const kei_gltf_list variants = kei_gltf_objects(gltf, extension, "variants");
    model->variants = KEI_NEW(gltf->arena, const char *, variants.count);
    model->variant_count = variants.count;
    for (uint32_t i = 0; i < variants.count; i++)
        model->variants[i] = kei_gltf_text(gltf, variants.items[i], "name");
}

void kei_gltf_read_meshes(kei_gltf *gltf)
{
    kei_model_source *model = gltf->model;
    read_variant_names(gltf);
    const kei_gltf_list meshes = kei_gltf_objects(gltf, gltf->root, "meshes");
    model->meshes = KEI_NEW(gltf->arena, kei_source_mesh, meshes.count);
    gltf->kept_meshes = KEI_NEW(gltf->arena, uint32_t, meshes.count);
    gltf->file_mesh_count = meshes.count;
    for (uint32_t i = 0; i < meshes.count && !model->failed; i++) {
        const kei_source_mesh mesh = read_mesh(gltf, meshes.items[i], i);
        gltf->kept_meshes[i] = mesh.primitive_count > 0 ? model->mesh_count : KE_NO_INDEX;
        if (mesh.primitive_count > 0)
            model->meshes[model->mesh_count++] = mesh;
    }
}
