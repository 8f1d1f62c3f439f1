/* KTX2 follows the Khronos KTX 2.0 and Data Format 1.3 specifications; DDS has the DX10 header. */
#include "cookers/texture/container.h"

#include "formats/texture.h"
#include "runtime/bytes.h"
#include "runtime/error.h"
#include "runtime/texture.h"

/* The data format descriptor. */
enum {
    DESCRIPTOR_HEAD_SIZE = 28,
    SAMPLE_SIZE = 16,
    DESCRIPTOR_VERSION = 2,
    MODEL_RGB = 1,
    MODEL_BC1 = 128,
    MODEL_BC2 = 129,
    MODEL_BC3 = 130,
    MODEL_BC4 = 131,
    MODEL_BC5 = 132,
    MODEL_BC6H = 133,
    MODEL_BC7 = 134,
    MODEL_ETC2 = 161,
    MODEL_ASTC = 162,
    TRANSFER_LINEAR = 1,
    TRANSFER_SRGB = 2,
    CHANNEL_BC1_WITH_ALPHA = 1,
    CHANNEL_ETC2_COLOUR = 2,
    CHANNEL_ALPHA = 15,
    CHANNEL_IS_LINEAR = 0x10,
    CHANNEL_IS_SIGNED = 0x40,
    CHANNEL_IS_FLOAT = 0x80,
};

enum {
    DDS_USUAL_FLAGS = 0x21007, /* the capabilities, size, pixel format and mip count are set */
    DDS_HAS_PITCH = 0x8,
    DDS_HAS_LINEAR_SIZE = 0x80000,
    DDS_HAS_DEPTH = 0x800000,
    DDS_PIXEL_FORMAT_SIZE = 32,
    DDS_CAPS_COMPLEX = 0x8,
    DDS_CAPS_TEXTURE = 0x1000,
    DDS_CAPS_MIPMAP = 0x400000,
};

/* The samples share a block's bits equally, in this order. */
typedef struct model {
    uint8_t id;
    uint8_t sample_count;
    uint8_t channels[4];
} model;

static bool is_cube(const ke_texture *texture)
{
    return texture->shape == KE_TEXTURE_CUBE || texture->shape == KE_TEXTURE_CUBE_ARRAY;
}

void kei_write_texture_record(const ke_texture *texture, uint8_t *record)
{
    record[KEI_TEXTURE_RECORD_USAGE] = (uint8_t)texture->usage;
    record[KEI_TEXTURE_RECORD_ALPHA] = (uint8_t)texture->alpha;
    record[KEI_TEXTURE_RECORD_WRAP_U] = texture->sampler.wrap_u;
    record[KEI_TEXTURE_RECORD_WRAP_V] = texture->sampler.wrap_v;
    record[KEI_TEXTURE_RECORD_MAG_FILTER] = texture->sampler.mag_filter;
    record[KEI_TEXTURE_RECORD_MIN_FILTER] = texture->sampler.min_filter;
    record[KEI_TEXTURE_RECORD_MIP_FILTER] = texture->sampler.mip_filter;
    record[KEI_TEXTURE_RECORD_ANISOTROPY] = texture->sampler.anisotropy;
    record[KEI_TEXTURE_RECORD_SHAPE] = (uint8_t)texture->shape;
    kei_store_u32(record + KEI_TEXTURE_RECORD_ORIGINAL_WIDTH, texture->original_width);
    kei_store_u32(record + KEI_TEXTURE_RECORD_ORIGINAL_HEIGHT, texture->original_height);
    kei_store_f32(record + KEI_TEXTURE_RECORD_ALPHA_CUTOFF, texture->alpha_cutoff);
}

/* KTX2 ----------------------------------------------------------------------------------------- */

static model model_of(uint32_t format)
{
    const kei_format_info *info = kei_format_info_of(format);
    if (info->block_side == 1)
        return (model){ MODEL_RGB, info->channels, { 0, 1, 2, CHANNEL_ALPHA } };

    switch (format) {
    case KE_TEXTURE_BC1:
        return (model){ MODEL_BC1, 1, { 0 } };
    case KE_TEXTURE_BC1_ALPHA:
        return (model){ MODEL_BC1, 1, { CHANNEL_BC1_WITH_ALPHA } };
    case KE_TEXTURE_BC2:
        return (model){ MODEL_BC2, 2, { CHANNEL_ALPHA, 0 } };
    case KE_TEXTURE_BC3:
        return (model){ MODEL_BC3, 2, { CHANNEL_ALPHA, 0 } };
    case KE_TEXTURE_BC4:
    case KE_TEXTURE_BC4_SIGNED:
        return (model){ MODEL_BC4, 1, { 0 } };
    case KE_TEXTURE_BC5:
    case KE_TEXTURE_BC5_SIGNED:
        return (model){ MODEL_BC5, 2, { 0, 1 } };
    case KE_TEXTURE_BC6H:
    case KE_TEXTURE_BC6H_SIGNED:
        return (model){ MODEL_BC6H, 1, { 0 } };
    case KE_TEXTURE_BC7:
        return (model){ MODEL_BC7, 1, { 0 } };
    case KE_TEXTURE_ETC2_RGB:
        return (model){ MODEL_ETC2, 1, { CHANNEL_ETC2_COLOUR } };
    case KE_TEXTURE_ETC2_RGBA:
        return (model){ MODEL_ETC2, 2, { CHANNEL_ALPHA, CHANNEL_ETC2_COLOUR } };
    case KE_TEXTURE_EAC_R11:
        return (model){ MODEL_ETC2, 1, { 0 } };
    case KE_TEXTURE_EAC_RG11:
        return (model){ MODEL_ETC2, 2, { 0, 1 } };
    default:
        return (model){ MODEL_ASTC, 1, { 0 } };
    }
}

static void write_sample(const ke_texture *texture, const model *m, unsigned index, uint8_t *sample)
{
    static const struct {
        uint8_t flags;
        uint32_t lower, upper;
    } ranges[] = {
        [KEI_UNORM] = { 0, 0, UINT32_MAX },
        [KEI_SNORM] = { CHANNEL_IS_SIGNED, 0x80000000, INT32_MAX },
        [KEI_UFLOAT] = { CHANNEL_IS_FLOAT, 0, 0x3f800000 /* 1.0 */ },
        [KEI_SFLOAT] = { CHANNEL_IS_FLOAT | CHANNEL_IS_SIGNED, 0xbf800000, 0x3f800000 },
    };
    const unsigned numbers = kei_format_info_of(texture->format)->numbers;
    const unsigned bits = 8 * texture->block_size / m->sample_count;
    const bool is_linear_alpha = texture->srgb && m->channels[index] == CHANNEL_ALPHA;
    const bool is_integer = m->id == MODEL_RGB && numbers == KEI_UNORM;

    kei_store_u16(sample, (uint16_t)(index * bits));
    sample[2] = (uint8_t)(bits - 1);
    sample[3] = m->channels[index] | ranges[numbers].flags;
    if (is_linear_alpha)
        sample[3] |= CHANNEL_IS_LINEAR;
    kei_store_u32(sample + 8, ranges[numbers].lower);
    kei_store_u32(sample + 12, is_integer ? (1u << bits) - 1 : ranges[numbers].upper);
}

static uint32_t write_descriptor(const ke_texture *texture, uint8_t *at)
{
    const model m = model_of(texture->format);
    const uint32_t size = DESCRIPTOR_HEAD_SIZE + SAMPLE_SIZE * m.sample_count;
    kei_store_u32(at, size);
    kei_store_u16(at + 8, DESCRIPTOR_VERSION);
    kei_store_u16(at + 10, (uint16_t)(size - 4));
    at[12] = m.id;
    at[KEI_KTX2_DESCRIPTOR_PRIMARIES] = KEI_KTX2_BT709;
    at[14] = texture->srgb ? TRANSFER_SRGB : TRANSFER_LINEAR;
    if (texture->alpha == KE_TEXTURE_PREMULTIPLIED)
        at[KEI_KTX2_DESCRIPTOR_FLAGS] = KEI_KTX2_PREMULTIPLIED;
    at[16] = (uint8_t)(texture->block_width - 1);
    at[17] = (uint8_t)(texture->block_height - 1);
    at[20] = (uint8_t)texture->block_size;
    for (unsigned i = 0; i < m.sample_count; i++)
        write_sample(texture, &m, i, at + DESCRIPTOR_HEAD_SIZE + SAMPLE_SIZE * i);
    return size;
}

static uint32_t write_pair(uint8_t *at, const char *key, const void *value, size_t value_size)
{
    const size_t key_size = strlen(key) + 1;
    const uint32_t size = (uint32_t)(key_size + value_size);
    kei_store_u32(at, size);
    memcpy(at + 4, key, key_size);
    memcpy(at + 4 + key_size, value, value_size);
    return 4 + (size + 3) / 4 * 4;
}

/* Keys must be sorted. The writer has no version, so that an upgrade alone changes no byte. */
static uint32_t write_keys(const ke_texture *texture, uint8_t *at)
{
    uint8_t record[KEI_TEXTURE_RECORD_SIZE] = { 0 };
    kei_write_texture_record(texture, record);
    uint32_t size = 0;
    if (kei_format_info_of(texture->format)->channels == 1)
        size += write_pair(at, "KTXswizzle", "rrr1", sizeof "rrr1");
    size += write_pair(at + size, "KTXwriter", "ke-assets", sizeof "ke-assets");
    return size + write_pair(at + size, KEI_TEXTURE_RECORD_KEY, record, sizeof record);
}

/* Gives the size of what it wrote, which does not depend on the places of the levels. */
static uint32_t write_ktx2(const ke_texture *texture, uint8_t *file)
{
    const kei_format_info *info = kei_format_info_of(texture->format);
    const uint32_t faces = is_cube(texture) ? 6 : 1;
    const bool is_array =
        texture->shape == KE_TEXTURE_ARRAY || texture->shape == KE_TEXTURE_CUBE_ARRAY;
    memcpy(file, KEI_KTX2_MAGIC, KEI_KTX2_MAGIC_SIZE);
    kei_store_u32(file + KEI_KTX2_VK_FORMAT, texture->vk_format);
    kei_store_u32(file + KEI_KTX2_TYPE_SIZE,
                  info->block_side == 1 ? info->block_size / info->channels : 1);
    kei_store_u32(file + KEI_KTX2_WIDTH, texture->width);
    kei_store_u32(file + KEI_KTX2_HEIGHT, texture->height);
    kei_store_u32(file + KEI_KTX2_DEPTH, texture->shape == KE_TEXTURE_3D ? texture->depth : 0);
    kei_store_u32(file + KEI_KTX2_LAYERS, is_array ? texture->layer_count / faces : 0);
    kei_store_u32(file + KEI_KTX2_FACES, faces);
    kei_store_u32(file + KEI_KTX2_LEVELS, texture->level_count);

    uint32_t at = KEI_KTX2_LEVEL_INDEX;
    for (uint32_t i = 0; i < texture->level_count; i++, at += KEI_KTX2_LEVEL_ENTRY_SIZE) {
        const uint64_t size = texture->levels[i].size * texture->layer_count;
        kei_store_u64(file + at, texture->levels[i].offset);
        kei_store_u64(file + at + 8, size);
        kei_store_u64(file + at + 16, size);
    }

    const uint32_t descriptor_size = write_descriptor(texture, file + at);
    const uint32_t keys_size = write_keys(texture, file + at + descriptor_size);
    kei_store_u32(file + KEI_KTX2_DESCRIPTOR_OFFSET, at);
    kei_store_u32(file + KEI_KTX2_DESCRIPTOR_SIZE, descriptor_size);
    kei_store_u32(file + KEI_KTX2_KEYS_OFFSET, at + descriptor_size);
    kei_store_u32(file + KEI_KTX2_KEYS_SIZE, keys_size);
    return at + descriptor_size + keys_size;
}

/* The smallest comes first, so a game that reads from the start has something to show early. */
static uint64_t place_ktx2_levels(ke_texture *texture)
{
    uint8_t head[KE_TEXTURE_HEAD_SIZE];
    const uint64_t alignment = KEI_MAX(texture->block_size, 4u);
    uint64_t end = write_ktx2(texture, head);
    for (uint32_t i = texture->level_count; i-- > 0;) {
        ke_texture_level *level = &texture->levels[i];
        level->offset = (end + alignment - 1) / alignment * alignment;
        level->layer_stride = level->size;
        end = level->offset + level->size * texture->layer_count;
    }
    return end;
}

/* DDS ------------------------------------------------------------------------------------------ */

static void write_code(uint8_t *at, const char code[4])
{
    memcpy(at, code, 4);
}

static void write_dds(const ke_texture *texture, uint8_t *file)
{
    static const uint8_t alpha_modes[] = {
        [KE_TEXTURE_STRAIGHT] = KEI_DDS_ALPHA_STRAIGHT,
        [KE_TEXTURE_OPAQUE] = KEI_DDS_ALPHA_OPAQUE,
        [KE_TEXTURE_PREMULTIPLIED] = KEI_DDS_ALPHA_PREMULTIPLIED,
    };
    const bool has_blocks = texture->block_width > 1;
    const ke_texture_level *top = &texture->levels[0];
    const bool is_3d = texture->shape == KE_TEXTURE_3D;
    uint32_t flags = DDS_USUAL_FLAGS | (has_blocks ? DDS_HAS_LINEAR_SIZE : DDS_HAS_PITCH);
    uint32_t caps = DDS_CAPS_TEXTURE;
    if (texture->level_count > 1)
        caps |= DDS_CAPS_COMPLEX | DDS_CAPS_MIPMAP;
    if (is_cube(texture)) {
        caps |= DDS_CAPS_COMPLEX;
        kei_store_u32(file + KEI_DDS_CAPS2, KEI_DDS_CAPS2_ALL_FACES);
        kei_store_u32(file + KEI_DDS_MISC, KEI_DDS_MISC_CUBE);
    }
    if (is_3d) {
        flags |= DDS_HAS_DEPTH;
        caps |= DDS_CAPS_COMPLEX;
        kei_store_u32(file + KEI_DDS_CAPS2, KEI_DDS_CAPS2_VOLUME);
        kei_store_u32(file + KEI_DDS_DEPTH, texture->depth);
    }

    memcpy(file, KEI_DDS_MAGIC, KEI_DDS_MAGIC_SIZE);
    kei_store_u32(file + KEI_DDS_HEADER_LENGTH, KEI_DDS_LEGACY_SIZE - KEI_DDS_MAGIC_SIZE);
    kei_store_u32(file + KEI_DDS_FLAGS, flags);
    kei_store_u32(file + KEI_DDS_HEIGHT, texture->height);
    kei_store_u32(file + KEI_DDS_WIDTH, texture->width);
    kei_store_u32(file + KEI_DDS_PITCH,
                  has_blocks ? (uint32_t)(top->size / top->depth) : top->row_pitch);
    kei_store_u32(file + KEI_DDS_LEVELS, texture->level_count);
    write_code(file + KEI_DDS_RECORD_TAG, KEI_TEXTURE_RECORD_TAG);
    kei_write_texture_record(texture, file + KEI_DDS_RECORD);
    kei_store_u32(file + KEI_DDS_PIXEL_LENGTH, DDS_PIXEL_FORMAT_SIZE);
    kei_store_u32(file + KEI_DDS_PIXEL_FLAGS, KEI_DDS_PIXEL_HAS_FOURCC);
    write_code(file + KEI_DDS_FOURCC, "DX10");
    kei_store_u32(file + KEI_DDS_CAPS, caps);
    kei_store_u32(file + KEI_DDS_DXGI_FORMAT, texture->dxgi_format);
    kei_store_u32(file + KEI_DDS_DIMENSION, is_3d ? KEI_DDS_DIMENSION_3D : KEI_DDS_DIMENSION_2D);
    kei_store_u32(file + KEI_DDS_ARRAY_SIZE, texture->layer_count / (is_cube(texture) ? 6 : 1));
    kei_store_u32(file + KEI_DDS_ALPHA_MODE, alpha_modes[texture->alpha]);
}

/* Either --------------------------------------------------------------------------------------- */

ke_status kei_container_lay_out(kei_container container, ke_texture *texture, uint64_t *size,
                                ke_error *err)
{
    const ke_status status = kei_texture_measure(texture, err);
    if (status != KE_OK)
        return status;
    if (container == KEI_DDS && texture->dxgi_format == 0)
        return kei_fail(err, KE_ERR_UNSUPPORTED, "DDS cannot hold %s; set texture.container=ktx2",
                        ke_texture_format_name(texture->format));
    *size = container == KEI_DDS ? kei_dds_place_levels(texture, KEI_DDS_DX10_SIZE)
                                 : place_ktx2_levels(texture);
    return KE_OK;
}

void kei_container_write(kei_container container, const ke_texture *texture, uint8_t *file)
{
    if (container == KEI_DDS)
        write_dds(texture, file);
    else
        write_ktx2(texture, file);
}
