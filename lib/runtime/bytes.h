/* Loads and stores at any alignment, little-endian unless they say "big", and a cursor that knows
 * what remains. */
#ifndef KE_RUNTIME_BYTES_H
#define KE_RUNTIME_BYTES_H

#include <ke/core.h>

#include <string.h>

#define KEI_COUNT(array) (sizeof(array) / sizeof *(array))
#define KEI_MIN(a, b) ((a) < (b) ? (a) : (b))
#define KEI_MAX(a, b) ((a) > (b) ? (a) : (b))

/* For inner loops: a function that is compiled anew for each caller, and a loop written out. */
#ifdef __GNUC__
#define KEI_SPECIALISED static inline __attribute__((always_inline))
#define KEI_UNROLLED _Pragma("GCC unroll 4")
#else
#define KEI_SPECIALISED static inline
#define KEI_UNROLLED
#endif

static inline uint16_t kei_load_u16(const uint8_t *at)
{
    return (uint16_t)(at[0] | at[1] << 8);
}

static inline uint32_t kei_load_u32(const uint8_t *at)
{
    return at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

static inline uint64_t kei_load_u64(const uint8_t *at)
{
    return kei_load_u32(at) | (uint64_t)kei_load_u32(at + 4) << 32;
}

static inline uint16_t kei_load_u16_big(const uint8_t *at)
{
    return (uint16_t)(at[0] << 8 | at[1]);
}

static inline uint32_t kei_load_u32_big(const uint8_t *at)
{
    return (uint32_t)at[0] << 24 | (uint32_t)at[1] << 16 | (uint32_t)at[2] << 8 | at[3];
}

static inline float kei_load_f32(const uint8_t *at)
{
    const uint32_t bits = kei_load_u32(at);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline void kei_store_u16(uint8_t *at, uint16_t value)
{
    at[0] = (uint8_t)value;
    at[1] = (uint8_t)(value >> 8);
}

static inline void kei_store_u32(uint8_t *at, uint32_t value)
{
    kei_store_u16(at, (uint16_t)value);
    kei_store_u16(at + 2, (uint16_t)(value >> 16));
}

static inline void kei_store_f32(uint8_t *at, float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    kei_store_u32(at, bits);
}

static inline void kei_store_u64(uint8_t *at, uint64_t value)
{
    kei_store_u32(at, (uint32_t)value);
    kei_store_u32(at + 4, (uint32_t)(value >> 32));
}

static inline void kei_store_u32_big(uint8_t *at, uint32_t value)
{
    for (int i = 0; i < 4; i++)
        at[i] = (uint8_t)(value >> (24 - 8 * i));
}

static inline char kei_ascii_lower(char c)
{
    return c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c;
}

/* Its value, in either case; -1 for any other character. */
static inline int kei_hex_digit(char c)
{
    if (c >= '0' && c <= '9')
        return c - '0';
    const char letter = kei_ascii_lower(c);
    return letter >= 'a' && letter <= 'f' ? letter - 'a' + 10 : -1;
}

/* Writes two lower-case digits for each byte, and a zero. */
static inline void kei_hex_spell(char *text, const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        *text++ = "0123456789abcdef"[bytes[i] >> 4];
        *text++ = "0123456789abcdef"[bytes[i] & 15];
    }
    *text = '\0';
}

static inline bool kei_bytes_start_with(ke_bytes bytes, const char *magic)
{
    return bytes.size >= strlen(magic) && memcmp(bytes.data, magic, strlen(magic)) == 0;
}

static inline ke_bytes kei_bytes_after(ke_bytes bytes, size_t offset)
{
    return offset ? (ke_bytes){ bytes.data + offset, bytes.size - offset } : bytes;
}

/* Whether `size` bytes at `offset` lie within `total`, with no sum that could overflow. */
static inline bool kei_range_fits(uint64_t offset, uint64_t size, uint64_t total)
{
    return offset <= total && size <= total - offset;
}

/* A read past the end gives zeros and sets `failed`, so a parser checks once, at the end. */
typedef struct kei_reader {
    const uint8_t *at;
    size_t left;
    bool failed;
} kei_reader;

static inline kei_reader kei_reader_from(ke_bytes bytes)
{
    return (kei_reader){ .at = bytes.data, .left = bytes.size };
}

/* The next `size` bytes, or NULL. */
static inline const uint8_t *kei_read_bytes(kei_reader *in, size_t size)
{
    if (in->failed || size > in->left) {
        in->failed = true;
        in->left = 0;
        return NULL;
    }
    const uint8_t *start = in->at;
    if (size > 0)
        in->at += size;
    in->left -= size;
    return start;
}

static inline uint8_t kei_read_u8(kei_reader *in)
{
    const uint8_t *at = kei_read_bytes(in, 1);
    return at ? *at : 0;
}

static inline uint16_t kei_read_u16(kei_reader *in)
{
    const uint8_t *at = kei_read_bytes(in, 2);
    return at ? kei_load_u16(at) : 0;
}

static inline uint32_t kei_read_u32(kei_reader *in)
{
    const uint8_t *at = kei_read_bytes(in, 4);
    return at ? kei_load_u32(at) : 0;
}

static inline uint64_t kei_read_u64(kei_reader *in)
{
    const uint8_t *at = kei_read_bytes(in, 8);
    return at ? kei_load_u64(at) : 0;
}

static inline uint16_t kei_read_u16_big(kei_reader *in)
{
    const uint8_t *at = kei_read_bytes(in, 2);
    return at ? kei_load_u16_big(at) : 0;
}

static inline uint32_t kei_read_u32_big(kei_reader *in)
{
    const uint8_t *at = kei_read_bytes(in, 4);
    return at ? kei_load_u32_big(at) : 0;
}

#endif
