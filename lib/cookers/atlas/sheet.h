/* A sprite sheet's JSON while it is being read. */
#ifndef KE_COOKERS_ATLAS_SHEET_H
#define KE_COOKERS_ATLAS_SHEET_H

#include "cookers/atlas/atlas.h"

typedef struct kei_sprite_sheet {
    kei_atlas *atlas;
    const kei_member *member;
    kei_json_file *file;
    uint64_t pixels;       /* of the untrimmed frames so far */
    bool is_timed;         /* some frame has a duration, as all of Aseprite's do */
    kei_aseprite timeline; /* only its frames' durations, its tags and its slices */
} kei_sprite_sheet;

/* These two report the file's first fault, and still give something. */
int32_t kei_sheet_integer(kei_sprite_sheet *sheet, const kei_json *object, const char *key,
                          int32_t least, int32_t most);
kei_aseprite_rectangle kei_sheet_rectangle(kei_sprite_sheet *sheet, const kei_json *object);

/* sheet_clips.c: adds a frame to the timeline. */
void kei_sheet_time_frame(kei_sprite_sheet *sheet, const kei_json *frame);

/* sheet_clips.c: once all the frames are added. */
ke_status kei_sheet_add_clips(kei_sprite_sheet *sheet);

#endif
