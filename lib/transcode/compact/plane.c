#include "transcode/compact/plane.h"

/* Tokens --------------------------------------------------------------------------------------- */

/* An entry as the quick table has them, or 0 where no code fits. The look-up does not wait for the
 * refill, since every symbol leaves enough bits for the next. */
KEI_SPECIALISED unsigned peek_symbol(kei_bits *in, const kei_codes *codes, unsigned code)
{
    const unsigned entry = codes->quick[code][in->window & ((1 << KEI_QUICK_BITS) - 1)];
    kei_bits_refill(in);
    if (__builtin_expect(entry == 0, 0))
        return kei_find_long_symbol(&codes->long_codes[code], in->window);
    return entry;
}

KEI_SPECIALISED unsigned read_count(kei_bits *in, const kei_codes *codes, unsigned code)
{
    const unsigned entry = peek_symbol(in, codes, code);
    if (entry == 0)
        return KEI_SYMBOL_COUNT;
    const unsigned count = entry >> 8;
    kei_bits_take(in, (entry & 63) - kei_class_bits[count % KEI_CLASS_COUNT]);
    return count;
}

/* Takes a token's code and the bits after it. */
KEI_SPECIALISED int32_t read_value(kei_bits *in, unsigned length, unsigned class)
{
    const uint32_t bits = kei_bits_take(in, length) >> (length - kei_class_bits[class]);
    const int32_t magnitude = (int32_t)(kei_class_bases[class] + (bits >> 1));
    const int32_t sign = -(int32_t)(bits & 1);
    return (magnitude ^ sign) - sign;
}

/* Fills a block that is zero, and the count and the class of its trace. */
KEI_SPECIALISED bool read_block(kei_bits *in, const kei_plane *plane,
                                const kei_block_neighbours *near, int32_t values[KEI_DCT_AREA],
                                kei_block_trace *trace)
{
    const kei_codes *codes = plane->codes;
    const kei_code_map *map = plane->map;
    if (!kei_bits_reserve(in))
        return false;
    const unsigned count = read_count(in, codes, map->counts[kei_count_context(near)]);
    if (count > KEI_DCT_AREA)
        return false;

    unsigned last = near->left->first_class;
    unsigned size_zone = kei_size_zones[last + near->above->first_class];
    unsigned code = map->tokens[kei_count_zones[count]][size_zone][0];
    unsigned first = 0;
    unsigned place = 0;
    for (unsigned left = count; left > 0; left--) {
        const unsigned entry = peek_symbol(in, codes, code);
        code = map->tokens[kei_count_zones[left - 1]][size_zone][(place + 1) % KEI_DCT_AREA];
        const unsigned class = (entry >> 8) % KEI_CLASS_COUNT;
        place += (entry >> 8) / KEI_CLASS_COUNT;
        if (place >= KEI_DCT_AREA || entry == 0)
            return false;
        size_zone = kei_size_zones[last + class];
        last = class;
        first = left == count ? class : first;
        values[kei_scan_order[place++]] = read_value(in, entry & 63, class);
    }
    trace->count = (uint8_t)count;
    trace->first_class = (uint8_t)first;
    return true;
}

/* As memset, it would become a string instruction, which is slow to start. */
KEI_SPECIALISED void clear_block(int32_t values[KEI_DCT_AREA])
{
#pragma GCC unroll 16
    for (size_t i = 0; i < KEI_DCT_AREA; i += 4)
        memset(values + i, 0, 4 * sizeof *values);
}

static void fill_block(float *out, size_t stride, float sample)
{
    const kei_f32x4 four = { sample, sample, sample, sample };
    for (size_t y = 0; y < KEI_DCT_SIDE; y++) {
        kei_store_f32x4(out + y * stride, four);
        kei_store_f32x4(out + y * stride + 4, four);
    }
}

/* Transformed planes --------------------------------------------------------------------------- */

void kei_plane_set_steps(kei_plane *plane, const uint16_t steps[KEI_DCT_AREA], float peak)
{
    /* What the factoring below leaves to be multiplied: 1, then sqrt(2) cos(k pi / 16). */
    static const float factors[] = { 1, 1.387039845f, 1.306562965f, 1.175875602f,
                                     1, 0.785694958f, 0.541196100f, 0.275899379f };
    plane->weights = kei_edge_weights_of(steps);
    for (size_t i = 0; i < KEI_DCT_AREA; i++) {
        const unsigned at = kei_scan_order[i];
        plane->scales[at] =
            (float)steps[i] * factors[at / 8] * factors[at % 8] / (8 * KEI_STEP_ONE * peak);
    }
}

/* Four inverse cosine transforms side by side, as factored by Arai, Agui and Nakajima (1988). */
KEI_SPECIALISED void inverse_dct(kei_f32x4 v[8])
{
    const kei_f32x4 sum_04 = v[0] + v[4];
    const kei_f32x4 difference_04 = v[0] - v[4];
    const kei_f32x4 sum_26 = v[2] + v[6];
    const kei_f32x4 turned_26 = (v[2] - v[6]) * 1.414213562f - sum_26;
    const kei_f32x4 even[] = { sum_04 + sum_26, difference_04 + turned_26,
                               difference_04 - turned_26, sum_04 - sum_26 };

    const kei_f32x4 sum_53 = v[5] + v[3];
    const kei_f32x4 difference_53 = v[5] - v[3];
    const kei_f32x4 sum_17 = v[1] + v[7];
    const kei_f32x4 difference_17 = v[1] - v[7];
    const kei_f32x4 shared = (difference_53 + difference_17) * 1.847759065f;
    kei_f32x4 odd[4];
    odd[0] = sum_17 + sum_53;
    odd[1] = shared - difference_53 * 2.613125930f - odd[0];
    odd[2] = (sum_17 - sum_53) * 1.414213562f - odd[1];
    odd[3] = shared - difference_17 * 1.082392200f - odd[2];

#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++) {
        v[i] = even[i] + odd[i];
        v[7 - i] = even[i] - odd[i];
    }
}

/* The block is stored by columns, so that it needs only the one transposition in the middle. */
static void transform_block(const kei_plane *plane, const int32_t values[KEI_DCT_AREA], float *out)
{
    kei_f32x4 turned[2][8]; /* the left and the right half, by vertical frequency */
    for (size_t half = 0; half < 2; half++) {
        kei_f32x4 lines[8];
#pragma GCC unroll 8
        for (size_t i = 0; i < 8; i++) {
            kei_i32x4 whole;
            memcpy(&whole, values + 8 * i + 4 * half, sizeof whole);
            lines[i] = __builtin_convertvector(whole, kei_f32x4) *
                       kei_load_f32x4(plane->scales + 8 * i + 4 * half);
        }
        inverse_dct(lines);
        kei_transpose(lines, &turned[0][4 * half]);
        kei_transpose(lines + 4, &turned[1][4 * half]);
    }

    const size_t stride = plane->ring.stride;
    const bool clamps = plane->clamps;
    for (size_t half = 0; half < 2; half++) {
        turned[half][0] += plane->centre;
        inverse_dct(turned[half]);
#pragma GCC unroll 8
        for (size_t y = 0; y < 8; y++)
            kei_store_f32x4(out + y * stride + 4 * half,
                            clamps ? kei_saturate(turned[half][y]) : turned[half][y]);
    }
}

KEI_SPECIALISED void finish_transformed(const kei_plane *plane, const kei_block_neighbours *near,
                                        int32_t values[KEI_DCT_AREA], kei_block_trace *trace,
                                        float *out)
{
    const kei_slopes slopes =
        kei_slopes_of(&plane->weights, values[8], values[16], values[1], values[2]);
    const bool is_flat = trace->count == (values[0] != 0);
    values[0] += kei_predict_mean(near, &slopes);
    kei_trace_edges(trace, values[0], &slopes);
    if (is_flat) {
        const float sample = (float)values[0] * plane->scales[0] + plane->centre;
        fill_block(out, plane->ring.stride,
                   plane->clamps ? KEI_MIN(KEI_MAX(sample, 0.0f), 1.0f) : sample);
        values[0] = 0;
    } else {
        transform_block(plane, values, out);
        clear_block(values);
    }
}

/* Predicted planes ----------------------------------------------------------------------------- */

static bool has_even_border(const uint8_t *corner, size_t stride)
{
    bool is_even = kei_load_u64(corner) == kei_load_u64(corner + 1);
    for (size_t y = 1; y <= KEI_DCT_SIDE; y++)
        is_even &= corner[y * stride] == *corner;
    return is_even;
}

static void finish_predicted(const kei_plane *plane, uint32_t column, int32_t values[KEI_DCT_AREA],
                             bool is_empty, float *out)
{
    const size_t stride = kei_level_stride(&plane->shape);
    uint8_t *corner = plane->levels + (size_t)column * KEI_DCT_SIDE;
    const float scale = 1 / (float)plane->top_level;
    if (is_empty && has_even_border(corner, stride)) {
        for (size_t y = 1; y <= KEI_DCT_SIDE; y++)
            memset(corner + y * stride + 1, *corner, KEI_DCT_SIDE);
        fill_block(out, plane->ring.stride, (float)*corner * scale);
        return;
    }

    for (size_t y = 0; y < KEI_DCT_SIDE; y++) {
        const uint8_t *above = corner + y * stride;
        uint8_t *levels = corner + (y + 1) * stride;
        int level = levels[0];
        for (size_t x = 0; x < KEI_DCT_SIDE; x++) {
            const int32_t error = values[kei_scan_order[KEI_DCT_SIDE * y + x]];
            level = (kei_predict_level(level, above[x + 1], above[x]) + error) & UINT8_MAX;
            levels[x + 1] = (uint8_t)level;
            out[y * plane->ring.stride + x] = (float)level * scale;
        }
    }
    clear_block(values);
}

static void start_predicted_row(const kei_plane *plane, uint32_t row)
{
    const size_t stride = kei_level_stride(&plane->shape);
    if (row == 0)
        memset(plane->levels, 0, (KEI_DCT_SIDE + 1) * stride);
    else
        memcpy(plane->levels, plane->levels + KEI_DCT_SIDE * stride, stride);
}

/* Either --------------------------------------------------------------------------------------- */

bool kei_plane_read_row(kei_plane *plane, kei_bits *in, uint32_t row)
{
    kei_bits bits = *in; /* a copy stays in registers */
    int32_t values[KEI_DCT_AREA] = { 0 };
    float *out = kei_ring_row(&plane->ring, row * KEI_DCT_SIDE);
    if (plane->shape.is_predicted)
        start_predicted_row(plane, row);

    for (uint32_t column = 0; column < plane->shape.columns; column++, out += KEI_DCT_SIDE) {
        const kei_block_neighbours near = kei_block_neighbours_of(plane->traces, column, row);
        kei_block_trace trace = { 0 };
        if (!read_block(&bits, plane, &near, values, &trace))
            return false;
        if (plane->shape.is_predicted)
            finish_predicted(plane, column, values, trace.count == 0, out);
        else
            finish_transformed(plane, &near, values, &trace, out);
        plane->traces[column] = trace;
    }
    *in = bits;
    return kei_bits_reserve(in);
}
