/* A node's assimp meshes, one for each material, become one mesh, with a skin if they have bones.
 */
#include "cookers/model/collada/importer.h"
#include "cookers/model/reading/influences.h"
#include "cookers/model/reading/srgb.h"
#include "cookers/model/scene/geometry.h"
#include "cookers/model/scene/limits.h"
#include "cookers/model/scene/triangulate.h"

#include <assimp/scene.h>

typedef struct mesh_reader {
    kei_assimp_reader *importer;
    kei_arena *arena;
    uint32_t node;
    kei_source_mesh *mesh;
    kei_source_skin *skin; /* NULL where it has no bones */
    const struct aiMesh *source;
    kei_source_primitive shared; /* the vertices of `source` */
} mesh_reader;

static float *add_stream(mesh_reader *reader, kei_source_stream stream)
{
    float *values = kei_arena_alloc(reader->arena, reader->shared.vertex_count,
                                    stream.components * sizeof(float));
    stream.values = values;
    kei_add_source_stream(reader->arena, &reader->shared, stream);
    return values;
}

/* With a `base`, the differences from it. */
static void add_vectors(mesh_reader *reader, ke_vertex_semantic semantic, uint32_t target,
                        const struct aiVector3D *vectors, const struct aiVector3D *base)
{
    float *values = add_stream(reader, (kei_source_stream){ semantic, 0, target, .components = 3 });
    for (size_t i = 0; i < reader->shared.vertex_count; i++) {
        kei_vec3 v = { vectors[i].x, vectors[i].y, vectors[i].z };
        if (base)
            v = kei_vec3_subtract(v, (kei_vec3){ base[i].x, base[i].y, base[i].z });
        kei_vec3_store(values + 3 * i, v);
    }
}

static bool has_normals(const struct aiMesh *mesh)
{
    size_t usable = 0;
    for (size_t i = 0; mesh->mNormals && i < mesh->mNumVertices; i++) {
        const struct aiVector3D *n = &mesh->mNormals[i];
        usable += kei_normal_is_usable((float[]){ n->x, n->y, n->z });
    }
    return usable > 0 && usable >= mesh->mNumVertices - mesh->mNumVertices / 100;
}

static void add_uvs_and_colors(mesh_reader *reader)
{
    const struct aiMesh *source = reader->source;
    for (uint32_t set = 0; set < AI_MAX_NUMBER_OF_TEXTURECOORDS && source->mTextureCoords[set];
         set++) {
        float *uvs = add_stream(
            reader, (kei_source_stream){ KE_VERTEX_UV, set, KE_NO_INDEX, .components = 2 });
        for (size_t i = 0; i < source->mNumVertices; i++) {
            uvs[2 * i] = source->mTextureCoords[set][i].x;
            uvs[2 * i + 1] = 1 - source->mTextureCoords[set][i].y;
        }
    }
    for (uint32_t set = 0; set < AI_MAX_NUMBER_OF_COLOR_SETS && source->mColors[set]; set++) {
        float *colors = add_stream(
            reader, (kei_source_stream){ KE_VERTEX_COLOR, set, KE_NO_INDEX, .components = 4 });
        memcpy(colors, source->mColors[set], source->mNumVertices * sizeof(float[4]));
        kei_vertex_colors_to_linear(colors, source->mNumVertices, 4);
    }
}

static uint32_t joint_at(mesh_reader *reader, uint32_t node, ke_matrix inverse_bind)
{
    kei_source_skin *skin = reader->skin;
    for (uint32_t j = 0; j < skin->joint_count; j++) {
        if (skin->joints[j] == node)
            return j;
    }
    if (kei_first_non_finite(inverse_bind.m, 16) < 16)
        kei_model_error(reader->importer->model, NULL, "a bone of mesh \"%s\" has NaN or infinity",
                        reader->mesh->item.name);
    /* assimp takes a missing one for zeros. */
    if (inverse_bind.m[15] == 0)
        kei_model_error(reader->importer->model, NULL,
                        "the skin of mesh \"%s\" has no <bind_shape_matrix>; export it as glTF",
                        reader->mesh->item.name);
    skin->joints[skin->joint_count] = node;
    skin->inverse_binds[skin->joint_count] = inverse_bind;
    return skin->joint_count++;
}

static uint32_t joint_of_bone(mesh_reader *reader, const struct aiBone *bone)
{
    const char *name = kei_assimp_string(reader->importer, &bone->mName);
    const uint32_t node = kei_assimp_find_node(reader->importer, name);
    if (node == KE_NO_INDEX) {
        kei_model_error(reader->importer->model, NULL, "the bone \"%s\" is not in the scene", name);
        return 0;
    }
    float rows[16];
    memcpy(rows, &bone->mOffsetMatrix, sizeof rows);
    return joint_at(reader, node, kei_assimp_matrix(rows));
}

/* A vertex that no bone moves follows the mesh's own node. */
static void add_influences(mesh_reader *reader)
{
    const struct aiMesh *source = reader->source;
    kei_influences all = kei_influences_of(reader->importer->model, reader->arena,
                                           reader->mesh->item.name, source->mNumVertices);
    for (unsigned b = 0; b < source->mNumBones; b++) {
        const struct aiBone *bone = source->mBones[b];
        const uint32_t joint = joint_of_bone(reader, bone);
        for (unsigned w = 0; w < bone->mNumWeights; w++)
            kei_add_influence(&all, bone->mWeights[w].mVertexId, joint, bone->mWeights[w].mWeight);
    }
    for (uint32_t i = 0; i < source->mNumVertices; i++) {
        if (all.counts[i] == 0)
            kei_add_influence(&all, i, joint_at(reader, reader->node, KEI_IDENTITY), 1);
    }
    for (uint32_t i = 0; i < 2 * all.set_count; i++)
        kei_add_source_stream(reader->arena, &reader->shared, kei_influence_stream(&all, i));
}

static void add_targets(mesh_reader *reader, bool lit)
{
    const struct aiMesh *source = reader->source;
    for (uint32_t t = 0; t < source->mNumAnimMeshes; t++) {
        const struct aiAnimMesh *target = source->mAnimMeshes[t];
        reader->mesh->target_names[t] = kei_assimp_string(reader->importer, &target->mName);
        if (target->mNumVertices != source->mNumVertices) {
            kei_model_error(reader->importer->model, NULL,
                            "a morph target of mesh \"%s\" has another number of vertices",
                            reader->mesh->item.name);
            return;
        }
        if (target->mVertices)
            add_vectors(reader, KE_VERTEX_POSITION, t, target->mVertices, source->mVertices);
        if (target->mNormals && lit)
            add_vectors(reader, KE_VERTEX_NORMAL, t, target->mNormals, source->mNormals);
    }
}

static void check_values(mesh_reader *reader)
{
    for (uint32_t s = 0; s < reader->shared.stream_count; s++) {
        kei_source_stream *stream = &reader->shared.streams[s];
        const size_t count = (size_t)reader->shared.vertex_count * stream->components;
        const bool repaired = stream->semantic == KE_VERTEX_NORMAL && stream->target == KE_NO_INDEX;
        if (repaired || kei_first_non_finite(stream->values, count) == count)
            continue;
        float *values = kei_arena_copy(reader->arena, stream->values, count * sizeof *values);
        kei_model_mend_values(reader->importer->model, reader->mesh->item.name, stream->semantic,
                              values, count);
        stream->values = values;
    }
}

static size_t index_count_of(const struct aiFace *face, ke_topology topology)
{
    const size_t size = face->mNumIndices;
    return KEI_MIN(size, (size_t)3) != topology ? 0 : size < 3 ? size : 3 * (size - 2);
}

static bool check_face(mesh_reader *reader, const struct aiFace *face)
{
    kei_model_source *model = reader->importer->model;
    for (unsigned i = 0; i < face->mNumIndices; i++) {
        if (face->mIndices[i] >= reader->source->mNumVertices)
            kei_model_error(
                model, NULL, "vertex index %u of mesh \"%s\" is out of range: it has %u vertices",
                face->mIndices[i], reader->mesh->item.name, reader->source->mNumVertices);
    }
    return kei_model_check_face_size(model, reader->mesh->item.name, face->mNumIndices);
}

static void fill_indices(mesh_reader *reader, ke_topology topology, uint32_t *out)
{
    kei_triangulator triangulator = { .arena = reader->arena };
    bool tangled = false;
    for (unsigned f = 0; f < reader->source->mNumFaces; f++) {
        const struct aiFace *face = &reader->source->mFaces[f];
        const size_t count = index_count_of(face, topology);
        if (count == 0 || !check_face(reader, face))
            continue;
        const kei_polygon outline = { reader->shared.streams[0].values, face->mIndices,
                                      face->mNumIndices };
        if (count > 3)
            tangled |= !kei_triangulate(&triangulator, outline, out);
        for (size_t i = 0; i < count; i++)
            out[i] = face->mIndices[count > 3 ? out[i] : i];
        out += count;
    }
    if (tangled)
        kei_model_warn_of_tangled_face(reader->importer->model, reader->mesh->item.name);
}

static void add_primitive(mesh_reader *reader, ke_topology topology)
{
    const struct aiMesh *source = reader->source;
    size_t count = 0;
    for (unsigned f = 0; f < source->mNumFaces; f++)
        count += index_count_of(&source->mFaces[f], topology);
    if (count == 0)
        return;
    uint32_t *indices = KEI_NEW(reader->arena, uint32_t, count);
    fill_indices(reader, topology, indices);
    kei_source_primitive *primitive = &reader->mesh->primitives[reader->mesh->primitive_count++];
    *primitive = (kei_source_primitive){ topology, reader->shared.material, source->mNumVertices,
                                         (uint32_t)count, .indices = indices };
    for (uint32_t s = 0; s < reader->shared.stream_count; s++)
        kei_add_source_stream(reader->arena, primitive, reader->shared.streams[s]);
}

static void read_source(mesh_reader *reader, const struct aiMesh *source)
{
    const kei_assimp_reader *importer = reader->importer;
    if (source->mNumVertices == 0 || !source->mVertices)
        return;
    reader->source = source;
    reader->shared = (kei_source_primitive){
        .vertex_count = source->mNumVertices,
        .material = source->mMaterialIndex < importer->scene->mNumMaterials
                        ? importer->kept_materials[source->mMaterialIndex]
                        : KE_NO_INDEX,
    };
    const bool lit = has_normals(source);
    add_vectors(reader, KE_VERTEX_POSITION, KE_NO_INDEX, source->mVertices, NULL);
    if (lit)
        add_vectors(reader, KE_VERTEX_NORMAL, KE_NO_INDEX, source->mNormals, NULL);
    add_uvs_and_colors(reader);
    if (reader->skin)
        add_influences(reader);
    add_targets(reader, lit);
    check_values(reader);
    for (ke_topology topology = KE_TOPOLOGY_TRIANGLES; topology >= KE_TOPOLOGY_POINTS; topology--)
        add_primitive(reader, topology);
}

static void read_mesh(kei_assimp_reader *importer, const struct aiNode *source, uint32_t index)
{
    kei_model_source *model = importer->model;
    struct aiMesh *const *all = importer->scene->mMeshes;
    mesh_reader reader = { importer, model->arena, index,
                           .mesh = &model->meshes[model->mesh_count] };
    kei_source_mesh *mesh = reader.mesh;
    *mesh = (kei_source_mesh){
        .item.name = kei_assimp_string(importer, &all[source->mMeshes[0]]->mName),
        .primitives = KEI_NEW(model->arena, kei_source_primitive, 3 * (size_t)source->mNumMeshes),
    };
    size_t bones = 0;
    for (unsigned i = 0; i < source->mNumMeshes; i++) {
        bones += all[source->mMeshes[i]]->mNumBones;
        mesh->target_count = KEI_MAX(mesh->target_count, all[source->mMeshes[i]]->mNumAnimMeshes);
    }
    mesh->weights = KEI_NEW(model->arena, float, mesh->target_count);
    mesh->target_names = KEI_NEW(model->arena, const char *, mesh->target_count);
    for (uint32_t t = 0; t < mesh->target_count; t++)
        mesh->target_names[t] = "";
    if (bones > 0) {
        reader.skin = &model->skins[model->skin_count];
        *reader.skin =
            (kei_source_skin){ .item.name = model->nodes[index].name,
                               .joints = KEI_NEW(model->arena, uint32_t, bones + 1),
                               .inverse_binds = KEI_NEW(model->arena, ke_matrix, bones + 1) };
    }
    for (unsigned i = 0; i < source->mNumMeshes; i++)
        read_source(&reader, all[source->mMeshes[i]]);
    if (mesh->primitive_count == 0)
        return;
    model->nodes[index].mesh = model->mesh_count++;
    if (reader.skin)
        model->nodes[index].skin = model->skin_count++;
}

static bool has_same_meshes(const struct aiNode *a, const struct aiNode *b)
{
    return a->mNumMeshes == b->mNumMeshes &&
           memcmp(a->mMeshes, b->mMeshes, a->mNumMeshes * sizeof *a->mMeshes) == 0;
}

void kei_assimp_meshes(kei_assimp_reader *importer, const struct aiNode *const *sources)
{
    kei_model_source *model = importer->model;
    model->meshes = KEI_NEW(model->arena, kei_source_mesh, model->node_count);
    model->skins = KEI_NEW(model->arena, kei_source_skin, model->node_count);
    /* For each of assimp's meshes, the last node that started with it, counted from 1. */
    uint32_t *users = KEI_NEW(model->arena, uint32_t, importer->scene->mNumMeshes);
    for (uint32_t i = 0; i < model->node_count && !model->failed; i++) {
        if (sources[i]->mNumMeshes == 0)
            continue;
        uint32_t *user = &users[sources[i]->mMeshes[0]];
        if (*user && has_same_meshes(sources[*user - 1], sources[i])) {
            model->nodes[i].mesh = model->nodes[*user - 1].mesh;
            model->nodes[i].skin = model->nodes[*user - 1].skin;
        } else {
            read_mesh(importer, sources[i], i);
            *user = i + 1;
        }
    }
}
