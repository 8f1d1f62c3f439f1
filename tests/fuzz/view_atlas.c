/* An atlas product, with all its pages, sprites, slices and clips. */
#include "tests/support/fuzz.h"

#include <ke/atlas.h>

#include "formats/atlas.h"
#include "runtime/bytes.h"

#include <stdlib.h>

static void check_place(const ke_atlas *atlas, const ke_sprite *sprite)
{
    ke_atlas_page page;
    FUZZ_REQUIRE(ke_atlas_page_at(atlas, sprite->page, &page) && sprite->texture == page.texture);
    FUZZ_REQUIRE(sprite->x + sprite->width <= page.width);
    FUZZ_REQUIRE(sprite->y + sprite->height <= page.height);
    FUZZ_REQUIRE(sprite->u0 >= 0 && sprite->u0 < sprite->u1 && sprite->u1 <= 1);
    FUZZ_REQUIRE(sprite->v0 >= 0 && sprite->v0 < sprite->v1 && sprite->v1 <= 1);
}

static void check_sprite(const ke_atlas *atlas, const ke_sprite *sprite)
{
    fuzz_touch_text(sprite->name);
    FUZZ_REQUIRE(sprite->left + sprite->width <= sprite->source_width);
    FUZZ_REQUIRE(sprite->top + sprite->height <= sprite->source_height);
    if (sprite->width > 0)
        check_place(atlas, sprite);
    else
        FUZZ_REQUIRE(sprite->height == 0 && sprite->texture == 0);

    ke_slice slice;
    for (size_t i = 0; ke_atlas_slice_at(atlas, sprite, i, &slice); i++) {
        fuzz_touch_text(slice.name);
        if (slice.sprite.width > 0)
            check_place(atlas, &slice.sprite);
    }

    ke_sprite found;
    FUZZ_REQUIRE(ke_atlas_find_sprite(atlas, sprite->id, &found) && found.name == sprite->name);
    FUZZ_REQUIRE(!ke_atlas_find_sprite(atlas, sprite->id + 1, &found) || found.id > sprite->id);
}

static void check_clip(const ke_atlas *atlas, const ke_clip *clip)
{
    fuzz_touch_text(clip->name);
    const uint64_t times[] = { 0, clip->duration_ms, clip->end_ms / 3, UINT64_MAX };
    for (size_t i = 0; i < KEI_COUNT(times); i++) {
        ke_sprite sprite;
        FUZZ_REQUIRE(ke_atlas_sample_clip(atlas, clip, times[i], &sprite) < clip->frame_count);
        FUZZ_REQUIRE(sprite.id != 0);
    }
}

static void check_atlas(const ke_atlas *atlas)
{
    size_t count;
    ke_atlas_page page;
    for (count = 0; ke_atlas_page_at(atlas, count, &page); count++)
        FUZZ_REQUIRE(page.texture != 0 && page.width > 0 && page.height > 0);
    FUZZ_REQUIRE(count == atlas->page_count);

    ke_sprite sprite;
    for (count = 0; ke_atlas_sprite_at(atlas, count, &sprite); count++)
        check_sprite(atlas, &sprite);
    FUZZ_REQUIRE(count == atlas->sprite_count);

    ke_clip clip;
    for (count = 0; ke_atlas_clip_at(atlas, count, &clip); count++)
        check_clip(atlas, &clip);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t *mended = fuzz_copy(data, size, 0);
    if (size >= KEI_ATLAS_HEADER_SIZE)
        kei_store_u32(mended + KEI_ATLAS_AT_SIZE, (uint32_t)size);
    ke_atlas atlas;
    ke_error err;
    if (ke_atlas_view(mended, size, &atlas, &err) == KE_OK) {
        check_atlas(&atlas);
        fuzz_accept();
    }
    free(mended);
    return 0;
}
