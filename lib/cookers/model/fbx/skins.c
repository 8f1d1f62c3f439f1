/* A skin has a "cluster" for each joint: the points that it moves, their weights, and the matrix
 * from the mesh to the joint as they were bound. */
#include "cookers/model/fbx/importer.h"
#include "cookers/model/reading/influences.h"
#include "cookers/model/scene/geometry.h"
#include "cookers/model/scene/limits.h"

typedef struct skin_reader {
    kei_fbx_geometry *geometry;
    kei_source_skin *skin;
    kei_influences influences;
} skin_reader;

static uint32_t add_joint(skin_reader *reader, const kei_fbx_node *node, ke_matrix inverse_bind)
{
    kei_source_skin *skin = reader->skin;
    if (kei_first_non_finite(inverse_bind.m, 16) < 16)
        kei_model_error(reader->geometry->importer->model, NULL,
                        "a bone of mesh \"%s\" has NaN or infinity", reader->geometry->name);
    const kei_dtransform back = { .rotation = kei_dquat_inverse(node->aim), .scale = KEI_DVEC_ONE };
    const ke_transform rounded = kei_dtransform_round(&back);
    const ke_matrix unaim = ke_matrix_of(&rounded);
    skin->joints[skin->joint_count] = node->object->index;
    skin->inverse_binds[skin->joint_count] = ke_matrix_multiply(&unaim, &inverse_bind);
    return skin->joint_count++;
}

/* A node is one joint, however many clusters name it. */
static uint32_t joint_of(skin_reader *reader, const kei_fbx_node *node, ke_matrix inverse_bind)
{
    kei_fbx_importer *importer = reader->geometry->importer;
    const uint32_t pair[] = { importer->model->skin_count, node->object->index };
    const uint32_t known = kei_table_add(
        &importer->known, kei_fbx_key_of("joint", pair, sizeof pair), reader->skin->joint_count);
    return known != KEI_ABSENT ? known : add_joint(reader, node, inverse_bind);
}

static void read_cluster(skin_reader *reader, const kei_fbx_object *object)
{
    const kei_fbx_geometry *geometry = reader->geometry;
    kei_fbx_importer *importer = geometry->importer;
    const kei_fbx_file *file = importer->file;
    const kei_fbx_record *record = object->record;
    const kei_fbx_object *bone = kei_fbx_attached(object, KEI_FBX_MODEL, NULL);
    const kei_fbx_array matrix =
        kei_fbx_numbers(file, geometry->scratch, record, "Transform", KEI_FBX_FLOATS);
    const kei_fbx_array points =
        kei_fbx_numbers(file, geometry->scratch, record, "Indexes", KEI_FBX_INTEGERS);
    const kei_fbx_array weights =
        kei_fbx_numbers(file, geometry->scratch, record, "Weights", KEI_FBX_FLOATS);
    if (points.count != weights.count)
        kei_fbx_damaged(file, NULL, "a bone of mesh \"%s\" has %u vertices and %u weights",
                        geometry->name, points.count, weights.count);
    if (!bone || bone->index == KE_NO_INDEX || matrix.count != 16) {
        if (points.count > 0)
            kei_fbx_warn_once(importer,
                              "some weights of mesh \"%s\" are left out, since their bone or its "
                              "bind matrix is not in the file",
                              geometry->name);
        return;
    }
    ke_matrix inverse_bind;
    memcpy(inverse_bind.m, matrix.floats, sizeof inverse_bind.m);
    const uint32_t joint = joint_of(reader, &importer->nodes[bone->index], inverse_bind);
    for (uint32_t i = 0; i < KEI_MIN(points.count, weights.count); i++)
        kei_add_influence(&reader->influences, points.indices[i], joint, weights.floats[i]);
}

/* A point that no bone moves follows the mesh's own node. */
static void add_attributes(skin_reader *reader)
{
    kei_fbx_geometry *geometry = reader->geometry;
    kei_influences *all = &reader->influences;
    for (uint32_t corner = 0; corner < geometry->corner_count; corner++) {
        const uint32_t point = geometry->polygons.corner_points[corner];
        if (point < all->vertex_count && all->counts[point] == 0)
            kei_add_influence(all, point, joint_of(reader, geometry->node, KEI_IDENTITY), 1);
    }
    for (uint32_t i = 0; i < 2 * all->set_count; i++) {
        const kei_polygon_attribute attribute = { kei_influence_stream(all, i), all->vertex_count,
                                                  .domain = KEI_PER_POINT };
        kei_polygons_add_attribute(geometry->scratch, &geometry->polygons, attribute);
    }
}

static void warn_of_omissions(const kei_fbx_geometry *geometry, const kei_fbx_object *skin)
{
    kei_fbx_importer *importer = geometry->importer;
    const ke_bytes method = kei_fbx_field(importer->file, skin->record, "SkinningType").bytes;
    bool dual = kei_fbx_is(method, "DualQuaternion");
    const kei_fbx_array shares = kei_fbx_numbers(importer->file, geometry->scratch,
                                                 kei_fbx_is(method, "Blend") ? skin->record : NULL,
                                                 "BlendWeights", KEI_FBX_FLOATS);
    for (uint32_t i = 0; i < shares.count; i++)
        dual |= shares.floats[i] > 0;
    if (dual)
        kei_fbx_warn_once(
            importer,
            "mesh \"%s\" is skinned with dual quaternions, which is left out: blending "
            "its matrices will bend it a little differently",
            geometry->name);
    KEI_FBX_CHILDREN(link, geometry->object) {
        if (link->child != skin && kei_fbx_is_a(link->child, KEI_FBX_DEFORMER, "Skin"))
            kei_fbx_warn_once(importer, "mesh \"%s\" has several skins, and only the first is kept",
                              geometry->name);
    }
}

uint32_t kei_fbx_read_skin(kei_fbx_geometry *geometry)
{
    kei_model_source *model = geometry->importer->model;
    const kei_fbx_object *object = kei_fbx_attached(geometry->object, KEI_FBX_DEFORMER, "Skin");
    if (!object)
        return KE_NO_INDEX;
    size_t most_joints = 1;
    KEI_FBX_CHILDREN(link, object)
        most_joints++;
    if (!kei_model_spend(model, most_joints, sizeof(ke_matrix)))
        return KE_NO_INDEX;
    skin_reader reader = { geometry, &model->skins[model->skin_count],
                           kei_influences_of(model, geometry->scratch, geometry->name,
                                             geometry->polygons.point_count) };
    *reader.skin =
        (kei_source_skin){ .item.name = geometry->node->object->name,
                           .joints = KEI_NEW(model->arena, uint32_t, most_joints),
                           .inverse_binds = KEI_NEW(model->arena, ke_matrix, most_joints) };
    KEI_FBX_CHILDREN(link, object) {
        if (kei_fbx_is_a(link->child, KEI_FBX_DEFORMER, "Cluster"))
            read_cluster(&reader, link->child);
    }
    if (reader.skin->joint_count == 0 || model->failed)
        return KE_NO_INDEX;
    add_attributes(&reader);
    warn_of_omissions(geometry, object);
    return model->skin_count++;
}
