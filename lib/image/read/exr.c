/* Flat, single-part OpenEXR, through tinyexr. */
#include "image/half.h"
#include "image/read/format.h"

#include <stdlib.h>
#include <tinyexr.h>

static ke_status explain(int code, const char *message, ke_error *err)
{
    const char *text = message ? message : "it does not decode";
    const bool is_feature = code == TINYEXR_ERROR_UNSUPPORTED_FORMAT ||
                            code == TINYEXR_ERROR_UNSUPPORTED_FEATURE ||
                            strstr(text, "compression") || strstr(text, "channel not found");
    const int length = (int)strcspn(text, "\n");
    const ke_status status = is_feature ? KE_ERR_UNSUPPORTED : KE_ERR_CORRUPT;
    kei_error_set(err, status, "%.*s%s", length, text,
                  is_feature ? " (save it as RGB or RGBA, with ZIP or PIZ compression)" : "");
    FreeEXRErrorMessage(message);
    return status;
}

static uint32_t extent(int first, int last)
{
    const int64_t count = (int64_t)last - first + 1;
    return count < 0 || count > UINT32_MAX ? 0 : (uint32_t)count;
}

static ke_status probe_exr(ke_bytes file, kei_image_header *header, ke_error *err)
{
    EXRVersion version;
    if (ParseEXRVersionFromMemory(&version, file.data, file.size) != TINYEXR_SUCCESS)
        return kei_fail(err, KE_ERR_CORRUPT, "the header is cut short or of an unknown version");
    if (version.multipart || version.non_image)
        return kei_fail(err, KE_ERR_UNSUPPORTED, "it is deep or has several parts");

    EXRHeader exr;
    const char *message = NULL;
    InitEXRHeader(&exr);
    const int code = ParseEXRHeaderFromMemory(&exr, &version, file.data, file.size, &message);
    header->width = extent(exr.data_window.min_x, exr.data_window.max_x);
    header->height = extent(exr.data_window.min_y, exr.data_window.max_y);
    header->type = KEI_RGBA16F;
    header->grey = exr.num_channels == 1;
    /* One channel of half floats under ZIP, the densest of the methods that are read. */
    header->least_size = (uint64_t)header->width * header->height * 2 / KEI_DEFLATE_GREATEST_RATIO;
    FreeEXRHeader(&exr);
    return code == TINYEXR_SUCCESS ? KE_OK : explain(code, message, err);
}

static ke_status read_exr(ke_bytes file, kei_image_sink *sink, ke_error *err)
{
    kei_image_header header = { 0 };
    const ke_status status = probe_exr(file, &header, err);
    if (status != KE_OK)
        return status;

    float *values = NULL;
    int width = 0;
    int height = 0;
    const char *message = NULL;
    const int code = LoadEXRFromMemory(&values, &width, &height, file.data, file.size, &message);
    if (code != TINYEXR_SUCCESS)
        return explain(code, message, err);
    if ((uint32_t)width != header.width || (uint32_t)height != header.height) {
        free(values);
        return kei_fail(err, KE_ERR_CORRUPT, "the pixels are not of the size in the header");
    }

    const size_t count = 4 * (size_t)header.width;
    for (uint32_t y = 0; y < header.height; y++) {
        uint16_t *row = (uint16_t *)(void *)kei_sink_row(sink, y);
        /* tinyexr copies a lone channel into alpha too. */
        for (size_t i = 0; i < count; i++)
            row[i] = header.grey && i % 4 == 3 ? KEI_HALF_ONE
                                               : kei_sink_half(sink, values[y * count + i]);
        kei_sink_commit(sink, y);
    }
    free(values);
    return KE_OK;
}

const kei_image_format kei_exr_format = { .probe = probe_exr, .read = read_exr };
