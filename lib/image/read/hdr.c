/* Radiance HDR: a header of text, then rows of a shared exponent, plain or run-length encoded. */
#include "image/half.h"
#include "image/read/format.h"

#include <math.h>
#include <stdlib.h>

enum {
    LINE_LIMIT = 128,
    EXPONENT_BIAS = 128 + 8,
};

typedef struct hdr {
    uint32_t width;
    uint32_t height;
    bool bottom_up;
    kei_reader rows;
} hdr;

/* The start of a longer line is enough. */
static void read_line(kei_reader *in, char line[LINE_LIMIT])
{
    size_t length = 0;
    for (uint8_t c = kei_read_u8(in); c != '\n' && !in->failed; c = kei_read_u8(in))
        if (c != '\r' && length < LINE_LIMIT - 1)
            line[length++] = (char)c;
    line[length] = '\0';
}

static uint32_t parse_extent(const char *text, char **end)
{
    const unsigned long value = strtoul(text, end, 10);
    return (uint32_t)KEI_MIN(value, UINT32_MAX);
}

static ke_status parse(ke_bytes file, hdr *out, ke_error *err)
{
    char line[LINE_LIMIT] = "";
    *out = (hdr){ .rows = kei_reader_from(file) };
    do {
        read_line(&out->rows, line);
        if (strncmp(line, "FORMAT=", 7) == 0 && !strstr(line, "rle_rgbe"))
            return kei_fail(err, KE_ERR_UNSUPPORTED, "its pixels are not RGBE");
    } while (line[0] != '\0');
    read_line(&out->rows, line);
    if (out->rows.failed)
        return kei_fail_cut(err);

    char *rest = line;
    out->bottom_up = strncmp(line, "+Y ", 3) == 0;
    if (out->bottom_up || strncmp(line, "-Y ", 3) == 0)
        out->height = parse_extent(line + 3, &rest);
    if (strncmp(rest, " +X ", 4) != 0)
        return kei_fail(err, KE_ERR_UNSUPPORTED, "its rows do not run from left to right");
    out->width = parse_extent(rest + 4, &rest);
    return KE_OK;
}

static bool read_channel(kei_reader *in, size_t width, uint8_t *out)
{
    for (size_t x = 0; x < width;) {
        const unsigned code = kei_read_u8(in);
        const bool is_run = code > 128;
        const size_t count = is_run ? code - 128 : code;
        const uint8_t *bytes = kei_read_bytes(in, is_run ? 1 : count);
        if (!bytes || count == 0 || count > width - x)
            return false;
        for (size_t i = 0; i < count; i++, x++)
            out[4 * x] = bytes[is_run ? 0 : i];
    }
    return true;
}

/* Whole pixels, of which (1, 1, 1, n) repeats the one before. */
static bool read_plain_row(kei_reader *in, size_t width, uint8_t *out)
{
    unsigned shift = 0;
    for (size_t x = 0; x < width;) {
        const uint8_t *pixel = kei_read_bytes(in, 4);
        if (!pixel)
            return false;
        if (x == 0 || memcmp(pixel, "\1\1\1", 3) != 0) {
            memcpy(out + 4 * x++, pixel, 4);
            shift = 0;
            continue;
        }
        const size_t count = (size_t)pixel[3] << shift;
        if (shift > 8 || count > width - x)
            return false;
        for (size_t i = 0; i < count; i++, x++)
            memcpy(out + 4 * x, out + 4 * (x - 1), 4);
        shift += 8;
    }
    return true;
}

static bool read_row(kei_reader *in, size_t width, uint8_t *out)
{
    if (width < 8 || in->left < 4 || in->at[0] != 2 || in->at[1] != 2 || in->at[2] >= 128)
        return read_plain_row(in, width, out);
    bool good = (kei_read_u32_big(in) & 0xffff) == width;
    for (int channel = 0; channel < 4 && good; channel++)
        good = read_channel(in, width, out + channel);
    return good;
}

static ke_status read_hdr(ke_bytes file, kei_image_sink *sink, ke_error *err)
{
    hdr h;
    const ke_status status = parse(file, &h, err);
    if (status != KE_OK)
        return status;
    uint8_t *rgbe = kei_arena_alloc(&sink->scratch, h.width, 4);
    if (!rgbe)
        return kei_fail_memory(err);
    float scales[256] = { 0 };
    for (int exponent = 1; exponent < 256; exponent++)
        scales[exponent] = ldexpf(1, exponent - EXPONENT_BIAS);

    for (uint32_t i = 0; i < h.height; i++) {
        if (!read_row(&h.rows, h.width, rgbe))
            return h.rows.failed ? kei_fail_cut(err)
                                 : kei_fail(err, KE_ERR_CORRUPT, "row %u has a wrong length", i);
        const uint32_t y = h.bottom_up ? h.height - 1 - i : i;
        uint16_t *row = (uint16_t *)(void *)kei_sink_row(sink, y);
        for (size_t at = 0; at < 4 * (size_t)h.width; at += 4) {
            for (size_t c = 0; c < 3; c++)
                row[at + c] = kei_sink_half(sink, (float)rgbe[at + c] * scales[rgbe[at + 3]]);
            row[at + 3] = KEI_HALF_ONE;
        }
        kei_sink_commit(sink, y);
    }
    return KE_OK;
}

static ke_status probe_hdr(ke_bytes file, kei_image_header *header, ke_error *err)
{
    hdr h;
    const ke_status status = parse(file, &h, err);
    header->width = h.width;
    header->height = h.height;
    header->type = KEI_RGBA16F;
    header->least_size = (uint64_t)h.height * 4; /* a row may be one pixel, repeated */
    return status;
}

const kei_image_format kei_hdr_format = { .probe = probe_hdr, .read = read_hdr };
