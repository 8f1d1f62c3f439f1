/* The blocks are walked twice: to count the symbols of each context, and then to write them. */
#include "cookers/texture/compact/writer.h"

#include "cookers/texture/compact/huffman.h"

#include <stdlib.h>

enum {
    LARGEST_PREAMBLE = 64 << 10,
    CLASS_TABLE_SIZE = 1025,
};

typedef struct bit_writer {
    uint8_t *next;
    uint64_t window;
    unsigned count;
} bit_writer;

typedef struct writer {
    const kei_planes *planes;
    kei_block_trace *traces[KEI_PLANE_LIMIT];
    uint8_t classes[CLASS_TABLE_SIZE]; /* for each magnitude; the last stands for all above */
    kei_histogram *histograms;
    kei_code_book book;
    bit_writer out;
} writer;

/* Bits ----------------------------------------------------------------------------------------- */

/* Up to 56 bits. It stores 8 bytes, so the buffer needs that much to spare. */
KEI_SPECIALISED void put_bits(bit_writer *out, uint64_t value, unsigned count)
{
    out->window |= value << out->count;
    out->count += count;
    kei_store_u64(out->next, out->window);
    out->next += out->count / 8;
    out->window >>= out->count & 56;
    out->count %= 8;
}

static void put_number(bit_writer *out, uint32_t number)
{
    const unsigned zeros = kei_bit_width((number + 1) / 2);
    put_bits(out, 1u << zeros, zeros + 1);
    put_bits(out, number + 1 - (1u << zeros), zeros);
}

static void put_difference(bit_writer *out, int32_t difference)
{
    put_number(out, (uint32_t)(difference > 0 ? 2 * difference - 1 : -2 * difference));
}

/* The preamble --------------------------------------------------------------------------------- */

static void put_layout(bit_writer *out, const kei_plane_layout *layout)
{
    put_bits(out, layout->colour_planes, 2);
    put_bits(out, layout->shift_x, 1);
    put_bits(out, layout->shift_y, 1);
    put_bits(out, layout->clamps, 1);
    put_bits(out, layout->alpha, 3);
    put_bits(out, layout->alpha_top, 8);
    put_bits(out, layout->margin_x, 4);
    put_bits(out, layout->margin_y, 4);
    for (size_t plane = 0; plane < layout->colour_planes; plane++)
        for (size_t channel = 0; channel < 3; channel++)
            put_bits(out, (uint16_t)layout->matrix[channel][plane], 16);
    const size_t transformed = layout->colour_planes + (layout->alpha == KEI_ALPHA_TRANSFORMED);
    for (size_t plane = 0; plane < transformed; plane++)
        for (size_t i = 0; i < KEI_DCT_AREA; i++)
            put_difference(out, layout->steps[plane][i] - (i ? layout->steps[plane][i - 1] : 0));
}

static uint32_t count_used(const uint8_t *lengths, uint32_t count)
{
    while (count > 0 && lengths[count - 1] == 0)
        count--;
    return count;
}

static void put_lengths(bit_writer *out, const uint8_t lengths[KEI_SYMBOL_COUNT])
{
    const uint32_t last_row = (count_used(lengths, KEI_SYMBOL_COUNT) - 1) / KEI_CLASS_COUNT;
    int32_t start = 0;
    put_bits(out, last_row, 4);
    for (size_t row = 0; row <= last_row; row++, lengths += KEI_CLASS_COUNT) {
        const uint32_t count = count_used(lengths, KEI_CLASS_COUNT);
        int32_t last = start;
        put_number(out, count);
        for (size_t i = 0; i < count; i++) {
            const int32_t length = lengths[i] ? lengths[i] : KEI_CODE_LENGTH_LIMIT + 1;
            put_difference(out, length - last);
            start = i == 0 ? length : start;
            last = length;
        }
    }
}

static void put_codes(bit_writer *out, const kei_code_book *book, unsigned plane_count)
{
    put_number(out, book->count - 1);
    for (size_t i = 0; i < book->count; i++)
        put_lengths(out, book->codes[i].lengths);
    for (size_t first = 0, end = 1; first < (size_t)plane_count * KEI_CONTEXT_COUNT;
         first = end++) {
        while (end % KEI_CONTEXT_COUNT != 0 && book->map[end] == book->map[first])
            end++;
        put_bits(out, book->map[first], kei_bit_width(book->count - 1));
        put_number(out, (uint32_t)(end - first - 1));
    }
}

/* Blocks --------------------------------------------------------------------------------------- */

/* Replaces the first coefficient of each block by the error of its prediction. */
static void predict_means(writer *w, unsigned plane, uint32_t layer)
{
    const kei_plane_shape *shape = &w->planes->shapes[plane];
    const kei_edge_weights weights = kei_edge_weights_of(w->planes->layout.steps[plane]);
    for (uint32_t row = 0; row < shape->rows; row++) {
        kei_coefficients *blocks = kei_planes_row(w->planes, plane, layer, row);
        for (uint32_t column = 0; column < shape->columns; column++) {
            int16_t *block = blocks[column];
            const kei_block_neighbours near =
                kei_block_neighbours_of(w->traces[plane], column, row);
            const kei_slopes slopes =
                kei_slopes_of(&weights, block[1], block[5], block[2], block[3]);
            const int32_t predicted = kei_predict_mean(&near, &slopes);
            const int32_t mean = block[0] == KEI_ANY_MEAN ? predicted : block[0];
            kei_trace_edges(&w->traces[plane][column], mean, &slopes);
            block[0] = (int16_t)(mean - predicted);
        }
    }
}

/* A bit for each place that has a token. A zero gets one where a run would be too long. */
KEI_SPECIALISED uint64_t find_tokens(const kei_coefficients block)
{
    uint64_t tokens = 0;
    for (size_t i = 0; i < KEI_DCT_AREA; i += 4) {
        const uint64_t low_bits = 0x7fff7fff7fff7fff;
        uint64_t four;
        memcpy(&four, block + i, sizeof four);
        const uint64_t nonzero = (((four & low_bits) + low_bits) | four) & ~low_bits;
        tokens |= (nonzero * 0x0000200040008001 >> 60) << i;
    }
    for (unsigned place = 0; place + KEI_LONGEST_RUN + 1 < KEI_DCT_AREA && tokens >> place;) {
        const uint64_t near = tokens >> place & 0xffff;
        if (near == 0)
            tokens |= (uint64_t)1 << (place + KEI_LONGEST_RUN);
        place += near ? kei_bit_width((uint32_t)near) : KEI_LONGEST_RUN + 1;
    }
    return tokens;
}

/* Counts a symbol where there is no `out`. */
KEI_SPECIALISED void put_symbol(writer *w, bit_writer *out, size_t context, unsigned symbol,
                                uint64_t extra, unsigned extra_bits)
{
    if (out) {
        const kei_huffman_code *code = &w->book.codes[w->book.map[context]];
        const unsigned length = code->lengths[symbol];
        put_bits(out, code->words[symbol] | extra << length, length + extra_bits);
    } else {
        w->histograms[context].total++;
        w->histograms[context].counts[symbol]++;
    }
}

KEI_SPECIALISED kei_block_trace put_block(writer *w, bit_writer *out, size_t contexts,
                                          const kei_block_neighbours *near,
                                          const kei_coefficients block)
{
    uint64_t tokens = find_tokens(block);
    const unsigned count = (unsigned)__builtin_popcountll(tokens);
    kei_block_trace trace = { .count = (uint8_t)count };
    put_symbol(w, out, contexts + kei_count_context(near), count, 0, 0);

    unsigned last = near->left->first_class;
    unsigned size_zone = kei_size_zones[last + near->above->first_class];
    unsigned context = kei_token_context(kei_count_zones[count], size_zone, 0);
    unsigned place = 0;
    for (unsigned left = count; left > 0; left--, tokens &= tokens - 1) {
        const unsigned at = (unsigned)__builtin_ctzll(tokens);
        const unsigned magnitude = (unsigned)abs(block[at]);
        const unsigned before_last = last;
        last = w->classes[KEI_MIN(magnitude, CLASS_TABLE_SIZE - 1u)];
        put_symbol(w, out, contexts + context, (at - place) * KEI_CLASS_COUNT + last,
                   2 * (magnitude - kei_class_bases[last]) + (block[at] < 0), kei_class_bits[last]);
        if (left == count)
            trace.first_class = (uint8_t)last;
        context = kei_token_context(kei_count_zones[left - 1], size_zone,
                                    kei_place_zones[(place + 1) % KEI_DCT_AREA]);
        size_zone = kei_size_zones[last + before_last];
        place = at + 1;
    }
    return trace;
}

KEI_SPECIALISED void put_row(writer *w, bit_writer *out, unsigned plane, uint32_t layer,
                             uint32_t row)
{
    kei_coefficients *blocks = kei_planes_row(w->planes, plane, layer, row);
    kei_block_trace *traces = w->traces[plane];
    for (uint32_t column = 0; column < w->planes->shapes[plane].columns; column++) {
        const kei_block_neighbours near = kei_block_neighbours_of(traces, column, row);
        traces[column] =
            put_block(w, out, (size_t)plane * KEI_CONTEXT_COUNT, &near, blocks[column]);
    }
}

/* Planes have contexts of their own, so they are counted side by side. */
static void count_plane(void *context, size_t index)
{
    writer *w = context;
    const unsigned plane = (unsigned)index;
    for (uint32_t layer = 0; layer < w->planes->layer_count; layer++) {
        if (!w->planes->shapes[plane].is_predicted)
            predict_means(w, plane, layer);
        for (uint32_t row = 0; row < w->planes->shapes[plane].rows; row++)
            put_row(w, NULL, plane, layer, row);
    }
}

static void put_strip(writer *w, uint32_t layer, uint32_t strip)
{
    bit_writer out = w->out; /* a copy stays in registers */
    for (unsigned plane = 0; plane < kei_plane_count(&w->planes->layout); plane++) {
        const kei_plane_shape *shape = &w->planes->shapes[plane];
        const uint32_t end = KEI_MIN((strip + 1) * shape->strip_rows, shape->rows);
        for (uint32_t row = strip * shape->strip_rows; row < end; row++)
            put_row(w, &out, plane, layer, row);
    }
    w->out = out;
}

/* The whole ------------------------------------------------------------------------------------ */

/* A count's symbol is taken for a token's, which errs on the safe side. */
static size_t size_limit(const writer *w, size_t context_count)
{
    uint64_t bits = 0;
    for (size_t context = 0; context < context_count; context++) {
        const kei_histogram *histogram = &w->histograms[context];
        const uint8_t *lengths = w->book.codes[w->book.map[context]].lengths;
        for (size_t symbol = 0; symbol < KEI_SYMBOL_COUNT && histogram->total > 0; symbol++)
            bits += (uint64_t)histogram->counts[symbol] *
                    (lengths[symbol] + kei_class_bits[symbol % KEI_CLASS_COUNT]);
    }
    return LARGEST_PREAMBLE + bits / 8;
}

ke_bytes kei_write_planes(const kei_planes *planes)
{
    const unsigned plane_count = kei_plane_count(&planes->layout);
    const size_t context_count = (size_t)plane_count * KEI_CONTEXT_COUNT;
    writer *w = KEI_NEW(planes->arena, writer, 1);
    w->planes = planes;
    w->histograms = KEI_NEW(planes->arena, kei_histogram, context_count);
    for (size_t plane = 0; plane < plane_count; plane++)
        w->traces[plane] = KEI_NEW(planes->arena, kei_block_trace, planes->shapes[plane].columns);
    for (unsigned class = 0; class < KEI_CLASS_COUNT; class ++)
        memset(w->classes + kei_class_bases[class], (int)class,
               CLASS_TABLE_SIZE - kei_class_bases[class]);

    ke_job_parallel(planes->job, plane_count, count_plane, w);
    kei_choose_codes(planes->arena, w->histograms, context_count, &w->book);

    uint8_t *start = kei_arena_alloc(planes->arena, size_limit(w, context_count), 1);
    w->out.next = start;
    put_layout(&w->out, &planes->layout);
    put_codes(&w->out, &w->book, plane_count);
    const kei_plane_shape *first = &planes->shapes[0];
    for (uint32_t layer = 0; layer < planes->layer_count; layer++)
        for (uint32_t strip = 0; strip * first->strip_rows < first->rows; strip++)
            put_strip(w, layer, strip);
    return (ke_bytes){ start, (size_t)(w->out.next - start) + (w->out.count > 0) };
}
