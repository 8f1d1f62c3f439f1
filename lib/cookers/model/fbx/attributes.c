/* A mesh's "layer elements". Each says whether its values belong to points, corners or faces, and
 * may have an array of indices in front of them. */
#include "cookers/model/fbx/importer.h"
#include "cookers/model/reading/srgb.h"
#include "cookers/model/scene/geometry.h"

#define SET_LIMIT 8 /* of UVs, and of colours */

typedef struct element_kind {
    const char *record;
    const char *values;
    const char *indices;
    ke_vertex_semantic semantic;
    uint32_t components;
} element_kind;

static const element_kind normals = { "LayerElementNormal", "Normals", "NormalsIndex",
                                      KE_VERTEX_NORMAL, 3 };
static const element_kind tangents = { "LayerElementTangent", "Tangents", "TangentsIndex",
                                       KE_VERTEX_TANGENT, 3 };
static const element_kind bitangents = { "LayerElementBinormal", "Binormals", "BinormalsIndex",
                                         KE_VERTEX_TANGENT, 3 };
static const element_kind uvs = { "LayerElementUV", "UV", "UVIndex", KE_VERTEX_UV, 2 };
static const element_kind colors = { "LayerElementColor", "Colors", "ColorIndex", KE_VERTEX_COLOR,
                                     4 };

static kei_fbx_array read_array(const kei_fbx_geometry *geometry, const kei_fbx_record *element,
                                const char *name, kei_fbx_number_type type)
{
    return kei_fbx_numbers(geometry->importer->file, geometry->scratch, element, name, type);
}

static ke_bytes mapping_of(const kei_fbx_geometry *geometry, const kei_fbx_record *element)
{
    return kei_fbx_field(geometry->importer->file, element, "MappingInformationType").bytes;
}

/* Where the file does not say, the count of the items tells. */
static kei_attribute_domain domain_of(const kei_fbx_geometry *geometry, ke_bytes mapping,
                                      uint32_t count)
{
    if (kei_fbx_is(mapping, "ByPolygon") || kei_fbx_is(mapping, "AllSame"))
        return KEI_PER_FACE;
    if (kei_bytes_start_with(mapping, "ByVert") || kei_fbx_is(mapping, "ByControlPoint"))
        return KEI_PER_POINT;
    const bool stated = kei_fbx_is(mapping, "ByPolygonVertex");
    return stated || count != geometry->polygons.point_count ? KEI_PER_CORNER : KEI_PER_POINT;
}

/* Gives `count` indices: the file's, and then `filler`. */
static const uint32_t *padded(const kei_fbx_geometry *geometry, kei_fbx_array array, uint32_t count,
                              uint32_t filler)
{
    if (array.count >= count)
        return array.indices;
    uint32_t *indices = KEI_NEW(geometry->scratch, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        indices[i] = i < array.count ? array.indices[i] : filler;
    return indices;
}

/* Gives its values, for the caller to convert; NULL where it has none. */
static float *read_element(const kei_fbx_geometry *geometry, const kei_fbx_record *element,
                           const element_kind *kind, kei_polygon_attribute *out)
{
    const kei_fbx_file *file = geometry->importer->file;
    const ke_bytes mapping = mapping_of(geometry, element);
    const kei_fbx_array values = read_array(geometry, element, kind->values, KEI_FBX_FLOATS);
    if (values.count < kind->components || kei_fbx_is(mapping, "NoMappingInformation"))
        return NULL;
    const bool direct =
        kei_fbx_is(kei_fbx_field(file, element, "ReferenceInformationType").bytes, "Direct");
    const kei_fbx_array indices =
        read_array(geometry, direct ? NULL : element, kind->indices, KEI_FBX_INTEGERS);
    const uint32_t value_count = values.count / kind->components;
    const uint32_t given = indices.count > 0 ? indices.count : value_count;
    *out = (kei_polygon_attribute){
        .stream = { kind->semantic, 0, KE_NO_INDEX, kind->components, .values = values.floats },
        .value_count = value_count,
        .domain = domain_of(geometry, mapping, given),
    };
    const uint32_t wanted = out->domain == KEI_PER_POINT  ? geometry->polygons.point_count
                            : out->domain == KEI_PER_FACE ? geometry->polygons.face_count
                                                          : geometry->corner_count;
    const bool all_same = kei_fbx_is(mapping, "AllSame");
    if (all_same)
        out->indices =
            padded(geometry, indices, wanted, indices.count > 0 ? indices.indices[0] : 0);
    else if (indices.count > 0)
        out->indices = padded(geometry, indices, wanted, KE_NO_INDEX);
    if (!all_same && given < wanted)
        kei_model_warning(file->model, NULL, "mesh \"%s\" has %u %s where it needs %u",
                          geometry->name, given, kind->values, wanted);
    return values.floats;
}

static void add_attribute(kei_fbx_geometry *geometry, kei_polygon_attribute attribute)
{
    kei_polygons_add_attribute(geometry->scratch, &geometry->polygons, attribute);
}

static void read_sets(kei_fbx_geometry *geometry, const element_kind *kind)
{
    uint32_t set = 0;
    KEI_FBX_EACH(element, geometry->object->record) {
        kei_polygon_attribute attribute = { 0 };
        if (!kei_fbx_is(element->name, kind->record))
            continue;
        if (set == SET_LIMIT) {
            kei_model_warning(geometry->importer->model, NULL,
                              "the sets of %s of mesh \"%s\" past the first %d are left out",
                              kind->values, geometry->name, SET_LIMIT);
            return;
        }
        float *values = read_element(geometry, element, kind, &attribute);
        attribute.stream.set = set++;
        if (!values)
            continue;
        for (size_t i = 0; kind == &uvs && i < attribute.value_count; i++)
            values[2 * i + 1] = 1 - values[2 * i + 1];
        if (kind == &colors)
            kei_vertex_colors_to_linear(values, attribute.value_count, kind->components);
        add_attribute(geometry, attribute);
    }
}

uint32_t kei_fbx_uv_set(const kei_fbx_geometry *geometry, ke_bytes name)
{
    uint32_t set = 0;
    KEI_FBX_EACH(element, geometry->object->record) {
        if (!kei_fbx_is(element->name, uvs.record))
            continue;
        const ke_bytes own = kei_fbx_field(geometry->importer->file, element, "Name").bytes;
        if (name.size > 0 && own.size == name.size && memcmp(own.data, name.data, own.size) == 0)
            return set;
        if (++set == SET_LIMIT)
            break;
    }
    return 0;
}

/* 3ds Max gives each face a mask of groups. Maya marks edges, which it names by their first corner.
 */
static void read_smoothing(kei_fbx_geometry *geometry)
{
    const kei_fbx_record *record = geometry->object->record;
    const kei_fbx_record *element = kei_fbx_child(record, "LayerElementSmoothing");
    const kei_fbx_array marks = read_array(geometry, element, "Smoothing", KEI_FBX_INTEGERS);
    const ke_bytes mapping = mapping_of(geometry, element);
    kei_polygon_mesh *polygons = &geometry->polygons;
    if (marks.count == 0)
        return;
    if (!kei_fbx_is(mapping, "ByEdge")) {
        const uint32_t filler = kei_fbx_is(mapping, "AllSame") ? marks.indices[0] : 0;
        polygons->face_groups = padded(geometry, marks, polygons->face_count, filler);
        polygons->groups_are_masks = true;
        return;
    }
    const kei_fbx_array edges = read_array(geometry, record, "Edges", KEI_FBX_INTEGERS);
    uint8_t *hard = KEI_NEW(geometry->scratch, uint8_t, geometry->corner_count);
    for (uint32_t i = 0; i < KEI_MIN(edges.count, marks.count); i++) {
        if (edges.indices[i] < geometry->corner_count)
            hard[edges.indices[i]] = marks.indices[i] == 0;
    }
    polygons->hard_edges = edges.count > 0 ? hard : NULL;
}

static bool read_first(const kei_fbx_geometry *geometry, const element_kind *kind,
                       kei_polygon_attribute *out)
{
    return read_element(geometry, kei_fbx_child(geometry->object->record, kind->record), kind, out);
}

/* The file's tangents are for its first UVs. */
static bool maps_normals_by_other_uvs(const kei_fbx_geometry *geometry)
{
    const kei_polygon_mesh *polygons = &geometry->polygons;
    for (uint32_t f = 0; f < (polygons->face_materials ? polygons->face_count : 1); f++) {
        const uint32_t index =
            polygons->face_materials ? polygons->face_materials[f] : polygons->material;
        const kei_source_material *material = &geometry->importer->model->materials[index];
        const kei_source_texture *texture = kei_material_texture(material, KE_SLOT_NORMAL);
        if (texture && texture->record.uv_set != 0)
            return true;
    }
    return false;
}

/* The bitangent becomes a sign. Where any corner lacks a part, all are left for the cook to make.
 */
static void read_tangents(kei_fbx_geometry *geometry, const kei_polygon_attribute *normal)
{
    const kei_polygon_mesh *polygons = &geometry->polygons;
    kei_polygon_attribute frame[3] = { *normal };
    if (!read_first(geometry, &tangents, &frame[1]) ||
        !read_first(geometry, &bitangents, &frame[2]) || maps_normals_by_other_uvs(geometry))
        return;
    float *values = KEI_NEW(geometry->scratch, float, 4 * (size_t)geometry->corner_count);
    for (uint32_t corner = 0; corner < geometry->corner_count; corner++) {
        kei_vec3 axes[3];
        for (int i = 0; i < 3; i++) {
            const bool sound = frame[i].domain != KEI_PER_FACE &&
                               polygons->corner_points[corner] < polygons->point_count;
            const float *value = sound ? kei_polygons_value(polygons, &frame[i], corner) : NULL;
            if (!kei_normal_is_usable(value))
                return;
            axes[i] = kei_vec3_at(value);
        }
        float *out = values + 4 * (size_t)corner;
        kei_vec3_store(out, axes[1]);
        out[3] = kei_vec3_dot(kei_vec3_cross(axes[0], axes[1]), axes[2]) < 0 ? -1.0f : 1.0f;
    }
    add_attribute(geometry,
                  (kei_polygon_attribute){
                      .stream = { KE_VERTEX_TANGENT, 0, KE_NO_INDEX, 4, .values = values },
                      .value_count = geometry->corner_count,
                      .domain = KEI_PER_CORNER,
                  });
}

void kei_fbx_read_attributes(kei_fbx_geometry *geometry)
{
    kei_polygon_attribute normal;
    if (read_first(geometry, &normals, &normal)) {
        add_attribute(geometry, normal);
        read_tangents(geometry, &normal);
    } else {
        read_smoothing(geometry);
    }
    read_sets(geometry, &uvs);
    read_sets(geometry, &colors);
}
