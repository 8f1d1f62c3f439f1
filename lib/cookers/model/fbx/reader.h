/* The reader of FBX, binary and ASCII, from version 6 on.
 *
 *     binary.c, ascii.c -> records -> objects and links -> nodes -> meshes and materials -> takes
 *
 * Autodesk publishes no specification. What the records mean is known from its SDK's reference, and
 * from what Maya, 3ds Max, MotionBuilder and Blender write. */
#ifndef KE_COOKERS_MODEL_FBX_READER_H
#define KE_COOKERS_MODEL_FBX_READER_H

#include "cookers/model/scene/scene.h"

/* Reads the job's source. `ignore_up` leaves its axes as they are stored. */
void kei_fbx_read(kei_model_source *model, bool ignore_up);

#endif
