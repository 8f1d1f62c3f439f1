#include "extract/sprites.h"

#include "base/text.h"
#include "image/image.h"
#include "runtime/error.h"

#include <ke/atlas.h>

#include <inttypes.h>

typedef struct cutter {
    const kei_bundle_set *bundle_set;
    const kei_located *located;
    ke_atlas atlas;
    const char *atlas_name;
    kei_sprite_sink *sink;
    void *context;
} cutter;

/* The frames of "hero.aseprite" start with that name already. */
static const char *name_of(kei_arena *arena, const cutter *c, const ke_sprite *sprite)
{
    if (!*sprite->name) /* it was stripped */
        return kei_arena_format(arena, "%s#sprite/%016" PRIx64, c->atlas_name, sprite->id);
    if (kei_starts_with(sprite->name, c->atlas_name) && sprite->name[strlen(c->atlas_name)] == '#')
        return sprite->name;
    if (strcmp(sprite->name, c->atlas_name) == 0)
        return kei_arena_format(arena, "%s#sprite", c->atlas_name);
    return kei_arena_format(arena, "%s#sprite/%s", c->atlas_name, sprite->name);
}

static ke_status cut(const cutter *c, const kei_image *page, const ke_sprite *sprite, ke_error *err)
{
    kei_arena scratch = { 0 };
    kei_image whole = { sprite->source_width, sprite->source_height, page->type, NULL };
    const char *name = name_of(&scratch, c, sprite);
    ke_status status = kei_image_check_size(whole.width, whole.height, err);
    if (status == KE_OK && (!name || !kei_image_allocate(&scratch, &whole)))
        status = kei_fail_memory(err);
    for (uint32_t y = 0; status == KE_OK && y < sprite->height; y++)
        memcpy(kei_image_pixel(&whole, sprite->left, sprite->top + y),
               kei_image_pixel(page, sprite->x, sprite->y + y),
               sprite->width * kei_pixel_size(page->type));
    ke_bytes png;
    if (status == KE_OK)
        status = kei_image_encode_png(&scratch, &whole, &png, err);
    if (status == KE_OK)
        status = c->sink(c->context, name, png, err);
    kei_arena_free(&scratch);
    return status;
}

static ke_status load_page(kei_arena *arena, const cutter *c, const ke_atlas_page *page,
                           kei_image *out, ke_error *err)
{
    ke_bytes png;
    ke_status status = kei_decode_part(arena, c->bundle_set, c->located, page->texture, &png, err);
    if (status == KE_OK)
        status = kei_image_decode(arena, png, 0, out, err);
    if (status == KE_OK && (out->width != page->width || out->height != page->height))
        return kei_fail(err, KE_ERR_CORRUPT, "a page is not of the size that the atlas states");
    return status;
}

/* A sprite without pixels counts as lying on the first page, which need not exist. */
static ke_status cut_page(const cutter *c, uint32_t number, ke_error *err)
{
    kei_arena scratch = { 0 };
    kei_image image = { 0 };
    ke_atlas_page page;
    ke_status status = ke_atlas_page_at(&c->atlas, number, &page)
                           ? load_page(&scratch, c, &page, &image, err)
                           : KE_OK;
    ke_sprite sprite;
    for (size_t i = 0; status == KE_OK && ke_atlas_sprite_at(&c->atlas, i, &sprite); i++) {
        if (sprite.page == number)
            status = cut(c, &image, &sprite, err);
    }
    kei_arena_free(&scratch);
    return status;
}

ke_status kei_extract_sprites(const kei_bundle_set *bundle_set, const kei_located *atlas,
                              const char *atlas_name, kei_sprite_sink *sink, void *context,
                              ke_error *err)
{
    cutter c = { bundle_set, atlas, .atlas_name = atlas_name, .sink = sink, .context = context };
    kei_arena scratch = { 0 };
    ke_product product;
    ke_status status = kei_located_product(&scratch, atlas, &product, err);
    if (status == KE_OK)
        status = ke_atlas_view(product.bytes.data, product.bytes.size, &c.atlas, err);
    for (uint32_t i = 0; status == KE_OK && i < KEI_MAX(c.atlas.page_count, 1); i++)
        status = cut_page(&c, i, err);
    kei_arena_free(&scratch);
    return status;
}
