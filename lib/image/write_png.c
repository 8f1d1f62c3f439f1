/* Writes PNG, for speed rather than size: one filter, and one quick pass of deflate. */
#include "image/image.h"

#include "build_config.h"
#include "runtime/bytes.h"
#include "runtime/error.h"

/* At levels 1 and 2, the bytes that ISA-L 2.30 writes depend on where its state lies in memory. */
enum {
    QUICK_LEVEL = 2,
    STEADY_LEVEL = 3
};

#ifdef KE_HAVE_ISAL

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

enum {
    CHUNK_PREFIX = 8, /* its length and its type */
    FRAMING = 128,    /* more than all but the image data takes */
    FILTER_UP = 2,
    COLOUR_RGBA = 6,
};

/* Frames the `size` bytes that already follow the prefix at `at`, and gives the chunk's end. */
static uint8_t *seal_chunk(uint8_t *at, const char type[4], size_t size)
{
    kei_store_u32_big(at, (uint32_t)size);
    memcpy(at + 4, type, 4);
    kei_store_u32_big(at + CHUNK_PREFIX + size, crc32_gzip_refl(0, at + 4, 4 + size));
    return at + CHUNK_PREFIX + size + 4;
}

static uint8_t *write_header(const kei_image *image, uint8_t *at)
{
    static const uint8_t signature[] = { 0x89, 'P', 'N', 'G', '\r', '\n', 0x1a, '\n' };
    memcpy(at, signature, sizeof signature);
    at += sizeof signature;

    uint8_t *fields = at + CHUNK_PREFIX;
    kei_store_u32_big(fields, image->width);
    kei_store_u32_big(fields + 4, image->height);
    fields[8] = image->type == KEI_RGBA8 ? 8 : 16;
    fields[9] = COLOUR_RGBA;
    return seal_chunk(at, "IHDR", 13);
}

static void filter_row(const kei_image *image, uint32_t y, uint8_t *out)
{
    const size_t size = kei_image_stride(image);
    const uint8_t *row = kei_image_row(image, y);
    *out++ = FILTER_UP;
    memcpy(out, row, size);
    for (size_t i = 0; i < size && y > 0; i++)
        out[i] -= (row - size)[i];
    for (size_t i = 0; i < size && image->type != KEI_RGBA8; i += 2) {
        uint16_t sample;
        memcpy(&sample, out + i, sizeof sample);
        kei_store_u16(out + i, __builtin_bswap16(sample));
    }
}

/* Gives the size of the stream, or 0 where it does not fit or memory runs out. */
static size_t compress(const kei_image *image, uint32_t level, uint8_t *out, size_t room)
{
    const size_t row_size = 1 + kei_image_stride(image);
    const uint32_t tables_size =
        level == STEADY_LEVEL ? ISAL_DEF_LVL3_DEFAULT : ISAL_DEF_LVL2_DEFAULT;
    kei_arena scratch = { 0 };
    struct isal_zstream *z = KEI_NEW(&scratch, struct isal_zstream, 1);
    uint8_t *tables = kei_arena_alloc(&scratch, tables_size, 1);
    uint8_t *row = kei_arena_alloc(&scratch, row_size, 1);
    size_t size = 0;
    if (z && tables && row) {
        isal_deflate_init(z);
        z->gzip_flag = IGZIP_ZLIB;
        z->level = level;
        z->level_buf = tables;
        z->level_buf_size = tables_size;
        z->next_out = out;
        z->avail_out = (uint32_t)KEI_MIN(room, (size_t)INT32_MAX);
        for (uint32_t y = 0; y < image->height; y++) {
            filter_row(image, y, row);
            z->next_in = row;
            z->avail_in = (uint32_t)row_size;
            z->end_of_stream = y + 1 == image->height;
            if (isal_deflate(z) != COMP_OK || z->avail_in != 0)
                break;
        }
        size = z->internal_state.state == ZSTATE_END ? z->total_out : 0;
    }
    kei_arena_free(&scratch);
    return size;
}

static ke_status encode(kei_arena *arena, const kei_image *image, uint32_t level, ke_bytes *out,
                        ke_error *err)
{
    const size_t plain = (1 + kei_image_stride(image)) * image->height;
    const size_t room = plain + plain / 4 + 1024;
    uint8_t *file = kei_arena_alloc(arena, FRAMING + room, 1);
    if (!file)
        return kei_fail_memory(err);

    uint8_t *at = write_header(image, file);
    const size_t size = compress(image, level, at + CHUNK_PREFIX, room);
    if (size == 0)
        return kei_fail_memory(err);
    at = seal_chunk(at, "IDAT", size);
    at = seal_chunk(at, "IEND", 0);
    *out = (ke_bytes){ file, (size_t)(at - file) };
    return KE_OK;
}

#else

static ke_status encode(kei_arena *arena, const kei_image *image, uint32_t level, ke_bytes *out,
                        ke_error *err)
{
    (void)arena;
    (void)image;
    (void)level;
    (void)out;
    return kei_fail(err, KE_ERR_UNSUPPORTED,
                    "this build cannot write PNG; install libisal-dev and build again");
}

#endif

ke_status kei_image_encode_png(kei_arena *arena, const kei_image *image, ke_bytes *out,
                               ke_error *err)
{
    return encode(arena, image, STEADY_LEVEL, out, err);
}

ke_status kei_image_encode_scratch_png(kei_arena *arena, const kei_image *image, ke_bytes *out,
                                       ke_error *err)
{
    return encode(arena, image, QUICK_LEVEL, out, err);
}
