/* The parts of the reader of FBX, OBJ, DAE, PLY and STL, which goes through assimp. */
#ifndef KE_COOKERS_MODEL_IMPORT_IMPORTER_H
#define KE_COOKERS_MODEL_IMPORT_IMPORTER_H

#include "base/table.h"
#include "cookers/model/scene.h"

struct aiScene;
struct aiNode;
struct aiString;

/* A texture statement of an MTL file. assimp is given its index in place of its path. */
typedef struct kei_assimp_map {
    const char *from; /* the MTL file */
    const char *path;
    float offset[2]; /* with V going up */
    float scale[2];
    float strength;
    bool clamps;
} kei_assimp_map;

/* What assimp is given. It accepts files that are cut short, so they are checked on the way. */
typedef struct kei_assimp_input {
    ke_bytes source;
    ke_bytes materials;   /* all of an OBJ's MTL files as one */
    kei_assimp_map *maps; /* of those files */
    uint32_t map_count;
    bool has_textures; /* false where it surely has none */
    bool has_geometry; /* true where it surely has some */
} kei_assimp_input;

kei_assimp_input kei_assimp_prepare(kei_model_source *model, const char *extension);
void kei_assimp_prepare_obj(kei_model_source *model, kei_assimp_input *input);
void kei_assimp_prepare_dae(kei_model_source *model, kei_assimp_input *input);
void kei_assimp_prepare_ply(kei_model_source *model, kei_assimp_input *input);

/* Where `text` first stands in `bytes`, or NULL. */
const uint8_t *kei_assimp_find(ke_bytes bytes, const char *text);

/* Text as UTF-8 with every line ended by a line feed alone, but perhaps the last. What is not
 * Unicode is read as Latin-1. A zero byte follows it. */
ke_bytes kei_assimp_text(kei_arena *arena, ke_bytes file);

typedef struct kei_assimp_reader {
    kei_model_source *model;
    const struct aiScene *scene;
    const kei_assimp_input *input;
    uint32_t *kept_materials; /* for each of assimp's; KE_NO_INDEX where no mesh uses it */
    kei_table nodes_by_name;
} kei_assimp_reader;

/* Reads the job's source. `ignore_up` leaves its axes as they are stored. */
void kei_assimp_read(kei_model_source *model, const char *extension, bool ignore_up);

const char *kei_assimp_string(kei_assimp_reader *importer, const struct aiString *string);

/* The first node of that name, or KE_NO_INDEX. */
uint32_t kei_assimp_find_node(const kei_assimp_reader *importer, const char *name);

ke_matrix kei_assimp_matrix(const float rows[16]);

void kei_assimp_materials(kei_assimp_reader *importer);

/* `sources` has assimp's node for each of the model's. */
void kei_assimp_meshes(kei_assimp_reader *importer, const struct aiNode *const *sources);

void kei_assimp_animations(kei_assimp_reader *importer);

#endif
