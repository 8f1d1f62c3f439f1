/* One function for each kind of chunk. The caller sees to a short read and to a lack of memory,
 * so these need only stop. */
#include "image/aseprite/chunks.h"

#include "base/buffer.h"
#include "image/aseprite/blend.h"

enum {
    CHUNK_OLD_PALETTE = 0x0004,
    CHUNK_6_BIT_PALETTE = 0x0011,
    CHUNK_LAYER = 0x2004,
    CHUNK_CEL = 0x2005,
    CHUNK_PROFILE = 0x2007,
    CHUNK_TAGS = 0x2018,
    CHUNK_PALETTE = 0x2019,
    CHUNK_SLICE = 0x2022,
    CHUNK_TILESET = 0x2023,
};

enum {
    CEL_RAW,
    CEL_LINKED,
    CEL_COMPRESSED,
    CEL_TILEMAP
};

static const char *read_string(kei_aseprite_parser *p, kei_reader *in)
{
    const size_t length = kei_read_u16(in);
    const uint8_t *text = kei_read_bytes(in, length);
    const char *copy = text ? kei_arena_copy(p->arena, text, length) : NULL;
    return copy ? copy : "";
}

static ke_bytes read_sized(kei_reader *in)
{
    const size_t size = kei_read_u32(in);
    const uint8_t *data = kei_read_bytes(in, size);
    return (ke_bytes){ data, data ? size : 0 };
}

/* Colours ------------------------------------------------------------------------------------- */

/* Only an indexed file needs its palette, and a pixel can mean only the first 256 colours. */
static void set_colour(kei_aseprite_parser *p, uint64_t index, const uint8_t *colour)
{
    if (p->file->pixel_size != 1 || index >= KEI_COUNT(p->palette->colours))
        return;
    if (!p->palette)
        p->palette = kei_arena_copy(p->arena, p->frame->palette, sizeof *p->palette);
    if (!p->palette)
        return;
    p->frame->palette = p->palette;
    memcpy(p->palette->colours[index], colour, 4);
}

static void read_old_palette(kei_aseprite_parser *p, kei_reader *in, bool has_6_bits)
{
    uint64_t index = 0;
    for (unsigned packets = kei_read_u16(in); packets > 0 && !in->failed; packets--) {
        index += kei_read_u8(in);
        const unsigned count = kei_read_u8(in);
        for (unsigned left = count ? count : 256; left > 0; left--) {
            uint8_t colour[4] = { [3] = 255 };
            for (size_t c = 0; c < 3; c++) {
                const unsigned level = kei_read_u8(in);
                colour[c] = (uint8_t)(has_6_bits ? level << 2 | level >> 4 : level);
            }
            set_colour(p, index++, colour);
        }
    }
}

static void read_palette(kei_aseprite_parser *p, kei_reader *in)
{
    p->has_new_palette = true;
    kei_read_u32(in);
    const uint32_t first = kei_read_u32(in);
    const uint32_t last = kei_read_u32(in);
    kei_read_u64(in);
    for (uint64_t index = first; index <= last && !in->failed; index++) {
        const bool has_name = kei_read_u16(in) & 1;
        const uint8_t *colour = kei_read_bytes(in, 4);
        if (colour)
            set_colour(p, index, colour);
        if (has_name)
            kei_read_bytes(in, kei_read_u16(in));
    }
}

static void read_profile(kei_aseprite_parser *p, kei_reader *in)
{
    enum {
        PROFILE_ICC = 2
    };
    const unsigned type = kei_read_u16(in);
    kei_read_bytes(in, 14); /* flags and a gamma, which is ignored as a PNG's is */
    if (type == PROFILE_ICC)
        p->file->colour_space = (kei_colour_space){ .icc = read_sized(in) };
}

/* Layers -------------------------------------------------------------------------------------- */

/* The nearest earlier layer that is less deep. */
static uint32_t find_parent(const kei_aseprite *file, unsigned depth)
{
    uint32_t parent = file->layer_count ? (uint32_t)file->layer_count - 1 : KEI_ASEPRITE_NO_PARENT;
    while (parent != KEI_ASEPRITE_NO_PARENT && file->layers[parent].depth >= depth)
        parent = file->layers[parent].parent;
    return parent;
}

static ke_status add_layer(kei_aseprite_parser *p, kei_aseprite_layer layer)
{
    kei_aseprite *file = p->file;
    if (file->layer_count == KEI_ASEPRITE_LAYER_LIMIT || layer.depth > KEI_ASEPRITE_DEPTH_LIMIT)
        return kei_fail(p->err, KE_ERR_LIMIT,
                        "it has more than the limit of %d layers, or groups more than %d deep",
                        KEI_ASEPRITE_LAYER_LIMIT, KEI_ASEPRITE_DEPTH_LIMIT);
    layer.parent = find_parent(file, layer.depth);
    layer.shown = layer.flags & KEI_ASEPRITE_VISIBLE;
    if (layer.parent != KEI_ASEPRITE_NO_PARENT) {
        if (file->layers[layer.parent].kind != KEI_ASEPRITE_GROUP)
            return kei_fail(p->err, KE_ERR_CORRUPT, "a layer lies within one that is no group");
        layer.shown &= file->layers[layer.parent].shown;
    }
    file->layers = kei_arena_grow(p->arena, file->layers, file->layer_count, sizeof layer);
    if (!file->layers)
        return KE_ERR_MEMORY;
    const uint32_t index = (uint32_t)file->layer_count++;
    file->layers[index] = layer;
    for (uint32_t i = index; i != KEI_ASEPRITE_NO_PARENT; i = file->layers[i].parent)
        file->layers[i].end = index + 1;
    return KE_OK;
}

static ke_status read_layer(kei_aseprite_parser *p, kei_reader *in)
{
    kei_aseprite_layer layer = { .flags_offset = (size_t)(in->at - p->bytes.data) };
    layer.flags = kei_read_u16(in);
    const unsigned kind = kei_read_u16(in);
    layer.depth = kei_read_u16(in);
    kei_read_u32(in);
    layer.blend_mode = kei_read_u16(in);
    layer.opacity = kei_read_u8(in);
    kei_read_bytes(in, 3);
    layer.name = read_string(p, in);
    layer.tileset_id = kind == KEI_ASEPRITE_TILEMAP ? kei_read_u32(in) : 0;

    const bool is_plain = layer.flags & KEI_ASEPRITE_BACKGROUND ||
                          (kind == KEI_ASEPRITE_GROUP && !p->file->composes_groups);
    if (is_plain)
        layer.blend_mode = KEI_BLEND_NORMAL;
    if (is_plain || !p->has_layer_opacity)
        layer.opacity = 255;
    if (kind > KEI_ASEPRITE_TILEMAP || layer.blend_mode >= KEI_BLEND_MODE_COUNT)
        return kei_fail(p->err, KE_ERR_UNSUPPORTED,
                        "the layer \"%.100s\" is of an unknown kind (%u) or blend mode (%u)",
                        layer.name, kind, layer.blend_mode);
    layer.kind = kind;
    return add_layer(p, layer);
}

static ke_status read_tileset(kei_aseprite_parser *p, kei_reader *in)
{
    enum {
        IS_LINKED = 1 << 0,
        HAS_TILES = 1 << 1,
        ZERO_IS_EMPTY = 1 << 2,
    };
    kei_aseprite *file = p->file;
    kei_aseprite_tileset set = { .id = kei_read_u32(in) };
    const uint32_t flags = kei_read_u32(in);
    set.count = kei_read_u32(in);
    set.width = kei_read_u16(in);
    set.height = kei_read_u16(in);
    set.zero_is_empty = flags & ZERO_IS_EMPTY;
    kei_read_bytes(in, 16);
    kei_read_bytes(in, kei_read_u16(in));
    kei_read_bytes(in, flags & IS_LINKED ? 8 : 0);

    const uint64_t pixels = (uint64_t)set.width * set.height * set.count;
    if (set.width == 0 || set.height == 0)
        return kei_fail(p->err, KE_ERR_CORRUPT, "a tileset's tiles have no size");
    if (pixels > KEI_ASEPRITE_PIXEL_LIMIT - p->tileset_pixels ||
        file->tileset_count == KEI_ASEPRITE_LAYER_LIMIT)
        return kei_fail(p->err, KE_ERR_LIMIT,
                        "it has more than the limit of %d tilesets, or of "
                        "2^28 pixels in them",
                        KEI_ASEPRITE_LAYER_LIMIT);
    p->tileset_pixels += pixels;
    file->tilesets = kei_arena_grow(p->arena, file->tilesets, file->tileset_count, sizeof set);
    if (!file->tilesets)
        return KE_ERR_MEMORY;
    kei_aseprite_tileset *added = &file->tilesets[file->tileset_count++];
    *added = set;
    if (!(flags & HAS_TILES) || pixels == 0)
        return KE_OK;
    return kei_aseprite_inflate(p->arena, read_sized(in), pixels * file->pixel_size, &added->pixels,
                                p->err);
}

/* Cels ---------------------------------------------------------------------------------------- */

int kei_aseprite_compare_cels(const void *first, const void *second)
{
    const uint32_t a = ((const kei_aseprite_cel *)first)->layer;
    const uint32_t b = ((const kei_aseprite_cel *)second)->layer;
    return (a > b) - (a < b);
}

static ke_status follow_link(kei_aseprite_parser *p, size_t number, kei_aseprite_cel *cel)
{
    if (number < (size_t)(p->frame - p->file->frames)) {
        const kei_aseprite_frame *frame = &p->file->frames[number];
        const size_t place = kei_lower_bound(frame->cels, frame->cel_count, sizeof *cel, cel,
                                             kei_aseprite_compare_cels);
        if (place < frame->cel_count && frame->cels[place].layer == cel->layer)
            cel->grid = frame->cels[place].grid;
    }
    return cel->grid ? KE_OK : kei_fail(p->err, KE_ERR_CORRUPT, "a cel is linked to none");
}

static ke_status read_grid(kei_aseprite_parser *p, kei_reader *in, unsigned type,
                           kei_aseprite_cel *cel)
{
    kei_aseprite_grid grid = { .item_size = p->file->pixel_size, .compressed = type != CEL_RAW };
    grid.width = kei_read_u16(in);
    grid.height = kei_read_u16(in);
    if (type == CEL_TILEMAP) {
        const unsigned bits = kei_read_u16(in);
        if (bits != 8 && bits != 16 && bits != 32)
            return kei_fail(p->err, KE_ERR_CORRUPT, "a tilemap has %u bits to a tile", bits);
        grid.item_size = bits / 8;
        grid.masks.id = kei_read_u32(in);
        grid.masks.flip_x = kei_read_u32(in);
        grid.masks.flip_y = kei_read_u32(in);
        grid.masks.flip_diagonal = kei_read_u32(in);
        kei_read_bytes(in, 10);
    }
    const uint64_t count = (uint64_t)grid.width * grid.height;
    if (count > KEI_ASEPRITE_PIXEL_LIMIT)
        return kei_fail(p->err, KE_ERR_LIMIT, "a cel has more than the limit of 2^28 pixels");
    grid.data.size = grid.compressed ? in->left : count * grid.item_size;
    grid.data.data = kei_read_bytes(in, grid.data.size);
    cel->grid = kei_arena_copy(p->arena, &grid, sizeof grid);
    return KE_OK;
}

static ke_status read_cel(kei_aseprite_parser *p, kei_reader *in)
{
    kei_aseprite_cel cel = { .layer = kei_read_u16(in) };
    cel.x = (int16_t)kei_read_u16(in);
    cel.y = (int16_t)kei_read_u16(in);
    cel.opacity = kei_read_u8(in);
    const unsigned type = kei_read_u16(in);
    cel.z_index = (int16_t)kei_read_u16(in);
    kei_read_bytes(in, 5);
    if (type > CEL_TILEMAP)
        return kei_fail(p->err, KE_ERR_UNSUPPORTED, "a cel is of an unknown kind (%u)", type);
    const kei_aseprite_layer_kind kind =
        cel.layer < p->file->layer_count ? p->file->layers[cel.layer].kind : KEI_ASEPRITE_GROUP;
    if (kind == KEI_ASEPRITE_GROUP ||
        (type != CEL_LINKED && (type == CEL_TILEMAP) != (kind == KEI_ASEPRITE_TILEMAP)))
        return kei_fail(p->err, KE_ERR_CORRUPT, "a cel has no layer of its kind");

    const ke_status status =
        type == CEL_LINKED ? follow_link(p, kei_read_u16(in), &cel) : read_grid(p, in, type, &cel);
    if (status != KE_OK)
        return status;
    kei_aseprite_frame *frame = p->frame;
    frame->cels = kei_arena_grow(p->arena, frame->cels, frame->cel_count, sizeof cel);
    if (frame->cels)
        frame->cels[frame->cel_count++] = cel;
    return KE_OK;
}

/* Tags and slices ----------------------------------------------------------------------------- */

/* Deleting frames can leave a tag that reaches past the last one. */
static void read_tags(kei_aseprite_parser *p, kei_reader *in)
{
    enum {
        DIRECTION_COUNT = 4
    };
    kei_aseprite *file = p->file;
    const unsigned count = kei_read_u16(in);
    kei_read_u64(in);
    for (unsigned i = 0; i < count && !in->failed; i++) {
        const uint32_t first = kei_read_u16(in);
        const uint32_t last = kei_read_u16(in);
        const uint8_t direction = kei_read_u8(in);
        kei_aseprite_tag tag = { .direction = direction < DIRECTION_COUNT ? direction : 0 };
        tag.last = KEI_MIN(last, (uint32_t)file->frame_count - 1);
        tag.first = KEI_MIN(first, tag.last);
        tag.repeats = kei_read_u16(in);
        kei_read_bytes(in, 10);
        tag.name = read_string(p, in);
        file->tags = kei_arena_grow(p->arena, file->tags, file->tag_count, sizeof tag);
        if (!file->tags)
            return;
        file->tags[file->tag_count++] = tag;
    }
}

static kei_aseprite_rectangle read_rectangle(kei_reader *in)
{
    kei_aseprite_rectangle rectangle = { .x = (int32_t)kei_read_u32(in) };
    rectangle.y = (int32_t)kei_read_u32(in);
    rectangle.width = kei_read_u32(in);
    rectangle.height = kei_read_u32(in);
    return rectangle;
}

static void read_slice(kei_aseprite_parser *p, kei_reader *in)
{
    enum {
        LEAST_KEY_SIZE = 20
    };
    kei_aseprite *file = p->file;
    kei_aseprite_slice slice = { .key_count = kei_read_u32(in) };
    const uint32_t flags = kei_read_u32(in);
    slice.has_centre = flags & 1;
    slice.has_pivot = flags & 2;
    kei_read_u32(in);
    slice.name = read_string(p, in);
    in->failed |= slice.key_count > in->left / LEAST_KEY_SIZE;
    if (in->failed)
        return;
    slice.keys = KEI_NEW(p->arena, kei_aseprite_slice_key, slice.key_count);
    for (size_t i = 0; slice.keys && i < slice.key_count; i++) {
        kei_aseprite_slice_key *key = &slice.keys[i];
        key->frame = kei_read_u32(in);
        key->bounds = read_rectangle(in);
        if (slice.has_centre)
            key->centre = read_rectangle(in);
        if (slice.has_pivot) {
            key->pivot_x = (int32_t)kei_read_u32(in);
            key->pivot_y = (int32_t)kei_read_u32(in);
        }
    }
    file->slices = kei_arena_grow(p->arena, file->slices, file->slice_count, sizeof slice);
    if (file->slices)
        file->slices[file->slice_count++] = slice;
}

ke_status kei_aseprite_read_chunk(kei_aseprite_parser *p, unsigned type, kei_reader *in)
{
    switch (type) {
    case CHUNK_LAYER:
        return read_layer(p, in);
    case CHUNK_CEL:
        return read_cel(p, in);
    case CHUNK_TILESET:
        return read_tileset(p, in);
    case CHUNK_OLD_PALETTE:
    case CHUNK_6_BIT_PALETTE:
        if (!p->has_new_palette)
            read_old_palette(p, in, type == CHUNK_6_BIT_PALETTE);
        break;
    case CHUNK_PALETTE:
        read_palette(p, in);
        break;
    case CHUNK_PROFILE:
        read_profile(p, in);
        break;
    case CHUNK_TAGS:
        read_tags(p, in);
        break;
    case CHUNK_SLICE:
        read_slice(p, in);
        break;
    default:
        break;
    }
    return KE_OK;
}
