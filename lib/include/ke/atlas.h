/* Sprites packed into pages. Each page is a texture that the atlas depends on.
 *
 *     ke_atlas atlas;
 *     ke_sprite sprite;
 *     if (ke_atlas_view(bytes, size, &atlas, &err) == KE_OK &&
 *         ke_atlas_find_sprite(&atlas, ke_id_of("ui/button.png"), &sprite))
 *         draw(sprite.texture, x + sprite.left, y + sprite.top, sprite.width, sprite.height,
 *              sprite.u0, sprite.v0, sprite.u1, sprite.v1);
 *
 * Pixels and texture coordinates start at the top left. Nothing here allocates. */
#ifndef KE_ATLAS_H
#define KE_ATLAS_H

#include <ke/core.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ke_atlas {
    uint32_t page_count;
    uint32_t sprite_count;
    ke_bytes bytes; /* that were viewed */
    uint64_t reserved[5];
} ke_atlas;

typedef struct ke_atlas_page {
    ke_id texture;
    uint32_t width;
    uint32_t height;
    uint64_t reserved[2];
} ke_atlas_page;

/* A sprite that trimming left nothing of has no width, height or texture. */
typedef struct ke_sprite {
    ke_id id;
    const char *name; /* of its image file */
    ke_id texture;    /* of its page */
    uint32_t page;
    uint32_t x, y, width, height; /* in the page */
    uint32_t left, top;           /* how much was trimmed from these sides */
    uint32_t source_width, source_height;
    float u0, v0, u1, v1; /* the same rectangle, from 0 to 1 */
    uint32_t reserved[9];
} ke_sprite;

/* Checks every page and sprite. The view points into `data`. */
KE_API ke_status ke_atlas_view(const void *data, size_t size, ke_atlas *out, ke_error *err);

/* Each is false where there is no such thing. Sprites are in the order of their ids. */
KE_API bool ke_atlas_find_sprite(const ke_atlas *atlas, ke_id id, ke_sprite *out);
KE_API bool ke_atlas_sprite_at(const ke_atlas *atlas, size_t index, ke_sprite *out);
KE_API bool ke_atlas_page_at(const ke_atlas *atlas, size_t index, ke_atlas_page *out);

#ifdef __cplusplus
}
#endif
#endif
