#include "runtime/font_file.h"

#include "runtime/bytes.h"
#include "runtime/error.h"

enum {
    SFNT_HEADER_SIZE = 12,
    SFNT_RECORD_SIZE = 16,
    FACE_LIMIT = 1024
};

const char *kei_font_file_extension(ke_bytes file)
{
    static const struct {
        char magic[5];
        const char *extension;
    } kinds[] = {
        { "\0\1\0\0", "ttf" }, { "true", "ttf" },  { "OTTO", "otf" },
        { "ttcf", "ttc" },     { "wOFF", "woff" }, { "wOF2", "woff2" },
    };
    for (size_t i = 0; i < KEI_COUNT(kinds) && file.size >= SFNT_HEADER_SIZE; i++) {
        if (memcmp(file.data, kinds[i].magic, 4) == 0)
            return kinds[i].extension;
    }
    return NULL;
}

static ke_status fail_cut(ke_error *err)
{
    return kei_fail(err, KE_ERR_CORRUPT, "the font file is cut short");
}

static ke_status walk_face(ke_bytes file, uint32_t offset, kei_font_table_visitor *visit,
                           void *user, ke_error *err)
{
    if (!kei_range_fits(offset, SFNT_HEADER_SIZE, file.size))
        return fail_cut(err);
    const size_t count = kei_load_u16_big(file.data + offset + 4);
    if (!kei_range_fits(offset, SFNT_HEADER_SIZE + count * SFNT_RECORD_SIZE, file.size))
        return fail_cut(err);
    for (size_t i = 0; i < count; i++) {
        const uint8_t *record = file.data + offset + SFNT_HEADER_SIZE + i * SFNT_RECORD_SIZE;
        const uint32_t start = kei_load_u32_big(record + 8);
        const uint32_t size = kei_load_u32_big(record + 12);
        if (!kei_range_fits(start, size, file.size))
            return fail_cut(err);
        if (visit)
            visit(user, record, kei_load_u32_big(record + 4),
                  (ke_bytes){ file.data + start, size });
    }
    return KE_OK;
}

ke_status kei_font_file_walk(ke_bytes file, kei_font_table_visitor *visit, void *user,
                             ke_error *err)
{
    if (!kei_font_file_extension(file))
        return kei_fail(err, KE_ERR_FORMAT, "this is not a TTF, OTF, WOFF or WOFF2 font");
    const uint32_t third_word = kei_load_u32_big(file.data + 8);
    if (memcmp(file.data, "wOF", 3) == 0)
        return third_word <= file.size ? KE_OK : fail_cut(err);
    if (memcmp(file.data, "ttcf", 4) != 0)
        return walk_face(file, 0, visit, user, err);

    const size_t face_count = third_word;
    if (face_count > FACE_LIMIT || face_count > (file.size - SFNT_HEADER_SIZE) / 4)
        return kei_fail(err, KE_ERR_CORRUPT, "the font collection's header is damaged");
    ke_status status = KE_OK;
    for (size_t i = 0; i < face_count && status == KE_OK; i++) {
        const uint32_t offset = kei_load_u32_big(file.data + SFNT_HEADER_SIZE + i * 4);
        status = walk_face(file, offset, visit, user, err);
    }
    return status;
}
