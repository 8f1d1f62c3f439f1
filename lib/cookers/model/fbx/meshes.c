/* The geometry that nodes carry. Nodes share a mesh where they also agree on its materials and its
 * geometric transform, which in FBX belong to the node. */
#include "base/hash.h"
#include "cookers/model/fbx/importer.h"
#include "cookers/model/scene/geometry.h"

static kei_fbx_array read_array(const kei_fbx_geometry *geometry, const char *name,
                                kei_fbx_number_type type)
{
    return kei_fbx_numbers(geometry->importer->file, geometry->scratch, geometry->object->record,
                           name, type);
}

static void read_points(kei_fbx_geometry *geometry, const char *name)
{
    const kei_fbx_array points = read_array(geometry, name, KEI_FBX_FLOATS);
    if (points.count % 3 != 0)
        kei_fbx_damaged(geometry->importer->file, NULL, "mesh \"%s\" has part of a vertex",
                        geometry->name);
    geometry->polygons.positions = points.floats;
    geometry->polygons.point_count = points.count / 3;
}

/* The last corner of each face has its bits flipped. */
static void read_faces(kei_fbx_geometry *geometry)
{
    const kei_fbx_array corners = read_array(geometry, "PolygonVertexIndex", KEI_FBX_INTEGERS);
    size_t most = 1;
    for (uint32_t i = 0; i < corners.count; i++)
        most += corners.integers[i] < 0;
    uint32_t *starts = KEI_NEW(geometry->scratch, uint32_t, most + 1);
    uint32_t count = 0;
    for (uint32_t i = 0; i < corners.count; i++) {
        if (corners.integers[i] < 0 || i + 1 == corners.count)
            starts[++count] = i + 1;
        if (corners.integers[i] < 0)
            corners.indices[i] = ~corners.indices[i];
    }
    geometry->polygons.face_starts = starts;
    geometry->polygons.face_count = count;
    geometry->polygons.corner_points = corners.indices;
    geometry->corner_count = corners.count;
}

/* Likewise the last point of each polyline. Every segment becomes a face of two corners. */
static void read_lines(kei_fbx_geometry *geometry)
{
    const kei_fbx_array points = read_array(geometry, "PointsIndex", KEI_FBX_INTEGERS);
    uint32_t *starts = KEI_NEW(geometry->scratch, uint32_t, (size_t)points.count + 1);
    uint32_t *corners = KEI_NEW(geometry->scratch, uint32_t, 2 * (size_t)points.count);
    uint32_t count = 0;
    for (uint32_t i = 1; i < points.count; i++) {
        if (points.integers[i - 1] < 0)
            continue;
        corners[2 * count] = points.indices[i - 1];
        corners[2 * count + 1] = points.integers[i] < 0 ? ~points.indices[i] : points.indices[i];
        count++;
        starts[count] = 2 * count;
    }
    geometry->polygons.face_starts = starts;
    geometry->polygons.face_count = count;
    geometry->polygons.corner_points = corners;
    geometry->corner_count = 2 * count;
}

static void warn_of_omissions(const kei_fbx_geometry *geometry)
{
    kei_fbx_importer *importer = geometry->importer;
    const kei_fbx_record *record = geometry->object->record;
    if (kei_fbx_field(importer->file, record, "Smoothness").integer > 0 &&
        kei_fbx_field(importer->file, record, "PreviewDivisionLevels").integer > 0)
        kei_fbx_warn_once(importer,
                          "the subdivision of meshes, such as \"%s\", is left out; apply it before "
                          "you export",
                          geometry->name);
    if (kei_fbx_attached(geometry->object, KEI_FBX_DEFORMER, "VertexCacheDeformer"))
        kei_fbx_warn_once(importer, "vertex caches, such as that of mesh \"%s\", are left out",
                          geometry->name);
}

/* Gives the model's new mesh, or KE_NO_INDEX where there is nothing to draw. */
static uint32_t read_mesh(kei_fbx_geometry *geometry, const kei_dtransform *offset)
{
    kei_fbx_importer *importer = geometry->importer;
    kei_model_source *model = importer->model;
    if (model->analysing) {
        kei_fbx_read_face_materials(geometry);
        return KE_NO_INDEX;
    }
    const bool lines = kei_fbx_is(geometry->object->type, "Line");
    if (lines)
        read_lines(geometry);
    else
        read_faces(geometry);
    if (geometry->polygons.face_count == 0)
        return KE_NO_INDEX;
    kei_fbx_read_face_materials(geometry);
    kei_source_mesh *mesh = &model->meshes[model->mesh_count];
    kei_fbx_mesh *kept = &importer->meshes[model->mesh_count];
    *mesh = (kei_source_mesh){ .item.name = geometry->name };
    read_points(geometry, lines ? "Points" : "Vertices");
    kei_fbx_read_attributes(geometry);
    *kept = (kei_fbx_mesh){ .skin = kei_fbx_read_skin(geometry) };
    kei_fbx_read_morphs(geometry, mesh, kept);
    if (!model->failed)
        kei_polygons_to_primitives(model, &geometry->polygons, mesh);
    if (model->failed || mesh->primitive_count == 0)
        return KE_NO_INDEX;
    const ke_transform rounded = kei_dtransform_round(offset);
    const ke_matrix matrix = ke_matrix_of(&rounded);
    if (!kei_matrix_is_identity(&matrix))
        *mesh = kei_model_move_mesh(model, mesh, &matrix);
    warn_of_omissions(geometry);
    return model->mesh_count++;
}

/* How 3ds Max keeps a pivot. Children do not inherit it, so it goes into the vertices. */
static kei_dtransform geometric_transform(const kei_fbx_importer *importer,
                                          const kei_fbx_object *node)
{
    const kei_dvec angles = kei_fbx_vector(importer, node, "GeometricRotation", 0);
    return (kei_dtransform){ kei_fbx_vector(importer, node, "GeometricTranslation", 0),
                             kei_dquat_from_euler(angles, KEI_EULER_XYZ),
                             kei_fbx_vector(importer, node, "GeometricScaling", 1) };
}

static uint64_t key_of_use(const kei_fbx_node *node, const kei_fbx_object *geometry,
                           const kei_dtransform *offset)
{
    uint64_t key = kei_fbx_key_of("mesh", offset, sizeof *offset);
    key = XXH3_64bits_withSeed(&geometry->number, sizeof geometry->number, key);
    KEI_FBX_CHILDREN(link, node->object) {
        if (link->child->kind == KEI_FBX_MATERIAL || link->child->kind == KEI_FBX_TEXTURE)
            key = XXH3_64bits_withSeed(&link->child->number, sizeof link->child->number, key);
    }
    return key;
}

/* A geometry's first mesh has its name, and any other also that of its node. Unnamed lines have
 * the root's name, which is in the ids that games have stored. */
static const char *name_of(const kei_fbx_importer *importer, const kei_fbx_node *node,
                           const kei_fbx_object *object)
{
    if (!*object->name)
        return (kei_fbx_is(object->type, "Line") ? importer->graph->root : node->object)->name;
    if (object->index == KE_NO_INDEX)
        return object->name;
    return kei_arena_format(importer->model->arena, "%s~%s", object->name, node->object->name);
}

static uint32_t mesh_of(kei_fbx_importer *importer, const kei_fbx_node *node,
                        kei_fbx_object *object)
{
    const kei_dtransform offset = geometric_transform(importer, node->object);
    const uint64_t key = key_of_use(node, object, &offset);
    const uint32_t known = kei_table_get(&importer->known, key); /* counted from 1 */
    if (object->index != KE_NO_INDEX && importer->meshes[object->index].skin != KE_NO_INDEX)
        kei_fbx_warn_once(importer,
                          "\"%s\" is an instance of a skinned mesh, and is drawn where the joints "
                          "put the first; give it a skin of its own",
                          node->object->name);
    if (known != KEI_ABSENT)
        return known - 1;
    kei_arena scratch = kei_arena_like(importer->arena);
    kei_fbx_geometry geometry = { importer, &scratch, node, object,
                                  .name = name_of(importer, node, object) };
    object->index = read_mesh(&geometry, &offset);
    kei_arena_free(&scratch);
    kei_table_add(&importer->known, key, object->index + 1);
    return object->index;
}

/* A node has one mesh, so a second geometry gets a child. */
static void carry(kei_fbx_importer *importer, uint32_t index, uint32_t mesh)
{
    kei_model_source *model = importer->model;
    if (model->nodes[index].mesh != KE_NO_INDEX) {
        kei_model_add_node(model)->parent = index;
        model->nodes[model->node_count - 1].flags = model->nodes[index].flags & KE_NODE_HIDDEN;
        index = model->node_count - 1;
    }
    model->nodes[index].mesh = mesh;
    model->nodes[index].skin = importer->meshes[mesh].skin;
}

static void read_geometry(kei_fbx_importer *importer, uint32_t index, kei_fbx_object *object)
{
    const kei_fbx_node *node = &importer->nodes[index];
    if (kei_fbx_is(object->type, "Mesh") || kei_fbx_is(object->type, "Line")) {
        const uint32_t mesh = mesh_of(importer, node, object);
        if (mesh != KE_NO_INDEX)
            carry(importer, index, mesh);
    } else if (!kei_fbx_is(object->type, "NurbsCurve") && !kei_fbx_is(object->type, "Shape")) {
        kei_fbx_warn_once(importer,
                          "NURBS and patches, such as \"%s\", are left out; convert them to "
                          "polygons before you export",
                          node->object->name);
    }
}

void kei_fbx_read_meshes(kei_fbx_importer *importer)
{
    kei_model_source *model = importer->model;
    size_t most = 0;
    for (uint32_t i = 0; i < importer->node_count; i++) {
        KEI_FBX_CHILDREN(link, importer->nodes[i].object)
            most += link->child->kind == KEI_FBX_GEOMETRY;
    }
    model->meshes = KEI_NEW(model->arena, kei_source_mesh, most);
    model->skins = KEI_NEW(model->arena, kei_source_skin, most);
    importer->meshes = KEI_NEW(importer->arena, kei_fbx_mesh, most);
    for (uint32_t i = 0; i < importer->node_count; i++) {
        KEI_FBX_CHILDREN(link, importer->nodes[i].object) {
            if (link->child->kind == KEI_FBX_GEOMETRY && !model->failed)
                read_geometry(importer, i, link->child);
        }
    }
}
