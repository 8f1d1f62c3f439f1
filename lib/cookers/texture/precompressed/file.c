#include "cookers/texture/precompressed/file.h"

#include "formats/texture.h"
#include "image/image.h"
#include "runtime/bytes.h"
#include "runtime/error.h"
#include "runtime/texture.h"

#include <zstd.h>

enum {
    DDS_HAS_ALPHA = 0x1,
    DDS_ALPHA_ONLY = 0x2,
    DDS_RGB = 0x40,
    DDS_LUMINANCE = 0x20000,
    DDS_SIGNED = 0x80000,
    KTX2_ZSTD = 2,
    ZSTD_GREATEST_RATIO = 1 << 16,
};

/* NVIDIA's tools set it. */
#define DDS_NORMALS 0x80000000u

/* Formats that had only a number in Direct3D 9 have it as their code. */
static const struct {
    char code[5];
    ke_texture_format format;
} legacy_codes[] = {
    { "DXT1", KE_TEXTURE_BC1_ALPHA },  { "DXT2", KE_TEXTURE_BC2 },
    { "DXT3", KE_TEXTURE_BC2 },        { "DXT4", KE_TEXTURE_BC3 },
    { "DXT5", KE_TEXTURE_BC3 },        { "ATI1", KE_TEXTURE_BC4 },
    { "BC4U", KE_TEXTURE_BC4 },        { "ATI2", KE_TEXTURE_BC5 },
    { "BC5U", KE_TEXTURE_BC5 },        { "BC4S", KE_TEXTURE_BC4_SIGNED },
    { "\x24", KE_TEXTURE_RGBA16 },     { "\x6f", KE_TEXTURE_R16F },
    { "BC5S", KE_TEXTURE_BC5_SIGNED }, { "\x70", KE_TEXTURE_RG16F },
    { "\x71", KE_TEXTURE_RGBA16F },    { "\x72", KE_TEXTURE_R32F },
    { "\x73", KE_TEXTURE_RG32F },      { "\x74", KE_TEXTURE_RGBA32F },
    { "RXGB", KE_TEXTURE_BC3 },
};

/* By their codes in a KTX2 file's descriptor. The last two are ACEScg and Adobe RGB. */
static const struct {
    uint8_t code;
    kei_primaries primaries;
} known_primaries[] = {
    { 4, KEI_BT2020_PRIMARIES },
    { 10, KEI_P3_PRIMARIES },
    { 7, { { 0.32168, 0.33767 }, { 0.713, 0.293 }, { 0.165, 0.830 }, { 0.128, 0.044 } } },
    { 11, { { 0.3127, 0.3290 }, { 0.64, 0.33 }, { 0.21, 0.71 }, { 0.15, 0.06 } } },
};

static bool find_layout(kei_precompressed *r, bool is_dxgi, uint32_t constant)
{
    if (!kei_pixel_layout_from_constant(is_dxgi, constant, &r->layout, &r->texture.srgb))
        return false;
    r->texture.format = r->layout.format;
    return true;
}

size_t kei_precompressed_packed_pitch(const kei_precompressed *r, uint32_t width)
{
    const size_t size = (size_t)width * r->layout.packing.pixel_size;
    return r->pads_rows ? (size + 3) / 4 * 4 : size;
}

/* The bytes of one layer of a level in the source. */
static uint64_t stored_size(const kei_precompressed *r, uint32_t index)
{
    const ke_texture_level *level = &r->texture.levels[index];
    return r->layout.kind ? level->height * kei_precompressed_packed_pitch(r, level->width)
                          : level->size;
}

static ke_status fail_cut(ke_error *err)
{
    return kei_fail(err, KE_ERR_CORRUPT, "the file is cut short");
}

static ke_status measure(ke_texture *texture, ke_error *err)
{
    const ke_status status = kei_image_check_size(texture->width, texture->height, err);
    if (texture->shape == KE_TEXTURE_3D)
        return kei_fail(err, KE_ERR_UNSUPPORTED,
                        "3D textures are not supported in DDS and KTX2 sources; use a strip of "
                        "slices, or ship it with type=raw");
    return status == KE_OK ? kei_texture_measure(texture, err) : status;
}

/* DDS ------------------------------------------------------------------------------------------ */

/* Writers differ on how to say grey. NVIDIA's call it red, and Pillow's masks fit no pixel. */
static void expand_grey_masks(uint32_t flags, uint32_t bits, uint32_t masks[4])
{
    const bool is_red_alone = masks[0] == 0xff && masks[1] == 0 && masks[2] == 0 && bits <= 16;
    if (!(flags & DDS_LUMINANCE) && !is_red_alone)
        return;
    if (bits <= 16 && (masks[0] == 0 || (masks[0] | masks[3]) >> bits != 0)) {
        const bool has_alpha = bits == 16 && flags & DDS_HAS_ALPHA;
        masks[0] = has_alpha ? 0xff : (1u << bits) - 1;
        masks[3] = has_alpha ? 0xff00 : 0;
    }
    masks[1] = masks[0];
    masks[2] = masks[0];
}

/* Some writers give a mask for alpha and forget its flag. Others give one for padding. */
static bool some_pixel_has(ke_bytes file, const kei_packing *packing, uint32_t mask)
{
    const size_t size = packing->pixel_size;
    for (size_t at = KEI_DDS_LEGACY_SIZE; at + size <= file.size && mask != 0; at += size) {
        uint32_t word = 0;
        memcpy(&word, file.data + at, size);
        if (word & mask)
            return true;
    }
    return false;
}

static bool read_masks(ke_bytes file, kei_precompressed *r)
{
    const uint32_t flags = kei_load_u32(file.data + KEI_DDS_PIXEL_FLAGS);
    const uint32_t bits = kei_load_u32(file.data + KEI_DDS_PIXEL_BITS);
    if (!(flags & (DDS_RGB | DDS_LUMINANCE | DDS_ALPHA_ONLY | DDS_SIGNED)) || bits % 8 != 0 ||
        bits < 8 || bits > 32)
        return false;
    kei_packing packing = { bits / 8, { 0 } };
    uint32_t *masks = packing.masks;
    for (size_t i = 0; i < 4; i++)
        masks[i] = kei_load_u32(file.data + KEI_DDS_MASKS + 4 * i);
    if (!(flags & (DDS_HAS_ALPHA | DDS_ALPHA_ONLY)) && !some_pixel_has(file, &packing, masks[3]))
        masks[3] = 0;
    expand_grey_masks(flags, bits, masks);

    const bool is_signed = flags & DDS_SIGNED;
    if (!is_signed && masks[0] == 0xffff && (bits == 16 || masks[1] == 0xffff0000)) {
        r->texture.format = bits == 16 ? KE_TEXTURE_R16 : KE_TEXTURE_RG16;
        return true;
    }
    if (!kei_pixel_layout_from_masks(packing, is_signed, &r->layout))
        return false;
    r->texture.format = r->layout.format;

    /* Direct3D 8 padded rows. Many writers state that pitch and do not, so the size must agree. */
    const uint64_t padded = ((uint64_t)r->texture.width * packing.pixel_size + 3) / 4 * 4;
    r->pads_rows = kei_load_u32(file.data + KEI_DDS_PITCH) == padded &&
                   r->texture.level_count * r->texture.layer_count == 1 &&
                   file.size - KEI_DDS_LEGACY_SIZE == padded * r->texture.height;
    return true;
}

/* Tools that move a normal's X into alpha say so in the code, or in place of the count of bits. */
static void read_marks_of_normals(const uint8_t *header, kei_precompressed *r)
{
    r->has_x_in_alpha = memcmp(header + KEI_DDS_FOURCC, "RXGB", 4) == 0 ||
                        memcmp(header + KEI_DDS_PIXEL_BITS, "A2D5", 4) == 0 ||
                        memcmp(header + KEI_DDS_PIXEL_BITS, "xGxR", 4) == 0;
    r->declares_normals =
        r->has_x_in_alpha || kei_load_u32(header + KEI_DDS_PIXEL_FLAGS) & DDS_NORMALS;
}

static bool read_dds_format(ke_bytes file, kei_precompressed *r)
{
    if (kei_dds_has_dx10_header(file)) {
        const uint32_t dxgi = kei_load_u32(file.data + KEI_DDS_DXGI_FORMAT);
        r->declares_srgb = kei_texture_from_dxgi(&r->texture, dxgi) || find_layout(r, true, dxgi);
        /* A typeless format comes just before its plain one. */
        const bool is_typeless =
            dxgi == 27 || (dxgi >= 70 && dxgi <= 82) || dxgi == 94 || dxgi == 97;
        return r->declares_srgb || (is_typeless && kei_texture_from_dxgi(&r->texture, dxgi + 1));
    }
    if (!(kei_load_u32(file.data + KEI_DDS_PIXEL_FLAGS) & KEI_DDS_PIXEL_HAS_FOURCC))
        return read_masks(file, r);

    const uint8_t *code = file.data + KEI_DDS_FOURCC;
    if (memcmp(code, "DXT2", 4) == 0 || memcmp(code, "DXT4", 4) == 0)
        r->texture.alpha = KE_TEXTURE_PREMULTIPLIED;
    for (size_t i = 0; i < KEI_COUNT(legacy_codes); i++)
        if (memcmp(code, legacy_codes[i].code, 4) == 0)
            r->texture.format = legacy_codes[i].format;
    return r->texture.format != 0;
}

static ke_status read_dds(ke_bytes file, kei_precompressed *r, ke_error *err)
{
    ke_status status = kei_dds_read_header(file, &r->texture, err);
    if (status != KE_OK)
        return status;
    if (!read_dds_format(file, r))
        return kei_fail(err, KE_ERR_UNSUPPORTED, "its DDS pixel format is not supported");
    read_marks_of_normals(file.data, r);
    status = measure(&r->texture, err);
    if (status != KE_OK)
        return status;

    kei_reader in = kei_reader_from(file);
    kei_read_bytes(&in, kei_dds_has_dx10_header(file) ? KEI_DDS_DX10_SIZE : KEI_DDS_LEGACY_SIZE);
    uint64_t layer_size = 0;
    for (uint32_t i = 0; i < r->texture.level_count; i++) {
        r->levels[i] = kei_read_bytes(&in, stored_size(r, i));
        layer_size += stored_size(r, i);
    }
    for (uint32_t i = 0; i < r->texture.level_count; i++)
        r->layer_strides[i] = layer_size;
    kei_read_bytes(&in, layer_size * (r->texture.layer_count - 1));
    return in.failed ? fail_cut(err) : KE_OK;
}

/* KTX2 ----------------------------------------------------------------------------------------- */

static ke_status read_ktx2_level(ke_job *job, ke_bytes file, kei_precompressed *r, uint32_t level,
                                 ke_error *err)
{
    const uint8_t *entry = file.data + KEI_KTX2_LEVEL_INDEX + level * KEI_KTX2_LEVEL_ENTRY_SIZE;
    const uint64_t offset = kei_load_u64(entry);
    const uint64_t stored = kei_load_u64(entry + 8);
    const uint64_t size = stored_size(r, level) * r->texture.layer_count;
    if (!kei_range_fits(offset, stored, file.size))
        return fail_cut(err);
    r->levels[level] = file.data + offset;
    r->layer_strides[level] = stored_size(r, level);

    bool is_whole = stored == size;
    if (kei_load_u32(file.data + KEI_KTX2_SUPERCOMPRESSION) == KTX2_ZSTD) {
        uint8_t *plain = size / ZSTD_GREATEST_RATIO < stored ? ke_job_alloc(job, size, 1) : NULL;
        is_whole = plain && ZSTD_decompress(plain, size, file.data + offset, stored) == size;
        r->levels[level] = plain;
    }
    return is_whole ? KE_OK : kei_fail(err, KE_ERR_CORRUPT, "mip %u is damaged", level);
}

/* Whether a swizzle says only what the format's missing channels read as anyway. */
static bool changes_nothing(const char *swizzle, const kei_precompressed *r)
{
    const unsigned channels = kei_format_info_of(r->texture.format)->channels;
    return strcmp(swizzle, "rgba") == 0 || strcmp(swizzle, "rgb1") == 0 ||
           (channels <= 2 && strcmp(swizzle, "rg01") == 0) ||
           (channels == 1 && (strcmp(swizzle, "rrr1") == 0 || strcmp(swizzle, "r001") == 0));
}

static void read_ktx2_keys(ke_bytes file, kei_precompressed *r)
{
    const ke_bytes orientation = kei_ktx2_value(file, "KTXorientation");
    const ke_bytes swizzle = kei_ktx2_value(file, "KTXswizzle");
    const uint8_t *descriptor = file.data + kei_load_u32(file.data + KEI_KTX2_DESCRIPTOR_OFFSET);
    r->has_other_primaries = descriptor[KEI_KTX2_DESCRIPTOR_PRIMARIES] > KEI_KTX2_BT709;
    for (size_t i = 0; i < KEI_COUNT(known_primaries); i++)
        if (descriptor[KEI_KTX2_DESCRIPTOR_PRIMARIES] == known_primaries[i].code)
            r->primaries = &known_primaries[i].primaries;
    r->right_to_left = orientation.size >= 1 && orientation.data[0] == 'l';
    r->bottom_up = orientation.size >= 2 && orientation.data[1] == 'u';
    if (swizzle.size >= 4)
        memcpy(r->swizzle, swizzle.data, 4);
    if (strcmp(r->swizzle, "rgb1") == 0)
        r->texture.alpha = KE_TEXTURE_OPAQUE;
    if (strspn(r->swizzle, "rgba01") != 4 || changes_nothing(r->swizzle, r))
        memset(r->swizzle, 0, sizeof r->swizzle);
}

static ke_status read_ktx2(ke_job *job, ke_bytes file, kei_precompressed *r, ke_error *err)
{
    ke_status status = kei_ktx2_read_header(file, &r->texture, err);
    if (status != KE_OK)
        return status;
    const uint32_t vk = kei_load_u32(file.data + KEI_KTX2_VK_FORMAT);
    const uint32_t scheme = kei_load_u32(file.data + KEI_KTX2_SUPERCOMPRESSION);
    if (vk == 0)
        return kei_fail(err, KE_ERR_UNSUPPORTED, "Basis Universal is not a GPU format");
    if (scheme != 0 && scheme != KTX2_ZSTD)
        return kei_fail(err, KE_ERR_UNSUPPORTED, "its supercompression is not zstd");
    if (!kei_texture_from_vk(&r->texture, vk) && !find_layout(r, false, vk))
        return kei_fail(err, KE_ERR_UNSUPPORTED, "VkFormat %u is not supported", vk);
    r->declares_srgb = true;

    status = measure(&r->texture, err);
    for (uint32_t i = 0; i < r->texture.level_count && status == KE_OK; i++)
        status = read_ktx2_level(job, file, r, i, err);
    if (status == KE_OK)
        read_ktx2_keys(file, r);
    return status;
}

/* Either --------------------------------------------------------------------------------------- */

static bool is_kind(ke_bytes file, const char *extension)
{
    const char *found = kei_image_sniff(file);
    return found && strcmp(found, extension) == 0;
}

bool kei_is_precompressed(ke_bytes file)
{
    return is_kind(file, "dds") || is_kind(file, "ktx2");
}

ke_status kei_read_precompressed(ke_job *job, kei_precompressed *out, ke_error *err)
{
    const ke_bytes file = ke_job_source(job);
    *out = (kei_precompressed){ 0 };
    return is_kind(file, "dds") ? read_dds(file, out, err) : read_ktx2(job, file, out, err);
}
