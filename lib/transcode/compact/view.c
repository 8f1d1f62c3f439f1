#include "transcode/compact/view.h"

#include "formats/texture.h"
#include "runtime/bytes.h"
#include "runtime/error.h"
#include "runtime/texture.h"

#define fail_header(err) kei_fail((err), KE_ERR_CORRUPT, "the compact texture's header is damaged")

bool kei_is_compact(ke_bytes head)
{
    return kei_bytes_start_with(head, KEI_COMPACT_MAGIC);
}

static void read_header(const uint8_t *header, kei_compact *out)
{
    *out = (kei_compact){
        .flags = header[KEI_COMPACT_FLAGS],
        .mip_kernel = header[KEI_COMPACT_MIP_KERNEL],
        .bleeding = header[KEI_COMPACT_BLEEDING],
        .coding = header[KEI_COMPACT_CODING],
    };
    ke_texture *texture = &out->texture;
    texture->format = header[KEI_COMPACT_FORMAT];
    texture->srgb = (out->flags & KEI_COMPACT_SRGB) != 0;
    texture->width = kei_load_u32(header + KEI_COMPACT_WIDTH);
    texture->height = kei_load_u32(header + KEI_COMPACT_HEIGHT);
    texture->shape = header[KEI_COMPACT_RECORD + KEI_TEXTURE_RECORD_SHAPE];
    texture->layer_count = kei_load_u32(header + KEI_COMPACT_LAYERS);
    texture->level_count = header[KEI_COMPACT_LEVELS];
    kei_texture_read_record(header + KEI_COMPACT_RECORD, texture);
}

static bool is_known(const kei_compact *compact)
{
    const uint32_t format = compact->texture.format;
    const bool is_deep = kei_compact_pixel_type(compact) == KEI_RGBA16;
    return compact->coding <= KEI_COMPACT_PLANES && compact->flags <= KEI_COMPACT_KNOWN_FLAGS &&
           compact->mip_kernel <= KEI_COMPACT_LAST_KERNEL &&
           compact->bleeding <= KEI_COMPACT_LAST_BLEEDING &&
           compact->texture.shape <= KE_TEXTURE_CUBE_ARRAY &&
           (format == KE_TEXTURE_R8 || format == KE_TEXTURE_RG8 || format == KE_TEXTURE_RGBA8 ||
            format == KE_TEXTURE_RGBA16F || (is_deep && compact->coding == KEI_COMPACT_PIXELS));
}

static bool layers_fit_shape(const ke_texture *texture)
{
    switch (texture->shape) {
    case KE_TEXTURE_2D:
        return texture->layer_count == 1;
    case KE_TEXTURE_CUBE:
        return texture->layer_count == 6;
    case KE_TEXTURE_CUBE_ARRAY:
        return texture->layer_count % 6 == 0;
    default:
        return true;
    }
}

/* Every block of a plane takes at least a bit, so no memory is taken on a header's word alone. */
static bool can_hold_image(const kei_compact *compact, uint64_t size)
{
    const ke_texture *texture = &compact->texture;
    if (compact->coding == KEI_COMPACT_PIXELS)
        return size == texture->levels[0].size * texture->layer_count;
    const uint64_t blocks = (uint64_t)((texture->width + 7) / 8) * ((texture->height + 7) / 8);
    return size >= blocks * texture->layer_count / 8;
}

ke_status kei_compact_view(ke_bytes product, kei_compact *out, ke_error *err)
{
    if (!kei_is_compact(product))
        return kei_fail(err, KE_ERR_FORMAT, "not a compact texture");
    if (product.size < KEI_COMPACT_HEADER_SIZE)
        return kei_fail(err, KE_ERR_CORRUPT, "the compact texture is cut short");
    read_header(product.data, out);
    if (product.data[KEI_COMPACT_VERSION] != KEI_COMPACT_CURRENT_VERSION || !is_known(out))
        return kei_fail(err, KE_ERR_UNSUPPORTED,
                        "the compact texture is damaged, or from a later release");

    ke_texture *texture = &out->texture;
    const ke_status status = kei_texture_measure(texture, err);
    if (status != KE_OK)
        return status;
    const uint64_t size = kei_load_u64(product.data + KEI_COMPACT_IMAGE_SIZE);
    if (size > product.size - KEI_COMPACT_HEADER_SIZE)
        return kei_fail(err, KE_ERR_CORRUPT, "the compact texture is cut short");
    if (size != product.size - KEI_COMPACT_HEADER_SIZE || !can_hold_image(out, size) ||
        !layers_fit_shape(texture) || (texture->srgb && texture->format != KE_TEXTURE_RGBA8))
        return fail_header(err);
    out->image = (ke_bytes){ product.data + KEI_COMPACT_HEADER_SIZE, (size_t)size };
    return KE_OK;
}
