/* A compact texture: its image, decoded whole and row by row, and then transcoded. */
#include "runtime/bytes.h"
#include "tests/support/fuzz.h"
#include "transcode/compact/decoder.h"

#include <ke/transcode.h>

#include <stdlib.h>
#include <string.h>

enum {
    MOST_DECODED = 1 << 18, /* pixels */
    MOST_TRANSCODED = 1 << 12,
};

/* NULL where the image is damaged. */
static uint8_t *decode(const kei_compact *compact, uint32_t rows, size_t stride, uint32_t at_once)
{
    uint8_t *pixels = malloc(rows * stride);
    kei_compact_decoder *decoder;
    ke_error err;
    ke_status status = kei_compact_open(compact, NULL, &decoder, &err);
    for (uint32_t y = 0; y < rows && status == KE_OK; y += at_once)
        status = kei_compact_read_rows(decoder, at_once, pixels + y * stride, stride, &err);
    kei_compact_close(decoder);
    if (status == KE_OK)
        return pixels;
    free(pixels);
    return NULL;
}

static bool transcode(ke_bytes product, uint32_t gpu)
{
    const ke_transcode_desc desc = { sizeof desc, product, .gpu = gpu };
    ke_texture texture;
    size_t size;
    FUZZ_REQUIRE(ke_transcode_plan(&desc, &texture, &size, NULL) == KE_OK);
    void *levels = malloc(size);
    const bool is_done = ke_transcode(&desc, levels, size, NULL) == KE_OK;
    free(levels);
    return is_done;
}

static void check_image(ke_bytes product, const kei_compact *compact)
{
    const uint32_t rows = compact->texture.height * compact->texture.layer_count;
    const uint64_t count = (uint64_t)rows * compact->texture.width;
    if (count > MOST_DECODED)
        return;
    const size_t stride = compact->texture.width * kei_pixel_size(kei_compact_pixel_type(compact));
    uint8_t *whole = decode(compact, rows, stride, rows);
    uint8_t *by_rows = decode(compact, rows, stride, 1);
    FUZZ_REQUIRE(!whole == !by_rows);
    FUZZ_REQUIRE(!whole || memcmp(whole, by_rows, rows * stride) == 0);
    if (count <= MOST_TRANSCODED)
        FUZZ_REQUIRE(transcode(product, KE_GPU_ANY_SIZE | product.size % 128) == (whole != NULL));
    if (whole)
        fuzz_accept();
    free(whole);
    free(by_rows);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* With the right size in the header, an input of any length reaches the image. */
    uint8_t *mended = fuzz_copy(data, size, 0);
    if (size >= KEI_COMPACT_HEADER_SIZE)
        kei_store_u64(mended + KEI_COMPACT_IMAGE_SIZE, size - KEI_COMPACT_HEADER_SIZE);
    const ke_bytes product = { mended, size };
    kei_compact compact;
    if (kei_compact_view(product, &compact, NULL) == KE_OK)
        check_image(product, &compact);
    free(mended);
    return 0;
}
