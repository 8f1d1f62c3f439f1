#include "fuzz_image.h"

#include "base/hash.h"
#include "blocks/pixels/transfer.h"
#include "cookers/builtin.h"
#include "cookers/texture/encode.h"
#include "cookers/texture/precompressed/file.h"
#include "cookers/texture/preview.h"
#include "cooking.h"
#include "fuzz.h"
#include "image/colour.h"
#include "image/reader.h"
#include "runtime/bytes.h"

enum {
    LARGEST_DECODED = 16 << 10, /* pixels */
    LARGEST_COOKED = 256,
    BAND_ROWS = 3,
    JOB_MEMORY = 4 << 20,
};

static void check_preview(kei_arena *arena, ke_bytes product)
{
    ke_texture texture;
    FUZZ_REQUIRE(ke_texture_view(product.data, product.size, &texture, NULL) == KE_OK);
    /* ASTC's decoder is not ours, and is slow to start. */
    for (uint32_t i = 0; i < texture.level_count && !kei_format_is_astc(texture.format); i++) {
        kei_image image;
        const ke_status status = kei_preview_texture(
            arena, &texture, i, texture.layer_count * texture.levels[i].depth, i % 2, &image, NULL);
        FUZZ_REQUIRE(status == KE_OK || status == KE_ERR_UNSUPPORTED);
    }
}

static bool cook_texture(ke_bytes file, const char *settings)
{
    const cooking_desc desc = {
        .cooker = &kei_texture_cooker,
        .files = &(cooking_file){ "a.png", file },
        .file_count = 1,
        .settings = settings,
        .memory = JOB_MEMORY,
    };
    cooking_result result;
    const bool cooked = cooking_run(&desc, &result);
    if (cooked && kei_is_precompressed(result.products[0].bytes))
        check_preview(&result.arena, result.products[0].bytes);
    cooking_free(&result);
    return cooked;
}

bool fuzz_texture(ke_bytes file)
{
    static const char *const settings[] = {
        "",
        "texture.container=dds\ntexture.max_size=5",
        "texture.usage=color\ntexture.alpha_cutoff=0.5\ntexture.fit=pad\ntexture.format=bc1",
        "texture.usage=normal\ntexture.flip_green=true\ntexture.mip_kernel=sharp",
        "texture.usage=hdr\ntexture.fit=resize\ntexture.premultiply=true",
        "texture.usage=sprite\ntexture.format=rgba16\ntexture.bleed=true\ntexture.wrap=mirror",
        "texture.shape=cube\ntexture.mips=false",
        "texture.shape=array\ntexture.mip_kernel=tent\ntexture.slot=mask",
        "texture.shape=3d\ntexture.rows=2\ntexture.mips=true",
        "texture.lighting=true\ntexture.max_size=4",
        "texture.usage=color\ntexture.delivery=compact",
        "texture.family=etc2",
        "texture.container=png",
    };
    const size_t pick = kei_hash_key(kei_hash_of(file.data, file.size)) % KEI_COUNT(settings);
    /* Not every setting suits every good file. */
    return cook_texture(file, settings[pick]) || (pick > 0 && cook_texture(file, settings[0]));
}

static void require_equal(const kei_image *a, const kei_image *b)
{
    FUZZ_REQUIRE(a->width == b->width && a->height == b->height && a->type == b->type);
    FUZZ_REQUIRE(memcmp(a->pixels, b->pixels, a->height * kei_image_stride(a)) == 0);
}

static ke_status read_in_bands(ke_bytes file, const kei_image *image)
{
    kei_row_reader reader;
    ke_status status = kei_open_rows(file, &reader, NULL);
    for (uint32_t y = 0; y < image->height && status == KE_OK; y += BAND_ROWS) {
        const kei_image band = kei_rows_of(image, y, KEI_MIN(BAND_ROWS, image->height - y));
        status = kei_read_rows(&reader, &band, NULL);
    }
    kei_close_rows(&reader);
    return status;
}

static bool decode_every_way(kei_arena *arena, ke_bytes file, const kei_image_header *header)
{
    kei_image deep;
    kei_image upright;
    kei_image stored = { .width = header->width, .height = header->height };
    FUZZ_REQUIRE(kei_image_allocate(arena, &stored));
    const ke_status status = kei_image_decode(arena, file, 0, &upright, NULL);
    FUZZ_REQUIRE(kei_image_decode(arena, file, KEI_IMAGE_DEEP | KEI_IMAGE_AS_STORED, &deep, NULL) ==
                 status);
    FUZZ_REQUIRE(!header->has_row_reader || read_in_bands(file, &stored) == status);
    const char *warning;
    kei_image converted;
    FUZZ_REQUIRE(kei_image_decode_srgb(arena, file, 0, &converted, &warning, NULL) == status);
    if (status != KE_OK)
        return false;

    if (deep.type != KEI_RGBA8)
        kei_narrow_pixels(deep.type, deep.pixels, (size_t)deep.width * deep.height, deep.pixels);
    deep.type = KEI_RGBA8;
    if (header->has_row_reader)
        require_equal(&deep, &stored);
    FUZZ_REQUIRE(kei_image_orient(arena, &deep, header->orientation));
    require_equal(&deep, &upright);
    return true;
}

bool fuzz_image(ke_bytes file)
{
    kei_image_header header;
    if (kei_image_probe(file, &header, NULL) != KE_OK)
        return false;
    const size_t area = (size_t)header.width * header.height;
    kei_arena arena = { 0 };
    const bool decoded = area <= LARGEST_DECODED && decode_every_way(&arena, file, &header);
    kei_arena_free(&arena);
    if (decoded && area <= LARGEST_COOKED)
        fuzz_texture(file);
    return decoded;
}
