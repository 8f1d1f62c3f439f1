/* glTF's constants, and the map between its materials and ours, for the reader and the writer. */
#ifndef KE_COOKERS_MODEL_GLTF_SCHEMA_H
#define KE_COOKERS_MODEL_GLTF_SCHEMA_H

#include "cookers/model/scene.h"

enum {
    KEI_GLB_MAGIC = 0x46546c67,
    KEI_GLB_JSON = 0x4e4f534a,
    KEI_GLB_BINARY = 0x004e4942,

    KEI_GL_BYTE = 5120,
    KEI_GL_UNSIGNED_BYTE = 5121,
    KEI_GL_SHORT = 5122,
    KEI_GL_UNSIGNED_SHORT = 5123,
    KEI_GL_UNSIGNED_INT = 5125,
    KEI_GL_FLOAT = 5126,

    KEI_GL_LINEAR = 9729,
    KEI_GL_LINEAR_MIPMAP_LINEAR = 9987,
    KEI_GL_REPEAT = 10497,
    KEI_GL_CLAMP_TO_EDGE = 33071,
    KEI_GL_MIRRORED_REPEAT = 33648,
    KEI_GL_ARRAY_BUFFER = 34962,
    KEI_GL_ELEMENT_ARRAY_BUFFER = 34963,
};

static inline size_t kei_gltf_component_size(uint32_t type)
{
    return type >= KEI_GL_UNSIGNED_INT ? 4 : type >= KEI_GL_SHORT ? 2 : 1;
}

typedef enum kei_gltf_mode {
    KEI_GL_POINTS,
    KEI_GL_LINES,
    KEI_GL_LINE_LOOP,
    KEI_GL_LINE_STRIP,
    KEI_GL_TRIANGLES,
    KEI_GL_TRIANGLE_STRIP,
    KEI_GL_TRIANGLE_FAN,
} kei_gltf_mode;

/* Space-separated, in the order of our enumerations. */
#define KEI_GLTF_SEMANTICS "POSITION NORMAL TANGENT TEXCOORD COLOR JOINTS WEIGHTS"
#define KEI_GLTF_ALPHA_MODES "OPAQUE MASK BLEND"
#define KEI_GLTF_PATHS "translation rotation scale weights"
#define KEI_GLTF_INTERPOLATIONS "LINEAR STEP CUBICSPLINE"
#define KEI_GLTF_LIGHT_KINDS "directional point spot"
#define KEI_GLTF_ACCESSOR_TYPES "SCALAR VEC2 VEC3 VEC4 MAT4"

/* Where a property stands: in the material, in its pbrMetallicRoughness, or else in the extension
 * of a KE_MATERIAL_ flag. */
enum {
    KEI_GLTF_IN_MATERIAL = 0,
    KEI_GLTF_IN_PBR = 1 << 30,
};

typedef struct kei_gltf_group {
    uint32_t group;
    const char *extension;
} kei_gltf_group;

typedef struct kei_gltf_factor {
    uint32_t group;
    const char *key;
    size_t offset; /* in ke_material_factors */
    uint32_t count;
    float initial;
} kei_gltf_factor;

typedef struct kei_gltf_slot {
    uint32_t group;
    const char *key; /* NULL where glTF has no such slot */
    kei_image_use use;
    const char *strength; /* the key of that, where it has one */
} kei_gltf_slot;

/* The first two end with a zeroed row. */
extern const kei_gltf_group kei_gltf_extension_groups[];
extern const kei_gltf_factor kei_gltf_factors[];
extern const kei_gltf_slot kei_gltf_slots[KEI_SLOT_COUNT];

ke_material_factors kei_gltf_default_factors(void);

#endif
