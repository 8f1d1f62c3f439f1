#include <ke/atlas.h>

#include "formats/atlas.h"
#include "runtime/bytes.h"
#include "runtime/error.h"

#include <inttypes.h>

static uint64_t page_offset(uint64_t index)
{
    return KEI_ATLAS_HEADER_SIZE + index * KEI_ATLAS_PAGE_SIZE;
}

static uint64_t sprite_offset(const ke_atlas *atlas, uint64_t index)
{
    return page_offset(atlas->page_count) + index * KEI_SPRITE_SIZE;
}

static const uint8_t *sprite_row(const ke_atlas *atlas, size_t index)
{
    return atlas->bytes.data + sprite_offset(atlas, index);
}

bool ke_atlas_page_at(const ke_atlas *atlas, size_t index, ke_atlas_page *out)
{
    if (index >= atlas->page_count)
        return false;
    const uint8_t *row = atlas->bytes.data + page_offset(index);
    *out = (ke_atlas_page){
        .texture = kei_load_u64(row),
        .width = kei_load_u16(row + KEI_ATLAS_PAGE_AT_WIDTH),
        .height = kei_load_u16(row + KEI_ATLAS_PAGE_AT_HEIGHT),
    };
    return true;
}

bool ke_atlas_sprite_at(const ke_atlas *atlas, size_t index, ke_sprite *out)
{
    if (index >= atlas->sprite_count)
        return false;
    const uint8_t *row = sprite_row(atlas, index);
    *out = (ke_sprite){
        .id = kei_load_u64(row),
        .name = (const char *)atlas->bytes.data + kei_load_u32(row + KEI_SPRITE_AT_NAME),
        .page = kei_load_u32(row + KEI_SPRITE_AT_PAGE),
    };
    uint32_t *const fields[] = {
        &out->x,    &out->y,   &out->width,        &out->height,
        &out->left, &out->top, &out->source_width, &out->source_height,
    };
    for (size_t i = 0; i < KEI_COUNT(fields); i++)
        *fields[i] = kei_load_u16(row + KEI_SPRITE_AT_PIXELS + i * 2);

    ke_atlas_page page;
    if (out->width > 0 && ke_atlas_page_at(atlas, out->page, &page)) {
        out->texture = page.texture;
        out->u0 = (float)out->x / (float)page.width;
        out->v0 = (float)out->y / (float)page.height;
        out->u1 = (float)(out->x + out->width) / (float)page.width;
        out->v1 = (float)(out->y + out->height) / (float)page.height;
    }
    return true;
}

bool ke_atlas_find_sprite(const ke_atlas *atlas, ke_id id, ke_sprite *out)
{
    for (size_t low = 0, high = atlas->sprite_count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        const ke_id found = kei_load_u64(sprite_row(atlas, middle));
        if (found == id)
            return ke_atlas_sprite_at(atlas, middle, out);
        if (found < id)
            low = middle + 1;
        else
            high = middle;
    }
    return false;
}

static bool sprite_is_sound(const ke_atlas *atlas, size_t index)
{
    const uint8_t *row = sprite_row(atlas, index);
    const ke_id previous = index > 0 ? kei_load_u64(row - KEI_SPRITE_SIZE) : 0;
    ke_sprite sprite;
    if (kei_load_u32(row + KEI_SPRITE_AT_NAME) >= atlas->bytes.size ||
        !ke_atlas_sprite_at(atlas, index, &sprite) || sprite.id <= previous ||
        !kei_range_fits(sprite.left, sprite.width, sprite.source_width) ||
        !kei_range_fits(sprite.top, sprite.height, sprite.source_height))
        return false;
    if (sprite.width == 0 || sprite.height == 0)
        return sprite.width == sprite.height && sprite.page == 0;
    ke_atlas_page page;
    return ke_atlas_page_at(atlas, sprite.page, &page) &&
           kei_range_fits(sprite.x, sprite.width, page.width) &&
           kei_range_fits(sprite.y, sprite.height, page.height);
}

static ke_status check_tables(const ke_atlas *atlas, ke_error *err)
{
    /* A last zero ends every name, wherever one starts. */
    if (sprite_offset(atlas, atlas->sprite_count) >= atlas->bytes.size ||
        atlas->bytes.data[atlas->bytes.size - 1] != 0)
        return kei_fail(err, KE_ERR_CORRUPT, "the atlas's tables run past its end");
    ke_atlas_page page;
    for (uint32_t i = 0; ke_atlas_page_at(atlas, i, &page); i++) {
        if (page.texture == 0 || page.width == 0 || page.height == 0)
            return kei_fail(err, KE_ERR_CORRUPT, "page %" PRIu32 " of the atlas is damaged", i);
    }
    for (uint32_t i = 0; i < atlas->sprite_count; i++) {
        if (!sprite_is_sound(atlas, i))
            return kei_fail(err, KE_ERR_CORRUPT, "sprite %" PRIu32 " of the atlas is damaged", i);
    }
    return KE_OK;
}

ke_status ke_atlas_view(const void *data, size_t size, ke_atlas *out, ke_error *err)
{
    const uint8_t *header = data;
    *out = (ke_atlas){ 0 };
    if (size < 4 || memcmp(header, KEI_ATLAS_MAGIC, 4) != 0)
        return kei_fail(err, KE_ERR_FORMAT, "not an atlas");
    if (size < KEI_ATLAS_HEADER_SIZE)
        return kei_fail(err, KE_ERR_CORRUPT, "the atlas's header is cut short");
    const uint32_t version = kei_load_u32(header + KEI_ATLAS_AT_VERSION);
    if (version != KEI_ATLAS_VERSION)
        return kei_fail(err, KE_ERR_UNSUPPORTED, "an atlas of version %" PRIu32, version);
    if (kei_load_u32(header + KEI_ATLAS_AT_SIZE) != size)
        return kei_fail(err, KE_ERR_CORRUPT, "the atlas is not the size that it states");

    const ke_atlas view = {
        .page_count = kei_load_u32(header + KEI_ATLAS_AT_PAGE_COUNT),
        .sprite_count = kei_load_u32(header + KEI_ATLAS_AT_SPRITE_COUNT),
        .bytes = { header, size },
    };
    const ke_status status = check_tables(&view, err);
    if (status == KE_OK)
        *out = view;
    return status;
}
