/* What the file name of a material's texture says about it. `path` may have either slash. */
#ifndef KE_COOKERS_MODEL_SCENE_IMAGE_NAMES_H
#define KE_COOKERS_MODEL_SCENE_IMAGE_NAMES_H

#include <ke/core.h>

/* Exporters have one "bump" slot for normal maps and for height maps alike. */
bool kei_is_named_as_normal_map(const char *path);

/* For a normal map: whether its green points down, where glTF's points up. */
bool kei_is_named_as_directx(const char *path);

#endif
