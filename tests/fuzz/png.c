/* PNG, with its checksums made right. A chunk of the made-up type rOWS holds filtered rows as they
 * are, and becomes image data, so that changes reach the rows without having to survive deflate. */
#include "tests/support/fuzz.h"
#include "tests/support/fuzz_image.h"

#include "base/buffer.h"
#include "image/image.h"
#include "runtime/bytes.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <stdlib.h>

enum {
    SIGNATURE_SIZE = 8,
    ADLER_SIZE = 4,
    LARGEST_INFLATED = 256 << 10,
};

typedef struct chunk {
    const uint8_t *type;
    ke_bytes data;
} chunk;

static bool next_chunk(kei_reader *in, chunk *out)
{
    out->data.size = kei_read_u32_big(in);
    out->type = kei_read_bytes(in, 4);
    out->data.data = kei_read_bytes(in, out->data.size);
    return kei_read_bytes(in, 4) != NULL;
}

static void write_u32_big(kei_buffer *out, uint32_t value)
{
    kei_store_u32_big(kei_buffer_extend(out, 4), value);
}

static void write_chunk(kei_buffer *out, const void *type, ke_bytes data)
{
    write_u32_big(out, (uint32_t)data.size);
    const size_t start = out->size;
    kei_buffer_append(out, type, 4);
    kei_buffer_append(out, data.data, data.size);
    write_u32_big(out, crc32_gzip_refl(0, out->data + start, out->size - start));
}

/* A zlib stream of one stored block. */
static void store_rows(ke_bytes rows, kei_buffer *stream)
{
    kei_buffer_append(stream, "\x78\x01\x01", 3);
    kei_buffer_u16(stream, (uint16_t)rows.size);
    kei_buffer_u16(stream, (uint16_t)~rows.size);
    kei_buffer_append(stream, rows.data, rows.size);
    write_u32_big(stream, isal_adler32(1, rows.data, rows.size));
}

static void mend_stream(kei_buffer *stream)
{
    static struct inflate_state inflater;
    static uint8_t rows[LARGEST_INFLATED];
    isal_inflate_init(&inflater);
    inflater.crc_flag = ISAL_ZLIB;
    inflater.next_in = stream->data;
    inflater.avail_in = (uint32_t)stream->size;
    inflater.next_out = rows;
    inflater.avail_out = sizeof rows;
    if (stream->size > ADLER_SIZE && isal_inflate(&inflater) == ISAL_INCORRECT_CHECKSUM) {
        stream->size -= ADLER_SIZE;
        write_u32_big(stream, isal_adler32(1, rows, inflater.total_out));
    }
}

/* The image data keeps its division into chunks, and what is no whole chunk stays as it is. */
static void mend(ke_bytes file, kei_buffer *out)
{
    kei_reader chunks = kei_reader_from(file);
    kei_buffer_append(out, kei_read_bytes(&chunks, SIGNATURE_SIZE), SIGNATURE_SIZE);
    kei_buffer stream = { 0 };
    chunk it;
    for (kei_reader in = chunks; next_chunk(&in, &it);)
        if (memcmp(it.type, "IDAT", 4) == 0)
            kei_buffer_append(&stream, it.data.data, it.data.size);
    mend_stream(&stream);

    kei_reader mended = kei_reader_from(kei_buffer_bytes(&stream));
    for (kei_reader in = chunks; next_chunk(&in, &it); chunks = in) {
        kei_buffer stored = { 0 };
        if (memcmp(it.type, "IDAT", 4) == 0) {
            it.data.data = kei_read_bytes(&mended, it.data.size);
        } else if (memcmp(it.type, "rOWS", 4) == 0) {
            store_rows(it.data, &stored);
            it = (chunk){ (const uint8_t *)"IDAT", kei_buffer_bytes(&stored) };
        }
        write_chunk(out, it.type, it.data);
        kei_buffer_free(&stored);
    }
    kei_buffer_append(out, chunks.at, chunks.left);
    kei_buffer_free(&stream);
}

/* Through our own writer, and back. */
static void check_rewritten(ke_bytes file)
{
    kei_arena arena = { 0 };
    kei_image image;
    kei_image again;
    ke_bytes written;
    FUZZ_REQUIRE(kei_image_decode(&arena, file, KEI_IMAGE_DEEP, &image, NULL) == KE_OK);
    FUZZ_REQUIRE(kei_image_encode_png(&arena, &image, &written, NULL) == KE_OK);
    FUZZ_REQUIRE(kei_image_decode(&arena, written, KEI_IMAGE_DEEP, &again, NULL) == KE_OK);
    FUZZ_REQUIRE(again.width == image.width && again.height == image.height);
    FUZZ_REQUIRE(memcmp(again.pixels, image.pixels, image.height * kei_image_stride(&image)) == 0);
    kei_arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *kind = kei_image_sniff((ke_bytes){ data, size });
    if (!kind || strcmp(kind, "png") != 0)
        return 0;
    kei_buffer mended = { 0 };
    mend((ke_bytes){ data, size }, &mended);
    uint8_t *exact = fuzz_copy(mended.data, mended.size, 0);
    const ke_bytes file = { exact, mended.size };
    if (fuzz_image(file)) {
        check_rewritten(file);
        fuzz_accept();
    }
    free(exact);
    kei_buffer_free(&mended);
    return 0;
}
