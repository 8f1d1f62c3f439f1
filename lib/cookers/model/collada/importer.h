/* The parts of the COLLADA reader, which take over assimp's scene. */
#ifndef KE_COOKERS_MODEL_COLLADA_IMPORTER_H
#define KE_COOKERS_MODEL_COLLADA_IMPORTER_H

#include "base/table.h"
#include "cookers/model/collada/outline.h"

struct aiAnimation;
struct aiScene;
struct aiNode;
struct aiString;

typedef struct kei_assimp_reader {
    kei_model_source *model;
    const struct aiScene *scene;
    const kei_collada_outline *outline;
    uint32_t *kept_materials; /* for each of assimp's; KE_NO_INDEX where no mesh uses it */
    kei_table nodes_by_name;
} kei_assimp_reader;

/* NULL where the model has failed. */
const struct aiScene *kei_assimp_import(kei_model_source *model, ke_bytes text, bool ignore_up);

const char *kei_assimp_string(kei_assimp_reader *importer, const struct aiString *string);

/* The first node of that name, or KE_NO_INDEX. */
uint32_t kei_assimp_find_node(const kei_assimp_reader *importer, const char *name);

ke_matrix kei_assimp_matrix(const float rows[16]);

void kei_assimp_materials(kei_assimp_reader *importer);

/* `sources` has assimp's node for each of the model's. */
void kei_assimp_meshes(kei_assimp_reader *importer, const struct aiNode *const *sources);

/* Keys before 0 move the whole animation, by `*delay` seconds. */
kei_source_animation kei_assimp_animation(kei_assimp_reader *importer,
                                          const struct aiAnimation *source, double *delay);

void kei_assimp_animations(kei_assimp_reader *importer);

/* The file's text without the animations that its clips hold. */
ke_bytes kei_collada_without_clips(kei_model_source *model, const kei_collada_outline *outline);

void kei_assimp_clips(kei_assimp_reader *importer);

#endif
