/* Each pixel depends on the one to its left, so a vector holds the bytes of one pixel, and what
 * counts is how few operations lie between one pixel and the next. Lanes past the pixel's last
 * byte hold nonsense, which the next store covers. */
#include "cookers/texture/read/unfilter.h"

#include "cookers/texture/vector.h"

enum {
    FILTER_NONE,
    FILTER_SUB,
    FILTER_UP,
    FILTER_AVERAGE,
    FILTER_PAETH,
};

/* Modulo 256, which leaves the high byte of each lane zero with no mask. */
static inline kei_i16x8 add_bytes(kei_i16x8 a, kei_i16x8 b)
{
    return (kei_i16x8)((kei_u8x16)a + (kei_u8x16)b);
}

static inline kei_i16x8 subtract_bytes(kei_i16x8 a, kei_i16x8 b)
{
    return (kei_i16x8)((kei_u8x16)a - (kei_u8x16)b);
}

static void undo_sub(const uint8_t *in, size_t size, size_t step, uint8_t *out)
{
    kei_i16x8 left = { 0 };
    for (size_t i = 0; i < size; i += step) {
        left = add_bytes(left, kei_load_widened(in + i));
        kei_store_narrowed(out + i, left);
    }
}

static void undo_up(const uint8_t *in, const uint8_t *above, size_t size, uint8_t *out)
{
    for (size_t i = 0; i < size; i += sizeof(kei_u8x16)) {
        kei_u8x16 sum;
        kei_u8x16 up;
        memcpy(&sum, in + i, sizeof sum);
        memcpy(&up, above + i, sizeof up);
        sum += up;
        memcpy(out + i, &sum, sizeof sum);
    }
}

static void undo_average(const uint8_t *in, const uint8_t *above, size_t size, size_t step,
                         uint8_t *out)
{
    kei_i16x8 left = { 0 };
    for (size_t i = 0; i < size; i += step) {
        left = add_bytes((left + kei_load_widened(above + i)) >> 1, kei_load_widened(in + i));
        kei_store_narrowed(out + i, left);
    }
}

/* Paeth picks the lower of `left` and `up` where 3 corner - left - up is at least the higher, the
 * higher where that is at most the lower, and else `corner`. Both hold only if all are equal. */
static void undo_paeth(const uint8_t *in, const uint8_t *above, size_t size, size_t step,
                       uint8_t *out)
{
    kei_i16x8 left = { 0 };
    kei_i16x8 corner = { 0 };
    for (size_t i = 0; i < size; i += step) {
        const kei_i16x8 up = kei_load_widened(above + i);
        const kei_i16x8 pivot = corner + corner + corner - up - left;
        const kei_i16x8 low = kei_min_i16(left, up);
        const kei_i16x8 high = kei_max_i16(left, up);
        const kei_i16x8 to_low = subtract_bytes(low, corner) & ~(high > pivot);
        const kei_i16x8 to_high = subtract_bytes(high, corner) & ~(pivot > low);

        left = add_bytes(add_bytes(kei_load_widened(in + i), corner), to_low | to_high);
        kei_store_narrowed(out + i, left);
        corner = up;
    }
}

bool kei_unfilter(const uint8_t *filtered, const uint8_t *above, size_t size, size_t step,
                  uint8_t *out)
{
    const uint8_t *in = filtered + 1;
    switch (filtered[0]) {
    case FILTER_NONE:
        memcpy(out, in, size);
        return true;
    case FILTER_SUB:
        undo_sub(in, size, step, out);
        return true;
    case FILTER_UP:
        undo_up(in, above, size, out);
        return true;
    case FILTER_AVERAGE:
        undo_average(in, above, size, step, out);
        return true;
    case FILTER_PAETH:
        undo_paeth(in, above, size, step, out);
        return true;
    default:
        return false;
    }
}
