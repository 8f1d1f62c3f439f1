/* The parts of the COLLADA reader, which take over assimp's scene. */
#ifndef KE_COOKERS_MODEL_COLLADA_IMPORTER_H
#define KE_COOKERS_MODEL_COLLADA_IMPORTER_H

#include "base/table.h"
#include "cookers/model/scene/scene.h"

struct aiScene;
struct aiNode;
struct aiString;

/* Checks the job's source, and gives the text for assimp to read. */
ke_bytes kei_collada_check(kei_model_source *model);

typedef struct kei_assimp_reader {
    kei_model_source *model;
    const struct aiScene *scene;
    bool has_transparent;     /* some material has that element */
    uint32_t *kept_materials; /* for each of assimp's; KE_NO_INDEX where no mesh uses it */
    kei_table nodes_by_name;
} kei_assimp_reader;

const char *kei_assimp_string(kei_assimp_reader *importer, const struct aiString *string);

/* The first node of that name, or KE_NO_INDEX. */
uint32_t kei_assimp_find_node(const kei_assimp_reader *importer, const char *name);

ke_matrix kei_assimp_matrix(const float rows[16]);

void kei_assimp_materials(kei_assimp_reader *importer);

/* `sources` has assimp's node for each of the model's. */
void kei_assimp_meshes(kei_assimp_reader *importer, const struct aiNode *const *sources);

void kei_assimp_animations(kei_assimp_reader *importer);

#endif
