/* What the cooker and the decoder must agree on to code planes of blocks: the layout, the tokens
 * and their contexts. formats/compact.md is the specification.
 *
 * A block is its count of tokens, and then that many pairs of a run of zeros and a value. Each has
 * a Huffman code chosen by context. That comes within a few percent of arithmetic coding, at one
 * table look-up for each value that is not zero. A token's context leaves out the token before it,
 * so that the decoder finds the next code while it is still reading this one. */
#ifndef KE_TRANSCODE_COMPACT_MODEL_H
#define KE_TRANSCODE_COMPACT_MODEL_H

#include "runtime/bytes.h"

enum {
    KEI_DCT_SIDE = 8,
    KEI_DCT_AREA = 64,
    KEI_PLANE_LIMIT = 4,

    KEI_MATRIX_ONE = 8192,
    KEI_STEP_ONE = 4,
    KEI_BYTE_CENTRE = 128, /* the sample that a coefficient of zero gives */
    KEI_HALF_CENTRE = 0x3c00,
    KEI_HALF_PEAK = 0x7bff,

    KEI_CODE_LIMIT = 64,
    KEI_CODE_LENGTH_LIMIT = 13,
    KEI_SYMBOL_COUNT = 256, /* a token's is 16 times its run, plus the class of its value */
    KEI_CLASS_COUNT = 16,
    KEI_LONGEST_RUN = 15,

    KEI_COUNT_ZONES = 12,
    KEI_PLACE_ZONES = 10,
    KEI_SIZE_ZONES = 5,
    KEI_CONTEXT_COUNT = KEI_COUNT_ZONES * (1 + KEI_SIZE_ZONES * KEI_PLACE_ZONES), /* of a plane */
};

typedef enum kei_alpha_coding {
    KEI_ALPHA_OPAQUE,
    KEI_ALPHA_TRANSFORMED, /* as colour is */
    KEI_ALPHA_PREDICTED,   /* pixel by pixel, so 0 and 1 stay what they are */
} kei_alpha_coding;

/* The planes are those of colour, and then any of alpha. */
typedef struct kei_plane_layout {
    unsigned colour_planes; /* 1 to 3 */
    unsigned shift_x;       /* 1 where the second and third have half the width */
    unsigned shift_y;
    unsigned margin_x; /* pixels at the left that are coded but not shown, as in a mirrored JPEG */
    unsigned margin_y;
    bool clamps; /* samples are clamped before the matrix, as JPEG's are */
    kei_alpha_coding alpha;
    unsigned alpha_top;                            /* the predicted level that means opaque */
    int16_t matrix[3][3];                          /* [channel][plane] */
    uint16_t steps[KEI_PLANE_LIMIT][KEI_DCT_AREA]; /* in the order of the scan */
} kei_plane_layout;

typedef struct kei_plane_shape {
    uint32_t width; /* with the margin */
    uint32_t height;
    uint32_t columns; /* of blocks */
    uint32_t rows;
    uint32_t strip_rows; /* the rows of blocks that it has in each strip */
    bool is_predicted;
} kei_plane_shape;

static inline unsigned kei_plane_count(const kei_plane_layout *layout)
{
    return layout->colour_planes + (layout->alpha != KEI_ALPHA_OPAQUE);
}

kei_plane_shape kei_plane_shape_of(const kei_plane_layout *layout, unsigned plane, uint32_t width,
                                   uint32_t height);

/* Tokens --------------------------------------------------------------------------------------- */

/* Where each coefficient of the scan lies: 8 times its horizontal frequency, plus its vertical. */
extern const uint8_t kei_scan_order[KEI_DCT_AREA];

/* The least magnitude of a class, and the bits that follow its code: a sign, then the excess. */
extern const uint16_t kei_class_bases[KEI_CLASS_COUNT];
extern const uint8_t kei_class_bits[KEI_CLASS_COUNT];

static inline unsigned kei_bit_width(uint32_t value)
{
    return value ? 32 - (unsigned)__builtin_clz(value) : 0;
}

/* A Huffman code is written from its highest bit, and all else from the lowest. */
static inline uint32_t kei_reverse_bits(uint32_t word, unsigned length)
{
    uint32_t reversed = 0;
    for (unsigned i = 0; i < length; i++)
        reversed = reversed << 1 | (word >> i & 1);
    return reversed;
}

/* Contexts ------------------------------------------------------------------------------------- */

extern const uint8_t kei_count_zones[KEI_DCT_AREA + 1];
extern const uint8_t kei_place_zones[KEI_DCT_AREA];
extern const uint8_t kei_size_zones[2 * KEI_CLASS_COUNT]; /* by the sum of the last two classes */

/* What a block leaves for its neighbours. */
typedef struct kei_block_trace {
    int32_t right; /* its mean value along that edge, in 256ths of the first step */
    int32_t bottom;
    uint8_t count;
    uint8_t first_class; /* of its first token, or 0 */
} kei_block_trace;

/* Each is the other where it lies outside the layer. The first block's are zero. */
typedef struct kei_block_neighbours {
    const kei_block_trace *left;
    const kei_block_trace *above;
    bool has_left;
    bool has_above;
} kei_block_neighbours;

/* `traces` has this row's blocks before `column`, and the last row's from there on. */
static inline kei_block_neighbours kei_block_neighbours_of(const kei_block_trace *traces,
                                                           uint32_t column, uint32_t row)
{
    static const kei_block_trace none = { 0 };
    const kei_block_trace *left = column > 0 ? &traces[column - 1] : NULL;
    const kei_block_trace *above = row > 0 ? &traces[column] : left ? left : &none;
    return (kei_block_neighbours){ left ? left : above, above, column > 0, row > 0 };
}

static inline unsigned kei_count_context(const kei_block_neighbours *near)
{
    return kei_count_zones[(near->left->count + near->above->count + 1) / 2];
}

static inline unsigned kei_token_context(unsigned count_zone, unsigned size_zone,
                                         unsigned place_zone)
{
    return KEI_COUNT_ZONES + (size_zone * KEI_PLACE_ZONES + place_zone) * KEI_COUNT_ZONES +
           count_zone;
}

/* Prediction ----------------------------------------------------------------------------------- */

/* How much the first two waves of each direction lift a block's edge, in 256ths of the first step
 * for each of their own steps. */
typedef struct kei_edge_weights {
    int32_t across[2];
    int32_t down[2];
} kei_edge_weights;

kei_edge_weights kei_edge_weights_of(const uint16_t steps[KEI_DCT_AREA]);

/* Those waves' part of the edges: odd at the left or top, and even at both sides. */
typedef struct kei_slopes {
    int64_t odd_across;
    int64_t even_across;
    int64_t odd_down;
    int64_t even_down;
} kei_slopes;

static inline kei_slopes kei_slopes_of(const kei_edge_weights *weights, int64_t across_1,
                                       int64_t across_2, int64_t down_1, int64_t down_2)
{
    return (kei_slopes){ across_1 * weights->across[0], across_2 * weights->across[1],
                         down_1 * weights->down[0], down_2 * weights->down[1] };
}

static inline int32_t kei_clamp_magnitude(int64_t value, int32_t limit)
{
    return (int32_t)KEI_MIN(KEI_MAX(value, -limit), limit);
}

/* The first coefficient that would best make a block meet its neighbours' edges. */
static inline int32_t kei_predict_mean(const kei_block_neighbours *near, const kei_slopes *own)
{
    const int64_t from_left = near->left->right - (own->even_across + own->odd_across);
    const int64_t from_above = near->above->bottom - (own->even_down + own->odd_down);
    if (!near->has_left && !near->has_above)
        return 0;
    const int64_t sum =
        (near->has_left ? from_left : from_above) + (near->has_above ? from_above : from_left);
    return kei_clamp_magnitude((sum + 256) >> 9, INT16_MAX / 2);
}

static inline void kei_trace_edges(kei_block_trace *trace, int32_t mean, const kei_slopes *own)
{
    trace->right = kei_clamp_magnitude(256 * mean + own->even_across - own->odd_across, 1 << 30);
    trace->bottom = kei_clamp_magnitude(256 * mean + own->even_down - own->odd_down, 1 << 30);
}

/* The median predictor of LOCO-I (Weinberger, Seroussi and Sapiro, 1996). */
static inline int kei_predict_level(int left, int above, int corner)
{
    const int low = KEI_MIN(left, above);
    const int high = KEI_MAX(left, above);
    const int plane = left + above - corner;
    return KEI_MIN(KEI_MAX(plane, low), high);
}

#endif
