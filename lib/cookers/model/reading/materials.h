/* What the materials of the formats other than glTF have in common. */
#ifndef KE_COOKERS_MODEL_READING_MATERIALS_H
#define KE_COOKERS_MODEL_READING_MATERIALS_H

#include "base/table.h"
#include "cookers/model/scene/scene.h"

#define KEI_DEFAULT_MATERIAL "DefaultMaterial"

/* White, rough and not metallic. The model's `materials` must have grown only here, and may move.
 */
kei_source_material *kei_model_add_material(kei_model_source *model, const char *name);

/* The image that `path` means in the file `from` (NULL is the source). `known` remembers the paths,
 * so that each is looked for and warned of once. */
uint32_t kei_model_add_image(kei_model_source *model, kei_table *known, const char *from,
                             const char *path);

/* `offset` is with V going up. */
void kei_texture_set_tiling(ke_material_texture *texture, const float scale[2],
                            const float offset[2]);

/* From Blinn-Phong's exponent. */
float kei_roughness_from_shininess(float shininess);

/* Takes Phong's specular colour, for a material whose textures are added. */
void kei_material_set_highlight(kei_source_material *material, const float color[3]);

/* For a material whose textures are added and whose factors are as the file gives them. In these
 * formats a texture takes the place of its factor, where in glTF it multiplies it. Also brings the
 * factors into range, and sets the features and the alpha mode that they need. */
void kei_material_finish(const kei_model_source *model, kei_source_material *material);

#endif
