/* Meshes at their full detail, in the component types of plain glTF. */
#include "cookers/model/export/exporter.h"
#include "cookers/model/scene/geometry.h"

typedef struct mesh_writer {
    kei_exporter *exporter;
    ke_mesh mesh;
    uint8_t *vertices;
    uint8_t *indices;
    const ke_mesh_primitive *primitive;
    uint32_t vertex_count; /* of its full detail */
    float *floats;         /* room for four for each of those */
} mesh_writer;

static uint32_t width_in_gltf(const ke_mesh_attribute *attribute)
{
    const bool moves = attribute->target != KE_NO_INDEX;
    const bool padded = attribute->semantic <= KE_VERTEX_NORMAL ||
                        (moves && attribute->semantic == KE_VERTEX_TANGENT);
    return padded ? 3 : attribute->components;
}

static uint32_t write_attribute(const mesh_writer *w, const ke_mesh_attribute *attribute)
{
    kei_export_data data = {
        .values = w->floats,
        .type = KEI_GL_FLOAT,
        .components = width_in_gltf(attribute),
        .count = w->vertex_count,
        .target = KEI_GL_ARRAY_BUFFER,
        .bounded = attribute->semantic == KE_VERTEX_POSITION,
    };
    const bool base = attribute->target == KE_NO_INDEX;
    if (base && attribute->semantic >= KE_VERTEX_COLOR && attribute->type != KE_VERTEX_FLOAT32) {
        const bool wide = kei_vertex_type_size(attribute->type) == 2;
        data.values = w->vertices + attribute->offset;
        data.type = wide ? KEI_GL_UNSIGNED_SHORT : KEI_GL_UNSIGNED_BYTE;
        data.normalized = attribute->semantic != KE_VERTEX_JOINTS;
        return kei_export_accessor(w->exporter, &data);
    }
    const bool direction =
        attribute->semantic == KE_VERTEX_NORMAL || attribute->semantic == KE_VERTEX_TANGENT;
    for (uint32_t i = 0; i < data.count; i++) {
        float value[4];
        ke_mesh_read_vertex(attribute, w->vertices, i, value);
        if (base && direction)
            kei_vec3_store(value, kei_vec3_unit(kei_vec3_at(value)));
        for (int c = 0; base && attribute->semantic == KE_VERTEX_COLOR && c < 4; c++)
            value[c] = fminf(fmaxf(value[c], 0), 1);
        memcpy(w->floats + (size_t)i * data.components, value, data.components * sizeof(float));
    }
    return kei_export_accessor(w->exporter, &data);
}

/* A custom attribute's name is the user's text. */
static json_t *name_of(const mesh_writer *w, const ke_mesh_attribute *attribute)
{
    if (attribute->semantic == KE_VERTEX_CUSTOM)
        return kei_json_text(w->mesh.text + attribute->name);
    json_t *word = kei_export_word(KEI_GLTF_SEMANTICS, attribute->semantic);
    if (!word || attribute->semantic < KE_VERTEX_UV)
        return word;
    json_t *name = json_sprintf("%s_%u", json_string_value(word), attribute->set);
    json_decref(word);
    return name;
}

static json_t *attributes_json(const mesh_writer *w, uint32_t target)
{
    const ke_mesh_attribute *attributes = &w->mesh.attributes[w->primitive->first_attribute];
    json_t *json = json_object();
    for (uint32_t i = 0; i < w->primitive->attribute_count; i++) {
        if (attributes[i].target != target)
            continue;
        json_t *name = name_of(w, &attributes[i]);
        kei_export_set_index(&json, json_string_value(name), write_attribute(w, &attributes[i]));
        json_decref(name);
    }
    /* A target may not be empty, so one that leaves this primitive alone moves it by nothing. */
    if (json_object_size(json) == 0) {
        ke_mesh_attribute still = attributes[0];
        memset(still.scale, 0, sizeof still.scale);
        memset(still.bias, 0, sizeof still.bias);
        kei_export_set_index(&json, "POSITION", write_attribute(w, &still));
    }
    return json;
}

static json_t *primitive_json(const mesh_writer *w)
{
    static const kei_gltf_mode modes[] = { [KE_TOPOLOGY_POINTS] = KEI_GL_POINTS,
                                           [KE_TOPOLOGY_LINES] = KEI_GL_LINES,
                                           [KE_TOPOLOGY_TRIANGLES] = KEI_GL_TRIANGLES };
    const ke_mesh_lod *lod = &w->mesh.lods[w->primitive->first_lod];
    const kei_export_data indices = {
        .values = w->indices + lod->offset,
        .type = w->primitive->index_stride == 2 ? KEI_GL_UNSIGNED_SHORT : KEI_GL_UNSIGNED_INT,
        .components = 1,
        .count = lod->index_count,
        .target = KEI_GL_ELEMENT_ARRAY_BUFFER,
    };
    json_t *json = json_pack("{s:o}", "attributes", attributes_json(w, KE_NO_INDEX));
    kei_export_set_index(&json, "indices", kei_export_accessor(w->exporter, &indices));
    kei_export_set_index(&json, "mode", modes[w->primitive->topology]);
    kei_export_set_index(&json, "material",
                         kei_export_material_by_id(w->exporter, w->primitive->material));
    json_t *targets = json_array();
    for (uint32_t target = 0; target < w->mesh.target_count; target++)
        kei_json_push(&targets, attributes_json(w, target));
    kei_export_set_filled(&json, "targets", targets);
    return json;
}

static void set_target_names(const mesh_writer *w, json_t **mesh)
{
    bool named = false;
    for (uint32_t i = 0; i < w->mesh.target_count; i++)
        named |= w->mesh.text[w->mesh.target_names[i]] != '\0';
    if (!named)
        return;
    json_t *names = json_array();
    for (uint32_t i = 0; i < w->mesh.target_count; i++)
        kei_json_push(&names, kei_json_text(w->mesh.text + w->mesh.target_names[i]));
    kei_json_set(mesh, "extras", json_pack("{s:o}", "targetNames", names));
}

/* Those that only coarser levels use come last. */
static uint32_t count_vertices(const mesh_writer *w)
{
    const ke_mesh_lod *lod = &w->mesh.lods[w->primitive->first_lod];
    const size_t stride = w->primitive->index_stride;
    uint32_t highest = 0;
    for (size_t i = 0; i < lod->index_count; i++) {
        const uint8_t *at = w->indices + lod->offset + i * stride;
        highest = KEI_MAX(highest, stride == 2 ? kei_load_u16(at) : kei_load_u32(at));
    }
    return highest + 1;
}

void kei_export_mesh(kei_exporter *exporter, ke_bytes bytes, const char *name)
{
    mesh_writer w = { .exporter = exporter };
    ke_error *err = exporter->err;
    if (!kei_export_check(exporter, ke_mesh_view(bytes.data, bytes.size, &w.mesh, err)))
        return;
    w.vertices = KEI_NEW(&exporter->arena, uint8_t, w.mesh.vertex_size);
    w.indices = KEI_NEW(&exporter->arena, uint8_t, w.mesh.index_size);
    if (exporter->arena.failed ||
        !kei_export_check(exporter,
                          ke_mesh_decode_vertices(&w.mesh, w.vertices, w.mesh.vertex_size, err)) ||
        !kei_export_check(exporter,
                          ke_mesh_decode_indices(&w.mesh, w.indices, w.mesh.index_size, err)))
        return;
    json_t *primitives = json_array();
    for (uint32_t i = 0; i < w.mesh.primitive_count; i++) {
        w.primitive = &w.mesh.primitives[i];
        w.vertex_count = count_vertices(&w);
        w.floats = KEI_NEW(&exporter->arena, float, 4 * (size_t)w.vertex_count);
        if (w.floats)
            kei_json_push(&primitives, primitive_json(&w));
    }
    json_t *mesh = kei_export_named(name);
    kei_json_set(&mesh, "primitives", primitives);
    set_target_names(&w, &mesh);
    kei_export_add(exporter, KEI_EXPORT_MESHES, mesh);
}

static json_t *shape_json(kei_exporter *exporter, const ke_collision *collision,
                          const ke_collision_shape *shape)
{
    const kei_export_data positions = { collision->positions + 3 * (size_t)shape->first_vertex,
                                        KEI_GL_FLOAT,
                                        3,
                                        shape->vertex_count,
                                        KEI_GL_ARRAY_BUFFER,
                                        .bounded = true };
    const kei_export_data indices = { collision->indices + shape->first_index, KEI_GL_UNSIGNED_INT,
                                      1, shape->index_count,
                                      .target = KEI_GL_ELEMENT_ARRAY_BUFFER };
    json_t *json = json_pack("{s:{s:o}}", "attributes", "POSITION",
                             json_integer(kei_export_accessor(exporter, &positions)));
    kei_export_set_index(&json, "indices", kei_export_accessor(exporter, &indices));
    return json;
}

bool kei_export_collision(kei_exporter *exporter, ke_bytes bytes)
{
    ke_collision collision;
    if (!kei_export_check(exporter,
                          ke_collision_view(bytes.data, bytes.size, &collision, exporter->err)) ||
        collision.shape_count == 0)
        return false;
    json_t *primitives = json_array();
    for (uint32_t i = 0; i < collision.shape_count; i++)
        kei_json_push(&primitives, shape_json(exporter, &collision, &collision.shapes[i]));
    kei_export_add(exporter, KEI_EXPORT_MESHES, json_pack("{s:o}", "primitives", primitives));
    return true;
}
