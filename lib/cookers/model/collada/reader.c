/* Runs assimp on files in memory, and takes over its node tree. */
#include "cookers/model/collada/reader.h"

#include "base/name.h"
#include "cookers/model/collada/importer.h"
#include "cookers/model/reading/lexer.h"
#include "cookers/model/scene/geometry.h"

#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/scene.h>

static void report_failure(kei_model_source *model)
{
    const char *cause = aiGetErrorString();
    if (strstr(cause, "$$$")) /* as assimp calls a file in memory */
        cause = "it is damaged, or in another format";
    if (strstr(cause, "bad_alloc"))
        kei_model_error(
            model, NULL,
            "reading it ran out of memory: it is damaged, or needs a higher limit.memory_mib");
    else
        kei_model_error(model, NULL, "not a valid .dae file: %.300s", cause);
}

const struct aiScene *kei_assimp_import(kei_model_source *model, ke_bytes text, bool ignore_up)
{
    if (text.size > UINT32_MAX)
        kei_model_error(model, NULL, "as UTF-8 it is larger than the limit of 4 GiB");
    if (model->failed)
        return NULL;
    struct aiPropertyStore *properties = aiCreatePropertyStore();
    aiSetImportPropertyInteger(properties, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
    aiSetImportPropertyInteger(properties, AI_CONFIG_IMPORT_REMOVE_EMPTY_BONES, false);
    aiSetImportPropertyInteger(properties, AI_CONFIG_IMPORT_COLLADA_IGNORE_UP_DIRECTION, ignore_up);
    const struct aiScene *scene = aiImportFileFromMemoryWithProperties(
        (const char *)text.data, (unsigned)text.size, 0, "dae", properties);
    aiReleasePropertyStore(properties);
    if (!scene)
        report_failure(model);
    return scene;
}

const char *kei_assimp_string(kei_assimp_reader *importer, const struct aiString *string)
{
    return kei_name_from_legacy_text(importer->model->arena, string->data,
                                     strnlen(string->data, sizeof string->data));
}

uint32_t kei_assimp_find_node(const kei_assimp_reader *importer, const char *name)
{
    return kei_table_get(&importer->nodes_by_name, kei_name_id(name));
}

ke_matrix kei_assimp_matrix(const float rows[16])
{
    ke_matrix matrix;
    for (int i = 0; i < 16; i++)
        matrix.m[i] = rows[i % 4 * 4 + i / 4];
    return matrix;
}

static void add_node(kei_assimp_reader *importer, const struct aiNode *source, uint32_t parent)
{
    kei_model_source *model = importer->model;
    kei_source_node *node = kei_model_add_node(model);
    node->name = kei_assimp_string(importer, &source->mName);
    node->parent = parent;
    kei_table_add(&importer->nodes_by_name, kei_name_id(node->name), model->node_count - 1);
    float rows[16];
    memcpy(rows, &source->mTransformation, sizeof rows);
    const ke_matrix matrix = kei_assimp_matrix(rows);
    if (kei_first_non_finite(rows, 16) < 16)
        kei_model_error(model, NULL, "the transform of node \"%s\" has NaN or infinity",
                        node->name);
    else if (!kei_matrix_decompose(&matrix, &node->rest))
        kei_model_warning(model, NULL, "the matrix of node \"%s\" has a shear, which is left out",
                          node->name);
}

/* Breadth first, so that a deep tree needs no stack. */
static const struct aiNode *const *add_nodes(kei_assimp_reader *importer)
{
    kei_model_source *model = importer->model;
    const struct aiNode **sources = kei_arena_grow(model->arena, NULL, 0, sizeof *sources);
    sources[0] = importer->scene->mRootNode;
    if (!sources[0])
        return sources;
    add_node(importer, sources[0], KE_NO_INDEX);
    for (uint32_t parent = 0; parent < model->node_count; parent++) {
        for (unsigned i = 0; i < sources[parent]->mNumChildren; i++) {
            const struct aiNode *child = sources[parent]->mChildren[i];
            sources = kei_arena_grow(model->arena, sources, model->node_count, sizeof *sources);
            sources[model->node_count] = child;
            add_node(importer, child, parent);
        }
    }
    if (importer->nodes_by_name.failed)
        kei_model_error(model, NULL, "out of memory");
    return sources;
}

static void convert(kei_assimp_reader *importer)
{
    kei_model_source *model = importer->model;
    kei_assimp_materials(importer);
    if (model->analysing)
        return;
    const struct aiNode *const *sources = add_nodes(importer);
    kei_assimp_meshes(importer, sources);
    kei_assimp_clips(importer);
    kei_assimp_animations(importer);
    if (importer->scene->mNumCameras + importer->scene->mNumLights > 0)
        kei_model_warning(model, NULL,
                          "its cameras and lights become plain nodes; export as glTF to keep them");
}

void kei_collada_read(kei_model_source *model, bool ignore_up)
{
    const kei_collada_outline outline = kei_collada_check(model);
    if (model->failed)
        return;
    kei_assimp_reader importer = {
        .model = model,
        .scene = kei_assimp_import(model, kei_collada_without_clips(model, &outline), ignore_up),
        .outline = &outline,
    };
    if (!importer.scene)
        return;
    convert(&importer);
    kei_table_free(&importer.nodes_by_name);
    aiReleaseImport(importer.scene);
}
