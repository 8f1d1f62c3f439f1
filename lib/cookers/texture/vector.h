/* The 128-bit vectors of the pixel kernels, which are written once over these types.
 *
 * SSE2 and NEON are part of every x86-64 and AArch64 processor, so nothing is chosen at run time.
 * Elsewhere, or with KE_PLAIN_VECTORS, each primitive is a loop that gives the same bits. */
#ifndef KE_COOKERS_TEXTURE_VECTOR_H
#define KE_COOKERS_TEXTURE_VECTOR_H

#include <stdint.h>
#include <string.h>

#if defined(__SSE2__) && !defined(KE_PLAIN_VECTORS)
#define KEI_SSE2 1
#include <emmintrin.h>
#elif defined(__aarch64__) && !defined(KE_PLAIN_VECTORS)
#define KEI_NEON 1
#include <arm_neon.h>
#endif

typedef float kei_f32x4 __attribute__((vector_size(16)));
typedef int32_t kei_i32x4 __attribute__((vector_size(16)));
typedef uint32_t kei_u32x4 __attribute__((vector_size(16)));
typedef int16_t kei_i16x8 __attribute__((vector_size(16)));
typedef uint8_t kei_u8x16 __attribute__((vector_size(16)));

/* Eight bytes, one to a lane. */
static inline kei_i16x8 kei_load_widened(const uint8_t *bytes)
{
#if defined(KEI_SSE2)
    const __m128i loaded = _mm_loadl_epi64((const __m128i *)(const void *)bytes);
    return (kei_i16x8)_mm_unpacklo_epi8(loaded, _mm_setzero_si128());
#elif defined(KEI_NEON)
    return (kei_i16x8)vmovl_u8(vld1_u8(bytes));
#else
    kei_i16x8 lanes = { 0 };
    for (int i = 0; i < 8; i++)
        lanes[i] = bytes[i];
    return lanes;
#endif
}

/* Each lane must hold 0 to 255. */
static inline void kei_store_narrowed(uint8_t *bytes, kei_i16x8 lanes)
{
#if defined(KEI_SSE2)
    _mm_storel_epi64((__m128i *)(void *)bytes, _mm_packus_epi16((__m128i)lanes, (__m128i)lanes));
#elif defined(KEI_NEON)
    vst1_u8(bytes, vmovn_u16((uint16x8_t)lanes));
#else
    for (int i = 0; i < 8; i++)
        bytes[i] = (uint8_t)lanes[i];
#endif
}

static inline kei_i16x8 kei_min_i16(kei_i16x8 a, kei_i16x8 b)
{
#if defined(KEI_SSE2)
    return (kei_i16x8)_mm_min_epi16((__m128i)a, (__m128i)b);
#elif defined(KEI_NEON)
    return vminq_s16(a, b);
#else
    return (a & (a < b)) | (b & (a >= b));
#endif
}

static inline kei_i16x8 kei_max_i16(kei_i16x8 a, kei_i16x8 b)
{
#if defined(KEI_SSE2)
    return (kei_i16x8)_mm_max_epi16((__m128i)a, (__m128i)b);
#elif defined(KEI_NEON)
    return vmaxq_s16(a, b);
#else
    return (a & (a > b)) | (b & (a <= b));
#endif
}

/* `a` where `mask` is set, else `b`. */
static inline kei_f32x4 kei_pick(kei_i32x4 mask, kei_f32x4 a, kei_f32x4 b)
{
    return (kei_f32x4)(((kei_i32x4)a & mask) | ((kei_i32x4)b & ~mask));
}

/* Into 0..1. */
static inline kei_f32x4 kei_saturate(kei_f32x4 value)
{
    const kei_f32x4 zero = { 0, 0, 0, 0 };
    const kei_f32x4 one = { 1, 1, 1, 1 };
#if defined(KEI_SSE2)
    return _mm_min_ps(_mm_max_ps(value, zero), one);
#else
    value = kei_pick(value > zero, value, zero);
    return kei_pick(value < one, value, one);
#endif
}

/* To the nearest whole number, ties to even, so that a chain of mips does not drift upwards. Each
 * lane must hold 0 to 2^22. */
static inline kei_i32x4 kei_round(kei_f32x4 value)
{
    return (kei_i32x4)(value + 0x1p23f) & 0x7fffff;
}

#endif
