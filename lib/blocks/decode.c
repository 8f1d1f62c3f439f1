/* The decoders of BCn: plain scalar code, which shares only tables with the encoders. */
#include "blocks/blocks.h"

#include "blocks/bptc.h"
#include "blocks/etc2.h"
#include "blocks/pixels/half.h"
#include "runtime/bytes.h"

enum {
    HALF_SIGN = 0x8000
};

typedef union decoded_block {
    uint8_t bytes[16][4];
    uint16_t halves[16][4];
} decoded_block;

/* Widens a code of 4 to 8 bits to 8 by repeating its top bits. */
static uint8_t widen(uint32_t code, int bits)
{
    return (uint8_t)(code << (8 - bits) | code >> (2 * bits - 8));
}

/* Only in BC1 itself does the order of the endpoints choose between three colours and four. */
static void decode_colour(const uint8_t *block, kei_block_format format, uint8_t out[16][4])
{
    const uint32_t ends[2] = { kei_load_u16(block), kei_load_u16(block + 2) };
    const bool three_colours = (format == KEI_BC1 || format == KEI_BC1_ALPHA) && ends[0] <= ends[1];
    uint8_t palette[4][4];

    for (int end = 0; end < 2; end++) {
        palette[end][0] = widen(ends[end] >> 11, 5);
        palette[end][1] = widen(ends[end] >> 5 & 63, 6);
        palette[end][2] = widen(ends[end] & 31, 5);
    }
    for (int c = 0; c < 3; c++) {
        const int first = palette[0][c];
        const int last = palette[1][c];
        palette[2][c] = (uint8_t)(three_colours ? (first + last) / 2 : (2 * first + last) / 3);
        palette[3][c] = (uint8_t)(three_colours ? 0 : (first + 2 * last) / 3);
    }
    palette[0][3] = palette[1][3] = palette[2][3] = 255;
    palette[3][3] = three_colours && format == KEI_BC1_ALPHA ? 0 : 255;

    const uint32_t indices = kei_load_u32(block + 4);
    for (int i = 0; i < 16; i++)
        memcpy(out[i], palette[indices >> 2 * i & 3], 4);
}

/* Maps -127..127 onto 0..255; -128 means -127. */
static int from_signed(uint8_t byte)
{
    return (KEI_MAX((int8_t)byte, -127) * 255 + 128 * 254) / 254;
}

static void decode_channel(const uint8_t *block, bool is_signed, int channel, uint8_t out[16][4])
{
    const bool descending = is_signed ? (int8_t)block[0] > (int8_t)block[1] : block[0] > block[1];
    const int steps = descending ? 7 : 5;
    int palette[8] = { block[0], block[1], [6] = 0, [7] = 255 };

    if (is_signed) {
        palette[0] = from_signed(block[0]);
        palette[1] = from_signed(block[1]);
    }
    for (int step = 1; step < steps; step++)
        palette[step + 1] = (palette[0] * (steps - step) + palette[1] * step) / steps;

    const uint64_t indices = kei_load_u64(block) >> 16;
    for (int i = 0; i < 16; i++)
        out[i][channel] = (uint8_t)palette[indices >> 3 * i & 7];
}

static void make_black(uint8_t out[16][4])
{
    for (int i = 0; i < 16; i++)
        memcpy(out[i], (uint8_t[4]){ 0, 0, 0, 255 }, 4);
}

static void decode_channels(const uint8_t *block, bool is_signed, int count, uint8_t out[16][4])
{
    make_black(out);
    for (int c = 0; c < count; c++)
        decode_channel(block + 8 * c, is_signed, c, out);
}

static void decode_explicit_alpha(const uint8_t *block, uint8_t out[16][4])
{
    const uint64_t alphas = kei_load_u64(block);
    for (int i = 0; i < 16; i++)
        out[i][3] = widen(alphas >> 4 * i & 15, 4);
}

typedef struct bit_reader {
    uint64_t low;
    uint64_t high;
    int position;
} bit_reader;

static bit_reader bit_reader_from(const uint8_t *block)
{
    return (bit_reader){ .low = kei_load_u64(block), .high = kei_load_u64(block + 8) };
}

/* From 1 to 63 bits. */
static void skip(bit_reader *in, int count)
{
    in->low = in->low >> count | in->high << (64 - count);
    in->high >>= count;
    in->position += count;
}

static uint32_t take(bit_reader *in, int count)
{
    if (count == 0)
        return 0;
    const uint32_t bits = (uint32_t)in->low & ((1u << count) - 1);
    skip(in, count);
    return bits;
}

/* Reads 16 indices, and turns each into the share of the second endpoint, in 64ths. */
static void take_weights(bit_reader *in, int bits, const kei_partition *partition, int weights[16])
{
    const uint32_t step = (64u << 16) / ((1u << bits) - 1);
    uint64_t indices = in->low; /* they never take more than 63 bits */
    int used = 0;
    for (int i = 0; i < 16; i++) {
        const int size = bits - (i == partition->anchor[kei_subset_of(partition, i)]);
        weights[i] = (int)((((uint32_t)indices & ((1u << size) - 1)) * step + 0x8000) >> 16);
        indices >>= size;
        used += size;
    }
    skip(in, used);
}

static int interpolate(int first, int last, int weight)
{
    return (first * (64 - weight) + last * weight + 32) >> 6;
}

/* Gives each byte a quarter of a wider word, in the order 0, 2, 1, 3. */
static uint64_t spread_bytes(uint32_t bytes)
{
    return (bytes & 0x00ff00ff) | (uint64_t)(bytes & 0xff00ff00) << 24;
}

/* Interpolates four bytes at once. */
static uint32_t interpolate_bytes(uint32_t first, uint32_t last, uint32_t weight)
{
    const uint64_t sums =
        spread_bytes(first) * (64 - weight) + spread_bytes(last) * weight + 0x0020002000200020;
    const uint64_t spread = sums >> 6 & 0x00ff00ff00ff00ff;
    return (uint32_t)(spread | spread >> 24);
}

static void take_bc7_endpoints(bit_reader *in, const kei_bc7_mode *mode, uint8_t ends[6][4])
{
    const int count = 2 * mode->subsets;
    const int parity_bits = mode->parity != KEI_PARITY_NONE;
    const int bits[4] = { mode->colour_bits, mode->colour_bits, mode->colour_bits,
                          mode->alpha_bits };

    for (int c = 0; c < 4; c++) {
        for (int end = 0; end < count; end++)
            ends[end][c] = (uint8_t)take(in, bits[c]);
    }
    uint32_t parity = 0;
    for (int end = 0; end < count; end++) {
        if (mode->parity != KEI_PARITY_SHARED || end % 2 == 0)
            parity = take(in, parity_bits);
        for (int c = 0; c < 4; c++) {
            const uint32_t code = (uint32_t)ends[end][c] << parity_bits | parity;
            ends[end][c] = bits[c] ? widen(code, bits[c] + parity_bits) : 255;
        }
    }
}

static void decode_bc7(const uint8_t *block, uint8_t out[16][4])
{
    if (block[0] == 0) {
        memset(out, 0, 16 * 4);
        return;
    }
    bit_reader in = bit_reader_from(block);
    const kei_bc7_mode *mode = kei_bc7_modes;
    while (!take(&in, 1))
        mode++;

    const uint32_t variant = take(&in, mode->variant_bits);
    const kei_partition *partition = kei_partition_of(mode->subsets, variant);
    uint8_t ends[6][4] = { 0 };
    take_bc7_endpoints(&in, mode, ends);

    int weights[2][16];
    const int *colour_weights = weights[0];
    const int *alpha_weights = weights[0];
    uint32_t rotation = 0;
    take_weights(&in, mode->index_bits, partition, weights[0]);
    if (mode->second_index_bits) {
        take_weights(&in, mode->second_index_bits, partition, weights[1]);
        colour_weights = weights[variant >> 2];
        alpha_weights = weights[1 - (variant >> 2)];
        rotation = variant & 3;
    }

    const uint32_t apart = (rotation + 3) % 4;
    for (int i = 0; i < 16; i++) {
        const uint8_t *first = ends[2 * kei_subset_of(partition, i)];
        const uint8_t *last = ends[2 * kei_subset_of(partition, i) + 1];
        kei_store_u32(out[i], interpolate_bytes(kei_load_u32(first), kei_load_u32(last),
                                                (uint32_t)colour_weights[i]));
        out[i][3] = out[i][apart];
        out[i][apart] = (uint8_t)interpolate(first[3], last[3], alpha_weights[i]);
    }
}

static int sign_extend(uint32_t value, int bits)
{
    const int sign = 1 << (bits - 1);
    return ((int)value ^ sign) - sign;
}

/* Scales a BC6H endpoint to 16 bits, or to 15 and a sign. */
static int unquantise(uint32_t code, int bits, bool is_signed)
{
    const int value = is_signed ? sign_extend(code, bits) : (int)code;
    if (bits == 16 || value == 0)
        return value;
    const int magnitude = value < 0 ? -value : value;
    const bool is_largest = magnitude >= (1 << (bits - is_signed)) - 1;
    const int scaled =
        is_largest ? 0xffff >> is_signed : (magnitude * 0x8000 + 0x4000) >> (bits - 1);
    return value < 0 ? -scaled : scaled;
}

static void take_bc6h_endpoints(bit_reader *in, const kei_bc6h_mode *mode, bool is_signed,
                                int ends[4][3])
{
    uint32_t stored[12] = { 0 };
    for (const kei_bc6h_run *run = mode->layout; in->position < kei_bc6h_layout_end(mode); run++) {
        const int direction = run->first <= run->last ? 1 : -1;
        for (int bit = run->first; bit != run->last + direction; bit += direction)
            stored[run->value] |= take(in, 1) << bit;
    }
    for (int end = 0; end < 4; end++) {
        for (int c = 0; c < 3; c++) {
            uint32_t code = stored[3 * end + c];
            if (end > 0 && mode->stored_bits[c] < mode->endpoint_bits) {
                code = stored[c] + (uint32_t)sign_extend(code, mode->stored_bits[c]);
                code &= (1u << mode->endpoint_bits) - 1;
            }
            ends[end][c] = unquantise(code, mode->endpoint_bits, is_signed);
        }
    }
}

static uint16_t to_half(int value, bool is_signed)
{
    if (!is_signed)
        return (uint16_t)(value * 31 / 64);
    return (uint16_t)(value < 0 ? -value * 31 / 32 | HALF_SIGN : value * 31 / 32);
}

static const kei_bc6h_mode *find_bc6h_mode(uint32_t number)
{
    for (int m = 0; m < KEI_BC6H_MODES; m++) {
        if (kei_bc6h_modes[m].number == number)
            return &kei_bc6h_modes[m];
    }
    return NULL;
}

static void decode_bc6h(const uint8_t *block, bool is_signed, uint16_t out[16][4])
{
    for (int i = 0; i < 16; i++)
        memcpy(out[i], (uint16_t[4]){ 0, 0, 0, KEI_HALF_ONE }, sizeof out[i]);

    bit_reader in = bit_reader_from(block);
    const kei_bc6h_mode *mode = find_bc6h_mode(take(&in, kei_bc6h_number_bits(block[0])));
    if (!mode)
        return;

    int ends[4][3];
    int weights[16];
    take_bc6h_endpoints(&in, mode, is_signed, ends);
    const uint32_t number = take(&in, mode->subsets == 2 ? 5 : 0);
    const kei_partition *partition = kei_partition_of(mode->subsets, number);
    take_weights(&in, mode->subsets == 2 ? 3 : 4, partition, weights);

    for (int i = 0; i < 16; i++) {
        const int first = partition->members[0] >> i & 1 ? 0 : 2;
        for (int c = 0; c < 3; c++) {
            const int value = interpolate(ends[first][c], ends[first + 1][c], weights[i]);
            out[i][c] = to_half(value, is_signed);
        }
    }
}

static void decode_block(kei_block_format format, const uint8_t *block, decoded_block *out)
{
    switch (format) {
    case KEI_BC1:
    case KEI_BC1_ALPHA:
        decode_colour(block, format, out->bytes);
        break;
    case KEI_BC2:
        decode_colour(block + 8, format, out->bytes);
        decode_explicit_alpha(block, out->bytes);
        break;
    case KEI_BC3:
        decode_colour(block + 8, format, out->bytes);
        decode_channel(block, false, 3, out->bytes);
        break;
    case KEI_BC4:
    case KEI_BC4_SIGNED:
        decode_channels(block, format == KEI_BC4_SIGNED, 1, out->bytes);
        break;
    case KEI_BC5:
    case KEI_BC5_SIGNED:
        decode_channels(block, format == KEI_BC5_SIGNED, 2, out->bytes);
        break;
    case KEI_BC6H:
    case KEI_BC6H_SIGNED:
        decode_bc6h(block, format == KEI_BC6H_SIGNED, out->halves);
        break;
    case KEI_BC7:
        decode_bc7(block, out->bytes);
        break;
    case KEI_ETC2_RGB:
        kei_decode_etc2(block, out->bytes);
        break;
    case KEI_ETC2_RGBA:
        kei_decode_etc2(block + 8, out->bytes);
        kei_decode_eac(block, 3, out->bytes);
        break;
    case KEI_EAC_R11:
    case KEI_EAC_RG11:
        make_black(out->bytes);
        for (size_t c = 0; c < kei_block_size(format) / 8; c++)
            kei_decode_eac(block + 8 * c, c, out->bytes);
        break;
    case KEI_ASTC_4X4:
        kei_decode_astc(4, block, 4, 4, out->bytes, 16);
        break;
    }
}

void kei_decode_blocks(kei_block_format format, const void *blocks, uint32_t width, uint32_t height,
                       void *pixels, size_t stride)
{
    const size_t pixel_size = kei_block_pixel_size(format);
    const uint8_t *block = blocks;

    for (size_t y = 0; y < height; y += 4) {
        for (size_t x = 0; x < width; x += 4) {
            decoded_block decoded;
            decode_block(format, block, &decoded);
            block += kei_block_size(format);

            for (size_t row = 0; row < KEI_MIN(4, height - y); row++)
                memcpy((uint8_t *)pixels + (y + row) * stride + x * pixel_size,
                       (const uint8_t *)&decoded + 4 * row * pixel_size,
                       KEI_MIN(4, width - x) * pixel_size);
        }
    }
}
