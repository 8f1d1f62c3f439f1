/* PNG, with every checksum checked. Chunks about gamma and colour profiles are ignored.
 *
 * ISA-L inflates as fast as libdeflate, but in pieces: rows are unfiltered while they are still in
 * the cache, and another core can encode the top of an image before the bottom is decoded. */
#include "cookers/texture/pixels.h"
#include "cookers/texture/read/format.h"
#include "cookers/texture/read/unfilter.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

enum {
    SIGNATURE_SIZE = 8,
    HEADER_SIZE = 13,
    BAND_SIZE = 256 << 10,
};

enum {
    GREY = 0,
    RGB = 2,
    INDEXED = 3,
    GREY_ALPHA = 4,
    RGBA = 6,
};

typedef struct chunk {
    const uint8_t *type; /* the data and the checksum follow it */
    ke_bytes data;
} chunk;

typedef struct png {
    kei_image_header header;
    unsigned depth;
    unsigned colour_type;
    unsigned channels;
    bool interlaced;
    ke_bytes palette;
    ke_bytes transparency;
} png;

/* The pixels of one pass are `dx` and `dy` apart, from (x, y). */
typedef struct pass {
    uint8_t x, y, dx, dy;
} pass;

typedef struct decoder {
    png png;
    kei_image_sink *sink;
    kei_reader chunks;
    struct inflate_state inflater;
    uint8_t colours[256][4]; /* for indexed pixels, and grey ones of up to 8 bits */
    size_t colour_count;
    uint8_t *band;
    uint8_t *rows[2];
    uint8_t *pass_row;
} decoder;

/* Chunks --------------------------------------------------------------------------------------- */

static kei_reader chunks_of(ke_bytes file)
{
    kei_reader in = kei_reader_from(file);
    kei_read_bytes(&in, SIGNATURE_SIZE);
    return in;
}

static bool next_chunk(kei_reader *in, chunk *out)
{
    out->data.size = kei_read_be32(in);
    out->type = kei_read_bytes(in, 4);
    out->data.data = kei_read_bytes(in, out->data.size);
    return kei_read_bytes(in, 4) != NULL;
}

static bool is(const chunk *it, const char *type)
{
    return memcmp(it->type, type, 4) == 0;
}

static bool is_intact(const chunk *it)
{
    const uint32_t stored = kei_load_be32(it->data.data + it->data.size);
    return crc32_gzip_refl(0, it->type, 4 + it->data.size) == stored;
}

static ke_status parse_header(const chunk *it, png *out, ke_error *err)
{
    static const uint8_t channels[] = {
        [GREY] = 1, [RGB] = 3, [INDEXED] = 1, [GREY_ALPHA] = 2, [RGBA] = 4
    };
    if (is(it, "CgBI"))
        return kei_fail(err, KE_ERR_UNSUPPORTED, "Xcode has repacked it; use the original");
    if (!is(it, "IHDR") || it->data.size != HEADER_SIZE || !is_intact(it))
        return kei_fail(err, KE_ERR_CORRUPT, "the header is missing or fails its checksum");

    const uint8_t *fields = it->data.data;
    const unsigned depth = fields[8];
    const unsigned type = fields[9];
    const unsigned least = type == GREY || type == INDEXED ? 1 : 8;
    const unsigned most = type == INDEXED ? 8 : 16;
    if (type > RGBA || channels[type] == 0 || depth < least || depth > most || depth & (depth - 1))
        return kei_fail(err, KE_ERR_CORRUPT, "there is no colour type %u of %u bits", type, depth);
    if (fields[10] != 0 || fields[11] != 0 || fields[12] > 1)
        return kei_fail(err, KE_ERR_CORRUPT, "unknown compression, filtering or interlacing");

    *out = (png){
        .header = { .width = kei_load_be32(fields),
                    .height = kei_load_be32(fields + 4),
                    .type = depth == 16 ? KEI_RGBA16 : KEI_RGBA8,
                    .grey = type == GREY || type == GREY_ALPHA,
                    .orientation = 1 },
        .depth = depth,
        .colour_type = type,
        .channels = channels[type],
        .interlaced = fields[12] == 1,
    };
    return KE_OK;
}

/* The checksums of the image data are left until it is read. */
static ke_status parse(ke_bytes file, png *out, ke_error *err)
{
    kei_reader in = chunks_of(file);
    chunk it;
    if (!next_chunk(&in, &it))
        return kei_fail_cut(err);
    const ke_status status = parse_header(&it, out, err);
    if (status != KE_OK || KEI_MAX(out->header.width, out->header.height) > KEI_IMAGE_SIDE_LIMIT)
        return status;

    while (next_chunk(&in, &it)) {
        const size_t offset = (size_t)(it.type - file.data) - 4;
        if (is(&it, "IDAT"))
            continue;
        if (!is_intact(&it))
            return kei_fail(err, KE_ERR_CORRUPT, "the chunk at byte %zu fails its checksum",
                            offset);
        if (is(&it, "IEND"))
            return KE_OK;
        if (is(&it, "PLTE"))
            out->palette = it.data;
        else if (is(&it, "tRNS"))
            out->transparency = it.data;
        else if (is(&it, "eXIf"))
            out->header.orientation = kei_exif_orientation(it.data);
        else if (is(&it, "acTL"))
            out->header.animated = true;
        else if (!(it.type[0] & 0x20))
            return kei_fail(err, KE_ERR_UNSUPPORTED, "unknown critical chunk at byte %zu", offset);
    }
    return kei_fail_cut(err);
}

/* The compressed stream ------------------------------------------------------------------------ */

/* Hands the inflater the next chunk of image data. Gives KE_ERR_NOT_FOUND after the last. */
static ke_status feed(decoder *d, ke_error *err)
{
    chunk it;
    while (next_chunk(&d->chunks, &it) && !is(&it, "IEND")) {
        if (!is(&it, "IDAT"))
            continue;
        if (!is_intact(&it))
            return kei_fail(err, KE_ERR_CORRUPT, "the image data fails its checksum");
        d->inflater.next_in = (uint8_t *)it.data.data;
        d->inflater.avail_in = (uint32_t)it.data.size;
        return KE_OK;
    }
    d->chunks.failed = true;
    return KE_ERR_NOT_FOUND;
}

/* Fills the band with `size` bytes, or fewer where the stream ends. */
static ke_status inflate_band(decoder *d, size_t size, ke_error *err)
{
    struct inflate_state *z = &d->inflater;
    z->next_out = d->band;
    z->avail_out = (uint32_t)size;
    while (z->block_state != ISAL_BLOCK_FINISH) {
        if (isal_inflate(z) != ISAL_DECOMP_OK)
            return kei_fail(err, KE_ERR_CORRUPT, "the image data does not decompress");
        if (z->avail_out == 0 || z->block_state == ISAL_BLOCK_FINISH)
            break;
        const ke_status status = z->avail_in == 0 ? feed(d, err) : KE_OK;
        if (status == KE_ERR_NOT_FOUND)
            return kei_fail(err, KE_ERR_CORRUPT, "the image data is cut short");
        if (status != KE_OK)
            return status;
    }
    return KE_OK;
}

/* Reaches the checksums that follow the last row. Some writers leave a little data to spare. */
static ke_status finish_stream(decoder *d, ke_error *err)
{
    ke_status status = inflate_band(d, BAND_SIZE, err);
    if (status == KE_OK && d->inflater.block_state != ISAL_BLOCK_FINISH)
        return kei_fail(err, KE_ERR_CORRUPT, "there is more image data than the header allows");
    while (status == KE_OK)
        status = feed(d, err);
    return status == KE_ERR_NOT_FOUND ? KE_OK : status;
}

/* Samples to pixels ---------------------------------------------------------------------------- */

static void list_colours(decoder *d)
{
    const png *p = &d->png;
    if (p->colour_type == INDEXED) {
        d->colour_count = KEI_MIN(p->palette.size / 3, KEI_COUNT(d->colours));
        for (size_t i = 0; i < d->colour_count; i++) {
            memcpy(d->colours[i], p->palette.data + 3 * i, 3);
            d->colours[i][3] = i < p->transparency.size ? p->transparency.data[i] : 255;
        }
    } else if (p->colour_type == GREY && p->depth <= 8) {
        const unsigned white = (1u << p->depth) - 1;
        d->colour_count = white + 1;
        for (unsigned i = 0; i <= white; i++) {
            memset(d->colours[i], (int)(i * 255 / white), 3);
            d->colours[i][3] = 255;
        }
        if (p->transparency.size == 2)
            d->colours[p->transparency.data[1] & white][3] = 0;
    }
}

static bool expand_indices(const decoder *d, const uint8_t *row, size_t count, uint8_t *out)
{
    const unsigned depth = d->png.depth;
    unsigned highest = 0;
    for (size_t i = 0; i < count; i++) {
        const unsigned index = depth == 8 ? row[i] : kei_packed_sample(row, i, depth);
        highest = KEI_MAX(highest, index);
        memcpy(out + 4 * i, d->colours[index], 4);
    }
    return highest < d->colour_count;
}

static void expand_rgb8(const uint8_t *row, size_t count, uint8_t *out)
{
    const uint8_t opaque_bytes[4] = { 0, 0, 0, 255 };
    uint32_t opaque;
    memcpy(&opaque, opaque_bytes, 4);
    for (size_t i = 0; i < count; i++) {
        uint32_t pixel;
        memcpy(&pixel, row + 3 * i, 4);
        pixel |= opaque;
        memcpy(out + 4 * i, &pixel, 4);
    }
}

/* Grey or RGB of 8 or 16 bits, with alpha, a transparent colour, or neither. */
static void expand_samples(const png *p, const uint8_t *row, size_t count, uint8_t *out)
{
    const size_t size = p->depth / 8;
    const size_t colours = p->header.grey ? 1 : 3;
    const bool has_alpha = p->channels > colours;
    const bool has_key = !has_alpha && p->transparency.size == 2 * colours;

    for (size_t i = 0; i < count; i++, row += p->channels * size) {
        uint16_t pixel[4];
        bool is_key = has_key;
        for (size_t c = 0; c < 3; c++) {
            const size_t from = colours == 1 ? 0 : c;
            pixel[c] = size == 2 ? kei_load_be16(row + 2 * from) : row[from];
            is_key = is_key && pixel[c] == kei_load_be16(p->transparency.data + 2 * from);
        }
        pixel[3] = is_key ? 0 : UINT16_MAX;
        if (has_alpha)
            pixel[3] = size == 2 ? kei_load_be16(row + 2 * colours) : row[colours];

        if (size == 2)
            memcpy(out + 8 * i, pixel, sizeof pixel);
        for (size_t c = 0; c < 4 && size == 1; c++)
            out[4 * i + c] = (uint8_t)pixel[c];
    }
}

static bool expand(const decoder *d, const uint8_t *row, size_t count, uint8_t *out)
{
    const png *p = &d->png;
    if (p->channels == 1 && p->depth <= 8)
        return expand_indices(d, row, count, out);
    if (p->depth == 8 && p->colour_type == RGBA)
        memcpy(out, row, 4 * count);
    else if (p->depth == 8 && p->colour_type == RGB && p->transparency.size == 0)
        expand_rgb8(row, count, out);
    else
        expand_samples(p, row, count, out);
    return true;
}

static bool put_row(decoder *d, const pass *it, uint32_t y, const uint8_t *row, size_t count)
{
    kei_image_sink *sink = d->sink;
    if (!d->png.interlaced) {
        if (!expand(d, row, count, kei_sink_row(sink, y)))
            return false;
        kei_sink_commit(sink, y);
        return true;
    }

    if (!expand(d, row, count, d->pass_row))
        return false;
    if (sink->image.type != d->png.header.type)
        kei_narrow_pixels(d->png.header.type, d->pass_row, count, d->pass_row);
    const size_t size = kei_pixel_size(sink->image.type);
    uint8_t *out = kei_image_row(&sink->image, y);
    for (size_t i = 0; i < count; i++)
        memcpy(out + (it->x + i * it->dx) * size, d->pass_row + i * size, size);
    return true;
}

/* Rows ----------------------------------------------------------------------------------------- */

static size_t row_size(const png *p, size_t count)
{
    return (count * p->channels * p->depth + 7) / 8;
}

static ke_status read_pass(decoder *d, const pass *it, ke_error *err)
{
    const size_t width = (d->png.header.width + it->dx - 1u - it->x) / it->dx;
    const size_t height = (d->png.header.height + it->dy - 1u - it->y) / it->dy;
    const size_t size = row_size(&d->png, width);
    const size_t band_rows = BAND_SIZE / (1 + size);
    memset(d->rows[1], 0, size);

    for (size_t i = 0; i < height && width > 0; i++) {
        if (i % band_rows == 0) {
            const size_t wanted = KEI_MIN(band_rows, height - i) * (1 + size);
            const ke_status status = inflate_band(d, wanted, err);
            if (status != KE_OK)
                return status;
            if (d->inflater.avail_out != 0)
                return kei_fail(err, KE_ERR_CORRUPT, "the image data ends before the last row");
        }
        uint8_t *row = d->rows[i % 2];
        if (!kei_unfilter(d->band + i % band_rows * (1 + size), d->rows[1 - i % 2], size,
                          row_size(&d->png, 1), row))
            return kei_fail(err, KE_ERR_CORRUPT, "a row has an unknown filter");
        if (!put_row(d, it, (uint32_t)(it->y + i * it->dy), row, width))
            return kei_fail(err, KE_ERR_CORRUPT, "a pixel's colour is not in the palette");
    }
    return KE_OK;
}

static ke_status read_png(ke_bytes file, kei_image_sink *sink, ke_error *err)
{
    static const pass whole = { 0, 0, 1, 1 };
    static const pass adam7[] = { { 0, 0, 8, 8 }, { 4, 0, 8, 8 }, { 0, 4, 4, 8 }, { 2, 0, 4, 4 },
                                  { 0, 2, 2, 4 }, { 1, 0, 2, 2 }, { 0, 1, 1, 2 } };
    decoder *d = KEI_NEW(&sink->scratch, decoder, 1);
    if (!d)
        return kei_fail_memory(err);
    ke_status status = parse(file, &d->png, err);
    if (status != KE_OK)
        return status;

    const size_t width = d->png.header.width;
    d->sink = sink;
    d->chunks = chunks_of(file);
    d->band = kei_arena_alloc(&sink->scratch, BAND_SIZE + KEI_UNFILTER_SLACK, 1);
    d->pass_row = kei_arena_alloc(&sink->scratch, width, kei_pixel_size(d->png.header.type));
    for (size_t i = 0; i < 2; i++)
        d->rows[i] =
            kei_arena_alloc(&sink->scratch, row_size(&d->png, width) + KEI_UNFILTER_SLACK, 1);
    if (sink->scratch.failed)
        return kei_fail_memory(err);
    list_colours(d);
    isal_inflate_init(&d->inflater);
    d->inflater.crc_flag = ISAL_ZLIB;

    if (!d->png.interlaced)
        status = read_pass(d, &whole, err);
    for (size_t i = 0; i < KEI_COUNT(adam7) && d->png.interlaced && status == KE_OK; i++)
        status = read_pass(d, &adam7[i], err);
    return status == KE_OK ? finish_stream(d, err) : status;
}

static ke_status probe_png(ke_bytes file, kei_image_header *header, ke_error *err)
{
    png parsed;
    const ke_status status = parse(file, &parsed, err);
    if (status == KE_OK)
        *header = parsed.header;
    return status;
}

const kei_image_format kei_png_format = { probe_png, read_png };
