/* The transcoder by itself and within the manager. Its textures hold their pixels as they are, so
 * that they can be made here. */
#include <ke/transcode.h>

#include "blocks/pixels/half.h"
#include "formats/compact.h"
#include "formats/texture.h"
#include "runtime/assets/source.h"
#include "runtime/bytes.h"
#include "runtime/texture.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>

#include <cmocka.h>

static const ke_id wall_id = 7;

typedef struct recipe {
    uint32_t width;
    uint32_t height;
    uint8_t format;
    uint8_t usage;
    uint8_t alpha;
    uint8_t flags;
    uint8_t bleeding;
    uint8_t seed;
} recipe;

static const recipe wall = { 256,
                             256,
                             KE_TEXTURE_RGBA8,
                             KE_USAGE_COLOR,
                             KE_TEXTURE_OPAQUE,
                             .flags = KEI_COMPACT_SRGB | KEI_COMPACT_BLOCKS };

static ke_bytes make_product(recipe r)
{
    const size_t size = (size_t)r.width * r.height * kei_format_info_of(r.format)->block_size;
    uint8_t *bytes = calloc(KEI_COMPACT_HEADER_SIZE + size, 1);
    assert_non_null(bytes);
    memcpy(bytes, KEI_COMPACT_MAGIC, KEI_COMPACT_MAGIC_SIZE);
    bytes[KEI_COMPACT_VERSION] = KEI_COMPACT_CURRENT_VERSION;
    bytes[KEI_COMPACT_CODING] = KEI_COMPACT_PIXELS;
    bytes[KEI_COMPACT_FORMAT] = r.format;
    bytes[KEI_COMPACT_FLAGS] = r.flags;
    bytes[KEI_COMPACT_LEVELS] = (uint8_t)kei_full_level_count(r.width, r.height);
    bytes[KEI_COMPACT_BLEEDING] = r.bleeding;
    kei_store_u32(bytes + KEI_COMPACT_WIDTH, r.width);
    kei_store_u32(bytes + KEI_COMPACT_HEIGHT, r.height);
    kei_store_u32(bytes + KEI_COMPACT_LAYERS, 1);
    kei_store_u64(bytes + KEI_COMPACT_IMAGE_SIZE, size);
    bytes[KEI_COMPACT_RECORD + KEI_TEXTURE_RECORD_USAGE] = r.usage;
    bytes[KEI_COMPACT_RECORD + KEI_TEXTURE_RECORD_ALPHA] = r.alpha;
    for (size_t i = 0; i < size; i++)
        bytes[KEI_COMPACT_HEADER_SIZE + i] = (uint8_t)(i / 64 % 3 ? i * 7 / 5 + r.seed : 0);
    return (ke_bytes){ bytes, KEI_COMPACT_HEADER_SIZE + size };
}

static void free_bytes(ke_bytes bytes)
{
    free((void *)bytes.data);
}

/* By itself ------------------------------------------------------------------------------------ */

static uint32_t format_for(recipe r, uint32_t gpu, uint32_t texture_size)
{
    const ke_transcode_desc desc = { sizeof desc, make_product(r), gpu, texture_size, NULL };
    ke_texture texture;
    size_t size;
    assert_int_equal(ke_transcode_plan(&desc, &texture, &size, NULL), KE_OK);
    assert_int_equal(texture.srgb, (r.flags & KEI_COMPACT_SRGB) != 0);
    assert_int_not_equal(texture.gl_internal_format, 0);
    free_bytes(desc.product);
    return texture.format;
}

static void the_best_format_is_chosen(void **state)
{
    (void)state;
    const uint32_t s3tc = KE_GPU_S3TC | KE_GPU_S3TC_SRGB;
    recipe r = wall;
    r.width = 24;
    r.height = 8;
    assert_int_equal(format_for(r, KE_GPU_BC | KE_GPU_ASTC, 0), KE_TEXTURE_BC7);
    assert_int_equal(format_for(r, s3tc | KE_GPU_ETC2, 0), KE_TEXTURE_BC1);
    assert_int_equal(format_for(r, KE_GPU_S3TC, 0), KE_TEXTURE_RGBA8);
    assert_int_equal(format_for(r, 0, 0), KE_TEXTURE_RGBA8);
    assert_int_equal(format_for(r, KE_GPU_BC, 12), KE_TEXTURE_BC7);
    assert_int_equal(format_for(r, KE_GPU_BC, 6), KE_TEXTURE_RGBA8);
    assert_int_equal(format_for(r, KE_GPU_BC | KE_GPU_ANY_SIZE, 6), KE_TEXTURE_BC7);
    r.alpha = KE_TEXTURE_STRAIGHT;
    assert_int_equal(format_for(r, s3tc, 0), KE_TEXTURE_BC3);

    r.flags = KEI_COMPACT_BLOCKS;
    r.usage = KE_USAGE_DATA;
    assert_int_equal(format_for(r, s3tc | KE_GPU_ETC2, 0), KE_TEXTURE_RGBA8);
    r.format = KE_TEXTURE_RG8;
    assert_int_equal(format_for(r, KE_GPU_BC, 0), KE_TEXTURE_BC5);
    r.format = KE_TEXTURE_R8;
    assert_int_equal(format_for(r, KE_GPU_BC, 0), KE_TEXTURE_BC4);
    assert_int_equal(format_for(r, KE_GPU_ASTC, 0), KE_TEXTURE_R8);
    r.format = KE_TEXTURE_RGBA16F;
    assert_int_equal(format_for(r, KE_GPU_BC, 0), KE_TEXTURE_RGBA16F);
    r.alpha = KE_TEXTURE_OPAQUE;
    assert_int_equal(format_for(r, KE_GPU_BC, 0), KE_TEXTURE_BC6H);
    r.flags = 0;
    assert_int_equal(format_for(r, KE_GPU_BC, 0), KE_TEXTURE_RGBA16F);
}

/* The caller frees its data. */
static ke_texture transcoded(recipe r, uint32_t gpu)
{
    const ke_transcode_desc desc = { sizeof desc, make_product(r), .gpu = gpu };
    ke_texture texture;
    size_t size;
    assert_int_equal(ke_transcode_plan(&desc, &texture, &size, NULL), KE_OK);
    uint8_t *levels = calloc(size, 1);
    assert_int_equal(ke_transcode(&desc, levels, size, NULL), KE_OK);
    texture.data = levels;
    free_bytes(desc.product);
    return texture;
}

static void check_floats(uint8_t format, uint32_t float_format, float tolerance)
{
    const recipe r = { 24, 10, format, KE_USAGE_DATA, KE_TEXTURE_STRAIGHT, .seed = 3 };
    const ke_texture whole = transcoded(r, KE_GPU_NORM16);
    const ke_texture floats = transcoded(r, KE_GPU_BC);
    assert_int_equal(whole.format, format);
    assert_int_equal(floats.format, float_format);
    for (uint32_t level = 0; level < whole.level_count; level++) {
        const uint8_t *wanted = whole.data + whole.levels[level].offset;
        const uint8_t *got = floats.data + floats.levels[level].offset;
        for (size_t i = 0; i < whole.levels[level].size / 2; i++) {
            const float value = float_format == KE_TEXTURE_R32F
                                    ? kei_load_f32(got + 4 * i)
                                    : kei_float_from_half(kei_load_u16(got + 2 * i));
            assert_float_equal(value * UINT16_MAX, kei_load_u16(wanted + 2 * i), tolerance);
        }
    }
    free((void *)whole.data);
    free((void *)floats.data);
}

static void sixteen_bits_become_floats_where_the_gpu_lacks_them(void **state)
{
    (void)state;
    check_floats(KE_TEXTURE_R16, KE_TEXTURE_R32F, 0.01f);
    check_floats(KE_TEXTURE_RGBA16, KE_TEXTURE_RGBA16F, 16.1f);
}

/* Gives how many there were. */
static size_t run_in_slices(const ke_transcode_desc *desc, uint8_t *levels, size_t size)
{
    ke_transcoder *transcoder = ke_transcoder_open(desc, levels, size, NULL);
    size_t slices = 0;
    for (bool done = false; !done; slices++)
        assert_int_equal(ke_transcoder_run(transcoder, 0, &done, NULL), KE_OK);
    ke_transcoder_close(transcoder);
    return slices;
}

static void check_slices_and_omitted_mips(recipe r)
{
    ke_transcode_desc desc = { sizeof desc, make_product(r), .gpu = KE_GPU_BC | KE_GPU_ANY_SIZE };
    ke_texture whole;
    size_t size;
    assert_int_equal(ke_transcode_plan(&desc, &whole, &size, NULL), KE_OK);
    uint8_t *expected = calloc(size, 1);
    assert_int_equal(ke_transcode(&desc, expected, size - 1, NULL), KE_ERR_ARGUMENT);
    assert_int_equal(ke_transcode(&desc, expected, size, NULL), KE_OK);

    size_t last_slices = SIZE_MAX;
    for (uint32_t omitted = 0; omitted < 3; omitted++) {
        ke_texture part;
        desc.texture_size = whole.levels[omitted].width;
        assert_int_equal(ke_transcode_plan(&desc, &part, &size, NULL), KE_OK);
        assert_int_equal(part.level_count, whole.level_count - omitted);
        uint8_t *levels = calloc(size, 1);
        const size_t slices = run_in_slices(&desc, levels, size);
        assert_in_range(slices, part.level_count, last_slices);
        assert_memory_equal(levels, expected + whole.levels[omitted].offset, size);
        last_slices = slices;
        free(levels);
    }
    free(expected);
    free_bytes(desc.product);
}

static void slices_and_omitted_mips_change_no_byte(void **state)
{
    (void)state;
    recipe r = wall;
    r.alpha = KE_TEXTURE_STRAIGHT;
    r.flags |= KEI_COMPACT_MIPS_SRGB | KEI_COMPACT_MIPS_WEIGHTED;
    for (r.bleeding = 0; r.bleeding <= KEI_COMPACT_LAST_BLEEDING; r.bleeding++) {
        r.height = 150;
        check_slices_and_omitted_mips(r);
        r.height = 131;
        check_slices_and_omitted_mips(r);
    }
}

/* Within the manager --------------------------------------------------------------------------- */

/* A mount with one texture, which counts the manager's memory too. */
typedef struct world {
    ke_assets *assets;
    ke_bytes product;
    uint8_t version;
    atomic_long live_bytes;
    atomic_long allocations_left; /* the one that finds 0 here fails */
} world;

static void *allocate(void *user, size_t size)
{
    world *w = user;
    if (atomic_fetch_sub(&w->allocations_left, 1) == 0)
        return NULL;
    w->live_bytes += (long)size;
    return malloc(size);
}

static void release(void *user, void *block, size_t size)
{
    ((world *)user)->live_bytes -= (long)size;
    free(block);
}

static ke_status find(void *self, ke_id id, const char *locale, kei_found *out, ke_error *err)
{
    (void)err;
    const world *w = self;
    *out = (kei_found){ .name = "wall.png", .type = "texture" };
    out->item.entry = (ke_entry){ .id = id, .size = w->product.size };
    out->item.hash.bytes[0] = w->version;
    return id == wall_id && !locale ? KE_OK : KE_ERR_NOT_FOUND;
}

static ke_status read_range(void *self, const kei_asset_item *item, uint64_t offset, void *dst,
                            size_t size, ke_error *err)
{
    (void)item;
    (void)err;
    memcpy(dst, ((const world *)self)->product.data + offset, size);
    return KE_OK;
}

static void close_nothing(void *self)
{
    (void)self;
}

static void open_world(world *w, uint64_t flags)
{
    static const kei_source source = { .find = find, .read = read_range, .close = close_nothing };
    *w = (world){ .product = make_product(wall), .allocations_left = -1 };
    const ke_allocator allocator = { allocate, release, w };
    const ke_assets_desc desc = { sizeof desc, &allocator, .flags = flags };
    w->assets = ke_assets_create(&desc, NULL);
    assert_int_not_equal(kei_assets_mount_source(w->assets, &source, w, 0, NULL), 0);
}

static void close_world(world *w, ke_texture_handle held)
{
    ke_texture_release(w->assets, held);
    assert_int_equal(ke_assets_destroy(w->assets), 0);
    assert_int_equal(w->live_bytes, 0);
    free_bytes(w->product);
}

/* The manager has what the transcoder makes by itself, and counts just that against budgets. */
static void check_loaded(const world *w, ke_texture_handle handle, uint32_t texture_size)
{
    const ke_transcode_desc desc = { sizeof desc, w->product, KE_GPU_BC, texture_size, NULL };
    ke_texture planned;
    size_t size;
    assert_int_equal(ke_transcode_plan(&desc, &planned, &size, NULL), KE_OK);
    uint8_t *expected = malloc(size);
    assert_int_equal(ke_transcode(&desc, expected, size, NULL), KE_OK);

    const ke_texture *texture = ke_texture_get(w->assets, handle);
    assert_int_equal(texture->format, KE_TEXTURE_BC7);
    assert_memory_equal(texture->levels, planned.levels, sizeof planned.levels);
    assert_memory_equal(texture->data, expected, size);
    assert_int_equal(ke_assets_statistics(w->assets, KE_TYPE_TEXTURE).bytes, size);
    free(expected);
}

static void a_game_without_the_transcoder_is_told(void **state)
{
    (void)state;
    world w;
    open_world(&w, 0);
    const ke_texture_handle handle = ke_texture_load(w.assets, wall_id);
    ke_error err;
    assert_int_equal(ke_assets_wait(w.assets, handle.any, &err), KE_ERR_UNSUPPORTED);
    assert_non_null(strstr(err.message, "wall.png: the texture is compact: link ke-runtime-trans"));
    close_world(&w, handle);
}

static void workers_transcode_and_resize(void **state)
{
    (void)state;
    world w;
    open_world(&w, 0);
    ke_assets_enable_transcoder(w.assets, KE_GPU_BC);
    const ke_texture_handle handle = ke_texture_load(w.assets, wall_id);
    while (ke_assets_state(w.assets, handle.any, NULL) == KE_ASSET_LOADING)
        ke_assets_update(w.assets, 0);
    check_loaded(&w, handle, 0);

    const uint32_t sizes[] = { 64, 100, 128, 0 };
    for (size_t i = 0; i < KEI_COUNT(sizes); i++) {
        assert_int_equal(ke_assets_set_texture_size(w.assets, handle.any, sizes[i]), KE_OK);
        assert_int_equal(ke_assets_wait(w.assets, handle.any, NULL), KE_OK);
        check_loaded(&w, handle, sizes[i]);
    }
    ke_asset_info info;
    ke_assets_describe(w.assets, handle.any, &info);
    assert_int_equal(info.version, 4); /* 100 asks for the mips that 64 has */
    close_world(&w, handle);
}

static void change_product(world *w)
{
    recipe r = wall;
    r.seed = ++w->version;
    free_bytes(w->product);
    w->product = make_product(r);
    kei_assets_refresh(w->assets, wall_id);
}

/* With a limit of one microsecond, each update takes a single step. */
static size_t update_until_idle(const world *w)
{
    size_t updates = 0;
    do {
        ke_assets_update(w->assets, 1);
        updates++;
    } while (ke_assets_statistics(w->assets, KE_TYPE_ANY).loading > 0);
    return updates;
}

static void updates_transcode_in_slices(void **state)
{
    (void)state;
    world w;
    open_world(&w, KE_ASSETS_NO_THREADS);
    ke_assets_enable_transcoder(w.assets, KE_GPU_BC);
    const ke_texture_handle handle = ke_texture_load(w.assets, wall_id);
    assert_true(update_until_idle(&w) >= 4);
    check_loaded(&w, handle, 0);

    /* A reload that is part done gives way to the next, and the old texture serves meanwhile. */
    const ke_texture *old = ke_texture_get(w.assets, handle);
    change_product(&w);
    ke_assets_update(w.assets, 1);
    ke_assets_update(w.assets, 1);
    change_product(&w);
    ke_assets_update(w.assets, 1);
    assert_ptr_equal(ke_texture_get(w.assets, handle), old);
    update_until_idle(&w);
    check_loaded(&w, handle, 0);

    /* The manager may be destroyed between slices. */
    change_product(&w);
    ke_assets_update(w.assets, 1);
    assert_int_equal(ke_assets_statistics(w.assets, KE_TYPE_ANY).loading, 1);
    close_world(&w, handle);
}

static void each_allocation_may_fail(void **state)
{
    (void)state;
    for (long fault = 0, left = -1; left < 0; fault++) {
        world w;
        open_world(&w, KE_ASSETS_NO_THREADS);
        ke_assets_enable_transcoder(w.assets, KE_GPU_BC);
        w.allocations_left = fault;
        const ke_texture_handle handle = ke_texture_load(w.assets, wall_id);
        const ke_status status = ke_assets_wait(w.assets, handle.any, NULL);
        left = atomic_exchange(&w.allocations_left, -1);
        if (handle.any.index != 0)
            assert_int_equal(status, left < 0 ? KE_ERR_MEMORY : KE_OK);
        close_world(&w, handle);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_best_format_is_chosen),
        cmocka_unit_test(sixteen_bits_become_floats_where_the_gpu_lacks_them),
        cmocka_unit_test(slices_and_omitted_mips_change_no_byte),
        cmocka_unit_test(a_game_without_the_transcoder_is_told),
        cmocka_unit_test(workers_transcode_and_resize),
        cmocka_unit_test(updates_transcode_in_slices),
        cmocka_unit_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
