/* From the items of a PLY file to a mesh. */
#include "cookers/model/ply/reader.h"

#include "base/text.h"
#include "cookers/model/ply/items.h"
#include "cookers/model/reading/materials.h"
#include "cookers/model/reading/srgb.h"
#include "cookers/model/reading/static_mesh.h"

typedef struct reader {
    kei_model_source *model;
    kei_ply_items items;
    kei_buffer positions;
    kei_buffer normals; /* this and the next two: for each point, or empty */
    kei_buffer uvs;
    kei_buffer colors;
    kei_face_list faces;
    kei_buffer corner_uvs;     /* up to the last corner that has one */
    kei_buffer face_colors;    /* up to the last face that has one */
    kei_buffer face_materials; /* for each face */
    kei_buffer edges;          /* pairs of points */
} reader;

static void append_values(kei_buffer *buffer, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        kei_append(buffer, &(float){ (float)values[i] }, sizeof(float));
}

static void append_uv(kei_buffer *buffer, const double uv[2])
{
    kei_append(buffer, (float[]){ (float)uv[0], 1 - (float)uv[1] }, sizeof(float[2]));
}

static void pad(kei_buffer *buffer, size_t count, float value)
{
    while (KEI_LENGTH(buffer, float) < count && !buffer->failed)
        kei_append(buffer, &value, sizeof value);
}

static uint32_t point_of(reader *r, double index)
{
    if (index >= 0 && index < UINT32_MAX)
        return (uint32_t)index;
    kei_model_error(r->model, NULL, "vertex index %.0f is out of range", index);
    return 0;
}

static void add_vertex(reader *r, const kei_ply_element *element)
{
    const double *values = r->items.values;
    append_values(&r->positions, values + KEI_PLY_X, 3);
    if (element->has[KEI_PLY_NORMAL_X])
        append_values(&r->normals, values + KEI_PLY_NORMAL_X, 3);
    if (element->has[KEI_PLY_U] && element->has[KEI_PLY_V])
        append_uv(&r->uvs, values + KEI_PLY_U);
    if (element->has[KEI_PLY_RED])
        append_values(&r->colors, values + KEI_PLY_RED, 4);
}

static void end_face(reader *r, double texture)
{
    kei_face_list_end_face(&r->faces);
    const bool known = texture >= 0 && texture < r->model->material_count;
    kei_append_index(&r->face_materials, known ? (uint32_t)texture : 0);
}

static void add_face(reader *r, const kei_ply_element *element)
{
    const size_t count = KEI_LENGTH(&r->items.points, double);
    if (count == 0)
        return;
    if (KEI_LENGTH(&r->items.uvs, double) == 2 * count) {
        pad(&r->corner_uvs, 2 * KEI_LENGTH(&r->faces.points, uint32_t), 0);
        for (size_t i = 0; i < count; i++)
            append_uv(&r->corner_uvs, KEI_ITEMS(&r->items.uvs, double) + 2 * i);
    }
    if (element->has[KEI_PLY_RED]) {
        pad(&r->face_colors, 4 * kei_face_list_count(&r->faces), 1);
        append_values(&r->face_colors, r->items.values + KEI_PLY_RED, 4);
    }
    for (size_t i = 0; i < count; i++)
        kei_append_index(&r->faces.points, point_of(r, KEI_ITEMS(&r->items.points, double)[i]));
    end_face(r, r->items.values[KEI_PLY_TEXTURE_NUMBER]);
}

/* A -1 starts another strip, and so does a triangle with no area. */
static void add_strips(reader *r)
{
    const double *points = KEI_ITEMS(&r->items.points, double);
    size_t length = 0;
    for (size_t i = 0; i < KEI_LENGTH(&r->items.points, double); i++) {
        length = points[i] < 0 ? 0 : length + 1;
        if (length < 3 || points[i] == points[i - 1] || points[i] == points[i - 2] ||
            points[i - 1] == points[i - 2])
            continue;
        const size_t turned = length % 2 == 0;
        kei_append_index(&r->faces.points, point_of(r, points[i - 2 + turned]));
        kei_append_index(&r->faces.points, point_of(r, points[i - 1 - turned]));
        kei_append_index(&r->faces.points, point_of(r, points[i]));
        end_face(r, 0);
    }
}

static void add_edge(reader *r)
{
    kei_append_index(&r->edges, point_of(r, r->items.values[KEI_PLY_EDGE_START]));
    kei_append_index(&r->edges, point_of(r, r->items.values[KEI_PLY_EDGE_END]));
}

static void tint_material(reader *r)
{
    kei_source_material *material = &r->model->materials[0];
    for (int c = 0; c < 3; c++)
        material->factors.base_color[c] = (float)r->items.values[KEI_PLY_RED + c];
    kei_material_finish(r->model, material);
}

static void check_element(kei_model_source *model, const kei_ply_element *element)
{
    const bool *has = element->has;
    const bool is_surface = element->kind == KEI_PLY_FACE || element->kind == KEI_PLY_STRIPS;
    if (element->kind == KEI_PLY_VERTEX && has[KEI_PLY_SPLAT])
        kei_model_warning(model, NULL,
                          "it holds Gaussian splats, of which only the places are kept");
    if (element->kind == KEI_PLY_VERTEX && !(has[KEI_PLY_X] && has[KEI_PLY_Y] && has[KEI_PLY_Z]))
        kei_model_error(model, NULL, "its header does not list the properties x, y and z");
    else if (is_surface && !has[KEI_PLY_POINT_LIST])
        kei_model_error(model, NULL, "its header does not list the faces' vertex_indices");
    else if (element->kind == KEI_PLY_MATERIAL && element->count > 1)
        kei_model_warning(model, NULL, "its materials after the first are left out");
}

static void read_element(reader *r, const kei_ply_element *element)
{
    if (element->count > 0)
        check_element(r->model, element);
    if (element->property_count == 0)
        return;
    for (uint64_t i = 0; i < element->count && kei_ply_items_next(&r->items, element); i++) {
        if (element->kind == KEI_PLY_VERTEX)
            add_vertex(r, element);
        else if (element->kind == KEI_PLY_FACE)
            add_face(r, element);
        else if (element->kind == KEI_PLY_STRIPS)
            add_strips(r);
        else if (element->kind == KEI_PLY_EDGE && element->has[KEI_PLY_EDGE_END])
            add_edge(r);
        else if (element->kind == KEI_PLY_MATERIAL && i == 0)
            tint_material(r);
    }
}

static uint64_t edge_key(uint32_t a, uint32_t b)
{
    const uint64_t key = ((uint64_t)KEI_MIN(a, b) << 32 | KEI_MAX(a, b)) * 0x9e3779b97f4a7c15u;
    return key ^ key >> 32;
}

/* Some files list the sides of their faces too, which are not meant to be drawn. */
static void add_loose_edges(reader *r)
{
    const kei_polygon_mesh polygons = kei_polygons_of(r->model, &r->positions, &r->faces);
    const uint32_t edge_count = kei_checked_count(r->model, &r->edges, sizeof(uint32_t[2]));
    kei_table known = { 0 };
    for (uint32_t f = 0; edge_count > 0 && f < polygons.face_count; f++) {
        const kei_polygon face = kei_polygons_face(&polygons, f);
        for (uint32_t i = 0; i < face.corner_count; i++)
            kei_table_add(&known,
                          edge_key(face.points[i], face.points[(i + 1) % face.corner_count]), 0);
    }
    for (size_t i = 0; i < edge_count; i++) {
        const uint32_t *ends = KEI_ITEMS(&r->edges, uint32_t) + 2 * i;
        if (kei_table_add(&known, edge_key(ends[0], ends[1]), 0) != KEI_ABSENT)
            continue;
        kei_append(&r->faces.points, ends, sizeof(uint32_t[2]));
        end_face(r, 0);
    }
    kei_table_free(&known);
}

/* Of what a file has in two ways, the finer wins. */
static void add_attributes(reader *r, kei_polygon_mesh *polygons)
{
    const bool has_corner_uvs = r->corner_uvs.size > 0 || r->corner_uvs.failed;
    const bool has_point_colors = r->colors.size > 0 || r->colors.failed;
    kei_buffer *colors = has_point_colors ? &r->colors : &r->face_colors;
    kei_vertex_colors_to_linear(KEI_ITEMS(colors, float), KEI_LENGTH(colors, float[4]), 4);
    kei_polygons_add_values(r->model, polygons, KE_VERTEX_NORMAL, KEI_PER_POINT, &r->normals, NULL);
    kei_polygons_add_values(r->model, polygons, KE_VERTEX_UV,
                            has_corner_uvs ? KEI_PER_CORNER : KEI_PER_POINT,
                            has_corner_uvs ? &r->corner_uvs : &r->uvs, NULL);
    kei_polygons_add_values(r->model, polygons, KE_VERTEX_COLOR,
                            has_point_colors ? KEI_PER_POINT : KEI_PER_FACE, colors, NULL);
}

static void add_mesh(reader *r)
{
    kei_model_source *model = r->model;
    /* A scan is seldom closed, or wound with care. */
    for (uint32_t i = 0; r->faces.points.size > 0 && i < model->material_count; i++)
        model->materials[i].factors.features |= KE_MATERIAL_DOUBLE_SIDED;
    add_loose_edges(r);
    if (r->faces.points.size == 0)
        kei_face_list_add_points(&r->faces, KEI_LENGTH(&r->positions, float[3]));
    kei_polygon_mesh polygons = kei_polygons_of(model, &r->positions, &r->faces);
    if (polygons.point_count == 0)
        kei_model_error(model, NULL, "it has no vertices");
    kei_checked_count(model, &r->face_materials, sizeof(uint32_t));
    polygons.material = 0;
    polygons.face_materials = KEI_ITEMS(&r->face_materials, uint32_t);
    add_attributes(r, &polygons);
    kei_warn_if_far_away(model, &r->positions);
    kei_model_add_static_mesh(model, "", KE_NO_INDEX, &polygons);
}

/* One for each texture. Only those after the first need names. */
static void add_materials(kei_model_source *model, const kei_ply_header *header)
{
    kei_table images = { 0 };
    if (header->texture_count == 0)
        kei_model_add_material(model, "");
    for (uint32_t i = 0; i < header->texture_count; i++) {
        const char *path = header->textures[i];
        const uint32_t image = kei_model_add_image(model, &images, NULL, path);
        kei_material_add_texture(
            model->arena, kei_model_add_material(model, i ? kei_foreign_file_name(path) : ""),
            KE_SLOT_BASE_COLOR, image);
    }
    kei_table_free(&images);
}

void kei_ply_read(kei_model_source *model)
{
    kei_lexer lexer = kei_lexer_open(model, NULL, ke_job_source(model->job));
    const kei_ply_header header = kei_ply_read_header(&lexer);
    if (!model->failed)
        add_materials(model, &header);
    if (model->failed || model->analysing)
        return;
    reader r = { model, .items = kei_ply_items_open(&lexer, header.format) };
    for (uint32_t i = 0; i < header.element_count && !model->failed; i++)
        read_element(&r, &header.elements[i]);
    kei_ply_items_close(&r.items);
    if (!model->failed)
        add_mesh(&r);
    kei_buffer *buffers[] = { &r.positions,   &r.normals,        &r.uvs,  &r.colors, &r.corner_uvs,
                              &r.face_colors, &r.face_materials, &r.edges };
    for (size_t i = 0; i < KEI_COUNT(buffers); i++)
        kei_buffer_free(buffers[i]);
    kei_face_list_free(&r.faces);
}
