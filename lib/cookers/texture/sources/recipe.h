/* What a .ketexture file says. formats/ketexture.schema.json describes it. */
#ifndef KE_COOKERS_TEXTURE_SOURCES_RECIPE_H
#define KE_COOKERS_TEXTURE_SOURCES_RECIPE_H

#include "cookers/common/json_file.h"

enum {
    KEI_CHANNEL_UNSAID = -1
};

typedef struct kei_texture_recipe_image {
    const char *name; /* of a source file; NULL where it is embedded, or there is no image */
    ke_bytes embedded;
    size_t offset; /* in the recipe */
} kei_texture_recipe_image;

typedef struct kei_texture_recipe_channel {
    kei_texture_recipe_image image;
    int from;    /* the image's channel, or KEI_CHANNEL_UNSAID */
    float scale; /* without an image, the value */
    bool invert; /* after scaling */
} kei_texture_recipe_channel;

typedef struct kei_texture_recipe {
    kei_json_file file;
    kei_texture_recipe_channel channels[4];
    bool has_rgb;  /* the first three are one picture's */
    bool only_red; /* and so the texture is grey */

    kei_texture_recipe_image normals;
    float normal_scale;
    uint32_t rough_channel;
    bool is_smoothness;
} kei_texture_recipe;

static inline bool kei_texture_recipe_has(const kei_texture_recipe_image *image)
{
    return image->name || image->embedded.data;
}

/* Reads the job's source, and no other file. With `muted`, it reports nothing. */
ke_status kei_read_recipe(ke_job *job, bool muted, kei_texture_recipe *out);

/* The texture cooker's `analyse`, which keeps the images of a recipe from shipping. */
ke_status kei_analyse_recipe(ke_job *job);

#endif
