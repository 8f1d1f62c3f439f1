#include "stats/thumbnails.h"

#include "base/file_name.h"
#include "cookers/texture/preview.h"
#include "cookers/texture/resample.h"
#include "cookers/texture/usage.h"
#include "inspect/bundle_set.h"
#include "inspect/entry.h"
#include "os/system.h"
#include "runtime/bytes.h"
#include "runtime/error.h"
#include "transcode/compact/view.h"

/* By a texture's rank in size. These keep all of a page's pictures within 14 million pixels. */
enum {
    LARGE_PICTURE_LIMIT = 300,
    MEDIUM_PICTURE_LIMIT = 1200,
    PICTURE_LIMIT = 6000,
};

typedef struct studio {
    const kei_inventory *inventory;
    kei_bundle_set bundle_set;
    const kei_item **textures; /* the largest first */
    ke_bytes *pictures;        /* for each item */
    kei_arena arenas[KEI_THREAD_LIMIT];
} studio;

static uint32_t side_for(size_t rank)
{
    if (rank < LARGE_PICTURE_LIMIT)
        return 128;
    return rank < MEDIUM_PICTURE_LIMIT ? 64 : 32;
}

/* The smallest that is still as large as a thumbnail. */
static uint32_t level_for(const ke_texture *texture, uint32_t side)
{
    uint32_t level = texture->level_count - 1;
    while (level > 0 && KEI_MAX(texture->levels[level].width, texture->levels[level].height) < side)
        level--;
    return level;
}

static bool read_compact(kei_arena *arena, const kei_located *located, ke_texture *out)
{
    const ke_entry *entry = &located->entry;
    uint8_t *product = kei_arena_alloc(arena, entry->size, 1);
    return product &&
           ke_bundle_read(located->bundle, entry, 0, product, entry->size, NULL) == KE_OK &&
           kei_expand_compact(arena, (ke_bytes){ product, entry->size }, 1, out, NULL) == KE_OK;
}

/* Reads only the head and one level, and gives them as a texture of that level alone. */
static bool read_level(kei_arena *arena, const kei_located *located, uint32_t side, ke_texture *out)
{
    const ke_entry *entry = &located->entry;
    const size_t head_size = KEI_MIN(entry->size, (uint64_t)KE_TEXTURE_HEAD_SIZE);
    uint8_t *head = kei_arena_alloc(arena, head_size, 1);
    if (!head || ke_bundle_read(located->bundle, entry, 0, head, head_size, NULL) != KE_OK)
        return false;
    if (kei_is_compact((ke_bytes){ head, head_size }))
        return read_compact(arena, located, out);
    if (ke_texture_view_head(head, head_size, entry->size, out, NULL) != KE_OK)
        return false;
    const ke_texture_level level = out->levels[level_for(out, side)];
    uint8_t *blocks = kei_arena_alloc(arena, level.size, 1);
    out->data = blocks;
    out->levels[0] = level;
    out->levels[0].offset = 0;
    return blocks &&
           ke_bundle_read(located->bundle, entry, level.offset, blocks, level.size, NULL) == KE_OK;
}

static bool read_png(kei_arena *arena, const kei_located *located, ke_texture *texture,
                     kei_image *image)
{
    ke_product product;
    *texture = (ke_texture){ .usage = KE_USAGE_COLOR };
    return kei_located_product(arena, located, &product, NULL) == KE_OK &&
           kei_image_decode(arena, product.bytes, 0, image, NULL) == KE_OK;
}

static bool read_pixels(kei_arena *arena, const kei_located *located, uint32_t side,
                        ke_texture *texture, kei_image *image)
{
    if (kei_is_plain_product(located->info.type, located->info.extension))
        return read_png(arena, located, texture, image);
    return read_level(arena, located, side, texture) &&
           kei_preview_texture(arena, texture, 0, 1, false, image, NULL) == KE_OK;
}

static bool shrink(kei_arena *arena, const ke_texture *texture, uint32_t side, kei_image *image)
{
    const kei_image large = *image;
    const uint32_t longest = KEI_MAX(large.width, large.height);
    if (longest <= side)
        return true;
    image->width = KEI_MAX(large.width * side / longest, 1u);
    image->height = KEI_MAX(large.height * side / longest, 1u);
    image->pixels = kei_arena_alloc(arena, image->height, kei_image_stride(image));
    kei_transfer *transfer = KEI_NEW(arena, kei_transfer, 1);
    if (!image->pixels || !transfer)
        return false;
    const bool is_colour = kei_usage_is_colour(texture->usage);
    kei_transfer_init(transfer, (kei_meaning){ .srgb = is_colour, .weighted = is_colour });
    const kei_resampling how = { transfer, KEI_KERNEL_BOX, KE_TEXTURE_CLAMP, KE_TEXTURE_CLAMP };
    return kei_resample(NULL, &how, &large, image);
}

static bool find(const studio *s, const kei_item *item, kei_located *out)
{
    for (size_t i = 0; i < s->bundle_set.count; i++) {
        const kei_open_bundle *opened = s->bundle_set.bundles[i];
        if (kei_is_top_layer(opened) &&
            kei_locate_id(opened->bundle, item->asset.id, out, NULL) == KE_OK)
            return true;
    }
    return false;
}

static void make_picture(void *context, size_t index, unsigned thread)
{
    studio *s = context;
    const kei_item *item = s->textures[index];
    const uint32_t side = side_for(index);
    kei_arena scratch = { 0 };
    kei_located located;
    ke_texture texture;
    kei_image image;
    ke_bytes png;
    if (find(s, item, &located) && read_pixels(&scratch, &located, side, &texture, &image) &&
        shrink(&scratch, &texture, side, &image) &&
        kei_image_encode_png(&scratch, &image, &png, NULL) == KE_OK) {
        png.data = kei_arena_copy(&s->arenas[thread], png.data, png.size);
        s->pictures[item - s->inventory->items] = png;
    }
    kei_arena_free(&scratch);
}

/* A cooked folder has every asset, even those that no bundle ships. */
static ke_status open_sources(studio *s, ke_error *err)
{
    const kei_inventory *inventory = s->inventory;
    if (inventory->has_manifest)
        return kei_bundle_set_add(&s->bundle_set, inventory->cooked_folder, err);
    s->bundle_set.keys = inventory->keys;
    if (kei_file_stat(inventory->path, NULL) != KEI_FILE_FOLDER)
        return kei_bundle_set_add(&s->bundle_set, inventory->path, err);
    kei_folder_contents contents;
    const ke_status status =
        kei_folder_review(&s->bundle_set.arena, inventory->path, &contents, err);
    return status == KE_OK ? kei_bundle_set_add_folder(&s->bundle_set, &contents, err) : status;
}

static void note_missing(kei_inventory *inventory, const studio *s, size_t tried, size_t count)
{
    size_t failed = 0;
    for (size_t i = 0; i < tried; i++)
        failed += s->pictures[s->textures[i] - inventory->items].size == 0;
    if (failed > 0)
        kei_inventory_note(inventory,
                           "no thumbnail could be made of %zu of the %zu textures: they are "
                           "damaged or not all here",
                           failed, count);
    if (tried < count)
        kei_inventory_note(inventory, "only the largest %zu of the %zu textures have a thumbnail",
                           tried, count);
}

ke_status kei_thumbnails_make(kei_inventory *inventory, const kei_summary *summary,
                              const ke_bytes **out, ke_error *err)
{
    studio s = {
        .inventory = inventory,
        .textures = KEI_NEW(&inventory->arena, const kei_item *, inventory->item_count),
        .pictures = KEI_NEW(&inventory->arena, ke_bytes, inventory->item_count),
    };
    if (inventory->arena.failed)
        return kei_fail_memory(err);
    size_t count = 0;
    for (size_t i = 0; i < summary->largest.count; i++) {
        if (strcmp(summary->largest.items[i]->asset.type, "texture") == 0)
            s.textures[count++] = summary->largest.items[i];
    }
    *out = s.pictures;

    const ke_status status = count > 0 ? open_sources(&s, err) : KE_OK;
    if (status == KE_OK) {
        const size_t tried = KEI_MIN(count, (size_t)PICTURE_LIMIT);
        kei_parallel(kei_core_count(), tried, make_picture, &s);
        note_missing(inventory, &s, tried, count);
    }
    for (size_t i = 0; i < KEI_THREAD_LIMIT; i++)
        kei_arena_adopt(&inventory->arena, &s.arenas[i]);
    kei_bundle_set_free(&s.bundle_set);
    return status == KE_OK && inventory->arena.failed ? kei_fail_memory(err) : status;
}
